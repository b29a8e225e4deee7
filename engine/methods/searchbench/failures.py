"""The paper's classes of failure, and the three unit tests. Nothing here knows a right answer."""

import re
from typing import Any

from engine.methods.searchbench.replies import has_placeholder
from engine.methods.searchbench.running import Printed, Report
from engine.record.searchbench import Tested
from engine.tasks.searchbench.answers import Form, read_answer
from engine.text import clipped

NOT_FEASIBLE, RETURNED_NONE, KILLED = "not feasible", "returned None", "killed"
WRONG_TYPE, INCOMPLETE, DID_NOT_COMPILE = "wrong type", "incomplete", "did not compile"
# The paper has neither: its text answers all count as infeasible, and it names no such error.
RUN_TIME_ERROR, UNREADABLE = "run-time error", "unreadable"
CLASSES = (NOT_FEASIBLE, RETURNED_NONE, KILLED, WRONG_TYPE, INCOMPLETE, DID_NOT_COMPILE)
ALL_CLASSES = (*CLASSES, RUN_TIME_ERROR, UNREADABLE)

UNIT_TESTS = ("It runs", "It returns a list", "The elements have the right type")
OF_KIND = {"syntax": DID_NOT_COMPILE, "timeout": KILLED, "memory": KILLED}
GAVE_UP = re.compile(r"(?i)\bnone\b|\bno (?:\w+ )?(?:solution|path|answer)|not (?:found|possible)")


def tested(node: int, code: str, report: Report, form: Form) -> Tested:
    """The unit tests are given the type of an answer's elements, and nothing else of the task."""
    if report.printed:
        result = _inspected(node, answer_in(report.printed, form), form)
        result.seconds = report.printed.seconds
    else:
        failure = OF_KIND.get(report.kind, RUN_TIME_ERROR)
        result = Tested(node, 0, failure, report.error, report.line)
    if result.failure and result.failure != KILLED and (line := has_placeholder(code)):
        return Tested(node, result.passed, INCOMPLETE, "It leaves a part to be filled in", line)
    return result


def answer_in(printed: Printed, form: Form) -> Any:
    """The last list of the right type, whatever else was printed; or its elements one by one."""
    values, text = printed.values, printed.text
    for value in reversed(values):
        if isinstance(value, list) and form.all_of(value):
            return value
    if "[" in text and (written := read_answer(text, form)) is not None:
        return written
    lines = [form.elements_in(line) for line in text.splitlines() if line.strip()]
    singly = form.all_of(values) or (
        all(len(line) == 1 for line in lines) and [x for (x,) in lines]
    )
    if singly and len(singly) > 1:
        return singly
    if values:
        return values[-1]
    return None if not text or GAVE_UP.search(text) else text


def _inspected(node: int, answer: Any, form: Form) -> Tested:
    if answer is None:
        return Tested(node, 1, RETURNED_NONE, "It ended without finding an answer")
    if not isinstance(answer, list):
        return Tested(node, 1, WRONG_TYPE, f"It gave {_shown(answer)}, where a list is needed")
    for position, given in enumerate(answer, 1):
        if form.element(given) is None:
            error = f"Element {position} is {_shown(given)}, where {form.in_python()} is needed"
            return Tested(node, 2, WRONG_TYPE, error)
    return Tested(node, len(UNIT_TESTS), answer=answer)


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return f"a {clipped(str(value.get('type')), 40)}"
    return f"“{clipped(value, 60)}”" if isinstance(value, str) else clipped(repr(value), 60)
