"""The evaluator's model on whole attempts, and on several candidates at once."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from engine.core.model import EXACT, Question, Request
from engine.core.node import Node
from engine.core.parts import Evaluator
from engine.core.search import Search
from engine.record.calls import Reply
from engine.roles.consult import about_state, consult, read_sentence, request
from engine.roles.evaluators.prompted import Score, closeness
from engine.roles.parsing import read_word
from engine.roles.policies.plans import numbered, play
from engine.text import number

# The node that a call is filed under, the node that a plan starts from, and its actions.
Attempt = tuple[Node, Node, Sequence[str]]


def _about_plan(search: Search, kind: str, attempt: Attempt) -> Request:
    about, start, actions = attempt
    question = Question(kind, start.state, tried=tuple(actions))
    return request(search, about, start, kind, question, plan=numbered(actions) or "(nothing more)")


def review_plans(search: Search, attempts: Sequence[Attempt]) -> list[float | None]:
    """A mark for each whole plan: an outcome reward model. With `exact`, 1/(1+h) at its end."""
    if search.model("evaluator") == EXACT:
        ends = [play(search, start.state, actions) for _, start, actions in attempts]
        return [0.0 if end is None else 1 / (1 + search.task.heuristic(end)) for end in ends]
    requests = [_about_plan(search, "review", attempt) for attempt in attempts]
    return consult(search, "evaluator", requests, Score().read, number)


def critique_of(search: Search, attempt: Attempt) -> str | None:
    """What is wrong with a plan, in words; empty if the model finds it correct."""
    if search.model("evaluator") == EXACT:
        return ""

    def read(text: str, asked: Request, reply: Reply) -> str | None:
        verdict = read_word(text.partition("\n")[0], ["correct", "incorrect"])
        brief = len(text.split()) <= 6
        return "" if verdict == "correct" and brief else read_sentence(text, asked, reply)

    asked = _about_plan(search, "critique", attempt)
    return consult(search, "evaluator", [asked], read, lambda said: said or "correct")[0]


def reflect_on(search: Search, node: Node) -> str | None:
    """A lesson in words from the failed attempt that ended at `node`."""
    moves = tuple(node.actions())
    question = Question("reflection", node.state, tried=moves)
    asked = request(search, node, node, "reflection", question)
    return consult(search, "evaluator", [asked], read_sentence, str)[0]


def choose(search: Search, groups: Sequence[Sequence[Node]], k: int) -> list[list[Node] | None]:
    """From each group the `k` nodes that the model picks, best first."""
    if search.model("evaluator") == EXACT:
        return [sorted(group, key=lambda node: -closeness(search, node))[:k] for group in groups]

    def read(text: str, asked: Request, reply: Reply) -> list[int] | None:
        lines = text.splitlines()
        listed = [x.partition(":")[2] for x in lines if re.match(r"(?i)\W*best\W*?:", x)][-1:]
        listed = listed or [x for x in lines if re.fullmatch(r"(?:[\d\W]|and)+", x)][-1:]
        said = (
            re.findall(r"\d{1,4}", listed[0]) if listed else re.findall(r"(?m)^(\d{1,4})\.", text)
        )
        known = (int(n) for n in said if 1 <= int(n) <= len(asked.question.options))
        return list(dict.fromkeys(known))[:k] or None

    requests = [_choice_request(search, group, k) for group in groups]
    readings = consult(search, "evaluator", requests, read, lambda ns: ", ".join(map(str, ns)))
    return [
        [group[n - 1] for n in numbers] if numbers else None
        for group, numbers in zip(groups, readings, strict=True)
    ]


def _choice_request(search: Search, group: Sequence[Node], k: int) -> Request:
    parents = {node.parent for node in group}
    start = (parents.pop() if len(parents) == 1 else None) or search.root
    ways = ["; ".join(node.actions(start.depth)) for node in group]
    options = tuple(
        replace(about_state(search, "choice", node), state=node.parent.state, action=node.action)
        if node.state is None and node.parent and node.action
        else about_state(search, "choice", node)
        for node in group
    )
    question = Question("choice", start.state, count=k, options=options)
    return request(search, start, start, "choice", question, count=k, options=numbered(ways))


class Vote(Evaluator):
    name, about = "vote", "The share of votes when the model picks the best candidate."
    values_moves = True

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        if len(nodes) < 2:
            return [1.0] * len(nodes)
        ballots = choose(search, [nodes] * (search.roles.settings.samples or 3), 1)
        votes = Counter(ballot[0] for ballot in ballots if ballot)
        return [round(votes[node] / votes.total(), 6) if votes else None for node in nodes]


class Review(Evaluator):
    name, about = "review", "A score out of ten for the whole attempt (an outcome reward model)."
    values_moves = values_plans = True

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        root = search.root
        return review_plans(search, [(node, root, node.actions(root.depth)) for node in nodes])
