"""Against the steps that people labelled in BIG-Bench Mistake and MR-GSM8K."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import searchlens

FOLDER = Path(__file__).parents[3] / "shared/data/mistakes"
ARITHMETIC, OBJECTS = "big-bench-arithmetic-half", "big-bench-shuffled-objects-60"
GSM = "mr-gsm8k-half"


def records(name):
    """As chains without their labels, each with the labelled step, counted from 1."""
    for line in (FOLDER / f"{name}.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line)
        if name == GSM:
            yield record, record.pop("model_output_solution_first_error_step")
        else:
            index = record.pop("mistake_index")
            yield record, None if index is None else index + 1


def imported(chains, db):
    path = Path(db).with_suffix(".jsonl")
    path.write_text("\n".join(map(json.dumps, chains)), "utf-8")
    return searchlens.import_file(path, db=db)


def by_checks(name, db):
    chains, labels = zip(*records(name), strict=True)
    counts = Counter()
    for run, label in zip(imported(chains, db), labels, strict=True):
        found = searchlens.why(run, fix=False)
        if label:
            counts["labelled"] += 1
            counts["named"] += bool(found["node"])
            counts["agreed"] += found["node"] == str(label)
        elif run.summary()["status"] == "solved":
            counts["right"] += 1
            counts["flagged"] += bool(found["node"] or found["checks"])
    return counts


def reference_solutions(db):
    """MR-GSM8K has no right chains, so its problems' own solutions stand in."""
    chains = [
        {"input": r["question"], "steps": r["ground_truth_solution"]}
        | {"target": r["ground_truth_answer"]}
        for r, _ in records(GSM)
    ]
    flagged = [bool(searchlens.why(run, fix=False)["checks"]) for run in imported(chains, db)]
    return Counter(right=len(flagged), flagged=sum(flagged))


def by_a_model(model, base_url, chains, rollouts, db):
    """The file's first chains with a wrong answer. A second call buys nothing again."""
    every, labels = zip(*records(GSM), strict=True)
    runs = (searchlens.runs(db=db) if Path(db).exists() else []) or imported(every, db)
    pairs = [p for p in zip(runs, labels, strict=True) if p[0].summary()["status"] == "failed"]

    def ask(pair):
        run, label = pair
        asked = {"model": model, "base_url": base_url, "params": {"max_tokens": 600}}
        found = searchlens.why(run, fix=False, rollouts=rollouts, judge=True, **asked)
        row = {"label": label, "judge": found["judge"]["node"]}
        row |= {name: found["rollouts"][name] for name in ("node", "made", "explanation")}
        print(run.id, row, flush=True)
        return row

    with ThreadPoolExecutor(3) as pool:
        rows = list(pool.map(ask, pairs[:chains]))
    return {
        name: Counter(
            "none" if not row[key] else "agreed" if row[key] == str(row["label"]) else "other"
            for row in rows
        )
        for name, key in (("rollouts", "node"), ("judge", "judge"))
    }
