"""Weighs all that is known of a run, and says which evidence its diagnosis rests on.

It calls no model: rollouts and opinions count once they are stored.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from engine.analysis.checks import by_checks, flags_of, worded
from engine.analysis.checks.flag import Flag
from engine.analysis.diagnosis import ASK_FOR_GOOD_NODES, NO_TRUTH
from engine.analysis.diagnosis.by_rollouts import ByRollouts, by_point, count_of
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.ground_truth import GroundTruth, Truth, UsersWord
from engine.analysis.statistics import wilson
from engine.analysis.trail import place_of, written_up_to
from engine.record.investigation import Investigation, Opinion, Sample
from searchlens.debugging.diagnosing import as_json, diagnose
from searchlens.debugging.gold import corrected_task, is_right, regraded
from storage.runs import ENDED, RunInfo

TRUTH, MARKED, CHECK, ROLLOUTS, JUDGE = "truth", "marked", "check", "rollouts", "judge"
EVIDENCE = {
    TRUTH: "the ground truth",
    MARKED: "your own marks",
    CHECK: "an automatic check",
    ROLLOUTS: "rollouts",
    JUDGE: "a judge’s opinion",
}
NO_FAULT = (
    "The cause is unknown: no automatic check finds an error. Rollouts may find it. "
    f"{ASK_FOR_GOOD_NODES}"
)
NONE_LASTED = (
    "The cause is unknown: the automatic checks found errors, but the run seems to have recovered "
    "from them."
)
MAX_ANSWERS = 5


@dataclass
class Report:
    finding: Finding
    evidence: str | None
    truth: Truth
    record: Investigation
    flags: list[Flag] = field(default_factory=list)
    rollouts: ByRollouts | None = None
    # What the evidence that it does not rest on says.
    remarks: list[str] = field(default_factory=list)

    @property
    def opinion(self) -> Opinion | None:
        record = self.record
        return next((each for each in reversed(record.opinions) if each.gold == record.gold), None)

    @property
    def title(self) -> str:
        """A flag proves that a step is wrong, and not that it lost the run."""
        found, node = self.finding, self.finding.node
        is_flagged = self.evidence == CHECK and any(flag.node == node for flag in self.flags)
        is_in_a_chain = (
            self.evidence == ROLLOUTS and self.rollouts and not self.rollouts.survey.by_step
        )
        if not node or not (is_flagged or is_in_a_chain or self.evidence == JUDGE):
            return f"Lost at step {found.lost_at}"
        lead = "Fault at" if is_flagged else "Lost at" if is_in_a_chain else "A judge suspects"
        return f"{lead} {place_of(self.truth.story, node)}"


def report_on(run: RunInfo, truth: Truth, record: Investigation) -> Report:
    story, found = truth.story, diagnose(run, truth)
    keyed = corrected_task(run, record.gold) if record.gold else None
    report = Report(found, _basis(truth) if found.cause else None, truth, record)
    if run.status not in (*ENDED, "budget") or run.display.evolution or run.spec.program:
        return report
    report.flags = flags_of(truth)
    if record.survey:
        report.rollouts = ByRollouts(story, regraded(record.survey, keyed))
    if report.rollouts and record.survey and record.survey.simulated:
        report.rollouts.is_blind = not (run.simulated or truth.has_rules or record.survey.by_step)
    if keyed and run.grade and report.evidence != MARKED:
        is_solved = is_right(keyed, run.grade.predicted)
        said = (
            f"With the gold answer “{record.gold}”, the run’s answer is right, so there is no "
            "failure to explain."
        )
        report.finding, report.evidence = Finding(None, said if is_solved else NO_TRUTH), None
    else:
        is_solved = run.status == "solved"
    if is_solved:
        report.remarks = [f"But note: {worded(story, flag)}" for flag in report.flags[:1]]
    else:
        _weigh(report, keyed or (truth.task if isinstance(truth, GroundTruth) else None))
    return report


def _basis(truth: Truth) -> str:
    if isinstance(truth, UsersWord) and truth.is_told:
        return MARKED
    # Without it, only what the record itself proves has been said.
    return TRUTH if truth.knows_distances and not truth.too_costly else CHECK


def _weigh(report: Report, task: Any) -> None:
    story, own = report.truth.story, report.finding
    checked = by_checks(story, report.flags, task)
    sampled = report.rollouts.find() if report.rollouts else None
    judged = _as_finding(report, report.opinion) if report.opinion else None
    # Rollouts can show that a false step did no harm, or that the run was lost before it.
    outweighs = bool(sampled and sampled.lost_at is not None and checked)
    if sampled and checked and report.rollouts:
        is_same = sampled.lost_at == checked.lost_at
        outweighs &= not (
            is_same if report.rollouts.survey.by_step else sampled.node == checked.node
        )
    order = [(ROLLOUTS, sampled), (CHECK, checked)][:: 1 if outweighs else -1]
    said = [(name, found) for name, found in [*order, (JUDGE, judged)] if found]
    if not report.evidence:
        rivals = [each for each in said if each[0] != CHECK or not _outlived(report, each[1])]
        naming = [(name, found) for name, found in rivals if found.lost_at is not None]
        if rivals:
            name, report.finding = (naming or rivals)[0]
            report.evidence = name if naming else None
        elif own.explanation == NO_TRUTH:
            own.explanation = NONE_LASTED if report.flags else NO_FAULT
    labels = {CHECK: "", ROLLOUTS: "Rollouts: ", JUDGE: ""}
    report.remarks = [
        labels[name] + found.explanation
        for name, found in said
        if found is not report.finding and not (name == CHECK and own.cause)
    ]


def _outlived(report: Report, checked: Finding) -> bool:
    """Whether the truth knows of a good node that was made after the check's fault."""
    truth, step = report.truth, checked.lost_at
    if step is None or not truth.has_rules or _basis(truth) != TRUTH:
        return False
    return any(truth.story.born(node) > step and truth.is_good(node) for node in truth.story.tree)


