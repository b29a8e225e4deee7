import re

import pytest
from playwright.sync_api import expect

import searchlens
from engine.analysis.deviations import DETECTORS
from engine.tasks import find_task
from searchlens.lessons.shelf import shelve
from searchlens.location import open_database

pytestmark = pytest.mark.browser


def drag(page, start, end):
    squares = page.locator(".sl-squares i")
    boxes = [squares.nth(index).bounding_box() for index in (start, end)]
    for box, act in zip(boxes, (page.mouse.down, page.mouse.up), strict=True):
        page.mouse.move(box["x"] + 9, box["y"] + 9)
        act()


def test_every_lesson_plays_from_a_clicker(app):
    page, lessons = app.page, searchlens.list_lessons()
    card = page.locator(".sl-lesson-card")
    # Counting seeds for all twelve would hold up the other tests. The next test counts for one.
    page.route("**/frequency?*", lambda route: route.fulfill(json={"done": True, "rows": []}))
    app.open("lessons?lesson=sampled-actions&present")
    expect(page.get_by_test_id("stHeader")).to_be_hidden()
    for lesson in lessons:
        expect(page.locator(".sl-header strong")).to_contain_text(lesson["title"])
        expect(card).to_contain_text(lesson["question"])
        expect(card).to_contain_text(re.compile("The model is simulated|no model is asked"))
        page.locator(".sl-choice").last.click()
        stops = searchlens.open_lesson(lesson["name"])["stops"]
        for step in sorted({stop["step"] for stop in stops}):
            page.keyboard.press("PageDown")
            # Play is left to get there by itself if it is near; a second press skips ahead.
            if step > 3 and app.button("Pause").is_visible():
                page.keyboard.press("PageDown")
            expect(app.position).to_contain_text(f"step {step} of")
            for stop in (stop for stop in stops if stop["step"] == step):
                expect(card).to_contain_text(stop["title"])
        assert DETECTORS[lesson["deviation"]][0] in [stop["title"] for stop in stops]
        page.keyboard.press("End")
        expect(card).to_contain_text(" ".join(lesson["takeaway"].split()))
        expect(page.locator(".sl-lane .sl-status")).to_have_count(2)
        page.keyboard.press("PageDown")
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stHeader")).to_be_visible()
    assert all(lesson["runs"] for lesson in searchlens.list_lessons())


def test_a_class_turns_the_dial_draws_a_map_and_becomes_the_model(app):
    page, outcomes = app.page, app.page.locator(".sl-lane .sl-status")
    page.goto(f"{app.url}/lessons")
    page.get_by_text("3. A* with").click()
    page.get_by_text("B returns a longer path, and stops").click()
    app.button("Last step").click()
    expect(outcomes).to_have_text(["✓ solved at cost 10", "✓ solved at cost 12"])
    expect(page.locator(".sl-lesson-card")).to_contain_text("You were right")
    page.get_by_role("radio", name="100%").click()
    expect(outcomes.last).to_have_text("✓ solved at cost 10")
    expect(page.locator(".sl-frequency")).to_contain_text("on 0 of 40 seeds")

    app.button("Draw the map").click()
    drag(page, 10, 16)
    drag(page, 17, 14)
    app.button("Use this map").click()
    expect(outcomes).to_have_text(["✓ solved at cost 5"] * 2)

    expect(page.locator(".sl-frequency")).to_contain_text("On your map")
    page.reload()
    app.button("Last step").click()
    expect(outcomes).to_have_text(["✓ solved at cost 5"] * 2)
    expect(page.locator(".sl-frequency")).to_contain_text(re.compile(r"On your map.* of 40 seeds"))
    expect(page.locator(".sl-lesson-card")).not_to_contain_text("The answer")

    app.button("You are the model").click()
    asking = page.locator(".st-key-your-turn")
    asking.get_by_role("textbox").fill("7")
    app.press("Reply")
    expect(asking).to_contain_text("(1, 1)")
    assert searchlens.show(searchlens.runs()[-1])["tree"][0]["h"] == 7


