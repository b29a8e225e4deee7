"""LLM-A*'s guidance: the model names waypoints, and h pulls towards the next one."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.models.base import EXACT, Question, Request
from engine.node import Node
from engine.procedures.evaluate import add_up_f, in_play
from engine.record import Reply, Row
from engine.roles.consult import consult, request
from engine.search import Search, Steps
from engine.text import count

Cell = tuple[int, int]
MAX_WAYPOINTS = 50


@dataclass
class Route:
    """The targets still ahead. The last is the goal."""

    targets: list[Cell]

    def advance(self, search: Search, node: Node) -> bool:
        """Move on to the next target if this one is a neighbour of the node, new or not."""
        task, before = search.task, len(self.targets)
        places = {task.place(move.state) for move in task.moves(node.state)}
        while len(self.targets) > 1 and self.targets[0] in places:
            del self.targets[0]
        return len(self.targets) < before


def ask_for_waypoints(search: Search) -> Steps[Route]:
    board, root = search.task.board(), search.root
    assert board
    said: list[Cell] = []
    if search.model("policy") != EXACT:
        asked = request(search, root, root, "waypoints", Question("waypoints", root.state))
        said = consult(search, "policy", [asked], _read, lambda cells: str(cells)[1:-1])[0] or []

    def outcome(cell: Cell) -> str:
        x, y = cell
        if not (y < len(board.rows) and x < len(board.rows[y])) or board.rows[y][x] == "#":
            return "in a wall or off the map"
        return "an end" if cell in (search.task.place(root.state), board.goal) else "kept"

    kept = [cell for cell in dict.fromkeys(said) if outcome(cell) == "kept"]
    rows = [Row(None, str(cell), [outcome(cell)], cell in kept) for cell in said]
    sentence = f"The route has {count(len(kept), 'waypoint')} before the goal"
    sentence += f": {str(kept)[1:-1]}." if kept else "."
    yield search.step("observe", [root], sentence, ["outcome"], rows)
    return Route([*kept, board.goal])


def _read(text: str, asked: Request, reply: Reply) -> list[Cell] | None:
    *before, listed = re.split(r"(?i)waypoints\W*?:", text)
    # The prose after the list may name the start, the goal and the same cells again.
    listed = re.split(r"\n\s*\n(?=\W*[A-Za-z]{2})", listed.strip())[0] if before else listed
    cells = re.findall(r"[(\[] ?(\d{1,5}) ?, ?(\d{1,5}) ?[)\]]", listed)
    return [(int(x), int(y)) for x, y in cells[:MAX_WAYPOINTS]] or None


def evaluate_toward(search: Search, nodes: Sequence[Node], route: Route) -> Steps[None]:
    """h is the straight-line distance to the goal, plus that to the current target."""
    terms: dict[str, dict[Node, float | None]] = {"to goal": {}, "to target": {}}
    for node in in_play(nodes):
        place = search.task.place(node.state)
        assert place
        goal, target = (math.dist(place, route.targets[index]) for index in (-1, 0))
        terms["to goal"][node], terms["to target"][node] = goal, target
        search.update(node, h=goal + target)
    yield from add_up_f(search, nodes, (1, 1), terms, f" The target is {route.targets[0]}.")
