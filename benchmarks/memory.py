"""The peak memory of whole commands, on a run of 100,000 nodes and on one of a few."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import searchlens
from benchmarks.result import Result
from benchmarks.searching import EIGHT_BLOCKS, LONG_ASTAR, fresh

MOST_MB = 200
# A process's peak starts from that of its parent, so a small process starts the command.
MEASURE = """
import resource, subprocess, sys
subprocess.check_output([sys.executable, "-m", "searchlens", *sys.argv[1:]])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_mb(*words: str | Path) -> float:
    peak = int(subprocess.check_output([sys.executable, "-c", MEASURE, *words]))
    return peak * (1 if sys.platform == "darwin" else 1024) / 10**6


def memory(folder: Path) -> Iterator[Result]:
    def measure(steps: int) -> tuple[int, dict[str, float]]:
        db, table = fresh(folder), folder / "nodes.csv"
        run = searchlens.run("blocksworld", EIGHT_BLOCKS, max_steps=steps, db=db, **LONG_ASTAR)
        own = searchlens.export(run, folder / "run.json")
        columns = ["id", "parent", "state", "action", "value"]
        run.nodes()[columns].to_csv(table, index=False)
        return run.summary()["nodes"], {
            "import of a SearchLens run": peak_mb("import", own, "--db", fresh(folder)),
            "import of a table of nodes": peak_mb("import", table, "--db", fresh(folder)),
            "HTML export": peak_mb("export", run.id, "-o", folder / "run.html", "--db", db),
        }

    (few, small), (many, large) = measure(10), measure(161_000)
    for work, peak in large.items():
        name, peer = f"Peak memory, {many:,} nodes: {work}", f"{few} nodes: {small[work]:.0f} MB"
        yield Result(name, f"{MOST_MB} MB", f"{peak:.0f} MB", peer, peak <= MOST_MB)
