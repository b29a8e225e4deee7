"""How a recorded program's run is judged, from what it printed."""

import re
import subprocess
from collections.abc import Mapping
from typing import Any

from engine.offers import Offer
from engine.record.steps import Outcome
from engine.tasks.base import Task
from engine.text import clipped
from searchlens.recording.launch import environment
from storage.programs import Launch

CHECK_SECONDS = 600
# A shell's ways to say that it could not run a command.
NOT_RUN = (126, 127)
# An answer is looked for in the end of the output.
ANSWER_CHARACTERS = 2000
NO_VERDICT = "The program ended. Give --expect, --check or --task to have its result graded."
FAILED_FIRST = (
    "No call came through SearchLens. If it could not reach a server, it may name one itself: give "
    "it {base_url} in that place."
)
NO_CALL = (
    "No call came through SearchLens. Most likely the program names its server itself, in its "
    "code or its settings, and does not read OPENAI_BASE_URL or ANTHROPIC_BASE_URL: give it "
    "{base_url} as that argument. Or it answered from a cache, or uses another provider's API."
)


def verdict_on(
    printed: str, launch: Launch, keys: Mapping[str, str], task: Task[Any] | None
) -> Outcome | None:
    """None if the output does not settle it."""
    if launch.expect is not None:
        shown = f"“{clipped(launch.expect, 80)}”"
        if holds(printed, launch.expect):
            return Outcome("solved", f"Solved: the program printed {shown}.")
        return Outcome("failed", f"Not solved: the program did not print {shown}.")
    if launch.check is not None:
        return _checked(printed, launch, keys)
    return _judged(printed, task) if task and task.has_judge and not task.judge_runs_code else None


def holds(printed: str, expected: str) -> bool:
    """As whole words and numbers: 24 is not in 124, 24.5 or -24."""
    words = r"\s+".join(map(re.escape, (text := expected.strip()).split()))
    before = (r"(?<!\w)" if text[0].isalnum() else "") + (
        r"(?<!\d[.,])(?<!(?<!\w)-)" if text[0].isdigit() else ""
    )
    after = (r"(?!\w)" if text[-1].isalnum() else "") + (
        r"(?!,\d{3}|\.0*[1-9])" if text[-1].isdigit() else ""
    )
    return bool(re.search(before + words + after, printed))


def _checked(printed: str, launch: Launch, keys: Mapping[str, str]) -> Outcome:
    try:
        status = subprocess.run(
            launch.check or "",
            shell=True,
            input=printed.encode(),
            stdout=subprocess.DEVNULL,
            cwd=launch.folder,
            env=environment(launch, keys),
            timeout=CHECK_SECONDS,
        ).returncode
    except subprocess.TimeoutExpired:
        return Outcome("finished", "The check took over ten minutes, so there is no verdict.")
    if status in NOT_RUN or status < 0:
        return Outcome(
            "finished", f"The check could not run (status {status}), so there is no verdict."
        )
    if status:
        return Outcome("failed", f"Not solved: the check ended with exit status {status}.")
    return Outcome("solved", "Solved: the check passed.")


def _judged(printed: str, task: Task[Any]) -> Outcome | None:
    """In a puzzle, only a right plan settles it: the tree may hold one that was not printed."""
    if not (moves := task.read_plan(printed[-ANSWER_CHARACTERS:], task.initial)):
        return None
    check = task.check(solution := task.solution(moves))
    if check.correct:
        said = "Solved: the grader accepts what the program printed."
        return Outcome("solved", said, solution, check.cost)
    if Offer.RULES in task.offers or not check.graded:
        return None
    return Outcome(
        "failed", f"The grader rejects what the program printed. {check.reason}", solution
    )
