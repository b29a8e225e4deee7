import math
from collections import deque
from random import Random

import pytest

from engine.errors import BadInput
from engine.offers import Offer
from engine.tasks import make_task
from engine.tasks.shop import Shop

OWN = """\
steel kettle, colour dark red, size 1.5 l, under $1300
name,price,features,colour,size
"Kettle, tall",1299.50,steel|cordless,dark red|red,1 l|1.5 l
Travel kettle,19,plastic,dark red,"""
AWKWARD = """\
desk, width 80, depth 60
name,price,width,depth
"Desk [24"" high]",90,60|80,60|80
"Desk [24"" high]",80,60,60
Details,5"""
TO_ITEM = ["search[waterproof hiking boots brown 42]", "click[ridge hiking boots]"]
CHOOSE_AND_BUY = ["click[colour brown]", "click[size 42]", "click[buy now]"]


def shop(text=Shop.example, **settings):
    return make_task("shop", text, settings)


def after(task, actions):
    state = task.initial
    for action in actions:
        state = task.apply(state, action).state
    return state


def breadth_first(task, start):
    """The least number of moves to the goal, and the expansions that it took to find."""
    depths, queue, expanded = {start: 0}, deque([start]), 0
    while queue:
        if task.is_goal(state := queue.popleft()):
            return depths[state], expanded
        expanded += not task.is_over(state)
        for move in task.moves(state):
            if move.state not in depths:
                depths[move.state] = depths[state] + 1
                queue.append(move.state)
    return math.inf, expanded


@pytest.mark.parametrize(
    "text",
    [Shop.example, OWN, AWKWARD, "headphones under $5"]
    + [Shop.generate(Random(seed), None) for seed in range(3)],
)
def test_the_truth_the_rules_and_the_judge_agree_with_breadth_first_search(text):
    task, rng = shop(text), Random(1)
    state, actions = task.initial, []
    for _ in range(30):
        assert task.heuristic(state) <= task.cost_to_go(state) == breadth_first(task, state)[0]
        assert task.check(actions)[:3] == (True, task.is_goal(state), len(actions))
        assert task.read_state(task.describe(state)) == state
        assert task.picture(state).shapes
        if not (moves := task.moves(state)):
            state, actions = task.initial, []
            continue
        for move in moves:
            assert task.read_moves(move.action, state) == [move._replace(state=None)]
        move = rng.choice([min(moves, key=lambda m: task.cost_to_go(m.state)), rng.choice(moves)])
        state, actions = move.state, [*actions, move.action]


def test_blind_search_is_affordable():
    assert breadth_first(task := shop(), task.initial)[1] < 1000


def test_no_search_beats_the_best_suggested_one():
    for seed in range(100):
        task = shop(Shop.generate(Random(seed), None))
        assert task.cost_to_go(task.initial) == task.heuristic(task.initial) < task.horizon


def test_any_words_can_be_searched_for_but_only_on_the_search_page():
    task = shop()
    move = task.apply(task.initial, "search[ RIDGE,  boots! ]")
    assert move.action == "search[ridge boots]"
    assert task.check([move.action, TO_ITEM[1], *CHOOSE_AND_BUY]).correct
    assert task.apply(move.state, "search[boots]") is None
    lost = after(task, ["search[submarine]"])
    assert "nothing found" in task.describe(lost)
    assert task.cost_to_go(lost) == 6


def test_features_show_only_on_the_details_page():
    task = shop()
    assert "leather" not in task.describe(after(task, TO_ITEM))
    assert "leather" in task.describe(after(task, [*TO_ITEM, "click[details]"]))


@pytest.mark.parametrize(
    ("name", "clicks", "reason"),
    [
        ("summit", CHOOSE_AND_BUY, "too expensive"),
        ("meadow", CHOOSE_AND_BUY, "does not match 'waterproof'"),
        ("brook", CHOOSE_AND_BUY[1:], "without colour brown"),
        ("ridge", CHOOSE_AND_BUY[::2], "without size 42"),
    ],
)
def test_buying_a_near_miss_ends_the_episode_unsolved(name, clicks, reason):
    task, actions = shop(), [f"search[{name}]", f"click[{name} hiking boots]", *clicks]
    state, check = after(task, actions), task.check(actions)
    assert task.is_over(state) and not task.is_goal(state) and not task.moves(state)
    assert check.feasible and not check.correct and reason in check.reason
    assert not task.check([*actions, "click[back to search]"]).feasible


