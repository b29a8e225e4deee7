"""What an ALFWorld agent knows, and a model of the game's rules for imagining.

Trying a move on TextWorld and going back means loading the game again. So the moves that are only
thought about use this model, and those that are really made use the engine.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from engine.tasks.alfworld.reader import Problem

Things = tuple[str, ...]

TOOLS = {"clean": "sinkbasin", "heat": "microwave", "cool": "fridge"}
# The mark that a command leaves on a thing, and the one that it takes away.
MARKS = {"clean": "clean", "heat": "hot", "cool": "cool", "use": "toggled"}
UNDOES = {"heat": "cool", "cool": "hot"}


@dataclass(frozen=True)
class Knowledge:
    at: str = ""
    held: str = ""
    seen: tuple[tuple[str, Things], ...] = ()
    closed: frozenset[str] = frozenset()
    marks: frozenset[tuple[str, str]] = frozenset()  # a thing, and what the agent has made it
    won: bool = False
    # The commands that the engine replays to get here. A state that a model wrote has none.
    history: tuple[str, ...] | None = field(default=None, compare=False)

    def seeing(self, place: str, things: Things) -> "Knowledge":
        seen = {**dict(self.seen), place: tuple(sorted(things))}
        return replace(self, seen=tuple(sorted(seen.items())), closed=self.closed - {place})


def kind_of(name: str) -> str:
    return name.rpartition(" ")[0]


def in_order(name: str) -> tuple[str, int]:
    return kind_of(name), int(name.rpartition(" ")[2])


def parts_of(action: str) -> tuple[str, str, str]:
    """The verb, and the first and the last thing or place that it names."""
    words = action.replace("go to ", "go ").split()
    return words[0], " ".join(words[1:3]), " ".join(words[-2:])


def noting(state: Knowledge, action: str, shown: Things | None) -> Knowledge:
    """What the agent knows after a legal command, which may have shown the inside of a place."""
    verb, thing, place = parts_of(action)
    if verb in MARKS:
        marks = state.marks - {(thing, UNDOES.get(verb))} | {(thing, MARKS[verb])}
        return replace(state, marks=marks)
    there = dict(state.seen).get(place, ())
    if verb == "take":
        return replace(state.seeing(place, tuple({*there} - {thing})), held=thing)
    if verb == "move":
        return replace(state.seeing(place, tuple({*there, thing})), held="")
    state = replace(state, at=place)
    if shown is None:
        return replace(state, closed=state.closed | {place})
    return state.seeing(place, shown)


class House:
    """Ground truth, under the names that the game uses."""

    def __init__(self, problem: Problem, names: dict[str, str]) -> None:
        self.goal = problem.goal
        self.facts = {(fact[0], *(names[name] for name in fact[1:])) for fact in problem.facts}
        pairs: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for fact in sorted(self.facts):
            pairs[fact[0]].append((fact[1], fact[-1]))
        typed = [*pairs["objecttype"], *pairs["receptacletype"]]
        self.types = {name: kind.removesuffix("type") for name, kind in typed}
        self.spots = dict(pairs["receptacleatlocation"])
        self.start = pairs["atlocation"][0][1]
        self.places = sorted(self.spots, key=in_order)
        self._contents = {
            place: tuple(thing for thing, at in pairs["inreceptacle"] if at == place)
            for place in self.places
        }

    def spot(self, state: Knowledge) -> str:
        """Where the agent stands. Several receptacles may share a spot."""
        return self.spots.get(state.at, self.start)

    def contents(self, state: Knowledge) -> dict[str, Things]:
        return self._contents | dict(state.seen)

    def closed(self, state: Knowledge) -> set[str]:
        seen = dict(state.seen)
        untouched = (p for p in self.places if p not in seen and ("opened", p) not in self.facts)
        return {*state.closed, *(p for p in untouched if ("openable", p) in self.facts)}

    def fits(self, thing: str, place: str) -> bool:
        kinds = (f"{self.types.get(name)}type" for name in (place, thing))
        return ("cancontain", *kinds) in self.facts

    def has(self, state: Knowledge, thing: str, verb: str) -> bool:
        """Whether the thing is as this command would leave it."""
        undone = (thing, UNDOES.get(verb)) in state.marks
        from_the_start = (f"is{MARKS[verb]}", thing) in self.facts and not undone
        return from_the_start or (thing, MARKS[verb]) in state.marks

    def suits(self, thing: str) -> bool:
        """Whether the goal can be met with this thing."""
        verb = self.goal.treatment
        able = not verb or (f"{verb}able", thing) in self.facts
        return able and self.types.get(thing) == self.goal.thing

    def is_ready(self, state: Knowledge, thing: str) -> bool:
        verb = self.goal.treatment
        return self.suits(thing) and (not verb or self.has(state, thing, verb))

    def is_lamp(self, thing: str) -> bool:
        return self.types.get(thing) == self.goal.target and ("toggleable", thing) in self.facts

    def commands(self, state: Knowledge) -> list[str]:
        spot, closed, held = self.spot(state), self.closed(state), state.held
        found = [f"go to {place}" for place in self.places if self.spots[place] != spot]
        for place, things in self.contents(state).items():
            if self.spots[place] != spot:
                continue
            found.append(f"examine {place}")
            if ("openable", place) in self.facts:
                found.append(f"{'open' if place in closed else 'close'} {place}")
            found += [f"use {thing}" for thing in things if ("toggleable", thing) in self.facts]
            for verb, tool in TOOLS.items():
                if self.types[place] == tool and (f"{verb}able", held) in self.facts:
                    found.append(f"{verb} {held} with {place}")
            if place not in closed and not held:
                found += [
                    f"take {t} from {place}" for t in things if ("pickupable", t) in self.facts
                ]
            elif place not in closed and self.fits(held, place):
                found.append(f"move {held} to {place}")
        return sorted(set(found))

    def after(self, state: Knowledge, action: str) -> Knowledge:
        verb, _, place = parts_of(action)
        hidden = verb == "close" or (verb != "open" and place in self.closed(state))
        new = noting(state, action, None if hidden else self.contents(state).get(place))
        history = None if state.history is None else (*state.history, action)
        return replace(new, won=self.is_won(new), history=history)

    def is_won(self, state: Knowledge) -> bool:
        contents = self.contents(state)
        if self.goal.under_lamp:
            near = (
                t for p in self.places if self.spots[p] == self.spot(state) for t in contents[p]
            )
            lit = (self.is_lamp(thing) and self.has(state, thing, "use") for thing in near)
            return self.suits(state.held) and any(lit)
        return any(
            sum(self.is_ready(state, thing) for thing in things) >= self.goal.copies
            for place, things in contents.items()
            if self.types[place] == self.goal.target
        )
