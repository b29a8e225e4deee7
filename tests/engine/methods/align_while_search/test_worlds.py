"""The built-in houses: their habits, their exact posterior, and the layout with rooms."""

from collections import Counter
from random import Random

import pytest
from pytest import approx

from engine.tasks.household.habits import draw_house
from tests.engine.tasks.test_household import GOALS, after, breadth_first, house


def test_the_posterior_is_the_share_of_drawn_houses_that_look_the_same():
    by_sight = {}
    for world in range(12_000):
        contents = draw_house(world).contents
        mug = next(place for place in contents if "mug" in contents[place])
        by_sight.setdefault(contents["countertop"], []).append((world, mug))
    common = sorted(by_sight.values(), key=len)[-4:]
    for alike in common:
        task = house(world=alike[0][0])
        posterior = task.posterior(after(task, "go to countertop"), "mug")
        shares = {place: n / len(alike) for place, n in Counter(mug for _, mug in alike).items()}
        assert shares == approx(posterior, abs=2 / len(alike) ** 0.5)


def test_what_else_is_seen_tells_where_the_target_is():
    task = house(layout="rooms")

    def on_the_desk(*things):
        return task.posterior(task.initial, "mug", {"nightstand": things})["desk"]

    assert on_the_desk("lamp", "pen") > 2 * on_the_desk()


def test_taking_a_thing_does_not_change_the_evidence():
    task = house(GOALS[5], 1)
    place = task.whereabouts("book")
    seen, taken = (
        after(task, f"go to {place}", *more) for more in ([], [f"take book from {place}"])
    )
    assert task.posterior(seen, "mug") == task.posterior(taken, "mug")
    assert sum(task.posterior(taken, "mug").values()) == approx(1)


def test_a_house_of_your_own_has_no_posterior():
    task = house(f"{GOALS[0]}\nshelf: mug")
    assert task.posterior(task.initial, "mug") is None


@pytest.mark.parametrize("goal", GOALS)
def test_with_rooms_the_truth_the_rules_and_the_judge_agree(goal):
    task, rng, actions = house(goal, 2, layout="rooms"), Random(0), []
    state = task.initial
    # With every place seen, there are few enough states to search them all.
    for place in task.places:
        while action := task.towards(state, place):
            state, actions = task.apply(state, action).state, [*actions, action]
    for _ in range(12):
        assert task.heuristic(state) <= task.cost_to_go(state) == breadth_first(task, state)[0]
        assert task.check(actions)[:3] == (True, task.is_goal(state), len(actions))
        assert task.read_state(task.describe(state)) == state
        moves = task.moves(state)
        assert all(task.read_moves(move.action, state)[0].action == move.action for move in moves)
        move = rng.choice([min(moves, key=lambda m: task.cost_to_go(m.state)), rng.choice(moves)])
        state, actions = move.state, [*actions, move.action]


def test_a_place_is_reached_only_from_its_room():
    task = house(layout="rooms")
    assert task.apply(task.initial, "go to desk") is None
    assert "only be made in the office" in task.check(["go to kitchen", "go to desk"]).reason
