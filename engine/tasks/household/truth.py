"""Given the contents of every place: the exact cost to a household goal, and the judge."""

import math
import re
from collections.abc import Mapping
from typing import Any

from engine.tasks.base import Check
from engine.tasks.household.world import LAMP, START, Goal, House, Knowledge, Things, kind_of

Contents = Mapping[str, Things]


def cost(state: Knowledge, goal: Goal, house: House, unseen: Contents) -> float:
    """No detour is ever shorter, so the best plan can be counted, and need not be sought."""
    house = house._replace(contents={**unseen, **dict(state.seen)})
    if goal.targets:
        return min(_cost_to_put(state, goal, house, target) for target in goal.targets)
    if state.examined:
        return 0
    # Only an imagined state holds the lamp, and it can put it down anywhere.
    lamps = [place for place, things in house.contents.items() if LAMP in (*things, state.held)]
    return min(
        (
            fetch + house.moves_between(place, lamp) + 1
            for fetch, place, _ in _ways_to_hold(state, goal, house, None)
            for lamp in lamps
        ),
        default=math.inf,
    )


def _cost_to_put(state: Knowledge, goal: Goal, house: House, target: str) -> float:
    walk = house.moves_between
    missing = goal.copies - sum(map(goal.accepts, house.contents[target]))
    if missing <= 0:
        return 0 if target in dict(state.seen) else walk(state.at, target)
    ways = _ways_to_hold(state, goal, house, target)
    if len(ways) < missing:
        return math.inf
    tools = [p for p in house.contents if goal.treatment and kind_of(p) == goal.treatment.tool]

    def deliver(place: str, item: str) -> float:
        if goal.accepts(item):
            return walk(place, target) + 1
        return min((walk(place, tool) + walk(tool, target) + 2 for tool in tools), default=math.inf)

    firsts = [fetch + deliver(place, item) for fetch, place, item in ways]
    if missing == 1:
        return min(firsts)
    # A second copy takes a round trip: go, take, go, put. One in the hand is always the first.
    trips = {i: 2 * walk(target, place) + 2 for i, (fetch, place, _) in enumerate(ways) if fetch}
    return min(first + trips[j] for i, first in enumerate(firsts) for j in trips if j != i)


def _ways_to_hold(
    state: Knowledge, goal: Goal, house: House, target: str | None
) -> list[tuple[int, str, str]]:
    """For each copy not yet delivered: the moves until it is in hand, where, and the copy."""
    ways = [
        (bool(state.held) + house.moves_between(state.at, place) + 1, place, item)
        for place, things in house.contents.items()
        for item in things
        if goal.concerns(item) and not (place == target and goal.accepts(item))
    ]
    return ways + ([(0, state.at, state.held)] if goal.concerns(state.held) else [])


def replay(answer: list[Any], goal: Goal, house: House) -> Check:
    contents, rooms = house.contents, house.rooms
    # Each copy of the goal's thing, as whether it has been treated.
    copies = {place: [False] * things.count(goal.thing) for place, things in contents.items()}
    hand: list[bool] = []
    at, visited, examined = START, set(house.bare), False
    verb, _, tool = goal.treatment or ("", "", "")
    for position, step in enumerate(answer, 1):
        said = " ".join(str(step).lower().split())
        fault = ""
        if said.startswith("go to "):
            if said[6:] == at or said[6:] not in (*contents, *rooms.values()):
                fault = "does not name another place in the house"
            elif said[6:] in rooms and rooms[said[6:]] != rooms.get(at, at):
                fault = f"can only be made in the {rooms[said[6:]]}"
            elif said[6:] == rooms.get(at):
                fault = "names the room that the agent is in"
            visited.add(at := said[6:])
        elif not (found := re.fullmatch(rf"(\w+) {goal.thing} (\w+) (.+)", said)):
            fault = f"neither goes to a place nor handles the {goal.thing}"
        elif found.group(1, 2, 3) == ("examine", "with", LAMP) and not goal.targets:
            if examined or not hand or LAMP not in contents.get(at, ()):
                fault = f"needs the {goal.thing} in hand, not yet examined, beside the lamp"
            examined = True
        elif found[3] != at or at not in contents:
            fault = f"cannot be made from the {at}"
        elif found.group(1, 2) == ("take", "from"):
            if hand or not copies[at]:
                fault = "needs an empty hand" if hand else f"finds no {goal.thing} there"
            else:
                copies[at].sort()
                hand.append(copies[at].pop())
        elif not hand:
            fault = f"needs the {goal.thing} in hand"
        elif found[1] == "put" and found[2] in ("in", "on"):
            copies[at].append(hand.pop())
        elif found.group(1, 2) == (verb, "with") and kind_of(at) == tool and not hand[0]:
            hand[0] = True
        else:
            fault = "is not possible here"
        if fault:
            return Check.broken(f"Move {position}, '{said[:60]}', {fault}.")
    done = [copies[place].count(bool(verb)) for place in goal.targets if place in visited]
    if examined or max(done, default=0) >= goal.copies:
        return Check(True, True, len(answer), "Every move is legal, and the goal holds.")
    return Check(True, False, len(answer), f"The moves are legal, but do not {goal.text}.")
