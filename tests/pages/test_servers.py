"""Each key reaches its own server only, and each run its own address."""

import pytest
from playwright.sync_api import expect

import searchlens
from tests.support import wait_until

pytestmark = pytest.mark.browser


@pytest.fixture
def app(servers, app):
    """The app starts after the default server has been pointed at a stand-in."""
    return app


def keys_seen(servers):
    return [each.keys_seen for each in servers]


def step_until_it_asks(app, server):
    asked = len(server.requests)
    app.button("Play").click()
    wait_until(lambda: len(server.requests) > asked)
    app.button("Pause").click()
    expect(app.status).to_have_text("paused")


def test_two_runs_on_two_servers_keep_their_own_keys(app, servers, dead_url):
    (a, b, default), page = servers, app.page
    app.open()
    page.get_by_label("Speed").select_option("0.5")
    page.get_by_text("Real", exact=True).click()
    # The key first: it must not be tied to the address that was there when it was typed.
    app.fill("API key", a.key)
    app.fill("Base URL", a.url)
    app.press("Run")
    expect(page.locator(".banner")).to_contain_text("A real model needs its name")
    app.press("List the server’s models")
    app.choose("The server’s models", "small")
    expect(page.get_by_label("Model name")).to_have_value("small")
    app.press("Run")
    wait_until(lambda: a.requests)
    app.button("Pause").click()
    expect(app.status).to_have_text("paused")
    first = app.link()["run"]

    app.fill("Base URL", b.url)
    app.press("Run")
    expect(page.locator(".banner")).to_contain_text(f"{b.url} needs an API key")
    app.press("Resume…")
    app.fill("API key", b.key)
    app.press("Resume")
    wait_until(lambda: b.keys_seen)
    app.button("Pause").click()
    page.go_back()
    wait_until(lambda: app.player("opened.playback.run.id") == first)
    step_until_it_asks(app, a)
    assert keys_seen(servers) == [{a.key}, {b.key}, set()]

    options = {"model": "openai:small", "base_url": dead_url, "retries": 0}
    with pytest.raises(searchlens.ModelFailure) as failure:
        searchlens.run("game24", method="cot", **options)
    app.open(f"?run={failure.value.run.id}")
    app.press("Resume…")
    app.fill("Base URL", b.url)
    app.press("Resume")
    expect(app.status).to_contain_text("failed")
    expect(page.get_by_test_id("stSidebar").get_by_label("Base URL", exact=True)).to_have_value(
        b.url
    )
    assert keys_seen(servers) == [{a.key}, {b.key}, set()] and not default.requests


def test_a_real_model_for_one_role_has_its_own_address(app, servers):
    (a, b, default), page = servers, app.page
    page.goto(f"{app.url}/workbench?method=tot-bfs&task=game24")
    app.press("Task, seed and roles")
    app.fill("Evaluator model", "openai:small")
    app.fill("Evaluator’s base URL", a.url)
    app.fill("Evaluator’s API key", a.key)
    page.keyboard.press("Escape")
    app.press("Run")
    wait_until(lambda: a.requests)
    app.button("Pause").click()

    app.button("Branch here…").click()
    app.dialog.get_by_text("Model", exact=True).click()
    expect(app.dialog.get_by_label("Evaluator’s base URL", exact=True)).to_have_value(a.url)
    app.fill("Policy model", "openai:large")
    app.fill("Policy’s base URL", b.url)
    app.fill("Policy’s API key", b.key)
    app.press("Create branch")
    page.get_by_label("Speed").select_option("2000")
    wait_until(lambda: b.requests)
    assert keys_seen(servers) == [{a.key}, {b.key}, set()] and not default.requests
