"""Why a model's own A* is slower than the reference: more nodes, or slower ones."""

from statistics import fmean
from typing import Any

from msgspec import Struct

from engine.methods.searchbench.harness import QUICK_SECONDS
from engine.methods.searchbench.running import HeapLog
from engine.record.replay import Tree
from engine.record.searchbench import Work
from engine.tasks.searchbench.problem import Problem
from engine.text import count, number

HOT_LINES, HOT_SHARE = 3, 0.08


class HotLine(Struct):
    line: int
    share: float
    code: str


class Slowness(Struct):
    program: Work
    reference: Work
    findings: list[str]
    hot_lines: list[HotLine]


def slowness(
    problem: Problem[Any], code: str, log: HeapLog, reference: Work, tree: Tree
) -> Slowness:
    """`tree` is of the recorded pushes, which may be only the first of them."""
    own = Work(log.pops, log.pushes, log.seconds, not log.stopped)
    states = {
        id: state
        for id, node in tree.items()
        if node["g"] is not None and (state := problem.read_state(node["state"] or "")) is not None
    }
    findings = [
        _ratios(own, reference, log.stopped),
        _imports(code, log),
        _estimates(problem, tree, states),
        _repeats(tree, states),
        _illegal(tree),
        _unknown(problem, tree, states),
    ]
    total = sum(seconds for _, seconds in log.lines) or 1
    lines = dict(enumerate(code.split("\n"), 1))
    hot = [HotLine(n, seconds / total, lines.get(n, "").strip()) for n, seconds in log.lines]
    hot = sorted((each for each in hot if each.share >= HOT_SHARE), key=lambda each: -each.share)
    return Slowness(own, reference, list(filter(None, findings)), hot[:HOT_LINES])


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×"


def _ratios(own: Work, reference: Work, stopped: str) -> str:
    if stopped and own.seconds < QUICK_SECONDS:
        return f"It stopped after {count(own.expanded, 'node')}, because {stopped}."
    peer, seconds = "the reference's", reference.seconds
    if not reference.finished and reference.solver_seconds:
        peer, seconds = "our exact solver's", reference.solver_seconds
    said = f"When {stopped}, it had taken" if stopped else "It takes"
    said += f" {times(own.seconds / max(seconds, 1e-7))} {peer} time"
    if not own.expanded:
        return f"{said}. It popped nothing from a heap, so its nodes cannot be counted."
    each = times(own.seconds / own.expanded / max(reference.seconds / reference.expanded, 1e-9))
    if not reference.finished:
        return (
            f"{said}. The reference A* gave up too; the program takes {each} as long for each node."
        )
    return (
        f"{said}: {times(own.expanded / reference.expanded)} the nodes, each taking {each} as long."
    )


def _imports(code: str, log: HeapLog) -> str:
    """Loading numpy takes longer than a small search does."""
    lines = dict(enumerate(code.split("\n"), 1))
    loading = sum(s for n, s in log.lines if lines.get(n, "").startswith(("import ", "from ")))
    if loading < max(QUICK_SECONDS, log.seconds / 2):
        return ""
    return "Most of that time goes to importing libraries, and not to its search."


def _estimates(problem: Problem[Any], tree: Tree, states: dict[int, Any]) -> str:
    pairs = [
        (tree[id]["h"], ours)
        for id, state in states.items()
        if tree[id]["h"] is not None and (ours := problem.heuristic(state)) < float("inf")
    ]
    if not pairs:
        return ""
    own, ours = (fmean(pair[side] for pair in pairs) for side in (0, 1))
    sentence = f"Its heuristic averages {number(own)}"
    if all(abs(h) < 1e-9 for h, _ in pairs):
        sentence = "Its heuristic is always 0"
    sentence += f", where the reference's averages {number(ours)}"
    if own < -1e-9:
        return (
            "Its priorities are, on average, below the true cost so far: it leaves part of the "
            "cost out, or its heuristic is negative."
        )
    truths = ((tree[id]["h"], problem.cost_on_best_path(state)) for id, state in states.items())
    if over := [(h, truth) for h, truth in truths if None not in (h, truth) and h > truth]:
        h, truth = over[0]
        return (
            f"{sentence}. It overestimates ({number(h)} where {number(truth)} remains), so it may "
            "be fast, but its answer may not be optimal."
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
    return f"It pushed {count(broken, 'move')} that the rules forbid." if broken else ""


def _unknown(problem: Problem[Any], tree: Tree, states: dict[int, Any]) -> str:
    """Even with no states, the least priority after the start is a first move's cost and its h."""
    if not len(states) == 1 < len(tree) or _illegal(tree):
        return ""
    said = (
        "Its heap entries contain no list of moves, so their states are shown as the program "
        "wrote them."
    )
    own = [
        node["value"] for node in tree.values() if node["parent"] == 0 and node["value"] is not None
    ]
    ours = [
        cost + problem.heuristic(after) for _, after, cost in problem.successors(problem.initial)
    ]
    if not (own and ours):
        return said
    weaker = ": a lower estimate rules out fewer nodes" if min(own) < 0.9 * min(ours) else ""
    return (
        f"{said} Its best priority after one move is {number(min(own))}, where the reference's is "
        f"{number(min(ours))}{weaker}."
    )
