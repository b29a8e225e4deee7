"""What a program calls to have its search recorded."""

import hashlib
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any, TypeVar, cast

import msgspec

from engine.errors import BadInput, unknown
from engine.record.calls import Call
from engine.record.steps import Outcome, Step
from engine.text import clipped
from searchlens.importing.ending import finish
from searchlens.importing.log import shown_fields
from searchlens.importing.subject import TRACED, UNKNOWN, Given, Subject
from searchlens.importing.tree_builder import Recording
from searchlens.importing.values import FIELD_READERS, text_of
from searchlens.location import DatabasePath, open_database
from searchlens.running.create import model_fields
from searchlens.tracing.feed import Feed
from searchlens.tracing.openai_client import Exchange, listened
from searchlens.tracing.secrets import Secrets
from storage.runs import RunInfo

Client = TypeVar("Client")

ORIGIN = "your own program"
READERS: dict[str, Callable[[Any], Any]] = {
    **FIELD_READERS,
    # Cut to length only after keys are removed, or half of one could remain.
    **dict.fromkeys(["state", "action"], lambda given: None if given is None else str(given)),
}
# Each thread and each asyncio task has a current node of its own: the run's id, and the node.
_CURRENT: ContextVar[tuple[str, int]] = ContextVar("current node", default=("", 0))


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
    subject, name = Subject(Given(task, input, model)), Secrets().scrub(str(name))
    spec = subject.spec(TRACED)
    fields = {"lower_is_better": bool(lower_is_better)}
    display = subject.display(ORIGIN, "Traced program", name or "a traced search", **fields)
    run = RunInfo(name=name, spec=spec, display=display, status="running", **model_fields(spec))
    feed = Feed(open_database(db), run, None if pause_at is None else int(pause_at))
    with feed.open():
        tracer = Trace(subject, feed)
        try:
            yield tracer
        except BaseException as error:
            tracer._end(None if isinstance(error, SystemExit) and not error.code else error)
            raise
        tracer._end(None)


