"""The fewest commands that win an ALFWorld game, for one who knows where everything is."""

import math
from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

from engine.tasks.alfworld.house import TOOLS, House, Knowledge

# Of the goal's thing. The plans to compare grow with its square.
MAX_COPIES = 12


class Stop(NamedTuple):
    place: str
    inside: bool = True  # whether the place must be open
    commands: int = 1


Errand = tuple[Stop, ...]


def fewest_commands(house: House, state: Knowledge) -> float:
    if state.won:
        return 0
    closed, seen = house.closed(state), dict(state.seen)

    def cost(errand: Errand) -> int:
        total, spot, shut, known = 0, house.spot(state), set(closed), set(seen)
        for place, inside, commands in errand:
            if house.spots[place] != spot:
                total, spot = total + 1, house.spots[place]
                known.add(place)
            total += commands + (inside and (place in shut or place not in known))
            if inside:
                shut.discard(place)
                known.add(place)
        return total

    errands = _under_lamp if house.goal.under_lamp else _deliveries
    plans = list(errands(house, state, state.held)) if house.suits(state.held) else []
    if not state.held:
        plans += errands(house, state, "")
    else:
        # The hand is emptied at the nearest place that takes the thing, or at one on the way.
        fitting = [place for place in house.places if house.fits(state.held, place)]
        nearest = sorted(fitting, key=lambda place: cost((Stop(place),)))[:1]
        for errand in errands(house, state, ""):
            places = {*nearest, *(stop.place for stop in errand if stop.place in fitting)}
            plans += [(Stop(place), *errand) for place in places]
    return min(map(cost, plans), default=math.inf)


def _fetches(house: House, state: Knowledge) -> list[tuple[str, Errand]]:
    return [
        (thing, (Stop(place),))
        for place, things in house.contents(state).items()
        for thing in things
        if house.suits(thing) and ("pickupable", thing) in house.facts
    ]


def _under_lamp(house: House, state: Knowledge, held: str) -> Iterator[Errand]:
    fetches = [()] if held else [fetch for _, fetch in _fetches(house, state)]
    for place, things in house.contents(state).items():
        for lamp, fetch in product(filter(house.is_lamp, things), fetches):
            yield (*fetch, Stop(place, False, int(not house.has(state, lamp, "use"))))


def _deliveries(house: House, state: Knowledge, held: str) -> Iterator[Errand]:
    goal, fetches = house.goal, _fetches(house, state)
    tools = [p for p in house.places if house.types[p] == TOOLS.get(goal.treatment or "")]
    for target, things in house.contents(state).items():
        if house.types[target] != goal.target:
            continue
        done = {thing for thing in things if house.is_ready(state, thing)}
        in_hand: list[tuple[str, Errand]] = [(held, ())] if held else []
        wanting = goal.copies - len(done) - len(in_hand)
        for chosen in permutations([f for f in fetches if f[0] not in done], max(wanting, 0)):
            loads = [*in_hand, *chosen]
            if len(dict(loads)) < len(loads) or not all(house.fits(t, target) for t, _ in loads):
                continue
            trips = [
                [(*fetch, Stop(target))]
                if house.is_ready(state, thing)
                else [(*fetch, Stop(tool, False), Stop(target)) for tool in tools]
                for thing, fetch in loads
            ]
            yield from (sum(way, ()) for way in product(*trips))
