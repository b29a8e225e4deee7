"""Takes a sweep forward. Workers return runs, and this one writer stores them."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

import msgspec

from engine.errors import BadInput, ModelFailure, SearchLensError
from engine.methods.autohd.trials import EVOLUTION
from engine.record.spec import Limits
from engine.record.steps import pack
from engine.text import clipped, count
from searchlens.config.keys import ApiKey, spelled_out
from searchlens.registry.plugins import plugin_versions
from searchlens.running.connection import (
    PerRole,
    SharedModels,
    check_reachable,
    last_addresses,
    with_base_urls,
)
from searchlens.running.create import start_run
from searchlens.running.manager import PAUSE_NOW
from searchlens.running.worker import Worker
from searchlens.sweeps.estimate import calls_a_real_model
from searchlens.sweeps.evolutions import best_of, with_code
from searchlens.sweeps.plan import Job, Plan
from searchlens.sweeps.recording import Order, record, store
from searchlens.sweeps.results import is_complete
from searchlens.sweeps.workforce import Workforce
from storage.database import Database
from storage.leases import lease
from storage.runs import RunInfo, runs_by_id, update_run
from storage.sweeps import save_sweep

AGAIN = "Run the sweep again to continue; no run is repeated."
# So many in a row mean that the server is at fault, and not one prompt.
MAX_FAILURES = 3
MEASURES = ("calls", "tokens")


class Sweeping:
    def __init__(
        self, database: Database, plan: Plan, base_url: PerRole = None, api_key: ApiKey = None
    ) -> None:
        self.database, self.plan = database, plan
        self._stored = runs_by_id(database, (job.run for job in plan.jobs))
        self._base_urls = with_base_urls(last_addresses(self._stored.values()), base_url)
        self._api_key = api_key
        self._flying: dict[Future[Any], tuple[Job, Limits]] = {}
        self._stopping = threading.Event()
        self.new_calls: dict[str, int] = {}
        self._over_budget = False
        self._fruitless: list[str] = []

    @property
    def done(self) -> int:
        return sum(is_complete(run, self.plan.limits) for run in list(self._stored.values()))

    def stop(self) -> None:
        self._stopping.set()

    def work(self, force: Workforce, on_run: Callable[[], object] = lambda: None) -> None:
        limits = self.plan.limits
        left = [job for job in self.plan.jobs if not is_complete(self._stored.get(job.run), limits)]
        # Those that failed before go last, so that they cannot hold the others up.
        left.sort(
            key=lambda job: job.run in self._stored and self._stored[job.run].status == "error"
        )
        if not force.is_chosen and all(calls_a_real_model(job.spec) for job in left):
            force = force._replace(width=limits.concurrency)
        self._models = SharedModels(limits.concurrency)
        for job in left if not force.is_cluster else []:
            check_reachable(job.spec, self._base_urls, self._api_key)
        with lease(self.database, f"sweep-{self.plan.info.id}") as held:
            if not held:
                raise BadInput("This sweep is running in another process. Wait for it, or stop it.")
            save_sweep(self.database, self.plan.info)
            evolutions = [job for job in left if job.spec.method == EVOLUTION]
            searches = [job for job in left if job.spec.method != EVOLUTION]
            try:
                # One at a time and here, since each spreads its own searches over the cores.
                self._work_on(evolutions, Workforce(None, 1), on_run)
                if not self._over_budget:
                    self._work_on(self._with_heuristics(searches), force, on_run)
            finally:
                # Some may have ended while it was stopping.
                self._stored = runs_by_id(self.database, (job.run for job in self.plan.jobs))
        if not self.done and any(run.status == "error" for run in self._stored.values()):
            raise ModelFailure(self.shortfall)

    def _work_on(self, jobs: list[Job], force: Workforce, on_run: Callable[[], object]) -> None:
        self._keep_address([job for job in jobs if calls_a_real_model(job.spec)], force)
        with ThreadPoolExecutor(force.width) as self._threads:
            try:
                self._work_through(deque(jobs), force, on_run)
            finally:
                self._pause_those_here()

    def _with_heuristics(self, jobs: list[Job]) -> list[Job]:
        """Without those whose evolution has not ended, or has made nothing that runs."""
        ended = (self._stored.get(id) for id in {job.after for job in jobs})
        best = {
            run.id: best_of(self.database, run)
            for run in ended
            if run and is_complete(run, self.plan.limits)
        }
        self._fruitless = sorted(id for id, heuristic in best.items() if not heuristic)
        return [
            job._replace(spec=with_code(job.spec, found)) if found else job
            for job in jobs
            if (found := best.get(job.after)) or not job.after
        ]

    def _keep_address(self, real: list[Job], force: Workforce) -> None:
        """The sweep's address is that of its unfinished runs, so there must be one to hold it."""
        begun = [job for job in real if job.run in self._stored]
        if not begun and not force.is_cluster:
            for job in real[:1]:
                self._begin(job)
                self._stored |= runs_by_id(self.database, [job.run])
        for job in begun:
            update_run(self.database, job.run, base_urls=spelled_out(self._base_urls, job.spec))

    def _begin(self, job: Job) -> None:
        name = self.plan.info.name
        start_run(self.database, job.spec, name, self._base_urls, self._api_key, run_id=job.run)

    def _work_through(
        self, queue: deque[Job], force: Workforce, on_run: Callable[[], object]
    ) -> None:
        failures = 0
        while (queue or self._flying) and not self._stopping.is_set():
            while queue and len(self._flying) < force.width:
                limits = self._allowance(queue[0])
                # Near the end of the budget runs go one by one, each with all that is left.
                if self._flying and limits != self.plan.limits:
                    break
                job = queue.popleft()
                self._flying[self._launch(job, limits, force)] = job, limits
            for future in wait(self._flying, 0.2, FIRST_COMPLETED).done:
                run = self._land(future)
                failures = failures + 1 if run.status == "error" else 0
                if failures >= MAX_FAILURES:
                    raise ModelFailure(f"{run.message} {AGAIN}")
                if is_complete(run, self.plan.limits):
                    on_run()
                elif run.status == "budget":
                    self._over_budget = True
                    return

    @property
    def cause(self) -> str:
        """Why not all runs are complete; empty if they are."""
        if self.done == len(self.plan.jobs):
            return ""
        if self._over_budget:
            return "What is left of the budget does not cover the next step; increase it."
        if failed := [run for run in self._stored.values() if run.status == "error"]:
            return f"{count(len(failed), 'run')} failed: {failed[0].message}"
        if self._fruitless:
            return (
                f"The evolution {self._fruitless[0]} made no heuristic that runs, so AutoHD has "
                "none to search with. Increase pool under [evolve], or use another model."
            )
        return "It was stopped."

    @property
    def shortfall(self) -> str:
        complete = f"{self.done:,} of {len(self.plan.jobs):,} runs are complete."
        return self.cause and f"{complete} {self.cause} {AGAIN}"

    def _allowance(self, job: Job) -> Limits:
        """Each run in flight holds its whole limit, so together they cannot pass the budget."""
        most = {}
        for measure in MEASURES:
            if (budget := getattr(self.plan.budget, measure)) is None:
                continue
            held = {id: getattr(run, measure) for id, run in self._stored.items() if id != job.run}
            held |= {j.run: getattr(given, f"max_{measure}") for j, given in self._flying.values()}
            left = max(budget - sum(held.values()), 0)
            most[f"max_{measure}"] = min(left, getattr(self.plan.limits, f"max_{measure}"))
        return msgspec.structs.replace(self.plan.limits, **most)

    def _launch(self, job: Job, limits: Limits, force: Workforce) -> Future[Any]:
        """A real model's replies are committed one by one, which only this process can do."""
        begun = job.run in self._stored
        if not force.executor or begun or (calls_a_real_model(job.spec) and not force.is_cluster):
            if not begun:
                self._begin(job)
            update_run(self.database, job.run, limits=limits, stop_at=None)
            return self._threads.submit(self._work_here, job)
        order = Order(
            job.run, self.plan.info.name, job.spec, limits, self._base_urls, plugin_versions()
        )
        return force.executor.submit(record, pack(order))

    def _work_here(self, job: Job) -> None:
        worker = Worker(self.database, job.run, self._api_key, shared=self._models)
        try:
            worker.work()
        finally:
            self.new_calls[job.run] = self.new_calls.get(job.run, 0) + worker.new_calls

    def _land(self, future: Future[Any]) -> RunInfo:
        job, _ = self._flying.pop(future)
        try:
            packed = future.result()
        except ModelFailure:
            # The stored run holds the message.
            packed = None
        except SearchLensError as error:
            raise type(error)(f"{error} {AGAIN}") from None
        except Exception as error:
            cause = f"{type(error).__name__}: {clipped(str(error), 200)}"
            raise SearchLensError(
                f"A worker failed ({cause}). Check that each is alive, and has this version of "
                f"SearchLens. {AGAIN}"
            ) from None
        if packed:
            self.new_calls[job.run] = store(self.database, packed)
        self._stored |= runs_by_id(self.database, [job.run])
        return self._stored[job.run]

    def _pause_those_here(self) -> None:
        """Runs in other processes are dropped, but for those that have just ended."""
        for future, (job, _) in list(self._flying.items()):
            if future.done() and not future.cancelled() and not future.exception():
                if packed := future.result():
                    store(self.database, packed)
            else:
                future.cancel()
                update_run(self.database, job.run, stop_at=PAUSE_NOW)
