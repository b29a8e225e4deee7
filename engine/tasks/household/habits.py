"""The built-in houses: how they are drawn, and so the exact posterior of where a thing is.

A household has one hidden habit. Given that, each thing's place is drawn by itself, so what is seen
in one place is evidence about the habit, and through it about every other thing.
"""

import math
from collections.abc import Mapping
from functools import cache, lru_cache
from random import Random

from engine.tasks.household.world import LAMP, House, Things, kind_of

PLACES = ("cabinet 1", "cabinet 2", "countertop", "fridge", "sink", "microwave", "desk", "shelf")
ROOMS = {
    "kitchen": (
        *("cabinet 1", "cabinet 2", "cabinet 3", "countertop"),
        *("fridge", "sink", "microwave", "table"),
    ),
    "living room": ("sofa", "shelf 1", "drawer 1"),
    "office": ("desk", "shelf 2", "drawer 2"),
    "bedroom": ("bed", "nightstand", "drawer 3"),
}
LAYOUTS = {"flat": PLACES, "rooms": tuple(place for room in ROOMS.values() for place in room)}
# Known to start empty. Each place that must be looked in doubles the number of states.
APPLIANCES = ("sink", "microwave")
# For each thing, the weight of each kind of place, before any habit.
LIKELY = {
    "mug": {"cabinet": 8, "countertop": 4, "shelf": 3, "desk": 3, "table": 3, "nightstand": 1},
    "plate": {"cabinet": 9, "countertop": 4, "shelf": 3, "desk": 1, "table": 4},
    "bowl": {"cabinet": 7, "countertop": 4, "fridge": 2, "shelf": 3, "desk": 1, "table": 3},
    "apple": {"fridge": 6, "countertop": 6, "desk": 3, "shelf": 1, "table": 5},
    "egg": {"fridge": 12, "countertop": 4, "shelf": 1, "table": 1},
    "carrot": {"fridge": 9, "countertop": 4, "cabinet": 2, "shelf": 1, "table": 2},
    "book": {"shelf": 8, "desk": 5, "cabinet": 2, "countertop": 1, "sofa": 3, "bed": 2},
    "pen": {"desk": 8, "shelf": 3, "countertop": 2, "cabinet": 1, "drawer": 5, "nightstand": 2},
    "key": {"shelf": 4, "desk": 4, "countertop": 4, "cabinet": 2, "drawer": 5, "sofa": 1},
    LAMP: {"desk": 6, "shelf": 4, "countertop": 1, "nightstand": 4, "table": 1},
}
# The habits are equally common. Each multiplies the weights of its kinds of place.
HABITS = {
    "These people put things away": ("cabinet", "drawer", "fridge"),
    "These people leave things lying about": ("countertop", "table", "sofa"),
    "These people keep things within reach": ("desk", "nightstand", "bed"),
    "These people keep things on show": ("shelf",),
}
PULL = 10

Sights = frozenset[tuple[str, frozenset[str]]]


@cache
def chances(layout: str, habit: str, thing: str) -> dict[str, float]:
    """The probability of each place. The places of one kind share its weight."""
    kinds = [kind_of(place) for place in LAYOUTS[layout]]
    weights = {
        place: LIKELY[thing][kind] * (PULL if kind in HABITS[habit] else 1) / kinds.count(kind)
        for place, kind in zip(LAYOUTS[layout], kinds, strict=True)
        if kind in LIKELY[thing]
    }
    return _normalised(weights)


def draw_house(world: int, layout: str = "flat") -> House:
    """A pair of each thing, kept together, so that any goal can be met; and one lamp."""
    rng = Random(f"house {world}")
    habit = rng.choice(list(HABITS))
    contents: dict[str, Things] = dict.fromkeys(LAYOUTS[layout], ())
    for thing in sorted(LIKELY):
        odds = chances(layout, habit, thing)
        [place] = rng.choices(list(odds), list(odds.values()))
        contents[place] += (thing,) * (1 if thing == LAMP else 2)
    rooms = {place: room for room in ROOMS for place in ROOMS[room]} if layout == "rooms" else {}
    return House(contents, APPLIANCES, rooms, layout)


def sights_of(seen: Mapping[str, Things]) -> Sights:
    return frozenset((place, frozenset(things)) for place, things in seen.items())


@lru_cache(maxsize=4096)
def habit_posterior(layout: str, sights: Sights) -> dict[str, float]:
    """Empty if no built-in house looks like this."""
    return _normalised(
        {
            habit: math.prod(sum(_possible(layout, habit, x, sights).values()) for x in LIKELY)
            for habit in HABITS
        }
    )


@lru_cache(maxsize=4096)
def place_posterior(layout: str, sights: Sights, thing: str) -> dict[str, float]:
    odds: dict[str, float] = {}
    for habit, p in habit_posterior(layout, sights).items():
        for place, q in _normalised(_possible(layout, habit, thing, sights)).items():
            odds[place] = odds.get(place, 0) + p * q
    return odds


def _possible(layout: str, habit: str, thing: str, sights: Sights) -> dict[str, float]:
    """The prior of each place that agrees with what has been seen."""
    seen = dict(sights)
    found = [place for place, things in seen.items() if thing in things]
    return {
        place: p
        for place, p in chances(layout, habit, thing).items()
        if (place in found if found else place not in seen)
    }


def _normalised(weights: dict[str, float]) -> dict[str, float]:
    total = math.fsum(weights.values())
    return {name: weight / total for name, weight in weights.items()} if total else {}
