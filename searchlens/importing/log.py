"""A search that has been read from a file, and how it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from engine.record.calls import Call
from engine.record.spec import Display
from engine.record.steps import Outcome
from searchlens.importing.ending import finish
from searchlens.importing.subject import IMPORTED, Subject
from searchlens.importing.tree_builder import Recording
from searchlens.running.create import model_fields
from storage.database import Database
from storage.recorder import Recorder
from storage.runs import RunInfo, progress_of

NODE_FIELDS = {"state": "states", "action": "actions", "value": "values", "visits": "visit counts"}


@dataclass
class Log:
    name: str
    subject: Subject
    display: Display
    recorder: Recorder
    outcome: Outcome
    calls: Sequence[Call] = ()


def shown_fields(recording: Recording, lacks: Sequence[str]) -> dict[str, Any]:
    """The part of a `Display` that follows from what the nodes hold."""
    missing = [noun for field, noun in NODE_FIELDS.items() if not recording.has(field)]
    fields: dict[str, Any] = {"lacks": [*lacks, *missing]}
    return fields | ({"value_name": None, "order": "shallowest"} if "values" in missing else {})


def finished_log(
    name: str,
    subject: Subject,
    recording: Recording,
    origin: str,
    title: str,
    lacks: Sequence[str] = (),
    remark: str = "",
    calls: Sequence[Call] = (),
    **display: Any,
) -> Log:
    outcome = finish(recording, subject.task, remark)
    display |= shown_fields(recording, lacks if calls else ["prompts", *lacks])
    shown = subject.display(origin, title, name, **display)
    return Log(name, subject, shown, recording.pack(), outcome, calls)


def store(database: Database, logs: Sequence[Log]) -> list[RunInfo]:
    """All of them, or none."""
    prepared = []
    for log in logs:
        spec, recorder = log.subject.spec(IMPORTED), log.recorder
        fields = model_fields(spec) | progress_of(recorder.tally)
        fields |= msgspec.structs.asdict(log.outcome)
        prepared.append(RunInfo(name=log.name, spec=spec, display=log.display, **fields))
    with database.writing() as connection:
        for run, log in zip(prepared, logs, strict=True):
            log.recorder.store(connection, run, log.calls)
            run.calls, run.tokens = len(log.calls), sum(call.tokens for call in log.calls)
    return prepared
