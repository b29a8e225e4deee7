"""ALFWorld's text games, played on the `alfworld` package."""

import math
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from random import Random
from typing import Any

from engine.core.picture import Picture
from engine.core.settings import Settings
from engine.core.task import Move
from engine.errors import BadInput
from engine.offers import Offer
from engine.tasks.alfworld.game import in_words, judge, names_in, turn_after
from engine.tasks.alfworld.house import House, Knowledge, kind_of, noting, parts_of
from engine.tasks.alfworld.reader import read_problem
from engine.tasks.alfworld.samples import EXAMPLE, KINDS, sample
from engine.tasks.alfworld.truth import MAX_COPIES, fewest_commands
from engine.tasks.alfworld.words import draw, lay_out, read_actions, read_state, write_state
from engine.tasks.base import Check
from engine.tasks.hiding import FloorPlan, HidingTask

# The package's own limit on an episode.
EPISODE = 50


class ALFWorld(HidingTask[Knowledge]):
    name = "alfworld"
    title = "ALFWorld"
    position = 91
    family = "Embodied"
    # Not MOVES, with which a search would believe the outcomes in `moves` and skip the engine.
    offers = frozenset({Offer.RULES, Offer.HIDING})
    input_help = "The content of one of ALFWorld's game.tw-pddl files, or just its PDDL problem."
    example = EXAMPLE
    horizon = EPISODE
    move_format = (
        "Write a move as one of: go to PLACE; open PLACE; close PLACE; examine PLACE; take THING "
        "from PLACE; move THING to PLACE; clean, heat or cool THING with PLACE; use THING."
    )
    state_format = (
        "one line with At, Holding and Seen, in the same form as above; then, where they apply, "
        '"Closed: drawer 1.", "Made: mug 1 clean." (or hot, cool, toggled) and "Task done."'
    )

    def __init__(self, text: str, settings: Settings) -> None:
        self._problem = problem = read_problem(text)
        self._house = house = House(problem, names_in(problem))
        self.goal, self.places = problem.goal, house.places
        self.initial = Knowledge(history=())
        lying = [thing for things in house.contents(self.initial).values() for thing in things]
        if sum(map(house.suits, lying)) > MAX_COPIES:
            raise BadInput(
                f"The game has over {MAX_COPIES} copies of the goal's object. Remove some."
            )
        if house.is_won(self.initial):
            raise BadInput("The goal of this game is met at the start. Choose another game.")
        if math.isinf(fewest_commands(house, self.initial)):
            raise BadInput(
                "This game cannot be won: an object, place or tool that its goal needs is missing "
                "or unsuitable. Choose a game that ALFWorld marks as solvable."
            )
        self.caption = in_words(self.goal)
        self._needed = {self.goal.thing: self.goal.copies}
        if self.goal.under_lamp:
            self._needed[self.goal.target] = 1

    @classmethod
    def generate(cls, rng: Random, settings: Settings) -> str:
        return sample(rng, rng.choice(KINDS))

    def _offered(self, state: Knowledge, commands: Sequence[str]) -> list[str]:
        """Without those that tell nothing new, slice, or reach into a place not yet seen."""
        seen = dict(state.seen)

        def is_offered(command: str) -> bool:
            verb, _, place = parts_of(command)
            if verb == "examine":
                return place in self.places and place not in seen and place not in state.closed
            if verb in ("take", "move"):
                return place in seen
            return verb not in ("look", "inventory", "help", "slice")

        return [] if state.won else list(filter(is_offered, commands))

    def _commands(self, state: Knowledge) -> list[str]:
        if state.history is None:
            return self._offered(state, self._house.commands(state))
        return self._offered(state, turn_after(self._problem, state.history).commands)

    def moves(self, state: Knowledge) -> list[Move]:
        commands = self._offered(state, self._house.commands(state))
        return [Move(command, self._house.after(state, command)) for command in commands]

    def apply(self, state: Knowledge, action: str) -> Move | None:
        if action not in self._commands(state):
            return None
        if state.history is None:
            return Move(action, self._house.after(state, action))
        turn = turn_after(self._problem, history := (*state.history, action))
        known = noting(state, action, turn.things())
        return Move(action, replace(known, won=turn.won, history=history))

    def is_goal(self, state: Knowledge) -> bool:
        return state.won

    def heuristic(self, state: Knowledge) -> float:
        return 0 if state.won else 1 + (not state.held and not self.goal.under_lamp)

    def location_types(self) -> dict[str, list[str]]:
        kinds = dict.fromkeys(map(kind_of, self.places))
        return {kind: [p for p in self.places if kind_of(p) == kind] for kind in kinds}

    def _kind(self, thing: str) -> str:
        return self._house.types.get(thing) or kind_of(thing)

    def sought(self, state: Knowledge) -> str | None:
        if state.won or len(state.seen) == len(self.places):
            return None
        known = {state.held, *(thing for _, things in state.seen for thing in things)}
        found = list(map(self._kind, known))
        return next((kind for kind, n in self._needed.items() if found.count(kind) < n), None)

    def sight(self, state: Knowledge, place: str) -> tuple[str, ...] | None:
        things = dict(state.seen).get(place)
        return None if things is None else tuple(map(self._kind, things))

    def towards(self, state: Knowledge, place: str) -> str | None:
        if place in dict(state.seen):
            return None
        # There is no going to a receptacle that shares the agent's spot.
        ways, commands = (
            (f"{v} {place}" for v in ("open", "go to", "examine")),
            self._commands(state),
        )
        return next((way for way in ways if way in commands), None)

    def floor_plan(self) -> FloorPlan:
        return lay_out(self.places)

    def position_of(self, state: Knowledge) -> tuple[float, float]:
        plan = self.floor_plan()
        here = next((area for area in plan.places if area.name == state.at), None)
        return (
            (here.x + here.width / 2, here.y + here.height + 12) if here else (plan.width / 2, 12)
        )

    def statement(self) -> str:
        return (
            f"You are in a room with these places: {', '.join(self.places)}. Going to a place "
            "shows what is there, unless it is closed and must be opened first. You can carry one "
            "thing at a time. Clean it with a sinkbasin, heat it with a microwave, or cool it with "
            "a fridge. To look at it under a lamp, hold it and use the lamp. "
            f"Do this task in as few moves as possible: {self.caption}."
        )

    def describe(self, state: Knowledge) -> str:
        return write_state(state)

    def situation(self, state: Knowledge, actions: Sequence[str]) -> str:
        lines = [super().situation(state, actions)]
        # For an imagined state, the game's answers would give away what it really holds.
        if state.history:
            lines.append(f"The game says: {turn_after(self._problem, state.history).feedback}")
        if state.history is not None:
            lines.append(f"Available moves: {'; '.join(self._commands(state))}")
        return "\n".join(lines)

    def read_state(self, text: str) -> Knowledge | None:
        return read_state(text, self.places)

    def read_moves(self, line: str, state: Knowledge) -> list[Move]:
        return [Move(action, None) for action in read_actions(line)]

    def picture(self, state: Knowledge) -> Picture:
        return draw(state, self.places, self._needed)

    def check(self, answer: list[Any]) -> Check:
        return judge(self._problem, answer)

    def cost_to_go(self, state: Knowledge) -> float | None:
        """Where receptacles share a spot, the judge allows short cuts that `apply` does not."""
        apart = len({self._house.start, *self._house.spots.values()}) > len(self.places)
        return self.hunch(state) if apart else None

    def hunch(self, state: Knowledge) -> float:
        return fewest_commands(self._house, state)

    def foresee(self, state: Knowledge, action: str) -> Move | None:
        return next((move for move in self.moves(state) if move.action == action), None)

    def slip(self, state: Knowledge, move: Move, rng: Random) -> Move:
        """Also a command given too early, which would otherwise be found by trial on the engine."""
        legal = {each.action for each in self.moves(state)}
        early = [each.action for each in self.moves(move.state) if each.action not in legal]
        return super().slip(state, move, rng)._replace(action=rng.choice(early or [move.action]))

    def whereabouts(self, thing: str) -> str | None:
        contents = self._house.contents(self.initial)
        return next((p for p in self.places if thing in map(self._kind, contents[p])), None)


TASKS = [ALFWorld] if find_spec("alfworld") else []
