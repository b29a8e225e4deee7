import json
import os
import shutil
import subprocess

import pytest

import searchlens
from searchlens.location import close_databases
from tests.storage.test_database import as_format_0006, snapshot
from tests.support import COMMAND, plain

pytestmark = pytest.mark.usefixtures("in_bulk")


def without_privileges():
    """The start of a command for which files' modes hold. They do not for root."""
    if os.name != "posix" or (os.geteuid() == 0 and not shutil.which("setpriv")):
        pytest.skip("needs file modes that hold: run as a plain user, or install setpriv")
    return ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def command(db, *words):
    words = [*without_privileges(), *COMMAND, *map(str, words), "--db", str(db), "--json"]
    scratch = db.parent.with_name("scratch")
    scratch.mkdir(exist_ok=True)
    done = subprocess.run(words, capture_output=True, env=os.environ | {"TMPDIR": str(scratch)})
    assert not done.stderr or done.returncode, done.stderr
    assert list(scratch.iterdir()) == []
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    ("locked", "state"),
    [
        ("file", "closed"),
        ("folder", "closed"),
        ("file and folder", "older"),
        ("file and folder", "in use"),
        ("file and folder", "copied while in use"),
    ],
)
def test_a_read_only_database_is_read_and_left_as_it_was(db, locked, state):
    archive = db.with_name("archive") / "runs.db"
    source = db if state == "copied while in use" else archive
    run = searchlens.run("game24", "2 5 7 9", method="tot-bfs", db=source)
    shown = plain(searchlens.show(run))
    if state == "copied while in use":
        archive.parent.mkdir()
        for ending in ("", "-wal"):
            shutil.copy(f"{db}{ending}", f"{archive}{ending}")
    if state != "in use":
        close_databases()
    if state == "older":
        as_format_0006(archive)
    for path in archive.parent.iterdir() if "file" in locked else []:
        path.chmod(0o555)
    archive.parent.chmod(0o555 if "folder" in locked else 0o755)
    # Reading a file that this process has open would drop its locks.
    look = os.listdir if state == "in use" else snapshot
    before = look(archive.parent)

    status, read = command(archive, "show", run.id)
    assert status == 0 and (read["tree"], read["call_log"]) == (shown["tree"], shown["call_log"])
    status, refusal = command(archive, "delete", run.id)
    assert status == 2 and "read-only" in refusal["error"]
    assert look(archive.parent) == before
