"""The tree logs of LLM Reasoners: whole trees, one after each iteration or one in all."""

import re
from collections import defaultdict
from typing import Any

from msgspec import Struct

from engine.text import clipped
from searchlens.importing.documents import Document
from searchlens.importing.forest import parents_first
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log, finished_log
from searchlens.importing.subject import Given, Subject
from searchlens.importing.tree_builder import Recording
from searchlens.importing.values import readable_fields, text_of

# Base64 of a PNG, a JPEG or a GIF.
IMAGE = re.compile(r"data:image/|(?:iVBORw0KGgo|/9j/|R0lGOD)[\w+/=]{40}")


class Node(Struct):
    id: int | str
    data: Any = None
    selected_edge: int | str | None = None


class Edge(Struct):
    id: int | str
    source: int | str
    target: int | str
    data: Any = None


class Snapshot(Struct):
    nodes: dict[str, Node]
    edges: dict[str, Edge] = {}


def is_reasoners(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("logs"), list)


def read_reasoners(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    subject = Subject(given)
    recording = subject.recording(allowance)
    nodes: dict[str, int] = {}
    snapshots = len(document.value["logs"])
    allowance.spend("events", snapshots)
    for index in range(snapshots):
        snapshot = document.read(["logs", index], Snapshot, "a snapshot of LLM Reasoners")
        allowance.expect("nodes", len(snapshot.nodes) - len(nodes))
        recording.round = index + 1 if snapshots > 1 else 0
        if snapshot.nodes:
            _replay(recording, nodes, snapshot, _parents(document, index, snapshot))
    if not nodes:
        raise document.fault(["logs"], "the log holds no nodes. Write it from a finished search.")
    about = (
        "an LLM Reasoners log",
        "LLM Reasoners",
        ["the order of events"] if snapshots == 1 else [],
    )
    shown: dict[str, Any] = {"round_name": "iteration", "round_phase": "select"}
    # Its states are often long, and its actions short.
    shown["label"] = "action" if recording.has("action") else "state"
    return [finished_log(document.name, subject, recording, *about, **shown)]


def _parents(document: Document, index: int, snapshot: Snapshot) -> dict[str, str | None]:
    """Parents come first."""
    parents: dict[str, str | None] = {str(node.id): None for node in snapshot.nodes.values()}
    edge_into: dict[str, list[str | int]] = {}
    for name, edge in snapshot.edges.items():
        source, target = str(edge.source), str(edge.target)
        place: list[str | int] = ["logs", index, "edges", name]
        if missing := [key for key in (source, target) if key not in parents]:
            problem = f"this edge names node {clipped(missing[0], 30)}, which its snapshot lacks."
            raise document.fault(place, f"{problem} Write the log again.")
        if parents[target] not in (None, source):
            problem = f"node {clipped(target, 30)} has two parents, so there is a cycle or a merge."
            raise document.fault(place, f"{problem} A snapshot must be a tree.")
        parents[target], edge_into[target] = source, place
    order = parents_first(parents, lambda cycle, said: document.fault(edge_into[cycle[0]], said))
    return {key: parents[key] for key in order}


def _replay(
    recording: Recording, nodes: dict[str, int], snapshot: Snapshot, parents: dict[str, str | None]
) -> None:
    """The steps that take the tree so far to this snapshot."""
    edges = {str(edge.target): edge.data for edge in snapshot.edges.values()}
    fields = {str(n.id): _fields(n.data, edges.get(str(n.id))) for n in snapshot.nodes.values()}
    known = [key for key in parents if key in nodes]
    families: dict[str | None, list[str]] = defaultdict(list)
    for key, parent in parents.items():
        if key not in nodes:
            families[parent].append(key)
    for key in known:
        recording.update(nodes[key], state=fields[key]["state"])
    roots = families.pop(None, [])
    nodes |= {key: recording.add(None, **fields[key]) for key in roots}
    if not recording.steps:
        recording.started([nodes[key] for key in roots])
    for parent, family in families.items():
        above = nodes[str(parent)]
        nodes |= {key: recording.add(above, **fields[key]) for key in family}
        recording.expanded([above], [nodes[key] for key in family])
    for key in known:
        if (parent := parents[key]) is not None:
            recording.move(nodes[key], nodes[parent])
    if changed := [nodes[key] for key in known if recording.update(nodes[key], **fields[key])]:
        recording.valued(changed, "backup")
    end = nodes[_selected_end(snapshot, next(iter(parents)))]
    recording.step("select", [end], f"The selected edges lead to {recording.name(end)}.")


def _selected_end(snapshot: Snapshot, key: str) -> str:
    chosen = {str(node.id): str(node.selected_edge) for node in snapshot.nodes.values()}
    targets = {(str(e.source), str(e.id)): str(e.target) for e in snapshot.edges.values()}
    while (key, chosen[key]) in targets:
        key = targets[key, chosen[key]]
    return key


def _fields(node: Any, edge: Any) -> dict[str, Any]:
    """Both are free-form, so whatever cannot be read is passed over."""
    edge = edge if isinstance(edge, dict) else {}
    held = node if isinstance(node, dict) else {"state": node}
    both = held | edge
    return readable_fields(
        {
            "state": _state(held),
            "action": both.get("action", both.get("last_action")),
            "value": both.get("Q", edge.get("reward")),
            "reward": edge.get("reward"),
            "visits": both.get("visits", both.get("N")),
        }
    )


def _state(data: dict[str, Any]) -> str | None:
    parts = {
        name: "[image]" if isinstance(part, str) and IMAGE.match(part) else text_of(part) or ""
        for name, part in data.items()
    }
    if len(parts) == 1 or all(name.isdigit() for name in parts):
        return "\n".join(parts.values()) or None
    return "\n".join(f"{name}: {part}" for name, part in parts.items())
