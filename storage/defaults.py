"""The prompt templates and defaults that runs carry. Most runs share theirs, which is kept once."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache

from sqlalchemy import Connection, delete, exists, insert, select

from engine.record.spec import Defaults
from engine.strict_json import dumps, loads
from storage.schema import defaults, runs


def store_defaults(connection: Connection, carried: Defaults | None) -> str | None:
    """The hash under which they are stored."""
    if carried is None:
        return None
    text = dumps(carried)
    digest = hashlib.sha256(text.encode()).hexdigest()[:32]
    connection.execute(insert(defaults).prefix_with("OR IGNORE").values(hash=digest, text=text))
    return digest


def read_defaults(connection: Connection, hashes: Iterable[str | None]) -> dict[str, Defaults]:
    rows = connection.execute(select(defaults).where(defaults.c.hash.in_(set(hashes) - {None})))
    return {row.hash: _decoded(row.text) for row in rows}


@lru_cache(maxsize=32)
def _decoded(text: str) -> Defaults:
    """A sweep holds thousands of runs at once, which can share one copy."""
    return loads(text, Defaults)


def drop_unused_defaults(connection: Connection, digest: str | None) -> None:
    used = exists().where(runs.c.defaults == defaults.c.hash)
    connection.execute(delete(defaults).where(defaults.c.hash == digest, ~used))
