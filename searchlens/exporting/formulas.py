"""The formulas that an HTML export holds, as it has no server to typeset them."""

from collections.abc import Iterator, Sequence

from searchlens.exporting.choices import Filter
from searchlens.viewing.player_data import question_of
from storage.database import Database
from storage.history import stream_steps
from storage.runs import RunInfo
from viz.html.mathml import Piece
from viz.html.typesetting import typeset


def formulas(database: Database, runs: Sequence[RunInfo], keep: Filter) -> dict[str, list[Piece]]:
    """By paragraph. Texts are scrubbed first, as a formula splits a name into its letters."""
    texts = (keep.text(text) for run in runs for text in _texts(database, run))
    paragraphs = dict.fromkeys(paragraph for text in texts for paragraph in text.split("\n\n"))
    return {text: pieces for text in paragraphs if (pieces := typeset(text)) != [text]}


def _texts(database: Database, run: RunInfo) -> Iterator[str]:
    if not (question := question_of(database, run)):
        return
    yield question
    for step in stream_steps(database, run.id, 0, run.steps):
        yield step.why.sentence
        yield from (row.label for row in step.why.rows)
        for patch in step.change.patches:
            yield from (text for text in (patch.action, patch.state) if isinstance(text, str))
