"""The simulated model as a searcher for hidden things.

Here it does not know where the thing is, or there would be nothing to believe. It knows how such
worlds are drawn, and reasons from what has been seen; a fault is a confident wrong guess.
"""

import math
import re
from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

from engine.core.model import Question
from engine.methods.align_while_search.projection import reweighted, support, type_named
from engine.models.simulated.mind import Mind, answers
from engine.probability import normalised
from engine.record.calls import Reply
from engine.tasks.hiding import HidingTask

LIKELIEST, POSSIBLE = "The {} is probably at: {}.", "The {} may be at: {}."
OWN_LINE = re.compile(r"These people .*: .*\.|The .* (?:is probably|may be) at: .*\.")
# It names a habit that is this likely, and a second type of place that is this likely.
CONVINCING, WORTH_A_MENTION = 0.4, 0.2
# The share of its choice that goes to a place that it has already seen.
FORGETFULNESS = 0.01
Sights = Mapping[str, tuple[str, ...]]


def _world(mind: Mind) -> HidingTask[Any]:
    assert isinstance(mind.task, HidingTask)
    return mind.task


def _odds(mind: Mind, question: Question, also: Sights) -> dict[str, float]:
    """For each place not yet seen. With no statistics to go by, they are all alike."""
    task = _world(mind)
    unseen = [place for place in task.unseen(question.state) if place not in also]
    exact = task.posterior(question.state, question.action, also) or {}
    odds = normalised({place: exact.get(place, 0) for place in unseen}) if unseen else {}
    if mind.faulty and unseen:
        return {place: p / 3 for place, p in odds.items()} | {mind.rng.choice(unseen): 2 / 3}
    return odds


def _hypotheses(mind: Mind, question: Question, also: Sights) -> str:
    task, thing = _world(mind), question.action
    types, habits = task.by_type(_odds(mind, question, also)), task.habits(question.state, also)
    lines = [habit for habit, p in habits.items() if p >= CONVINCING][:1]
    if mind.faulty and habits:
        lines = [mind.rng.choice(list(habits))]
    first, *rest = sorted(types, key=lambda kind: -types[kind])
    lines.append(LIKELIEST.format(thing, first))
    lines += [POSSIBLE.format(thing, kind) for kind in rest[:1] if types[kind] >= WORTH_A_MENTION]
    # What a person wrote stands, until the places that it names have been searched.
    left = task.by_type({p: 1 for p in task.unseen(question.state) if p not in also})
    theirs = [line for line in question.tried if not OWN_LINE.fullmatch(line)]
    lines += [line for line in theirs if left.get(type_named(line, types) or "", 1)]
    return "\n".join(f"- {line}" for line in lines)


@answers
def belief_hypotheses(mind: Mind, question: Question) -> str:
    return _hypotheses(mind, question, {})


@answers
def belief_revision(mind: Mind, question: Question) -> str:
    return _hypotheses(mind, question, question.options[0])


@answers
def belief_prior(mind: Mind, question: Question) -> str:
    """In round figures, as models give them. One fault in three names a place that is not there."""
    types = _world(mind).by_type(_odds(mind, question, {}))
    lines = [f"{kind}: {round(20 * p) / 20 or round(p, 2)}" for kind, p in types.items() if p]
    return "\n".join(lines + (["garage: 0.1"] if mind.faulty and mind.rng.random() < 1 / 3 else []))


@answers
def belief_projection(mind: Mind, question: Question) -> str:
    """It compares the belief with what the words alone suggest."""
    belief = {kind: p for kind, p in question.options[0].items() if p}
    leaning = {kind: support(kind, question.action, question.tried) for kind in belief}
    suggested = reweighted(dict.fromkeys(belief, 1.0), leaning, 1.5)
    boost = [kind for kind in belief if leaning[kind] > 0 and suggested[kind] > belief[kind]]
    suppress = [
        kind for kind in belief if leaning[kind] <= 0 and suggested[kind] < belief[kind] / 1.5
    ]
    if mind.faulty:
        boost, suppress = [mind.rng.choice(list(belief))], boost
    return f"Boost: {', '.join(boost) or 'none'}\nSuppress: {', '.join(suppress) or 'none'}"


@answers
def belief_observation(mind: Mind, question: Question) -> str:
    """The target is there as often as the agent believes. A fault imagines another place."""
    task, thing, (place, chance) = _world(mind), question.action, question.options[0]
    if mind.faulty:
        place, chance = mind.rng.choice(task.unseen(question.state)), 0.5
    others = [other for other in task.draw_sight(question.state, place, mind.rng) if other != thing]
    seen = [thing, *others] if mind.rng.random() < chance else others
    return f"You see: {', '.join(seen) or 'nothing'}"


@answers
def belief_check(mind: Mind, question: Question) -> Reply:
    """It picks the likeliest place, and its probabilities are its odds."""
    odds = _odds(mind, question, {})
    lettered = zip(ascii_uppercase, question.options, strict=False)
    shares = normalised(
        {letter: max(odds.get(place, 0), FORGETFULNESS) for letter, place in lettered}
    )
    logprobs = {letter: round(math.log(p), 6) for letter, p in shares.items()}
    return Reply(max(shares, key=shares.__getitem__), logprobs=[logprobs])
