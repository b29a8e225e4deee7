"""Think-on-Graph: a beam over a knowledge graph that prunes relations, then entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

from engine.core.node import Node
from engine.core.search import Search
from engine.core.settings import MethodSettings, about
from engine.core.task import Move
from engine.methods.beam import Width
from engine.methods.method import LEVEL, Method, Result, Table7
from engine.methods.think_on_graph.graph_walk import Documents, guess, try_to_answer
from engine.offers import Offer
from engine.procedures.evaluate import evaluate
from engine.procedures.expand import expand
from engine.procedures.prune import keep_best, keep_chosen, keep_chosen_of_each
from engine.procedures.select import next_level
from engine.record.spec import Trait
from engine.roles.evaluators.prompted import Score
from engine.roles.policies.moves import AllLegalMoves


@dataclass(frozen=True)
class Neighbours(AllLegalMoves):
    about: ClassVar[str] = "The graph's own relations and entities, with no model."

    def propose(
        self, search: Search, nodes: Sequence[Node], limit: int | None = None
    ) -> list[list[Move]]:
        listed = super().propose(search, nodes, limit)
        return [[move for move in moves if not search.task.is_goal(move.state)] for moves in listed]


class GraphBeamSettings(MethodSettings):
    width: Width = 3
    hops: Annotated[int, about("The maximum number of triples on one path.", 1, 20)] = 3

    def depth_limit_or(self, usual: int) -> int:
        """A topic entity, then a relation and an entity for each hop."""
        return 1 + 2 * self.hops


class DocumentBeamSettings(GraphBeamSettings):
    decay: Annotated[
        float, about("The passage at rank k has the weight exp(−decay × k).", 0, 100)
    ] = 0.8


def think_on_graph(search: Search, settings: GraphBeamSettings) -> Result:
    topics = yield from expand(search, [search.root])
    beam = yield from keep_chosen(search, topics, settings.width)
    while next_level(search, beam):
        relations = yield from expand(search, beam)
        relations = yield from keep_chosen_of_each(search, relations, settings.width)
        entities = yield from expand(search, relations)
        yield from evaluate(search, entities)
        beam = yield from keep_best(search, entities, settings.width)
        if answer := (yield from try_to_answer(search, beam)):
            return answer
    return (yield from guess(search))


def think_on_graph_2(search: Search, settings: DocumentBeamSettings) -> Result:
    topics = yield from expand(search, [search.root])
    beam = yield from keep_chosen(search, topics, settings.width)
    while not (answer := (yield from try_to_answer(search, beam, documents=True))):
        if not next_level(search, beam):
            return (yield from guess(search, documents=True))
        relations = yield from expand(search, beam)
        relations = yield from keep_chosen(search, relations, settings.width)
        entities = yield from expand(search, relations)
        yield from evaluate(search, entities)
        beam = yield from keep_best(search, entities, settings.width)
    return answer


METHODS = [
    Method(
        name="tog",
        title="Think-on-Graph",
        summary="The model picks relations for each entity, scores the entities that they lead to, "
        "and stops when the triples found are enough to answer.",
        family="Beam",
        position=102,
        citation="Think-on-Graph: Deep and Responsible Reasoning of Large Language Model on "
        "Knowledge Graph (2024)",
        link="https://arxiv.org/abs/2307.07697",
        differs="Topic entities are those whose names the question spells, not extracted by a "
        "call. The graph is a file, not a SPARQL service. Each entity is scored in its own call, "
        "and relations are picked without scores. The authors' code (GasolSun36/ToG) scores a "
        "relation's entities in one call, multiplies by the relation's score, and drops those "
        "that score 0.",
        unconfirmed="That code's steps for Wikidata were compared. Its main loop was found only "
        "in others' copies, which answer from all the triples kept at any depth, and from none "
        "at the depth limit. Here the model always sees the paths that are still in the beam.",
        table7=Table7("exhaustive", "yes", "model's choice", "none", "2023-07"),
        home="knowledge-graph",
        needs=frozenset({Offer.GRAPH}),
        algorithm=think_on_graph,
        settings=GraphBeamSettings,
        policy=Neighbours(),
        evaluator=Score(),
        swappable=("evaluator",),
        round=LEVEL,
        traits=(Trait.BEAM,),
    ),
    Method(
        name="tog2",
        title="Think-on-Graph 2.0",
        summary="Picks relations for the whole beam in one call, ranks entities by the documents "
        "about them, and may answer from those documents.",
        family="Beam",
        position=103,
        citation="Think-on-Graph 2.0: Deep and Faithful Large Language Model Reasoning with "
        "Knowledge-guided Retrieval Augmented Generation (2025)",
        link="https://arxiv.org/abs/2407.10805",
        differs="Documents are retrieved by weighted word overlap, not by a dense model, and "
        "entities are linked by their spelling. The question is not rewritten between rounds.",
        unconfirmed="The authors' code was not found, so it was not compared.",
        table7=Table7("exhaustive", "yes", "model's choice", "none", "2024-07"),
        home="knowledge-graph",
        needs=frozenset({Offer.GRAPH}),
        algorithm=think_on_graph_2,
        settings=DocumentBeamSettings,
        policy=Neighbours(),
        evaluator=Documents(),
        swappable=("evaluator",),
        value_name="relevance",
        round=LEVEL,
        traits=(Trait.BEAM,),
    ),
]
