"""Where two searches of one problem, taken in lockstep, first do different things."""

from typing import Any

from engine.analysis.story import Story


def parting(one: Story, other: Story) -> int | None:
    """A different value, or another order of the same children, is not yet a different deed."""
    last = min(len(one.steps), len(other.steps))
    differing = (step for step in range(last) if _deed(one, step) != _deed(other, step))
    return next(differing, None if len(one.steps) == len(other.steps) else last)


def _deed(story: Story, step: int) -> Any:
    def name(node: int) -> Any:
        return story.at(node, "state", step) or story.at(node, "action", step)

    change = story.steps[step].change
    touched = {
        (name(patch.id), story.at(patch.id, "status", step))
        for patch in change.patches
        if patch.status or patch.state or patch.action
    }
    return change.phase, set(map(name, change.focus)), touched
