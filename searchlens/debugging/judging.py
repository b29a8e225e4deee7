"""Asks a model, which is shown the reference, for its opinion of the first wrong step."""

import re
from contextlib import suppress
from pathlib import Path
from string import Template
from time import sleep
from typing import Any

from msgspec.structs import replace

from engine.analysis.story import Story
from engine.analysis.trail import text_of, trail_of
from engine.core.model import OWN_PROMPT, Question, Request, is_real, model_of
from engine.core.params import params_for, with_params
from engine.errors import BadInput
from engine.record.calls import Call
from engine.record.investigation import Investigation, Opinion
from engine.roles.parsing import answer_text
from engine.runner.specs import load_task
from engine.tasks import all_tasks
from engine.tasks.parsing.records import looks_like_json, read_records
from searchlens.config.keys import spelled_out
from searchlens.debugging.continuing import Asking, models_for
from searchlens.debugging.rollouts.budget import Budget
from searchlens.recording.runs import program_of
from searchlens.running.connection import with_limits
from storage.database import Database
from storage.runs import RunInfo

TEMPLATE = Template(Path(__file__).with_name("judge.txt").read_text("utf-8").strip())
MAX_CHARACTERS = 200_000
OWN_NUMBER = re.compile(r"(?i)\A\W{0,4}step \d+\W{1,3}")
VERDICT = re.compile(
    r"(?i)first (?:wrong|incorrect) step(?: is)?[\s:*_\"“]*(?:\\boxed\{|\$)*(?:step )?"
    r"(\d{1,6}(?!\d|\.\d|\W{0,3}(?:or|and|to) (?:step )?\d| ?[-+*/=] ?\d)|none\b)"
)
SIMULATED = (
    "A simulated model cannot read text, so it cannot be a judge. Choose a real model with --model."
)


def _reference(database: Database, run: RunInfo, gold: str | None) -> str:
    if (program := program_of(database, run)) and program.launch.expect:
        gold = program.launch.expect
    right = gold or (run.spec.task in all_tasks() and load_task(run.spec).gold)
    said = f"The right answer is: {right}" if right else "The right answer is not known."
    with suppress(BadInput):
        record = read_records(run.spec.input)[0] if looks_like_json(run.spec.input) else {}
        worked = str(record.get("solution") or record.get("answer") or "")
        # Under a corrected key, the record's own solution is in doubt too.
        if right and not gold and len(worked) > len(right) + 20:
            said += f"\n\nA right solution:\n{re.sub(r'<<[^<>]*>>', '', worked)}"
    return said


def prompt_for(database: Database, run: RunInfo, story: Story, gold: str | None) -> str:
    root, *nodes = trail_of(story)
    if not nodes:
        raise BadInput(
            "The run has no steps for a judge to read. Choose a run in which a model wrote steps."
        )
    known = run.spec.task in all_tasks()
    lines = []
    for number, node in enumerate(nodes, 1):
        text, state = text_of(story, node), story.tree[node]["state"] or ""
        result = state.rpartition(text)[2].strip().removeprefix("→ ")
        lines.append(f"Step {number}: {OWN_NUMBER.sub('', text)}" + (result and f"\n→ {result}"))
    prompt = TEMPLATE.substitute(
        problem=load_task(run.spec).statement() if known else text_of(story, root),
        reference=_reference(database, run, gold),
        steps="\n".join(lines),
    )
    if len(prompt) > MAX_CHARACTERS:
        raise BadInput(
            f"The steps are over {MAX_CHARACTERS:,} characters, which is too long for a judge. "
            "Use rollouts instead."
        )
    return prompt


def judge_of(run: RunInfo, asking: Asking) -> str:
    if not is_real(model := model_of(models_for(run, asking), "evaluator")):
        raise BadInput(SIMULATED)
    return model


def read_opinion(call: Call, nodes: list[int]) -> Opinion:
    """`nodes` are the steps that it was shown."""
    said = "".join(VERDICT.findall(answer_text(call.reply))[-1:]).lower()
    if not said:
        return Opinion(call, None, "its reply does not name a step in a readable form")
    if said == "none":
        return Opinion(call, None, "it finds no wrong step")
    if not 1 <= int(said) <= len(nodes):
        return Opinion(call, None, f"it names step {said}, and there are only {len(nodes)}")
    return Opinion(call, nodes[int(said) - 1])


def _params(asking: Asking) -> dict[str, Any]:
    given = with_params({}, asking.params).get("request_params", "")
    return {"temperature": 0} | params_for("evaluator", given)


def known_opinion(record: Investigation, model: str, prompt: str, asking: Asking) -> Opinion | None:
    asked = model, prompt, _params(asking)
    same = (o for o in record.opinions if (o.call.model, o.call.prompt, o.call.params) == asked)
    return next(same, None)


def ask_judge(
    database: Database,
    run: RunInfo,
    story: Story,
    record: Investigation,
    asking: Asking,
    budget: Budget,
) -> None:
    """Puts its opinion last in the record. One that is there already is not bought again."""
    model, prompt = judge_of(run, asking), prompt_for(database, run, story, record.gold)
    if known := known_opinion(record, model, prompt, asking):
        known.gold = record.gold
        record.opinions.sort(key=lambda each: each is known)
        return
    params = _params(asking)
    spec = replace(run.spec, models={"default": model}, interventions=[])
    reaching = replace(run, spec=spec, base_urls=spelled_out(asking.addresses(run), spec))
    reaching.limits = with_limits(run.limits, budget.patience)
    judge = budget.real(model, "evaluator", reaching, asking.api_key)
    request = Request(None, prompt, params, Question(OWN_PROMPT, None))
    reply = judge.complete(request, "", lambda seconds: sleep(max(seconds, 0)))
    call = Call(0, run.steps, None, "judge", model, prompt, params, "", "", "model", reply)
    record.opinions.append(replace(read_opinion(call, trail_of(story)[1:]), gold=record.gold))
