"""Tree of Thoughts' creative writing: plans, and then passages, each level chosen by votes."""

from typing import Any

from engine.errors import BadInput
from engine.record.steps import Outcome
from engine.tasks.writing import NO_TRUTH, Writing
from engine.text import clipped
from searchlens.importing.documents import Document
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log, shown_fields
from searchlens.importing.subject import Given, Subject
from searchlens.importing.tree_of_thoughts import (
    BFS_TRAITS,
    ORIGIN,
    Mismatch,
    Puzzle,
    is_tot,
    origins,
    selected,
    with_model_of,
)
from searchlens.importing.values import number_of, text_of


def is_writing(value: Any) -> bool:
    """The Game of 24's input has no letters."""
    first = value[0] if isinstance(value, list) and value else value
    levels = first["steps"] if is_tot(value) and isinstance(first.get("steps"), list) else []
    stated = (level.get("x") for level in levels[:1] if isinstance(level, dict))
    return any(isinstance(x, str) and sum(map(str.isalpha, x)) > 20 for x in stated)


def read_writing(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    if given.input or (given.task or Writing.name).strip().lower() != Writing.name:
        raise BadInput(f"{document.name} states its own writing tasks. Leave out task and input.")
    is_list = isinstance(document.value, list)
    places = [[index] for index in range(len(document.value))] if is_list else [[]]
    allowance.expect("runs", len(places))
    model, logs = with_model_of(document, given).model, []
    for position, place in enumerate(places):
        puzzle = document.read(place, Puzzle, "a Tree of Thoughts writing task")
        name = f"passage {position if puzzle.idx is None else puzzle.idx} of {document.name}"
        try:
            logs.append(_log(puzzle, name, model, allowance))
        except Mismatch as error:
            raise document.fault(place, f"{error} Write the log again.") from None
    return logs


def _subject(sentences: str, model: str | None) -> Subject:
    try:
        return Subject(Given(Writing.name, sentences, model))
    except BadInput:
        # A few of the authors' inputs lack a full stop, and are not four sentences to the task.
        return Subject(Given(None, sentences, model))


def _log(puzzle: Puzzle, name: str, model: str | None, allowance: Allowance) -> Log:
    if not puzzle.steps:
        raise Mismatch("this task has no steps.")
    subject = _subject(puzzle.steps[0].x, model)
    recording = subject.recording(allowance)
    beam = [("", recording.add(None, state=text_of(puzzle.steps[0].x.strip())))]
    odd = " They are not four, so the task's own check is left out." if not subject.task else ""
    recording.step("start", [0], f"Sentences, each of which must end a paragraph.{odd}")
    for recording.round, level in enumerate(puzzle.steps, 1):
        if not level.new_ys or len(level.values) != len(level.new_ys):
            raise Mismatch("a level needs candidates, and a number of votes for each.")
        children = []
        for parent, text in origins(beam, level.new_ys):
            said = text_of(text.strip()) or ""
            children.append(recording.add(parent, action=clipped(said, 200), state=said))
        recording.expanded([node for _, node in beam], children)
        for child, votes in zip(children, level.values, strict=True):
            recording.update(child, value=number_of(votes))
        recording.valued(children)
        beam = [(level.new_ys[index], children[index]) for index in selected(level)]
        recording.cut(children, [node for _, node in beam])
    ends = [node for _, node in beam][:1]
    for node in ends:
        recording.update(node, status="answered")
    outcome = Outcome("finished", f"It took the passage with the most votes. {NO_TRUTH}")
    recording.step("finish", ends, outcome.message)
    shown = shown_fields(recording, ["prompts"]) | {"label": "action", "answers": True}
    shown |= {"value_name": "votes", "round_name": "level", "round_phase": "prune"}
    display = subject.display(ORIGIN, "Tree of Thoughts", name, traits=BFS_TRAITS, **shown)
    return Log(name, subject, display, recording.pack(), outcome)
