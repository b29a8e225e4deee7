"""Checks the diagnoses of many failed runs: `python -m tests.diagnosis_check [RUNS [SEED]]`."""

import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from tests.diagnosis_check.sample import checked_runs

runs, first_seed = (int(x) for x in [*sys.argv[1:], *["1000", "0"][len(sys.argv) - 1 :]])
with tempfile.TemporaryDirectory() as folder:
    results = []
    for each in tqdm(
        islice(checked_runs(Path(folder), first_seed), runs), total=runs, disable=None
    ):
        results.append(each)
        if each.error or not each.found["cause"]:
            print(f"{each.command}\n  {each.found['explanation']}\n  {each.error}", flush=True)
print(f"{len(results):,} failed runs, of {len({each.method for each in results})} methods", end=" ")
print(f"on {len({each.task for each in results})} tasks")
print("False claims:", sum(bool(each.error) for each in results))
print("Claims tested:", sum(len(each.tested) for each in results))
for cause, total in Counter(each.found["cause"] for each in results).most_common():
    repairs = [
        e.found["fix_status"] for e in results if e.found["cause"] == cause and e.found["fix"]
    ]
    print(
        f"{cause or 'unknown'}: {total}; {len(repairs)} repaired, {repairs.count('solved')} solved"
    )
sys.exit(any(each.error for each in results))
