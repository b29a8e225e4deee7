"""Fills buckets to their targets with whole jugs, keeping the buckets in order of level."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import Any

from engine.core.picture import Box, Caption, Picture, Shape
from engine.tasks.base import distances
from engine.tasks.searchbench.answers import Form
from engine.tasks.searchbench.problem import FULL_EFFORT, Broken, Problem, scaled
from engine.tasks.searchbench.published import as_record, listed, require, whole
from engine.tasks.searchbench.solving import NO_WAY, Effort, Solution, Successor

# The litres in each bucket.
State = tuple[int, ...]
Pour = tuple[str, int, int]
MAX_JUGS, MAX_BUCKETS, MAX_LITRES = 12, 5, 2_000
BUCKET_WIDTH, BUCKET_HEIGHT, BAR = 56, 90, 20

TAKING_OUT = r"-|remove|subtract|take|scoop|draw|drain|pour out"
VERB = rf"(?:{TAKING_OUT}|\+|add|pour|put)"
FIGURE, FILLER = "[0-9]{1,6}", r"(?: [a-z]{1,9}){0,5}? ?"
BUCKET = r"\bbucket ?#?"
POURING = "(?i)" + "|".join(
    [
        rf"(?<!\w)(?P<a1>{VERB}){FILLER}(?P<b1>{FIGURE})[a-z -]{{0,40}}?"
        rf" (?:to|into|in|from|of) (?:the )?{BUCKET}(?P<c1>{FIGURE})",
        rf"\b(?P<a2>fill|top up) {BUCKET}(?P<c2>{FIGURE}) (?:with|using){FILLER}(?P<b2>{FIGURE})",
        rf"{BUCKET}(?P<c3>{FIGURE})[:,]? (?P<a3>{VERB}){FILLER}(?P<b3>{FIGURE})",
        rf"""[(\[] ?['"]?(?P<a4>[+-])['"]?, ?(?P<b4>{FIGURE}), ?(?P<c4>{FIGURE}) ?[)\]]""",
    ]
)


def _as_sign(part: str) -> str:
    return part if part.isdigit() else "-" if re.fullmatch(TAKING_OUT, part.lower()) else "+"


class WaterJug(Problem[State]):
    name = "water_jug"
    title = "Water jug"
    position = 204
    category = "subset_sum"
    published_count = 100
    example = as_record(name, [[3, 5], [7, 8]])
    fields = ("capacities", "targets")
    form = Form((str, int, int), "bucket {2}: {0}{1}", POURING, "[+-]", _as_sign)
    move_format = "Write a move as the bucket and the jug added or taken out, such as: bucket 2: +7"
    data_format = (
        "state is a tuple of the litres in each bucket. "
        f"goal is a dict of the instance: {', '.join(fields)}."
    )
    rules = {
        "sign": "A move adds one full jug to a bucket (+), or takes one full jug out of it (-).",
        "jug": "Only the listed jugs exist. Each may be used any number of times.",
        "bucket": "Buckets are numbered from 1.",
        "empty": "A bucket cannot give more than it holds.",
        "overflow": "A bucket never holds more than its target.",
        "order": "A bucket never holds more than the next one.",
    }
    goals = {"targets": "Every bucket holds exactly its target."}
    cost_words = "1 for each move."
    answer_words = "('+' or '-', the jug's litres, the bucket's number) for each move."

    def load(self, *args: Any) -> None:
        jugs = listed(args[0], "capacities", 1, MAX_JUGS)
        self.jugs = [whole(jug, "a capacity", 1, MAX_LITRES) for jug in jugs]
        require(len({*self.jugs}) == len(jugs), "the capacities must all differ")
        targets = listed(args[1], "targets", 1, MAX_BUCKETS)
        self.targets = tuple(whole(target, "a target", 1, MAX_LITRES) for target in targets)
        self.data = dict(zip(self.fields, (self.jugs, list(self.targets)), strict=True))
        self.initial = (0,) * len(targets)
        self.changes = [*self.jugs, *(-jug for jug in self.jugs)]
        self.caption = f"{len(jugs)} jugs, to {', '.join(map(str, self.targets))}"
        self._alone = [_moves_to(target, self.changes) for target in self.targets]
        # What the worst level of each bucket takes: no formula in the sizes is both safe and small.
        self.horizon = max(1, sum(max(moves.values()) for moves in self._alone))

    @classmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        buckets = scaled(difficulty, 2, 3, 4)
        while True:
            if difficulty:
                jugs = rng.sample(range(10, 151), 6 + (difficulty - 1) % 5 - (rng.random() < 0.3))
                targets = [rng.randint(150, 350 + 25 * len(jugs)) for _ in range(buckets)]
            else:
                jugs = rng.sample(range(2, 13), 3)
                targets = [rng.randint(5, 24) for _ in range(buckets)]
            problem = cls.of(args := [jugs, sorted(targets)])
            fewest, most = (10, 20) if difficulty else (4, 7)
            if fewest <= problem.exact(problem.initial, Effort(FULL_EFFORT)).cost <= most:
                return args

    def successors(self, state: State) -> Iterator[Successor]:
        for index in range(len(state)):
            yield from self._pours(state, index)

    def _pours(self, state: State, index: int) -> Iterator[Successor]:
        before, after = state[:index], state[index + 1 :]
        low, high = before[-1] if before else 0, min([self.targets[index], *after[:1]])
        for change in self.changes:
            if low <= (level := state[index] + change) <= high:
                pour = "+" if change > 0 else "-", abs(change), index + 1
                yield pour, (*before, level, *after), 1

    def is_goal(self, state: State) -> bool:
        return state == self.targets

    def heuristic(self, state: State) -> float:
        """The moves if the buckets' order did not matter."""
        pairs = zip(self._alone, state, strict=True)
        return sum(moves.get(level, math.inf) for moves, level in pairs)

    def exact(self, state: State, effort: Effort) -> Solution:
        """Each bucket alone, last first, meets the bound, unless water before it is in the way."""
        if math.isinf(self.heuristic(state)) or list(self.targets) != sorted(self.targets):
            return NO_WAY
        now, pours = state, []
        for index, moves in reversed(list(enumerate(self._alone))):
            while left := moves[now[index]]:
                effort.spend(len(self.jugs) // 2)
                nearer = (each for each in self._pours(now, index) if moves[each[1][index]] < left)
                if not (step := next(nearer, None)):
                    return self.reference(state, effort)
                pours.append(step[0])
                now = step[1]
        return Solution(len(pours), pours)

    def scene(self) -> str:
        targets = ", ".join(f"bucket {n}: {litres}" for n, litres in enumerate(self.targets, 1))
        return (
            f"You have unlimited water, and jugs of these litres: {', '.join(map(str, self.jugs))}."
            f" The buckets start empty, and their targets in litres are: {targets}."
        )

    def describe(self, state: State) -> str:
        return f"buckets: {', '.join(map(str, state))}"

    def read_state(self, text: str) -> State | None:
        unnumbered = re.sub(r"(?i)bucket ?[0-9]\b|(?:/|\bof) ?[0-9]+", "", text)
        levels = tuple(map(int, re.findall(r"-?[0-9]{1,9}", unnumbered)))
        if len(levels) != len(self.targets) or list(levels) != sorted(levels):
            return None
        fits = all(0 <= level <= most for level, most in zip(levels, self.targets, strict=True))
        return levels if fits else None

    def sketch(self, state: State) -> str:
        return "\n".join(
            f"bucket {n} |{'#' * (BAR * level // target):.<{BAR}}| {level} of {target}"
            for n, (level, target) in enumerate(zip(state, self.targets, strict=True), 1)
        )

    def picture(self, state: State) -> Picture:
        scale, floor = BUCKET_HEIGHT / max(self.targets), 16 + BUCKET_HEIGHT
        shapes: list[Shape] = []
        for index, (level, target) in enumerate(zip(state, self.targets, strict=True)):
            x, width = 6 + BUCKET_WIDTH * index, BUCKET_WIDTH - 10
            water = "good" if level == target else "sky"
            shapes += [
                Caption(x + width / 2, floor - scale * target - 8, f"{level}/{target}"),
                Box(x, floor - scale * target, width, scale * target, "card"),
                Box(x, floor - scale * level, width, scale * level, water),
                Caption(x + width / 2, floor + 10, str(index + 1)),
            ]
        jugs = f"jugs: {' '.join(map(str, self.jugs))}"
        whole_width = max(BUCKET_WIDTH * len(state) + 2, 6 * len(jugs))
        shapes.append(Caption(whole_width / 2, floor + 28, jugs))
        return Picture(whole_width, floor + 38, shapes)

    def follow(self, state: State, element: Pour) -> tuple[State, float]:
        sign, jug, bucket = element
        if sign not in ("+", "-"):
            raise Broken("sign", "it starts with neither + nor -")
        if jug not in self.jugs:
            raise Broken("jug", "there is no such jug")
        if not 1 <= bucket <= len(state):
            raise Broken("bucket", "there is no such bucket")
        levels = list(state)
        levels[bucket - 1] = level = state[bucket - 1] + int(f"{sign}{jug}")
        if level < 0:
            raise Broken("empty", f"bucket {bucket} holds only {state[bucket - 1]}")
        if level > self.targets[bucket - 1]:
            raise Broken("overflow", f"bucket {bucket} would hold {level}")
        for n, (this, following) in enumerate(pairwise(levels), 1):
            if this > following:
                raise Broken("order", f"bucket {n} would hold {this}, and the next {following}")
        return tuple(levels), 1

    def inspect_end(self, state: State) -> None:
        for n, (level, target) in enumerate(zip(state, self.targets, strict=True), 1):
            if level != target:
                raise Broken("targets", f"bucket {n} holds {level}, not {target}")


def _moves_to(target: int, changes: list[int]) -> dict[int, int]:
    """By level, for one bucket alone. Every move can be undone, so the search runs backwards."""
    return distances(
        [target], lambda level: [level + c for c in changes if 0 <= level + c <= target]
    )


TASKS = [WaterJug]
