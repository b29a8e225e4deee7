"""The rollouts that a recording was diagnosed by. An export leaves them out, so they ship apart."""

import gzip
from pathlib import Path

from filelock import FileLock
from msgspec import Struct

from engine.record.investigation import Investigation
from engine.strict_json import dumps, loads
from searchlens.running.serialize import export_json, import_json
from storage.database import Database
from storage.investigations import read_investigation, save_investigation
from storage.runs import RunInfo, is_taken, runs_by_id, update_run


class Bundle(Struct):
    investigation: Investigation
    # Each rollout's export, by its id.
    exports: dict[str, str]


def save_rollouts(database: Database, run: RunInfo, path: Path) -> None:
    """Nothing calls it: it is for whoever records such a demo."""
    found = read_investigation(database, run)
    ids = [x.run for x in (*found.survey.samples, *found.survey.siblings)] if found.survey else []
    exports = {id: export_json(database, each) for id, each in runs_by_id(database, ids).items()}
    path.write_bytes(gzip.compress(dumps(Bundle(found, exports)).encode(), mtime=0))


def restore_rollouts(database: Database, run: RunInfo, path: Path) -> None:
    with FileLock(database.locks / f"rollouts-{run.id}"):
        if read_investigation(database, run).survey:
            return
        bundle = loads(gzip.decompress(path.read_bytes()).decode(), Bundle)
        for id, text in bundle.exports.items():
            if not is_taken(database, id):
                import_json(database, text, path.name, id)
            update_run(database, id, rollout_of=run.id)
        save_investigation(database, run, bundle.investigation)
