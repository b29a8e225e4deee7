import re

import pytest
from playwright.sync_api import expect

import searchlens
from tests.engine.methods.autohd.cases import MISPLACED, evolve, evolve_on, heuristics_of, returning
from tests.support import wait_until

pytestmark = pytest.mark.browser


def edit(app, code):
    app.page.get_by_role("textbox", name="Code").fill(code)
    app.press("Score and search")


def test_an_edit_gives_a_different_score_and_a_different_search(app):
    page = app.page
    page.goto(f"{app.url}/heuristics")
    original, edited = (page.get_by_role("region", name=x).first for x in ("Original", "Edited"))
    expect(original).to_contain_text("solved")
    page.get_by_role("textbox", name="Code").fill("def heuristic(state, goal):")
    page.keyboard.type("\nx = 1\nreturn 'far'")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert").last).to_contain_text("the text 'far'")
    expect(page.locator(".code-failed")).to_contain_text("return 'far'")
    edit(app, returning("-sum(state[b] != u for b, u in goal.items())"))
    expect(edited).to_contain_text("unsolved, 20 expanded")
    expect(original).to_contain_text("✓ solved")
    assert original.locator("b").inner_text()[9:] != edited.locator("b").inner_text()[7:]
    assert original.locator("svg").inner_html() != edited.locator("svg").inner_html()
    scored = edited.locator("b").inner_text()
    page.reload()
    expect(edited.locator("b")).to_have_text(scored)
    app.press("Against the truth")
    expect(page.get_by_text("Overestimates: 0%")).to_be_visible()
    app.press("Edit")
    expect(page.get_by_role("textbox", name="Code")).to_have_value(re.compile("return -sum"))
    expect(page.locator("button:visible", has_text="Open its tree")).to_have_count(2)
    app.press("Open its tree")
    expect(app.status).to_contain_text("failed")
    app.click_node(0)
    page.get_by_role("tab", name="Code").click()
    expect(page.locator(".sl-source")).to_contain_text("return -sum")
    [run] = searchlens.runs()
    assert run.summary()["expanded"] == 20
    expect(page.locator(".sl-inspector")).to_contain_text(f"h = {run.nodes().h[0]:g}")


def test_an_evolution_is_read_as_text_and_branched_from_an_edit(app, server):
    page, markup = app.page, "<img src=x onerror=alert(1)> **bold**"
    codes = [f"{MISPLACED}  # {markup}", returning(f"int({markup!r})"), f"{MISPLACED} * 3"]
    run = evolve_on(server, codes + [returning(0)] * 20)
    page.goto(f"{app.url}/heuristics?run={run.id}&heuristic=h1")
    family = page.get_by_role("group", name="Family tree")
    expect(family.get_by_role("button")).to_have_count(6)
    expect(page.locator(".code")).to_contain_text(markup)
    family.get_by_role("button", name="h2").click()
    expect(page.get_by_role("alert")).to_contain_text(f"{markup}' (line 2)")
    family.get_by_role("button", name="h3").click()
    expect(page.get_by_role("heading", name="h3")).to_be_visible()
    app.press("Diff")
    expect(page.locator(".code-added")).to_contain_text("* 3")
    app.press("Prompt")
    expect(page.locator("pre.words").first).to_contain_text(markup)
    app.press("Against the truth")
    expect(page.locator(".tile figure svg")).to_have_count(3)
    assert page.locator("[data-testid=stMain] img").count() == 0
    app.press("Edit")
    page.get_by_role("textbox", name="Code").fill(" \n")
    app.press("Branch")
    expect(page.get_by_text("The box is empty")).to_be_visible()
    with pytest.raises(searchlens.BadInput, match="h3 is empty"):
        searchlens.branch(run, heuristics={"h3": "\n"})
    assert len(searchlens.runs()) == 1
    page.get_by_role("textbox", name="Code").fill(returning(42))
    app.press("Branch")
    expect(page.get_by_text("1 · edited by you")).to_be_visible()
    expect(page.locator(".headline").first).to_contain_text("finished")
    assert heuristics_of(app.link()["run"])[2]["code"] == returning(42)
    app.press("Searches")
    page.get_by_role("button", name="5 blocks").first.click()
    expect(page.locator(".sl-method")).to_contain_text("h3 on validation instance 1")
    page.go_back()
    expect(family.get_by_role("button", name="h3")).to_have_attribute("aria-pressed", "true")


def test_an_evolution_starts_pauses_resumes_and_replays_in_the_app(app):
    page = app.page
    page.goto(f"{app.url}/heuristics?run={evolve(pause_at=2).id}")
    expect(page.locator(".headline").first).to_contain_text("SIMULATED")
    app.press("Edit")
    box = page.get_by_role("textbox", name="Code")
    app.press("Resume")
    box.fill("# still typing")
    expect(page.get_by_role("row", name="The paper's example")).to_be_visible()
    expect(box).to_have_value("# still typing")
    app.press("Settings")
    page.get_by_role("textbox", name="Generations").fill("50")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    app.press("Evolve")
    started = wait_until(lambda: searchlens.runs()[1:])[0]
    app.press("Pause")
    expect(page.locator(".headline").first).to_contain_text("paused")
    assert started.summary()["settings"]["generations"] == 50
    assert started.summary()["status"] == "paused"
    app.press("Replay")
    expect(page.locator(".sl-method")).to_contain_text("AutoHD, evolution")
    expect(page.locator(".sl-source")).to_contain_text("def heuristic")
