"""Reads text grids and Moving AI `.map` files."""

import re

from engine.core.picture import Board
from engine.errors import BadInput

Cell = tuple[int, int]

MAX_SIDE = 1024
TEXT_TERRAIN = {".": ".", "S": ".", "G": ".", "#": "#"}
MOVING_AI_TERRAIN = {".": ".", "G": ".", "S": ".", "@": "#", "O": "#", "T": "#", "W": "#"}
# No step crosses a shore, so for a route that starts on water the land is a wall.
ON_WATER = dict.fromkeys(MOVING_AI_TERRAIN, "#") | {"W": "."}


def read_board(text: str, start: str | None, goal: str | None) -> tuple[Board, bool]:
    """The board, and whether diagonal moves are allowed on it."""
    lines = [line for line in text.replace("\\n", "\n").upper().splitlines() if line.strip()]
    if lines and lines[0].split()[0] == "VERSION":
        raise BadInput(
            "This is a Moving AI scenario file, which lists routes. Give the .map file that it "
            "names, and set start=X,Y to a route's columns 5 and 6, and goal=X,Y to 7 and 8."
        )
    moving_ai = bool(lines) and lines[0].split()[0] == "TYPE"
    rows = _after_header(lines) if moving_ai else ["".join(line.split()) for line in lines]
    terrain = MOVING_AI_TERRAIN if moving_ai else TEXT_TERRAIN
    _check_rows(rows, terrain)
    marked, either = [] if moving_ai else rows, _walls(rows, terrain | {"W": "."})
    ends = _end("start", start, marked, either), _end("goal", goal, marked, either)
    starts_wet, ends_wet = (rows[y][x] == "W" for x, y in ends)
    if starts_wet != ends_wet:
        raise BadInput(
            f"The {'start' if starts_wet else 'goal'} is on water (W) and the other end is not. "
            "No move can go between land and water, so choose two cells on land, or two on water."
        )
    return Board(_walls(rows, ON_WATER if starts_wet else terrain), *ends), moving_ai


def _walls(rows: list[str], terrain: dict[str, str]) -> list[str]:
    return [row.translate(str.maketrans(terrain)) for row in rows]


def _after_header(lines: list[str]) -> list[str]:
    header = dict(re.findall(r"(HEIGHT|WIDTH)\s+(\d{1,9})\b", "\n".join(lines[:3])))
    if len(header) != 2 or len(lines) < 4 or lines[3].strip() != "MAP":
        raise BadInput(
            "A Moving AI map begins with four lines: 'type octile', 'height H', 'width W' and "
            "'map'. This header is incomplete."
        )
    rows = [line.strip() for line in lines[4:]]
    height, width = int(header["HEIGHT"]), int(header["WIDTH"])
    if len(rows) != height or (rows and len(rows[0]) != width):
        raise BadInput(
            f"The map's header says {height} rows of {width}, but {len(rows)} rows follow, the "
            f"first of {len(rows[0]) if rows else 0}. Correct the header, or use the whole file."
        )
    return rows


def _check_rows(rows: list[str], terrain: dict[str, str]) -> None:
    if not rows:
        raise BadInput("The map is empty. Give rows of . (free), # (wall), S and G.")
    if max(len(rows), len(rows[0])) > MAX_SIDE and terrain.keys() >= set(rows[0]):
        raise BadInput(f"The map is over the limit of {MAX_SIDE} cells on each side. Crop it.")
    for position, row in enumerate(rows, 1):
        if strange := set(row) - terrain.keys():
            raise BadInput(
                f"Row {position} of the map holds {min(strange)!r}. Use only {' '.join(terrain)}."
            )
        if len(row) != len(rows[0]):
            raise BadInput(
                f"The map's rows differ in length: row {position} has {len(row)} cells and row 1 "
                f"has {len(rows[0])}. Make every row the same length."
            )


def _end(name: str, setting: str | None, marked: list[str], walls: list[str]) -> Cell:
    if setting is None:
        letter = name[0].upper()
        cells = [(x, y) for y, row in enumerate(marked) for x, c in enumerate(row) if c == letter]
        if len(cells) > 1:
            raise BadInput(f"The map has {len(cells)} cells marked {letter}. Keep one {name}.")
        if not cells:
            mark = f"Mark one cell {letter}, or give" if marked else "Give"
            raise BadInput(
                f"The map has no {name}. {mark} the task's setting {name}=X,Y (--set, or Settings "
                "in the app)."
            )
        return cells[0]
    found = re.fullmatch(r"[(\[]?\s*(\d{1,9})[\s,]+(\d{1,9})\s*[)\]]?", setting)
    if not found:
        raise BadInput(f"{name} must be X,Y, such as 1,11, not '{setting[:40]}'.")
    x, y = int(found[1]), int(found[2])
    if x >= len(walls[0]) or y >= len(walls):
        corner = f"{len(walls[0]) - 1},{len(walls) - 1}"
        raise BadInput(f"The {name} {x},{y} is off the map, which runs from 0,0 to {corner}.")
    if walls[y][x] == "#":
        raise BadInput(f"The {name} {x},{y} is a wall. Choose a free cell; X is the column.")
    return x, y
