"""Align While Search, its ablations and ReAct."""

import sqlite3
from contextlib import closing
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import searchlens
from engine.analysis.align_while_search.belief_quality import frames_of
from engine.runner.specs import load_task
from searchlens.align_while_search.study import AGENTS
from searchlens.location import open_database
from storage.runs import find_run
from tests.stand_in import with_odds
from tests.support import scripted, steps_of

pytestmark = pytest.mark.usefixtures("in_bulk")

ALIGN = "align-while-search"
HOUSE = "put a mug on the desk\ncabinet 1: plate\ncabinet 2: egg\nshelf: mug\ndesk: pen"
ROOMS = {"layout": "rooms"}


def beliefs_of(run):
    return searchlens.show(run)["beliefs"]


def recorded(run, field):
    return [value for step in steps_of(run) if (value := getattr(step.change, field))]


def episode(seed=0, text="examine a book under the lamp", model="sim", **settings):
    return searchlens.run(
        "household", text, method=ALIGN, model=model, seed=seed, settings=ROOMS | settings
    )


def played(
    server, prior, sight=lambda prompt: "You see: nothing", revision="- Hard to say.", **more
):
    def answer(prompt):
        if "give the probability" in prompt:
            return prior
        if "Boost" in prompt:
            return "Boost: desk, attic\nSuppress: none"
        if "Imagine that you look" in prompt:
            return sight(prompt)
        return revision if "Revise" in prompt else "- Hard to say."

    model = {"default": "openai:stand-in", "policy": "exact"}
    return scripted(server, "household", HOUSE, ALIGN, answer, model, floor=0, **more)


@pytest.mark.parametrize("agent", AGENTS)
@given(seed=st.integers(0, 999), model=st.sampled_from(["sim:0.3", "sim:0.85", "exact"]))
def test_distributions_always_sum_to_one(agent, seed, model):
    (method, settings), text = AGENTS[agent], searchlens.generate("household", 1, seed)[0]
    settings = settings | {"layout": ["flat", "rooms"][seed % 2]}
    run = searchlens.run(
        "household", text, method=method, model=model, seed=seed, settings=settings
    )
    assert beliefs_of(run)
    for belief in beliefs_of(run):
        odds = belief["distribution"].values()
        assert min(odds) >= 0 and sum(odds) == approx(1, abs=1e-9)
        assert belief["entropy"] == approx(-sum(p * log(p) for p in odds if p))


def test_with_no_model_the_gain_is_the_textbook_one():
    run = searchlens.run("household", HOUSE, method=ALIGN, model="exact")
    before = 1.5 * log(2)
    # Each place has a quarter. A miss leaves three types alike, or two cabinets and one other.
    two_to_one = log(3) - 2 / 3 * log(2)
    assert {each.type: each.gain for each in recorded(run, "candidates")[0]} == approx(
        {"cabinet": before - 0.75 * log(3)}
        | dict.fromkeys(["shelf", "desk"], before - 0.75 * two_to_one)
    )
    assert (run.summary()["status"], run.summary()["calls"]) == ("solved", 0)


def test_the_gain_from_a_models_simulations_by_hand(server):
    shelf = iter(["You see: mug", "You see: nothing"] * 9)

    def sight(prompt):
        return next(shelf) if "next shelf" in prompt else "You see: plate"

    prior = "cabinet: 0.5\nshelf: 0.25\ndesk: 0.25"
    run = played(server, prior, sight, samples=2)
    before, two_to_one = 1.5 * log(2), log(3) - 2 / 3 * log(2)
    assert {each.type: each.gain for each in recorded(run, "candidates")[0]} == approx(
        {"cabinet": before - log(3), "shelf": before - two_to_one / 2, "desk": before - two_to_one}
    )
    [look] = recorded(run, "look")
    assert (look.place, look.hit, look.belief, look.alignment) == ("shelf", True, 0.25, 0.5)
    firsts = [recorded(played(server, prior, sight, samples=2, rank=k), "look")[0] for k in (2, 9)]
    assert [look.type for look in firsts] == ["desk", "cabinet"]


