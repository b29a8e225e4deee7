from itertools import permutations


def heuristic(state: list[float], goal: int) -> float:
    """A brute-force solver: how near any expression comes to 24."""
    if len(state) == 1:
        return round(abs(goal - state[0]), 6)
    gaps = []
    for i, j in permutations(range(len(state)), 2):
        a, b = state[i], state[j]
        rest = [n for k, n in enumerate(state) if k not in (i, j)]
        for result in [a + b, a - b, a * b, a / b] if b else [a, 0]:
            gaps.append(heuristic([*rest, result], goal))
    return min(gaps)
