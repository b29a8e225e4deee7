"""A BabyAI state as one line of text and as a picture."""

import re

from engine.core.picture import Box, Caption, Picture, Shape
from engine.tasks.babyai.room import (
    DROP,
    FORWARD,
    HEADINGS,
    LEFT,
    PICK_UP,
    RIGHT,
    Cell,
    Knowledge,
    Room,
    Scene,
    Thing,
)
from engine.tasks.parsing.replies import plain_line

WIDTH = 200
FILLS = {"red": "red", "green": "green", "blue": "blue", "purple": "pink", "yellow": "yellow"}
FILLS["grey"] = "white"
THING = rf"((?:{'|'.join(FILLS)}) (?:ball|box|key))(?: \((wanted|landmark)\))?"
CELL = r"\(?(\d\d?), ?(\d\d?)\)?"
WORDINGS = {
    LEFT: r"(?:turn )?left",
    RIGHT: r"(?:turn )?right",
    FORWARD: r"(?:go |move |step )?forwards?",
    PICK_UP: r"pick ?up",
    DROP: r"drop|put down",
}


def read_actions(line: str) -> list[str]:
    parts = [part.strip(" \"'") for part in re.split(r"[;,]", plain_line(line).lower())]
    return [
        action
        for part in parts
        for action, wording in WORDINGS.items()
        if re.match(rf"(?:{wording})\b", part)
    ]


def write_state(state: Knowledge, room: Room) -> str:
    (x, y), heading, held, things, won = state.scene
    seen = ", ".join(f"{_named(thing)} at ({a},{b})" for (a, b), thing in sorted(things))
    inside = range(1, room.size - 1)
    rows = ("".join("." if (a, b) in state.seen else "?" for a in inside) for b in inside)
    return (
        f"At: ({x},{y}) facing {HEADINGS[heading]}. Holding: {_named(held) if held else 'nothing'}."
        f" Seen: {seen or 'nothing'}. Rows: [{'/'.join(rows)}].{' Mission done.' if won else ''}"
    )


def _named(thing: Thing) -> str:
    return f"{thing.name} ({thing.role})" if thing.role else thing.name


def read_state(text: str, room: Room) -> Knowledge | None:
    line = " ".join(text.lower().replace("*", "").split())
    if not (pose := re.search(rf"at:? {CELL},? facing ({'|'.join(HEADINGS)})", line)):
        return None
    at = int(pose[1]), int(pose[2])
    held = re.search(rf"holding:? (?:an? |the )?{THING}", line)
    things = {
        (int(x), int(y)): Thing(name, role)
        for name, role, x, y in re.findall(rf"{THING} at {CELL}", line)
    }
    if not room.cells >= {at, *things}:
        return None
    seen: set[Cell] = {at, *things}
    if rows := re.search(r"rows: \[?([.?/]+)", line):
        for y, row in enumerate(rows[1].split("/"), 1):
            seen |= {(x, y) for x, mark in enumerate(row, 1) if mark == "."}
    carried = Thing(held[1], held[2] or "") if held else None
    scene = Scene(
        at, HEADINGS.index(pose[3]), carried, frozenset(things.items()), "mission done" in line
    )
    return Knowledge(scene, room.cells & seen)


def draw(state: Knowledge, room: Room) -> Picture:
    scene, side = state.scene, max(WIDTH / (room.size - 2), 16)
    width = side * (room.size - 2) + 2

    def tile(cell: Cell, fill: str, text: str = "") -> Box:
        return Box(
            2 + (cell[0] - 1) * side, 2 + (cell[1] - 1) * side, side - 2, side - 2, fill, text
        )

    shapes: list[Shape] = [
        tile(cell, "tint") if cell in state.seen else tile(cell, "card", "?")
        for cell in sorted(room.cells)
    ]
    for cell, thing in sorted(scene.things):
        colour, kind = thing.name.split()
        star = "*" if thing.role else ""
        label = kind + star if side > 30 else star or kind[0]
        shapes.append(tile(cell, FILLS[colour], label))
    shapes.append(tile(scene.at, "accent", "→↓←↑"[scene.heading]))
    if scene.held:
        shapes.append(Caption(width / 2, width + 9, f"holding the {scene.held.name}"))
    return Picture(width, width + 18, shapes)
