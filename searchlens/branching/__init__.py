"""Turns a user's edits into a new run that shares its parent's steps up to the fork."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from engine.core.settings import read_values
from engine.defaults.current import for_a_branch
from engine.errors import BadInput
from engine.methods import find_method
from engine.methods.autohd.source import short_name
from engine.record.calls import Call
from engine.record.older_runs import traits_of
from engine.record.replay import Tree, fold, in_rollout
from engine.record.spec import (
    AnyIntervention,
    CallEdit,
    ChangeModels,
    ChangeSettings,
    EditPrompt,
    EditReply,
    Force,
    Prune,
    Redraw,
    SetValue,
    TimedEdit,
    Trait,
)
from engine.runner.specs import check_parts
from engine.tasks import find_task
from engine.text import MAX_INPUT_BYTES, storable
from searchlens.align_while_search.belief_edits import BeliefChanges, belief_edits
from searchlens.autohd.edits import check_scores_compare, rewritten_heuristics
from searchlens.autohd.heuristics import with_heuristic
from searchlens.branching.captions import caption_of
from searchlens.config.keys import ApiKey, spelled_out
from searchlens.config.sharing import admit
from searchlens.running.connection import PerRole, check_reachable, with_base_urls, with_limits
from searchlens.running.create import model_fields, read_models, split_settings
from searchlens.running.fitting import with_fitted
from searchlens.running.reexecution import require_own
from searchlens.searchbench.tries import edited_reply, find_try
from storage.database import Database
from storage.history import changes_through, read_calls
from storage.runs import RunInfo, check_step, insert_run, progress_of

Id = int | str


@dataclass
class Edits:
    values: Mapping[Any, float | str] = field(default_factory=dict)
    prune: Sequence[Id] = ()
    force: Sequence[Id] = ()
    replies: Mapping[Any, str] = field(default_factory=dict)
    prompts: Mapping[Any, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    model: PerRole = None
    fresh: bool = False
    # For an evolution: new code for heuristics, by id.
    heuristics: Mapping[str, str] = field(default_factory=dict)
    # For SearchBench: new code for tries, by node.
    programs: Mapping[Any, str] = field(default_factory=dict)
    redraw: Redraw | None = None
    beliefs: BeliefChanges = field(default_factory=BeliefChanges)


def start_branch(
    database: Database,
    parent: RunInfo,
    at: int | None,
    edits: Edits,
    name: str = "",
    base_url: PerRole = None,
    api_key: ApiKey = None,
    limits: Mapping[str, Any] | None = None,
    **stored: Any,
) -> RunInfo:
    """`stored` are further fields of the new run."""
    require_own(parent, "branched")
    if parent.display.fixed:
        raise BadInput(
            "This run only replays what a program did. To change what it does, edit the program "
            "in the run that it came from."
        )
    calls = {call.id: call for call in read_calls(database, parent.id)}
    rewritten = rewritten_heuristics(database, parent, edits.heuristics)
    replies = {old.call: reply for old, reply in rewritten}
    recoded = [(find_try(database, parent, node), text) for node, text in edits.programs.items()]
    replies |= {old.attempt.call: edited_reply(old, text) for old, text in recoded}
    of_calls = call_edits(replace(edits, replies={**edits.replies, **replies}), calls)
    name = name or ", ".join(f"{short_name(old.id)} edited" for old, _ in rewritten)
    name = name or ", ".join(f"{old.name} edited" for old, _ in recoded)
    fork = fork_of(parent, at, edits, [calls[edit.call] for edit in of_calls])
    changes, tally = changes_through(database, parent, fork)
    tree = fold(changes)
    new: list[AnyIntervention] = [*_timed_edits(parent, fork, edits, tree), *of_calls]
    if edits.beliefs and not parent.display.beliefs:
        raise BadInput("This run has no beliefs. Use the method align-while-search.")
    if edits.beliefs:
        new += belief_edits(parent.spec, changes, edits.beliefs)
    new += filter(None, [edits.redraw])
    inherited = parent.spec.interventions
    if new or edits.fresh:
        # Two edits of one step add up; the parent's other changes after the fork do not carry over.
        slots = {call.slot for call in calls.values() if call.step <= fork + bool(of_calls)}
        inherited = [
            edit
            for edit in inherited
            if (edit.slot in slots if isinstance(edit, CallEdit) else edit.after < fork)
        ]
    spec = msgspec.structs.replace(parent.spec, interventions=[*inherited, *new])
    for edit in new:
        if isinstance(edit, ChangeSettings):
            spec.heuristics, edit.settings = with_heuristic(database, spec, edit.settings)
    if any(isinstance(edit, ChangeSettings | ChangeModels) for edit in new):
        check_parts(spec)
        spec = with_fitted(database, spec)
    if parent.display.evolution:
        check_scores_compare(parent.spec, spec, fork, any(change.scores for change in changes))
    shared = [call for call in calls.values() if call.step <= fork]
    run = RunInfo(
        name=storable(name)
        or ", ".join(caption_of(edit, tree, parent.display.label) for edit in new)
        or ("fresh" if edits.fresh else "no change"),
        spec=for_a_branch(spec),
        display=parent.display,
        limits=with_limits(parent.limits, limits or {}),
        base_urls=spelled_out(with_base_urls(parent.base_urls, base_url), spec),
        parent=parent.id,
        fork_step=fork,
        fresh=edits.fresh,
        calls=len(shared),
        tokens=sum(call.tokens for call in shared),
        **model_fields(spec),
        **progress_of(tally),
        **stored,
    )
    admit(database, run, parent)
    if any(isinstance(edit, ChangeModels) for edit in new):
        check_reachable(spec, run.base_urls, api_key)
    with database.writing() as connection:
        insert_run(connection, run)
    return run


def last_step_in_play(database: Database, run: RunInfo, step: int, node: int | None) -> int:
    """The latest step, up to `step`, at which a change (to `node`) could still alter the search."""
    changes, _ = changes_through(database, run, step)
    over = next((n for n, change in enumerate(changes) if change.phase == "finish"), None)
    latest = step if over is None else max(over - 2, 0)
    touches = [
        (n, patch)
        for n, change in enumerate(changes)
        for patch in change.patches
        if patch.id == node
    ]
    # MCTS keeps choosing among expanded nodes; the other methods are done with them.
    backs_up = Trait.BACKS_UP in traits_of(run.display) or any(c.phase == "backup" for c in changes)
    closing = ("pruned",) if backs_up else ("pruned", "expanded")
    closed = [n for n, patch in touches if patch.status in closing and n <= latest + 1]
    if closed and closed[-1] <= step:
        latest = closed[-1] - 1
        # It was chosen one step before it was expanded.
        if changes[latest].phase in ("select", "prune") and node in changes[latest].focus:
            latest -= 1
    return max(latest, touches[0][0] if touches else 0)


def fork_of(parent: RunInfo, at: int | None, edits: Edits, edited: list[Call]) -> int:
    if at is not None:
        check_step(parent, at)
        at = int(at)
    if not edited:
        if at is None:
            raise BadInput(f"Say where to branch with --at STEP, from 0 to {parent.steps}.")
        return at
    first = min(edited, key=lambda call: call.step)
    if at is not None and at >= first.step and (edits.values or edits.prune or edits.force):
        raise BadInput(
            f"Call {first.id} belongs to step {first.step}, so editing it changes the tree at step "
            f"{at}. Branch with the call first, then branch that run to change a node."
        )
    return first.step - 1 if at is None else min(at, first.step - 1)


def _known(kind: str, reference: Id, known: Mapping[int, Any], where: str) -> int:
    text = str(reference).strip().removeprefix("#")
    if not (text.isascii() and text.isdigit() and len(text) < 15 and int(text) in known):
        ids = f"Its {kind}s are {min(known)} to {max(known)}" if known else f"It has no {kind}s"
        raise BadInput(f"The run has no {kind} '{text[:40]}'{where}. {ids}.")
    return int(text)


def call_edits(edits: Edits, calls: dict[int, Call]) -> list[EditPrompt | EditReply]:
    made: list[EditPrompt | EditReply] = []
    for kind, texts in ((EditPrompt, edits.prompts), (EditReply, edits.replies)):
        for reference, text in texts.items():
            call = calls[_known("call", reference, calls, "")]
            if len(text) > MAX_INPUT_BYTES:
                raise BadInput(f"The text for call {call.id} is over the 10 MB limit. Shorten it.")
            made.append(kind(call.id, call.slot, storable(text)))
    return made


def _timed_edits(parent: RunInfo, fork: int, edits: Edits, tree: Tree) -> list[TimedEdit]:
    def node(reference: Id) -> int:
        found = _known("node", reference, tree, f" at step {fork}")
        if in_rollout(tree[found]):
            raise BadInput(f"Node {found} is part of a rollout. Choose a node of the tree itself.")
        return found

    made: list[TimedEdit] = [
        *(SetValue(fork, node(reference), _value(x)) for reference, x in edits.values.items()),
        *(Prune(fork, node(reference)) for reference in edits.prune),
        *(Force(fork, node(reference)) for reference in edits.force),
    ]
    spec = parent.spec
    method = find_method(spec.method).all_settings
    split = split_settings(edits.settings, task=find_task(spec.task).settings, method=method)
    if split["task"]:
        raise BadInput(
            f"{', '.join(split['task'])} defines the problem, which a branch shares with its "
            "parent. Start a new run to change it."
        )
    before = spec.settings_at(fork)
    if changed := {
        k: v for k, v in read_values(method, split["method"]).items() if v != before.get(k)
    }:
        made.append(ChangeSettings(fork, changed))
    if (models := read_models(edits.model, spec.models_at(fork))) != spec.models_at(fork):
        made.append(ChangeModels(fork, models))
    return made


def _value(given: float | str) -> float:
    try:
        return float(str(given).replace("−", "-").replace("∞", "inf"))
    except ValueError:
        raise BadInput(
            f"A value must be a number such as 0.5 or inf, not '{str(given)[:40]}'."
        ) from None
