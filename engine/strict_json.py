"""JSON that any parser accepts: infinity and NaN travel as the strings inf, -inf and nan."""

import gzip
import io
import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")
PIECE = 200
# How MessagePack begins an infinity or a NaN. Other bytes may match, which only costs time.
NOT_FINITE = re.compile(rb"\xcb[\x7f\xff][\xf0-\xff]")


def finite(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [finite(item) for item in value]
    return value


def dumps(value: Any) -> str:
    """Pure ASCII, so that it survives any console's code page."""
    builtins = msgspec.to_builtins(value)
    try:
        return json.dumps(builtins, allow_nan=False, separators=(",", ":"))
    except ValueError:
        # Walking the whole value is slow, so it is done only when there is something to replace.
        return json.dumps(finite(builtins), separators=(",", ":"))


def in_pieces(value: Any) -> Iterator[str]:
    """As `dumps`. An iterator, alone or as a dict's value, becomes a list one item at a time."""
    if isinstance(value, Iterator):
        yield "["
        for index, item in enumerate(value):
            yield "," if index else ""
            yield from in_pieces(item)
        yield "]"
    elif isinstance(value, dict) and any(isinstance(item, Iterator) for item in value.values()):
        for index, (key, item) in enumerate(value.items()):
            yield f"{',' if index else '{'}{dumps(key)}:"
            yield from in_pieces(item)
        yield "}"
    else:
        yield dumps(value)


def gzipped(value: Any) -> bytes:
    packed = io.BytesIO()
    with io.TextIOWrapper(gzip.GzipFile(fileobj=packed, mode="wb", mtime=0), "ascii") as file:
        file.writelines(in_pieces(value))
    return packed.getvalue()


def packed_to_json(packed: Sequence[bytes]) -> bytes:
    """A JSON list of MessagePack values, several times quicker than `dumps` makes it."""
    parts = []
    # In pieces, so that memory is reused and one infinity slows only its own piece.
    for start in range(0, len(packed), PIECE):
        piece = packed[start : start + PIECE]
        values = msgspec.msgpack.decode(
            whole := b"".join([b"\xdc", len(piece).to_bytes(2), *piece])
        )
        parts.append(
            msgspec.json.encode(finite(values) if NOT_FINITE.search(whole) else values)[1:-1]
        )
    return b"[%s]" % b",".join(parts)


def loads(text: str, kind: type[T]) -> T:
    return msgspec.convert(json.loads(text), kind, strict=False)
