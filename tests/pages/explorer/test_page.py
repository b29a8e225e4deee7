import re

import pytest
from playwright.sync_api import expect

import searchlens
from tests.stand_in import error, play_game24
from tests.support import steps_of, tree_of, wait_until

pytestmark = pytest.mark.browser


def test_a_long_run_explains_any_step_and_its_overview_drills_down(app):
    run = searchlens.run("cube", "R U F R U F2 R2 U F", method="bfs", model="exact", max_steps=2600)
    steps, page = steps_of(run), app.page
    app.open(f"explorer?run={run.id}&step=1234")
    expect(app.sentence).to_have_text(steps[1234].why.sentence)
    page.keyboard.press("End")
    expect(app.sentence).to_have_text(steps[2600].why.sentence)
    page.keyboard.press("o")
    overview = page.locator(".sl-overview")
    expect(overview).to_contain_text(f"{run.summary()['nodes']:,} nodes in all")
    overview.click(position={"x": overview.bounding_box()["width"] * 0.25, "y": 45})
    expect(overview).to_contain_text(f"from “{tree_of(run)['1']['action']}” on")
    expect(page.locator(".sl-node-title")).to_contain_text("node 1 ")
    overview.click(position={"x": 20, "y": 100})
    expect(overview).to_contain_text("from “start” on")


def test_play_pause_click_branch_reload_and_replay_after_a_restart(app):
    page = app.page
    app.open()
    expect(page.locator(".sl-header")).to_contain_text(
        "4 9 10 13Tree of Thoughts (BFS)SIMULATED 85%"
    )
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")
    [run] = searchlens.runs()

    page.get_by_label("Speed").select_option("0.5")
    app.button("Play").click()
    expect(app.position).to_contain_text(re.compile("step [4-7] of"))
    app.button("Pause").click()
    expect(app.status).to_have_text("paused")
    paused = run.summary()
    page.wait_for_timeout(2500)
    assert run.summary() == paused
    assert paused["status"] == "paused"

    app.click_node(2)
    expect(page.locator(".sl-node-title")).to_contain_text(tree_of(run)["2"]["state"])
    expect(page.locator(".sl-drawing rect")).to_have_count(3)
    expect(page.locator(".sl-chart-line")).to_have_count(1)
    page.get_by_role("tab", name="Prompts").click()
    expect(page.locator(".sl-call").first).to_contain_text("policy")

    app.button("Branch here…").click()
    app.dialog.get_by_label("New value").fill("-7")
    app.dialog.get_by_label("New value").press("Enter")
    app.press("Create branch")
    expect(page.locator(".sl-header")).to_contain_text("= -7")
    branch = searchlens.runs()[1]
    wait_until(lambda: app.link() == {"run": branch.id, "node": "2"})
    page.reload()
    expect(app.status).to_have_text("● live")
    page.get_by_label("Speed").select_option("2000")
    expect(app.sentence).to_contain_text(re.compile("Solved|No solution|grader"))
    assert (tree_of(branch)["2"]["value"], tree_of(branch)["2"]["status"]) == (-7, "pruned")
    assert run.summary() == paused

    app.stop()
    app.start()
    app.open(f"?run={branch.id}&step=3&node=2")
    expect(app.position).to_contain_text("step 3 of")
    expect(page.locator(".sl-figures")).to_contain_text("-7")
    page.get_by_label("Speed").select_option("20")
    app.button("Play").click()
    expect(app.button("Replay")).to_be_visible()
    app.press("main")
    expect(app.position).to_have_text(f"step {paused['steps']} of {paused['steps']} so far")
    app.button("First step").click()
    app.button("Play").click()
    expect(app.status).to_have_text("✓ solved")


def test_a_deep_link_keys_and_the_page_link(app):
    run, page = searchlens.run("grid", method="astar", model="exact"), app.page
    app.open(f"?run={run.id}&step=5&node=2")
    expect(app.sentence).to_contain_text("f = g + h = 1 + 6 = 7")
    expect(page.locator(".sl-line[aria-current]")).to_have_text("node ← frontier.pop()")
    expect(page.locator(".sl-map")).to_be_visible()
    for key, step in [
        ("ArrowRight", 6),
        ("Shift+ArrowRight", 9),
        ("ArrowLeft", 8),
        ("Shift+ArrowLeft", 6),
        ("Home", 0),
    ]:
        page.keyboard.press(key)
        expect(app.position).to_contain_text(f"step {step} of")
    page.locator(".sl-scrubber input").fill("4")
    page.keyboard.press("3")
    rows = page.locator(".sl-tab:visible tbody tr")
    expect(rows).to_have_count(3)
    rows.last.click()
    wait_until(lambda: app.link() == {"run": run.id, "step": "4", "node": "3"})
    page.reload()
    expect(page.locator(".sl-node-title")).to_contain_text("node 3")
    expect(app.position).to_contain_text("step 4 of")


def test_stepping_a_live_run_sends_only_that_steps_calls(app, served, server):
    run = served(pause_at=0)
    app.open(f"?run={run.id}")
    for key, step, calls in [
        ("ArrowRight", 1, 1),
        ("Shift+ArrowRight", 3, 5),
        ("ArrowRight", 4, 7),
    ]:
        app.page.keyboard.press(key)
        expect(app.position).to_have_text(f"step {step} of {step} so far")
        expect(app.status).to_have_text("paused")
        assert len(server.requests) == calls


