"""Forming a belief when a search begins, and revising it after each real observation."""

from engine.core.search import Search, Steps
from engine.methods.align_while_search.agent import Agent
from engine.methods.align_while_search.projection import after_a_miss
from engine.methods.align_while_search.questions import (
    Supposal,
    first_hypotheses,
    prior,
    projected,
    revised_hypotheses,
    settings_of,
    unseen_by_type,
    world,
)
from engine.probability import certain, entropy, normalised
from engine.record.align_while_search import Belief, Look
from engine.record.spec import BeliefEdit, ForceCheck, SetBelief, SetHypotheses
from engine.record.steps import Row, Step
from engine.sentences.align_while_search import Looking
from engine.sentences.template import Text


def form_belief(search: Search, target: str) -> Steps[None]:
    """Once for each thing sought. The hypotheses are made once, and last the whole episode."""
    mind = search.own(Agent)
    if mind.target == target:
        return
    mind.target, mind.alignments = target, []
    unseen, stated = unseen_by_type(search), None
    if settings_of(search).variant != "random":
        if mind.hypotheses and (find := mind.last_find):
            # They were about another thing, and have yet to take in what was seen beside it.
            seen = Supposal(search.root, find.place, find.things, mind.belief)
            [mind.hypotheses] = revised_hypotheses(search, [seen])
        mind.hypotheses = mind.hypotheses or first_hypotheses(search)
        stated = prior(search)
    mind.belief = stated or normalised(unseen)
    says = Looking.FORMED(target=target, stated=bool(stated), entropy=entropy(mind.belief))
    yield _report(search, {}, says)


def revise_and_project(search: Search, look: Look | None) -> Steps[None]:
    """Eq. 4: the observation revises the hypotheses, and they move the distribution."""
    mind, variant = search.own(Agent), settings_of(search).variant
    if not look or look.hit:
        return
    before, old, unseen = mind.belief, mind.hypotheses, unseen_by_type(search)
    if variant in ("random", "flat-prior"):
        mind.belief = normalised(unseen) if variant == "random" else before
        yield _report(search, before, Looking.UNREVISED(variant=variant))
        return
    seen = Supposal(search.root, look.place, look.things, ruled_out(search, look))
    [new] = revised_hypotheses(search, [seen])
    [mind.belief] = projected(search, [(search.root, seen.belief, new)])
    mind.hypotheses = new
    added, dropped = (len(set(a) - set(b)) for a, b in ((new, old), (old, new)))
    entropies = {"before": entropy(before), "after": entropy(mind.belief)}
    yield _report(search, before, Looking.REVISED(added=added, dropped=dropped, **entropies))


def ruled_out(search: Search, look: Look) -> dict[str, float]:
    belief, unseen = search.own(Agent).belief, unseen_by_type(search)
    return belief if look.revisit else after_a_miss(belief, look.type, unseen)


def record_belief(search: Search, found: bool = False) -> None:
    mind, root = search.own(Agent), search.root.id
    search.draft.change.belief = Belief(mind.target, mind.belief, root, mind.hypotheses, found)


def end_search(search: Search, find: Look) -> None:
    mind = search.own(Agent)
    mind.belief, mind.last_find = certain(world(search).location_types(), find.type), find
    record_belief(search, found=True)
    mind.target = ""


def _report(search: Search, before: dict[str, float], says: Text) -> Step:
    belief = search.own(Agent).belief
    record_belief(search)
    rows = [
        Row(None, kind, [*([before[kind]] if before else []), belief[kind]], belief[kind] > 0)
        for kind in sorted(belief, key=lambda kind: -belief[kind])
    ]
    columns = ["before", "belief"] if before else ["belief"]
    return search.step("believe", [search.root], says, columns, rows)


def edit_belief(search: Search, edit: BeliefEdit) -> Text:
    """Applies a branch's change, and says what was done."""
    mind = search.own(Agent)
    if isinstance(edit, ForceCheck):
        mind.forced = edit.place
        return Looking.SET_CHECK(place=edit.place)
    if not isinstance(edit, SetBelief | SetHypotheses):
        # The task was loaded with the thing already there.
        return Looking.SET_PLACE(thing=edit.thing, place=edit.place)
    if not mind.target:
        return Looking.SET_TOO_LATE()
    before = entropy(mind.belief)
    if isinstance(edit, SetBelief):
        mind.belief = normalised({kind: edit.distribution.get(kind, 0) for kind in mind.belief})
    else:
        [mind.belief] = projected(search, [(search.root, mind.belief, edit.hypotheses)])
        mind.hypotheses = edit.hypotheses
    record_belief(search)
    what = "belief" if isinstance(edit, SetBelief) else "hypotheses"
    return Looking.SET_BELIEF(what=what, before=before, after=entropy(mind.belief))
