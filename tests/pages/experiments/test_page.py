import re
import threading

import pytest
from playwright.sync_api import expect

import searchlens
from tests.support import wait_until

pytestmark = pytest.mark.browser


def test_a_sweep_is_estimated_run_and_a_point_opens_its_runs(app):
    page = app.page
    page.goto(f"{app.url}/experiments")
    app.press("Estimate")
    expect(page.locator(".banner").first).to_contain_text(
        "30 runs. A dry run with the simulated model suggests about"
    )
    assert not searchlens.runs()
    app.fill("Seeds", "1")
    expect(page.locator(".banner").first).to_contain_text("Estimate it again")
    expect(page.get_by_text("Start", exact=True)).to_have_count(0)
    app.press("Estimate")
    app.press("Start")
    expect(page.locator(".headline")).to_contain_text("15 of 15 runs", timeout=60_000)
    expect(page.locator(".grid tbody tr")).to_have_count(3)
    page.locator(".scatterlayer .point").last.click(force=True)
    expect(page.locator("h4.label")).to_contain_text("tot-bfs")
    page.locator(".listed button").first.click()
    expect(page.locator(".sl-method")).to_contain_text("Tree of Thoughts")


def test_bad_links_and_forms_are_explained_and_a_stopped_sweep_resumes(app, server, tmp_path):
    page, held = app.page, threading.Event()
    (file := tmp_path / "s.toml").write_text(
        'tasks = "game24"\nmethods = "cot"\nmodels = "openai:m"\nseeds = 30\nbudget.calls = 1'
    )
    searchlens.sweep(file, workers=1, base_url=server.url)
    page.goto(f"{app.url}/experiments?sweep=gone1234")
    expect(page.locator(".banner")).to_contain_text("There is no sweep 'gone1234'")
    expect(page.locator(".headline")).to_have_count(0)
    page.get_by_role("combobox", name="On screen").click()
    page.get_by_role("option").click()
    expect(page.locator(".headline")).to_contain_text("1 of 30 runs")

    app.press("As a file")
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(
        {"name": "x.toml", "mimeType": "text/plain", "buffer": b"\x89PNG\0\0\0\xff"}
    )
    expect(page.get_by_test_id("stPopoverBody").locator(".banner")).to_contain_text("x.toml is not")
    page.keyboard.press("Escape")
    expect(page.locator(".headline")).to_contain_text("1 of 30 runs")
    methods = page.get_by_test_id("stMultiSelect").filter(has_text="Methods")
    methods.get_by_role("button", name="Clear all").click()
    page.keyboard.press("Escape")
    app.press("Estimate")
    expect(page.get_by_text("Choose at least one under Methods.")).to_be_visible()

    server.answer = lambda prompt, body: held.wait(30) and "Answer: 1"
    app.fill("Calls in total", "5000")
    app.press("Resume…")
    expect(page.get_by_label("Budget of calls", exact=True)).to_have_value("5000")
    app.press("Start")
    wait_until(lambda: server.in_flight)
    app.press("Stop")
    app.settle()
    held.set()
    expect(page.get_by_text("It was stopped.")).to_be_visible()
    done = sum(run.summary()["status"] == "failed" for run in searchlens.runs())
    assert re.findall(r"(\d+) of 30", page.get_by_test_id("stMain").inner_text()) == [str(done)]


def test_a_papers_table_is_run_from_the_side_bar_and_shown_beside_its_figures(app):
    page = app.page
    page.goto(f"{app.url}/experiments")
    app.press("Tables")
    page.get_by_role("combobox", name="A paper's table").click()
    page.get_by_role("option", name="Align While Search, Table 3").click()
    app.settle()
    app.fill("How many problems", "1")
    app.press("Estimate this table")
    page.keyboard.press("Escape")
    expect(page.locator(".banner").first).to_contain_text("20 runs. A dry run")
    app.press("Start")
    expect(page.locator(".headline")).to_contain_text("20 of 20 runs", timeout=60_000)
    yours, papers = (page.locator(".beside-paper tbody tr").nth(place) for place in (0, 1))
    expect(yours).to_contain_text("Yours: sim:0.85 (simulated)")
    expect(papers.locator("td")).to_have_text(["", "Paper: model not named", "74.6%", "19.8"])
    expect(page.locator(".beside-paper li").first).to_contain_text("do not compare")
