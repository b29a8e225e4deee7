"""The chance of success along a run, and the two ways on from where it fell."""

import math
from html import escape
from typing import Any

import streamlit as st

from engine.analysis.diagnosis.by_rollouts import ByRollouts
from engine.analysis.story import Story
from engine.analysis.trail import end_of, noun_of, text_of, trail_of, written_up_to
from engine.errors import BadInput
from engine.text import clipped, count
from pages.components.markup import exchange, headline, model_chip, show_chart, table
from pages.debugger.claim import claim_html
from pages.debugger.inquiry import show_form, show_progress
from pages.server.state import banner, database, explore, visit
from searchlens.config.sharing import is_shared
from searchlens.debugging import background
from searchlens.debugging.investigating import correct_key
from searchlens.debugging.report import Report, continuations, report_json, report_on
from searchlens.debugging.rollouts.making import obstacle
from searchlens.running.evidence import story_of, truth_of
from storage.investigations import read_investigation
from storage.runs import RunInfo, find_run
from viz.charts.rollouts import evaluator_chart, success_chart
from viz.html.typesetting import as_html

INVITATION = (
    "A rollout finishes the run again from one of its steps. The step after which rollouts stop "
    "succeeding is the one that lost it. Press Start, in the side bar."
)
MAX_STEPS_SHOWN, MAX_CHARACTERS = 40, 2000


def show_rollouts(run: RunInfo) -> None:
    # Read before the record, so that work which ends meanwhile is not shown as stopped.
    is_going = background.is_going(run.id)
    story, record = story_of(database(), run), read_investigation(database(), run)
    report = report_on(run, truth_of(run, story), record)
    refusal = obstacle(database(), run, story, record.gold)
    with st.sidebar:
        if not (is_going or is_shared() or run.status == "solved"):
            show_form(run.id, [run], can_roll_out=not refusal)
        if run.grade and not (is_going or is_shared()):
            _show_key(run, record.gold)
    st.html(headline(run) + _answers_html(run, record.gold))
    with st.container():
        if not show_progress(run.id) and is_going:
            st.rerun()
    if not is_going and (report.rollouts or report.opinion or record.gold):
        _show_claim(run, report)
    elif not is_going:
        banner(refusal or INVITATION, "note")
    elif not (report.rollouts and report.rollouts.survey.samples):
        st.caption("Waiting for the model’s first replies. The curve grows as rollouts end.")
    if report.rollouts and report.rollouts.survey.samples:
        result = report_json(report)
        left, right = st.columns([3, 2], gap="medium")
        with left:
            _show_curve(report.rollouts, result)
        with right:
            _show_beside(report.rollouts, result)
        _show_fork(run, report.rollouts)


def _answers_html(run: RunInfo, corrected: str | None) -> str:
    if not run.grade:
        return ""
    gold, given = corrected or run.grade.gold, run.grade.predicted or "none"
    said = f"Its answer: {clipped(given, 60)}. Gold answer: {clipped(gold or 'none', 60)}"
    return f'<p class="hint">{escape(said)}{" (as you corrected it)" if corrected else ""}.</p>'


def _show_key(run: RunInfo, gold: str | None) -> None:
    with (
        st.popover("Correct the gold answer", icon=":material/key:", width="stretch"),
        st.form("key", border=False),
    ):
        st.caption(
            "Rollouts are graded again from their answers, with no call. Leave it empty to undo."
        )
        typed = st.text_input(
            "Gold answer", gold or "", placeholder=run.grade.gold if run.grade else None
        )
        if st.form_submit_button("Grade again"):
            try:
                correct_key(database(), run, typed)
                st.rerun()
            except BadInput as error:
                banner(error)


def _show_claim(run: RunInfo, report: Report) -> None:
    with st.container(key="diagnosis"):
        st.html(claim_html(report))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            found = report.finding
            if report.evidence and st.button("Go there", icon=":material/my_location:"):
                visit(run.id, found.lost_at, found.node)
                st.query_params.from_dict({"run": run.id, "view": "diagnose"})
                st.rerun()
            if opinion := report.opinion:
                with (
                    st.popover("The judge’s reply", icon=":material/forum:"),
                    st.container(width=680),
                ):
                    st.html(exchange(opinion.call))
            if report.rollouts:
                survey = report.rollouts.survey
                every = [*survey.samples, *survey.siblings]
                calls, tokens = sum(s.calls for s in every), sum(s.tokens for s in every)
                spent = f"{count(len(every), 'rollout')}: {count(calls, 'call')}, {tokens:,} tokens"
                st.html(f'<p class="hint">{spent} {model_chip(survey.model, survey.simulated)}</p>')


