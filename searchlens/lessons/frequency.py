"""How often a lesson's effect appears: its two runs, unrecorded, over many seeds."""

import threading
from collections.abc import Callable, Iterator
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple

import msgspec

from engine.analysis.deviations import deviations_of
from engine.analysis.statistics import wilson
from engine.analysis.story import Story
from engine.errors import SearchLensError
from engine.record.spec import Limits, Spec
from searchlens.config.sharing import is_shared
from searchlens.lessons.lesson import Effect, Lesson
from searchlens.registry.processes import on_all_cores
from searchlens.running.connection import with_limits
from searchlens.running.evidence import ground_truth, play

EFFECTS = {
    "fails": "A solves it and B does not",
    "costs-more": "B's answer costs more than A's, or B has none",
    "deviates": "B shows the deviation",
}


PAIRS_AT_ONCE, MAX_KEPT = 24, 200


class Trial(NamedTuple):
    solved: bool
    cost: float | None
    calls: int
    expanded: int


class Pair(NamedTuple):
    position: str
    runs: list[tuple[Spec, Limits]]
    effect: Effect
    deviation: str


class Outcome(NamedTuple):
    position: str
    shows: bool
    trials: list[Trial]


def trial_of(status: str, cost: float | None, story: Story) -> Trial:
    expanded = sum(bool(story.expansions(node)) for node in story.tree)
    return Trial(status == "solved", cost, len(story.calls), expanded)


def has_effect(effect: Effect, one: Trial, other: Trial, deviates: bool) -> bool:
    if effect == "deviates":
        return deviates
    costlier = effect == "costs-more" and (other.cost or 0) > (one.cost or 0) + 1e-9
    return one.solved and (costlier or not other.solved)


def _play(pair: Pair) -> Outcome:
    played = [play(spec, limits) for spec, limits in pair.runs]
    trials = [trial_of(outcome.status, outcome.cost, story) for story, outcome in played]
    deviates = pair.effect == "deviates" and bool(
        deviations_of(ground_truth(pair.runs[1][0], played[1][0], True), (pair.deviation,))
    )
    return Outcome(pair.position, has_effect(pair.effect, trials[0], trials[1], deviates), trials)


def pairs_of(lesson: Lesson, seeds: int, text: str | None = None) -> Iterator[Pair]:
    """Seed by seed, so that a chart of the first few is already whole. Empty if it is not free."""
    head = lesson.head
    for seed in range(seeds):
        for position in lesson.positions:
            plan = lesson.plan(position, seed, text)[:2]
            if not (head.effect and all(each.is_free for each in plan)):
                return
            runs = [(p.spec, with_limits(Limits(), p.limits)) for p in plan if p.spec]
            yield Pair(position, runs, head.effect, head.deviation)


class Frequency:
    def __init__(self, lesson: Lesson, seeds: int | None = None, text: str | None = None) -> None:
        """`text` is an input in place of the lesson's own."""
        self.lesson, self.seeds = lesson, lesson.head.seeds if seeds is None else seeds
        self.done, self.problem = False, ""
        self._outcomes: list[Outcome] = []
        self._pairs = pairs_of(lesson, self.seeds, text)

    def measure(self, on_each: Callable[[], object] = lambda: None) -> "Frequency":
        while not self.done:
            self.advance(self.seeds * len(self.lesson.positions), on_each)
        return self

    def advance(self, pairs: int, on_each: Callable[[], object], humble: bool = False) -> None:
        try:
            batch = list(islice(self._pairs, pairs))
            for outcome in on_all_cores(_play, batch, lambda _: None, humble):
                self._outcomes.append(outcome)
                on_each()
                pairs -= 1
            self.done = pairs > 0 or not self._outcomes
        except SearchLensError as error:
            self.done, self.problem = True, str(error)

    def rows(self) -> list[dict[str, Any]]:
        """One for each position of the dial, from the seeds played so far."""
        groups: dict[str, list[Outcome]] = {}
        for outcome in list(self._outcomes):
            groups.setdefault(outcome.position, []).append(outcome)
        return [_row(position, group) for position, group in groups.items()]


def _row(position: str, group: list[Outcome]) -> dict[str, Any]:
    def means(trials: list[Trial]) -> dict[str, float | None]:
        columns = {name: [getattr(trial, name) for trial in trials] for name in Trial._fields}
        known = {name: [x for x in each if x is not None] for name, each in columns.items()}
        return {name: fmean(each) if each else None for name, each in known.items()}

    estimate = wilson([outcome.shows for outcome in group])
    assert estimate
    return {
        "dial": position,
        "seeds": len(group),
        "shown": sum(outcome.shows for outcome in group),
        "low": estimate.low,
        "high": estimate.high,
        "runs": [means([outcome.trials[side] for outcome in group]) for side in (0, 1)],
    }


# By when it was last asked for, the latest last.
_wanted: dict[bytes, Frequency] = {}
_asking, _counting = threading.Lock(), threading.Event()
# Whoever holds this has more urgent work, and the counting waits.
counting_waits = threading.Lock()


def in_background(lesson: Lesson, text: str | None = None) -> Frequency:
    """Counted once, and kept for a while. The lesson on screen goes first."""
    with _asking:
        key = msgspec.json.encode([lesson.head, text])
        _wanted[key] = frequency = _wanted.pop(key, None) or Frequency(lesson, text=text)
        for old in list(_wanted)[:-MAX_KEPT]:
            del _wanted[old]
        if not (frequency.done or _counting.is_set()):
            _counting.set()
            threading.Thread(target=_count, daemon=True).start()
    return frequency


def _count() -> None:
    while True:
        with counting_waits, _asking:
            if not (waiting := [each for each in _wanted.values() if not each.done]):
                _counting.clear()
                return
        try:
            waiting[-1].advance(PAIRS_AT_ONCE, lambda: None, humble=is_shared())
        except Exception as error:
            waiting[-1].done, waiting[-1].problem = True, f"Counting failed: {error!r}."
