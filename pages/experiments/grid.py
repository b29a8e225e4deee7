"""The problem-by-method grid. Each answer opens its run."""

from collections.abc import Callable
from html import escape

import streamlit as st

from engine.tasks.question import Question
from engine.text import clipped, count
from pages.components.links import EXPERIMENTS
from pages.components.markup import show_markup
from searchlens.sweeps.accuracy import Column, Record, accuracy_in
from searchlens.sweeps.results import with_interval
from viz.html.typesetting import as_html

PAGE, MAX_SEEDS = 200, 16
# What each way of ending looks like, and is called.
KINDS = {
    "right": ("✓", "right"),
    "never": ("✗", "never generated a right answer"),
    "unchosen": ("◐", "generated a right answer, and did not choose it"),
    "lost": ("✗", "lost"),
    "ungraded": ("?", "ungraded"),
}
FILTERS = {
    "all": "All problems",
    "lost": "Lost by any method",
    "versus": "A solved it and B did not",
    "never": "Never generated a right answer",
    "unchosen": "Generated one and did not choose it",
    "ungraded": "Ungraded",
}
Row = list[list[Record]]


def kind_of(run: Record) -> str:
    if run["correct"] is not False:
        return "right" if run["correct"] else "ungraded"
    return {True: "unchosen", False: "never", None: "lost"}[run["generated"]]


def choose_filter(columns: list[Column]) -> Callable[[Row], bool]:
    options = {key: name for key, name in FILTERS.items() if key != "versus" or columns[1:]}
    chosen = EXPERIMENTS.select("show", options, "all", 290)
    if chosen == "versus":
        labels = {str(place): column.label for place, column in enumerate(columns)}
        a, b = (
            int(
                EXPERIMENTS.select(
                    x, {k: f"{x.upper()}: {v}" for k, v in labels.items()}, usual, 170
                )
            )
            for x, usual in (("a", "0"), ("b", "1"))
        )
        return lambda row: (
            "right" in (_kinds(row[a]) - _kinds(row[b])) and bool(_kinds(row[b]) - {"ungraded"})
        )
    wanted = {"all": set(KINDS), "lost": {"never", "unchosen", "lost"}}.get(chosen, {chosen})
    return lambda row: any(_kinds(runs) & wanted for runs in row)


def _kinds(runs: list[Record]) -> set[str]:
    return set(map(kind_of, runs))


def show_grid(columns: list[Column], order: list[str], wanted: Callable[[Row], bool]) -> None:
    rows = ([column.by_problem.get(problem, []) for column in columns] for problem in order)
    every = [row for row in rows if any(row)]
    shown, starts = list(filter(wanted, every)), [0]
    above = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        present = {kind_of(run) for row in every for runs in row for run in runs}
        legend = "".join(
            f'<span class="{kind}"><i>{sign}</i> {name}</span>'
            for kind, (sign, name) in KINDS.items()
            if kind in present
        )
        listed = f"{len(shown):,} of {count(len(every), 'problem')}"
        st.html(f'<p class="hint verdicts"><b>{listed}</b>{legend}</p>')
        if len(shown) > PAGE:
            pages = {
                str(at): f"{at + 1:,} to {min(at + PAGE, len(shown)):,}"
                for at in range(0, len(shown), PAGE)
            }
            starts = [int(EXPERIMENTS.select("from", pages, "0", 150))]
    has_gold = any(_first(row)["gold"] for row in every)
    heads = (
        "<th>problem</th>" + ("<th>gold</th>" if has_gold else "") + "".join(map(_head, columns))
    )
    body = "".join(_row(row, has_gold) for row in shown[starts[0] : starts[0] + PAGE])
    body = body or f'<tr><td colspan="{len(columns) + 2}">No problem is of this kind.</td></tr>'
    html = f"<table><thead><tr>{heads}</tr></thead><tbody>{body}</tbody></table>"
    with above:
        show_markup(
            f'<div class="problems verdicts">{html}</div>',
            "problems",
            lambda run_id: st.session_state.update(opening=run_id),
        )


def _first(row: Row) -> Record:
    return next(run for runs in row for run in runs)


def _head(column: Column) -> str:
    solved = accuracy_in(column)
    figure = with_interval(solved and solved._asdict(), ".0%")
    return f'<th title="{escape(column.label)}">{escape(column.label)}<small>{figure}</small></th>'


def _row(row: Row, has_gold: bool) -> str:
    first = _first(row)
    caption, gold = first["caption"], first["gold"] or ""
    id = "" if first["problem"] == caption else f"<small>{escape(first['problem'])}</small>"
    about = f'<td title="{escape(caption)}">{_shown(first, caption)}{id}</td>'
    if has_gold:
        about += f'<td class="gold" title="{escape(gold)}">{_shown(first, gold)}</td>'
    return f"<tr>{about}{''.join(map(_cell, row))}</tr>"


def _shown(run: Record, text: str) -> str:
    return as_html(text) if run["task"] == Question.name else escape(text)


def _said(run: Record) -> str:
    """A puzzle's answer is a whole plan, which has no room here."""
    if run["generated"] is None and run["gold"] is None and not run["vote"]:
        return str(run["status"])
    return clipped(run["predicted"] or "no answer", 120)


def _cell(runs: list[Record]) -> str:
    """It shows a lost run's answer if there is one, and with several seeds a button for each."""
    if not runs:
        return "<td></td>"
    lead = min(runs, key=lambda run: (run["correct"] is not False, run["correct"] is True))
    (sign, name), text = KINDS[kind := kind_of(lead)], _said(lead)
    said = f'<button title="{escape(text)}: {name}"><i>{sign}</i> {_shown(lead, text)}</button>'
    seeds = "".join(
        f'<button class="{kind_of(run)}" data-pick="{run["run_id"]}" '
        f'title="Seed {run["seed"]}: {escape(_said(run))}"><i>{KINDS[kind_of(run)][0]}</i></button>'
        for run in (runs[:MAX_SEEDS] if runs[1:] else [])
    )
    cell = f'<td class="answer {kind}" data-pick="{lead["run_id"]}">'
    return f"{cell}{said}<small>{seeds}</small></td>"
