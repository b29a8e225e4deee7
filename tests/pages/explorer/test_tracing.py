import threading
import time

import pytest
from playwright.sync_api import expect

import searchlens
from tests.support import wait_until

pytestmark = pytest.mark.browser


def test_pause_holds_a_traced_program_and_step_and_play_let_it_go_on(app):
    made, enough = [], threading.Event()

    def program():
        with searchlens.trace(pause_at=0) as t:
            made.append(t.node("root"))
            while not enough.wait(0.05):
                made.append(t.node(f"state {len(made)}", made[-1]))

    threading.Thread(target=program, daemon=True).start()
    [run] = wait_until(searchlens.runs)
    try:
        app.open(f"?run={run.id}")
        app.button("Play").click()
        expect(app.sentence).to_contain_text("led to")
        app.button("Pause").click()
        wait_until(lambda: run.summary()["status"] == "paused")
        held = run.summary()["steps"]
        time.sleep(0.4)
        assert len(made) <= held + 1
        expect(app.position).to_contain_text(f"of {held}")
        app.page.keyboard.press("End")
        app.page.keyboard.press("ArrowRight")
        expect(app.position).to_contain_text(f"{held + 1} of {held + 1}")
        expect(app.sentence).to_contain_text(f"led to “state {held + 1}”")
    finally:
        enough.set()
    app.button("Play").click()
    expect(app.sentence).to_contain_text("The search ended")
