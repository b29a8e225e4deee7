"""The house's floor plan, and a state drawn on it."""

import math
from collections.abc import Mapping, Sequence

from engine.core.picture import Box, Caption, Picture, Shape
from engine.tasks.hiding import Area, FloorPlan
from engine.tasks.household.words import write_things
from engine.tasks.household.world import LAMP, START, Goal, Knowledge, Things, kind_of
from engine.text import count

WIDTH, HEIGHT, GAP = 290, 130, 3
DEPTH, CHIP, AGENT = 40, 17, 30
KITCHEN, HALL = 2 * DEPTH + 3 * GAP + CHIP, 22
LETTER = 6.2  # the width of a caption's average letter


def plan_of(places: Sequence[str], rooms: Mapping[str, str]) -> FloorPlan:
    """Places stand along the top and bottom walls of their room."""
    if not rooms:
        whole = Area("", 0, 0, WIDTH, HEIGHT)
        return FloorPlan(WIDTH, HEIGHT, [whole], _furnished(whole, places, rows=2))
    first, *others = dict.fromkeys(rooms.values())
    width, height = (WIDTH - (len(others) - 1) * GAP) / len(others), 3 * DEPTH + 4 * GAP + CHIP
    areas = [Area(first, 0, 0, WIDTH, KITCHEN)]
    areas += [
        Area(name, index * (width + GAP), KITCHEN + HALL, width, height)
        for index, name in enumerate(others)
    ]
    furniture = [
        area
        for room in areas
        for area in _furnished(
            room, [p for p in places if rooms[p] == room.name], 2 if room.name == first else 3
        )
    ]
    return FloorPlan(WIDTH, KITCHEN + HALL + height, areas, furniture)


def _furnished(room: Area, places: Sequence[str], rows: int) -> list[Area]:
    """In a named room, a strip at the top is left for the name."""
    columns = max(math.ceil(len(places) / rows), 1 if room.name else 2)
    width = (room.width - GAP) / columns - GAP
    top = room.y + GAP + CHIP * bool(room.name)
    stride = (room.y + room.height - GAP - DEPTH - top) / (rows - 1)
    return [
        Area(
            place,
            room.x + GAP + i % columns * (width + GAP),
            top + i // columns * stride,
            width,
            DEPTH,
        )
        for i, place in enumerate(places)
    ]


def position_on(plan: FloorPlan, at: str) -> tuple[float, float]:
    """In a room, the agent stands in the strip; at the start, in the hallway."""
    for area in plan.places:
        if area.name == at:
            return area.x + area.width - 9, area.y + area.height / 2
    for area in plan.rooms:
        if area.name == at:
            return area.x + area.width - 12, area.y + CHIP / 2 + 1
    return plan.width / 2, KITCHEN + HALL / 2 if plan.rooms[1:] else plan.height / 2


def picture_of(state: Knowledge, goal: Goal, plan: FloorPlan) -> Picture:
    seen, one_room = dict(state.seen), len(plan.rooms) == 1
    shapes: list[Shape] = [Box(*room[1:], "plain") for room in plan.rooms]
    shapes += [Caption(r.x + 6 + LETTER * len(r.name) / 2, r.y + 10, r.name) for r in plan.rooms]
    centre, level = position_on(plan, state.at)
    centre, level = min(centre, WIDTH - AGENT / 2 - GAP), level - CHIP / 2
    for place, x, y, width, _ in plan.places:
        shapes.append(Box(x, y, width, DEPTH, "tint" if place in seen else "card"))
        shapes.append(Caption(x + width / 2, y + 10, _short_name(place, width)))
        shapes.append(_contents(seen.get(place), goal, x, y + DEPTH - CHIP - GAP, width))
        if place == state.at and one_room:
            centre, level = x + width / 2, y - GAP - CHIP if y > DEPTH else y + DEPTH + GAP
        elif place == state.at:
            centre, level = x + width - AGENT / 2, y + DEPTH - CHIP
    shapes.append(Box(centre - AGENT / 2, level, AGENT, CHIP, "accent", "you"))
    if state.held:
        held = _clipped(f"{state.held}{' ✓' if state.examined else ''}", 110)
        size = 7 * len(held) + 8
        x = centre + AGENT / 2 + 2 if centre <= WIDTH / 2 else centre - AGENT / 2 - 2 - size
        shapes.append(Box(x, level, size, CHIP, "good", held))
    if state.at == START:
        shapes.append(Caption(36, level + CHIP / 2, START))
    return Picture(plan.width, plan.height, shapes)


def _contents(things: Things | None, goal: Goal, x: float, y: float, width: float) -> Shape:
    """There is room to name only what the goal needs."""
    needed = tuple(filter(goal.concerns, things or ()))
    if not goal.targets and LAMP in (things or ()):
        needed += (LAMP,)
    if needed:
        text = write_things(tuple(dict.fromkeys(needed)) if len(set(needed)) > 1 else needed)
        text = _clipped(text.replace(" x", " ×"), 1.4 * width)
        return Box(x + GAP, y, width - 2 * GAP, CHIP, "good", text)
    text = "?" if things is None else count(len(things), "thing") if things else "empty"
    if things and LETTER * len(text) > width:
        text = "•" * min(len(things), 5)
    return Caption(x + width / 2, y + CHIP / 2, text)


def _short_name(place: str, width: float) -> str:
    """Keep the number, which tells one cabinet from another."""
    number = place.removeprefix(kind_of(place))[:4]
    name = _clipped(kind_of(place), width - GAP - LETTER * len(number))
    return (name + number).replace("… ", "…")


def _clipped(text: str, width: float) -> str:
    room = max(2, int(width / LETTER))
    return text if len(text) <= room else f"{text[: room - 1]}…"
