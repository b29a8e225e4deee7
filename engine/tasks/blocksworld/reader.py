"""Reads a Blocksworld problem from PDDL, and checks that it describes real towers."""

import re
from typing import Any, NamedTuple

from engine.errors import BadInput
from engine.tasks.parsing.pddl_text import definition_in, parse

Fact = tuple[str, ...]

MAX_BLOCKS = 50
ARITY = {"on": 2, "ontable": 1, "clear": 1, "holding": 1, "handempty": 0}
SPELLINGS = {"on-table": "ontable", "arm-empty": "handempty", "hand-empty": "handempty"}


class Problem(NamedTuple):
    blocks: list[str]
    init: frozenset[Fact]
    goal: frozenset[Fact]


def read_problem(text: str) -> Problem:
    parsed = _parse(re.sub(r";.*", "", text.lower()))
    blocks = sorted(str(block.name) for block in parsed.objects)
    if not 1 <= len(blocks) <= MAX_BLOCKS:
        raise BadInput(f"The problem has {len(blocks)} :objects. Give 1 to {MAX_BLOCKS} blocks.")
    goals = parsed.goal.operands if type(parsed.goal).__name__ == "And" else [parsed.goal]
    problem = Problem(blocks, _facts(parsed.init, blocks, ":init"), _facts(goals, blocks, ":goal"))
    _check_towers(problem)
    return problem


def _parse(text: str) -> Any:
    if definition_in(text, "domain"):
        raise BadInput(
            "This PDDL holds a domain. Give only the problem: the domain is built in. For a domain "
            "of your own, use the task pddl."
        )
    return parse(text, "problem")


def _facts(formulas: Any, blocks: list[str], section: str) -> frozenset[Fact]:
    facts = set()
    for formula in sorted(formulas, key=str):
        spelled = str(getattr(formula, "name", ""))
        name = SPELLINGS.get(spelled, spelled)
        terms = [str(term) for term in getattr(formula, "terms", [])]
        if ARITY.get(name) != len(terms):
            raise BadInput(
                f"{section} holds {str(formula)[:60]}, which is not a Blocksworld fact. Use "
                "(on x y), (ontable x), (clear x), (holding x) and (handempty)."
            )
        for term in terms:
            if term not in blocks:
                raise BadInput(f"{section} names block '{term}'. Add it to :objects.")
        facts.add((name, *terms))
    return frozenset(facts)


def _check_towers(problem: Problem) -> None:
    places = [fact for fact in problem.init if fact[0] in ("on", "ontable", "holding")]
    below = {fact[1]: fact[2] for fact in places if fact[0] == "on"}
    held = [fact[1] for fact in places if fact[0] == "holding"]
    for block in problem.blocks:
        if (n := sum(fact[1] == block for fact in places)) != 1:
            raise BadInput(
                f":init puts block {block} in {n} places. Give it one: on, ontable or holding."
            )
    for block in problem.blocks:
        covers = list(below.values()).count(block) + (block in held)
        if covers > 1:
            raise BadInput(
                f":init has more than one block on block {block}. Leave one block on it, or none."
            )
        if not covers and ("clear", block) not in problem.init and block not in held:
            raise BadInput(f":init has nothing on block {block}. Add (clear {block}).")
        if covers and ("clear", block) in problem.init:
            raise BadInput(f":init has block {block} covered or held. Remove (clear {block}).")
        bottom = block
        for _ in problem.blocks:
            bottom = below.get(bottom, bottom)
        if bottom in below:
            raise BadInput(f":init stacks block {block} in a cycle. Put one block on the table.")
    if len(held) + (("handempty",) in problem.init) != 1:
        raise BadInput(":init needs exactly one of (handempty) and (holding x).")
