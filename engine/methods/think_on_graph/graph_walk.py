"""Think-on-Graph's steps on a knowledge graph."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

from engine.core.model import Question, Request
from engine.core.node import Node
from engine.core.parts import Evaluator
from engine.core.search import Search, Steps
from engine.core.task import Move
from engine.models.simulated.mind import Mind, answers
from engine.procedures.evaluate import in_play
from engine.record.calls import Reply
from engine.roles.consult import consult, request
from engine.sentences.methods import Planning
from engine.tasks.chain import ANSWER
from engine.tasks.knowledge_graph import KnowledgeGraph
from engine.tasks.parsing.replies import answer_in, plain_line
from engine.text import clipped, mentions, words_of

PASSAGES = 10
MAX_PASSAGE = 1000


def _graph(search: Search) -> KnowledgeGraph:
    return cast(KnowledgeGraph, search.task)


def _passages(graph: KnowledgeGraph, node: Node) -> list[str]:
    entities = graph.entities(node.state)[-1:]
    texts = [text for entity in entities for text in graph.documents.get(entity, [])]
    return [clipped(text, MAX_PASSAGE) for text in texts[:PASSAGES]]


class Documents(Evaluator):
    name = "documents"
    about = "How well the passages about an entity match the question's words, with no call."

    def label(self, search: Search, nodes: Sequence[Node]) -> str:
        return "how well the documents match the question's words, with no call"

    def uses_a_stand_in(self, search: Search, nodes: Sequence[Node]) -> bool:
        return True

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        """An entity is worth the scores of its passages among the best, fading by rank."""
        graph, decay = _graph(search), cast(Any, search.settings).decay
        # Each passage is read together with the triple that led to it.
        passages = [
            (node, set(words_of(" ".join([*graph.facts(node.state)[-1:], text]))))
            for node in nodes
            for text in _passages(graph, node) or [""]
        ]
        asked = set(words_of(graph.question))
        spread = Counter(word for _, words in passages for word in words & asked)
        scored = [
            (math.fsum(math.log(1 + len(passages) / spread[word]) for word in words & asked), node)
            for node, words in passages
        ]
        values = dict.fromkeys(nodes, 0.0)
        for rank, (score, node) in enumerate(sorted(scored, key=lambda pair: -pair[0])[:PASSAGES]):
            values[node] += score * math.exp(-decay * rank)
        return [round(values[node], 6) for node in nodes]


def try_to_answer(
    search: Search, beam: Sequence[Node], documents: bool = False
) -> Steps[Node | None]:
    """Ask whether the beam's paths, and with `documents` their entities' texts, are enough."""
    return _ask(search, beam, documents, "enough")


def guess(search: Search, documents: bool = False) -> Steps[Node | None]:
    """The search is over: have the model answer from the deepest paths that it kept."""
    graph = _graph(search)
    kept = in_play(search.root.subtree())
    longest = max((len(graph.entities(node.state)) for node in kept), default=0)
    ends = [node for node in kept if len(graph.entities(node.state)) == longest]
    return _ask(search, [n for n in ends if n.parent not in ends], documents, "last_guess")


def _ask(
    search: Search, beam: Sequence[Node], documents: bool, template: str
) -> Steps[Node | None]:
    graph, root = _graph(search), search.root
    if not (beam := in_play(beam)):
        return None
    shown = {n: graph.facts(n.state) + (_passages(graph, n) if documents else []) for n in beam}
    texts = tuple(dict.fromkeys(text for texts in shown.values() for text in texts))
    ends = tuple(entity for node in beam for entity in graph.entities(node.state)[-1:])
    question = Question("enough", None, count=template == "enough", tried=ends, options=texts)
    asked = request(search, root, root, template, question, facts="\n".join(texts) or "Nothing.")
    [answer] = consult(search, "evaluator", [asked], _read, lambda said: said or "not yet")
    if not answer:
        sentence = Planning.ANSWER_UNREAD if answer is None else Planning.CANNOT_ANSWER
        yield search.step("observe", beam, sentence(paths=len(beam), documents=documents))
        return None
    answer = graph.entity_meant(answer)
    backing = max(beam, key=lambda node: any(mentions(text, answer) for text in shown[node]))
    move: Move = graph.extend(backing.state, ANSWER + answer)
    node = search.add(backing, move)
    says = Planning.ANSWERS(paths=len(beam), documents=documents, answer=answer)
    yield search.step("observe", [node], says)
    return node


def _read(text: str, asked: Request, reply: Reply) -> str | None:
    answers = [answer for line in text.splitlines() if (answer := answer_in(plain_line(line)))]
    if "not yet" in (answers[-1] if answers else text).lower():
        return ""
    brief = plain_line(text).strip(".") if 0 < len(text.split()) <= 3 else None
    return answers[-1] if answers else brief


@answers
def enough(mind: Mind, question: Question) -> str:
    """`options` are the texts shown, and `tried` the entities at which the paths end."""
    assert isinstance(mind.task, KnowledgeGraph)
    true = mind.task.answer_shown(question.options)
    if true and not mind.faulty:
        return f"Answer: {true}"
    must_answer = question.count == 0 or (mind.faulty and not true)
    guesses = [entity for entity in question.tried if entity != true] or ["unknown"]
    return f"Answer: {mind.rng.choice(guesses)}" if must_answer else "Not yet."
