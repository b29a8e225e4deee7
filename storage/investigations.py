"""What rollouts and judges have found about a run."""

from sqlalchemy import insert, select

from engine.errors import BadInput
from engine.record.investigation import Investigation
from engine.strict_json import dumps, loads
from storage.database import Database
from storage.runs import READ_ONLY, RunInfo
from storage.schema import investigations


def read_investigation(database: Database, run: RunInfo) -> Investigation:
    """An empty one, if there is none of the run as it now stands."""
    query = select(investigations.c.data).where(investigations.c.run_id == run.id)
    with database.reading() as connection:
        text = connection.scalar(query)
    found: Investigation | None = loads(text, Investigation) if text else None
    return found if found and found.digest == run.digest else Investigation(run.digest)


def save_investigation(database: Database, run: RunInfo, found: Investigation) -> None:
    if run.owner != database.owner:
        raise BadInput(READ_ONLY)
    with database.writing() as connection:
        row = {"run_id": run.id, "data": dumps(found)}
        connection.execute(insert(investigations).prefix_with("OR REPLACE"), row)
