"""Tasks in which an agent must look for things: what Align While Search needs of a world."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from engine.core.task import State
from engine.errors import BadInput
from engine.record.spec import Intervention, MoveThing
from engine.tasks.base import Task


class Area(NamedTuple):
    """A named rectangle of a floor plan, in units of about one pixel."""

    name: str
    x: float
    y: float
    width: float
    height: float


class FloorPlan(NamedTuple):
    width: float
    height: float
    rooms: list[Area]
    places: list[Area]


class HidingTask(Task[State]):
    """It offers `Offer.HIDING`. A state holds only what the agent has observed."""

    # What an agent may use.

    @abstractmethod
    def location_types(self) -> dict[str, list[str]]:
        """Each type of place, such as "cabinet", and its instances. Names are in lower case."""

    @abstractmethod
    def sought(self, state: State) -> str | None:
        """The thing that the goal needs next, if it has yet to be found."""

    @abstractmethod
    def sight(self, state: State, place: str) -> tuple[str, ...] | None:
        """The kinds of thing seen in a place; None until the agent has looked there."""

    @abstractmethod
    def towards(self, state: State, place: str) -> str | None:
        """The next action of a check of the place: going there, or opening it. None when done."""

    @abstractmethod
    def floor_plan(self) -> FloorPlan: ...

    @abstractmethod
    def position_of(self, state: State) -> tuple[float, float]:
        """Where the agent stands on the floor plan."""

    def all_places(self) -> list[str]:
        return [place for places in self.location_types().values() for place in places]

    def unseen(self, state: State) -> list[str]:
        return [place for place in self.all_places() if self.sight(state, place) is None]

    def unseen_by_type(self, state: State) -> dict[str, float]:
        """How many places of each type are left to look in."""
        return self.by_type(dict.fromkeys(self.unseen(state), 1.0))

    def first_unseen_by_type(self, state: State) -> dict[str | None, str]:
        return {self.type_of(place): place for place in reversed(self.unseen(state))}

    def sights(self, state: State) -> dict[str, tuple[str, ...]]:
        """What was seen in each place that has been looked in."""
        places = self.all_places()
        return {p: things for p in places if (things := self.sight(state, p)) is not None}

    def obvious_move(self, state: State) -> str | None:
        """What an agent with no model does, once it has found what it needs."""
        moves = self.moves(state)
        return min(moves, key=lambda move: self.heuristic(move.state)).action if moves else None

    def by_type(self, odds: Mapping[str, float]) -> dict[str, float]:
        """From a figure for each place, the sum for each type."""
        types = self.location_types()
        return {kind: sum(odds.get(place, 0.0) for place in types[kind]) for kind in types}

    def type_of(self, place: str | None) -> str | None:
        return next((kind for kind, all in self.location_types().items() if place in all), None)

    # Ground truth: for the analysis and the simulated model, never for an algorithm.

    def posterior(
        self, state: State, thing: str, also: Mapping[str, tuple[str, ...]] | None = None
    ) -> dict[str, float] | None:
        """The exact probability of each place, if the world's own distribution is known.

        `also` are further sights, supposed and not real.
        """
        return None

    def habits(
        self, state: State, also: Mapping[str, tuple[str, ...]] | None = None
    ) -> dict[str, float]:
        """The exact probability of each kind of household, named by a sentence about it."""
        return {}

    def draw_sight(self, state: State, place: str, rng: Random) -> tuple[str, ...]:
        """What a place may hold, drawn without a look at what it does hold."""
        return ()

    def apply_branch_edits(self, edits: Sequence[Intervention]) -> None:
        for edit in edits:
            if isinstance(edit, MoveThing):
                self.relocate(edit.thing, edit.place)

    def relocate(self, thing: str, place: str) -> None:
        """Change the world, as if the thing had lain in this place from the start."""
        raise BadInput(f"Things cannot be moved in {self.name}. Change the belief instead.")
