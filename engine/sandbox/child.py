"""The script that a sandboxed child runs: it confines itself, then serves requests.

It imports nothing of the project's, and uses the C modules behind json, random and signal,
because importing those three would double the time that it takes to start.

Requests are marshalled. Each reply is a line of the request's token and some JSON: a string is
printed text, `[value]` a success, and `[error, kind, line]` a failure. When time runs out, the
child writes its stack instead.
"""

import _json
import _random
import _signal  # type: ignore[import-not-found]
import builtins
import faulthandler
import io
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

PROGRAM, SNIPPET = "<program>", "<snippet>"
# By number, as some builds of Python lack the function.
PIDFD_OPEN = 434
NETWORK, PROCESS, CHANGE = "use the network", "start a process", "change a file"
OPEN, REFUSAL = "open a file", "It tried to {}, which the sandbox forbids"
# Audit events, used only to word a refusal. The kernel does the refusing.
ATTEMPTS = {
    "socket.__new__": NETWORK,
    "socket.getaddrinfo": NETWORK,
    "socket.gethostbyname": NETWORK,
    "subprocess.Popen": PROCESS,
    "os.exec": PROCESS,
    "os.fork": PROCESS,
    "os.posix_spawn": PROCESS,
    "os.system": PROCESS,
    "os.kill": "signal a process",
    "os.killpg": "signal a process",
    "os.chmod": CHANGE,
    "os.chown": CHANGE,
    "os.link": CHANGE,
    "os.mkdir": CHANGE,
    "os.remove": CHANGE,
    "os.rename": CHANGE,
    "os.rmdir": CHANGE,
    "os.symlink": CHANGE,
    "os.truncate": CHANGE,
    "os.utime": CHANGE,
}


def limit(memory_mb: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_NOFILE: 64}
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = memory_mb << 20
    for which, wanted in limits.items():
        hard = resource.getrlimit(which)[1]
        value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(which, (value, value))


def confine(ruleset: int, allow_list: bytes) -> None:
    import ctypes
    import struct

    libc = ctypes.CDLL(None, use_errno=True)

    def must(what: str, function: "Any", *arguments: int | bytes) -> None:
        words = [ctypes.c_long(word) if isinstance(word, int) else word for word in arguments]
        if function(*words):
            raise OSError(f"{what}: {os.strerror(ctypes.get_errno())}")

    # Root keeps one power, to read: the interpreter may be another user's. Landlock still applies.
    header = struct.pack("Ii", 0x20080522, 0)
    if libc.capset(header, struct.pack("6I", 1 << 2, 1 << 2, 0, 0, 0, 0)):
        must("capset", libc.capset, header, bytes(24))
    must("PR_SET_PDEATHSIG", libc.prctl, 1, _signal.SIGKILL, 0, 0, 0)
    must("PR_SET_DUMPABLE", libc.prctl, 4, 0, 0, 0, 0)
    must("PR_SET_NO_NEW_PRIVS", libc.prctl, 38, 1, 0, 0, 0)
    must("Landlock", libc.syscall, 446, ruleset, 0)
    os.close(ruleset)
    ops = ctypes.create_string_buffer(allow_list)
    program = struct.pack("HP", len(allow_list) // 8, ctypes.addressof(ops))
    must("seccomp", libc.prctl, 22, 2, program, 0, 0)


def fix_randomness() -> None:
    """Seed `random` and numpy where they look for entropy, without importing either."""
    entropy = _random.Random(0)

    class Seeded(_random.Random):
        def seed(self, n: object = None, /) -> None:
            super().seed(entropy.getrandbits(64) if n is None else n)

    vars(_random)["Random"] = Seeded
    vars(os)["urandom"] = lambda size: entropy.getrandbits(8 * size).to_bytes(size)


def plain(value: "Any") -> object:
    """The nearest JSON to a value that has none of its own."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, range) or type(value).__name__ == "deque":
        return list(value)
    if hasattr(value, "__float__"):
        return float(value)
    raise TypeError(f"a result of type {type(value).__name__} is not plain data")


class Channel:
    """The pipes to the parent, moved aside so that the program's standard streams miss them."""

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), "rb")
        self.replies = os.fdopen(os.dup(1), "wb")
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        os.close(nothing)
        self.token = ""
        make_encoder: Any = _json.make_encoder
        self.encode = make_encoder(
            None, plain, _json.encode_basestring, None, ":", ",", False, False, True
        )

    def receive(self) -> "list[Any]":
        size = int.from_bytes(self.requests.read(8))
        if not size:
            os._exit(0)
        self.token, *request = marshal.loads(self.requests.read(size))
        return list(request)

    def send(self, message: object) -> None:
        line = f"{self.token}{''.join(self.encode(message, 0))}\n"
        self.replies.write(line.encode("utf-8", "replace"))
        self.replies.flush()


