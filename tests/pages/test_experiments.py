import pytest
from playwright.sync_api import expect

import searchlens

pytestmark = pytest.mark.browser


def test_a_sweep_is_estimated_run_and_a_point_opens_its_runs(app):
    page = app.page
    page.goto(f"{app.url}/experiments")
    app.press("Estimate")
    expect(page.locator(".banner").first).to_contain_text(
        "30 runs. By a simulated rehearsal, about"
    )
    assert not searchlens.runs()
    app.press("Start")
    expect(page.locator(".headline")).to_contain_text("30 of 30 runs", timeout=60_000)
    expect(page.locator(".grid tbody tr")).to_have_count(3)
    page.locator(".scatterlayer .point").last.click(force=True)
    expect(page.locator("h4.label")).to_contain_text("tot-bfs")
    page.locator(".listed button").first.click()
    expect(page.locator(".sl-method")).to_contain_text("Tree of Thoughts")
