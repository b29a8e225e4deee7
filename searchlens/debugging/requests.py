"""Goes back to one call of a stored run: to ask it again, or to see how a reply would be read."""

import hashlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from time import sleep
from typing import Any

import msgspec

from engine.core.caller import Caller
from engine.core.model import (
    EXACT,
    SANDBOX,
    SERVICES,
    YOU,
    Model,
    Request,
    canonical_model,
    is_real,
)
from engine.core.params import params_for, with_params
from engine.errors import BadInput, Diverged
from engine.record.calls import Call, Reply
from engine.record.spec import AnyIntervention, EditReply
from engine.record.steps import Step
from engine.runner.execution import Execution
from engine.runner.specs import load_task
from searchlens.config import sharing
from searchlens.config.keys import ApiKey
from searchlens.recording import asking_again
from searchlens.recording.runs import program_of
from searchlens.running.connection import PerRole, connect, with_base_urls
from searchlens.running.reexecution import journal_of, require_own
from storage.database import Database
from storage.history import read_calls
from storage.runs import RunInfo

MAX_TIMES = 20


class Noting(Caller):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.requests: list[Request] = []

    def ask(
        self, model: str, role: str, requests: list[Request], service: Model | None = None
    ) -> list[Call]:
        self.requests += requests
        return super().ask(model, role, requests, service)


def reexecuted(
    database: Database, run: RunInfo, step: int, edits: Iterable[AnyIntervention] = ()
) -> tuple[list[Request], list[Step]]:
    """As far as the journal reaches, up to `step`."""
    spec = msgspec.structs.replace(run.spec, interventions=[*run.spec.interventions, *edits])
    journal = journal_of(database, run)
    caller, steps = Noting(journal, spec.interventions), list[Step]()
    with suppress(Diverged), closing(iter(Execution(spec, journal, caller))) as course:
        steps.extend(islice(course, step + 1))
    return caller.requests, steps


def requests_of(database: Database, run: RunInfo, calls: list[Call]) -> list[Request]:
    """The journal keeps a prompt, but not the question behind it, which a simulated model needs."""
    requests, steps = reexecuted(database, run, max(call.step for call in calls))
    if max(call.id for call in calls) > len(requests):
        raise Diverged(len(steps), "it no longer makes this call")
    return [requests[call.id - 1] for call in calls]


def find_call(database: Database, run: RunInfo, reference: int | str) -> Call:
    calls = {str(call.id): call for call in read_calls(database, run.id)}
    if not (call := calls.get(str(reference).strip())):
        known = f"Its calls are 1 to {len(calls)}" if calls else "It has made none"
        raise BadInput(f"The run has no call '{str(reference)[:40]}'. {known}.")
    return call


def ask_again(
    database: Database,
    run: RunInfo,
    call: Call,
    times: int,
    prompt: str | None = None,
    model: str | None = None,
    base_url: PerRole = None,
    api_key: ApiKey = None,
    earlier: int = 0,
    params: Mapping[str, Any] | None = None,
) -> list[dict[str, Any]]:
    """Each reply, and what it would be read as. A failure after some replies keeps those.

    `earlier` counts the replies already drawn, which a simulated model would otherwise repeat.
    """
    if not 1 <= times <= MAX_TIMES:
        raise BadInput(f"The number of replies must be from 1 to {MAX_TIMES}, not {times}.")
    if program := program_of(database, run):
        how = (times, prompt, model, params, base_url, api_key)
        drawn = asking_again.ask_again(database, run, program, call, *how)
        return [
            _row(each.model, each.replies[0], "unknown until a branch gives it to the program")
            for each in drawn
        ]
    require_own(run, "asked again")
    name = canonical_model(model) if model else call.model
    if name in (EXACT, SANDBOX, YOU) or call.model in SERVICES:
        raise BadInput(
            "Only a call to a model can be sent again, and only to sim or openai:NAME. Choose "
            "another call, or another model."
        )
    sharing.check_call_edit(run.spec)
    [request] = requests_of(database, run, [call])
    own = request.params | params_for(call.role, with_params({}, params).get("request_params", ""))
    limit = run.spec.settings_at(call.step).get("max_reply_tokens")
    if not (
        limit or is_real(call.model) or own.get("max_tokens") == 1 or "max_tokens" in (params or {})
    ):
        own.pop("max_tokens", None)
    request = replace(request, prompt=prompt or call.prompt, params=own)
    reaching = msgspec.structs.replace(run, base_urls=with_base_urls(run.base_urls, base_url))
    asked = connect(name, call.role, reaching, load_task(run.spec), api_key)
    digest = hashlib.sha256(request.prompt.encode(errors="replace")).hexdigest()[:24]
    with ThreadPoolExecutor(run.limits.concurrency if asked.remote else 1) as pool:
        keys = (f"{digest}:{n}" for n in range(earlier, earlier + times))
        jobs = [pool.submit(asked.complete, request, key, _wait) for key in keys]
    replies = [job.result() for job in jobs if not job.exception()] or [jobs[0].result()]
    readings = {text: _read(database, run, call, text) for text in {r.text for r in replies}}
    return [_row(name, reply, readings[reply.text]) for reply in replies]


def _wait(seconds: float) -> None:
    sleep(max(seconds, 0))


def _read(database: Database, run: RunInfo, call: Call, text: str) -> str | None:
    _, steps = reexecuted(database, run, call.step, [EditReply(call.id, call.slot, text)])
    if len(steps) <= call.step:
        return "not known until the step's other calls are made"
    step = steps[call.step]
    return dict(zip(step.change.calls, step.why.readings, strict=True)).get(call.id) or None


def _row(model: str, reply: Reply, reading: str | None) -> dict[str, Any]:
    return {
        "model": model,
        "simulated": model.startswith("sim:"),
        "reply": reply.text,
        "read_as": reading,
        "finish_reason": reply.finish_reason,
        "tokens": reply.prompt_tokens + reply.reply_tokens,
    }
