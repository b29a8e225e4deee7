"""Logs of calls: the attempts at one problem become one tree, merged where they begin alike."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile

from engine.record.calls import Call
from engine.record.steps import Outcome
from engine.text import clipped, count, storable
from searchlens.dialects import Dialogue
from searchlens.dialects.messages import Turn
from searchlens.importing.ending import finish
from searchlens.importing.inference import Inference
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log, shown_fields
from searchlens.importing.subject import UNKNOWN, Given, Subject
from searchlens.importing.values import text_of


@dataclass
class Attempt:
    dialogues: list[Dialogue]
    # Its problem's id. Without one, attempts that open alike are at one problem.
    problem: str | None = None
    # The log's own verdict, and what else it says of the attempt.
    solved: bool | None = None
    fields: dict[str, str] = field(default_factory=dict)
    # What was said after the last reply; and the calls that scored it.
    last_words: str = ""
    scoring: list[Dialogue] = field(default_factory=list)
    # Whether its calls may be about many problems.
    is_mixed: bool = False

    @property
    def opening(self) -> tuple[Turn, ...]:
        return tuple(takewhile(lambda turn: turn.role != "assistant", self.dialogues[0].turns))


def logs_of(
    attempts: Iterable[Attempt],
    name: str,
    origin: str,
    title: str,
    given: Given,
    allowance: Allowance,
    is_inferred: bool = True,
) -> list[Log]:
    problems: dict[object, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        if attempt.dialogues:
            problems[attempt.problem or attempt.opening].append(attempt)
    allowance.expect("runs", len(problems))
    logs = []
    for number, own in enumerate(problems.values(), 1):
        its_name = f"{name} #{own[0].problem or number}" if len(problems) > 1 else name
        about = {"origin": origin, "title": title, "name": clipped(storable(its_name), 120)}
        logs.append(_log(own, given, allowance, is_inferred, **about))
    return logs


def _log(
    attempts: list[Attempt],
    given: Given,
    allowance: Allowance,
    is_inferred: bool,
    name: str,
    origin: str,
    title: str,
) -> Log:
    subject, first = Subject(given), attempts[0]
    recording, calls, ends = subject.recording(allowance), list[Call](), []
    question = "" if first.is_mixed else (first.opening or [Turn("", name)])[-1].text
    inference = Inference(recording, None, subject.root_text() or question, merges=True)
    for attempt in attempts:
        end = 0
        for number, dialogue in enumerate([*attempt.dialogues, *attempt.scoring]):
            allowance.spend("calls", len(dialogue.replies))
            allowance.spend("characters of prompts", sum(len(t.text) for t in dialogue.turns))
            dialogue.model = dialogue.model or subject.model
            dialogue.rewrite(storable)
            if number < len(attempt.dialogues):
                is_first = not (number or attempt.is_mixed)
                calls += inference.take(dialogue, may_quote=is_inferred and not is_first)[1]
                end = next(iter(inference.newest), end)
            else:
                calls += inference.beside(dialogue, end, "scorer")[1]
            recording.pack()
        inference.answered(end, attempt.last_words)
        status = {True: "goal", False: "rejected", None: None}[attempt.solved]
        fields = {text_of(k) or "": text_of(v) or "" for k, v in attempt.fields.items()}
        if recording.nodes[end]["status"] != "goal":
            recording.update(end, status=status, fields=fields or None)
        ends.append(end)
    if subject.model == UNKNOWN:
        subject.model = calls[0].model
    verdicts = [attempt.solved for attempt in attempts]
    if subject.task or (None in verdicts and True not in verdicts):
        outcome = finish(recording, subject.task)
    else:
        tally = f"{verdicts.count(True):,} of {count(len(attempts), 'attempt')} succeeded"
        status = "solved" if True in verdicts else "failed"
        outcome = Outcome(status, f"By the log's own scores, {tally}.")
        recording.step("finish", [ends[verdicts.index(status == "solved")]], outcome.message)
    shown = shown_fields(recording, [] if any(call.tokens for call in calls) else ["tokens"])
    shown |= {"label": "action", "inferred": inference.has_guessed}
    display = subject.display(origin, title, recording.text(0), **shown)
    return Log(name, subject, display, recording.pack(), outcome, calls)
