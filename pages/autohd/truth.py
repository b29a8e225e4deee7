"""A heuristic against the true cost to go, with a counterexample drawn for each kind of flaw."""

from html import escape
from typing import Any

import streamlit as st

from engine.analysis.autohd.heuristic_quality import Quality
from engine.analysis.autohd.lineage import Member
from engine.tasks.base import Task
from engine.text import count, number
from pages.autohd.editor import tried_edit
from pages.components.markup import show_chart, show_markup
from pages.server.state import banner
from searchlens.autohd.editor import Bench, quality_on
from viz.charts.autohd import against_the_truth
from viz.svg.drawing import to_svg

METHOD = (
    "The states lie on a cheapest route through each instance under Searches, and up to three "
    "random moves off it. Only this page sees the true costs: evolution and search never do."
)


def show_truth(bench: Bench, member: Member) -> None:
    if not bench.has_rules:
        st.caption("This task has no list of moves with known outcomes, so there is no true cost.")
        return
    code = member.heuristic.code
    if (edit := tried_edit(bench, member)) and st.toggle("Your edit, not the original", True):
        code = edit
    with st.spinner("Working out the true costs…"):
        quality = quality_on(code, bench.searches(member))
    if quality.fault and (quality.points or not member.fault or code != member.heuristic.code):
        banner(f"{quality.fault}. It had scored {count(len(quality.points), 'state')} by then.")
    if not quality.points:
        return
    if quality.solvable():
        show_chart(against_the_truth(quality), "truth")
    cards = f'<div class="pair">{_overestimate(quality)}{_inconsistency(quality)}</div>'
    show_markup(f'{cards}<p class="hint">{METHOD}</p>', "flaws")


def _card(title: str, found: int, total: str, share: float, body: str) -> str:
    shown = "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
    return (
        f'<section class="tile"><b>{title}: {shown}</b> '
        f'<span class="hint">{found:,} of {total}</span>{body}</section>'
    )


def _figure(task: Task[Any], state: Any, caption: str) -> str:
    return (
        f"<figure>{to_svg(task.picture(state))}<figcaption>{escape(caption)}</figcaption></figure>"
    )


def _goal(task: Task[Any]) -> str:
    return f'<p class="hint">Goal: {escape(task.goal_in_words())}</p>'


def _overestimate(quality: Quality) -> str:
    found, states = quality.overestimates(), quality.solvable()
    if not states:
        return '<section class="tile">These instances are too large to know true costs.</section>'
    body = "<p>It is admissible on these states.</p>"
    if found:
        task, state, h, truth = found[0]
        figure = _figure(task, state, f"h = {number(h)}, true cost {number(truth)}")
        body = f'<div class="figures">{figure}</div>{_goal(task)}'
    total = count(len(states), "solvable state")
    return _card("Overestimates", len(found), total, len(found) / len(states), body)


def _inconsistency(quality: Quality) -> str:
    found, moves = quality.inconsistencies(), len(quality.edges)
    body = "<p>h never falls by more than a move costs.</p>"
    if found:
        (task, state, h, _), move, after = found[0]
        figures = _figure(task, state, f"h = {number(h)}") + "<span>→</span>"
        figures += _figure(task, move.state, f"h = {number(after)}")
        said = f"{move.action} costs {number(move.cost)}, and h falls by {number(h - after)}."
        body = f'<div class="figures">{figures}</div><p class="hint">{escape(said)}</p>'
        body += _goal(task)
    return _card("Inconsistent", len(found), count(moves, "move"), len(found) / (moves or 1), body)
