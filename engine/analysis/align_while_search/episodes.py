"""The statistics of Align While Search over many episodes, with 95% confidence intervals."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean, quantiles
from typing import Any, NamedTuple

from engine.analysis.align_while_search.belief_quality import frames_of
from engine.analysis.statistics import Estimate, students_t, wilson
from engine.probability import entropy, normalised
from engine.record.align_while_search import Look
from engine.record.steps import Change, beliefs_in
from engine.tasks.hiding import HidingTask

# The jackknife leaves out one group of episodes at a time.
GROUPS, FEWEST = 50, 5
POSITIVE, SHARE, ANY = (0, math.inf), (0, 1), (-math.inf, math.inf)
ALIGNED_CHECKS, GAIN_BINS = 6, 5


class Episode(NamedTuple):
    solved: bool
    moves: int
    calls: int
    # For each thing sought, the entropy at each decision. The collapse at the find is left out.
    searches: list[list[float]]
    # For each thing sought, its checks.
    looks: list[list[Look]]
    divergences: list[float]
    confident_error: bool

    def all_looks(self) -> list[Look]:
        return [look for looks in self.looks for look in looks]

    def entropy_drops(self) -> list[float]:
        return [a - b for search in self.searches for a, b in pairwise(search)]


Statistic = Callable[[Sequence[Episode]], float | None]


def episode_of(task: HidingTask[Any], changes: Sequence[Change], solved: bool) -> Episode:
    searches: list[list[float]] = []
    looks: list[list[Look]] = []
    target = ""
    for change in changes:
        if change.look and looks:
            looks[-1].append(change.look)
        if belief := change.belief:
            if belief.target != target:
                searches.append([])
                looks.append([])
            if not belief.found:
                searches[-1].append(entropy(belief.distribution))
            target = "" if belief.found else belief.target
    pairs = zip(frames_of(task, changes), beliefs_in(changes), strict=True)
    frames = [frame for frame, held in pairs if not held.belief.found]
    return Episode(
        solved,
        sum(change.phase == "act" for change in changes),
        sum(len(change.calls) for change in changes),
        searches,
        looks,
        [frame.divergence for frame in frames if frame.divergence is not None],
        any(frame.confident_error for frame in frames),
    )


def jackknife(
    statistic: Statistic, episodes: Sequence[Episode], bounds: tuple[float, float] = POSITIVE
) -> Estimate | None:
    """By whole episodes, since the checks of one are not independent.

    The interval is NaN where too few episodes bear on the figure to say anything of its spread.
    """
    if not episodes or (value := statistic(episodes)) is None:
        return None
    groups = min(GROUPS, len(episodes))
    rests = ([e for i, e in enumerate(episodes) if i % groups != group] for group in range(groups))
    values = [statistic(rest) if rest else None for rest in rests]
    known = [each for each in values if each is not None]
    bearing = sum(statistic(episodes[group::groups]) is not None for group in range(groups))
    if bearing < FEWEST or max(known) - min(known) < 1e-12:
        return Estimate(value, math.nan, math.nan)
    mean = fmean(known)
    error = math.sqrt((groups - 1) * fmean((each - mean) ** 2 for each in known))
    spread = students_t(bearing - 1) * error
    return Estimate(value, max(value - spread, bounds[0]), min(value + spread, bounds[1]))


def mean_of(values: Callable[[Episode], Sequence[float]]) -> Statistic:
    def mean(episodes: Sequence[Episode]) -> float | None:
        pooled = [value for episode in episodes for value in values(episode)]
        return fmean(pooled) if pooled else None

    return mean


def action_entropy(episodes: Sequence[Episode]) -> float | None:
    places = Counter(look.place for episode in episodes for look in episode.all_looks())
    return entropy(normalised(places)) if places else None


def distinct_share(episodes: Sequence[Episode]) -> float:
    return len({tuple(look.place for look in e.all_looks()) for e in episodes}) / len(episodes)


def statistics_of(episodes: Sequence[Episode]) -> dict[str, Estimate | None]:
    """As in the paper, those of entropy are over the episodes that succeed."""
    solved = [episode for episode in episodes if episode.solved]

    def belief_at(hit: bool) -> Statistic:
        return mean_of(lambda e: [look.belief for look in e.all_looks() if look.hit == hit])

    return {
        "success": wilson([episode.solved for episode in episodes]),
        "steps": jackknife(mean_of(lambda e: [e.moves]), episodes),
        "checks": jackknife(mean_of(lambda e: [len(e.all_looks())]), episodes),
        "calls": jackknife(mean_of(lambda e: [e.calls]), episodes),
        "drop_per_step": jackknife(mean_of(Episode.entropy_drops), solved, ANY),
        "drop": jackknife(mean_of(lambda e: [math.fsum(e.entropy_drops())]), solved, ANY),
        "sharpen": wilson([math.fsum(e.entropy_drops()) > 1e-9 for e in solved]),
        "belief_at_hits": jackknife(belief_at(True), episodes, SHARE),
        "belief_at_misses": jackknife(belief_at(False), episodes, SHARE),
        "action_entropy": jackknife(action_entropy, episodes),
        "distinct": jackknife(distinct_share, episodes, SHARE),
        "divergence": jackknife(mean_of(lambda e: e.divergences), episodes),
        "confident_error": wilson([episode.confident_error for episode in episodes]),
    }


def alignment_by_check(episodes: Sequence[Episode]) -> list[Estimate | None]:
    """At the first check of a search, the second, and so on."""

    def at(index: int) -> Statistic:
        return mean_of(
            lambda e: [
                look.alignment
                for looks in e.looks
                for look in looks[index : index + 1]
                if look.alignment is not None
            ]
        )

    return [jackknife(at(index), episodes, SHARE) for index in range(ALIGNED_CHECKS)]


def alignment_by_gain(episodes: Sequence[Episode]) -> list[Estimate | None]:
    """For each fifth of the checks, by predicted gain: how much the next check aligns better."""

    def changes(episode: Episode) -> list[tuple[float, float]]:
        return [
            (one.gain, then.alignment - one.alignment)
            for looks in episode.looks
            for one, then in pairwise(looks)
            if one.gain is not None and one.alignment is not None and then.alignment is not None
        ]

    def within(low: float, high: float) -> Statistic:
        return mean_of(lambda e: [change for gain, change in changes(e) if low <= gain < high])

    gains = [gain for episode in episodes for gain, _ in changes(episode)]
    if len(gains) < GAIN_BINS:
        return []
    edges = [-math.inf, *quantiles(gains, n=GAIN_BINS), math.inf]
    return [jackknife(within(*bounds), episodes, (-1, 1)) for bounds in pairwise(edges)]
