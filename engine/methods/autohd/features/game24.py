"""What the simulated model may notice about a state of the Game of 24."""


def fractions(state: list[float], goal: int) -> float:
    """fractions"""
    return sum(n != int(n) for n in state)


def large(state: list[float], goal: int) -> float:
    """numbers above 24"""
    return sum(n > goal for n in state)


def nearest_gap(state: list[float], goal: int) -> float:
    """the nearest number's gap to 24"""
    return min(abs(goal - n) for n in state) / goal


def negatives(state: list[float], goal: int) -> float:
    """negative numbers"""
    return sum(n < 0 for n in state)


def no_pair(state: list[float], goal: int) -> float:
    """the lack of a pair that makes 24"""
    pairs = [(a, b) for i, a in enumerate(state) for b in state[:i]]
    results = [x for a, b in pairs for x in (a + b, a - b, a * b, a / b if b else 0)]
    return all(abs(goal - x) > 1e-6 for x in results or state)


def non_factors(state: list[float], goal: int) -> float:
    """numbers that do not divide 24"""
    return sum(n <= 0 or goal % n != 0 for n in state)


def numbers_left(state: list[float], goal: int) -> float:
    """the numbers left"""
    return len(state) - 1


def spread(state: list[float], goal: int) -> float:
    """the spread of the numbers"""
    return (max(state) - min(state)) / goal


def sum_gap(state: list[float], goal: int) -> float:
    """the sum's gap to 24"""
    return abs(goal - sum(state)) / goal
