"""Best-LLM, the A* family and LLM+P: cases worked by hand, which a sibling's rule would fail."""

import json
import math
from itertools import cycle

import pytest

import searchlens
from tests.engine.methods.frameworks.cases import by_action, chosen, last_step, of_phase
from tests.stand_in import now, with_odds
from tests.support import scripted, steps_of, tree_of


def test_best_llm_queues_children_at_their_parents_value_and_stops_at_the_threshold(server):
    moves = cycle(["west", "east"])
    verdicts = {"(2, 0)": "on track", "(1, 0)": "failure", "(3, 0)": "success"}
    run = scripted(
        server,
        "grid",
        "..S..G",
        "best-llm",
        lambda p: verdicts[now(p)] if "gone wrong" in p else next(moves),
        breadth=2,
        samples=1,
    )
    # West is bad, but is taken first, as both wait at 0.5. Its child then waits at 0.
    assert by_action(run, at=4) == {"west": 0.5, "east": 0.5}
    assert [n["value"] for n in tree_of(run).values()] == [0.5, 0, 1, 0]
    # The model's "success" ends the search, two cells short.
    assert (run.summary()["status"], run.summary()["solution"]) == ("failed", [[2, 0], [3, 0]])


def test_llm_astar_adds_the_distance_to_a_waypoint_and_revalues_the_frontier_when_it_is_reached(
    server,
):
    ring = "S..G\n.##.\n...."
    run = scripted(
        server,
        "grid",
        ring,
        "llm-astar",
        lambda _: "Waypoints: (1, 1), (0, 2), (3, 2)\n\nFrom (0, 0) go by (0, 2).",
    )
    assert [r for step in steps_of(run) for r in step.why.readings] == ["(1, 1), (0, 2), (3, 2)"]
    first = tree_of(run, 4)
    # (1, 1) is a wall. f = 1 + the distance to the goal + the distance to (0, 2).
    assert first["1"]["value"] == pytest.approx(1 + 2 + math.sqrt(5))
    assert first["2"]["value"] == pytest.approx(1 + math.sqrt(10) + 1)
    assert "The target is (3, 2)" in of_phase(run, "evaluate")[1].why.sentence
    assert tree_of(run, 7)["1"]["value"] == pytest.approx(1 + 2 + math.sqrt(8))
    assert run.summary()["calls"] == 1


def test_llm_astar_passes_a_waypoint_that_was_generated_before_it_became_the_target(server):
    field = "\n".join("S" + "." * 18 + "G" if y == 4 else "." * 20 for y in range(9))
    run = scripted(server, "grid", field, "llm-astar", lambda _: "Waypoints: (5, 4), (3, 3)")
    assert run.summary()["status"] == "solved" and run.summary()["expanded"] <= 22


@pytest.mark.parametrize(("rule", "g"), [("min", 0.4), ("max", 0.8), ("sum", 1.2), ("last", 0.8)])
def test_q_star_maximises_aggregated_rewards_plus_the_best_discounted_q(server, rule, g):
    first = cycle([("west", 0.5), ("east", 0.4)])
    plans = {"(0, 0)": cycle(["west", "east\n" * 4]), "(2, 0)": cycle(["east\neast", "west"])}

    def answer(prompt):
        if "step by step" in prompt:
            return next(plans[now(prompt)]) if now(prompt) in plans else "east"
        move, p = next(first) if now(prompt) == "(1, 0)" else ("east", 0.8)
        return with_odds(move, {move: p})

    run = scripted(
        server, "grid", ".S..G", "q-star", answer, breadth=2, discount=0.5, aggregate=rule
    )
    # West: 0.5 + 0.5⁴. East: 0.4 + 0.5², from the better of its two plans. The higher goes first.
    assert by_action(run, at=3) == {"west": 0.5625, "east": 0.65}
    assert chosen(run)[1] == "east"
    assert (tree_of(run)["3"]["g"], tree_of(run)["3"]["h"]) == (pytest.approx(g), 0.5)


def test_toolchain_star_minimises_costs_from_memory_consistency_and_imagination(server):
    request = {
        "request": "Do a, then b.",
        "tools": [{"name": name} for name in "abcd"],
        "expected": ["a()", "b()"],
        "solved": [["a()", "c()", "b()", "d()"]],
    }
    first = cycle(["a()", "b()", "b()", "b()"])

    def answer(prompt):
        if "step by step" in prompt:
            return "c()\nb()\nfinish()" if last_step(prompt) == "a()" else "finish()"
        return {"": None, "a()": "b()"}.get(last_step(prompt), "finish()") or next(first)

    run = scripted(server, "tool-use", json.dumps(request), "toolchain-star", answer, breadth=4)
    a, b = (tree_of(run, 3)[id] for id in "12")
    # Both are in the remembered plan of 4 calls, so LCS = 1 and their steps are free. In it a is
    # 1/4 of the way and b 3/4; in the imagined plans a is 1/4 and b 1/2.
    assert (a["g"], b["g"]) == (0, 0)
    assert (a["h"], b["h"]) == pytest.approx(
        (math.sqrt(3 / 4 * 3 / 4), math.sqrt(1 / 4 * 1 / 2)), abs=1e-6
    )
    assert chosen(run)[1] == "b()"
    del request["solved"]
    run = scripted(server, "tool-use", json.dumps(request), "toolchain-star", answer, breadth=4)
    assert by_action(run, "g", 3) == pytest.approx({"a()": math.sqrt(3 / 4), "b()": 1 / 2})


def test_toolchain_star_does_not_count_stopping_at_once_as_finishing(server):
    first = cycle(["finish()", "set_day(Friday)"])
    run = scripted(
        server,
        "tool-use",
        None,
        "toolchain-star",
        lambda p: (
            "set_day(Friday)\nfind_trains()\nfinish()" if "step by step" in p else next(first)
        ),
        breadth=2,
        budget=2,
    )
    assert chosen(run)[1] == "set_day(Friday)"


def test_llm_p_plans_optimally_for_whatever_problem_the_model_wrote(server):
    true = searchlens.list_tasks()[1]["example"]
    right = scripted(server, "blocksworld", true, "llm-p", lambda _: f"Here:\n```\n{true}\n```")
    assert [right.summary()[key] for key in ("status", "cost", "calls")] == ["solved", 6, 1]
    assert "(on a b)" not in right.calls().prompt[0]
    wrong = scripted(server, "blocksworld", true, "llm-p", lambda _: true.replace("(on a b) ", ""))
    assert wrong.summary()["solution"] == ["(pick-up b)", "(stack b c)"]
    assert "as the model wrote it" in wrong.summary()["message"]
    broken = scripted(server, "blocksworld", true, "llm-p", lambda _: true[:-2])
    assert "brackets never close" in steps_of(broken)[1].why.sentence
