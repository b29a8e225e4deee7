"""The course as a static site, opened from the disk with the network blocked."""

import re

import pytest
from playwright.sync_api import expect

import searchlens
from tests.support import wait_until

pytestmark = pytest.mark.browser


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_student_finishes_a_lesson_and_a_practice_on_a_phone(offline, tmp_path):
    page = offline
    index = searchlens.export_course(tmp_path / "site", ["overestimate", "repeated-calls"], seeds=3)
    assert searchlens.runs() == []
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(index.as_uri())
    page.get_by_role("link", name="1. A* with").click()
    button(page, "B returns a longer path, and stops").click()
    button(page, "Last step").click()
    card = page.locator(".sl-lesson-card")
    expect(card).to_contain_text("You were right")
    expect(card).to_contain_text(re.compile("on [0-3] of 3 seeds"))
    expect(page.locator(".sl-lane .sl-status")).to_have_text(
        [re.compile("cost 10"), re.compile("cost 12")]
    )
    page.get_by_role("radio", name="100%").click()
    expect(page.locator(".sl-lane .sl-status")).to_have_text([re.compile("cost 10")] * 2)
    expect(card).to_contain_text("on 0 of 3 seeds")
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    button(page, "Practice").click()
    progress = page.locator(".sl-practice > header")
    total = int(re.search(r"of (\d+)", progress.filter(has_text="Question").inner_text())[1])
    marks = []
    for number in range(total):
        expect(progress).to_contain_text(f"Question {number + 1} of")
        expect(page.locator(".sl-sentence").last).to_be_hidden()
        rows = page.locator(".sl-options tbody tr")
        f = [sum(map(float, row.locator(".sl-figure").all_inner_texts())) for row in rows.all()]
        # The last row each time, which is right only where it is best or tied.
        rows.last.click()
        assert len(set(f)) > 1
        marks.append(f[-1] == min(f))
        expect(page.locator(".sl-marked")).to_contain_text("Right" if marks[-1] else "the lowest f")
        page.locator(".sl-onward").click()
    expect(page.locator(".sl-score")).to_have_text(f"You got {sum(marks)} of {total} right.")
    assert len(set(marks)) == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_role("link", name="Back to the lesson").click()
    button(page, "Next ›").click()
    expect(page.locator(".sl-header")).to_contain_text("2. Repeated states")


def test_practice_in_one_exported_file_by_keyboard_alone(offline, tmp_path):
    page, keys = offline, offline.keyboard
    run = searchlens.run("grid", method="mcts", model="exact", settings={"iterations": 4})
    page.goto(searchlens.export(run, tmp_path / "run.html").as_uri())
    expect(page.locator(".sl-position")).to_contain_text("step")
    keys.press("q")
    asks, marked = page.locator(".sl-asks"), page.locator(".sl-marked")
    while "Which child" in asks.inner_text():
        keys.press("Enter")
        expect(marked).to_contain_text("UCT")
        keys.press("Enter")
    figures = re.search(r"Q = (\S+) after (\d+) .* reward of (\S+)", asks.inner_text())
    before, visits, reward = map(float, figures.groups())
    keys.type("a half\n")
    expect(page.get_by_text("Type a number")).to_be_visible()
    keys.press("Control+a")
    keys.type(f"{before * visits + reward:.4f}/{visits + 1:.0f}\n".replace(".", ","))
    expect(marked).to_contain_text("Right")
    keys.press("Escape")
    expect(page.locator(".sl-inspector")).to_be_visible()


def test_a_term_explains_itself_on_hover_and_the_glossary_opens_by_key(offline, tmp_path):
    page = offline
    page.goto(
        searchlens.export(searchlens.run("game24", method="tot-bfs"), tmp_path / "a.html").as_uri()
    )
    term = page.locator(".sl-legend span", has_text="pruned")
    expect(term).to_be_visible()
    wait_until(lambda: page.evaluate("CSS.highlights.get('sl-term')?.size"))
    term.hover(position={"x": 35, "y": 8})
    expect(page.get_by_role("tooltip")).to_contain_text("To drop a node")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Glossary")).to_contain_text("admissible")


@pytest.mark.parametrize("deviations", [True, False])
def test_an_author_can_leave_the_deviations_out_of_a_file(offline, tmp_path, deviations):
    run = searchlens.run("game24", method="tot-bfs")
    offline.goto(searchlens.export(run, tmp_path / "a.html", at=2, deviations=deviations).as_uri())
    expect(offline.locator(".sl-sentence")).to_contain_text("Evaluated")
    expect(offline.get_by_text("search uses scores")).to_have_count(int(deviations))
