"""What the simulated model may notice about a state that it gets only as text."""


def brevity(state: str, goal: str) -> float:
    """the text's shortness"""
    return 10 / (1 + len(state.split()))


def digits(state: str, goal: str) -> float:
    """the digits in the text"""
    return sum(character.isdigit() for character in state)


def length(state: str, goal: str) -> float:
    """the text's length"""
    return len(state.split()) / 10


def missing_words(state: str, goal: str) -> float:
    """the problem's words that are missing"""
    return len(set(goal.lower().split()) - set(state.lower().split())) / 4


def repeats(state: str, goal: str) -> float:
    """repeated words"""
    return (len(state.split()) - len(set(state.split()))) / 4


def strange_words(state: str, goal: str) -> float:
    """words that the problem lacks"""
    return len(set(state.lower().split()) - set(goal.lower().split())) / 4
