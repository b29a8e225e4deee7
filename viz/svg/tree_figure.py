"""The tree as a figure for a paper: SVG, or Graphviz's DOT."""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from engine.record.replay import Tree, node_label
from engine.record.spec import Display
from engine.text import clipped, number
from viz.svg.drawing import escaped

MAX_ROWS, MAX_SHOWN = 48, 400
ROW, MARGIN, TOP, CHARACTER, MAX_LABEL = 20, 14, 62, 6.3, 34
INK, MUTED, LINE, PATH = "#1a1d24", "#626b7c", "#c5cbd6", "#e8710a"
VALUE = "#2f5fd0"
# Points on viridis, as in player/core/theme.js.
SCALE = ["#482878", "#38588c", "#26828e", "#35b779", "#a0da39", "#fde725"]
Node = dict[str, Any]


@dataclass
class Item:
    """A node; or, without one, a count of those left out."""

    node: Node | None
    text: str
    parent: "Item | None"
    column: int
    children: list["Item"] = field(default_factory=list)
    row: float = 0


def _colours(tree: Tree, display: Display) -> dict[float, str]:
    """By rank, as real values bunch."""
    values = {n["value"] for n in tree.values() if n["value"] is not None}
    ranked = sorted((v for v in values if not math.isnan(v)), reverse=display.lower_is_better)
    last = max(len(ranked) - 1, 1)
    return {v: SCALE[round(place * (len(SCALE) - 1) / last)] for place, v in enumerate(ranked)}


def _way_to(tree: Tree, focus: list[int]) -> set[int]:
    way: set[int] = set()
    for id in focus:
        while id is not None and id not in way:
            way.add(id)
            id = tree[id]["parent"]
    return way


def _label(node: Node, display: Display) -> str:
    value = "" if node["value"] is None else f"  {number(node['value'])}"
    return clipped(node_label(node, display.label), MAX_LABEL) + value


def _shown(tree: Tree, children: dict[int | None, list[int]], lit: set[int]) -> set[int]:
    """The lit path, and then the nodes that the search made most of, while there are rows."""

    def merit(id: int) -> tuple[bool, bool, bool, int, int]:
        node = tree[id]
        return id not in lit, node["status"] == "pruned", not children[id], node["depth"], id

    shown, rows = set[int](), 0
    hidden = {parent: len(ids) for parent, ids in children.items()}
    waiting = sorted(map(merit, children[None]))
    while waiting and len(shown) < MAX_SHOWN:
        id = heapq.heappop(waiting)[-1]
        # A parent's last hidden child takes the row of its count.
        more = hidden[tree[id]["parent"]] != 1
        if id in lit or rows + more < MAX_ROWS:
            shown.add(id)
            rows, hidden[tree[id]["parent"]] = rows + more, hidden[tree[id]["parent"]] - 1
            for child in children[id]:
                heapq.heappush(waiting, merit(child))
    return shown


def _lay_out(tree: Tree, display: Display, lit: set[int]) -> list[Item]:
    children: dict[int | None, list[int]] = defaultdict(list)
    for id, node in tree.items():
        if node["status"] != "discarded" or id in lit:
            children[node["parent"]].append(id)
    shown, items = _shown(tree, children, lit), list[Item]()

    def below(id: int | None, parent: Item | None) -> list[Item]:
        column, ids = parent.column + 1 if parent else 0, children[id]
        made = [Item(tree[c], _label(tree[c], display), parent, column) for c in ids if c in shown]
        left = [tree[child]["status"] for child in ids if child not in shown]
        word = "pruned" if set(left) == {"pruned"} else "more"
        return made + [Item(None, f"+{len(left):,} {word}", parent, column)] * bool(left)

    stack, rows = below(None, None)[::-1], 0
    while stack:
        items.append(item := stack.pop())
        item.children = below(item.node["id"], item) if item.node else []
        stack += item.children[::-1]
        item.row, rows = rows, rows + (not item.children)
    for item in reversed(items):
        if item.children:
            item.row = (item.children[0].row + item.children[-1].row) / 2
    return items


