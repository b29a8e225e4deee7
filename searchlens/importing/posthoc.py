"""Posthoc search traces, of any version. Their drawing keys hold code, and are never read."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from engine.text import clipped
from searchlens.importing.documents import Document, Place
from searchlens.importing.forest import parents_first
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log, finished_log
from searchlens.importing.subject import Given, Subject
from searchlens.importing.tree_builder import Recording
from searchlens.importing.values import key_of, readable_fields

EVENT_LISTS = ("events", "eventList")
OTHER_NAMES = {
    "start": "source",
    "goal": "destination",
    **dict.fromkeys(["generate", "open", "opening"], "generating"),
    "expand": "expanding",
    "update": "updating",
    "close": "closing",
    **dict.fromkeys(["finish", "solution"], "end"),
}


class Event(NamedTuple):
    kind: str
    key: str | None
    parent: str | None
    raw: dict[str, Any]
    place: Place

    @property
    def only_marks(self) -> bool:
        """Whether it names a node without saying that the search has reached it."""
        return self.key is None or (self.kind in ("destination", "end") and self.parent is None)


def is_posthoc(value: Any) -> bool:
    """`value` is the list of a file's documents."""
    return any(_event_lists(value))


def _event_lists(parts: list[Any]) -> Iterator[tuple[Place, Any]]:
    versioned = bool(parts) and isinstance(parts[0], dict) and "version" in parts[0]
    for index, part in enumerate(parts):
        # Version 2 gives the events a document of their own.
        if versioned and isinstance(part, list):
            yield [index], part
        elif isinstance(part, dict) and (names := [name for name in EVENT_LISTS if name in part]):
            yield [index, names[0]], part[names[0]] or []


