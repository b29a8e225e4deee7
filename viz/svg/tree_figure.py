"""The tree as a figure for a paper: SVG, or Graphviz's DOT."""

import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from engine.record.replay import Tree, node_label
from engine.record.spec import Display
from engine.record.steps import Change, Population
from engine.text import clipped, number
from viz.svg.drawing import escaped
from viz.svg.layout import (
    Node,
    above,
    children_of,
    is_nested_root,
    lay_out,
    other_sources,
    ways_to,
)

MAX_ROWS, MAX_SHOWN, MAX_FOCUS = 48, 400, 12
ROW, MARGIN, TOP, MAX_LABEL = 20, 14, 62, 34
# The width of a letter, and of a space or a punctuation mark.
CHARACTER, NARROW = 6.6, 3.6
INK, MUTED, LINE, PATH = "#1a1d24", "#626b7c", "#c5cbd6", "#e8710a"
VALUE, SOURCE = "#2f5fd0", "#8a4fd3"
DASHED = f'stroke="{SOURCE}" stroke-dasharray="5 3"'
# Points on viridis, as in player/core/theme.js.
SCALE = ["#482878", "#38588c", "#26828e", "#35b779", "#a0da39", "#fde725"]


@dataclass(eq=False)
class Item:
    """A node; or, without one, a count of those left out."""

    node: Node | None
    name: str
    value: str = ""
    particles: str = ""
    children: list["Item"] = field(default_factory=list, repr=False)
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        text = "  ".join(filter(None, (self.name, self.value, self.particles)))
        return sum(NARROW if character in " ,.:;[]()·" else CHARACTER for character in text)

    @property
    def is_framed(self) -> bool:
        return bool(self.node and is_nested_root(self.node))


def _colours(tree: Tree, display: Display) -> dict[int, str]:
    """By rank, as real values bunch. A nested search has a scale of its own, so it gets none."""
    nested: set[int] = set()
    for id, node in tree.items():
        if is_nested_root(node) or node["parent"] in nested:
            nested.add(id)
    values = {id: n["value"] for id, n in tree.items() if id not in nested}
    values = {id: v for id, v in values.items() if v is not None and not math.isnan(v)}
    ranked = sorted(set(values.values()), reverse=display.lower_is_better)
    last = max(len(ranked) - 1, 1)
    scale = {v: SCALE[round(place * (len(SCALE) - 1) / last)] for place, v in enumerate(ranked)}
    return {id: scale[value] for id, value in values.items()}


def _particles(changes: Iterable[Change]) -> dict[int, str]:
    """Each node's particles and weight, at the last resampling that it was part of."""
    return {
        id: f"×{copies:,} · {'<1%' if 0 < weight < 0.005 else f'{weight:.0%}'}"
        for change in changes
        for event in change.events
        if isinstance(event, Population)
        for id, weight, copies in zip(event.nodes, event.weights, event.copies, strict=True)
    }


def _shown(tree: Tree, children: dict[int | None, list[int]], needed: set[int]) -> set[int]:
    """The needed nodes, and then those that the search made most of, while there are rows."""
    answers = [id for id, node in tree.items() if node["status"] == "answered"]
    answering = ways_to(tree, answers)

    def merit(id: int) -> tuple[bool, bool, bool, bool, int, int]:
        pruned, depth = tree[id]["status"] == "pruned", tree[id]["depth"]
        return id not in needed, id not in answering, pruned, not children[id], depth, id

    shown, rows = set[int](), 0
    hidden = {parent: len(ids) for parent, ids in children.items()}
    waiting = sorted(map(merit, children[None]))
    while waiting and len(shown) < MAX_SHOWN:
        id = heapq.heappop(waiting)[-1]
        # A parent's last hidden child takes the row of its count.
        more = hidden[above(tree[id])] != 1
        if id in needed or rows + more < MAX_ROWS:
            shown.add(id)
            rows += more
            hidden[above(tree[id])] -= 1
            for child in children[id]:
                heapq.heappush(waiting, merit(child))
    return shown


