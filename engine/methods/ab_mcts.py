"""Adaptive branching MCTS: Thompson sampling chooses between a new attempt and a revision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Annotated

from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.settings import MethodSettings, about
from engine.methods.baselines import IO
from engine.methods.method import Result
from engine.procedures.answers import aggregate
from engine.procedures.plans import carry_out, criticise, review, revise, write_attempts
from engine.procedures.plug_in import random
from engine.roles.evaluators.reviews import Review
from engine.sentences.steps import Say

# The prior has a mean of 0 and this variance, and weighs as much as one mark.
PRIOR_VARIANCE = 0.1
NO_CRITIQUE = "No mistake was found. Check it again."


class BranchingSettings(MethodSettings):
    attempts: Annotated[int, about("How many attempts to write, new or revised.", 1, 200)] = 8


@dataclass
class Attempt:
    """A node of the tree of revisions. `end` is the last node of its chain of moves."""

    end: Node
    revisions: list["Attempt"] = field(default_factory=list)

    @property
    def mark(self) -> float:
        return self.end.value if self.end.value and math.isfinite(self.end.value) else 0

    def below(self) -> list["Attempt"]:
        return [later for each in self.revisions for later in (each, *each.below())]

    def marks_below(self) -> list[float]:
        return [each.mark for each in self.below()]

    def ends_below(self) -> list[Node]:
        return [each.end for each in self.below()]


def ab_mcts(search: Search, settings: BranchingSettings) -> Result:
    start = Attempt(search.root)
    for _ in range(settings.attempts):
        parent = yield from wider_or_deeper(search, start)
        ends = yield from write_or_revise(search, parent)
        yield from review(search, ends)
        parent.revisions += map(Attempt, ends)
    winner = yield from aggregate(search, start.ends_below(), "max")
    return (yield from carry_out(search, winner))


def draw(marks: Sequence[float], rng: Random) -> float:
    """A mean, from its normal-inverse-χ² posterior."""
    weight = len(marks) + 1
    mean = sum(marks) / weight
    spread = PRIOR_VARIANCE + mean**2 + sum((mark - mean) ** 2 for mark in marks)
    variance = spread / rng.gammavariate(weight / 2, 2)
    return rng.normalvariate(mean, math.sqrt(variance / weight))


def wider_or_deeper(search: Search, start: Attempt) -> Steps[Attempt]:
    """Go down the revisions, until a new child draws more than the existing ones."""
    here, rng, rows, depth = start, random(search), [], 0
    while children := [each for each in here.revisions if each.end.status != "pruned"]:
        wider = draw([child.mark for child in here.revisions], rng)
        deeper = draw([mark for child in here.revisions for mark in child.marks_below()], rng)
        rows.append(search.row(here.end, wider, deeper, chosen=wider >= deeper))
        if wider >= deeper:
            break
        here = max(children, key=lambda child: draw([child.mark, *child.marks_below()], rng))
        depth += 1
    if rows:
        says = Say.DEEPER(id=here.end.id, depth=depth) if depth else Say.WIDER()
        yield search.step("select", [here.end], says, ["wider", "deeper"], rows)
    return here


def write_or_revise(search: Search, parent: Attempt) -> Steps[list[Node]]:
    if parent.end is search.root:
        return (yield from write_attempts(search, 1))
    critique = yield from criticise(search, [parent.end])
    return (yield from revise(search, [parent.end], critique or NO_CRITIQUE, linked=True))


METHODS = [
    replace(
        IO,
        name="ab-mcts",
        title="AB-MCTS",
        summary="In each round, Thompson sampling on the scores so far chooses between writing a "
        "new attempt (going wider) and revising an earlier one (going deeper).",
        family="MCTS",
        position=145,
        citation="Wider or Deeper? Scaling LLM Inference-Time Compute with Adaptive Branching "
        "Tree Search (2025)",
        link="https://arxiv.org/abs/2503.04412",
        differs="It is AB-MCTS-A with one model and the Gaussian prior, as in the authors' "
        "library, treequest 0.3. The model scores and critiques its own attempts, and a score "
        "that cannot be read counts as 0. Every attempt is drawn as a chain from the start, and a "
        "revision's end is joined to the end of the attempt that it revises.",
        unconfirmed="The paper's own settings were not compared with the library's.",
        algorithm=ab_mcts,
        settings=BranchingSettings,
        evaluator=Review(),
        swappable=("evaluator",),
        value_name="mark",
        order="value",
        symbols={
            "wider_or_deeper": "from the start, move to the child with the highest sampled score, "
            "as long as the sample for later revisions beats the sample for the children "
            "themselves"
        },
    )
]
