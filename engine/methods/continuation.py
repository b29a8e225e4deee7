"""Goes on from given steps: a rollout, or a chain of which the user has edited a step."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings
from engine.core.task import Move, Wording
from engine.methods.baselines import IO
from engine.methods.method import Result
from engine.offers import Offer
from engine.procedures.judge import finish, last_step
from engine.procedures.plans import carry_out, conclude, extend_by
from engine.procedures.select import is_goal
from engine.record.calls import Reply
from engine.record.spec import Prefix, Spec, Trait
from engine.record.steps import Grade, Outcome, Step
from engine.roles.consult import consult
from engine.roles.parsing import answer_text
from engine.roles.policies.moves import show_moves
from engine.roles.policies.plans import plan_request
from engine.roles.services import Services
from engine.sentences.methods import Continuing
from engine.sentences.steps import Say
from engine.tasks.base import Check, Task
from engine.tasks.chain import final_answer
from engine.tasks.parsing.thinking import (
    OPENS,
    given_up,
    outline,
    thinking_in,
    thoughts_in,
)
from engine.text import clipped

# A model that goes on with numbered steps numbers its answer too.
NUMBERED_ANSWER = re.compile(r"(?im)^step \d+: *(?=answer:)")


def continuation(search: Search, settings: MethodSettings) -> Result:
    prefix = search.spec.prefix
    if prefix.thinking:
        return (yield from think_on(search, prefix))
    node = yield from take_given_steps(search, prefix)
    return (yield from write_the_rest(search, node, prefix))


def take_given_steps(search: Search, prefix: Prefix) -> Steps[Node]:
    task, node = search.task, search.root
    for place, action in enumerate(prefix.steps):
        move = task.concatenate(node.state, action) or task.apply(node.state, action)
        if place < len(prefix.states) and (state := task.read_state(prefix.states[place])):
            move = Move(action, state)
        search.update(node, status="expanded")
        node = search.add(node, move or Move(action, None), "open" if move else "dead")
        if not move:
            yield search.step("observe", [node], Say.REFUSED_AT(depth=node.depth, action=action))
            return node
    if prefix.steps:
        yield search.step("observe", [node], Continuing.GIVEN(steps=len(prefix.steps)))
    return node


def _going_on(search: Search, node: Node, prefix: Prefix, begun: str) -> Request:
    """The request that began the reply, with the reply as far as it is given."""
    first = plan_request(search, search.root)
    state = search.root.state if prefix.thinking else node.state
    params = first.params | ({"prefill": begun} if begun else {})
    return Request(node.id, prefix.prompt or first.prompt, params, Question("plan", state))


def write_the_rest(search: Search, node: Node, prefix: Prefix) -> Result:
    task = search.task
    if node.status == "dead" or is_goal(search, node):
        return node
    if Offer.THOUGHTS not in task.offers or prefix.states:
        return (yield from conclude(search, node))

    def read(text: str, asked: Request, reply: Reply) -> list[Move] | None:
        text = NUMBERED_ANSWER.sub("", text)
        if reply.finish_reason == "length":
            return task.read_cut_plan(text, node.state) or None
        # With nothing to add, it stands by what the last step says.
        own = task.read_plan(text, node.state)
        return own or task.read_plan("".join(prefix.steps[-1:]), node.state)[-1:] or None

    asked = _going_on(search, node, prefix, "".join(f"{step}\n\n" for step in prefix.steps))
    [plan] = consult(search, "policy", [asked], read, show_moves)
    end = extend_by(search, node, plan or [])
    yield search.step("expand", [end], Continuing.WROTE(steps=end.depth - node.depth))
    return (yield from carry_out(search, end))


class LastReply(list[Reply]):
    """What came after the thinking."""


def think_on(search: Search, prefix: Prefix) -> Result:
    nodes, kept = [search.root], search.own(LastReply)
    if prefix.steps:
        _add_thoughts(search, nodes, prefix.steps)
        yield search.step("observe", nodes[-1:], Continuing.GIVEN(steps=len(prefix.steps)))

    def read(text: str, asked: Request, reply: Reply) -> list[str] | None:
        kept.append(reply)
        # Where the thinking was never closed, all of the reply goes on with it.
        return thoughts_in(thinking_in(reply) or reply.text.replace("</think>", "")) or None

    begun = f"{OPENS}\n" + "".join(f"{step}\n\n" for step in prefix.steps)
    asked = _going_on(search, nodes[-1], prefix, begun if prefix.steps else "")
    [new] = consult(search, "policy", [asked], read, lambda new: f"{len(new)} more thoughts")
    texts = [*prefix.steps, *(new or [])]
    said = answer_text(kept[-1]) if thinking_in(kept[-1]) else ""
    _add_thoughts(search, nodes, texts)
    if said:
        search.update(nodes[-1], status="expanded")
        search.caption(end := search.add(nodes[-1], Move(said, None)), said)
        nodes.append(end)
    yield search.step("expand", nodes[-1:], Continuing.WROTE(steps=len(new or []) + bool(said)))
    return nodes[-1]


def _add_thoughts(search: Search, nodes: list[Node], texts: Sequence[str]) -> None:
    """Those that have no node yet. Thought k is `nodes[k + 1]`."""
    thoughts = outline(texts)
    for thought in thoughts[len(nodes) - 1 :]:
        search.update(parent := nodes[thought.parent + 1], status="expanded")
        nodes.append(node := search.add(parent, Move(thought.text, None)))
        search.caption(node, thought.text)
        if thought.fields:
            search.draft.change.fields[node.id] = thought.fields
    for place in given_up(thoughts):
        search.update(nodes[place + 1], status="pruned")


def plan_in(task: Wording[Any], reply: Reply) -> list[Move]:
    reader = task.read_cut_plan if reply.finish_reason == "length" else task.read_plan
    return reader(answer_text(reply), task.initial)


def verdict(task: Task[Any], plan: list[Move], check: Check | None) -> tuple[Outcome, str]:
    """The outcome of a reply that is judged as a whole, and the status of its node."""
    outcome = Outcome("finished", "", task.solution(plan))
    if check and check.graded:
        outcome.status = "solved" if check.correct else "failed"
    if task.reports_answers:
        predicted = final_answer(plan) or None
        outcome.grade = Grade(task.problem_id, task.gold, predicted, task.answer_of(plan))
    return outcome, {"solved": "goal", "failed": "rejected"}.get(outcome.status, "answered")


def _finish(search: Search, task: Task[Any], end: Node | None) -> tuple[Outcome, Step]:
    if not (end and search.spec.prefix.thinking):
        return finish(search, task, end)
    # Thoughts are no moves, so only the reply is judged.
    plan = plan_in(task, search.own(LastReply)[-1])
    services = Services(search, end)
    check = task.check_in_run(task.solution(plan), services) if task.has_judge else None
    outcome, status = verdict(task, plan, check)
    search.update(end, status=status)
    if not check:
        says = Say.UNJUDGED(node=clipped(str(end.action), 80), simulated=False)
    elif outcome.status == "failed":
        says = Say.REJECTED(claims=True, reason=check.reason)
    else:
        says = (Say.ACCEPTED if check.correct else Say.UNGRADED)(reason=check.reason)
    return last_step(search, end, outcome, says)


def _display(spec: Spec) -> dict[str, Any]:
    traits = [Trait.WHOLE_PLANS, Trait.NO_SEARCH, Trait.THINKING]
    return {"inferred": True, "label": "action", "traits": traits} if spec.prefix.thinking else {}


# It needs steps to go on from, so it is not among the methods.
CONTINUATION = replace(
    IO,
    name="continuation",
    title="Continuation",
    summary="Makes one call, in which the model continues from the given steps to the end.",
    algorithm=continuation,
    end=_finish,
    display=_display,
)
