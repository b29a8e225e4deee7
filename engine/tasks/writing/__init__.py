"""Tree of Thoughts' creative writing: a plan, then a passage. Only votes can compare them."""

import re
from collections.abc import Sequence
from random import Random
from typing import Annotated, Any

from engine.core.picture import Card, Picture, stack
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.tasks.base import Check
from engine.tasks.chain import ANSWER, Chain, ChainTask
from engine.tasks.parsing.replies import EMPHASIS, MANNERS
from engine.tasks.writing.reader import PARAGRAPHS, read_endings
from engine.text import clipped, words_of

PLAN, BREAK = "Plan: ", " ¶ "
MAX_STEP = 8000
LABEL = r"(?im)^[#> ]*(?:(?:move|action): *)?(?:the |final )?(?:{}) *(?::|$)"
PLAN_LABEL, PASSAGE_LABEL = (
    re.compile(LABEL.format("plan")),
    re.compile(LABEL.format("passage|answer")),
)
# A line that only heads a paragraph.
HEADING = re.compile(r"(?im)^(?:#+ .*|[-_*=]{3,}|title:.*)$|^paragraph \d *[:.]")
NO_TRUTH = "Scored by votes only: there is no ground truth."

SENTENCES = [
    "The lighthouse keeper had never learned to swim.",
    "Nobody could explain the second piano.",
    "By Thursday the bees had made up their minds.",
    "She paid the fine in foreign coins.",
    "The map was right, and the river was wrong.",
    "He kept the receipt for forty years.",
    "It was the quietest wedding that the town had seen.",
    "The last train left with all its lights off.",
    "They agreed never to mention the soup.",
    "Snow had covered the only clue.",
    "The parrot gave its evidence twice.",
    "In the end the ladder was too long.",
]


class WritingSettings(Settings):
    record: Annotated[int | None, about("Which line of a file of tasks, from 1.", 1)] = None


def _paragraphs(text: str) -> list[str]:
    """Empty lines divide them; in a text with none, each line is one."""
    text = HEADING.sub("", text).replace("¶", "\n\n").strip()
    parts = re.split(r"\n\s*\n" if re.search(r"\n\s*\n", text) else r"\n", text)
    said = [" ".join(part.split()) for part in parts if words_of(part)]
    # Only a short line around the text is a greeting. In a story, "I hope" may be a character's.
    for edge in (0, -1):
        if said[1:] and len(said[edge]) < 200 and _is_aside(said[edge], edge == 0):
            del said[edge]
    return said


def _is_aside(line: str, is_first: bool) -> bool:
    return line.endswith(":") if is_first else bool(MANNERS.match(line))


