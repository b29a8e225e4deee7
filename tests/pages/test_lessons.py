import re

import pytest
from playwright.sync_api import expect

import searchlens
from engine.analysis.deviations import DETECTORS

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


def test_the_gallery_opens_a_demo_in_one_click_and_the_form_draws_a_map(app):
    page = app.page
    page.goto(app.url)
    expect(page.locator(".pick-card:has(svg)")).to_have_count(20)
    page.locator("[data-pick=real-llm-astar]").click()
    expect(page.locator(".sl-model")).to_have_text("SmolLM2-1.7B-Instruct")
    page.get_by_role("button", name="Draw the map").click()
    drag(page, 0, 2)
    app.button("Use this map").click()
    expect(page.get_by_role("textbox", name="Input")).to_have_value(re.compile(r"^###\.{5}\n"))
    page.goto(f"{app.url}/?demo=failure")
    expect(page.locator(".claim")).to_contain_text("Lost at step")
