"""A whole search tree as a small, still SVG: enough to see its shape beside another's."""

import re
from collections.abc import Iterable

from engine.record.replay import Tree
from viz.svg.layout import above, children_of, lay_out, ways_to

WIDTH, HEIGHT, MARGIN = 280, 150, 8
MAX_NODES = 3000


def sketch(tree: Tree, title: str, width: int = WIDTH) -> str:
    """Depth runs to the right. Expanded nodes are dots, and the way to a goal is lit."""
    children = children_of(node for id, node in tree.items() if id < MAX_NODES)
    places = lay_out(children[None], children.__getitem__)
    deepest = max(1, *(place.column for place in places.values()))
    rows = 1 + max(place.row for place in places.values())

    def at(id: int) -> str:
        x = MARGIN + (width - 2 * MARGIN) * places[id].column / deepest
        return f"{x:.1f} {MARGIN + (HEIGHT - 2 * MARGIN) * (places[id].row + 0.5) / rows:.1f}"

    def edges(ids: Iterable[int]) -> str:
        return "".join(f"M{at(up)}L{at(id)}" for id in ids if (up := above(tree[id])) is not None)

    goals = [id for id in places if tree[id]["status"] == "goal"]
    lit = sorted(ways_to(tree, goals))
    dots = "".join(f"M{at(id)}h0" for id in places if tree[id]["status"] == "expanded")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{title}" class="sketch" '
        f'viewBox="0 0 {width} {HEIGHT}" fill="none" stroke-linecap="round">'
        f'<path d="{edges(places)}" stroke="#8892a6" stroke-width="0.6" opacity="0.7"/>'
        f'<path d="{edges(lit)}" stroke="#e8710a" stroke-width="2"/>'
        f'<path d="{dots}" stroke="#4f7bea" stroke-width="5"/>'
        f'<path d="{"".join(f"M{at(id)}h0" for id in goals)}" stroke="#e8710a" stroke-width="9"/>'
        "</svg>"
    )


def with_inset(tree: str, drawing: str) -> str:
    """A state's drawing at the left of a sketch."""
    return _frame(WIDTH + 140, _placed(drawing, 0, 130) + _placed(tree, 140, WIDTH))


def side_by_side(trees: list[Tree]) -> str:
    """One or two, lettered A and B."""
    width, sketches = 180, [sketch(tree, "Its tree", 155) for tree in trees]
    parts = (
        f'<text x="{place * width}" y="16" font-size="17" font-weight="700" fill="currentColor">'
        f"{'AB'[place]}</text>{_placed(each, place * width + 10, 155)}"
        for place, each in enumerate(sketches)
    )
    return _frame(len(trees) * width - 15, "".join(parts))


def _placed(svg: str, x: int, width: int) -> str:
    head, _, rest = svg.partition(">")
    head = re.sub(r' (?:width|height|xmlns|class)="[^"]*"', "", head)
    return f'{head} x="{x}" y="0" width="{width}" height="{HEIGHT}">{rest}'


def _frame(width: int, parts: str) -> str:
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" class="sketch" aria-hidden="true" '
        f'viewBox="0 0 {width} {HEIGHT}">{parts}</svg>'
    )
