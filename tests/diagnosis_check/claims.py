"""Every sentence that a diagnosis can say, and the test of it. Any other sentence is an error."""

import math
import re
from itertools import pairwise

from tests.diagnosis_check.brute_force import CLOSE

NODE = r"(?:[Tt]he start|“[^“”]*” \(node \d+\))"
N, TEXT = f"({NODE})", "“([^“”]*)”"
FIGURE = r"(-?[\d.]+(?:e-?\d+)?|∞|−∞|no value)"
FLAW = (
    "(a dead end|an impossible state|a wrong answer|off the known solution|further from the goal"
    "|too deep to reach the goal within the depth limit)"
)
FATE = (
    "(was pruned|was never taken up again|was not the move made|was not the answer given"
    "|was left behind)"
)
NEAR = rf"{N} (?:was|is) (?:good, and ([\d.]+) from the goal|a true goal)"
CLAIMS = []


class FalseClaim(AssertionError):
    pass


def require(holds, what):
    if not holds:
        raise FalseClaim(what)


def claim(pattern):
    def register(test):
        CLAIMS.append((re.compile(pattern + r"\s*"), test))
        return test

    return register


def check_claims(run, found):
    """Returns the names of the claims that were tested."""
    rest, tested = found["explanation"], []
    rest = rest.removeprefix(run.message).strip() if run.status == "budget" else rest
    while rest:
        for pattern, test in CLAIMS:
            if said := pattern.match(rest):
                parts = [_node(x) if x and re.fullmatch(NODE, x) else x for x in said.groups()]
                test(run, found, *parts)
                rest = rest[said.end() :]
                tested.append(test.__name__)
                break
        else:
            raise FalseClaim(f"no test for: {rest}")
    _check_the_step(run, found, tested)
    return tested


def _node(name):
    return int(name.rpartition(" ")[2][:-1]) if name.endswith(")") else 0


def quotes(quoted, text):
    """Whether a quotation, which may be cut at either end, is of this text."""
    whole = " ".join((text or "").split())
    return quoted.strip("…") in whole if "…" in quoted else quoted == whole


def shows(figure, value):
    if figure == "no value" or value is None:
        return figure == "no value" and value is None
    shown = float(figure.replace("∞", "inf").replace("−", "-"))
    return shown == value or math.isclose(shown, value, rel_tol=0.051, abs_tol=1e-9)


def step_of(found):
    """The step of the event itself."""
    return found["fault_at"] if found["cause"] in ("policy", "transition") else found["lost_at"]


def choice_step(run, found):
    return found["lost_at"] - (run.steps[found["lost_at"]]["phase"] == "act")


def move_named(run, node, quoted):
    moves = [m for m in run.world.moves(run.state(node)) if quotes(quoted, m.action)]
    require(moves, f"“{quoted}” is no move")
    return moves[0]


def same_move(run, one, other):
    """A sum with a wrong result is still that sum."""
    if run.spec["task"] == "game24" or not run.world.has_rules:
        return one.partition("=")[0] == other.partition("=")[0]
    return one == other


def is_whole_attempt(run):
    return run.display["round_name"] == "attempt"


def given(run):
    return next(iter(run.steps[-1].get("focus", [])), None)


# The step.


def _check_the_step(run, found, tested):
    """Unless the diagnosis says what was left, no good line went on after the step."""
    step, node = found["lost_at"], found["node"] and int(found["node"])
    require(0 <= found["fault_at"] <= step < len(run.steps), "the steps are out of order")
    if found["cause"] == "budget":
        rounds = sum(step["phase"] == "backup" for step in run.steps)
        used_up = rounds >= run.spec["settings"].get("iterations", math.inf)
        said = run.status == "budget" or re.search("iteration|budget", run.message)
        require(used_up or said, "no budget ran out")
        require(step >= len(run.steps) - 2, "the budget ran out later")
    says_more = {"further_left", "no_later_move", "ended_on_it", "near", "right_answer"}
    if says_more & set(tested) or is_whole_attempt(run) or found["cause"] == "budget":
        return
    if re.search("never taken up|left behind|answer given|drew the search", found["explanation"]):
        return
    if {"mistranslated", "too_deep", "stopped_while", "goal_not_taken"} & set(tested):
        return
    for id in filter(run.is_good, run.nodes):
        if not any(map(run.is_good, run.children.get(id, []))):
            just_asked = run.steps[step]["phase"] == "expand" and step in run.taken(id)
            is_open = run.at(id, "status", step, "open") == "open" and not just_asked
            later = run.born[id] > step or is_open
            require(not later, f"node {id} was good, and in play after step {step} (lost: {node})")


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


