"""What every task provides."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import Enum
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from engine.errors import BadInput
from engine.picture import Board, Picture
from engine.settings import Settings
from engine.tasks.plan_lines import plan_lines

State = TypeVar("State", bound=Hashable)
# Marks before it stay on its line: across lines, a run of blank ones takes quadratic time.
PLAN_LABEL = re.compile(r"(?im)^[^\w\n]*(?:final )?plan\W*:")


class Move(NamedTuple):
    action: str
    state: Any  # None while nobody has said what the action leads to
    cost: float = 1.0
    imagined: bool = False  # the state is a model's word, unchecked
    prior: float | None = None  # its probability, from a policy that gives a distribution
    likelihood: float | None = None  # the geometric mean probability of the tokens that said it
    certainty: float | None = None  # the same, for the tokens that said its outcome


class Offer(Enum):
    """What a task can give a method. Each value completes the sentence "It needs …"."""

    MOVES = "a list of the legal moves"
    RULES = "rules that give every move's outcome and recognise the goal"
    UNDO = "moves that can be taken back"
    WORLDS = "worlds that it can sample and play in"
    MAP = "a map with coordinates"
    PDDL = "a PDDL domain"
    THOUGHTS = "free-form reasoning steps that end in an answer"
    GRAPH = "a knowledge graph"
    TESTS = "a program to write, and tests to run it on"
    HIDING = "places in which to look for a hidden thing"
    PARTNER = "a conversation partner"
    SEARCHBENCH = "a problem of one of SearchBench's types"


PUZZLE = frozenset({Offer.MOVES, Offer.RULES, Offer.UNDO, Offer.WORLDS})


class Check(NamedTuple):
    """A judge's finding: every move is legal (feasible), and they reach the goal (correct)."""

    feasible: bool
    correct: bool
    cost: float | None
    reason: str

    @classmethod
    def broken(cls, reason: str) -> "Check":
        return cls(False, False, None, reason)


