"""What a foreign run adds to its summary, and Tree of Thoughts' two success rates."""

from typing import Any

from engine.text import clipped, count
from searchlens.config.sharing import is_shared
from searchlens.importing import tree_of_thoughts
from searchlens.importing.subject import UNKNOWN
from searchlens.importing.verdicts import logged_verdict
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
    last = read_steps(database, run.id, run.steps, run.steps)
    if (logged := logged_verdict(last)) is not None:
        fields["right_by_the_log"] = logged
    if run.display.origin == tree_of_thoughts.ORIGIN and run.spec.task in ("game24", UNKNOWN):
        answers = [answer for step in last for answer in step.change.answers]
        if answers or run.spec.task != UNKNOWN:
            fields["first_answer_right"] = bool(answers and answers[0].correct)
    return fields


def rates_sentence(summaries: list[dict[str, Any]]) -> str:
    return " ".join(filter(None, [_success_rates(summaries), _agreement(summaries)]))


def _agreement(summaries: list[dict[str, Any]]) -> str:
    both = [s for s in summaries if "right_by_the_log" in s and s["status"] in ("solved", "failed")]
    others = [s["id"] for s in both if s["right_by_the_log"] != (s["status"] == "solved")]
    if not both:
        return ""
    same, unjudged = len(both) - len(others), len(summaries) - len(both)
    said = (
        f"Our verdict (right or wrong) agrees with the log's in {same:,} of "
        f"{count(len(both), 'run')}."
    )
    said += f" {count(unjudged, 'other')} cannot be compared." if unjudged else ""
    return said + (f" They differ in {clipped(', '.join(others), 100)}." if others else "")


def _success_rates(summaries: list[dict[str, Any]]) -> str:
    rated = [summary for summary in summaries if "first_answer_right" in summary]
    if not rated:
        return ""
    solved = sum(summary["status"] == "solved" for summary in rated)
    first = sum(summary["first_answer_right"] for summary in rated)
    return (
        f"Some final answer is right in {solved:,} of {count(len(rated), 'Tree of Thoughts run')} "
        f"({solved / len(rated):.0%}); the first is right in {first:,} ({first / len(rated):.0%})."
    )
