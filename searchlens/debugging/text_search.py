"""Searches a run's states, prompts and replies for a text."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from engine.analysis.story import Story
from engine.errors import BadInput
from engine.text import clipped

MAX_MATCHES, MAX_CHARACTERS, CONTEXT = 500, 1000, 10
PLACES = ("state", "reply", "prompt")


def find_text(story: Story, text: str) -> list[dict[str, Any]]:
    """At most `MAX_MATCHES` in each place. Case and the width of spaces do not matter."""
    if not text.strip() or len(text) > MAX_CHARACTERS:
        raise BadInput(f"Give 1 to {MAX_CHARACTERS:,} characters to look for.")
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    return [m for place in PLACES for m in islice(_matches(story, place, pattern), MAX_MATCHES)]


def _matches(story: Story, place: str, pattern: re.Pattern[str]) -> Iterator[dict[str, Any]]:
    for step, node, call, text in _texts(story, place):
        if found := pattern.search(text):
            start = max(found.start() - CONTEXT, 0)
            excerpt = ("…" if start else "") + clipped(text[start : found.end() + 200], 120)
            ids = {"node": node, "call": call}
            yield {"in": place, "step": step, "excerpt": excerpt} | {
                name: None if id is None else str(id) for name, id in ids.items()
            }


def _texts(story: Story, place: str) -> Iterator[tuple[int, int | None, int | None, str]]:
    if place == "state":
        for id, node in story.tree.items():
            yield (
                story.arrival(id),
                id,
                None,
                " → ".join(filter(None, [node["action"], node["state"]])),
            )
    else:
        for call in story.calls.values():
            reply = "\n".join(filter(None, [call.reply.reasoning, call.reply.text]))
            step = min(call.step, len(story.steps) - 1)
            yield step, call.node, call.id, reply if place == "reply" else call.prompt
