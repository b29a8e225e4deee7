"""One child process: starts it, exchanges messages with it, and kills it when it is late."""

import ctypes
import json
import marshal
import math
import os
import re
import secrets
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, NamedTuple

from engine.sandbox.interpreter import site_packages
from engine.sandbox.outcome import Bounds

SCRIPT = Path(__file__).with_name("child.py")
# No site hooks, no script folder on the path, no bytecode written. (-I would ignore the hash seed.)
FLAGS = ["-S", "-P", "-B", "-X", "utf8", "-W", "ignore"]
# Runs the script from its cached bytecode: compiling it would be a quarter of the start.
BOOTSTRAP = (
    "import sys, _frozen_importlib_external as loaders;"
    "exec(loaders.SourceFileLoader('child', sys.argv.pop()).get_code('child'))"
)
SourceFileLoader("child", str(SCRIPT)).get_code("child")
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "TZ": "UTC0",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
# Some interpreters cannot start without these.
INHERITED = ["LD_LIBRARY_PATH", "SYSTEMROOT"]
START_SECONDS = 30
REPLY_MB = 16
MAX_FRAMES = 100
ADDR_NO_RANDOMIZE = 0x40000
STACK, PROGRAM_FRAME = b"Stack (most recent call first)", rb'File "<program>", line (\d{1,9})'

_decode = json.JSONDecoder().raw_decode


class Walls(NamedTuple):
    """What confines a child. Walls with no name confine nothing."""

    name: str | None
    # The command that starts the interpreter inside them.
    wrapper: tuple[str, ...] = ()
    # The Landlock ruleset and seccomp filter that the child applies to itself.
    linux: tuple[int, bytes] | None = None


class Late(Exception):
    """The child ran out of time, at this line of the program if it could say."""

    def __init__(self, line: int | None = None) -> None:
        self.line = line


class Flooded(Exception):
    """The child's replies to one request were too large."""


class Broken(Exception):
    """The child ended, or sent something that is not a reply."""


class Process:
    def __init__(self, walls: Walls, bounds: Bounds) -> None:
        """Returns once the child has confined itself. Raises OSError if it could not."""
        self._deadline = math.inf
        self._late = False
        self._closed = threading.Event()
        started: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._keep, args=(walls, started), daemon=True).start()
        self._child = started.result()
        assert self._child.stdin and self._child.stdout
        self._requests, self._replies = self._child.stdin, self._child.stdout
        try:
            self.allow(START_SECONDS)
            limits = bounds.seconds, bounds.memory_mb, bounds.output, bounds.strict
            self.send(site_packages(), bool(walls.name), walls.linux, *limits)
            if refusal := self.receive():
                raise OSError(refusal)
            self.allow(math.inf)
        except BaseException as failure:
            self.close()
            if isinstance(failure, Late | Broken):
                raise OSError("the sandbox's interpreter did not start") from None
            raise

    def _keep(self, walls: Walls, started: Future[subprocess.Popen[bytes]]) -> None:
        """Linux kills a child when the thread that started it ends, so each child has its own."""
        try:
            if sys.platform == "linux":
                # Addresses order sets of None or of plain objects. This affects only this thread.
                ctypes.CDLL(None).personality(ADDR_NO_RANDOMIZE)
            child = subprocess.Popen(
                [*walls.wrapper, sys.executable, *FLAGS, "-c", BOOTSTRAP, SCRIPT],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=ENVIRONMENT
                | {name: os.environ[name] for name in INHERITED if name in os.environ},
                cwd=SCRIPT.anchor,
                pass_fds=walls.linux[:1] if walls.linux else (),
                # Ctrl-C pauses a run; it must not be recorded as the program's failure.
                start_new_session=True,
            )
        except Exception as failure:
            started.set_exception(failure)
            return
        started.set_result(child)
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
            out_of_cpu = sys.platform != "win32" and self._child.returncode == -signal.SIGPROF
            raise Late if self._late or out_of_cpu else Broken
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
