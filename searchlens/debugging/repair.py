"""Tests a diagnosis: a branch with just that fault corrected, and repeats with fresh replies."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from engine.analysis.costs import Price, is_paid
from engine.analysis.diagnosis import finding as causes
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.ground_truth import GroundTruth, Truth
from engine.analysis.story import Story
from engine.core.model import OWN_PROMPT, ROLES, Request, is_real, model_of
from engine.errors import BadInput
from engine.models.simulated import SimulatedModel
from engine.record.calls import Call
from engine.record.spec import EditReply, Redraw
from engine.record.steps import Step
from engine.runner.specs import load_task
from engine.strict_json import dumps
from engine.text import count
from searchlens.branching import Edits, start_branch
from searchlens.config.keys import ApiKey
from searchlens.debugging.requests import reexecuted, requests_of
from storage.database import Database
from storage.deleting import delete_runs
from storage.runs import RunInfo, all_runs

MORE = 4
MAX_REPEATS = 50
NAME = "repaired"
CHOICES = ("select", "simulate", "prune")
MAX_BREADTH, MAX_SECONDS = 100, 3600


@dataclass
class Repair:
    # A clause that says what is changed.
    what: str
    at: int | None
    edits: Edits = field(default_factory=Edits)
    limits: dict[str, int] = field(default_factory=dict)
    # The last step that its replies are not drawn anew for.
    through: int = 0


def plan_repair(database: Database, run: RunInfo, truth: Truth, found: Finding) -> Repair | None:
    """None where nothing can be changed, or the run cannot be re-executed."""
    if run.display.fixed or found.lost_at is None or found.cause == causes.UNSOLVABLE:
        return None
    if found.setting:
        return _more(run, truth, found)
    both = [*found.calls, *(call for call in found.other_calls if call not in found.calls)]
    for wrong in [found.calls, both][: 1 + (both != found.calls)]:
        replies = _right_replies(database, run, truth, found, wrong)
        if replies and (
            found.force is None or _changes_the_choice(database, run, truth.story, found, replies)
        ):
            ids = ", ".join(map(str, sorted(replies)))
            what = f"a right reply to call{'s' if len(replies) > 1 else ''} {ids}"
            through = max(call.step for call in wrong if call.id in replies)
            return Repair(what, None, Edits(replies=replies), through=through)
    if found.force is None:
        return None
    at = _when_to_force(truth.story, found.force, found)
    if truth.story.at(found.force, "status", at) in ("rollout", "discarded"):
        return None
    return Repair(f"node {found.force} forced", at, Edits(force=[found.force]), through=at)


def _changes_the_choice(
    database: Database, run: RunInfo, story: Story, found: Finding, replies: dict[int, str]
) -> bool:
    """Whether the search then takes the good node. It is tried on the journal, with no new call."""
    calls = [call for call in [*found.calls, *found.other_calls] if call.id in replies]
    edits = [EditReply(call.id, call.slot, replies[call.id]) for call in calls]
    first, last = min(call.step for call in calls), found.step or 0

    def times_taken(steps: list[Step]) -> int:
        chosen = (step.change for step in steps[first:] if step.change.phase in CHOICES)
        return sum(found.force in change.focus for change in chosen)

    before = story.steps[: last + 1]
    return times_taken(reexecuted(database, run, last, edits)[1]) > times_taken(before)


def _when_to_force(story: Story, node: int, found: Finding) -> int:
    """Just before the wrong choice; or at once, where the node was simply never taken."""
    stopped_early = found.cause == causes.ANSWER and story.enters_states_once
    if found.cause == causes.BUDGET or stopped_early or story.writes_whole_plans:
        return story.born(node)
    return max((found.step or 0) - 1, story.born(node))


def _more(run: RunInfo, truth: Truth, found: Finding) -> Repair | None:
    settings, last = run.spec.settings_at(math.inf), found.step or 0
    if found.setting == "limits":
        limits = {n: MORE * max(getattr(run.limits, n), 25) for n in ("max_steps", "max_calls")}
        limits["max_tokens"] = MORE * max(run.limits.max_tokens, 10_000)
        return Repair("a larger budget", last, limits=limits, through=last)
    known = ["iterations", "budget"] if found.setting == "budget" else [found.setting]
    if not (name := next((name for name in known if name in settings), None)):
        return None
    if name == "depth":
        value = math.ceil(
            max(2 * (settings[name] or load_task(run.spec).horizon), truth.fact(0).to_go)
        )
    else:
        more = MAX_BREADTH if name == "breadth" else MORE * settings[name]
        value = min(more, MAX_SECONDS) if name == "seconds" else more
    # The last of a search's steps choose its answer, and a change must come before them.
    at = 0 if name in ("depth", "iterations", "budget") else max(last - 1, 0)
    edits = Edits(settings={f"method.{name}": value})
    return Repair(f"{name} = {value:g}", at, edits, through=last + 1)


def _right_replies(
    database: Database, run: RunInfo, truth: Truth, found: Finding, calls: list[Call]
) -> dict[int, str]:
    """One reply, but every sample of a judgement or an outcome. The task's truth writes them."""
    whole_answer = any(step.change.attempt for step in truth.story.steps)
    sampled = calls and calls[0].role in ("evaluator", "transition")
    calls = calls if whole_answer or sampled else calls[:1]
    if not calls:
        return {}
    if not whole_answer and not (isinstance(truth, GroundTruth) and truth.best is not None):
        return {calls[0].id: found.move} if found.move and calls[0].role == "policy" else {}
    perfect = SimulatedModel(load_task(run.spec), 1.0, run.spec.seed)
    replies = {}
    for call, request in zip(calls, requests_of(database, run, calls), strict=True):
        if request.question.kind == OWN_PROMPT:
            # Nothing here knows the right reply to a plug-in's own prompt.
            return {}
        if request.question.kind == "revision":
            # The fault that the prompt names need not be the first, so no move is kept.
            request = replace(request, question=replace(request.question, tried=()))
        listed = request.question.kind == "moves" and found.move and isinstance(truth, GroundTruth)
        text = listed and _with_the_move(truth, found.move, call, request)
        replies[call.id] = text or perfect.complete(request, call.key, lambda seconds: None).text
    return {
        call.id: text for call in calls if (text := replies[call.id]) not in ("", call.reply.text)
    }


