"""Open and closed loops, and environments that cannot undo."""

import pytest

import searchlens
from engine.tasks import find_task
from tests.stand_in import now
from tests.support import scripted, steps_of


def optimist(prompt):
    """Goes east, and imagines that one move east reaches the goal."""
    return "(3, 0)" if "state after" in prompt else "Yes" if "Yes or No" in prompt else "east"


def test_a_closed_loop_recovers_from_the_imagined_state_that_an_open_loop_believes(server):
    planned = scripted(server, "grid", "S..G", "rap", optimist).summary()
    assert (planned["status"], planned["solution"]) == ("failed", [[0, 0], [3, 0]])
    run = scripted(server, "grid", "S..G", "rap", optimist, loop="closed")
    assert run.summary()["solution"] == [[0, 0], [1, 0], [2, 0], [3, 0]]
    acts = [step.why for step in steps_of(run) if step.change.phase == "act"]
    assert [why.feedback for why in acts] == [True] * 3
    assert {now(prompt) for prompt in run.calls().prompt} == {"(0, 0)", "(1, 0)", "(2, 0)"}


def test_a_closed_loop_gives_up_when_the_world_keeps_refusing(server):
    run = scripted(server, "grid", "S#.G", "rap", optimist, loop="closed")
    assert run.summary()["message"] == "No solution: 3 moves in a row were rejected or unreadable."


@pytest.mark.parametrize("method", ["tot-bfs", "lats", "best-llm", "astar", "mc-dml"])
def test_a_method_that_goes_back_is_refused_where_nothing_can_be_undone(method):
    with pytest.raises(searchlens.BadInput, match=r"be undone"):
        searchlens.run("household", method=method, settings={"undo": "no"})


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("lats", {"transition": "imagined", "loop": "closed"}),
        ("tot-bfs", {"transition": "imagined", "loop": "closed", "width": 1}),
        ("gdp-zero", {}),
        ("react", {}),
        ("best-of-n", {}),
    ],
)
def test_the_real_partner_hears_one_conversation_only(method, settings, server, monkeypatch):
    kind, heard = find_task("dialogue"), []
    observe = kind.observe

    def listen(self, state, action):
        heard.append([*(entry.action for entry in state), action])
        return observe(self, state, action)

    monkeypatch.setattr(kind, "observe", listen)
    reply = "inquiry\nsmall request\nneutral\nScore: 5"
    scripted(
        server,
        "dialogue",
        None,
        method,
        lambda _: reply,
        **settings | ({"depth": 2} if method != "best-of-n" else {}),
    )
    assert len(heard) == 2
    assert heard[0] == heard[1][:1]
