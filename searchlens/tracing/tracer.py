"""What a program calls to have its search recorded."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any, Protocol, TypeVar, cast

from engine.errors import BadInput, unknown
from engine.text import clipped
from searchlens.importing.subject import Given, Subject
from searchlens.importing.values import FIELD_READERS, text_of
from searchlens.location import DatabasePath, open_database
from searchlens.tracing.declared import no_node
from searchlens.tracing.own_run import own_run
from searchlens.tracing.secrets import Secrets
from searchlens.tracing.under_record import VARIABLE, UnderRecord

Client = TypeVar("Client")

MAX_FREE_FIELDS = 50
READERS: dict[str, Callable[[Any], Any]] = {
    **FIELD_READERS,
    # Cut to length only after keys are removed, or half of one could remain.
    **dict.fromkeys(["state", "action"], lambda given: None if given is None else str(given)),
}
# Each thread and each asyncio task has a current node of its own: the run's id, and the node.
_CURRENT: ContextVar[tuple[str, int]] = ContextVar("current node", default=("", 0))


class Host(Protocol):
    """Who stores the steps: this process, or the `searchlens record` that started it."""

    id: str

    def declare(self, kind: str, **given: Any) -> Any: ...

    def wrap(self, client: Any, role: str, current: Callable[[], int | None]) -> Any: ...


@contextmanager
def trace(
    name: str = "",
    *,
    task: str | None = None,
    input: Any = None,
    model: str | None = None,
    lower_is_better: bool = False,
    pause_at: int | None = None,
    db: DatabasePath = None,
) -> Iterator["Trace"]:
    """Record the search in the block as a run, which the app shows live and can pause."""
    if pause_at is not None and not (isinstance(pause_at, Integral) and 0 <= pause_at <= 10**9):
        raise BadInput(f"Cannot pause at step {pause_at}. Steps count from 0.")
    subject, secrets = Subject(Given(task, input, model)), Secrets()
    if address := os.environ.get(VARIABLE):
        yield Trace(UnderRecord(address, subject, bool(lower_is_better)), secrets)
        return
    stop_at, name = None if pause_at is None else int(pause_at), secrets.scrub(str(name))
    with own_run(open_database(db), name, subject, bool(lower_is_better), stop_at, secrets) as host:
        yield Trace(host, secrets)


class Trace:
    """Each call records one step, and waits while the run is paused. `id` is the run's."""

    def __init__(self, host: Host, secrets: Secrets) -> None:
        self.id = host.id
        self._host, self._secrets = host, secrets

    def node(self, state: Any = None, parent: int | None = None, **fields: Any) -> int:
        """Add a node, and return its id.

        Fields: action, value, visits, status, g, h, reward; and `fields`, a dict of your own.
        """
        read = self._read(fields | {"state": state})
        return self._visit(self._host.declare("node", parent=self._or_none(parent), fields=read))

    def update(self, node: int, parent: int | None = None, **fields: Any) -> None:
        """Change a node's fields, as in `node`, its state, or its parent."""
        read, node = self._read(fields), self._id(node)
        self._host.declare("update", node=node, parent=self._or_none(parent), fields=read)
        self._visit(node)

    def select(self, node: int) -> None:
        """Make a node the current one, as when the search takes it up."""
        self._host.declare("select", node=self._id(node))
        self._visit(int(node))

    def keep(self, kept: Iterable[int], among: Iterable[int]) -> None:
        """Record a beam's cut: the other nodes of `among` are pruned."""
        self._host.declare("keep", kept=[*map(self._id, kept)], among=[*map(self._id, among)])

    def verdict(self, solved: bool, reason: str = "", node: int | None = None) -> None:
        """Say whether the search succeeded, and at which node. The last verdict stands."""
        if solved is None or isinstance(solved, str):
            raise BadInput("A verdict must be True or False. Put any explanation in its reason.")
        said = clipped(self._secrets.scrub(str(reason)), 500)
        self._host.declare("verdict", solved=bool(solved), reason=said, node=self._or_none(node))

    def wrap(self, client: Client, role: str = "model") -> Client:
        """A copy of an `openai` client, whose calls are recorded against the current node."""
        if not all(callable(getattr(client, name, None)) for name in ("copy", "post")):
            raise BadInput(
                f"Cannot wrap a {type(client).__name__}. Give an openai.OpenAI or "
                "openai.AsyncOpenAI."
            )
        self._secrets.add(getattr(client, "api_key", None))

        def current() -> int | None:
            run_id, node = _CURRENT.get()
            return node if run_id == self.id else None

        return cast(Client, self._host.wrap(client, self._secrets.scrub(str(role)), current))

    def _read(self, fields: dict[str, Any]) -> dict[str, Any]:
        read: dict[str, Any] = {}
        for name, given in fields.items():
            if name not in (*READERS, "fields"):
                hint = f" Give one of your own as fields={{'{name}': …}}."
                raise BadInput(f"{unknown('field of a node', name, READERS)}{hint}")
            try:
                value = READERS[name](given) if name in READERS else self._free_fields(given)
            except ValueError as error:
                raise BadInput(f"Cannot record this {name}: {error}.") from None
            read[name] = self._text(value) if isinstance(value, str) else value
        return read

    def _free_fields(self, given: Any) -> dict[str, str] | None:
        if given is not None and not (isinstance(given, Mapping) and len(given) <= MAX_FREE_FIELDS):
            raise ValueError(f"give a dict of up to {MAX_FREE_FIELDS} entries")
        return {self._text(name)[:80]: self._text(x) for name, x in (given or {}).items()} or None

    def _text(self, value: Any) -> str:
        return text_of(self._secrets.scrub(str(value))) or ""

    def _id(self, node: Any) -> int:
        if not isinstance(node, Integral):
            raise no_node(clipped(self._secrets.scrub(repr(node)), 40))
        return int(node)

    def _or_none(self, node: Any) -> int | None:
        return None if node is None else self._id(node)

    def _visit(self, node: int) -> int:
        _CURRENT.set((self.id, node))
        return node
