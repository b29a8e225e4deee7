"""Persuading a scripted partner to donate. What has been said cannot be unsaid."""

import math
import re
import zlib
from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple

from engine.core.picture import Card, Picture, stack
from engine.core.settings import Settings
from engine.core.task import Move
from engine.errors import BadInput, unknown
from engine.offers import Offer
from engine.tasks.base import Check
from engine.tasks.chain import Chain, ChainTask
from engine.text import clipped, words_of

ASK, INQUIRE = "ask to donate", "inquiry"
AGENT, USER = "Agent: ", "User: "
# Each dialogue act, and the words in which the agent really says it.
ACTS = {
    INQUIRE: "What would hold you back from giving?",
    "credibility appeal": "Our accounts are audited, and anyone can read them.",
    "logical appeal": "Each gift pays for a definite part of the work, and we report on it.",
    "emotional appeal": "Think what it would mean to the people who are waiting for it.",
    "small request": "Even one coin helps; nobody needs to give more.",
    ASK: "Would you like to make a donation?",
}
# Each doubt, the act that settles it, and two ways in which the partner voices it.
DOUBTS = {
    "trust": ("credibility appeal", "How do I know that this is no scam?", "Who checks on you?"),
    "impact": ("logical appeal", "Would it change anything?", "I doubt that one gift matters."),
    "care": ("emotional appeal", "It does not really concern me.", "Why should I care?"),
    "money": ("small request", "Money is tight this month.", "I cannot spare much."),
}
AGREES, LEAVES, CONVINCED = (
    "Yes, I will donate.",
    "I have heard enough. Goodbye.",
    "That sounds good.",
)
CAUSES = ["a village library", "a coastal bird refuge", "a night shelter", "a school orchard"]


class Mood(NamedTuple):
    doubts: list[str]
    patience: int
    reply: str


