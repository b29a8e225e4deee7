"""LLM-Modulo: the model guesses whole plans, and the task's own rules say what is wrong."""

from dataclasses import replace
from typing import Annotated

from engine.core.search import Search
from engine.core.settings import MethodSettings, about
from engine.methods.baselines import IO
from engine.methods.method import Result
from engine.offers import Offer
from engine.procedures.plans import (
    by_the_rules,
    carry_out,
    criticise,
    latest,
    revise,
    write_attempts,
)


class CheckingSettings(MethodSettings):
    attempts: Annotated[int, about("The maximum number of plans to ask for.", 1, 50)] = 15


def llm_modulo(search: Search, settings: CheckingSettings) -> Result:
    plans = yield from write_attempts(search, 1)
    for _ in range(settings.attempts - 1):
        if not (fault := (yield from criticise(search, plans, by_the_rules))):
            break
        plans += yield from revise(search, plans, fault)
    return (yield from carry_out(search, latest(search, plans)))


METHODS = [
    replace(
        IO,
        name="llm-modulo",
        title="LLM-Modulo",
        summary="The model writes a whole plan. A reliable checker finds the plan's first error, "
        "and the model writes a new plan, until one passes.",
        position=206,
        citation="LLMs Can't Plan, But Can Help Planning in LLM-Modulo Frameworks (2024)",
        link="https://arxiv.org/abs/2402.01817",
        differs="It follows the authors' back-prompting code for Blocksworld, with its limit of "
        "15 plans. The only critic is the task's rules, which show the state in which a move is "
        "illegal but do not name the unmet precondition. A revision sees only the last plan and "
        "its fault, not the whole conversation. The prompts contain no worked examples.",
        unconfirmed="The paper was not compared with that code.",
        home="blocksworld",
        needs=frozenset({Offer.RULES, Offer.UNDO}),
        algorithm=llm_modulo,
        settings=CheckingSettings,
    )
]
