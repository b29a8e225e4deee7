"""ALFWorld's commands as models write them, and a state as one line of text and as a picture."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from engine.core.picture import Box, Picture, Shape
from engine.tasks.alfworld.house import MARKS, Knowledge, kind_of
from engine.tasks.hiding import Area, FloorPlan
from engine.tasks.parsing.replies import plain_line
from engine.text import clipped

NAME = r"(?:the )?([a-z][a-z0-9]* [0-9]{1,3})\b"
COMMANDS = {
    rf"go to {NAME}": "go to {}",
    rf"(open|close|examine|use) {NAME}": "{} {}",
    rf"take {NAME} from {NAME}": "take {} from {}",
    # Until version 0.4 the command was "put … in/on …", and models have learned it so.
    rf"(?:move|put) {NAME} (?:to|in/on|into|in|on) {NAME}": "move {} to {}",
    rf"(clean|heat|cool) {NAME} with {NAME}": "{} {} with {}",
}
START = "the middle of the room"
COLUMNS, PLACE_WIDTH, PLACE_HEIGHT, GAP = 4, 104, 48, 24
TILE_WIDTH, TILE_HEIGHT = 144, 18


def read_actions(line: str) -> list[str]:
    parts = [part.strip(" \"'") for part in plain_line(line).lower().split(";")]
    return [
        form.format(*said.groups())
        for part in parts
        for pattern, form in COMMANDS.items()
        if (said := re.match(pattern, part))
    ]


def write_state(state: Knowledge) -> str:
    seen = "; ".join(f"{place} [{', '.join(things)}]" for place, things in state.seen)
    parts = {
        "At": state.at or START,
        "Holding": state.held or "nothing",
        "Seen": seen or "nothing",
        "Closed": ", ".join(sorted(state.closed)),
        "Made": ", ".join(f"{thing} {mark}" for thing, mark in sorted(state.marks)),
    }
    said = [f"{label}: {text}." for label, text in parts.items() if text]
    return " ".join(said) + (" Task done." if state.won else "")


def read_state(text: str, places: Collection[str]) -> Knowledge | None:
    line = " ".join(text.lower().replace("*", "").split())
    parts = dict(re.findall(r"\b(at|holding|seen|closed|made): ([^.:]*)(?:\.|$)", line))
    names = {label: re.findall(NAME, part) for label, part in parts.items()}
    if not parts.keys() >= {"at", "holding", "seen"}:
        return None
    at, closed = "".join(names["at"][:1]), frozenset(names.get("closed", ()))
    marks = re.findall(rf"{NAME} ({'|'.join(MARKS.values())})", parts.get("made", ""))
    state = Knowledge(at, "".join(names["holding"][:1]), marks=frozenset(marks))
    for place, things in re.findall(rf"{NAME} \[([^\]]*)\]", parts["seen"]):
        state = state.seeing(place, tuple(set(re.findall(NAME, things))))
    if not all(place in places for place in filter(None, [at, *closed, *dict(state.seen)])):
        return None
    return replace(state, closed=closed, won="task done" in line)


def lay_out(places: Sequence[str]) -> FloorPlan:
    """In rows, by name: the text game has no geometry."""
    areas = []
    for index, place in enumerate(places):
        row, column = divmod(index, COLUMNS)
        x, y = 8 + column * (PLACE_WIDTH + 8), GAP + row * (PLACE_HEIGHT + GAP)
        areas.append(Area(place, x, y, PLACE_WIDTH, PLACE_HEIGHT))
    width, height = 8 + COLUMNS * (PLACE_WIDTH + 8), areas[-1].y + PLACE_HEIGHT + GAP
    return FloorPlan(width, height, [Area("", 0, 0, width, height)], areas)


def draw(state: Knowledge, places: Sequence[str], needed: Collection[str]) -> Picture:
    """There is room to name only what the goal needs."""
    seen = dict(state.seen)
    shapes: list[Shape] = []
    for index, place in enumerate(places):
        row, column = divmod(index, 2)
        found = [kind_of(thing) for thing in seen.get(place, ()) if kind_of(thing) in needed]
        text = f"{place}: {found[0]}" if found else place if place in seen else f"{place} ?"
        fill = "good" if found else "tint" if place in seen else "card"
        x, y = 1 + column * TILE_WIDTH, 1 + row * (TILE_HEIGHT + 2)
        fill = "accent" if place == state.at else fill
        shapes.append(Box(x, y, TILE_WIDTH - 2, TILE_HEIGHT, fill, clipped(text, 23)))
    y = 1 + (len(places) + 1) // 2 * (TILE_HEIGHT + 2)
    marks = [mark for thing, mark in sorted(state.marks) if thing == state.held]
    held = clipped(" ".join(["holding", *marks, state.held or "nothing"]), 44)
    shapes.append(Box(1, y, 2 * TILE_WIDTH - 2, TILE_HEIGHT, "plain", held))
    return Picture(2 * TILE_WIDTH, y + TILE_HEIGHT + 1, shapes)
