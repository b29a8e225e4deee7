"""Every page at 1,024 pixels, in both themes, under axe-core; and the app by keyboard alone."""

import os
import re

import pytest
from playwright.sync_api import expect

import searchlens
from tests.searchlens.viewing.test_run_groups import SWEEP
from tests.support import ROOT, wait_until

pytestmark = pytest.mark.browser
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`))"""
TOO_WIDE = "({ scrollWidth, clientWidth }) => scrollWidth > clientWidth"
# Streamlit and the player have both changed, and no colour is still fading.
WEARS = """(theme) => getComputedStyle(document.querySelector(".stApp")).colorScheme === theme
  && [...document.querySelectorAll(".sl-player")].every(
    ({ classList }) => classList.contains("sl-dark") === (theme === "dark"))
  && !document.getAnimations().some((each) => each.transitionProperty)"""


def wear(page, theme):
    page.emulate_media(color_scheme=theme)
    page.wait_for_function(WEARS, arg=theme)


def test_no_page_has_a_serious_finding_or_scrolls_sideways(app, tmp_path):
    if not (AXE.exists() or os.environ.get("CI")):
        pytest.skip("needs axe-core: run `npm install`")
    page, findings = app.page, {}
    run = searchlens.run("game24", method="tot-bfs", model="sim:0.7", seed=3, settings={"width": 2})
    (sweep := tmp_path / "pair.toml").write_text(SWEEP)
    searchlens.sweep(sweep)
    page.set_viewport_size({"width": 1024, "height": 768})
    page.add_init_script(path=AXE)
    shown = {
        "": ".starts",
        "lessons": ".pick-card",
        "lessons?lesson=overestimate": ".sl-choice",
        f"explorer?run={run.id}&step=3": ".sl-drawing svg",
        f"explorer?run={run.id}&view=diagnose": ".sl-truth-chip",
        "runs": ".runs",
        "experiments": ".headline",
        "catalogue": ".pseudocode",
        "workbench": ".preview",
        "heuristics": ".tile",
        "beliefs": ".sl-place",
        "searchbench": ".headline",
    }
    for place, (link, selector) in enumerate(shown.items()):
        page.goto(f"{app.url}/{link}")
        expect(page.locator(selector).first).to_be_visible(timeout=60_000)
        app.settle()
        # Starting in the theme that is on saves a change.
        for theme in ["light", "dark"][:: -1 if place % 2 else 1]:
            wear(page, theme)
            findings[link, theme] = page.evaluate(SERIOUS)
        assert not page.get_by_test_id("stMain").evaluate(TOO_WIDE), link
    app.open(f"explorer?run={run.id}&step=2&node=2")
    page.keyboard.press("b")
    expect(app.dialog.get_by_label("New value")).to_be_visible()
    app.settle()
    wear(page, "dark")
    findings["a dialog", "dark"] = page.evaluate(SERIOUS)
    assert not [(where, each) for where, found in findings.items() for each in found]


def tab_to(page, name, key="Tab"):
    for _ in range(60):
        page.keyboard.press(key)
        if page.locator(":is(a, button):focus", has_text=re.compile(name)).count():
            return
    pytest.fail(f"Tab never reaches {name}")


def test_from_the_home_page_to_a_drawn_map_and_a_selected_node_by_keyboard_alone(app):
    page, keys = app.page, app.page.keyboard
    page.goto(app.url)
    expect(page.locator(".starts")).to_be_visible()
    bar = page.get_by_test_id("stHeader").locator("a, button").filter(has_text=re.compile(r"\w"))
    assert len(bar.locator("visible=true").all_inner_texts()) <= 7
    tab_to(page, "Open the lessons")
    keys.press("Enter")
    expect(page.get_by_text("3. A* with")).to_be_visible()
    tab_to(page, r"3\. A\* with")
    keys.press("Enter")
    expect(page.locator(".sl-choice").first).to_be_visible()
    tab_to(page, "Draw the map")
    # A gap through the wall, straight from the start to the goal.
    for key in ["Enter", "ArrowDown", *["ArrowRight", "Space"] * 7]:
        keys.press(key)
    tab_to(page, "Use this map")
    keys.press("Enter")
    expect(app.button("Reset the map")).to_be_visible()
    keys.press("End")
    expect(page.locator(".sl-lane .sl-status").first).to_contain_text("cost 8")
    tab_to(page, "Explore A")
    keys.press("Enter")
    expect(page.locator(".sl-method")).to_contain_text("A*")
    for key in ["Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown"]:
        keys.press(key)
    wait_until(lambda: app.link().get("node") not in (None, "0"))
    tab_to(page, "Papers", "Shift+Tab")
    keys.press("Enter")
    expect(page.get_by_role("menuitem", name="Heuristics")).to_be_focused()
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(page).to_have_url(re.compile("/beliefs"))
