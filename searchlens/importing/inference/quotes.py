"""Finds where a request quotes an earlier reply: a line of it, or a whole field of a line."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from operator import not_

from searchlens.importing.inference.verdicts import parsed_json

TOKEN = re.compile(r"\w+(?:\.\d+)?|[^\w\s]")
MARKER = re.compile(r"\s*(?:[-*•]|\(?\d{1,3}[.)]|\(?[a-zA-Z]\))\s+")
LABEL = re.compile(r"\s*[\"*]*[^\W\d][\w ]{0,40}[\"*]*:\**\s*")
BETWEEN_FIELDS = re.compile(r'[()\[\]{}";|→]|[-=]>|</?\w+>|, (?=\w[\w ]{0,20}:)')
IN_QUOTES = re.compile(r'"([^"]+)"|“([^”]+)”|\'([^\']+)\'|`([^`]+)`|>([^<>]+)</')
# Of a reply, and from the end of a request.
MAX_LINES = 200
# A line this long is looked for anywhere in a request. A shorter one could be there by chance.
OPENING_WORDS = 4
# How many words that a template seems to have may belong to the quote, and the longest field.
OVERLAP, FIELD_WORDS = 4, 12


def plain(text: str) -> str:
    """Without what quoting may change: case, spaces and a full stop."""
    return " ".join(TOKEN.findall(text.casefold())).removesuffix(" .")


def lines_of(reply: str) -> list[str]:
    """Of JSON that holds one list, its items."""
    value = parsed_json(reply)
    lists = [x for x in (value.values() if isinstance(value, dict) else [value]) if type(x) is list]
    if len(lists) == 1 and lists[0]:
        lines = [x if isinstance(x, str) else json.dumps(x, ensure_ascii=False) for x in lists[0]]
    else:
        lines = reply.splitlines()
    return [line.strip() for line in lines if line.strip()][:MAX_LINES]


def _unlabelled(text: str) -> list[str]:
    """The text, and what is left as its marker and each label come off."""
    forms = [text]
    for opening in (MARKER, LABEL, MARKER, LABEL):
        if found := opening.match(forms[-1]):
            forms.append(forms[-1][found.end() :])
    return forms


def wholes_of(line: str) -> list[str]:
    return _worded(_unlabelled(line))


def fields_of(line: str) -> list[str]:
    parts = BETWEEN_FIELDS.split(re.sub(r'"\w+":', '"', line))
    if len(parts) == 1:
        # The result of a calculation.
        return _worded(line.split("=")[1:][-1:])
    return _worded([_unlabelled(part)[-1] for part in parts])


def _worded(texts: list[str]) -> list[str]:
    return [text for text in dict.fromkeys(map(plain, texts)) if re.search(r"\w", text)]


class Quotes:
    """What may be quoted. A piece is a line or a field, made plain."""

    def __init__(self) -> None:
        # For each piece, the nodes that have it, each with the line that it is in.
        self.holders: dict[str, dict[int, str]] = defaultdict(dict)
        self._by_opening: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)

    def add(self, node: int, line: str) -> list[str]:
        wholes = wholes_of(line)
        for whole in wholes:
            if len(words := whole.split()) >= OPENING_WORDS:
                self._by_opening[tuple(words[:OPENING_WORDS])][whole] = None
        pieces = [*wholes, *fields_of(line)]
        for piece in pieces:
            self.holders[piece][node] = line
        return pieces

    def forget(self, node: int, line: str) -> None:
        for piece in [*wholes_of(line), *fields_of(line)]:
            self.holders[piece].pop(node, None)

    def in_prompt(self, prompt: str, own: tuple[int, int] | None) -> list[str]:
        """The pieces that it quotes, the last first. `own` is the part that is not its template."""
        start, end = own if own and own[0] < own[1] else (0, len(prompt))
        first, last = prompt.rfind("\n", 0, start) + 1, (prompt + "\n").index("\n", end)
        lines = [line for line in prompt[first:last].split("\n") if line.strip()][-MAX_LINES:]
        pieces: Iterator[str | None] = map(self._in_line, reversed(lines))
        if not own:
            # Its examples may hold a piece by chance, so only the last stretch of quotes counts.
            pieces = takewhile(bool, dropwhile(not_, pieces))
        found = list(filter(None, pieces))
        if found or not lines:
            return found
        if own:
            return self._known(_widened(prompt[first:start], prompt[start:end], prompt[end:last]))
        return self._known(field for line in lines[:-4:-1] for field in _possible_fields(line))

    def _known(self, pieces: Iterator[str]) -> list[str]:
        return next(([piece] for piece in pieces if self.holders.get(piece)), [])

    def _in_line(self, line: str) -> str | None:
        forms = wholes_of(line)
        if not forms:
            return None
        quoted = ("".join(found) for found in reversed(IN_QUOTES.findall(line)))
        if known := self._known(iter([*forms, *map(plain, quoted)])):
            return known[0]
        words, spaced = forms[0].split(), f" {forms[0]} "
        openings = zip(*(words[n:] for n in range(OPENING_WORDS)), strict=False)
        wholes = (whole for each in openings for whole in self._by_opening.get(each, ()))
        inside = [whole for whole in wholes if f" {whole} " in spaced and self.holders[whole]]
        return max(inside, key=lambda x: (spaced.rindex(x) + len(x), len(x)), default=None)


def _widened(before: str, own: str, after: str) -> Iterator[str]:
    """A template that was learnt from few prompts may hold the start or the end of a quote."""
    words = plain(before + own + after).split()
    start, end = len(plain(before).split()), len(words) - len(plain(after).split())
    spans = [
        (first, last)
        for first in range(max(start - OVERLAP, 0), start + 1)
        for last in range(end, min(end + OVERLAP, len(words)) + 1)
    ]
    return _whole_spans(words, spans)


def _possible_fields(line: str) -> Iterator[str]:
    """With no template to go by, only what is unlikely to be a phrase of the template."""
    words = plain(line).split()[-50:]
    spans = [
        (first, last)
        for first in range(len(words))
        for last in range(first + 2, min(first + FIELD_WORDS, len(words)) + 1)
        if last - first > 2 or words[first][0].isdigit()
    ]
    return _whole_spans(words, spans)


def _whole_spans(words: list[str], spans: list[tuple[int, int]]) -> Iterator[str]:
    """The longest first. Part of a list of numbers is no field."""

    def cuts_a_list(at: int) -> bool:
        return 0 < at < len(words) and words[at - 1][0].isdigit() and words[at][0].isdigit()

    for first, last in sorted(spans, key=lambda span: span[0] - span[1]):
        if not (cuts_a_list(first) or cuts_a_list(last)):
            yield " ".join(words[first:last])
