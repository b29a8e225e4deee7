"""Samples where the bisection asks, and then among the rivals at the drop."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from engine.analysis.bisection import Shape, locate, next_point
from engine.analysis.diagnosis.by_rollouts import by_point, count_of, counts_of, rivals_at
from engine.core.caller import Stopped
from engine.errors import BadInput, SearchLensError
from engine.record.investigation import Investigation, Sample, Survey
from searchlens.debugging.gold import corrected_task, regraded
from searchlens.debugging.rollouts.making import Maker, points_of
from storage.investigations import save_investigation

# Rollouts are drawn a few at a time, so that a server can work on them together.
BATCH, USUAL, MOST = 4, 24, 200
# From each rival at first; and in all, from those few that show promise.
GLANCE, CLOSER, PROMISING = 2, 8, 3


def check_rollouts(most: int) -> None:
    if not (isinstance(most, int) and 0 <= most <= MOST):
        raise BadInput(
            f"The number of rollouts from a step must be from 0 to {MOST}, not {str(most)[:20]}."
        )


class Surveyor:
    """The same request takes the same course, so one that was stopped finds its rollouts again."""

    def __init__(self, maker: Maker, record: Investigation, most: int) -> None:
        self.maker, self.record = maker, record
        self.keyed = corrected_task(maker.run, record.gold) if record.gold else None
        points = points_of(maker.story, maker.by_step)
        is_simulated = "sim:" in maker.model
        self.survey = Survey(maker.model, is_simulated, most, maker.by_step, points, maker.params)

    def work(self) -> None:
        survey = self.record.survey = self.survey
        try:
            self._bisect()
            drop = locate(counts_of(regraded(survey, self.keyed)))
            if drop.shape is Shape.DROP and self.maker.has_siblings:
                self._try_rivals(survey.points[drop.point])
            survey.finished = True
        except Stopped as stop:
            survey.stopped = stop.message
        except SearchLensError as error:
            survey.stopped = str(error)
            raise
        finally:
            self._save()

    def _bisect(self) -> None:
        survey = self.survey
        while True:
            counts = counts_of(regraded(survey, self.keyed))
            if (index := next_point(counts, survey.most)) is None:
                return
            wanted = min(counts[index].drawn + BATCH, survey.most)
            self._draw(survey.samples, {survey.points[index]: wanted}, survey.by_step)

    def _try_rivals(self, point: int) -> None:
        story, survey = self.maker.story, self.survey
        rivals, closer = rivals_at(story, survey, point), min(CLOSER, survey.most)
        nodes = [*rivals.parents, *rivals.nodes]
        each = min(GLANCE if len(nodes) > PROMISING * 2 else CLOSER, closer)
        self._draw(survey.siblings, dict.fromkeys(nodes, each), False)
        found = by_point(regraded(survey, self.keyed).siblings)
        rights = {node: count_of(found[node]).right for node in nodes}
        promising = sorted(filter(rights.get, nodes), key=lambda node: -rights[node])[:PROMISING]
        self._draw(survey.siblings, dict.fromkeys(promising, closer), False)

    def _draw(self, samples: list[Sample], wanted: dict[int, int], by_step: bool) -> None:
        """Until each point has as many as are wanted."""
        maker, known = self.maker, by_point(samples)
        orders = [(p, n + 1) for p, total in wanted.items() for n in range(len(known[p]), total)]
        # A program's side effects may not overlap.
        at_once = 1 if maker.is_free or maker.program else maker.budget.limits.concurrency
        with ThreadPoolExecutor(at_once) as pool:
            jobs = [pool.submit(maker.sample, point, draw, by_step) for point, draw in orders]
            try:
                for job in jobs:
                    samples.append(job.result())
                    maker.budget.spend(rollouts=1)
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt):
                    maker.budget.halted.set()
                pool.shutdown(cancel_futures=True)
                raise
        if not maker.is_free:
            self._save()

    def _save(self) -> None:
        save_investigation(self.maker.database, self.maker.run, self.record)


def estimate_of(maker: Maker, most: int, known: Survey | None) -> dict[str, Any]:
    """For a clear drop. Each rollout is taken to be as long as the rest of the run."""
    story, steps = maker.story, len(points_of(maker.story, maker.by_step)) - 1
    rollouts = min(most * steps, BATCH * (math.ceil(math.log2(steps)) + 2) + min(most, 16))
    if known and (known.model, known.params) == (maker.model, maker.params):
        is_done = known.finished and known.most == most
        rollouts = 0 if is_done else max(rollouts - len(known.samples), BATCH)
    calls = list(story.calls.values())
    if maker.by_step or calls:
        scale = 0.5 if maker.by_step else 1 / len(calls)
        each = scale * len(calls)
        read = scale * sum(call.reply.prompt_tokens for call in calls)
        written = scale * sum(call.reply.reply_tokens for call in calls)
    else:
        words = sum(len(node["action"] or "") for node in story.tree.values())
        each, read, written = 1, (len(maker.run.spec.input) + words / 2) / 4, words / 4
    return {
        "rollouts": rollouts,
        "calls": math.ceil(rollouts * max(each, 1)),
        "prompt_tokens": round(rollouts * read),
        "reply_tokens": round(rollouts * written),
    }
