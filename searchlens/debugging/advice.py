"""What to do next with a recorded program, which SearchLens cannot repair by itself."""

from engine.analysis.diagnosis.finding import BUDGET, EVALUATOR, UNSOLVABLE, Finding
from searchlens.recording.runs import program_of
from storage.database import Database
from storage.runs import RunInfo


def advice_on(database: Database, run: RunInfo, found: Finding) -> str | None:
    """None unless the run has a program that can be run again here."""
    if not program_of(database, run) or found.cause == UNSOLVABLE:
        return None
    if run.status == "error":
        return (
            f"The program's output is in `searchlens show {run.id} --json`. After you fix the "
            f"error, continue with `searchlens resume {run.id}`. To change the command, record it "
            "again."
        )
    if found.cause == BUDGET:
        return (
            f"To test this diagnosis, raise the limit: `searchlens resume {run.id}` with "
            "--max-calls N or --max-tokens N."
        )
    if not found.cause:
        return None
    # Every sample of a score counts, whereas one good proposal is enough.
    calls = found.calls if found.cause == EVALUATOR else found.calls[:1]
    replies = " ".join(f"--reply {call.id}=TEXT" for call in calls) or "--reply CALL=TEXT"
    return (
        "To test this diagnosis, run the program again with a better reply in place of TEXT: "
        f"`searchlens branch {run.id} {replies}`."
    )
