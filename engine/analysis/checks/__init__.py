"""Faults that show in a step's own words. Finding them takes no ground truth and no model."""

import re
from collections.abc import Iterator
from typing import Any

from engine.analysis.checks.actions import illegal_move, repeats, tool_errors
from engine.analysis.checks.carrying import corrected_answer
from engine.analysis.checks.equations import equations_in
from engine.analysis.checks.flag import ARITHMETIC, TOOL_ERROR, Flag
from engine.analysis.checks.names import Names
from engine.analysis.diagnosis.finding import POLICY, TRANSITION, Finding
from engine.analysis.diagnosis.naming import sentence
from engine.analysis.ground_truth import Truth
from engine.analysis.story import Story
from engine.analysis.trail import place_of, text_of, trail_of
from engine.record.calls import Call
from engine.tasks.base import Task
from engine.tasks.parsing.arithmetic import figures, written

MAX_FLAGS = 50
SECOND_THOUGHTS = re.compile(
    r"(?i)\b(?:wait|actually|oops|sorry|hold on)[,.!]|\b(?:correction|my mistake|made a mistake)\b"
)
EARLIER = "An earlier step may be wrong in a way that no check can see."


def flags_of(truth: Truth) -> list[Flag]:
    """Along the way to the run's answer, in order."""
    story = truth.story
    steps = trail_of(story)[1:]
    found = [*illegal_move(truth, steps), *_false_arithmetic(story, steps)]
    found += [] if truth.has_rules else [*tool_errors(story, steps), *repeats(story, steps)]
    return sorted(found, key=lambda flag: story.tree[flag.node]["depth"])[:MAX_FLAGS]


def _false_arithmetic(story: Story, steps: list[int]) -> Iterator[Flag]:
    """It does not last if the model has second thoughts just after it."""
    texts, names = [text_of(story, node) for node in steps], Names()
    for node, text, after in zip(steps, texts, [*texts[1:], ""], strict=False):
        for each in (each for each in equations_in(text, names) if each.is_false):
            start, end, reason = each.left.start, each.right.end, f"is false: {each.reason(text)}"
            lasts = not SECOND_THOUGHTS.search(f"{text[end:]}\n{after}")
            yield Flag(ARITHMETIC, node, text, start, end, reason, lasts)


def writers_of(story: Story, node: int) -> list[Call]:
    """The call whose reply holds the node's words, where that is clear."""
    calls = story.calls_in(story.born(node), "policy")
    lead = text_of(story, node).partition("\n")[0]
    return [call for call in calls if lead in call.reply.text][:1] or (
        calls if not calls[1:] else []
    )


def worded(story: Story, flag: Flag) -> str:
    return f"{sentence(place_of(story, flag.node))} {flag.reason}."


def by_checks(story: Story, flags: list[Flag], task: Task[Any] | None) -> Finding | None:
    """The first fault that the run did not get over."""
    if not (flag := next((flag for flag in flags if flag.lasts), None)):
        return None
    said, answer = worded(story, flag), _answer_when_corrected(story, flag, task)
    if answer and task and task.check([f"Answer: {answer}"]).correct:
        said += f" With its arithmetic corrected, the chain gives {answer}, which is right."
    elif answer:
        said += f" But with its arithmetic corrected the chain gives {answer}, which is wrong too."
        return Finding(
            None, f"{said} So it has another error too, and it is not known which came first."
        )
    elif story.tree[flag.node]["depth"] > 1:
        said += f" {EARLIER}"
    imagined = flag.kind != ARITHMETIC and story.tree[flag.node]["imagined"]
    # A tool may fail through no fault of its caller.
    cause = None if flag.kind == TOOL_ERROR else TRANSITION if imagined else POLICY
    return Finding(cause, said, story.born(flag.node), flag.node, writers_of(story, flag.node))


def _answer_when_corrected(story: Story, flag: Flag, task: Task[Any] | None) -> str:
    if flag.kind != ARITHMETIC or not (task and task.gold and not task.judge_runs_code):
        return ""
    steps = [text_of(story, node) for node in trail_of(story)[1:]]
    given, gold = figures(steps[-1])[-1:], figures(task.gold)
    if not given or len(gold) != 1:
        return ""
    answer = corrected_answer(task.question_in_words(), steps, given[0])
    return "" if answer is None else written(answer)
