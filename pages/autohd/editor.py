"""The editor: change a heuristic's code, and see its score and its search change."""

from html import escape

import msgspec
import streamlit as st

from engine.analysis.autohd.lineage import Member
from engine.methods.autohd.source import EXAMPLE, IN_THE_PAPER, example_for, from_person
from engine.methods.autohd.trials import Report, needs_real_model
from engine.record.autohd import Heuristic
from engine.record.spec import Spec
from engine.tasks import find_task
from pages.autohd.searches import caption_of, open_in_explorer, outcome
from pages.components.code_editor import code_box, put_code, show_locked
from pages.components.following import set_going
from pages.components.links import HEURISTICS
from pages.components.markup import show_markup
from pages.components.unsaved import recall, remember
from pages.server.state import banner, database, keyring
from searchlens.autohd.editor import Bench, report_on, tree_with
from searchlens.branching import Edits, start_branch
from searchlens.config.sharing import is_shared
from viz.html.code import highlighted
from viz.html.pedigree import percent
from viz.svg.sketch import sketch

WAITING = "Change the code, and press Score and search (Ctrl+Enter). The new search appears here."


def _key(bench: Bench, member: Member) -> str:
    return f"{bench.run.id if bench.run else bench.spec.task}/{member.heuristic.id}"


def tried_edit(bench: Bench, member: Member) -> str | None:
    """The edit of this heuristic that was last scored, if it differs."""
    code: str | None = recall(f"tried/{_key(bench, member)}")
    return None if code == member.heuristic.code else code


def show_editor(bench: Bench, member: Member) -> None:
    """Alone on the page, the results go beside the code; beside an evolution, below it."""
    if is_shared():
        show_locked(member.heuristic.code)
        return
    left, right = (st.container(),) * 2 if bench.evolution else st.columns(2, gap="medium")
    with left:
        _show_code_box(bench, member)
    with right:
        _show_comparison(bench, member)


def _show_code_box(bench: Bench, member: Member) -> None:
    key, task = _key(bench, member), find_task(bench.spec.task)

    def start_from(code: str) -> None:
        put_code(key, code)
        remember(f"tried/{key}", None)

    text = code_box(key, member.heuristic.code, tall=not bench.evolution)
    with st.container(horizontal=True, gap="xsmall"):
        scoring = st.button(
            "Score and search", key="score", type="primary", icon=":material/play_arrow:"
        )
        can_branch = bool(bench.evolution and member.status) and not member.is_logged
        branching = can_branch and st.button(
            "Branch",
            icon=":material/call_split:",
            help="Continue evolving from this generation, with your code in place of this "
            "heuristic",
        )
        st.button(
            "Revert",
            type="tertiary",
            icon=":material/undo:",
            on_click=start_from,
            args=(member.heuristic.code,),
        )
        if member.heuristic.id != EXAMPLE and task.name in IN_THE_PAPER:
            example = (example_for(task.name).code,)
            st.button(
                "Example",
                type="tertiary",
                icon=":material/article:",
                help="Start from the paper's example",
                on_click=start_from,
                args=example,
            )
    if not bench.evolution:
        st.html(f'<p class="hint">{escape(task.data_format)} Lower is better.</p>')
    if (scoring or branching) and not text.strip():
        banner("The box is empty. Write heuristic(state, goal), or press Revert.")
    elif scoring:
        remember(f"tried/{key}", from_person(text).code)
    elif branching:
        _branch(bench, member, text)


def _branch(bench: Bench, member: Member, code: str) -> None:
    assert bench.run
    edits = Edits(heuristics={member.heuristic.id: code})
    branch = start_branch(database(), bench.run, None, edits, api_key=keyring())
    set_going(branch.id)
    HEURISTICS.go(run=branch.id, heuristic=f"h{member.heuristic.node}")
    st.query_params["view"] = "code"
    st.rerun()


def _show_comparison(bench: Bench, member: Member) -> None:
    searches, edit = bench.free_searches(member), tried_edit(bench, member)
    versions = {"Original": member.heuristic} | ({"Edited": from_person(edit)} if edit else {})
    with st.spinner("Searching…"):
        reports = {name: report_on(each.code, searches) for name, each in versions.items()}
    # Always there, so that what follows keeps its place and is not drawn twice.
    with st.container():
        if edit and (fault := reports["Edited"].fault):
            banner(f"{fault}.")
            if fault.line:
                st.html(highlighted(edit, fault.line, only_near=True))
    index = _choose_instance(searches, list(reports.values()), f"{_key(bench, member)}/{edit}")
    columns = st.columns(2)
    if not edit:
        columns[1].html(f'<section class="tile waiting"><p class="hint">{WAITING}</p></section>')
    for column, (name, heuristic) in zip(columns, versions.items(), strict=False):
        with column:
            _show_version(bench, name, heuristic, reports[name], searches[index], index)
    if needs_real_model(bench.searches(member)[0]):
        st.caption("Here the task gives the moves and outcomes, so no model is called.")


def _choose_instance(searches: list[Spec], reports: list[Report], key: str) -> int:
    """At first, the one on which the edit makes the most difference."""

    def change(index: int) -> tuple[bool, int]:
        trials = [report.trials[index] for report in reports if index < len(report.trials)]
        if len(trials) < 2:
            return False, 0
        return trials[0].solved != trials[1].solved, abs(trials[0].expanded - trials[1].expanded)

    indices = range(len(searches))
    failed_at = len(reports[-1].trials) if reports[-1].fault else None
    return st.selectbox(
        "Instance",
        indices,
        max(indices, key=change) if failed_at is None else failed_at,
        lambda index: f"Instance {index + 1}: {caption_of(searches[index])}",
        key=f"instance/{hash(key)}",
        label_visibility="collapsed",
    )


def _show_version(
    bench: Bench, name: str, heuristic: Heuristic, report: Report, search: Spec, index: int
) -> None:
    score = "no score" if report.fault else f"solves {percent(report.accuracy)}"
    effort = "" if report.fault else f"· {report.expanded:,} nodes"
    verdict, expanded, cost = outcome(report, index)
    tree = ""
    if index < len(report.trials):
        tree = sketch(tree_with(heuristic.code, search), f"{name} search")
        verdict += f", {expanded} expanded"
        verdict += f", plan of {cost}" if report.trials[index].solved else ""
    show_markup(
        f'<section class="tile" aria-label="{name}"><b>{name}: {score}</b> '
        f'<span class="hint">{effort}</span>{tree}<p class="hint">{verdict}</p></section>',
        f"version/{name}",
    )
    if st.button(
        "Open its tree", key=f"open/{name}", icon=":material/account_tree:", type="tertiary"
    ):
        settings = search.settings | {"heuristic": heuristic.id}
        own = msgspec.structs.replace(
            search, settings=settings, heuristics={heuristic.id: heuristic}
        )
        open_in_explorer(bench, own, f"{name.lower()} heuristic on instance {index + 1}")