class Writing(ChainTask):
    name = "writing"
    title = "Creative writing (scored by votes)"
    position = 18
    family = "Reasoning by concatenation"
    input_help = "Four sentences, each of which must end a paragraph. " + NO_TRUTH
    example = "\n".join(SENTENCES[:PARAGRAPHS])
    settings = WritingSettings
    has_judge = False
    prompt_style = "writing"
    move_format = 'Begin a plan with "Plan:", and a passage with "Passage:".'
    plan_format = (
        'Write "Plan:" and a short plan, unless there is one. Then write "Passage:" and the '
        "passage, with an empty line between paragraphs."
    )
    answer_format = 'Write only "Passage:" and the passage, with an empty line between paragraphs.'
    horizon = 2

    def __init__(self, text: str, settings: WritingSettings) -> None:
        self.endings = read_endings(text, settings.record)
        self.question = " ".join(self.endings)
        self.caption = clipped(self.question, 60)

    @classmethod
    def excerpt(cls, text: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        return "\n".join(read_endings(text, settings["record"])), settings | {"record": None}

    @classmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        return "\n".join(rng.sample(SENTENCES, PARAGRAPHS))

    def statement(self) -> str:
        endings = "\n".join(f"Paragraph {n} ends: {x}" for n, x in enumerate(self.endings, 1))
        return (
            "The task is to write one coherent passage of four short paragraphs. Each paragraph "
            f"must end with its given sentence, word for word.\n{endings}"
        )

    def situation(self, state: Chain, actions: Sequence[str]) -> str:
        if not state:
            return (
                "The next step is a plan, and not yet the passage: one line for each paragraph, "
                "on how it leads to its last sentence and follows from the one before."
            )
        done = "\n\n".join(self.write_move(Move(entry.action, None)) for entry in state)
        if self.is_goal(state):
            return done.replace(BREAK, "\n\n")
        return f"{done}\n\nThe next step is the passage itself, which follows this plan."

    def write_move(self, move: Move) -> str:
        is_passage = move.action.startswith(ANSWER)
        return f"Passage: {move.action.removeprefix(ANSWER)}" if is_passage else move.action

    def _steps(self, text: str, has_plan: bool) -> list[str]:
        """The plan and the passage that a reply holds. With no label, it is what comes next."""
        *before, passage = PASSAGE_LABEL.split(text := EMPHASIS.sub("", text))
        if not before and (PLAN_LABEL.search(text) or not has_plan):
            before, passage = [text], ""
        plan = " ".join(_paragraphs(PLAN_LABEL.split(before[0])[-1])) if before else ""
        steps = [PLAN + plan] if plan else []
        steps += [ANSWER + BREAK.join(parts)] if (parts := _paragraphs(passage)) else []
        return [clipped(step, MAX_STEP) for step in steps]

    def read_moves(self, line: str, state: Chain) -> list[Move]:
        """Before there is a plan, a reply that goes on to the passage gives only its plan."""
        steps = self._steps(line, bool(state))
        steps = [step for step in steps if step.startswith(ANSWER)] if state else steps
        return [self.extend(state, step) for step in steps[:1]]

    def read_reply(self, text: str, state: Chain, count: int) -> list[Move]:
        if count == 1:
            return self.read_moves(text, state)
        label = PASSAGE_LABEL if state else PLAN_LABEL
        rivals = label.split(EMPHASIS.sub("", text))
        return [move for rival in rivals[1:] or rivals for move in self.read_moves(rival, state)]

    def read_plan(self, text: str, state: Chain) -> list[Move]:
        plan = []
        for step in self._steps(text, has_plan=True):
            if not (state and step.startswith(PLAN)):
                plan.append(self.extend(state, step))
                state = plan[-1].state
        return plan

    def endings_kept(self, passage: str) -> list[bool]:
        """For each paragraph, whether it ends with its sentence. Case and punctuation aside."""
        wanted = [words_of(ending) for ending in self.endings]
        return [
            index < PARAGRAPHS and words_of(paragraph)[-len(wanted[index]) :] == wanted[index]
            for index, paragraph in enumerate(passage.split(BREAK))
        ]

    def picture(self, state: Chain) -> Picture:
        label = Card(NO_TRUTH, "plain")
        plans = [Card(entry.action) for entry in state if not entry.action.startswith(ANSWER)]
        if not self.is_goal(state):
            return stack([label, *plans, *(Card(f"… {end}", "tint", 16) for end in self.endings)])
        passage = state[-1].action.removeprefix(ANSWER)
        kept = self.endings_kept(passage)
        cards = [
            label,
            Card(f"{sum(kept)} of the 4 given sentences end their paragraphs.", "plain"),
        ]
        for paragraph, is_kept in zip(passage.split(BREAK), kept, strict=True):
            cards.append(Card(f"{'✓' if is_kept else '✗'} {paragraph}", "tint"))
        return stack(cards + plans)

    def check(self, answer: list[Any]) -> Check:
        return Check(True, False, len(answer), NO_TRUTH, graded=False)

    # The simulated model cannot write. It fills the tree with placeholders, and says so.

    def ideas(self, state: Chain) -> list[Move]:
        if self.is_goal(state):
            return []
        if not state:
            return [self.extend(state, f"{PLAN}simulated placeholder {x}") for x in "abcde"]
        drafts = ([f"Simulated placeholder {x}. {end}" for end in self.endings] for x in "abcde")
        return [self.extend(state, ANSWER + BREAK.join(draft)) for draft in drafts]

    def hunch(self, state: Chain) -> float:
        return 0 if self.is_goal(state) else max(1, self.horizon - len(state))


TASKS = [Writing]
