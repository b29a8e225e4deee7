"""The methods side by side: accuracy, what more tries buy, and paired differences."""

import re
from html import escape

import streamlit as st

from pages.components.markup import show_chart, show_markup, table
from searchlens.sweeps.accuracy import Column, differences_of, figures_of
from searchlens.sweeps.results import accuracy_of, with_interval
from viz.charts.sweeps import tries_against_tokens

MAX_COMPARED = 8
HINTS = {
    "accuracy": "With its 95% interval. Each problem counts once, however many seeds it has.",
    "pass@k": "The chance that at least one of k seeds is right.",
    "majority@k": "The chance that the most common answer of k seeds is right.",
    "never generated": "Lost runs in which no node held a right answer.",
    "not chosen": "Lost runs in which a node held a right answer.",
    "ungraded": "Runs with no verdict. They are left out of the accuracy.",
    "difference": "In points of accuracy, on the problems that both ran, with its 95% interval.",
}


def _table(head: list[str], rows: list[list[str]]) -> str:
    """Without the columns that are empty."""
    kept = [column for column in zip(head, *rows, strict=True) if any(column[1:])]
    names, *lines = zip(*kept, strict=True)
    cells = ("".join(f"<td>{escape(cell)}</td>" for cell in line) for line in lines)
    hints = {name: HINTS.get(re.sub(r"@\d+", "@k", name), "") for name in names}
    return table(list(names), [f"<tr>{each}</tr>" for each in cells], hints)


def show_methods(columns: list[Column]) -> None:
    figures = [figures_of(column) for column in columns]
    head = ["", "accuracy", "F1", "pass@k", "majority@k", "tokens per run"]
    head += ["never generated", "not chosen", "ungraded"]
    if len(seeds := {x["k"] for x in figures}) == 1:
        head = [name.replace("@k", f"@{min(seeds)}") for name in head]
    splits = any(x["lost"]["never_generated"] or x["lost"]["not_chosen"] for x in figures)
    rows = [
        [
            *(x["label"], with_interval(accuracy_of(x), ".1%")),
            "" if x["f1"] is None else f"{x['f1']:.1%}",
            *(f"{x[n]:.1%}" if (x["k"] or 0) > 1 else "" for n in ("pass_at_k", "majority_at_k")),
            f"{x['tokens'] / x['runs']:,.0f}",
            *(f"{x['lost'][n]:,}" if splits else "" for n in ("never_generated", "not_chosen")),
            f"{x['ungraded']:,}" if x["ungraded"] else "",
        ]
        for x in figures
    ]
    show_markup(f'<div class="figures">{_table(head, rows)}</div>', "figures")
    left, right = st.columns([3, 2], gap="medium")
    if any(x["curve"] for x in figures):
        with left:
            show_chart(tries_against_tokens(figures), "tries")
    pairs = [
        [
            f"{x['first']} − {x['second']}",
            with_interval(
                {k: 100 * x[k] for k in ("low", "high")} | {"value": 100 * x["difference"]}, "+.1f"
            ),
            *(f"{x[name]:,}" for name in ("better", "worse")),
        ]
        for x in differences_of(columns[:MAX_COMPARED])
    ]
    if pairs:
        with right:
            head = ["", "difference", "better on", "worse on"]
            show_markup(f'<div class="figures">{_table(head, pairs)}</div>', "differences")
