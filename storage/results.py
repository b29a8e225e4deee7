"""Many runs' results at once, without the cost of reading each run's spec."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import bindparam, text

from storage.database import Database
from storage.runs import IDS_AT_ONCE

COLUMNS = [
    *("run_id", "name", "task", "problem", "method", "model", "simulated", "seed", "status"),
    *("gold", "predicted", "correct", "f1", "generated", "calls", "tokens", "parent"),
    "settings",
]
# `instance` tells problems apart where they have no id. `had_*` are the run's budgets.
QUERY = """
SELECT v.*, json_extract(r.grade, '$.vote') AS vote,
       json_extract(r.display, '$.caption') AS caption,
       coalesce(nullif(json_extract(r.grade, '$.problem'), ''), json_extract(r.spec, '$.input'))
           AS instance,
       json_extract(r.limits, '$.max_steps') AS had_steps,
       json_extract(r.limits, '$.max_calls') AS had_calls,
       json_extract(r.limits, '$.max_tokens') AS had_tokens
FROM results v JOIN runs r ON r.id = v.run_id WHERE r.owner IN ('', :owner)
"""


def read_results(database: Database, ids: Iterable[str] | None = None) -> dict[str, dict[str, Any]]:
    """By id. Without `ids`, those of all runs, oldest first."""
    some = text(f"{QUERY} AND v.run_id IN :ids").bindparams(bindparam("ids", expanding=True))
    wanted, owner = list(ids or []), {"owner": database.owner}
    asked = [
        (some, owner | {"ids": wanted[start : start + IDS_AT_ONCE]})
        for start in range(0, len(wanted), IDS_AT_ONCE)
    ]
    with database.reading() as connection:
        every = [(text(f"{QUERY} ORDER BY r.created_at"), owner)]
        queries: list[Any] = every if ids is None else asked
        rows = [dict(row) for query in queries for row in connection.execute(*query).mappings()]
    for row in rows:
        for name in ("simulated", "correct", "generated"):
            row[name] = None if row[name] is None else bool(row[name])
    return {row["run_id"]: row for row in rows}
