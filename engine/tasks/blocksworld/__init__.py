"""Blocksworld with four operators: pick-up, put-down, stack and unstack."""

import math
import re
from collections.abc import Iterable
from functools import cached_property
from operator import getitem
from random import Random
from string import ascii_lowercase
from typing import Annotated, Any

from engine.core.picture import Box, Caption, Picture, Shape
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.errors import BadInput
from engine.offers import PUZZLE, Offer
from engine.tasks.base import Check, Task, distances
from engine.tasks.blocksworld.reader import Fact, read_problem
from engine.tasks.blocksworld.words import (
    mentioned_moves,
    with_vague_steps_kept,
    without_explanation,
)
from engine.text import count

# For each block, the index of the block under it, or TABLE or HAND.
Supports = tuple[int, ...]
TABLE, HAND = -1, -2

# Seven blocks have 65,990 states; eight have ten times as many.
MAX_BLOCKS_WITH_TRUTH = 7
FILLS = ["blue", "orange", "yellow", "green", "pink", "sky", "red"]

EXAMPLE = """\
(define (problem sussman-anomaly)
  (:domain blocksworld)
  (:objects a b c)
  (:init (on c a) (ontable a) (ontable b)
         (clear c) (clear b) (handempty))
  (:goal (and (on a b) (on b c))))"""


class GeneratorSettings(Settings):
    blocks: Annotated[int, about("How many blocks.", 2, 26)] = 4
    plan_length: Annotated[
        int | None, about("The length of the shortest plan, an even number. Empty: any.", 2, 24)
    ] = None

    def __post_init__(self) -> None:
        if not (length := self.plan_length):
            return
        if length % 2:
            raise BadInput(
                f"plan_length must be even, not {length}: each block that is taken is put down."
            )
        if self.blocks > MAX_BLOCKS_WITH_TRUTH:
            raise BadInput(
                f"Shortest plans are known for at most {MAX_BLOCKS_WITH_TRUTH} blocks. "
                "Set fewer blocks, or leave plan_length out."
            )
        if length > (longest := 4 * (self.blocks - 1)):
            raise BadInput(
                f"With {self.blocks} blocks no shortest plan has over {longest} moves. For "
                f"plan_length={length}, set blocks={math.ceil(length / 4) + 1} or more."
            )


