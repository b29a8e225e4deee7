"""Reads the household's input: a goal and, on further lines, the user's own house."""

import re

from engine.errors import BadInput, unknown
from engine.tasks.household.habits import PLACES, draw_house
from engine.tasks.household.words import INTO, VERBS, places_called, plain, read_things, singulars
from engine.tasks.household.world import (
    LAMP,
    START,
    TREATMENTS,
    Goal,
    House,
    Things,
    Treatment,
    kind_of,
    preposition,
    unmarked,
)
from engine.text import tidy

MAX_CHARACTERS, MAX_GOAL, MAX_PLACES, MAX_THINGS, MAX_NAME = 10_000, 200, 12, 20, 30
ADJECTIVES = VERBS | {"hot": "heat", "cold": "cool"}
PUT = r"(?:put|place|move|bring|leave)"
WORDINGS = [
    r"(?:examine|look at|inspect) (?P<thing>.+?) (?:under|with|by|using|in light of) lamp",
    rf"(?P<how>{'|'.join(VERBS)}) (?:up |down )?(?P<thing>.+?) (?:and then |and |then )?"
    rf"{PUT} (?:it )?{INTO} (?P<place>.+)",
    r"(?:find|take|get|pick up) (?P<two>two |2 )?(?P<thing>.+?) (?:and then |and |then )?"
    rf"{PUT} (?:it |them )?{INTO} (?P<place>.+)",
    rf"{PUT} (?P<two>two |2 )?(?:one |1 )?(?:(?P<how>{'|'.join(ADJECTIVES)}) )?(?P<thing>.+?) "
    rf"{INTO} (?P<place>.+)",
]
GOALS = (
    "Write a goal such as 'put a mug on the desk', 'put a clean (or hot, or cold) mug on the "
    "desk', 'put two mugs on the desk' or 'examine a book under the lamp'."
)


def read_input(text: str, world: int, layout: str = "flat") -> tuple[Goal, House]:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"The input is over the limit of {MAX_CHARACTERS:,} characters. Shorten it.")
    first, *rest = [line.strip() for line in tidy(text).splitlines() if line.strip()] or [""]
    said = _read_wording(first)
    treatment = TREATMENTS[ADJECTIVES[said["how"]]] if "how" in said else None
    if treatment and "two" in said:
        raise BadInput(
            f"A goal can ask for two things or a {treatment.mark} one, not both. {GOALS}"
        )
    house = draw_house(world, layout)
    if rest and layout != "flat":
        raise BadInput("A house of your own has no rooms. Remove its lines, or set layout=flat.")
    if rest:
        house = _read_house(rest, [treatment.tool if treatment else "", said.get("place", "")])
    return _goal(said, treatment, house), house


def _read_wording(line: str) -> dict[str, str]:
    if len(line) > MAX_GOAL:
        raise BadInput(f"The goal is over the limit of {MAX_GOAL} characters. {GOALS}")
    words = re.sub(r"^(?:your task is to |goal |task |please )+| please$", "", plain(line))
    for wording in WORDINGS:
        if found := re.fullmatch(wording, words):
            return {part: said for part, said in found.groupdict().items() if said}
    raise BadInput(f"The first line, '{line[:60]}', is not a goal. {GOALS}")


def _goal(said: dict[str, str], treatment: Treatment | None, house: House) -> Goal:
    things = {thing for things in house.contents.values() for thing in things}
    noun = kind_of(said["thing"])
    thing = next((name for name in [noun, *singulars(noun)] if name in things - {LAMP}), None)
    if thing is None:
        raise unknown("thing to carry", said["thing"], sorted(things - {LAMP}))
    one = f"{treatment.mark} {thing}" if treatment else thing
    one = f"{'an' if one[0] in 'aeiou' else 'a'} {one}"
    if "place" not in said:
        if LAMP not in things:
            raise BadInput("The house has no lamp. Add one to a place, as in 'desk: lamp'.")
        return Goal(f"examine {one} under the lamp", thing, ())
    if not (targets := tuple(places_called(said["place"], house.contents))):
        raise unknown("place", said["place"], house.contents)
    place = targets[0]
    name = (
        f"a {kind_of(place)}"
        if targets[1:]
        else f"{'the ' if place == kind_of(place) else ''}{place}"
    )
    if "two" in said:
        several = f"{thing}s" if noun == thing else noun
        return Goal(f"put two {several} {preposition(place)} {name}", thing, targets, 2)
    return Goal(f"put {one} {preposition(place)} {name}", thing, targets, 1, treatment)


def _read_house(lines: list[str], needed: list[str]) -> House:
    contents: dict[str, Things] = {}
    for line in lines:
        name, colon, listed = line.partition(":")
        place, things = plain(name.lstrip("0123456789.) ")), read_things(listed)
        if not colon or not kind_of(place):
            raise BadInput(
                f"'{line[:60]}' is not a place and its contents. Write a line as "
                "'cabinet 1: mug, plate', or as 'desk:' for an empty place."
            )
        if place == START:
            raise BadInput(f"The {START} is where the agent starts. Give that place another name.")
        if place in contents:
            raise BadInput(
                f"The house lists '{place}' twice. Join the lines, or number the places."
            )
        _check_names(place, things)
        contents[place] = things
    # Any other missing name is more likely a slip of the pen than a place to add.
    usual = [name for name in dict.fromkeys(needed) if kind_of(name) in map(kind_of, PLACES)]
    bare = tuple(name for name in usual if not places_called(name, contents))
    if (total := len(contents) + len(bare)) > MAX_PLACES:
        raise BadInput(
            f"With those that the goal needs, the house has {total} places, over the limit of "
            f"{MAX_PLACES}. Remove some."
        )
    return House(contents | dict.fromkeys(bare, ()), bare)


def _check_names(place: str, things: Things) -> None:
    for name in (place, *things):
        if len(name) > MAX_NAME:
            raise BadInput(
                f"'{name[:60]}' is over the limit of {MAX_NAME} characters for a name. Shorten "
                "it, and put commas between things."
            )
    if len(things) > MAX_THINGS:
        raise BadInput(f"'{place}' is over the limit of {MAX_THINGS} things. Remove some.")
    for thing in things:
        if thing != unmarked(thing):
            raise BadInput(
                f"Nothing starts clean, hot or cold. Write '{unmarked(thing)}' for '{thing}'."
            )
