import re

import pytest
from playwright.sync_api import expect

import searchlens
from engine.methods.searchbench import assembly
from tests.engine.methods.searchbench.cases import GOOD, changed, fenced, replying
from tests.support import task, wait_until

pytestmark = pytest.mark.browser
MARKUP = "<img src=x onerror=alert(1)> **bold**"


def test_from_a_failed_try_to_its_mended_branch_and_its_heap(app, server):
    page = app.page
    raising = changed("return path", f"raise ValueError({MARKUP!r})")
    cutting = changed("return path", "return path[:2] + path[3:]")
    initialize = assembly.initialize(task("traffic").data)
    run = replying(server, "sb-msmt", *map(fenced, [raising, cutting, initialize]), practice=None)
    page.goto(f"{app.url}/searchbench?run={run.id}")
    tries = page.get_by_role("navigation", name="Tries").get_by_role("button")
    expect(tries).to_have_count(3)
    tries.first.click()
    expect(page.get_by_role("alert")).to_contain_text(MARKUP)
    expect(page.locator(".code-failed")).to_contain_text("raise ValueError")
    tries.nth(1).click()
    expect(page.get_by_role("heading", name="Stage 1, try 2")).to_be_visible()
    app.press("Diff")
    expect(page.locator(".code-added")).to_contain_text("return path[:2] + path[3:]")

    app.press("Answer")
    own, best = (page.get_by_role("region", name=x) for x in ("The model's", "An optimal"))
    expect(own).to_contain_text("the start")
    app.button("Play").click()
    expect(own).to_contain_text("stopped at element 3")
    expect(own.locator(".reached")).to_contain_text("not beside")
    expect(app.button("Play")).to_be_visible()
    expect(best).to_contain_text("move 2")
    page.get_by_role("slider", name="Move").press("End")
    expect(best).to_contain_text("move 7 · cost 13")

    app.press("Tries")
    tries.last.click()
    expect(page.get_by_role("heading", name="Stage 2, try 1")).to_be_visible()
    app.press("Edit")
    page.get_by_role("textbox", name="Code").fill(GOOD)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".verdict")).to_contain_text("✓ optimal")

    app.press("Its own A*")
    expect(page.locator(".work")).to_contain_text("Reference A*")
    app.press("Step through it")
    expect(app.sentence).to_contain_text("It pushes")
    expect(page.locator(".heap-summary")).to_contain_text("the reference's time")
    expect(app.button("Branch here…")).to_be_hidden()
    assert len(server.requests) == 3 and page.locator("img[src=x]").count() == 0


def test_the_first_visit_runs_an_example_and_the_scoreboard_fills(app):
    page = app.page
    page.goto(f"{app.url}/searchbench")
    expect(page.locator(".verdict")).to_contain_text("✓ feasible")
    example = searchlens.runs()[0]
    expect(page.get_by_role("textbox", name="Input")).to_have_value(example._info().spec.input)
    app.press("Run")
    again = wait_until(lambda: searchlens.runs()[1:])[0]
    expect(page).to_have_url(re.compile(again.id))
    expect(page.locator(".verdict")).to_contain_text("✓ feasible")
    app.press("Scoreboard")
    expect(page.locator(".scores")).to_contain_text("SIMULATED")
    expect(page.locator(".scores .paper", has_text="57.1%")).to_be_visible()
    app.choose("Methods", "0-shot text")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Up to 22 runs")).to_be_visible()
    app.press("Run all")
    expect(page.locator(".scores tr", has_text="sb-text")).to_contain_text("22")
    expect(page.locator(".by-type button")).to_have_count(11)
    page.locator(".by-type button").first.click()
    page.locator(".listed button").first.click()
    expect(page.locator(".tries")).to_be_visible()
    expect(page.locator(".headline").first).to_contain_text("0-shot text")
    assert searchlens.open_run(app.link()["run"]).summary()["task"] == "8_puzzle"