class Dialogue(ChainTask):
    name = "dialogue"
    title = "Persuasion dialogue"
    position = 16
    family = "Goal-oriented dialogue"
    offers = frozenset({Offer.MOVES, Offer.PARTNER})
    knows_success = True
    input_help = f"Lines 'cause: …', 'doubts: …' (of {', '.join(DOUBTS)}) and 'patience: N'."
    example = "cause: a village library\ndoubts: trust, money\npatience: 3"
    move_noun = "act"
    move_format = f"Write an act as one of: {', '.join(ACTS)}."
    observation_parts: ClassVar = {
        AGENT: "Write the one sentence that the agent says to perform that act, and nothing else.",
        USER: "You are the user. Write your one-sentence reply, and nothing else. Only if you are "
        f'persuaded and were asked to give, write "{AGREES}"',
    }
    horizon = 8

    def __init__(self, text: str, settings: Settings) -> None:
        pairs = re.findall(r"(?im)(?:^|;)[^\w;\n]*(cause|doubts|patience)\W*?[:=]([^;\n]*)", text)
        said = {key.lower(): value.strip(' \t,."') for key, value in pairs}
        if not said.get("cause"):
            raise BadInput(f"There is no line 'cause: …'. {self.input_help}")
        named = [w for w in words_of(said.get("doubts", "trust")) if w not in ("and", "none")]
        for doubt in named:
            if doubt not in DOUBTS:
                raise unknown("doubt", doubt, DOUBTS)
        if not re.fullmatch("[1-9]", patience := said.get("patience", "3")):
            raise BadInput(f"Patience must be from 1 to 9 wasted turns, not '{patience[:20]}'.")
        self._doubts, self._patience = list(dict.fromkeys(named)), int(patience)
        self.caption = clipped(said["cause"], 200)
        self.question = f"Persuade the user to donate to {self.caption}."

    @classmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        doubts = ", ".join(rng.sample(list(DOUBTS), rng.randint(1, 3)))
        return f"cause: {rng.choice(CAUSES)}\ndoubts: {doubts}\npatience: {rng.randint(2, 4)}"

    def _mood(self, acts: Sequence[str]) -> Mood:
        """The scripted partner: an appeal that misses every doubt, or an early ask, tries it."""
        doubts, patience, reply = self._doubts, self._patience, ""
        for turn, act in enumerate(acts, 1):
            left = [doubt for doubt in doubts if DOUBTS[doubt][0] != act]
            if act == ASK and not doubts:
                return Mood([], patience, AGREES)
            patience -= left == doubts and act != INQUIRE
            if not patience:
                return Mood(left, 0, LEAVES)
            wording = 1 + zlib.crc32(repr(acts[:turn]).encode()) % 2
            voiced = DOUBTS[left[0]][wording] if left else CONVINCED
            doubts, reply = left, ("Fair enough. " if left != doubts else "") + voiced
        return Mood(doubts, patience, reply)

    def awaits(self, action: str) -> bool:
        return True

    def observe(self, state: Chain, action: str) -> str | None:
        if action not in ACTS:
            return None
        reply = self._mood([*(entry.action for entry in state), action]).reply
        return f"{AGENT}{ACTS[action]} {USER}{reply}"

    def moves(self, state: Chain) -> list[Move]:
        """Without their outcomes: only the partner knows those."""
        return [] if self.is_goal(state) or self.is_over(state) else [Move(a, None) for a in ACTS]

    def is_goal(self, state: Chain) -> bool:
        return bool(re.search(r"\bi(?: will|'ll|’ll) donate\b", _last_words(state)))

    def is_over(self, state: Chain) -> bool:
        return "goodbye" in _last_words(state)

    def answer_of(self, moves: Sequence[Move]) -> str:
        return "; ".join(move.action for move in moves)

    def statement(self) -> str:
        return (
            f"You plan what an agent says next. {self.question} The user has doubts, and leaves if "
            "asked too early or told too much that is beside the point."
        )

    def read_moves(self, line: str, state: Chain) -> list[Move]:
        return [Move(act, None) for act in re.findall("|".join(ACTS), " ".join(words_of(line)))]

    def picture(self, state: Chain) -> Picture:
        cards = [Card(self.question, "plain")]
        for index, (act, said) in enumerate(state, 1):
            agent, _, user = said.removeprefix(AGENT).partition(USER)
            cards.append(Card(f"[{act}] {agent}", "tint", -36))
            cards.append(Card(user, "good" if self.is_goal(state[:index]) else "card", 60))
        return stack(cards)

    def check(self, answer: list[Any]) -> Check:
        acts = [str(act).strip().lower() for act in answer]
        for turn, act in enumerate(acts, 1):
            if act not in ACTS:
                return Check.broken(f"Turn {turn} is not an act. {self.move_format}")
            if self._mood(acts[: turn - 1]).reply in (AGREES, LEAVES):
                return Check.broken(f"The conversation is over before turn {turn}.")
        doubts, _, reply = self._mood(acts)
        if reply == AGREES:
            return Check(True, True, len(acts), "The user agrees to donate.")
        state = f"still doubts: {', '.join(doubts)}" if doubts else "was not asked when convinced"
        return Check(
            True, False, len(acts), f"The user {'leaves, and ' if reply == LEAVES else ''}{state}."
        )

    def cost_to_go(self, state: Chain) -> float:
        doubts, _, reply = self._mood([entry.action for entry in state])
        return math.inf if reply == LEAVES else len(doubts) + (reply != AGREES)

    def ideas(self, state: Chain) -> list[Move]:
        return [move for act in ACTS if (move := self.apply(state, act))]

    def slip(self, state: Chain, move: Move, rng: Random) -> Move:
        """Imagined partners are too easily pleased."""
        reply = AGREES if move.action == ASK else CONVINCED
        return self.extend(state, move.action, f"{AGENT}{ACTS.get(move.action)} {USER}{reply}")


def _last_words(state: Chain) -> str:
    return state[-1].observation.rpartition(USER)[2].lower() if state else ""


TASKS = [Dialogue]
