"""Why many runs failed."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from engine.analysis.diagnosis.finding import CAUSES, POLICY
from engine.analysis.trail import written_up_to
from engine.strict_json import dumps
from searchlens.debugging.diagnosing import UNSOLVED
from searchlens.debugging.report import CHECK, TRUTH, Report, report_on
from searchlens.running.evidence import story_of, truth_of
from storage.database import Database
from storage.investigations import read_investigation
from storage.runs import RunInfo, all_runs

UNKNOWN = "unknown"


class Loss(NamedTuple):
    cause: str
    evidence: str | None
    # The number of the move or reasoning step at fault.
    depth: int | None
    explanation: str


_known: dict[tuple[str, str, str, int], Loss] = {}


def loss_of(database: Database, run: RunInfo) -> Loss:
    record = read_investigation(database, run)
    key = run.id, run.digest, run.status, hash(dumps(record))
    if key not in _known:
        report = report_on(run, truth_of(run, story_of(database, run)), record)
        cause, said = report.finding.cause or UNKNOWN, report.finding.explanation
        _known[key] = Loss(cause, report.evidence, _depth(report), said)
    return _known[key]


def _depth(report: Report) -> int | None:
    found, story = report.finding, report.truth.story
    if not report.evidence or found.node is None:
        return None
    # Where no good move was proposed, the node is the one that the move was to be made from.
    is_before = story.born(found.node) < (found.lost_at or 0) or report.truth.is_good(found.node)
    return len(written_up_to(story, found.node)) - 1 + (found.cause == POLICY and is_before)


def unsolved_runs(
    database: Database, task: str = "", method: str = "", branches: bool = False
) -> list[RunInfo]:
    return [
        run
        for run in all_runs(database, status=UNSOLVED)
        if not (run.display.evolution or run.spec.program)
        if (branches or not run.parent)
        if task in ("", run.spec.task) and method in ("", run.spec.method)
    ]


def worth_sampling(database: Database, runs: Sequence[RunInfo]) -> list[RunInfo]:
    """Those that neither the truth nor a check explains."""
    return [run for run in runs if loss_of(database, run).evidence not in (TRUTH, CHECK)]


def tally(
    database: Database, runs: Sequence[RunInfo], on_each: Callable[[], object]
) -> list[dict[str, Any]]:
    """For each task, method and model, the runs lost to each cause."""
    groups: dict[tuple[str, str, str, bool], dict[str, Loss]] = {}
    for run in runs:
        key = run.spec.task, run.spec.recipe or run.spec.method, run.model, run.simulated
        groups.setdefault(key, {})[run.id] = loss_of(database, run)
        on_each()
    return [
        dict(zip(("task", "method", "model", "simulated"), key, strict=True)) | _counted(found)
        for key, found in groups.items()
    ]


def _counted(found: dict[str, Loss]) -> dict[str, Any]:
    causes = Counter(loss.cause for loss in found.values())
    return {
        "causes": {name: causes[name] for name in (*CAUSES, UNKNOWN)},
        "runs": {id: loss.cause for id, loss in found.items()},
        "evidence": dict(Counter(loss.evidence for loss in found.values() if loss.evidence)),
        "losses": {id: loss._asdict() for id, loss in found.items()},
    }
