"""What a foreign run adds to its summary, and Tree of Thoughts' two success rates."""

from typing import Any

from engine.text import count
from searchlens.config.sharing import is_shared
from searchlens.importing import tree_of_thoughts
from storage.database import Database
from storage.history import read_steps
from storage.programs import find_program
from storage.runs import RunInfo


def summary_fields(database: Database, run: RunInfo) -> dict[str, Any]:
    if not run.display.origin:
        return {}
    fields: dict[str, Any] = {"origin": run.display.origin, "lacks": run.display.lacks}
    fields["inferred"] = run.display.inferred
    if program := None if is_shared() else find_program(database, run.id):
        fields["command"] = program.launch.command
    if run.display.origin == tree_of_thoughts.ORIGIN:
        last = read_steps(database, run.id, run.steps, run.steps)
        answers = [answer for step in last for answer in step.change.answers]
        fields["first_answer_right"] = bool(answers and answers[0].correct)
    return fields


def rates_sentence(summaries: list[dict[str, Any]]) -> str:
    rated = [summary for summary in summaries if "first_answer_right" in summary]
    if not rated:
        return ""
    solved = sum(summary["status"] == "solved" for summary in rated)
    first = sum(summary["first_answer_right"] for summary in rated)
    return (
        f"Some final answer is right in {solved:,} of {count(len(rated), 'Tree of Thoughts run')} "
        f"({solved / len(rated):.0%}); the first is right in {first:,} ({first / len(rated):.0%})."
    )
