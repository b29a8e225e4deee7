import json

import pytest

import searchlens
from searchlens.importing import game24_answers, rates_sentence
from tests.support import public_data, steps_of, task

A, B, C = "1 + 2 = 3 (left: 3 3 8)\n", "8 / 3 ≈ 2.67 (left: 1 2 2.67)\n", "Let me think.\n"
A2 = A + "3 * 8 = 24 (left: 3 24)\n"
RIGHT, WRONG = A2 + "Answer: 8 * 3 * (2 - 1) = 24\n", A2 + "Answer: 8 * 3 = 24\n"


def level(candidates, values, kept):
    return {"x": "1 2 3 8", "new_ys": candidates, "values": values, "select_new_ys": kept}


def puzzle(final=(WRONG, RIGHT)):
    levels = [
        level([A, B, A, C], [20, 1, 0, 1], [A, B]),
        level([A2, A + "\n", B + "1 * 2 = 2 (left: 2 2.67)\n"], [3, 0, 0.001], [A2]),
        level([WRONG, RIGHT], [20, 20], list(final)),
    ]
    return {"idx": 7, "steps": levels, "ys": list(final)}


def test_every_candidate_is_a_node_read_as_the_game_reads_it(load):
    [run] = load([puzzle()], "small-model_0.7_propose1_value3_greedy2_start7_end8.json")
    assert [(n["parent"], n["action"], n["state"], n["status"]) for n in run["tree"]] == [
        (None, None, "1 2 3 8", "expanded"),
        ("0", "1 + 2 = 3", "3 3 8", "expanded"),
        ("0", "8 / 3 = 8/3", "1 2 8/3", "expanded"),
        ("0", "1 + 2 = 3", "3 3 8", "pruned"),
        ("0", "Let me think.", None, "pruned"),
        ("1", "3 * 8 = 24", "3 24", "expanded"),
        ("1", "(blank line)", None, "pruned"),
        ("2", "1 * 2 = 2", "2 8/3", "pruned"),
        ("5", "Answer: 8 * 3 = 24", None, "rejected"),
        ("5", "Answer: 8 * 3 * (2 - 1) = 24", None, "goal"),
    ]
    steps = steps_of(searchlens.open_run(run["id"]))
    cuts = [(s.change.focus, s.why.tie) for s in steps if s.change.phase == "prune"]
    assert cuts == [([1, 2], True), ([5], False), ([8, 9], False)]
    assert steps[-1].change.focus == [9]
    assert (run["status"], run["first_answer_right"]) == ("solved", False)
    assert (run["model"], run["simulated"]) == ("small-model", False)
    assert searchlens.judge("game24", "1 2 3 8", answer=run["solution"])["correct"]
    with pytest.raises(searchlens.BadInput, match="cannot re-execute"):
        searchlens.verify(run["id"])


def test_only_kept_answers_count_and_the_verdict_is_our_own(load):
    runs = load([puzzle([WRONG]) | {"infos": [{"r": 1}]}, puzzle([RIGHT]), puzzle()])
    assert [run["status"] for run in runs] == ["failed", "solved", "solved"]
    assert "in 2 of 3 Tree of Thoughts runs (67%); the first is right in 1 (33%)" in rates_sentence(
        runs
    )


def test_the_command_lists_the_runs_in_the_files_order(in_bulk, cli, tmp_path):
    (path := tmp_path / "log.json").write_text(json.dumps([puzzle([RIGHT]), puzzle([WRONG])]))
    status, runs = cli("import", path)
    assert (status, [run["first_answer_right"] for run in runs]) == (0, [True, False])


def test_equal_neighbours_in_the_beam_each_get_their_own_children(load):
    other = A + "3 + 3 = 6 (left: 6 8)\n"
    levels = [level([A, A], [1, 0], [A, A]), level([A2, other, A2], [1, 1, 0], [A2])]
    [run] = load([{"steps": levels, "ys": [A2]}])
    assert [node["parent"] for node in run["tree"][3:]] == ["1", "1", "2"]


def test_a_baseline_names_its_puzzle_by_its_answers(load):
    samples = ["Answer: 8 * 3 = 24", "Steps:\n" + RIGHT]
    right, vague = load(
        [{"idx": 0, "ys": samples, "accs": [False, True]}, {"idx": 1, "ys": ["?"], "accs": [False]}]
    )
    assert (right["instance"], right["status"], right["nodes"]) == ("1 2 3 8", "solved", 5)
    assert "the puzzle's numbers" in right["lacks"]
    assert (vague["task"], vague["status"], vague["model"]) == ("unknown", "failed", "unknown")


@pytest.mark.parametrize(
    ("numbers", "answer", "right"),
    [
        ("3 3 8 8", "Answer: 8 / (3 - 8 / 3) = 24", True),
        ("1 2 5 8", "**Answer:** (1 - 5) × (2 - 8)", True),
        ("1 2 5 8", "answer: -(5 - 1) * (2 + -8) = 24", True),
        ("1 2 3 8", "Answer: 2 ** 3 * 3 = 24", False),
        ("1 1 3 8", "Answer: 8 * 3 / (1 - 1) = 24", False),
        ("1 2 3 8", "Answer: exit(1 + 2 + 3 + 8) = 24", False),
    ],
)
def test_an_answer_is_checked_and_becomes_moves(numbers, answer, right):
    game = task("game24", numbers)
    assert (game24_answers.flaw_of(answer, game.initial) is None) == right
    assert not right or game.check(game24_answers.moves_of(answer)).correct


def test_a_bad_later_puzzle_is_named_by_its_line_and_nothing_is_stored(refusal):
    bad = puzzle()
    bad["steps"][1]["values"].pop()
    lines = json.dumps([puzzle(), bad], indent=1).split("\n")
    line = [n for n, text in enumerate(lines) if '"x"' in text][4]
    assert f"line {line}: this level has 3 candidates and 2 values" in refusal([puzzle(), bad])
    assert "only those of Game of 24" in refusal([{"idx": 0, "ys": ["x"], "infos": [{"rs": [5]}]}])
    assert "crossword" in refusal([[{"total_step": 0}]])


def test_the_gpt4_log_gets_the_verdicts_of_its_authors(load):
    data = public_data("tot-gpt4-game24.json").read_bytes()
    runs = load(data)
    for run, logged in zip(runs, json.loads(data), strict=True):
        marks = [bool(info["r"]) for info in logged["infos"]]
        assert (run["status"] == "solved", run["first_answer_right"]) == (any(marks), marks[0])
        assert run["nodes"] == 1 + sum(len(step["new_ys"]) for step in logged["steps"])
        assert not any(marks) or task("game24", run["instance"]).check(run["solution"]).correct
