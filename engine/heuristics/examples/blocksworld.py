def heuristic(state: dict[str, str], goal: dict[str, str]) -> float:
    """The misplaced blocks, plus how many levels each is from its place."""

    def level(block: str, on: dict[str, str]) -> int:
        below = 0
        while on.get(block, "table") not in ("table", "hand") and below < len(state):
            block, below = on[block], below + 1
        return below

    misplaced = [block for block in goal if state[block] != goal[block]]
    return len(misplaced) + sum(abs(level(b, state) - level(b, goal)) for b in misplaced)
