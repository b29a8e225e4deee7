"""Where nothing can confine code, as on Windows, only the simulated model's own code runs."""

import builtins

import pytest

import searchlens
from engine.core.model import Question, Request
from engine.methods.autohd.simulated import is_own_heuristic
from engine.methods.autohd.source import read_reply
from engine.methods.searchbench import assembly, own_code
from engine.methods.searchbench.own_code import is_own_program
from engine.methods.searchbench.replies import code_in, is_cut_off
from engine.methods.searchbench.running import ProgramRunner, request_to_run
from engine.models.simulated import SimulatedModel
from tests.support import task

SMALL = {"generations": 1, "pool": 3, "validation": 1, "test": 1}


def test_the_simulated_model_evolves_heuristics_and_writes_programs(no_sandbox):
    with no_sandbox():
        assert searchlens.evolve("blocksworld", settings=SMALL).summary()["status"] == "finished"
        run = searchlens.run("traffic", method="sb-msmt", model="sim:1.0")
        assert run.summary()["status"] == "solved"


def test_a_real_model_is_refused_before_any_call(no_sandbox, server):
    real = {"model": "openai:m", "base_url": server.url}
    with no_sandbox(), pytest.raises(searchlens.BadInput, match="cannot confine"):
        searchlens.evolve("cube", **real)
    with no_sandbox(), pytest.raises(searchlens.BadInput, match="cannot confine"):
        searchlens.run("traffic", method="sb-msmt", **real)
    assert not server.requests


def replies(instance, kind, state, n, **fields):
    model = SimulatedModel(instance, 0.5, 1)
    asked = Request(0, "", {}, Question(kind, state, **fields))
    return [model.complete(asked, f"key:{i}", lambda seconds: None).text for i in range(n)]


@pytest.mark.parametrize("name", assembly.names())
def test_every_simulated_program_is_recognised(name):
    problem = task(name)
    for kind in ("sb_code", "sb_astar"):
        for text in replies(problem, kind, problem, 25):
            assert is_cut_off(text) or is_own_program(code_in(text)), text


@pytest.mark.parametrize("name", ["blocksworld", "game24", "cube", "grid", "water_jug"])
def test_every_simulated_heuristic_is_recognised_and_no_edit_of_one(name):
    for text in replies(task(name), "heuristic", None, 80, action="propose"):
        if read := read_reply(text):
            assert is_own_heuristic(read[1], name), text
            assert not is_own_heuristic(f"{read[1]}\nimport os", name)
            assert not is_own_heuristic(read[1].replace("total = 0", "total = input()"), name)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import heapq", "import heapq, os"),
        ("def initialize():", "def initialize(x=input()):"),
        ("def initialize():", "def initialize():\n    x = [open('a')]"),
        ("return None", "return heapq.__loader__"),
        ("return None", 'return f"""\n#{input()}"""'),
        ("return None", "return ｅｖａｌ(path)"),
    ],
)
def test_an_edited_program_is_not_run(no_sandbox, old, new):
    code = assembly.program(task("traffic")).replace(old, new)
    with no_sandbox(), pytest.raises(searchlens.BadInput, match="cannot confine"):
        ProgramRunner().complete(request_to_run(0, code, 2), "key", lambda seconds: None)


def test_our_programs_name_no_builtin_that_reaches_outside():
    slips, lines = own_code._vocabulary()
    words = slips.union(*lines)
    reaching = {"open", "eval", "exec", "compile", "input", "help", "breakpoint", "getattr"}
    reaching |= {"setattr", "globals", "locals", "vars", "type", "license"}
    assert reaching <= vars(builtins).keys() and not words & reaching
    assert not any(word.startswith("_") and word != "_" for word in words)
