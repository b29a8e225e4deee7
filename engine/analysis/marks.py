"""The truth of a node at the steps before its wrong state arrived."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.analysis.ground_truth import IMPOSSIBLE, Truth
from engine.analysis.story import Story


class EarlyMark(NamedTuple):
    # The step that makes the node impossible, and its mark before that step.
    until: int
    mark: str | None


def early_marks(
    story: Story, marks: Sequence[str | None], truth_of: Callable[[Story], Truth]
) -> dict[int, EarlyMark]:
    """For each node that is impossible in `marks`, but was not when its move was proposed."""
    born_in: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for node, until in _impossible_from(story, marks).items():
        if story.born(node) < until:
            born_in[story.born(node)].append((node, until))
    if not born_in:
        return {}
    so_far = Story(story.display, [], [])
    truth, found = truth_of(so_far), {}
    for number, step in enumerate(story.steps[: max(born_in) + 1]):
        so_far.add(step)
        for node, until in born_in.get(number, []):
            if (mark := truth.fact(node).mark) != IMPOSSIBLE:
                found[node] = EarlyMark(until, mark)
    return found


def _impossible_from(story: Story, marks: Sequence[str | None]) -> dict[int, int]:
    """A node below an impossible one is impossible from the same step."""
    steps: dict[int, int] = {}
    below = list(story.children(None))
    while below:
        node = below.pop()
        if marks[node] == IMPOSSIBLE:
            steps[node] = steps.get(story.tree[node]["parent"], story.arrival(node))
        below += story.children(node)
    return steps
