"""What holds for every task that has rules."""

import math
from random import Random
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import searchlens
from engine.offers import Offer
from engine.tasks import all_tasks
from tests.support import task
from viz.svg.drawing import to_svg

PUZZLES = [name for name, kind in all_tasks().items() if Offer.RULES in kind.offers]
# By SearchBench's rules, a grid that is only partly filled is infeasible.
MUST_BE_FULL = ("magic_square", "consecutive_grid")
pytestmark = pytest.mark.parametrize("name", PUZZLES)
seeds = st.integers(0, 10**6)


def wander(name, seed):
    """A generated instance, and a few random legal moves in it."""
    instance, rng = task(name, searchlens.generate(name, 1, seed)[0]), Random(seed)
    state, moves = instance.initial, []
    for _ in range(rng.randrange(6)):
        if options := instance.moves(state):
            moves.append(rng.choice(options))
            state = moves[-1].state
    return instance, state, moves


@given(seed=seeds)
def test_generated_instances_are_solved_by_following_the_truth(name, seed):
    text = searchlens.generate(name, 1, seed)[0]
    instance = task(name, text)
    state, moves = instance.initial, []
    while not instance.is_goal(state) and len(moves) < 100:
        moves.append(
            min(instance.moves(state), key=lambda m: m.cost + instance.cost_to_go(m.state))
        )
        state = moves[-1].state
    assert searchlens.judge(name, text, answer=instance.solution(moves))["optimal"] is True


@given(seed=seeds)
def test_the_judge_and_the_rules_agree(name, seed):
    instance, state, moves = wander(name, seed)
    check = instance.check(instance.solution(moves))
    assert check.correct == instance.is_goal(state)
    if not check.feasible and name in MUST_BE_FULL:
        assert instance.play(instance.solution(moves)).rule == "full"
    else:
        assert math.isclose(check.cost, instance.opening_cost + sum(move.cost for move in moves))


@given(seed=seeds)
def test_the_heuristic_never_overestimates(name, seed):
    instance, state, _ = wander(name, seed)
    for near in [state, *(move.state for move in instance.moves(state))]:
        assert instance.heuristic(near) <= instance.cost_to_go(near) + 1e-9


@given(seed=seeds)
def test_states_and_moves_read_back_as_written(name, seed):
    instance, state, _ = wander(name, seed)
    assert instance.read_state(instance.describe(state)) == state
    for move in instance.moves(state):
        [read] = instance.read_moves(f"3. **{instance.write_move(move)}**", state)
        assert read.action == move.action
        assert read.state in (None, move.state)


@given(seed=seeds)
def test_states_draw(name, seed):
    instance, state, _ = wander(name, seed)
    assert len(ElementTree.fromstring(to_svg(instance.picture(state)))) > 1


@given(text=st.text("0123456789 ()./-+*=:,abURF'\nleft×", max_size=40))
def test_any_reply_is_read_or_declined(name, text):
    instance = task(name)
    assert all(move.action for move in instance.read_moves(text, instance.initial))
    state = instance.read_state(text)
    assert state is None or instance.describe(state)


def test_the_generator_follows_its_seed(name):
    assert (
        searchlens.generate(name, 5, 1)
        == searchlens.generate(name, 5, 1)
        != searchlens.generate(name, 5, 2)
    )


@pytest.mark.parametrize("answer", [[None], [{}], [""], [[1]], ["nonsense"], [1e308]])
def test_a_malformed_answer_is_infeasible(name, answer):
    assert searchlens.judge(name, answer=answer)["feasible"] is False
