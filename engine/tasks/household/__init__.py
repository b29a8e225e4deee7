"""A partly observed house in the manner of ALFWorld: find a thing, treat it, and put it away."""

from collections.abc import Mapping, Sequence
from copy import copy
from random import Random
from typing import Annotated, Any, Literal

from engine.core.picture import Picture
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.offers import PUZZLE, Offer
from engine.tasks.base import Check
from engine.tasks.hiding import FloorPlan, HidingTask
from engine.tasks.household.habits import (
    APPLIANCES,
    HABITS,
    LIKELY,
    PLACES,
    Sights,
    habit_posterior,
    place_posterior,
    sights_of,
)
from engine.tasks.household.picture import picture_of, plan_of, position_on
from engine.tasks.household.reader import read_input
from engine.tasks.household.truth import cost, replay
from engine.tasks.household.words import read_actions, read_state, write_state, write_things
from engine.tasks.household.world import (
    LAMP,
    START,
    Knowledge,
    Things,
    kind_of,
    preposition,
    unmarked,
)

DISHES, FOOD, ODDMENTS = (
    ("mug", "plate", "bowl"),
    ("apple", "egg", "carrot"),
    ("book", "pen", "key"),
)


class HouseholdSettings(Settings):
    world: Annotated[int | None, about("Which built-in house. Empty: the run's seed.")] = None
    layout: Annotated[
        Literal["flat", "rooms"], about("Eight places in one room, or seventeen in four.")
    ] = "flat"
    undo: Annotated[Literal["yes", "no"], about("Whether moves can be undone.")] = "yes"


class GeneratorSettings(Settings):
    goal_type: Annotated[
        Literal["any", "put", "clean", "hot", "cold", "two", "examine"],
        about("Which of the six kinds of goal."),
    ] = "any"


