"""Asks a role's model about nodes, and records what each reply was read as."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from string import Template
from typing import Any, TypeVar

from engine.core.model import Question, Request, is_real
from engine.core.node import Node
from engine.core.params import TOKEN_LIMITS, params_for
from engine.core.search import Search
from engine.core.task import Move
from engine.models.openai.completions import FILTERED, PROMPT_CLIPPED, REFUSED
from engine.record.calls import Call, Reply
from engine.record.steps import Reading
from engine.roles.parsing import answer_text
from engine.roles.templates import built_in
from engine.sentences.steps import Flaw
from engine.text import clipped

T = TypeVar("T")

LOGPROBS = {"logprobs": True}


class Reflections(list[str]):
    """Lessons from failed attempts, which later prompts repeat."""


class FirstPrompts(dict[str, str]):
    """Each template that has been used, with the first prompt made from it."""


class StateCache(dict[Any, Any]):
    """What replies were read as, by question."""


def situation(search: Search, node: Node) -> str:
    """Where `node` is, and the way to it."""
    lessons = [f"Lesson from an earlier attempt: {lesson}" for lesson in search.own(Reflections)]
    return "\n".join([*lessons, search.task.situation(node.state, node.actions())])


def about_state(search: Search, kind: str, node: Node) -> Question:
    return Question(kind, node.state, node.spent - search.root.spent, origin=search.root.state)


def request(
    search: Search,
    about: Node,
    at: Node,
    template: str,
    question: Question,
    params: Mapping[str, Any] | None = None,
    **words: Any,
) -> Request:
    """A request whose prompt describes `at`, filed under the node `about`."""
    task = search.task
    text = search.spec.templates.get(template) or built_in(task.prompt_style)[template]
    where = situation(search, at)
    prompt = Template(text if where else text.replace("$situation\n\n", "")).safe_substitute(
        words,
        rules=task.statement(),
        situation=where,
        now=task.describe(at.state) if task.label == "state" else "here",
        noun=task.move_noun,
        last=at.action or "",
    )
    search.own(FirstPrompts).setdefault(template, prompt)
    if task is not search.posed:
        question = replace(question, task=task)
    return Request(about.id, prompt, sampling(search) | dict(params or {}), question)


def sampling(search: Search) -> dict[str, Any]:
    settings = search.settings
    return {"temperature": settings.temperature, "max_tokens": settings.max_reply_tokens}


def send(search: Search, role: str, requests: Sequence[Request]) -> list[Call]:
    """To the role's model, with the user's parameters over ours."""
    settings, model = search.settings, search.model(role)
    given = {"system": settings.system_prompt} if settings.system_prompt else {}
    given |= params_for(role, settings.request_params)

    def completed(params: dict[str, Any]) -> dict[str, Any]:
        # A reward model takes none of the parameters for writing.
        if "reward" in params:
            return params
        params = params | given | ({"max_tokens": 1} if params["max_tokens"] == 1 else {})
        if params["max_tokens"] is None and not is_real(model):
            params["max_tokens"] = settings.simulated_reply_tokens
        elif params["max_tokens"] is None or params.keys() & TOKEN_LIMITS:
            del params["max_tokens"]
        return params

    return search.caller.ask(
        model, role, [replace(r, params=completed(r.params)) for r in requests]
    )


def as_data(read: Any) -> Reading:
    """For the analysis, which may not depend on how a reading is worded."""
    if isinstance(read, list) and all(isinstance(move, Move) for move in read):
        return Reading(moves=[move.action for move in read])
    return Reading(value=float(read)) if isinstance(read, int | float) else Reading()


def consult(
    search: Search,
    role: str,
    requests: Sequence[Request],
    read: Callable[[str, Request, Reply], T | None],
    show: Callable[[T], str],
    data: Callable[[T], Reading] = as_data,
) -> list[T | None]:
    """One reading per request; None where the reply could not be read."""
    calls, draft = send(search, role, requests), search.draft
    readings = []
    for call, asked in zip(calls, requests, strict=True):
        readings.append(reading := read(answer_text(call.reply), asked, call.reply))
        cut_off, one_token = (
            call.reply.finish_reason == "length",
            call.params.get("max_tokens") == 1,
        )
        if PROMPT_CLIPPED in call.reply.notes:
            draft.note_flaw(Flaw.CLIPPED)
        if reading is None:
            draft.note_call(call.id, None)
            draft.note_flaw(Flaw.NO_TOKEN if cut_off and one_token else flaw_of(call.reply))
        else:
            draft.note_call(call.id, show(reading), data(reading))
            if cut_off and not one_token:
                draft.note_flaw(Flaw.CUT_OFF)
        if role == "transition":
            draft.why.parsed[-1].after = asked.question.action
    return readings


def consult_or_recall(
    search: Search,
    role: str,
    requests: Sequence[Request],
    read: Callable[[str, Request, Reply], T | None],
    show: Callable[[T], str],
    data: Callable[[T], Reading] = as_data,
) -> list[T | None]:
    """As `consult`. With `state_cache` on, a new way to a state makes no new question."""
    if not search.settings.caches_by_state():
        return consult(search, role, requests, read, show, data)
    samples: Counter[Any] = Counter()
    keys, cached = [], search.own(StateCache)
    for asked in requests:
        about = asked.question
        question = search.model(role), about.kind, about.state, about.action, about.count
        samples[question, asked.node] += 1
        keys.append((question, about.tried, samples[question, asked.node]))
    new: dict[Any, Request] = {}
    for key, asked in zip(keys, requests, strict=True):
        if cached.get(key) is None:
            new.setdefault(key, asked)
    cached |= zip(new, consult(search, role, list(new.values()), read, show, data), strict=True)
    search.draft.recalled += len(requests) - len(new)
    return [cached[key] for key in keys]


def read_sentence(text: str, asked: Request, reply: Reply) -> str | None:
    """Free text is of use even if it was cut short."""
    if not text and reply.finish_reason == "length" and "<think>" not in reply.text:
        text = reply.text
    return clipped(text, 300) or None


def flaw_of(reply: Reply) -> Flaw:
    """Why a reply could not be read."""
    if any(note.startswith((REFUSED, FILTERED)) for note in reply.notes):
        return Flaw.REFUSAL
    if reply.finish_reason == "length":
        return Flaw.TOKEN_LIMIT
    if not answer_text(reply):
        return Flaw.ONLY_REASONING if reply.reasoning or reply.text.strip() else Flaw.EMPTY
    return Flaw.UNPARSED


def in_groups(items: list[T], size: int) -> list[list[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
