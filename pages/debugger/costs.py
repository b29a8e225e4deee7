"""What a run spent by role, and its evaluator's scores against the truth."""

from html import escape

import streamlit as st

from engine.analysis.costs import calibration, usage
from pages.components.markup import headline, show_chart, table
from pages.debugger.picking import ask_price
from pages.server.state import database
from searchlens.cli.debugging_output import auc_words, span, usage_rows
from searchlens.running.evidence import story_of, truth_of
from storage.runs import RunInfo
from viz.charts.debugger import calibration_chart

NOTE = (
    "Seconds are summed over calls, even those made in parallel. "
    "A simulated model's tokens are estimates, and free."
)


def show_costs(run: RunInfo) -> None:
    with st.sidebar:
        price = ask_price()
    truth = truth_of(run, story_of(database(), run))
    st.html(headline(run))
    if roles := usage(truth.story.calls.values(), price):
        head, *rows = usage_rows(roles)
        cells = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
        figures = table(head, [f"<tr>{row}</tr>" for row in cells])
        st.html(f'<div class="usage">{figures}</div><p class="hint">{NOTE}</p>')
    else:
        st.caption("It records no calls.")
    st.html('<h4 class="label">The evaluator against the truth</h4>')
    if not (found := calibration(truth))["bins"]:
        st.caption("No node has both a score and a known truth.")
        return
    st.html(f'<p class="description">{auc_words(found)}</p>')
    labels = [span(each) for each in found["bins"]]
    show_chart(calibration_chart(found, labels), "calibration")
