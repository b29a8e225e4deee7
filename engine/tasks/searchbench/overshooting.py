"""The types in which a legal move can put the goal out of reach for good."""

from abc import abstractmethod
from collections.abc import Iterable

from engine.core.task import Move, State
from engine.tasks.searchbench.problem import Problem
from engine.tasks.searchbench.solving import Successor


class Overshooting(Problem[State]):
    """An answer may go on from a lost state and stay feasible, but a search is offered nothing."""

    @abstractmethod
    def legal(self, state: State) -> Iterable[Successor]:
        """Each move that breaks no rule, lost state or not."""

    @abstractmethod
    def is_over(self, state: State) -> bool: ...

    def successors(self, state: State) -> Iterable[Successor]:
        return () if self.is_over(state) else self.legal(state)

    def apply(self, state: State, action: str) -> Move | None:
        for element, after, cost in self.legal(state):
            if self.form.action(element) == action:
                return Move(action, after, cost)
        return None
