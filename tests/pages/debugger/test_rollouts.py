import json

import pytest
from playwright.sync_api import expect

import searchlens
from tests.chains import SLIP, asked_of, chain, imported, solver
from tests.searchlens.debugging.test_thinking import THINKING, thought

pytestmark = pytest.mark.browser


def lost_experiment(server, tmp_path):
    problems = [{"id": f"p{n}", "question": f"Buns left, day {n}?", "answer": "12"} for n in (1, 2)]
    (path := tmp_path / "buns.jsonl").write_text("\n".join(map(json.dumps, problems)))
    server.answer = lambda prompt, body: "\n\n".join([*chain()["steps"][:-1], "Answer: 7"])
    searchlens.evaluate(path, ["cot"], **asked_of(server))
    server.answer = solver()


def test_four_clicks_lead_from_the_grid_to_the_step_and_a_run_that_succeeds(app, server, tmp_path):
    lost_experiment(server, tmp_path)
    page = app.page
    page.goto(f"{app.url}/experiments")
    page.locator(".problems .answer").first.click()
    app.button("Diagnose").click()
    expect(page.locator(".cost")).to_contain_text("It will stop at the limit of 3,000 calls")
    assert len(server.requests) == 2
    app.press("Run rollouts")
    expect(page.locator(".claim")).to_contain_text("Lost at reasoning step 4policyby rollouts")
    expect(page.locator(".st-key-chart-success .errorbar").first).to_be_attached()
    expect(page.locator(".st-key-way-failing li").first).to_contain_text(SLIP)
    expect(page.locator(".st-key-way-succeeding li").last).to_contain_text("Answer: 12")
    app.press("Open the succeeding run")
    expect(app.status).to_contain_text("solved")

    # The other lost problem, from the experiment's own view.
    page.goto(f"{app.url}/experiments?view=causes")
    app.press("Diagnose 2 by rollouts…")
    app.press("Start")
    expect(page.get_by_text("A step is found in 2 of 2 lost runs.")).to_be_visible()
    expect(page.locator(".cause-legend")).to_have_text("policy 2")
    expect(page.locator(".st-key-chart-steps-lost .bars .point")).to_have_count(1)


def test_false_words_are_marked_and_a_thought_can_be_edited(app, server, tmp_path):
    run = imported(tmp_path, chain(steps=["<img src=x onerror=alert(1)> so 2 * 6 = 7 are left."]))
    page = app.page
    app.open(f"debugger?run={run.id}")
    expect(page.locator(".flagged mark")).to_have_text("2 * 6 = 7")
    expect(page.locator(".flagged")).to_contain_text("<img src=x")

    server.answer = lambda prompt, body: thought(THINKING, "Answer: 7")
    run = searchlens.run("question", "Buns left? #### 12", method="cot", **asked_of(server))
    app.open(f"explorer?run={run.id}&step=1&node=0")
    page.get_by_role("tab", name="Prompts").click()
    app.button("Show the thinking as a tree").click()
    expect(page.locator(".sl-inferred")).to_have_text("inferred tree")
    app.click_node(4)
    app.button("Edit step…").click()
    app.fill("Thought 4", "Next, four are sold.")
    server.answer = lambda prompt, body: thought("Then 16 - 4 = 12.", "Answer: 12")
    app.press("Continue from here")
    expect(app.status).to_contain_text("solved")
    assert server.requests[-1]["messages"][-1]["content"].endswith("four are sold.\n\n")
