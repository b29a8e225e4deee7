"""Tests of what a diagnosis says of the nodes left, the answer given and the limits met."""

import math

from tests.diagnosis_check.brute_force import CLOSE
from tests.diagnosis_check.choice_claims import own_score
from tests.diagnosis_check.sentences import (
    NEAR,
    N,
    claim,
    given,
    require,
    shows,
)


@claim(r"The good nodes left at the end were further from the goal\.")
def further_left(run, found):
    lost = int(found["node"])
    # A wrong outcome is named at the child, and a missed move at the parent.
    lost = lost if run.is_good(lost) else run.nodes[lost]["parent"]
    reach = run.distance(lost) - (0 if run.nodes[lost]["status"] == "pruned" else CLOSE)
    left = [id for id in run.nodes if run.at(id, "status", len(run.steps) - 2, "open") == "open"]
    left = [id for id in left if run.is_good(id)]
    require(left and all(run.distance(id) > reach for id in left), "a node left was as near")


@claim(r"No later move got nearer to the goal\.")
def no_later_move(run, found):
    step = run.steps[found["lost_at"]]
    require(step["phase"] == "act", "no move was made at that step")
    before = run.nodes[step["focus"][0]]["parent"]
    require(run.is_good(before), "the move was not made from a good node")
    for later in run.steps[found["lost_at"] :]:
        if later["phase"] == "act" and (id := later["focus"][0]) != before:
            nearer = run.distance(id) < run.distance(before) - CLOSE
            require(not (nearer and run.fits(id)), f"node {id} was nearer")


@claim(r"Only longer paths were left\.")
def detours_left(run, found):
    def was_left(id):
        return (
            run.born[id] > found["lost_at"]
            or run.at(id, "status", found["lost_at"], "open") == "open"
        )

    require(any(was_left(id) and run.fits(id) for id in run.nodes), "no detour was left")


@claim(r"The good nodes that remained led only to states that it had already visited\.")
def led_back(run, found):
    require(found["fault_at"] < found["lost_at"], "nothing came after the fault")
    for id in filter(run.is_good, run.nodes):
        late = max(run.taken(id), default=0) > found["fault_at"]
        if late and not any(map(run.is_good, run.children.get(id, []))):
            states = {run.state(other) for other in run.nodes}
            ways = run.best_moves(id)
            closed = {run.state(n) for n in run.nodes if run.nodes[n]["status"] == "expanded"}
            known = any(move.state in states for move in ways)
            require(known or not any(run.can_finish(id, m, closed) for m in ways), f"node {id}")


@claim(rf"The answer that ends in {N} is right, and {N} was given instead\.")
def right_answer(run, found, right, wrong):
    require(run.wins(right) and wrong == given(run) and not run.wins(wrong), "not so")


@claim(rf"The path to {N} contains the answer, but the model did not give it\.")
def answer_not_given(run, found, node):
    require([m for m in run.best_moves(node) if m.action.startswith("Answer")], "it does not")
    require(not any(map(run.is_good, run.children.get(node, []))), "it gave it")


@claim(rf"{NEAR}\.")
def near(run, found, node, distance):
    require(run.is_good(node) and shows(distance or "0", run.distance(node)), "another distance")
    require(run.wins(node) == (distance is None), "it is a goal only if it is said to be")
    last = len(run.steps) - 1 - (run.steps[-1]["phase"] == "finish")
    if "depth limit" not in found["explanation"]:
        require(run.at(node, "status", last, "open") in ("open", "answered", "goal"), "not in play")


@claim(
    r"(The search stopped at a wrong answer|The depth limit stopped the search"
    rf"|The search used up its budget|The search ended), while {NEAR}\."
)
def stopped_while(run, found, why, node, distance):
    near(run, found, node, distance)
    if "wrong answer" in why:
        require(run.task.is_goal(run.task.read_state(run.nodes[given(run)]["state"])), "no answer")
    if "depth limit" in why:
        require(max(n["depth"] for n in run.nodes.values()) >= min(run.limit, 7), "not reached")


@claim(rf"{N} is not a solution, but was scored as one\.")
def taken_for_a_goal(run, found, node):
    require(node in run.path(given(run)) and not run.wins(node), "it is a solution")
    require(own_score(run, node) >= run.spec["settings"]["threshold"], "its value was lower")


@claim(rf"The goal {N} was generated but never selected\.")
def goal_not_taken(run, found, node):
    require(run.wins(node) and not run.taken(node), "it was selected")


@claim(r"The solution needs (\d+) moves?, and the depth limit is (\d+)\.")
def too_deep(run, found, needed, limit):
    require(run.distance(0) == int(needed) > int(limit) == run.limit, "it does not")


@claim(
    r"An earlier step may already have lost the solution\. "
    r"This is unknown, because the ground truth is too expensive[^.]*\."
)
def partly_unknown(run, found):
    require(run.status == "budget" or not run.arrival(given(run)), "the rest is not certain")


@claim(r"No sequence of moves solves this instance\.")
def unsolvable(run, found):
    require(run.distance(0) == math.inf, "it is solvable")
