"""A stored run in the shapes that the command line's JSON promises."""

from typing import Any

import msgspec

from engine.models.openai.completions import PROMPT_CLIPPED
from engine.probability import entropy
from engine.record.calls import Call
from engine.record.replay import Tree, fold
from engine.record.spec import Bookmark
from engine.record.steps import Change, beliefs_in
from engine.text import count
from searchlens import importing
from searchlens.autohd import heuristics
from searchlens.searchbench import tries
from storage.database import Database
from storage.history import changes_through, read_calls
from storage.programs import find_program
from storage.runs import RunInfo, progress_of


def summary(run: RunInfo, new_calls: int = 0) -> dict[str, Any]:
    return {
        "id": run.id,
        "name": run.name,
        "notes": run.notes,
        "created_at": run.created_at,
        "task": run.spec.task,
        "instance": run.display.caption,
        "method": run.spec.method,
        "recipe": run.spec.recipe or None,
        "model": run.model,
        "simulated": run.simulated,
        "seed": run.spec.seed,
        "settings": run.spec.task_settings | run.spec.settings_at(run.steps),
        "status": run.status,
        "message": run.message,
        "steps": run.steps,
        "nodes": run.nodes,
        "expanded": run.expanded,
        "calls": run.calls,
        "new_calls": new_calls,
        "tokens": run.tokens,
        "unparsed": run.unparsed,
        "unparsed_share": run.unparsed / run.calls if run.calls else 0.0,
        "solution": run.solution,
        "cost": run.cost,
        "parent": run.parent,
        "fork_step": run.fork_step,
        "digest": run.digest,
    } | _answer_fields(run)


def _answer_fields(run: RunInfo) -> dict[str, Any]:
    if not (grade := run.grade):
        return {}
    has_verdict = grade.gold is not None or grade.predicted is not None
    return {
        "problem_id": grade.problem or None,
        "gold": grade.gold,
        "predicted": grade.predicted,
        "correct": {"solved": True, "failed": False}.get(run.status) if has_verdict else None,
        "f1": grade.f1,
        "generated": grade.generated,
    }


def _warnings(database: Database, run: RunInfo) -> list[str]:
    calls = read_calls(database, run.id) if "openai:" in run.model else []
    clipped = sum(PROMPT_CLIPPED in call.reply.notes for call in calls)
    return [f"In {count(clipped, 'call')}: {PROMPT_CLIPPED}"] if clipped else []


def full_summary(database: Database, run: RunInfo, new_calls: int = 0) -> dict[str, Any]:
    """With the fields that only some methods have."""
    own = heuristics.summary_fields(database, run) | tries.summary_fields(database, run)
    own |= {"warnings": _warnings(database, run)}
    return summary(run, new_calls) | own | importing.summary_fields(database, run)


def bookmark_rows(marks: list[Bookmark]) -> list[dict[str, Any]]:
    return [
        {"step": mark.step, "node": _text(mark.node), "caption": mark.caption} for mark in marks
    ]


def _text(id: int | None) -> str | None:
    return None if id is None else str(id)


def node_rows(tree: Tree) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in node.items() if name != "place"}
        | {"id": str(node["id"]), "parent": _text(node["parent"])}
        | {"sources": [*map(str, node["sources"] or [])], "fields": node["fields"] or {}}
        for node in tree.values()
    ]


CALL_FIELDS = [
    *("id", "step", "node", "role", "model", "prompt", "reply", "unparsed", "source", "params"),
    *("finish_reason", "reasoning", "prompt_tokens", "reply_tokens", "seconds", "retries", "notes"),
]


def call_row(call: Call, unparsed: bool | None = None) -> dict[str, Any]:
    known = msgspec.structs.asdict(call) | msgspec.structs.asdict(call.reply)
    known |= {"id": str(call.id), "node": _text(call.node), "reply": call.reply.text}
    return {name: (known | {"unparsed": unparsed})[name] for name in CALL_FIELDS}


def belief_rows(changes: list[Change]) -> list[dict[str, Any]]:
    return [
        {
            "step": step,
            "target": belief.target,
            "distribution": belief.distribution,
            "entropy": entropy(belief.distribution),
            "hypotheses": belief.hypotheses,
            "found": belief.found,
        }
        for step, _, belief in beliefs_in(changes)
    ]


def as_it_stood(database: Database, run: RunInfo, at: int | None) -> dict[str, Any]:
    """The summary, tree and calls after step `at`: what a run paused there would show."""
    changes, tally = changes_through(database, run, run.steps if at is None else at)
    calls = read_calls(database, run.id) if at is None else read_calls(database, run.id, int(at))
    run = msgspec.structs.replace(run, calls=len(calls), tokens=sum(call.tokens for call in calls))
    if tally.steps < run.steps:
        run = msgspec.structs.replace(
            run, status="paused", message="", solution=None, cost=None, **progress_of(tally)
        )
    beliefs = {"beliefs": belief_rows(changes)} if run.display.beliefs else {}
    program = find_program(database, run.id)
    unparsed = {call for change in changes for call in change.unparsed}
    return (
        summary(run)
        | heuristics.shown_fields(database, run, tally.steps)
        | tries.shown_fields(database, run, tally.steps)
        | beliefs
        | ({"output": program.output} if program else {})
        | importing.summary_fields(database, run)
        | {
            "bookmarks": bookmark_rows(run.bookmarks),
            "tree": node_rows(fold(changes)),
            "call_log": [call_row(call, call.id in unparsed) for call in calls],
        }
    )