class Blocksworld(Task[Supports]):
    name = "blocksworld"
    title = "Blocksworld"
    position = 2
    family = "Embodied"
    offers = PUZZLE | {Offer.PDDL}
    input_help = "A PDDL problem for the four-operator domain."
    example = EXAMPLE
    generator_settings = GeneratorSettings
    move_format = "Write a move as (pick-up x), (put-down x), (stack x y) or (unstack x y)."
    state_format = "where every block is, in the same form as above"
    data_format = (
        'state is a dict that gives, for each block, what it is on: another block, "table" or '
        '"hand". goal is a dict of the same kind, and may leave blocks out.'
    )

    def __init__(self, text: str, settings: Settings) -> None:
        self.problem = read_problem(text)
        self.blocks = self.problem.blocks
        supports = dict(self._supports(self.problem.init))
        self.initial = tuple(supports[block] for block in range(len(self.blocks)))
        self.wanted = self._supports(self.problem.goal)
        self.wanted_clear = [self.blocks.index(f[1]) for f in self.problem.goal if f[0] == "clear"]
        goals = [
            f"{f[1]} on {f[2]}" if f[0] == "on" else " ".join(f) for f in sorted(self.problem.goal)
        ]
        self.caption = f"{count(len(self.blocks), 'block')}, goal: {', '.join(goals[:4])}"
        self.caption += " …" if len(goals) > 4 else ""
        self.horizon = 4 * len(self.blocks)
        places = {TABLE: "on table", HAND: "in hand"}
        places |= {index: f"on {name}" for index, name in enumerate(self.blocks)}
        self._phrases = [{at: f"{b} {words}" for at, words in places.items()} for b in self.blocks]

    def _supports(self, facts: frozenset[Fact]) -> list[tuple[int, int]]:
        index, fixed = self.blocks.index, {"ontable": TABLE, "holding": HAND}
        return sorted(
            (index(fact[1]), index(fact[2]) if fact[0] == "on" else fixed[fact[0]])
            for fact in facts
            if fact[0] in ("on", *fixed)
        )

    @classmethod
    def generate(cls, rng: Random, settings: GeneratorSettings) -> str:
        blocks = ascii_lowercase[: settings.blocks]
        if settings.plan_length:
            return cls._of_length(blocks, settings.plan_length, rng)
        init = goal = _random_towers(blocks, rng)
        while set(goal) <= set(init):
            goal = [fact for fact in _random_towers(blocks, rng) if not fact.startswith("(clear")]
        return _problem(blocks, init, goal)

    @classmethod
    def _of_length(cls, blocks: str, length: int, rng: Random) -> str:
        """The goal places every block, so it is one state: any that is `length` moves away."""
        while True:
            init = _random_towers(blocks, rng)
            # No plan needs more than to take every tower apart and build a single one.
            stacked = sum(fact.startswith("(on ") for fact in init)
            if 2 * stacked + 2 * (len(blocks) - 1) < length:
                continue
            task = cls(_problem(blocks, init, init), Settings())
            found = distances([task.initial], task._neighbours, length)
            if far := [state for state, moves in found.items() if moves == length]:
                goal = [
                    f"(ontable {block})" if under == "table" else f"(on {block} {under})"
                    for block, under in task.as_data(rng.choice(far)).items()
                ]
                return _problem(blocks, init, sorted(goal, reverse=True))

    def moves(self, state: Supports) -> list[Move]:
        names = self.blocks
        clear = [b for b, under in enumerate(state) if b not in state and under != HAND]
        if HAND in state:
            held = state.index(HAND)
            before, after, name = state[:held], state[held + 1 :], names[held]
            stacks = [Move(f"(stack {name} {names[b]})", (*before, b, *after)) for b in clear]
            return [Move(f"(put-down {name})", (*before, TABLE, *after)), *stacks]
        return [
            Move(
                f"(pick-up {names[b]})"
                if state[b] == TABLE
                else f"(unstack {names[b]} {names[state[b]]})",
                (*state[:b], HAND, *state[b + 1 :]),
            )
            for b in clear
        ]

    def is_goal(self, state: Supports) -> bool:
        for block, under in self.wanted:
            if state[block] != under:
                return False
        uncovered = all(block not in state and state[block] != HAND for block in self.wanted_clear)
        return uncovered and not (HAND in state and ("handempty",) in self.problem.goal)

    def heuristic(self, state: Supports) -> float:
        """Two moves for each block that is misplaced, or on top of one, or in another's place."""
        must_move = {block for block, under in self.wanted if state[block] != under}
        taken = {under for block, under in self.wanted if under >= 0 and state[block] != under}
        must_move |= {block for block, under in enumerate(state) if under in taken}
        while above := {b for b, under in enumerate(state) if under in must_move} - must_move:
            must_move |= above
        return sum(1 if state[b] == HAND or (b, HAND) in self.wanted else 2 for b in must_move)

    def statement(self) -> str:
        goal = " ".join(f"({' '.join(fact)})" for fact in sorted(self.problem.goal))
        return (
            "This is Blocksworld. One hand holds one block at a time. It can pick up a block from "
            "the table, or unstack it from another block, if nothing is on it. It can then put the "
            "block down on the table, or stack it on a block with nothing on it. "
            f"Reach this goal in as few moves as possible: {goal}"
        )

    def in_words(self) -> str:
        """The problem with no PDDL in it, for a model to translate."""
        phrases = {
            "on": "{} is on {}",
            "ontable": "{} is on the table",
            "clear": "nothing is on {}",
            "holding": "the hand holds {}",
            "handempty": "the hand is empty",
        }
        init, goal = (
            "; ".join(phrases[name].format(*blocks) for name, *blocks in sorted(facts))
            for facts in (self.problem.init, self.problem.goal)
        )
        return f"The blocks are {', '.join(self.blocks)}.\nAt first: {init}.\nThe goal: {goal}."

    def describe(self, state: Supports) -> str:
        return ", ".join(map(getitem, self._phrases, state))

    def as_data(self, state: Supports) -> dict[str, str]:
        return self._named(enumerate(state))

    def goal_in_words(self) -> str:
        wanted = [f"{block} on {under}" for block, under in self.goal_as_data().items()]
        wanted += [f"{self.blocks[block]} clear" for block in self.wanted_clear]
        return ", ".join(wanted).replace("on hand", "in hand")

    def goal_as_data(self) -> dict[str, str]:
        return self._named(self.wanted)

    def _named(self, supports: Iterable[tuple[int, int]]) -> dict[str, str]:
        # HAND and TABLE count from the end.
        names = [*self.blocks, "hand", "table"]
        return {names[block]: names[under] for block, under in supports}

    def read_state(self, text: str) -> Supports | None:
        places = {"table": TABLE, "hand": HAND} | {name: i for i, name in enumerate(self.blocks)}
        pattern = r"\b([\w-]+) (?:is )?(?:on top of|on|in) (?:the )?(?:block )?([\w-]+)"
        said = dict(re.findall(pattern, text.lower()))
        if all(said.get(name) in places for name in self.blocks):
            return tuple(places[said[name]] for name in self.blocks)
        return None

    def read_moves(self, line: str, state: Supports) -> list[Move]:
        return [Move(action, None) for action, _ in mentioned_moves(line, self.blocks)]

    def read_plan(self, text: str, state: Supports) -> list[Move]:
        text = with_vague_steps_kept(text, self.blocks)
        lines = (without_explanation(line, self.blocks) for line in text.splitlines())
        return super().read_plan("\n".join(lines), state)

    def picture(self, state: Supports) -> Picture:
        towers = [[block] for block, under in enumerate(state) if under == TABLE]
        for tower in towers:
            while tower[-1] in state:
                tower.append(state.index(tower[-1]))
        # Besides the held block, an imagined state can leave blocks with nowhere to stand.
        loose = [block for block in range(len(state)) if not any(block in t for t in towers)]
        floor = 26 * max([2, *map(len, towers)]) + 4
        table = 44 * max(len(towers), 2) + 10
        shapes: list[Shape] = [Box(0, floor, table, 4, "wall")]
        spots = {
            b: (10 + 44 * x, floor - 26 * (y + 1))
            for x, t in enumerate(towers)
            for y, b in enumerate(t)
        }
        spots |= {block: (table + 16 + 44 * x, 20) for x, block in enumerate(loose)}
        shapes += [
            Box(x, y, 34, 25, _fill(name := self.blocks[b], b), name) for b, (x, y) in spots.items()
        ]
        shapes += [Caption(spots[b][0] + 17, 9, "hand" if state[b] == HAND else "?") for b in loose]
        return Picture(table + (16 + 44 * len(loose) if loose else 0), floor + 6, shapes)

    def check(self, answer: list[Any]) -> Check:
        facts = set(self.problem.init)
        for position, step in enumerate(answer, 1):
            effect = _strips(*str(step).lower().strip("() \t").split() or [""])
            if effect is None:
                return Check.broken(f"Move {position} is not a move. {self.move_format}")
            needs, adds = effect
            if missing := sorted(needs - facts):
                return Check.broken(f"Move {position}, {step}, needs ({' '.join(missing[0])}).")
            facts = facts - needs | adds
        if missing := sorted(self.problem.goal - facts):
            return Check(
                True, False, len(answer), f"The plan ends without ({' '.join(missing[0])})."
            )
        return Check(True, True, len(answer), "Every move is legal, and the goal holds.")

    def cost_to_go(self, state: Supports) -> float | None:
        if len(self.blocks) > MAX_BLOCKS_WITH_TRUTH:
            return None
        return self._costs.get(state, math.inf)

    def _neighbours(self, state: Supports) -> list[Supports]:
        return [move.state for move in self.moves(state)]

    @cached_property
    def _costs(self) -> dict[Supports, int]:
        # Every move can be undone, so the distance from a goal is the distance to it.
        reachable = distances([self.initial], self._neighbours)
        return distances(filter(self.is_goal, reachable), self._neighbours)


