"""Questions answered by searching pages and looking words up in them, as in ReAct."""

import json
import math
import re
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import Annotated, Any, ClassVar

from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.errors import BadInput
from engine.tasks.base import Check
from engine.tasks.chain import ANSWER, Chain, ChainTask, final_answer
from engine.tasks.parsing.data_sets import MAX_BYTES
from engine.tasks.parsing.records import Record, looks_like_json, pick_record
from engine.tasks.parsing.replies import answer_in, plain_line
from engine.tasks.question import Question, check_of
from engine.tasks.question.graders import Mark, for_voting, grader_for, mark
from engine.tasks.question.reader import Problem
from engine.tasks.wiki_qa.library import Library, Page
from engine.tasks.wiki_qa.reader import documents_in, read_documents, read_inquiry, record_of_text
from engine.tasks.wiki_qa.route import route_to_answer
from engine.tasks.wiki_qa.samples import write_inquiry
from engine.text import MAX_INPUT_BYTES, clipped

SEARCH, LOOKUP = "search", "lookup"
NO_ANSWER = "none; a simulated model cannot read the pages"
# The fields of a record that do not hold for another question.
OF_A_QUESTION = ("_id", "id", "answers", "supporting_facts")
VERB = "(search|look ?up|finish) ?"
CALL = re.compile(rf"(?i)\b{VERB}\[([^\[\]]*)\]|^{VERB}(?:\((.*)\)\.?|:(.*))$")


class WikiSettings(Settings):
    record: Annotated[
        str | None, about("Which question of a file: its id, or else its number from 1.")
    ] = None
    documents: Annotated[
        str | None, about("A file or a folder of pages, in place of those of the input.")
    ] = None
    question: Annotated[str | None, about("The question, in place of that of the input.")] = None
    answer: Annotated[
        str | None,
        about("The correct answer, for the grader. Separate several accepted answers with |."),
    ] = None


def _record(text: str, settings: WikiSettings) -> Record:
    if looks_like_json(text):
        record = pick_record(text, settings.record, ids=("_id", "id"))
    elif settings.record:
        raise BadInput("The input is one question, so it has no records. Leave record empty.")
    else:
        record = record_of_text(text)
    if settings.documents:
        record |= {"context": documents_in(settings.documents)}
    if settings.question:
        kept = {name: value for name, value in record.items() if name not in OF_A_QUESTION}
        return kept | {"question": settings.question, "answer": settings.answer}
    return record | ({"answer": settings.answer} if settings.answer else {})


def _parts(action: str) -> tuple[str, str]:
    verb, _, rest = action.partition("[")
    return (verb, rest[:-1]) if verb in (SEARCH, LOOKUP) and rest.endswith("]") else ("", "")


