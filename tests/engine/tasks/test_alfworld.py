"""The ALFWorld adapter: its reader anywhere, and its play on the real `alfworld` package."""

import json
import sys
from random import Random
from xml.etree import ElementTree

import pytest

import searchlens
from engine.errors import BadInput
from engine.tasks import all_tasks, find_task
from engine.tasks.alfworld.game import game_data
from engine.tasks.alfworld.reader import KINDS as TASK_TYPES
from engine.tasks.alfworld.reader import Goal, read_problem
from engine.tasks.alfworld.samples import EXAMPLE, KINDS, sample
from engine.tasks.base import distances
from tests.support import task
from viz.svg.drawing import to_svg

real = pytest.mark.skipif("alfworld" not in all_tasks(), reason="needs the extra alfworld")
PLAN = ["go to cabinet 2", "open cabinet 2", "take mug 1 from cabinet 2", "go to sinkbasin 1"]
PLAN += ["clean mug 1 with sinkbasin 1", "go to desk 1", "move mug 1 to desk 1"]
# The countertop and the desk share a spot with the mug's cabinet.
CROWDED = EXAMPLE.replace("loc_bar_4)", "loc_bar_2)").replace("loc_bar_5)", "loc_bar_2)")


def searched(world, state, rng):
    """Check places at random while something is sought, and otherwise follow the hunch."""
    actions = [*state.history]
    while not world.is_goal(state):
        if world.sought(state):
            place = rng.choice(world.unseen(state))
            while action := world.towards(state, place):
                state = world.apply(state, action).state
                actions.append(action)
            assert world.sight(state, place) is not None
        else:
            actions.append(min(world.ideas(state), key=lambda m: world.hunch(m.state)).action)
            state = world.apply(state, actions[-1]).state
        assert len(actions) <= world.horizon
    return actions


def test_without_the_package_the_error_names_the_extra(monkeypatch):
    monkeypatch.setattr("engine.tasks.all_tasks", dict)
    with pytest.raises(BadInput, match=r"needs the package alfworld.*\[alfworld\]"):
        find_task("alfworld")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("put a mug on the desk", "not a PDDL problem"),
        ("", "not a PDDL problem"),
        ('{"pddl_problem": ', "not valid JSON"),
        ('{"a":' * 100_000, "not valid JSON"),
        ('{"pddl_problem": 3}', "no pddl_problem"),
        (EXAMPLE[:-1], "brackets"),
        (EXAMPLE + "))", "brackets"),
        ("(" * 5000 + ")" * 5000, "nest too deeply"),
        (" " * 1_000_001, "over the limit"),
        (EXAMPLE.replace(":goal", ":aim"), "no :goal"),
        (EXAMPLE.replace("(pickupable", "(edible"), r"the fact \(edible"),
        (EXAMPLE.replace("- receptacle\n", "- object\n"), "Declare it"),
        (EXAMPLE.replace("Mug_bar_1", "Mug1"), "Name it like Mug_bar_1"),
        (EXAMPLE.replace("(objectType Mug_bar_1 MugType)", ""), "exactly one objecttype"),
        (EXAMPLE.replace("(atLocation agent1 loc_bar_0)", ""), "of type agent"),
        (EXAMPLE.replace("(isClean ?o)", "(isSliced ?o)"), "none of ALFWorld's six"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_names_its_cause(text, said):
    with pytest.raises(BadInput, match=said):
        read_problem(text)


@real
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("(pickupable Mug_bar_1)", "", "cannot be won"),
        ("?o MugType", "?o SpoonType", "cannot be won"),
        (
            "(:init",
            "(:init (isClean Mug_bar_1) (inReceptacle Mug_bar_1 Desk_bar_1)",
            "at the start",
        ),
    ],
)
def test_a_game_without_a_challenge_or_a_solution_is_refused(old, new, said):
    with pytest.raises(BadInput, match=said):
        task("alfworld", EXAMPLE.replace(old, new))


