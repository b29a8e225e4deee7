"""From the home page to the papers' own runs, through a server that stands in for their host."""

import re

import pytest
from playwright.sync_api import expect

import searchlens
from tests.mirror import Mirror
from tests.support import public_data

pytestmark = pytest.mark.browser


@pytest.fixture
def mirror(db, monkeypatch):
    """It comes before the app, which reads its address."""
    monkeypatch.setenv("SEARCHLENS_MIRROR", (server := Mirror(None)).url)
    yield server
    server.stop()


def pick(app, name):
    app.page.goto(app.url)
    app.page.locator(f'[data-pick="{name}"]').click()
    expect(app.page.get_by_role("dialog")).to_contain_text("Licence: ")


def test_from_the_home_page_to_a_counterexample_to_one_of_gpt_4os_heuristics(mirror, app):
    mirror.body = public_data("published/autohd-blocksworld-gpt4o.log").read_bytes()
    pick(app, "autohd-blocksworld")
    assert not mirror.asked
    app.press("Download and open")
    app.page.locator('.pedigree [data-pick^="h1-"]').click()
    expect(app.page.locator(".headline h3")).to_have_text("h1")
    app.press("Against the truth")
    counterexample = app.page.locator("figure", has_text="true cost")
    expect(counterexample.locator("svg")).to_be_visible(timeout=60_000)


def test_from_the_home_page_to_gpt_4s_own_a_star_as_a_tree(mirror, app):
    mirror.body = public_data("published/searchbench-traffic-astar.txt").read_bytes()
    page = app.page
    pick(app, "searchbench-astar")
    app.press("Download and open")
    expect(page.locator(".verdict")).to_contain_text("the log: ", timeout=60_000)
    app.choose("Record, of 105 in its file", "no. 14 · right, optimal")
    expect(page.locator(".verdict")).to_contain_text("the log: right, optimal")
    app.press("Its own A*")
    expect(page.get_by_text("has not been run here")).to_be_visible()
    app.settle()
    assert len(searchlens.runs()) == 105

    app.press("Run it in the sandbox")
    expect(page.locator(".findings")).to_contain_text("the reference's time")
    expect(page.get_by_text("has not been run here")).to_be_hidden()
    app.press("Step through it")
    expect(app.sentence).to_contain_text(re.compile(r"It pushes \d+ successor"))
    heap = searchlens.runs()[-1].summary()
    assert (heap["model"], heap["status"], heap["cost"]) == ("openai:gpt-4", "solved", 119)


def test_with_no_network_the_card_says_where_the_file_is_and_takes_an_upload(mirror, app):
    file = public_data("published/planbench-r1.json")
    pick(app, "planbench-r1")
    app.press("Download and open")
    dialog = app.page.get_by_role("dialog")
    expect(dialog).to_contain_text("the server answered 404")
    expect(dialog.get_by_role("link")).to_have_text("task_1_plan_generation_zero_shot.json")
    dialog.locator("input[type=file]").set_input_files(file)
    expect(app.position).to_contain_text("step", timeout=60_000)
    expect(app.page.locator(".sl-player")).to_contain_text("deepseek-r1")
    app.press("Next")
    expect(app.page.locator(".sl-player")).to_contain_text("instance 2 of")
    app.press("Its thinking, as a tree")
    expect(app.page.locator(".sl-player")).to_contain_text("thinking in call 1")
