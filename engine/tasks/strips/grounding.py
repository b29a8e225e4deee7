"""Puts objects in the place of each action's variables, in every way that fixed facts allow."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from engine.errors import BadInput
from engine.tasks.strips.model import EQUALS, Atom, Problem, Schema, filled, written

Facts = frozenset[str]

MAX_ACTIONS, MAX_TRIES = 5_000, 500_000


class Action(NamedTuple):
    """With objects for its variables, and with only the facts that can change."""

    name: str
    needs: Facts
    forbids: Facts
    adds: Facts
    deletes: Facts

    def outcome(self, state: Facts) -> Facts | None:
        is_legal = self.needs <= state and self.forbids.isdisjoint(state)
        return state - self.deletes | self.adds if is_legal else None


class Grounding:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._fluents = problem, problem.domain.fluents()
        self._fixed = {*problem.init, *((EQUALS, name, name) for name in problem.objects)}
        self._tries = 0

    def actions(self) -> list[Action]:
        found: list[Action] = []
        for schema in self._problem.domain.actions.values():
            for values in self._bindings(schema):
                name = written(filled((schema.name, *schema.parameters), values))
                parts = schema.needs, schema.forbids, schema.adds, schema.deletes
                found.append(Action(name, *(self._changing(part, values) for part in parts)))
                if len(found) > MAX_ACTIONS:
                    raise _too_large(f"it has over {MAX_ACTIONS:,} ground actions", schema)
        return sorted(found, key=lambda action: action.name)

    def _changing(self, atoms: Iterable[Atom], values: dict[str, str]) -> Facts:
        return frozenset(written(filled(a, values)) for a in atoms if a[0] in self._fluents)

    def _bindings(self, schema: Schema) -> Iterator[dict[str, str]]:
        """Each fixed condition is tested as soon as its last variable has a value."""
        problem, variables = self._problem, list(schema.parameters)
        choices = [
            [name for name, kind in problem.objects.items() if problem.domain.is_a(kind, types)]
            for types in schema.parameters.values()
        ]
        tests: list[list[tuple[Atom, bool]]] = [[] for _ in range(len(variables) + 1)]
        for atoms, wanted in ((schema.needs, True), (schema.forbids, False)):
            for atom in (atom for atom in atoms if atom[0] not in self._fluents):
                last = max((variables.index(x) + 1 for x in atom if x in variables), default=0)
                tests[last].append((atom, wanted))

        def extended(values: dict[str, str]) -> Iterator[dict[str, str]]:
            depth, self._tries = len(values), self._tries + 1
            if self._tries > MAX_TRIES:
                raise _too_large(f"grounding it takes over {MAX_TRIES:,} tries", schema)
            if any((filled(atom, values) in self._fixed) != holds for atom, holds in tests[depth]):
                return
            if depth == len(variables):
                yield values
                return
            for name in choices[depth]:
                yield from extended(values | {variables[depth]: name})

        return extended({})


def _too_large(cause: str, schema: Schema) -> BadInput:
    return BadInput(
        f"The problem is too large: {cause}; the limit was passed at the action {schema.name}. "
        "Use fewer objects, or give the action's parameters types."
    )
