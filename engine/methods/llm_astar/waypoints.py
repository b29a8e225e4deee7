"""LLM-A*'s guidance: the model names waypoints, and h pulls towards the next one."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.core.model import EXACT, Question, Request
from engine.core.node import Node
from engine.core.parts import Evaluator
from engine.core.search import Search, Steps
from engine.models.simulated.mind import Mind, answers
from engine.procedures.evaluate import add_up_f, in_play, scores_of
from engine.record.calls import Reply
from engine.record.steps import Row
from engine.roles.consult import consult, request
from engine.sentences.methods import Planning, Values

Cell = tuple[int, int]
MAX_WAYPOINTS = 50


@dataclass
class Route:
    """The targets still ahead. The last is the goal."""

    targets: list[Cell]
    # What the evaluator made of each node, as h is computed again for each new target.
    to_goal: dict[Node, float | None] = field(default_factory=dict)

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
    says = Planning.ROUTE(count=len(kept), waypoints=[*map(str, kept)])
    yield search.step("observe", [root], says, ["outcome"], rows)
    return Route([*kept, board.goal])


def _read(text: str, asked: Request, reply: Reply) -> list[Cell] | None:
    *before, listed = re.split(r"(?i)waypoints\W*?:", text)
    # The prose after the list may name the start, the goal and the same cells again.
    listed = re.split(r"\n\s*\n(?=\W*[A-Za-z]{2})", listed.strip())[0] if before else listed
    cells = re.findall(r"[(\[] ?(\d{1,5}) ?, ?(\d{1,5}) ?[)\]]", listed)
    return [(int(x), int(y)) for x, y in cells[:MAX_WAYPOINTS]] or None


class StraightLine(Evaluator):
    name, about = "straight-line", "The straight-line distance to the goal, with no model."
    lost, won = math.inf, 0.0

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        board = search.task.board()
        assert board
        return [_distance(search, node, board.goal) for node in nodes]


def _distance(search: Search, node: Node, cell: Cell) -> float:
    return math.dist(search.task.place(node.state) or cell, cell)


def heuristic(to_goal: float, to_waypoint: float) -> float:
    return to_goal + to_waypoint


def evaluate_toward(search: Search, nodes: Sequence[Node], route: Route) -> Steps[None]:
    nodes, to_goal, target = in_play(nodes), route.to_goal, route.targets[0]
    new = [node for node in nodes if node not in to_goal]
    to_goal |= zip(new, scores_of(search, new), strict=True)
    to_target: dict[Node, float | None] = {}
    for node in nodes:
        to_target[node] = pull = _distance(search, node, target)
        search.update(node, h=None if (far := to_goal[node]) is None else heuristic(far, pull))
    terms = {"to goal": to_goal, "to target": to_target}
    yield from add_up_f(search, nodes, (1, 1), terms, Values.TARGET(target=str(target)))


WAYPOINTS = 3


@answers
def waypoints(mind: Mind, question: Question) -> str:
    """Cells along a shortest route; a fault puts one anywhere on the map."""
    task, route = mind.task, [question.state]
    while not task.is_goal(route[-1]) and (best := mind.best(task.ideas(route[-1]))):
        route.append(best[0].state)
    picked = [route[len(route) * (i + 1) // (WAYPOINTS + 1)] for i in range(WAYPOINTS)]
    cells = [task.place(state) for state in picked]
    if mind.faulty and (board := task.board()):
        stray = mind.rng.randrange(len(board.rows[0])), mind.rng.randrange(len(board.rows))
        cells[mind.rng.randrange(WAYPOINTS)] = stray
    return "Waypoints: " + ", ".join(map(str, cells))