@claim(r"Only detours were left\.")
def detours_left(run, found):
    def was_left(id):
        return (
            run.born[id] > found["lost_at"]
            or run.at(id, "status", found["lost_at"], "open") == "open"
        )

    require(any(was_left(id) and run.fits(id) for id in run.nodes), "no detour was left")


@claim(r"The good nodes left after that only led where it had been\.")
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


# The policy.


@claim(
    rf"From {N}, the policy proposed no good move: (?:the search was left with "
    rf"(?:only {TEXT}|(\d+) others)|it gave only moves that were illegal or repeats"
    r"|(its reply names no move))\."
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


@claim(rf"{TEXT} would have done\.")
def would_have_done(run, found, action):
    node = int(found["node"])
    move, closed = move_named(run, node, action), []
    require(move in run.best_moves(node), "the move is on no shortest route")
    if is_whole_attempt(run) or "came from a rollout" in found["explanation"]:
        return
    if run.display["round_name"] == "expansion":
        closed = [run.state(id) for id in run.nodes if run.nodes[id]["status"] == "expanded"]
    require(run.can_finish(node, move, closed), "the search could not have gone on from it")


@claim(r"The model could not see where the thing was\.")
def hidden(run, found):
    require(run.task.unknowns(run.state(int(found["node"]))), "nothing was hidden")


@claim(rf"From {N}, the agent chose {TEXT}\.")
def agent_chose(run, found, node, action):
    made = run.steps[found["lost_at"]]["focus"][0]
    require((run.nodes[made]["parent"], run.nodes[made]["action"]) == (node, action), "it did not")
    require(not run.is_good(made), "the move was good")


@claim(rf"{TEXT} is no legal move from {N}(, but the transition gave it an outcome[^.]*)?\.")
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


@claim(rf"The attempt stops at {N}, short of the goal\.")
def stops_short(run, found, node):
    require(node == given(run) and run.fits(node) and not run.wins(node), "it does not")


@claim(rf"The attempt reaches the goal at {N}, but goes on\.")
def goes_on(run, found, node):
    require(node in run.path(given(run))[:-1] and run.wins(node), "it does not")


@claim(r"No attempt is right\. This is the one given\.")
def none_right(run, found):
    require(not any(run.wins(id) for id in run.nodes if id not in run.children), "one is right")
    require(int(found["node"]) in run.path(given(run)), "another was given")


@claim(r"The model's PDDL is not the problem that was posed\.")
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


@claim(rf"{TEXT} is a good move from {N}, but its outcome was given wrongly, and dropped\.")
def outcome_dropped(run, found, action, node):
    best = [m for m in run.best_moves(node) if same_move(run, m.action, action)]
    require(run.is_good(node) and best and action in run.proposed(node), "no such good move")
    require(not any(map(run.is_good, run.children.get(node, []))), "it has a good child")


@claim(r"The search ended on a path that exists only that way\.")
def ended_on_it(run, found):
    node = int(found["node"])
    invented = run.nodes[node].get("imagined") and run.distance(node) == math.inf
    unreal = not run.arrival(given(run)) or (invented and not run.world.has_rules)
    require(node in run.path(given(run)) and unreal, "it did not")


@claim(rf"The real way to that state, from {N}, was dropped as a repeat\.")
def real_way_dropped(run, found, node):
    said = {run.nodes[id].get("state") for id in run.nodes if not run.arrival(id)}
    ways = [m for m in run.best_moves(node) if run.task.describe(m.state) in said]
    require(any(move.action in run.proposed(node) for move in ways), "no such way was proposed")


@claim(rf"It drew the search away from {N}, which was good\.")
def drew_away(run, found, node):
    chosen = run.steps[choice_step(run, found)].get("focus", [])
    require(run.is_good(node) and node not in chosen, "it was not good, or was chosen")


# Choices.


def _check_choice(run, found, node, rival, flaw, fate):
    require(run.is_good(node), "the node was not good")
    far, near, step = run.distance(rival), run.distance(node), choice_step(run, found)
    holds = {
        "a dead end": run.arrival(rival) and far == math.inf,
        "off the known solution": far == math.inf,
        "a wrong answer": far == math.inf and rival == given(run),
        "an impossible state": not run.arrival(rival)
        or (far == math.inf and run.nodes[rival].get("imagined")),
        "further from the goal": near + CLOSE < far < math.inf,
    }.get(flaw, far < math.inf and not run.fits(rival))
    require(holds, f"node {rival} is not {flaw}: {far} against {near}")
    if fate == "was pruned":
        statuses = [run.at(node, "status", n, "open") for n in (step - 1, step)]
        require(statuses == ["open", "pruned"], "it was not pruned then")
        require(rival in run.steps[step]["focus"], "the rival was not kept")
    elif fate == "was never taken up again":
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


@claim(rf"{N} was good, and tied at {FIGURE} with {N}, {FLAW}\. It {FATE}; order alone decided\.")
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


@claim(rf"{N} was good, but at a value of {FIGURE} it was pruned\.")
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


@claim(rf"{N} was good, and the search went on with {N}\.")
def went_on_with(run, found, node, rival):
    chosen = [run.nodes[id]["action"] for id in run.steps[found["lost_at"]]["focus"]]
    require(run.is_good(node) and run.nodes[rival]["action"] in chosen, "it did not")
    require(run.nodes[node]["status"] == "pruned", "it was not dropped")


@claim(rf"{TEXT} is a good move from {N}, and the search dropped it(?: as a repeat of {N})?\.")
def dropped(run, found, action, node, twin):
    move = move_named(run, node, action)
    require(move in run.best_moves(node) and move.action in run.proposed(node), "no such move")
    require(move.state not in map(run.state, run.children.get(node, [])), "it has that child")
    require(twin is None or run.nodes[twin]["state"] == run.task.describe(move.state), "no repeat")


@claim(rf"{TEXT} is a good move from {N}, but the same reply went on wrongly, to {N}\.")
def went_on_wrongly(run, found, action, node, child):
    require(move_named(run, node, action) in run.best_moves(node), "no such move")
    require(run.reading(int(found["call"])).startswith(f"{action}; "), "another reply")
    require(run.nodes[child]["parent"] == node and not run.is_good(child), "the child is good")


# Values that came from below.


def own_score(run, id):
    patches = [p for n, p in run.changes[id] if run.steps[n]["phase"] != "backup"]
    figures = (p[field] for field in ("h", "reward", "value") for p in patches if field in p)
    return next((float(x) for x in figures if x is not None), None)


def _two_nodes(found):
    return [_node(name) for name in re.findall(NODE, found["explanation"])[:2]]


@claim(r"It had the better score of the two, until values were backed up from below\.")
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


@claim(rf"{ROLLOUT} it went on with an impossible state\.")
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


# Answers and limits.


@claim(rf"The answer that ends in {N} is right, and {N} was given instead\.")
def right_answer(run, found, right, wrong):
    require(run.wins(right) and wrong == given(run) and not run.wins(wrong), "not so")


@claim(rf"The path to {N} holds the answer, and the model did not give it\.")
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
    rf"|The search ran out of turns|The search ended), while {NEAR}\."
)
def stopped_while(run, found, why, node, distance):
    near(run, found, node, distance)
    if "wrong answer" in why:
        require(run.task.is_goal(run.task.read_state(run.nodes[given(run)]["state"])), "no answer")
    if "depth limit" in why:
        require(max(n["depth"] for n in run.nodes.values()) >= min(run.limit, 7), "not reached")


@claim(rf"{N} is no solution, but was valued as one\.")
def taken_for_a_goal(run, found, node):
    require(node in run.path(given(run)) and not run.wins(node), "it is a solution")
    require(own_score(run, node) >= run.spec["settings"]["threshold"], "its value was lower")


@claim(rf"The goal {N} was generated but never selected\.")
def goal_not_taken(run, found, node):
    require(run.wins(node) and not run.taken(node), "it was selected")


@claim(r"It needs (\d+) moves?, and the depth limit is (\d+)\.")
def too_deep(run, found, needed, limit):
    require(run.distance(0) == int(needed) > int(limit) == run.limit, "it does not")


@claim(r"Whether an earlier step had lost it is unknown: the ground truth is too expensive[^.]*\.")
def partly_unknown(run, found):
    require(run.status == "budget" or not run.arrival(given(run)), "the rest is not certain")


@claim(r"No sequence of moves solves this instance\.")
def unsolvable(run, found):
    require(run.distance(0) == math.inf, "it is solvable")
