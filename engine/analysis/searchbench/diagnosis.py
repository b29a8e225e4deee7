"""Where a SearchBench run was lost."""

from engine.analysis.diagnosis import finding as causes
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.diagnosis.reply_faults import server_fault
from engine.analysis.story import Story
from engine.methods.searchbench import failures


def whole_answer_fault(story: Story, message: str) -> Finding:
    """SearchBench's methods make no tree of moves: the last reply decides."""
    tries = [(n, step.change.attempt) for n, step in enumerate(story.steps) if step.change.attempt]
    step, attempt = tries[-1]
    verdict = next(step.why.verdict for step in story.steps if step.why.verdict)
    if verdict.best_cost == float("inf"):
        return Finding(causes.UNSOLVABLE, "No sequence of moves solves this instance.", 0, 0)
    # A second stage only copies the instance in, so a wrong answer may be the first's.
    suspects = [story.calls[attempt.call]]
    if attempt.stage == 2:
        parent = story.tree[attempt.node]["parent"]
        suspects += story.calls_about(parent, "policy")
    found = Finding(causes.POLICY, message, step, attempt.node, suspects)
    if verdict.failure == failures.INCOMPLETE and (fault := server_fault(suspects[0], story)):
        found.cause, found.explanation = causes.SERVER, f"{message} The server {fault}."
    elif verdict.failure == failures.KILLED:
        found.cause, found.setting = causes.BUDGET, "seconds"
    return found
