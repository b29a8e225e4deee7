"""Every method's steps, frozen. A digest may change only with a prompt, a default or a rule.

After such a change, `python -m tests.releases.test_golden_digests` writes the file again.
"""

import json
import tempfile
from pathlib import Path

import pytest

import searchlens
from engine.methods import all_methods
from tests.releases.record import SMALL_EVOLUTION
from tests.support import DATA

FILE = DATA / "golden_digests.json"
EVOLUTION = "autohd-evolve"


def digest_of(method, db=None):
    options = {"model": "sim:0.7", "seed": 3, "db": db}
    if method == EVOLUTION:
        return searchlens.evolve("cube", settings=SMALL_EVOLUTION, **options).summary()["digest"]
    if all_methods()[method].writes == "programs":
        # A faulty program may run into the time limit, which depends on the machine.
        options["model"] = "sim:1.0"
    run = searchlens.run(all_methods()[method].home, method=method, max_steps=300, **options)
    return run.summary()["digest"]


@pytest.mark.usefixtures("in_bulk")
@pytest.mark.parametrize("method", [*all_methods(), EVOLUTION])
def test_a_method_takes_the_steps_that_it_took(method):
    assert digest_of(method) == json.loads(FILE.read_text("utf-8"))[method]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        digests = {m: digest_of(m, Path(folder, "runs.db")) for m in [*all_methods(), EVOLUTION]}
    FILE.write_text(json.dumps(digests, indent=1) + "\n", "utf-8")
