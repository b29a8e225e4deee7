import pytest

from engine.record.spec import Limits
from searchlens.config.recipes import Recipe
from searchlens.location import open_database
from searchlens.running.create import make_spec, new_run
from searchlens.viewing.run_search import matcher
from storage.listing import listed_runs
from storage.runs import insert_run


def store(run_id, task, text, method, name="", notes="", model="sim:0.7"):
    run = new_run(make_spec(task, text, method, model, 0, {}), name, Limits(), {})
    run.id, run.notes = run_id, notes
    with open_database().writing() as connection:
        insert_run(connection, run)


@pytest.fixture
def runs():
    store("aa000001", "game24", "2 2 5 9", "tot-bfs", "week 2", "a wide beam")
    store("bb259259", "game24", "2 5 9 12", "lats", "week 3", "the beam is wide")
    store("cc000003", "blocksworld", None, "lats", "束搜索实验", "flats", "sim:0.9")
    store("dd000004", "grid", None, Recipe("astar", "Careful walker", {}, {}))
    return listed_runs(open_database())[::-1]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", "abcd"),
        ("2 2 5 9", "a"),
        ("2, 2, 5, 9", "a"),
        ("game24 2 5 9 12", "b"),
        ("5 9 1", ""),
        ("week 2", "a"),
        ("LATS", "bc"),
        ("blocksworld lats", "c"),
        ("game of 24", "ab"),
        ("tot-bfs", "a"),
        ("careful walker", "d"),
        ("wide beam", "ab"),
        ('"wide beam"', "a"),
        ("flat", ""),
        ("sim:0.9", "c"),
        ("搜索", "c"),
        ("bb25", "b"),
        ("9259", ""),
        ("?", ""),
    ],
)
def test_a_query_matches_whole_words_and_phrases(runs, query, found):
    assert "".join(run.id[0] for run in filter(matcher(query), runs)) == found
