def heuristic(state: dict[str, str], goal: dict[str, str]) -> float:
    """Six, minus the faces that are all one colour."""
    uniform = sum(len(set(colours)) == 1 for colours in state.values())
    return 6 - uniform
