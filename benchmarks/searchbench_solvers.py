"""Our exact solvers on SearchBench's published instances, beside the authors' A*.

Run it from the checkout: python -m benchmarks.searchbench_solvers SearchBench.jsonl

The peer's times are those that the file reports, from the authors' machine. Ours are measured
here, on one core, and include reading each instance and building any table.
"""

import json
import sys
import time
from collections import Counter

from engine.errors import BadInput
from engine.tasks.searchbench import TASKS, published
from engine.text import read_file

TARGET = 0.1
COLUMNS = ("Type", "Instances", "Authors' A*", "Ours", "Our slowest", "Cheaper than published")


def line(name: str, sums: Counter[str], seconds: list[float]) -> str:
    times = f"{sums['peer'] / 1000:,.1f} s | {sum(seconds):,.1f} s | {max(seconds):.2f} s"
    return f"| {name} | {len(seconds)} | {times} | {sums['cheaper']} |"


def main(path: str) -> bool:
    records = published.records_in(read_file(path))
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    totals, all_seconds, misses = Counter[str](), list[float](), []
    for kind in TASKS:
        sums, seconds = Counter[str](), []
        for label, record in published.of_type(records, kind.name).items():
            began = time.perf_counter()
            problem = kind.another(json.dumps(published.essentials(record)))
            best = problem.optimum()
            seconds.append(time.perf_counter() - began)
            sums["peer"] += round(1000 * float(record["opt_solution_compute_t"]))
            check = best and problem.check(best.elements)
            if check and check.correct and check.cost == best.cost <= problem.published_cost:
                sums["cheaper"] += best.cost < problem.published_cost
            else:
                misses.append(f"{kind.name} {label} ({'worse' if best else 'unsolved'})")
        print(line(f"`{kind.name}`", sums, seconds), flush=True)
        totals, all_seconds = totals + sums, all_seconds + seconds
    share = sum(all_seconds) / (totals["peer"] / 1000)
    print(line("All", totals, all_seconds))
    print(f"\nOurs take {share:.2%} of the authors' time; the target is at most {TARGET:.0%}.")
    print(f"Unsolved, or costlier than published: {', '.join(misses) or 'none'}.")
    return share <= TARGET and not misses


if __name__ == "__main__":
    try:
        sys.exit(not main(sys.argv[1]) if len(sys.argv) == 2 else "Give the published file's path.")
    except BadInput as error:
        sys.exit(str(error))
