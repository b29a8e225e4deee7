"""One level of the `minigrid` package: the only file that touches it."""

import io
import re
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

from engine.errors import BadInput, unknown
from engine.tasks.babyai.room import ACTIONS, LANDMARK, VIEW, WANTED, Cell, Knowledge, Scene, Thing
from engine.tasks.base import Check
from engine.text import clipped, tidy

# Every level of one room, but for PickupDistDebug, which ends at the first wrong pick.
LEVELS = (
    *("GoToObj", "GoToObjS4", "GoToObjS6", "GoToRedBlueBall"),
    *(f"GoToRedBall{variant}" for variant in ("", "Grey", "NoDists")),
    *(f"GoToLocal{size}" for size in ("", "S5N2", "S6N2", "S6N3", "S6N4", "S7N4", "S7N5")),
    *(f"GoToLocalS8N{things}" for things in range(2, 8)),
    *("PickupLoc", "PickupDist", "PutNextLocal", "PutNextLocalS5N3", "PutNextLocalS6N4"),
    *(f"OneRoomS{size}" for size in (8, 12, 16, 20)),
)


def find_level(name: str) -> str:
    bare = re.sub(r"(?i)^babyai-|-v\d$", "", name).lower()
    if level := next((level for level in LEVELS if level.lower() == bare), None):
        return level
    raise BadInput(f"Only levels of one room are supported. {unknown('level', name, LEVELS)}")


def read_input(text: str) -> tuple[str, int]:
    if not (said := re.fullmatch(r"([\w-]+)[ ,]+(?:seed )?([0-9]{1,9})", clipped(tidy(text), 99))):
        raise BadInput("Write a level and a seed of up to 9 digits, such as 'GoToLocal 3'.")
    return find_level(said[1]), int(said[2])


class Level:
    def __init__(self, name: str, seed: int) -> None:
        self._name, self._seed = name, seed
        self._env = env = self._fresh()
        self._played: tuple[str, ...] = ()
        self.size, self.max_steps = int(env.width), int(env.max_steps)
        self.mission: str = env.mission
        # The mission's own words for each role, such as "ball on your left".
        nouns = re.sub(r"^(?:go to|pick up|put) ", "", self.mission).split(" next to ")
        self.names = {
            role: noun.split(" ", 1)[1]
            for role, noun in zip((WANTED, LANDMARK), nouns, strict=False)
        }
        # Ground truth: where everything lies at the start.
        cells = ((x, y) for x in range(1, self.size - 1) for y in range(1, self.size - 1))
        self.things = {c: self._thing(thing) for c in cells if (thing := env.grid.get(*c))}
        self.start = self._observed(None, env.gen_obs(), won=False)

    def _fresh(self) -> Any:
        # pygame greets on import, and a level reports every layout that it rejects.
        with redirect_stdout(io.StringIO()):
            import gymnasium
            import minigrid  # noqa: F401 (it registers the levels)

            known = next(id for id in gymnasium.registry if id.startswith(f"BabyAI-{self._name}-"))
            env = gymnasium.make(known, disable_env_checker=True).unwrapped
            env.reset(seed=self._seed)
        return env

    def step(self, state: Knowledge, action: str) -> Knowledge:
        assert state.history is not None
        if state.history != self._played:
            with redirect_stdout(io.StringIO()):
                self._env.reset(seed=self._seed)
            for earlier in state.history:
                self._env.step(ACTIONS.index(earlier))
        view, _, won, _, _ = self._env.step(ACTIONS.index(action))
        self._played = (*state.history, action)
        return self._observed(state, view, bool(won))

    def _observed(self, before: Knowledge | None, view: Any, won: bool) -> Knowledge:
        env = self._env
        held = self._thing(env.carrying) if env.carrying else None
        at = int(env.agent_pos[0]), int(env.agent_pos[1])
        scene = Scene(at, int(view["direction"]), held, frozenset(), won)
        visible: set[Cell] = set()
        for column, row in zip(*view["image"][:, :, 0].nonzero(), strict=True):
            cell = scene.cell(VIEW - 1 - int(row), int(column) - VIEW // 2)
            if all(0 < part < self.size - 1 for part in cell):
                visible.add(cell)
        things = {(c, self._thing(thing)) for c in visible if (thing := env.grid.get(*c))}
        if before:
            things |= {(cell, thing) for cell, thing in before.scene.things if cell not in visible}
            visible |= before.seen
        return Knowledge(scene._replace(things=frozenset(things)), frozenset(visible), self._played)

    def _thing(self, thing: Any) -> Thing:
        """The role tells no secret: it follows from the mission and where the thing first lay."""
        for part, role in (("desc", WANTED), ("desc_move", WANTED), ("desc_fixed", LANDMARK)):
            if (words := getattr(self._env.instrs, part, None)) and thing in words.obj_set:
                return Thing(f"{thing.color} {thing.type}", role)
        return Thing(f"{thing.color} {thing.type}")

    def judge(self, answer: Sequence[Any]) -> Check:
        if len(answer) > self.max_steps:
            return Check.broken(f"The level ends after {self.max_steps} moves.")
        env, won = self._fresh(), False
        for index, action in enumerate(answer, 1):
            if won:
                return Check.broken(f"Move {index} comes after the mission is done.")
            if action not in ACTIONS:
                return Check.broken(f"Move {index} is not one of: {', '.join(ACTIONS)}.")
            won = bool(env.step(ACTIONS.index(action))[1] > 0)
        reason = f"minigrid finds the mission {'done' if won else 'not done'}."
        return Check(True, won, len(answer), reason)
