"""Each guard is tried on a target that the test made, and then again with no sandbox."""

import os
import select
import signal
import socket
import subprocess
import sys
import venv
from pathlib import Path

import msgspec
import pytest

from engine.errors import SearchLensError
from engine.sandbox import Outcome, Sandbox, Unconfined, confinement, run_tests, system
from tests.support import ROOT

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
IMPORTS = "import ctypes, os, sys\n"


@pytest.fixture
def guard(confined, no_sandbox):
    """Checks that code is refused and has no effect, though it works when unconfined."""

    def check(code, attempt, observe=None):
        before = observe and observe()
        [outcome] = run_tests(IMPORTS + code, ["pass"])
        assert outcome == Outcome(
            None, f"It tried to {attempt}, which the sandbox forbids", "forbidden", 2
        )
        assert not observe or observe() == before
        with no_sandbox():
            assert run_tests(IMPORTS + code, ["pass"], trusted=True) == [Outcome()]
        assert not observe or observe() != before

    return check


@pytest.fixture
def bystander():
    command = [sys.executable, "-S", "-c", "print(flush=True); input()"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env={"KEY": "made-up"}, **pipes) as process:
        process.stdout.readline()
        yield process
        process.kill()


@pytest.fixture
def file(tmp_path):
    (tmp_path / "file").write_text("private")
    return tmp_path / "file"


@pytest.mark.parametrize("code", ["assert open({file!r}).read()", "assert os.listdir({folder!r})"])
def test_files_cannot_be_read(guard, file, code):
    guard(code.format(file=str(file), folder=str(file.parent)), "open a file")


@pytest.mark.parametrize(
    ("code", "verb"),
    [
        ("open(path, 'ab', 0).write(b'x')", "open"),
        ("open(path + '2', 'w')", "open"),
        ("os.open(path, os.O_RDONLY | os.O_TRUNC)", "open"),
        ("os.truncate(path, 0)", "change"),
        ("os.chmod(path, 0o700)", "change"),
        ("os.utime(path, (0, 0))", "change"),
        ("os.remove(path)", "change"),
        ("os.rename(path, path + '2')", "change"),
        ("os.link(path, path + '2')", "change"),
        ("os.mkdir(path + '2')", "change"),
    ],
)
def test_files_cannot_be_changed(guard, file, code, verb):
    def observe():
        stats = {path.name: path.stat() for path in file.parent.iterdir()}
        return {name: (s.st_mode, s.st_size, s.st_mtime_ns) for name, s in stats.items()}

    guard(f"path = {str(file)!r}; {code}", f"{verb} a file", observe)


@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_a_listener_cannot_be_reached(guard, tmp_path_factory, family):
    unix = str(tmp_path_factory.mktemp("s") / "s")
    with socket.socket(getattr(socket, family)) as listener:
        listener.bind(unix if family == "AF_UNIX" else ("127.0.0.1", 0))
        listener.listen()
        code = f"import socket; socket.socket(socket.{family}).connect({listener.getsockname()!r})"
        guard(code, "use the network", lambda: select.select([listener], [], [], 0.05)[0])


@pytest.mark.parametrize(
    ("code", "what"),
    [
        ("os.fork() or os._exit(0)", "process"),
        ("assert os.system('exit 0') == 0", "process"),
        (
            "import subprocess; subprocess.run([sys.executable, '-V'], capture_output=True)",
            "process",
        ),
        ("import threading; threading.Thread().start()", "thread"),
    ],
)
def test_nothing_can_be_started(guard, code, what):
    guard(code, f"start a {what}")


def test_another_process_cannot_be_signalled(guard, bystander):
    guard(f"os.kill({bystander.pid}, {int(signal.SIGTERM)})", "signal a process")
    assert bystander.wait(30) == -signal.SIGTERM


@linux_only
@pytest.mark.parametrize(
    ("code", "attempt"),
    [
        ("assert 'made-up' in open('/proc/{pid}/environ').read()", "open a file"),
        ("import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})", "make a system call"),
        ("import resource as r; r.prlimit({pid}, r.RLIMIT_CORE, (0, 0))", "make a system call"),
    ],
)
def test_another_process_cannot_be_read_or_steered(guard, bystander, code, attempt):
    guard(code.format(pid=bystander.pid), attempt)


