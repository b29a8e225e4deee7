"""Forming a belief when a search begins, and revising it after each real observation."""

from engine.beliefs.distribution import certain, entropy, normalised
from engine.beliefs.projection import after_a_miss
from engine.record import Look, Row, Step
from engine.roles.believer import (
    Supposal,
    first_hypotheses,
    prior,
    projected,
    revised_hypotheses,
    settings_of,
    unseen_by_type,
    world,
)
from engine.search import Search, Steps
from engine.spec import BeliefEdit, ForceCheck, SetBelief, SetHypotheses
from engine.text import count, number


def form_belief(search: Search, target: str) -> Steps[None]:
    """Once for each thing sought. The hypotheses are made once, and last the whole episode."""
    mind = search.outlook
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
    how = "the model's prior" if stated else "the same chance in every place not yet seen"
    sentence = f"Took over from the base agent, to look for the {target}. The belief is {how}"
    yield _report(search, {}, f"{sentence}, with an entropy of {number(entropy(mind.belief))}.")


def revise_and_project(search: Search, look: Look | None) -> Steps[None]:
    """Eq. 4: the observation revises the hypotheses, and they move the distribution."""
    mind, variant = search.outlook, settings_of(search).variant
    if not look or look.hit:
        return
    before, old, unseen = mind.belief, mind.hypotheses, unseen_by_type(search)
    if variant in ("random", "flat-prior"):
        mind.belief = normalised(unseen) if variant == "random" else before
        yield _report(search, before, f"The {variant} variant revises nothing.")
        return
    seen = Supposal(search.root, look.place, look.things, ruled_out(search, look))
    [new] = revised_hypotheses(search, [seen])
    [mind.belief] = projected(search, [(search.root, seen.belief, new)])
    mind.hypotheses = new
    added, dropped = (len(set(a) - set(b)) for a, b in ((new, old), (old, new)))
    sentence = (
        f"Added {count(added, 'hypothesis', 'hypotheses')} and dropped {dropped}. The entropy goes "
        f"from {number(entropy(before))} to {number(entropy(mind.belief))}."
    )
    yield _report(search, before, sentence)


def ruled_out(search: Search, look: Look) -> dict[str, float]:
    belief, unseen = search.outlook.belief, unseen_by_type(search)
    return belief if look.revisit else after_a_miss(belief, look.type, unseen)


def end_search(search: Search, find: Look) -> None:
    mind = search.outlook
    mind.belief, mind.last_find = certain(world(search).location_types(), find.type), find
    search.note_belief(found=True)
    mind.target = ""


def _report(search: Search, before: dict[str, float], sentence: str) -> Step:
    belief = search.outlook.belief
    search.note_belief()
    rows = [
        Row(None, kind, [*([before[kind]] if before else []), belief[kind]], belief[kind] > 0)
        for kind in sorted(belief, key=lambda kind: -belief[kind])
    ]
    columns = ["before"] * bool(before) + ["belief"]
    return search.step("believe", [search.root], sentence, columns, rows)


def edit_belief(search: Search, edit: BeliefEdit) -> str:
    """Applies a branch's change, and says what was done."""
    mind = search.outlook
    if isinstance(edit, ForceCheck):
        mind.forced = edit.place
        return f"forced the next check to be of {edit.place}"
    if not isinstance(edit, SetBelief | SetHypotheses):
        # The task was loaded with the thing already there.
        return f"moved the {edit.thing} to {edit.place}, which the agent does not know"
    if not mind.target:
        return "changed a belief that the agent no longer holds"
    before = entropy(mind.belief)
    if isinstance(edit, SetBelief):
        mind.belief = normalised({kind: edit.distribution.get(kind, 0) for kind in mind.belief})
    else:
        [mind.belief] = projected(search, [(search.root, mind.belief, edit.hypotheses)])
        mind.hypotheses = edit.hypotheses
    search.note_belief()
    what = "belief" if isinstance(edit, SetBelief) else "hypotheses"
    after = entropy(mind.belief)
    return f"changed the {what}, and so the entropy from {number(before)} to {number(after)}"
