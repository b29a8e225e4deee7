"""Looking for real: choosing a place, checking it, and comparing it with what was foreseen."""

import math
from string import ascii_lowercase

from engine.beliefs.distribution import alignment, entropy, normalised
from engine.models.base import EXACT, Question, Request
from engine.procedures.believe import end_search
from engine.procedures.loop import act, goes_on, next_move
from engine.procedures.weigh import add_candidates, has_converged
from engine.record import Candidate, Look, Reply, Step
from engine.roles.believer import in_words, listed, unseen_by_type, world
from engine.roles.consult import LOGPROBS, consult, read_sentence, request
from engine.roles.parsing import read_letter
from engine.search import Search, Steps
from engine.text import number

# Servers give the log-probabilities of at most twenty tokens.
MAX_OPTIONS = 20
ALL_LETTERS = {**LOGPROBS, "top_logprobs": MAX_OPTIONS}


def sought(search: Search) -> str | None:
    task, state = world(search), search.root.state
    return task.sought(state) if task.unseen(state) else None


def base_agent(search: Search) -> Steps[None]:
    """One move of the agent that has the task."""
    search.outlook.target = ""
    has_model = search.model("policy") != EXACT
    move = None if has_model else world(search).obvious_move(search.root.state)
    if move := move or (yield from next_move(search)):
        yield from act(search, move)


def choose_and_ground(search: Search, rank: int = 1) -> Steps[str | None]:
    """The k-th best candidate, with ties going to belief; and one of its places, at random."""
    mind, task, nodes = search.outlook, world(search), search.nodes

    def merit(each: Candidate) -> tuple[bool, float, float]:
        node = nodes[each.node]
        return node not in search.forced, search.rank(node.value), -each.belief

    order = sorted((each for each in mind.candidates if not nodes[each.node].banned), key=merit)
    if not (order or mind.forced):
        search.update(search.root, status="dead")
        yield search.step("select", [search.root], "You pruned every check, so none is left.")
        return None
    if mind.forced:
        kind, reason = task.type_of(mind.forced) or mind.forced, "as you forced"
    elif nodes[order[0].node] in search.forced:
        kind, reason = order[0].type, "as you forced"
    else:
        chosen = order[min(rank, len(order)) - 1]
        kind, score = chosen.type, number(nodes[chosen.node].value)
        reason = f"whose score, {score}, is number {order.index(chosen) + 1} of {len(order)}"
    places, unseen = task.location_types()[kind], task.unseen(search.root.state)
    if getattr(search.settings, "revisit", "yes") == "no":
        places = [place for place in places if place in unseen] or places
    place = mind.forced if mind.forced in places else search.random("ground").choice(places)
    drawn = f", and drew {place} from its {len(places)}" * (
        len(places) > 1 and place != mind.forced
    )
    yield _settle(search, kind, f"Chose “{kind}”, {reason}{drawn}.")
    return place


def _settle(search: Search, kind: str | None, sentence: str) -> Step:
    rows, focus = [], []
    for each in search.outlook.candidates:
        node = search.nodes[each.node]
        search.update(node, status="expanded" if each.type == kind else "pruned")
        rows.append(search.row(node, each.belief, node.value, chosen=each.type == kind))
        focus += [node] * (each.type == kind)
    search.outlook.forced = ""
    search.forced.clear()
    return search.step("select", focus or [search.root], sentence, ["belief", "score"], rows)


def check(search: Search, place: str | None) -> Steps[Look | None]:
    """Go there, open it and look. None if the episode ended on the way."""
    task, mind = world(search), search.outlook
    if place is None:
        return None
    revisit = task.sight(search.root.state, place) is not None
    while goes_on(search) and (action := task.towards(search.root.state, place)):
        yield from act(search, action)
        # On the way it may come into view, wherever it is.
        if task.sought(search.root.state) != mind.target:
            break
    state, kind = search.root.state, str(task.type_of(place))
    things, over = task.sight(state, place), task.sought(state) != mind.target
    hit = things is not None and mind.target in things and not revisit
    if things is None or (over and not hit):
        if over:
            sentence = f"The {mind.target} came into view on the way to {place}."
            mind.target = ""
            yield search.step("align", [search.root], sentence)
        return None
    look = Look(kind, place, list(things), hit, mind.belief[kind], revisit=revisit)
    sentence = f"Checked: {in_words(place, things)}.{_align(search, look)}"
    if look.hit:
        sentence += f" The {mind.target} is found, and the base agent takes over."
        end_search(search, look)
    search.note_feedback()
    step = search.step("align", [search.root], sentence)
    step.change.look = look
    yield step
    return look


