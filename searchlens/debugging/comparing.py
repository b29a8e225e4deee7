"""Two runs: where their searches first part, and how their settings and prompts differ."""

import difflib
import math
from itertools import zip_longest
from typing import Any

from engine.record.calls import Call
from engine.record.spec import CallEdit, Prefix
from engine.record.steps import Step, pack
from engine.roles.templates import built_in
from engine.strict_json import dumps
from searchlens.importing.subject import IMPORTED
from storage.database import Database
from storage.history import read_calls, read_steps
from storage.runs import RunInfo


def compare(database: Database, one: RunInfo, other: RunInfo) -> dict[str, Any]:
    runs = one, other
    steps = [read_steps(database, run.id, 0, run.steps) for run in runs]
    pairs = zip_longest(*([_deed(step) for step in each] for each in steps))
    parting = _parting(steps)
    return {
        "runs": [one.id, other.id],
        "first_difference": next((n for n, (a, b) in enumerate(pairs) if a != b), None),
        "first_effect": parting,
        "sentences": parting
        and [
            None if n is None else each[n].why.sentence
            for n, each in zip(parting, steps, strict=True)
        ],
        "settings": _differing(*map(_settings, runs)),
        "prompts": _differing(one.spec.templates, other.spec.templates, built_in()),
        "first_call": _first_call(*(read_calls(database, run.id) for run in runs)),
    }


def _deed(step: Step) -> bytes:
    """Without its calls: two models that grow the same tree do not differ."""
    return pack((step.change.phase, step.change.focus, step.change.patches, step.change.belief))


def _parting(steps: list[list[Step]]) -> list[int | None] | None:
    """Each run's step at which they first differ, without the steps of a user's changes."""
    own = [[n for n, s in enumerate(each) if s.change.phase != "intervene"] for each in steps]
    for a, b in zip_longest(*own):
        if a is None or b is None or _deed(steps[0][a]) != _deed(steps[1][b]):
            return [a, b]
    return None


def _settings(run: RunInfo) -> dict[str, Any]:
    spec = run.spec
    edits = [
        f"{type(edit).__struct_config__.tag} "
        + (f"{edit.call}" if isinstance(edit, CallEdit) else f"after step {edit.after}")
        for edit in spec.interventions
        if not isinstance(edit, Prefix)
    ]
    about = {"task": spec.task, "input": spec.input, "method": spec.recipe or spec.method}
    about |= {"model": run.model, "edits": ", ".join(edits)}
    task_settings = {f"task.{name}": value for name, value in spec.task_settings.items()}
    return about | {"seed": spec.seed} | task_settings | spec.settings_at(math.inf)


def _differing(
    one: dict[str, Any], other: dict[str, Any], usual: dict[str, str] | None = None
) -> dict[str, list[Any]]:
    both = [(usual or {}) | each for each in (one, other)]
    pairs = {name: [each.get(name) for each in both] for name in one | other}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _first_call(ones: list[Call], others: list[Call]) -> dict[str, Any] | None:
    """The first pair of calls that differ, in prompt or else in reply."""
    for a, b in zip(ones, others, strict=False):
        if (a.prompt, a.reply.text) != (b.prompt, b.reply.text):
            texts = {"prompts": [a.prompt, b.prompt], "replies": [a.reply.text, b.reply.text]}
            return {"id": str(a.id), "steps": [a.step, b.step], **texts}
    return None


def without_copies(runs: list[RunInfo]) -> list[RunInfo]:
    """The first of those that came from importing the same log, or the same export, again."""
    firsts: dict[tuple[str, str, str], RunInfo] = {}
    for run in runs:
        # An export keeps the time at which its run began. A log has none.
        began = "" if run.spec.method == IMPORTED else run.created_at
        firsts.setdefault((run.digest, dumps([run.spec.input, run.model]), began), run)
    return list(firsts.values())


def changed_lines(one: str, other: str) -> list[str]:
    lines = difflib.unified_diff(one.splitlines(), other.splitlines(), n=0, lineterm="")
    return [line for line in list(lines)[2:] if not line.startswith("@@")]