def test_the_explorer_flags_deviations_and_saves_bookmarks_as_a_lesson(app):
    page = app.page
    run = searchlens.open_lesson("overestimate")["runs"][1]
    app.open(f"?run={run}&step=0")
    expect(page.locator(".sl-flag").first).to_be_visible()
    page.keyboard.press("d")
    expect(page.locator(".sl-deviation").first).to_contain_text("not admissible")
    page.keyboard.press("m")
    page.keyboard.type("Too **high** <b>here</b>\n")
    expect(page.locator(".sl-caption")).to_have_text("Too **high** <b>here</b>")

    dialog = page.get_by_role("dialog", name="Export")
    app.button("Export").click()
    with page.expect_download() as download:
        dialog.get_by_role("button", name=re.compile("Download")).click()
    assert download.value.path().read_text("utf-8").startswith("<!doctype html>")
    dialog.get_by_text("Lesson", exact=True).click()
    dialog.get_by_role("textbox", name="Title").fill("My own")
    page.keyboard.press("Tab")
    app.press("Save the lesson")
    expect(page.get_by_text("13. My own")).to_be_visible()
    app.button("Find out ›").click()
    expect(page.locator(".sl-stop")).to_have_text("Too **high** <b>here</b>")


def test_the_home_page_opens_a_demo_in_one_click_and_the_form_draws_a_map(app):
    page = app.page
    page.goto(app.url)
    expect(page.locator(".pick-card:has(svg)")).to_have_count(28)
    page.locator("[data-pick=real-llm-astar]").click()
    expect(page.locator(".sl-model")).to_have_text("SmolLM2-1.7B-Instruct")
    page.get_by_role("button", name="Draw the map").click()
    drag(page, 0, 2)
    app.button("Use this map").click()
    expect(page.get_by_role("textbox", name="Input")).to_have_value(re.compile(r"^###\.{5}\n"))
    page.goto(f"{app.url}/?demo=failure")
    expect(page.locator(".claim")).to_contain_text("Lost at step")


def test_the_question_and_its_verdict_follow_the_dial(app):
    page, card = app.page, app.page.locator(".sl-lesson-card")
    page.route("**/frequency?*", lambda route: route.fulfill(json={"done": True, "rows": []}))
    app.open("lessons?lesson=evaluator-accuracy")
    app.button("Tree search").click()
    page.get_by_role("radio", name="90%").click()
    expect(card).to_contain_text("right 90% of the time")
    app.button("Tree search").click()
    app.button("Last step").click()
    expect(card).to_contain_text("You were right: Tree search")
    page.get_by_role("radio", name="50%").click()
    expect(card).to_contain_text("Not quite. The answer: Refinement (Evaluator accuracy: 50%)")


def test_you_are_asked_even_from_a_setting_that_asks_no_model(app):
    app.open("lessons?lesson=tied-scores")
    app.button("You are the model").click()
    expect(app.page.locator(".st-key-your-turn")).to_contain_text("You are the model")


CORRIDOR = """\
---
task: grid
input: |
  S..G
  ####
runs:
  - {name: Exact, method: astar, model: exact}
  - {name: Guessed, method: astar, model: {default: exact, evaluator: "sim:0.5"}}
effect: costs-more
measure: cost
seeds: 3
---
# A corridor

## Stops
- step 0: Before the first move
"""