class Household(HidingTask[Knowledge]):
    name = "household"
    title = "Household"
    position = 5
    family = "Embodied"
    offers = PUZZLE | {Offer.HIDING}
    input_help = (
        "A goal: put an object somewhere (as it is, clean, hot or cold), put two somewhere, or "
        "examine one under the lamp. For a house of your own, add lines such as 'cabinet 1: mug, "
        "plate'."
    )
    example = "put a clean mug on the desk"
    settings = HouseholdSettings
    generator_settings = GeneratorSettings
    state_format = "one line with At, Holding and Seen, in the same form as above"

    def __init__(self, text: str, settings: HouseholdSettings) -> None:
        self.goal, self._house = read_input(text, settings.world or 0, settings.layout)
        self.places = tuple(self._house.contents)
        self.rooms = self._house.room_names()
        self.offers = self.offers - ({Offer.UNDO} if settings.undo == "no" else set())
        self.initial = Knowledge(START, "", tuple((bare, ()) for bare in sorted(self._house.bare)))
        self.caption = self.goal.text
        thing, treatment = self.goal.thing, self.goal.treatment
        forms = ["go to PLACE", f"take {thing} from PLACE", f"put {thing} on PLACE"]
        forms += [f"{treatment.verb} {thing} with {treatment.tool}"] if treatment else []
        forms += [] if self.goal.targets else [f"examine {thing} with {LAMP}"]
        self.move_format = f"Write a move as one of: {'; '.join(forms)}."
        # The longest plan that knows the way, and a look in every wrong place.
        wrong = len(self.unseen(self.initial)) - 1
        self.horizon = 4 * self.goal.copies + 2 * bool(treatment) + wrong
        self.horizon += 2 * len(self.rooms)

    @classmethod
    def generate(cls, rng: Random, settings: GeneratorSettings) -> str:
        kind: str = settings.goal_type
        if kind == "any":
            kind = rng.choice(["put", "clean", "hot", "cold", "two", "examine"])
        apt = {"clean": DISHES + FOOD, "hot": DISHES + FOOD, "cold": DISHES + FOOD}
        things = ODDMENTS if kind == "examine" else apt.get(kind, DISHES + FOOD + ODDMENTS)
        # Without a treatment, a place where the thing may already lie would make the goal trivial.
        thing, place = rng.choice(
            [
                (thing, place)
                for thing in things
                for place in dict.fromkeys(map(kind_of, PLACES))
                if place not in APPLIANCES and (kind in apt or place not in LIKELY[thing])
                if place != "fridge" or kind == "examine" or thing not in ODDMENTS
            ]
        )
        text = {
            "put": f"put a {thing} in {place}",
            "two": f"put two {thing}s in {place}",
            "examine": f"examine a {thing} under the lamp",
        }.get(kind, f"put a {kind} {thing} in {place}")
        return read_input(text, 0)[0].text

    def moves(self, state: Knowledge) -> list[Move]:
        seen = dict(state.seen)
        room, walks = self._house.room_of(state.at), []
        for place in self.places:
            if self._house.moves_between(state.at, place) == 1:
                known = state if place in seen else state.seeing(place, self._house.contents[place])
                walks.append(Move(f"go to {place}", known._replace(at=place)))
        walks += [Move(f"go to {to}", state._replace(at=to)) for to in self.rooms if to != room]
        return [*self._handling(state), *walks]

    def _handling(self, state: Knowledge) -> list[Move]:
        goal, at, held = self.goal, state.at, state.held
        if (here := dict(state.seen).get(at)) is None:
            return []
        if not held:
            if not (copies := list(filter(goal.concerns, here))):
                return []
            index = here.index(max(copies, key=goal.accepts))
            taken = state.seeing(at, here[:index] + here[index + 1 :])._replace(held=here[index])
            return [Move(f"take {goal.thing} from {at}", taken)]
        moves = []
        if goal.concerns(held):
            if goal.treatment and kind_of(at) == goal.treatment.tool and not goal.accepts(held):
                treated = state._replace(held=f"{goal.treatment.mark} {goal.thing}")
                moves.append(Move(f"{goal.treatment.verb} {goal.thing} with {at}", treated))
            if not goal.targets and LAMP in here and not state.examined:
                moves.append(Move(f"examine {goal.thing} with lamp", state._replace(examined=True)))
        put = state.seeing(at, (*here, held))._replace(held="")
        return [*moves, Move(f"put {unmarked(held)} {preposition(at)} {at}", put)]

    def is_goal(self, state: Knowledge) -> bool:
        goal = self.goal
        if not goal.targets:
            return state.examined
        return any(
            place in goal.targets and sum(map(goal.accepts, things)) >= goal.copies
            for place, things in state.seen
        )

    def heuristic(self, state: Knowledge) -> float:
        """The cost if every place not yet seen held all that the goal needs."""
        plenty = (LAMP, *[self.goal.thing] * self.goal.copies)
        return cost(state, self.goal, self._house, dict.fromkeys(self.places, plenty))

    def location_types(self) -> dict[str, list[str]]:
        types: dict[str, list[str]] = {}
        for place in self.places:
            if place not in self._house.bare:
                types.setdefault(kind_of(place), []).append(place)
        return types

    def unseen(self, state: Knowledge) -> list[str]:
        seen = dict(state.seen)
        return [place for place in self.places if place not in seen]

    def sought(self, state: Knowledge) -> str | None:
        """First the thing, one copy at a time; and with it in hand, the lamp."""
        goal, unknown = self.goal, self.unknowns(state)
        if goal.concerns(state.held):
            return LAMP if LAMP in unknown else None
        waiting = any(
            goal.concerns(item) and not (place in goal.targets and goal.accepts(item))
            for place, things in state.seen
            for item in things
        )
        return goal.thing if goal.thing in unknown and not waiting else None

    def sight(self, state: Knowledge, place: str) -> Things | None:
        things = dict(state.seen).get(place)
        return things and tuple(dict.fromkeys(map(unmarked, things)))

    def towards(self, state: Knowledge, place: str) -> str | None:
        steps = [None, f"go to {place}", f"go to {self._house.room_of(place)}"]
        return steps[self._house.moves_between(state.at, place)]

    def obvious_move(self, state: Knowledge) -> str:
        """It plans with what it has seen, and a guess at the rest."""
        known = self.supposing({thing: places[0] for thing, places in self.unknowns(state).items()})
        contents = known._house.contents
        return min(
            known.moves(state), key=lambda m: cost(m.state, self.goal, self._house, contents)
        ).action

    def floor_plan(self) -> FloorPlan:
        return plan_of(self.places, self._house.rooms)

    def position_of(self, state: Knowledge) -> tuple[float, float]:
        return position_on(self.floor_plan(), state.at)

    def unknowns(self, state: Knowledge) -> dict[str, list[str]]:
        found = [unmarked(item) for _, things in state.seen for item in things]
        found.append(unmarked(state.held))
        needed = {self.goal.thing: self.goal.copies} | ({} if self.goal.targets else {LAMP: 1})
        unseen = self.unseen(state)
        return {
            thing: [*unseen] for thing, n in needed.items() if unseen and found.count(thing) < n
        }

    def supposing(self, places: Mapping[str, str]) -> "Household":
        """For a goal of two, the supposed place holds both."""
        items = [*sorted(places.items())]
        if self.goal.copies == 2 and self.goal.thing in places:
            items.append((self.goal.thing, places[self.goal.thing]))
        contents = {here: tuple(item for item, at in items if at == here) for here in self.places}
        supposed = copy(self)
        supposed._house = self._house._replace(contents=contents)
        return supposed

    def statement(self) -> str:
        goal = self.goal
        rule = ""
        if treatment := goal.treatment:
            rule = f"To {treatment.verb} it, hold it at the {treatment.tool}. "
        elif not goal.targets:
            rule = "To examine it, hold it at the place where the lamp stands. "
        house = f"these places: {', '.join(self.places)}. Going to any place"
        if self.rooms:
            rooms = (
                f"{room} ({', '.join(p for p in self.places if self._house.rooms[p] == room)})"
                for room in self.rooms
            )
            house = (
                f"these rooms and places: {'; '.join(rooms)}. Going to another room takes one "
                "move. Going to a place in your room"
            )
        return (
            f"You are in a house with {house} "
            "takes one move, and shows you what is there. You can carry one thing at a time, and "
            f"the only kind of thing you may take is: {goal.thing}. {rule}"
            f"Reach this goal in as few moves as possible: {goal.text}."
        )

    def describe(self, state: Knowledge) -> str:
        return write_state(state, self.places)

    def headline(self, state: Knowledge) -> str:
        here = dict(state.seen).get(state.at)
        things = "" if here is None else f" ({write_things(here) or 'empty'})"
        return f"At: {state.at}{things}. Holding: {state.held or 'nothing'}."

    def situation(self, state: Knowledge, actions: Sequence[str]) -> str:
        available = "; ".join(move.action for move in self.moves(state))
        return f"{super().situation(state, actions)}\nAvailable moves: {available}"

    def read_state(self, text: str) -> Knowledge | None:
        return read_state(text, self.places, self.rooms)

    def read_moves(self, line: str, state: Knowledge) -> list[Move]:
        actions = read_actions(line, state.at, self.goal, [*self.places, *self.rooms])
        return [Move(action, None) for action in actions]

    def picture(self, state: Knowledge) -> Picture:
        return picture_of(state, self.goal, self.floor_plan())

    def check(self, answer: list[Any]) -> Check:
        return replay(answer, self.goal, self._house)

    def cost_to_go(self, state: Knowledge) -> float:
        return cost(state, self.goal, self._house, self._house.contents)

    def whereabouts(self, thing: str) -> str | None:
        return next((place for place in self.places if thing in self._house.contents[place]), None)

    def _sights(self, state: Knowledge, also: Mapping[str, Things] | None) -> Sights:
        """Each place as it was first seen, before the agent took or put anything."""
        seen = {place: self._house.contents[place] for place, _ in state.seen}
        return sights_of(seen | dict(also or {}))

    def posterior(
        self, state: Knowledge, thing: str, also: Mapping[str, Things] | None = None
    ) -> dict[str, float] | None:
        layout = self._house.layout
        if not layout or thing not in LIKELY:
            return None
        return place_posterior(layout, self._sights(state, also), thing) or None

    def habits(
        self, state: Knowledge, also: Mapping[str, Things] | None = None
    ) -> dict[str, float]:
        if not (layout := self._house.layout):
            return {}
        types = self.location_types()
        return {
            f"{habit}: {', '.join(kind for kind in HABITS[habit] if kind in types)}.": p
            for habit, p in habit_posterior(layout, self._sights(state, also)).items()
        }

    def draw_sight(self, state: Knowledge, place: str, rng: Random) -> Things:
        odds = {thing: self.posterior(state, thing) or {} for thing in LIKELY}
        return tuple(thing for thing in odds if rng.random() < odds[thing].get(place, 0))

    def relocate(self, thing: str, place: str) -> None:
        contents = dict(self._house.contents)
        if source := self.whereabouts(thing):
            copies = (thing,) * contents[source].count(thing)
            contents[source] = tuple(item for item in contents[source] if item != thing)
            contents[place] = tuple(sorted(contents[place] + copies))
        self._house = self._house._replace(contents=contents)


TASKS = [Household]
