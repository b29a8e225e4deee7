"""Tests of what a diagnosis says of values, ties and visits."""

import math
import re
from itertools import pairwise

from tests.diagnosis_check.brute_force import CLOSE
from tests.diagnosis_check.sentences import (
    FATE,
    FIGURE,
    FLAW,
    NODE,
    N,
    choice_step,
    claim,
    given,
    node_in,
    require,
    shows,
)


def _check_choice(run, found, node, rival, flaw, fate):
    require(run.is_good(node), "the node was not good")
    far, near, step = run.distance(rival), run.distance(node), choice_step(run, found)
    way = run.path(rival)
    holds = {
        "a dead end": run.arrival(rival) and far == math.inf,
        "not on the known solution's path": far == math.inf,
        "a wrong answer": far == math.inf and rival == given(run),
        "an impossible state": not run.arrival(rival)
        or any(run.nodes[id].get("imagined") and run.distance(id) == math.inf for id in way),
        "further from the goal": near + CLOSE < far < math.inf,
    }.get(flaw, far < math.inf and not run.fits(rival))
    require(holds, f"node {rival} is not {flaw}: {far} against {near}")
    if fate == "was pruned":
        statuses = [run.at(node, "status", n, "open") for n in (step - 1, step)]
        require(statuses == ["open", "pruned"], "it was not pruned then")
        require(rival in run.steps[step]["focus"], "the rival was not kept")
    elif fate == "was never selected again":
        require(run.steps[step]["focus"] == [rival], "the rival was not chosen then")
        require(run.born[node] < step > max(run.taken(node), default=0), "it was taken up")
    elif fate == "was not the move made":
        made = run.steps[found["lost_at"]]["focus"][0]
        require(run.nodes[made]["action"] == run.nodes[rival]["action"], "another move was made")
    else:
        require(given(run) == rival, "the rival was not the answer")
    return step


@claim(
    rf"{N} was good, but (?:its \w+ was {FIGURE}|no value could be read for it), "
    rf"against {FIGURE} for {N}, {FLAW}\. It {FATE}\."
)
def outvalued(run, found, node, own, other, rival, flaw, fate):
    step = _check_choice(run, found, node, rival, flaw, fate)
    values = [run.at(id, "value", step) for id in (node, rival)]
    require(shows(own or "no value", values[0]) and shows(other or "no value", values[1]), values)
    if None not in values:
        sign = 1 if run.display["lower_is_better"] else -1
        require(sign * values[0] > sign * values[1], "its value was not the worse")


@claim(
    rf"{N} was good, but no value could be read for it\. The search preferred {N}, {FLAW}, "
    rf"which had no value either\. The good node {FATE}\."
)
def unvalued(run, found, node, rival, flaw, fate):
    outvalued(run, found, node, None, None, rival, flaw, fate)


@claim(
    rf"{N} was good, and tied at {FIGURE} with {N}, {FLAW}\. "
    rf"It {FATE}; only their order broke the tie\."
)
def tied(run, found, node, value, rival, flaw, fate):
    step = _check_choice(run, found, node, rival, flaw, fate)
    own, other = (run.at(id, "value", step) for id in (node, rival))
    require(shows(value, own) and (own == other or math.isclose(own, other)), "no tie")
    if run.display["round_phase"] == "backup" and fate != "was not the answer given":
        require(
            run.at(node, "visits", step, 0) == run.at(rival, "visits", step, 0), "visits differ"
        )


@claim(rf"{N} was good, but it had (\d+) visits?, against (\d+) for {N}, {FLAW}\. It {FATE}\.")
def less_visited(run, found, node, own, other, rival, flaw, fate):
    step = _check_choice(run, found, node, rival, flaw, fate)
    visits = [run.at(id, "visits", step, 0) for id in (node, rival)]
    require(visits == [int(own), int(other)] and visits[0] < visits[1], visits)


@claim(r"The evaluator had (?:also )?underrated it\.")
def underrated(run, found):
    """Some node that was no nearer to the goal got a better score, or the cost was overstated."""
    node = int(found["node"])
    if (own := own_score(run, node)) is None:
        require(run.nodes[node].get("unparsed"), "it has no score")
    elif run.display["lower_is_better"]:
        require(own > run.distance(node) + CLOSE, "its cost was not overstated")
    else:
        require(any((own_score(run, id) or 0) > own for id in run.nodes), "no node scored higher")


