"""The evaluator that is code: a heuristic that a model or a person wrote."""

import math
from collections.abc import Sequence
from typing import Annotated

from engine.heuristics.program import Program
from engine.heuristics.source import EXAMPLE, example_for
from engine.node import Node
from engine.record import Fault
from engine.search import Evaluator, Halt, MethodSettings, Search
from engine.settings import about

Seconds = Annotated[float, about("The time that a heuristic may take per 1,000 states.", 0.05, 600)]


class WrittenSettings(MethodSettings):
    heuristic: Annotated[
        str,
        about("A .py file that defines heuristic(state, goal), an evolved one's id, or example."),
    ] = EXAMPLE
    seconds: Seconds = 2.0


class Written(Evaluator):
    name, about = "code", "A Python function, run in the sandbox. No model is asked."
    lost, won = math.inf, 0.0

    def evaluate(self, search: Search, nodes: Sequence[Node]) -> list[float | None]:
        program = _program(search)
        values = program.values([node.state for node in nodes])
        if isinstance(values, Fault):
            search.note_fault(program.heuristic, values)
            for node in nodes:
                search.update(node, unparsed=True)
            raise Halt(f"the heuristic failed. {values}")
        return [*values]


def _program(search: Search) -> Program:
    """Loaded at its first use, and again when a branch changes the settings."""
    settings = search.settings
    assert isinstance(settings, WrittenSettings)
    wanted = search.spec.heuristics.get(settings.heuristic) or example_for(search.task.name)
    program: Program | None = search.program
    if not program or (program.heuristic.id, program.seconds) != (wanted.id, settings.seconds):
        program = search.program = Program(wanted, search.task, settings.seconds)
        search.resources.callback(program.close)
        search.note_heuristic(wanted)
    return program
