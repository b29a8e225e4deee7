"""The methods without search: cases worked by hand, which a sibling's rule would fail."""

from itertools import cycle

from tests.engine.methods.frameworks.cases import PROBLEM, of_phase
from tests.stand_in import completion
from tests.support import scripted


def attempts(server, method, **settings):
    """Two attempts say 5, and one says 7, which the model marks highest."""
    written = cycle(
        ["2 + 3 = 5\nAnswer: 5", "3 + 4 = 7\nAnswer: 7", "1 + 4 = 5. The answer is $5.00."]
    )

    def answer(prompt):
        if "Score: N" in prompt:
            return f"Score: {9 if 'Answer: 7' in prompt else 6}"
        if "first mistake" in prompt:
            return "Correct." if "Answer: 7" in prompt else "Number 1 adds the wrong things."
        return "7" if "Do not explain" in prompt else next(written)

    return scripted(server, "word-problem", PROBLEM, method, answer, **settings).summary()


def test_io_asks_for_no_working_and_cot_for_one_chain(server):
    assert [attempts(server, "io")[key] for key in ("solution", "calls")] == [["Answer: 7"], 1]
    assert attempts(server, "cot")["solution"] == ["2 + 3 = 5", "Answer: 5"]


def test_cot_sc_counts_answers_and_best_of_n_marks_them(server):
    assert attempts(server, "cot-sc", attempts=3)["solution"][-1] == "Answer: 5"
    assert attempts(server, "best-of-n", attempts=3)["solution"][-1] == "Answer: 7"


def test_self_refine_rewrites_with_its_critique_until_it_finds_no_fault(server):
    refined = attempts(server, "self-refine")
    assert (refined["status"], refined["calls"]) == ("solved", 4)
    assert "What is wrong with it: Number 1 adds" in server.requests[2]["messages"][0]["content"]


def planning(server, method, **settings):
    """The plans walk into a wall, stop short, and arrive. The model thinks each of them right."""
    plans = iter(["east\nnorth", "east", "east\neast"])

    def answer(prompt):
        return "Correct." if "first mistake" in prompt else f"Plan:\n{next(plans)}"

    return scripted(server, "grid", "S.G", method, answer, **settings)


def test_llm_modulo_is_told_its_faults_by_the_rules_where_self_refine_asks_itself(server):
    run = planning(server, "llm-modulo")
    assert (run.summary()["status"], run.summary()["calls"]) == ("solved", 3)
    assert "Number 2, “north”, is not allowed" in run.calls().prompt[1]
    assert "It ends after number 1" in run.calls().prompt[2]
    assert [step.why.feedback for step in of_phase(run, "observe")[:3]] == [True] * 3
    assert planning(server, "self-refine").summary()["status"] == "failed"


def test_llm_modulo_stops_at_its_limit_of_plans(server):
    summary = planning(server, "llm-modulo", attempts=2).summary()
    assert (summary["status"], summary["calls"]) == ("failed", 2)


def test_react_thinks_acts_for_real_and_never_goes_back(server):
    moves = iter(["north", "west", "east", "east"])
    run = scripted(
        server,
        "grid",
        ".SG",
        "react",
        lambda p: completion("Thought: go on") if "Before acting" in p else next(moves),
    )
    assert run.summary()["solution"] == [[1, 0], [0, 0], [1, 0], [2, 0]]
    assert "Thought: go on\n\nAlready tried, so not these: north" in run.calls().prompt[3]
    assert run.summary()["calls"] == 8
