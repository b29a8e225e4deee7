"""A recorded program in the app."""

import pytest
from playwright.sync_api import expect

import searchlens
from tests.searchlens.recording.programs import (
    GREEDY,
    greedy_model,
    in_background,
    program,
    the_run,
)

pytestmark = pytest.mark.browser


def test_a_program_is_paused_a_reply_is_edited_and_the_branch_is_seen(app, server, tmp_path):
    page, gate = app.page, tmp_path / "gate"
    server.answer = greedy_model
    waiting = f"    while state != '1' and not os.path.exists({str(gate)!r}): time.sleep(0.02)\n"
    source = GREEDY.replace("    lines =", waiting + "    lines =")
    command = program(tmp_path, f"print('<b>begun</b>')\n{source}")
    words = ["record", "--base-url", server.url, "--expect", "24", "--", *command]
    with in_background(*words) as recorder:
        try:
            run = the_run(steps=3)
            app.open(f"explorer?run={run.id}")
            expect(page.locator(".sl-inferred")).to_be_visible()
            expect(page.locator("pre.output")).to_have_text("<b>begun</b>")
            expect(page.get_by_role("combobox", name="Task")).to_have_count(0)
            page.keyboard.press("Space")
            expect(app.status).to_have_text("paused")
            gate.touch()
            page.keyboard.press("ArrowRight")
            expect(app.position).to_contain_text("step 4")
            expect(app.status).to_have_text("paused")
            assert len(server.requests) == 4

            page.get_by_role("tab", name="Timeline").click()
            page.get_by_title("Go to this call").nth(3).click()
            app.button("Edit…").click()
            expect(app.dialog).to_contain_text("program.py")
            app.fill("Reply", "3 * 4 = 12")
            app.settle()
            assert len(searchlens.runs()) == 1
            app.press("Run it as a branch")
            expect(app.status).to_have_text("✓ solved")
            expect(page.locator("pre.output")).to_contain_text("Reached 24")
            assert len(server.requests) == 8

            app.press("Verify…")
            app.press("Replay it against the recording")
            expect(page.get_by_role("alert").filter(has_text="Identical")).to_be_visible()
            page.keyboard.press("Escape")

            app.open(f"explorer?run={run.id}")
            app.press("End the program")
            assert recorder.wait(30) == 0
        finally:
            recorder.kill()
    app.press("Resume…")
    app.press("Run it again")
    expect(app.status).to_have_text("✗ failed")
    assert len(server.requests) == 13


def test_a_groups_role_is_corrected(app, server, tmp_path):
    page = app.page
    server.answer = greedy_model
    run = searchlens.record(program(tmp_path, GREEDY), base_url=server.url)
    app.open(f"explorer?run={run.id}")
    app.click_node(1)
    expect(page.locator(".sl-fields")).to_have_text("verdicts3")
    app.press("Correct the tree…")
    app.choose("Role of group 2", "Not part of the tree")
    app.press("Infer the tree again")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [group["role"] for group in searchlens.roles(run)] == ["lines", "ignored"]
