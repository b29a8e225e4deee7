"""Runs a program behind the proxy, and gives it the replies that are on record."""

import asyncio
import json
import time
from collections import defaultdict, deque
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl

from engine.text import clipped, storable
from searchlens.recording.difference import difference
from searchlens.recording.launch import environment, words_of
from searchlens.recording.matching import Matcher, Record
from searchlens.recording.process import Process, Terminal
from searchlens.recording.proxy import Asked, Flight, serving
from searchlens.running.worker import POLL_SECONDS
from searchlens.tracing.secrets import Secrets
from searchlens.tracing.under_record import PATH, ROLE_HEADER
from storage.database import Database
from storage.exchanges import Exchange
from storage.programs import Program
from storage.runs import RunInfo

# How long an unknown request waits for the recorded ones, as threads may ask in another order.
PATIENCE = 5.0
MAX_COMPARED = 200
KEY_HEADERS = ("Authorization", "x-api-key", "api-key", "x-goog-api-key")


class Departed(Exception):
    """The rerun did not do what the record says."""

    def __init__(self, step: int, reason: str) -> None:
        super().__init__(reason)
        self.step, self.reason = step, reason


class Rerun:
    """All but the program's output is handled on one event loop, so nothing needs a lock."""

    def __init__(
        self,
        database: Database,
        run: RunInfo,
        program: Program,
        keys: Mapping[str, str],
        terminal: Terminal | None,
    ) -> None:
        self.database, self.run, self.program = database, run, program
        self.keys, self.terminal, self.secrets = keys, terminal, Secrets()
        for key in keys.values():
            self.secrets.add(key)
        self.matcher = Matcher(program.ignored)
        self.record = Record(database, run.id, self.matcher)
        # Why the program is to be ended: an exception, which `work` raises.
        self.ending: BaseException | None = None
        self.tasks: set[asyncio.Task[None]] = set()
        self._unclaimed: dict[bytes, deque[Flight]] = defaultdict(deque)
        self._last_id, self.is_started = 0, False
        self.heard_at = self._progress_at = time.monotonic()

    def work(self) -> None:
        """In a thread, as a notebook's own has an event loop already."""
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(asyncio.run, self.main())
            while not job.done():
                try:
                    job.exception()
                except KeyboardInterrupt as stop:
                    self.ending = stop
            job.result()
        if self.ending:
            raise self.ending

    async def main(self) -> None:
        async with serving(self) as address:
            variables = environment(launch := self.program.launch, self.keys, address)
            self.process = Process(
                words_of(launch, variables), launch.folder, variables, self.terminal
            )
            self.heard_at, self.is_started = time.monotonic(), True
            try:
                while self.process.status() is None and not self.ending:
                    await asyncio.sleep(POLL_SECONDS)
                    self.tick()
            finally:
                await asyncio.to_thread(
                    self.process.end, isinstance(self.ending, KeyboardInterrupt)
                )

    def tick(self) -> None:
        raise NotImplementedError

    async def answer(self, flight: Flight, asked: Asked, exchange: Exchange, key: bytes) -> None:
        """Of a request that is no step of the record."""
        raise NotImplementedError

    def flight_for(self, asked: Asked) -> tuple[Flight, Callable[[], None]]:
        exchange = self._exchange(asked)
        key = self.matcher.key(exchange)
        if waiting := self._unclaimed.get(key):
            # A client that timed out is asking the same question.
            (flight := waiting.popleft()).is_awaited = True
        elif recorded := self.record.taken(key):
            if recorded.path == PATH and json.loads(recorded.request)["kind"] == "open":
                recorded.response = json.dumps(self.run.id).encode()
            (flight := Flight()).send_recorded(recorded)
            self.heard_at = self._progress_at = time.monotonic()
        else:
            self.spawn(self.answer(flight := Flight(), asked, exchange, key))

        def give_back() -> None:
            flight.is_awaited = False
            self._unclaimed[key].append(flight)

        return flight, give_back

    def _exchange(self, asked: Asked) -> Exchange:
        """As it is stored: without keys."""
        for name in KEY_HEADERS:
            self.secrets.add(asked.headers.get(name, "").rpartition(" ")[2])
        for name, value in parse_qsl(asked.path.partition("?")[2]):
            self.secrets.add(value if name.lower().endswith(("key", "token")) else None)
        path, body = self.secrets.without_keys(asked.path), self.secrets.scrub_bytes(asked.body)
        exchange = Exchange(self.new_id(), asked.method, storable(path), body)
        exchange.quiet = round(time.monotonic() - self.heard_at, 1)
        with suppress(ValueError):
            exchange.role = clipped(
                storable(str(json.loads(asked.headers.get(ROLE_HEADER, '""')))), 40
            )
        return exchange

    def new_id(self) -> int:
        self._last_id = max(time.time_ns(), self._last_id + 1)
        return self._last_id

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        def done(task: asyncio.Task[None]) -> None:
            self.tasks.remove(task)
            if not task.cancelled() and (error := task.exception()):
                self.ending = self.ending or error

        self.tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(done)

    async def after_the_record(self, flight: Flight, exchange: Exchange) -> None:
        """Returns once all recorded requests have been made. Raises if this one came instead."""
        since = time.monotonic()
        while self.record.owed:
            await asyncio.sleep(POLL_SECONDS)
            waited = time.monotonic() - max(since, self._progress_at)
            if waited > PATIENCE and flight.is_awaited and self.record.owed:
                owed = [*map(self.record.read, islice(self.record.owed, MAX_COMPARED))]
                closest, reason = difference(self.matcher, exchange, owed)
                if waited > PATIENCE + owed[0].quiet:
                    raise Departed(self.record.owed[closest.id], self.secrets.scrub(reason))
                await asyncio.sleep(1)

    def check_nothing_is_owed(self) -> None:
        for step in self.record.owed.values():
            last = self.secrets.scrub(self.process.shown).strip().rpartition("\n")[2]
            printed = f" The last that it printed: {clipped(last, 200)}" if last else ""
            ended = f"the program ended, with exit status {self.process.status()}, before it"
            raise Departed(step, f"{ended} made this request.{printed}".removesuffix("."))
