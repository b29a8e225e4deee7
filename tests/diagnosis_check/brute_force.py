"""A run's true states and distances, from its JSON export and the task's moves alone.

Nothing here comes from `engine.analysis`, or from a task's own cost to go.
"""

import heapq
import math
import re
from fractions import Fraction
from functools import cache
from itertools import count

from engine.core.task import Move
from engine.offers import Offer
from engine.tasks import make_task

MAX_STATES = 60_000
CLOSE = 1e-6


class TooBig(Exception):
    pass


class BySearch:
    """Distances by listing every state that can be reached, and searching back from the goals."""

    def __init__(self, task):
        self.task, self.has_rules = task, Offer.RULES in task.offers
        self.moves = cache(self._moves)
        self._distances = {}

    def _moves(self, state):
        task = self.task
        if task.is_goal(state) or task.is_over(state):
            return []
        listed = task.moves(state)
        return [m if m.state is not None else task.apply(state, m.action) for m in listed]

    def after(self, state, action, text):
        """The move that a node records, or None if it is illegal or its outcome is misstated."""
        move = self.task.apply(state, action)
        return move if move and text in (None, self.task.describe(move.state)) else None

    def is_won(self, state):
        if self.has_rules or not self.task.is_goal(state):
            return self.task.is_goal(state)
        return self.task.check([entry.action for entry in state]).correct

    def distance(self, state):
        if state not in self._distances:
            self._explore(state)
        return self._distances[state]

    def _explore(self, start):
        states, ways_in, queue, order = [start], {start: []}, [], count()
        for state in states:
            if state in self._distances or self.is_won(state):
                queue.append((self._distances.get(state, 0), next(order), state))
                continue
            for move in self.moves(state):
                if move.state not in ways_in:
                    states.append(move.state)
                ways_in.setdefault(move.state, []).append((state, move.cost))
            if len(states) > MAX_STATES:
                raise TooBig
        found = {}
        heapq.heapify(queue)
        while queue:
            cost, _, state = heapq.heappop(queue)
            if state not in found:
                found[state] = cost
                for before, price in ways_in[state]:
                    heapq.heappush(queue, (cost + price, next(order), before))
        self._distances |= {state: found.get(state, math.inf) for state in states}


class CubeByBothEnds(BySearch):
    """The cube has millions of states, but every turn can be undone."""

    DEPTH = 5

    def __init__(self, task):
        super().__init__(task)
        self.moves = task.moves

    def distance(self, state):
        if state not in self._distances:
            if not _TABLE:
                around = _levels(self.task, self.task.initial, 11)
                solved = next(s for s, _ in around if self.task.is_goal(s))
                _TABLE.update(_levels(self.task, solved, self.DEPTH))
            near = next((s, d) for s, d in _levels(self.task, state, 11) if s in _TABLE)
            self._distances[state] = near[1] + _TABLE[near[0]]
        return self._distances[state]


_TABLE = {}


def _levels(task, start, depth):
    seen, level = {start}, [start]
    for distance in range(depth + 1):
        yield from ((state, distance) for state in level)
        reached = (move.state for state in level for move in task.moves(state))
        level = (
            [s for s in reached if s not in seen and not seen.add(s)] if distance < depth else []
        )


class DialogueByCounting(BySearch):
    """Inquiries cost no patience, so the states are endless. Search only as deep as it can take."""

    def after(self, state, action, text):
        """The partner's words do not count, but whether they end the talk does."""
        move = self.task.apply(state, action)
        said = move and (self.task.read_state(text) if text else move.state)
        ends = self.task.is_goal, self.task.is_over
        return move if said and all(end(said) == end(move.state) for end in ends) else None

    def distance(self, state):
        if state not in self._distances:
            level, found = [state], math.inf
            for depth in range(5):
                if any(map(self.is_won, level)):
                    found = depth
                    break
                level = [m.state for s in level for m in self.moves(s) if m.action != "inquiry"]
            self._distances[state] = found
        return self._distances[state]


class ByKnownSolution:
    """Free text has no list of moves. A chain is on course while it has the worked results."""

    has_rules = False

    def __init__(self, task, text):
        self.task = task
        self.results = [Fraction(x) for x in re.findall(r"=([-\d.]+)>>", text)]

    def after(self, state, action, text):
        if text is not None:
            return Move(action, self.task.read_state(text))
        return self.task.foresee(state, action)

    def moves(self, state):
        return [] if self.task.is_goal(state) else self.task.ideas(state)

    def distance(self, state):
        if self.task.is_goal(state):
            return 0 if self.task.check([entry.action for entry in state]).correct else math.inf
        got = []
        for action, seen in state:
            said = re.findall(r"-?\d+(?:\.\d+)?", seen or action.partition("=")[2])
            if said and not action.startswith("Restated"):
                got = [*(got[:-1] if action.startswith("Again") else got), Fraction(said[-1])]
        on_course = got == self.results[: len(got)]
        return len(self.results) - len(got) + 1 if on_course else math.inf


class ByReferenceProgram(ByKnownSolution):
    def __init__(self, task, text):
        self.task, state = task, task.initial
        while not task.is_goal(state):
            state = task.ideas(state)[0].state
        self.reference = state.text

    def distance(self, state):
        written, whole = ("".join(text.split()) for text in (state.text, self.reference))
        if not whole.startswith(written) or (state.done and written != whole):
            return math.inf
        return self.reference.count("\n") - state.text.count("\n") + (not state.done)


@cache
def _world(name, text, settings, seed):
    task = make_task(name, text, dict(settings), seed)
    if name in ("word-problem", "sub-questions", "calculator", "code"):
        return (ByReferenceProgram if name == "code" else ByKnownSolution)(task, text)
    return {"cube": CubeByBothEnds, "dialogue": DialogueByCounting}.get(name, BySearch)(task)


