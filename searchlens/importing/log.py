"""A search that has been read from a file, and how it is stored."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from filelock import FileLock

from engine.record.calls import Call
from engine.record.spec import Display, Spec
from engine.record.steps import Outcome
from searchlens.importing.ending import finish
from searchlens.importing.subject import IMPORTED, Subject
from searchlens.importing.tree_builder import Recording
from searchlens.running.create import model_fields
from searchlens.running.planned import look_up
from storage.database import Database
from storage.listing import ListedRun, listed_runs
from storage.recorder import Recorder
from storage.runs import RunInfo, progress_of

RECORD = re.compile(r"\w+ \S+ of (.+)")
NODE_FIELDS = {"state": "states", "action": "actions", "value": "values", "visits": "visit counts"}


@dataclass
class Log:
    name: str
    subject: Subject
    display: Display
    recorder: Recorder
    outcome: Outcome
    calls: Sequence[Call] = ()
    # If it is more than the subject's task, input and model.
    spec: Spec | None = None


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


def store(database: Database, logs: Sequence[Log], data: bytes) -> list[RunInfo]:
    """All of them, or none. A run that the same `data` gave before is found, and not added."""
    digest, runs, new = hashlib.sha256(data).hexdigest(), [], []
    with FileLock(database.locks / f"importing-{digest[:16]}"):
        for place, log in enumerate(logs):
            spec = log.spec or log.subject.spec(IMPORTED)
            run = look_up(database, digest, place, spec.task, spec.input, spec.models)
            if isinstance(run, str):
                fields = model_fields(spec) | progress_of(log.recorder.tally)
                fields |= msgspec.structs.asdict(log.outcome)
                run = RunInfo(id=run, name=log.name, spec=spec, display=log.display, **fields)
                new.append((run, log))
            runs.append(run)
        with database.writing() as connection:
            for run, log in new:
                log.recorder.store(connection, run, log.calls)
                run.calls, run.tokens = len(log.calls), sum(call.tokens for call in log.calls)
    return runs


def file_of(origin: str | None, name: str) -> str | None:
    """The records of a log are named like "instance 3 of FILE"."""
    named = origin and RECORD.fullmatch(name)
    return named[1] if named else None


def same_log(database: Database, run: RunInfo) -> list[ListedRun]:
    """The records of its file, in their order. If it is no record, none."""
    if not (file := file_of(origin := run.display.origin, run.name)):
        return []
    runs = reversed(listed_runs(database))
    return [each for each in runs if each.origin == origin and file_of(origin, each.name) == file]
