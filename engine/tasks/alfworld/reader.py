"""Reads the problem of an ALFWorld game, and trusts nothing else in the file.

Fast Downward ends the process on input that it dislikes, so all is checked here first.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from engine.errors import BadInput
from engine.text import clipped, tidy

MAX_CHARACTERS, MAX_DEPTH = 1_000_000, 30
LIMITS = {"receptacle": 80, "object": 200, "location": 400, "agent": 1, "rtype": 99, "otype": 299}
FIX = "Use a game.tw-pddl file of ALFWorld, or its PDDL problem."

# The facts that a game may start with, and the sorts of their arguments.
SORTS = {
    "atlocation": ("agent", "location"),
    "receptacleatlocation": ("receptacle", "location"),
    "objectatlocation": ("object", "location"),
    "receptacletype": ("receptacle", "rtype"),
    "objecttype": ("object", "otype"),
    "inreceptacle": ("object", "receptacle"),
    "cancontain": ("rtype", "otype"),
    **dict.fromkeys(("openable", "opened"), ("receptacle",)),
    **dict.fromkeys(("pickupable", "moveable", "isreceptacleobject", "sliceable"), ("object",)),
    **dict.fromkeys(("cleanable", "heatable", "coolable", "toggleable"), ("object",)),
    **dict.fromkeys(("isclean", "ishot", "iscool", "ison", "istoggled", "issliced"), ("object",)),
}
# ALFWorld's six kinds of task, known by the words of their goals.
PUT = {"objecttype", "receptacletype", "inreceptacle"}
LOOK = {"objecttype", "toggleable", "istoggled", "holds", "inreceptacle"}
KINDS = {
    "pick_and_place_simple": PUT,
    "pick_clean_then_place_in_recep": PUT | {"cleanable", "isclean"},
    "pick_heat_then_place_in_recep": PUT | {"heatable", "ishot"},
    "pick_cool_then_place_in_recep": PUT | {"coolable", "iscool"},
    "pick_two_obj_and_place": PUT | {"not", "="},
    "look_at_obj_in_light": LOOK | {"atlocation", "receptacleatlocation"},
}

Fact = tuple[str, ...]


class Goal(NamedTuple):
    """Types are written without PDDL's ending: "mug", not "mugtype"."""

    kind: str
    thing: str
    target: str  # the type of receptacle, or of lamp

    @property
    def under_lamp(self) -> bool:
        return self.kind == "look_at_obj_in_light"

    @property
    def copies(self) -> int:
        return 2 if self.kind == "pick_two_obj_and_place" else 1

    @property
    def treatment(self) -> str | None:
        return next((verb for verb in ("clean", "heat", "cool") if verb in self.kind), None)


class Problem(NamedTuple):
    sorts: tuple[tuple[str, str], ...]
    facts: tuple[Fact, ...]
    goal: Goal


def read_problem(text: str) -> Problem:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"The game is over the limit of {MAX_CHARACTERS:,} characters. {FIX}")
    parts = {part[0]: part[1:] for part in _lists(_parsed(_pddl(tidy(text).strip())))}
    if missing := [name for name in (":objects", ":init", ":goal") if name not in parts]:
        raise BadInput(f"The problem has no {missing[0]} section. {FIX}")
    # Older problems give distances, which the domain no longer uses.
    facts = sorted({_fact(fact) for fact in parts[":init"] if fact[:1] != ["="]})
    declared = _declared(parts[":objects"])
    sorts = {}
    for fact in facts:
        for name, sort in zip(fact[1:], SORTS[fact[0]], strict=True):
            if declared.get(name) != sort:
                raise BadInput(
                    f"'{name[:60]}' is used as a {sort}, but is not declared as one. Declare it "
                    "with that type in :objects."
                )
            sorts[name] = sort
    _check_entities(sorts, facts)
    return Problem(tuple(sorted(sorts.items())), tuple(facts), _goal(parts[":goal"]))


def _pddl(text: str) -> str:
    if not text.startswith("{"):
        return text
    try:
        problem = json.loads(text).get("pddl_problem")
    except (ValueError, RecursionError):
        raise BadInput(f"The game is not valid JSON. {FIX}") from None
    if not isinstance(problem, str):
        raise BadInput(f"The game has no pddl_problem. {FIX}")
    return problem


