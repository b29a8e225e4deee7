"""What the browser needs of a lesson. The app sends it, and an exported course holds it."""

import hashlib
from typing import Any

from engine.analysis.deviations import DETECTORS
from engine.strict_json import dumps
from searchlens.lessons.frequency import EFFECTS, Frequency
from searchlens.lessons.lesson import Lesson
from searchlens.lessons.opening import Opened, roles_to_play
from storage.database import Database
from viz.html.prose import paragraphs, phrase


def lesson_data(lessons: list[Lesson], index: int) -> dict[str, Any]:
    lesson, head = lessons[index], lessons[index].head
    effect = EFFECTS.get(head.effect or "")
    data: dict[str, Any] = {
        "name": lesson.name,
        "title": lesson.title,
        "number": index + 1,
        "previous": lessons[index - 1].name if index else None,
        "next": lessons[index + 1].name if index + 1 < len(lessons) else None,
        "words": {position: _words(lesson, position) for position in lesson.positions},
        "dial": head.dial and {"name": head.dial.name, "values": list(lesson.positions)},
        "effect": f"B: {DETECTORS[head.deviation][0]}" if head.effect == "deviates" else effect,
        "measure": head.measure,
        "view": head.view,
    }
    data["version"] = hashlib.sha256(dumps([data, head, lesson.stops]).encode()).hexdigest()
    return data


def _words(lesson: Lesson, position: str) -> dict[str, Any]:
    prediction = lesson.prediction(position)
    parts = {"opening": lesson.opening, "takeaway": lesson.takeaway, "evidence": lesson.evidence}
    parts["real"] = lesson.real
    return {part: paragraphs(lesson.worded(text, position)) for part, text in parts.items()} | {
        "question": paragraphs(prediction.question),
        "choices": [(phrase(text), right) for text, right in prediction.choices],
    }


def opened_data(
    database: Database, lesson: Lesson, opened: Opened, is_live: bool = True
) -> dict[str, Any]:
    """Another seed, another map and taking the model's place all need a live server."""
    runs = [
        {"id": run.id, "name": run.name, "playable": is_live and bool(roles_to_play(database, run))}
        for run in opened.runs
    ]
    varies = is_live and all(x.is_free for x in lesson.plan(opened.position, opened.seed)[:2])
    stops = [stop._asdict() for stop in opened.stops]
    # A model that is named here may be asked only at other positions of the dial.
    idle = varies and any(run.simulated and not run.calls for run in opened.runs[:2])
    return opened._asdict() | {"runs": runs, "stops": stops, "varies": varies, "idle": idle}


def frequency_data(frequency: Frequency) -> dict[str, Any]:
    return {"done": frequency.done, "problem": frequency.problem, "rows": frequency.rows()}