def _items(tree: Tree, display: Display, lit: set[int], particles: dict[int, str]) -> list[Item]:
    """What is drawn, each with its position, parents first."""
    children = children_of(n for id, n in tree.items() if n["status"] != "discarded" or id in lit)
    sources = [source for id in lit for source in other_sources(tree[id])]
    items: dict[int | None, Item] = {None: Item(None, "")}
    for id in _shown(tree, children, lit | ways_to(tree, sources)):
        node = tree[id]
        # The action of a nested search's root is its title, which is on its frame.
        named = {"state": node["state"], "action": None} if is_nested_root(node) else node
        name = clipped(node_label(named, display.label), MAX_LABEL)
        value = "" if node["value"] is None else number(node["value"])
        items[id] = Item(node, name, value, particles.get(id, ""))
    for parent, item in items.items():
        item.children = [items[child] for child in children[parent] if child in items]
        if left := [tree[child]["status"] for child in children[parent] if child not in items]:
            word = "pruned" if set(left) == {"pruned"} else "more"
            item.children.append(Item(None, f"+{len(left):,} {word}"))
    places = lay_out(items[None].children, lambda it: it.children, lambda it: it.is_framed)
    widths = [0.0] * (1 + max(place.column for place in places.values()))
    for item, (column, _) in places.items():
        widths[column] = max(widths[column], item.width + 46)
    for item, (column, row) in places.items():
        item.x, item.y = MARGIN + 6 + sum(widths[:column]), TOP + ROW * row
    return list(places)


def to_svg(tree: Tree, display: Display, changes: list[Change], caption: list[str]) -> str:
    """Each node is a dot with its label, and edges leave from the label's end."""
    lit, colours = ways_to(tree, changes[-1].focus[:MAX_FOCUS]), _colours(tree, display)
    items = _items(tree, display, lit, _particles(changes))
    drawn = {item.node["id"]: item for item in items if item.node}
    on_path = {drawn[id] for id in lit if id in drawn}
    edges = [
        _edge(item, child, DASHED if child.is_framed else f'stroke="{LINE}"')
        for item in items
        for child in item.children
        if child not in on_path
    ]
    merges = [
        _edge(drawn[source], item, DASHED)
        for id, item in drawn.items()
        for source in other_sources(tree[id])
        if source in drawn
    ]
    path = [
        _edge(item, child, f'stroke="{PATH}" stroke-width="2"')
        for item in items
        for child in item.children
        if child in on_path
    ]
    frames = [_frame(item) for item in items if item.is_framed]
    better = "lower" if display.lower_is_better else "higher"
    meanings = {
        f"Blue: {display.value_name}; {better} is better and brighter.": bool(colours),
        "Pale: pruned. ■ dead end, ★ goal.": True,
        "◆ answer.": any(tree[id]["status"] == "answered" for id in drawn),
        "Dashed: also made from.": bool(merges),
        "Framed: a nested search.": bool(frames),
        "×3 · 40%: particles and weight.": any(item.particles for item in items),
    }
    key = " ".join(text for text, is_used in meanings.items() if is_used)
    right = max(max(item.x + item.width for item in items) + 30, *(edge for _, edge in frames), 0)
    width = max(right, MARGIN + 5.4 * len(key), MARGIN + 6.6 * max(map(len, caption))) + MARGIN
    height = max(item.y for item in items) + MARGIN + 26 + (8 if frames else 0)
    title, about = map(escaped, caption)
    lines = [*(frame for frame, _ in frames), '<g fill="none">', *edges, *merges, *path, "</g>"]
    lines += [_mark(item, colours, item in on_path) for item in items]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="11">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<text x="{MARGIN}" y="22" font-size="13" font-weight="700" fill="{INK}">{title}</text>\n'
        f'<text x="{MARGIN}" y="38" fill="{MUTED}">{about}</text>\n'
        f'<text x="{MARGIN}" y="{height - 10:g}" fill="{MUTED}">{escaped(key)}</text>\n'
        + "\n".join(lines)
        + "\n</svg>\n"
    )


def _edge(start: Item, end: Item, style: str) -> str:
    left, bend = start.x + 12 + start.width, end.x - 20
    curve = f"M{left:g} {start.y:g}H{max(left, end.x - 32):g}"
    curve += f"C{max(left, bend):g} {start.y:g} {bend:g} {end.y:g} {end.x - 5:g} {end.y:g}"
    return f'<path d="{curve}" {style}/>'


def _bounds(item: Item) -> tuple[float, float, float]:
    """The top, right and bottom of its subtree, with the frames in it."""
    top, right, bottom = item.y - 9, item.x + item.width + 14, item.y + 9
    stack = list(item.children)
    while stack:
        each = stack.pop()
        box = (each.y - 9, each.x + each.width + 14, each.y + 9)
        if each.is_framed:
            box = _bounds(each)
        else:
            stack += each.children
        top, right, bottom = min(top, box[0]), max(right, box[1]), max(bottom, box[2])
    return top - 18, max(right, item.x + CHARACTER * len(_title(item))) + 4, bottom + 4


