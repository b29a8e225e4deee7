"""Prints the speed table of docs/measurements.md. Name some benchmarks to run only those."""

import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks import browsing, data_set, importing, memory, proxy, searching, switching, teaching
from searchlens.location import close_databases

ALL = [
    *(searching.recording, searching.blind_search, searching.mcts, searching.concurrency),
    *(browsing.long_runs, browsing.live_steps, searching.branching, searching.help_text),
    *(browsing.start_up, searching.scaling, searching.prompts, searching.deleting),
    *(searching.stepping, memory.memory, data_set.data_set, proxy.proxy, teaching.classroom),
    *(teaching.class_requests, importing.importing, switching.switching, switching.many_runs),
]


def main(names: list[str]) -> None:
    known = {benchmark.__name__: benchmark for benchmark in ALL}
    if set(names) - known.keys():
        sys.exit(f"Choose from: {', '.join(known)}.")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}.\n")
    print("| Work | Target | SearchLens | Peer | |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SEARCHLENS_DB"] = str(Path(folder, "runs.db"))
        # An installed package has its bytecode cached.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for name in names or known:
            try:
                for result in known[name](Path(folder)):
                    print(result, flush=True)
            except ModuleNotFoundError as error:
                print(f"{name} needs {error.name}: see docs/measurements.md.", file=sys.stderr)
        close_databases()


if __name__ == "__main__":
    main(sys.argv[1:])
