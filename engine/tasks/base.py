"""What every task provides, beyond the rules and the wording that an algorithm may use."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple

from engine.core.picture import Picture
from engine.core.settings import Settings
from engine.core.task import Move, Rules, Services, State, Wording
from engine.errors import BadInput
from engine.record.spec import Intervention
from engine.text import MAX_INPUT_BYTES, decode


class Check(NamedTuple):
    """A judge's finding: every move is legal (feasible), and they reach the goal (correct)."""

    feasible: bool
    correct: bool
    cost: float | None
    reason: str
    # False if the judge cannot tell. Then it is not correct, and not wrong either.
    graded: bool = True
    # How far its words overlap the gold answer's, where answers are compared as text.
    f1: float | None = None

    @classmethod
    def broken(cls, reason: str) -> "Check":
        return cls(False, False, None, reason)


class Answers(Rules[State]):
    """For the judge and the analysis, and never for an algorithm."""

    # False where there is nothing to judge an answer against.
    has_judge: bool = True
    # If so, only a run's own last step may judge: an import or an analysis runs no code.
    judge_runs_code: bool = False
    # Whether a run ends on a short answer, to be listed beside the `gold` one.
    reports_answers: ClassVar[bool] = False
    problem_id: str = ""
    gold: str | None = None
    # What every answer costs before its first move.
    opening_cost: float = 0
    # The least cost according to the instance's publisher, which only the judge may repeat.
    published_cost: float | None = None

    @abstractmethod
    def check(self, answer: list[Any]) -> Check:
        """Replay an answer by the rules, sharing no move logic with `moves`."""

    def check_in_run(self, answer: list[Any], services: Services) -> Check:
        """A judge that runs code or calls a service does so through the run's journal."""
        return self.check(answer)

    @abstractmethod
    def cost_to_go(self, state: State) -> float | None:
        """The exact cost to the goal: infinite if unreachable, None if too costly to compute."""

    def is_about(self, stated: State, state: State) -> bool:
        """Whether a state in another program's log is this one, but for rounding."""
        return stated == state

    def work_before_truth(self) -> int:
        """About how many states the first call of `cost_to_go` would search, if they are many."""
        return 0

    def work_for_truth(self, state: State) -> int:
        """About how many states were searched for this one's cost to go, which has been found."""
        return 10

    def whereabouts(self, thing: str) -> str | None:
        """Where one of the `unknowns` really is."""
        return None


class Habits(Answers[State]):
    """How the simulated model thinks about the task, and how it errs."""

    def ideas(self, state: State) -> list[Move]:
        """The moves, good and bad, that the simulated model chooses between."""
        return self.moves(state)

    def foresee(self, state: State, action: str) -> Move | None:
        """The outcome that a model would predict if it made no error."""
        return self.apply(state, action)

    def meant(self, state: State, action: str) -> Move | None:
        """The true move that an action names, even if the action misstates its result."""
        return self.foresee(state, action)

    def hunch(self, state: State) -> float:
        """The cost to go, as the simulated model sees it when it makes no error."""
        truth = self.cost_to_go(state)
        return self.heuristic(state) if truth is None else truth

    def distance_by_ideas(self, state: State) -> float | None:
        """In a task without rules, the fewest of `ideas` that lead to a right answer."""
        return self.hunch(state)

    def is_natural(self, move: Move) -> bool:
        """Whether a person would think of this move early."""
        return True

    def slip(self, state: State, move: Move, rng: Random) -> Move:
        """The move with a believable wrong outcome."""
        others = [other.state for other in self.moves(state) if other.state != move.state]
        return move._replace(state=rng.choice(others) if others else state)


class Task(Wording[State], Habits[State]):
    """All of it, with how an instance is read, generated and drawn."""

    position: ClassVar[int] = 100
    # Its row in Table 2 of "A Survey on LLM Test-Time Compute via Search".
    family: ClassVar[str] = "Combinatorial"
    input_help: ClassVar[str]
    max_input_bytes: ClassVar[int] = MAX_INPUT_BYTES
    example: ClassVar[str]
    settings: ClassVar[type[Settings]] = Settings
    generator_settings: ClassVar[type[Settings]] = Settings
    # Settings that a user gives as a path, each with its reader. The task gets only their text.
    file_settings: ClassVar[Mapping[str, Callable[[str], str]]] = {}

    @abstractmethod
    def __init__(self, text: str, settings: Any) -> None:
        """Read an instance, or raise BadInput."""

    @classmethod
    @abstractmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        """The input text of a solvable instance."""

    @classmethod
    def text_of_file(cls, data: bytes, name: str) -> str:
        return decode(data, name, cls.max_input_bytes)

    @classmethod
    def excerpt(cls, text: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """The part of a file, and the settings, that a run needs to keep."""
        return text, settings

    @abstractmethod
    def picture(self, state: State) -> Picture: ...

    def apply_branch_edits(self, edits: Sequence[Intervention]) -> None:
        """Take in a branch's changes to the world itself."""


def judge(task: Task[Any], answer: list[Any]) -> dict[str, Any]:
    if not task.has_judge:
        raise BadInput("This instance has no known answer to check against. Add one to the input.")
    check = task.check(answer)
    to_go = task.cost_to_go(task.initial)
    best = None if to_go is None else task.opening_cost + to_go
    optimal: bool | None = False
    if check.correct and check.cost is not None:
        if best is not None:
            optimal = math.isclose(check.cost, best, abs_tol=1e-6)
        elif task.published_cost is None or check.cost <= task.published_cost:
            optimal = None
    published = {} if task.published_cost is None else {"published_cost": task.published_cost}
    published |= {} if check.f1 is None else {"f1": check.f1}
    return {
        "feasible": check.feasible,
        "correct": check.correct if check.graded else None,
        "optimal": optimal if check.graded else None,
        "cost": check.cost,
        "best_cost": best,
        "reason": check.reason,
    } | published


def distances(
    sources: Iterable[State],
    neighbours: Callable[[State], Iterable[State]],
    limit: float = math.inf,
) -> dict[State, int]:
    """Each state's number of moves from the nearest source, up to `limit`."""
    found = dict.fromkeys(sources, 0)
    level, depth = list(found), 0
    while level and depth < limit:
        depth += 1
        reached = (new for state in level for new in neighbours(state) if new not in found)
        level = list(dict.fromkeys(reached))
        found.update(dict.fromkeys(level, depth))
    return found
