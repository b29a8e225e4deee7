import pytest
from playwright.sync_api import expect

import searchlens
from tests.pages.conftest import App

pytestmark = pytest.mark.browser


@pytest.fixture
def db(db, monkeypatch, server):
    monkeypatch.setenv("SEARCHLENS_SHARED", "1")
    monkeypatch.setenv("OPENAI_API_KEY", "host-key")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    return db


def test_two_visitors_and_a_host_keep_apart(app, browser, server):
    page, hosts = app.page, searchlens.run("game24", method="tot-bfs", pause_at=3)
    app.open(f"?run={hosts.id}")
    expect(app.button("Replay")).to_be_visible()
    expect(app.button("Bookmark this step")).to_be_hidden()
    refused = page.request.post(f"{app.url}/searchlens/runs/{hosts.id}/command", data={"pace": 0})
    assert "read-only" in refused.json()["error"]

    page.get_by_text("Real", exact=True).click()
    page.get_by_role("textbox", name="API key").fill("ann-key")
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name="Base URL")).to_have_count(0)
    page.get_by_role("textbox", name="Model name").fill("small")
    app.press("Run")
    expect(page.locator(".sl-model")).to_contain_text("small")
    expect(page.locator(".sl-totals")).not_to_have_text("0 calls")
    assert {request["key"] for request in server.requests} == {"Bearer ann-key"}

    bob = App(browser.new_context().new_page(), app.folder)
    bob.url = app.url
    bob.open(f"?run={app.link()['run']}")
    expect(bob.page.locator(".banner")).to_contain_text("There is no run")
    bob.page.goto(f"{app.url}/runs")
    expect(bob.page.get_by_text("1 of 1 run")).to_be_visible()
    expect(bob.page.get_by_text("The host's: read-only.")).to_be_visible()
    for text in ("Import", "Delete…"):
        expect(bob.page.get_by_text(text, exact=True)).to_have_count(0)
    bob.page.goto(f"{app.url}/heuristics?example=cube&view=edit")
    expect(bob.page.get_by_text("Code cannot be edited")).to_be_visible()
    expect(bob.page.locator("textarea")).to_have_count(0)
    bob.page.context.close()
    assert [run.summary()["steps"] for run in searchlens.runs()] == [3]
