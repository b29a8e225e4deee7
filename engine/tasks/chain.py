"""Tasks whose state is their history: each move, and what was observed after it."""

import math
from collections.abc import Sequence
from random import Random
from typing import ClassVar, NamedTuple

from engine.core.picture import Card, Picture, stack
from engine.core.task import Move
from engine.offers import Offer
from engine.tasks.base import Task
from engine.tasks.parsing.names import name_words
from engine.text import clipped

EMPTY, ARROW, ANSWER = "(nothing yet)", "→ ", "Answer: "
MAX_OBSERVATION = 600


class Entry(NamedTuple):
    action: str
    observation: str = ""


Chain = tuple[Entry, ...]


class ChainTask(Task[Chain]):
    offers = frozenset({Offer.UNDO})
    knows_success = False
    state_format = ""
    move_noun = "step"
    # The calls in which a model predicts an observation: a label for each part, and the request.
    observation_parts: ClassVar[dict[str, str]] = {}
    is_history = True

    initial: Chain = ()
    question: str

    def question_in_words(self) -> str:
        return self.question

    def awaits(self, action: str) -> bool:
        """Whether an observation follows this action."""
        return False

    def observe(self, state: Chain, action: str) -> str | None:
        """What the environment says to an action, or None if it is illegal."""
        return ""

    def extend(self, state: Chain, action: str, observation: str = "") -> Move:
        return Move(action, (*state, Entry(action, clipped(observation, MAX_OBSERVATION))))

    def concatenate(self, state: Chain, action: str) -> Move | None:
        return None if self.awaits(action) else self.extend(state, action)

    def apply(self, state: Chain, action: str) -> Move | None:
        seen = None if self.is_goal(state) or self.is_over(state) else self.observe(state, action)
        return None if seen is None else self.extend(state, action, seen)

    def moves(self, state: Chain) -> list[Move]:
        return []

    def is_goal(self, state: Chain) -> bool:
        return bool(state) and state[-1].action.startswith(ANSWER)

    def heuristic(self, state: Chain) -> float:
        return float(not self.is_goal(state))

    def answer_of(self, moves: Sequence[Move]) -> str:
        return " ".join(name_words(final_answer(moves)))

    def describe(self, state: Chain) -> str:
        lines = (
            entry.action + (f"\n{ARROW}{entry.observation}" if entry.observation else "")
            for entry in state
        )
        return "\n".join(lines) or EMPTY

    def situation(self, state: Chain, actions: Sequence[str]) -> str:
        done = f"So far:\n{self.describe(state)}" if state else f"No {self.move_noun}s so far."
        if options := self.moves(state):
            done += "\nPossible now: " + "; ".join(move.action for move in options)
        return done

    def read_state(self, text: str) -> Chain:
        entries: list[Entry] = []
        for line in [] if text == EMPTY else filter(None, text.splitlines()):
            if line.startswith(ARROW) and entries:
                entries[-1] = Entry(entries[-1].action, line.removeprefix(ARROW))
            else:
                entries.append(Entry(line))
        return tuple(entries)

    def read_plan(self, text: str, state: Chain) -> list[Move]:
        """What follows the answer is dropped."""
        plan = super().read_plan(text, state)
        ends = [i for i, move in enumerate(plan) if self.is_goal((Entry(move.action),))]
        return plan[: ends[0] + 1] if ends else plan

    def picture(self, state: Chain) -> Picture:
        cards = [Card(clipped(self.question, 400), "plain")]
        for index, (action, observation) in enumerate(state, 1):
            cards.append(Card(action, "good" if self.is_goal(state[:index]) else "card"))
            if observation:
                cards.append(Card(observation, "tint", 24))
        return stack(cards)

    def slip(self, state: Chain, move: Move, rng: Random) -> Move:
        return rng.choice(self.ideas(state) or [move])

    def cost_to_go(self, state: Chain) -> float | None:
        """Known only at the end: a chain unlike the reference may still come right."""
        if not (self.has_judge and self.is_goal(state)):
            return None
        return 0.0 if self.check([entry.action for entry in state]).correct else math.inf


def final_answer(moves: Sequence[Move]) -> str:
    """Empty if there is none. One move may add several entries, so its state is asked first."""
    last = "" if not moves else moves[-1].state[-1].action if moves[-1].state else moves[-1].action
    return last.removeprefix(ANSWER) if last.startswith(ANSWER) else ""
