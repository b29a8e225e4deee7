"""Model calls for a search that is not recorded, because it only scores a heuristic."""

from dataclasses import replace

from engine.core.caller import Caller, Unanswered
from engine.core.model import Model, is_real
from engine.record.calls import Reply


class Relayed(dict[tuple[str, str], Reply]):
    """A real model's replies to the searches that score an evolution's heuristics."""


class Relay(Caller):
    """Passes a real model's calls to the evolution, which journals them.

    All its searches share `replies`. So a request is paid for once, every heuristic meets the same
    model errors, and a request has the same key here as in the evolution's journal.
    """

    def __init__(self, evolution: Caller, node: int | None, replies: Relayed) -> None:
        super().__init__(replies, [])
        self._evolution, self._node, self._shared = evolution, node, replies
        self.relayed: list[int] = []

    def answer(self, model: str, role: str, unanswered: Unanswered, service: Model | None) -> None:
        if not is_real(model):
            super().answer(model, role, unanswered, service)
            return
        requests = [replace(request, node=self._node) for _, request in unanswered]
        answered = self._evolution.ask(model, role, requests)
        for (call, _), theirs in zip(unanswered, answered, strict=True):
            call.reply = self._shared[model, call.key] = theirs.reply
            self.relayed.append(theirs.id)
