"""Edits that are in no run yet. Streamlit's session forgets them on a reload, so they are here."""

import threading
from typing import Any, Generic, TypeVar

from pages.server.state import database
from storage.database import Database

MAX_KEPT = 200
Value = TypeVar("Value")


class Kept(Generic[Value]):
    """Each visitor's latest values, the one last changed at the end."""

    def __init__(self, limit: int) -> None:
        self._limit, self._keeping = limit, threading.Lock()
        self._values: dict[Database, dict[str, Value]] = {}

    def mine(self) -> dict[str, Value]:
        return self._values.get(database(), {})

    def put(self, key: str, value: Value | None) -> None:
        """None forgets it."""
        with self._keeping:
            kept = self._values.setdefault(database(), {})
            kept.pop(key, None)
            if value is not None:
                kept[key] = value
            for old in list(kept)[: -self._limit]:
                del kept[old]


_edits = Kept[Any](MAX_KEPT)
remember = _edits.put


def recall(key: str, default: Any = None) -> Any:
    return _edits.mine().get(key, default)
