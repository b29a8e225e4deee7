"""Makes one rollout. It is a stored run whose id follows from what it is, so it is made once."""

import hashlib
import math
from typing import Any

from msgspec.structs import replace

from engine.analysis.diagnosis.by_rollouts import drawn_in
from engine.analysis.diagnosis.reply_faults import server_fault
from engine.analysis.story import Story
from engine.analysis.trail import end_of, place_of, written_up_to
from engine.core.caller import Stopped
from engine.core.model import EXACT, ROLES, is_real, model_of, models_label
from engine.core.params import with_params
from engine.errors import BadInput
from engine.models.openai.client import QUOTED
from engine.record.investigation import Sample
from engine.record.spec import UNLIMITED, Redraw
from engine.runner.specs import load_task
from engine.strict_json import dumps
from engine.tasks import all_tasks
from engine.text import clipped
from searchlens.branching import Edits, start_branch
from searchlens.config.sharing import is_shared
from searchlens.debugging.continuing import (
    Asking,
    can_go_on,
    models_for,
    own_models,
    spec_after,
)
from searchlens.debugging.rollouts.budget import Budget
from searchlens.recording import branching as of_programs
from searchlens.recording import runs as programs
from searchlens.recording.launch import upstreams
from searchlens.recording.session import ProgramCrash
from searchlens.running.connection import with_limits
from searchlens.running.create import start_run
from searchlens.running.worker import Worker
from storage.database import Database
from storage.history import read_calls
from storage.runs import ENDED, RunInfo, find_run, runs_by_id

NO_STEPS = "The run has no step that a model wrote, so there is nothing to sample."
CRASHED = "(the program crashed)"


def is_by_step(database: Database, run: RunInfo, story: Story) -> bool:
    """A search is finished by its own method. A chain is one reply, which a model goes on with."""
    is_own_search = not (run.display.origin or story.writes_whole_plans)
    writes_code = any(step.change.attempt for step in story.steps)
    return is_own_search or writes_code or bool(programs.program_of(database, run))


def points_of(story: Story, by_step: bool) -> list[int]:
    if by_step:
        return [0, *(step for step in range(1, len(story.steps)) if drawn_in(story, step))]
    return written_up_to(story, end_of(story))


def obstacle(database: Database, run: RunInfo, story: Story, gold: str | None = None) -> str:
    """Why it can have no rollouts; empty if it can."""
    program, by_step = programs.program_of(database, run), is_by_step(database, run, story)
    is_known = run.spec.task in all_tasks()
    if is_shared():
        return "Rollouts are turned off on a shared server. Install SearchLens to use them."
    if run.status == "solved" and not gold:
        return "The run was solved, so there is no fault for rollouts to find."
    if run.status == "error":
        return "The run stopped with an error. Fix that, and take the run to its end first."
    if run.status not in (*ENDED, "budget"):
        return "The run has not ended, so it has not failed yet. Resume it first."
    if run.display.evolution or run.spec.program:
        return (
            "This run's nodes are not steps towards an answer, so rollouts cannot be made from "
            "them."
        )
    if program and not (program.launch.expect or program.launch.check or is_known):
        return "Rollouts need a grader. Record the program again with --expect or --check."
    if not program and not (is_known and (gold or load_task(run.spec).has_judge)):
        how = (
            "Give the gold answer with --gold" if is_known else "Import it with --task and --input"
        )
        return f"Rollouts need a grader, and nothing here can grade an answer. {how}."
    if len(points_of(story, by_step)) < 2:
        return NO_STEPS
    return ""


