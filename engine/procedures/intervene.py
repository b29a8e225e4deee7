"""Applies a branch's changes to a live search, as one step."""

from collections.abc import Sequence

from engine.errors import BadInput
from engine.models.base import models_label
from engine.node import Node
from engine.procedures.believe import edit_belief
from engine.record import Step
from engine.search import Search
from engine.settings import read_values
from engine.spec import BeliefEdit, ChangeModels, ChangeSettings, Force, Prune, SetValue, TimedEdit
from engine.text import count, number


def intervene(search: Search, edits: Sequence[TimedEdit]) -> Step:
    deeds, focus = [], []
    for edit in edits:
        if isinstance(edit, ChangeSettings):
            for name, value in read_values(type(search.settings), edit.settings).items():
                deeds.append(f"changed {name} from {getattr(search.settings, name)} to {value}")
                setattr(search.settings, name, value)
        elif isinstance(edit, ChangeModels):
            search.models = edit.models
            deeds.append(f"changed the model to {models_label(edit.models)}")
        elif isinstance(edit, BeliefEdit):
            deeds.append(edit_belief(search, edit))
        elif 0 <= edit.node < len(search.nodes):
            focus.append(search.nodes[edit.node])
            deeds.append(_edit_node(search, focus[-1], edit))
        else:
            raise BadInput(f"Node {edit.node} does not exist at step {edit.after}. Choose another.")
    search.revision += 1
    return search.step("intervene", focus, f"You {', and '.join(deeds)}.")


def _edit_node(search: Search, node: Node, edit: SetValue | Prune | Force) -> str:
    name = search.name(node)
    if isinstance(edit, SetValue):
        was = "" if node.value is None else f" (it was {number(node.value)})"
        node.pinned = False
        search.update(node, value=edit.value)
        node.pinned = True
        if node.status == "pruned":
            was += "; it stays pruned unless you force it, or branch before the cut"
        return f"fixed the value of {name} at {number(edit.value)}{was}"
    if isinstance(edit, Prune):
        node.banned = True
        below = [other for other in node.subtree() if other.status != "discarded"]
        for other in below:
            search.update(other, status="pruned")
        search.forced = [other for other in search.forced if other.status != "pruned"]
        return f"pruned {name}" + (
            f" and {count(len(below) - 1, 'node')} below it" * (len(below) > 1)
        )
    node.banned = False
    if node.status == "pruned":
        search.update(node, status="open")
    if node not in search.forced:
        search.forced.append(node)
    return f"forced the search to take {name} next"
