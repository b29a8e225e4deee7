"""What the eleven problem types share: reading, wording, judging and the truth."""

import json
import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from random import Random
from typing import Annotated, Any, ClassVar, NamedTuple

from engine.core.picture import Picture
from engine.core.settings import Settings, about
from engine.core.task import Move, State
from engine.offers import PUZZLE, Offer
from engine.tasks.base import Check, Task
from engine.tasks.searchbench import published
from engine.tasks.searchbench.answers import Form, read_answer
from engine.tasks.searchbench.published import ProblemSettings
from engine.tasks.searchbench.solving import Effort, Element, Solution, Successor, TooHard, a_star
from engine.text import clipped, number

HARDEST = 10
MAX_ELEMENTS = 10_000
# Nodes spent on an instance's optimum, on another state's, and on the simulated model's hunch.
FULL_EFFORT, SOME_EFFORT, GLANCE = 20_000_000, 200_000, 5_000
FORM = "form"


class GeneratorSettings(Settings):
    difficulty: Annotated[
        int, about("0 is small enough for a class; 1 to 10 cover the published sizes.", 0, HARDEST)
    ] = 0


class Broken(Exception):
    """An answer fails one of `rules` or `goals`. `detail` is a clause that says how."""

    def __init__(self, rule: str, detail: str) -> None:
        self.rule, self.detail = rule, detail


class Playback(NamedTuple):
    """An answer as the judge played it: the start, then what each legal element led to."""

    states: list[Any]
    costs: list[float]
    check: Check
    # The first of `rules` or `goals` that it fails.
    rule: str | None = None


