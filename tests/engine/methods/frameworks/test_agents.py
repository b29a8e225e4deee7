"""Reflexion, ReflAct and RAFA: cases worked by hand, which a sibling's rule fails."""

import pytest

import searchlens
from tests.engine.methods.frameworks.cases import chosen, prompts
from tests.support import scripted, steps_of

pytestmark = pytest.mark.usefixtures("in_bulk")

CORRIDOR = "G.S.."
LESSON = "Lesson from an earlier attempt: "


def status(run):
    return run.summary()["status"]


def west_once_told(prompt):
    if "What went wrong" in prompt:
        return "Go the other way."
    return "west" if LESSON + "Go the other way." in prompt else "east"


def test_reflexion_starts_again_with_its_lesson_where_react_stops(server):
    case = (server, "grid", CORRIDOR)
    run = scripted(*case, "reflexion", west_once_told, depth=2)
    assert chosen(run, "act") == ["east", "east", "west", "west"]
    assert status(run) == "solved"
    assert status(scripted(*case, "react", west_once_told, depth=2)) == "failed"


def test_reflexion_repeats_only_the_last_three_lessons_and_tells_of_refusals(server):
    lessons = iter("ABCD")

    def answer(prompt):
        return f"Lesson {next(lessons)}." if "What went wrong" in prompt else "north"

    run = scripted(server, "grid", CORRIDOR, "reflexion", answer, trials=5)
    last = prompts(run, "policy")[-1]
    assert [f"{LESSON}Lesson {name}." in last for name in "ABCD"] == [False, True, True, True]
    assert "These were refused: north, at (2, 0)." in prompts(run, "evaluator")[0]


def test_reflact_acts_on_the_state_and_the_goal_where_react_acts_on_a_next_move(server):
    def answer(prompt):
        if "Before acting" in prompt:
            return "The goal is behind me." if "against the goal" in prompt else "Keep going."
        return "west" if "Thought: The goal is behind me." in prompt else "east"

    runs = [scripted(server, "grid", CORRIDOR, m, answer, depth=2) for m in ("reflact", "react")]
    assert [*map(status, runs)] == ["solved", "failed"]


def believes_that_east_wins(prompt):
    """It imagines that east leads to the goal, until it has been told otherwise."""
    if "What went wrong" in prompt:
        return "East is worth little." if "less promising" in prompt else "Do not go east."
    if "impossible" in prompt:
        return "likely"
    if "Write a move as" in prompt:
        return "west" if "Do not go east." in prompt else "east"
    x = int(prompt.rpartition("Now: (")[2][0])
    return "(0, 0)" if "east" in prompt.rpartition("Now: ")[2] else f"({x - 1}, 0)"


def test_rafa_learns_from_a_surprise_where_a_closed_loop_beam_repeats_it(server):
    case = (server, "grid", CORRIDOR)
    run = scripted(*case, "rafa", believes_that_east_wins, trials=1, depth=4)
    assert chosen(run, "act") == ["east", "west", "west", "west"] and status(run) == "solved"
    same_parts = {"loop": "closed", "transition": "imagined", "depth": 4}
    assert status(scripted(*case, "tot-bfs", believes_that_east_wins, **same_parts)) == "failed"

    # Each lesson goes only to the prompts that it is for.
    valuing = [text for text in prompts(run, "evaluator") if "What went wrong" not in text]
    assert "East is worth little." in valuing[-1] and "Do not go east." not in valuing[-1]
    assert not any("East is worth little." in text for text in prompts(run, "policy"))


def test_a_wrong_move_is_dated_to_when_it_was_made_though_a_refusal_followed(server):
    moves = iter(["east", "north", "east"])

    def answer(prompt):
        if "Write a move as" in prompt:
            return next(moves)
        return "likely" if "impossible" in prompt else "(1, 0)"

    settings = {"trials": 1, "depth": 2, "lookahead": 1}
    run = scripted(server, "grid", CORRIDOR, "rafa", answer, **settings)
    lost = searchlens.why(run)["lost_at"]
    assert steps_of(run)[lost].why.sentence.startswith(
        "Made the move “east” in the real environment"
    )
