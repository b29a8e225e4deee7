"""BabyAI's levels of one room, played on the `minigrid` package."""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from random import Random
from typing import Annotated, Any

from engine.core.picture import Picture
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.offers import Offer
from engine.tasks.babyai.level import Level, find_level, read_input
from engine.tasks.babyai.room import ACTIONS, VIEW, Knowledge, Room, Scene, at_least
from engine.tasks.babyai.words import draw, read_actions, read_state, write_state
from engine.tasks.base import Check
from engine.tasks.hiding import Area, FloorPlan, HidingTask

PLAN_WIDTH = 360
# Added to the hunch where things must be cleared away first, so that clearing them is progress.
BLOCKED = 100


class LevelChoice(Settings):
    level: Annotated[str, about("The level, such as PickupLoc or PutNextLocal.")] = "GoToLocal"


class BabyAI(HidingTask[Knowledge]):
    name = "babyai"
    title = "BabyAI"
    position = 90
    family = "Embodied"
    offers = frozenset({Offer.MOVES, Offer.RULES, Offer.HIDING})
    input_help = "A BabyAI level of one room, such as GoToLocal or PutNextLocal, and a seed."
    example = "GoToLocal 6"
    generator_settings = LevelChoice
    move_format = f"Write a move as one of: {'; '.join(ACTIONS)}."
    state_format = (
        "one line with At, Holding, Seen and Rows, in the same form as above, and then "
        '"Mission done." if it is'
    )

    def __init__(self, text: str, settings: Settings) -> None:
        name, seed = read_input(text)
        self._level = level = Level(name, seed)
        self._room = Room(level.size, verb=level.mission.split()[0])
        self._ways: dict[tuple[Scene, bool], int | None] = {}
        self.initial, self.horizon = level.start, level.max_steps
        self.caption = f"{level.mission} ({name} {seed})"

    @classmethod
    def generate(cls, rng: Random, settings: LevelChoice) -> str:
        return f"{find_level(settings.level)} {rng.randrange(10**6)}"

    def moves(self, state: Knowledge) -> list[Move]:
        return [move for action in ACTIONS if (move := self.apply(state, action))]

    def apply(self, state: Knowledge, action: str) -> Move | None:
        """A move that changes nothing, such as a step into a wall, is illegal."""
        if action not in ACTIONS or state.scene.won:
            return None
        if state.history is None:
            return self._imagined(state, action)
        after = self._level.step(state, action)
        return None if after == state else Move(action, after)

    def _imagined(self, state: Knowledge, action: str) -> Move | None:
        """minigrid cannot be put into a state that a model wrote."""
        if not (scene := dict(self._room.outcomes(self._whole(state))).get(action)):
            return None
        seen = state.seen | self._room.in_view(scene)
        things = frozenset((cell, thing) for cell, thing in scene.things if cell in seen)
        return Move(action, Knowledge(scene._replace(things=things), seen))

    def is_goal(self, state: Knowledge) -> bool:
        return state.scene.won

    def heuristic(self, state: Knowledge) -> float:
        return float(not state.scene.won)

    def location_types(self) -> dict[str, list[str]]:
        return {kind: [*places] for kind, places in self._room.types.items()}

    def sought(self, state: Knowledge) -> str | None:
        if state.scene.won or state.seen == self._room.cells:
            return None
        known = [state.scene.held, *(thing for _, thing in state.scene.things)]
        found = {thing.role for thing in known if thing}
        return next((name for role, name in self._level.names.items() if role not in found), None)

    def sight(self, state: Knowledge, place: str) -> tuple[str, ...] | None:
        if not state.seen.issuperset(cells := self._room.regions[place]):
            return None
        things = (thing for cell, thing in state.scene.things if cell in cells)
        return tuple(sorted(self._level.names.get(thing.role, thing.name) for thing in things))

    def towards(self, state: Knowledge, place: str) -> str | None:
        """Unseen cells count as free: the one in front is always in view before a step."""
        room = self._room
        if not (hidden := set(room.regions[place]) - state.seen):
            return None

        def shows(scene: Scene) -> bool:
            return not hidden.isdisjoint(room.in_view(scene))

        # Without roles, winning on the way does not cut a route short.
        things = frozenset((cell, thing._replace(role="")) for cell, thing in state.scene.things)
        start = state.scene._replace(things=things)
        way = room.route(start, shows, False) or room.route(start, shows, True)
        return way[0] if way else None

    def floor_plan(self) -> FloorPlan:
        side, places = PLAN_WIDTH / (self._room.size - 2), []
        for place, cells in self._room.regions.items():
            (left, top), (right, bottom) = cells[0], cells[-1]
            width, height = (right - left + 1) * side, (bottom - top + 1) * side
            x, y = (left - 1) * side, (top - 1) * side
            places.append(Area(place, x + 3, y + 3, width - 6, height - 6))
        return FloorPlan(PLAN_WIDTH, PLAN_WIDTH, [Area("", 0, 0, PLAN_WIDTH, PLAN_WIDTH)], places)

    def position_of(self, state: Knowledge) -> tuple[float, float]:
        (x, y), side = state.scene.at, PLAN_WIDTH / (self._room.size - 2)
        return (x - 0.5) * side, (y - 0.5) * side

    def statement(self) -> str:
        last = self._room.size - 2
        regions = "; ".join(
            "{} is ({},{}) to ({},{})".format(place, *cells[0], *cells[-1])
            for place, cells in self._room.regions.items()
        )
        return (
            f"You are in a room of cells from (1,1) in the north-west to ({last},{last}) in the "
            f"south-east; x grows eastwards. Its regions: {regions}. You see {VIEW - 1} cells "
            f"ahead and {VIEW // 2} to each side; in Rows, ? is a cell not yet seen. Things block "
            "your way. You can carry one, and you pick up from and drop onto the cell in front. "
            "To go to a thing, face it from the next cell. A thing that the mission asks for is "
            "marked (wanted), and one to put it next to (landmark). "
            f"Do this mission in as few moves as possible: {self._level.mission}."
        )

    def goal_in_words(self) -> str:
        return self._level.mission

    def describe(self, state: Knowledge) -> str:
        return write_state(state, self._room)

    def situation(self, state: Knowledge, actions: Sequence[str]) -> str:
        available = "; ".join(sorted(action for action, _ in self._room.outcomes(state.scene)))
        return f"{super().situation(state, actions)}\nAvailable moves: {available}"

    def read_state(self, text: str) -> Knowledge | None:
        return read_state(text, self._room)

    def read_moves(self, line: str, state: Knowledge) -> list[Move]:
        return [Move(action, None) for action in read_actions(line)]

    def picture(self, state: Knowledge) -> Picture:
        return draw(state, self._room)

    def check(self, answer: list[Any]) -> Check:
        return self._level.judge(answer)

    def _whole(self, state: Knowledge) -> Scene:
        """With the things not yet seen, which cannot have moved."""
        hidden = {pair for pair in self._level.things.items() if pair[0] not in state.seen}
        return state.scene._replace(things=state.scene.things | hidden)

    def _way(self, state: Knowledge, rearranging: bool) -> int | None:
        if (key := (self._whole(state), rearranging)) not in self._ways:
            way = self._room.route(key[0], lambda scene: scene.won, rearranging, at_least)
            self._ways[key] = None if way is None else len(way)
        return self._ways[key]

    def cost_to_go(self, state: Knowledge) -> float | None:
        return self._way(state, rearranging=True)

    def hunch(self, state: Knowledge) -> float:
        if (direct := self._way(state, rearranging=False)) is not None:
            return direct
        cleared = self._way(state, rearranging=True)
        return math.inf if cleared is None else BLOCKED + cleared

    def whereabouts(self, thing: str) -> str | None:
        level = self._level
        cells = {c for c, t in level.things.items() if level.names.get(t.role, t.name) == thing}
        return next((p for p, region in self._room.regions.items() if cells & {*region}), None)


TASKS = [BabyAI] if find_spec("minigrid") else []