def test_the_charts_are_counted_again_for_a_drawn_map(app):
    page, charts = app.page, app.page.locator(".sl-frequency")
    shelve(open_database(), CORRIDOR, "Corridor")
    app.open("lessons?lesson=corridor")
    expect(page.locator(".sl-stop")).to_have_text("Before the first move")
    app.button("Last step").click()
    expect(charts).to_contain_text("At this setting it happens on 0 of 3 seeds")
    costs = charts.get_by_role("img", name="The two methods compared").locator("text")
    expect(costs).to_have_text(["0", "1", "2", "3", "", ""])
    app.button("Draw the map").click()
    drag(page, 3, 1)
    app.button("Use this map").click()
    expect(charts).to_contain_text("On your map, at this setting it happens on 0 of 3 seeds")
    expect(costs).to_have_text(["0", "0.5", "1", "", ""])
    app.button("Reset the map").click()
    expect(costs).to_have_text(["0", "1", "2", "3", "", ""])


def test_a_map_drawn_in_the_form_outlasts_a_reload_until_it_is_run(app):
    page, box = app.page, app.page.get_by_role("textbox", name="Input")
    first = searchlens.run("game24", "2 5 7 9", method="tot-bfs")
    app.open(f"explorer?run={first.id}")
    app.choose("Task", find_task("grid").title)
    page.get_by_role("button", name="Draw the map").click()
    app.button("Clear walls").click()
    app.button("Use this map").click()
    drawn = find_task("grid").example.replace("#", ".").strip()
    expect(box).to_have_value(drawn)
    app.settle()
    page.reload()
    expect(box).to_have_value(drawn)
    app.press("Run")
    expect(page.locator(".sl-map")).to_be_visible()
    app.open(f"explorer?run={first.id}")
    expect(box).to_have_value("2 5 7 9")


# The texts that do not fit their boxes, and the charts' labels that touch each other.
MISFITS = """lesson => {
  const all = (query) => [...lesson.querySelectorAll(query)].filter((e) => e.checkVisibility());
  const boxes = all(".sl-told, .sl-words, .sl-choices, .sl-lane > header > *, .sl-lane > footer");
  const cut = boxes.filter(
    (e) => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1,
  );
  const labels = all(".sl-chart text").map((e) => [e, e.getBoundingClientRect()]);
  const touch = (a, b) => a.left < b.right && b.left < a.right && Math.abs(a.top - b.top) < 10;
  const crowded = labels.filter(([, a]) => labels.some(([, b]) => a !== b && touch(a, b)));
  return [...cut, ...crowded.map(([e]) => e)].map((e) => e.textContent);
}"""
AT_EVERY_STEP = f"""lesson => {{
  const scrubber = lesson.querySelector(".sl-scrubber input"), found = [];
  for (let step = 0; step <= Number(scrubber.max); step++) {{
    scrubber.value = step;
    scrubber.dispatchEvent(new Event("input"));
    found.push(...({MISFITS})(lesson));
  }}
  return [...new Set(found)];
}}"""


def test_on_a_small_projector_no_text_is_cut_or_overprinted(app):
    page, view, found = app.page, app.page.locator(".sl-lesson"), {}
    page.route("**/frequency?*", lambda route: route.fulfill(json={"done": False, "rows": []}))
    app.open("lessons?lesson=sampled-actions&present")
    for lesson in searchlens.list_lessons():
        expect(page.locator(".sl-header strong")).to_contain_text(lesson["title"])
        expect(view).to_have_attribute("aria-busy", "false")
        page.keyboard.press("End")
        expect(page.locator(".sl-chart svg")).to_have_count(2)
        found[lesson["name"]] = view.evaluate(MISFITS) + view.evaluate(AT_EVERY_STEP)
        page.keyboard.press("PageDown")
    assert {name: texts for name, texts in found.items() if texts} == {}


def test_a_lesson_offers_no_button_before_its_runs_have_come(app):
    page, held = app.page, []
    page.route("**/lessons/*/open?*", lambda route: held.append(route))
    page.goto(f"{app.url}/lessons?lesson=overestimate")
    expect(app.button("All lessons")).to_be_visible()
    expect(app.button("Last step")).to_be_hidden()
    held[0].continue_()
    app.button("Last step").click()
    expect(page.locator(".sl-lane .sl-status")).to_have_count(2)
