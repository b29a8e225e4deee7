"""What a diagnosis finds."""

from dataclasses import dataclass, field

from engine.record.calls import Call

POLICY, TRANSITION, EVALUATOR, TIE, PARSER = "policy", "transition", "evaluator", "tie", "parser"
SERVER, SEARCH, BUDGET, ANSWER, UNSOLVABLE = "server", "search", "budget", "answer", "unsolvable"
CAUSES = (POLICY, TRANSITION, EVALUATOR, TIE, PARSER, SERVER, SEARCH, BUDGET, ANSWER, UNSOLVABLE)


@dataclass
class Finding:
    cause: str | None
    explanation: str
    # The step after which the run made no more progress, and the node at which it was lost.
    lost_at: int | None = None
    node: int | None = None
    # The replies at fault, the worst first.
    calls: list[Call] = field(default_factory=list)

    # For a repair: the good move that was missed, a node to force, or a setting to raise.
    move: str = ""
    force: int | None = None
    setting: str = ""
    # The replies about the other node of a wrong choice, which a repair may have to correct too.
    other_calls: list[Call] = field(default_factory=list)
    # The step of the fault itself, where `lost_at` is later.
    step: int | None = field(init=False)

    def __post_init__(self) -> None:
        self.step = self.lost_at

    @property
    def fault_at(self) -> int | None:
        """A wrong value is given a step or more before it does its harm."""
        return self.calls[0].step if self.calls and self.cause != TIE else self.step