class Recorded:
    """An exported run."""

    def __init__(self, export):
        self.spec, self.status = export["spec"], export["status"]
        self.message, self.display = export["message"], export["display"]
        self.steps = [step["change"] | step["why"] for step in export["steps"]]
        self.calls = {call["id"]: call for call in export["calls"]}
        spec = self.spec
        seed = spec["seed"] if "world" in spec["task_settings"] else 0
        settings = tuple(spec["task_settings"].items())
        self.world = _world(spec["task"], spec["input"], settings, seed)
        self.task = self.world.task
        has_limit = "depth" in spec["settings"] and spec["method"] != "pg-td"
        self.limit = (spec["settings"]["depth"] or self.task.horizon) if has_limit else math.inf
        self.changes, self.nodes, self.born = {}, {}, {}
        for number, step in enumerate(self.steps):
            for patch in step.get("patches", []):
                self.born.setdefault(patch["id"], number)
                self.nodes.setdefault(patch["id"], {"status": "open", "depth": 0}).update(patch)
                self.changes.setdefault(patch["id"], []).append((number, patch))
        self.children = {}
        for id, node in self.nodes.items():
            self.children.setdefault(node.get("parent"), []).append(id)
        self._arrivals, self.is_good = {}, cache(self._is_good)

    def at(self, node, field, step, otherwise=None):
        values = [p[field] for n, p in self.changes[node] if n <= step and field in p]
        value = values[-1] if values else otherwise
        return float(value) if value in ("inf", "-inf", "nan") else value

    def path(self, node):
        upwards = [node]
        while (parent := self.nodes[upwards[-1]].get("parent")) is not None:
            upwards.append(parent)
        return upwards[::-1]

    def arrival(self, node):
        """The true move into a node; None if the node, or one above it, cannot be reached."""
        if node not in self._arrivals:
            # From the root down: a depth-first path can be longer than Python's stack.
            for each in self.path(node):
                if each not in self._arrivals:
                    self._arrivals[each] = self._arrival(each)
        return self._arrivals[node]

    def _arrival(self, node):
        recorded = self.nodes[node]
        if recorded.get("parent") is None:
            return Move("", self.task.initial, 0)
        if not self.world.has_rules and recorded.get("state"):
            # Only the answer is judged, however it was come by.
            state = self.task.read_state(recorded["state"])
            if state and self.task.is_goal(state) and self.world.distance(state) == 0:
                return Move(recorded["action"], state)
        above = self.arrival(recorded["parent"])
        return above and self.world.after(above.state, recorded["action"], recorded.get("state"))

    def state(self, node):
        return self.arrival(node) and self.arrival(node).state

    def distance(self, node):
        return self.world.distance(self.state(node)) if self.arrival(node) else math.inf

    def wins(self, node):
        return self.distance(node) == 0 and self.task.is_goal(self.state(node))

    def best_moves(self, node):
        moves, here = self.world.moves(self.state(node)), self.distance(node)
        return [m for m in moves if m.cost + self.world.distance(m.state) <= here + CLOSE]

    def fits(self, node):
        counts_moves = all(move.cost == 1 for move in self.task.moves(self.task.initial))
        room = self.limit - self.nodes[node]["depth"] if counts_moves else math.inf
        return math.isfinite(self.distance(node)) and self.distance(node) <= room + CLOSE

    def _is_good(self, node):
        """As the manual defines it: nearer to the goal than all before it, and in time."""
        *above, _ = self.path(node)
        if not self.fits(node) or self.nodes[node]["status"] in ("rollout", "discarded"):
            return False
        nearest = min(map(self.distance, above), default=math.inf)
        if self.distance(node) < nearest - CLOSE or self.distance(node) == 0:
            return True
        free = not self.world.has_rules or self.arrival(node).cost == 0
        return free and self.is_good(above[-1]) and self.distance(node) <= nearest + CLOSE

    def can_finish(self, node, move, avoiding=()):
        """Whether the goal can be reached after the move, in time, and without going back."""
        banned = {self.state(id) for id in self.path(node)} | set(avoiding)
        level, depth = [move.state] * (move.state not in banned), self.nodes[node]["depth"] + 1
        while level and depth <= self.limit:
            if any(self.world.distance(s) == 0 and self.task.is_goal(s) for s in level):
                return True
            banned |= set(level)
            level = {
                m.state
                for s in level
                for m in self.world.moves(s)
                if m.state not in banned
                and m.cost + self.world.distance(m.state)
                <= self.world.distance(s) + CLOSE
                < math.inf
            }
            depth += 1
        return False

    def reading(self, call):
        step = self.steps[self.calls[call]["step"]]
        return dict(zip(step.get("calls", []), step.get("readings", []), strict=True)).get(call, "")

    def proposed(self, node):
        """The actions of its children, and of every reply that expanded it."""
        kept = [id for id in self.children.get(node, []) if self.nodes[id]["status"] != "discarded"]
        named = {self.nodes[id]["action"] for id in kept}
        for id, call in self.calls.items():
            asked = call["node"] == node and call["role"] == "policy"
            if asked and call["step"] < len(self.steps):
                looks_ahead = self.steps[call["step"]]["phase"] in ("simulate", "evaluate")
                is_plan = "with no check" in self.steps[call["step"]]["sentence"]
                moves = self.reading(id).split("; ")[: 1 if is_plan else None]
                named |= set() if looks_ahead else set(moves)
        return named

    def taken(self, node):
        """The steps that chose it, kept it or expanded it."""
        phases = ("select", "simulate", "prune", "expand", "act", "finish")
        return [
            n
            for n, s in enumerate(self.steps)
            if s["phase"] in phases and node in s.get("focus", [])
        ]
