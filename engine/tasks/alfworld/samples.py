"""Small problems for ALFWorld's domain. They are SearchLens's own, not the benchmark's games."""

from collections import Counter
from collections.abc import Sequence
from random import Random

PLACES = ("Cabinet", "Cabinet", "Drawer", "CounterTop", "Desk", "Fridge", "Microwave", "SinkBasin")
OPENABLE = ("Cabinet", "Drawer", "Fridge", "Microwave")
# Each kind of thing, and the kinds of place that take it.
HOMES = {
    "Mug": ("Cabinet", "CounterTop", "Desk", "SinkBasin"),
    "Plate": ("Cabinet", "CounterTop", "Fridge"),
    "Apple": ("Fridge", "CounterTop", "Microwave"),
    "Pen": ("Drawer", "Desk", "CounterTop"),
}
TREATMENTS = {"clean": "isClean", "heat": "isHot", "cool": "isCool"}
KINDS = ("put", *TREATMENTS, "two", "look")


def write_problem(
    kind: str,
    thing: str,
    target: str,
    lying: Sequence[tuple[str, int]],
    places: Sequence[str] = PLACES,
) -> str:
    """`lying` gives each thing with the index of its place."""
    ids = _numbered(places)
    things = _numbered([name for name, _ in lying])
    kinds = dict.fromkeys(name for name, _ in lying)
    objects = {
        "agent": ["agent1"],
        "location": [f"loc_bar_{index}" for index in range(len(places) + 1)],
        "receptacle": ids,
        "object": things,
        "rtype": [f"{place}Type" for place in dict.fromkeys(places)],
        "otype": [f"{name}Type" for name in kinds],
    }
    lines = ["(atLocation agent1 loc_bar_0)"]
    for index, (place, id) in enumerate(zip(places, ids, strict=True), 1):
        lines.append(
            f"(receptacleType {id} {place}Type) (receptacleAtLocation {id} loc_bar_{index})"
        )
        lines[-1] += f" (openable {id})" if place in OPENABLE else ""
    for (name, index), id in zip(lying, things, strict=True):
        lines.append(f"(objectType {id} {name}Type) (inReceptacle {id} {ids[index]})")
        uses = ["pickup", *(TREATMENTS if name != "Pen" else ())] if name in HOMES else ["toggle"]
        lines.append(" ".join(f"({use}able {id})" for use in uses))
    for name in filter(HOMES.__contains__, kinds):
        lines.append(" ".join(f"(canContain {home}Type {name}Type)" for home in HOMES[name]))
    declared = "".join(f"\n  {' '.join(names)} - {sort}" for sort, names in objects.items())
    facts = "".join(f"\n  {line}" for line in lines)
    return (
        f"(define (problem sample) (:domain alfred)\n(:objects{declared})\n(:init{facts})\n"
        f"(:goal {_goal(kind, thing, target)}))"
    )


def _numbered(names: Sequence[str]) -> list[str]:
    """The package adds "basin" to a sink's name, and counts downwards."""
    left, ids = Counter(names), []
    for name in names:
        ids.append(f"{name}_bar_{left[name]}")
        if name == "SinkBasin":
            ids[-1] = f"Sink_bar_{left[name]}_bar_SinkBasin"
        left[name] -= 1
    return ids


def _goal(kind: str, thing: str, target: str) -> str:
    variables, needs = "?o - object ?r - receptacle", f"(objectType ?o {thing}Type)"
    if kind == "look":
        variables += " ?lamp - object ?a - agent ?l - location"
        needs += (
            " (holds ?a ?o) (objectType ?lamp DeskLampType) (toggleable ?lamp) (isToggled ?lamp)"
            " (inReceptacle ?lamp ?r) (receptacleAtLocation ?r ?l) (atLocation ?a ?l)"
        )
    else:
        needs += f" (receptacleType ?r {target}Type) (inReceptacle ?o ?r)"
    if kind in TREATMENTS:
        needs += f" ({kind}able ?o) ({TREATMENTS[kind]} ?o)"
    if kind == "two":
        variables += " ?p - object"
        needs += f" (objectType ?p {thing}Type) (inReceptacle ?p ?r) (not (= ?o ?p))"
    return f"(exists ({variables})\n  (and {needs}))"


def sample(rng: Random, kind: str) -> str:
    thing = rng.choice([name for name in HOMES if name != "Pen" or kind not in TREATMENTS])
    target = rng.choice(HOMES[thing])
    lying = [("DeskLamp", PLACES.index("Desk"))]
    for name, homes in HOMES.items():
        free = [i for i, p in enumerate(PLACES) if p in homes and (name, p) != (thing, target)]
        lying += [(name, rng.choice(free)) for _ in range(2)]
    return write_problem(kind, thing, target, lying)


EXAMPLE = write_problem(
    "clean", "Mug", "Desk", [("Plate", 0), ("Mug", 1), ("Pen", 2), ("Apple", 5)]
)
