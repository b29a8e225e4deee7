"""Takes a recorded program forward: new requests go to the server, and become steps."""

import asyncio
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import asdict, replace

from engine.analysis.breakpoints import Watch
from engine.core.caller import Stopped, over_budget
from engine.errors import BadInput, SearchLensError
from searchlens.dialects import Dialogue, dialect_of
from searchlens.recording.changes import changed
from searchlens.recording.matching import dialogue_of
from searchlens.recording.outcome import FAILED_FIRST, NO_CALL, verdict_on
from searchlens.recording.proxy import Asked, Flight, error_body
from searchlens.recording.rerun import Departed, Rerun
from searchlens.recording.steps import Steps
from searchlens.recording.upstream import Answer, Upstream
from searchlens.running.evidence import watch
from searchlens.running.manager import END_PROGRAM
from searchlens.running.worker import FLUSH_SECONDS, POLL_SECONDS, STOPPED
from searchlens.tracing.under_record import PATH
from storage import exchanges, programs, runs
from storage.database import Connection
from storage.exchanges import Exchange

# How long replies that are paid for are still awaited, once the program has gone.
GRACE_SECONDS = 10
# Steps are written in small batches, as every reply waits meanwhile.
STEPS_PER_WRITE, READERS_SECONDS = 8, 1.0
DEPARTED = "When it was run again, the program did something different at step {}."


class ProgramFailure(SearchLensError):
    """The program ended with an error, or departed from its record."""


class ProgramCrash(ProgramFailure):
    """It ended with an error, though its server had answered."""


