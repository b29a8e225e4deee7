"""Reads chains of reasoning: a question, its steps and the gold answer. Each becomes a run."""

import json
from typing import Any

from engine.errors import BadInput
from engine.record.spec import Trait
from engine.record.steps import Grade, Outcome
from engine.tasks.chain import ANSWER, final_answer
from engine.tasks.question import Question
from engine.text import clipped, storable
from searchlens.importing.documents import Document
from searchlens.importing.limits import MAX_TEXT, Allowance
from searchlens.importing.log import Log, shown_fields
from searchlens.importing.subject import Given, Subject
from searchlens.importing.tree_builder import Recording

ORIGIN = "a file of chains"
# Ours and BIG-Bench Mistake's names, and then MR-GSM8K's.
NAMES = {
    "input": ("input", "question", "problem"),
    "steps": ("steps", "model_output_steps"),
    "target": ("target", "ground_truth_answer", "gold"),
    "answer": ("answer",),
    "solution": ("ground_truth_solution",),
    "id": ("id", "uuid"),
}
# Fields that name the first wrong step, and the number that they give to the first step.
LABELS = {"mistake_index": 0, "model_output_solution_first_error_step": 1}
MAX_STEPS = 1000


def _lowered(record: Any) -> dict[str, Any]:
    return {key.strip().lower(): x for key, x in record.items()} if isinstance(record, dict) else {}


def _field(record: dict[str, Any], name: str) -> Any:
    return next((record[key] for key in NAMES[name] if record.get(key) is not None), None)


def is_chains(value: Any) -> bool:
    """A Tree of Thoughts log has steps too, which are objects."""
    records = map(_lowered, value[:20] if isinstance(value, list) else [value])
    return any(
        _field(record, "steps") is not None
        and (_field(record, "input") or _field(record, "target"))
        for record in records
    )


def read_chains(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    if given.input or given.task not in (None, "", Question.name):
        raise BadInput("Each chain holds its own question. Leave out the task and the input.")
    records = document.value if isinstance(document.value, list) else [document.value]
    allowance.expect("runs", len(records))
    logs = []
    for place, record in enumerate(records):
        name = f"{document.name} #{place + 1}" if records[1:] else document.name
        try:
            logs.append(_log(_lowered(record), place + 1, name, given, allowance))
        except BadInput as error:
            said, where = str(error), [place] if records is document.value else []
            raise document.fault(where, said[:1].lower() + said[1:]) from None
    return logs


def _text(record: dict[str, Any], name: str) -> str:
    value = _field(record, name)
    if isinstance(value, dict | list):
        raise BadInput(f'The chain\'s "{name}" is not one text. Write it in quotes.')
    value = ("yes" if value else "no") if isinstance(value, bool) else value
    return "" if value is None else storable(str(value)).strip()


def _steps(record: dict[str, Any]) -> list[str]:
    steps = _field(record, "steps")
    steps = (
        [line for line in steps.splitlines() if line.strip()] if isinstance(steps, str) else steps
    )
    if not (isinstance(steps, list) and steps and all(isinstance(x, str) for x in steps)):
        raise BadInput('The chain needs "steps": a list of one or more texts.')
    if len(steps) > MAX_STEPS or max(map(len, steps)) > MAX_TEXT:
        raise BadInput(f"A chain may have {MAX_STEPS:,} steps, of {MAX_TEXT:,} characters each.")
    return [storable(step).replace("\0", "\ufffd").strip() or "(an empty step)" for step in steps]


def _log(record: dict[str, Any], number: int, name: str, given: Given, allowance: Allowance) -> Log:
    steps = _steps(record)
    if not (question := _text(record, "input")):
        raise BadInput('The chain has no "input". Give its question in a field of that name.')
    problem = {"id": _text(record, "id") or number, "question": question}
    problem |= {"answer": _text(record, "target"), "solution": _text(record, "solution")}
    subject = Subject(Given(Question.name, json.dumps(problem), given.model))
    recording = subject.recording(allowance)
    recording.add(None, state=question[:MAX_TEXT])
    recording.step("start", [0], "The question.")
    labelled = [
        record[key] - first + 1 for key, first in LABELS.items() if type(record.get(key)) is int
    ]
    for depth, step in enumerate(steps, 1):
        label = {"the file’s label": "the first wrong step"} if depth in labelled else None
        recording.expand(depth - 1)
        recording.add(depth - 1, action=step, state=step, fields=label)
        recording.step("expand", [depth], clipped(step, 300))
    assert isinstance(subject.task, Question)
    outcome = _graded(subject.task, recording, steps, _text(record, "answer"))
    shown = shown_fields(recording, ["prompts"]) | {"label": "action", "answers": True}
    shown |= {"traits": [Trait.WHOLE_PLANS, Trait.NO_SEARCH], "round_name": "step"}
    display = subject.display(ORIGIN, "Chain of reasoning", name, **shown)
    return Log(name, subject, display, recording.pack(), outcome)


def _graded(task: Question, recording: Recording, steps: list[str], answer: str) -> Outcome:
    answer = answer or final_answer(task.read_plan("\n\n".join(steps), task.initial))
    solution = [*steps, *([ANSWER + answer] if answer else [])]
    vote = task.answer_of([task.extend(task.initial, ANSWER + answer)])
    grade = Grade(task.problem_id, task.gold, answer or None, vote)
    outcome, status = (
        Outcome("finished", "It has no target answer, so it cannot be graded.", solution),
        "answered",
    )
    if task.has_judge:
        check = task.check(solution)
        outcome.message, grade.f1 = check.reason, check.f1
        if check.graded:
            outcome.status, status = ("solved", "goal") if check.correct else ("failed", "rejected")
    outcome.grade = grade
    recording.update(len(steps), status=status)
    recording.step("finish", [len(steps)], outcome.message)
    return outcome