def test_under_certainty_every_gain_is_zero_and_belief_decides(server):
    run = played(server, "shelf: 1", lambda prompt: "You see: mug")
    assert {each.gain for each in recorded(run, "candidates")[0]} == {0}
    assert recorded(run, "look")[0].place == "shelf"


def test_each_projection_moves_the_belief_and_flat_prior_stays(server):
    prior, revision = "cabinet: 0.6\nshelf: 0.15\ndesk: 0.15", "- The mug is on the shelf."

    def after_a_cabinet(**settings):
        run = played(server, prior, revision=revision, strength=log(2), **settings)
        return list(beliefs_of(run)[1]["distribution"].values())

    assert after_a_cabinet(variant="greedy") == approx([0.4, 0.4, 0.2])
    assert after_a_cabinet(variant="greedy", projection="model") == approx([0.4, 0.2, 0.4])
    assert after_a_cabinet(variant="flat-prior") == approx([2 / 3, 1 / 6, 1 / 6])


def test_once_its_predictions_come_true_it_stops_simulating(server):
    def sight(prompt):
        return "You see: pen" if "next desk" in prompt else "You see: a cat"

    prior = "desk: 0.5\ncabinet: 0.4\nshelf: 0.1"
    for bar, simulates in ((0.7, False), (2, True)):
        run = played(server, prior, sight, window=1, converged=bar)
        assert recorded(run, "look")[0].alignment == 1
        assert (recorded(run, "candidates")[1][0].gain is not None) == simulates


def test_unknown_places_and_missing_distributions_are_shown_and_survived(server):
    odd = played(server, "garage: 0.5\nshelf: 0.3\ndesk: 0.1")
    why = steps_of(odd)[1].why
    assert (
        "named places that do not exist here" in why.sentence
        and "ignored: garage" in why.readings[1]
    )
    assert beliefs_of(odd)[0]["distribution"] == approx({"cabinet": 0, "shelf": 0.75, "desk": 0.25})
    none = played(server, "Somewhere, I am sure.", lambda prompt: "Who can say what it might hold?")
    assert "could not be parsed" in steps_of(none)[1].why.sentence
    assert beliefs_of(none)[0]["distribution"] == {"cabinet": 0.5, "shelf": 0.25, "desk": 0.25}
    assert odd.summary()["status"] == none.summary()["status"] == "solved"


def test_a_type_is_grounded_at_random_and_by_default_never_twice():
    def places(seed, **settings):
        return [
            look.place for look in recorded(episode(seed, variant="random", **settings), "look")
        ]

    assert len({places(seed, world=0)[0] for seed in range(12)}) > 5
    assert all(len(each) == len(set(each)) for each in map(places, range(6)))
    assert any(len(each) > len(set(each)) for each in (places(s, revisit="yes") for s in range(6)))


def test_it_takes_over_for_the_thing_and_again_for_the_lamp():
    runs = (episode(seed, model="sim:1.0") for seed in range(9))
    run = next(run for run in runs if len({b["target"] for b in beliefs_of(run)}) == 2)
    assert [b["target"] for b in beliefs_of(run) if b["found"]] == ["book", "lamp"]
    first_hypotheses = [p for p in run.calls().prompt if "three short hypotheses" in p]
    assert (len(first_hypotheses), run.summary()["status"]) == (1, "solved")


def test_the_simulated_model_does_not_know_where_the_thing_is():
    for method in (ALIGN, "react-belief"):
        runs = [
            searchlens.run("household", method=method, settings={"world": world})
            for world in range(6)
        ]
        assert len({str(beliefs_of(run)[0]) for run in runs}) == 1
        assert len({recorded(run, "look")[-1].place for run in runs}) > 1


