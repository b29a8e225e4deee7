import math
from random import Random

import pytest

from engine.tasks.base import distances
from engine.tasks.searchbench.solving import NO_WAY, Effort
from engine.tasks.searchbench.word_puzzle import WordPuzzle
from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task

BEST = ["down-right", "up-right", "up-left", "up-left"]


def puzzle(rows, words):
    return WordPuzzle.of([[list(row) for row in rows.split()], words.split()])


def test_each_rule_is_enforced():
    assert_each_rule_is_enforced(
        task("8_puzzle_words"),
        BEST,
        {
            "diagonal": ["down", *BEST[1:]],
            "inside": ["down-left", *BEST],
            "corner": BEST[:-1],
            "words": ["up-right", "up-left"],
        },
    )


def test_the_words_must_be_in_their_own_rows():
    problem = puzzle("_at owl fox", "at fox owl")
    assert problem.play([]).rule == "words"
    assert problem.exact(problem.initial, Effort(0)) == NO_WAY


@pytest.mark.parametrize("words", ["cat fern bird wolf", "add noon deed mood"])
def test_shuffled_boards_are_solved_at_their_distance_or_refused(words):
    problem, rng = puzzle(f"_{words}", words), Random(0)
    truth = distances([problem.initial], lambda state: [m.state for m in problem.moves(state)])
    for state in rng.sample(list(truth), 30):
        tiles = [tile for row in state for tile in row]
        one, other = rng.sample(problem.moving, 2)
        tiles[one], tiles[other] = tiles[other], tiles[one]
        swapped = tuple(tuple(tiles[start : start + 4]) for start in range(0, 16, 4))
        for each in (state, swapped):
            assert problem.exact(each, Effort(5_000)).cost == truth.get(each, math.inf)


def test_the_exact_solver_agrees_with_a_star_on_a_wider_board():
    problem = WordPuzzle.of(WordPuzzle.invent(Random(0), 7))
    assert problem.optimum().cost == problem.reference(problem.initial, Effort(10**6)).cost > 10


def test_a_way_is_read_however_it_is_spelt():
    line = "Go Up Left, then down and to the right, then up_right; the top left is next"
    assert WordPuzzle.form.elements_in(line) == ["up-left", "down-right", "up-right"]