def _title(item: Item) -> str:
    return clipped(str((item.node and item.node["action"]) or ""), 60)


def _frame(item: Item) -> tuple[str, float]:
    """With its right edge."""
    left, (top, right, bottom) = item.x - 12, _bounds(item)
    svg = (
        f'<rect x="{left:g}" y="{top:g}" width="{right - left:g}" height="{bottom - top:g}" rx="6" '
        f'fill="{SOURCE}" fill-opacity="0.05" stroke="{SOURCE}" stroke-opacity="0.55"/>'
        f'<text x="{left + 7:g}" y="{top + 14:g}" fill="{SOURCE}" font-weight="700">'
        f"{escaped(_title(item))}</text>"
    )
    return svg, right


def _mark(item: Item, colours: dict[int, str], on_path: bool) -> str:
    x, y, node = item.x, item.y, item.node
    figures = "".join(
        f'<tspan dx="7" fill="{colour}" font-weight="400">{escaped(text)}</tspan>'
        for text, colour in ((item.value, VALUE), (item.particles, MUTED))
        if text
    )
    text = f'y="{y + 4:g}">{escaped(item.name)}{figures}</text>'
    if not node:
        return f'<text x="{x - 2:g}" fill="{MUTED}" font-style="italic" {text}'
    fill = colours.get(node["id"], LINE if node["status"] == "expanded" else "#fff")
    paint = f'fill="{fill}" stroke="{MUTED}"'
    shape = f'<circle cx="{x:g}" cy="{y:g}" r="4.5" {paint}/>'
    if node["status"] in ("dead", "rejected"):
        shape = f'<rect x="{x - 4:g}" y="{y - 4:g}" width="8" height="8" {paint}/>'
    if node["status"] == "answered":
        paint = f'fill="{colours.get(node["id"], SOURCE)}" stroke="{MUTED}"'
        shape = f'<path d="M{x:g} {y - 6:g}l6 6-6 6-6-6z" {paint}/>'
    if node["status"] == "goal":
        points = "l2.1 4.6 5 .6-3.7 3.4 1 5-4.4-2.5-4.4 2.5 1-5-3.7-3.4 5-.6z"
        shape = f'<path d="M{x:g} {y - 7.5:g}{points}" fill="{SCALE[-1]}" stroke="{MUTED}"/>'
    look = ' opacity="0.45"' if node["status"] == "pruned" else ""
    look += ' font-weight="700"' if on_path else ""
    return f'<g id="node-{node["id"]}"{look}>{shape}<text x="{x + 9:g}" fill="{INK}" {text}</g>'


def to_dot(tree: Tree, display: Display, changes: list[Change], caption: list[str]) -> str:
    """Every node, with none left out."""
    lit, colours = ways_to(tree, changes[-1].focus[:MAX_FOCUS]), _colours(tree, display)
    particles = _particles(changes)
    lines = [
        "digraph search {",
        f"  rankdir=LR; labelloc=t; fontname=Helvetica; label={_quoted(*caption)};",
        '  node [shape=box, style="rounded", fontname=Helvetica, fontsize=11, penwidth=2];',
        f'  edge [color="{MUTED}", arrowsize=0.6];',
    ]
    for id, node in tree.items():
        name = clipped(node_label(node, "action" if is_nested_root(node) else display.label), 60)
        value = "" if node["value"] is None else number(node["value"])
        look = f'color="{colours.get(id, LINE)}"'
        if node["status"] == "pruned":
            look += f', style="rounded,dashed", fontcolor="{MUTED}"'
        if node["status"] == "goal":
            look += ", peripheries=2"
        label = _quoted(name, *filter(None, (value, particles.get(id))))
        lines.append(f"  n{id} [label={label}, {look}];")
        if node["parent"] is not None:
            path = f' [color="{PATH}", penwidth=2]' if id in lit else ""
            lines.append(f"  n{node['parent']} -> n{id}{path};")
        for source in node["sources"] or []:
            lines.append(f'  n{source} -> n{id} [color="{SOURCE}", style=dashed];')
    return "\n".join([*lines, "}\n"])


def _quoted(*lines: str) -> str:
    """Graphviz reads backslashes and entities in a label."""
    plain = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
    safe = (t.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for t in plain)
    return '"' + "\\n".join(safe) + '"'
