from pathlib import Path

import pytest
from playwright.sync_api import expect

import searchlens
from tests.pages.conftest import App
from tests.stand_in import error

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


def test_a_visitor_sees_no_address_or_error_of_the_hosts_and_adds_no_run(app, server):
    page = app.page
    server.answer = lambda prompt, body: error(400, "zedlab has no quota")
    with pytest.raises(searchlens.ModelFailure, match="zedlab") as failure:
        searchlens.run("game24", method="cot", model="openai:small")
    app.open(f"debugger?run={failure.value.run.id}")
    expect(page.locator(".claim")).to_contain_text("server")
    app.button("Export").click()
    dialog = page.get_by_role("dialog", name="Export")
    dialog.get_by_text("JSON").click()
    expect(dialog.get_by_role("checkbox")).to_have_count(0)
    app.settle()
    with page.expect_download() as saved:
        dialog.get_by_role("button", name="Download").click()
    assert saved.value.suggested_filename.endswith(".json")
    seen = page.content() + Path(saved.value.path()).read_text("utf-8")
    assert "zedlab" not in seen and server.url not in seen

    page.goto(f"{app.url}/lessons?lesson=overestimate")
    page.locator(".sl-choice").first.click()
    app.button("Explore B").click()
    expect(page.locator(".sl-method")).to_contain_text("A*")
    assert [run.id for run in searchlens.runs()] == [failure.value.run.id]
