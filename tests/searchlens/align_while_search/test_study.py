"""Statistics over many episodes."""

from math import isnan, log
from statistics import stdev

import pytest
from pytest import approx

import searchlens
from engine.analysis.align_while_search.episodes import Episode, alignment_by_check, statistics_of
from engine.analysis.statistics import wilson
from engine.record.align_while_search import Look
from searchlens.align_while_search.study import AGENTS
from searchlens.cli import main


def look(place, hit, belief, alignment=None):
    return Look(place, place, [], hit, belief, 0.1, alignment)


EPISODES = [
    Episode(
        True, 4, 0, [[2.0, 1.0]], [[look("a", False, 0.2, 0), look("b", True, 0.6, 1)]], [], False
    ),
    Episode(True, 6, 0, [[2.0]], [[look("a", True, 0.4, 0.5)]], [], False),
    Episode(False, 11, 0, [[2.0, 0.0]], [[look("a", False, 0.1)]], [], True),
]


def test_the_statistics_by_hand():
    found = {name: each and each.value for name, each in statistics_of(EPISODES).items()}
    assert found.pop("divergence") is None
    assert found == approx(
        {"success": 2 / 3, "steps": 7, "checks": 4 / 3, "calls": 0}
        | {"drop_per_step": 1, "drop": 0.5, "sharpen": 0.5}
        | {"belief_at_hits": 0.5, "belief_at_misses": 0.15, "confident_error": 1 / 3}
        | {"action_entropy": log(4) - 0.75 * log(3), "distinct": 2 / 3}
    )
    assert [each and each.value for each in alignment_by_check(EPISODES)][:3] == [0.25, 1, None]


def test_the_intervals_are_the_usual_ones():
    assert wilson([True] * 8 + [False] * 2) == approx((0.8, 0.4902, 0.9433), abs=1e-4)
    six = statistics_of(EPISODES * 2)
    # Student's t for five degrees of freedom is 2.571.
    assert six["steps"].high == approx(7 + 2.571 * stdev([4, 6, 11] * 2) / 6**0.5, abs=0.01)
    assert six["distinct"].value == approx(1 / 3) and isnan(statistics_of(EPISODES)["steps"].high)


def test_a_study_has_the_figures_of_the_same_episodes_recorded(cli):
    status, rows = cli("agents", "--episodes", 4, "--seed", 7)
    assert (status, [row["agent"] for row in rows], searchlens.runs()) == (0, list(AGENTS), [])
    assert all(row["simulated"] and row["episodes"] == 4 for row in rows)
    for index, text in enumerate(searchlens.generate("household", 4, 7)):
        searchlens.run("household", text, method="align-while-search", seed=7 + index)
    assert cli("agents", "--recorded")[1] == [row for row in rows if row["agent"] == "full"]


def test_the_papers_figures_are_labelled_as_from_another_world(capsys):
    main(["agents", "--episodes", "2"])
    printed = capsys.readouterr().out
    assert "[87%]" in printed and "different world" in printed and "(simulated)" in printed


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--episodes=0"], "from 1 to"),
        (["game24", "--episodes=1"], "hidden object"),
        (["--episodes=1", "--model=openai:x"], "--recorded"),
        (["--set=variant=greedy"], "all values of variant"),
    ],
)
def test_bad_input(cli, words, complaint):
    status, said = cli("agents", *words)
    assert status == 2 and complaint in said["error"]