class Trace:
    """Each call records one step, and waits while the run is paused. `id` is the run's."""

    def __init__(self, subject: Subject, feed: Feed) -> None:
        self.id = feed.run.id
        self._subject, self._feed = subject, feed
        self._recording, self._secrets = subject.recording(), Secrets()
        self._lock = threading.Lock()
        self._ended = False
        self._latest: int | None = None
        self._waiting_calls: list[Call] = []
        self._requests: Counter[str] = Counter()
        self._calls = 0

    def node(self, state: Any = None, parent: int | None = None, **fields: Any) -> int:
        """Add a node, and return its id. Fields: action, value, visits, status, g, h, reward."""
        read = self._read(fields | {"state": state})
        with self._stepping() as recording:
            parent = None if parent is None else self._known(parent)
            if not (read["state"] or read.get("action")):
                read["action"] = None if parent is None else f"node {len(recording.nodes)}"
            node = self._visit(recording.add(parent, **read))
            if parent is None:
                recording.started([node])
            else:
                recording.expanded([parent], [node])
        return node

    def update(self, node: int, parent: int | None = None, **fields: Any) -> None:
        """Change a node's fields, as in `node`, its state, or its parent."""
        read = self._read(fields)
        with self._stepping() as recording:
            node = self._known(node)
            had_value = recording.nodes[node]["value"] is not None
            if parent is not None and not recording.move(node, parent := self._known(parent)):
                raise BadInput(f"Node {parent} cannot be the parent of node {node}: it is a cycle.")
            recording.update(self._visit(node), **read)
            name, status = recording.name(node), recording.nodes[node]["status"]
            if read.get("status") == "pruned":
                recording.step("prune", [], f"Pruned {name}.")
            elif parent is not None:
                recording.expanded([parent], [node])
            elif read.keys() & {"value", "visits"}:
                recording.valued([node], "backup" if had_value and "visits" in read else "evaluate")
            else:
                recording.step("evaluate", [node], f"Updated {name}; its status is {status}.")

    def select(self, node: int) -> None:
        """Make a node the current one, as when the search takes it up."""
        with self._stepping() as recording:
            node = self._visit(self._known(node))
            recording.step("select", [node], f"Selected {recording.name(node)}.")

    def keep(self, kept: Iterable[int], among: Iterable[int]) -> None:
        """Record a beam's cut: the other nodes of `among` are pruned."""
        kept, among = list(kept), list(among)
        with self._stepping() as recording:
            kept, among = (list(map(self._known, nodes)) for nodes in (kept, among))
            recording.cut(among, kept, self._feed.run.display.lower_is_better)

    def wrap(self, client: Client, role: str = "model") -> Client:
        """A copy of an `openai` client, whose calls are recorded against the current node."""
        self._secrets.add(getattr(client, "api_key", None))

        def before_request(key: object) -> Callable[[Exchange], None]:
            self._secrets.add(key)
            if not self._ended:
                self._feed.write()
                self._feed.hold()
            run_id, node = _CURRENT.get()
            current = node if run_id == self.id else self._latest
            return lambda exchange: self._keep_calls(exchange, current, str(role))

        return cast(Client, listened(client, before_request))

    def _read(self, fields: dict[str, Any]) -> dict[str, Any]:
        read = {}
        for name, given in fields.items():
            if name not in READERS:
                raise unknown("field of a node", name, READERS)
            try:
                value = READERS[name](given)
            except ValueError as error:
                raise BadInput(f"Cannot record this {name}: {error}.") from None
            read[name] = text_of(self._secrets.scrub(value)) if isinstance(value, str) else value
        return read

    def _known(self, node: Any) -> int:
        if not (isinstance(node, Integral) and 0 <= int(node) < len(self._recording.nodes)):
            shown = clipped(self._secrets.scrub(repr(node)), 40)
            raise BadInput(f"{shown} is no node of this trace. Give an id that `node` returned.")
        return int(node)

    def _visit(self, node: int) -> int:
        _CURRENT.set((self.id, node))
        self._latest = node
        return node

    @contextmanager
    def _stepping(self) -> Iterator[Recording]:
        self._feed.hold()
        with self._lock:
            if self._ended:
                raise BadInput(f"Trace {self.id} has ended. Record inside its `with` block.")
            yield self._recording
            self._send(self._recording.steps[-1])
        self._feed.hold()

    def _send(self, step: Step) -> None:
        """Calls belong to the step that follows them, as it is what came of them."""
        calls, self._waiting_calls = self._waiting_calls, []
        for call in calls:
            call.step = len(self._recording.steps) - 1
        step.change.calls = [call.id for call in calls]
        self._feed.add(step, calls)

    def _keep_calls(self, exchange: Exchange, node: int | None, role: str) -> None:
        scrub = self._secrets.scrub
        model, prompt = scrub(exchange.model) or UNKNOWN, scrub(exchange.prompt)
        digest = hashlib.sha256(f"{exchange.params}{prompt}".encode()).hexdigest()[:16]
        with self._lock:
            if self._ended:
                return
            if self._subject.model == UNKNOWN:
                self._subject.model = model
                self._feed.set(spec=self._subject.spec(TRACED), model=model)
            for reply in exchange.replies:
                reply.text = scrub(reply.text)
                reply.reasoning = reply.reasoning and scrub(reply.reasoning)
                reply.finish_reason = reply.finish_reason and scrub(reply.finish_reason)
                key = f"{digest}/{self._requests[digest]}"
                self._requests[digest] += 1
                self._calls += 1
                request = (scrub(role), model, prompt, exchange.params, key, key)
                self._waiting_calls.append(Call(self._calls, 0, node, *request, "model", reply))

    def _end(self, error: BaseException | None) -> None:
        with self._lock:
            self._ended, recording = True, self._recording
            if not recording.steps:
                recording.add(None)
                self._send(recording.step("start", [0], "The program recorded no node."))
            if error is None:
                outcome = finish(recording, self._subject.task)
            else:
                said = clipped(self._secrets.scrub(f"{type(error).__name__}: {error}"), 500)
                status = "interrupted" if isinstance(error, KeyboardInterrupt) else "error"
                outcome = Outcome(status, f"The program stopped with {said.rstrip(':.')}.")
                recording.step("finish", [], outcome.message)
            self._send(recording.steps[-1])
            shown = shown_fields(recording, [] if self._calls else ["prompts"])
            display = msgspec.structs.replace(self._feed.run.display, **shown)
            self._feed.close(display=display, **msgspec.structs.asdict(outcome))
