"""A lesson, and the runs that it asks for at one position of its dial."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field

from engine.core.model import EXACT
from engine.errors import BadInput, unknown
from engine.record.spec import Bookmark, Spec
from searchlens.running.create import make_spec

Effect = Literal["fails", "costs-more", "deviates"]
Measure = Literal["solved", "cost", "calls", "expanded"]
Text = str | None
VARIABLE = re.compile(r"\$([a-z_]+)")


class NamedRun(Struct, forbid_unknown_fields=True):
    """One of `method` (to be run), `run` (a stored run's id) and `file` (an export) is given."""

    name: str = ""
    method: str = ""
    run: str = ""
    file: str = ""
    task: str = ""
    input: Text = None
    model: str | dict[str, str] = "sim"
    set: dict[str, Text] = {}
    max_calls: Text = None


class Dial(Struct, forbid_unknown_fields=True):
    name: str
    # Each position is the value of $dial; or a label, with that value or with several by name.
    values: list[str] | dict[str, str | dict[str, str]]
    start: Text = None

    def positions(self) -> dict[str, dict[str, str]]:
        given = self.values if isinstance(self.values, dict) else {v: v for v in self.values}
        return {k: v if isinstance(v, dict) else {"dial": v} for k, v in given.items()}


class Head(Struct, forbid_unknown_fields=True):
    """What stands at the top of the file. The first two runs go side by side."""

    runs: Annotated[list[NamedRun], Meta(min_length=1, max_length=6)]
    task: str = ""
    input: Text = None
    seed: Annotated[int, Meta(ge=0, le=10**9)] = 0
    dial: Dial | None = None
    deviation: str = ""
    effect: Effect | None = None
    measure: Measure = "solved"
    view: Literal["map", "tree"] = "map"
    seeds: Annotated[int, Meta(ge=0, le=1000)] = 40
    # For its card: a sentence, its time in class, and the part of the course that it is in.
    summary: str = ""
    minutes: Annotated[int, Meta(ge=0, le=600)] = 0
    part: str = ""


class Planned(NamedTuple):
    named: NamedRun
    # None for a stored or an exported run.
    spec: Spec | None
    limits: dict[str, Any]

    @property
    def is_free(self) -> bool:
        """Whether it can be repeated without a real model or a person."""
        models = self.spec.models.values() if self.spec else ["none"]
        return all(model == EXACT or model.startswith("sim:") for model in models)


class Prediction(Struct):
    # Markdown.
    question: str = ""
    # Each with whether it is right.
    choices: list[tuple[str, bool]] = []


class Lesson(Struct, kw_only=True):
    name: str
    path: Path
    head: Head
    title: str
    # Markdown.
    opening: str = ""
    takeaway: str = ""
    # How often a real model shows the effect.
    real: str = ""
    evidence: str = ""
    # By position of the dial. The one under "" is for all other positions.
    predictions: dict[str, Prediction] = {}
    stops: list[Bookmark] = field(default_factory=list)

    @property
    def positions(self) -> dict[str, dict[str, str]]:
        return self.head.dial.positions() if self.head.dial else {"": {}}

    @property
    def question(self) -> str:
        """With the dial where it starts, like `choices`."""
        return self.prediction(self.position(None)).question

    @property
    def choices(self) -> list[tuple[str, bool]]:
        return self.prediction(self.position(None)).choices

    def prediction(self, position: str) -> Prediction:
        own = self.predictions.get(position) or self.predictions.get("") or Prediction()
        choices = [(self.worded(text, position), right) for text, right in own.choices]
        return Prediction(self.worded(own.question, position), choices)

    def worded(self, text: str, position: str) -> str:
        return text.replace("$dial", position) if self.head.dial else text

    def names(self, run_id: str) -> bool:
        """Whether this stored run is one of its own."""
        named = (each.run.strip().lower() for each in self.head.runs)
        return any(start and run_id.startswith(start) for start in named)

    def position(self, label: str | None) -> str:
        """Without a label, the one that it starts at."""
        label = label or (self.head.dial and self.head.dial.start) or next(iter(self.positions))
        if label not in self.positions:
            raise unknown("position of the dial", label, filter(None, self.positions))
        return label

    def plan(self, position: str, seed: int, text: str | None = None) -> list[Planned]:
        """`text` is an input in place of the lesson's own."""
        values = self.positions[position]
        return [self._plan(named, values, seed, text) for named in self.head.runs]

    def _plan(self, named: NamedRun, values: dict[str, str], seed: int, text: Text) -> Planned:
        def value(match: re.Match[str]) -> str:
            if match[1] not in values:
                raise BadInput(f"The dial gives no value to {match[0]}. Add one, or remove it.")
            return values[match[1]]

        def filled(given: Text) -> str:
            return VARIABLE.sub(value, given or "")

        if not named.method:
            return Planned(named, None, {})
        models = named.model if isinstance(named.model, dict) else {"default": named.model}
        spec = make_spec(
            named.task or self.head.task,
            named.input if named.task else text or named.input or self.head.input,
            filled(named.method),
            {role: filled(model) for role, model in models.items()},
            seed,
            {name: filled(given) for name, given in named.set.items()},
        )
        return Planned(named, spec, {"max_calls": filled(named.max_calls) or None})
