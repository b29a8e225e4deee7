import pytest
from playwright.sync_api import expect

import searchlens

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)> **bold**"


def heights(curve):
    return [float(point.split(",")[1]) for point in curve.get_attribute("points").split()]


def test_editing_a_belief_makes_the_curves_part(app):
    page = app.page
    run = searchlens.run("household", method="align-while-search", settings={"layout": "rooms"})
    app.open(f"beliefs?run={run.id}&step=1")
    plan = page.get_by_role("region", name="Floor plan")
    expect(plan).to_contain_text("Looking for the mug")
    expect(plan.locator(".sl-truth")).to_have_count(0)
    plan.get_by_label("Reveal").check()
    expect(plan.locator(".sl-truth")).to_have_count(1)
    expect(page.locator(".sl-curve.sl-other")).to_have_count(0)

    app.button("Branch here…").click()
    app.dialog.get_by_role("textbox", name="sofa, %").fill("95")
    page.keyboard.press("Enter")
    app.press("Create branch")
    expect(page.locator(".sl-method")).to_contain_text("belief: sofa 95%")
    page.keyboard.press("End")
    expect(page.locator(".sl-dot.sl-wrong").first).to_be_attached()
    expect(parent := page.locator(".sl-curve.sl-other")).to_have_count(1)
    own, other = heights(page.locator(".sl-curve.sl-own.sl-later")), heights(parent)
    assert own[0] == other[0] and own[1] > other[1] + 30
    page.locator(".sl-column").nth(1).click()
    expect(page.locator(".sl-verdict")).to_contain_text("Confident error")
    expect(app.sentence).to_contain_text("You changed the belief")


def test_hypotheses_decisions_and_the_tree_share_one_player(app):
    page = app.page
    run = searchlens.run("household", method="align-while-search", model="sim:1.0")
    branch = searchlens.branch(run, 1, hypotheses=[MARKUP])
    app.open(f"beliefs?run={branch.id}&step=3")
    expect(page.locator(".sl-hypotheses ins")).to_have_text(MARKUP)
    expect(page.locator(".sl-hypotheses del").first).to_be_visible()
    page.locator(".sl-foresight button").first.click()
    expect(page.locator(".sl-call").first).to_be_visible()
    page.get_by_role("link", name="Explorer").click()
    expect(page.locator(".sl-canvas")).to_be_visible()
    expect(app.position).to_contain_text("step 3 ")


def test_a_study_shows_its_intervals_beside_the_papers_figures(app):
    page = app.page
    page.goto(f"{app.url}/beliefs?view=many")
    page.get_by_role("spinbutton", name="Episodes").fill("3")
    page.keyboard.press("Enter")
    app.press("Compare")
    expect(page.get_by_role("row", name="flat-prior").first).to_contain_text("paper 83%")
    expect(page.get_by_text("different world")).to_be_visible()
    expect(page.locator(".headline")).to_contain_text("simulated")
