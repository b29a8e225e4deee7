"""Reads YAML from the parser's events, so that no object is ever constructed from a tag.

Scalars stay text until a reader wants a number: an id such as `010` or `no` keeps its spelling.
"""

from dataclasses import dataclass
from typing import Any

from searchlens.importing.documents import Document, Place, fault_at, too_nested
from searchlens.importing.limits import MAX_ALIASED_CHARACTERS, MAX_NESTING

NULLS = ("", "~", "null", "Null", "NULL")
STANDARD = "tag:yaml.org,2002:"
PLAIN_TAGS = {
    None,
    "!",
    *(STANDARD + t for t in ("str", "int", "float", "bool", "null", "map", "seq")),
}


@dataclass(slots=True)
class _Part:
    """A scalar or a collection. Its size and height count what its aliases stand for."""

    value: Any
    anchor: str | None
    size: int = 1
    height: int = 0
    is_mapping: bool = False


def read_yaml(text: str, name: str) -> Document:
    """Its value is the list of the file's documents."""
    import yaml

    builder = _Builder(name)
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            builder.take(event)
    except yaml.YAMLError as error:
        mark, last = getattr(error, "problem_mark", None), text.rstrip().count("\n") + 1
        line = mark.line + 1 if mark else text.count("\n", 0, getattr(error, "position", 0)) + 1
        said = getattr(error, "problem", None) or getattr(error, "reason", "")
        if "nesting depth" in str(said):
            raise too_nested(name, line) from None
        cause = "the YAML is cut off, or damaged" if line >= last else "this is not YAML"
        problem = f"{cause} ({said}). Correct it, or copy the whole file again."
        raise fault_at(name, min(line, last), problem) from None
    documents = builder.open[0].value

    def line_of(place: Place) -> int:
        part, line = documents, 1
        for key in place:
            part = part[key]
            line = builder.lines.get(id(part), line)
        return line

    return Document(name, documents, line_of)


class _Builder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.open = [_Part([], None)]
        # By the identity of each collection.
        self.lines: dict[int, int] = {}
        self._starts: list[int] = []
        self._anchors: dict[str, _Part] = {}
        self._aliased = 0

    def take(self, event: Any) -> None:
        kind, line = type(event).__name__, event.start_mark.line + 1
        if (tag := getattr(event, "tag", None)) not in PLAIN_TAGS:
            problem = f"the tag {str(tag)[:60]} asks for an object, and an import runs no code."
            raise fault_at(self.name, line, f"{problem} Write plain values.")
        if kind == "ScalarEvent":
            value = None if not event.style and event.value in NULLS else event.value
            self._put(_Part(value, event.anchor, len(event.value) + 1))
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            self._check_height(1, line)
            self.open.append(_Part([], event.anchor, 1, 1, kind == "MappingStartEvent"))
            self._starts.append(line)
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            part = self.open.pop()
            part.value = _mapping(part.value) if part.is_mapping else part.value
            self.lines[id(part.value)] = self._starts.pop()
            self._put(part)
        elif kind == "AliasEvent":
            self._put(self._aliased_part(event.anchor, line))

    def _aliased_part(self, anchor: str, line: int) -> _Part:
        if (part := self._anchors.get(anchor)) is None:
            problem = f"the alias *{anchor[:40]} names nothing that is complete above it."
            raise fault_at(self.name, line, f"{problem} Write its value out.")
        self._aliased += part.size
        if self._aliased > MAX_ALIASED_CHARACTERS:
            problem = f"its aliases stand for over {MAX_ALIASED_CHARACTERS:,} characters."
            raise fault_at(self.name, line, f"{problem} Write it without aliases.")
        self._check_height(part.height, line)
        return part

    def _check_height(self, height: int, line: int) -> None:
        if len(self._starts) + height > MAX_NESTING:
            raise too_nested(self.name, line)

    def _put(self, part: _Part) -> None:
        if part.anchor:
            self._anchors[part.anchor] = part
        holder = self.open[-1]
        holder.value.append(part.value)
        holder.size += part.size
        holder.height = max(holder.height, part.height + 1)


def _mapping(items: list[Any]) -> dict[str, Any]:
    own = dict(zip(map(str, items[::2]), items[1::2], strict=True))
    bases = own.pop("<<", [])
    for base in bases if isinstance(bases, list) else [bases]:
        for key, value in base.items() if isinstance(base, dict) else ():
            own.setdefault(key, value)
    return own
