import math
from random import Random

import pytest

from engine.tasks.searchbench.coin_exchange import CoinExchange
from engine.tasks.searchbench.solving import NO_WAY, Effort
from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task


def test_each_rule_is_enforced():
    assert_each_rule_is_enforced(
        task("coin_exchange"),
        [4, 7, 4],
        {"stock": [4, 7, 7], "smaller": [9, 7], "larger": [7, 4, 4], "total": [4, 7, 4, 2]},
    )


def test_an_overpayment_may_go_on_but_is_not_searched():
    problem = task("coin_exchange")
    state = problem.play([7, 9]).states[-1]
    assert problem.is_over(state) and math.isinf(problem.heuristic(state))
    assert not problem.moves(state) and problem.apply(state, "take 2")
    assert problem.check([7, 9, 2])[:3] == (True, False, 12)


def test_equal_even_coins_need_a_larger_odd_one_between_them():
    assert CoinExchange.of([[4, 4, 3], {"4": 1, "3": 1}, 11]).optimum() == NO_WAY
    assert CoinExchange.of([[4, 4, 5], {"4": 1, "5": 1}, 13]).optimum() == (3, [4, 5, 4])


def test_the_sweep_agrees_with_a_star_where_the_order_binds():
    for rng in map(Random, range(150)):
        coins = rng.choices([1, 2, 2, 3, 4, 4, 5, 6, 6, 7, 8, 8, 10], k=11)
        tax = {str(coin): rng.randint(0, 9) for coin in coins}
        problem = CoinExchange.of([coins, tax, rng.randint(15, 45)])
        for taken in ([], coins[:1]):
            played = problem.play(taken)
            found = problem.exact(played.states[-1], Effort(math.inf))
            assert found.cost == problem.reference(played.states[-1], Effort(math.inf)).cost
            check = problem.check(taken + found.elements)
            assert found == NO_WAY or check[1:3] == (True, played.costs[-1] + found.cost)


@pytest.mark.parametrize(
    ("line", "coins"),
    [
        ("Pick the coin worth 7 (tax 3), then a 4.", [7, 4]),
        ("Coin 9", [9]),
        ("The total is 11 after 2 moves, and I will use 3 coins.", []),
    ],
)
def test_moves_are_read_from_prose(line, coins):
    assert CoinExchange.form.elements_in(line) == coins
