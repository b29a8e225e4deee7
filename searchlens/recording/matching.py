"""Tells whether a rerun's request is one that is on record."""

import hashlib
import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from engine.errors import BadInput
from engine.text import clipped
from searchlens.dialects import Dialogue, dialect_of
from storage.database import Database
from storage.exchanges import Exchange, read_exchanges, steps_by_exchange

MAX_PATTERNS, MAX_NESTING = 20, 100
IGNORED = "…"


def fields_in(body: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(body), dict):
            return fields
    return None


def dialogue_of(exchange: Exchange) -> Dialogue | None:
    """None unless it is a call that brought a reply."""
    dialect = dialect_of(exchange.path.partition("?")[0])
    if not (dialect and exchange.method == "POST" and 200 <= exchange.status < 300):
        return None

    def read(request: bytes) -> Dialogue | None:
        return dialect.read(fields_in(request) or {}, exchange.response or b"", exchange.is_stream)

    dialogue = read(exchange.sent or exchange.request)
    if dialogue and exchange.sent and (own := read(exchange.request)):
        dialogue.own_turns = own.turns
    return dialogue


def _lines(value: Any, place: str, depth: int = 0) -> Iterator[str]:
    if value and isinstance(value, dict | list) and depth < MAX_NESTING:
        for name, part in sorted(value.items()) if isinstance(value, dict) else enumerate(value):
            yield from _lines(part, f"{place}.{name}" if place else str(name), depth + 1)
    else:
        yield f"{place}: {value if isinstance(value, str) else json.dumps(value)}"


class Matcher:
    """Two requests are the same if they say the same, outside the patterns to ignore."""

    def __init__(self, ignored: Sequence[str]) -> None:
        if len(ignored) > MAX_PATTERNS:
            raise BadInput(f"Up to {MAX_PATTERNS} patterns can be ignored. Join some with |.")
        try:
            self._patterns = [re.compile(pattern, re.MULTILINE) for pattern in ignored]
        except re.error as error:
            raise BadInput(
                f"'{clipped(str(error.pattern), 60)}' is no regular expression: {error.msg}. Write "
                r"one like \d\d:\d\d:\d\d."
            ) from None

    def text(self, exchange: Exchange, body: bytes | None = None) -> str:
        """A line for each of its fields."""
        fields = fields_in(body := body or exchange.request)
        lines = _lines(fields, "") if fields else [body.decode(errors="backslashreplace")]
        text = "\n".join([f"{exchange.method} /{exchange.path}", *lines])
        for pattern in self._patterns:
            text = pattern.sub(IGNORED, text)
        return text

    def key(self, exchange: Exchange, body: bytes | None = None) -> bytes:
        return hashlib.sha256(self.text(exchange, body).encode(errors="surrogatepass")).digest()


class Record:
    """A run's exchanges. Equal requests get theirs in the order that they first had them."""

    def __init__(self, database: Database, run_id: str, matcher: Matcher) -> None:
        self._database, self._run_id = database, run_id
        steps = steps_by_exchange(database, run_id)
        # The steps whose requests the rerun has yet to make, in order, by exchange.
        self.owed = dict(sorted(((id, n) for id, n in steps.items() if n), key=lambda x: x[1]))
        self._taken: dict[bytes, deque[int]] = defaultdict(deque)
        self._spare: dict[bytes, list[int]] = defaultdict(list)
        self._last: dict[bytes, int] = {}
        for exchange in read_exchanges(database, run_id, steps):
            key = matcher.key(exchange)
            if steps[exchange.id]:
                self._taken[key].append(exchange.id)
            elif exchange.source != "failed":
                self._spare[key].append(exchange.id)
            if exchange.source == "failed" or exchange.method != "POST":
                self._last[key] = exchange.id

    def read(self, id: int) -> Exchange:
        [exchange] = read_exchanges(self._database, self._run_id, [id])
        return exchange

    def taken(self, key: bytes) -> Exchange | None:
        """One that is a step already."""
        if not (waiting := self._taken.get(key)):
            return None
        del self.owed[waiting[0]]
        return self.read(waiting.popleft())

    def spare(self, key: bytes, fits: Callable[[Exchange], bool]) -> Exchange | None:
        """One that is paid for, or edited, and is no step yet."""
        found = next(filter(fits, map(self.read, self._spare.get(key, []))), None)
        if found:
            self._spare[key].remove(found.id)
        return found

    def put_back(self, key: bytes, spare: Exchange) -> None:
        self._spare[key].insert(0, spare.id)

    def repeatable(self, key: bytes) -> Exchange | None:
        """A failure, or the answer to a question such as which models there are."""
        return self.read(self._last[key]) if key in self._last else None
