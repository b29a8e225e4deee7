"""Fits the small value function to the judged runs in a database."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

import msgspec

from engine.errors import BadInput
from engine.methods.searchbench import NAMES
from engine.record.replay import in_rollout
from engine.record.spec import Spec
from engine.roles.evaluators.fitted import Features, features_of, fit, predict
from engine.runner.specs import load_task
from storage.database import Database
from storage.history import read_tree
from storage.runs import RunInfo, all_runs

MIN_RUNS, MAX_RUNS = 4, 200
MAX_RUN_NODES, NODES_PER_RUN = 5000, 100
Examples = list[tuple[Features, bool]]


def with_fitted(database: Database, spec: Spec) -> Spec:
    """The weights go into the spec, so that the run replays whatever is recorded later."""
    if spec.fitted or "fitted" not in str(spec.settings_at(float("inf")).get("evaluator")).lower():
        return spec
    by_run = _examples(database, spec.task, spec.input)
    return msgspec.structs.replace(spec, fitted=fit([x for run in by_run for x in run]))


def fit_report(database: Database, task: str) -> dict[str, Any]:
    """How well a fit to three quarters of the runs ranks the nodes of the rest."""
    by_run = _examples(database, task, None)
    held = [x for run in by_run[::4] for x in run]
    rest = [x for index, run in enumerate(by_run) if index % 4 for x in run]
    ranking = None
    if _has_both(held) and _has_both(rest):
        weights = fit(rest)
        bad = sorted(predict(weights, x) for x, good in held if not good)
        good = [predict(weights, x) for x, good in held if good]
        beaten = sum(bisect_left(bad, p) + bisect_right(bad, p) for p in good) / 2
        ranking = round(beaten / len(good) / len(bad), 3)
    return {"task": task, "runs": len(by_run), "nodes": len(held + rest), "held_out_auc": ranking}


def _has_both(examples: Examples) -> bool:
    return len({good for _, good in examples}) == 2


def _examples(database: Database, task: str, besides: str | None) -> list[Examples]:
    """One run for each instance, and never the instance about to be searched."""
    latest = {
        run.spec.input: run
        for run in all_runs(database, task=[task])
        if run.spec.input != besides
        if not run.display.fixed and run.spec.method not in NAMES
        if run.status in ("solved", "failed") and run.nodes <= MAX_RUN_NODES
    }
    by_run = []
    for run in list(latest.values())[-MAX_RUNS:]:
        with suppress(BadInput):
            by_run.append(list(_labelled(database, run)))
    if len(by_run) < MIN_RUNS or not _has_both([x for run in by_run for x in run]):
        raise BadInput(
            f"The fitted evaluator learns from graded searches of at least {MIN_RUNS} other "
            f"{task} instances, some solved, and this database has {len(by_run)}. Record some "
            f"with `searchlens fit {task} --practice 30`, or in the Workbench."
        )
    return by_run


def _labelled(database: Database, run: RunInfo) -> Iterator[tuple[Features, bool]]:
    """A state is good if it lies on the way to an answer that the judge accepted."""
    task, tree = load_task(run.spec), read_tree(database, run.id, run.steps)
    good = set()
    for node in [n for n in tree.values() if n["status"] == "goal" and run.status == "solved"]:
        while node["parent"] is not None:
            good.add(node["state"])
            node = tree[node["parent"]]
    nodes = [n for n in tree.values() if n["parent"] is not None and not in_rollout(n)]
    Random(0).shuffle(nodes)
    nodes.sort(key=lambda node: node["state"] not in good)
    for node in nodes[:NODES_PER_RUN]:
        texts = tree[node["parent"]]["state"], node["state"]
        before, state = (text and task.read_state(text) for text in texts)
        if before is not None and state is not None:
            features = features_of(task, before, node["action"], state, node["depth"])
            yield features, node["state"] in good
