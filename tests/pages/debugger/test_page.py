import pytest
from playwright.sync_api import expect

import searchlens
from tests.support import scripted, tree_of, wait_until

pytestmark = pytest.mark.browser
MARKUP = "<img src=x onerror=alert(1)>"


def failed_run():
    """A perfect model's run, but for one reply that proposes only a dead end."""
    run = searchlens.run("game24", method="tot-bfs", model="sim:1.0")
    return searchlens.branch(run, replies={1: f"4 * 13 = 52 (left: 9 10 52) {MARKUP}"})


def test_from_a_failed_run_to_its_repaired_branch_in_three_clicks(app):
    page, run = app.page, failed_run()
    app.open(f"?run={run.id}")
    app.button("Diagnose").click()
    expect(page.locator(".claim")).to_contain_text("Lost at step 1")
    expect(page.locator(".claim .chip")).to_have_text(["policy", "by the ground truth"])
    expect(app.position).to_contain_text("step 1 of")
    expect(page.locator(".sl-truth-chip")).to_have_text("optimal")
    expect(page.locator(".outcome")).to_contain_text("the run is solved")
    page.set_viewport_size({"width": 1000, "height": 768})
    wait_until(lambda: page.locator(".sl-canvas").bounding_box()["height"] > 200)
    page.set_viewport_size({"width": 1366, "height": 768})
    searchlens.runs()[-1].delete()
    app.press("Open the repaired run")
    expect(page.get_by_text("The repaired run has been deleted.")).to_be_visible()
    assert app.link()["run"] == run.id
    app.press("Test the repair")
    app.press("Open the repaired run")
    expect(app.status).to_contain_text("solved")
    repaired = searchlens.runs()[-1]
    assert repaired.summary()["parent"] == run.id

    page.goto(f"{app.url}/debugger?run={run.id}&view=compare&with={repaired.id}")
    expect(app.position).to_contain_text("step 1 of")
    expect(page.locator(".sl-told").first).to_contain_text("1 new child")
    marked = page.locator(".sl-told .sl-muted")
    expect(marked).to_have_text(f"“{tree_of(repaired)['1']['state']}”: open, – · only in B")
    app.press("Merged")
    expect(page.locator(".sl-comparison .sl-stage .sl-legend")).to_contain_text("only in B")
    app.press("Settings and prompts")
    expect(page.locator(".code-added").first).to_contain_text("left:")
    app.press("Costs")
    expect(page.locator(".usage")).to_contain_text("evaluator")
    assert page.locator("img[src=x]").count() == 0
    page.goto(f"{app.url}/debugger?view=causes")
    page.get_by_text("Count branches too").click()
    expect(page.get_by_role("group", name="Causes")).to_have_text("policy 1")
    page.locator(".failures tbody tr").click()
    expect(page.locator(".claim")).to_contain_text("Lost at step 1")
    app.button("Step back").click()
    wait_until(lambda: app.link().get("step") == "0")
    assert "/explorer?" in page.url and app.link()["view"] == "diagnose"


def test_breakpoints_finding_and_asking_again(app):
    page = app.page
    run = searchlens.run("game24", method="tot-bfs", model="sim:1.0", pause_at=3)
    app.open(f"debugger?run={run.id}&step=0")
    app.choose("Breakpoints", "phase=prune")
    page.keyboard.press("Escape")
    expect(page.locator(".sl-ticks i")).to_have_count(1)
    app.button("Next breakpoint").click()
    expect(app.position).to_contain_text("step 3 of 3")
    app.button("Next breakpoint").click()
    expect(app.position).to_contain_text("step 6 of 6 so far")
    expect(page.locator(".sl-ticks i")).to_have_count(2)
    page.keyboard.press("p")
    expect(app.position).to_contain_text("step 3 of 6")

    page.get_by_role("textbox", name="Find").fill(tree_of(run)["2"]["action"])
    page.keyboard.press("Enter")
    page.locator(".found tr", has_text="reply").first.click()
    expect(app.position).to_contain_text("step 1 of 6")
    app.button("Edit…").first.click()
    app.press("Ask")
    expect(page.locator(".asked")).to_have_count(3)
    app.press("Ask")
    expect(page.locator(".asked")).to_have_count(6)
    replies = page.locator(".asked pre").all_inner_texts()
    assert replies[:3] != replies[3:]
    picked = page.locator(".asked pre").last.inner_text()
    app.press("Use")
    expect(page.get_by_role("textbox", name="Reply")).to_have_value(picked)


