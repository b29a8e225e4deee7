"""A whole run as one JSON file, and back."""

import json
import math
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Raw, Struct

from engine.core.model import canonical_model
from engine.defaults.corrections import judge_corrected_since
from engine.defaults.first_release import completed
from engine.errors import BadInput
from engine.methods.autohd.trials import EVOLUTION, TEST, VALIDATION
from engine.record.calls import Call
from engine.record.spec import Bookmark, Display, Spec
from engine.record.steps import Change, Grade, Step, Tally, pack
from engine.runner.specs import load_task, refusal_of
from engine.strict_json import dumps, in_pieces
from engine.tasks import all_tasks
from searchlens.running.create import model_fields
from storage import history
from storage.database import Database
from storage.recorder import Recorder
from storage.runs import RunInfo, progress_of

FORMAT, VERSION = "searchlens-run", 1
DOUBT = " An earlier release gave this verdict, and the current grader does not confirm it."
MAX_IMPORT_BYTES = 500_000_000
# A program's own test may call these solved. Their message says so, and they hold no solution.
OWN_VERDICTS = ("traced", "recorded")


class RunFile(Struct, kw_only=True):
    """Base URLs stay behind: a file from a stranger must not choose where a key is sent."""

    format: str = FORMAT
    version: int = VERSION
    simulated: bool
    name: str
    notes: str
    created_at: str
    status: Literal["solved", "failed", "finished", "budget", "paused", "interrupted", "error"]
    message: str
    solution: list[Any] | None
    cost: float | None
    digest: str
    spec: Spec
    display: Display
    # As text, so that a long run's steps can be read one at a time.
    steps: list[Raw]
    calls: list[Call]
    bookmarks: list[Bookmark] = []
    grade: Grade | None = None


CARRIED = (
    "name",
    "notes",
    "created_at",
    "status",
    "message",
    "solution",
    "cost",
    "spec",
    "display",
    "bookmarks",
    "grade",
)


def export_json(database: Database, run: RunInfo) -> str:
    file = RunFile(
        simulated=run.simulated,
        digest=run.digest,
        steps=[],
        calls=history.read_calls(database, run.id, run.steps + 1),
        **{name: getattr(run, name) for name in CARRIED},
    )
    if run.status == "running":
        file.status = "paused"
    steps = history.stream_steps(database, run.id, 0, run.steps)
    return "".join(in_pieces(msgspec.structs.asdict(file) | {"steps": steps}))