def _show_curve(rollouts: ByRollouts, result: dict[str, Any]) -> None:
    survey, index = rollouts.survey, rollouts.drop.point
    steps = survey.points if survey.by_step else list(range(len(survey.points)))
    drop = None if result["rollouts"]["lost_at"] is None else (steps[index - 1], steps[index])
    noun = "step" if survey.by_step else noun_of(rollouts.story)
    show_chart(success_chart(result["success_by_step"], steps[-1], noun, drop), "success")


def _show_beside(rollouts: ByRollouts, result: dict[str, Any]) -> None:
    """The evaluator against what was measured; or else the answers that rollouts reach."""
    story, lost_at = rollouts.story, result["rollouts"]["lost_at"] or 0
    rivals = [
        row
        | {"label": clipped(text_of(story, int(row["node"])), 60)}
        | {"kept": rollouts.was_taken_up(int(row["node"]), lost_at)}
        for row in result["rollouts"]["siblings"]
        if row["rollouts"] and row["value"] is not None and math.isfinite(row["value"])
    ]
    if rivals[1:]:
        show_chart(evaluator_chart(rivals, story.display.lower_is_better), "evaluator")
        return

    def line(row: dict[str, Any]) -> str:
        answers = ", ".join(f"{clipped(text, 24)} ({n})" for text, n in row["answers"].items())
        cells = [row["step"] or "start", f"{row['successes']} of {row['rollouts']}", answers]
        return f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in cells)}</tr>"

    rows = result["success_by_step"]
    head = ["after", "succeed", "answers (times)" if any(row["answers"] for row in rows) else ""]
    st.html(f'<div class="reached" tabindex="0">{table(head, list(map(line, rows)))}</div>')


def _show_fork(run: RunInfo, rollouts: ByRollouts) -> None:
    if not (winner := continuations(rollouts)[0]):
        return
    try:
        other = find_run(database(), winner.run)
    except BadInput:
        return
    survey, index = rollouts.survey, rollouts.drop.point
    sides = [
        ("failing", f"✗ This run, from {rollouts.place(index)}", run, rollouts.story),
        ("succeeding", "✓ A rollout from just before it", other, story_of(database(), other)),
    ]
    for column, (kind, title, shown, story) in zip(st.columns(2), sides, strict=True):
        after = _after_the_fork(story, survey.by_step, survey.points[index - 1], index)
        with column, st.container(key=f"way-{kind}", gap="xxsmall", height="stretch"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.html(f'<p class="way {kind}">{escape(title)}</p>')
                if st.button(f"Open the {kind} run", icon=":material/call_split:", type="tertiary"):
                    explore(shown.id)
            st.html(_steps_html(story, after, shown.spec.task == "question"))


def _after_the_fork(story: Story, by_step: bool, step: int, index: int) -> list[int]:
    if not by_step:
        return written_up_to(story, end_of(story))[index:]
    # A wrong value is given to a node that had been made before it.
    trail = trail_of(story)[1:]
    new = next((at for at, node in enumerate(trail) if story.born(node) > step), len(trail))
    return (
        trail[max(new - 1, 0) :] if story.tree and trail and story.born(trail[0]) <= step else trail
    )


def _steps_html(story: Story, nodes: list[int], is_typeset: bool) -> str:
    texts = [text_of(story, node)[:MAX_CHARACTERS] for node in nodes[:MAX_STEPS_SHOWN]]
    items = "".join(f"<li>{as_html(text) if is_typeset else escape(text)}</li>" for text in texts)
    first = len(written_up_to(story, nodes[0])) - 1 if nodes else 1
    more = f"<li>… and {len(nodes) - len(texts):,} more</li>" if nodes[len(texts) :] else ""
    items = items or "<li>No further move.</li>"
    return f'<ol class="onward" tabindex="0" start="{first}">{items}{more}</ol>'
