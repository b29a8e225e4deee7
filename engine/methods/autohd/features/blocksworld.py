"""What the simulated model may notice about a state of Blocksworld."""


def buried(state: dict[str, str], goal: dict[str, str]) -> float:
    """blocks that lie on a misplaced one"""
    return sum(under in goal and state[under] != goal[under] for under in state.values())


def held(state: dict[str, str], goal: dict[str, str]) -> float:
    """a block in the hand"""
    return list(state.values()).count("hand")


def in_the_way(state: dict[str, str], goal: dict[str, str]) -> float:
    """blocks that sit in another's place"""
    wanted = set(goal.values()) & set(state)
    return sum(under in wanted and goal.get(block) != under for block, under in state.items())


def misplaced(state: dict[str, str], goal: dict[str, str]) -> float:
    """misplaced blocks"""
    return sum(state[block] != under for block, under in goal.items())


def out_of_order(state: dict[str, str], goal: dict[str, str]) -> float:
    """blocks stacked against the alphabet"""
    return sum(under in state and under < block for block, under in state.items())


def stacked(state: dict[str, str], goal: dict[str, str]) -> float:
    """blocks that are on another"""
    return sum(under in state for under in state.values())


def towers(state: dict[str, str], goal: dict[str, str]) -> float:
    """towers on the table"""
    return list(state.values()).count("table")


def unsound(state: dict[str, str], goal: dict[str, str]) -> float:
    """blocks with a mistake at or below them"""
    total = 0
    for block in state:
        below = [block]
        while state[below[-1]] in state and len(below) < len(state):
            below.append(state[below[-1]])
        total += any(state[b] != goal.get(b, state[b]) for b in below)
    return total


def well_placed(state: dict[str, str], goal: dict[str, str]) -> float:
    """blocks already in place"""
    return sum(state[block] == under for block, under in goal.items())
