"""Writes the household's states, and reads names, states and moves as people write them."""

import re
from collections import Counter
from collections.abc import Collection

from engine.tasks.household.world import (
    START,
    TREATMENTS,
    Goal,
    Knowledge,
    Things,
    kind_of,
    preposition,
    unmarked,
)

MAX_COPIES = 99
NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4}
NOTHING = {"", "nothing", "empty", "none"}
SYNONYMS = {
    "sinkbasin": "sink",
    "refrigerator": "fridge",
    "counter": "countertop",
    "desklamp": "lamp",
    "desk lamp": "lamp",
    "heated": "hot",
    "cooled": "cold",
    "chilled": "cold",
    "cleaned": "clean",
    "washed": "clean",
}
VERBS = {"wash": "clean", "rinse": "clean", "warm": "heat", "chill": "cool"}
VERBS |= {verb: verb for verb in TREATMENTS}
INTO = r"(?:in on|into|onto|inside|in|on|to)"


def plain(text: str) -> str:
    """Lower-case words without articles or punctuation, and with one name for each thing."""
    spaced = re.sub(r"(?<=[^\W\d_]{2})(?=\d)", " ", text.lower().replace("×", " x"))
    words = re.findall(r"[^\W_]+", spaced)
    kept = " ".join(word for word in words if word not in ("a", "an", "the", "some", "dirty"))
    return re.sub(rf"\b({'|'.join(SYNONYMS)})\b", lambda found: SYNONYMS[found[1]], kept)


def singulars(noun: str) -> list[str]:
    """What a noun may be the plural of, the likeliest first."""
    rules = [
        ("(?<=kni)ves", "fe"),
        ("(?<=[al][fl]|oa)ves", "f"),
        ("(?:(?<=ch|sh|ss|to)|(?<=x))es", ""),
        ("(?<=r)ies", "y"),
        ("(?<=[^s ])s", ""),
    ]
    forms = (re.sub(f"{ending}$", stem, noun) for ending, stem in rules)
    return [form for form in forms if form != noun] or [noun]


def places_called(name: str, places: Collection[str]) -> list[str]:
    """'cabinet' is every cabinet, and 'desk 1' is the desk if there is only one."""
    if name in places:
        return [name]
    return [place for place in places if name in (kind_of(place), f"{place} 1")]


def read_things(text: str) -> Things:
    """'mug x2', '2 mugs' and 'mug 1, mug 2' are all two mugs."""
    things: list[str] = []
    for part in re.split(r"[,;]|\band\b", text.lower()):
        name, copies = plain(part), 1
        if found := re.fullmatch(r"(.+) x ?(\d{1,9})", name):
            name, copies = found[1], int(found[2])
        elif found := re.fullmatch(rf"(\d{{1,9}}|{'|'.join(NUMBERS)}) (?:x )?(.+)", name):
            copies = NUMBERS.get(found[1]) or int(found[1])
            name = singulars(found[2])[0] if copies > 1 else found[2]
        if (name := kind_of(name)) not in NOTHING:
            things += [name] * min(copies, MAX_COPIES)
    return tuple(sorted(things))


def write_things(things: Things) -> str:
    return ", ".join(f"{name} x{n}" if n > 1 else name for name, n in Counter(things).items())


def write_state(state: Knowledge, places: Collection[str]) -> str:
    seen = dict(state.seen)
    known = [
        f"{place} ({write_things(seen[place]) or 'empty'})" for place in places if place in seen
    ]
    unseen = [place for place in places if place not in seen]
    examined = "Examined: yes. " if state.examined else ""
    return (
        f"At: {state.at}. Holding: {state.held or 'nothing'}. {examined}"
        f"Seen: {', '.join(known) or 'nothing'}. Not seen: {', '.join(unseen) or 'nothing'}."
    )


def read_state(text: str, places: Collection[str], rooms: Collection[str]) -> Knowledge | None:
    text = re.sub(r"[*`]", "", text.lower())
    at = re.search(r"\b(?:at|location)\b:?([^.,;|\n]*?)(?:[.,;|\n]|\bholding\b|$)", text)
    held = re.search(r"\bholding\b:?([^.,;|\n]*?)(?:[.,;|\n]|\bseen\b|$)", text)
    if (
        not at
        or not held
        or len(here := places_called(plain(at[1]), [*places, *rooms, START])) != 1
    ):
        return None
    examined = bool(re.search(r"\bexamined: *(?:yes|true)", text))
    state = Knowledge(here[0], next(iter(read_things(held[1])), ""), (), examined)
    if state.at in places:
        state = state.seeing(state.at, ())
    listed = re.split(r"\b(?:not seen|unseen)\b", text[held.end(1) :])[0]
    entries = r"\b([\w -]{1,40})(?:\(([^()]*)\)|:([^:;.()]*)(?=[;.]|$))"
    for name, bracketed, bare in re.findall(entries, listed):
        if len(found := places_called(plain(re.sub(r"^(seen|and) ", "", name)), places)) == 1:
            state = state.seeing(found[0], read_things(bracketed or bare))
    return state


def read_actions(line: str, at: str, goal: Goal, places: Collection[str]) -> list[str]:
    """A move must open its clause: prose often repeats the goal, which reads like a move."""
    said = re.split(r"\b(?:move|action|step|answer|plan)s?[ \d*]{0,6}:", line.lower())[-1]
    clauses = re.split(r"[,;.:()>→–—]| - |\b(?:and|then)\b", said)
    words = [text for clause in clauses if (text := plain(clause).lstrip("0123456789 "))]
    # Only a lone move is known to start where the agent stands.
    here = at if len(words) == 1 else ""
    return [action for text in words if (action := _action(text, here, goal, places))]


def _action(text: str, here: str, goal: Goal, places: Collection[str]) -> str | None:
    names = sorted({*places, *map(kind_of, places)}, key=len, reverse=True)
    # A known place may be followed by a reason; any other must end the clause.
    where = rf"(?P<place>(?:{'|'.join(names)})(?: \d+)?\b|\w+(?: \d+)?$)"
    what = rf"(?P<thing>(?:clean |hot |cold )?(?:{goal.thing}|\w+))(?: \d+)?"
    found = (
        re.match(rf"(?P<verb>go|walk|move)(?: back)? ?to {where}", text)
        or re.match(rf"(?P<verb>take|pick up|grab) {what}(?: (?:from|off) {where}|$)", text)
        or re.match(rf"(?P<verb>put|place|move) {what}(?: {INTO} {where}|$)", text)
        or re.match(rf"(?P<verb>{'|'.join(VERBS)}) {what}(?: (?:with|in|at) {where}|$)", text)
        or re.match(rf"(?P<verb>examine|look at) {what} (?:with|under|using) lamp\b", text)
    )
    if not found:
        return f"examine {goal.thing} with lamp" if re.match(r"(use|turn on) lamp", text) else None
    parts = found.groupdict()
    verb, thing = parts["verb"], unmarked(parts.get("thing") or "")
    if verb in ("examine", "look at"):
        return f"examine {thing} with lamp"
    if not (place := parts["place"] or (here if thing == goal.thing else "")):
        return None
    if len(called := places_called(place, places)) == 1:
        place = called[0]
    if not thing:
        return f"go to {place}"
    if verb in VERBS:
        return f"{VERBS[verb]} {thing} with {place}"
    if verb in ("put", "place", "move"):
        return f"put {thing} {preposition(place)} {place}"
    return f"take {thing} from {place}"
