"""What an export holds."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from engine.core.model import model_caption
from engine.core.settings import PROMPTING
from engine.record.calls import Call
from engine.record.spec import ChangeSettings, Prefix, Spec
from searchlens.exporting.anonymity import Anonymiser
from searchlens.viewing.summaries import call_row
from storage.database import Database
from storage.runs import RunInfo, without_address


class Choices(NamedTuple):
    at: int | None = None
    table: Literal["nodes", "calls"] = "nodes"
    prompts: bool = True
    anonymous: bool = False
    branches: bool = True
    deviations: bool = True


class Filter:
    """Everything that goes into an export passes through here."""

    def __init__(self, database: Database, runs: Sequence[RunInfo], choices: Choices) -> None:
        self.choices = choices
        self._anonymiser = Anonymiser(database, runs) if choices.anonymous else None

    def run(self, run: RunInfo) -> RunInfo:
        run = without_address(run)
        if not self.choices.prompts:
            run = replace(run, spec=_without_prompts(run.spec))
        return self._anonymiser.run(run) if self._anonymiser else run

    def call(self, call: Call, unparsed: bool | None = None) -> dict[str, Any]:
        row = call_row(call, unparsed)
        if not self.choices.prompts:
            # Reasoning often quotes the prompt, and a parameter can hold a text to score.
            row |= {"prompt": None, "reasoning": None, "params": {}}
        return row | ({"notes": []} if self._anonymiser else {})

    def text(self, value: Any) -> Any:
        return self._anonymiser.scrub(value) if self._anonymiser else value


def _without_prompts(spec: Spec) -> Spec:
    def kept(settings: dict[str, Any]) -> dict[str, Any]:
        return {k: v for k, v in settings.items() if k not in PROMPTING}

    edits = [
        replace(edit, settings=kept(edit.settings)) if isinstance(edit, ChangeSettings) else edit
        for edit in spec.interventions
        if not isinstance(edit, Prefix)
    ]
    return replace(spec, settings=kept(spec.settings), interventions=edits)


def title_of(run: RunInfo) -> str:
    return f"{run.display.task_title} · {run.display.caption}"


def about(run: RunInfo) -> str:
    return f"{run.display.method_title} · {model_caption(run.model, run.simulated)}"