class Session(Rerun):
    """Its caller holds the run's lease."""

    def advance(self, pause_at: int | None = None, ends_at_pause: bool = False) -> None:
        """With `ends_at_pause`, `pause_at` and its own breakpoints end the program."""
        self.steps = Steps(self.run, self.program.corrections)
        self.new_calls = 0
        self._stop_at, self._is_held, self._ends_at_pause = pause_at, False, ends_at_pause
        self._own_stop = pause_at, self.program.breakpoints
        self._breakpoints: list[str] = []
        self._watch: Watch | None = None
        self._message = self._last_failure = self._shown = ""
        self._buying: set[Flight] = set()
        self._moved = asyncio.Event()
        self._flushed_at = self._shown_at = 0.0
        self._flushed_steps, self._has_command = 0, False
        taken = exchanges.read_exchanges(self.database, self.run.id, list(self.record.owed))
        with self._writing(status="running", message="", stop_at=pause_at) as connection:
            self.steps.rewrite(connection, taken)
            settings = {name: getattr(self.program, name) for name in ("ignored", "breakpoints")}
            programs.set_program(connection, self.run.id, difference="", **settings)
        self._read_commands()
        try:
            self.work()
            self._conclude()
        except Stopped as stop:
            self._close(status=stop.status, message=stop.message)
        except KeyboardInterrupt:
            self._close(status="interrupted", message=STOPPED)
            raise
        except Departed as departure:
            said = f"Step {departure.step} differs from the record: {departure.reason}"
            self._close(said, status="error", message=DEPARTED.format(departure.step))
            raise ProgramFailure(f"{said}\n") from None
        except Exception as error:
            # A message is exported, and this one may name the command.
            message = str(error) if isinstance(error, ProgramFailure) else "It could not be run."
            self._close(
                str(error) if message != str(error) else "", status="error", message=message
            )
            raise

    async def main(self) -> None:
        self._upstream = Upstream(self.run.base_urls)
        try:
            await super().main()
            deadline = time.monotonic() + GRACE_SECONDS
            while self._buying and time.monotonic() < deadline:
                if isinstance(self.ending, KeyboardInterrupt):
                    break
                await asyncio.sleep(POLL_SECONDS)
        finally:
            for task in list(self.tasks):
                task.cancel()
            await self._upstream.close()

    # One request.

    async def answer(self, flight: Flight, asked: Asked, exchange: Exchange, key: bytes) -> None:
        if exchange.path == PATH:
            await self._declare(flight, exchange)
            return
        sent = changed(self.run.spec, asked.path, asked.body)
        exchange.sent = sent and self.secrets.scrub_bytes(sent)

        def fits(known: Exchange) -> bool:
            keys = (self.matcher.key(each, each.sent) for each in (known, exchange))
            return known.source == "edited" or len(set(keys)) == 1

        known = self.record.spare(key, fits)
        if not known and self.record.owed and (again := self.record.repeatable(key)):
            flight.send_recorded(again)
        elif known and known.response is not None:
            await self._step(known, dialogue_of(known))
            flight.send_recorded(known)
        else:
            if known or dialect_of(asked.path.partition("?")[0]):
                await self.after_the_record(flight, exchange)
            body = known.sent if known else sent
            await self._buy(flight, asked._replace(body=body or asked.body), known or exchange, key)
        self.heard_at = time.monotonic()

    async def _declare(self, flight: Flight, exchange: Exchange) -> None:
        await self.after_the_record(flight, exchange)
        try:
            await self._step(exchange, None)
            flight.send_recorded(exchange)
        except BadInput as error:
            exchange.status, exchange.response = 400, error_body(str(error))
            self._keep(replace(exchange, source="failed"))
            flight.send_recorded(exchange)

    async def _buy(self, flight: Flight, asked: Asked, exchange: Exchange, key: bytes) -> None:
        await self._released()
        self._check_budget()
        dialect = dialect_of(asked.path.partition("?")[0])

        def pass_on(answer: Answer, piece: bytes) -> None:
            flight.status, flight.headers = answer.status, answer.headers
            flight.pieces.put_nowait(piece)
            flight.has_begun.set()

        self._buying.add(flight)
        answer = await self._upstream.ask(asked, pass_on, dialect.last_event if dialect else None)
        body = bytes(answer.body)
        got = replace(exchange, status=answer.status, media_type=answer.media_type)
        got.response, got.seconds = self.secrets.scrub_bytes(body), answer.seconds
        dialogue = dialogue_of(got) if answer.is_whole else None
        if not dialogue and (answer.status >= 300 or (dialect and asked.method == "POST")):
            self._note_failure(got, exchange, key)
        self._keep(got)
        self._buying.remove(flight)
        self.new_calls += len(dialogue.replies) if dialogue else 0
        if dialogue:
            self._last_failure = ""
            await self._step(got, dialogue)
        if answer.passed:
            flight.pieces.put_nowait(body[answer.passed :])
            flight.pieces.put_nowait(answer.is_whole)
        else:
            flight.send_whole(answer.status, answer.headers, body)

    def _note_failure(self, got: Exchange, exchange: Exchange, key: bytes) -> None:
        got.source, got.id = "failed", self.new_id()
        got.response = self.secrets.scrub((got.response or b"").decode(errors="replace")).encode()
        self._last_failure = f" Its last request got no reply (HTTP status {got.status})."
        if exchange.source == "edited":
            self.record.put_back(key, exchange)

    def _keep(self, exchange: Exchange) -> None:
        """Before the program has it, so that no crash can lose it."""
        with self.database.writing() as connection:
            exchanges.save_exchange(connection, self.run.id, exchange)
            if not self._has_command:
                self._write_command(connection)

    def _check_budget(self) -> None:
        limits = self.run.limits
        if self.steps.calls + len(self._buying) >= limits.max_calls:
            raise over_budget(limits.max_calls, "calls")
        if self.steps.tokens >= limits.max_tokens:
            raise over_budget(limits.max_tokens, "tokens")

    async def _step(self, exchange: Exchange, dialogue: Dialogue | None) -> None:
        """Returns when the program may have the response."""
        if not dialogue and exchange.path != PATH:
            return
        await self._released()
        if dialogue:
            dialogue.rewrite(self.secrets.without_keys)
        step, calls = self.steps.take(exchange, dialogue)
        if not dialogue:
            self._keep(exchange)
        if self._watch:
            for call in calls:
                self._watch.story.add_call(call)
            if hit := self._watch.take(step):
                self._message = f"It stopped at a breakpoint: {hit.reason}."
                self._stop_at = self.steps.count
                self._flush(stop_at=self._stop_at)
        if self.steps.count >= self._flushed_steps + STEPS_PER_WRITE:
            asyncio.get_running_loop().call_soon(self._flush_if_behind)
        await self._released()

    # Pausing.

    def _is_paused(self) -> bool:
        return self._stop_at is not None and self.steps.count >= self._stop_at

    async def _released(self) -> None:
        while self._is_paused() or self.ending:
            await self._moved.wait()

    def tick(self) -> None:
        now = time.monotonic()
        if now > self._flushed_at + FLUSH_SECONDS or self._is_paused():
            self._flush()
            self._read_commands()
        if self._stop_at == END_PROGRAM:
            self.ending = self.ending or Stopped("paused", "Its program was ended from the app.")
        elif (is_paused := self._is_paused()) != self._is_held:
            message = self._message if is_paused else ""
            self._is_held, self._message = is_paused, ""
            stop_at, breakpoints = self._own_stop
            is_own = bool(breakpoints) if message else self._stop_at == stop_at
            if is_paused and self._ends_at_pause and is_own:
                self.ending = self.ending or Stopped("paused", message)
                return
            self._shown_at = 0.0
            self._flush(status="paused" if is_paused else "running", message=message)
            if is_paused and self.terminal:
                ways = f"Press Play in SearchLens, or run `searchlens resume {self.run.id}`."
                print(
                    f"Run {self.run.id} is paused at step {self.steps.count}. {ways}",
                    file=sys.stderr,
                )

    def _read_commands(self) -> None:
        before, self._stop_at = self._stop_at, runs.stop_at(self.database, self.run.id)
        if (wanted := programs.breakpoints_of(self.database, self.run.id)) != self._breakpoints:
            self._breakpoints, now = wanted, replace(self.run, steps=self.steps.count)
            self._watch = watch(self.database, now, wanted)[0] if wanted else None
        if before != self._stop_at:
            self._moved.set()
            self._moved = asyncio.Event()

    # Storing.

    @contextmanager
    def _writing(self, **fields: Any) -> Iterator[Connection]:
        with self.database.writing() as connection:
            yield connection
            self.steps.write(connection, **fields)
        self.steps.written()
        self._flushed_steps = self.steps.count

    def _flush_if_behind(self) -> None:
        try:
            if self.steps.count >= self._flushed_steps + STEPS_PER_WRITE:
                with self._writing():
                    pass
        except SearchLensError as error:
            self.ending = self.ending or error

    def _flush(self, **fields: Any) -> None:
        now = self._flushed_at = time.monotonic()
        is_due = now > self._shown_at + READERS_SECONDS
        if fields or is_due or not self.steps.is_written:
            with self._writing(**fields) as connection:
                if is_due:
                    self._shown_at = now
                    self._write_output(connection)
                    self.steps.write_groups(connection)

    def _write_output(self, connection: Connection) -> None:
        if self.is_started and self.process.shown is not self._shown:
            self._shown = self.process.shown
            programs.set_program(connection, self.run.id, output=self.secrets.scrub(self._shown))

    def _write_command(self, connection: Connection) -> None:
        launch, clean = self.program.launch, self.secrets.scrub
        check = launch.check and clean(launch.check)
        stored = replace(launch, command=[*map(clean, launch.command)], check=check)
        programs.set_program(connection, self.run.id, launch=stored)
        self._has_command = True

    def _conclude(self) -> None:
        self.check_nothing_is_owed()
        if status := self.process.status():
            how = (
                f"was killed by signal {-status}"
                if status < 0
                else f"ended with exit status {status}"
            )
            silence = f" {FAILED_FIRST}" if not (self.steps.count or self._last_failure) else ""
            cause = self._last_failure or " Look for the cause in its output, and fix that first."
            kind = ProgramFailure if self._last_failure or silence else ProgramCrash
            raise kind(f"The program {how}.{cause}{silence}")
        launch = self.program.launch
        verdict = verdict_on(self.process.printed, launch, self.keys, self.steps.task)
        remark = "" if self.steps.count else self._last_failure.strip() or NO_CALL
        is_users = launch.expect is not None or launch.check is not None
        self._close(**asdict(self.steps.finish(verdict, is_users, remark)))

    def _close(self, difference: str = "", **fields: Any) -> None:
        self._shown = ""
        with self._writing(**fields) as connection:
            self._write_output(connection)
            self._write_command(connection)
            programs.set_program(connection, self.run.id, difference=difference)
            self.steps.write(connection)
            self.steps.written()
            self.steps.write_for_readers(connection)