def read_posthoc(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    subject, events = Subject(given), list(_events(document, allowance))
    latest: dict[str, str | None] = {e.key: None for e in events if e.key and not e.only_marks}
    if not latest:
        raise document.fault([], "no event names a node. Give the events an id.")
    allowance.expect("nodes", len(latest))
    first: dict[str, str] = {}
    last_moved: dict[str, int] = {}
    for number, event in enumerate(events):
        if event.key in latest and event.parent in latest and event.parent != latest[event.key]:
            first.setdefault(event.key, event.parent)
            latest[event.key], last_moved[event.key] = event.parent, number
    order = parents_first(
        latest,
        lambda cycle, said: document.fault(events[max(last_moved[k] for k in cycle)].place, said),
    )
    replay = _Replay(subject.recording(allowance), first, set(latest))
    replay.costs = any("f" in e.raw for e in events) or not any("value" in e.raw for e in events)
    for event in events:
        replay.take(event)
    replay.settle({key: latest[key] for key in order})
    missed = sorted(replay.destinations - replay.nodes.keys())
    remark = f"The destination {clipped(missed[0], 30)} was never reached." if missed else ""
    about = ("a Posthoc trace", "Posthoc trace", (), remark)
    shown: dict[str, Any] = {
        "lower_is_better": replay.costs,
        "value_name": "f" if replay.costs else "value",
    }
    return [finished_log(document.name, subject, replay.recording, *about, **shown)]


def _events(document: Document, allowance: Allowance) -> Iterator[Event]:
    for where, listed in _event_lists(document.value):
        if not isinstance(listed, list):
            raise document.fault(where, "the events are not a list. Make them one.")
        allowance.spend("events", len(listed))
        for position, raw in enumerate(listed):
            place: Place = [*where, position]
            if not isinstance(raw, dict):
                problem = "this is not an event, so the file may be cut off. An event is a mapping."
                raise document.fault(place, problem)
            kind = str(raw.get("type") or "").strip().lower()
            kind = OTHER_NAMES.get(kind, kind)
            key, parent = key_of(raw.get("id")), key_of(raw.get("pId"))
            if parent == "null" or (kind == "source" and parent == key):
                parent = None
            yield Event(kind, key, parent, raw, place)


class _Replay:
    """Joins the events that follow one another and are of a kind into one step."""

    def __init__(self, recording: Recording, first_parents: dict[str, str], keys: set[str]) -> None:
        self.recording, self._first_parents, self._keys = recording, first_parents, keys
        self.nodes: dict[str, int] = {}
        self.destinations: set[str] = set()
        self._ends: set[str] = set()
        self.costs = True
        # The step in the making: what it does, under which parent, and to which nodes.
        self._doing: tuple[str, int | None] = ("", None)
        self._touched: dict[int, None] = {}
        self._since_cut: list[int] = []

    def take(self, event: Event) -> None:
        if event.kind == "destination" and event.key:
            self.destinations.add(event.key)
        if event.key and not event.only_marks:
            self._apply(event.key, event)
        if event.kind == "end":
            self._ends.add(event.key or "")

    def _apply(self, key: str, event: Event) -> None:
        recording, fields = self.recording, self._fields(event.raw)
        parent = self._reach(event.parent) if event.parent in self._keys else None
        if (node := self.nodes.get(key)) is None:
            node = self._add(key, parent, fields)
        elif parent not in (None, recording.nodes[node]["parent"]):
            self._begin("expand", parent)
            # A change that would close a cycle for a while is left to `settle`.
            if recording.move(node, parent):
                self._touched[node] = None
        status = fields.pop("status")
        if event.kind == "expanding":
            self._begin("", None)
            recording.round += 1
            recording.update(node, **fields)
            recording.expand(node)
            recording.step("select", [node], f"Selected {recording.name(node)}.")
        elif event.kind == "closing":
            recording.update(node, **fields, status=status)
            recording.expand(node)
        elif recording.changes(node, fields | {"status": status}):
            if self._doing[0] != "start" or event.kind == "updating":
                self._begin("prune" if status == "pruned" else "evaluate", None)
            recording.update(node, **fields, status=status)
            self._touched[node] = None
        if key in self.destinations and event.kind in ("expanding", "closing"):
            recording.update(node, status="goal")

    def _fields(self, raw: dict[str, Any]) -> dict[str, Any]:
        # The oldest version keeps coordinates apart.
        held = raw["variables"] | raw if isinstance(raw.get("variables"), dict) else raw
        x, y = key_of(held.get("x")), key_of(held.get("y"))
        state = held.get("state") or (x and y and f"({x}, {y})") or held.get("label") or None
        same = {name: held.get(name) for name in ("action", "g", "h", "reward", "visits", "status")}
        return readable_fields(
            same | {"state": state, "value": held.get("f" if self.costs else "value")}
        )

    def _reach(self, key: str) -> int:
        """The node, made ahead of its own event if a child's comes first."""
        way: dict[str, None] = {}
        above: str | None = key
        while above is not None and above not in self.nodes and above not in way:
            way[above] = None
            above = self._first_parents.get(above)
        parent = None if above is None else self.nodes.get(above)
        for each in reversed(way):
            parent = self._add(each, parent, {})
        return self.nodes[key]

    def _add(self, key: str, parent: int | None, fields: dict[str, Any]) -> int:
        self._begin("start" if parent is None else "expand", parent)
        named = fields.get("state") or fields.get("action")
        fields = fields if named else fields | readable_fields({"state": key})
        node = self.nodes[key] = self.recording.add(parent, **fields)
        self._touched[node] = None
        self._since_cut.append(node)
        return node

    def _begin(self, phase: str, parent: int | None) -> None:
        if (phase, parent) == self._doing:
            return
        recording, (was, above), nodes = self.recording, self._doing, list(self._touched)
        self._doing, self._touched = (phase, parent), {}
        if not nodes:
            return
        if above is not None:
            recording.expanded([above], nodes)
        elif was == "start":
            recording.started(nodes)
        elif was == "prune":
            kept = [n for n in self._since_cut if recording.nodes[n]["status"] == "open"]
            recording.cut(nodes, kept, self.costs)
            self._since_cut = []
        else:
            recording.valued(nodes)

    def settle(self, parents: dict[str, str | None]) -> None:
        """Gives each node its latest parent, from the top down, and marks the goals."""
        for key, parent in parents.items():
            node = self.nodes[key]
            if parent is not None and self.recording.nodes[node]["parent"] != self.nodes[parent]:
                self._begin("expand", self.nodes[parent])
                self.recording.move(node, self.nodes[parent])
                self._touched[node] = None
        self._begin("", None)
        goals = (self.destinations or self._ends) if self._ends else set()
        for key in sorted(goals & self.nodes.keys()):
            self.recording.update(self.nodes[key], status="goal")
