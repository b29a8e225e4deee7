"""One game on the `alfworld` package and its TextWorld engine: the only file that touches them."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from types import SimpleNamespace
from typing import Any, NamedTuple

from engine.tasks.alfworld.reader import Goal, Problem
from engine.tasks.base import Check
from engine.text import clipped

MAX_ANSWER = 500
REMEMBERED_TURNS = 5000
# The domain names these, and leaves it to each problem to declare them.
CONSTANTS = dict.fromkeys(("sinkbasintype", "microwavetype", "fridgetype"), "rtype")
CONSTANTS |= dict.fromkeys(("knifetype", "butterknifetype"), "otype")


class Turn(NamedTuple):
    feedback: str
    commands: tuple[str, ...]  # those admissible next
    won: bool

    def things(self) -> tuple[str, ...] | None:
        """What the feedback shows in a receptacle; None if it shows no inside."""
        _, found, listed = self.feedback.partition("you see ")
        return tuple(sorted(re.findall(r"\ba (\w+ \d+)", listed))) if found else None


def names_in(problem: Problem) -> dict[str, str]:
    """What the game calls each entity, such as "mug 1"."""
    from alfworld.agents.utils.misc import Demangler

    entities = {name: SimpleNamespace(id=name) for name, _ in problem.sorts}
    demangler = Demangler(game_infos=entities)
    return {name: demangler.demangle_alfred_name(name).strip() for name in entities}


def _template(goal: Goal) -> tuple[str, str]:
    from alfworld.gen.goal_library import gdict

    entry, blanks = (
        gdict[goal.kind],
        {"obj": goal.thing, "recep": goal.target, "toggle": goal.target},
    )
    return entry["templates"][0].format(**blanks), entry["pddl"].format(**blanks).replace("#", "-")


def in_words(goal: Goal) -> str:
    return _template(goal)[0]


def game_data(problem: Problem) -> dict[str, str]:
    """The package's own domain, grammar and goal, around the facts that were checked."""
    from alfworld.info import ALFRED_PDDL_PATH, ALFRED_TWL2_PATH

    objects = " ".join(f"{n} - {sort}" for n, sort in (CONSTANTS | dict(problem.sorts)).items())
    facts = " ".join(f"({' '.join(fact)})" for fact in problem.facts)
    # The goal's template closes the whole problem.
    start = f"(define (problem game) (:domain alfred) (:objects {objects}) (:init {facts})"
    return {
        "pddl_domain": Path(ALFRED_PDDL_PATH).read_text(encoding="utf-8"),
        "grammar": Path(ALFRED_TWL2_PATH).read_text(encoding="utf-8"),
        "pddl_problem": f"{start} {_template(problem.goal)[1]}",
    }


@cache
def _environment() -> Any:
    """One for the process: each loads a copy of the planner's library that is never freed."""
    from alfworld.agents.environment.alfred_tw_env import AlfredDemangler
    from textworld import EnvInfos
    from textworld.envs.pddl import PddlEnv

    return AlfredDemangler(PddlEnv(EnvInfos(won=True, admissible_commands=True)))


@contextmanager
def _keeping_argv() -> Iterator[None]:
    """Fast Downward's translator overwrites it."""
    argv = sys.argv
    try:
        yield
    finally:
        sys.argv = argv


class _Player:
    """Plays on from where the environment stands if it can, and otherwise from the start."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._problem: Problem | None = None
        self._played: tuple[str, ...] = ()
        self._turns: list[Turn] = []

    def play(self, problem: Problem, history: tuple[str, ...], afresh: bool = False) -> list[Turn]:
        """The opening, and the turn after each move."""
        with self._lock, _keeping_argv():
            env, loaded = _environment(), self._problem
            self._problem = None  # in case this is interrupted
            if problem != loaded:
                env.load(game_data(problem))
            if afresh or problem != loaded or history[: len(self._played)] != self._played:
                self._turns = [_turn(env.reset())]
            for action in history[len(self._turns) - 1 :]:
                self._turns.append(_turn(env.step(action)[0]))
            self._problem, self._played = problem, history
            return [*self._turns]


def _turn(state: Any) -> Turn:
    return Turn(state.feedback, tuple(state["admissible_commands"]), bool(state["won"]))


_PLAYER = _Player()


@lru_cache(REMEMBERED_TURNS)
def turn_after(problem: Problem, history: tuple[str, ...]) -> Turn:
    return _PLAYER.play(problem, history)[-1]


def judge(problem: Problem, answer: Sequence[Any]) -> Check:
    if len(answer) > MAX_ANSWER or not all(isinstance(action, str) for action in answer):
        return Check.broken(f"An answer is a list of at most {MAX_ANSWER} commands, as text.")
    turns = _PLAYER.play(problem, tuple(answer), afresh=True)
    for index, (action, before) in enumerate(zip(answer, turns, strict=False), 1):
        if before.won:
            return Check.broken(f"Move {index} comes after the game is won.")
        if action not in before.commands:
            return Check.broken(f"ALFWorld does not admit move {index}, “{clipped(action, 60)}”.")
    won = turns[-1].won
    return Check(True, won, len(answer), f"ALFWorld finds the game {'won' if won else 'not won'}.")
