"""The Game of 24 logs of Tree of Thoughts' own code: its beam searches, and its baselines."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from msgspec import Struct

from engine.errors import BadInput
from engine.record.autohd import Answer
from engine.record.spec import Trait
from engine.record.steps import Outcome, Row
from engine.tasks.game24 import LEFT, Game24, Numbers
from engine.text import count
from searchlens.importing import game24_answers as answers
from searchlens.importing.documents import Document, Place
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log, shown_fields
from searchlens.importing.subject import Given, Subject
from searchlens.importing.tree_builder import MAX_ROWS, Recording
from searchlens.importing.values import number_of, text_of
from searchlens.importing.verdicts import note_verdict

BFS_TRAITS = [Trait.BEAM, Trait.NAMED_BFS]
ORIGIN = "a Tree of Thoughts log"
ANSWER, BLANK = "Answer:", "(blank line)"
# Only the name that its code gives the file says which model ran.
FILE_NAME = re.compile(r"([^_]+)_[\d.]+_(?:naive|propose\d|sample\d)\w*_start\d+_end\d+")
ONLY_GAME24 = "Of Tree of Thoughts' baselines, only those of Game of 24 can be imported."
# Each chain that is kept, and its node.
Beam = list[tuple[str, int]]


class Level(Struct):
    x: str
    new_ys: list[str] = []
    values: list[float] = []
    select_new_ys: list[str] = []
    # In XoT's reruns the last level is these: each chain of the beam, and the answer made of it.
    thoughts: list[str] | None = None
    answer: list[str] = []


class Puzzle(Struct):
    ys: list[str]
    idx: int | None = None
    steps: list[Level] = []
    infos: list[dict[str, Any]] = []
    accs: list[bool] = []

    @property
    def marks(self) -> list[bool]:
        """The log's own verdicts on `ys`."""
        return self.accs or [info.get("r") == 1 for info in self.infos]


class Mismatch(Exception):
    """A level does not fit the one before it."""


