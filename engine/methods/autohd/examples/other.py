def heuristic(state: object, goal: object) -> float:
    """Every state looks alike, so the search is blind."""
    return 0
