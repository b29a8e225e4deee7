"""Plants one fault, at a known step and role, in a run that a perfect model solves."""

import itertools
import math
from random import Random
from typing import NamedTuple

import msgspec

import searchlens
from engine.analysis.diagnosis import Diagnosis
from engine.analysis.story import Story
from engine.record.spec import EditReply, Limits
from engine.runner.execution import InMemory
from engine.runner.specs import display_of, load_task
from searchlens.running.create import make_spec
from searchlens.running.evidence import ground_truth

IMAGINED = {"transition": "imagined"}
# Narrow searches, so that one fault is often enough.
SEARCHES = {
    "beam": [
        ("tot-bfs", IMAGINED | {"width": 1, "breadth": 4, "samples": 1}),
        ("tot-bfs", IMAGINED | {"width": 2, "breadth": 3, "samples": 3}),
        ("beam", IMAGINED | {"width": 2, "breadth": 3}),
    ],
    "A*": [
        ("astar", IMAGINED | {"breadth": 2}),
        ("astar", IMAGINED | {"breadth": 3}),
        ("greedy", IMAGINED | {"breadth": 2}),
    ],
    "MCTS": [
        ("rap", {"iterations": 1, "policy": "batch", "breadth": 3}),
        ("rap", {"iterations": 3, "breadth": 2}),
        ("lats", {"iterations": 2, "policy": "batch", "breadth": 3}),
    ],
}
TASKS = ["game24", "game24", "blocksworld", "cube"]
ROLES = ["policy", "transition", "evaluator"]
# By what its prompt asks for: an evaluator's worst reply, and its best.
VERDICTS = {
    "sure, likely or impossible": ("impossible", "sure"),
    "Estimate": ("Estimate: impossible", "Estimate: 1"),
    "Score": ("Score: 0", "Score: 10"),
    "": ("No", "Yes"),
}
MAX_STEPS = 80


class Planted(NamedTuple):
    family: str
    role: str
    step: int
    found: object

    @property
    def is_found(self):
        return (self.found.cause, self.found.fault_at) == (self.role, self.step)


def played(spec):
    run = InMemory(spec, Limits(max_steps=MAX_STEPS - 1))
    steps = list(run)
    return Story(display_of(spec), steps, run.calls), run.outcome.status, run.outcome.message


def to_go(story, task, node):
    state = task.initial
    for id in story.path(node)[1:]:
        state = task.apply(state, story.tree[id]["action"]).state
    return task.cost_to_go(state)


def false_replies(story, task, role, node, rng):
    """Made from the rules alone, and not by the analysis that is under test."""
    parent = story.tree[node]["parent"]
    before, after = (task.read_state(story.tree[id]["state"]) for id in (parent, node))
    if role == "evaluator":
        # The step that values the node is turned upside down.
        steps = [call.step for call in story.calls_about(node, role)[:1]]
        return {
            call.id: next(pair for asks, pair in VERDICTS.items() if asks in call.prompt)[
                to_go(story, task, call.node) > task.cost_to_go(after)
            ]
            for step in steps
            for call in story.calls_in(step, role)
        }
    bad = [m for m in task.moves(before) if task.cost_to_go(m.state) > task.cost_to_go(after)]
    if not bad:
        return {}
    if role == "policy":
        lines = "\n".join(map(task.write_move, rng.sample(bad, min(3, len(bad)))))
        return {call.id: lines for call in story.calls_about(parent, role)}
    calls = story.calls_about(node, role) or story.calls_about(parent, role)
    calls = [call for call in calls if story.reading(call).state == story.tree[node]["state"]]
    return {call.id: task.describe(rng.choice(bad).state) for call in calls[:1]}


def plant(family, role, seed):
    """None if the fault cannot be planted, or the search survives it."""
    rng = Random(f"{family}/{role}/{seed}")
    name, (method, settings) = rng.choice(TASKS), rng.choice(SEARCHES[family])
    text = searchlens.generate(name, 1, seed)[0]
    spec = make_spec(name, text, method, "sim:1.0", seed, settings)
    task = load_task(spec)
    if "depth" in spec.settings:
        spec.settings["depth"] = math.ceil(task.cost_to_go(task.initial))
    story, status, _ = played(spec)
    if status != "solved" or len(path := story.path(story.steps[-1].change.focus[0])) < 2:
        return None
    if not (replies := false_replies(story, task, role, rng.choice(path[1:]), rng)):
        return None
    edits = [EditReply(id, story.calls[id].slot, text) for id, text in replies.items()]
    spec = msgspec.structs.replace(spec, interventions=edits)
    faulty, status, message = played(spec)
    if status == "solved":
        return None
    found = Diagnosis(ground_truth(spec, faulty, True), status, message).find()
    return Planted(family, role, min(story.calls[id].step for id in replies), found)


def failing_runs(family, role, how_many, first_seed=0):
    planted = (plant(family, role, seed) for seed in range(first_seed, first_seed + 1000))
    return list(itertools.islice(filter(None, planted), how_many))
