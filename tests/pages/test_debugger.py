import pytest
from playwright.sync_api import expect

import searchlens
from tests.support import tree_of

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
    expect(page.locator(".claim .chip")).to_have_text("policy")
    expect(app.position).to_contain_text("step 1 of")
    expect(page.locator(".sl-truth-chip")).to_have_text("optimal")
    expect(page.locator(".outcome")).to_contain_text("the run is solved")
    app.press("Open the repaired run")
    expect(app.status).to_contain_text("solved")
    repaired = searchlens.runs()[-1]
    assert repaired.summary()["parent"] == run.id

    page.goto(f"{app.url}/debugger?run={run.id}&view=compare&with={repaired.id}")
    expect(app.position).to_contain_text("step 1 of")
    expect(page.locator(".sl-told").first).to_contain_text("1 new child")
    app.press("Merged")
    expect(page.locator(".sl-comparison .sl-legend")).to_contain_text("only in B")
    app.press("Settings and prompts")
    expect(page.locator(".code-added").first).to_contain_text("left:")
    app.press("Causes")
    page.get_by_text("Count branches too").click()
    expect(page.get_by_role("group", name="Causes")).to_have_text("policy 1")
    app.press("Costs")
    expect(page.locator(".usage")).to_contain_text("evaluator")
    assert page.locator("img[src=x]").count() == 0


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
    picked = page.locator(".asked pre").last.inner_text()
    app.press("Use")
    expect(page.get_by_role("textbox", name="Reply")).to_have_value(picked)