def _as_finding(report: Report, opinion: Opinion) -> Finding:
    story, model = report.truth.story, opinion.call.model.removeprefix("openai:")
    if opinion.node is None:
        return Finding(None, f"The judge, {model}, blames no step: {opinion.reason}.")
    said = f"In the opinion of {model}, the first wrong step is {place_of(story, opinion.node)}."
    return Finding(
        None, f"{said} This opinion has not been verified.", story.born(opinion.node), opinion.node
    )


def _measured(samples: list[Sample]) -> dict[str, Any]:
    counted = count_of(samples)
    rate = wilson([sample.right for sample in samples if sample.right is not None])
    answers = Counter(sample.answer for sample in samples if sample.answer)
    return {
        "rollouts": counted.right + counted.wrong,
        "successes": counted.right,
        "ungraded": counted.drawn - counted.right - counted.wrong,
        **dict(zip(("rate", "low", "high"), rate or (None,) * 3, strict=True)),
        "answers": dict(answers.most_common(MAX_ANSWERS)),
    }


def success_by_step(report: Report) -> list[dict[str, Any]]:
    """Only the points that were sampled. Step 0 is the start."""
    if not report.rollouts:
        return []
    survey = report.rollouts.survey
    found = by_point(survey.samples)
    return [
        {"step": point if survey.by_step else index, "node": None if survey.by_step else str(point)}
        | _measured(found[point])
        for index, point in enumerate(survey.points)
        if found[point]
    ]


def continuations(rollouts: ByRollouts) -> tuple[Sample | None, Sample | None]:
    """One that succeeds and one that fails, from just before the drop and just after it."""
    survey, index = rollouts.survey, rollouts.drop.point
    if rollouts.find().lost_at is None:
        return None, None
    found = by_point(survey.samples)
    before, after = found[survey.points[index - 1]], found[survey.points[index]]
    return (
        next((sample for sample in before if sample.right), None),
        next((sample for sample in after if sample.right is False), None),
    )


def _rollouts_json(report: Report, rollouts: ByRollouts) -> dict[str, Any]:
    survey, story = rollouts.survey, report.truth.story
    every, pair = [*survey.samples, *survey.siblings], continuations(rollouts)
    return as_json(rollouts.find()) | {
        "model": survey.model,
        "simulated": survey.simulated,
        "finished": survey.finished,
        "made": len(every),
        "calls": sum(sample.calls for sample in every),
        "tokens": sum(sample.tokens for sample in every),
        "succeeding_run": pair[0] and pair[0].run,
        "failing_run": pair[1] and pair[1].run,
        "siblings": [
            {"node": str(node), "value": story.score(node), "status": story.tree[node]["status"]}
            | _measured(samples)
            for node, samples in by_point(survey.siblings).items()
        ],
    }


def report_json(report: Report) -> dict[str, Any]:
    story, opinion = report.truth.story, report.opinion
    return as_json(report.finding) | {
        "evidence": report.evidence,
        "title": report.title if report.evidence else None,
        "remarks": report.remarks,
        "checks": [
            {"kind": flag.kind, "node": str(flag.node), "words": flag.words}
            | {"step": len(written_up_to(story, flag.node)) - 1, "reason": worded(story, flag)}
            for flag in report.flags
        ],
        "success_by_step": success_by_step(report),
        "rollouts": report.rollouts and _rollouts_json(report, report.rollouts),
        "judge": opinion
        and {"model": opinion.call.model, "node": opinion.node and str(opinion.node)}
        | {"reply": opinion.call.reply.text},
        "gold": report.record.gold,
    }
