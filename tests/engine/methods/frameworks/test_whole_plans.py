"""Algorithm of Thoughts, Tree-Planner and equilibrium search: cases worked by hand."""

import math
from itertools import islice

import pytest

import searchlens
from engine.methods import equilibrium
from tests.engine.methods.frameworks.cases import PROBLEM, by_action, of_phase
from tests.support import scripted, tree_of

pytestmark = pytest.mark.usefixtures("in_bulk")

OUTLINE = """Search:
1 4 + 9 = 13 (left: 10 13 13)
1.1 13 - 10 = 3 (left: 3 13) (dead end)
**2.** 13 - 9 = 4 (left: 4 4 10)
  - 2.1 4 + 4 = 8 (dead end)
  - 2.2 10 - 4 = 6
2.2.1 4 * 6 = 24 (goal)
7.1.1 1 + 1 = 2
"""
PLAN = ["13 - 9 = 4", "10 - 4 = 6", "4 * 6 = 24"]


@pytest.mark.parametrize("ending", ["", "Plan:\n" + "\n".join(PLAN)])
def test_aot_draws_the_search_that_one_reply_describes(server, ending):
    run = scripted(server, "game24", "4 9 10 13", "aot", lambda prompt: OUTLINE + ending)
    tree = tree_of(run)
    above = {n["action"]: tree[n["parent"]]["action"] for n in tree.values() if n["parent"]}
    assert above == {
        "4 + 9 = 13": None,
        "13 - 10 = 3": "4 + 9 = 13",
        PLAN[0]: None,
        "4 + 4 = 8": PLAN[0],
        PLAN[1]: PLAN[0],
        PLAN[2]: PLAN[1],
    }
    kept = [action for action, status in by_action(run, "status").items() if status != "pruned"]
    assert kept == PLAN and (run.summary()["status"], run.summary()["calls"]) == ("solved", 1)


def test_chain_of_thought_takes_that_search_for_one_chain(server):
    run = scripted(server, "game24", "4 9 10 13", "cot", lambda prompt: OUTLINE)
    assert run.summary()["status"] == "failed"


def test_tree_planner_votes_only_at_forks_and_backs_up_where_a_vote_on_plans_fails(server):
    plans = iter(["east\neast", "east\neast", "south\neast\neast\neast\nnorth"] * 3)

    def answer(prompt):
        return "Best: 1" if "Ways to go on" in prompt else next(plans)

    case = (server, "grid", "S.#G\n....")
    run = scripted(*case, "tree-planner", answer, attempts=3, votes=2)
    assert (run.summary()["status"], run.summary()["nodes"]) == ("solved", 1 + 2 + 5)
    assert run.summary()["calls"] == 3 + 2
    struck = [s.why.sentence for s in of_phase(run, "observe") if "Removed" in s.why.sentence]
    assert len(struck) == 1 and struck[0].endswith("backtracks to the start.")
    assert scripted(*case, "cot-sc", answer, attempts=3).summary()["status"] == "failed"
    impatient = scripted(*case, "tree-planner", answer, attempts=3, corrections=0)
    assert "its 0 corrections" in impatient.summary()["message"]


def test_equilibrium_distrusts_an_answer_that_is_also_given_as_wrong(server):
    """5 is the commonest answer, and the judge likes both alike."""
    right = iter(["Answer: 5", "Answer: 5", "Answer: 7"] * 2)

    def answer(prompt):
        if "(A) Correct" in prompt:
            return "A"
        return "Answer: 5" if "that is wrong" in prompt else next(right)

    case = (server, "word-problem", PROBLEM)
    runs = [scripted(*case, method, answer, attempts=3) for method in ("equilibrium", "cot-sc")]
    assert [run.summary()["solution"] for run in runs] == [["Answer: 7"], ["Answer: 5"]]


def test_the_first_round_of_the_game_is_as_worked_by_hand():
    first = equilibrium.first_odds([[2, 0], [0, 2]], [0.6, 0.6])
    assert first.generator == [[0.75, 0.25], [0.25, 0.75]]
    assert first.discriminator == [[0.5, 0.5], [0.5, 0.5]]
    [after] = islice(equilibrium.games(first, λ=1, η=1), 1, 2)
    # Both are divided by 1 / (η t) + λ = 2. The generator's Qs are level, so only its pull counts.
    assert after.generator[0][0] == pytest.approx(3**0.5 / (3**0.5 + 1))
    assert after.discriminator[0][0] == pytest.approx(1 / (1 + math.exp((0.25 - 0.75) / 2 / 2)))


def test_a_line_that_the_model_gave_up_can_be_forced():
    run = searchlens.run("game24", method="aot", model="sim:1.0", seed=1)
    leaf = next(id for id, node in tree_of(run).items() if node["status"] == "pruned")
    assert (
        searchlens.branch(run, 1, force=leaf).summary()["solution"][-1]
        == (tree_of(run)[leaf]["action"])
    )


def test_first_moves_may_be_numbered_from_1_1_as_a_real_model_did(server):
    reply = "Search:\n1.1 1 + 2 = 3 (left: 3 3 4)\n1.2 1 - 3 = -2 (dead end)\n1.2.1 2 * 4 = 8"
    run = scripted(server, "game24", "1 2 3 4", "aot", lambda prompt: reply)
    assert [*by_action(run, "depth").values()] == [1, 1, 2]