@claim(rf"{N} was good, but it was pruned with a value of {FIGURE}\.")
def below_threshold(run, found, node, value):
    step = found["fault_at"] + 1
    require(run.is_good(node) and shows(value, run.at(node, "value", step)), "not so")
    require(run.at(node, "status", step) == "pruned", "it was not pruned")


@claim(rf"{N} was good, and (?:the model did not pick it for the beam|was pruned)\.")
def not_picked(run, found, node):
    statuses = [run.at(node, "status", found["lost_at"] - n, "open") for n in (1, 0)]
    require(run.is_good(node) and statuses == ["open", "pruned"], "it was not pruned then")


@claim(r"The nodes kept were as near to the goal\.")
def kept_as_near(run, found):
    near = run.distance(int(found["node"])) + CLOSE
    require(all(run.distance(id) <= near for id in run.steps[found["lost_at"]]["focus"]), "not so")


@claim(rf"{N} was good, and the search continued with {N}\.")
def went_on_with(run, found, node, rival):
    chosen = [run.nodes[id]["action"] for id in run.steps[found["lost_at"]]["focus"]]
    require(run.is_good(node) and run.nodes[rival]["action"] in chosen, "it did not")
    require(run.nodes[node]["status"] == "pruned", "it was not dropped")


# Values that came from below.


def own_score(run, id):
    patches = [p for n, p in run.changes[id] if run.steps[n]["phase"] != "backup"]
    figures = (p[field] for field in ("h", "reward", "value") for p in patches if field in p)
    return next((float(x) for x in figures if x is not None), None)


def _two_nodes(found):
    return [node_in(name) for name in re.findall(NODE, found["explanation"])[:2]]


@claim(r"It had the better score of the two, until values were backpropagated from deeper nodes\.")
def reversed_by_back_ups(run, found):
    own, other = (own_score(run, id) for id in _two_nodes(found))
    require(own is not None and not (other is not None and other >= own), f"{own} against {other}")


ROLLOUT = rf"Its Q came from a rollout that went wrong at {N}:"


def _rollout_children(run, found, here):
    """Those that the rollout had to choose from."""
    start = _two_nodes(found)[0]
    reversed_by_back_ups(run, found)
    way = run.path(here)
    require(start in way, "the rollout did not pass through the node")
    for parent, child in pairwise(way[way.index(start) :]):
        require(run.distance(child) < run.distance(parent) + CLOSE, "it went wrong earlier")
    asked = [c["step"] for c in run.calls.values() if (c["node"], c["role"]) == (here, "policy")]
    step = max(n for n in asked if n <= found["fault_at"])
    require(run.steps[step]["phase"] == "simulate", "that was no rollout")
    return [id for id in run.children.get(here, []) if run.born[id] == step]


@claim(rf"{ROLLOUT} the policy proposed no good move there\.")
def rollout_without_move(run, found, here):
    named = {run.nodes[id]["action"] for id in _rollout_children(run, found, here)}
    named |= {
        a for id in run.steps[found["fault_at"]]["calls"] for a in run.reading(id).split("; ")
    }
    require(not named & {move.action for move in run.best_moves(here)}, "it proposed one")


@claim(rf"{ROLLOUT} it continued with an impossible state\.")
def rollout_invented(run, found, here):
    node = int(found["node"])
    require(node in _rollout_children(run, found, here) and run.taken(node), "it did not")
    require(run.distance(node) == math.inf, "the state is real")


@claim(rf"{ROLLOUT} {N} was the better move, but had {FIGURE}, against {FIGURE} for {N}, {FLAW}\.")
def rollout_passed_over(run, found, here, node, own, other, rival, flaw):
    require({node, rival} <= set(_rollout_children(run, found, here)), "they were not offered")
    require(run.taken(rival) and not run.taken(node), "the rival was not taken")
    require(run.distance(node) < min(run.distance(rival), run.distance(here) + CLOSE), "no better")
    values = [run.at(id, "value", run.taken(rival)[0]) for id in (node, rival)]
    require(shows(own, values[0]) and shows(other, values[1]), values)