def import_json(database: Database, text: str | bytes, source: str, run_id: str = "") -> RunInfo:
    """Stores the run under a new id, standing alone; or stores nothing."""
    try:
        file, recorder = _parse(text, source), Recorder()
        _check_tree(_record(file, recorder))
        _check(file, recorder.tally)
    except json.JSONDecodeError as error:
        raise BadInput(
            f"{source} is not JSON, or is cut off: {error.msg} at line {error.lineno}, column "
            f"{error.colno}. Import a file written by `searchlens export`."
        ) from None
    except (msgspec.MsgspecError, ValueError, OverflowError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
        raise BadInput(f"{source} is damaged: {cause}. Export the run again.") from None
    fields = {name: getattr(file, name) for name in CARRIED}
    fields["spec"] = completed(file.spec)
    run = RunInfo(**fields, **model_fields(file.spec), **progress_of(recorder.tally))
    run.id = run_id or run.id
    run.simulated |= any(call.model.startswith("sim:") for call in file.calls)
    with database.writing() as connection:
        recorder.store(connection, run, file.calls)
    return run


def _parse(text: str | bytes, source: str) -> RunFile:
    try:
        parts = msgspec.json.decode(text, type=dict[str, Raw])
    except msgspec.ValidationError:
        parts = {}
    except msgspec.DecodeError:
        # Python's parser accepts the NaN that Python writes, and its errors name the line.
        parts = msgspec.json.decode(dumps(json.loads(text)), type=dict[str, Raw])
    data = {name: _plain(part) for name, part in parts.items() if name != "steps"}
    if data.get("format") != FORMAT:
        raise BadInput(
            f"{source} is not a SearchLens run. Import a file written by `searchlens export`."
        )
    if str(data.get("version")) != str(VERSION):
        raise BadInput(
            f"{source} is in format {str(data.get('version'))[:20]}, and this SearchLens reads "
            f"format {VERSION}. Upgrade SearchLens to open it."
        )
    if "steps" in parts:
        data["steps"] = msgspec.json.decode(parts["steps"], type=list[Raw])
    return msgspec.convert(data, RunFile, strict=False)


def _small_int(digits: str) -> int:
    if len(digits) > 17 or abs(int(digits)) >= 2**53:
        raise ValueError(f"the number {digits[:20]}… is too large")
    return int(digits)


_decoder = json.JSONDecoder(parse_int=_small_int)


def _plain(part: Raw) -> Any:
    return _decoder.decode(str(part, "utf-8"))


def _record(file: RunFile, recorder: Recorder) -> Iterator[Change]:
    """Moves the steps from the file to the recorder, and checks each on its own."""
    steps, file.steps = file.steps, []
    calls, has_heuristics = {call.id for call in file.calls}, False
    for number, text in enumerate(steps):
        try:
            step = msgspec.convert(_plain(text), Step, strict=False)
        except msgspec.ValidationError as error:
            raise ValueError(f"in step {number}, {error}") from None
        change, why = step.change, step.why
        odds = change.belief.distribution.values() if change.belief else [1]
        if not (all(p >= 0 for p in odds) and abs(sum(odds) - 1) < 1e-6):
            raise ValueError(f"the belief of step {number} is not a probability distribution")
        if why.says is not None or any(isinstance(x, dict) for r in why.rows for x in r.cells):
            raise ValueError("a step's explanation is not in words")
        if len(calls) < len(file.calls) or not calls.issuperset(change.calls):
            raise ValueError("some of its calls are missing or repeated")
        has_heuristics |= bool(change.heuristics)
        recorder.add(step)
        yield change
    # Other runs replay without their task, but heuristics are shown against its true costs.
    if has_heuristics and file.spec.task in all_tasks() and not file.display.evolution:
        load_task(file.spec)


def _check(file: RunFile, tally: Tally) -> None:
    pack(file)  # refuses text that cannot be stored
    datetime.fromisoformat(file.created_at)
    casts = [
        file.spec.models,
        *(getattr(e, "models", file.spec.models) for e in file.spec.interventions),
    ]
    if any("default" not in models for models in casts):
        raise ValueError("it names no default model")
    # Another program's model has whatever name its log gave, and is never called.
    for name in {name for models in casts for name in models.values()}:
        if not file.display.origin and canonical_model(name) != name:
            raise ValueError(f"'{name}' is not how a model is recorded")
    if file.display.evolution != (file.spec.method == EVOLUTION) or (
        file.display.evolution
        and not (file.spec.instances.get(VALIDATION) and TEST in file.spec.instances)
    ):
        raise ValueError("it is only in part an evolution")
    if file.display.label not in ("state", "action"):
        raise ValueError("its nodes are labelled by neither state nor action")
    _check_calls(file.calls)
    if not tally.nodes or tally.digest != file.digest:
        raise ValueError("its steps do not match its digest")
    if any(not 0 <= mark.step <= tally.steps for mark in file.bookmarks):
        raise ValueError("a bookmark is at a step that it does not have")
    if any(not 0 <= (mark.node or 0) < tally.nodes for mark in file.bookmarks):
        raise ValueError("a bookmark is at a node that it does not have")
    task = all_tasks().get(file.spec.task)
    # Judging a program means running it, and an import runs no code.
    is_own_verdict = file.spec.method in OWN_VERDICTS and file.solution is None
    if file.status == "solved" and task and not (task.judge_runs_code or is_own_verdict):
        _check_solution(file)


def _check_solution(file: RunFile) -> None:
    """A verdict from before the task's judge was corrected is kept, with a warning."""
    spec = completed(file.spec)
    was_corrected = judge_corrected_since(spec)
    refusal = refusal_of(spec) if was_corrected else ""
    task = None if refusal else load_task(spec)
    if not (task and (task.judge_runs_code or task.check(file.solution or []).correct)):
        if not was_corrected:
            raise ValueError("it claims a solution that the grader rejects")
        file.message = f"{file.message.removesuffix(DOUBT)}{DOUBT}"


def _check_calls(calls: list[Call]) -> None:
    """The database holds no NaN and no huge integer, and one in quotes gets past `_small_int`."""
    tokens = 0
    for call in calls:
        reply = call.reply
        tokens += abs(reply.prompt_tokens) + abs(reply.reply_tokens)
        counts = (call.id, call.step, call.node or 0, reply.retries, tokens)
        if max(map(abs, counts)) >= 2**53 or not math.isfinite(reply.seconds):
            raise ValueError(f"call {call.id} holds an impossible number")


def _check_tree(changes: Iterable[Change]) -> None:
    parents: list[int | None] = []
    # Only a node that has had a child can close a cycle, so the others need no walk to the root.
    fertile: set[int | None] = set()
    for number, change in enumerate(changes):
        for patch in change.patches:
            is_new = patch.id == len(parents)
            parent = None if patch.parent is UNSET else patch.parent
            if not 0 <= patch.id <= len(parents):
                raise ValueError(f"step {number} changes an unknown node")
            if is_new:
                parents.append(None)
            if patch.parent is not UNSET:
                parents[patch.id] = parent
                fertile.add(parent)
            while parent is not None:
                if parent == patch.id or not 0 <= parent < len(parents):
                    raise ValueError(f"step {number} gives node {patch.id} an impossible parent")
                parent = parents[parent] if patch.id in fertile else None
        named = [*change.focus, *(id for patch in change.patches for id in patch.sources or [])]
        named += [id for event in change.events for id in event.nodes_named()]
        if any(not 0 <= node < len(parents) for node in named):
            raise ValueError(f"step {number} points at an unknown node")
        if any(id >= patch.id for patch in change.patches for id in patch.sources or []):
            raise ValueError(f"step {number} makes a node from one that is not older")
