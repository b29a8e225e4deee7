"""A parsed file that can still say on which line each of its parts stands."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec

from engine.errors import BadInput
from searchlens.importing.limits import MAX_NESTING, Allowance

T = TypeVar("T")
# Keys and indexes, from the top down.
Place = Sequence[str | int]

PUNCTUATION = re.compile(r"[\s,:]*")
BRACKETS = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[\[\]{}]')


def fault_at(name: str, line: int, problem: str) -> BadInput:
    return BadInput(f"{name}, line {line}: {problem} Nothing was imported.")


def too_nested(name: str, line: int) -> BadInput:
    return fault_at(name, line, f"it is nested over {MAX_NESTING} levels deep. Flatten it.")


@dataclass
class Document:
    name: str
    value: Any
    line_of: Callable[[Place], int]

    def fault(self, place: Place, problem: str) -> BadInput:
        return fault_at(self.name, self.line_of(place), problem)

    def read(self, place: Place, kind: type[T], what: str) -> T:
        part = self.value
        for key in place:
            part = part[key]
        try:
            return msgspec.convert(part, kind, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            problem = f"this is not {what}: {str(error)[:200]}. Correct it, or write the log again."
            raise self.fault(place, problem) from None


def read_json(text: str, name: str, first_line: int = 1) -> Document:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        end = len(text.rstrip())
        line = first_line + text.count("\n", 0, min(error.pos, end))
        # A cut in the middle of a word or a number is reported at its start.
        if error.msg.startswith("Unterminated") or re.fullmatch(
            r"[\w.+\\-]*", text[error.pos : end]
        ):
            raise fault_at(name, line, "the JSON is cut off. Copy the whole file again.") from None
        problem = f"this is not JSON ({error.msg}, column {error.colno}). Correct it."
        raise fault_at(name, line, problem) from None
    except RecursionError:
        raise too_nested(name, first_line + _lines_before_too_deep(text)) from None
    except ValueError:
        digits = re.search(r"(?<!\d)\d{640}", text)
        line = first_line + text.count("\n", 0, digits.start() if digits else 0)
        raise fault_at(name, line, "a number has thousands of digits. Shorten it.") from None
    if _is_too_nested(value):
        raise too_nested(name, first_line + _lines_before_too_deep(text))
    return Document(name, value, lambda place: first_line + _lines_before(text, place))


def read_json_lines(text: str, name: str, allowance: Allowance) -> Document:
    lines = [(n, line) for n, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
    allowance.expect("nodes", len(lines))
    values = [read_json(line, name, number).value for number, line in lines]
    return Document(name, values, lambda place: lines[int(place[0]) if place else 0][0])


def _is_too_nested(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        if not level:
            break
        parts = (p for each in level for p in (each.values() if type(each) is dict else each))
        level = [part for part in parts if type(part) in (dict, list)]
    return bool(level)


def _lines_before_too_deep(text: str) -> int:
    depth = 0
    for found in BRACKETS.finditer(text):
        depth += (found[0] in ("[", "{")) - (found[0] in ("]", "}"))
        if depth > MAX_NESTING:
            return text.count("\n", 0, found.start())
    return 0


def _lines_before(text: str, place: Place) -> int:
    """Walks the text again, which only an error has to pay for."""
    decode = json.JSONDecoder().raw_decode

    def skip(at: int) -> int:
        found = PUNCTUATION.match(text, at)
        return found.end() if found else at

    at = skip(0)
    with suppress(ValueError, IndexError):
        for wanted in place:
            in_object, at = text[at] == "{", skip(at + 1)
            for index in range(len(text)):
                key, end = decode(text, at) if in_object else (index, at)
                at = skip(end)
                if key == wanted:
                    break
                at = skip(decode(text, at)[1])
    return text.count("\n", 0, at)
