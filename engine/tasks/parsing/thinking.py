"""Cuts a model's thinking into steps, and infers from their words how it searched."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from engine.record.calls import Reply
from engine.tasks.parsing.replies import boxed_in
from engine.text import clipped, words_of

OPENS, CLOSES = "<think>", "</think>"
BACKTRACKS, RECHECKS, CHANGES = "backtracks", "re-checks", "changes its answer"
MAX_THOUGHTS, LEAD = 300, 160
# How many thoughts a correction may take back, and how many a new approach may.
NEAR, FAR = 3, 30

LET = r"let(?: me|['’]s| us)"
BACKTRACK = re.compile(
    rf"(?i)\W*(?:alternative(?:ly| approach| idea)|instead|on second thoughts?|scratch that"
    r"|oh,? wait|no[,.]|nope"
    rf"|(?:but |hmm,? )?(?:wait|actually)\W+(?:no\b|actually|that['’]?s? (?:is )?(?:not|wrong))"
    rf"|.*?\b(?:{LET} (?:try (?:again|another|a different|something)|start (?:over|again)|backtrack"
    r"|re-?(?:think|consider|do))|(?:another|a different) (?:approach|way|idea|strategy)"
    r"|I (?:made|have made) (?:a mistake|an error)|that (?:does ?n[o'’]t|won['’]t) work))"
)
RECHECK = re.compile(
    rf"(?i).*?\b(?:(?:{LET}|I (?:should|need to|will)) (?:just |also |quickly )?"
    r"(?:(?:double|cross|re)[- ]?)?(?:check|verify|confirm|make sure|re-?(?:read|calculate))"
    r"|to (?:verify|confirm|double[- ]check|make sure I)|sanity check|check(?:ing)? again)"
)
DOUBT = re.compile(r"(?i)\W*(?:but |hmm,? )?(?:wait|hold on)\b")
ANEW = re.compile(r"(?i)alternativ|instead|another|different|again|start over|backtrack")
ITEM = re.compile(r"(?i)(?:[-*•]|\d{1,2}[.)]|step \d{1,2}:) ")
TURN = re.compile(r"(?<=[.?!]) +(?=(?:But w|W)ait\b|Alternatively\b|Actually,|Hold on\b)")
ANSWER = re.compile(
    r"(?i)\banswer(?: (?:is|would be|should be|must be|seems to be)(?: indeed| still)?:?|\W{0,2}:)"
    r"[\s*$]*(-?\d[\d,]*(?:\.\d+)?(?:/\d+)?(?! ?[-+*/×x^=] ?[\d(])(?![\d,.]*\d)"
    r"|\([A-Z]\)|yes|no)(?!\w)"
)


class Thought(NamedTuple):
    text: str
    # The place of the thought that it builds on; -1 for the question.
    parent: int
    marks: list[str]
    # The answer that it states, if any.
    answer: str

    @property
    def fields(self) -> dict[str, str]:
        shown = {"inferred": ", ".join(self.marks), "answer so far": self.answer}
        return {name: text for name, text in shown.items() if text}


def thinking_in(reply: Reply) -> str:
    """Apart from the reply, or between tags in it."""
    head, closed, _ = reply.text.rpartition(CLOSES)
    tagged = head if closed else reply.text.partition(OPENS)[2]
    return (reply.reasoning or tagged.rpartition(OPENS)[2]).strip()


def thoughts_in(text: str) -> list[str]:
    """Its paragraphs, cut again where it turns. A list stays with its lead-in."""
    parts: list[str] = []
    for paragraph in text.split("\n\n" if "\n\n" in text.strip() else "\n"):
        for part in filter(None, map(str.strip, TURN.split(paragraph))):
            is_in_a_list = parts and ITEM.match(part) and ITEM.match(parts[-1].rpartition("\n")[2])
            if is_in_a_list or (parts and parts[-1].endswith(":")):
                parts[-1] += f"\n{part}"
            else:
                parts.append(part)
    together = -(-len(parts) // MAX_THOUGHTS) or 1
    return ["\n".join(parts[at : at + together]) for at in range(0, len(parts), together)]


def outline(texts: Sequence[str]) -> list[Thought]:
    """A thought builds on the one before, unless it backtracks."""
    thoughts: list[Thought] = []
    held = ""
    for place, text in enumerate(texts):
        lead, stated = text[:LEAD], ANSWER.findall(text)
        answer = clipped(boxed_in(text) or "".join(stated[-1:]).replace(",", ""), 80)
        marks = []
        if place and BACKTRACK.match(lead) and not RECHECK.match(lead):
            marks.append(BACKTRACKS)
        elif place and (RECHECK.match(lead) or DOUBT.match(lead)):
            marks.append(RECHECKS)
        if answer and held and words_of(answer) != words_of(held):
            marks.append(CHANGES)
        held = answer or held
        # The first thought restates the question, and is not given up.
        parent = max(_replaced(thoughts, text).parent, 0) if BACKTRACKS in marks else place - 1
        thoughts.append(Thought(text, parent, marks, answer))
    return thoughts


def _replaced(thoughts: Sequence[Thought], text: str) -> Thought:
    """Of the thoughts that lead here, the one with the most words in common; else the last."""
    line, reach = [thoughts[-1]], FAR if ANEW.search(text[:LEAD]) else NEAR
    while line[-1].parent > 0 and len(line) < reach:
        line.append(thoughts[line[-1].parent])
    own = _telling_words(text)

    def likeness(thought: Thought) -> float:
        other = _telling_words(thought.text)
        return len(own & other) / (len(own | other) or 1)

    return max(line, key=likeness)


def _telling_words(text: str) -> set[str]:
    return {word for word in words_of(text) if len(word) > 4 or word.isdigit()}


def given_up(thoughts: Sequence[Thought]) -> list[int]:
    """The places of those that do not lead to the last."""
    kept, place = set(), len(thoughts) - 1
    while place >= 0:
        kept.add(place)
        place = thoughts[place].parent
    return [place for place in range(len(thoughts)) if place not in kept]
