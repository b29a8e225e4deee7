"""A run's heuristics with their scores, folded from its recorded steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.methods.autohd.source import EXAMPLE, LOGGED, LOGGED_TEST
from engine.methods.autohd.trials import TEST, VALIDATION, Report
from engine.record.autohd import Fault, Heuristic
from engine.record.replay import fold
from engine.record.steps import Step
from engine.text import read_share

OVERFIT = 0.2
FATES = {
    "prune": "pruned with the worse half",
    "select": "in the better half, but not sampled as a parent",
}


def contender_titles(task: str) -> dict[str, str]:
    return {
        "best": "Best of all generations",
        "last_generation": "Best of the last generation",
        "first_generation": "Best of the first generation",
        "example": "The paper's example" + (" (a solver)" if task == "game24" else ""),
    }


def caveat(validation: float | None, test: float | None) -> str:
    """What a reader should know about the best heuristic's accuracies."""
    if validation == 0:
        return (
            "No heuristic solved any instance, so they could not be compared. Increase the "
            "setting `budget`."
        )
    if validation and test is not None and validation - test >= OVERFIT:
        return (
            "It does much worse on unseen instances. With many heuristics and few validation "
            "instances, one can score well by luck (overfitting). Increase the setting "
            "`validation`."
        )
    return ""


@dataclass
class Member:
    heuristic: Heuristic
    fault: Fault | None = None
    # By the set of instances: how the searches went, and the step that made them.
    reports: dict[str, Report] = field(default_factory=dict)
    steps: dict[str, int] = field(default_factory=dict)
    # Its node's, in an evolution. The value is the validation accuracy, unless a user set it.
    status: str = ""
    value: float | None = None
    # Why it was dropped, if it was.
    fate: str = ""
    logged_test: float | None = None

    @property
    def is_logged(self) -> bool:
        """Whether its accuracy is another program's word, on instances that we do not have."""
        return self.heuristic.prompt == LOGGED

    def accuracy(self, on: str) -> float | None:
        if self.is_logged:
            return self.value if on == VALIDATION else self.logged_test
        return self.reports[on].accuracy if on in self.reports else None


class Lineage:
    def __init__(self, steps: Sequence[Step], instances: dict[str, list[str]]) -> None:
        self.members: dict[str, Member] = {}
        for number, step in enumerate(steps):
            for heuristic in step.change.heuristics:
                self.members.setdefault(heuristic.id, Member(heuristic))
            for id in step.why.faults.keys() & self.members.keys():
                self.members[id].fault = step.why.faults[id]
            for score in step.change.scores:
                if member := self.members.get(score.heuristic):
                    complete = len(score.trials) == len(instances.get(score.on, ()))
                    fault = None if complete else member.fault or Fault("It failed")
                    member.reports[score.on] = Report(score.trials, fault)
                    member.steps[score.on] = number
        changes = [step.change for step in steps] if instances else []
        tree = fold(changes)
        dropped = {p.id: c.phase for c in changes for p in c.patches if p.status == "pruned"}
        for member in self.members.values():
            if node := tree.get(member.heuristic.node or -1):
                member.status, member.value = node["status"], node["value"]
                member.logged_test = read_share((node["fields"] or {}).get(LOGGED_TEST, ""))
                if member.status == "pruned":
                    member.fate = FATES.get(dropped[node["id"]], "pruned by you")

    def bred(self) -> list[Member]:
        return [member for member in self.members.values() if member.status]

    def ranked(self) -> list[Member]:
        return sorted(self.bred(), key=_merit, reverse=True)

    def leaders(self) -> dict[int, Member]:
        """The best of each generation that has a heuristic that works."""
        working = [m for m in reversed(self.ranked()) if m.accuracy(VALIDATION) is not None]
        return dict(sorted({m.heuristic.generation or 0: m for m in working}.items()))

    def best(self) -> Member | None:
        """The one chosen; until then, the best so far."""
        chosen = next((member for member in self.bred() if member.status == "goal"), None)
        return chosen or max(self.leaders().values(), key=_merit, default=None)

    def contenders(self) -> dict[str, Member | None]:
        leaders, last = (
            self.leaders(),
            max((m.heuristic.generation or 0 for m in self.bred()), default=0),
        )
        return {
            "best": self.best(),
            "last_generation": leaders.get(last),
            "first_generation": leaders.get(0),
            "example": self.members.get(EXAMPLE),
        }


def _merit(member: Member) -> tuple[float, ...]:
    """As evolution ranks them. It tests only those that it ranked first."""
    report, age = member.reports.get(VALIDATION, Report([])), member.heuristic.node or 0
    works = report.accuracy is not None
    tested = TEST in member.reports or member.logged_test is not None
    return works, tested, member.value or 0, -report.expanded * works, -age
