"""What the simulated model may notice about a state of the cube."""


def broken_pairs(state: dict[str, str], goal: dict[str, str]) -> float:
    """neighbouring stickers that differ"""
    sides = [(0, 1), (0, 2), (1, 3), (2, 3)]
    return sum(face[i] != face[j] for face in state.values() for i, j in sides) / 4


def extra_colours(state: dict[str, str], goal: dict[str, str]) -> float:
    """extra colours on each face"""
    return sum(len(set(face)) - 1 for face in state.values()) / 4


def front_stickers(state: dict[str, str], goal: dict[str, str]) -> float:
    """wrong stickers on the front"""
    return sum(colour not in goal["F"] for colour in state["F"])


def mixed_faces(state: dict[str, str], goal: dict[str, str]) -> float:
    """faces of more than one colour"""
    return sum(len(set(face)) > 1 for face in state.values())


def opposites(state: dict[str, str], goal: dict[str, str]) -> float:
    """faces that show opposite colours"""
    pairs = [("W", "Y"), ("R", "O"), ("G", "B")]
    return sum(any(a in face and b in face for a, b in pairs) for face in state.values())


def right_stickers(state: dict[str, str], goal: dict[str, str]) -> float:
    """stickers already in place"""
    return sum(colour in goal[name] for name in state for colour in state[name]) / 8


def top_stickers(state: dict[str, str], goal: dict[str, str]) -> float:
    """wrong stickers on top"""
    return sum(colour not in goal["U"] for colour in state["U"])


def twisted(state: dict[str, str], goal: dict[str, str]) -> float:
    """twisted corners"""
    return sum(colour not in "WY" for colour in state["U"] + state["D"]) / 4


def wrong_stickers(state: dict[str, str], goal: dict[str, str]) -> float:
    """stickers on the wrong face"""
    return sum(colour not in goal[name] for name in state for colour in state[name]) / 8
