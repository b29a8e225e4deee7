"""Applies a branch's changes to a live search, as one step."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from engine.core.model import models_label
from engine.core.node import Node
from engine.core.search import Search
from engine.core.settings import PROMPTING, read_values
from engine.errors import BadInput
from engine.record.spec import (
    ChangeModels,
    ChangeSettings,
    Force,
    Prune,
    SetValue,
    TimedEdit,
)
from engine.record.steps import Step
from engine.sentences.steps import Say
from engine.sentences.template import Phrase, Text


def intervene(
    search: Search, edits: Sequence[TimedEdit], own_edit: Callable[[Search, Any], Text]
) -> Step:
    """`own_edit` applies an edit of the method's own state, and says what it did."""
    deeds: list[Text] = []
    focus, searches = [], [search]
    while inner := searches[-1].inner:
        searches.append(inner)
    for edit in edits:
        if isinstance(edit, ChangeSettings):
            before = msgspec.structs.asdict(search.settings)
            for name, value in read_values(type(search.settings), edit.settings).items():
                old, new = ("…", "a new text") if name in PROMPTING else (before[name], value)
                deeds.append(Say.SET_SETTING(name=name, old=old, new=new))
                setattr(search.settings, name, value)
        elif isinstance(edit, ChangeModels):
            search.draft.models = edit.models
            deeds.append(Say.SET_MODELS(models=models_label(edit.models)))
        elif not isinstance(edit, SetValue | Prune | Force):
            deeds.append(own_edit(search, edit))
        elif 0 <= edit.node < len(search.draft.nodes):
            focus.append(node := search.draft.nodes[edit.node])
            if not (owner := next((each for each in searches if each.holds(node)), None)):
                raise BadInput(
                    f"Node {node.id} belongs to a nested search that has ended by step "
                    f"{edit.after}. Branch at an earlier step."
                )
            deeds.append(_edit_node(owner, node, edit))
        else:
            raise BadInput(f"Node {edit.node} does not exist at step {edit.after}. Choose another.")
    for each in searches:
        each.revision += 1
    return search.step("intervene", focus, Say.YOU(deeds=deeds))


def _edit_node(search: Search, node: Node, edit: SetValue | Prune | Force) -> Phrase:
    name, old = search.name(node), node.value
    if isinstance(edit, SetValue):
        node.pinned = False
        search.update(node, value=edit.value)
        node.pinned, pruned, valued = True, node.status == "pruned", old is not None
        return Say.SET_VALUE(node=name, value=edit.value, valued=valued, old=old, pruned=pruned)
    if isinstance(edit, Prune):
        node.banned = True
        below = [other for other in node.subtree() if other.status != "discarded"]
        for other in below:
            search.update(other, status="pruned")
        search.forced = [other for other in search.forced if other.status != "pruned"]
        return Say.SET_PRUNED(node=name, below=max(len(below) - 1, 0))
    node.banned = False
    if node.status == "pruned":
        search.update(node, status="open")
    if node not in search.forced:
        search.forced.append(node)
    return Say.SET_FORCED(node=name)
