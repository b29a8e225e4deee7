"""Opens a database file: checks that it is ours, migrates it, and hands out transactions."""

import copy
import errno
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event
from sqlalchemy.exc import DBAPIError

from engine.errors import BadInput, SearchLensError
from storage import read_only

__all__ = ["Connection", "Database", "StorageFailure"]

APPLICATION_ID = b"SLns"
MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
# What the migrations make of an empty file. Loading Alembic and running them is much slower.
NEW_DATABASE = MIGRATIONS / "new_database.sql"
BUSY_SECONDS, SHRINK_PATIENCE_MS = 120, 500
# SQLite reports a quota or a limit on file size as a failed write, not as a full disk.
NO_ROOM = {
    *("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_SHMOPEN"),
    *("SQLITE_IOERR_TRUNCATE", "ENOSPC", "EDQUOT", "EFBIG"),
}


class StorageFailure(SearchLensError):
    """The database could not be read or written."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        # The visitor who is using it. Empty for the host.
        self.owner = ""
        self.is_read_only = read_only.is_read_only(path)
        self.locks = path.with_name(path.name + ".locks")
        # The file that is opened: the same, or a private copy of a read-only one.
        self._file = path
        self._scratch: TemporaryDirectory[str] | None = None
        # Threads queue here, because SQLite's own waiting is a sleep that can starve one of them.
        self._writing = threading.Lock()
        with self.explained():
            if self.is_read_only:
                self._prepare_to_read()
            in_place = self.is_read_only and self._file == path
            self._engine = (_read_only_engine_for if in_place else _engine_for)(self._file)
            revision = self._revision()
            self.locks.mkdir(parents=True, exist_ok=True)
            if revision != REVISIONS[-1]:
                with FileLock(self.locks / "migration"):
                    self._migrate()

    def _prepare_to_read(self) -> None:
        """What has to be written goes to a temporary folder: locks, and a copy to migrate."""
        needs_copy = read_only.lacks_log_index(self.path) or self._revision() != REVISIONS[-1]
        self._scratch = TemporaryDirectory(prefix="searchlens-", ignore_cleanup_errors=True)
        self.locks = Path(self._scratch.name, self.locks.name)
        if needs_copy:
            self._file = read_only.copy_into(Path(self._scratch.name), self.path, BUSY_SECONDS)

    def for_visitor(self, owner: str) -> "Database":
        """The same file, where one sees the host's runs too, but changes only one's own."""
        view = copy.copy(self)
        view.owner = owner
        return view

    def _revision(self) -> str | None:
        """The file's format, read without changing the file. None if it is new."""
        file = self._file
        if not file.exists() or (file.is_file() and not file.stat().st_size):
            return None
        foreign = BadInput(
            f"{self.path} is not a SearchLens database, so it was left untouched. "
            "Give --db another path; to load an exported run, use `searchlens import`."
        )
        if not file.is_file():
            raise foreign
        # Only SQLite may open the file: closing it any other way drops this process's locks.
        # Reading a log that another program left needs read-only mode, or closing would merge it.
        mode = "ro" if read_only.log_of(file).exists() else "rw"
        uri = (
            read_only.uri_of(file)
            if read_only.is_read_only(file)
            else f"{file.as_uri()}?mode={mode}"
        )
        try:
            with closing(sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS)) as connection:
                connection.execute("BEGIN")
                owner = connection.execute("PRAGMA application_id").fetchone()[0]
                if not owner and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                    return None
                if owner != int.from_bytes(APPLICATION_ID):
                    raise foreign
                revision: str = connection.execute("SELECT * FROM alembic_version").fetchone()[0]
        except sqlite3.DatabaseError as error:
            raise foreign if error.sqlite_errorname == "SQLITE_NOTADB" else error from None
        if revision not in REVISIONS:
            raise BadInput(
                f"{self.path} is from a newer SearchLens (format {revision}; this one reads up to "
                f"{REVISIONS[-1]}), so it was left untouched. Upgrade SearchLens to open it."
            )
        return revision

    def _migrate(self) -> None:
        if (revision := self._revision()) == REVISIONS[-1]:
            return
        with self.reading() as connection:
            # This takes effect only in a new file. `shrink` converts an older one.
            connection.exec_driver_sql("PRAGMA auto_vacuum = FULL")
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self._transaction() as connection:
            connection.exec_driver_sql(f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}")
            if revision is None:
                for statement in NEW_DATABASE.read_text("utf-8").split(";\n"):
                    connection.exec_driver_sql(statement)
            else:
                upgrade(connection)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.explained(), self._engine.connect() as connection:
            yield connection

    def require_writable(self) -> None:
        if self.is_read_only:
            raise BadInput(
                f"{self.path} is read-only, or its folder is, so nothing can be recorded or "
                "changed in it. Copy it to a folder of your own, and give --db the copy."
            )

    def writing(self) -> AbstractContextManager[Connection]:
        self.require_writable()
        return self._transaction()

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        """Takes the write lock first: upgrading a read to a write is what fails as "locked"."""
        with self._writing, self.explained(), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            connection.info["owner"] = self.owner
            yield connection

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error, OSError) as error:
            cause = getattr(error, "orig", error)
            raise StorageFailure(
                f"Cannot use the database {self.path}: {cause}. {_advice(cause)}"
            ) from error

    def shrink(self) -> None:
        """Gives the room of deleted rows back to the disk. If that fails, later runs reuse it."""
        with self._writing, suppress(DBAPIError), self._engine.connect() as connection:
            run = connection.exec_driver_sql
            run(f"PRAGMA busy_timeout = {SHRINK_PATIENCE_MS}")
            try:
                if not run("PRAGMA auto_vacuum").scalar():
                    run("PRAGMA auto_vacuum = FULL")
                    run("VACUUM")
                run("PRAGMA wal_checkpoint(TRUNCATE)").close()
            finally:
                run(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    def close(self) -> None:
        self._engine.dispose()
        if self._scratch:
            self._scratch.cleanup()


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, "head")


def _engine_for(path: Path) -> Engine:
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"timeout": BUSY_SECONDS}, max_overflow=-1)
    event.listen(engine, "connect", _configure)
    return engine


def _read_only_engine_for(path: Path) -> Engine:
    """Connections are not kept, as each must see whether the file's owner has begun to write."""
    connect = partial(read_only.connect_read_only, path, BUSY_SECONDS)
    engine = create_engine("sqlite://", creator=connect, poolclass=NullPool)
    event.listen(engine, "connect", _configure)
    return engine


def _advice(cause: BaseException) -> str:
    name = getattr(cause, "sqlite_errorname", "") or errno.errorcode.get(getattr(cause, "errno", 0))
    if name in NO_ROOM:
        return "The disk is probably full, or a quota is used up. Make room on the disk."
    if name == "SQLITE_BUSY":
        return (
            "Another program has locked the database. Close that program, or end its transaction."
        )
    return "Check that the disk has room and the folder is writable, or give --db another path."


def _configure(connection: Any, _: Any) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA foreign_keys = ON")
