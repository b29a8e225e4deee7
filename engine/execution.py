"""Turns a spec and a journal into the run's steps: the start, the method's own, and the finish."""

import math
from collections import defaultdict
from collections.abc import Generator
from types import GeneratorType
from typing import Any

from engine.collector import rare_collections
from engine.defaults.current import method_of, task_of
from engine.errors import BadInput
from engine.heuristics.trials import EVOLUTION, VALIDATION
from engine.methods import find_method
from engine.methods.casting import cast
from engine.methods.recipe import Result
from engine.models.caller import Caller, Journal, Stopped
from engine.procedures.ends import Outcome
from engine.procedures.intervene import intervene
from engine.procedures.loop import in_loop
from engine.record import Fault, Step, Trial
from engine.registry import plugin_fault
from engine.search import Halt, Search
from engine.settings import read_settings
from engine.spec import Display, MoveThing, Spec, TimedEdit
from engine.tasks.base import Offer, Task
from engine.tasks.hiding import HidingTask
from engine.text import count


def load_task(spec: Spec) -> Task[Any]:
    task = task_of(spec)
    for edit in spec.interventions:
        if isinstance(edit, MoveThing) and isinstance(task, HidingTask):
            task.relocate(edit.thing, edit.place)
    return task


def refusal_of(spec: Spec) -> str:
    """Why a stored run's input is not accepted today; empty if it is."""
    try:
        load_task(spec)
    except BadInput as refusal:
        return str(refusal)
    return ""


def check_parts(spec: Spec) -> None:
    """Raise BadInput unless the parts and models that the run ends up with fit its task."""
    method = find_method(spec.method)
    settings = read_settings(method.all_settings, spec.settings_at(math.inf))
    cast(method, load_task(spec), settings, spec.models_at(math.inf))


def display_of(spec: Spec) -> Display:
    task, method = load_task(spec), find_method(spec.method)
    evolution = spec.method == EVOLUTION
    instances = count(len(spec.instances.get(VALIDATION, ())), "validation instance")
    return Display(
        task_title=task.title,
        method_title=f"{spec.recipe} (from {method.title})" if spec.recipe else method.title,
        caption=instances if evolution else task.caption,
        label="action" if evolution else task.label,
        value_name=method.value_name,
        lower_is_better=method.minimise,
        order=method.order,
        round_name=method.round[0],
        round_phase=method.round[1],
        pseudocode=method.pseudocode(spec.settings.get("loop")),
        answers=not (evolution or task.knows_success) or spec.settings.get("solutions", 1) > 1,
        evolution=evolution,
        beliefs=Offer.HIDING in method.needs,
        fixed=bool(spec.program),
    )


class Execution:
    """Iterate to take steps. Nothing is computed, and no model is called, ahead of the next one."""

    def __init__(self, spec: Spec, journal: Journal, caller: Caller | None = None) -> None:
        self.method = method_of(spec)
        self.caller = caller or Caller(journal, spec.interventions)
        task, settings = load_task(spec), read_settings(self.method.all_settings, spec.settings)
        self.search = search = Search(spec, task, settings, self.caller, self.method.minimise)
        search.try_out = try_out
        search.roles = cast(self.method, task, settings, spec.models)
        # Set when the last step has been taken.
        self.outcome: Outcome | None = None
        self._edits: dict[int, list[TimedEdit]] = defaultdict(list)
        for edit in spec.interventions:
            if isinstance(edit, TimedEdit):
                self._edits[edit.after].append(edit)

    def __iter__(self) -> Generator[Step, None, None]:
        """Close the generator to drop a search before its end."""
        with self.search.resources, rare_collections():
            yield from self._steps()

    def _steps(self) -> Generator[Step, None, None]:
        search = self.search
        course = in_loop(search, self._plan)
        ending: Outcome | None = None
        step = search.step("start", [search.root], self.method.begin(search))
        while True:
            edits = self._edits.pop(self.caller.step, None)
            self.outcome = None if edits else ending
            yield step
            self.caller.step += 1
            if edits:
                step = intervene(search, edits)
                search.roles = cast(self.method, search.posed, search.settings, search.models)
                if ending:
                    step.why.sentence += (
                        " The search had ended; branch earlier to change its course."
                    )
            elif ending:
                return
            else:
                try:
                    step = next(course)
                    step.why.line = self._line()
                except StopIteration as returned:
                    ending, step = self.method.end(search, returned.value)
                except Halt as halt:
                    search.ending = str(halt)
                    ending, step = self.method.end(search, None)
                except Stopped:
                    raise
                except Exception as error:
                    raise plugin_fault(error) or error from None

    def _plan(self) -> Result:
        self._algorithm = self.method.algorithm(self.search, self.search.settings)
        return self._algorithm

    def _line(self) -> int:
        """The line of pseudocode at work. Between plans, that is the closed loop's, at the end."""
        assert isinstance(self._algorithm, GeneratorType)
        if frame := self._algorithm.gi_frame:
            return frame.f_lineno - frame.f_code.co_firstlineno
        return len(self.method.pseudocode("open"))


def try_out(spec: Spec, caller: Caller) -> Trial | Fault:
    """Run a search to its end, and keep nothing but how it went."""
    execution, expanded = Execution(spec, {}, caller), 0
    for step in execution:
        expanded += sum(patch.status == "expanded" for patch in step.change.patches)
    assert execution.outcome
    solved = execution.outcome.status == "solved"
    return next(iter(step.why.faults.values()), Trial(solved, expanded, execution.outcome.cost))
