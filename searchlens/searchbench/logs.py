"""Runs imported from the authors' result files: their verdicts beside ours."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from engine.analysis.searchbench.agreement import agree, in_words
from engine.record.searchbench import LOG_ORIGIN, Logged, Verdict
from searchlens.searchbench import dataset
from searchlens.searchbench.profiling import all_heaps, heaps_of
from searchlens.searchbench.scoreboard import RATES, row_of
from searchlens.searchbench.tries import verdict_of
from storage.database import Database
from storage.history import read_steps
from storage.runs import RunInfo, all_runs


class Compared(NamedTuple):
    run: RunInfo
    logged: Logged
    # None if the log holds no output of its program, and the user has not run it.
    ours: Verdict | None

    @property
    def differs(self) -> bool:
        return bool(self.ours and not agree(self.logged, self.ours))


def compared(database: Database, run: RunInfo, heaps: list[RunInfo]) -> Compared | None:
    """`heaps` are all those stored, among which the user may have run its program."""
    if run.display.origin != LOG_ORIGIN or run.spec.task not in dataset.KINDS:
        return None
    why = read_steps(database, run.id, run.steps, run.steps)[0].why
    if not why.logged:
        return None
    if not why.verdict and (own := heaps_of(database, run, heaps)):
        longest = max(own, key=lambda heap: heap.spec.settings["seconds"])
        return Compared(run, why.logged, verdict_of(database, longest))
    return Compared(run, why.logged, why.verdict)


def _file_of(run: RunInfo) -> tuple[str, str, str]:
    """The authors wrote one file for each model, method and type."""
    return run.model, run.display.method_title, run.spec.task


def same_file(database: Database, run: RunInfo) -> list[Compared]:
    runs, heaps = all_runs(database, task=[run.spec.task], origin=[LOG_ORIGIN]), all_heaps(database)
    found = (compared(database, each, heaps) for each in runs if _file_of(each) == _file_of(run))
    return [each for each in found if each]


def by_file(database: Database, tasks: Sequence[str] = ()) -> list[list[Compared]]:
    tasks = dataset.among(dataset.KINDS, tasks, "type")
    groups: dict[tuple[str, str, str], list[Compared]] = defaultdict(list)
    heaps = all_heaps(database)
    for run in all_runs(database, task=tasks, origin=[LOG_ORIGIN]):
        if each := compared(database, run, heaps):
            groups[_file_of(run)].append(each)
    return [groups[key] for key in sorted(groups)]


def row(group: list[Compared]) -> dict[str, Any]:
    """A row of the scoreboard. A record with no verdict of ours counts towards no rate of ours."""
    verdicts = [each.ours for each in group if each.ours]
    is_judged = all(each.logged.correct is not None for each in group)
    log: dict[str, Any] = {
        rate: sum(getattr(each.logged, rate) for each in group) / len(group) if is_judged else None
        for rate in RATES
    }
    log["differences"] = [
        {"run": each.run.id, "log": in_words(each.logged), "ours": in_words(each.ours)}
        for each in group
        if each.ours and each.differs
    ]
    log["same"] = len(verdicts) - len(log["differences"])
    log["not_run"] = [each.run.id for each in group if not each.ours]
    runs = [each.run for each in group]
    return row_of(runs, verdicts, runs[0].display.method_title) | {"log": log}