def to_svg(tree: Tree, display: Display, focus: list[int], caption: list[str]) -> str:
    """Each node is a dot with its label, and edges leave from the label's end."""
    lit, colours = _way_to(tree, focus), _colours(tree, display)
    items = _lay_out(tree, display, lit)
    widths = [0.0] * (1 + max(item.column for item in items))
    for item in items:
        widths[item.column] = max(widths[item.column], CHARACTER * len(item.text) + 46)
    lefts = [MARGIN + 6 + sum(widths[:column]) for column in range(len(widths))]
    edges, marks = [], []
    for item in items:
        x, y, node = lefts[item.column], TOP + ROW * item.row, item.node
        on_path = bool(node and node["id"] in lit)
        if parent := item.parent:
            start = lefts[parent.column] + 12 + CHARACTER * len(parent.text)
            from_y, bend = TOP + ROW * parent.row, x - 20
            style = f'stroke="{PATH}" stroke-width="2"' if on_path else f'stroke="{LINE}"'
            curve = f"M{start:g} {from_y:g}H{x - 32:g}"
            curve += f"C{bend:g} {from_y:g} {bend:g} {y:g} {x - 5:g} {y:g}"
            edges.append((on_path, f'<path d="{curve}" {style}/>'))
        marks.append(_mark(item, x, y, colours, on_path))
    width = max(2 * MARGIN + sum(widths) - 24, 2 * MARGIN + 6.6 * max(62, *map(len, caption)))
    height = TOP + ROW * max(item.row for item in items) + MARGIN + 26
    title, about = map(escaped, caption)
    better = "lower" if display.lower_is_better else "higher"
    key = f"Blue: {display.value_name}; {better} is better and brighter. " * bool(colours)
    key += "Pale: pruned. ■ dead end, ★ goal."
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="11">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<text x="{MARGIN}" y="22" font-size="13" font-weight="700" fill="{INK}">{title}</text>\n'
        f'<text x="{MARGIN}" y="38" fill="{MUTED}">{about}</text>\n'
        f'<text x="{MARGIN}" y="{height - 10:g}" fill="{MUTED}">{escaped(key)}</text>\n'
        + "\n".join(['<g fill="none">', *(edge for _, edge in sorted(edges)), "</g>", *marks])
        + "\n</svg>\n"
    )


def _mark(item: Item, x: float, y: float, colours: dict[float, str], on_path: bool) -> str:
    name, _, value = map(escaped, item.text.partition("  "))
    figure = f'<tspan dx="7" fill="{VALUE}" font-weight="400">{value}</tspan>' * bool(value)
    text = f'y="{y + 4:g}">{name}{figure}</text>'
    if not (node := item.node):
        return f'<text x="{x - 2:g}" fill="{MUTED}" font-style="italic" {text}'
    fill = colours.get(node["value"], LINE if node["status"] == "expanded" else "#fff")
    paint = f'fill="{fill}" stroke="{MUTED}"'
    shape = f'<circle cx="{x:g}" cy="{y:g}" r="4.5" {paint}/>'
    if node["status"] in ("dead", "rejected"):
        shape = f'<rect x="{x - 4:g}" y="{y - 4:g}" width="8" height="8" {paint}/>'
    if node["status"] == "goal":
        points = "l2.1 4.6 5 .6-3.7 3.4 1 5-4.4-2.5-4.4 2.5 1-5-3.7-3.4 5-.6z"
        shape = f'<path d="M{x:g} {y - 7.5:g}{points}" fill="{SCALE[-1]}" stroke="{MUTED}"/>'
    look = ' opacity="0.45"' * (node["status"] == "pruned") + ' font-weight="700"' * on_path
    return f'<g id="node-{node["id"]}"{look}>{shape}<text x="{x + 9:g}" fill="{INK}" {text}</g>'


def to_dot(tree: Tree, display: Display, focus: list[int], caption: list[str]) -> str:
    """Every node, with none left out."""
    lit, colours = _way_to(tree, focus), _colours(tree, display)
    lines = [
        "digraph search {",
        f"  rankdir=LR; labelloc=t; fontname=Helvetica; label={_quoted(*caption)};",
        '  node [shape=box, style="rounded", fontname=Helvetica, fontsize=11, penwidth=2];',
        f'  edge [color="{MUTED}", arrowsize=0.6];',
    ]
    for id, node in tree.items():
        label = [clipped(node_label(node, display.label), 60)]
        label += [number(node["value"])] * (node["value"] is not None)
        look = f'color="{colours.get(node["value"], LINE)}"'
        look += f', style="rounded,dashed", fontcolor="{MUTED}"' * (node["status"] == "pruned")
        look += ", peripheries=2" * (node["status"] == "goal")
        lines.append(f"  n{id} [label={_quoted(*label)}, {look}];")
        if node["parent"] is not None:
            path = f' [color="{PATH}", penwidth=2]' * (id in lit)
            lines.append(f"  n{node['parent']} -> n{id}{path};")
    return "\n".join([*lines, "}\n"])


def _quoted(*lines: str) -> str:
    """Graphviz reads backslashes and entities in a label."""
    plain = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
    safe = (t.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for t in plain)
    return '"' + "\\n".join(safe) + '"'