class Maker:
    def __init__(
        self, database: Database, run: RunInfo, story: Story, asking: Asking, budget: Budget
    ) -> None:
        self.database, self.run, self.story = database, run, story
        self.asking, self.budget = asking, budget
        self.params = with_params({}, asking.params).get("request_params", "")
        self.program = programs.program_of(database, run)
        self.by_step = is_by_step(database, run, story)
        if self.program:
            self.model = of_programs.model_name(asking.model) or run.model
            self.is_free = self.has_siblings = False
            return
        models = models_for(run, asking)
        models = models if self.by_step else {"default": model_of(models, "policy")}
        self.model = models_label(models)
        self.is_free = not any(is_real(model_of(models, role)) for role in ROLES)
        self.has_siblings = can_go_on(run) and model_of(models, "policy") != EXACT
        if not self.by_step and self.model == EXACT:
            raise BadInput(
                "The exact model always gives the same reply, so its rollouts would all be the "
                "same. Choose another model with --model."
            )

    def sample(self, point: int, draw: int, by_step: bool) -> Sample:
        """Raises Stopped if the budget ends first."""
        what = (self.run.id, self.run.digest, self.model, dict(self.asking.params))
        digest = hashlib.sha256(dumps([*what, by_step, point, draw]).encode()).hexdigest()
        # No other id has an r, so the start of one stays enough to name it.
        id = f"r{digest[:15]}"
        if not (made := self._find(id)):
            self.budget.check(self.is_free)
            made = (self._branch if by_step else self._continuation)(id, point, draw)
        if self.program:
            return self._by_the_program(made, point)
        if made.status not in (*ENDED, "budget"):
            base_urls = made.base_urls | self.asking.addresses(self.run)
            Worker(self.database, id, self.asking.api_key, shared=self.budget).work(
                base_urls=base_urls, limits=with_limits(made.limits, self.budget.patience)
            )
        return self._sample_of(id, point, (*ENDED, "budget"))

    def _find(self, id: str) -> RunInfo | None:
        return runs_by_id(self.database, [id]).get(id)

    def _branch(self, id: str, step: int, draw: int) -> RunInfo:
        run, asking, name = self.run, self.asking, f"rollout {draw} from step {step}"
        earlier = run.spec.settings_at(math.inf).get("request_params", "")
        edits = Edits(
            settings=with_params({}, asking.params, earlier), model=asking.model, fresh=True
        )
        stored: dict[str, Any] = {"id": id, "rollout_of": run.id}
        if self.program:
            about = (step, edits, name, asking.base_url)
            made = of_programs.start_branch(self.database, run, self.program, *about, **stored)
            return find_run(self.database, made.id)
        edits.redraw = Redraw(step, draw)
        reach = (asking.base_url, asking.api_key)
        return start_branch(self.database, run, step, edits, name, *reach, **stored)

    def _continuation(self, id: str, node: int, draw: int) -> RunInfo:
        run, asking = self.run, self.asking
        spec = spec_after(run, self.story, node, asking)
        spec.interventions.append(Redraw(0, draw))
        name = f"rollout {draw} from {place_of(self.story, node)} of {run.id[:4]}"
        own = {"timeout": run.limits.timeout} if own_models(run) else {}
        reach = (asking.addresses(run), asking.api_key, own)
        return start_run(self.database, spec, name, *reach, run_id=id, rollout_of=run.id)

    def _by_the_program(self, made: RunInfo, point: int) -> Sample:
        assert self.program
        budget, own = self.budget, self.run.limits
        if made.status in ENDED:
            return self._sample_of(made.id, point, ENDED)
        budget.check()
        calls = min(own.max_calls, made.calls + budget.limits.max_calls - budget.calls)
        tokens = min(own.max_tokens, made.tokens + budget.limits.max_tokens - budget.tokens)
        changes: dict[str, Any] = {"limits": replace(UNLIMITED, max_calls=calls, max_tokens=tokens)}
        changes["base_urls"] = upstreams(self.asking.base_url, made.base_urls)
        program = replace(self.program, breakpoints=[])
        try:
            programs.resume(self.database, made.id, program, self.asking.api_key, None, **changes)
        except ProgramCrash:
            return replace(self._sample_of(made.id, point, ("error",)), answer=CRASHED)
        finally:
            after = self._find(made.id) or made
            budget.spend(after.calls - made.calls, after.tokens - made.tokens)
        is_own_limit = after.calls >= own.max_calls or after.tokens >= own.max_tokens
        return self._sample_of(made.id, point, (*ENDED, "budget") if is_own_limit else ENDED)

    def _sample_of(self, id: str, point: int, ends: tuple[str, ...]) -> Sample:
        made = self._find(id)
        if not made or made.status not in ends:
            self.budget.check(self.is_free)
            raise Stopped("paused", made.message if made else "A rollout was deleted.")
        calls = read_calls(self.database, id, first_step=(made.fork_step or 0) + 1)
        answer = clipped((made.grade and made.grade.predicted) or "", 200)
        # That says nothing of the model's chance. A search goes on past such a reply.
        has_no_end = not (made.parent or answer) and made.status == "failed"
        is_cut_off = has_no_end and any(map(server_fault, calls))
        return Sample(
            id,
            point,
            None if made.status == "finished" or is_cut_off else made.status == "solved",
            answer,
            len(calls),
            sum(call.tokens for call in calls),
            any(QUOTED in call.reply.notes for call in calls),
            is_cut_off,
        )
