"""Keeps Python's cycle collector from walking a growing tree again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_BETWEEN_COLLECTIONS = 100_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """A search keeps nearly all that it allocates, yet collecting took a quarter of its time."""
    before = gc.get_threshold()
    # Turned off by the user, or raised by another search, which will also put it back.
    if not 0 < before[0] < OBJECTS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
