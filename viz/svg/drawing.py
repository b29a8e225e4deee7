"""Renders a task's picture of a state as SVG."""

import cmath
import re
from html import escape

from engine.core.picture import LINE_HEIGHT, Box, Caption, Line, Note, Picture, Shape

INK, PAPER = "#1a1d24", "#ffffff"
# Each fill with the colour of the text on it. The hues stay apart without red-green vision.
FILLS = {
    "card": ("#8892a622", "currentColor"),
    "plain": ("none", "currentColor"),
    "tint": ("#4f7bea26", "currentColor"),
    "wall": ("#6b7486", PAPER),
    "accent": ("#e8710a", INK),
    "good": ("#f5d83d", INK),
    "white": ("#fafafa", INK),
    "yellow": ("#f0e442", INK),
    "orange": ("#e69f00", INK),
    "red": ("#c23b22", PAPER),
    "green": ("#009e73", PAPER),
    "blue": ("#0072b2", PAPER),
    "sky": ("#56b4e9", INK),
    "pink": ("#cc79a7", INK),
}


def to_svg(picture: Picture) -> str:
    shapes = "".join(map(_shape, picture.shapes))
    is_worded = any(isinstance(shape, Note) for shape in picture.shapes)
    # A screen reader does not read the words inside an image.
    kind = 'data-worded=""' if is_worded else 'role="img" aria-label="A drawing of the state"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {kind} width="{picture.width:g}" '
        f'height="{picture.height:g}" viewBox="0 0 {picture.width:g} {picture.height:g}" '
        f'text-anchor="middle" font-weight="600">{shapes}</svg>'
    )


def _shape(shape: Shape) -> str:
    if isinstance(shape, Caption):
        return _text(shape, 11, "currentColor")
    if isinstance(shape, Line):
        return _line(shape)
    return _box(shape) if isinstance(shape, Box) else _note(shape)


def _line(line: Line) -> str:
    """The head is drawn in place: a marker needs an id, and a page holds many pictures."""
    start, end = complex(*line.start), complex(*line.end)
    points = [start, end]
    if line.arrow:
        back = cmath.phase(start - end)
        left, right = (end + cmath.rect(5 + line.thickness, back + turn) for turn in (-0.4, 0.4))
        points += [left, right, end]
    colour, path = FILLS[line.colour][0], " ".join(f"{p.real:.1f},{p.imag:.1f}" for p in points)
    return (
        f'<polyline points="{path}" fill="{colour}" stroke="{colour}" '
        f'stroke-width="{line.thickness:g}" stroke-linecap="round" stroke-linejoin="round"/>'
    )


def _note(note: Note) -> str:
    fill, ink = FILLS[note.fill]
    font = ' font-family="Source Code Pro, monospace"' if note.code else ""
    lines = "".join(
        f'<text x="{note.x + 6:g}" y="{note.y + 1 + LINE_HEIGHT * (row + 1):g}" '
        f'xml:space="preserve">{escaped(line)}</text>'
        for row, line in enumerate(note.lines)
    )
    return (
        f'<rect x="{note.x:g}" y="{note.y:g}" width="{note.width:g}" height="{note.height:g}" '
        f'rx="5" fill="{fill}" stroke="#8892a666"/>'
        f'<g text-anchor="start" font-size="11" font-weight="400" fill="{ink}"{font}>{lines}</g>'
    )


def escaped(text: str) -> str:
    """XML has no way to write most control characters."""
    return escape(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text))


def _box(box: Box) -> str:
    fill, ink = FILLS[box.fill]
    rectangle = (
        f'<rect x="{box.x:g}" y="{box.y:g}" width="{box.width:g}" height="{box.height:g}" '
        f'rx="{min(box.width, box.height) / 9:g}" fill="{fill}" stroke="#8892a666"/>'
    )
    if not box.text:
        return rectangle
    size = min(26, box.height * 0.6, 1.5 * box.width / len(box.text))
    centre = Caption(box.x + box.width / 2, box.y + box.height / 2, box.text)
    return rectangle + _text(centre, size, ink)


def _text(caption: Caption, size: float, ink: str) -> str:
    return (
        f'<text x="{caption.x:g}" y="{caption.y:g}" dy="0.35em" font-size="{size:g}" '
        f'fill="{ink}">{escaped(caption.text)}</text>'
    )
