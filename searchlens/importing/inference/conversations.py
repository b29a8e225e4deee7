"""Finds the earlier call whose conversation a request goes on with."""

from itertools import groupby
from typing import NamedTuple

from searchlens.dialects import Dialogue
from searchlens.dialects.messages import Turn
from searchlens.importing.inference.groups import Group


class Link(NamedTuple):
    # None if that call is left out of the tree.
    node: int | None
    group: Group


def _merged(turns: list[Turn]) -> list[Turn]:
    """Some APIs send one reply back as several messages."""
    return [
        Turn(role, "\n".join(turn.text for turn in own))
        for role, own in groupby(turns, lambda turn: turn.role)
    ]


def _after(history: int, turn: Turn) -> int:
    return hash((history, turn.role, *turn.text.split()))


class Conversations:
    def __init__(self) -> None:
        self._links: dict[int | str, Link] = {}

    def continued(self, dialogue: Dialogue) -> tuple[Link | None, str, int]:
        """The reply that it extends, what has been said since, and a hash of all its messages."""
        turns, history = _merged(dialogue.turns), hash(dialogue.follows)
        link, since = self._links.get(dialogue.follows), 0
        for number, turn in enumerate(turns, 1):
            # A program may tidy a reply before it sends it back.
            answered = self._links.get(history) if turn.role == "assistant" else None
            history = _after(history, turn)
            if found := turn.role == "assistant" and self._links.get(history, answered):
                link, since = found, number
        return link, "\n".join(turn.text for turn in turns[since:]), history

    def same_reply(self, history: int, reply: str) -> Link | None:
        return self._links.get(_after(history, Turn("assistant", reply)))

    def note(self, dialogue: Dialogue, history: int, reply: str, link: Link) -> None:
        self._links.setdefault(history, link)
        self._links[_after(history, Turn("assistant", reply))] = link
        if dialogue.id:
            self._links.setdefault(dialogue.id, link)
