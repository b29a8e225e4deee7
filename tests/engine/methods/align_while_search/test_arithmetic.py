"""Entropy, projection and the reading of replies, on cases worked by hand."""

from math import e, log
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from engine.methods.align_while_search.mcts_ablation import visit_shares
from engine.methods.align_while_search.projection import after_a_miss, by_similarity
from engine.methods.align_while_search.replies import (
    read_boosts,
    read_distribution,
    read_hypotheses,
    read_things,
)
from engine.probability import alignment, divergence, entropy, information_gain

TYPES = ["cabinet", "desk", "shelf", "diningtable"]
EVEN = dict.fromkeys(TYPES, 0.25)


def test_entropy_is_in_nats():
    assert entropy(EVEN) == approx(log(4))
    assert entropy({"a": 0.5, "b": 0.25, "c": 0.25, "d": 0}) == approx(1.5 * log(2))
    assert str(entropy({"a": 1, "b": 0})) == "0.0"


def test_information_gain_is_the_expected_drop():
    assert information_gain(log(4), [(0.25, 0), (0.75, log(3))]) == approx(0.5623, abs=1e-4)


def test_divergence_runs_from_0_to_ln_2():
    assert divergence(EVEN, EVEN) == 0
    assert divergence({"a": 1}, {"b": 1}) == approx(log(2))
    assert divergence({"a": 1}, {"a": 0.5, "b": 0.5}) == approx(0.2158, abs=1e-4)


def test_alignment_is_the_overlap():
    assert (alignment("ab", "bc"), alignment("", ""), alignment("a", "")) == (1 / 3, 1, 0)


def test_one_empty_cabinet_does_not_rule_out_the_others():
    belief = {"cabinet": 0.6, "desk": 0.4}
    assert after_a_miss(belief, "cabinet", {"cabinet": 2, "desk": 1}) == approx(
        {"cabinet": 0.5, "desk": 0.5}
    )
    assert after_a_miss(belief, "cabinet", {"cabinet": 0, "desk": 1}) == {"cabinet": 0, "desk": 1}
    sure = {"cabinet": 1, "desk": 0}
    assert after_a_miss(sure, "cabinet", {"cabinet": 0, "desk": 1}) == {"cabinet": 0, "desk": 1}


@pytest.mark.parametrize(
    ("old", "new", "kind", "factor"),
    [
        ([], ["Mugs are in the cabinets."], "cabinet", e),
        ([], ["The mug isn't on the shelves."], "shelf", 1 / e),
        ([], ["They eat at the dining table."], "diningtable", e**0.5),
        (["The mug is on the desk."], [], "desk", 1 / e),
        (["The mug is on the desk."], ["The mug is on the desk."], "desk", 1),
    ],
)
def test_similarity_moves_belief_by_what_changed(old, new, kind, factor):
    assert by_similarity(EVEN, "mug", old, new, 1)[kind] == approx(factor / (factor + 3))


def test_mcts_prefers_the_likeliest_place_and_not_the_likeliest_type():
    shares = visit_shares({"drawer": 0.55, "desk": 0.45}, {"drawer": 6, "desk": 1}, 400, Random(0))
    assert shares["desk"] > shares["drawer"] and sum(shares.values()) == approx(1)


@pytest.mark.parametrize(
    "reply",
    [
        "cabinet: 0.7\ndesk: 0.3",
        "Sure!\n- **Cabinet**: 70%\n- **Desk**: 30%\nTotal: 100%",
        '{"cabinet": 0.7, "desk": 0.3}',
        "| cabinets | .7 |\n| the desk | .3 |",
        "1. cabinet 1 - 0.4\n2. cabinet 2 - 0.3\n3. desk - 0.3",
        "cabinet (70%), desk (30%)",
    ],
)
def test_a_distribution_reads_however_it_is_written(reply):
    weights = read_distribution(reply, TYPES)
    assert (weights.by_type, weights.unknown) == (approx({"cabinet": 0.7, "desk": 0.3}), [])


@pytest.mark.parametrize("reply", ["", "Probably the desk.", "garage: 1.0", "desk: 0", "desk: nan"])
def test_no_distribution_is_none_and_not_zero(reply):
    assert read_distribution(reply, TYPES) is None


@pytest.mark.parametrize(
    ("reply", "things"),
    [
        ("You see: two Mugs, a plate 1 and keys on the desk.", ["key", "mug", "plate"]),
        ("You see: a plate, but no mug.", ["plate"]),
        ("You see: nothing", []),
        ("The drawer is empty.", []),
        ("- a blue mug\n- pens", ["mug", "pen"]),
        ("It depends on what follows.", None),
        ("Hmm, this one needs more thought.", None),
    ],
)
def test_a_simulated_observation_is_a_list_of_things(reply, things):
    assert read_things(reply, "mug") == things


def test_boosts_and_hypotheses():
    said = read_boosts("**Boost:** the desk and garage\nSuppress: cabinets, none", TYPES)
    assert said == ({"desk": 1, "cabinet": -1}, ["garage"])
    assert read_hypotheses("Here are two:\n1. Hypothesis: They cook.\n  - - They read.", TYPES) == [
        "They cook.",
        "They read.",
    ]
    assert (
        read_boosts("I agree.", TYPES)
        is read_hypotheses("It depends on what follows.", TYPES)
        is None
    )


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*TYPES, *"-:,%\n .(", "1e9", "0", "9999", "Boost:", "see", "²"])))
def test_no_reply_breaks_a_reader(words):
    text = "".join(words)
    weights = read_distribution(text, TYPES)
    assert weights is None or (
        weights.by_type.keys() <= {*TYPES} and sum(weights.by_type.values()) > 0
    )
    boosts = read_boosts(text, TYPES)
    assert boosts is None or set(boosts.by_type.values()) <= {1}
    assert "" not in (read_things(text, "mug") or []) + (read_hypotheses(text, TYPES) or [])
