import re
from xml.etree import ElementTree

import pytest

import searchlens
from engine.record.replay import fold
from engine.record.steps import Change, Patch
from engine.registry import PLUGGED_IN
from tests.support import ROOT, steps_of, tree_of
from viz.svg.layout import lay_out
from viz.svg.sketch import sketch


@pytest.fixture
def drawn(tmp_path, monkeypatch):
    for kind in PLUGGED_IN:
        monkeypatch.setitem(PLUGGED_IN, kind, [])

    def draw(plugin, task, method):
        searchlens.load_plugin(ROOT / plugin)
        run = searchlens.run(task, method=method)
        svg = ElementTree.parse(searchlens.export(run, tmp_path / "t.svg")).getroot()
        return run, svg, searchlens.export(run, tmp_path / "t.dot").read_text("utf-8")

    return draw


def test_each_leaf_has_a_row_and_a_parent_is_between_its_children():
    children = {"a": "bc", "b": "de"}
    places = lay_out("a", lambda name: children.get(name, ""))
    assert places == {"a": (0, 1.25), "b": (1, 0.5), "d": (2, 0), "e": (2, 1), "c": (1, 2)}


def test_a_sketch_joins_a_nested_search_to_its_node():
    tree = fold([Change("", patches=[Patch(0), Patch(1, parent=0), Patch(2, sources=[1])])])
    assert ElementTree.fromstring(sketch(tree, "A tree"))[0].get("d").count("L") == 2


def test_each_other_source_has_a_dashed_edge(drawn):
    run, svg, dot = drawn("examples/merge_thoughts.py", "my-sorting", "my-merge")
    links = [(source, id) for id, node in tree_of(run).items() for source in node["sources"]]
    assert len(svg.findall(".//*[@stroke-dasharray]")) == len(links) == 3
    assert re.findall(r"n(\d+) -> n(\d+) .*dashed", dot) == links


def test_a_resampled_node_shows_its_particles_and_weight(drawn):
    run, svg, dot = drawn("examples/particle_filter.py", "game24", "my-particles")
    [event] = steps_of(run)[3].change.events
    words = f"×{event.copies[0]} · {event.weights[0]:.0%}"
    assert words in svg.find(f".//*[@id='node-{event.nodes[0]}']").itertext()
    assert words in dot


def test_a_nested_searchs_frame_holds_its_nodes_and_no_others(drawn):
    run, svg, _ = drawn("tests/viz/nested_plugin.py", "game24", "my-look-ahead")
    tree, frames = tree_of(run), svg.findall("*[@fill-opacity]")
    roots = [id for id, node in tree.items() if node["sources"]]
    assert [*svg.itertext()].count("Tree of Thoughts (BFS)") == len(roots) == 2
    for root, frame in zip(roots, frames, strict=True):
        left, top, width, height = (float(frame.get(k)) for k in ("x", "y", "width", "height"))
        members = {root}
        for id, node in tree.items():
            members |= {id} if node["parent"] in members else set()
        for mark in svg.findall("*[@id]"):
            x, y = float(mark[1].get("x")), float(mark[1].get("y"))
            inside = left < x < left + width and top < y < top + height
            assert inside == (mark.get("id").removeprefix("node-") in members)
