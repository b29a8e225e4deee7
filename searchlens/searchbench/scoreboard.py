"""How the five methods have done, over the runs in a database."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from engine.core.settings import fields_of
from engine.errors import BadInput, unknown
from engine.methods import find_method
from engine.methods.searchbench import NAMES
from engine.methods.searchbench.failures import ALL_CLASSES
from engine.record.searchbench import Verdict
from engine.record.spec import Spec
from engine.strict_json import dumps
from searchlens.running.connection import PerRole, last_addresses, with_base_urls
from searchlens.running.create import make_spec
from searchlens.searchbench import dataset
from searchlens.searchbench.tries import verdict_of
from storage.database import Database
from storage.runs import ENDED, RunInfo, all_runs

RATES = ("feasible", "correct", "optimal")
MAX_COUNT = 1000
# What the prose of "Navigating the Labyrinth" says of GPT-4 on all 1,107 instances.
PAPER = {
    "sb-text": {"feasible": "under 9%", "correct": "under 1%"},
    "sb-cot": {"feasible": "under 11%", "correct": "1.4%"},
    "sb-code": {"feasible": "under 20%", "correct": "11.7%"},
    "sb-astar": {"feasible": "+10 on code", "correct": "+5 on code", "optimal": "+5 on code"},
    "sb-msmt": {"correct": "57.1%", "optimal": "28.6%"},
}
NOT_COMPARABLE = (
    "The paper's figures are GPT-4's on all 1,107 published instances, with 2,200 to 3,200 s for "
    "a program, graded against the published costs. A simulated model's rates show only the "
    "faults that it was built to make."
)


class Scored(NamedTuple):
    run: RunInfo
    verdict: Verdict


def plan(
    methods: Sequence[str],
    tasks: Sequence[str],
    count: int | None,
    file_text: str | None,
    model: PerRole,
    seed: int,
    settings: Mapping[str, Any],
) -> list[Spec]:
    """Each method gets those of `settings` that it has."""
    if count is not None and not 0 <= count <= MAX_COUNT:
        raise BadInput(f"The count of each type must be from 0 to {MAX_COUNT:,}, not {count}.")
    chosen = dataset.among(NAMES, methods, "method")
    own = {name: {f.name for f in fields_of(find_method(name).all_settings)} for name in chosen}
    given = {key.strip().replace("-", "_"): value for key, value in settings.items()}
    known = sorted({"difficulty"}.union(*own.values()))
    for key in given.keys() - set(known):
        raise unknown("setting", key, known)
    return [
        make_spec(task, text, name, model, seed, {k: v for k, v in given.items() if k in own[name]})
        for task, text in _instances(
            dataset.among(dataset.KINDS, tasks, "type"), count, file_text, seed, given
        )
        for name in chosen
    ]


def _instances(
    tasks: list[str], count: int | None, file_text: str | None, seed: int, given: dict[str, Any]
) -> list[tuple[str, str]]:
    difficulty = dataset.difficulty_in({k: v for k, v in given.items() if k == "difficulty"})
    if file_text is None:
        wanted = dataset.orders(tasks, count, seed, difficulty)
        return [(order.task, dataset.instance(order)) for order in wanted]
    if difficulty is not None:
        raise BadInput(
            "difficulty applies only to generated instances, not to those from a file. Leave it "
            "out."
        )
    return dataset.instances_in(file_text, tasks, count)


def still_to_run(database: Database, specs: Sequence[Spec]) -> list[Spec | RunInfo]:
    """A spec that has no run yet, or the run of one that was stopped."""
    stored = all_runs(database, method={spec.method for spec in specs})
    known = {dumps(run.spec): run for run in stored if not run.parent}
    found = (known.get(key, spec) for key, spec in {dumps(spec): spec for spec in specs}.items())
    return [each for each in found if isinstance(each, Spec) or each.status not in ENDED]


def addresses_for(database: Database, specs: Sequence[Spec], given: PerRole) -> dict[str, str]:
    """Those given; or else those that the scoreboard's runs of the same models last went to."""
    models = {dumps(spec.models) for spec in specs}
    runs = (run for run in all_runs(database, method=NAMES) if not run.parent)
    return with_base_urls(last_addresses(r for r in runs if dumps(r.spec.models) in models), given)


def scored_runs(
    database: Database,
    methods: Sequence[str] = (),
    tasks: Sequence[str] = (),
    only: Sequence[Spec] = (),
) -> list[Scored]:
    """A person had a hand in a branch, and a simulated model's repeat is no new sample."""
    methods = dataset.among(NAMES, methods, "method")
    tasks, wanted = dataset.among(dataset.KINDS, tasks, "type"), set(map(dumps, only))
    runs = {
        dumps(run.spec) if run.simulated else run.id: run
        for run in all_runs(database, method=methods, task=tasks)
        if run.status in ENDED and not (run.parent or run.spec.interventions)
        if not wanted or dumps(run.spec) in wanted
    }
    return [Scored(run, v) for run in runs.values() if (v := verdict_of(database, run))]


def variant_of(run: RunInfo) -> str:
    """How its recipe and settings depart from the method's own."""
    fields = fields_of(find_method(run.spec.method).all_settings)
    values = ((field, run.spec.settings.get(field.name, field.default)) for field in fields)
    changed = [f"{field.name}={value}" for field, value in values if value != field.default]
    return " ".join(filter(None, [run.spec.recipe, *changed]))


def rows(scored: Sequence[Scored]) -> list[dict[str, Any]]:
    """For each model and method, a row over all types (`task` is None), then one for each."""
    groups: dict[tuple[str, int, str, int], list[Scored]] = defaultdict(list)
    for each in scored:
        key = each.run.model, NAMES.index(each.run.spec.method), variant_of(each.run)
        groups[*key, -1].append(each)
        groups[*key, list(dataset.KINDS).index(each.run.spec.task)].append(each)
    return [_row(groups[key], overall=key[-1] < 0) for key in sorted(groups)]


def _row(group: list[Scored], overall: bool) -> dict[str, Any]:
    run = group[0].run
    row = row_of([each.run for each in group], [each.verdict for each in group], variant_of(run))
    return row | ({"task": None, "paper": PAPER[run.spec.method]} if overall else {})


def row_of(runs: list[RunInfo], verdicts: list[Verdict], variant: str) -> dict[str, Any]:
    run, failures = runs[0], Counter(verdict.failure for verdict in verdicts)
    return {
        "model": run.model,
        "simulated": run.simulated,
        "method": run.spec.method,
        "variant": variant,
        "task": run.spec.task,
        "runs": [each.id for each in runs],
        **{rate: sum(bool(getattr(v, rate)) for v in verdicts) / len(runs) for rate in RATES},
        "optimum_unknown": sum(verdict.optimal is None for verdict in verdicts),
        "failures": {name: failures[name] for name in ALL_CLASSES},
        "paper": {},
    }
