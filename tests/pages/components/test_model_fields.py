"""Each key reaches its own server only, and each run its own address."""

import json

import pytest
from playwright.sync_api import expect

import searchlens
from searchlens.config.connections import save_connection
from searchlens.location import open_database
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
    app.press("List models")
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


def test_a_sweep_and_a_scoreboard_keep_an_address_until_it_is_changed(
    app, servers, dead_url, tmp_path
):
    (a, b, default), page = servers, app.page
    (file := tmp_path / "s.toml").write_text(
        'tasks = "game24"\nmethods = "cot"\nmodels = "openai:small"\nseeds = 3\nbudget.calls = 1'
    )
    searchlens.sweep(file, workers=1, base_url=a.url, api_key=a.key)
    page.goto(f"{app.url}/experiments")
    expect(page.locator(".headline")).to_contain_text("1 of 3 runs")
    app.press("Resume…")
    expect(page.get_by_label("Base URL", exact=True)).to_have_value(a.url)
    app.fill("API key", a.key)
    app.fill("Budget of calls", "3")
    app.press("Start")
    expect(page.locator(".headline")).to_contain_text("3 of 3 runs")
    assert len(a.requests) == 3

    b.reply = lambda prompt: "Answer: []"
    asked = {"methods": "sb-text", "tasks": "traffic", "settings": {"difficulty": "0"}}
    with pytest.raises(searchlens.ModelFailure):
        searchlens.scoreboard(1, model="openai:small", base_url=dead_url, retries=0, **asked)
    page.goto(f"{app.url}/searchbench?view=scores")
    for label, option in [("Methods", "0-shot text"), ("Types", "Traffic")]:
        app.choose(label, option)
        page.keyboard.press("Escape")
    page.get_by_text("Real", exact=True).click()
    expect(page.get_by_label("Base URL", exact=True)).to_have_value(dead_url)
    for label, text in [("Base URL", b.url), ("API key", b.key), ("Model name", "small")]:
        app.fill(label, text)
    app.press("Run all")
    expect(page.locator(".scores")).to_contain_text("sb-text")
    assert len(b.requests) == 2 and len(searchlens.runs()) == 5
    assert keys_seen(servers) == [{a.key}, {b.key}, set()] and not default.requests


def test_a_connection_is_tested_saved_chosen_and_forgotten(app, servers, db):
    (a, _, default), page = servers, app.page
    a.reply = lambda prompt: "OK"
    app.open()
    page.get_by_text("Real", exact=True).click()
    for label, text in [("Base URL", a.url), ("API key", "a-wrong-key"), ("Model name", "small")]:
        app.fill(label, text)
    app.settle()
    app.press("Test connection")
    expect(page.locator(".banner")).to_contain_text("HTTP 401")
    app.settle()
    app.fill("API key", a.key)
    app.settle()
    app.press("Test connection")
    expect(page.locator(".banner")).to_contain_text("The model replied in")
    app.settle()
    expect(page.get_by_label("API key", exact=True)).to_have_value("")
    assert [request["model"] for request in a.requests] == ["small"] * 2 and not default.requests

    app.press("Save")
    app.fill("Connection name", "Our *lab*")
    app.press("Save connection")
    expect(page.get_by_text("Forget Our *lab*")).to_be_visible()
    saved = json.loads(db.with_name("runs.db.connections.json").read_text())
    assert saved == {"Our *lab*": {"base_url": a.url, "model": "small"}}

    app.open()
    page.get_by_text("Real", exact=True).click()
    app.choose("Saved connection", "Our *lab*")
    expect(page.get_by_label("Model name")).to_have_value("small")
    app.settle()
    expect(page.get_by_label("Base URL", exact=True)).to_have_value(a.url)
    app.press("Save")
    app.press("Forget Our *lab*")
    expect(page.get_by_role("combobox", name="Saved connection")).to_have_count(0)


def test_the_branch_dialog_stays_open_while_a_connection_is_tested(app, servers):
    servers[2].reply = lambda prompt: "OK"
    app.open()
    app.button("Branch here…").click()
    app.dialog.get_by_text("Model", exact=True).click()
    app.dialog.get_by_text("Real", exact=True).click()
    app.fill("Model name", "small")
    app.settle()
    app.press("Test connection")
    expect(app.dialog.locator(".banner")).to_contain_text("The model replied in")


def test_a_system_prompt_and_parameters_reach_the_server(app, servers):
    default, page = servers[2], app.page
    default.answer = lambda prompt, body: "sure"
    app.open()
    page.get_by_text("Real", exact=True).click()
    app.fill("Model name", "small")
    app.settle()
    app.press("Settings")
    limit = page.get_by_label("Max reply tokens", exact=True)
    expect(limit).to_have_attribute("placeholder", "no limit")
    app.fill("System prompt", "Be brief.\nBe right.")
    app.fill("Request params", '{"top_p": 0.9}')
    app.settle()
    page.keyboard.press("Escape")
    app.press("Run")
    wait_until(lambda: default.requests)
    sent = default.requests[0]
    assert (sent["messages"][0]["content"], sent["top_p"]) == ("Be brief.\nBe right.", 0.9)


def test_a_sweep_resumes_at_a_saved_connection(app, servers, tmp_path):
    a, b, _ = servers
    (file := tmp_path / "s.toml").write_text(
        'tasks = "game24"\nmethods = "cot"\nmodels = "openai:small"\nseeds = 2\nbudget.calls = 1'
    )
    searchlens.sweep(file, workers=1, base_url=a.url, api_key=a.key)
    save_connection(open_database(), "Second", b.url, "small")
    app.page.goto(f"{app.url}/experiments")
    app.press("Resume…")
    app.choose("Saved connection", "Second")
    app.settle()
    app.fill("API key", b.key)
    app.fill("Budget of calls", "2")
    app.press("Start")
    expect(app.page.locator(".headline")).to_contain_text("2 of 2 runs")
    assert keys_seen(servers) == [{a.key}, {b.key}, set()]
