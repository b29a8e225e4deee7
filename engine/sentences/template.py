"""Sentences as templates, and their wording.

Stored runs name sentences and their facts, so reword them freely, but remove or rename neither.
A field of a template takes Python's formats, and these:

    {x:number}       a number, as people read it
    {x:node}         a node's label in quotes; "the start" if it is None
    {x:clip 80}      on one line, of at most 80 characters
    {x:#node}        "1 node", "2 nodes"; or {x:#child/children}
    {x:?words}       the words if x is true; {x:!words} if it is not
    {x:join , }      each of a list, with that between
"""

from enum import Enum
from string import Formatter
from typing import Any

from engine.text import clipped, count, number

Phrase = dict[str, Any]
# A list stands for its items, one after another.
Text = str | Phrase | list[Any]
TEMPLATES: dict[str, str] = {}


class Sentences(Enum):
    """Call a member with its facts, by name."""

    def __init__(self, template: str) -> None:
        self.kind = f"{type(self).__name__}.{self._name_}"
        TEMPLATES[self.kind] = template

    def __call__(self, **facts: Any) -> Phrase:
        facts["say"] = self.kind
        return facts


class _Words(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith(("?", "!")):
            return format_spec[1:] if bool(value) == (format_spec[0] == "?") else ""
        if format_spec.startswith("#"):
            return count(value, *format_spec[1:].split("/"))
        match format_spec.split(" ", 1):
            case ["number"]:
                return number(value)
            case ["node"]:
                return "the start" if value is None else f"“{clipped(value, 70)}”"
            case ["clip", width]:
                return clipped(value, int(width))
            case ["join", between]:
                return between.join(map(worded, value))
        return worded(value) if isinstance(value, dict | list) else format(value, format_spec)


def worded(text: Text) -> str:
    if isinstance(text, dict):
        return _Words().vformat(TEMPLATES[text["say"]], (), text)
    return text if isinstance(text, str) else "".join(map(worded, text))
