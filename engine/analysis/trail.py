"""The line of nodes that led to a run's answer, and what to call each of its steps."""

from engine.analysis.story import Story
from engine.record.replay import in_rollout
from engine.record.spec import Trait


def end_of(story: Story) -> int:
    """The node that it gave as its answer; or else the best of the deepest."""
    for node in [] if story.finish is None else story.steps[story.finish].change.focus[:1]:
        return node
    own = (node for node in story.tree.values() if not in_rollout(node))
    return int(min(own, key=lambda node: (-node["depth"], story.rank(node["value"])))["id"])


def trail_of(story: Story) -> list[int]:
    """From the root."""
    return story.path(end_of(story))


def written_up_to(story: Story, node: int) -> list[int]:
    """What a model had before it once it had written this node. Thoughts given up stay in view."""
    return list(range(node + 1)) if Trait.THINKING in story.traits else story.path(node)


def text_of(story: Story, node: int) -> str:
    return str(story.tree[node]["action"] or story.tree[node]["state"] or "")


def noun_of(story: Story) -> str:
    """A run's own steps are something else, unless it was imported as a chain."""
    if Trait.THINKING in story.traits:
        return "thought"
    if story.display.origin and story.writes_whole_plans:
        return "step"
    return "reasoning step" if story.display.answers or story.display.origin else "move"


def place_of(story: Story, node: int) -> str:
    return f"{noun_of(story)} {len(written_up_to(story, node)) - 1}" if node else "the start"
