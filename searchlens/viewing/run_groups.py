"""Which runs belong together: a run and its branches, an experiment's runs, a log's records."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from searchlens.importing.log import file_of
from storage.listing import ListedRun
from storage.sweeps import SweepInfo


@dataclass
class Group:
    kind: Literal["run", "experiment", "log"]
    # The id of its first run or of its experiment, or the name of its log.
    key: str
    title: str = ""
    # Each with its depth: a branch follows its parent, one deeper.
    members: list[tuple[ListedRun, int]] = field(default_factory=list)

    @property
    def runs(self) -> list[ListedRun]:
        return [run for run, _ in self.members]


def grouped(runs: list[ListedRun], sweeps: list[SweepInfo]) -> list[Group]:
    """A group stands where the first of its runs does. Both lists are newest first."""
    place = {run.id: index for index, run in enumerate(runs)}
    sweep_of = {cell.run: sweep for sweep in reversed(sweeps) for cell in sweep.cells}
    branches: dict[str | None, list[ListedRun]] = {}
    for run in runs:
        branches.setdefault(run.parent if run.parent in place else None, []).append(run)
    groups: dict[tuple[str, str], Group] = {}
    for root in branches.get(None, []):
        if sweep := sweep_of.get(root.id):
            group = Group("experiment", sweep.id, sweep.name)
        elif file := file_of(root.origin, root.name):
            group = Group("log", file, file)
        else:
            group = Group("run", root.id)
        groups.setdefault((group.kind, group.key), group).members += _family(root, branches)
    return sorted(groups.values(), key=lambda group: min(place[run.id] for run in group.runs))


def _family(
    root: ListedRun, branches: dict[str | None, list[ListedRun]]
) -> Iterator[tuple[ListedRun, int]]:
    waiting = [(root, 0)]
    while waiting:
        yield (member := waiting.pop())
        waiting += [(branch, member[1] + 1) for branch in branches.get(member[0].id, [])]
