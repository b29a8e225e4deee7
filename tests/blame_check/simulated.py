"""Rollouts against the ground truth, which they never see; and what bisection saves."""

from collections import Counter, defaultdict
from itertools import count, cycle
from random import Random

import searchlens
from engine.analysis.bisection import Count, Shape, locate, next_point
from engine.record.spec import Limits
from searchlens.debugging.rollouts.surveying import BATCH, USUAL
from searchlens.running.create import make_spec
from searchlens.running.evidence import play

# Chains, beams, a depth-first search and an agent that acts for real.
CASES = [
    ("game24", "cot", "sim:0.8"),
    ("blocksworld", "cot", "sim:0.8"),
    ("word-problem", "cot", "sim:0.8"),
    ("question", "cot", "sim:0.8"),
    ("game24", "tot-bfs", "sim:0.7"),
    ("question", "tot-bfs", "sim:0.6"),
    ("word-problem", "tot-dfs", "sim:0.7"),
    ("game24", "react", "sim:0.8"),
]
TRIES = 12


def failed_runs(db, first_seed):
    """One for each problem that the model solves a third of the time, and not always."""
    for seed, (task, method, model) in zip(count(first_seed), cycle(CASES)):
        [problem] = searchlens.generate(task, 1, seed)
        problem = problem if isinstance(problem, str) else problem["input"]
        ends = {
            draw: play(make_spec(task, problem, method, model, draw, {}), Limits())[1].status
            for draw in range(seed * TRIES, (seed + 1) * TRIES)
        }
        lost = [draw for draw, status in ends.items() if status == "failed"]
        if lost and 3 * list(ends.values()).count("solved") >= TRIES:
            yield searchlens.run(task, problem, method=method, model=model, seed=lost[0], db=db)


def agrees(run, truth, sampled):
    """In a search, it is the step of the reply at fault. In a chain, it is the node."""
    if run.summary()["method"] != "cot":
        return sampled["lost_at"] == truth["fault_at"]
    # Where a legal move led nowhere, the truth names the node from which it was made.
    marks, node = searchlens.stats(run)["truth"], truth["node"]
    is_before = marks[node] in ("optimal", "solvable") and "policy proposed" in truth["explanation"]
    return int(sampled["node"]) == int(node) + is_before


def against_the_truth(runs, db, first_seed=0):
    counts = defaultdict(Counter)
    for _, run in zip(range(runs), failed_runs(db, first_seed), strict=False):
        truth = searchlens.why(run, fix=False)
        sampled = searchlens.why(run, fix=False, rollouts=USUAL)["rollouts"]
        # A reply that could not be read leaves no step to sample.
        sampled = sampled or {"lost_at": None, "made": 0}
        is_named = sampled["lost_at"] is not None
        agreed = is_named and bool(truth["cause"]) and agrees(run, truth, sampled)
        row = {"runs": 1, "named": int(is_named), "agreed": int(agreed), "made": sampled["made"]}
        row["same cause"] = int(agreed and sampled["cause"] == truth["cause"])
        for key in ("all", "{task} {method}".format(**run.summary())):
            counts[key].update(row)
        searchlens.delete(run)
    return dict(counts)


def bisected(chances, most, rng):
    """A chain with these chances of success, from the start on. Returns the drop and its cost."""
    counts = [Count()] * (len(chances) + 1)
    while (point := next_point(counts, most)) is not None:
        right, _, drawn = counts[point]
        more = min(BATCH, most - drawn)
        right += sum(rng.random() < chances[point] for _ in range(more))
        counts[point] = Count(right, drawn + more - right, drawn + more)
    return locate(counts), sum(each.drawn for each in counts)


def savings(before, after, most, chains=300, steps=30):
    """The fault is at a random step."""
    rng, counts = Random(0), Counter()
    for _ in range(chains):
        fault = rng.randint(1, steps)
        drop, calls = bisected([before] * fault + [after] * (steps - fault), most, rng)
        is_named = drop.shape is Shape.DROP
        counts.update(named=is_named, agreed=is_named and drop.point == fault, calls=calls)
    return {name: round(n / chains, 2) for name, n in counts.items()} | {"every": most * steps}
