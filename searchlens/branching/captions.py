"""A branch's name, made from its edits."""

from engine.core.model import models_label
from engine.core.settings import PROMPTING
from engine.record.replay import Tree, node_label
from engine.record.spec import (
    AnyIntervention,
    ChangeModels,
    ChangeSettings,
    EditPrompt,
    EditReply,
    Force,
    ForceCheck,
    MoveThing,
    Prefix,
    Prune,
    Redraw,
    SetBelief,
    SetHypotheses,
    SetValue,
)
from engine.text import number


def caption_of(edit: AnyIntervention, tree: Tree, label: str) -> str:
    def name(node: int) -> str:
        return f"“{node_label(tree[node], label)}”"

    match edit:
        case SetValue():
            return f"{name(edit.node)} = {number(edit.value)}"
        case Prune():
            return f"{name(edit.node)} pruned"
        case Force():
            return f"{name(edit.node)} forced"
        case EditPrompt():
            return f"prompt {edit.call} edited"
        case EditReply():
            return f"reply {edit.call} edited"
        case ChangeSettings():
            return ", ".join(
                f"{name} changed" if name in PROMPTING else f"{name} = {value}"
                for name, value in edit.settings.items()
            )
        case ChangeModels():
            return models_label(edit.models)
        case Redraw():
            return f"draw {edit.number}"
        case Prefix():
            return f"from step {len(edit.steps)}"
        case SetBelief():
            kind = max(edit.distribution, key=edit.distribution.__getitem__)
            return f"belief: {kind} {edit.distribution[kind]:.0%}"
        case SetHypotheses():
            return "hypotheses edited"
        case ForceCheck():
            return f"{edit.place} checked"
        case MoveThing():
            return f"{edit.thing} moved to {edit.place}"
