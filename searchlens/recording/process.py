"""The program's process: it is started, heard, and never left behind."""

import codecs
import os
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, NamedTuple, TextIO

from engine.errors import BadInput

# Of what it prints, the end is kept: to show, and to judge.
MAX_SHOWN, MAX_JUDGED = 200_000, 10_000_000
SECONDS_TO_STOP = 2
# Its input closes when we end, however we end.
GUARD = 'read _; kill -s KILL -- "-$0" 2>/dev/null'


class Terminal(NamedTuple):
    """Where the program's output is repeated. With one, it may read our input too."""

    output: TextIO
    errors: TextIO


class Process:
    def __init__(
        self,
        words: Sequence[str],
        folder: str,
        variables: Mapping[str, str],
        terminal: Terminal | None,
    ) -> None:
        # Both streams, as they came.
        self.shown = ""
        self._pieces, self._size = deque[str](), 0
        self._hearing = threading.Lock()
        try:
            self._process = subprocess.Popen(
                words,
                cwd=folder,
                env=variables,
                stdin=None if terminal else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise BadInput(
                f"Cannot start the program: {error.strerror}: {error.filename}. It and its folder "
                "must be where they were when it was recorded."
            ) from None
        self._guard = None
        if os.name == "posix":
            guard = ["/bin/sh", "-c", GUARD, str(self._process.pid)]
            self._guard = subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True)
        pipes = zip(
            (self._process.stdout, self._process.stderr), terminal or (None, None), strict=True
        )
        self._ears = [threading.Thread(target=self._hear, args=x, daemon=True) for x in pipes]
        for ear in self._ears:
            ear.start()

    def _hear(self, pipe: IO[bytes], echo: TextIO | None) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with pipe:
            while data := os.read(pipe.fileno(), 2**16):
                text = decoder.decode(data)
                with self._hearing:
                    self.shown = _ending(self.shown + text, MAX_SHOWN)
                if pipe is self._process.stdout:
                    self._pieces.append(text)
                    self._size += len(text)
                    while self._size - len(self._pieces[0]) > MAX_JUDGED:
                        self._size -= len(self._pieces.popleft())
                if echo:
                    with suppress(OSError, ValueError):
                        print(text, end="", file=echo, flush=True)

    @property
    def printed(self) -> str:
        """Its standard output, once it has ended."""
        return "".join(list(self._pieces))

    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll()

    def end(self, gently: bool = False) -> None:
        """With all that it started. `gently` passes on a Ctrl-C first."""
        if gently and self._guard and self.status() is None:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(self._process.pid, signal.SIGINT)
                self._process.wait(SECONDS_TO_STOP)
        if self._guard:
            self._guard.communicate()
        self._process.kill()
        self._process.wait()
        for ear in self._ears:
            ear.join(SECONDS_TO_STOP)


def _ending(text: str, size: int) -> str:
    """From the start of a line, so that no half of a key is left."""
    return text if len(text) <= size else text[-size:].partition("\n")[2] or text[-size // 2 :]
