"""What a sweep will take, from a dry run with the simulated model."""

from statistics import fmean
from typing import Any

import msgspec

from engine.core.model import DEFAULT_ACCURACY, is_real
from engine.methods.autohd.trials import EVOLUTION
from engine.record.spec import Limits, Spec
from engine.tasks.question.data_set import found_words
from engine.text import count
from searchlens.registry.processes import on_all_cores
from searchlens.running.evidence import play
from searchlens.sweeps.evolutions import for_dry_run
from searchlens.sweeps.plan import Job, Plan
from searchlens.sweeps.results import is_complete
from storage.database import Database
from storage.runs import runs_by_id

MAX_DRY_RUNS, MAX_STEPS = 40, 2000


def calls_a_real_model(spec: Spec) -> bool:
    return any(map(is_real, spec.models.values()))


def _dry_run(job: tuple[Spec, Limits]) -> tuple[int, int]:
    spec, limits = job
    models = {r: f"sim:{DEFAULT_ACCURACY}" if is_real(m) else m for r, m in spec.models.items()}
    short = msgspec.structs.replace(limits, max_steps=min(limits.max_steps, MAX_STEPS))
    story, _ = play(msgspec.structs.replace(spec, models=models), short, calls_functions=False)
    calls = story.calls.values()
    return len(calls), sum(call.tokens for call in calls)


def estimate(database: Database, plan: Plan, only_here: bool = False) -> dict[str, Any]:
    """One run of each group stands for the group. Past 40 groups, a sample stands for the rest."""
    stored = runs_by_id(database, (job.run for job in plan.jobs))
    left = [job for job in plan.jobs if not is_complete(stored.get(job.run), plan.limits)]
    firsts = list({job.group: job for job in reversed(left)}.values())
    evolutions = [job for job in firsts if job.spec.method == EVOLUTION]
    firsts = [job for job in firsts if job.spec.method != EVOLUTION]
    sample = firsts[:: -(-len(firsts) // MAX_DRY_RUNS) or 1]
    jobs = [(for_dry_run(job.spec, bool(job.after)), plan.limits) for job in sample]
    played = map(_dry_run, jobs) if only_here else on_all_cores(_dry_run, jobs, lambda _: None)
    known = dict(zip((job.group for job in sample), played, strict=True))
    usual = [fmean(figures) for figures in zip(*known.values(), strict=True)]
    # Here, since an evolution spreads its own searches over the cores.
    known |= {job.group: _dry_run((for_dry_run(job.spec), plan.limits)) for job in evolutions}

    def total(jobs: list[Job], which: int) -> int:
        return round(sum(known.get(job.group, usual)[which] for job in jobs))

    real = [job for job in left if calls_a_real_model(job.spec)]
    return {
        "runs": len(plan.jobs),
        "left": len(left),
        "calls": total(left, 0),
        "tokens": total(left, 1),
        "real_calls": total(real, 0),
        "max_calls": most_calls(database, plan),
        "skipped": plan.skipped,
    } | ({"data": plan.data} if plan.data else {})


def most_calls(database: Database, plan: Plan) -> int:
    """What the limits and the budget still allow."""
    stored = runs_by_id(database, (job.run for job in plan.jobs))
    left = sum(not is_complete(stored.get(job.run), plan.limits) for job in plan.jobs)
    budget = 2**53 if plan.budget.calls is None else plan.budget.calls
    spent = sum(run.calls for run in stored.values())
    return min(left * plan.limits.max_calls, max(budget - spent, 0))


def estimate_words(told: dict[str, Any]) -> str:
    done = told["runs"] - told["left"]
    recorded = f", {done:,} of them recorded already" if done else ""
    said = f"{count(told['runs'], 'run')}{recorded}."
    if told["left"]:
        real = f"{told['real_calls']:,}" if told["real_calls"] else "none"
        said += (
            f" A dry run with the simulated model suggests about {count(told['calls'], 'call')} "
            f"({real} to a real model) and {count(told['tokens'], 'token')} still to come. The "
            f"limit is {count(told['max_calls'], 'call')}."
        )
    return " ".join(
        [
            *map(found_words, told.get("data", [])),
            said,
            *(f"Left out {reason}" for reason in told["skipped"]),
        ]
    )