def test_a_banner_resets_neither_zoom_nor_selection_nor_tab(app):
    page = app.page
    app.open()
    app.click_node(2)
    page.get_by_role("tab", name="Frontier").click()
    page.locator(".sl-canvas").hover()
    page.mouse.wheel(0, -300)
    zoom = wait_until(lambda: (now := app.player("tree.zoom")) > 1 and now)
    top = page.locator(".sl-player").bounding_box()["y"]

    page.get_by_label("Input", exact=True).fill("1 2 3 4 5")
    app.press("Run")
    expect(page.locator(".banner")).to_contain_text("four numbers, but got 5")
    page.wait_for_timeout(800)
    assert page.locator(".sl-player").bounding_box()["y"] > top
    assert (app.player("tree.zoom"), app.player("selected")) == (zoom, 2)
    expect(page.get_by_role("tab", name="Frontier")).to_have_attribute("aria-selected", "true")

    app.button("Step forward").click()
    expect(app.position).to_contain_text("step 4 of")
    assert (app.player("tree.zoom"), app.player("selected")) == (zoom, 2)


def test_a_wrong_key_is_explained_and_the_run_resumes_with_the_right_one(app, server, db):
    page, key = app.page, "k3y-0123456789abcdef"

    def answer(prompt, body):
        right = server.requests[-1]["key"] == f"Bearer {key}"
        return play_game24(prompt) if right else error(401, "![x](/x.png) <b>no</b>")

    server.answer = answer
    app.open()
    page.get_by_label("Speed").select_option("2000")
    page.get_by_text("Real", exact=True).click()
    page.get_by_label("Base URL", exact=True).fill(server.url)
    page.get_by_label("API key", exact=True).fill("wrong-key")
    page.get_by_label("Model name", exact=True).fill("small")
    app.press("Run")
    expect(page.locator(".banner")).to_contain_text(
        "refused the API key (HTTP 401: ![x](/x.png) <b>no</b>)"
    )
    app.press("Resume…")
    page.get_by_test_id("stPopoverBody").get_by_label("API key", exact=True).fill(key)
    page.keyboard.press("Tab")
    app.press("Resume")
    expect(app.status).to_have_text("✗ failed")
    expect(page.locator(".banner")).to_have_count(0)
    assert not any(
        key.encode() in file.read_bytes() for file in db.parent.glob("runs.db*") if file.is_file()
    )


def test_an_edited_reply_stays_text_and_odd_values_draw(app):
    page, markup = app.page, '<img src=x onerror="throw 1"></script> **≈ × 二十四**'
    run = searchlens.branch(
        searchlens.run("game24", method="tot-bfs"), 1, values={1: "inf", 2: "nan"}, name=markup
    )
    app.open(f"?run={run.id}&step=3&node=2")
    expect(page.locator(".sl-figures")).to_contain_text("NaN")
    expect(page.locator(".sl-numbers")).to_contain_text("∞")
    expect(page.locator(".st-key-family")).to_contain_text(markup)
    page.keyboard.press("2")
    page.get_by_role("button", name="Edit…").nth(1).click()
    app.dialog.get_by_role("textbox", name="Reply").fill(markup)
    app.dialog.get_by_role("textbox", name="Reply").blur()
    app.press("Create branch")
    edited = page.locator(".sl-call").filter(has_text="edited in a branch")
    expect(edited.locator(".sl-reply")).to_have_text(markup)
    expect(edited).to_contain_text("unparsed")


def test_another_task_and_a_changed_setting_from_the_forms(app):
    page = app.page
    app.open("?run=gone1234")
    expect(page.locator(".banner")).to_contain_text("There is no run 'gone1234'")
    page.get_by_label("Speed").select_option("2000")
    app.choose("Task", "2×2 cube")
    app.choose("Method", "A*")
    expect(page.get_by_text("Accuracy")).to_have_count(0)
    app.press("Run")
    expect(app.status).to_have_text("✓ solved")
    expect(page.locator(".sl-header")).to_contain_text("exact: no model")
    page.keyboard.press("Home")
    page.keyboard.press("b")
    app.dialog.get_by_text("Settings", exact=True).click()
    app.dialog.get_by_label("Weight", exact=True).fill("3")
    app.dialog.get_by_label("Weight", exact=True).press("Enter")
    app.press("Create branch")
    expect(page.locator(".st-key-family")).to_contain_text("step 0: weight = 3.0")
    app.choose("Method", "RAP")
    expect(page.get_by_text("Accuracy")).to_be_visible()
    app.press("Run")
    expect(page.locator(".sl-header")).to_contain_text("RAPSIMULATED 85%")


def test_other_sites_can_neither_read_nor_command(app):
    run = searchlens.run("game24", method="tot-bfs", pause_at=0)
    address, request = f"{app.url}/searchlens/runs/{run.id}", app.page.request
    assert request.get(address).status == 200
    assert request.get(address, headers={"Host": "rebound.example"}).status == 403
    assert (
        request.post(f"{address}/command", data="{}", headers={"Content-Type": "text/plain"}).status
        == 400
    )
    assert run.summary()["steps"] == 0


def test_streamlit_run_serves_a_deep_link_on_loopback(app):
    run = searchlens.run("cube", method="lats")
    app.stop()
    app.start_with_streamlit()
    assert app.url.startswith("http://127.0.0.1:")
    app.open(f"?run={run.id}&step=2")
    expect(app.position).to_contain_text("step 2 of")
    expect(app.page.locator(".sl-drawing rect")).to_have_count(24)


def test_the_header_and_the_note_beside_it_count_the_same_calls(app):
    run = searchlens.run("game24", "1 1 1 2", method="rap", model="sim:0.7")
    assert "transition" in set(run.calls().role)
    app.open(f"?run={run.id}")
    calls = f"{run.summary()['calls']} calls"
    expect(app.page.locator(".sl-totals")).to_contain_text(calls)
    expect(app.page.get_by_text(f"{calls} did not produce a right answer")).to_be_visible()