def test_reacts_belief_is_its_probabilities_summed_by_type(server):
    odds = {"A": 0.3, "B": 0.3, "C": 0.35, " D": 0.05}
    answer = lambda prompt: with_odds("C", odds) if "its letter" in prompt else "Think."  # noqa: E731
    run = scripted(server, "household", HOUSE, "react-belief", answer, depth=1)
    assert beliefs_of(run)[0]["distribution"] == approx(
        {"cabinet": 0.6, "shelf": 0.35, "desk": 0.05}
    )
    assert (recorded(run, "look")[0].place, server.requests[1]["top_logprobs"]) == ("shelf", 20)


def test_each_kind_of_branch(cli, tmp_path):
    run = episode(text="put a clean mug on the desk", variant="greedy")
    before = beliefs_of(run)[0]["distribution"]

    def branch(*words):
        status, summary = cli("branch", run.id, "--at", 1, *words)
        assert status == 0 and searchlens.verify(summary["id"])["identical"]
        return searchlens.open_run(summary["id"])

    edited = branch("--belief", "Sofa=60%")
    assert beliefs_of(edited)[1]["distribution"] == approx(
        {
            kind: 0.6 if kind == "sofa" else 0.4 * p / (1 - before["sofa"])
            for kind, p in before.items()
        }
    )
    assert recorded(edited, "look")[0].place == "sofa"
    supposed = beliefs_of(branch("--hypothesis", "The mug is on the bed."))
    assert supposed[1]["hypotheses"] == ["The mug is on the bed."]
    assert supposed[1]["distribution"]["bed"] > 2 * before["bed"]
    assert recorded(branch("--check", "drawer 2"), "look")[0].place == "drawer 2"
    moved = branch("--move", "mug=bed", "--check", "bed", "--model", "sim:1.0")
    assert moved.summary()["solution"][2] == "take mug from bed"
    [copy] = searchlens.import_file(searchlens.export(moved, tmp_path / "a.json"))
    assert (copy.summary()["status"], beliefs_of(copy)) == ("solved", beliefs_of(moved))


@pytest.mark.parametrize(
    ("at", "change", "complaint"),
    [
        (1, {"belief": {"attic": 1}}, "Unknown type of place"),
        (1, {"belief": {"desk": 2}}, "from 0 to 1"),
        (1, {"belief": {"desk": 0.7, "shelf": 0.7}}, "add up to 1.4"),
        (1, {"belief": {"desk": 0, "shelf": 0, "cabinet": 0}}, "Every probability is 0"),
        (0, {"belief": {"desk": 1}}, "not looking for anything"),
        (1, {"hypotheses": ["x"] * 9}, "at most 8"),
        (1, {"check": "attic"}, "Unknown place"),
        (1, {"move": {"cat": "desk"}}, "no 'cat'"),
        (5, {"move": {"mug": "desk"}}, "has seen the mug"),
    ],
)
def test_a_change_that_cannot_be_made_says_why(at, change, complaint):
    run = searchlens.run("household", HOUSE, method=ALIGN, model="exact")
    with pytest.raises(searchlens.BadInput, match=complaint):
        searchlens.branch(run, at, **change)
    assert len(searchlens.runs()) == 1


def test_falling_entropy_is_flagged_only_when_it_is_confident_error():
    run = episode(text="put a clean mug on the desk", model="sim:1.0")

    def second_frame(**belief):
        branch = searchlens.branch(run, 1, belief=belief, pause_at=2)
        task = load_task(find_run(open_database(), branch.id).spec)
        return frames_of(task, [step.change for step in steps_of(branch)])

    first, sure = second_frame(sofa=0.95)
    assert first.divergence < 0.05 < sure.divergence and sure.entropy < first.entropy
    assert sure.confident_error and not first.confident_error
    exact = second_frame(**first.posterior)[1]
    assert exact.entropy < first.entropy
    assert (exact.divergence, exact.confident_error) == (approx(0, abs=1e-9), False)


def test_beliefs_are_a_table_for_sql(db):
    run = episode()
    with closing(sqlite3.connect(db)) as connection:
        rows = connection.execute(
            "SELECT step, sum(p), entropy FROM beliefs GROUP BY step"
        ).fetchall()
    assert rows == [(b["step"], approx(1), b["entropy"]) for b in beliefs_of(run)]
