"""What a run spent, by role, and how its evaluator's scores compare with the truth."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any, NamedTuple

from engine.analysis.ground_truth import OPTIMAL, SOLVABLE, Truth
from engine.core.model import SERVICES, YOU
from engine.errors import BadInput
from engine.record.calls import Call

MAX_BINS = 10


class Price(NamedTuple):
    """Of a million tokens."""

    prompt: float
    reply: float

    def of(self, prompt_tokens: float, reply_tokens: float) -> float:
        return (self.prompt * prompt_tokens + self.reply * reply_tokens) / 1e6


def read_price(given: Any) -> Price | None:
    if given is None or given == "":
        return None
    parts = given.replace("$", "").replace(",", " ").split() if isinstance(given, str) else given
    try:
        price = Price(*map(float, parts))
        if all(0 <= figure < math.inf for figure in price):
            return price
    except (TypeError, ValueError):
        pass
    raise BadInput(
        "A price is two numbers, for a million prompt tokens and a million reply tokens, such as "
        f"0.15,0.60; not '{str(given)[:40]}'."
    )


def is_paid(call: Call) -> bool:
    return (
        not call.model.startswith("sim:")
        and call.model not in (*SERVICES, YOU)
        and call.source != "edited"
    )


def usage(calls: Iterable[Call], price: Price | None) -> list[dict[str, Any]]:
    """Reused replies count: they are part of what the run took."""
    groups: dict[tuple[str, str], list[Call]] = defaultdict(list)
    for call in calls:
        groups[call.role, call.model].append(call)

    def cost(group: list[Call]) -> float | None:
        replies = [call.reply for call in group if is_paid(call)]
        if not price:
            return None if replies else 0.0
        return sum(price.of(reply.prompt_tokens, reply.reply_tokens) for reply in replies)

    return [
        {
            "role": role,
            "model": model,
            "calls": len(group),
            "reused": sum(call.source == "reused" for call in group),
            "prompt_tokens": sum(call.reply.prompt_tokens for call in group),
            "reply_tokens": sum(call.reply.reply_tokens for call in group),
            "seconds": sum(call.reply.seconds for call in group),
            "cost": cost(group),
            "not_recorded": _not_recorded(group),
        }
        for (role, model), group in groups.items()
    ]


def _not_recorded(group: list[Call]) -> list[str]:
    """A real model always takes some tokens and time, so a zero means that none were recorded."""
    if not any(map(is_paid, group)):
        return []
    fields = [] if any(call.tokens for call in group) else ["prompt_tokens", "reply_tokens", "cost"]
    return fields if any(call.reply.seconds for call in group) else [*fields, "seconds"]


def calibration(truth: Truth) -> dict[str, Any]:
    """For each score, or each tenth of the scores, the share of its nodes that are really good."""
    story = truth.story
    scored = sorted(
        (score, mark)
        for id in story.tree
        if (score := story.score(id)) is not None and (mark := truth.fact(id).mark)
    )
    scores = [score for score, _ in scored]
    few = len(set(scores)) <= MAX_BINS
    bins: dict[float, list[tuple[float, str]]] = defaultdict(list)
    for score, mark in scored:
        tenth = MAX_BINS * bisect_left(scores, score) // len(scores)
        bins[score if few or math.isinf(score) else tenth].append((score, mark))
    rows = [
        {
            "low": group[0][0],
            "high": group[-1][0],
            "nodes": len(group),
            "solvable": fmean(mark in (OPTIMAL, SOLVABLE) for _, mark in group),
            "optimal": fmean(mark == OPTIMAL for _, mark in group),
        }
        for group in bins.values()
    ]
    ranked = [(story.rank(score), mark == OPTIMAL) for score, mark in scored]
    return {"bins": rows, "lower_is_better": story.display.lower_is_better, "auc": _auc(ranked)}


def _auc(ranked: list[tuple[float, bool]]) -> float | None:
    """How often an optimal node outranks another, with a tie as a half."""
    others = sorted(rank for rank, optimal in ranked if not optimal)
    below = [
        len(others) - (bisect_left(others, rank) + bisect_right(others, rank)) / 2
        for rank, optimal in ranked
        if optimal
    ]
    return fmean(below) / len(others) if below and others else None
