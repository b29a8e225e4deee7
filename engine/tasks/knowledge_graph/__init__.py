"""Questions answered by walking a knowledge graph, one relation and one entity at a time."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random
from typing import Annotated, Any

from engine.core.picture import Card, Picture, stack
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.errors import BadInput
from engine.offers import Offer
from engine.tasks.base import Check, distances
from engine.tasks.chain import ANSWER, Chain, ChainTask
from engine.tasks.knowledge_graph.reader import read_graph, write_graph
from engine.tasks.parsing.names import holds_name, name_words, same_name
from engine.tasks.parsing.replies import answer_in, plain_line
from engine.text import clipped, words_of

START, FOLLOW, TAKE, BACKWARDS = "start at ", "follow ", "take ", " backwards"
# Of more relations or entities than this, those that share most words with the question are kept.
MAX_CHOICES = 30


class GraphSettings(Settings):
    question: Annotated[str | None, about("The question, if the input has no such line.")] = None
    answer: Annotated[
        str | None,
        about("The correct answer, for the grader. Separate several accepted answers with |."),
    ] = None


class KnowledgeGraph(ChainTask):
    name = "knowledge-graph"
    title = "Knowledge graph"
    position = 13
    family = "Knowledge-graph questions"
    offers = frozenset({Offer.MOVES, Offer.UNDO, Offer.GRAPH})
    input_help = "Triples as CSV or TSV, with lines 'question: …' and, if known, 'answer: …'."
    example = write_graph(Random(3))
    settings = GraphSettings
    move_format = (
        'A step is "start at ENTITY", then in turn "follow RELATION" and "take ENTITY". When the '
        'answer is known, the step is "Answer: " and the answer.'
    )
    plan_format = 'Write one step per line, and end with a line "Answer: …".'
    answer_format = 'Write only one line: "Answer: " and then the answer.'
    horizon = 10

    def __init__(self, text: str, settings: GraphSettings) -> None:
        graph = read_graph(text)
        self.question = settings.question or graph.question
        if not self.question:
            raise BadInput("There is no question. Add a line 'question: …', or set question.")
        answers = (settings.answer or (graph.answer if not settings.question else "")).split("|")
        self._answers = [answer.strip() for answer in answers if words_of(answer)]
        self.has_judge, self.documents = bool(self._answers), graph.documents
        self.caption = clipped(self.question, 60)
        self._links: dict[str, dict[str, list[str]]] = {}
        for head, relation, tail in dict.fromkeys(graph.triples):
            self._links.setdefault(head, {}).setdefault(relation, []).append(tail)
            self._links.setdefault(tail, {}).setdefault(relation + BACKWARDS, []).append(head)
        self.topics = self._named_in(self.question)
        if not self.topics:
            raise BadInput(
                "The question names no entity of the graph. Spell one as the triples do, such as "
                f"'{clipped(graph.triples[0][0], 40)}'."
            )

    @classmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        return write_graph(rng)

    def entities(self, state: Chain) -> list[str]:
        """Those on the path, in order."""
        actions = (entry.action for entry in state if entry.action.startswith((START, TAKE)))
        return [action.removeprefix(START if action[0] == "s" else TAKE) for action in actions]

    def facts(self, state: Chain) -> list[str]:
        """The triples that the path has crossed, as sentences."""
        path = self.entities(state)
        relations = [e.action.removeprefix(FOLLOW) for e in state if e.action.startswith(FOLLOW)]
        return [
            f"{tail} {r.removesuffix(BACKWARDS)} {head}."
            if BACKWARDS in r
            else f"{head} {r} {tail}."
            for head, r, tail in zip(path, relations, path[1:], strict=False)
        ]

    def _actions(self, state: Chain) -> list[str]:
        path = self.entities(state)
        if not path:
            return [START + entity for entity in self._likeliest(self.topics)]
        links = {
            relation: new
            for relation, tails in self._links.get(path[-1], {}).items()
            if (new := [tail for tail in tails if tail not in path])
        }
        if state[-1].action.startswith(FOLLOW):
            tails = links.get(state[-1].action.removeprefix(FOLLOW), [])
            return [TAKE + tail for tail in self._likeliest(tails)]
        onwards = [FOLLOW + relation for relation in self._likeliest(links)]
        return onwards + ([ANSWER + path[-1]] if len(path) > 1 else [])

    def _likeliest(self, names: Iterable[str]) -> list[str]:
        names, asked = list(names), set(words_of(self.question))
        if len(names) > MAX_CHOICES:
            names.sort(key=lambda name: -len(asked.intersection(words_of(name))))
        return names[:MAX_CHOICES]

    def moves(self, state: Chain) -> list[Move]:
        return [] if self.is_goal(state) else [self.extend(state, a) for a in self._actions(state)]

    def observe(self, state: Chain, action: str) -> str | None:
        return "" if action.startswith(ANSWER) or action in self._actions(state) else None

    def statement(self) -> str:
        return f"Answer this question by walking a knowledge graph: {self.question}"

    def read_moves(self, line: str, state: Chain) -> list[Move]:
        line = plain_line(line).strip(' ."')
        if answer := answer_in(line):
            return [Move(ANSWER + self.entity_meant(answer), None)]
        if not (verb := re.match(f"{START}|{FOLLOW}|{TAKE}", line.lower())):
            return []
        said = name_words(line)
        legal = (action for action in self._actions(state) if name_words(action) == said)
        return [Move(next(legal, verb[0] + line[verb.end() :]), None)]

    def entity_meant(self, answer: str) -> str:
        """Of "It is the Grey Sea", the one entity named that the question does not name itself."""
        named = {e: name_words(e) for e in self._named_in(answer) if e not in self.topics}
        whole = [e for e in named if not any(e != x and holds_name(named[x], e) for x in named)]
        if len(whole) != 1 or len(words_of(answer)) <= 3:
            return answer
        hedges = {"not", "never", "or"}.intersection(name_words(answer)) - {*named[whole[0]]}
        return answer if hedges else whole[0]

    def _named_in(self, text: str) -> list[str]:
        words = name_words(text)
        return [entity for entity in self._links if holds_name(words, entity)]

    def picture(self, state: Chain) -> Picture:
        cards = [Card(clipped(self.question, 400), "plain")]
        for action, _ in state:
            if action.startswith(FOLLOW):
                arrow = "↑" if action.endswith(BACKWARDS) else "↓"
                relation = action.removeprefix(FOLLOW).removesuffix(BACKWARDS)
                cards.append(Card(f"{arrow} {relation}", "tint", 40))
            elif action.startswith(ANSWER):
                cards.append(Card(action, "good"))
            else:
                cards.append(Card(action.removeprefix(START).removeprefix(TAKE), "card", -80))
        return stack(cards)

    def check(self, answer: list[Any]) -> Check:
        last = answer[-1] if answer and isinstance(answer[-1], str) else ""
        if not words_of(last) or last.startswith((START, FOLLOW, TAKE)):
            return Check.broken("It does not end with an answer, such as 'Answer: barley'.")
        given = last.removeprefix(ANSWER)
        if self._is_answer(given):
            return Check(True, True, len(answer), f"The answer, {given}, is right.")
        true = " or ".join(self._answers)
        return Check(True, False, len(answer), f"The answer is {true}, not {clipped(given, 60)}.")

    def _is_answer(self, name: str) -> bool:
        return any(same_name(name, answer) for answer in self._answers)

    def answer_shown(self, shown: Sequence[str]) -> str | None:
        """For the simulated model: the true answer, if these texts give it."""
        texts = list(map(name_words, shown))
        return next((a for a in self._answers if any(holds_name(t, a) for t in texts)), None)

    def hunch(self, state: Chain) -> float:
        """The moves of the shortest path to the answer; all paths look alike if none is known."""
        if self.is_goal(state):
            return self.cost_to_go(state) or 0.0
        if not self._hops:
            return max(1, 4 - len(state))
        if state and not state[-1].action.startswith(FOLLOW):
            return 2 * self._hops.get(self.entities(state)[-1], math.inf) + 1
        return 1 + min((self.hunch(move.state) for move in self.moves(state)), default=math.inf)

    def distance_by_ideas(self, state: Chain) -> float:
        """Unlike the hunch, it knows that a path never returns to an entity."""
        if self.is_goal(state) or not self._hops:
            return self.hunch(state)
        if not state or state[-1].action.startswith(FOLLOW):
            onward = (self.distance_by_ideas(move.state) for move in self.moves(state))
            return 1 + min(onward, default=math.inf)
        *behind, here = self.entities(state) or [""]
        reached = distances(
            [here],
            lambda e: (t for ts in self._links.get(e, {}).values() for t in ts if t not in behind),
        )
        ends = (hops for entity, hops in reached.items() if self._hops.get(entity) == 0)
        return 2 * min(ends, default=math.inf) + 1

    def work_for_truth(self, state: Chain) -> int:
        return len(self._links) * (1 + len(self.moves(state)))

    @cached_property
    def _hops(self) -> dict[str, int]:
        ends = [entity for entity in self._links if self._is_answer(entity)]
        ends = ends or [e for e, texts in self.documents.items() if self.answer_shown(texts)]
        return distances(
            ends, lambda e: (t for tails in self._links.get(e, {}).values() for t in tails)
        )


TASKS = [KnowledgeGraph]
