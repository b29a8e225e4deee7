"""Turns the thinking behind one reply into a run of its own, whose tree is inferred."""

import hashlib
import math

from msgspec.structs import asdict, replace

from engine.analysis.story import Story
from engine.core.settings import FOR_MODELS
from engine.errors import BadInput
from engine.methods.continuation import plan_in, verdict
from engine.record.calls import Call
from engine.record.spec import Spec, Trait
from engine.record.steps import Outcome
from engine.roles.parsing import answer_text
from engine.runner.specs import load_task
from engine.tasks import all_tasks
from engine.tasks.parsing.thinking import given_up, outline, thinking_in, thoughts_in
from engine.text import clipped
from searchlens.config.sharing import admit
from searchlens.debugging.requests import find_call
from searchlens.importing.log import shown_fields
from searchlens.importing.subject import IMPORTED, RECORDED, UNKNOWN
from searchlens.importing.tree_builder import Recording
from searchlens.importing.values import text_of
from searchlens.running.create import model_fields
from searchlens.running.evidence import story_of
from storage.database import Database
from storage.runs import RunInfo, is_taken, progress_of, runs_by_id

ORIGIN = "a model’s thinking"
INFERRED = (
    "The tree is inferred from the model's words: ↩ backtracks, ↻ re-checks, ⇄ changes its answer."
)
UNJUDGED = "This reply is not a complete answer to a known task, so it cannot be graded."


def call_that_thought(database: Database, run: RunInfo, story: Story, given: object) -> Call:
    """Without one `given`, the run's only call that holds any thinking."""
    thought = [call for call in story.calls.values() if thinking_in(call.reply)]
    call = find_call(database, run, str(given)) if given is not None else None
    if call in thought or (not call and len(thought) == 1):
        return call or thought[0]
    if not thought:
        raise BadInput(
            f"No reply of run {run.id} contains any thinking. Use a reasoning model, on a server "
            "that sends its thinking."
        )
    ids = clipped(", ".join(str(each.id) for each in thought), 100)
    raise BadInput(f"Choose a call whose reply contains thinking: {ids}.")


def open_thinking(database: Database, run: RunInfo, reference: object = None) -> RunInfo:
    """Opening the same call again gives the same run."""
    story = story_of(database, run)
    if Trait.THINKING in story.traits:
        return run
    call = call_that_thought(database, run, story, reference)
    id = hashlib.sha256(f"{database.owner}/{run.id}/{call.id}/{call.key}".encode()).hexdigest()[:8]
    if (known := runs_by_id(database, [id]).get(id)) and not known.deleted:
        return known
    spec = _spec(run, story, call)
    recording = _recording(spec, call)
    outcome = _judged(spec, call, recording)
    shown = shown_fields(recording, []) | {"traits": [Trait.WHOLE_PLANS, Trait.THINKING]}
    shown |= {"label": "action", "round_name": "thought", "round_phase": "expand", "answers": True}
    about = {"origin": ORIGIN, "method_title": "Thinking", "inferred": True, "fixed": True}
    recorder = recording.pack()
    # It is continued as a policy, whose key may not go to another role's server.
    is_the_policys = run.base_urls.get(call.role) == run.base_urls.get("policy")
    new = RunInfo(
        name=f"thinking in call {call.id} of {run.id[:4]}",
        spec=spec,
        display=replace(
            run.display, pseudocode=[], beliefs=False, evolution=False, **shown, **about
        ),
        base_urls=run.base_urls if is_the_policys else {},
        **model_fields(spec) | progress_of(recorder.tally) | asdict(outcome),
    )
    new.id = new.id if is_taken(database, id) else id
    admit(database, new, run)
    with database.writing() as connection:
        recorder.store(connection, new, [replace(call, id=1, step=1, node=0, role="policy")])
    new.calls, new.tokens = 1, call.tokens
    return new


def _spec(run: RunInfo, story: Story, call: Call) -> Spec:
    """It keeps the task only if the reply was to solve all of it."""
    is_only_call = len(story.calls) == 1 or (story.writes_whole_plans and call.node == 0)
    is_whole = run.spec.task in all_tasks() and call.role == "policy" and is_only_call
    own, model = run.spec.settings_at(math.inf), call.model
    if run.spec.method == RECORDED:
        model = f"openai:{model}"
    settings = {name: own[name] for name in FOR_MODELS if name in own and not run.display.origin}
    kept = replace(run.spec, method=IMPORTED, settings=settings, models={"default": model})
    kept = replace(kept, interventions=[], recipe="", prompts={}, defaults=None)
    return kept if is_whole else replace(kept, task=UNKNOWN, input="", task_settings={})


def _recording(spec: Spec, call: Call) -> Recording:
    recording, thoughts = Recording(), outline(thoughts_in(thinking_in(call.reply)))
    recording.add(None, state=text_of(call.prompt))
    recording.step("start", [0], "The prompt.")
    for number, thought in enumerate(thoughts, 1):
        text, parent = text_of(thought.text), thought.parent + 1
        recording.expand(parent)
        recording.add(parent, action=text, state=text, fields=thought.fields or None)
        for place in given_up(thoughts[:number]) if parent != number - 1 else []:
            recording.update(place + 1, status="pruned")
        does = f" {' and '.join(thought.marks)}" if thought.marks else ""
        recording.round = number
        step = recording.step(
            "expand", [number], f"Thought {number}{does}: {clipped(thought.text, 200)}"
        )
        step.change.calls = [1] if number == 1 else []
    if said := text_of(answer_text(call.reply)):
        recording.expand(len(thoughts))
        node = recording.add(len(thoughts), action=said, state=said)
        recording.step("expand", [node], f"The reply: {clipped(said, 200)}")
    return recording


def _judged(spec: Spec, call: Call, recording: Recording) -> Outcome:
    outcome, status, end = Outcome("finished", UNJUDGED), "answered", len(recording.nodes) - 1
    if spec.task in all_tasks():
        plan = plan_in(task := load_task(spec), call.reply)
        can_judge = task.has_judge and not task.judge_runs_code
        check = task.check(task.solution(plan)) if can_judge else None
        outcome, status = verdict(task, plan, check)
        outcome.message = check.reason if check else "Its answer is not graded here."
    recording.update(end, status=status)
    recording.step("finish", [end], outcome.message)
    return outcome