@real
@pytest.mark.parametrize("kind", TASK_TYPES)
def test_the_packages_own_goals_are_recognised(kind):
    problem = read_problem(EXAMPLE)._replace(goal=Goal(kind, "mug", "desk"))
    assert read_problem(json.dumps(game_data(problem))) == problem


@real
@pytest.mark.parametrize(
    "text", [*(sample(Random(1), k) for k in KINDS), CROWDED], ids=[*KINDS, "crowded"]
)
def test_the_model_agrees_with_the_engine_and_a_search_wins(text, capfd):
    world, rng = task("alfworld", text), Random(0)
    state, argv = world.initial, sys.argv
    for _ in range(8):
        written = world.read_state(world.describe(state))
        assert written == state and written.history is None
        assert len(ElementTree.fromstring(to_svg(world.picture(written)))) > 1
        if not (moves := world.moves(written)):
            break
        available = "; ".join(move.action for move in moves)
        assert world.situation(state, []).endswith(f"Available moves: {available}")
        weights = [1 if move.action.startswith("go") else 8 for move in moves]
        [move] = rng.choices(moves, weights)
        state = world.apply(state, move.action).state
        assert state == move.state
    actions = searched(world, state, rng)
    assert world.check(actions).correct
    assert capfd.readouterr().out == "" and sys.argv is argv


@real
@pytest.mark.parametrize("kind", ["put", "cool", "look"])
def test_the_best_cost_is_that_of_an_exhaustive_search(kind):
    world = task("alfworld", sample(Random(3), kind))
    best = world.cost_to_go(world.initial)
    found = distances([world.initial], lambda s: (m.state for m in world.moves(s)), min(best, 5))
    assert [n for s, n in found.items() if s.won][:1] == [best] * (best <= 5)
    for state in Random(0).sample([s for s in found if not s.won], 40):
        after = min(world.cost_to_go(move.state) for move in world.moves(state))
        assert world.cost_to_go(state) == 1 + after


@real
def test_a_check_goes_there_and_opens_and_earlier_states_still_play():
    world = task("alfworld")
    start = world.initial
    assert world.location_types()["cabinet"] == ["cabinet 1", "cabinet 2"]
    assert (world.sought(start), world.whereabouts("mug")) == ("mug", "cabinet 2")
    outside = world.apply(start, world.towards(start, "cabinet 2")).state
    assert world.sight(outside, "cabinet 2") is None
    assert "The game says: You arrive at cabinet 2. The cabinet 2 is closed." in world.situation(
        outside, []
    )
    assert "mug" not in world.situation(outside, [])
    assert world.apply(start, "go to microwave 1")
    assert world.apply(outside, "take mug 1 from cabinet 2") is None
    opened = world.apply(outside, world.towards(outside, "cabinet 2")).state
    assert world.sight(opened, "cabinet 2") == ("mug",)
    assert world.sought(opened) is None and world.towards(opened, "cabinet 2") is None
    assert world.read_moves("Move: Put the mug 1 in/on desk 1.", opened)[0].action == PLAN[-1]


@real
def test_the_judge_replays_on_the_engine_and_ignores_the_files_grammar():
    text = json.dumps({"pddl_domain": "(", "grammar": "{1 / 0}", "pddl_problem": EXAMPLE})
    assert searchlens.judge("alfworld", text, answer=PLAN)["optimal"]
    world = task("alfworld", text)
    assert world.check([*PLAN[:4], *PLAN[5:]])[:2] == (True, False)
    assert "does not admit move 2" in world.check([PLAN[0], *PLAN[2:]]).reason


@real
def test_a_run_is_solved_and_re_executes():
    run = searchlens.run("alfworld", method="react", model="sim:1.0")
    assert (run.summary()["status"], run.summary()["solution"]) == ("solved", PLAN)
    assert searchlens.verify(run)["identical"]
    assert searchlens.branch(run, 9).summary()["digest"] == run.summary()["digest"]
