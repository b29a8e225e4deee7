"""The answer played move by move, beside an optimal one."""

import math
from pathlib import Path
from typing import Any

import streamlit as st

from engine.errors import BadInput
from engine.runner.specs import load_task
from engine.tasks.searchbench.problem import Problem
from engine.text import clipped, number
from storage.runs import ENDED, RunInfo
from viz.svg.drawing import to_svg

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
# Of a longer answer, the middle is left out.
MAX_FRAMES, LAST_FRAMES = 120, 20


def problem_of(run: RunInfo) -> Problem[Any]:
    problem = load_task(run.spec)
    assert isinstance(problem, Problem)
    return problem


def show_answer(run: RunInfo) -> None:
    if run.status not in ENDED:
        raise BadInput("The answer is played here once the run has ended.")
    problem = problem_of(run)
    with st.spinner("Finding an optimal answer…"):
        best = problem.optimum()
    own = _no_film("The model's answer", run.message)
    if run.solution is not None:
        own = _film("The model's answer", problem, run.solution)
    optimal = _no_film(
        "An optimal answer", "Too expensive to compute." if not best else "None exists."
    )
    if best and math.isfinite(best.cost):
        optimal = _film("An optimal answer", problem, best.elements)
    if (published := problem.published_cost) is not None:
        too_high = ", which is not optimal" if best and best.cost < published else ""
        optimal["ending"] += f" The published cost is {number(published)}{too_high}."
    host = '<div class="films"></div>'
    player = st.components.v2.component("films", html=host, js=SCRIPT, isolate_styles=False)
    player(key="films", data={"run": run.id, "films": [own, optimal], "key": problem.picture_key})


def _no_film(title: str, ending: str) -> dict[str, Any]:
    return {"title": title, "frames": [], "unplayed": [], "ending": ending, "correct": False}


def _film(title: str, problem: Problem[Any], answer: list[Any]) -> dict[str, Any]:
    """A frame for the start and for each legal move, and one for a move that breaks a rule."""
    played, skipped = problem.play(answer), len(problem.opening)
    legal = len(played.states) - 1
    last = min(legal + 1, len(answer))

    def move(index: int) -> str:
        element = problem.form.element(answer[index - 1])
        return clipped(repr(answer[index - 1] if element is None else element), 24)

    indices = list(range(min(skipped, last), last + 1))
    if len(indices) > MAX_FRAMES:
        del indices[MAX_FRAMES - LAST_FRAMES : -LAST_FRAMES]
    frames = [
        {
            "move": move(index) if index else "start",
            "number": index if index > legal else max(index - skipped, 0),
            "cost": played.costs[min(index, legal)],
            "broken": index > legal,
            "picture": to_svg(
                problem.picture_after(played.states[min(skipped, legal) : index + 1])
            ),
        }
        for index in indices
    ]
    unplayed = [move(index) for index in range(last + 1, min(len(answer), last + 30) + 1)]
    ending = {"ending": played.check.reason, "correct": played.check.correct}
    return {"title": title, "frames": frames, "unplayed": unplayed} | ending
