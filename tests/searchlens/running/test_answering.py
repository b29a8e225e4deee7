import pytest

import searchlens
from tests.support import tree_of


def test_the_class_gives_the_scores(cli):
    words = ["run", "game24", "--method", "tot-bfs", "--model", "evaluator=you", "--set", "width=1"]
    run = cli(*words, "--set", "breadth=3")[1]
    first, *others = run["questions"]
    assert run["status"] == "paused" and first["choices"] == ["sure", "likely", "impossible"]
    run = cli("resume", run["id"], "--reply", f"{first['call']}=impossible")[1]
    assert run["questions"] == others
    replies = {each["call"]: "likely" for each in others}
    later = searchlens.resume(run["id"], replies=replies)
    valued = [node for node in searchlens.show(later, 2)["tree"] if node["parent"]]
    assert [node["value"] for node in valued] == [0.001] + [1] * len(others)
    assert searchlens.verify(later)["identical"]
    assert later.summary()["calls"] == len(searchlens.show(later)["call_log"])


def test_the_class_gives_the_moves_and_wins():
    run = searchlens.run("grid", "S.G", method="bfs", model={"default": "exact", "policy": "you"})
    while asked := run.summary().get("questions"):
        assert "east" in asked[0]["choices"]
        run = searchlens.resume(run, replies={asked[0]["call"]: "east"})
    assert run.summary()["status"] == "solved" and not run.summary()["simulated"]
    assert len(tree_of(run)) == 3


@pytest.mark.parametrize(("replies", "said"), [({9: "x"}, "waiting for 1"), ({1: " "}, "1 to")])
def test_a_reply_to_no_question_or_an_empty_one_is_refused(replies, said):
    run = searchlens.run("game24", method="cot", model="you")
    with pytest.raises(searchlens.BadInput, match=said):
        searchlens.resume(run, replies=replies)
    assert len(run.summary()["questions"]) == 1
