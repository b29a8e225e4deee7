"""Tells a file's format from its content, and hands it to that format's reader."""

import re
from pathlib import PurePath

from engine.errors import BadInput
from engine.text import decode, storable
from searchlens.exchange import FORMAT, import_json
from searchlens.importing.documents import read_json
from searchlens.importing.limits import MAX_BYTES, Allowance
from searchlens.importing.log import store
from searchlens.importing.subject import Given
from searchlens.importing.tree_of_thoughts import is_tot, read_tot
from storage.database import Database
from storage.runs import RunInfo

OWN_EXPORT = re.compile(rf'"format"\s*:\s*"{FORMAT}"')


def import_runs(
    database: Database,
    data: bytes,
    name: str,
    task: str | None = None,
    input: str | None = None,
    model: str | None = None,
) -> list[RunInfo]:
    """Stores every run of a file, in its order; or raises BadInput, and stores none."""
    name = storable(PurePath(name).name)
    text = decode(data, name, MAX_BYTES)
    if OWN_EXPORT.search(text):
        return [import_json(database, text, name)]
    document = read_json(text, name)
    if not is_tot(document.value):
        raise BadInput(f"{name} is not a SearchLens run, nor a log that SearchLens reads.")
    return store(database, read_tot(document, Given(task, input, model), Allowance(name)))
