"""SearchBench's steps: a model writes an answer or a program, and a program is run and tested."""

from collections.abc import Callable
from typing import Any

from engine.models.base import PROGRAM, SANDBOX, Question
from engine.node import Node
from engine.record import Attempt, Call, Row, Tested
from engine.roles.consult import fault_of, request
from engine.roles.parsing import without_thinking
from engine.search import Halt, Search, Steps
from engine.searchbench import examples, failures, replies
from engine.searchbench.running import read_report, request_to_run
from engine.tasks.base import Move
from engine.tasks.searchbench.problem import Problem, as_published
from engine.tasks.searchbench.published import as_record
from engine.text import count

CUT_OFF = "The reply ran into the token limit (raise max_reply_tokens)"
FUNCTIONS = {0: (), 1: ("a_star", "initialize"), 2: ("initialize",)}


def problem_of(search: Search) -> Problem[Any]:
    assert isinstance(search.task, Problem)
    return search.task


def worked_examples(search: Search) -> str:
    return _examples(search, examples.in_words)


def commented_examples(search: Search) -> str:
    return _examples(search, examples.in_code)


def _examples(search: Search, write: Callable[[examples.Kind], str]) -> str:
    settings: Any = search.settings
    same = settings.examples == "same-category"
    kinds = examples.example_types(type(problem_of(search)), same, settings.shots)
    return "\n\n".join(map(write, kinds))


def answer_in_words(search: Search, shown: str = "") -> Steps[Node]:
    problem, template = problem_of(search), "sb_cot" if shown else "sb_text"
    node, call = _ask(search, search.root, 0, template, problem, examples=shown)
    text, cut_off = without_thinking(call.reply), call.reply.finish_reason == "length"
    # Half a chain of thought names moves too, and they are no answer.
    answer = problem.read_answer(text) if not cut_off or "answer" in text.lower() else None
    if answer is None:
        failure = failures.INCOMPLETE if cut_off else failures.UNREADABLE
        error = CUT_OFF if cut_off else "No answer could be read: it has no list and names no move"
        node.tested = Tested(node.id, 0, failure, error)
        sentence = f"{error}."
    else:
        node.tested = Tested(node.id, len(failures.UNIT_TESTS), answer=as_published(answer))
        sentence = f"The model answered in words, with a list of {count(len(answer), 'element')}."
    yield from _written(search, node, call, answer and repr(answer), sentence)
    return node


def write_program(search: Search, shown: str = "") -> Steps[Node]:
    template = "sb_astar" if shown else "sb_code"
    node, call = _ask(search, search.root, 0, template, problem_of(search), examples=shown)
    return (yield from _programmed(search, node, call, "a program"))


def write_a_star(search: Search, shown: str) -> Steps[Node]:
    """For a small instance of the same type, unless `practice` is empty."""
    settings: Any = search.settings
    problem = practice = problem_of(search)
    if settings.practice is not None:
        practice = examples.practice_instance(type(problem), settings.practice)
    node, call = _ask(search, search.root, 1, "sb_stage_one", practice, examples=shown)
    assert node.attempt
    node.attempt.input = "" if practice is problem else as_record(problem.name, practice.args)
    return (yield from _programmed(search, node, call, "a_star and initialize"))


def write_initialize(search: Search, a_star: Node) -> Steps[Node]:
    assert a_star.attempt
    problem = problem_of(search)
    practice = problem.another(a_star.attempt.input) if a_star.attempt.input else problem
    words = {"practice": practice.question(), "program": a_star.attempt.code}
    node, call = _ask(search, a_star, 2, "sb_stage_two", problem, **words)
    return (yield from _programmed(search, node, call, "initialize for this instance"))


def _ask(
    search: Search, parent: Node, stage: int, template: str, problem: Problem[Any], **words: str
) -> tuple[Node, Call]:
    if parent.status == "pruned":
        raise Halt(f"you pruned {search.name(parent)}")
    number = len(parent.children) + 1
    name = f"stage {stage}, try {number}" if stage else "the reply"
    search.round += 1
    search.update(parent, status="expanded")
    node = search.add(parent, Move(name, None, 0))
    question = Question(template, problem)
    asked = request(
        search, node, search.root, template, question, None, problem=problem.question(), **words
    )
    [call] = search.caller.ask(search.model("policy"), "policy", [asked])
    node.attempt = Attempt(node.id, stage, number, call.id)
    return node, call


def _programmed(search: Search, node: Node, call: Call, what: str) -> Steps[Node]:
    assert node.attempt and node.parent
    text = without_thinking(call.reply)
    node.attempt.code = code = replies.code_in(text)
    error = "" if code else "The reply held no program"
    if call.reply.finish_reason == "length" and replies.is_cut_off(text):
        error = CUT_OFF
    elif code and (missing := replies.lacks(code, *FUNCTIONS[node.attempt.stage])):
        error = f"It does not define {missing}()"
    # A person who edits the whole program means all of it.
    elif (
        code and node.parent.attempt and (call.source != "edited" or replies.lacks(code, "a_star"))
    ):
        node.attempt.code = replies.with_initialize(node.parent.attempt.code, code)
    if error:
        node.tested = Tested(node.id, 0, failures.INCOMPLETE, error)
    lines, author = count(code.count("\n") + 1, "line"), "You" if call.source == "edited" else ""
    sentence = f"{error}." if error else f"{author or 'The model'} wrote {what}, in {lines}."
    yield from _written(search, node, call, f"{lines} of code" if code else None, sentence)
    return node


def _written(search: Search, node: Node, call: Call, reading: Any, sentence: str) -> Steps[None]:
    read = reading is not None
    search.note_call(
        call.id, str(reading) if read else None, None if read else fault_of(call.reply)
    )
    search.update(node, unparsed=not read)
    search.caption(node, "not run yet")
    _mark(search, node, "an answer")
    step = search.step("expand", [node], sentence)
    step.change.attempt, step.why.tested = node.attempt, node.tested
    yield step


def _mark(search: Search, node: Node, if_passed: str) -> None:
    if node.tested:
        search.caption(node, node.tested.failure or if_passed)
        if node.tested.failure and node.status == "open":
            search.update(node, status="dead")


def passes_unit_tests(search: Search, node: Node) -> Steps[bool]:
    """A try that the user forced passes, and one that they pruned does not."""
    assert node.attempt
    if not node.tested and node.status != "pruned":
        settings: Any = search.settings
        asked = request_to_run(node.id, node.attempt.code, settings.seconds)
        [call] = search.caller.ask(SANDBOX, PROGRAM, [asked])
        form = problem_of(search).form
        node.tested = result = failures.tested(node.id, call.prompt, read_report(call.reply), form)
        search.note_call(call.id, result.failure or repr(result.answer), None)
        _mark(search, node, "passes the three tests")
        marks = ["passed"] * result.passed + ["failed", "not reached", "not reached"]
        rows = [
            Row(None, test, [mark], mark == "passed")
            for test, mark in zip(failures.UNIT_TESTS, marks, strict=False)
        ]
        step = search.step("evaluate", [node], _outcome(result), ["unit test"], rows)
        step.why.tested = result
        yield step
    if node in search.forced and node.attempt.code:
        return True
    return bool(node.tested and not node.tested.failure and node.status != "pruned")


def _outcome(result: Tested) -> str:
    if result.answer is None:
        where = f" (line {result.line})" * bool(result.line)
        return f"The program failed: {result.failure}. {result.error}{where}."
    return (
        f"The program ran, and gave a list of {count(len(result.answer), 'element')} of the right "
        "type. The tests cannot tell whether it is right."
    )
