"""Finds a SearchBench answer in text: a list as Python or JSON writes it, or moves in prose."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from engine.tasks.parsing.replies import plain_line
from engine.tasks.searchbench.solving import Element

MAX_ANSWER_CHARACTERS = 200_000
MAX_NESTING = 4
PLAIN_MARKS = str.maketrans("‘’“”−–‑", "''\"\"---")
ANSWER_LABEL = re.compile(r"(?im)\banswer\b[ *_]*(?:is\b[ :]*|[:=]|$)")
SOLUTION_LABEL = re.compile(
    r"(?im)(?:^\W{0,200}+|[.!] )(?:(?:the|my|final|optimal) )*"
    r"solution\b[ *_]*(?:is\b[ :]*|[:=]|$)"
)
LATEX = re.compile(r"\\(?:left|right|boxed|text\w*|math\w+|[\[\]() ,;!])|[${}]")
ARROWS = re.compile(r"\\(?:to|rightarrow)\b|(?<=[A-Z])-(?=[A-Z]\b)|(?<=\d) \+ (?=\d)")
# What follows a move in "move 7, then 3 and 5", and in "add it three times".
AND_THEN = re.compile(
    r"(?i)(?:[,;]| then| and| finally| next)+ ([0-9]{1,6})(?=[,;]|\.?$|\. | then| and)"
)
TIMES = ("", "once", "twice", "three", "four", "five", "six", "seven", "eight", "nine")
REPEATED = re.compile(rf"(?i),? (twice\b|(?:[2-9]|{'|'.join(TIMES[3:])})(?= times\b))")
TOKEN = re.compile(
    r"""(?P<open>[\[(])|(?P<close>[\])])|(?P<gap>[,;\s]+|\#[^\n]*|-+>|→)"""
    r"""|'(?P<text>[^'\n]{0,40})'|"(?P<quoted>[^"\n]{0,40})"|(?P<number>-?[0-9]{1,18})(?![\w.])"""
    r"""|(?P<word>[A-Za-z]{1,20}(?:-[A-Za-z]{1,20})?|[+-])|(?P<other>.)"""
)


class Form(NamedTuple):
    """What the elements of one type's answers look like."""

    # The element's type, or the type of each part of a tuple.
    types: type | tuple[type, ...]
    # A move in words, with {} for each part.
    words: str
    # Matches a move as people and models word it, with a group for each part. Where wordings
    # differ in the order of the parts, every group is named, and the names sort into that order.
    pattern: str
    # Matches a word that needs no quotes around it.
    bare_word: str = "(?!)"
    # Puts a part that the pattern found into the answer's own spelling.
    spell: Callable[[str], str] = str

    def element(self, given: Any) -> Element | None:
        """`given` as an element, if it has the right type. A list will do for a tuple."""
        if not isinstance(self.types, tuple):
            return given if type(given) is self.types else None
        fits = isinstance(given, list | tuple) and tuple(map(type, given)) == self.types
        return tuple(given) if fits else None

    def in_python(self) -> str:
        if not isinstance(self.types, tuple):
            return self.types.__name__
        return f"tuple[{', '.join(part.__name__ for part in self.types)}]"

    def action(self, element: Element) -> str:
        return self.words.format(*element if isinstance(element, tuple) else [element])

    def elements_in(self, line: str) -> list[Element]:
        """The moves that one line names: in words, or as the elements themselves."""
        line = plain_line(line.translate(PLAIN_MARKS))
        if worded := list(self._worded(line)):
            return worded
        line = ARROWS.sub(", ", line)
        items = _list_at(f"[{line.rstrip('.')}]", 0, self.bare_word)[0] or []
        inner = items[0] if len(items) == 1 and isinstance(items[0], list) else []
        return next((found for each in (items, inner, [items]) if (found := self.all_of(each))), [])

    def _worded(self, line: str) -> Iterator[Element]:
        types, end = self.types if isinstance(self.types, tuple) else (self.types,), 0
        pattern = re.compile(self.pattern)
        while found := pattern.search(line, end):
            parts = [
                kind(self.spell(part)) for kind, part in zip(types, _parts(found), strict=True)
            ]
            element, end = tuple(parts) if isinstance(self.types, tuple) else parts[0], found.end()
            times = repeated[1].lower() if (repeated := REPEATED.match(line, end)) else "1"
            yield from [element] * (int(times) if times.isdigit() else TIMES.index(times))
            while self.types is int and (more := AND_THEN.match(line, end)):
                yield int(more[1])
                end = more.end()

    def all_of(self, items: list[Any]) -> list[Element] | None:
        elements = [self.element(item) for item in items]
        return None if None in elements else elements


def read_answer(text: str, form: Form) -> list[Any] | None:
    """What follows the last "Answer:" counts first. Elements of the wrong type are the judge's."""
    text = LATEX.sub("", text[-MAX_ANSWER_CHARACTERS:].translate(PLAIN_MARKS))
    sections = (ANSWER_LABEL if ANSWER_LABEL.search(text) else SOLUTION_LABEL).split(text)
    for section in reversed(sections):
        labelled = section is not sections[0]
        lists = list(_lists_in(section, form.bare_word))
        fitting = [found for items in lists if (found := form.all_of(items))]
        lone_move = isinstance(form.types, tuple) and all(map(form.element, lists))
        if fitting:
            return fitting[0 if labelled else -1]
        if re.search(r"\[[^\]]{0,2000}(?:\.\.\.|…)|\[[^\]]*$", section[-20_000:]):
            return None
        if lists and (labelled or section.strip().startswith("[")) and not lone_move:
            return lists[0]
        if prose := [each for line in section.splitlines() for each in form.elements_in(line)]:
            return prose
        if [] in lists:
            return []
    return None


def _parts(found: re.Match[str]) -> list[str]:
    named = [found[name] for name in sorted(found.re.groupindex)]
    return [part for part in named or found.groups() if part]


def _lists_in(text: str, bare_word: str) -> Iterator[list[Any]]:
    position = 0
    while (position := text.find("[", position)) >= 0:
        found, end = _list_at(text, position, bare_word)
        if found is not None:
            yield found
        position = max(end, position + 1)


def _list_at(text: str, start: int, bare_word: str) -> tuple[list[Any] | None, int]:
    """The list that opens at `start`, or None; and where reading stopped."""
    unclosed: list[list[Any]] = []
    for token in TOKEN.finditer(text, start):
        kind = str(token.lastgroup)
        if kind == "open" and len(unclosed) < MAX_NESTING:
            unclosed.append([])
        elif kind == "close":
            closed = unclosed.pop()
            if not unclosed:
                return closed, token.end()
            unclosed[-1].append(closed)
        elif kind in ("text", "quoted") or (kind == "word" and re.fullmatch(bare_word, token[0])):
            unclosed[-1].append(token[kind])
        elif kind == "number":
            unclosed[-1].append(int(token[0]))
        elif kind != "gap":
            return None, token.start()
    return None, len(text)
