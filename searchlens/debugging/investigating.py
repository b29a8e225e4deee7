"""Buys evidence about runs: rollouts and a judge's opinion, under one budget."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from engine.analysis.costs import Price
from engine.analysis.story import Story
from engine.core.caller import Stopped
from engine.errors import BadInput
from engine.text import count, storable
from searchlens.config.sharing import refuse_if_shared
from searchlens.debugging.continuing import Asking
from searchlens.debugging.gold import corrected_task, is_right
from searchlens.debugging.judging import ask_judge, judge_of, known_opinion, prompt_for
from searchlens.debugging.rollouts.budget import Budget
from searchlens.debugging.rollouts.making import NO_STEPS, Maker, obstacle
from searchlens.debugging.rollouts.surveying import BATCH, Surveyor, check_rollouts, estimate_of
from searchlens.running.evidence import story_of
from searchlens.running.worker import AlreadyRunning
from storage.database import Database
from storage.investigations import read_investigation, save_investigation
from storage.leases import lease
from storage.runs import RunInfo

JUDGES_REPLY = 400
FIGURES = ("rollouts", "calls", "prompt_tokens", "reply_tokens")


def correct_key(database: Database, run: RunInfo, gold: str) -> None:
    """An empty one brings back the run's own."""
    if gold := storable(gold).strip():
        corrected_task(run, gold)
    with lease(database, run.id, patience=0.5) as held:
        if not held:
            raise AlreadyRunning(f"Run {run.id} is still running. Pause it, and try again.")
        record = read_investigation(database, run)
        record.gold = gold or None
        save_investigation(database, run, record)


@dataclass
class Inquiry:
    """One request for evidence, about one run or many."""

    database: Database
    runs: Sequence[RunInfo]
    # The most from one step; 0 for none.
    rollouts: int
    judge: bool
    asking: Asking
    budget: Budget
    # How many of the runs have been dealt with.
    done: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        check_rollouts(self.rollouts)
        refuse_if_shared("Asking for rollouts or a judge")

    def _maker(self, run: RunInfo, story: Story, gold: str | None) -> Maker | None:
        """Among many runs, one that can have no rollouts is passed over."""
        if not self.rollouts or self._is_right(run, gold):
            return None
        reason = obstacle(self.database, run, story, gold)
        if reason not in ("", NO_STEPS) and len(self.runs) == 1:
            raise BadInput(reason)
        return None if reason else Maker(self.database, run, story, self.asking, self.budget)

    def _is_right(self, run: RunInfo, gold: str | None) -> bool:
        if gold and run.grade:
            return bool(is_right(corrected_task(run, gold), run.grade.predicted))
        return run.status == "solved"

    def _is_to_judge(self, run: RunInfo, gold: str | None) -> bool:
        has_steps = run.nodes > 1 or len(self.runs) == 1
        return self.judge and has_steps and not self._is_right(run, gold)

    def estimate(self, price: Price | None = None) -> dict[str, Any]:
        """It also refuses what cannot be done, before anything is bought."""
        total, is_free = dict.fromkeys(FIGURES, 0), True
        for run in self.runs:
            story, record = story_of(self.database, run), read_investigation(self.database, run)
            parts = []
            if maker := self._maker(run, story, record.gold):
                parts.append(estimate_of(maker, self.rollouts, record.survey))
                is_free &= maker.is_free
            if self._is_to_judge(run, record.gold):
                model, is_free = judge_of(run, self.asking), False
                prompt = prompt_for(self.database, run, story, record.gold)
                figures = dict(zip(FIGURES, (0, 1, len(prompt) // 4, JUDGES_REPLY), strict=True))
                parts += [] if known_opinion(record, model, prompt, self.asking) else [figures]
            total = {name: total[name] + sum(part[name] for part in parts) for name in FIGURES}
        tokens = total.pop("prompt_tokens"), total.pop("reply_tokens")
        is_limited = not is_free or "max_calls" in self.budget.given
        return total | {
            "tokens": sum(tokens),
            "cost": price.of(*tokens) if price and not is_free else None,
            "max_calls": self.budget.limits.max_calls if is_limited else None,
            "max_tokens": self.budget.limits.max_tokens
            if "max_tokens" in self.budget.given
            else None,
            "simulated": is_free,
        }

    def work(self) -> None:
        """What has been bought is stored as it comes, so that asking again goes on from there."""
        self.database.require_writable()
        at_once = max(self.budget.limits.concurrency // BATCH, 1)
        if len(self.runs) == 1:
            self._look_into(self.runs[0])
            return
        is_serial = any(run.simulated or run.spec.method == "recorded" for run in self.runs)
        with ThreadPoolExecutor(1 if is_serial else at_once) as pool:
            try:
                list(pool.map(self._look_into, self.runs))
            except BaseException:
                self.budget.halted.set()
                raise

    def _look_into(self, run: RunInfo) -> None:
        database = self.database
        with database.explained(), lease(database, run.id, patience=0.5) as held:
            if not held:
                raise AlreadyRunning(
                    f"Another process is working on run {run.id}. Wait for it to finish."
                )
            story, record = story_of(database, run), read_investigation(database, run)
            if self._is_to_judge(run, record.gold):
                with suppress(Stopped):
                    ask_judge(database, run, story, record, self.asking, self.budget)
                    save_investigation(database, run, record)
            if maker := self._maker(run, story, record.gold):
                Surveyor(maker, record, self.rollouts).work()
        self.done += 1


def cost_words(figures: dict[str, Any]) -> str:
    if not figures["calls"]:
        return "Everything has been asked already, so this needs no model call."
    parts = [count(figures["rollouts"], "rollout")] if figures["rollouts"] else []
    parts += [count(figures["calls"], "call")] if figures["calls"] != figures["rollouts"] else []
    if figures["simulated"]:
        return f"About {', '.join(parts)}, by a simulated model, at no cost."
    cost = "" if figures["cost"] is None else f", or {figures['cost']:.2g} at your price"
    tokens = "" if figures["max_tokens"] is None else f" or {count(figures['max_tokens'], 'token')}"
    return (
        f"About {', '.join(parts)} and {count(figures['tokens'], 'token')}{cost}. It will stop at "
        f"the limit of {count(figures['max_calls'], 'call')}{tokens}."
    )