def test_find_scrolls_to_its_match_and_a_log_imported_twice_counts_once(app, server, tmp_path):
    page, filler = app.page, "Still thinking.\n" * 60
    run = scripted(
        server, "word-problem", None, "cot-sc",
        lambda _: f"{filler}{'A Needle (1)' * (len(server.requests) == 4)}\n{filler}Answer: 1",
        attempts=5,
    )  # fmt: skip
    app.open(f"debugger?run={run.id}")
    app.fill("Find", "needle  (1)")
    page.locator(".found tr", has_text="reply").click()
    expect(page.locator(".sl-call mark")).to_have_text("Needle (1)")
    expect(page.locator(".sl-call mark")).to_be_in_viewport()

    # With the same bytes, the second import would add no run.
    for name, end in (("log.csv", ""), ("the same log.csv", "\n")):
        (tmp_path / name).write_text(f"id,parent,state\n1,,1 1 1 2\n2,1,1 1 3{end}")
        searchlens.import_file(tmp_path / name, task="game24", input="1 1 1 2")
    page.get_by_role("link", name="Runs").click()
    app.press("Causes")
    expect(page.locator(".banner")).to_contain_text("1 run imported a second time")
    expect(page.locator(".headline")).to_have_text("Why 2 runs failed")


def test_a_diagnosis_with_no_node_and_one_with_no_cause(app):
    page, claim = app.page, app.page.locator(".claim")
    stopped = searchlens.run("custom", "Name a fruit.", method="tot-bfs", max_calls=3)
    found = searchlens.why(stopped)
    assert (found["cause"], found["node"]) == ("budget", None)
    app.open(f"debugger?run={stopped.id}&step=0")
    expect(claim).to_contain_text(f"Lost at step {found['lost_at']}budget")
    app.press("Go there")
    expect(app.position).to_contain_text(f"step {found['lost_at']} of")
    assert app.player("selected") is None

    paused = searchlens.run("game24", "2 3 5 12", method="tot-bfs", model="sim:1.0", pause_at=2)
    found = searchlens.why(paused)
    assert found["cause"] is None and found["node"] not in (None, "0")
    app.open(f"debugger?run={paused.id}&step=0")
    expect(claim).to_contain_text("not failed yet")
    expect(claim).not_to_contain_text("Lost at")
    expect(page.get_by_text("Test the repair")).to_have_count(0)
    app.press(f"Show node {found['node']}")
    expect(page.locator(".sl-node-title")).to_contain_text(f"node {found['node']} ")
    assert paused.summary()["steps"] == 2


@pytest.mark.parametrize("exported", [False, True])
def test_a_right_move_is_impossible_only_once_its_wrong_outcome_has_arrived(app, exported):
    page, run = app.page, searchlens.run("game24", method="rap", model="sim:0.6", seed=1)
    found = searchlens.why(run)
    assert found["cause"] == "transition"
    step, node = found["fault_at"], found["node"]
    assert tree_of(run, step - 1)[node]["state"] is None
    if exported:
        page.goto(searchlens.export(run, app.folder / "run.html").as_uri())
        expect(app.position).to_contain_text("step")
    else:
        app.open(f"?run={run.id}")
    app.button("Truth").click()
    app.player(f"goTo({step}, {node})")
    expect(page.locator(".sl-truth-chip")).to_have_text("impossible")
    app.button("Step back").click()
    expect(page.locator(".sl-node-title")).to_contain_text(f"node {node} ")
    expect(page.locator(".sl-truth-chip")).to_have_text("optimal")


def test_compare_marks_a_move_that_was_given_another_outcome(app):
    run = searchlens.run("game24", method="rap", model="sim:0.6", seed=1)
    found = searchlens.why(run)
    app.open(f"debugger?run={run.id}&view=compare&with={found['fix_run']}")
    states = [tree_of(side)[found["node"]]["state"] for side in searchlens.runs()]
    assert len(set(states)) == 2
    marked = app.page.locator(".sl-told .sl-muted")
    expect(marked).to_contain_text(states)
    expect(marked).to_contain_text(["another state"] * 2)
