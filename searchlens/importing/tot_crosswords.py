"""Tree of Thoughts' depth-first search of crosswords. Its log lists visits, and not the clues."""

import json
from typing import Any

from msgspec import Struct

from engine.errors import BadInput
from engine.record.spec import UNTRIED, Trait
from engine.record.steps import Outcome
from engine.tasks.chain import Entry
from engine.tasks.crosswords import Crosswords
from engine.tasks.crosswords.reader import pick_puzzle
from engine.text import count
from searchlens.importing.documents import Document
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log, shown_fields
from searchlens.importing.subject import Given, Subject
from searchlens.importing.tree_builder import Recording
from searchlens.importing.tree_of_thoughts import ORIGIN
from searchlens.importing.values import text_of
from searchlens.importing.verdicts import note_verdict

LETTERS, WORDS = 25, 10


class Shares(Struct):
    r_letter: float
    r_word: float


class Visit(Struct):
    actions: list[str]
    info: Shares
    count: dict[str, int] = {}


def is_crosswords(value: Any) -> bool:
    searches = value if isinstance(value, list) else []
    visits = (visit for each in searches[:20] if isinstance(each, list) for visit in each[:1])
    return any(isinstance(visit, dict) and "actions" in visit for visit in visits)


def read_crosswords(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    """The input, if there is one, is the authors' file of puzzles, in the log's order."""
    if (given.task or Crosswords.name).strip().lower() != Crosswords.name:
        raise BadInput(f"{document.name} is a log of crosswords. Leave the task out.")
    allowance.expect("runs", len(document.value))
    logs = []
    for place in range(len(document.value)):
        visits = document.read([place], list[Visit], "a list of a crossword search's visits")
        puzzle = json.dumps(pick_puzzle(given.input, place + 1)) if given.input else None
        subject = Subject(Given(puzzle and Crosswords.name, puzzle, given.model))
        recording, name = subject.recording(allowance), f"crossword {place + 1} of {document.name}"
        try:
            nodes = _search(recording, subject, visits)
        except BadInput as error:
            raise document.fault([place], f"in crossword {place + 1}, {error}") from None
        outcome = _finish(recording, subject, visits, nodes)
        shown = shown_fields(
            recording, ["prompts", UNTRIED, *(["the clues"] if not puzzle else [])]
        )
        shown |= {"label": "action", "order": "deepest", "traits": [Trait.NAMED_DFS]}
        display = subject.display(ORIGIN, "Tree of Thoughts, by DFS", name, **shown)
        logs.append(Log(name, subject, display, recording.pack(), outcome))
    return logs


def _search(recording: Recording, subject: Subject, visits: list[Visit]) -> list[int]:
    """The node of each visit."""
    task, nodes = subject.task, list[int]()
    by_way: dict[tuple[str, ...], int] = {(): recording.add(None, state=task and task.describe(()))}
    recording.step("start", [0], "Start with an empty grid.")
    for recording.round, visit in enumerate(visits, 1):
        way = tuple(text_of(action) or "" for action in visit.actions)
        if not way or way[:-1] not in by_way:
            raise BadInput(f"visit {recording.round} does not continue any earlier visit.")
        letters, words = round(visit.info.r_letter * LETTERS), round(visit.info.r_word * WORDS)
        if task and not nodes and f" {letters} of {LETTERS} " not in task.check([*way]).reason:
            raise BadInput("the log does not fit the puzzle. Give the log's own puzzles, in order.")
        clues = ", ".join(f"{n} {text_of(word)}" for word, n in visit.count.items() if n)
        fields = {"right, by the log": f"{count(words, 'word')}, {count(letters, 'letter')}"}
        fields |= {"the model’s verdicts on clues": clues} if clues else {}
        state = task and task.describe(tuple(map(Entry, way)))
        recording.expand(parent := by_way[way[:-1]])
        node = by_way[way] = recording.add(parent, action=way[-1], state=state, fields=fields)
        nodes.append(node)
        recording.step("expand", [node], f"Tried “{way[-1]}”, as word {len(way)}.")
        # The authors also ran it without pruning, so only the next visit shows what happened.
        later = visits[recording.round : recording.round + 1]
        if (hopeless := visit.count.get("impossible")) and all(
            len(each.actions) <= len(way) for each in later
        ):
            recording.update(node, status="pruned")
            said = (
                f"The model calls {count(hopeless, 'clue')} impossible, so the search backtracks."
            )
            recording.step("prune", [node], said)
    return nodes


def _finish(
    recording: Recording, subject: Subject, visits: list[Visit], nodes: list[int]
) -> Outcome:
    """As in the paper, the answer is the first of the deepest states."""
    if not visits:
        recording.step("finish", [], said := "No solution: the search tried no word.")
        return Outcome("failed", said)
    node, visit = max(zip(nodes, visits, strict=True), key=lambda pair: len(pair[1].actions))
    right = logged = visit.info.r_word == 1
    reason = f"By the log, it has {round(visit.info.r_word * WORDS)} of {WORDS} words right."
    if subject.task:
        check = subject.task.check(visit.actions)
        right, reason = check.correct, check.reason
    said = f"The answer is the deepest state. {reason}"
    outcome = Outcome("solved" if right else "failed", said, [*map(text_of, visit.actions)])
    recording.update(node, status="goal" if right else "rejected")
    note_verdict(recording, node, outcome, logged if subject.task else None)
    recording.step("finish", [node], outcome.message)
    return outcome
