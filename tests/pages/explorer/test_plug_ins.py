"""Methods built from the kit can be paused, branched and drawn like the built-in ones."""

import pytest
from playwright.sync_api import expect

import searchlens
from engine.registry import PLUGGED_IN
from tests.support import ROOT, steps_of, tree_of

pytestmark = pytest.mark.browser


@pytest.fixture
def paused(app, monkeypatch):
    """Opens a plug-in's run before its first step, and takes it to a step in the app."""
    for kind in PLUGGED_IN:
        monkeypatch.setitem(PLUGGED_IN, kind, [])

    def open_at(step, plugin, task, method):
        app.stop()
        monkeypatch.setenv("SEARCHLENS_PLUGINS", str(ROOT / plugin))
        app.start()
        searchlens.load_plugin(ROOT / plugin)
        run = searchlens.run(task, method=method, pause_at=0)
        app.open(f"?run={run.id}")
        for at in range(1, step + 1):
            app.button("Step forward").click()
            expect(app.position).to_have_text(f"step {at} of {at} so far")
            expect(app.status).to_have_text("paused")
        return run

    return open_at


def branch_with_value(app, value):
    """Gives the selected node this value, and plays the branch to its end."""
    app.button("Branch here…").click()
    app.dialog.get_by_label("New value").fill(value)
    app.dialog.get_by_label("New value").press("Enter")
    app.press("Create branch")
    expect(app.page.locator(".sl-header")).to_contain_text(f"= {value}")
    app.page.get_by_label("Speed").select_option("2000")
    expect(app.button("Replay")).to_be_visible()
    return searchlens.runs()[-1]


def test_a_particle_filter_shows_its_weights_and_branches(app, paused):
    run = paused(3, "examples/particle_filter.py", "game24", "my-particles")
    [drawn] = steps_of(run)[3].change.events
    node, figures = drawn.nodes[0], app.page.locator(".sl-figures")
    legend = app.page.locator(".sl-legend")
    expect(legend).to_contain_text("particles · weight")
    expect(legend).not_to_contain_text("also made from")
    app.click_node(node)
    expect(figures).to_contain_text(f"weight{drawn.weights[0]:.0%}particles{drawn.copies[0]}")
    app.button("Step back").click()
    expect(figures).not_to_contain_text("weight")

    branch = branch_with_value(app, "0")
    again = next(step.change.events[0] for step in steps_of(branch) if step.change.events)
    assert again.copies[again.nodes.index(node)] == 0
    expect(figures).to_contain_text("weight0%")
    assert run.summary()["steps"] == 3


def test_a_merge_shows_its_sources_and_branches(app, paused):
    run = paused(5, "examples/merge_thoughts.py", "my-sorting", "my-merge")
    merged = next(node for node in tree_of(run).values() if node["sources"])
    [source] = merged["sources"]
    expect(app.page.locator(".sl-legend")).to_contain_text("also made from")
    app.click_node(merged["id"])
    assert [source, merged["id"]] in app.player("tree.edges")
    made_from = app.page.get_by_role("group", name="Made from").get_by_role("button")
    expect(made_from).to_have_text(
        [tree_of(run)[id]["action"] for id in (merged["parent"], source)]
    )
    made_from.last.click()
    expect(app.page.locator(".sl-node-title")).to_contain_text(f"node {source} ")
    app.button("Step back").click()
    expect(app.position).to_contain_text("step 4 of")
    assert source not in [start for start, _ in app.player("tree.edges")]

    app.button("Step back").click()
    expect(app.position).to_contain_text("step 3 of")
    other = next(node for node in tree_of(branch_with_value(app, "-1")).values() if node["sources"])
    assert other["sources"] != [source]
    assert [*other["sources"], other["id"]] in app.player("tree.edges")


def test_a_nested_search_hangs_from_its_node_and_has_its_own_frontier(app, paused):
    run, page = paused(3, "tests/viz/nested_plugin.py", "game24", "my-look-ahead"), app.page
    root = next(node for node in tree_of(run).values() if node["sources"])
    inner = [node for node in tree_of(run).values() if node["parent"] == root["id"]]
    expect(page.locator(".sl-legend")).to_contain_text("nested search")
    app.click_node(root["id"])
    assert [*root["sources"], root["id"]] in app.player("tree.edges")
    expect(page.locator(".sl-path button")).to_have_count(3)
    page.get_by_role("tab", name="Frontier").click()
    expect(page.locator(".sl-tab:visible")).to_contain_text(
        f"{len(inner)} open nodes in the nested search (Tree of Thoughts (BFS))"
    )
    page.keyboard.press("o")
    expect(page.locator(".sl-overview")).to_contain_text(
        f"{len(tree_of(run))} nodes in all, 4 levels"
    )
    page.keyboard.press("o")
    page.get_by_role("tab", name="Node").click()

    app.click_node(inner[0]["id"])
    tree = tree_of(branch_with_value(app, "77"))
    assert tree[inner[0]["id"]]["value"] == 77
    answer = next(node for node in tree.values() if node["status"] == "answered")
    app.click_node(answer["id"])
    expect(page.locator(".sl-node-title")).to_contain_text("the nested search’s answer")
    page.get_by_role("group", name="Began from").get_by_role("button").click()
    expect(page.locator(".sl-path button")).to_have_count(2)
