def heuristic(state: dict[str, str], goal: dict[str, str]) -> float:
    """Misplaced blocks, plus their levels from their places."""

    def level(block: str, on: dict[str, str]) -> int:
        below = 0
        while on.get(block) in state and below < len(state):
            block, below = on[block], below + 1
        return below

    misplaced = [block for block in goal if state[block] != goal[block]]
    gaps = [abs(level(b, state) - level(b, goal)) for b in misplaced]
    return len(misplaced) + sum(gaps)
