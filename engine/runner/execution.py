"""Turns a spec and a journal into the run's steps: the start, the method's own, and the finish."""

import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import cache
from types import GeneratorType

from engine.core.caller import Caller, Journal, Stopped, over_budget
from engine.core.draft import Draft
from engine.core.model import FUNCTION, Model
from engine.core.search import Halt, Search
from engine.core.settings import read_settings
from engine.defaults.current import method_of
from engine.errors import BadInput, SearchLensError
from engine.methods.method import Result
from engine.methods.pseudocode import lines_of
from engine.methods.roles import resolve_roles
from engine.models.simulated import simulated_model
from engine.procedures.closed_loop import in_loop
from engine.procedures.intervene import intervene
from engine.record.calls import Call
from engine.record.spec import UNLIMITED, Limits, Spec, TimedEdit
from engine.record.steps import Outcome, Step
from engine.registry import plugin_fault
from engine.runner.garbage import rare_collections
from engine.runner.specs import load_task
from engine.sentences.steps import Say


class Execution:
    """Iterate to take steps. Nothing is computed, and no model is called, ahead of the next one."""

    def __init__(self, spec: Spec, journal: Journal, caller: Caller | None = None) -> None:
        self.method, self.task = method_of(spec), load_task(spec)
        self.caller = caller or Caller(journal, spec.interventions)
        self.draft = Draft(spec, self.caller, lambda spec, caller: InMemory(spec, caller=caller))
        settings = read_settings(self.method.all_settings, spec.settings)
        self.search = Search(self.draft, self.task, settings, self.method.minimise)
        self.search.roles = resolve_roles(self.method, self.task, settings, spec.models)
        # Set when the last step has been taken.
        self.outcome: Outcome | None = None
        self._edits: dict[int, list[TimedEdit]] = defaultdict(list)
        for edit in spec.interventions:
            if isinstance(edit, TimedEdit):
                self._edits[edit.after].append(edit)
        self._closed_loop_line = len(lines_of(self.method.algorithm))

    def __iter__(self) -> Generator[Step, None, None]:
        """Close the generator to drop a search before its end."""
        search, caller = self.search, self.caller
        course = in_loop(search, self._plan)
        ending: Outcome | None = None
        step = search.step("start", [search.root], self.method.begin(search))
        try:
            while True:
                edits = self._edits.pop(caller.step, None)
                self.outcome = None if edits else ending
                yield step
                caller.step += 1
                if edits:
                    step = self._intervene(edits, too_late=bool(ending))
                elif ending:
                    return
                else:
                    ending, step = self._next(course)
        except (Stopped, SearchLensError):
            raise
        except Exception as error:
            raise plugin_fault(error) or error from None
        finally:
            if self.draft.resources:
                self.draft.resources.close()

    def _next(self, course: Result) -> tuple[Outcome | None, Step]:
        try:
            step = next(course)
        except StopIteration as returned:
            return self.method.end(self.search, self.task, returned.value)
        except Halt as halt:
            self.search.stop(halt.kind, halt.reason)
            return self.method.end(self.search, self.task, None)
        if not isinstance(step, Step):
            raise BadInput("The method yielded something that is not a step. Write `yield from`.")
        # Between plans, the line at work is the closed loop's.
        frame = self._algorithm.gi_frame
        step.why.line = (
            frame.f_lineno - frame.f_code.co_firstlineno if frame else self._closed_loop_line
        )
        return None, step

    def _plan(self) -> Result:
        algorithm = self.method.algorithm(self.search, self.search.settings)
        assert isinstance(algorithm, GeneratorType)
        self._algorithm = algorithm
        return algorithm

    def _intervene(self, edits: list[TimedEdit], too_late: bool) -> Step:
        search = self.search
        step = intervene(search, edits, self.method.edit)
        search.roles = resolve_roles(self.method, self.task, search.settings, self.draft.models)
        if too_late:
            step.why.says = [step.why.says, Say.TOO_LATE()]
        return step


class InMemory:
    """A run that no database hosts. Iterate to take its steps, up to its end or a limit.

    Its models are the simulated ones, unless `connect` makes them from a name and a role.
    """

    def __init__(
        self,
        spec: Spec,
        limits: Limits = UNLIMITED,
        connect: Callable[[str, str], Model] | None = None,
        caller: Caller | None = None,
        calls_functions: bool = True,
    ) -> None:
        """Without `calls_functions` it stops at a plug-in's first call, which may cost money."""
        self.execution, self.limits = Execution(spec, {}, caller), limits
        self._calls_functions = calls_functions
        self.execution.caller.host = self
        self.model = cache(connect or self._simulated)
        self.calls: list[Call] = []
        self.outcome = Outcome("paused", "")

    def __iter__(self) -> Iterator[Step]:
        execution = self.execution
        try:
            with closing(iter(execution)) as steps, rare_collections():
                for step in steps:
                    yield step
                    if not execution.outcome and execution.caller.step >= self.limits.max_steps:
                        raise over_budget(self.limits.max_steps, "steps")
        except Stopped as stop:
            self.outcome = Outcome(stop.status, stop.message)
        self.outcome = execution.outcome or self.outcome

    def _simulated(self, name: str, role: str) -> Model:
        return simulated_model(name, self.execution.task, self.execution.draft.spec.seed)

    def keep(self, call: Call, at_once: bool) -> None:
        self.calls.append(call)

    def before_waiting(self, model: str) -> None:
        if model == FUNCTION and not self._calls_functions:
            raise Stopped("paused")

    def wait(self, seconds: float) -> None:
        time.sleep(max(seconds, 0))
