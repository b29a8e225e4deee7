import json
import re

import pytest
from playwright.sync_api import expect

import searchlens
from searchlens.config.recipes import read_recipe
from tests.support import ROOT

pytestmark = pytest.mark.browser


def test_the_catalogue_filters_explains_and_runs(app):
    page = app.page
    page.goto(f"{app.url}/catalogue?method=gdp-zero")
    expect(page.locator(".card cite")).to_contain_text("Goal-Oriented Dialogue")
    page.locator(".methods tbody tr").nth(1).click()
    expect(page.locator(".card h2")).to_contain_text("PathFinder")
    page.get_by_role("textbox", name="Search").fill("puct token")
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"1 of {len(searchlens.list_methods())} methods")).to_be_visible()
    expect(page.get_by_label("Pseudocode")).to_contain_text("planning_guided_decoding")
    app.choose("Task", "Grid (cannot)")
    expect(page.locator(".banner")).to_contain_text("PG-TD needs a program to write")
    app.choose("Task", "Code generation")
    expect(page.locator(".banner")).to_have_count(0)
    app.press("Run")
    expect(page.locator(".sl-header")).to_contain_text("count_risesPG-TDSIMULATED")
    expect(page.locator(".sl-drawing")).to_contain_text("def count_rises")
    page.go_back()
    expect(page.locator(".card h2")).to_contain_text("PG-TD")


def test_swap_a_part_edit_a_prompt_save_run_and_come_back(app, tmp_path):
    page = app.page
    page.goto(f"{app.url}/workbench?method=lats&task=game24")
    app.choose("Policy", "reasoning")
    expect(page.get_by_text("Was naive")).to_be_visible()
    template = page.get_by_role("textbox", name="Template")
    expect(page.locator(".preview")).to_contain_text("Reason briefly")
    template.fill("$nothing")
    template.press("Control+Enter")
    expect(page.locator(".banner")).to_contain_text("has no $nothing")
    template.fill("<b>Be bold.</b> $situation")
    template.press("Control+Enter")
    expect(page.locator(".preview")).to_have_text("<b>Be bold.</b> Now: 4 9 10 13")
    template.fill("<b>Be bold.</b> $situation ")
    template.press_sequentially("Go.")
    app.press("Save TOML")
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("$situation Go.")
    with page.expect_download() as download:
        app.press("Download")
    page.keyboard.press("Escape")
    download.value.save_as(saved := tmp_path / "saved.toml")
    recipe = read_recipe(saved.read_text(), saved.name)
    assert (recipe.settings, list(recipe.prompts)) == ({"policy": "reasoning"}, ["reasoned_move"])

    page.reload()
    expect(page.locator(".preview")).to_have_text("<b>Be bold.</b> Now: 4 9 10 13 Go.")
    expect(page.get_by_text("Was naive")).to_be_visible()

    app.press("Run")
    expect(page.locator(".sl-header")).to_contain_text("my-lats (from LATS)")
    page.get_by_label("Speed").select_option("2000")
    expect(app.status).to_contain_text("solved")
    from_file = searchlens.run("game24", method=saved).summary()
    assert searchlens.open_run(app.link()["run"]).summary()["digest"] == from_file["digest"]
    expect(page.get_by_role("combobox", name="Method")).to_have_value("my-lats (from LATS)")
    app.choose("Method", "LATS")
    app.press("Run")
    expect(page.locator(".sl-method")).to_have_text("LATS")
    expect(app.status).to_contain_text(re.compile("solved|failed"))
    plain = searchlens.run("game24", method="lats").summary()
    assert searchlens.open_run(app.link()["run"]).summary()["digest"] == plain["digest"]
    app.press("Methods")
    page.get_by_role("menuitem", name="Workbench").click()
    expect(page.locator(".preview")).to_have_text("<b>Be bold.</b> Now: 4 9 10 13 Go.")

    saved.write_text('based_on = "rap"\n[settings]\nloop = "closed"')
    app.press("Open")
    page.locator("input[type=file]").last.set_input_files(saved)
    expect(page.get_by_role("textbox", name="Name")).to_have_value("saved")
    page.get_by_role("tab", name="Pseudocode").click()
    expect(page.locator(".pseudocode")).to_contain_text("plan again")


def test_a_plug_in_and_an_uploaded_data_set_reach_the_explorer(app, tmp_path, monkeypatch):
    app.stop()
    monkeypatch.setenv("SEARCHLENS_PLUGINS", str(ROOT / "examples" / "jugs.py"))
    app.start()
    app.open()
    page = app.page
    app.choose("Task", "Water jugs")
    expect(page.get_by_role("textbox", name="Input")).to_have_value("3 5 4")
    app.press("Run")
    expect(page.locator(".sl-header")).to_contain_text("Water jugs · 3 5 4")

    records = [json.dumps({"question": f"What is {n} + 1?", "answer": n + 1}) for n in (1, 2)]
    (path := tmp_path / "sums.jsonl").write_text("\n".join(records))
    app.choose("Task", "Word problem")
    expect(page.get_by_role("textbox", name="Input")).to_contain_text("nursery")
    app.press("From a file")
    page.locator("input[type=file]").set_input_files(path)
    number = page.get_by_label("Problem, of 2")
    expect(number).to_have_value("1")
    page.keyboard.press("Escape")
    number.fill("2")
    number.press("Enter")
    expect(page.get_by_role("textbox", name="Input")).to_have_value(records[1])
    app.press("Run")
    expect(page.locator(".sl-header")).to_contain_text("What is 2 + 1?")
