"""Whether the branch that repairs a diagnosis is really without that fault."""

import re

from tests.diagnosis_check.sentences import given, is_whole_attempt, require

CHOICES = {"outvalued", "tied", "less_visited", "below_threshold", "not_picked", "went_on_with"}
CHOICES |= {"unvalued", "right_answer", "goal_not_taken"}


def way_to(run, node):
    return [run.nodes[id]["action"] for id in run.path(node)[1:]]


def check_repair(run, found, tested, fixed):
    if fixed.status == "solved":
        return
    node = int(found["node"] or 0)
    if setting := re.fullmatch(r"(\w+) = ([\d.]+)", found["fix"]):
        before = run.spec["settings"][setting[1]] or (run.limit if setting[1] == "depth" else 0)
        require(float(setting[2]) > before, "the setting was not raised")
    if found["cause"] == "budget" and "forced" not in found["fix"]:
        require(len(fixed.steps) > len(run.steps) + 1, "it got no further")
    elif setting:
        require(fixed.message != run.message, "it ended as before")
    elif {"rollout_without_move", "rollout_invented", "rollout_passed_over"} & set(tested):
        _check_rollout(run, found, tested, fixed, node)
    elif CHOICES & set(tested) or "forced" in found["fix"]:
        _check_taken(run, found, fixed, node)
    elif "mistranslated" in tested:
        require(fixed.status == "budget", "a right translation must be solved")
    elif is_whole_attempt(run):
        ends = [id for id in fixed.nodes if id not in fixed.children]
        require(any(map(fixed.wins, ends)), "still no attempt is right")
    elif "taken_for_a_goal" in tested:
        require(len(fixed.steps) > len(run.steps), "it stopped there again")
    elif "stopped_while" in tested:
        answered = fixed.steps[-1]["phase"] == "finish" and fixed.steps[-1].get("focus")
        went_on = not answered or len(fixed.steps) > len(run.steps) + 1
        require(went_on or way_to(fixed, given(fixed)) != way_to(run, given(run)), "as before")
    else:
        _check_child(run, found, tested, fixed, node)


def _check_taken(run, found, fixed, node):
    """The good node is chosen or kept where it was not. Its id is the same, as it came before."""
    if run.born[node] > found["fault_at"] and "not the answer given" in found["explanation"]:
        # The fault lay with its rival, and the branch need not make this node at all.
        require(way_to(fixed, given(fixed)) != way_to(run, given(run)), "the rival won again")
        return
    require(way_to(fixed, node) == way_to(run, node), "the branch has another node there")
    if any(step["phase"] == "act" for step in run.steps):
        made = [step["focus"][0] for step in fixed.steps if step["phase"] == "act"]
        require(way_to(run, node) in [way_to(fixed, id) for id in made], "the move was not made")
        return
    before = [
        n for n in run.taken(node) if run.nodes[node]["status"] != "pruned" or n < found["fault_at"]
    ]
    line = [id for id in fixed.nodes if node in fixed.path(id)]
    went_on = len(line) > len([id for id in run.nodes if node in run.path(id)])
    require(len(fixed.taken(node)) > len(before) or went_on, "it was passed over again")


def _check_rollout(run, found, tested, fixed, node):
    if "rollout_passed_over" in tested:
        require(fixed.taken(node), "it was passed over again")
        return
    here = run.nodes[node]["parent"] if "rollout_invented" in tested else node
    kids = [id for id in fixed.children.get(here, []) if fixed.born[id] == found["fault_at"]]
    if "rollout_invented" in tested:
        wrong = run.nodes[node]["action"], run.nodes[node].get("state")
        offered = [(fixed.nodes[id]["action"], fixed.nodes[id].get("state")) for id in kids]
        require(wrong not in offered, "the wrong node is there again")
    else:
        nearer = (fixed.distance(id) < fixed.distance(here) for id in kids)
        require(any(nearer), "the rollout still has no good move")


def _check_child(run, found, tested, fixed, node):
    """The reply now gives what it failed to: a good move, a legal one, or the true outcome."""
    about_a_child = {"wrong_outcome", "illegal", "miscalculated"} & set(tested)
    parent = run.nodes[node]["parent"] if about_a_child else node
    way, call = way_to(run, parent), int(found["call"])
    require(fixed.calls[call]["reply"]["text"] != run.calls[call]["reply"]["text"], "same reply")
    twins = [id for id in fixed.nodes if way_to(fixed, id) == way and fixed.arrival(id)]
    kids = [kid for id in twins for kid in fixed.children.get(id, [])]
    if about_a_child:
        wrong = run.nodes[node]["action"], run.nodes[node].get("state")
        again = [
            k for k in kids if (fixed.nodes[k]["action"], fixed.nodes[k].get("state")) == wrong
        ]
        step = fixed.calls[call]["step"]
        again = [k for k in again if any(n == step for n, _ in fixed.changes[k])]
        require(not again, "the wrong node is there again")
    else:
        best = {move.action for move in run.best_moves(parent)}
        named = {action for id in twins for action in fixed.proposed(id)}
        has_one = best & named or any(map(fixed.is_good, kids))
        require(has_one and (kids or "no_good_move" in tested), "there is still no good move")
