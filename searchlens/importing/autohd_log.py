"""The log of an AutoHD evolution by its authors' code: functions and accuracies, by generation."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import msgspec

from engine.errors import BadInput
from engine.methods.autohd.authors_form import FORMS, NAME
from engine.methods.autohd.source import LOGGED, LOGGED_TEST, name_for, short_name
from engine.record.autohd import Heuristic
from engine.record.steps import Outcome
from engine.roles.code_replies import MAX_CODE_CHARACTERS
from engine.text import clipped, count, read_share, tidy
from searchlens.autohd.evolving import evolution_spec
from searchlens.importing.documents import Document
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log
from searchlens.importing.subject import Given, Subject
from searchlens.importing.tree_builder import Recording

ORIGIN = "an AutoHD log"
OPENING = re.compile(r"(?im)^generation \d{1,4}:\s*\nfunction:")
MARKER = re.compile(r"(?im)^(?:generation (\d{1,4}):|(function):|accuracy: *(\S*))[ \r]*$")
TESTING = re.compile(r"(?i)test the best heuristic in (all the|the last) generations?:\s*$")
DESCRIPTION = re.compile(r'(?i)description:\s*(.+)|"""\s*(.+)')
# Words that the functions for each task use.
CLUES = {"blocksworld": r"block|table", "cube": r"face|colou?r|cube", "game24": r"numbers|target"}
MAX_FUNCTIONS = 2000


class Logged(NamedTuple):
    generation: int
    code: str
    accuracy: float
    # The log ends with two earlier functions again, on the test set: "all the" or "the last".
    best_of: str


def is_autohd(text: str) -> bool:
    return bool(OPENING.search(text[:2000]))


def _functions(document: Document) -> Iterator[Logged]:
    text, generation, opened = document.value, 0, None
    for found in MARKER.finditer(text):
        if (found[3] is None) != (opened is None):
            problem = "each Function needs one Accuracy after it. Copy the whole log again."
            raise document.fault([found.start()], problem)
        if opened:
            code = tidy(text[opened.end() : found.start()])
            if (accuracy := read_share(found[3])) is None or len(code) > MAX_CODE_CHARACTERS:
                limit = f"a function has at most {MAX_CODE_CHARACTERS:,} characters"
                raise document.fault([found.start()], f"an accuracy is from 0 to 1, and {limit}.")
            heading = TESTING.search(text, max(0, opened.start() - 80), opened.start())
            yield Logged(generation, code, accuracy, heading[1].lower() if heading else "")
        generation, opened = int(found[1] or generation), found if found[2] else None
    if opened:
        raise document.fault([opened.start()], "the log is cut off. Copy the whole file again.")


def _task_of(functions: list[Logged], given: Given, name: str) -> str:
    if task := (given.task or "").strip().lower():
        if task not in FORMS:
            raise BadInput(f"AutoHD's logs are of {', '.join(FORMS)}. Give one of those tasks.")
        return task
    for task, words in CLUES.items():
        if 2 * sum(bool(re.search(words, each.code)) for each in functions) > len(functions):
            return task
    raise BadInput(f"{name} does not show its task. Give it: one of {', '.join(FORMS)}.")


def read_autohd(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    if given.input:
        raise BadInput("An evolution has no single input. Leave it out.")
    logged = list(_functions(document))
    functions = [each for each in logged if not each.best_of]
    if not any(NAME in each.code for each in functions) or len(functions) > MAX_FUNCTIONS:
        raise BadInput(f"{document.name} must hold 1 to {MAX_FUNCTIONS:,} functions named {NAME}.")
    task = _task_of(functions, given, document.name)
    # The log does not hold the authors' instances, so our analysis has instances of its own.
    spec = evolution_spec(task, None, "sim", 0, {"test": 0})
    named = "gpt-4o" if re.search(r"gpt-?4o(?!.?mini)", document.name.lower()) else None
    subject = Subject(Given(task, spec.input, given.model or named))
    recording = Recording(allowance)
    recording.add(None, state="The problem")
    recording.step("start", [0], "The model is given the problem, and writes heuristics for it.")
    for recording.round, brood in groupby(functions, lambda each: each.generation):
        _generation(recording, list(brood), subject.model)
    best = max(range(1, len(recording.nodes)), key=lambda node: recording.nodes[node]["value"])
    for test in (each for each in logged if each.best_of):
        node = _test(recording, functions, test, document.name)
        best = node if test.best_of == "all the" else best
    recording.update(best, status="goal")
    found = recording.nodes[best]
    said = (
        f"By the log, the best heuristic is {found['action']}, which solves {found['value']:.0%}."
    )
    recording.step("finish", [best], said)
    shown = {"label": "action", "evolution": True, "value_name": "accuracy"}
    shown |= {"round_name": "generation", "round_phase": "evaluate"}
    lacks = ["prompts", "parents", "its instances"]
    display = subject.display(ORIGIN, "AutoHD, evolution", document.name, lacks=lacks, **shown)
    display.caption = count(len(functions), "heuristic")
    spec = msgspec.structs.replace(spec, models={"default": subject.model})
    outcome = Outcome("finished", said)
    return [Log(document.name, subject, display, recording.pack(), outcome, spec=spec)]


def _generation(recording: Recording, brood: list[Logged], model: str) -> None:
    heuristics, nodes = [], []
    for generation, code, *_ in brood:
        about = DESCRIPTION.search(code)
        description = clipped((about[1] or about[2]).strip('"'), 300) if about else ""
        id = name_for(code, node := len(recording.nodes))
        recording.add(0, action=short_name(id), state=description or "No description.")
        heuristics.append(Heuristic(id, description, code, model, generation, [], node, LOGGED))
        nodes.append(node)
    recording.expand(0)
    said = f"The model wrote {count(len(brood), 'heuristic')}."
    recording.step("expand", nodes, said).change.heuristics = heuristics
    for node, each in zip(nodes, brood, strict=True):
        recording.update(node, value=each.accuracy)
    best = max(each.accuracy for each in brood)
    recording.step("evaluate", nodes, f"By the log, the best of them solves {best:.0%}.")


def _test(recording: Recording, functions: list[Logged], test: Logged, name: str) -> int:
    """Returns the node of the function that was tested."""
    same = [node for node, each in enumerate(functions, 1) if each.code == test.code]
    if not same:
        raise BadInput(f"{name} tests a function that no generation holds. Copy the whole log.")
    node = same[0] if test.best_of == "all the" else same[-1]
    recording.update(node, fields={LOGGED_TEST: f"{test.accuracy:.4g}"})
    said = (
        f"By the log, {recording.nodes[node]['action']} solves {test.accuracy:.0%} of the test set."
    )
    recording.step("evaluate", [node], said)
    return node
