"""A stored run's story, and the truth to hold it against."""

import json
import math
from collections.abc import Sequence
from typing import Any

from engine.analysis.breakpoints import Hit, Watch, read_breakpoints
from engine.analysis.ground_truth import MAX_WORK, GroundTruth, Truth, UsersWord
from engine.analysis.story import Story
from engine.core.model import YOU
from engine.errors import BadInput
from engine.methods.pg_td.decoding import NextTokens
from engine.methods.searchbench import NAMES
from engine.offers import Offer
from engine.record.searchbench import LOG_ORIGIN
from engine.record.spec import Limits, Spec, Trait
from engine.record.steps import Outcome
from engine.runner.execution import InMemory
from engine.runner.specs import display_of, load_task, refusal_of
from engine.tasks import all_tasks
from searchlens.running.connection import free_model
from storage.database import Database
from storage.history import read_calls, read_steps
from storage.runs import RunInfo

MAX_SOLUTION = 10_000


def story_of(database: Database, run: RunInfo) -> Story:
    steps = read_steps(database, run.id, 0, run.steps)
    return Story(run.display, steps, read_calls(database, run.id))


def ground_truth(spec: Spec, story: Story, simulated: bool, max_work: int = MAX_WORK) -> Truth:
    """Where the task is unknown, or the nodes are not its states, a truth that knows nothing."""
    holds_states = not (story.display.evolution or Trait.THINKING in story.traits)
    is_whole_answer = spec.method in NAMES or story.display.origin == LOG_ORIGIN
    if spec.task not in all_tasks() or not holds_states or is_whole_answer:
        return UsersWord(story, [], [])
    try:
        task, settings = load_task(spec), spec.settings_at(math.inf)
    except BadInput:
        # An earlier release accepted this input, and the run must still open.
        return UsersWord(story, [], [])
    # A search over tokens goes on for as long as the program does.
    limited = "depth" in settings and settings.get("policy") != NextTokens.name
    limit = (settings["depth"] or task.horizon) if limited else math.inf
    return GroundTruth(story, task, limit, simulated, max_work)


def watch(database: Database, run: RunInfo, breakpoints: Sequence[str]) -> tuple[Watch, list[Hit]]:
    """A watch that has taken the steps recorded so far, and those of them that it stopped at."""
    story = Story(run.display, [], read_calls(database, run.id))
    watching = Watch(truth_of(run, story), read_breakpoints(breakpoints))
    hits = map(watching.take, read_steps(database, run.id, 0, run.steps))
    return watching, list(filter(None, hits))


def truth_of(
    run: RunInfo,
    story: Story,
    good: Sequence[int | str] = (),
    solution: Any = None,
    max_work: int = MAX_WORK,
) -> Truth:
    """What the user says takes the place of the task's ground truth."""
    if not good and solution is None:
        # Steps that a real model or a person wrote are in their own words.
        simulated = run.simulated and "openai:" not in run.model and YOU not in run.model
        return ground_truth(run.spec, story, simulated, max_work)
    nodes = {str(id): id for id in story.tree}
    for node in {str(node).strip() for node in good} - nodes.keys():
        raise BadInput(f"The run has no node '{node[:40]}'. Its nodes are 0 to {len(nodes) - 1}.")
    steps = [] if solution is None else _in_its_words(run.spec, _steps_in(solution))
    return UsersWord(story, [nodes[str(node).strip()] for node in good], steps)


def _steps_in(solution: Any) -> list[str]:
    if isinstance(solution, str):
        try:
            solution = (
                json.loads(solution)
                if solution.lstrip().startswith(("[", "{"))
                else solution.splitlines()
            )
        except (ValueError, RecursionError):
            raise BadInput(
                "The solution is not a JSON list. Use double quotes, or write one step on each "
                "line."
            ) from None
    if not isinstance(solution, list | tuple):
        raise BadInput("A known solution is a list of steps, as in a run's `solution`.")
    steps = [text for step in solution if (text := str(step).strip())]
    if not 0 < len(steps) <= MAX_SOLUTION:
        raise BadInput(
            f"A known solution must have 1 to {MAX_SOLUTION:,} steps. Write one on each line."
        )
    return steps


def _in_its_words(spec: Spec, steps: list[str]) -> list[str]:
    """A task with rules spells each move in one way, whatever way it was given in."""
    if refusal_of(spec) or Offer.RULES not in (task := load_task(spec)).offers:
        return steps
    return [move.action for move in task.read_plan("\n".join(steps), task.initial)] or steps


def play(spec: Spec, limits: Limits, calls_functions: bool = True) -> tuple[Story, Outcome]:
    """A whole run that is kept in memory only, with the simulated or the exact model."""
    search: InMemory = InMemory(
        spec,
        limits,
        lambda name, role: free_model(name, search.execution.task, spec.seed),
        None,
        calls_functions,
    )
    steps = list(search)
    return Story(display_of(spec), steps, search.calls), search.outcome
