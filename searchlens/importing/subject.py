"""What a foreign search was about, as far as its log or the user says."""

from dataclasses import dataclass
from typing import Any

import msgspec

from engine.core.settings import read_settings
from engine.errors import BadInput
from engine.offers import Offer
from engine.record.spec import Display, Spec
from engine.tasks import find_task, make_task
from engine.tasks.base import Task
from engine.text import clipped, storable
from searchlens.importing.limits import Allowance
from searchlens.importing.tree_builder import Recording
from searchlens.running.create import input_text

UNKNOWN = "unknown"
IMPORTED, TRACED, RECORDED = "imported", "traced", "recorded"


@dataclass(frozen=True)
class Given:
    """What the user said about a search. Blank is the same as unsaid."""

    task: str | None = None
    input: Any = None
    model: str | None = None


class Subject:
    def __init__(self, given: Given) -> None:
        self.model = clipped(storable(given.model or ""), 100) or UNKNOWN
        self.input = input_text(given.input, "")
        self.task: Task[Any] | None = None
        self._settings: dict[str, Any] = {}
        name = (given.task or "").strip()
        if not name or name == UNKNOWN:
            return
        kind = find_task(name)
        if not self.input.strip():
            raise BadInput(
                f"To link a search to {kind.name}, give the input that it was solving too. "
                + kind.input_help
            )
        defaults = msgspec.structs.asdict(read_settings(kind.settings, {}))
        self.input, self._settings = kind.excerpt(self.input, defaults)
        self.task = make_task(kind.name, self.input, self._settings)

    def recording(self, allowance: Allowance | None = None) -> Recording:
        return Recording(allowance, self.task if self.task and self.task.board() else None)

    def root_text(self) -> str:
        """Empty if the task is not known."""
        if task := self.task:
            return task.describe(task.initial) if Offer.RULES in task.offers else task.statement()
        return ""

    def spec(self, method: str) -> Spec:
        name = self.task.name if self.task else UNKNOWN
        return Spec(name, self.input, method, self._settings, {}, {"default": self.model}, 0)

    def display(self, origin: str, title: str, caption: str, **fields: Any) -> Display:
        """`caption` serves where there is no task to name the instance."""
        fields = {
            "label": "state",
            "round_name": "expansion",
            "round_phase": "expand",
            "traits": [],
            **fields,
        }
        return Display(
            task_title=self.task.title if self.task else "Unknown task",
            method_title=title,
            caption=self.task.caption if self.task else clipped(self.input or caption, 60),
            fixed=True,
            origin=origin,
            **fields,
        )
