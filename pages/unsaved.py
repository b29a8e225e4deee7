"""Edits that are in no run yet. Streamlit's session forgets them on a reload, so they are here."""

import threading
from typing import Any

from pages.shared import database
from storage.database import Database

MAX_KEPT = 200

# Each visitor's, the one last changed at the end.
_edits: dict[Database, dict[str, Any]] = {}
_keeping = threading.Lock()


def recall(key: str, default: Any = None) -> Any:
    return _edits.get(database(), {}).get(key, default)


def remember(key: str, value: Any) -> None:
    """None forgets it."""
    with _keeping:
        kept = _edits.setdefault(database(), {})
        kept.pop(key, None)
        if value is not None:
            kept[key] = value
        for old in list(kept)[:-MAX_KEPT]:
            del kept[old]
