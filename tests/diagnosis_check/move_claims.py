"""Tests of what a diagnosis says of the moves proposed, and of their outcomes."""

import math
import re

from tests.diagnosis_check.sentences import (
    TEXT,
    N,
    choice_step,
    claim,
    given,
    is_whole_attempt,
    move_named,
    quotes,
    require,
    same_move,
)

# The policy.


@claim(
    rf"From {N}, the policy proposed no good move: (?:the search was left with "
    rf"(?:only {TEXT}|(\d+) others)|it gave only moves that were illegal or duplicates"
    r"|(its reply contains no move))\."
)
def no_good_move(run, found, node, only, others, silent):
    require(found["cause"] == "policy" and int(found["node"]) == node, "another cause or node")
    kids = [id for id in run.children.get(node, []) if run.nodes[id]["status"] != "discarded"]
    if is_whole_attempt(run) and kids:
        kids = [id for id in kids if id in run.path(given(run))]
        require(not math.isfinite(run.distance(kids[0])), "the attempt could still come right")
        require(math.isfinite(run.distance(node)), "it was lost already")
    else:
        require(run.is_good(node), "the node was not good")
        best = {move.action for move in run.best_moves(node)}
        require(not best & run.proposed(node), f"it proposed {best & run.proposed(node)}")
        require(not any(map(run.is_good, kids)), "it has a good child")
    actions = {run.nodes[id]["action"] for id in kids}
    require(len(actions) == (1 if only is not None else int(others or 0)), f"it gave {actions}")
    require(only is None or quotes(only, *actions), f"it gave {actions}")
    require(not silent or run.proposed(node) <= {"", "no move"}, "the reply names a move")


@claim(rf"{TEXT} would have been a good move\.")
def would_have_done(run, found, action):
    node = int(found["node"])
    move, closed = move_named(run, node, action), []
    require(move in run.best_moves(node), "the move is on no shortest route")
    if is_whole_attempt(run) or "came from a rollout" in found["explanation"]:
        return
    if run.display["round_name"] == "expansion":
        closed = [run.state(id) for id in run.nodes if run.nodes[id]["status"] == "expanded"]
    require(run.can_finish(node, move, closed), "the search could not have gone on from it")


@claim(r"The model could not see where the object was\.")
def hidden(run, found):
    require(run.task.unknowns(run.state(int(found["node"]))), "nothing was hidden")


@claim(rf"From {N}, the agent chose {TEXT}\.")
def agent_chose(run, found, node, action):
    made = run.steps[found["lost_at"]]["focus"][0]
    require((run.nodes[made]["parent"], run.nodes[made]["action"]) == (node, action), "it did not")
    require(not run.is_good(made), "the move was good")


@claim(rf"{TEXT} is not a legal move from {N}(, but the transition gave it an outcome[^.]*)?\.")
def illegal(run, found, action, parent, believed):
    node = run.nodes[int(found["node"])]
    require(node["parent"] == parent and quotes(action, node["action"]), "another move")
    require(run.arrival(parent), "it went wrong earlier")
    require(not run.task.apply(run.state(parent), node["action"]), "the move is legal")
    require(not believed or node.get("imagined"), "it got no outcome")


@claim(rf"The policy wrote {TEXT}, where {TEXT} is right\.")
def miscalculated(run, found, wrong, right):
    node = run.nodes[int(found["node"])]
    require(quotes(wrong, node["action"]) and not run.arrival(node["id"]), "it is right")
    move_named(run, node["parent"], right)
    require(wrong.partition("=")[0] == right.partition("=")[0], "they are different sums")


@claim(r"The policy's own reply stated that outcome\.")
def stated_by_policy(run, found):
    require(run.calls[int(found["call"])]["role"] == "policy", "another role's reply")


@claim(rf"The attempt stops at {N}, before it reaches the goal\.")
def stops_short(run, found, node):
    require(node == given(run) and run.fits(node) and not run.wins(node), "it does not")


@claim(rf"The attempt reaches the goal at {N}, but continues past it\.")
def goes_on(run, found, node):
    require(node in run.path(given(run))[:-1] and run.wins(node), "it does not")