def _align(search: Search, look: Look) -> str:
    mind = search.outlook
    foreseen = next((c for c in mind.candidates if c.type == look.type and c.foresights), None)
    if not foreseen:
        return ""
    overlaps = (each.share * alignment(each.things, look.things) for each in foreseen.foresights)
    look.gain, look.alignment = foreseen.gain, round(math.fsum(overlaps), 9)
    mind.alignments.append(look.alignment)
    converged = ": it has converged" * (not look.hit and has_converged(search))
    return (
        f" Its overlap with the simulations, the alignment, is {number(look.alignment)}{converged}."
    )


def think_and_pick(search: Search, target: str) -> Steps[str | None]:
    """ReAct's next check. Its belief is its probability of choosing each type of place."""
    task, mind, root = world(search), search.outlook, search.root
    mind.target, places = target, _options(search)
    odds, place = _ask_where(search, places) if search.model("policy") != EXACT else ({}, None)
    mind.belief = normalised(task.by_type(odds), unseen_by_type(search))
    place = place or search.random("ground").choice(task.unseen(root.state))
    search.note_belief()
    types = sorted((kind for kind, p in mind.belief.items() if p), key=lambda k: -mind.belief[k])
    for node, each in zip(add_candidates(search, types), mind.candidates, strict=True):
        search.update(node, value=each.belief)
    source = "Its choice among the places has" if odds else "With no choice made, it has"
    sentence = f"{source} an entropy of {number(entropy(mind.belief))} over their types."
    rows = [search.row(search.nodes[each.node], each.belief) for each in mind.candidates]
    step = search.step("believe", [root], sentence, ["probability"], rows)
    step.change.candidates = mind.candidates
    yield step
    own = next(
        (search.nodes[c.node] for c in mind.candidates if c.type == task.type_of(place)), root
    )
    edited = any(search.nodes[each.node].pinned for each in mind.candidates) or own.banned
    if mind.forced or search.forced or edited:
        return (yield from choose_and_ground(search))
    yield _settle(search, task.type_of(place), f"Chose to check “{place}”.")
    return place


def _options(search: Search) -> list[str]:
    """Every other place, even those seen. If they are too many, one unseen place of each type."""
    task, state = world(search), search.root.state
    places = [place for place in task.all_places() if task.towards(state, place)]
    if len(places) > MAX_OPTIONS:
        places = list(task.first_unseen_by_type(state).values())[::-1]
    return places[:MAX_OPTIONS]


def _ask_where(search: Search, places: list[str]) -> tuple[dict[str, float], str | None]:
    root, target, named = (
        search.root,
        search.outlook.target,
        dict(zip(ascii_lowercase, places, strict=False)),
    )
    asked = request(search, root, root, "thought", Question("thought", root.state))
    [thought] = consult(search, "policy", [asked], read_sentence, str)

    def read(text: str, asked: Request, reply: Reply) -> tuple[dict[str, float], str] | None:
        odds, said = (read_letter(text, each, "".join(named)) for each in (reply, Reply(text)))
        if not (odds and said):
            return None
        if not reply.logprobs:
            search.note_flaw("had no log-probabilities, so the belief read from it is certain")
        return {named[x]: p for x, p in odds.items()}, named[max(said, key=said.__getitem__)]

    question = Question("belief_check", root.state, action=target, options=tuple(places))
    options = "\n".join(f"{letter.upper()}. {place}" for letter, place in named.items())
    words = {
        "thing": target,
        "options": options,
        "thought": (thought or "none").removeprefix("Thought: "),
    }
    asked = request(search, root, root, "belief_check", question, ALL_LETTERS, **words)
    return consult(search, "policy", [asked], read, lambda said: listed(said[0]))[0] or ({}, None)
