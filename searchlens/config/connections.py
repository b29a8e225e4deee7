"""Named connections: a base URL and a model's name, kept beside the database. Never a key."""

from pathlib import Path

import msgspec
from filelock import FileLock

from engine.errors import BadInput
from engine.models.openai.client import check_base_url
from engine.text import clipped, storable
from searchlens.config.sharing import is_shared, refuse_if_shared
from storage.database import Database

MAX_NAME = 60


class Connection(msgspec.Struct, frozen=True):
    base_url: str
    model: str


def _file(database: Database) -> Path:
    return database.path.with_name(database.path.name + ".connections.json")


def saved_connections(database: Database) -> dict[str, Connection]:
    if is_shared():
        return {}
    try:
        return msgspec.json.decode(_file(database).read_bytes(), type=dict[str, Connection])
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        raise BadInput(f"Cannot read {_file(database)}: {error}. Correct or delete it.") from None


def save_connection(database: Database, name: str, base_url: str, model: str) -> None:
    """It replaces one of the same name."""
    if not (name := clipped(storable(name), MAX_NAME)):
        raise BadInput("A connection needs a name. Type one.")
    _change(database, name, Connection(check_base_url(base_url), storable(model).strip()))


def forget_connection(database: Database, name: str) -> None:
    _change(database, name, None)


def _change(database: Database, name: str, connection: Connection | None) -> None:
    refuse_if_shared("Saving connections")
    file = _file(database)
    try:
        with FileLock(file.with_suffix(".lock")):
            changed = saved_connections(database) | {name: connection}
            kept = {name: each for name, each in sorted(changed.items()) if each}
            # Renamed into place, so that no reader meets half a file.
            draft = file.with_suffix(".new")
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(kept)))
            draft.replace(file)
    except OSError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}. Make it writable.") from None
