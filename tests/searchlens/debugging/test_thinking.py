import pytest

import searchlens
from searchlens.debugging.continuing import Asking, start_edited
from searchlens.debugging.thinking import open_thinking
from searchlens.location import open_database
from storage.runs import find_run
from tests.chains import SLIP, asked_of, imported, seen_by, solver
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("in_bulk")

THINKING = f"""Okay, we need the number of buns.

He bakes two trays with eight buns, so 2 * 8 = 15. The answer is 15. Wait, no, two trays with \
eight buns make sixteen.

Next, {SLIP}.

Let me double-check that. Yes. So the answer is 7."""


def thought(thinking, reply):
    body = completion(reply)
    body["choices"][0]["message"]["reasoning_content"] = thinking
    return body


@pytest.fixture(params=["apart", "tagged"])
def run(request, server):
    tagged = f"<think>\n{THINKING}\n</think>\nAnswer: 7"
    reply = thought(THINKING, "Answer: 7") if request.param == "apart" else tagged
    server.answer = lambda prompt, body: reply
    return searchlens.run("question", "Buns left? #### 12", method="cot", **asked_of(server))


def test_thinking_becomes_an_inferred_tree_with_its_turns_marked(run, cli):
    _, summary = cli("thinking", run.id)
    assert (summary["inferred"], summary["status"], summary["predicted"]) == (True, "failed", "7")
    nodes = searchlens.show(summary["id"])["tree"][1:]
    assert [(n["parent"], n["fields"].get("inferred")) for n in nodes] == [
        *(("0", None), ("1", None), ("1", "backtracks"), ("3", None)),
        *(("4", "re-checks, changes its answer"), ("5", None)),
    ]
    assert [n["id"] for n in nodes if n["status"] == "pruned"] == ["2"]
    assert searchlens.thinking(run, 1).id == summary["id"]
    # It took the false sum back.
    assert searchlens.why(summary["id"])["checks"] == []


def test_a_thought_is_edited_and_the_model_thinks_on(run, server):
    tree = searchlens.thinking(run)
    server.answer = lambda prompt, body: "Then 16 - 4 = 12.\n</think>\nAnswer: 12"
    new = searchlens.branch(tree, steps={4: "Next, four are sold."})
    first, last = server.requests[0], server.requests[-1]
    assert last["messages"][0] == first["messages"][0]
    begun = last["messages"][1]["content"]
    assert begun.startswith("<think>\nOkay") and begun.endswith("four are sold.\n\n")
    assert "2 * 8 = 15" in begun and SLIP not in begun
    assert [n["action"] for n in searchlens.show(new)["tree"][5:]] == [
        "Then 16 - 4 = 12.",
        "Answer: 12",
    ]
    assert (new.summary()["status"], searchlens.verify(new)["identical"]) == ("solved", True)


def test_rollouts_find_the_thought_that_lost_it(run, server):
    tree, finish = searchlens.thinking(run), solver()
    server.answer = lambda prompt, body: thought("Hmm, go on.", finish(prompt, body))
    found = searchlens.why(tree, rollouts=4)
    assert (found["title"], found["evidence"]) == ("Lost at thought 4", "rollouts")


def test_a_step_of_an_imported_chain_is_edited_and_continued(tmp_path, server, cli):
    server.answer, run = solver(), imported(tmp_path)
    words = ["--model", "openai:stand-in", "--base-url", server.url]
    status, new = cli("branch", run.id, "--step", "4=Note 4: so 2 + 2 = 4.", *words)
    assert (status, new["status"], new["name"]) == (0, "solved", f"step 4 of {run.id[:4]} edited")
    assert "Note 5" not in seen_by(server.requests[0])
    again = searchlens.import_file(searchlens.export(new["id"], tmp_path / "edited.json"))[0]
    assert searchlens.verify(again)["identical"]


def test_an_answer_that_is_numbered_like_a_step_is_read(tmp_path, server):
    server.answer = lambda prompt, body: "Step 5: So 12 are left.\n\nStep 6: Answer: 12"
    new = searchlens.branch(imported(tmp_path), steps={4: "Step 4: Count."}, **asked_of(server))
    assert (new.summary()["status"], new.summary()["predicted"]) == ("solved", "12")


def test_an_edited_move_that_breaks_the_rules_ends_the_run_with_no_call():
    run = searchlens.run("game24", "4 9 10 13", method="cot", model="sim:1")
    new = searchlens.branch(run, steps={1: "4 + 77 = 81"}).summary()
    assert (new["status"], new["calls"]) == ("failed", 0)


def test_what_has_no_thinking_or_no_such_step_says_so():
    run = searchlens.run("game24", method="cot")
    with pytest.raises(searchlens.BadInput, match="contains any thinking"):
        searchlens.thinking(run)
    with pytest.raises(searchlens.BadInput, match="no step at node '99'"):
        searchlens.branch(run, steps={99: "x"})


def test_a_visitor_sees_thinking_and_cannot_run_code_through_a_step(run, monkeypatch):
    program = searchlens.run("code", method="cot")
    monkeypatch.setenv("SEARCHLENS_SHARED", "1")
    visitor = open_database().for_visitor("a visitor")
    assert open_thinking(visitor, find_run(visitor, run.id)).owner == "a visitor"
    with pytest.raises(searchlens.BadInput, match="cannot run code of their own"):
        start_edited(visitor, find_run(visitor, program.id), {1: "print(1)"}, Asking())
    with pytest.raises(searchlens.BadInput, match="turned off on a shared server"):
        searchlens.why(run, rollouts=4)
