"""Runs a recorded program again with no server, to see whether it does the same."""

import asyncio
import time

from engine.text import clipped
from searchlens.recording.outcome import verdict_on
from searchlens.recording.proxy import Asked, Flight
from searchlens.recording.rerun import PATIENCE, Departed, Rerun
from searchlens.recording.steps import subject_of
from searchlens.running.worker import POLL_SECONDS
from storage.exchanges import Exchange
from storage.runs import ENDED


class _CaughtUp(Exception):
    pass


class Verification(Rerun):
    def verify(self) -> None:
        """Raises Departed if it does not."""
        try:
            self.work()
        except _CaughtUp:
            return
        self.check_nothing_is_owed()
        if self.run.status not in ENDED:
            return
        if status := self.process.status():
            raise Departed(self.run.steps, f"the program now ends with exit status {status}")
        task = subject_of(self.run).task
        now = verdict_on(self.process.printed, self.program.launch, self.keys, task)
        if now and now.status != self.run.status:
            said = f"it makes the same requests, but ends differently. {now.message}"
            raise Departed(self.run.steps, said.removesuffix("."))

    def tick(self) -> None:
        if not self.record.owed and self.run.status not in ENDED:
            self.ending = self.ending or _CaughtUp()

    async def answer(self, flight: Flight, asked: Asked, exchange: Exchange, key: bytes) -> None:
        spare = self.record.spare(key, lambda known: known.response is not None)
        if known := spare or self.record.repeatable(key):
            flight.send_recorded(known)
            return
        await self.after_the_record(flight, exchange)
        # A program may end without waiting for its last requests.
        since = time.monotonic()
        while not flight.is_awaited or time.monotonic() < since + PATIENCE:
            await asyncio.sleep(POLL_SECONDS)
        said = clipped(self.secrets.scrub(self.matcher.text(exchange)), 200)
        raise Departed(self.run.steps, f"the program makes one more request: {said}")
