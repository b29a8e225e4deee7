import math
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.errors import BadInput
from engine.sandbox import Bounds, Outcome, Sandbox, run_tests
from engine.sandbox.launch import Forked

pytestmark = pytest.mark.usefixtures("confined")

ROOMY = Bounds(seconds=30)
BRIEF = Bounds(seconds=0.4)
MOODY = """\
import os, time
def f(x):
    print(x)
    while x == "spin": pass
    if x == "sleep": time.sleep(600)
    if x == "die": os._exit(0)
    return x
"""


def test_each_test_gets_its_own_outcome():
    tests = ["assert f(2) == 4", "assert f(2) == 5", "f(0)", "print('é', f(8))", "assert ("]
    assert run_tests("def f(x):\n    return 8 // x", tests) == [
        Outcome(),
        Outcome(error="AssertionError", kind="runtime"),
        Outcome(None, "ZeroDivisionError: integer division or modulo by zero", "runtime", 2),
        Outcome(output="é 1\n"),
        Outcome(error="SyntaxError: '(' was never closed", kind="syntax"),
    ]


@pytest.mark.parametrize(
    ("source", "kind", "line"), [("x = 1\ndef f(:", "syntax", 2), ("\n\nnothing", "runtime", 3)]
)
def test_every_test_carries_the_error_of_a_program_that_does_not_load(source, kind, line):
    outcomes = run_tests(source, ["pass", "pass"])
    assert [(outcome.kind, outcome.line) for outcome in outcomes] == [(kind, line)] * 2


def test_a_main_block_is_not_run():
    assert run_tests("if __name__ == '__main__':\n    input()", ["pass"]) == [Outcome()]


@pytest.mark.parametrize(
    "escape",
    [
        "sys.exit(0)",
        "exit()",
        "os._exit(0)",
        "print('[null]', flush=True); os._exit(0)",
        "os.write(1, b'[null]\\n'); os._exit(0)",
        "os.write(4, b'[null]\\n' * 9)",
        "os.write(4, b'0123456789abcdef[null]\\n' * 9)",
    ],
)
def test_exiting_or_imitating_a_reply_never_passes(escape):
    assert run_tests(f"import os, sys\n{escape}", ["pass"])[0].error
    assert run_tests(f"import os, sys\ndef f():\n    {escape}", ["f()"])[0].error


def test_values_come_back_as_plain_data():
    source = """
import collections, dataclasses, fractions, hashlib, heapq, itertools, sqlite3, numpy as np
@dataclasses.dataclass
class Node:
    cost: "int"
def f(text): return eval(text)
"""
    expected = {
        "(1, {'a': None})": [1, {"a": None}],
        "fractions.Fraction(1, 4)": 0.25,
        "np.linalg.inv(np.eye(2) * 2) @ np.ones(2)": [0.5, 0.5],
        "np.int64(3)": 3,
        "{2, 1}": [1, 2],
        "-float('inf')": -math.inf,
    }
    with Sandbox(source, ROOMY) as sandbox:
        assert sandbox.loaded == Outcome()
        outcomes = sandbox.call("f", [[text] for text in expected])
        nan, node = sandbox.call("f", [["float('nan')"], ["Node(1)"]])
        assert sandbox.call("g", [[]])[0].error == "NameError: name 'g' is not defined"
    assert [outcome.value for outcome in outcomes] == list(expected.values())
    assert math.isnan(nan.value)
    assert node.error == "TypeError: a result of type Node is not plain data"


def test_calls_get_arguments_of_their_own_and_tuples_stay_tuples():
    shared = [1]
    with Sandbox("def f(x, key):\n    x.append(2)\n    return {key: x}[1, 2]") as sandbox:
        assert sandbox.call("f", [[shared, (1, 2)]] * 2) == [Outcome([1, 2])] * 2
        assert sandbox.call("f", [[[], namedtuple("Cell", "x y")(1, 2)]]) == [Outcome([2])]


def test_a_batch_larger_than_a_pipe_is_answered_in_order():
    with Sandbox("def f(x): return -x", ROOMY) as sandbox:
        outcomes = sandbox.call("f", [[n] for n in range(20_000)])
    assert [outcome.value for outcome in outcomes] == [-n for n in range(20_000)]


def test_items_after_a_timeout_or_crash_still_run():
    with Sandbox(MOODY, BRIEF) as sandbox:
        outcomes = sandbox.call("f", [[1], ["spin"], [2], ["die"], ["sleep"], [3]])
    assert [o.kind or o.value for o in outcomes] == [1, "timeout", 2, "crash", "timeout", 3]
    assert outcomes[1] == Outcome(None, "It ran past the limit of 0.4 s", "timeout", 4, "spin\n")


def test_three_timeouts_end_a_request_but_not_the_sandbox():
    with Sandbox(MOODY, BRIEF) as sandbox:
        outcomes = sandbox.run(["f('sleep')"] * 3 + ["pass"] * 2)
        assert [o.error.startswith("Not run") for o in outcomes] == [False] * 3 + [True] * 2
        assert sandbox.run(["pass"]) == [Outcome()]


def test_a_memory_hog_is_stopped_and_the_next_test_starts_afresh():
    source = "kept = []\ndef hog():\n    for _ in range(200): kept.append(bytearray(1 << 20))"
    hog, after = run_tests(source, ["hog()", "assert not kept"], Bounds(30, memory_mb=64))
    assert (hog.kind, hog.line, after) == ("memory", 3, Outcome())
    assert run_tests(source, ["hog()"], ROOMY) == [Outcome()]


def test_output_errors_and_results_are_bounded():
    with Sandbox("def f(n): return 'x' * n", Bounds(30, output=10)) as sandbox:
        printed, raised = sandbox.run(["print(f(10**7))", "raise ValueError(f(10**7))"])
        huge, small = sandbox.call("f", [[20 << 20], [1]])
    assert (printed.output, len(raised.error)) == ("x" * 10, 300)
    assert (huge.error, small.value) == ("It sent back more than 16 MB", "x")


def test_outcomes_repeat_and_name_no_address_or_path():
    tests = [
        "print(list({'a', 'b', 'c', 'd', 'e'}), hash('a'))",
        "print(random.random(), random.Random().random())",
        "print(numpy.random.rand(), numpy.random.default_rng().random())",
        "raise ValueError(object())",
        "from heapq import nothing",
    ]
    first, second = (run_tests("import random, numpy", tests, ROOMY) for _ in range(2))
    assert first == second
    assert all(outcome.output for outcome in first[:3])
    assert first[3].error == "ValueError: <object object at 0x…>"
    assert first[4].error.endswith("(<python>/heapq.py)")


def test_children_share_nothing_and_a_killed_template_is_replaced(confined):
    with Sandbox("import struct; struct.mark = 1") as first:
        assert "AttributeError" in run_tests("import struct", ["struct.mark"])[0].error
        assert first.run(["assert struct.mark"])[0].error is None
    Forked._template._process.kill()
    Forked._template._process.wait()
    assert run_tests("x = 1", ["assert x"])[0].error is None


def test_a_child_outlives_the_thread_that_opened_it():
    with ThreadPoolExecutor(1) as pool:
        sandbox = pool.submit(Sandbox, "import time").result()
    with sandbox:
        assert sandbox.run(["time.sleep(0.1)"]) == [Outcome()]


@pytest.mark.parametrize("wrong", [{"seconds": 0}, {"seconds": math.nan}, {"memory_mb": 1}])
def test_useless_bounds_are_refused(wrong):
    with pytest.raises(BadInput, match="cannot use"):
        Bounds(**wrong)
