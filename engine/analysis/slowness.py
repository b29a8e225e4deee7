"""Why a model's own A* is slower than the reference: more nodes, or dearer ones."""

from collections.abc import Iterable
from statistics import fmean
from time import perf_counter
from typing import Any

from msgspec import Struct

from engine.replay import Tree
from engine.searchbench.harness import QUICK_SECONDS, REPEATS
from engine.searchbench.running import HeapLog
from engine.tasks.searchbench.problem import Problem
from engine.tasks.searchbench.solving import Effort, Successor, TooHard, a_star
from engine.text import count, number

REFERENCE_EFFORT = 300_000
HOT_LINES, HOT_SHARE = 3, 0.08


class Work(Struct):
    expanded: int
    generated: int
    seconds: float
    finished: bool


class HotLine(Struct):
    line: int
    share: float
    code: str


class Slowness(Struct):
    program: Work
    reference: Work
    findings: list[str]
    hot_lines: list[HotLine]


def slowness(problem: Problem[Any], code: str, log: HeapLog, tree: Tree) -> Slowness:
    """`tree` is of the recorded pushes, which may be only the first of them."""
    own = Work(log.pops, log.pushes, log.seconds, not log.stopped)
    reference = reference_work(problem)
    states = {
        id: state
        for id, node in tree.items()
        if node["g"] is not None and (state := problem.read_state(node["state"] or "")) is not None
    }
    findings = [
        _ratios(own, reference, log.stopped),
        _estimates(problem, tree, states),
        _repeats(tree, states),
        _illegal(tree),
        _unknown(tree, states),
    ]
    total = sum(seconds for _, seconds in log.lines) or 1
    lines = dict(enumerate(code.split("\n"), 1))
    hot = [HotLine(n, seconds / total, lines.get(n, "").strip()) for n, seconds in log.lines]
    hot = sorted((each for each in hot if each.share >= HOT_SHARE), key=lambda each: -each.share)
    return Slowness(own, reference, list(filter(None, findings)), hot[:HOT_LINES])


def reference_work(problem: Problem[Any]) -> Work:
    works = [_timed(problem)]
    while len(works) < REPEATS and works[-1].seconds < QUICK_SECONDS:
        works.append(_timed(problem))
    return min(works, key=lambda work: work.seconds)


def _timed(problem: Problem[Any]) -> Work:
    # The goal is popped too, as it is in the model's count.
    work, effort = Work(1, 0, 0, True), Effort(REFERENCE_EFFORT)

    def successors(state: Any) -> Iterable[Successor]:
        work.expanded += 1
        return problem.successors(state)

    began = perf_counter()
    try:
        a_star(problem.initial, successors, problem.is_goal, problem.heuristic, effort)
    except TooHard:
        work.finished = False
    work.generated, work.seconds = effort.spent, perf_counter() - began
    return work


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×"


def _ratios(own: Work, reference: Work, stopped: str) -> str:
    if not own.expanded:
        unseen = "It popped nothing from a heap, so its nodes cannot be counted."
        return f"It stopped, as {stopped}. {unseen}" if stopped else unseen
    if stopped and own.seconds < QUICK_SECONDS:
        return f"It stopped after {count(own.expanded, 'node')}, as {stopped}."
    nodes, time = own.expanded / reference.expanded, own.seconds / max(reference.seconds, 1e-7)
    each = f"each taking {times(time / nodes)} as long"
    if not reference.finished:
        return (
            f"The reference was stopped after {REFERENCE_EFFORT:,} nodes generated, so only the "
            f"price of a node compares: the program's are {each.removeprefix('each ')}."
        )
    whole = f"{times(time)} the reference's time: {times(nodes)} the nodes, {each}."
    return f"When {stopped}, it had taken {whole}" if stopped else f"It takes {whole}"


def _estimates(problem: Problem[Any], tree: Tree, states: dict[int, Any]) -> str:
    pairs = [
        (tree[id]["h"], ours)
        for id, state in states.items()
        if tree[id]["h"] is not None and (ours := problem.heuristic(state)) < float("inf")
    ]
    if not pairs:
        return ""
    own, ours = (fmean(pair[side] for pair in pairs) for side in (0, 1))
    sentence = f"Its h (priority less true cost) averages {number(own)}"
    if all(abs(h) < 1e-9 for h, _ in pairs):
        sentence = "Its heuristic is always 0"
    sentence += f", where the reference's averages {number(ours)}"
    truths = ((tree[id]["h"], problem.cost_on_best_path(state)) for id, state in states.items())
    if over := [(h, truth) for h, truth in truths if None not in (h, truth) and h > truth]:
        h, truth = over[0]
        return (
            f"{sentence}. It overestimates ({number(h)} where {number(truth)} remains), so it may "
            "be quick, and need not be optimal."
        )
    return sentence + (": a lower estimate rules out fewer nodes." if own < 0.9 * ours else ".")


def _repeats(tree: Tree, states: dict[int, Any]) -> str:
    parents = {node["parent"] for node in tree.values()} & states.keys()
    again = len(parents) - len({states[id] for id in parents})
    if not again:
        return ""
    return f"{again:,} of its {count(len(parents), 'recorded expansion')} repeat an earlier state."


def _illegal(tree: Tree) -> str:
    broken = sum(bool(node["imagined"]) for node in tree.values())
    return f"It pushed {count(broken, 'move')} that the rules forbid." * bool(broken)


def _unknown(tree: Tree, states: dict[int, Any]) -> str:
    unseen = len(states) == 1 < len(tree) and not _illegal(tree)
    return "Its entries carry no list of moves, so their states show as it wrote them." * unseen
