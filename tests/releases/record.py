"""Writes the runs that later releases must re-execute: `python -m tests.releases.record FOLDER`.

Run it once, with the release itself. Each run is paused half way, and the digests that the release
came to by resuming and by branching it are kept beside the database.
"""

import gzip
import json
import sqlite3
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import searchlens
from engine.methods import all_methods
from engine.roles.parts import EVALUATORS, policies_like
from engine.tasks import OPTIONAL, all_tasks
from searchlens.location import close_databases

MAX_STEPS = 40
SMALL_EVOLUTION = {"generations": 1, "validation": 2, "test": 2, "pool": 2}


def cases():
    """Every method on its own task; then every task, policy and evaluator."""
    for name, method in all_methods().items():
        yield name, method.home, name, {"seconds": 5} if method.writes == "programs" else {}
    for task in sorted(all_tasks().keys() - OPTIONAL.keys()):
        for method in ("tot-bfs", "cot"):
            swap = {"transition": "imagined", "width": 2, "breadth": 3, "samples": 1}
            yield f"{method} on {task}", task, method, swap if method == "tot-bfs" else {}
    for policy in policies_like(all_methods()["tot-bfs"].policy):
        yield f"policy {policy}", "blocksworld", "tot-bfs", {"policy": policy, "width": 1}
    for evaluator in sorted(EVALUATORS.keys() - {"fitted"}):
        for task in ("game24", "word-problem"):
            swap = {"evaluator": evaluator, "width": 1, "breadth": 2, "samples": 1}
            yield f"evaluator {evaluator} on {task}", task, "tot-bfs", swap


def branched(run):
    """With its newest open node pruned. A run that has none gets another tie rule."""
    step = run.summary()["steps"]
    nodes = [node["id"] for node in searchlens.show(run)["tree"] if node["status"] == "open"]
    edit = {"prune": nodes[-1]} if nodes else {"settings": {"ties": "last"}}
    return searchlens.branch(run, step, **edit)


def record(folder):
    scratch = Path(tempfile.mkdtemp())
    kept, finished = scratch / "kept.db", scratch / "finished.db"
    expected = {}

    def add(name, start):
        half = start(db=finished).summary()["steps"] // 2
        run, twin = (start(db=db, pause_at=half) for db in (kept, finished))
        expected[name] = {
            "id": run.id,
            "branched": branched(twin).summary()["digest"],
            "resumed": searchlens.resume(twin).summary()["digest"],
        }

    for name, task, method, settings in cases():
        options = {"method": method, "model": "sim:0.7", "seed": 1, "settings": settings}
        with suppress(searchlens.BadInput):
            add(
                name,
                lambda o=options, t=task, **k: searchlens.run(t, max_steps=MAX_STEPS, **o, **k),
            )
    add("evolution", lambda **k: searchlens.evolve("cube", settings=SMALL_EVOLUTION, **k))
    close_databases()
    with closing(sqlite3.connect(kept)) as connection:
        connection.execute("VACUUM")
    (folder / "paused.db.gz").write_bytes(gzip.compress(kept.read_bytes(), mtime=0))
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in expected.items())
    (folder / "paused.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def record_misread(folder):
    """Runs on inputs that 0.1.0 misread, and their exports. Only that release can write them."""
    db = Path(tempfile.mkdtemp(), "runs.db")
    records = [
        {"question": "How long is the diagonal of a square of side 3?", "answer": "3\\sqrt{2}"},
        {"question": "What share of 12 is 9?", "answer": "\\frac{3}{4}"},
        {"question": "Which is prime?", "choices": ["4", "6", "7"], "answer": 2},
    ]
    for each in records:
        run = searchlens.run("word-problem", json.dumps(each), method="cot", model="sim:1.0", db=db)
        searchlens.export(run, folder / f"misread-{records.index(each)}.json")
    close_databases()
    (folder / "misread.db.gz").write_bytes(gzip.compress(db.read_bytes(), mtime=0))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
