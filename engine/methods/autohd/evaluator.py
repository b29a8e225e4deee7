"""The evaluator that is code: a heuristic that a model or a person wrote."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Annotated, cast

from engine.core.node import Node
from engine.core.parts import Evaluator
from engine.core.search import Halt, Search
from engine.core.settings import MethodSettings, about
from engine.methods.autohd.program import Program
from engine.methods.autohd.source import EXAMPLE, example_for
from engine.record.autohd import Fault
from engine.record.steps import Ending
from engine.sentences.autohd import Evolution

Seconds = Annotated[
    float, about("How many seconds a heuristic may take for 1,000 states.", 0.05, 600)
]


class WrittenSettings(MethodSettings):
    heuristic: Annotated[
        str,
        about(
            "The heuristic: a .py file that defines heuristic(state, goal), the id of an evolved "
            "heuristic, or the word example."
        ),
    ] = EXAMPLE
    seconds: Seconds = 2.0


@dataclass
class Loaded:
    program: Program | None = None


class Written(Evaluator):
    name, about = "code", "A Python function, run in the sandbox. No model is asked."
    lost, won = math.inf, 0.0

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        program = _program(search)
        values = program.values([node.state for node in nodes])
        if isinstance(values, Fault):
            search.draft.why.faults[program.heuristic.id] = values
            for node in nodes:
                search.update(node, unparsed=True)
            raise Halt(Ending.FAILURE, Evolution.FAULT(fault=str(values)))
        return [*values]


def _program(search: Search) -> Program:
    """Loaded at its first use, and again when a branch changes the settings."""
    settings, loaded, draft = (
        cast(WrittenSettings, search.settings),
        search.own(Loaded),
        search.draft,
    )
    wanted = search.spec.heuristics.get(settings.heuristic) or example_for(search.task.name)
    program = loaded.program
    if not program or (program.heuristic.id, program.seconds) != (wanted.id, settings.seconds):
        program = loaded.program = Program(wanted, search.task, settings.seconds)
        draft.resources = draft.resources or ExitStack()
        draft.resources.callback(program.close)
        draft.change.heuristics.append(wanted)
    return program
