"""Makes a recorded program's steps from its exchanges, one for each, and stores them."""

import json
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from engine.errors import BadInput
from engine.record.calls import Call
from engine.record.spec import ChangeModels
from engine.record.steps import Outcome, Step
from engine.text import storable
from searchlens.dialects import Dialogue
from searchlens.importing.ending import finish
from searchlens.importing.inference import Inference
from searchlens.importing.log import shown_fields
from searchlens.importing.subject import UNKNOWN, Given, Subject
from searchlens.recording.matching import dialogue_of
from searchlens.recording.outcome import NO_VERDICT
from searchlens.running.create import model_fields
from searchlens.tracing.declared import KINDS, Declared
from searchlens.tracing.under_record import PATH
from storage import exchanges, history, runs
from storage.database import Connection
from storage.exchanges import Exchange
from storage.programs import GroupRow, set_program
from storage.runs import RunInfo

STEPS_PER_WRITE, MAX_GROUPS = 500, 50
BY_THE_TREE = "Its output has no right answer, so SearchLens graded the paths in its tree."


def subject_of(run: RunInfo) -> Subject:
    return Subject(Given(run.spec.task, run.spec.input))


class Steps:
    """It keeps `run` up to date with what the exchanges show."""

    def __init__(self, run: RunInfo, corrections: dict[int, str]) -> None:
        subject = subject_of(run)
        self.run, self.task, self._recording = run, subject.task, subject.recording()
        self._inference = Inference(self._recording, corrections, subject.root_text())
        self._recorder = self._recording.pack()
        self._declared: Declared | None = None
        self.calls = self.tokens = 0
        # What is yet to be written.
        self._calls: list[Call] = []
        self._ids: dict[int, int] = {}
        self._described: dict[str, Any] = {}

    @property
    def count(self) -> int:
        return self._recorder.tally.steps

    @property
    def is_written(self) -> bool:
        return not self._ids

    def take(self, exchange: Exchange, dialogue: Dialogue | None) -> tuple[Step, list[Call]]:
        """Without a dialogue it is a declaration, and gets its response here."""
        calls = self._called(exchange, dialogue) if dialogue else self._declare(exchange)
        step = self._recording.steps[-1]
        self._recording.pack()
        self._ids[self.count] = exchange.id
        self._calls += calls
        self.calls += len(calls)
        self.tokens += sum(call.tokens for call in calls)
        return step, calls

    def _called(self, exchange: Exchange, dialogue: Dialogue) -> list[Call]:
        dialogue.rewrite(storable)
        dialogue.replies[0].seconds = exchange.seconds
        if self._declared:
            role = exchange.role or "model"
            _, calls = self._inference.beside(dialogue, self._declared.latest, role)
        else:
            _, calls = self._inference.take(dialogue)
        for index, call in enumerate(calls):
            is_bought = exchange.source != "reused" and not exchange.edited
            call.source = (
                "edited" if index in exchange.edited else "model" if is_bought else "reused"
            )
        spec = self.run.spec
        is_switched = any(isinstance(edit, ChangeModels) for edit in spec.interventions)
        if spec.models["default"] == UNKNOWN and dialogue.is_text and dialogue.model:
            spec = replace(spec, models={"default": dialogue.model})
            self._describe(spec=spec, **({} if is_switched else model_fields(spec)))
        return calls

    def _declare(self, exchange: Exchange) -> list[Call]:
        given = json.loads(exchange.request)
        if (kind := given.pop("kind")) == "open":
            result = self._open(**given)
        elif kind in KINDS and self._declared:
            result = getattr(self._declared, kind)(**given)
        else:
            raise BadInput(
                "This is not a step of a trace. Use the same version of SearchLens in both."
            )
        exchange.status, exchange.media_type = 200, "application/json"
        exchange.response = json.dumps(result).encode()
        return []

    def _open(self, task: str | None, input: str, lower_is_better: bool) -> str:
        display = self.run.display
        if task and not self.task:
            subject = Subject(Given(task, input))
            about, self.task = subject.spec(self.run.spec.method), subject.task
            known = {name: getattr(about, name) for name in ("task", "input", "task_settings")}
            self._describe(spec=replace(self.run.spec, **known), task=task)
            display = subject.display(display.origin, display.method_title, display.caption)
        inferred = len(self._recording.nodes) > 1 and not self._declared and display.inferred
        shown = {"label": "state", "inferred": inferred, "lower_is_better": lower_is_better}
        self._describe(display=replace(display, **shown))
        self._declared = self._declared or Declared(self._recording, lower_is_better)
        self._recording.step("observe", [], "From here on, the program declares its own nodes.")
        return self.run.id

    def _describe(self, **fields: Any) -> None:
        self._described |= fields
        for name in fields.keys() - {"task"}:
            setattr(self.run, name, fields[name])

    def finish(self, verdict: Outcome | None, is_users: bool, remark: str = "") -> Outcome:
        """`verdict` is what the output showed; `is_users` if by a test that the user gave."""
        self._inference.close()
        own = self._declared and self._declared.outcome
        if not (outcome := verdict if is_users else own or verdict) and self.task:
            outcome = finish(self._recording, self.task, f"{BY_THE_TREE} {remark}")
        else:
            outcome = outcome or Outcome("finished", NO_VERDICT)
            outcome.message = f"{outcome.message} {remark}".strip()
            self._recording.step("finish", self._inference.newest[-1:], outcome.message)
        self._recording.pack()
        shown = shown_fields(self._recording, [])
        shown = {"value_name": "value", "order": "value"} | shown | {"lacks": []}
        if not (self.task or self.run.name) and self.calls:
            shown["caption"] = self._recording.text(0)
        self._describe(display=replace(self.run.display, **shown))
        return outcome

    def write(self, connection: Connection, **fields: Any) -> None:
        """Call `written` once the transaction has succeeded."""
        run_id = self.run.id
        history.append_calls(connection, run_id, self._calls)
        self._recorder.write(connection, run_id)
        exchanges.mark_steps(connection, run_id, self._ids)
        progress = runs.progress_of(self._recorder.tally)
        runs.set_fields(connection, run_id, progress | self._described | fields)

    def write_for_readers(self, connection: Connection) -> None:
        """What only people look at, and so can wait until the program stops."""
        self._recorder.derive_tables(connection, self.run.id)
        self.write_groups(connection)

    def write_groups(self, connection: Connection) -> None:
        groups = sorted(self._inference.groups.all, key=lambda group: -group.calls)[:MAX_GROUPS]
        rows = [
            GroupRow(g.number, g.role, g.calls, _both_ends(g.template), g.is_corrected)
            for g in sorted(groups, key=lambda group: group.number)
        ]
        set_program(connection, self.run.id, groups=rows)

    def written(self) -> None:
        self._recorder.written()
        self._calls, self._ids, self._described = [], {}, {}

    def rewrite(self, connection: Connection, taken: Iterable[Exchange]) -> None:
        """Makes the run's steps anew, from these exchanges."""
        exchanges.clear_steps(connection, self.run.id)
        for exchange in taken:
            self.take(exchange, None if exchange.path == PATH else dialogue_of(exchange))
            if self.count % STEPS_PER_WRITE == 0:
                self.write(connection)
                self.written()
        self.write(connection)
        self.written()


def _both_ends(template: str) -> str:
    return template if len(template) <= 400 else f"{template[:200]} … {template[-200:]}"