class Printed(io.RawIOBase):
    """Forwards what the program prints, for as long as there is room."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.room = 0
        self.on_text: Callable[[str], None] = lambda text: None

    def writable(self) -> bool:
        return True

    def write(self, data: "Any") -> int:
        if self.room > 0 and data:
            text = str(data, "utf-8", "replace")[: self.room]
            self.room -= len(text)
            self.channel.send(text)
            self.on_text(text)
        return len(data)


class Offence(BaseException):
    """What a strict sandbox does not let pass: the error, its kind and its line."""


def stack() -> "list[FrameType]":
    frames = [sys._getframe()]
    while caller := frames[-1].f_back:
        frames.append(caller)
    return frames


def line_at_work() -> int | None:
    return next((f.f_lineno for f in stack() if f.f_code.co_filename == PROGRAM), None)


def line_of_return(function: "Any", arguments: "Any") -> int | None:
    """Calls the function once more, watching where it returns."""
    lines: list[int | None] = [None]

    def watch(frame: "FrameType", event: str, _: object) -> None:
        if event == "return" and frame.f_code.co_filename == PROGRAM:
            lines[0] = frame.f_lineno

    sys.setprofile(watch)
    try:
        function(*arguments)
    finally:
        sys.setprofile(None)
    return lines[0]


def number_from(function: "Any", arguments: "Any") -> float:
    value = function(*arguments)
    try:
        if (number := float(value.__float__())) == number:
            return number
        said = "NaN"
    except OverflowError:
        said = "an integer too large to compare"
    except (AttributeError, TypeError, ValueError):
        said = ("the text " if isinstance(value, str) else "") + repr(value)[:60]
    raise Offence(
        f"It returned {said}, where a number is needed",
        "value",
        line_of_return(function, arguments),
    )


class Runner:
    def __init__(self, channel: Channel, confined: bool, bounds: "list[Any]") -> None:
        self.channel = channel
        self.seconds, self.memory_mb, self.output, self.strict = bounds
        self.confined = confined
        self.attempt: str | None = None
        self.offence: Offence | None = None
        # Given up when memory runs out, so that there is room to say so.
        self.reserve = bytes(2 << 20)
        # Not __main__: a demonstration at the foot of the program should not run.
        sys.modules["program"] = module = type(sys)("program")
        self.namespace = vars(module)
        self.printed = Printed(channel)
        stream = io.TextIOWrapper(self.printed, "utf-8", "replace", "\n", write_through=True)  # type: ignore[type-var]
        sys.stdout = sys.stderr = stream
        vars(builtins).update(exit=sys.exit, quit=sys.exit)
        if sys.platform != "win32":
            # Unlike a Python handler, this also fires inside one long operation such as 9**9**9.
            faulthandler.register(_signal.SIGPROF, channel.replies, all_threads=False, chain=True)
        if self.strict:
            self.printed.on_text = lambda text: self.offend(
                f"It printed {text.strip()[:60]!r}, and may only return its result"
            )
        if confined:
            sys.addaudithook(self.note)

    def offend(self, error: str) -> None:
        """Kept as well as raised, because the program may catch it."""
        self.offence = self.offence or Offence(error, "forbidden", line_at_work())
        raise self.offence

    def note(self, event: str, _: object) -> None:
        opens = self.strict and event == "open" and line_at_work() is not None
        if opens and not any("importlib" in frame.f_code.co_filename for frame in stack()):
            self.offend(REFUSAL.format(OPEN))
        if event in ATTEMPTS:
            self.attempt = ATTEMPTS[event]
            if self.strict:
                self.offend(REFUSAL.format(self.attempt))
            if event == "os.system":
                # It would report the kernel's refusal only in its result, which programs ignore.
                raise PermissionError

    def time(self, seconds: float) -> None:
        """SIGPROF ends a busy child even if the parent is not there to watch the clock."""
        if sys.platform != "win32":
            _signal.setitimer(_signal.ITIMER_PROF, seconds)

    def serve(self, verb: str, function: str, items: "list[Any]") -> None:
        self.time(self.seconds)
        for item in items:
            self.attempt, self.offence, self.printed.room = None, None, self.output
            try:
                result = self.perform(verb, function, item)
                if self.offence:
                    raise self.offence
                self.channel.send([result])
            except BaseException as error:
                self.reserve = b""
                self.channel.send(self.explain(self.offence or error))
        self.time(0)

    def perform(self, verb: str, name: str, item: "Any") -> object:
        if verb in ("load", "run"):
            self.time(self.seconds)
            exec(compile(item, PROGRAM if verb == "load" else SNIPPET, "exec"), self.namespace)
            return None
        if name not in self.namespace:
            raise NameError(f"name '{name}' is not defined")
        function = self.namespace[name]
        return function(*item) if verb == "call" else [number_from(function, each) for each in item]

    def explain(self, error: BaseException) -> "tuple[Any, ...]":
        if isinstance(error, Offence):
            return error.args
        line, trace = None, error.__traceback__
        while trace:
            if trace.tb_frame.f_code.co_filename == PROGRAM:
                line = trace.tb_lineno
            trace = trace.tb_next
        name = type(error).__name__
        if isinstance(error, SyntaxError) and error.filename in (PROGRAM, SNIPPET, None):
            line = error.lineno if error.filename == PROGRAM else line
            return f"{name}: {error.msg}", "syntax", line
        if isinstance(error, MemoryError):
            return f"It ran past the limit of {self.memory_mb} MB of memory", "memory", line
        if isinstance(error, SystemExit):
            return "It called exit() before it finished", "runtime", line
        if self.confined and (attempt := self.refused(error)):
            return REFUSAL.format(attempt), "forbidden", line
        try:
            detail = str(error)[:2000]
        except Exception:
            detail = ""
        return f"{name}: {detail}" if detail else name, "runtime", line

    def refused(self, error: BaseException) -> str | None:
        if isinstance(error, RuntimeError) and error.args == ("can't start new thread",):
            return "start a thread"
        if self.attempt and isinstance(error, OSError):
            return self.attempt
        # A missing file reads the same as a forbidden one, so the outcome is the same everywhere.
        if isinstance(error, OSError) and error.filename is not None:
            return OPEN
        return "make a system call" if isinstance(error, PermissionError) else None


def fork_on_request() -> None:
    """Returns only in a fork, whose input and output are the two pipes that were sent."""
    import _socket
    import ctypes
    import resource  # noqa: F401 - loaded here once, and not in every fork
    import struct

    system_call = ctypes.CDLL(None).syscall
    line = _socket.socket(fileno=0)
    _signal.signal(_signal.SIGCHLD, _signal.SIG_IGN)
    while rights := line.recvmsg(1, _socket.CMSG_SPACE(8))[1]:
        pipes = struct.unpack("2i", rights[0][2])
        if not (pid := os.fork()):
            line.detach()
            for standard, pipe in enumerate(pipes):
                os.dup2(pipe, standard)
                os.close(pipe)
            return
        handle = system_call(PIDFD_OPEN, pid, 0)
        line.sendmsg([b"!"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", handle))])
        for descriptor in (*pipes, handle):
            os.close(descriptor)
    os._exit(0)


def main() -> None:
    if sys.argv[1:] == ["fork"]:
        fork_on_request()
    channel = Channel()
    site_packages, confined, linux, *bounds = channel.receive()
    sys.path += site_packages
    try:
        limit(memory_mb=bounds[1])
        if linux:
            confine(*linux)
    except OSError as failure:
        channel.send(str(failure))
        return
    fix_randomness()
    runner = Runner(channel, confined, bounds)
    channel.send(None)
    while True:
        runner.serve(*channel.receive())


if __name__ == "__main__":
    main()
