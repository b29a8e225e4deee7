"""Reading a database whose file or folder cannot be written, without leaving anything beside it."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path


def is_read_only(path: Path) -> bool:
    """SQLite writes its log beside the file, so the folder counts too."""
    return path.is_file() and not all(os.access(each, os.W_OK) for each in (path, path.parent))


def log_of(path: Path) -> Path:
    return path.with_name(path.name + "-wal")


def uri_of(path: Path) -> str:
    """With no log there is no writer, and `immutable` keeps SQLite from trying to create one."""
    return path.as_uri() + ("?mode=ro" if log_of(path).exists() else "?immutable=1")


def connect_read_only(path: Path, timeout: float) -> sqlite3.Connection:
    return sqlite3.connect(uri_of(path), uri=True, timeout=timeout)


def lacks_log_index(path: Path) -> bool:
    """As when it was copied while in use. SQLite cannot read a log until it has written one."""
    return log_of(path).exists() and not path.with_name(path.name + "-shm").exists()


def copy_into(folder: Path, path: Path, timeout: float) -> Path:
    target = folder / path.name
    if lacks_log_index(path):
        shutil.copyfile(path, target)
        shutil.copyfile(log_of(path), log_of(target))
        return target
    with (
        closing(connect_read_only(path, timeout)) as source,
        closing(sqlite3.connect(target)) as copy,
    ):
        source.backup(copy)
    return target