@pytest.mark.parametrize(("bound", "cost"), [("under", math.inf), ("at most", 3)])
def test_a_price_at_the_limit_is_not_under_it(bound, cost):
    task = shop(f"headphones {bound} $42")
    assert task.cost_to_go(task.initial) == cost


@pytest.mark.parametrize(
    "text",
    [
        'State: **Search results for "boots", page 99**: [Magic boots] $1',
        "Results for “”, page 0",
        "Item Ridge hiking boots. Chosen: brown, size 99",
        'Details of [Hush headphones], from "boots" page 2. Chosen: colour: black',
        "Bought [Brook hiking boots]. Chosen: colour brown, size 42",
    ],
)
def test_an_imagined_page_has_a_true_cost(text):
    task = shop()
    state = task.read_state(text)
    assert task.heuristic(state) <= task.cost_to_go(state) == breadth_first(task, state)[0]
    assert task.picture(state).shapes


@pytest.mark.parametrize(
    ("line", "actions"),
    [
        ("1. **Action:** Search[Brown  Boots]", ["search[brown boots]"]),
        ("Move: click [Brown], then click[Size: 42]", ["click[colour brown]", "click[size 42]"]),
        ("click[< Prev]", ["click[back to results]"]),
        ("Click the Buy Now button.", ["click[buy now]"]),
        ('search for "boots"', ["search[boots]"]),
        ("click[basket]", ["click[basket]"]),
        pytest.param("search " + '"(' * 3000 + "x", [], id="a model stuck in a loop"),
        ("Search results show three boots, so I would click on one.", []),
    ],
)
def test_moves_are_read_as_models_write_them(line, actions):
    task = shop()
    assert [move.action for move in task.read_moves(line, after(task, TO_ITEM))] == actions


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff Waterproof  Hiking Boots; Color: Brown; SIZE 42; under 90,00 €.\r\n\r\n",
        "I need a pair of brown waterproof hiking boots in size 42, price lower than 90.00 dollars",
        "waterproof hiking boots,size 42,colour brown,<$90",
    ],
)
def test_instructions_are_read_in_natural_wordings(text):
    assert shop(text).caption == Shop.example


@pytest.mark.parametrize(
    "table",
    [
        "\nName;Price;Features;Color;Size\r\nKettle, tall;1.299,50 $;Steel, cordless;"
        "Dark red | red;1 l|1,5 l\r\n;;;;\r\nTravel kettle; 19 ;plastic;dark red;",
        "name\tprice\tfeatures\tcolour\tsize\nKettle, tall\t$1,299.5\tsteel|cordless\t"
        'dark red|red\t1 l|1.5 l\n\n"Travel kettle"\t19.00\tplastic\tdark red\t',
    ],
)
def test_catalogues_are_read_as_spreadsheets_save_them(table):
    task = shop(f"{OWN.splitlines()[0]}\n{table}")
    assert (task.caption, task.site.products) == (shop(OWN).caption, shop(OWN).site.products)
    assert task.cost_to_go(task.initial) == 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names no product"),
        ("waterprof boots", "Did you mean 'waterproof'"),
        ("boots, size 99", "Unknown size '99'"),
        ("boots, colour brown, colour black", "more than one colour"),
        ("name,price\nKettle,3", "first line must be the instruction"),
        ("kettle\nname,cost\nKettle,3", "no 'price' column"),
        ("kettle\nname,price", "no products"),
        ("kettle\nname,price\nKettle,cheap", "not an amount"),
        ("kettle\nname,price\nKettle,3,50", "Put quotes"),
        pytest.param(
            "pot\nname,price" + "".join(f"\nPot {n},3" for n in range(501)), "500", id="long"
        ),
        pytest.param("boots " * 10**6, "limit of 200,000", id="huge"),
    ],
)
def test_bad_input_names_its_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        shop(text)


def test_undo_can_be_withheld():
    assert shop().offers - shop(undo="no").offers == {Offer.UNDO}
