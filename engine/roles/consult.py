"""Asks a role's model about nodes, and records what each reply was read as."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from string import Template
from typing import Any, TypeVar

from engine.models.base import Question, Request
from engine.models.completions import FILTERED, PROMPT_CLIPPED, REFUSED
from engine.node import Node
from engine.record import Reply
from engine.roles.parsing import answer_text
from engine.roles.templates import built_in
from engine.search import Search
from engine.text import clipped

T = TypeVar("T")

CUT_OFF = "lost a last line to the token limit (raise max_reply_tokens)"
NO_TOKEN = "held no token to use (a model that thinks first cannot be asked for just one)"
LOGPROBS = {"logprobs": True}


def situation(search: Search, node: Node) -> str:
    """Where `node` is, and the way to it."""
    lessons = [f"Lesson from an earlier attempt: {lesson}" for lesson in search.reflections]
    actions = node.actions()
    return "\n".join([*lessons, search.task.situation(node.state, actions)])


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
    text = search.prompts.get(template) or built_in(task.prompt_style)[template]
    prompt = Template(text).safe_substitute(
        words,
        rules=task.statement(),
        situation=situation(search, at),
        now=task.describe(at.state) if task.label == "state" else "here",
        noun=task.move_noun,
        last=at.action or "",
    )
    search.templates_used.setdefault(template, prompt)
    settings = search.settings
    usual = {"temperature": settings.temperature, "max_tokens": settings.max_reply_tokens}
    return Request(about.id, prompt, usual | dict(params or {}), question)


def consult(
    search: Search,
    role: str,
    requests: Sequence[Request],
    read: Callable[[str, Request, Reply], T | None],
    show: Callable[[T], str],
) -> list[T | None]:
    """One reading per request; None where the reply could not be read."""
    calls = search.caller.ask(search.model(role), role, list(requests))
    readings = []
    for call, asked in zip(calls, requests, strict=True):
        reading = read(answer_text(call.reply), asked, call.reply)
        if PROMPT_CLIPPED in call.reply.notes:
            search.note_flaw("came from a prompt that the server probably clipped")
        if reading is None:
            one_token = asked.params["max_tokens"] == 1 and call.reply.finish_reason == "length"
            search.note_call(call.id, None, NO_TOKEN if one_token else fault_of(call.reply))
        else:
            cut_off = call.reply.finish_reason == "length" and asked.params["max_tokens"] > 1
            search.note_call(call.id, show(reading), CUT_OFF if cut_off else None)
        readings.append(reading)
    return readings


def consult_or_recall(
    search: Search,
    role: str,
    requests: Sequence[Request],
    read: Callable[[str, Request, Reply], T | None],
    show: Callable[[T], str],
) -> list[T | None]:
    """As `consult`. With `state_cache` on, a new way to a state makes no new question."""
    if getattr(search.settings, "state_cache", "off") == "off":
        return consult(search, role, requests, read, show)
    samples: Counter[Any] = Counter()
    keys = []
    for asked in requests:
        about = asked.question
        question = search.model(role), about.kind, about.state, about.action, about.count
        samples[question, asked.node] += 1
        keys.append((question, about.tried, samples[question, asked.node]))
    new: dict[Any, Request] = {}
    for key, asked in zip(keys, requests, strict=True):
        if search.cached.get(key) is None:
            new.setdefault(key, asked)
    search.cached |= zip(new, consult(search, role, list(new.values()), read, show), strict=True)
    search.note_recalled(len(requests) - len(new))
    return [search.cached[key] for key in keys]


def read_sentence(text: str, asked: Request, reply: Reply) -> str | None:
    """Free text is of use even if it was cut short."""
    if not text and reply.finish_reason == "length" and "<think>" not in reply.text:
        text = reply.text
    return clipped(text, 300) or None


def fault_of(reply: Reply) -> str:
    if any(note.startswith((REFUSED, FILTERED)) for note in reply.notes):
        return "met a refusal or a content filter"
    if reply.finish_reason == "length":
        return "ran into the token limit before the answer (raise max_reply_tokens)"
    if not answer_text(reply):
        return "held only reasoning" if reply.reasoning or reply.text.strip() else "came back empty"
    return "could not be parsed"


def in_groups(items: list[T], size: int) -> list[list[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
