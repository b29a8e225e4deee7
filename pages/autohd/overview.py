"""An evolution at a glance: its results, its family tree, and accuracy by generation."""

import streamlit as st

from engine.analysis.autohd.lineage import Member, caveat, contender_titles
from engine.methods.autohd.source import short_name
from engine.methods.autohd.trials import TEST, VALIDATION
from pages.components.markup import row, show_chart, show_markup, table
from searchlens.autohd.editor import Bench
from viz.charts.autohd import accuracy_by_generation
from viz.html.pedigree import pedigree, percent

LEGEND = (
    '<p class="hint">Bar: validation accuracy. Faded: dropped, or not picked as a parent. '
    "✗ failed. ★ chosen.</p>"
)
LOGGED = (
    '<p class="hint">Bar: the accuracy that the log gives. The log has no parents or '
    "instances, so Searches, Against the truth and Edit use instances of our own.</p>"
)


def _on_unseen(member: Member) -> str:
    if member.fault and TEST in member.reports:
        return "failed"
    return percent(member.accuracy(TEST))


def show_overview(bench: Bench, selected: str) -> None:
    lineage, instances = bench.lineage, bench.spec.instances
    if not lineage.bred():
        st.caption("The model has not written its first heuristics yet.")
        return
    rows = [
        row(
            member.heuristic.id,
            contender_titles(bench.spec.task)[name],
            short_name(member.heuristic.id) * (name != "example"),
            percent(member.accuracy(VALIDATION)),
            _on_unseen(member),
        )
        for name, member in lineage.contenders().items()
        if member
    ]
    head = ["", "", f"{len(instances[VALIDATION])} validation", f"{len(instances[TEST])} unseen"]
    is_logged = lineage.bred()[0].is_logged
    results = (
        table(["According to the log", "", "validation", "test"] if is_logged else head, rows)
        if rows
        else ""
    )
    best = None if is_logged else lineage.best()
    if best and (note := caveat(best.accuracy(VALIDATION), best.accuracy(TEST))):
        results += f'<p class="hint">{note}</p>'
    show_markup(
        results + pedigree(lineage, selected) + (LOGGED if is_logged else LEGEND),
        "overview",
        lambda name: st.query_params.update(heuristic=name),
    )
    if lineage.leaders():
        show_chart(accuracy_by_generation(lineage), "accuracy")
