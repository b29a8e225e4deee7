"""Think-on-Graph's steps on a knowledge graph."""

import math
from collections import Counter
from collections.abc import Sequence

from engine.models.base import Question, Request
from engine.node import Node
from engine.procedures.evaluate import in_play, report
from engine.record import Reply
from engine.roles.consult import consult, request
from engine.search import Search, Steps
from engine.tasks.base import Move
from engine.tasks.chain import ANSWER
from engine.tasks.knowledge_graph import KnowledgeGraph
from engine.tasks.replies import answer_in, plain_line
from engine.text import clipped, count, mentions, words_of

PASSAGES = 10
MAX_PASSAGE = 1000


def _graph(search: Search) -> KnowledgeGraph:
    assert isinstance(search.task, KnowledgeGraph)
    return search.task


def _passages(graph: KnowledgeGraph, node: Node) -> list[str]:
    entities = graph.entities(node.state)[-1:]
    texts = [text for entity in entities for text in graph.documents.get(entity, [])]
    return [clipped(text, MAX_PASSAGE) for text in texts[:PASSAGES]]


def rank_by_documents(search: Search, nodes: Sequence[Node], decay: float) -> Steps[None]:
    """An entity is worth the retrieval scores of its passages among the best, fading by rank."""
    if not (nodes := in_play(nodes)):
        return
    graph = _graph(search)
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
    for node, value in values.items():
        search.update(node, value=round(value, 6))
    formula = " The values come from matching the question's words in the documents, with no call."
    yield from report(
        search, {n: [len(_passages(graph, n))] for n in nodes}, ["passages", "value"], formula
    )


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
    source = f"{count(len(beam), 'path')}{' and the documents' * documents}"
    if not answer:
        verdict = "No answer could be read" if answer is None else "The model cannot answer yet"
        yield search.step("observe", beam, f"{verdict} from {source}.")
        return None
    answer = graph.entity_meant(answer)
    backing = max(beam, key=lambda node: any(mentions(text, answer) for text in shown[node]))
    move: Move = graph.extend(backing.state, ANSWER + answer)
    node = search.add(backing, move)
    yield search.step("observe", [node], f"From {source}, the model answers “{answer}”.")
    return node


def _read(text: str, asked: Request, reply: Reply) -> str | None:
    answers = [answer for line in text.splitlines() if (answer := answer_in(plain_line(line)))]
    if "not yet" in (answers[-1] if answers else text).lower():
        return ""
    brief = plain_line(text).strip(".") if 0 < len(text.split()) <= 3 else None
    return answers[-1] if answers else brief
