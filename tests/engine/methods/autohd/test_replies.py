"""Reading a heuristic from a reply, and the simulated model as its writer."""

from itertools import pairwise
from random import Random

import pytest

from engine.core.model import Question
from engine.methods.autohd import simulated as inventing
from engine.methods.autohd.source import read_reply
from engine.models.simulated.mind import Mind
from tests.engine.methods.autohd.cases import MISPLACED as CODE
from tests.support import task

PROMPTS = ["propose", "differ", "combine", "revise", "tune"]


@pytest.mark.parametrize(
    "reply",
    [
        f"Counts them.\n```python\n{CODE}\n```",
        f"**Description:** Counts them.\n\n```\n{CODE}\n```\nThis works because...",
        f"{{Counts them.}}\n```py\n{CODE}",
        f"Counts them.\n\n{CODE}\n\nThis function is admissible.",
        f"Counts them.\n```python\ndef heuristic(s, g): 1\n```\nNew:\n```\n{CODE}\n```",
        f"Counts them.\n```python\n{CODE}\n\n# Try\nstate = 1\nprint(heuristic(state, 2))\n```",
        f"Counts them.\n```python\n{CODE}\n```\nUse:\n```python\nprint(heuristic(a, b))\n```",
        "Counts them.\n  ```python\n  " + CODE.replace("\n", "\n  ") + "\n  ```",
    ],
    ids=range(8),
)
def test_the_ways_that_models_write_read_alike(reply):
    assert read_reply(reply) == ("Counts them.", CODE)


def test_helpers_and_constants_are_kept_and_prose_alone_is_unreadable():
    helper, main = "def far(s):\n    return W", "def heuristic(s, g):\n    return far(s) * K\nK = 2"
    assert read_reply(f"```\n{helper}\n```\nand\n```\n{main}\n```")[1] == f"{helper}\n\n{main}"
    assert read_reply("I would count the misplaced blocks.") is None


def write(problem, prompt, parents, seed, faulty=False):
    question = Question("heuristic", None, action=prompt, options=tuple(parents))
    return read_reply(inventing.heuristic(Mind(problem, 1, faulty, Random(seed)), question))[1]


def value_of(code, problem):
    """Only for the simulated model's sound code, which is made of our own functions."""
    exec(code, namespace := {})
    return namespace["heuristic"](problem.as_data(problem.initial), problem.goal_as_data())


@pytest.mark.parametrize("name", ["blocksworld", "game24", "cube", "grid", "household"])
def test_the_simulated_model_breeds_working_code_from_every_feature(name):
    problem = task(name)
    line = [write(problem, "propose", [], 0)]
    for seed in range(150):
        prompt = PROMPTS[seed % 5]
        line.append(
            write(problem, prompt, line[-2:] if prompt in PROMPTS[1:3] else line[-1:], seed)
        )
    assert all(value_of(code, problem) >= 0 for code in line)
    assert all(f"def {feature}(" in "".join(line) for feature in inventing.features_of(name))
    assert len(set(line)) > 80


def test_each_prompt_changes_a_parent_in_its_own_way():
    problem = task("cube")

    def weights(code):
        return {name: weight for weight, name in inventing.TERM.findall(code)}

    for seed in range(40):
        parent = write(problem, "propose", [], seed)
        old = weights(parent)
        new = {prompt: weights(write(problem, prompt, [parent], seed)) for prompt in PROMPTS}
        assert new["tune"].keys() == old.keys() and new["tune"] != old
        assert 1 <= len(new["revise"].keys() ^ old.keys()) <= 2
        assert not new["differ"].keys() & old.keys()
        assert old.items() <= new["combine"].items()


def test_it_builds_on_code_that_a_person_wrote():
    problem = task("blocksworld")
    line = ["def misplaced(s):\n    return 1000\n\n\ndef heuristic(s, g):\n    return misplaced(s)"]
    for seed in range(4):
        line.append(write(problem, "tune", line[-1:], seed))
    for parent, child in pairwise(line):
        ratio = value_of(child, problem) / value_of(parent, problem)
        assert any(ratio == pytest.approx(nudge, rel=0.2) for nudge in inventing.NUDGES)


def test_every_slip_changes_the_code():
    problem = task("cube")
    slipped = [write(problem, "propose", [], seed, faulty=True) for seed in range(80)]
    assert all(code != write(problem, "propose", [], seed) for seed, code in enumerate(slipped))
    assert all(any(new in code for code in slipped) for _, new in inventing.SLIPS)
