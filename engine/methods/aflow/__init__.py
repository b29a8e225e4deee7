"""AFlow: searches for a workflow on other problems, and gives the real one to the best."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import exp
from random import Random
from typing import Annotated, Any

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings, about
from engine.core.task import Move
from engine.errors import BadInput
from engine.methods.aflow.workflow import FIRST, MAX_OPERATORS, Workflow, as_method, read_workflow
from engine.methods.method import Method, Result
from engine.methods.nested import nested
from engine.models.simulated.mind import Mind, answers
from engine.procedures.derive import derive, derive_text
from engine.procedures.plug_in import random
from engine.procedures.select import best_first
from engine.record.calls import Reply
from engine.record.spec import Trait
from engine.record.steps import Ending
from engine.roles.consult import consult, request
from engine.roles.services import Services
from engine.sentences.methods import Workflows
from engine.sentences.steps import Because
from engine.tasks import find_task, make_task
from engine.tasks.base import Task
from engine.tasks.chain import final_answer
from engine.tasks.parsing.records import looks_like_json, read_records
from engine.text import clipped

FAILURES_SHOWN = 3
# Each input, and the task made from it.
Problems = dict[str, Task[Any]]


class FlowSettings(MethodSettings):
    rounds: Annotated[int, about("How many changes to ask the model for.", 0, 100)] = 3
    top: Annotated[
        int, about("How many of the best workflows can be chosen as a parent.", 1, 100)
    ] = 4
    validation: Annotated[
        int, about("How many validation problems each workflow is scored on.", 1, 500)
    ] = 3
    examples: Annotated[
        str,
        about(
            "The validation problems, with their answers, as JSON Lines. Empty: they are generated."
        ),
    ] = ""


@dataclass
class Candidate:
    workflow: Workflow
    change: str = ""
    failures: list[str] = field(default_factory=list)


class Candidates(dict[Node, Candidate]):
    pass


def aflow(search: Search, settings: FlowSettings) -> Result:
    problems = validation_set(search, settings.validation, settings.examples)
    first = yield from first_workflow(search)
    yield from validate(search, first, problems)
    for _ in range(settings.rounds):
        parent = yield from draw_parent(search, first, settings.top)
        if parent and (child := (yield from change(search, parent))):
            yield from validate(search, child, problems)
    return (yield from solve_with_the_best(search))


def chance(score: float, scores: Sequence[float]) -> float:
    return 0.3 / len(scores) + 0.7 * exp(20 * score) / sum(exp(20 * s) for s in scores)


def validation_set(search: Search, n: int, examples: str) -> Problems:
    """The problem to be solved is never among them."""
    spec, kind, rng = search.spec, find_task(search.spec.task), Random(f"{search.spec.seed}/aflow")
    if examples and not looks_like_json(examples):
        raise BadInput(
            "examples takes the records themselves, not a file's path. Write examples=\"$(cat "
            'FILE)".'
        )
    try:
        if examples:
            texts = [json.dumps(record) for record in read_records(examples)[: n + 1]]
        else:
            texts = [kind.generate(rng, kind.generator_settings()) for _ in range(n + 1)]
        tasks = {text: make_task(spec.task, text, spec.task_settings, spec.seed) for text in texts}
    except BadInput as error:
        raise BadInput(f"Set examples to validation problems like your own. {error}") from None
    others = [pair for pair in tasks.items() if pair[1].statement() != search.task.statement()]
    if not others or not all(task.has_judge for _, task in others):
        raise BadInput("AFlow's examples must be other problems, each with its answer. Add some.")
    return dict(others[:n])


def _add(search: Search, parent: Node, candidate: Candidate) -> Node:
    known = search.own(Candidates)
    name = f"workflow {len(known) + 1}"
    node = derive_text(search, [parent], name, "\n".join(candidate.workflow))
    known[node] = candidate
    return node


def first_workflow(search: Search) -> Steps[Node]:
    node = _add(search, search.root, Candidate(FIRST))
    yield search.step("expand", [node], Workflows.FIRST())
    return node


def _run(search: Search, node: Node, text: str, title: str) -> Result:
    method = as_method(search.own(Candidates)[node].workflow, title)
    return nested(search, node, method, None, text)


def validate(search: Search, node: Node, problems: Problems) -> Steps[None]:
    failures = search.own(Candidates)[node].failures
    for number, (text, task) in enumerate(problems.items(), 1):
        if node.status == "pruned":
            return
        end = yield from _run(search, node, text, f"validation {number}")
        moves = end.moves() if end else []
        if not (moves and task.check_in_run(task.solution(moves), Services(search, end)).correct):
            said = final_answer(moves) or "none"
            failures.append(f"{clipped(task.question_in_words(), 400)} (its answer: {said})")
    solved = len(problems) - len(failures)
    search.update(node, value=solved / len(problems))
    says = Workflows.VALIDATED(node=search.name(node), solved=solved, problems=len(problems))
    yield search.step("evaluate", [node], says)


def _score(node: Node) -> float:
    return min(1.0, max(0.0, node.value or 0))


def draw_parent(search: Search, first: Node, top: int) -> Result:
    search.round += 1
    ranked = best_first(search, [*search.own(Candidates)])
    if not (nodes := [node for place, node in enumerate(ranked) if place < top or node is first]):
        return None
    odds = [chance(_score(node), [*map(_score, nodes)]) for node in nodes]
    if nodes[0] in search.forced:
        search.forced.remove(nodes[0])
        odds = [float(node is nodes[0]) for node in nodes]
    [(drawn, p)] = random(search).choices([*zip(nodes, odds, strict=True)], odds)
    rows = [
        search.row(node, node.value, round(each, 6), chosen=node is drawn)
        for node, each in zip(nodes, odds, strict=True)
    ]
    says = Workflows.DREW(node=search.name(drawn), chance=p)
    yield search.step("select", [drawn], says, ["score", "chance"], rows)
    return drawn


def _listed(title: str, lines: Sequence[str]) -> str:
    return "\n".join([title, *(f"- {line}" for line in lines), "\n"]) if lines else ""


def change(search: Search, parent: Node) -> Result:
    """The model sees the changes already tried on this parent, and what it got wrong."""
    known = search.own(Candidates)

    def read(text: str, asked: Request, reply: Reply) -> Candidate | None:
        before, *after = re.split(r"(?im)^[^\w\n]*(?:new )?workflow\W*?:", text)
        said = re.search(r"(?i)change\W*?:[\s*]*(.*)", text)
        workflow = read_workflow(after[-1] if after else before)
        words = clipped(said[1] if said else "; ".join(workflow or ()), 300)
        return Candidate(workflow, words) if workflow else None

    tried = [f"{known[n].change} (then it solved {_score(n):.0%})" for n in parent.children]
    words = {
        "workflow": parent.text,
        "score": f"{_score(parent):.0%}",
        "failures": _listed("It got these wrong:", known[parent].failures[:FAILURES_SHOWN]),
        "tried": _listed("These changes have been tried, so do not repeat them:", tried),
        "most": MAX_OPERATORS,
    }
    question = Question("workflow", None, tried=known[parent].workflow)
    asked = request(search, parent, search.root, "workflow", question, None, **words)
    [new] = consult(search, "policy", [asked], read, lambda new: "; ".join(new.workflow))
    if not new or any(new.workflow == old.workflow for old in known.values()):
        yield search.step("expand", [parent], Workflows.UNCHANGED())
        return None
    child = _add(search, parent, new)
    yield search.step("expand", [child], Workflows.CHANGED(change=new.change))
    return child


def solve_with_the_best(search: Search) -> Result:
    if not (ranked := best_first(search, [*search.own(Candidates)])):
        search.stop(Ending.PRUNED, Because.ATTEMPTS_PRUNED())
        return None
    best = ranked[0]
    rows = [search.row(node, node.value, chosen=node is best) for node in ranked]
    says, tied = Workflows.BEST(node=search.name(best)), search.level_with(best, ranked)
    yield search.step("select", [best], says, ["score"], rows, tied)
    if not (end := (yield from _run(search, best, search.spec.input, "the real problem"))):
        search.stop(Ending.FAILURE, Because.NO_ANSWER())
        return None
    answer = derive(search, [best], Move(str(end.action), end.state))
    yield search.step("expand", [answer], Workflows.ANSWERED())
    return answer


@answers
def workflow(mind: Mind, question: Question) -> str:
    """One change, drawn at random: it does not know which would help."""
    last = mind.rng.choice([["review"], ["solve 2", "vote"], ["solve 2", "pick"]])
    said = f"Change: (simulated) Add {' and '.join(last)}."
    return "\n".join([said, "Workflow:", *question.tried, *last])


METHODS = [
    Method(
        name="aflow",
        title="AFlow",
        summary="Each node is a whole workflow, which is scored on validation problems. The model "
        "repeatedly changes one of the best workflows, and the best one finally solves the real "
        "problem.",
        family="Search over programs",
        position=194,
        citation="AFlow: Automating Agentic Workflow Generation (2025)",
        link="https://arxiv.org/abs/2410.10762",
        differs="Parents are sampled as in the authors' code, with no visit counts, but the first "
        "workflow is always a candidate. A workflow is a list of five kinds of operator, not "
        "Python. Each is validated once, not five times, and the search never stops early.",
        unconfirmed="The paper was not compared with that code.",
        home="word-problem",
        tasks=("word-problem", "question"),
        algorithm=aflow,
        settings=FlowSettings,
        swappable=(),
        branches=False,
        writes="workflows",
        value_name="score",
        traits=(Trait.DERIVED,),
        round=("round", "evaluate"),
        formulas=(chance,),
        symbols={"chance": "of being the parent, among the top workflows and the first"},
    )
]