class Task(ABC, Generic[State]):
    name: ClassVar[str]
    title: ClassVar[str]
    position: ClassVar[int] = 100
    # Its row in Table 2 of "A Survey on LLM Test-Time Compute via Search".
    family: ClassVar[str] = "Combinatorial"
    offers: frozenset[Offer] = PUZZLE
    # False where `is_goal` only means that an answer was given, which may be wrong.
    knows_success: ClassVar[bool] = True
    # False where there is nothing to judge an answer against.
    has_judge: bool = True
    input_help: ClassVar[str]
    example: ClassVar[str]
    settings: ClassVar[type[Settings]] = Settings
    generator_settings: ClassVar[type[Settings]] = Settings
    # Whether a node is best named by its "state" or by its "action".
    label: ClassVar[str] = "action"
    prompt_style: ClassVar[str] = ""
    # How a model is asked to write a move and a state.
    move_format: str
    state_format: ClassVar[str]
    # What prompts call a move, and how they ask for all the remaining ones.
    move_noun: ClassVar[str] = "move"
    plan_format: ClassVar[str] = 'Write "Plan:", then every move up to the goal, one per line.'
    answer_format: ClassVar[str] = "Write every move up to the goal, one per line."

    # What `as_data` and `goal_as_data` give, for whoever writes a heuristic.
    data_format: ClassVar[str] = "state is the text that describes it, and goal the problem's text."

    # Added to the request for the last move that the depth limit allows.
    last_call: ClassVar[str] = ""

    initial: State
    # A few words that identify the instance.
    caption: str
    # The depth at which methods that need a limit stop, unless the user sets one.
    horizon: int
    # What every answer costs before its first move.
    opening_cost: float = 0
    # The least cost according to the instance's publisher, which only the judge may repeat.
    published_cost: float | None = None

    @abstractmethod
    def __init__(self, text: str, settings: Any) -> None:
        """Read an instance, or raise BadInput."""

    @classmethod
    @abstractmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        """The input text of a solvable instance."""

    @classmethod
    def excerpt(cls, text: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """The part of a file, and the settings, that a run needs to keep."""
        return text, settings

    # The rules: all that an algorithm may use.

    @abstractmethod
    def moves(self, state: State) -> list[Move]: ...

    @abstractmethod
    def is_goal(self, state: State) -> bool: ...

    @abstractmethod
    def heuristic(self, state: State) -> float:
        """An estimate of the cost to go that is never too high."""

    def is_over(self, state: State) -> bool:
        """Whether the rules end the game here."""
        return False

    def apply(self, state: State, action: str) -> Move | None:
        """The true outcome of an action, or None if it is illegal."""
        return next((move for move in self.moves(state) if move.action == action), None)

    def concatenate(self, state: State, action: str) -> Move | None:
        """The outcome, where a move only adds to a text and no environment is involved."""
        return None

    def solution(self, moves: Sequence[Move]) -> list[Any]:
        return [move.action for move in moves]

    def answer_of(self, moves: Sequence[Move]) -> str:
        """What two solutions share if they count as one answer in a vote."""
        return "; ".join(move.action for move in moves)

    def unknowns(self, state: State) -> dict[str, list[str]]:
        """In a partly observed world: each thing not yet found, and the places it may be in."""
        return {}

    def supposing(self, places: Mapping[str, str]) -> "Task[State]":
        """A simulator of the world with each unknown thing in the given place."""
        return self

    def precedents(self) -> list[list[str]]:
        """The moves that solved other, similar instances."""
        return []

    # Words and pictures.

    @abstractmethod
    def statement(self) -> str:
        """The rules and the goal, for prompts."""

    @abstractmethod
    def describe(self, state: State) -> str: ...

    def headline(self, state: State) -> str:
        """What is new on arriving in the state."""
        return self.describe(state)

    def as_data(self, state: State) -> Any:
        """The state for a heuristic's code: only dicts, lists, tuples, text and numbers."""
        return self.describe(state)

    def goal_in_words(self) -> str:
        return self.caption

    def goal_as_data(self) -> Any:
        return self.statement()

    def situation(self, state: State, actions: Sequence[str]) -> str:
        """Where the search stands, and how it got there, for prompts."""
        past = f"Start: {self.describe(self.initial)}\nMoves so far: {'; '.join(actions)}\n"
        return f"{past if actions else ''}Now: {self.describe(state)}"

    @abstractmethod
    def read_state(self, text: str) -> State | None:
        """The inverse of `describe`, tolerant of how models write. None if unreadable."""

    @abstractmethod
    def read_moves(self, line: str, state: State) -> list[Move]:
        """The moves that one line of a reply names, legal or not."""

    def gather(self, text: str) -> str:
        """A reply that holds one move or one plan, with each move on a line of its own."""
        return text

    def read_plan(self, text: str, state: State) -> list[Move]:
        """The moves of a whole reply; of its last plan, if it thinks aloud first."""
        plan = []
        for line in self.lines_of_plan(PLAN_LABEL.split(self.gather(text))[-1], state):
            for move in self.read_moves(line, state):
                plan.append(move)
                state = state if move.state is None else move.state
        return plan

    def lines_of_plan(self, text: str, state: State) -> list[str]:
        """Without those that explain a move, or list the moves a second time."""
        if not self.knows_success:
            return text.splitlines()
        return plan_lines(text, lambda line: [m.action for m in self.read_moves(line, state)])

    def read_cut_plan(self, text: str, state: State) -> list[Move]:
        """The moves of a reply that the token limit cut short."""
        return self.read_plan(text, state)

    def write_plan(self, moves: Sequence[Move]) -> str:
        return "\n".join(map(self.write_move, moves))

    def write_move(self, move: Move) -> str:
        return move.action

    @abstractmethod
    def picture(self, state: State) -> Picture: ...

    def board(self) -> Board | None:
        return None

    def place(self, state: State) -> tuple[int, int] | None:
        return None

    # Ground truth: for judging and for the simulated model, never for an algorithm.

    @abstractmethod
    def check(self, answer: list[Any]) -> Check:
        """Replay an answer by the rules, sharing no move logic with `moves`."""

    @abstractmethod
    def cost_to_go(self, state: State) -> float | None:
        """The exact cost to the goal: infinite if there is no way, None if too dear to know."""

    def ideas(self, state: State) -> list[Move]:
        """The moves, good and bad, that the simulated model chooses between."""
        return self.moves(state)

    def foresee(self, state: State, action: str) -> Move | None:
        """The outcome that a model would predict if it made no error."""
        return self.apply(state, action)

    def is_about(self, stated: State, state: State) -> bool:
        """Whether a state in another program's log is this one, but for rounding."""
        return stated == state

    def meant(self, state: State, action: str) -> Move | None:
        """The true move that an action names, even if the action misstates its result."""
        return self.foresee(state, action)

    def hunch(self, state: State) -> float:
        """The cost to go, as the simulated model sees it when it makes no error."""
        truth = self.cost_to_go(state)
        return self.heuristic(state) if truth is None else truth

    def distance_by_ideas(self, state: State) -> float:
        """In a task without rules, the fewest of `ideas` that lead to a right answer."""
        return self.hunch(state)

    def work_before_truth(self) -> int:
        """About how many states the first call of `cost_to_go` would search, if they are many."""
        return 0

    def work_for_truth(self, state: State) -> int:
        """About how many states were searched for this one's cost to go, which has been found."""
        return 10

    def whereabouts(self, thing: str) -> str | None:
        """Where one of the `unknowns` really is."""
        return None

    def is_natural(self, move: Move) -> bool:
        """Whether a person would think of this move early."""
        return True

    def slip(self, state: State, move: Move, rng: Random) -> Move:
        """The move with a believable wrong outcome."""
        others = [other.state for other in self.moves(state) if other.state != move.state]
        return move._replace(state=rng.choice(others) if others else state)


def distinct(moves: Sequence[Move]) -> list[Move]:
    return list({move.action: move for move in moves}.values())


def judge(task: Task[Any], answer: list[Any]) -> dict[str, Any]:
    if not task.has_judge:
        raise BadInput("This instance has no known answer to judge against. Add one to the input.")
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
    return {
        "feasible": check.feasible,
        "correct": check.correct,
        "optimal": optimal,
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
