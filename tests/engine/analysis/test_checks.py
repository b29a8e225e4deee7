import json

import pytest

import searchlens
from engine.analysis.checks.equations import equations_in
from tests.blame_check import labelled
from tests.chains import chain, imported
from tests.support import public_data


def false_words(text):
    return [text[e.left.start : e.right.end] for e in equations_in(text) if e.is_false]


@pytest.mark.parametrize(
    "text, words",
    [
        ("So he pays 3 * $4.50 = $14.50 in all.", "3 * $4.50 = $14.50"),
        ("That is 27 people x 2 cupcakes each = 52 cupcakes.", "27 people x 2 cupcakes each = 52"),
        ("B = (5 - -2 * 2) = (5 - 4) = 1.", "(5 - -2 * 2) = (5 - 4)"),
        (r"We get $\frac{1}{2} \times 10 = 6$.", r"\frac{1}{2} \times 10 = 6"),
        ("Total: 1,200 + 300 = <<1200+300=1600>>1,600", "1,200 + 300 = <<1200+300=1600>>1,600"),
        (r"So $\frac{3}{4} \times 20 = \boxed{16}$.", r"\frac{3}{4} \times 20 = \boxed{16"),
        ("He saves 20% of 50 = 15.", "20% of 50 = 15"),
        ("A = 1 - 3 = -2.\nB = 4.\nSo it is A - B = 2 - 4 = -2.", "A - B = 2 - 4"),
        ("It is 20% * 50 = 12.", "20% * 50 = 12"),
        ("**2^3 + 1 = 7**", "2^3 + 1 = 7"),
        ("Then 12 ÷ 4 = 4 each.", "12 ÷ 4 = 4"),
    ],
)
def test_false_arithmetic_is_marked_to_the_word(text, words):
    assert false_words(text) == [words]


@pytest.mark.parametrize(
    "text",
    [
        *("10 / 3 = 3.33", "2 / 3 = 0.66", "10 / 3 = 4 buses", "1/4 = 25%", "30/40 * 100 = 75%"),
        *("3 + 4 = 7 * 2 = 14", "6 / 1/2 = 12", "1 1/2 + 1 = 2.5", "50 + 10% = 55", "- 5 * 2 = 10"),
        *("2 hours + 30 minutes = 2.5 hours", "1 hour = 60 minutes", "3 feet * 2 = 72 inches"),
        *("y + 3 * 2 = 10", "2x + 3 + 4 = 9", "half of 8 + 2 = 6", "3 + 4 = 2y", "3 * 4 = 10 + x"),
        *(
            "3:30 + 1:45 = 5:15",
            "5! - 2 + 3 = 121",
            "√9 + 1 = 4",
            "1 + 2 + ... + 4 + 5 = 15",
            "7 / 0 = 1",
        ),
        *("So 3 + 4 = 8 is false.", "Is 3 + 4 = 8?", "5 + 9 = 2 (mod 12)", "7 / 2 = 3 remainder 1"),
        *(
            "2 * 3 = 0.006 thousand",
            "3 + 4 <= 9",
            "```\nassert 1 + 1 = 3\n```",
            "1 / 3 * 3.0 = 0.999",
        ),
        *("Taking 4 gives -5 = -9 + 4", "9" * 5000 + " + 1 = 2", "(" * 900 + "1 + 1 = 2", "= = ="),
        *("$12/hour × 50 minutes = $10", "$2 + 50 cents = $2.50", "**Step 2** - 5 * 3 = 15"),
        *("Days 1-3 = $45", "If 2/3 = 40 students", "100% - 20% = $64", "30 * 2 = 1 hour"),
        *("5 * 4 = 2 packs of 10", "50 - 10 = 2 (L + W)", "8 + 7 = 5, carry 1", "4 * 25 = $1"),
        *("100 - 120 = $20 loss", "$80 × 25% off = $60", "March 28 + 5 days = 2 April"),
        *("A = 2.\nB = 4.\nA = 3.\nA + B = 7", "A = 2.\nB = 4.\n2 A + B = 8", "A = 2.\nA + B = 8"),
        "__import__('os').system('true') + 1 = 3",
    ],
)
def test_what_may_be_true_is_not_flagged(text):
    assert false_words(text) == []


