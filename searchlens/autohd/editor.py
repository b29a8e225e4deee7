"""What the Heuristics page works on: some heuristics, and the searches to try them with."""

import math
from dataclasses import dataclass
from functools import lru_cache

import msgspec

from engine.analysis.autohd.heuristic_quality import (
    Quality,
    can_analyse,
    exact_baseline,
    quality_of,
)
from engine.analysis.autohd.lineage import Lineage, Member
from engine.core.model import EXACT
from engine.errors import BadInput
from engine.methods.autohd.source import EXAMPLE, example_for
from engine.methods.autohd.trials import (
    VALIDATION,
    Report,
    needs_real_model,
    searches_for,
    with_code,
)
from engine.offers import Offer
from engine.record.autohd import Heuristic, Trial
from engine.record.replay import Tree, fold
from engine.record.spec import Spec
from engine.record.steps import pack
from engine.runner.execution import InMemory
from engine.runner.specs import load_task
from searchlens.autohd.evolving import evolution_spec
from searchlens.autohd.heuristics import SEARCHES, lineage_of
from searchlens.autohd.scoring import score
from storage.database import Database
from storage.runs import RunInfo


@dataclass
class Bench:
    # An evolution's. Where there is no evolution it is made up, and never run.
    spec: Spec
    lineage: Lineage
    run: RunInfo | None = None

    @property
    def evolution(self) -> RunInfo | None:
        return self.run if self.run and self.run.display.evolution else None

    @property
    def has_rules(self) -> bool:
        """Whether the task alone can give moves and outcomes, and take them back."""
        task = load_task(self.spec)
        return can_analyse(task) and Offer.UNDO in task.offers

    def searches(self, member: Member, on: str = VALIDATION) -> list[Spec]:
        """As they were when they scored it."""
        return searches_for(self.spec, member.steps.get(on, math.inf), member.heuristic, on)

    def free_searches(self, member: Member) -> list[Spec]:
        """The validation searches, with the task's own moves in place of a real model's."""
        searches = self.searches(member)
        if not needs_real_model(searches[0]):
            return searches
        if not self.has_rules:
            raise BadInput(
                "Only a real model can give this task's moves, and the editor calls none. To "
                "score an edit, branch the evolution with it."
            )
        return [msgspec.structs.replace(each, models={"default": EXACT}) for each in searches]


def example_bench(task: str) -> Bench:
    bench = Bench(_made_up(task), Lineage([], {}))
    bench.lineage.members[EXAMPLE] = Member(example_for(task))
    return bench


@lru_cache(maxsize=8)
def _made_up(task: str) -> Spec:
    return evolution_spec(task, None, "sim", 0, {"test": 0})


def bench_of(database: Database, run: RunInfo) -> Bench:
    """An evolution; or a search, whose one instance then stands for the validation set."""
    lineage, spec = lineage_of(database, run), run.spec
    if run.display.evolution:
        return Bench(spec, lineage, run)
    if spec.method not in SEARCHES:
        raise BadInput(f"Run {run.id} has no heuristic in code. Choose an AutoHD run.")
    now = spec.settings_at(math.inf)
    settings = {f"task.{name}": value for name, value in spec.task_settings.items()}
    settings |= {name: now[name] for name in ("budget", "seconds", "solutions", "ties")}
    settings |= {"search": spec.method.removeprefix("autohd-")}
    heuristic = spec.heuristics.get(now["heuristic"]) or example_for(spec.task)
    lineage.members.setdefault(heuristic.id, Member(heuristic))
    return Bench(evolution_spec(spec.task, [spec.input], "sim", spec.seed, settings), lineage, run)


def _packed(searches: list[Spec], code: str) -> bytes:
    return pack([with_code(search, code) for search in searches])


def _unpacked(searches: bytes) -> list[Spec]:
    return msgspec.msgpack.decode(searches, type=list[Spec])


def report_on(code: str, searches: list[Spec]) -> Report:
    return _report(code, _packed(searches, ""))


def quality_on(code: str, searches: list[Spec]) -> Quality:
    return _quality(code, _packed(searches, ""))


def baseline_of(search: Spec) -> Trial | None:
    return _baseline(_packed([search], ""))


def tree_with(code: str, search: Spec) -> Tree:
    return _tree(_packed([search], code))


# A page is drawn again at every click, so these remember.


@lru_cache(maxsize=64)
def _report(code: str, searches: bytes) -> Report:
    return score(code, _unpacked(searches))


@lru_cache(maxsize=8)
def _quality(code: str, searches: bytes) -> Quality:
    return quality_of(Heuristic("", "", code), _unpacked(searches))


@lru_cache(maxsize=4096)
def _baseline(search: bytes) -> Trial | None:
    return exact_baseline(_unpacked(search)[0])


@lru_cache(maxsize=8)
def _tree(search: bytes) -> Tree:
    [spec] = _unpacked(search)
    return fold(step.change for step in InMemory(spec))
