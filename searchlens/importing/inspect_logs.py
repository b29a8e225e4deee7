"""The logs of Inspect evaluations: .eval archives, and the same as JSON."""

import io
import sys
import zlib
from typing import Any

from engine.errors import BadInput
from engine.record.calls import Reply
from engine.text import decode
from searchlens.dialects import Dialogue
from searchlens.dialects.messages import text_in, thoughts_in, turn_of
from searchlens.importing.attempts import Attempt, logs_of
from searchlens.importing.calls import tokens_in
from searchlens.importing.documents import Document, read_json
from searchlens.importing.limits import MAX_LOG_BYTES, Allowance, over_limit
from searchlens.importing.log import Log
from searchlens.importing.subject import Given
from searchlens.importing.transcripts import VERDICTS, dialogues_in, last_words
from searchlens.importing.values import key_of

# Inspect compresses with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

Json = dict[str, Any]
ZIP, ATTACHMENT = b"PK\x03\x04", "attachment://"
# Inspect's own letters, for correct, incorrect and no answer.
SCORES = VERDICTS | {"c": True, "i": False, "n": False}


def read_archive(data: bytes, name: str) -> Document:
    """As the JSON form has it."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = {part.filename: part for part in archive.infolist()}
            parts = {n: x for n, x in parts.items() if n.startswith("samples/") and x.file_size}
            if sum(part.file_size for part in parts.values()) > MAX_LOG_BYTES:
                raise over_limit(name, f"{MAX_LOG_BYTES // 10**6} MB for another program's log")
            texts = {f"{name}, {part}": archive.read(part) for part in parts}
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError, ValueError):
        raise BadInput(f"{name} is a damaged or locked archive. Copy it again.") from None
    if not texts:
        raise BadInput(
            f"{name} is an archive, but not an Inspect log with samples. Unpack it, and import a "
            "log; save a spreadsheet as CSV."
        )
    samples = [read_json(decode(x, part, MAX_LOG_BYTES), part).value for part, x in texts.items()]
    return Document(name, {"eval": {}, "samples": samples}, lambda place: 1)


def is_inspect(value: Any) -> bool:
    return isinstance(value, dict) and "eval" in value and ("samples" in value or "plan" in value)


def read_inspect(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    try:
        samples = sorted(document.value.get("samples") or [], key=_order)
        attempts = [_attempt(sample, allowance) for sample in samples]
    except (TypeError, AttributeError, LookupError, ValueError):
        problem = "a sample is not as Inspect writes it. Copy the log again."
        raise BadInput(f"In {document.name}, {problem}") from None
    if not (
        logs := logs_of(attempts, document.name, "an Inspect log", "Inspect", given, allowance)
    ):
        raise BadInput(f"{document.name} has no sample with a reply. Run it with samples logged.")
    return logs


def _order(sample: Json) -> tuple[int, str, int]:
    id = str(sample["id"])
    return len(id) * id.isdecimal(), id, int(sample.get("epoch", 1))


def _resolved(value: Any, attachments: Json) -> Any:
    if isinstance(value, dict):
        return {name: _resolved(part, attachments) for name, part in value.items()}
    if isinstance(value, list):
        return [_resolved(part, attachments) for part in value]
    is_link = isinstance(value, str) and value.startswith(ATTACHMENT)
    return attachments.get(value.removeprefix(ATTACHMENT), value) if is_link else value


def _attempt(sample: Json, allowance: Allowance) -> Attempt:
    attachments, attempt = sample.get("attachments") or {}, Attempt([], key_of(sample["id"]))
    # Newer logs hold each message once, and name stretches of that list.
    pool = (sample.get("events_data") or {}).get("messages") or sample.get("message_pool") or []
    calls = attempt.dialogues
    for event in sample.get("events") or []:
        if event.get("type") in ("scorer", "scorers"):
            calls = attempt.scoring
        if event.get("event") == "model" and not event.get("error") and event["output"]["choices"]:
            pooled = [
                each for start, end in event.get("input_refs") or [] for each in pool[start:end]
            ]
            asked, output = _resolved([pooled or event["input"], event["output"]], attachments)
            calls.append(_dialogue(event["model"], asked, output))
    messages = _resolved(sample.get("messages") or [], attachments)
    attempt.dialogues = attempt.dialogues or [*dialogues_in(messages, "", allowance)]
    attempt.last_words = last_words(messages)
    scores = {name: score.get("value") for name, score in (sample.get("scores") or {}).items()}
    attempt.fields = {name: str(value) for name, value in scores.items()}
    if target := text_in(sample.get("target")):
        attempt.fields["target"] = target
    verdicts = {SCORES.get((key_of(value) or "").lower()) for value in scores.values()}
    attempt.solved = verdicts.pop() if len(verdicts) == 1 else None
    return attempt


def _dialogue(model: str, asked: list[Any], output: Json) -> Dialogue:
    replies = [
        Reply(
            text_in(choice["message"]),
            "length" if choice.get("stop_reason") in ("max_tokens", "model_length") else None,
            thoughts_in(choice["message"]),
        )
        for choice in output["choices"]
    ]
    usage = output.get("usage") or {}
    replies[0].prompt_tokens = tokens_in(usage.get("input_tokens"))
    replies[0].reply_tokens = tokens_in(usage.get("output_tokens"))
    return Dialogue(str(model), [*map(turn_of, asked)], replies)
