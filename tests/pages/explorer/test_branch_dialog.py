import re

import pytest
from playwright.sync_api import expect

import searchlens
from tests.support import steps_of, tree_of

pytestmark = pytest.mark.browser


def test_the_dialog_changes_what_it_shows_and_says_when_that_cannot_work(app):
    page = app.page
    run = searchlens.run("game24", method="tot-bfs", model="sim:1.0")
    app.open(f"?run={run.id}&step=5")
    shown = steps_of(run)[5].change.focus[0]
    expect(page.locator(".sl-node-title")).to_contain_text(f"node {shown} ")
    app.button("Branch here…").click()
    node, alert = app.dialog.get_by_role("combobox", name="Node"), app.dialog.get_by_role("alert")
    expect(node).to_have_value(re.compile(f"node {shown},"))
    expect(alert).to_have_count(0)
    app.fill("Keep steps up to", "0")
    expect(alert).to_contain_text(f"Node {shown} does not exist yet at step 0")
    app.fill("Keep steps up to", str(run.summary()["steps"]))
    expect(alert).to_contain_text("comes too late")
    expect(node).to_have_value(re.compile(f"node {shown},"))
    value = app.dialog.get_by_label("New value", exact=True)
    expect(value).to_have_value(f"{tree_of(run)[str(shown)]['value']:g}")
    app.fill("New value", "3.5")
    app.fill("Keep steps up to", "0")
    expect(alert).to_contain_text("does not exist yet")
    expect(value).to_have_value("3.5")
    app.fill("Keep steps up to", "7")
    expect(alert).to_contain_text(f"already chosen or pruned node {shown}")

    app.dialog.get_by_text("Prompt or reply").click()
    expect(app.dialog.get_by_role("textbox", name="Reply")).to_be_visible()
    app.press("Create branch")
    expect(alert).to_contain_text("Nothing is changed yet")
    assert len(searchlens.runs()) == 1
    app.dialog.get_by_text("Ask the model again").click()
    app.press("Create branch")
    expect(page.locator(".sl-method")).to_contain_text("fresh")
    assert "edited" not in set(searchlens.runs()[-1].calls().source)

    app.button("Branch here…").click()
    expect(app.dialog).to_be_visible()
    page.go_back()
    expect(page.locator(".sl-method")).not_to_contain_text("fresh")
    app.settle()
    expect(app.dialog).to_have_count(0)
