"""An exported file, opened from the disk with the network blocked."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import searchlens
from tests.pages import firefox

pytestmark = pytest.mark.browser
HOSTILE = "</script><img src=x onerror=window.hacked=1> **bold** [a](b) <!-- $x$"

# One script for both browsers: it walks the tour, plays to the end, and opens the branch.
VISIT = """async () => {
  const text = (selector) => document.querySelector(selector)?.textContent ?? "";
  const until = async (test) => {
    for (let tries = 0; !test(); tries++) {
      if (tries > 400) throw new Error(`never ${test}: ${document.body.innerText}`);
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  };
  const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key }));
  const seen = {};
  await until(() => text(".sl-walk span") === "1 of 2" && text(".sl-drawing"));
  seen.first = [text(".sl-position"), text(".sl-caption")];
  press("PageDown");
  await until(() => document.querySelector(".sl-chart svg"));
  seen.second = text(".sl-caption");
  for (const key of "++++ ") press(key);
  await until(() => text(".sl-play") === "Replay");
  seen.end = text(".sl-sentence");
  const canvas = document.querySelector(".sl-canvas canvas");
  const pen = canvas.getContext("2d");
  await until(() => pen.getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean));
  seen.code = text(".sl-code");
  const picker = document.querySelector("select[aria-label=Run]");
  picker.selectedIndex = 1;
  picker.dispatchEvent(new Event("change"));
  await until(() => text(".sl-method").includes("edited"));
  document.querySelector(".sl-player").player.goTo(2, null);
  press("2");
  await until(() => text(".sl-reply"));
  seen.reply = text(".sl-reply");
  seen.prompt = text(".sl-call details pre");
  seen.markup = [window.hacked ?? 0, document.querySelectorAll("img, .sl-reply *").length];
  return seen;
}"""


@pytest.fixture
def exported(tmp_path):
    run = searchlens.run("game24", method="tot-bfs", model="sim:1.0")
    run.bookmark(1, HOSTILE)
    run.bookmark(3, "The cut", node=1)
    searchlens.branch(run, replies={2: HOSTILE})
    return searchlens.export(run, tmp_path / "demo.html").as_uri()


def check(seen):
    assert seen["first"] == ["step 1 of 9", HOSTILE] and seen["second"] == "The cut"
    assert seen["end"].startswith("Solved") and "function beam_search" in seen["code"]
    assert seen["reply"] == HOSTILE and "sure, likely or impossible" in seen["prompt"]
    assert seen["markup"] == [0, 0]


def test_it_plays_in_chromium(offline, exported):
    offline.goto(exported)
    check(offline.evaluate(VISIT))


def test_it_plays_in_firefox(exported, tmp_path, dead_url):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        assert not os.environ.get("CI"), "CI installs Firefox"
        pytest.skip("needs Firefox on PATH")
    with firefox.started(path, tmp_path, urlsplit(dead_url).port) as browser:
        browser.goto(exported)
        check(browser.evaluate(VISIT))
        assert browser.problems() == []


def test_a_site_holds_belief_curves_and_heuristic_code(offline, tmp_path):
    beliefs = searchlens.run("household", method="align-while-search")
    small = {"generations": 0, "validation": 2, "test": 2, "pool": 2}
    evolution = searchlens.evolve("cube", settings=small, model="sim:1.0")
    offline.goto(
        searchlens.export([beliefs, evolution], tmp_path / "site", anonymous=True).as_uri()
    )
    offline.get_by_text("Align While Search").click()
    expect(offline.locator(".sl-curve.sl-own").first).to_be_attached()
    offline.get_by_text("All runs").click()
    offline.get_by_text("AutoHD").click()
    expect(offline.get_by_role("figure", name="Python code")).to_contain_text("def heuristic")
    expect(offline.get_by_role("img", name="Score by generation")).to_be_visible()


def test_a_run_plays_inline_in_a_notebook(offline):
    run = searchlens.run("grid", method="astar", model="exact")
    offline.set_content(run._repr_html_())
    frame = offline.frame_locator("iframe")
    frame.get_by_role("button", name="First step").click()
    frame.get_by_role("button", name="Step forward").click()
    expect(frame.locator(".sl-position")).to_contain_text("step 1 of")


def test_the_named_file_cannot_be_downloaded_once_anonymous_is_ticked(app):
    page, run = app.page, searchlens.run("game24", method="tot-bfs", name="vexname")
    app.open(f"?run={run.id}")
    app.button("Export").click()
    dialog = page.get_by_role("dialog", name="Export")
    download = dialog.get_by_role("button", name="Download")
    expect(download).to_be_visible()
    # Before the server can have answered.
    assert download.evaluate("""async (button) => {
      document.querySelector("input[aria-label^=Anonymous]").click();
      await Promise.resolve();
      return getComputedStyle(button).visibility === "hidden";
    }""")
    with page.expect_download() as saved:
        download.click()
    assert saved.value.suggested_filename == "run.html"
    page.goto(shutil.copy(saved.value.path(), app.folder / "run.html").as_uri())
    expect(app.position).to_contain_text("step")
    assert "vexname" not in page.content()
