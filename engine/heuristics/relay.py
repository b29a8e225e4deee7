"""Model calls for a search that is not recorded, because it only scores a heuristic."""

from dataclasses import replace

from engine.models.base import SANDBOX, Model, Request, is_real
from engine.models.caller import Caller
from engine.models.sandboxed import SandboxedTests
from engine.models.simulated import SimulatedModel
from engine.record import Call, Reply
from engine.spec import Limits, Spec
from engine.tasks import make_task

UNLIMITED = Limits(max_calls=10**9, max_tokens=10**12)


class Offstage:
    """A host that keeps nothing, for models that cost nothing and answer the same every time."""

    limits = UNLIMITED

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._models: dict[str, Model] = {SANDBOX: SandboxedTests()}

    def model(self, name: str, role: str) -> Model:
        if name not in self._models:
            spec = self._spec
            task = make_task(spec.task, spec.input, spec.task_settings, spec.seed)
            self._models[name] = SimulatedModel(task, float(name.partition(":")[2]), spec.seed)
        return self._models[name]

    def keep(self, call: Call, at_once: bool) -> None:
        pass

    def wait(self, seconds: float) -> None:
        pass


def free_caller(spec: Spec) -> Caller:
    caller = Caller({}, [])
    caller.host = Offstage(spec)
    return caller


class Relay(Caller):
    """Passes a real model's calls to the evolution, which journals them.

    All its searches share `replies`. So a request is paid for once, every heuristic meets the same
    model errors, and a request has the same key here as in the evolution's journal.
    """

    def __init__(
        self, spec: Spec, evolution: Caller, node: int | None, replies: dict[tuple[str, str], Reply]
    ) -> None:
        super().__init__(replies, [])
        self.host = Offstage(spec)
        self._evolution, self._node, self._shared = evolution, node, replies
        self.relayed: list[int] = []

    def answer(self, model: str, role: str, unanswered: list[tuple[Call, Request]]) -> None:
        if not is_real(model):
            super().answer(model, role, unanswered)
            return
        requests = [replace(request, node=self._node) for _, request in unanswered]
        answered = self._evolution.ask(model, role, requests)
        for (call, _), theirs in zip(unanswered, answered, strict=True):
            call.reply = self._shared[model, call.key] = theirs.reply
            self.relayed.append(theirs.id)
