"""Makes a run of each record of SearchBench's results: the reply, its answer, and two verdicts."""

import json
from contextlib import suppress
from typing import Any

from engine.analysis.searchbench.agreement import difference, in_words
from engine.errors import BadInput
from engine.methods.searchbench import replies
from engine.methods.searchbench.verdict import moves_played, said_of
from engine.record.calls import Call, Reply
from engine.record.searchbench import LOG_ORIGIN, Attempt, Tested, Verdict
from engine.record.steps import Outcome
from engine.sentences.template import worded
from engine.tasks.searchbench import TASKS, published
from engine.tasks.searchbench.problem import Problem
from engine.text import count, number
from searchlens.importing import verdicts
from searchlens.importing.documents import Document
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log
from searchlens.importing.searchbench_file import Record, Results
from searchlens.importing.searchbench_judging import tested_program, tested_words, verdict_on
from searchlens.importing.subject import Given, Subject
from searchlens.importing.tree_builder import Recording

LOG_TESTS = "the log’s unit tests"
LACKS = ["the instructions and examples around each problem", "token counts"]
NO_OUTPUT = "The log holds no output of this program, so we have no verdict until you run it."
ROOT, REPLY = 0, 1


def read_searchbench(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    if given.input:
        raise BadInput("Each SearchBench record holds its own instance. Leave out the input.")
    results: Results = document.value
    programs = [replies.code_in(record.reply) for record in results.records]
    # A reply in words may quote some code, and a reply that should hold a program may lack one.
    has_code = bool(results.stage) or 2 * sum("def " in code for code in programs) > len(programs)
    title = _title(results.stage, programs if has_code else [], document.name)
    logs, task, model = [], "", results.model.replace("gpt_", "gpt-")
    for place, (record, code) in enumerate(zip(results.records, programs, strict=True)):
        try:
            task = task or _type_of(record, (given.task or "").strip())
            subject = Subject(Given(task, _input(task, record), given.model or model))
        except BadInput as error:
            raise document.fault([place], f"record {record.id}: {error}") from None
        if results.stage == 2:
            lacks_it = replies.lacks(code, "initialize")
            code = "" if lacks_it else replies.with_initialize(results.program, code)
        attempt = Attempt(REPLY, results.stage, 1, 1, code if has_code else "")
        attempt.number += place if results.stage == 1 else 0
        name = f"{document.name} #{record.id}"
        logs.append(_log(name, title, subject, record, attempt, has_code, allowance))
    return logs


def _title(stage: int, programs: list[str], name: str) -> str:
    """A file does not state its prompt. Only the authors' name for it tells CoT from 0-shot."""
    if stage:
        return f"MSMT A*, stage {stage}"
    if not programs:
        return "CoT answer in text" if "_cot_" in name.lower() else "Answer in text"
    searches = sum(not replies.lacks(code, "a_star") for code in programs)
    return "A* program" if 2 * searches > len(programs) else "Program"


def _input(task: str, record: Record) -> str:
    try:
        args = json.dumps(record.args)
    except (TypeError, ValueError):
        raise BadInput("is_correct may hold only texts, numbers and lists. Correct it.") from None
    fields = {published.TYPE: task, published.ID: record.id, published.ARGS: args}
    return json.dumps(fields | {published.COST: str(record.best_cost)})


def _type_of(record: Record, given: str) -> str:
    """A file does not name its type, but no two types take the same arguments."""
    fitting = []
    for kind in TASKS:
        with suppress(BadInput):
            fitting.append(kind.another(_input(kind.name, record)).name)
    if not fitting:
        raise BadInput(
            "is_correct is not an instance of a SearchBench type. Download the file again."
        )
    if given and given not in fitting:
        raise BadInput(f"it is of {fitting[0]}, not of '{given[:40]}'. Leave out the task.")
    return given or fitting[0]


def _log(
    name: str,
    title: str,
    subject: Subject,
    record: Record,
    attempt: Attempt,
    has_code: bool,
    allowance: Allowance,
) -> Log:
    problem, recording = subject.task, subject.recording(allowance)
    assert isinstance(problem, Problem)
    recording.add(None, state=subject.root_text())
    recording.step("start", [ROOT], f"The model was to solve this instance: {problem.caption}.")
    if has_code:
        result = tested_program(REPLY, record, attempt.code, problem)
    else:
        result = tested_words(REPLY, record, problem)
    _replied(recording, attempt, result)
    outcome = _finished(recording, record, problem, result)
    shown = {"label": "action", "value_name": None, "order": "shallowest", "round_name": "try"}
    display = subject.display(LOG_ORIGIN, title, name, lacks=LACKS, **shown)
    request = ("policy", subject.model, record.statement)
    call = Call(
        attempt.call, 1, REPLY, *request, {}, "log/0", "log/0", "model", Reply(record.reply)
    )
    return Log(name, subject, display, recording.pack(), outcome, [call])


def _replied(recording: Recording, attempt: Attempt, result: Tested | None) -> None:
    recording.expand(ROOT)
    failure = result.failure if result else None
    lines = count(attempt.code.count("\n") + 1, "line")
    state = failure or (f"{lines} of code" if attempt.code else "an answer")
    recording.add(ROOT, action="the reply", state=state, status="dead" if failure else None)
    said = f"The model's program has {lines}." if attempt.code else "The model replied in words."
    step = recording.step("expand", [REPLY], said)
    step.change.attempt, step.change.calls, step.why.tested = attempt, [attempt.call], result


def _finished(
    recording: Recording, record: Record, problem: Problem[Any], result: Tested | None
) -> Outcome:
    end, verdict, outcome = REPLY, None, Outcome("finished", NO_OUTPUT)
    if result:
        verdict = verdict_on(record, problem, result)
        message = f"{_sentence(verdict)} {difference(record.logged, verdict)}".strip()
        status, cost = ("solved", verdict.cost) if verdict.correct else ("failed", None)
        outcome = Outcome(status, message, result.answer, cost)
        if result.answer is not None:
            for move in moves_played(problem, result.answer):
                recording.expand(end)
                state = None if move.state is None else problem.describe(move.state)
                end = recording.add(end, action=move.action, state=state)
            recording.update(end, status="goal" if verdict.correct else "rejected")
    is_judged = record.logged.correct is not None
    fields = {verdicts.FIELD: in_words(record.logged)} if is_judged else {LOG_TESTS: "passed"}
    recording.update(end, fields=fields)
    why = recording.step("finish", [end], outcome.message).why
    why.verdict, why.logged = verdict, record.logged
    return outcome


def _sentence(verdict: Verdict) -> str:
    if not verdict.correct or verdict.best_cost is not None:
        return worded(said_of(verdict))
    why = "is cheaper" if verdict.optimal is False else "is no cheaper; the optimum is not known"
    return f"Correct, at a cost of {number(verdict.cost)}. The authors' own answer {why}."
