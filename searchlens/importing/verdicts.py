"""A log's own verdict on a run, which is kept beside ours."""

from collections.abc import Sequence

from engine.record.steps import Outcome, Step
from searchlens.importing.tree_builder import Recording

# A field of the node that the last step is about. After a comma it may say more.
FIELD, RIGHT, WRONG = "the log’s verdict", "right", "wrong"


def note_verdict(
    recording: Recording, node: int, outcome: Outcome, logged: bool | None, why: str = ""
) -> None:
    """Call it before the last step. `why` explains a difference, if that is known."""
    if logged is None:
        return
    said = RIGHT if logged else WRONG
    recording.update(node, fields=(recording.nodes[node]["fields"] or {}) | {FIELD: said})
    if outcome.status in ("solved", "failed") and logged != (outcome.status == "solved"):
        outcome.message += f" The log calls it {said}. {why or ''}".rstrip()


def logged_verdict(last: Sequence[Step]) -> bool | None:
    said = (fields.get(FIELD) for step in last for fields in step.change.fields.values())
    return next((text.partition(",")[0] == RIGHT for text in said if text), None)
