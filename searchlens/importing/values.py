"""Turns whatever a log holds into the texts and numbers of a node."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from engine.errors import unknown
from engine.text import clipped, storable
from searchlens.importing.limits import MAX_TEXT

STATUSES = ("open", "expanded", "pruned", "dead", "goal", "answered", "rejected")
OTHER_NAMES = {
    **dict.fromkeys(["frontier", "generated", "new", "pending", "active", "kept"], "open"),
    **dict.fromkeys(["closed", "visited", "explored"], "expanded"),
    **dict.fromkeys(["dropped", "cut", "discarded"], "pruned"),
    **dict.fromkeys(["dead end", "dead_end", "failed", "invalid"], "dead"),
    **dict.fromkeys(["solved", "solution", "success"], "goal"),
    "terminal": "answered",
    "rollout": "pruned",
}
NO_NUMBER = {"", "null", "none", "na", "n/a", "#n/a", "-", "~"}


def text_of(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    text = storable(str(value)).replace("\0", "\ufffd")
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"


def key_of(value: Any) -> str | None:
    """An id as text, so that 7, 7.0 and "7" are one node. None if there is none."""
    if isinstance(value, float) and (value.is_integer() or math.isnan(value)):
        value = None if math.isnan(value) else int(value)
    return None if value is None else storable(str(value)).strip() or None


def number_of(value: Any) -> float | None:
    """Raises ValueError for what is neither a number nor a way to say that there is none."""
    if isinstance(value, str):
        text = value.strip().lower().replace("−", "-").replace("∞", "inf")
        # YAML writes .inf and .nan.
        value = None if text in NO_NUMBER else text.replace(".inf", "inf").replace(".nan", "nan")
    if value is None:
        return None
    try:
        figure = float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"'{clipped(text_of(value) or '', 30)}' is not a number") from None
    # One NaN, so that a trip through JSON keeps the digest.
    return math.nan if math.isnan(figure) else figure


def visits_of(value: Any) -> int | None:
    figure = number_of(value)
    if figure is None or math.isnan(figure):
        return None
    if not (0 <= figure < 2**53 and figure.is_integer()):
        raise ValueError(f"{figure:g} is not a count")
    return int(figure)


def status_of(value: Any) -> str | None:
    name = (text_of(value) or "").strip().lower()
    if name and name not in STATUSES and name not in OTHER_NAMES:
        raise ValueError(str(unknown("status", name, STATUSES)).rstrip("."))
    return OTHER_NAMES.get(name, name) or None


FIELD_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["state", "action"], text_of),
    **dict.fromkeys(["value", "g", "h", "reward"], number_of),
    "visits": visits_of,
    "status": status_of,
}


def readable_fields(given: dict[str, Any]) -> dict[str, Any]:
    """For formats whose keys are free, and so may mean something else: those become None."""
    fields = dict.fromkeys(given)
    for name, value in given.items():
        if value is not None:
            with suppress(ValueError):
                fields[name] = FIELD_READERS[name](value)
    return fields