class Problem(Task[State]):
    family = "SearchBench"
    offers = PUZZLE | {Offer.SEARCHBENCH}
    input_help = "A JSON record with is_correct_args, or a whole file of them, as published."
    settings = ProblemSettings
    generator_settings = GeneratorSettings
    state_format = "the whole state on one line, in the same form as above"

    category: ClassVar[str]
    # How many of its instances the published file has.
    published_count: ClassVar[int]
    # The names of its arguments, in their published order.
    fields: ClassVar[tuple[str, ...]]
    form: ClassVar[Form]
    # By name: what a feasible answer keeps to, and what a correct one achieves as well.
    rules: ClassVar[dict[str, str]]
    goals: ClassVar[dict[str, str]]
    # Sentences on what an answer costs, and on what its elements mean.
    cost_words: ClassVar[str]
    answer_words: ClassVar[str]
    # What its picture's colours mean, where that is not plain.
    picture_key: ClassVar[str] = ""

    # The arguments by name, cleaned into the plain values that a program would be written with.
    data: dict[str, Any]
    # What every answer starts with, before its first move.
    opening: tuple[Element, ...] = ()

    def __init__(self, text: str, settings: ProblemSettings) -> None:
        record = published.pick(text, self.name, settings.record)
        self.args = published.args_of(record, self.fields)
        self.load(*self.args)
        self.published_cost = published.published_cost(record)
        if published.ID in record:
            self.caption = f"no. {clipped(str(record[published.ID]), 12)}, {self.caption}"
        self._solved: dict[tuple[State, int], Solution | None] = {}
        self._spent: dict[tuple[State, int], int] = {}

    @abstractmethod
    def load(self, *args: Any) -> None:
        """Check the arguments, and set `data`, `initial`, `caption` and `horizon`."""

    @classmethod
    @abstractmethod
    def invent(cls, rng: Random, difficulty: int) -> list[Any]:
        """The arguments of a solvable instance, encoded as the published ones are."""

    @classmethod
    def generate(cls, rng: Random, settings: GeneratorSettings) -> str:
        return published.as_record(cls.name, cls.invent(rng, settings.difficulty))

    @classmethod
    def another(cls, text: str) -> "Problem[State]":
        return cls(text, ProblemSettings())

    @classmethod
    def of(cls, args: list[Any]) -> "Problem[State]":
        return cls.another(published.as_record(cls.name, args))

    @classmethod
    def excerpt(cls, text: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        record = published.pick(text, cls.name, settings["record"])
        return json.dumps(record), settings | {"record": None}

    # The rules.

    @abstractmethod
    def successors(self, state: State) -> Iterable[Successor]:
        """Each legal move's element, outcome and cost."""

    def moves(self, state: State) -> list[Move]:
        action = self.form.action
        return [Move(action(each), after, cost) for each, after, cost in self.successors(state)]

    def solution(self, moves: Sequence[Move]) -> list[Any]:
        named = ((self.form.elements_in(move.action) or [move.action])[-1] for move in moves)
        return as_published([*self.opening, *named])

    # Words and pictures.

    @abstractmethod
    def scene(self) -> str:
        """This instance in plain words, with every figure in it."""

    @abstractmethod
    def sketch(self, state: State) -> str:
        """The state drawn in text, on a few lines."""

    def statement(self) -> str:
        rules = "".join(f"\n- {rule}" for rule in self.rules.values())
        goal = " ".join(self.goals.values())
        return f"{self.scene()}\nRules:{rules}\nGoal: {goal}\nCost: {self.cost_words}"

    def question(self) -> str:
        """The statement, and the form that a whole answer must take."""
        return (
            f"{self.statement()}\nFind a cheapest answer. It is a Python "
            f"list[{self.form.in_python()}]: {self.answer_words}"
        )

    def goal_in_words(self) -> str:
        return " ".join(self.goals.values())

    def goal_as_data(self) -> dict[str, Any]:
        return self.data

    def as_data(self, state: State) -> Any:
        return state

    def read_moves(self, line: str, state: State) -> list[Move]:
        return [Move(self.form.action(element), None) for element in self.form.elements_in(line)]

    def read_answer(self, text: str) -> list[Any] | None:
        return read_answer(text, self.form)

    def picture_after(self, states: Sequence[State]) -> Picture:
        """The last of these states, with any trail that led to it."""
        return self.picture(states[-1])

    # The judge, which shares no logic with `successors` or `is_goal`.

    @abstractmethod
    def follow(self, state: State, element: Element) -> tuple[State, float]:
        """The outcome and cost of one element of the right type, or raise Broken."""

    @abstractmethod
    def inspect_end(self, state: State) -> None:
        """Raise Broken unless an answer may end here."""

    def _follow_all(self, answer: list[Any], states: list[State], costs: list[float]) -> None:
        for given in answer[len(states) - 1 :]:
            state, cost = self.follow(states[-1], self._element(given))
            states.append(state)
            costs.append(costs[-1] + cost)
        self.inspect_end(states[-1])

    def _element(self, given: Any) -> Element:
        if (element := self.form.element(given)) is None:
            raise Broken(FORM, f"it is not of the type {self.form.in_python()}")
        return element

    def play(self, answer: list[Any]) -> Playback:
        states, costs = [self.initial], [self.opening_cost]
        try:
            if len(answer) > MAX_ELEMENTS:
                raise Broken(FORM, f"the answer is over the limit of {MAX_ELEMENTS:,} elements")
            self._follow_all(answer, states, costs)
        except Broken as broken:
            reason = self._reason(broken, answer, len(states))
            feasible = broken.rule in self.goals
            check = Check(feasible, False, costs[-1] if feasible else None, reason)
            return Playback(states, costs, check, broken.rule)
        reason = f"It keeps every rule and reaches the goal, at a cost of {number(costs[-1])}."
        return Playback(states, costs, Check(True, True, costs[-1], reason))

    def _reason(self, broken: Broken, answer: list[Any], position: int) -> str:
        if broken.rule in self.goals:
            return f"It misses the goal, as {broken.detail}. Goal: {self.goals[broken.rule]}"
        rule = self.rules.get(broken.rule, f"An answer is a list[{self.form.in_python()}].")
        if position > len(answer):
            return f"The answer breaks a rule, as {broken.detail}. Rule: {rule}"
        shown = clipped(repr(self.form.element(answer[position - 1]) or answer[position - 1]), 40)
        return f"Element {position}, {shown}, breaks a rule, as {broken.detail}. Rule: {rule}"

    def check(self, answer: list[Any]) -> Check:
        return self.play(answer).check

    # The truth.

    def reference(self, state: State, effort: Effort) -> Solution:
        return a_star(state, self.successors, self.is_goal, self.heuristic, effort)

    def exact(self, state: State, effort: Effort) -> Solution:
        """A cheapest way on from any state. A type that has a faster method overrides this."""
        return self.reference(state, effort)

    def _within(self, state: State, nodes: int) -> Solution | None:
        if (state, nodes) not in self._solved:
            effort = Effort(nodes)
            try:
                self._solved[state, nodes] = self.exact(state, effort)
            except TooHard:
                self._solved[state, nodes] = None
            self._spent[state, nodes] = effort.spent
        return self._solved[state, nodes]

    def optimum(self) -> Solution | None:
        """A cheapest whole answer and its whole cost. None if that is too expensive to compute."""
        found = _optimum(type(self), json.dumps(self.args))
        return found and Solution(self.opening_cost + found.cost, [*self.opening, *found.elements])

    @cached_property
    def _on_the_way(self) -> dict[State, float]:
        best = self.optimum()
        if not best or math.isinf(best.cost):
            return {self.initial: math.inf} if best else {}
        played = self.play(best.elements)
        return {s: best.cost - cost for s, cost in zip(played.states, played.costs, strict=True)}

    def cost_on_best_path(self, state: State) -> float | None:
        return self._on_the_way.get(state)

    def cost_to_go(self, state: State, nodes: int = SOME_EFFORT) -> float | None:
        if state in self._on_the_way:
            return self._on_the_way[state]
        found = self._within(state, nodes)
        return found and found.cost

    def work_for_truth(self, state: State) -> int:
        return 10 + self._spent.get((state, SOME_EFFORT), 0)

    def hunch(self, state: State) -> float:
        """A state that it cannot see through looks worse than any on the way that it knows."""
        if (truth := self.cost_to_go(state, GLANCE)) is not None:
            return truth
        return self.heuristic(state) + self._on_the_way.get(self.initial, 0)


@lru_cache(maxsize=2048)
def _optimum(kind: type[Problem[Any]], args: str) -> Solution | None:
    problem = kind.of(json.loads(args))
    return problem._within(problem.initial, FULL_EFFORT)


def as_published(answer: Iterable[Any]) -> list[Any]:
    return [list(element) if isinstance(element, tuple) else element for element in answer]


def scaled(difficulty: int, classroom: int, easiest: int, hardest: int) -> int:
    """A size for this difficulty. From 1 to 10, each size gets about an equal share."""
    if not difficulty:
        return classroom
    return round(easiest - 0.5 + (hardest - easiest + 1) * (difficulty - 0.5) / HARDEST)
