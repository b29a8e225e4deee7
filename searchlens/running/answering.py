"""For a run whose model is `you`: what it is asking, and the replies."""

from collections.abc import Mapping
from contextlib import closing, suppress
from typing import Any, NamedTuple

from engine.core.caller import Stopped, Unanswered
from engine.core.model import YOU, Model, Question
from engine.errors import BadInput
from engine.models.person import YOUR_TURN
from engine.offers import Offer
from engine.record.calls import Call, Reply
from engine.roles.evaluators.prompted import Classifier
from engine.roles.parts import all_evaluators
from engine.tasks.base import Task
from engine.text import storable
from searchlens.running.reexecution import catch_up
from storage.database import Database
from storage.history import append_calls
from storage.runs import RunInfo, set_fields

MAX_REPLY = 10_000
# What a question of each kind asks, and the replies to choose from.
WORDS = {
    "moves": ("Which moves should it try?", []),
    "reasoned_move": ("Which move should it try?", []),
    "thought": ("Think aloud: what should it do next?", []),
    "outcome": ("What does the move lead to?", []),
    "distance": ("How many moves are still needed?", []),
    "verdict": ("Can the goal be reached from here?", []),
    "score": ("How promising is this, out of ten?", ["1", "3", "5", "7", "10"]),
    "approval": ("Is this a good move?", ["yes", "no"]),
    "correctness": ("Is this correct so far?", ["correct", "incorrect"]),
}


class Asked(NamedTuple):
    """One prompt. If it is sampled several times, one reply serves all its calls."""

    calls: list[Call]
    question: str
    subject: str
    choices: list[str]
    # How many of the choices a reply may hold.
    most: int
    is_short: bool

    def as_json(self) -> dict[str, Any]:
        call = self.calls[0]
        about = {"call": str(call.id), "role": call.role, "prompt": call.prompt}
        return about | {"question": self.question, "subject": self.subject, "choices": self.choices}


def turn_of(run: RunInfo) -> str:
    """Differs each time that the run waits for a reply; empty while it does not."""
    return (
        f"turn {run.steps}/{run.calls}"
        if run.status == "paused" and run.message == YOUR_TURN
        else ""
    )


def questions(database: Database, run: RunInfo) -> list[Asked]:
    if not turn_of(run):
        return []
    caught, by_prompt = catch_up(database, run, lambda _: None), dict[str, Asked]()

    def note(model: str, role: str, unanswered: Unanswered, service: Model | None) -> None:
        for call, request in unanswered if model == YOU else []:
            asked = _asked(request.question.task or caught.execution.task, request.question)
            by_prompt.setdefault(call.prompt, asked).calls.append(call)
        raise Stopped("paused")

    caught.execution.caller.answer = note  # type: ignore[method-assign]
    with closing(caught.later_steps), suppress(Stopped):
        next(caught.later_steps, None)
    return list(by_prompt.values())


def _asked(task: Task[Any], question: Question) -> Asked:
    words, choices = WORDS.get(question.kind, ("Reply to the prompt.", []))
    if isinstance(evaluator := all_evaluators().get(question.kind), Classifier):
        choices = list(evaluator.values)
    if question.kind in ("moves", "reasoned_move") and Offer.MOVES in task.offers:
        untried = (move for move in task.moves(question.state) if move.action not in question.tried)
        choices = list(dict.fromkeys(map(task.write_move, untried)))
    subject = "" if question.state is None else task.headline(question.state)
    subject += f" → {question.action}" if question.action else ""
    return Asked([], words, subject, choices, question.count, question.kind in WORDS)


def answer(database: Database, run: RunInfo, replies: Mapping[Any, str]) -> None:
    """Put the replies in the journal, where the run finds them when it goes on."""
    waiting = {str(asked.calls[0].id): asked for asked in questions(database, run)}
    calls = []
    for reference, text in replies.items():
        if not (asked := waiting.get(str(reference).strip())):
            open_now = (
                f"It is waiting for {', '.join(waiting)}" if waiting else "No call is waiting"
            )
            raise BadInput(f"Call {str(reference)[:20]} is not waiting for your reply. {open_now}.")
        if not 0 < len(text := storable(str(text)).strip()) <= MAX_REPLY:
            raise BadInput(
                f"A reply must have 1 to {MAX_REPLY:,} characters. Answer call {reference}."
            )
        for call in asked.calls:
            call.reply = Reply(text, "stop")
        calls += asked.calls
    with database.writing() as connection:
        set_fields(connection, run.id, {"message": ""})
        append_calls(connection, run.id, calls)
