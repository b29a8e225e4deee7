"""The household's vocabulary: goals, houses, and what the agent knows."""

from collections.abc import Mapping
from typing import NamedTuple

Things = tuple[str, ...]  # sorted, with one entry for each copy

START = "hallway"
LAMP = "lamp"


class Treatment(NamedTuple):
    verb: str
    mark: str  # the adjective that a treated thing carries: "hot mug"
    tool: str


TREATMENTS = {
    "clean": Treatment("clean", "clean", "sink"),
    "heat": Treatment("heat", "hot", "microwave"),
    "cool": Treatment("cool", "cold", "fridge"),
}
MARKS = tuple(treatment.mark for treatment in TREATMENTS.values())
CONTAINERS = {"bin", "box", "cabinet", "cupboard", "drawer", "fridge", "microwave", "safe", "sink"}


class House(NamedTuple):
    contents: Mapping[str, Things]
    bare: tuple[str, ...]  # the places that the agent knows to be empty from the start
    # The room of each place. With none, every place is one move from every other.
    rooms: Mapping[str, str] = {}
    # The built-in layout that it was drawn for, if it was.
    layout: str = ""

    def room_of(self, spot: str) -> str:
        return self.rooms.get(spot, spot) if self.rooms else ""

    def moves_between(self, start: str, place: str) -> int:
        return (start != place) + (self.room_of(start) != self.room_of(place))

    def room_names(self) -> list[str]:
        return list(dict.fromkeys(self.rooms.values()))


class Goal(NamedTuple):
    text: str
    thing: str
    targets: tuple[str, ...]  # any one of them will do; there are none if the goal is to examine
    copies: int = 1
    treatment: Treatment | None = None

    def concerns(self, item: str) -> bool:
        return unmarked(item) == self.thing

    def accepts(self, item: str) -> bool:
        if self.treatment:
            return item == f"{self.treatment.mark} {self.thing}"
        return self.concerns(item)


class Knowledge(NamedTuple):
    """A state: what the agent knows, and nothing else."""

    at: str
    held: str  # empty if the hand is
    seen: tuple[tuple[str, Things], ...]  # sorted by place
    examined: bool = False

    def seeing(self, place: str, things: Things) -> "Knowledge":
        seen = dict(self.seen) | {place: tuple(sorted(things))}
        return self._replace(seen=tuple(sorted(seen.items())))


def kind_of(place: str) -> str:
    return place.rstrip("0123456789 ")


def unmarked(item: str) -> str:
    first, _, rest = item.partition(" ")
    return rest if rest and first in MARKS else item


def preposition(place: str) -> str:
    return "in" if kind_of(place).rpartition(" ")[2] in CONTAINERS else "on"
