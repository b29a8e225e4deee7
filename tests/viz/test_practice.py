"""The browser's marking, against answers worked out here from the recorded tree alone."""

import json
import math
import shutil
import subprocess
from itertools import combinations

import pytest

import searchlens
from engine.strict_json import dumps
from searchlens.location import open_database
from searchlens.viewing.player_data import setting
from storage.history import read_steps, read_tree
from storage.runs import find_run
from tests.support import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
MAP = ".....\nS.#.G\n....."


def questions_of(run):
    info = find_run(database := open_database(), run.id)
    given = {"steps": read_steps(database, run.id, 0, info.steps)} | setting(database, info)
    given["settings"] = run.summary()["settings"]
    command = ["node", "tests/viz/accepted.js"]
    printed = subprocess.check_output(command, input=dumps([given]), text=True, cwd=ROOT)
    return json.loads(printed)[0]


def tree_at(run, step):
    return list(read_tree(open_database(), run.id, step).values())


def lowest(nodes, key):
    return [[node["id"]] for node in nodes if math.isclose(key(node), min(map(key, nodes)))]


@pytest.mark.parametrize(
    ("method", "key"),
    [
        ("astar", lambda node: node["g"] + node["h"]),
        ("bfs", lambda node: node["depth"]),
        ("dfs", lambda node: -node["depth"]),
    ],
)
def test_the_next_node_is_any_of_the_best_on_the_frontier(method, key):
    run = searchlens.run("grid", MAP, method=method, model="exact", settings={"ties": "first"})
    questions = questions_of(run)
    for question in questions:
        frontier = [node for node in tree_at(run, question["step"] - 1) if node["status"] == "open"]
        assert question["accepted"] == lowest(frontier, key)
    assert any(len(question["accepted"]) > 1 for question in questions)


def test_a_cut_accepts_every_beam_that_is_worth_the_most():
    run = searchlens.run("game24", method="tot-bfs", settings={"width": 2, "breadth": 4})
    cuts = [question for question in questions_of(run) if question["kind"] == "prune"]
    for cut in cuts:
        values = {
            n["id"]: n["value"] for n in tree_at(run, cut["step"] - 1) if n["status"] == "open"
        }
        worth = {beam: sum(map(values.get, beam)) for beam in combinations(values, 2)}
        best = [set(beam) for beam in worth if math.isclose(worth[beam], max(worth.values()))]
        answers = best if len(values) > 4 else [values.keys() - beam for beam in best]
        assert sorted(map(sorted, answers)) == cut["accepted"]
    assert any(len(cut["accepted"]) > 1 for cut in cuts)


def test_mcts_asks_for_the_child_by_uct_and_for_the_new_mean():
    settings = {"exploration": 1, "iterations": 20, "rollout": 0}
    run = searchlens.run("grid", method="mcts", model="exact", settings=settings)
    questions = questions_of(run)
    assert {question["kind"] for question in questions} == {"descend", "backup"}
    for question in questions:
        before, after = (tree_at(run, question["step"] - back) for back in (1, 0))
        if question["kind"] == "backup":
            old, new = before[question["node"]], after[question["node"]]
            total = old["value"] * old["visits"] + question["reward"]
            assert question["after"] == new["value"] == pytest.approx(total / new["visits"])
            assert question["accepted"] == [False, True, False]
            continue
        parent = before[before[question["taken"][0]]["parent"]]
        children = [node for node in before if node["parent"] == parent["id"]]
        log = math.log(parent["visits"] or 1)
        assert question["accepted"] == lowest(
            children,
            lambda n, log=log: -n["value"] - math.sqrt(log / n["visits"]) if n["visits"] else -1e9,
        )


def test_depth_first_tree_of_thoughts_asks_whether_a_node_passes_the_threshold():
    run = searchlens.run("game24", method="tot-dfs", model="sim:0.7", seed=1)
    fates = set()
    for question in (each for each in questions_of(run) if each["kind"] == "threshold"):
        [[answer]] = question["accepted"]
        said = next(option["label"] for option in question["options"] if option["id"] == answer)
        fates.add((said, tree_at(run, question["step"])[-1]["status"]))
    assert fates == {("Follow it", "open"), ("Prune it", "pruned")}


def test_a_draw_by_chance_is_called_a_guess_and_a_forced_node_is_not_asked_about():
    settings = {"selection": "stochastic", "noise": 50, "width": 2}
    drawn = questions_of(searchlens.run("game24", method="tot-bfs", settings=settings))
    assert drawn and all("best guess" in question["words"]["hint"] for question in drawn)
    run = searchlens.run("grid", "..S...G", method="astar", model="exact")
    step = questions_of(run)[0]["step"]
    [worse] = {o["id"] for o in questions_of(run)[0]["options"]} - {*questions_of(run)[0]["taken"]}
    asked = questions_of(searchlens.branch(run, step - 1, force=worse))
    assert asked and all(question["taken"] != [worse] for question in asked)
