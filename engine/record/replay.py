"""Folds recorded changes into the tree as it stood. Needs no model and no algorithm."""

from collections.abc import Iterable
from typing import Any

from msgspec import UNSET, Struct, defstruct

from engine.record.steps import Change, Patch

Tree = dict[int, dict[str, Any]]

# The browser's twin is viz/player/core/timeline.js; tests/data/fold_vectors.json checks both.
BLANK_NODE: dict[str, Any] = {
    "parent": None,
    "action": None,
    "state": None,
    "depth": 0,
    "status": "open",
    "value": None,
    "visits": 0,
    "g": None,
    "h": None,
    "reward": None,
    "unparsed": False,
    "imagined": False,
    "place": None,
    "sources": None,
    "fields": None,
}
PATCHED = [field for field in Patch.__struct_fields__ if field != "id"]
# Read and written like a copy of `BLANK_NODE`, in under a third of the memory.
CompactNode: Any = defstruct(
    "CompactNode",
    [(name, Any, blank) for name, blank in BLANK_NODE.items()],
    namespace={"__getitem__": Struct.__getattribute__, "__setitem__": Struct.__setattr__},
    gc=False,
)


def fold(changes: Iterable[Change], onto: Tree | None = None) -> Tree:
    tree = {} if onto is None else onto
    for change in changes:
        for patch in change.patches:
            if patch.id not in tree:
                tree[patch.id] = {"id": patch.id, **BLANK_NODE}
            node = tree[patch.id]
            for field in PATCHED:
                if (value := getattr(patch, field)) is not UNSET:
                    node[field] = value
            if patch.id in change.fields:
                node["fields"] = change.fields[patch.id]
    return tree


def node_label(node: dict[str, Any], field: str) -> str:
    """`field` is the run's `Display.label`."""
    return str(node[field] or node["action"] or "start")


def in_rollout(node: dict[str, Any]) -> bool:
    return node["status"] in ("rollout", "discarded")
