import json
import math
import re

import pytest

from engine.record.calls import Reply
from engine.roles.evaluators.prompted import Verdict
from engine.roles.parsing import answer_text, read_number, read_word, read_yes
from tests.support import public_data, task


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("sure", "sure"),
        ("Sure.", "sure"),
        ("**sure**", "sure"),
        ("`SURE`!", "sure"),
        ("10 + 14 = 24\n\nVerdict: **Sure**\n", "sure"),
        ("It looks impossible at first.\n4 * 6 = 24\nsure", "sure"),
        ("Sure, let me check. These are too small, so it is impossible.", "impossible"),
        ("The answer is likely.", "likely"),
        ("I cannot tell", None),
        ("I am not sure.", None),
        ("I can't be sure", None),
        ("That is unlikely.", None),
        ("Let me make sure of the rules.", None),
        ("Sure! Here is my analysis:", None),
        ("It is sure, likely or impossible.", None),
        ("", None),
    ],
)
def test_verdicts(reply, verdict):
    assert read_word(reply, Verdict.values) == verdict


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("Score: 7", 7),
        ("**Score:** 7.5/10", 7.5),
        ("4 + 9 = 13, so my score is 3.", 3),
        ("8", 8),
        ("8 out of 10", 8),
        ("Score: impossible", math.inf),
        ("4 + 9 = 13", None),
        ("Score: N", None),
        ("Score: -3", None),
    ],
)
def test_numbers(reply, score):
    assert read_number(reply, "score") == score


def test_yes_uses_log_probabilities_when_there_are_some():
    odds = [{"Yes": math.log(0.5), " yes": math.log(0.1), "No": math.log(0.2)}]
    assert read_yes("Yes.", Reply("Yes.", logprobs=odds)) == pytest.approx(0.75)
    assert read_yes("No, it is illegal.", Reply("")) == 0
    assert read_yes("There is no way to tell.", Reply("")) is None
    assert read_yes("No idea.", Reply("")) is None


def test_thinking_and_a_cut_off_line_are_not_the_answer():
    assert answer_text(Reply("<think>sure?</think>\nimpossible")) == "impossible"
    assert answer_text(Reply("<think>it is sure")) == ""
    assert answer_text(Reply("4 + 9 = 13\n4 * 9 = 3", finish_reason="length")) == "4 + 9 = 13"


@pytest.mark.parametrize(
    ("state", "line", "action", "left"),
    [
        ("3 4 10", "10 ÷ 3 ≈ 3.33 (left: 3.33 4)", "10 / 3 = 10/3", "10/3 4"),
        ("10/3 6", "~3.33 × 6 = approx. 20 (left: 20) (a guess)", "10/3 * 6 = 20", "20"),
        ("-1 7 8", "- 7 - (-1) = 8", "7 - -1 = 8", "8 8"),
        ("4 9 10 13", "1. 9+4=13 (left: 3, 10, 13)", "4 + 9 = 13", "3 10 13"),
        ("4 9 10 13", "4 * 9 = 35", "4 * 9 = 35", "10 13 35"),
    ],
)
def test_game24_moves_keep_the_models_errors_but_not_its_rounding(state, line, action, left):
    game = task("game24")
    [move] = game.read_moves(line, game.read_state(state))
    assert (move.action, game.describe(move.state)) == (action, left)


@pytest.mark.parametrize("line", ["7 / 2 (not a whole number)", "8 - 2 * 2 = 4", "Moves:"])
def test_a_line_that_is_not_one_game24_move_gives_none(line):
    assert task("game24").read_moves(line, task("game24").initial) == []


@pytest.mark.parametrize(
    ("name", "line", "actions"),
    [
        ("blocksworld", "Unstack block C from on top of block A.", ["(unstack c a)"]),
        ("blocksworld", "pickup(b), stack(b, c)", ["(pick-up b)", "(stack b c)"]),
        ("grid", "Move: Up", ["north"]),
        ("grid", "I think that the right move is north-east", ["north-east"]),
        ("cube", "For a start, try R’ or F2.", ["R'", "F2"]),
    ],
)
def test_moves_in_a_models_own_words(name, line, actions):
    assert [move.action for move in task(name).read_moves(line, task(name).initial)] == actions


def test_every_single_equation_in_the_public_gpt4_log_is_read():
    game = task("game24")
    log = json.loads(public_data("tot-gpt4-game24.json").read_text("utf-8"))
    lines = {y.split("\n")[-2] for run in log for step in run["steps"][:3] for y in step["new_ys"]}
    unread = [line for line in lines if not game.read_moves(line, game.initial)]
    assert len(lines) > 2000
    for line in unread:
        left_side = re.split("[=≈]", line)[0]
        assert left_side == line or len(re.findall(r" [-+*/] ", left_side)) != 1, line
