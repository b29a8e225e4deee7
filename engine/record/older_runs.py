"""The first release recorded some things only in words. This reads them, in its frozen wording."""

import re

from engine.record.calls import Call
from engine.record.spec import Display, Trait
from engine.record.steps import Ending, Reading, Rule, Step, Termination

_BY_ROUND = {
    "expansion": [Trait.GRAPH_SEARCH],
    "level": [Trait.BEAM],
    "attempt": [Trait.WHOLE_PLANS, Trait.NO_SEARCH],
    "move": [Trait.NO_SEARCH],
    "decision": [Trait.NO_SEARCH],
}
_ENDINGS = {
    r"reached the threshold of": Ending.THRESHOLD,
    r"the depth limit of \d+ was reached|which is the depth limit": Ending.DEPTH_LIMIT,
    r"iterations? reached a goal|taken its budget of": Ending.BUDGET,
}


def traits_of(display: Display) -> list[Trait]:
    if display.traits is not None:
        return display.traits
    labels = {
        Trait.BACKS_UP: display.round_phase == "backup",
        Trait.RANKS_BY_H: display.value_name == "h",
        Trait.NAMED_BFS: "BFS" in display.method_title,
        Trait.NAMED_DFS: "DFS" in display.method_title,
    }
    traits = [*_BY_ROUND.get(display.round_name, []), *filter(labels.get, labels)]
    return [t for t in traits if not (display.origin and t is Trait.GRAPH_SEARCH)]


def add_types(step: Step, calls: dict[int, Call]) -> None:
    """Give a step of such a run the typed fields that it lacks."""
    why = step.why
    if not why.parsed:
        pairs = zip(step.change.calls, why.readings, strict=False)
        why.parsed = [_reading(text, calls.get(id)) for id, text in pairs]
    if "exploration" in why.columns or "vote" in why.columns:
        why.rule = Rule.VOTE if "vote" in why.columns else Rule.UPPER_BOUND
    if step.change.phase == "finish" and not why.termination:
        kinds = (kind for words, kind in _ENDINGS.items() if re.search(words, why.sentence))
        gave_up = why.sentence.startswith("The search offers its best attempt")
        why.termination = Termination(next(kinds, Ending.ANSWER), best_attempt=gave_up)


def _reading(text: str, call: Call | None) -> Reading:
    figure = re.search(r"(-?\d+(?:\.\d+)?(?:e-?\d+)?|∞)$", text)
    asked = re.search(r"(?m)^Next [\w ]+: (.*)$", call.prompt if call else "")
    return Reading(
        unread=not text,
        moves=[] if text in ("", "no move") else text.split("; "),
        value=float(figure[1].replace("∞", "inf")) if figure else None,
        state=text,
        after=asked[1] if asked else "",
    )
