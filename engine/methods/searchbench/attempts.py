"""SearchBench's steps: a model writes an answer or a program, and a program is run and tested."""

from collections.abc import Callable
from typing import Any, cast

from engine.core.model import SANDBOX, Question
from engine.core.node import Node
from engine.core.search import Halt, Search, Steps
from engine.core.task import Move
from engine.methods.searchbench import examples, failures, replies
from engine.methods.searchbench.running import PROGRAM, ProgramRunner, read_report, request_to_run
from engine.record.calls import Call
from engine.record.searchbench import Attempt, Tested
from engine.record.steps import Ending, Row
from engine.roles.consult import flaw_of, request, send
from engine.roles.parsing import without_thinking
from engine.sentences.searchbench import Trying
from engine.sentences.steps import Because
from engine.sentences.template import Text
from engine.tasks.searchbench.problem import Problem, as_published
from engine.tasks.searchbench.published import as_record
from engine.text import count

CUT_OFF = "The reply ran into the token limit (raise max_reply_tokens)"


class Attempts(dict[Node, Attempt]):
    """The reply that each node stands for."""


class Results(dict[Node, Tested]):
    """What came of each."""


FUNCTIONS = {0: (), 1: ("a_star", "initialize"), 2: ("initialize",)}


def problem_of(search: Search) -> Problem[Any]:
    return cast(Problem[Any], search.task)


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
    says: Text
    if answer is None:
        failure = failures.INCOMPLETE if cut_off else failures.UNREADABLE
        error = CUT_OFF if cut_off else "No answer could be read: it has no list and names no move"
        result, says = Tested(node.id, 0, failure, error), f"{error}."
    else:
        result = Tested(node.id, len(failures.UNIT_TESTS), answer=as_published(answer))
        says = Trying.ANSWERED(elements=len(answer))
    search.own(Results)[node] = result
    yield from _written(search, node, call, None if answer is None else repr(answer), says)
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
    if practice is not problem:
        search.own(Attempts)[node].input = as_record(problem.name, practice.args)
    return (yield from _programmed(search, node, call, "a_star and initialize"))


def write_initialize(search: Search, a_star: Node) -> Steps[Node]:
    problem, first = problem_of(search), search.own(Attempts)[a_star]
    practice = problem.another(first.input) if first.input else problem
    words = {"practice": practice.question(), "program": first.code}
    node, call = _ask(search, a_star, 2, "sb_stage_two", problem, **words)
    return (yield from _programmed(search, node, call, "initialize for this instance"))


def _ask(
    search: Search, parent: Node, stage: int, template: str, problem: Problem[Any], **words: str
) -> tuple[Node, Call]:
    if parent.status == "pruned":
        raise Halt(Ending.PRUNED, Because.PRUNED(node=search.name(parent)))
    number = len(parent.children) + 1
    name = f"stage {stage}, try {number}" if stage else "the reply"
    search.round += 1
    search.update(parent, status="expanded")
    node = search.add(parent, Move(name, None, 0))
    question = Question(template, problem)
    asked = request(
        search, node, search.root, template, question, None, problem=problem.question(), **words
    )
    [call] = send(search, "policy", [asked])
    search.own(Attempts)[node] = Attempt(node.id, stage, number, call.id)
    return node, call


def _programmed(search: Search, node: Node, call: Call, what: str) -> Steps[Node]:
    assert node.parent
    attempt, first = search.own(Attempts)[node], search.own(Attempts).get(node.parent)
    text, edited = without_thinking(call.reply), call.source == "edited"
    attempt.code = code = replies.code_in(text)
    error = "" if code else "The reply held no program"
    if call.reply.finish_reason == "length" and replies.is_cut_off(text):
        error = CUT_OFF
    elif code and (missing := replies.lacks(code, *FUNCTIONS[attempt.stage])):
        error = f"It does not define {missing}()"
    # A person who edits the whole program means all of it.
    elif code and first and (not edited or replies.lacks(code, "a_star")):
        attempt.code = replies.with_initialize(first.code, code)
    if error:
        search.own(Results)[node] = Tested(node.id, 0, failures.INCOMPLETE, error)
    lines = code.count("\n") + 1
    says: Text = f"{error}." if error else Trying.WROTE(edited=edited, what=what, lines=lines)
    yield from _written(
        search, node, call, f"{count(lines, 'line')} of code" if code else None, says
    )
    return node


def _written(search: Search, node: Node, call: Call, shown: str | None, says: Text) -> Steps[None]:
    search.draft.note_call(call.id, shown)
    if shown is None:
        search.draft.note_flaw(flaw_of(call.reply))
    search.update(node, unparsed=shown is None)
    search.caption(node, "not run yet")
    _mark(search, node, "an answer")
    search.draft.change.attempt = search.own(Attempts)[node]
    yield search.step("expand", [node], says)


def _mark(search: Search, node: Node, if_passed: str) -> None:
    if result := search.own(Results).get(node):
        search.draft.why.tested = result
        search.caption(node, result.failure or if_passed)
        if result.failure and node.status == "open":
            search.update(node, status="dead")


def passes_unit_tests(search: Search, node: Node) -> Steps[bool]:
    """A try that the user forced passes, and one that they pruned does not."""
    code, results = search.own(Attempts)[node].code, search.own(Results)
    if node not in results and node.status != "pruned":
        settings: Any = search.settings
        asked = request_to_run(node.id, code, settings.seconds)
        [call] = search.caller.ask(SANDBOX, PROGRAM, [asked], ProgramRunner())
        report, form = read_report(call.reply), problem_of(search).form
        results[node] = result = failures.tested(node.id, call.prompt, report, form)
        search.draft.note_call(call.id, result.failure or repr(result.answer))
        _mark(search, node, "passes the three tests")
        marks = ["passed"] * result.passed + ["failed", "not reached", "not reached"]
        rows = [
            Row(None, test, [mark], mark == "passed")
            for test, mark in zip(failures.UNIT_TESTS, marks, strict=False)
        ]
        if result.answer is None:
            says = Trying.FAILED(failure=result.failure, error=result.error, line=result.line)
        else:
            says = Trying.RAN(elements=len(result.answer))
        yield search.step("evaluate", [node], says, ["unit test"], rows)
    if node in search.forced and code:
        return True
    return node in results and not results[node].failure and node.status != "pruned"
