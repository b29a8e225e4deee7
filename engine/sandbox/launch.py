"""Starts a child's interpreter: on Linux by forking a waiting one, which is much quicker."""

import ctypes
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

SCRIPT = Path(__file__).with_name("child.py")
# No site hooks, no script folder on the path, no bytecode written. (-I would ignore the hash seed.)
FLAGS = ["-S", "-P", "-B", "-X", "utf8", "-W", "ignore"]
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
ADDR_NO_RANDOMIZE, PIDFD_SEND_SIGNAL = 0x40000, 424


class Isolation(NamedTuple):
    """What confines a child. Isolation with no name confines nothing."""

    name: str | None
    # The command that starts the interpreter inside them.
    wrapper: tuple[str, ...] = ()
    # The Landlock ruleset and seccomp filter that the child applies to itself.
    linux: tuple[int, bytes] | None = None


class Child(Protocol):
    stdin: IO[bytes] | None
    stdout: IO[bytes] | None

    def send_signal(self, sig: int) -> None: ...
    def kill(self) -> None: ...
    def wait(self) -> object: ...


def launch(isolation: Isolation) -> Child:
    return (
        Forked(isolation)
        if isolation.linux
        else _interpreter(isolation, subprocess.PIPE, subprocess.PIPE)
    )


def _interpreter(
    isolation: Isolation, stdin: Any, stdout: int, *words: str
) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [*isolation.wrapper, sys.executable, *FLAGS, SCRIPT, *words],
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        env=ENVIRONMENT | {name: os.environ[name] for name in INHERITED if name in os.environ},
        cwd=SCRIPT.anchor,
        pass_fds=isolation.linux[:1] if isolation.linux else (),
        # Ctrl-C pauses a run; it must not be recorded as the program's failure.
        start_new_session=True,
    )


class Template:
    """An interpreter that never sees a program, and only forks. It ends when this process does."""

    def __init__(self, isolation: Isolation) -> None:
        self.isolation, self.owner = isolation, os.getpid()
        self._line, theirs = socket.socketpair()
        self._line.settimeout(START_SECONDS)
        # Addresses order sets of None or of plain objects. This affects only this thread.
        personality = ctypes.CDLL(None).personality
        usual = personality(ADDR_NO_RANDOMIZE)
        try:
            with theirs:
                self._process = _interpreter(isolation, theirs, subprocess.DEVNULL, "fork")
        finally:
            personality(usual)

    def serves(self, isolation: Isolation) -> bool:
        return (self.isolation, self.owner) == (
            isolation,
            os.getpid(),
        ) and self._process.poll() is None

    def fork(self, stdin: int, stdout: int) -> int:
        """A descriptor of the new process. Unlike its id, that can never come to mean another."""
        try:
            socket.send_fds(self._line, [b"?"], [stdin, stdout])
            if not (handles := socket.recv_fds(self._line, 1, 1)[1]):
                raise OSError("the sandbox's interpreter did not start")
        except BaseException:
            # An answer still to come must not be taken for the next request's.
            self._process.kill()
            self._process.wait()
            raise
        os.set_inheritable(handles[0], False)
        return handles[0]


class Forked:
    _template: Template | None = None
    _forking = threading.Lock()

    def __init__(self, isolation: Isolation) -> None:
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        self.stdin: IO[bytes] | None = os.fdopen(requests, "wb")
        self.stdout: IO[bytes] | None = os.fdopen(replies, "rb")
        self._signalling = threading.Lock()
        try:
            with Forked._forking:
                if not (Forked._template and Forked._template.serves(isolation)):
                    Forked._template = Template(isolation)
                self._handle: int | None = Forked._template.fork(its_input, its_output)
        finally:
            os.close(its_input)
            os.close(its_output)

    def send_signal(self, sig: int) -> None:
        with self._signalling:
            if self._handle is not None:
                ctypes.CDLL(None).syscall(PIDFD_SEND_SIGNAL, self._handle, int(sig), None, 0)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)

    def wait(self) -> None:
        with self._signalling:
            if self._handle is not None:
                ending = select.poll()
                ending.register(self._handle, select.POLLIN)
                ending.poll()
                os.close(self._handle)
                self._handle = None
