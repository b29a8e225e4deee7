"""EvoPrompting and code world models: cases worked by hand, run in the sandbox."""

import re

import pytest

import searchlens
from engine.tasks import make_task
from tests.engine.methods.frameworks.cases import by_action, of_phase, prompts
from tests.support import ROOT, scripted

pytestmark = pytest.mark.usefixtures("in_bulk")

SCORED = '"""Write f."""\n\ndef f():\n    return 1\n\ndef score():\n    return -abs(f() - 4)'


def adds_one_to_the_best_shown(prompt):
    best = max(map(int, re.findall(r"return (\d+)", prompt)), default=1)
    return f"```python\ndef f():\n    return {best + 1}\n```"


def test_evoprompting_climbs_by_your_score_and_keeps_the_best_not_the_last(server):
    settings = {"generations": 4, "children": 1, "survivors": 1}
    run = scripted(server, "code", SCORED, "evoprompting", adds_one_to_the_best_shown, **settings)
    assert [*by_action(run).values()] == [-3, -2, -1, 0, -1]
    assert run.summary()["solution"] == ["def f():", "    return 4"]
    assert "This program scores -3:" in prompts(run, "policy")[0]
    assert not any("abs(" in text for text in prompts(run, "policy"))
    sampled = scripted(server, "code", SCORED, "cot-sc", adds_one_to_the_best_shown)
    assert sampled.summary()["solution"] == ["def f():", "    return 2"]


@pytest.mark.parametrize(
    ("body", "said"),
    [("return 1 / 0", "ZeroDivision"), ("return float('nan')", "NaN"), ("open('x', 'w')", "")],
)
def test_a_program_that_cannot_be_scored_is_a_dead_end_and_the_seed_stands(server, body, said):
    reply = f"```python\ndef f():\n    {body}\n```"
    run = scripted(server, "code", SCORED, "evoprompting", lambda prompt: reply, generations=1)
    assert by_action(run, "status") == {"program 1": "answered", "program 2": "dead"}
    sentence = of_phase(run, "evaluate")[-1].why.sentence
    assert "1 program failed" in sentence and said in sentence


def test_score_keeps_its_imports_and_the_helpers_below_it(server):
    text = SCORED.replace("def f", "import math\ndef f").replace("-abs(f() - 4)", "near(f())")
    text += "\ndef near(x):\n    return -math.fabs(x - 4)"
    run = scripted(server, "code", text, "evoprompting", adds_one_to_the_best_shown, generations=1)
    assert [*by_action(run).values()] == [-3, -2]
    assert of_phase(run, "select")[-1].why.sentence.endswith("-2. Your own program scores -3.")


def test_the_example_is_scored():
    text = (ROOT / "examples" / "scored_program.py").read_text("utf-8")
    run = searchlens.run("code", text, method="evoprompting", model="sim:0.4", seed=1)
    # At x = 3: 3 − 27/6 against sin 3.
    assert by_action(run)["program 1"] == pytest.approx(-1.5 - 0.14112, abs=1e-4)


def test_a_child_is_drawn_with_both_its_parents(server):
    settings = {"generations": 2, "children": 1}
    run = scripted(server, "code", SCORED, "evoprompting", adds_one_to_the_best_shown, **settings)
    last = searchlens.show(run)["tree"][-1]
    assert {last["parent"], *last["sources"]} == {"1", "2"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("def f():\n    return 1", "has no score"),
        ("def score():\n    return 1", "has no docstring"),
        ('"""Write f."""\nDATA = 1\ndef score():\n    return f(DATA)', "uses DATA.*below"),
        ('"""Do."""\ndef score(program):\n    return 1', "no argument"),
        ('"""Do."""\ndef score():\nreturn 1', "not valid Python.*line 3"),
    ],
)
def test_a_file_that_cannot_be_scored_is_explained(text, said):
    with pytest.raises(searchlens.BadInput, match=said):
        make_task("code", text, {})


def test_a_file_from_windows_with_a_comment_first_reads_the_same():
    saved = make_task("code", "# coding: utf-8\r\n" + SCORED.replace("\n", "\r\n"), {})
    assert saved.seed == make_task("code", SCORED, {}).seed == "\ndef f():\n    return 1"


STEP = """def step(state, action):
    x = state[0] + (1 if action == "east" else -1)
    return (x, 0) {}
def is_goal(state, goal):
    return state == goal"""


def simulators(prompt):
    """The first crashes, its fix walks off the map, and its improvement is right."""
    if "It crashed" in prompt:
        return STEP.format("")
    if "The truth is that" in prompt:
        return STEP.format("if 0 <= x < 3 else None")
    return STEP.format("+ 1")


def test_a_world_model_is_fixed_and_improved_from_its_errors_and_then_planned_in(server):
    run = scripted(server, "grid", "S.G", "code-world-model", simulators)
    rewards = by_action(run, "reward")
    assert rewards["program 1"] is None and 0.5 < rewards["program 2"] < 1
    assert rewards["program 3"] == 1 and len(prompts(run, "policy")) == 3
    assert "is None, but step returned" in prompts(run, "policy")[-1]
    assert (run.summary()["status"], run.summary()["cost"]) == ("solved", 2)


def test_a_plan_from_a_wrong_world_model_fails_in_the_real_one(server):
    leaps = STEP.format("if x != 1 else (2, 0)")
    run = scripted(server, "grid", "S.G", "code-world-model", lambda prompt: leaps, programs=1)
    assert run.summary()["status"] == "failed"
    assert of_phase(run, "simulate")[0].why.sentence.endswith("a plan of 1 move.")


def test_a_program_is_fixed_at_most_three_times(server):
    run = scripted(server, "grid", "S.G", "code-world-model", lambda p: STEP.format("+ 1"))
    assert ["It crashed" in text for text in prompts(run, "policy")[:6]] == [0, 1, 1, 1, 0, 1]
    assert "none of its programs" in run.summary()["message"]