def _with_the_move(truth: Any, action: str, call: Call, request: Request) -> str:
    """The good move leads, and the reply's other moves stay."""
    task, state = truth.task, request.question.state
    if not (move := task.foresee(state, action)):
        return ""
    others = [
        line
        for line in call.reply.text.splitlines()
        for read in task.read_moves(line, state)[:1]
        if (task.meant(state, read.action) or read).action != action
    ]
    return "\n".join([task.write_move(move), *others][: request.question.count])


def start_repair(
    database: Database, run: RunInfo, repair: Repair, api_key: ApiKey, draw: int = 0
) -> RunInfo:
    """With `draw`, the replies after the repair are fresh ones."""
    edits = replace(repair.edits, redraw=Redraw(repair.through, draw) if draw else None)
    name = f"{NAME}, draw {draw}" if draw else f"{NAME}: {repair.what}"
    return _once(
        database, start_branch(database, run, repair.at, edits, name, None, api_key, repair.limits)
    )


def start_control(
    database: Database, run: RunInfo, repair: Repair, api_key: ApiKey, draw: int
) -> RunInfo:
    """The fault stays, and the replies after it are fresh ones."""
    through = min(repair.through, run.steps)
    at = through - (through == run.steps and run.status == "failed")
    edits, name = Edits(redraw=Redraw(through, draw)), f"un{NAME}, draw {draw}"
    return _once(database, start_branch(database, run, at, edits, name, None, api_key))


def _once(database: Database, new: RunInfo) -> RunInfo:
    """Asking why a second time neither pays for the same branch again, nor lists it twice."""

    def identity(run: RunInfo) -> tuple[Any, ...]:
        return run.parent, run.name, run.fork_step, dumps(run.spec), run.limits

    namesakes = all_runs(database, name=[new.name])
    first = next(run for run in namesakes if identity(run) == identity(new))
    if first.id != new.id:
        delete_runs(database, [new.id])
    return first


def check_repeats(repeats: int) -> None:
    if not 0 <= repeats <= MAX_REPEATS:
        raise BadInput(f"The number of repeats must be from 0 to {MAX_REPEATS}, not {repeats}.")


def calls_a_real_model(run: RunInfo) -> bool:
    return any(is_real(model_of(run.spec.models_at(math.inf), role)) for role in ROLES)


def estimate(
    run: RunInfo, truth: Truth, repair: Repair, branches: int, price: Price | None
) -> dict[str, Any]:
    """A run that fails early says little of what a whole one takes, so the budget is given too."""
    replies = [call.reply for call in truth.story.calls.values() if is_paid(call)]
    tokens = [
        branches * sum(getattr(r, n) for r in replies) for n in ("prompt_tokens", "reply_tokens")
    ]
    return {
        "branches": branches,
        "calls": branches * len(replies),
        "tokens": sum(tokens),
        "cost": price and price.of(*tokens),
        "max_calls": branches * repair.limits.get("max_calls", run.limits.max_calls),
    }


def estimate_words(figures: dict[str, Any]) -> str:
    cost = "" if figures["cost"] is None else f", costing {figures['cost']:.2g}"
    return (
        f"Testing this calls a real model, in {count(figures['branches'], 'branch', 'branches')}. "
        f"If each is as long as this run, that is {count(figures['calls'], 'call')} and "
        f"{count(figures['tokens'], 'token')}{cost}. It will stop at the limit of "
        f"{count(figures['max_calls'], 'call')}."
    )
