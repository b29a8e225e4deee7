"""What the simulated model may notice about a state of any other task: only its text."""


def brevity(state: object, goal: object) -> float:
    """the text's shortness"""
    return 10 / (1 + len(str(state).split()))


def digits(state: object, goal: object) -> float:
    """the digits in the text"""
    return sum(character.isdigit() for character in str(state))


def length(state: object, goal: object) -> float:
    """the text's length"""
    return len(str(state).split()) / 10


def missing_words(state: object, goal: object) -> float:
    """the problem's words that are missing"""
    return len(set(str(goal).lower().split()) - set(str(state).lower().split())) / 4


def repeats(state: object, goal: object) -> float:
    """repeated words"""
    return (len(str(state).split()) - len(set(str(state).split()))) / 4


def strange_words(state: object, goal: object) -> float:
    """words that the problem lacks"""
    return len(set(str(state).lower().split()) - set(str(goal).lower().split())) / 4
