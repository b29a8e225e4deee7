"""One heuristic: what it is, its code, how it differs from its parents, and its prompt."""

from html import escape

import streamlit as st

from engine.analysis.autohd.lineage import Member
from engine.errors import BadInput
from engine.methods.autohd.authors_form import format_of
from engine.methods.autohd.source import EXAMPLE, IN_THE_PAPER, short_name
from engine.tasks import find_task
from pages.autohd.editor import show_editor
from pages.autohd.searches import open_in_explorer, show_searches
from pages.autohd.truth import show_truth
from pages.components.links import HEURISTICS
from pages.components.markup import chip, exchange
from pages.server.state import banner, database
from searchlens.autohd.editor import Bench
from storage.history import read_calls
from viz.html.code import difference, highlighted

SEARCH_BUDGET = 200
ORIGINS = {
    "propose": "newly proposed",
    "differ": "exploration: unlike {}",
    "combine": "exploration: building on {}",
    "revise": "modification: {} revised",
    "tune": "modification: {} tuned",
}


def show_heuristic(bench: Bench, member: Member) -> None:
    _show_heading(bench, member)
    bred = bool(bench.evolution and member.status) and not member.is_logged
    views = {"code": "Code"} | ({"diff": "Diff", "prompt": "Prompt"} if bred else {})
    views |= {"searches": "Searches", "truth": "Against the truth", "edit": "Edit"}
    view = HEURISTICS.choose("view", views, "code" if bench.run else "edit")
    try:
        VIEWS[view](bench, member)
    except BadInput as error:
        banner(error)


def _show_heading(bench: Bench, member: Member) -> None:
    heuristic = member.heuristic
    name, origin, author = short_name(heuristic.id), "", heuristic.author
    if heuristic.id == EXAMPLE:
        name = "The paper's example" if bench.spec.task in IN_THE_PAPER else "A starting point"
        origin = "our code, from its description" if bench.spec.task in IN_THE_PAPER else ""
    elif heuristic.generation is None:
        name = "Your own"
    else:
        parents = " and ".join(map(short_name, heuristic.parents))
        how = ORIGINS.get(heuristic.prompt, "").format(parents) if author else "edited by you"
        origin = f"generation {heuristic.generation} · {how or 'as logged'}"
    fate = f' <span class="hint">It was {member.fate}.</span>' if member.fate else ""
    simulated = author.startswith("sim:")
    by = "simulated" if simulated else author.removeprefix("openai:")
    st.html(
        f'<div class="headline"><h3>{escape(name)}</h3><span>{escape(origin)}</span>'
        f"{chip(by, 'warn' if simulated else '') if author else ''}</div>"
        f'<p class="description">{escape(heuristic.description)}{fate}</p>'
    )
    if member.fault:
        banner(f"{member.fault}.")


def _show_code(bench: Bench, member: Member) -> None:
    heuristic, task = member.heuristic, find_task(bench.spec.task)
    if not heuristic.code:
        st.caption("There is no code. The reply is under Prompt.")
        return
    given = escape(format_of(heuristic.code, task))
    st.html(
        highlighted(heuristic.code, member.fault.line if member.fault else None)
        + f'<p class="hint">{given}</p><p class="hint">From a terminal: '
        f"<code>--set heuristic={escape(heuristic.id)}</code></p>"
    )
    buttons = st.container(horizontal=True)
    if buttons.button("Search with it", icon=":material/account_tree:", type="tertiary"):
        search = bench.free_searches(member)[0]
        search.settings |= {"budget": max(search.settings["budget"], SEARCH_BUDGET)}
        open_in_explorer(bench, search, short_name(heuristic.id))
    buttons.download_button(
        "Download",
        f"{heuristic.code}\n",
        f"{heuristic.id}.py",
        "text/x-python",
        icon=":material/download:",
        type="tertiary",
    )


def _show_diff(bench: Bench, member: Member) -> None:
    members = bench.lineage.members
    if not (parents := [id for id in member.heuristic.parents if id in members]):
        st.caption("It has no parent: the model saw only the problem.")
    for id in parents:
        changes = difference(members[id].heuristic.code, member.heuristic.code)
        st.html(f'<h4 class="label">From {escape(short_name(id))}</h4>{changes}')


def _show_prompt(bench: Bench, member: Member) -> None:
    assert bench.run
    for call in read_calls(database(), bench.run.id, id=member.heuristic.call or 0):
        st.html(exchange(call))
        if call.model.startswith("sim:"):
            st.caption("The simulated model reads only the parents' code and the kind of prompt.")


VIEWS = {
    "code": _show_code,
    "diff": _show_diff,
    "prompt": _show_prompt,
    "searches": show_searches,
    "truth": show_truth,
    "edit": show_editor,
}