def _parsed(pddl: str) -> list[Any]:
    stack: list[list[Any]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", pddl).lower()):
        if token == "(":
            inner: list[Any] = []
            stack[-1].append(inner)
            stack.append(inner)
        elif token == ")":
            stack.pop()
        else:
            stack[-1].append(token)
        if not 0 < len(stack) <= MAX_DEPTH:
            break
    if len(stack) != 1:
        raise BadInput(f"The problem's brackets do not match, or nest too deeply. {FIX}")
    if len(stack[0]) != 1 or stack[0][0][:1] != ["define"]:
        raise BadInput(f"The input is not a PDDL problem. {FIX}")
    return list(stack[0][0])


def _lists(items: list[Any]) -> list[list[Any]]:
    """Those that begin with a word."""
    return [item for item in items if isinstance(item, list) and item and isinstance(item[0], str)]


def _declared(tokens: list[Any]) -> dict[str, str]:
    declared, waiting = dict[str, str](), list[str]()
    words = (token for token in tokens if isinstance(token, str))
    for word in words:
        if word == "-":
            declared |= dict.fromkeys(waiting, next(words, ""))
            waiting = []
        else:
            waiting.append(word)
    return declared


def _fact(item: Any) -> Fact:
    flat = isinstance(item, list) and item and all(isinstance(word, str) for word in item)
    if not flat or item[0] not in SORTS or len(item) != len(SORTS[item[0]]) + 1:
        shown = clipped(" ".join(map(str, item)) if isinstance(item, list) else item, 60)
        raise BadInput(f"An ALFWorld game cannot start with the fact ({shown}). Remove it.")
    return tuple(item)


def _check_entities(sorts: dict[str, str], facts: list[Fact]) -> None:
    counts = Counter(sorts.values())
    for sort, limit in LIMITS.items():
        if not 0 < counts[sort] <= limit:
            raise BadInput(
                f"The facts must name from 1 to {limit} of type {sort}, not {counts[sort]}."
            )
    said = Counter(fact[:2] for fact in facts)
    once = {
        "agent": ["atlocation"],
        "receptacle": ["receptacletype", "receptacleatlocation"],
        "object": ["objecttype"],
    }
    for name, sort in sorts.items():
        # The package makes "mug 1" out of what stands before _bar_. The lengths keep an action
        # with six names within the planner's buffer of 1,024 bytes.
        numbered = sort in ("object", "receptacle")
        if not re.fullmatch(
            r"[a-z][a-z0-9]{1,29}(_bar_[a-z0-9_]{1,120})" + ("?" if not numbered else ""), name
        ):
            like = "Mug_bar_1" if numbered else "agent1, loc_bar_1 or MugType"
            raise BadInput(f"'{name[:60]}' does not follow ALFWorld's naming. Name it like {like}.")
        for predicate in once.get(sort, []):
            if said[predicate, name] != 1:
                raise BadInput(f"Give '{name[:60]}' exactly one {predicate} fact.")


def _formulas(items: list[Any]) -> Iterator[list[Any]]:
    for formula in _lists(items):
        yield formula
        yield from _formulas(formula)


def _goal(items: list[Any]) -> Goal:
    formulas = [f for f in _formulas(items) if f[0] not in ("and", "exists") and f[0][0] != "?"]
    words = {formula[0] for formula in formulas}
    kind = next((kind for kind, wanted in KINDS.items() if words == wanted), "")
    lamps = [formula[1:2] for formula in formulas if formula[0] == "istoggled"]
    things, targets = set[str](), set[str]()
    for formula in formulas:
        if formula[0] in ("objecttype", "receptacletype"):
            is_thing = formula[0] == "objecttype" and formula[1:2] not in lamps
            (things if is_thing else targets).add(str(formula[-1]).removesuffix("type"))
    unequal = sum(formula[0] == "=" for formula in formulas)
    if not kind or len(things) != 1 or len(targets) != 1 or unequal > 1:
        raise BadInput(
            "The goal is none of ALFWorld's six: put, clean, heat, cool, put two, and look at in "
            f"the light. {FIX}"
        )
    return Goal(kind, things.pop(), targets.pop())
