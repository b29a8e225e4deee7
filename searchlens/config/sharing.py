"""What visitors to a shared server may do. Which runs they see and change is storage's rule."""

import ipaddress
import math
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from random import Random

import msgspec

from engine.core.caller import Stopped
from engine.core.model import EXACT
from engine.errors import BadInput
from engine.methods import find_method
from engine.methods.autohd.trials import EVOLUTION
from engine.offers import Offer
from engine.record.spec import CallEdit, ChangeModels, Limits, Prefix, Spec
from engine.tasks import find_task
from engine.text import tidy
from storage.database import Database
from storage.deleting import delete_runs
from storage.runs import ALL_VISITORS, RunInfo, visitors_runs

VARIABLE = "SEARCHLENS_SHARED"
MOST = Limits(5_000, max_calls=1_000, max_tokens=500_000, concurrency=4, timeout=120, retries=3)
MAX_NODES, MAX_SECONDS, MAX_CHARACTERS = 20_000, 30, 50_000
# For one visitor, and for all together.
STORED, AT_ONCE = (100, 10_000), (2, 32)
NO_CODE = "Visitors to a shared server cannot run code of their own, so {}."

_working: Counter[str] = Counter()
_counting = threading.Lock()


def is_shared() -> bool:
    """It is in the environment, so that it holds in the server's child processes too."""
    return os.environ.get(VARIABLE) == "1"


def is_visitor(database: Database) -> bool:
    """Lessons are the host's own work, so a visitor's limits do not hold for their runs."""
    return database.owner not in ("", ALL_VISITORS)


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return f".{host}".endswith(".localhost")


def settle(host: str | None, shared: bool | None = None) -> None:
    """Unless the host has said, a server beyond loopback is shared. It then forgets their keys."""
    if shared is None:
        said = os.environ.get(VARIABLE)
        shared = said != "0" if said else not is_loopback(host)
    os.environ[VARIABLE] = str(int(shared))
    for name in list(os.environ) if shared else []:
        if name.startswith("OPENAI_") and name != "OPENAI_BASE_URL":
            del os.environ[name]


def refuse_if_shared(what: str) -> None:
    if is_shared():
        raise BadInput(f"{what} is turned off on a shared server. Install SearchLens to use it.")


def _runs_replies(spec: Spec) -> bool:
    """Whether what its model replies is run as code."""
    writes_programs = spec.method == EVOLUTION or find_method(spec.method).writes == "programs"
    return writes_programs or Offer.TESTS in find_task(spec.task).offers


def check_call_edit(spec: Spec) -> None:
    if is_shared() and _runs_replies(spec):
        raise BadInput(NO_CODE.format("the prompts and replies of this run cannot be changed"))


def admit(database: Database, run: RunInfo, parent: RunInfo | None = None) -> None:
    """Before a visitor's new run is stored: refuse it, or cut it down to a visitor's size."""
    if not is_visitor(database):
        return
    if not run.display.origin:
        check_code(run.spec, parent.spec if parent else None)
    if len(msgspec.json.encode(run.spec)) > MAX_CHARACTERS + len(msgspec.json.encode(parent)):
        raise BadInput(
            f"On a shared server a run's input and edits may have {MAX_CHARACTERS:,} characters. "
            "Shorten them."
        )
    owned = visitors_runs(database)
    if len(owned.get(database.owner, [])) >= STORED[0]:
        raise BadInput(
            f"A visitor may keep {STORED[0]} runs. Delete some on the Runs page, and then empty "
            "its trash."
        )
    if sum(map(len, owned.values())) >= STORED[1]:
        raise BadInput("This server is full. Ask its host to run `searchlens visitors --delete`.")
    run.limits, run.base_urls = capped(run.limits), {}


def check_code(spec: Spec, before: Spec | None = None) -> None:
    """Only the simulated model's code runs, and what the host has stored."""
    if not (is_shared() and _runs_replies(spec)):
        return
    edits = [edit for edit in spec.interventions if not before or edit not in before.interventions]
    if any(isinstance(edit, CallEdit | Prefix) for edit in edits):
        check_call_edit(spec)
    casts = [spec.models, *(e.models for e in spec.interventions if isinstance(e, ChangeModels))]
    if any(name != EXACT and not name.startswith("sim") for c in casts for name in c.values()):
        raise BadInput(NO_CODE.format("only the simulated model may write programs"))
    task = find_task(spec.task)
    if Offer.TESTS in task.offers and not before:
        dealt = (task.generate(Random(seed), task.generator_settings()) for seed in range(100))
        if spec.input not in map(tidy, [task.example, *dealt]):
            raise BadInput(NO_CODE.format("only the built-in programming problems are offered"))


def visitors(database: Database, delete: bool) -> dict[str, int]:
    owned, deleted = visitors_runs(database), 0
    for owner, ids in owned.items() if delete else []:
        for run_id in ids:
            with suppress(BadInput):
                delete_runs(database.for_visitor(owner), [run_id])
                deleted += 1
    people = len(owned.keys() - {ALL_VISITORS})
    return {"visitors": people, "runs": sum(map(len, owned.values())), "deleted": deleted}


def capped(limits: Limits) -> Limits:
    pairs = zip(msgspec.structs.astuple(limits), msgspec.structs.astuple(MOST), strict=True)
    return Limits(*map(min, pairs))


@contextmanager
def turn_of(database: Database) -> Iterator[Callable[[int], None]]:
    """One of a visitor's places to work in. What it yields stops a run that has grown too large."""
    owner = database.owner if is_visitor(database) else ""
    deadline = time.thread_time() + (MAX_SECONDS if owner else math.inf)

    def check(nodes: int) -> None:
        if owner and (nodes > MAX_NODES or time.thread_time() > deadline):
            raise Stopped(
                "budget",
                f"A visitor's run stops at {MAX_NODES:,} nodes, or {MAX_SECONDS} seconds of "
                "computing at a time. Choose a smaller search.",
            )

    with _counting:
        if owner and _working[owner] >= AT_ONCE[0]:
            raise Stopped(
                "budget",
                f"You have {AT_ONCE[0]} runs in progress. Pause one, and then resume this run.",
            )
        if owner and _working.total() >= AT_ONCE[1]:
            raise Stopped(
                "budget",
                f"The server is busy with {AT_ONCE[1]} runs. Wait a moment, and then resume.",
            )
        _working[owner] += bool(owner)
    try:
        yield check
    finally:
        with _counting:
            _working[owner] -= bool(owner)
