import pytest
from playwright.sync_api import expect

import searchlens
from searchlens.location import close_databases, open_database
from storage.listing import listed_trash
from tests.searchlens.viewing.test_run_groups import SWEEP
from tests.storage.test_read_only import without_privileges
from tests.support import wait_until

pytestmark = pytest.mark.browser


def test_filter_rename_annotate_delete_and_open_the_orphan(app):
    page = app.page
    parent = searchlens.run("game24", method="tot-bfs", name="lecture one")
    child = searchlens.branch(parent, 2, prune=1)
    page.goto(f"{app.url}/runs")
    search = page.get_by_role("textbox", name="Search")
    search.fill("LECTURE")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 2 runs")).to_be_visible()
    expect(page.get_by_label("Name", exact=True)).to_have_value("lecture one")

    page.get_by_label("Name", exact=True).fill("lecture two")
    page.get_by_role("textbox", name="Notes").fill("shows a tie")
    app.press("Save")
    wait_until(
        lambda: (
            (parent.summary()["name"], parent.summary()["notes"]) == ("lecture two", "shows a tie")
        )
    )

    app.press("Delete…")
    app.press("Delete this run")
    expect(page.get_by_text("No run matches.")).to_be_visible()
    search.fill("")
    page.keyboard.press("Enter")
    app.press("Open")
    expect(app.position).to_contain_text(f"of {child.summary()['steps']}")
    page.keyboard.press("Home")
    expect(app.sentence).to_contain_text("Start at")
    assert app.link()["run"] == child.id


def click_row(page, row):
    page.locator(".runs tbody tr").nth(row).click()


def left():
    return [run.id for run in searchlens.runs()]


def test_the_clicked_run_is_named_deleted_and_brought_back(app):
    page = app.page
    first, second, third = (
        searchlens.run("game24", "2 5 7 9", method="io", name=name).id for name in "ABC"
    )
    page.goto(f"{app.url}/runs")
    expect(page.get_by_text(f"Run {third}")).to_be_visible()
    for row, run in [(2, first), (0, third), (1, second)]:
        click_row(page, row)
        expect(page.get_by_text(f"Run {run}")).to_be_visible()
    newer = searchlens.run("game24", method="io").id
    app.press("Save")
    expect(page.get_by_text("4 of 4 runs")).to_be_visible()
    app.settle()
    app.press("Delete…")
    expect(page.locator(".named-runs")).to_have_text(f"{second} B · io · game24 · 2 5 7 9")
    app.press("Delete this run")
    expect(page.get_by_role("alert")).to_contain_text(f"Moved to the trash: run {second}")
    assert left() == [first, third, newer]
    app.press("Undo")
    expect(page.get_by_role("alert")).to_contain_text(f"Restored run {second}")
    app.settle()
    expect(page.get_by_label("Name", exact=True)).to_have_value("B")
    assert left() == [first, second, third, newer]


def test_delete_all_takes_only_what_matches_and_the_trash_outlasts_a_reload(app):
    page = app.page
    texts = ["2 2 5 9", "2 5 9 12", "2 2 5 9"]
    first, other, last = (searchlens.run("game24", text, method="io").id for text in texts)
    page.goto(f"{app.url}/runs")
    page.get_by_role("textbox", name="Search").fill("2 2 5 9")
    page.keyboard.press("Enter")
    expect(page.get_by_text("2 of 3 runs")).to_be_visible()
    app.press("Delete…")
    expect(page.locator(".named-runs").last.locator("code")).to_have_text([last, first])
    app.press("Delete all 2 that match the filter")
    expect(page.get_by_text("Moved to the trash: 2 runs.")).to_be_visible()
    assert left() == [other]

    page.reload()
    page.get_by_text("Trash (2)").click()
    expect(page.get_by_text("2 of 2 runs in the trash")).to_be_visible()
    app.press("Restore")
    expect(page.get_by_text("1 of 1 run in the trash")).to_be_visible()
    app.press("Empty the trash…")
    app.press("Delete 1 run permanently")
    expect(page.get_by_text("2 of 2 runs.")).to_be_visible()
    assert left() == [other, last] and listed_trash(open_database()) == []


def test_an_experiment_is_one_row_that_unfolds_and_is_deleted_whole(app, tmp_path):
    page, own = app.page, searchlens.run("game24", method="io").id
    (file := tmp_path / "pair.toml").write_text(SWEEP)
    searchlens.sweep(file)
    page.goto(f"{app.url}/runs")
    expect(rows := page.locator(".runs tbody tr")).to_have_count(2)
    rows.get_by_role("button", name="Pair experiment · 2 runs").press("Enter")
    expect(rows).to_have_count(4)
    page.get_by_role("button", name="Started").click()
    expect(rows.first).to_contain_text(own)
    app.press("Delete…")
    app.press("Delete these 2 runs")
    expect(rows).to_have_count(1)
    assert left() == [own]


def test_a_read_only_database_is_browsed_and_refuses_a_new_run(app, db):
    page, run = app.page, searchlens.run("game24", "2 5 7 9", method="tot-bfs")
    app.stop()
    close_databases()
    db.chmod(0o444)
    app.start(*without_privileges())
    page.goto(f"{app.url}/runs")
    expect(page.get_by_text("The database is read-only.")).to_be_visible()
    app.press("Open")
    expect(app.position).to_contain_text(f"of {run.summary()['steps']}")
    app.press("Run")
    expect(page.get_by_role("alert")).to_contain_text("Copy it to a folder of your own")