def _fill(name: str, place: int) -> str:
    """A block that is named after a colour has that one."""
    return name if name in (*FILLS, "white") else FILLS[place % len(FILLS)]


def _strips(verb: str, *blocks: str) -> tuple[set[Fact], set[Fact]] | None:
    """An operator's preconditions, all of which it deletes, and what it adds."""
    match verb.replace("-", ""), blocks:
        case (("pickup" | "putdown") as name, (x,)):
            resting: set[Fact] = {("ontable", x), ("clear", x), ("handempty",)}
            lifted: set[Fact] = {("holding", x)}
        case (("unstack" | "stack") as name, (x, y)):
            resting = {("on", x, y), ("clear", x), ("handempty",)}
            lifted = {("holding", x), ("clear", y)}
        case _:
            return None
    return (resting, lifted) if name in ("pickup", "unstack") else (lifted, resting)


def _problem(blocks: str, init: list[str], goal: list[str]) -> str:
    return (
        f"(define (problem blocks-{len(blocks)})\n  (:domain blocksworld)\n"
        f"  (:objects {' '.join(blocks)})\n  (:init {' '.join(init)} (handempty))\n"
        f"  (:goal (and {' '.join(goal)})))"
    )


def _random_towers(blocks: str, rng: Random) -> list[str]:
    facts, top = [], None
    for block in rng.sample(blocks, len(blocks)):
        if top and rng.random() < 0.6:
            facts.append(f"(on {block} {top})")
        else:
            facts += ([f"(clear {top})"] if top else []) + [f"(ontable {block})"]
        top = block
    return sorted([*facts, f"(clear {top})"], reverse=True)


TASKS = [Blocksworld]
