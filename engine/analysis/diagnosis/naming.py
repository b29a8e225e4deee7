"""How a diagnosis names nodes, and quotes two texts that may differ only late."""

from engine.analysis.ground_truth import DEAD_END, IMPOSSIBLE, TOLERANCE, Truth
from engine.analysis.story import Story
from engine.record.replay import node_label
from engine.text import clipped

WIDTH, LEAD = 90, 30


def name_of(story: Story, node: int) -> str:
    """With its id, as two nodes can have one label."""
    if not node:
        return "the start"
    return f"“{clipped(node_label(story.tree[node], story.display.label), 60)}” (node {node})"


def sentence(text: str) -> str:
    return text if text.startswith("http") else text[:1].upper() + text[1:]


def where_they_differ(one: str, other: str) -> list[str]:
    """Each text, from a little before their first difference."""
    texts = [" ".join(text.split()) for text in (one, other)]
    pairs = enumerate(zip(*texts, strict=False))
    shared = next((at for at, (a, b) in pairs if a != b), min(map(len, texts)))
    if shared < WIDTH - LEAD or max(map(len, texts)) <= WIDTH:
        return [clipped(text, WIDTH) for text in texts]
    start = texts[0].rfind(" ", shared - 2 * LEAD, shared - LEAD) + 1 or shared - LEAD
    return [f"…{clipped(text[start:], WIDTH)}" for text in texts]


def flaw_of(truth: Truth, rival: int, node: int) -> str:
    """What makes a rival worse than a good node; empty if nothing is known to."""
    fact = truth.fact(rival)
    if fact.mark == IMPOSSIBLE:
        return "an impossible state"
    if fact.mark == DEAD_END and truth.story.tree[rival]["status"] == "rejected":
        return "a wrong answer"
    if fact.mark == DEAD_END:
        return "a dead end" if truth.is_exact else "not on the known solution's path"
    if fact.mark is None:
        return "" if truth.knows_distances else "not known to be good"
    if truth.knows_distances and fact.to_go > truth.fact(node).to_go + TOLERANCE:
        return "further from the goal"
    return "" if truth.is_good(rival) else "too deep to reach the goal within the depth limit"
