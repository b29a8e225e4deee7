"""A gold answer that the user has corrected. Rollouts' stored answers are graded again."""

from msgspec.structs import replace

from engine.errors import BadInput
from engine.record.investigation import Sample, Survey
from engine.runner.specs import load_task
from engine.tasks import all_tasks
from engine.tasks.chain import ANSWER
from engine.tasks.question import Question
from engine.tasks.question.reader import MAX_KEY
from storage.runs import RunInfo


def corrected_task(run: RunInfo, gold: str) -> Question:
    task = load_task(run.spec) if run.spec.task in all_tasks() else None
    if not isinstance(task, Question) or not run.grade:
        raise BadInput(
            "Only runs of the task `question`, and imported chains, have a gold answer that can "
            "be corrected."
        )
    if len(gold) > MAX_KEY:
        raise BadInput(
            f"A gold answer can have at most {MAX_KEY} characters. Give only the answer, without "
            "its explanation."
        )
    return task.with_gold(gold)


def is_right(task: Question, answer: str | None) -> bool | None:
    check = task.check([f"{ANSWER}{answer}"] if answer else [])
    return check.correct if check.graded else None


def regraded(survey: Survey, task: Question | None) -> Survey:
    if not task:
        return survey
    answers = {sample.answer for sample in (*survey.samples, *survey.siblings)}
    marks = {answer: is_right(task, answer) for answer in answers}

    def again(samples: list[Sample]) -> list[Sample]:
        return [s if s.cut_off else replace(s, right=marks[s.answer]) for s in samples]

    return replace(survey, samples=again(survey.samples), siblings=again(survey.siblings))
