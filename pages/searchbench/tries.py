"""Stages and tries as a tree, and one try's tests, code, changes and prompt."""

from html import escape

import streamlit as st

from engine.errors import BadInput
from engine.methods.searchbench.failures import KILLED, UNIT_TESTS
from engine.text import clipped, count
from pages.components.code_editor import code_box, put_code, show_locked
from pages.components.following import set_going
from pages.components.links import SEARCHBENCH
from pages.components.markup import chip, exchange, show_markup
from pages.searchbench.answer import problem_of
from pages.server.state import banner, database, keyring
from searchlens.branching import Edits, start_branch
from searchlens.cli.searchbench_output import duration
from searchlens.config.sharing import is_shared
from searchlens.searchbench.tries import Try, tries_of, unit_tests
from storage.history import read_calls
from storage.runs import RunInfo
from viz.html.code import difference, highlighted
from viz.svg.drawing import to_svg

SIGNS = {True: ("✓", "yes"), False: ("✗", "no"), None: ("–", "")}
STAGES = {0: "One try", 1: "Stage 1: the search", 2: "Stage 2: this instance"}


def chosen_try(tries: dict[int, Try]) -> Try | None:
    """The one that the link names, or the last."""
    by_name = {str(node): each for node, each in tries.items()}
    return by_name.get(st.query_params.get("try", "")) or next(reversed(tries.values()), None)


def show_tries(run: RunInfo) -> None:
    tries, problem = tries_of(database(), run), problem_of(run)
    left, right = st.columns([3, 7], gap="medium")
    chosen = chosen_try(tries)
    with left:
        shown = (
            problem.another(chosen.attempt.input) if chosen and chosen.attempt.input else problem
        )
        which = "This run's instance" if shown is problem else "Stage 1's small instance"
        show_markup(
            f'<nav class="tries" aria-label="Tries">{_branches(tries, 0, chosen)}</nav>'
            f'<h4 class="label">{which}</h4>'
            f'<div class="instance">{to_svg(shown.picture(shown.initial))}</div>'
            f"<details><summary>The problem in words</summary>"
            f'<pre class="words" tabindex="0">{escape(shown.question())}</pre></details>',
            "tries",
            lambda node: st.query_params.update({"try": node}),
        )
    with right:
        if chosen:
            _show_try(run, chosen, _before(tries, chosen))
        else:
            st.caption("No reply yet.")


def _branches(tries: dict[int, Try], parent: int, chosen: Try | None) -> str:
    if not (below := {node: each for node, each in tries.items() if each.parent == parent}):
        return ""
    items = "".join(
        f'<li><button data-pick="{node}" aria-pressed="{str(each is chosen).lower()}">'
        f"<b>Try {each.attempt.number}</b><span>{escape(_fate(each))}</span>{_dots(each)}</button>"
        f"{_branches(tries, node, chosen)}</li>"
        for node, each in below.items()
    )
    stage = next(iter(below.values())).attempt.stage
    return f'<h4 class="label">{STAGES.get(stage, "")}</h4><ol>{items}</ol>'


def _fate(each: Try) -> str:
    if not each.tested:
        return "not run yet"
    return each.tested.failure or ("passes" if each.attempt.code else "gives an answer")


def _dots(each: Try) -> str:
    marks = (SIGNS[passed] for passed in unit_tests(each.tested) if each.attempt.code)
    return "".join(f'<i class="{kind}" aria-hidden="true">{sign}</i>' for sign, kind in marks)


def _before(tries: dict[int, Try], chosen: Try) -> Try | None:
    earlier = [each for node, each in tries.items() if node < chosen.attempt.node]
    return next((each for each in reversed(earlier) if each.attempt.code), None)


def _show_try(run: RunInfo, chosen: Try, before: Try | None) -> None:
    code, result = chosen.attempt.code, chosen.tested
    marks = zip(UNIT_TESTS, (SIGNS[passed] for passed in unit_tests(result)), strict=True)
    tests = "".join(chip(f"{sign} {test}", kind) for test, (sign, kind) in marks) if code else ""
    st.html(f'<div class="headline"><h3>{chosen.name.capitalize()}</h3>{tests}</div>')
    with st.container():
        if result and result.failure:
            where = f" (line {result.line})" if result.line else ""
            if result.failure == KILLED:
                where += ". That is only where it was stopped; Its own A* shows why it is slow"
            banner(f"{result.failure[0].upper()}{result.failure[1:]}. {result.error}{where}.")
        elif result and result.answer is not None:
            time = f" in {duration(result.seconds)}" if result.seconds else ""
            given = f"{count(len(result.answer), 'element')}{time}: "
            given += clipped(repr(problem_of(run).form.all_of(result.answer) or result.answer), 110)
            st.html(f'<p class="hint one-line">It gave {escape(given)}</p>')
    views = {"code": "Code", "diff": "Diff", "prompt": "Prompt", "edit": "Edit"}
    if run.display.origin:
        views = {"code": "Code", "prompt": "Prompt"}
    view = SEARCHBENCH.choose("show", views, "code") if code else "prompt"
    if view == "code":
        show_markup(highlighted(code, result.line if result else None), "program")
    elif view == "diff" and before:
        changes = difference(before.attempt.code, code)
        st.html(f'<h4 class="label">Changes from {before.name}</h4>{changes}')
    elif view == "diff":
        st.caption("This is the first program, so there is none to compare it with.")
    elif view == "prompt":
        for call in read_calls(database(), run.id, id=chosen.attempt.call):
            st.html(exchange(call))
            if call.model.startswith("sim:"):
                st.caption(
                    "The simulated model does not read the prompt, so examples do not help it."
                )
    elif is_shared():
        show_locked(code)
    else:
        _show_editor(run, chosen)


def _show_editor(run: RunInfo, chosen: Try) -> None:
    key = f"{run.id}/{chosen.attempt.node}"
    text = code_box(key, chosen.attempt.code, tall=True)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        about = "A new run, with your code as this try (Ctrl+Enter)"
        branching = st.button(
            "Run as a branch", key="score", type="primary", icon=":material/call_split:", help=about
        )
        original = (key, chosen.attempt.code)
        st.button(
            "Revert", type="tertiary", icon=":material/undo:", on_click=put_code, args=original
        )
        if branching:
            try:
                edits = Edits(programs={chosen.attempt.node: text})
                branch = start_branch(database(), run, None, edits, api_key=keyring())
            except BadInput as error:
                banner(error)
                return
            set_going(branch.id)
            SEARCHBENCH.go(run=branch.id, **{"try": str(chosen.attempt.node)})
            st.rerun()
