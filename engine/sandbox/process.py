"""One child process: exchanges messages with it, and kills it when it is late."""

import json
import marshal
import math
import re
import secrets
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from engine.sandbox.interpreter import site_packages
from engine.sandbox.launch import START_SECONDS, Isolation, launch
from engine.sandbox.outcome import Bounds

REPLY_MB = 16
MAX_FRAMES = 100
STACK, PROGRAM_FRAME = b"Stack (most recent call first)", rb'File "<program>", line (\d{1,9})'

_decode = json.JSONDecoder().raw_decode


class Late(Exception):
    """The child ran out of time, at this line of the program if it could say."""

    def __init__(self, line: int | None = None) -> None:
        self.line = line


class Flooded(Exception):
    """The child's replies to one request were too large."""


class Broken(Exception):
    """The child ended, or sent something that is not a reply."""


class Process:
    def __init__(self, isolation: Isolation, bounds: Bounds) -> None:
        """Returns once the child has confined itself. Raises OSError if it could not."""
        self._deadline = math.inf
        self._late = False
        self._closed = threading.Event()
        self._child = launch(isolation)
        threading.Thread(target=self._watch, daemon=True).start()
        assert self._child.stdin and self._child.stdout
        self._requests, self._replies = self._child.stdin, self._child.stdout
        try:
            self.allow(START_SECONDS)
            limits = bounds.seconds, bounds.memory_mb, bounds.output, bounds.strict
            self.send(site_packages(), bool(isolation.name), isolation.linux, *limits)
            if refusal := self.receive():
                raise OSError(refusal)
            self.allow(math.inf)
        except BaseException as failure:
            self.close()
            if isinstance(failure, Late | Broken):
                raise OSError("the sandbox's interpreter did not start") from None
            raise

    def _watch(self) -> None:
        child = self._child
        while not self._closed.wait(0.05):
            if time.monotonic() > self._deadline:
                self._late = True
                if sys.platform != "win32":
                    child.send_signal(signal.SIGPROF)
                    self._closed.wait(0.2)
                child.kill()
                return

    def allow(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    def send(self, *request: Any) -> None:
        # Replies must quote this, so that text which merely looks like a reply is not one.
        token = secrets.token_hex(8)
        self._token = token.encode()
        self._room = REPLY_MB << 20
        # Version 2 copies shared objects, so one call cannot alter another's arguments.
        message = marshal.dumps((token, *request), 2)
        # If the child is gone, `receive` says why.
        with suppress(OSError):
            self._requests.write(len(message).to_bytes(8) + message)
            self._requests.flush()

    def receive(self) -> Any:
        """The next message. The child is not trusted, so it is only ever read as JSON."""
        line = self._replies.readline(self._room)
        self._room -= len(line)
        if not line.endswith(b"\n"):
            if not self._room:
                raise Flooded
            self.close()
            raise Late if self._late else Broken
        if line.startswith(STACK):
            raise Late(self._line_in_stack())
        if not line.startswith(self._token):
            raise Broken
        try:
            return _decode(line.decode(), len(self._token))[0]
        except (ValueError, RecursionError):
            raise Broken from None

    def _line_in_stack(self) -> int | None:
        self.allow(0)
        for _ in range(MAX_FRAMES):
            if found := re.search(PROGRAM_FRAME, self._replies.readline(1000)):
                return int(found[1])
        return None

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        self._closed.set()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()