def why(tmp_path, *steps, **fields):
    return searchlens.why(imported(tmp_path, chain(steps=list(steps), **fields)))


@pytest.mark.usefixtures("in_bulk")
class TestChains:
    def test_a_false_sum_is_named_with_what_correcting_it_gives(self, tmp_path):
        found = why(tmp_path, "There are buns.", "He bakes 2 * 8 = 11.", "So 11 - 4 = 7 are left.")
        assert (found["node"], found["cause"], found["evidence"]) == ("2", "policy", "check")
        assert "“2 * 8” is 16, not 11" in found["explanation"]
        assert "gives 12, which is right" in found["explanation"]
        assert [(c["kind"], c["words"]) for c in found["checks"]] == [("arithmetic", "2 * 8 = 11")]

    def test_it_is_not_blamed_if_the_corrected_chain_is_wrong_too(self, tmp_path):
        found = why(tmp_path, "There are buns.", "He bakes 2 * 9 = 11.", "So 11 - 4 = 7 are left.")
        assert (found["node"], found["evidence"], len(found["checks"])) == (None, None, 1)
        assert "gives 14, which is wrong too" in found["explanation"]

    def test_nor_if_the_model_takes_it_back(self, tmp_path):
        found = why(tmp_path, "He bakes 2 * 8 = 11.", "Wait, it is 16.", "So 7 are left.")
        assert (found["node"], len(found["checks"])) == (None, 1)

    def test_a_solved_chain_blames_no_step_but_lists_a_false_one(self, tmp_path):
        found = why(tmp_path, "He bakes 2 * 9 = 11.", "So 12 are left.", answer="12")
        assert found["node"] is None
        assert "Step 1 is false" in found["remarks"][0]

    def test_a_tools_error_counts_only_if_that_tool_never_works(self, tmp_path):
        failed = "find(buns)\nObservation: Error: no such shop"
        found = why(tmp_path, "Let us look.", failed, "count(buns)\nObservation: 7")
        assert (found["node"], found["cause"], found["evidence"]) == ("2", None, "check")
        assert found["checks"][0]["words"] == "Error: no such shop"
        found = why(tmp_path, failed, "find(rolls)\nObservation: 7 rolls", "So 7.")
        assert (found["node"], len(found["checks"])) == (None, 1)

    def test_a_loop_is_named_and_a_rightly_repeated_step_is_not(self, tmp_path):
        look = "search(buns)\nObservation: nothing"
        found = why(tmp_path, "Let us look.", look, look, look, "So 7.")
        assert (found["node"], found["checks"][0]["kind"]) == ("3", "repeat")
        assert why(tmp_path, "Take a step.", "Take a step.", "So 7.")["checks"] == []
        assert why(tmp_path, *["Flip: heads"] * 3, "So 7.")["checks"] == []


def test_an_illegal_move_is_flagged(server):
    server.answer = lambda prompt, body: "Plan:\n4 + 9 = 13\n13 + 77 = 90"
    asked = {"model": "openai:stand-in", "base_url": server.url}
    found = searchlens.why(searchlens.run("game24", "4 9 10 13", method="cot", **asked), fix=False)
    assert [(c["kind"], c["step"]) for c in found["checks"]] == [("illegal move", 2)]
    assert found["evidence"] == "truth"


def test_a_real_agents_tool_errors_are_found():
    runs = searchlens.import_file(public_data("agents/tau-bench-airline-12.json"))
    flags = [flag for run in runs for flag in searchlens.why(run)["checks"]]
    errors = [flag["words"] for flag in flags if flag["kind"] == "tool error"]
    assert errors and all(words.startswith("Error: ") for words in errors)


def test_the_steps_that_people_labelled_are_named(db):
    public_data("mistakes")
    sums = labelled.by_checks(labelled.ARITHMETIC, db)
    assert sums["agreed"] >= 0.95 * sums["labelled"] > 100
    assert (sums["right"], sums["flagged"]) == (22, 0)
    words = labelled.by_checks(labelled.GSM, db)
    assert words["agreed"] >= 0.75 * words["named"] > 20
    lines = public_data(f"mistakes/{labelled.GSM}.jsonl").read_text("utf-8").splitlines()
    assert not any(false_words(json.loads(line)["ground_truth_solution"]) for line in lines)
