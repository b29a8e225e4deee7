"""A BabyAI room as the agent knows it: its cells, its regions and the ways through it."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

Cell = tuple[int, int]

LEFT, RIGHT, FORWARD, PICK_UP, DROP = "turn left", "turn right", "go forward", "pick up", "drop"
ACTIONS = (LEFT, RIGHT, FORWARD, PICK_UP, DROP)  # in the order of minigrid's action numbers
HEADINGS = ("east", "south", "west", "north")
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))
VIEW = 7
WANTED, LANDMARK = "wanted", "landmark"
MAX_STATES = 20_000


class Thing(NamedTuple):
    name: str
    role: str = ""  # WANTED or LANDMARK, if the mission's words fit it


class Scene(NamedTuple):
    at: Cell
    heading: int
    held: Thing | None
    things: frozenset[tuple[Cell, Thing]]
    won: bool = False

    def cell(self, ahead: int = 1, right: int = 0) -> Cell:
        (x, y), (dx, dy) = self.at, STEPS[self.heading]
        return x + ahead * dx - right * dy, y + ahead * dy + right * dx


@dataclass(frozen=True)
class Knowledge:
    scene: Scene
    seen: frozenset[Cell]
    # The moves that minigrid replays to get here. A state that a model wrote has none.
    history: tuple[str, ...] | None = field(default=None, compare=False)


def apart(one: Cell, other: Cell) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


class Room:
    """For planning and imagining. A move that is really made goes through minigrid."""

    def __init__(self, size: int, verb: str) -> None:
        self.size, self.verb = size, verb
        inside, rim = range(1, size - 1), (size - 1) // 3
        bands = (inside[:rim], inside[rim:-rim], inside[-rim:])
        self.cells = frozenset((x, y) for x in inside for y in inside)
        self.types: dict[str, list[str]] = {}
        self.regions: dict[str, list[Cell]] = {}
        for row, ys in enumerate(bands):
            for column, xs in enumerate(bands):
                if xs and ys:
                    kind = ("corner", "side", "centre")[(row == 1) + (column == 1)]
                    alike = self.types.setdefault(kind, [])
                    alike.append(f"{kind} {len(alike) + 1}")
                    self.regions[alike[-1]] = [(x, y) for x in xs for y in ys]

    def in_view(self, scene: Scene) -> frozenset[Cell]:
        """Only walls block the view, and a single room has none inside."""
        sides = range(-(VIEW // 2), VIEW // 2 + 1)
        return self.cells & {scene.cell(ahead, right) for ahead in range(VIEW) for right in sides}

    def outcomes(self, scene: Scene) -> Iterator[tuple[str, Scene]]:
        if scene.won:
            return
        at, heading, held, things, _ = scene
        front = scene.cell()
        faced = next((thing for cell, thing in things if cell == front), None)
        if faced and not held:
            won = self.verb == "pick" and faced.role == WANTED
            yield PICK_UP, Scene(at, heading, faced, things - {(front, faced)}, won)
        if not faced and front in self.cells:
            yield FORWARD, self._arrived(Scene(front, heading, held, things))
            if held:
                won = held.role == WANTED and any(
                    thing.role == LANDMARK and apart(cell, front) == 1 for cell, thing in things
                )
                yield DROP, Scene(at, heading, None, things | {(front, held)}, won)
        yield LEFT, self._arrived(Scene(at, (heading - 1) % 4, held, things))
        yield RIGHT, self._arrived(Scene(at, (heading + 1) % 4, held, things))

    def _arrived(self, scene: Scene) -> Scene:
        front = scene.cell()
        if self.verb == "go" and any(c == front and t.role == WANTED for c, t in scene.things):
            return scene._replace(won=True)
        return scene

    def route(
        self,
        start: Scene,
        done: Callable[[Scene], bool],
        rearranging: bool,
        bound: Callable[[Scene], int] = lambda scene: 0,
    ) -> tuple[str, ...] | None:
        """A shortest way, by A*. None if there is none within MAX_STATES."""
        frontier: list[tuple[int, int, Scene, tuple[str, ...]]] = [(0, 0, start, ())]
        best, pushed = {start: 0}, 0
        while frontier and pushed < MAX_STATES:
            *_, scene, way = heapq.heappop(frontier)
            if done(scene):
                return way
            cost = len(way) + 1
            for action, after in self.outcomes(scene):
                if cost < best.get(after, cost + 1) and (rearranging or _direct(scene, after)):
                    best[after], pushed = cost, pushed + 1
                    heapq.heappush(frontier, (cost + bound(after), -pushed, after, (*way, action)))
        return None


def _direct(before: Scene, after: Scene) -> bool:
    """Whether a move takes only what is wanted, and puts that down only to win."""
    if before.held == after.held or after.won:
        return True
    if after.held:
        return after.held.role == WANTED
    return before.held is not None and before.held.role != WANTED


def at_least(scene: Scene) -> int:
    """A lower bound on the moves to the goal, in a scene that has every thing."""
    if scene.won or (scene.held and scene.held.role == WANTED):
        return 0
    gaps = (apart(scene.at, cell) for cell, thing in scene.things if thing.role == WANTED)
    return min(gaps, default=1) - 1