@claim(r"No attempt is right\. This is the attempt that was given as the answer\.")
def none_right(run, found):
    require(not any(run.wins(id) for id in run.nodes if id not in run.children), "one is right")
    require(int(found["node"]) in run.path(given(run)), "another was given")


@claim(r"The model's PDDL does not describe the problem that it was given\.")
def mistranslated(run, found):
    reply = run.calls[int(found["call"])]["reply"]["text"]
    start, _, goal = reply.partition("(:goal")
    facts = [{tuple(f.split()) for f in re.findall(r"\(([\w ]+)\)", x)} for x in (start, goal)]
    facts[0] -= {("problem", "simulated")}
    posed = [set(run.task.problem.init), set(run.task.problem.goal)]
    require(facts != posed or reply.count("(") != reply.count(")"), "it is the same problem")


# The transition.


@claim(
    rf"{TEXT} from {N} was given (?:{TEXT}|no readable outcome)(?:; it really leads to {TEXT})?\."
)
def wrong_outcome(run, found, action, parent, said, real):
    node = run.nodes[int(found["node"])]
    require(node["parent"] == parent and quotes(action, node["action"]), "another move")
    require(run.arrival(parent), "it went wrong earlier")
    require(said != real, "the two states read the same")
    require(node.get("state") is None if said is None else quotes(said, node["state"]), "not so")
    moves = run.world.moves(run.state(parent))
    if real is not None:
        true = [m for m in moves if same_move(run, m.action, node["action"])]
        true = true or [run.task.apply(run.state(parent), node["action"])]
        require(true[0] and quotes(real, text := run.task.describe(true[0].state)), "it does not")
        require(text != node.get("state"), "the outcome was right")


@claim(rf"{TEXT} is a good move from {N}, but its outcome was predicted wrongly, and dropped\.")
def outcome_dropped(run, found, action, node):
    best = [m for m in run.best_moves(node) if same_move(run, m.action, action)]
    require(run.is_good(node) and best and action in run.proposed(node), "no such good move")
    require(not any(map(run.is_good, run.children.get(node, []))), "it has a good child")


@claim(r"The search ended on a path that exists only because of this error\.")
def ended_on_it(run, found):
    node = int(found["node"])
    invented = run.nodes[node].get("imagined") and run.distance(node) == math.inf
    unreal = not run.arrival(given(run)) or (invented and not run.world.has_rules)
    require(node in run.path(given(run)) and unreal, "it did not")


@claim(rf"The real path to that state, from {N}, was dropped as a duplicate\.")
def real_way_dropped(run, found, node):
    said = {run.nodes[id].get("state") for id in run.nodes if not run.arrival(id)}
    ways = [m for m in run.best_moves(node) if run.task.describe(m.state) in said]
    require(any(move.action in run.proposed(node) for move in ways), "no such way was proposed")


@claim(rf"It led the search away from {N}, which was good\.")
def drew_away(run, found, node):
    chosen = run.steps[choice_step(run, found)].get("focus", [])
    require(run.is_good(node) and node not in chosen, "it was not good, or was chosen")


# Good moves that led to no child.


@claim(rf"{TEXT} is a good move from {N}, and the search dropped it(?: as a duplicate of {N})?\.")
def dropped(run, found, action, node, twin):
    move = move_named(run, node, action)
    require(move in run.best_moves(node) and move.action in run.proposed(node), "no such move")
    require(move.state not in map(run.state, run.children.get(node, [])), "it has that child")
    require(twin is None or run.nodes[twin]["state"] == run.task.describe(move.state), "no repeat")


@claim(rf"{TEXT} is a good move from {N}, but the same reply then continued wrongly, to {N}\.")
def went_on_wrongly(run, found, action, node, child):
    require(move_named(run, node, action) in run.best_moves(node), "no such move")
    require(run.reading(int(found["call"])).startswith(f"{action}; "), "another reply")
    require(run.nodes[child]["parent"] == node and not run.is_good(child), "the child is good")