class WikiQuestion(ChainTask):
    name = "wiki-qa"
    title = "Question over documents"
    position = 13
    family = "Reasoning with tools"
    input_help = (
        "A HotpotQA record with its context. Or lines 'question: …' and 'answer: …', and then "
        "pages, each under a line '# Title'."
    )
    example = write_inquiry(Random(1))
    settings = WikiSettings
    file_settings: ClassVar = {"documents": read_documents}
    max_input_bytes = MAX_BYTES
    move_format = "Write a step as search[…], lookup[…] or finish[…]."
    plan_format = 'No page will be shown before you end. End with a line "finish[ANSWER]".'
    answer_format = 'Write only one line: "finish[ANSWER]".'
    last_call = "This is the last step, so it must be finish[ANSWER].\n"
    observation_parts: ClassVar = {"": "What would the page show? Write one or two sentences."}
    horizon = 7
    reports_answers = True

    def __init__(self, text: str, settings: WikiSettings) -> None:
        self._inquiry = inquiry = read_inquiry(_record(text, settings))
        self.library, self.question = Library(inquiry.pages), inquiry.question
        self.caption, self.problem_id = clipped(self.question, 60), inquiry.id
        self.has_judge, self.gold = bool(inquiry.answers), next(iter(inquiry.answers), None)
        self._problem = Problem(inquiry.id, self.question, "", [], inquiry.answers)

    @classmethod
    def text_of_file(cls, data: bytes, name: str) -> str:
        return Question.text_of_file(data, name)

    @classmethod
    def excerpt(cls, text: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """One question with its pages, so that the run needs no file."""
        if settings["documents"] or looks_like_json(text):
            text = json.dumps(_record(text, WikiSettings(**settings)), ensure_ascii=False)
            settings = dict.fromkeys(settings)
        if len(text) > MAX_INPUT_BYTES:
            raise BadInput("The pages are over the limit of 10 MB together. Use fewer.")
        return text, settings

    @classmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        return write_inquiry(rng)

    def statement(self) -> str:
        return (
            "Answer a question by searching a collection of pages. There are three steps:\n"
            "search[TITLE] shows the start of the page with that title, or lists similar titles.\n"
            "lookup[WORD] shows the next sentence of the open page that has that word.\n"
            "finish[ANSWER] gives the answer, in as few words as possible.\n"
            f"Question: {self.question}"
        )

    def awaits(self, action: str) -> bool:
        return not action.startswith(ANSWER)

    def _reading(self, state: Chain) -> tuple[Page | None, list[str]]:
        """The open page, and the words looked up in it. A search that fails leaves it open."""
        page, looked_up = None, list[str]()
        for verb, argument in (_parts(entry.action) for entry in state):
            if verb == SEARCH and (found := self.library.find(argument)):
                page, looked_up = found, []
            elif verb == LOOKUP:
                looked_up.append(argument.casefold())
        return page, looked_up

    def observe(self, state: Chain, action: str) -> str | None:
        verb, argument = _parts(action)
        if not argument:
            return "" if action.startswith(ANSWER) else None
        if verb == SEARCH:
            return self.library.on_search(argument)
        page, looked_up = self._reading(state)
        if not page:
            return "No page is open. Search for one first."
        return page.on_lookup(argument, looked_up.count(argument.casefold()))

    def read_moves(self, line: str, state: Chain) -> list[Move]:
        line = plain_line(line)
        if not (call := CALL.search(line)):
            return [Move(ANSWER + answer, None)] if (answer := answer_in(line)) else []
        verb = (call[1] or call[3]).lower().replace(" ", "")
        argument = clipped((call[2] or call[4] or call[5] or "").strip(" \"'“”"), 300)
        # A model may repeat the form that the prompt shows.
        if argument in ("", "…", "...", "TITLE", "WORD", "ANSWER"):
            return []
        if verb == "finish":
            return [Move(ANSWER + argument, None)]
        page = self.library.find(argument) if verb == SEARCH else None
        return [Move(f"{verb}[{page.title if page else argument}]", None)]

    def answer_of(self, moves: Sequence[Move]) -> str:
        return for_voting(answer, self._problem) if (answer := final_answer(moves)) else ""

    def _mark(self, given: str) -> Mark:
        is_yes_or_no = grader_for(self._problem) == "yes-no"
        return mark("yes-no" if is_yes_or_no else "text", given, self._problem)

    def check(self, answer: list[Any]) -> Check:
        last = str(answer[-1]) if answer else ""
        moves = [Move(last, None)] if last.startswith(ANSWER) else self.read_moves(last, ())
        if not (given := final_answer(moves)):
            return Check.broken("It does not end with an answer, such as 'Answer: barley'.")
        return check_of(self._mark(given), given, self.gold, len(answer))

    def cost_to_go(self, state: Chain) -> float | None:
        if not (self.has_judge and self.is_goal(state)):
            return None
        correct = self._mark(state[-1].action.removeprefix(ANSWER)).correct
        return None if correct is None else 0.0 if correct else math.inf

    # The simulated model knows the answer only when it has read the pages that lead to it.

    @cached_property
    def _route(self) -> list[tuple[Page, str]]:
        return route_to_answer(self._inquiry, self.library)

    def _still_needed(self, state: Chain) -> list[str]:
        done, page = set[tuple[str, str]](), None
        for verb, argument in (_parts(entry.action) for entry in state):
            page = (self.library.find(argument) if verb == SEARCH else None) or page
            done.add((page.title if page else "", argument if verb == LOOKUP else ""))
        left = [(each, word) for each, word in self._route if (each.title, word) not in done]
        actions = []
        for each, word in sorted(left, key=lambda need: need[0] is not page):
            actions += [] if each is page else [f"{SEARCH}[{each.title}]"]
            actions += [f"{LOOKUP}[{word}]"] if word else []
        return actions

    def ideas(self, state: Chain) -> list[Move]:
        if self.is_goal(state):
            return []
        tried = {entry.action for entry in state}
        others = [f"{SEARCH}[{page.title}]" for page in self.library.pages[:10]]
        needed = self._still_needed(state)
        asides = [action for action in others if action not in tried and action not in needed][:2]
        actions = needed[:1] or [ANSWER + (self.gold or NO_ANSWER)]
        actions += asides if len(state) < self.horizon else []
        if state and self.gold:
            actions.append(ANSWER + {"yes": "no", "no": "yes"}.get(self.gold, "a simulated guess"))
        return [move for action in actions if (move := self.apply(state, action))]

    def hunch(self, state: Chain) -> float:
        if self.is_goal(state):
            return self.cost_to_go(state) or 0.0
        return len(self._still_needed(state)) + 1


TASKS = [WikiQuestion]
