"""What the simulated model may notice about a cell of a grid."""


def columns_away(state: tuple[int, int], goal: tuple[int, int]) -> float:
    """the columns to the goal"""
    return abs(state[0] - goal[0])


def from_the_corner(state: tuple[int, int], goal: tuple[int, int]) -> float:
    """the way from the top left"""
    return state[0] + state[1]


def off_line(state: tuple[int, int], goal: tuple[int, int]) -> float:
    """being out of line with the goal"""
    return state[0] != goal[0] and state[1] != goal[1]


def rows_away(state: tuple[int, int], goal: tuple[int, int]) -> float:
    """the rows to the goal"""
    return abs(state[1] - goal[1])


def straight_line(state: tuple[int, int], goal: tuple[int, int]) -> float:
    """the straight line to the goal"""
    return abs(complex(*state) - complex(*goal))