@linux_only
def test_another_process_cannot_be_traced(confined, no_sandbox, bystander):
    seize = f"assert ctypes.CDLL(None).ptrace(0x4206, {bystander.pid}, None, None) == 0"
    with no_sandbox():
        if run_tests(IMPORTS, [seize], trusted=True)[0].error:
            pytest.skip("this system forbids tracing anyway")
    assert run_tests(IMPORTS, [seize])[0].error == "AssertionError"


def test_the_environment_is_not_inherited(confined, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    check = "import os; assert 'OPENAI_API_KEY' not in os.environ"
    assert subprocess.run([sys.executable, "-Sc", check], capture_output=True).returncode
    assert run_tests("", [check]) == [Outcome()]


def test_a_venv_does_not_open_the_checkout_or_home_around_it(confined, tmp_path, file):
    venv.create(tmp_path / ".venv", symlinks=True)
    [packages] = tmp_path.glob(".venv/lib/*/site-packages")
    (packages / "installed.py").write_text("")
    (packages / "editable.pth").write_text(
        f"{tmp_path}\n{ROOT}\n{Path(msgspec.__file__).parents[1]}"
    )
    module = str(packages / "installed.py")
    tests = ["import installed", f"open({str(file)!r})", f"open({module!r}, 'w')"]
    host = f"""
from engine.sandbox import run_tests
open({str(file)!r})
print(*[outcome.kind for outcome in run_tests("", {tests!r})])
"""
    printed = subprocess.check_output(
        [tmp_path / ".venv/bin/python", "-c", host],
        cwd=tmp_path,
        env=os.environ | {"HOME": str(tmp_path)},
        timeout=60,
    )
    assert printed.split() == [b"None", b"forbidden", b"forbidden"]


@linux_only
def test_a_child_dies_with_its_parent(confined):
    # The child is asleep in a request, so only the kernel can tell it that the parent has gone.
    host = """
from engine.sandbox import Bounds, Sandbox
process = Sandbox("import time", Bounds(seconds=60))._process
process.send("run", None, ["print(); time.sleep(60)"])
process.receive()
about = open('/proc/self/fdinfo/%d' % process._child._handle).read()
print(about.split('Pid:')[1].split()[0], flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", host], cwd=ROOT, **pipes) as parent,
        os.fdopen(os.pidfd_open(int(parent.stdout.readline()))) as child,
    ):
        assert not select.select([child], [], [], 0)[0]
        parent.kill()
        assert select.select([child], [], [], 20)[0]


def test_nothing_runs_unconfined_without_consent(no_sandbox, monkeypatch, tmp_path):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')"
    with no_sandbox():
        assert confinement() is None
        monkeypatch.setenv("SEARCHLENS_UNCONFINED", "0")
        with pytest.raises(Unconfined, match=r"it has no sandbox.*SEARCHLENS_UNCONFINED=1"):
            Sandbox(source)
        assert not (tmp_path / "ran").exists()
        monkeypatch.setenv("SEARCHLENS_UNCONFINED", "1")
        run_tests(source, [])
        assert (tmp_path / "ran").exists()


def test_trust_and_consent_never_weaken_the_sandbox(confined, monkeypatch, file):
    monkeypatch.setenv("SEARCHLENS_UNCONFINED", "1")
    assert run_tests("", [f"open({str(file)!r})"], trusted=True)[0].kind == "forbidden"


@linux_only
def test_a_child_that_cannot_confine_itself_runs_nothing(confined, monkeypatch):
    isolation = system._probe()
    faulty = isolation._replace(linux=(isolation.linux[0], b""))
    monkeypatch.setattr(system, "_offered", lambda: faulty)
    assert system._probe.__wrapped__() == "seccomp: Invalid argument"
    monkeypatch.setattr(system, "_probe", lambda: faulty)
    with pytest.raises(SearchLensError, match="could not start"):
        Sandbox("pass")
