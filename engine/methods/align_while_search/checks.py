"""Looking for real: choosing a place, checking it, and comparing it with what was foreseen."""

import math
from string import ascii_lowercase

from engine.core.model import EXACT, Question, Request
from engine.core.search import Search, Steps
from engine.methods.align_while_search.agent import Agent
from engine.methods.align_while_search.belief_updates import end_search, record_belief
from engine.methods.align_while_search.questions import in_words, listed, unseen_by_type, world
from engine.methods.align_while_search.scoring import add_candidates, has_converged
from engine.probability import alignment, entropy, normalised
from engine.procedures.closed_loop import act, goes_on, next_move
from engine.record.align_while_search import Candidate, Look
from engine.record.calls import Reply
from engine.record.steps import Step
from engine.roles.consult import LOGPROBS, consult, read_sentence, request
from engine.roles.parsing import read_letter
from engine.sentences.align_while_search import Looking
from engine.sentences.steps import Flaw, Say
from engine.sentences.template import Text

# Servers give the log-probabilities of at most twenty tokens.
MAX_OPTIONS = 20
ALL_LETTERS = {**LOGPROBS, "top_logprobs": MAX_OPTIONS}


def sought(search: Search) -> str | None:
    task, state = world(search), search.root.state
    return task.sought(state) if task.unseen(state) else None


def base_agent(search: Search) -> Steps[None]:
    """One move of the agent that has the task."""
    search.own(Agent).target = ""
    has_model = search.model("policy") != EXACT
    move = None if has_model else world(search).obvious_move(search.root.state)
    if move := move or (yield from next_move(search)):
        yield from act(search, move)


def choose_and_ground(search: Search, rank: int = 1, revisit: str = "yes") -> Steps[str | None]:
    """The k-th best candidate, with ties going to belief; and one of its places, at random."""
    mind, task, nodes = search.own(Agent), world(search), search.draft.nodes

    def merit(each: Candidate) -> tuple[bool, float, float]:
        node = nodes[each.node]
        return node not in search.forced, search.rank(node.value), -each.belief

    order = sorted((each for each in mind.candidates if not nodes[each.node].banned), key=merit)
    if not (order or mind.forced):
        search.update(search.root, status="dead")
        yield search.step("select", [search.root], Looking.ALL_PRUNED())
        return None
    if mind.forced:
        kind, reason = task.type_of(mind.forced) or mind.forced, Say.AS_FORCED()
    elif nodes[order[0].node] in search.forced:
        kind, reason = order[0].type, Say.AS_FORCED()
    else:
        chosen = order[min(rank, len(order)) - 1]
        kind, score = chosen.type, nodes[chosen.node].value
        reason = Looking.RANKED(score=score, rank=order.index(chosen) + 1, count=len(order))
    places, unseen = task.location_types()[kind], task.unseen(search.root.state)
    if revisit == "no":
        places = [place for place in places if place in unseen] or places
    place = mind.forced if mind.forced in places else search.random("ground").choice(places)
    drawn = len(places) > 1 and place != mind.forced
    says = Looking.CHOSE(type=kind, reason=reason, drawn=drawn, place=place, places=len(places))
    yield _settle(search, kind, says)
    return place


def _settle(search: Search, kind: str | None, says: Text) -> Step:
    rows, focus = [], []
    for each in search.own(Agent).candidates:
        node = search.draft.nodes[each.node]
        search.update(node, status="expanded" if each.type == kind else "pruned")
        rows.append(search.row(node, each.belief, node.value, chosen=each.type == kind))
        if each.type == kind:
            focus.append(node)
    search.own(Agent).forced = ""
    search.forced.clear()
    return search.step("select", focus or [search.root], says, ["belief", "score"], rows)


def check(search: Search, place: str | None) -> Steps[Look | None]:
    """Go there, open it and look. None if the episode ended on the way."""
    task, mind = world(search), search.own(Agent)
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
            says, mind.target = Looking.IN_VIEW(target=mind.target, place=place), ""
            yield search.step("align", [search.root], says)
        return None
    look = Look(kind, place, list(things), hit, mind.belief[kind], revisit=revisit)
    seen, aligned = in_words(place, things), _align(search, look)
    says = Looking.CHECKED(seen=seen, alignment=aligned, hit=hit, target=mind.target)
    if hit:
        end_search(search, look)
    search.draft.change.look, search.draft.why.feedback = look, True
    yield search.step("align", [search.root], says)
    return look


def _align(search: Search, look: Look) -> Text:
    mind = search.own(Agent)
    foreseen = next((c for c in mind.candidates if c.type == look.type and c.foresights), None)
    if not foreseen:
        return ""
    overlaps = (each.share * alignment(each.things, look.things) for each in foreseen.foresights)
    look.gain, look.alignment = foreseen.gain, round(math.fsum(overlaps), 9)
    mind.alignments.append(look.alignment)
    converged = not look.hit and has_converged(search)
    return Looking.ALIGNED(alignment=look.alignment, converged=converged)


def think_and_pick(search: Search, target: str) -> Steps[str | None]:
    """ReAct's next check. Its belief is its probability of choosing each type of place."""
    task, mind, root = world(search), search.own(Agent), search.root
    mind.target, places = target, _options(search)
    odds, place = _ask_where(search, places) if search.model("policy") != EXACT else ({}, None)
    mind.belief = normalised(task.by_type(odds), unseen_by_type(search))
    place = place or search.random("ground").choice(task.unseen(root.state))
    record_belief(search)
    types = sorted((kind for kind, p in mind.belief.items() if p), key=lambda k: -mind.belief[k])
    for node, each in zip(add_candidates(search, types), mind.candidates, strict=True):
        search.update(node, value=each.belief)
    says = Looking.CHOICE(chose=bool(odds), entropy=entropy(mind.belief))
    rows = [search.row(search.draft.nodes[each.node], each.belief) for each in mind.candidates]
    search.draft.change.candidates = mind.candidates
    yield search.step("believe", [root], says, ["probability"], rows)
    own = next(
        (search.draft.nodes[c.node] for c in mind.candidates if c.type == task.type_of(place)), root
    )
    edited = any(search.draft.nodes[each.node].pinned for each in mind.candidates) or own.banned
    if mind.forced or search.forced or edited:
        return (yield from choose_and_ground(search))
    yield _settle(search, task.type_of(place), Looking.PICKED(place=place))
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
        search.own(Agent).target,
        dict(zip(ascii_lowercase, places, strict=False)),
    )
    asked = request(search, root, root, "thought", Question("thought", root.state))
    [thought] = consult(search, "policy", [asked], read_sentence, str)

    def read(text: str, asked: Request, reply: Reply) -> tuple[dict[str, float], str] | None:
        odds, said = (read_letter(text, each, "".join(named)) for each in (reply, Reply(text)))
        if not (odds and said):
            return None
        if not reply.logprobs:
            search.draft.note_flaw(Flaw.NO_LOGPROBS)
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
