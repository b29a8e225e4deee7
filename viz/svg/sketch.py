"""A whole search tree as a small, still SVG: enough to see its shape beside another's."""

import re
from collections import defaultdict

from engine.record.replay import Tree

WIDTH, HEIGHT, MARGIN = 280, 150, 8
MAX_NODES = 3000


def sketch(tree: Tree, title: str) -> str:
    """Depth runs to the right. Expanded nodes are dots, and the way to a goal is lit."""
    nodes = {id: node for id, node in tree.items() if id < MAX_NODES}
    children: dict[int | None, list[int]] = defaultdict(list)
    for id, node in nodes.items():
        children[node["parent"] if node["parent"] in nodes else None].append(id)
    order, stack = [], children[None][::-1]
    while stack:
        order.append(stack.pop())
        stack += children[order[-1]][::-1]
    leaves = [id for id in order if not children[id]]
    rows = {id: (index + 0.5) / len(leaves) for index, id in enumerate(leaves)}
    for id in reversed(order):
        if children[id]:
            rows[id] = (rows[children[id][0]] + rows[children[id][-1]]) / 2
    deepest = max(1, *(node["depth"] for node in nodes.values()))

    def at(id: int) -> str:
        x = MARGIN + (WIDTH - 2 * MARGIN) * nodes[id]["depth"] / deepest
        return f"{x:.1f} {MARGIN + (HEIGHT - 2 * MARGIN) * rows[id]:.1f}"

    def edges(ids: list[int]) -> str:
        return "".join(f"M{at(nodes[id]['parent'])}L{at(id)}" for id in ids if id not in roots)

    roots, goals = set(children[None]), [id for id in order if nodes[id]["status"] == "goal"]
    lit = list(goals)
    for id in lit:
        lit += [nodes[id]["parent"]] * (id not in roots)
    dots = "".join(f"M{at(id)}h0" for id in order if nodes[id]["status"] == "expanded")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{title}" class="sketch" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" fill="none" stroke-linecap="round">'
        f'<path d="{edges(order)}" stroke="#8892a6" stroke-width="0.6" opacity="0.7"/>'
        f'<path d="{edges(lit)}" stroke="#e8710a" stroke-width="2"/>'
        f'<path d="{dots}" stroke="#4f7bea" stroke-width="5"/>'
        f'<path d="{"".join(f"M{at(id)}h0" for id in goals)}" stroke="#e8710a" stroke-width="9"/>'
        "</svg>"
    )


def with_inset(tree: str, drawing: str) -> str:
    """A state's drawing at the left of a sketch."""

    def placed(svg: str, x: int, width: int) -> str:
        head, _, rest = svg.partition(">")
        head = re.sub(r' (?:width|height|xmlns|class)="[^"]*"', "", head)
        return f'{head} x="{x}" y="0" width="{width}" height="{HEIGHT}">{rest}'

    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="sketch" '
        f'viewBox="0 0 {WIDTH + 140} {HEIGHT}">'
        f"{placed(drawing, 0, 130)}{placed(tree, 140, WIDTH)}</svg>"
    )
