"""A branch's edits of an evolution."""

from collections.abc import Mapping

from engine.errors import BadInput
from engine.methods.autohd.source import as_reply, example_for, from_person, short_name
from engine.methods.autohd.trials import VALIDATION, searches_for
from engine.record.autohd import Heuristic
from engine.record.spec import SetValue, Spec
from engine.text import number
from searchlens.autohd.heuristics import lineage_of
from storage.database import Database
from storage.runs import RunInfo


def rewritten_heuristics(
    database: Database, parent: RunInfo, texts: Mapping[str, str]
) -> list[tuple[Heuristic, str]]:
    """An edited heuristic is an edited reply: the one in which the model wrote it."""
    if texts and not parent.display.evolution:
        raise BadInput("This run is not an evolution. In a search, set heuristic=FILE.py instead.")
    bred = [member.heuristic for member in lineage_of(database, parent).bred()] if texts else []
    known = {name: old for old in bred for name in (old.id, short_name(old.id), str(old.node))}
    rewritten = []
    for name, text in texts.items():
        if not (old := known.get(str(name).strip().lower())):
            names = f"Its heuristics are h1 to h{len(bred)}" if bred else "It has none yet"
            raise BadInput(f"The run has no heuristic '{str(name)[:40]}'. {names}.")
        if not (new := from_person(text)).code.strip():
            raise BadInput(
                f"The code for {short_name(old.id)} is empty. Write heuristic(state, goal)."
            )
        if new.code == old.code:
            raise BadInput(f"The code is the same as {short_name(old.id)}'s. Change it first.")
        rewritten.append((old, as_reply(new.description, new.code)))
    return rewritten


def check_scores_compare(before: Spec, after: Spec, fork: int, scored: bool) -> None:
    for edit in after.interventions:
        if isinstance(edit, SetValue) and not 0 <= edit.value <= 1:
            raise BadInput(f"A heuristic's score must be from 0 to 1, not {number(edit.value)}.")
    old, new = (
        searches_for(spec, step, example_for(spec.task), VALIDATION)[0]
        for spec, step in ((before, fork), (after, fork + 1))
    )
    if scored and old != new:
        raise BadInput(
            "This changes the searches that score heuristics, so new scores could not be compared "
            "with the earlier ones. Branch at step 1, before the first score."
        )
