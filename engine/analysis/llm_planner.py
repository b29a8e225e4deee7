"""Where an LLM+P run was lost."""

from engine.analysis.diagnosis import finding as causes
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.diagnosis.reply_faults import server_fault
from engine.analysis.ground_truth import GroundTruth, Truth
from engine.methods.llm_planner.translate import Planned, identity


def translation_fault(truth: Truth) -> Finding | None:
    """A planner is exact, so it can only fail on a problem that the model wrote wrongly."""
    story = truth.story
    if not (isinstance(truth, GroundTruth) and isinstance(truth.task, Planned)):
        return None
    if (
        not story.display.origin
        and len(story.steps) > 1
        and story.steps[1].change.phase == "observe"
    ):
        for call in story.calls_in(1, "policy"):
            if story.reading(call).state != identity(truth.task):
                said = "The model's PDDL does not describe the problem that it was given."
                if fault := server_fault(call, story):
                    return Finding(causes.SERVER, f"{said} The server {fault}.", 1, 0, [call])
                return Finding(causes.POLICY, said, 1, 0, [call])
    return None
