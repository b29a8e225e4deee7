"""Scores a heuristic, by searching with it on all cores."""

from collections.abc import Callable, Sequence

from engine.core.model import Request
from engine.methods.autohd.simulated import is_own_heuristic
from engine.methods.autohd.trials import Report, report_of, trial_of, with_code, write_report
from engine.record.autohd import Fault, Trial
from engine.record.calls import Reply
from engine.record.spec import Spec
from engine.runner.execution import InMemory
from engine.sandbox.system import select_sandbox
from searchlens.registry.processes import on_all_cores


class Scorer:
    """The sandbox behind the model interface, so that its reports are journalled."""

    # So a generation's requests go out together, and a pause loses no finished report.
    remote = True

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        return Reply(write_report(score(request.prompt, request.question.options, wait)))


def score(
    code: str, searches: Sequence[Spec], wait: Callable[[float], None] = lambda seconds: None
) -> Report:
    """How these searches go with this code as their heuristic. They must need no real model."""
    select_sandbox(trusted=is_own_heuristic(code, searches[0].task))
    specs = [with_code(search, code) for search in searches]
    # Most bad code fails at once, and an endless loop should cost its time limit only once.
    batches = (on_all_cores(_try, batch, wait) for batch in (specs[:1], specs[1:]))
    return report_of(result for batch in batches for result in batch)


def _try(search: Spec) -> Trial | Fault:
    return trial_of(InMemory(search))