def is_tot(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and "ys" in first and not {"idx", "steps"}.isdisjoint(first)


def read_tot(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    if (given.task or Game24.name).strip().lower() != Game24.name:
        raise BadInput(f"{document.name} is a log of game24. Leave the task out.")
    is_list = isinstance(document.value, list)
    places = [[index] for index in range(len(document.value))] if is_list else [[]]
    allowance.spend("runs", len(places))
    puzzles = [document.read(place, Puzzle, "a Tree of Thoughts puzzle") for place in places]
    allowance.expect("nodes", sum(len(level.new_ys) for p in puzzles for level in p.steps))
    allowance.spend("events", sum(len(puzzle.steps) + len(puzzle.ys) for puzzle in puzzles))
    if given.input and len(puzzles) > 1:
        raise BadInput(f"{document.name} holds {len(puzzles):,} puzzles. Leave the input out.")
    given, logs = with_model_of(document, given), []
    for position, (place, puzzle) in enumerate(zip(places, puzzles, strict=True)):
        if any("rs" in info or "r_word" in info for info in puzzle.infos):
            raise document.fault(place, f"this is a log of another task. {ONLY_GAME24}")
        stated = puzzle.steps[0].x if puzzle.steps else given.input or _inferred_input(puzzle)
        try:
            subject = Subject(Given(Game24.name if stated else None, stated, given.model))
        except BadInput as error:
            raise document.fault(place, str(error)) from None
        reader = _Reader(subject, subject.recording(allowance))
        try:
            outcome = reader.beam_search(puzzle) if puzzle.steps else reader.baseline(puzzle)
        except Mismatch as error:
            level: Place = [*place, "steps", reader.recording.round - 1]
            raise document.fault(level, f"{error} Write the log again.") from None
        name = f"puzzle {position if puzzle.idx is None else puzzle.idx} of {document.name}"
        title = "Tree of Thoughts" if puzzle.steps else "Tree of Thoughts' baseline"
        inferred = not (puzzle.steps or given.input)
        lacks = ["prompts", *(["the puzzle's numbers"] if inferred else [])]
        fields = shown_fields(reader.recording, lacks)
        fields |= (
            {"round_name": "level", "round_phase": "prune", "traits": BFS_TRAITS}
            if puzzle.steps
            else {}
        )
        if inferred and stated:
            reader.recording.steps[0].why.sentence += " The numbers are inferred from the samples."
        display = subject.display(ORIGIN, title, name, **fields)
        logs.append(Log(name, subject, display, reader.recording.pack(), outcome))
    return logs


def with_model_of(document: Document, given: Given) -> Given:
    named = FILE_NAME.match(document.name)
    return replace(given, model=named[1]) if named and not given.model else given


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def _inferred_input(puzzle: Puzzle) -> str | None:
    """The numbers of a right answer, or those that every first step starts from.

    A wrong answer is no guide: it is often wrong in its numbers.
    """
    marked = list(zip(map(_last_line, puzzle.ys), puzzle.marks, strict=False))
    found = {answers.numbers_in(line) for line, right in marked if right}
    found = found or set(filter(None, map(answers.numbers_before, puzzle.ys)))
    if len(found) != 1:
        return None
    [numbers] = found
    fits = len(numbers) == 4 and all(n.denominator == 1 and 0 <= n < 10_000 for n in numbers)
    if fits and all(right or answers.flaw_of(line, numbers) for line, right in marked):
        return " ".join(map(str, numbers))
    return None


class _Reader:
    def __init__(self, subject: Subject, recording: Recording) -> None:
        self.recording = recording
        self.game = subject.task if isinstance(subject.task, Game24) else None
        self.root = recording.add(None, state=self.game and self.game.caption)
        self.stated: dict[int, Numbers] = {self.root: self.game.initial} if self.game else {}
        # For each answer, what is wrong with it.
        self.flaws: dict[int, str | None] = {}
        recording.started([self.root])

    def beam_search(self, puzzle: Puzzle) -> Outcome:
        recording, beam = self.recording, [("", self.root)]
        for recording.round, level in enumerate(puzzle.steps, 1):
            if level.thoughts is not None:
                beam = self._write_up(beam, level.thoughts, level.answer)
                continue
            if len(level.values) != len(level.new_ys):
                candidates = count(len(level.new_ys), "candidate")
                raise Mismatch(f"this level has {candidates} and {len(level.values)} values.")
            children = [self._add(*origin) for origin in origins(beam, level.new_ys)]
            recording.expanded(list(dict.fromkeys(node for _, node in beam)), children)
            for child, value in zip(children, level.values, strict=True):
                recording.update(child, value=number_of(value))
            beam = [(level.new_ys[index], children[index]) for index in selected(level)]
            if children:
                recording.valued(children)
                recording.cut(children, [node for _, node in beam])
        return self._finish([node for _, node in beam], puzzle.marks)

    def _write_up(self, beam: Beam, chains: list[str], replies: list[str]) -> Beam:
        if chains != [text for text, _ in beam] or len(replies) != len(chains):
            raise Mismatch("the last level does not have one answer for each chain of the beam.")
        pairs = zip(beam, replies, strict=True)
        ends = [self._add_answer(node, _last_line(reply)) for (_, node), reply in pairs]
        if ends:
            self.recording.expanded([node for _, node in beam], ends)
        return list(zip(chains, ends, strict=True))

    def baseline(self, puzzle: Puzzle) -> Outcome:
        """Each sample is a chain of its own, whose last line is its answer."""
        ends, marks = [], dict(enumerate(puzzle.marks))
        for index, sample in enumerate(puzzle.ys):
            *lines, last = [line for line in sample.split("\n") if line.strip()] or [""]
            chain = [self.root]
            for line in lines:
                if line.strip().lower() != "steps:":
                    chain.append(self._add(chain[-1], line))
            ends.append(self._add_answer(chain[-1], last))
            if not self.game:
                self.flaws[ends[-1]] = None if marks.get(index) else "is wrong, says the log"
            for node in chain:
                self.recording.expand(node)
            self.recording.round = index + 1
            sentence = f"Sample {index + 1:,} ends in {self.recording.name(ends[-1])}."
            self.recording.step("expand", chain, sentence)
        return self._finish(ends, puzzle.marks if self.game else [])

    def _add(self, parent: int, line: str) -> int:
        line, game = text_of(line.strip()) or "", self.game
        if answers.without_lead(line) is not None or (
            game and not answers.flaw_of(line, game.initial)
        ):
            return self._add_answer(parent, line)
        moves = game.read_moves(line, self.stated.get(parent, ())) if game else []
        if not (game and moves):
            return self.recording.add(parent, action=line or BLANK)
        if parent not in self.stated and not LEFT.search(line.lower()):
            return self.recording.add(parent, action=moves[0].action)
        state = game.describe(moves[0].state)
        node = self.recording.add(parent, action=moves[0].action, state=state, imagined=True)
        self.stated[node] = moves[0].state
        return node

    def _add_answer(self, parent: int, line: str) -> int:
        lead_cut = answers.without_lead(line)
        action = text_of(f"{ANSWER} {line if lead_cut is None else lead_cut}".strip())
        node = self.recording.add(parent, action=action)
        self.flaws[node] = answers.flaw_of(line, self.game.initial) if self.game else "is unchecked"
        return node

    def _finish(self, kept: list[int], marks: list[bool]) -> Outcome:
        recording = self.recording
        kept = [self._past_blanks(node) for node in kept]
        for node in kept:
            recording.update(node, status="dead")
        for node, flaw in self.flaws.items():
            recording.update(node, status="rejected" if flaw else "goal")
        flaws = [self.flaws.get(node, "is no answer") for node in kept]
        right = [node for node, flaw in zip(kept, flaws, strict=True) if not flaw]
        of_all = f"of the {count(len(kept), 'final candidate')}"
        if right:
            first = "The first is right." if not flaws[0] else f"The first {flaws[0]}."
            verb = "is" if len(right) == 1 else "are"
            sentence = (
                f"Solved by {recording.name(right[0])}: {len(right):,} {of_all} {verb} right."
            )
            solution = self._solution(right[0])
            outcome = Outcome("solved", f"{sentence} {first}", solution, (solution and 3.0) or None)
        else:
            first = f" The first, {recording.name(kept[0])}, {flaws[0]}." if kept else ""
            outcome = Outcome("failed", f"No solution: none {of_all} is a right answer.{first}")
        for node in (focus := (right or kept)[:1]):
            note_verdict(recording, node, outcome, any(marks) if marks else None)
        step = recording.step("finish", focus, outcome.message)
        step.why.columns = ["verdict"]
        for node, flaw in zip(kept, flaws, strict=True):
            step.change.answers.append(Answer([recording.nodes[node]["action"]], not flaw))
            step.why.rows.append(Row(node, recording.text(node), [flaw or "is right"], not flaw))
        del step.why.rows[MAX_ROWS:]
        return outcome

    def _past_blanks(self, node: int) -> int:
        """Blank lines after an answer do not spoil it."""
        above = node
        while self.recording.nodes[above]["action"] == BLANK:
            above = self.recording.nodes[above]["parent"]
        return above if above in self.flaws else node

    def _solution(self, answer: int) -> list[Any] | None:
        """The search's own moves if they are right, as an answer can be right after wrong ones."""
        if not self.game:
            return None
        nodes, moves, node = self.recording.nodes, [], answer
        while (node := nodes[node]["parent"]) != self.root:
            moves.append(nodes[node]["action"])
        moves.reverse()
        return (
            moves if self.game.check(moves).correct else answers.moves_of(nodes[answer]["action"])
        )


def origins(beam: Beam, candidates: list[str]) -> list[tuple[int, str]]:
    """Each candidate's parent and new line. They come in the beam's order, which may repeat."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, (text, _) in reversed(list(enumerate(beam))):
        places[text].append(place)
    lengths = sorted({len(text) for text in places}, reverse=True)
    origins, place, opening = [], -1, ""
    for candidate in candidates:
        prefixes = (candidate[:length] for length in lengths if length <= len(candidate))
        if (above := next((prefix for prefix in prefixes if prefix in places), None)) is None:
            raise Mismatch("a candidate of this level continues nothing in the beam.")
        waiting = places[above]
        # Between equal neighbours in the beam, the same first proposal marks the boundary.
        again = waiting[-1] == place + 1 and candidate == opening
        if place < 0 or beam[place][0] != above or again:
            place, opening = waiting.pop() if len(waiting) > 1 else waiting[0], candidate
        origins.append((beam[place][1], candidate[len(above) :]))
    return origins


def selected(level: Level) -> list[int]:
    """Of equal candidates, the best valued was taken first, and then the earliest."""
    values = [-math.inf if math.isnan(value) else value for value in level.values]
    copies: dict[str, list[int]] = defaultdict(list)
    for index in sorted(range(len(values)), key=lambda index: (values[index], -index)):
        copies[level.new_ys[index]].append(index)
    if not copies.keys() >= set(level.select_new_ys):
        raise Mismatch("this level keeps something that is not among its candidates.")
    return [
        copies[text].pop() if len(copies[text]) > 1 else copies[text][0]
        for text in level.select_new_ys
    ]
