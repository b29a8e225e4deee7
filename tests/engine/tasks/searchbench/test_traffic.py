from tests.engine.tasks.searchbench.mutations import assert_each_rule_is_enforced
from tests.support import task

BEST = [(3, 1), (2, 1), (2, 2), (1, 2), (1, 3), (0, 3), (1, 3), (1, 2)]


def test_each_rule_is_enforced():
    assert_each_rule_is_enforced(
        task("traffic"),
        BEST,
        {
            "inside": [BEST[0], (4, 1), *BEST],
            "neighbour": BEST[:1] + BEST[2:],
            "open": [*BEST[:2], (1, 1), *BEST[3:]],
            "start": [(3, 2), *BEST[2:]],
            "end": BEST[:-1],
            "districts": BEST[:4],
        },
    )


def test_the_start_is_free_and_a_cell_costs_each_time_it_is_entered():
    assert task("traffic").check(BEST).cost == task("traffic").optimum().cost == 13
