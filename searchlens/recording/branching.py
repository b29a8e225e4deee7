"""A branch of a recorded program: its exchanges up to the fork, and the edits."""

import json
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from engine.core.model import by_role
from engine.core.params import read_params
from engine.errors import BadInput
from engine.record.calls import Call
from engine.record.spec import (
    AnyIntervention,
    CallEdit,
    ChangeModels,
    ChangeSettings,
    EditPrompt,
    EditReply,
)
from engine.text import storable
from searchlens.branching import Edits, call_edits, fork_of
from searchlens.branching.captions import caption_of
from searchlens.dialects import Dialect, dialect_of
from searchlens.recording.launch import upstreams
from searchlens.recording.runs import with_budgets
from searchlens.recording.steps import Steps
from searchlens.running.connection import PerRole
from searchlens.running.create import model_fields
from storage import exchanges
from storage.database import Database
from storage.exchanges import Exchange
from storage.history import read_calls
from storage.programs import Program, insert_program
from storage.runs import RunInfo, insert_run

ONLY_CALLS = (
    "A recorded program keeps its own nodes and settings, so only its calls can change. Edit a "
    "reply or a prompt, give another model or parameter, or ask for new replies."
)


def start_branch(
    database: Database,
    parent: RunInfo,
    program: Program,
    at: int | None,
    edits: Edits,
    name: str = "",
    base_url: PerRole = None,
    limits: Mapping[str, Any] | None = None,
    **stored: Any,
) -> RunInfo:
    """It is stored paused at the fork, with any further fields in `stored`. Nothing is run."""
    of_nodes = edits.values or edits.prune or edits.force or edits.heuristics or edits.programs
    if of_nodes or edits.beliefs or edits.settings.keys() - {"request_params"}:
        raise BadInput(ONLY_CALLS)
    calls = {call.id: call for call in read_calls(database, parent.id)}
    changes, taken = call_edits(edits, calls), exchanges.taken_ids(database, parent.id)
    fork = min(fork_of(parent, at, edits, [calls[edit.call] for edit in changes]), len(taken))
    edited = _edited(database, parent, calls, changes)
    new: list[AnyIntervention] = [*_timed(fork, edits), *changes]
    inherited = [
        edit
        for edit in parent.spec.interventions
        if (_step_of(edit, calls) <= fork if isinstance(edit, CallEdit) else edit.after <= fork)
    ]
    spec = replace(parent.spec, interventions=[*inherited, *new])
    captions = ", ".join(caption_of(edit, {}, "") for edit in new)
    run = RunInfo(
        name=storable(name) or captions or ("fresh" if edits.fresh else "no change"),
        spec=spec,
        display=parent.display,
        limits=with_budgets(parent.limits, limits or {}),
        base_urls=upstreams(base_url, parent.base_urls),
        parent=parent.id,
        fork_step=fork,
        fresh=edits.fresh,
        **model_fields(spec),
        **stored,
    )
    lent = [] if edits.fresh else exchanges.lenders(database, parent.id)
    kept = Program(program.launch, program.ignored, program.corrections)
    with database.writing() as connection:
        insert_run(connection, run)
        insert_program(connection, run.id, kept)
        exchanges.inherit(connection, run.id, parent.id, fork, lent)
        for exchange in edited:
            exchanges.save_exchange(connection, run.id, exchange)
        steps = Steps(run, program.corrections)
        steps.rewrite(connection, exchanges.read_exchanges(database, parent.id, taken[:fork]))
        steps.write_for_readers(connection)
    return run


def _step_of(edit: CallEdit, calls: dict[int, Call]) -> float:
    return next((call.step for call in calls.values() if call.slot == edit.slot), edit.call)


def model_name(model: PerRole) -> str | None:
    """As the server knows it."""
    named = by_role(model)
    name = storable(named.get("default", "")).strip().removeprefix("openai:")
    if named.keys() - {"default"} or name.partition(":")[0] in ("sim", "exact", "you"):
        raise BadInput(
            "A recorded program's calls go to one real model. Give --model NAME, as its server "
            "knows it, and --base-url if that is another server."
        )
    return name or None


def _timed(fork: int, edits: Edits) -> list[ChangeModels | ChangeSettings]:
    made: list[ChangeModels | ChangeSettings] = []
    if name := model_name(edits.model):
        made.append(ChangeModels(fork, {"default": name}))
    if (text := edits.settings.get("request_params")) is not None:
        check_params(read_params(text))
        made.append(ChangeSettings(fork, {"request_params": text}))
    return made


def check_params(params: Mapping[str, Any]) -> None:
    for key in params:
        if key in ("system", "api") or key.startswith(("policy.", "evaluator.", "transition.")):
            raise BadInput(
                f"{key} cannot be set for a recorded program, which writes its own requests. Edit "
                "a prompt, or give a parameter for all calls, such as temperature=0."
            )


def exchange_of(database: Database, run: RunInfo, call: Call) -> tuple[Exchange, Dialect]:
    ids = exchanges.taken_ids(database, run.id)[call.step - 1 : call.step]
    [exchange] = exchanges.read_exchanges(database, run.id, ids)
    dialect = dialect_of(exchange.path.partition("?")[0])
    assert dialect
    return exchange, dialect


def _edited(
    database: Database,
    parent: RunInfo,
    calls: dict[int, Call],
    changes: list[EditPrompt | EditReply],
) -> list[Exchange]:
    edited: dict[int, Exchange] = {}
    for edit in changes:
        exchange, dialect = exchange_of(database, parent, call := calls[edit.call])
        exchange = edited.setdefault(call.step, exchange)
        exchange.source = "edited"
        if isinstance(edit, EditPrompt):
            request = dialect.with_prompt(json.loads(exchange.sent or exchange.request), edit.text)
            exchange.sent = json.dumps(request).encode()
        else:
            index = sum(other.step == call.step and other.id < call.id for other in calls.values())
            response = dialect.whole(exchange.response or b"", exchange.is_stream)
            response = dialect.with_reply(response, index, edit.text)
            exchange.response = dialect.written(response, exchange.is_stream)
            exchange.edited = sorted({*exchange.edited, index})
    answered = {calls[edit.call].step for edit in changes if isinstance(edit, EditReply)}
    for step in edited.keys() - answered:
        edited[step].response, edited[step].edited = None, []
    return list(edited.values())
