"""A heuristic's searches beside the exact baseline's. Each opens as a tree of its own."""

from functools import lru_cache
from statistics import fmean
from typing import NoReturn

import streamlit as st

from engine.analysis.autohd.lineage import Member
from engine.methods.autohd.source import short_name
from engine.methods.autohd.trials import TEST, VALIDATION, Report
from engine.record.autohd import Trial
from engine.record.spec import Spec
from engine.tasks import make_task
from engine.text import number
from pages.components.links import HEURISTICS
from pages.components.markup import row, show_markup, table
from pages.server.state import database, keyring
from searchlens.autohd.editor import Bench, baseline_of, report_on
from searchlens.autohd.evolving import open_search

MAX_ROWS = 100
NAMES = {VALIDATION: "Validation", TEST: "Unseen"}


def show_searches(bench: Bench, member: Member) -> None:
    on = VALIDATION
    if TEST in member.reports:
        on = st.radio(
            "Instances", NAMES, 0, NAMES.__getitem__, horizontal=True, label_visibility="collapsed"
        )
    searches = bench.searches(member, on)[:MAX_ROWS]
    if not (report := member.reports.get(on)) and bench.evolution and not member.is_logged:
        st.caption("It has not been scored.")
        return
    with st.spinner("Searching…"):
        report = report or report_on(member.heuristic.code, searches)
        # A heuristic that failed was tried no further.
        searches, exact = searches[: len(report.trials) + 1], bench.has_rules
        baselines = [baseline_of(search) if exact else None for search in searches]
    rows = [
        row(str(index), caption_of(search), *outcome(report, index), *_figures(baseline))
        for index, (search, baseline) in enumerate(zip(searches, baselines, strict=True))
    ]
    head = ["Open its tree", "", "Nodes", "Cost", "A* nodes", "A* cost"]
    if summary := _comparison(report.trials, baselines):
        st.html(f'<p class="description">{summary}</p>')
    show_markup(table(head, rows), "searches", lambda pick: st.session_state.update(opening=pick))
    if searches and (budget := searches[0].settings.get("budget")):
        ours = " These instances are ours, and not the log's." if member.is_logged else ""
        st.caption(f"A search gives up after {budget} expansions.{ours}")
    if (pick := st.session_state.pop("opening", "")).isdigit() and int(pick) < len(searches):
        name = f"{short_name(member.heuristic.id)} on {NAMES[on].lower()} instance {int(pick) + 1}"
        open_in_explorer(bench, searches[int(pick)], name)


def open_in_explorer(bench: Bench, search: Spec, name: str) -> NoReturn:
    HEURISTICS.leave_for(open_search(database(), search, name, bench.evolution, keyring()).id)


def caption_of(search: Spec) -> str:
    return _caption(search.task, search.input, tuple(search.task_settings.items()), search.seed)


@lru_cache(maxsize=4096)
def _caption(task: str, text: str, settings: tuple[tuple[str, object], ...], seed: int) -> str:
    return make_task(task, text, dict(settings), seed).caption


def outcome(report: Report, index: int) -> list[str]:
    if index >= len(report.trials):
        return ["✗ error" if index == len(report.trials) else "not tried", "–", "–"]
    trial = report.trials[index]
    return ["✓ solved" if trial.solved else "✗ unsolved", *_figures(trial)]


def _figures(trial: Trial | None) -> list[str]:
    if not trial:
        return ["–", "–"]
    return [f"{trial.expanded:,}", number(trial.cost) if trial.solved else "–"]


def _comparison(trials: list[Trial], baselines: list[Trial | None]) -> str:
    pairs = zip(trials, baselines, strict=False)
    if not (both := [(own, exact) for own, exact in pairs if own.solved and exact]):
        return ""
    own_nodes, exact_nodes = (fmean(pair[side].expanded for pair in both) for side in (0, 1))
    own_cost, exact_cost = (fmean(pair[side].cost or 0 for pair in both) for side in (0, 1))
    return (
        f"On the {len(both)} that it solves, it expands <b>{own_nodes:.1f}</b> nodes on average, "
        f"for plans of cost <b>{own_cost:.1f}</b>. Exact A*, with the task's admissible heuristic, "
        f"expands <b>{exact_nodes:.1f}</b>, for plans of cost <b>{exact_cost:.1f}</b>."
    )
