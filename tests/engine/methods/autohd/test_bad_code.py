"""Bad code costs that one heuristic its score, and touches nothing."""

import socket

import pytest

import searchlens
from engine.sandbox import confinement
from tests.engine.methods.autohd.cases import MISPLACED, evolve_on, heuristics_of

pytestmark = pytest.mark.skipif(not confinement(), reason="this system cannot confine code")


def body(*lines):
    return "\n    ".join(["def heuristic(state, goal):", *lines])


def test_each_kind_fails_with_its_reason_and_line_and_the_run_goes_on(server, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("the secret")
    mark = tmp_path / "mark"
    listener = socket.create_server(("127.0.0.1", 0))
    connect = f"socket.create_connection({listener.getsockname()!r})"
    cases = [
        (body("x = 1", "return x +"), "SyntaxError", 3),
        (body("x = 1", "while True: pass"), "limit of 1 s", 3),
        (body("x = 9", "return x ** x ** x ** 2"), "limit of 1 s", 3),
        (body("import time", "time.sleep(60)"), "limit of 1 s", 3),
        (body("x = 1", "return len(bytearray(10 ** 10))"), "512 MB", 3),
        (body("return heuristic(state, goal)"), "RecursionError", 2),
        (body("if state:", "    return float('nan')", "return 0"), "returned NaN", 3),
        (body("x = 1", "return '3'"), "returned the text '3'", 3),
        (body("x = 1"), "returned None", 2),
        (body("return [1]"), "returned [1]", 2),
        (body("return 10 ** 400"), "too large", 2),
        (body("x = 1", "print('hello', x)", "return 0"), "printed 'hello'", 3),
        (f"print('hello')\n{MISPLACED}", "printed 'hello'", 1),
        (body(f"return len(open({str(secret)!r}).read())"), "open a file", 2),
        (body("try:", f"    open({str(secret)!r})", "except:", "    return 0"), "open a file", 3),
        (body(f"open({str(mark)!r}, 'w')", "return 0"), "open a file", 2),
        (body("import socket", connect, "return 0"), "use the network", 3),
        (body("import os", f"os.system('touch {mark}')", "return 0"), "start a process", 3),
        (body("import subprocess", f"subprocess.run(['touch', '{mark}'])"), "start a process", 3),
        (body("raise SystemExit"), "exit()", 2),
        (body("import os", "os._exit(0)"), "broke the interpreter", None),
        ("def other(state, goal):\n    return 0", "does not define heuristic", None),
    ]
    codes = [code for code, _, _ in cases]
    settings = {"pool": len(cases) + 1, "generations": 0, "seconds": 1}
    with listener:
        run = evolve_on(server, [*codes, MISPLACED], settings=settings)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    *bad, good = heuristics_of(run)
    for (code, reason, line), found in zip(cases, bad, strict=True):
        assert reason in found["error"], code
        assert (found["score"], found["line"]) == (None, line), code
    assert good["error"] is None and good["score"] > 0
    assert run.summary()["results"]["best"]["id"] == good["id"]
    assert not mark.exists() and "the secret" not in str(searchlens.show(run))
    assert searchlens.verify(run)["identical"]


def test_libraries_and_other_kinds_of_number_are_fine(server):
    codes = [
        body("from fractions import Fraction", "return Fraction(1, 3)"),
        body("import statistics, random", "return statistics.mean([random.random(), 1])"),
        body("return float('inf')"),
        body("return state != goal"),
        "import numpy\n" + body("return numpy.int64(-3)"),
    ]
    settings = {"pool": 5, "generations": 0, "validation": 1, "test": 0, "seconds": 20}
    assert [h["error"] for h in heuristics_of(evolve_on(server, codes, settings=settings))] == [
        None
    ] * 5


def test_when_nothing_works_the_model_is_asked_afresh_and_then_the_run_fails(server):
    run = evolve_on(server, [body("return None")] * 6)
    assert [(h["generation"], h["parents"]) for h in heuristics_of(run)][2:] == [(1, [])] * 4
    assert (run.summary()["status"], run.summary()["results"]["best"]) == ("failed", None)
