"""Chat transcripts, with any tool calls: lists of messages, alone or in records of attempts."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from engine.record.calls import Reply
from searchlens.dialects import Dialogue
from searchlens.dialects.messages import Turn, text_in, thoughts_in, turn_of
from searchlens.importing.attempts import Attempt, logs_of
from searchlens.importing.calls import tokens_in
from searchlens.importing.documents import Document
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log
from searchlens.importing.subject import Given
from searchlens.importing.values import key_of

MESSAGES = ("messages", "traj", "trajectory", "conversation", "conversations", "history")
PROBLEM = ("task_id", "problem_id", "question_id", "instance_id", "sample_id")
VERDICT = ("success", "solved", "correct", "is_correct", "passed", "resolved", "reward")
VERDICTS = {"true": True, "1": True, "false": False, "0": False}


def _lowered(fields: Any) -> Any:
    return {name.lower(): x for name, x in fields.items()} if isinstance(fields, dict) else fields


def _is_conversation(value: Any) -> bool:
    is_listed = isinstance(value, list) and value and isinstance(value[0], dict)
    names = (
        {n for x in value[:3] if isinstance(x, dict) for n in _lowered(x)} if is_listed else set()
    )
    return bool(names & {"role", "from"} and names & {"content", "value", "parts"})


def _record(value: Any) -> dict[str, Any] | None:
    """With its messages under that name."""
    if _is_conversation(value):
        return {"messages": value}
    fields = _lowered(value) if isinstance(value, dict) else {}
    found = next(filter(_is_conversation, map(fields.get, MESSAGES)), None)
    return fields | {"messages": found} if found else None


def _records(value: Any) -> list[Any]:
    return value if isinstance(value, list) and not _is_conversation(value) else [value]


def is_transcript(value: Any) -> bool:
    return any(map(_record, _records(value)[:20]))


def read_transcripts(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    attempts, records = [], _records(document.value)
    for place, value in enumerate(records):
        where = [place] if records is document.value else []
        record = _record(value)
        if not (record and (attempt := _attempt(record, allowance)).dialogues):
            problem = "this attempt has no message from the assistant. Remove it, or log it again."
            raise document.fault(where, problem)
        attempts.append(attempt)
    about = (document.name, "a chat transcript", "Transcript")
    return logs_of(attempts, *about, given, allowance, is_inferred=False)


def _attempt(record: dict[str, Any], allowance: Allowance) -> Attempt:
    messages = [_lowered(message) for message in record["messages"]]
    if system := text_in(record.get("system")):
        messages.insert(0, {"role": "system", "content": system})
    model = record.get("model") if isinstance(record.get("model"), str) else ""
    attempt = Attempt([*dialogues_in(messages, model or "", allowance)])
    attempt.last_words = last_words(messages)
    attempt.problem = next(filter(None, (key_of(record.get(name)) for name in PROBLEM)), None)
    if name := next((name for name in VERDICT if record.get(name) is not None), None):
        attempt.fields[name] = str(record[name])
        attempt.solved = VERDICTS.get((key_of(record[name]) or "").lower())
    if attempt.dialogues and not any(d.replies[0].reply_tokens for d in attempt.dialogues):
        _count(attempt.dialogues[-1].replies[0], record.get("usage"))
    return attempt


def last_words(messages: list[Any]) -> str:
    turns = [*map(turn_of, messages)]
    last = max((n for n, turn in enumerate(turns) if turn.role == "assistant"), default=0)
    return "\n".join(turn.text for turn in turns[last + 1 :])


def dialogues_in(messages: list[Any], model: str, allowance: Allowance) -> Iterator[Dialogue]:
    """A call for each time that the assistant spoke. Its prompt is all that came before."""
    before: list[Turn] = []
    size = total = 0
    for role, group in groupby(messages, lambda message: turn_of(message).role):
        own = list(group)
        turns = [turn for turn in map(turn_of, own) if turn.text]
        if role == "assistant" and turns:
            allowance.expect("characters of prompts", total := total + size)
            reply = Reply("\n".join(turn.text for turn in turns), reasoning=thoughts_in(own))
            _count(reply, own[-1].get("usage"))
            yield Dialogue(str(own[-1].get("model") or model), before.copy(), [reply])
        before += turns
        size += sum(len(turn.text) + 10 for turn in turns)


def _count(reply: Reply, usage: Any) -> None:
    if isinstance(usage, dict):
        reply.prompt_tokens = tokens_in(usage.get("prompt_tokens", usage.get("input_tokens")))
        reply.reply_tokens = tokens_in(usage.get("completion_tokens", usage.get("output_tokens")))
