"""The Catalogue page: every method, with the survey's Table 7, and a way to run each."""

from html import escape

import streamlit as st

from engine.core.model import EXACT
from engine.methods import all_methods
from engine.methods.method import OWN, Method
from engine.methods.roles import obstacle, tasks_of
from engine.tasks import all_tasks
from pages.components.markup import row, show_markup, table
from pages.components.method_card import show_parts, show_pseudocode
from pages.server.state import banner, database, explore, go_to
from searchlens.running.create import make_spec, start_run

SURVEY = "A Survey on LLM Test-Time Compute via Search"
# What each column means.
COLUMNS = {
    "Method": "",
    "Resembles": "",
    "Expansion": "Every legal move (exhaustive), moves sampled from the model, or both.",
    "Evaluator": "Whether a model scores the nodes.",
    "Selection": "",
    "Simulation": "Where a rollout's moves come from, and how they are chosen.",
    "Published": "The first preprint, as the survey dates it. A citation has the venue's year.",
}


def show_catalogue() -> None:
    methods = sorted(all_methods().values(), key=lambda m: (m.family != OWN, m.textbook))
    listing, card = st.columns([1.5, 1], gap="medium")
    with listing:
        with st.container(horizontal=True, gap="small"):
            shown, task = _filtered(methods)
        if not shown:
            banner("No method matches.", "note")
            return
        method = _table(shown)
        st.caption(
            f"{len(shown)} of {len(methods)} methods. Columns: Table 7 of *{SURVEY}*, "
            "blank if not in it. EST and TES: the order of Evaluate, Select and Transit."
        )
    st.session_state["catalogue_method"] = method.name
    if st.query_params.to_dict() != {"method": method.name}:
        st.query_params.from_dict({"method": method.name})
    with card:
        _card(method, task)


def _filtered(methods: list[Method]) -> tuple[list[Method], str | None]:
    tasks = all_tasks()
    words = st.text_input("Search", placeholder="PUCT, reflect, 2024…").casefold().split()
    families = st.multiselect(
        "Resembles", list(dict.fromkeys(m.family for m in methods)), placeholder="any"
    )
    task = st.selectbox("Runs on", tasks, None, lambda name: tasks[name].title, placeholder="any")

    def matches(method: Method) -> bool:
        text = [method.name, method.summary, method.citation, *_row(method).values()]
        return (
            all(word in " ".join(text).casefold() for word in words)
            and (not families or method.family in families)
            and (not task or task in tasks_of(method))
        )

    return list(filter(matches, methods)), task


def _row(method: Method) -> dict[str, str]:
    return dict(
        zip(COLUMNS, [method.title, method.family, *(method.table7 or [""] * 5)], strict=True)
    )


def _table(methods: list[Method]) -> Method:
    wanted = st.query_params.get("method") or st.session_state.get("catalogue_method")
    chosen = next((method for method in methods if method.name == wanted), methods[0])
    rows = [row(each.name, *_row(each).values(), current=each is chosen) for each in methods]
    show_markup(
        f'<div class="methods">{table(list(COLUMNS), rows, COLUMNS)}</div>',
        "methods",
        lambda name: st.query_params.from_dict({"method": name}),
    )
    return chosen


def _cited(method: Method) -> str:
    title = escape(method.citation)
    if not method.link.startswith("https://"):
        return title
    return f'<a href="{escape(method.link)}" target="_blank" rel="noreferrer">{title}</a>'


def _card(method: Method, wanted: str | None) -> None:
    st.html(
        f'<div class="card"><h2>{escape(method.title)} <code>{escape(method.name)}</code></h2>'
        f"<cite>{_cited(method)}</cite><p>{escape(method.summary)}</p></div>"
    )
    tasks, able = all_tasks(), tasks_of(method)
    names = sorted(tasks, key=lambda name: (name not in able, name != (wanted or method.home)))
    with st.container(horizontal=True, gap="xsmall"):
        task = st.selectbox(
            "Task",
            names,
            format_func=lambda name: tasks[name].title + (" (cannot)" if name not in able else ""),
            key=f"catalogue/{method.name}/{wanted}",
            label_visibility="collapsed",
        )
        reason, model = obstacle(method, tasks[task]), EXACT if method.textbook else "sim"
        hint = "On the task's example, with " + (
            "no model." if method.textbook else "a simulated model."
        )
        if st.button(
            "Run", type="primary", icon=":material/play_arrow:", disabled=bool(reason), help=hint
        ):
            spec = make_spec(task, None, method.name, model, 0, {})
            explore(start_run(database(), spec).id, play=True)
        if st.button("Modify", icon=":material/build:", help="Open it in the Workbench."):
            go_to("Workbench", method=method.name, task=task)
    if reason:
        banner(reason, "note")
    show_parts(method)
    show_pseudocode(method.pseudocode())
    for title, text in (
        ("How ours differs", method.differs),
        ("Not confirmed", method.unconfirmed),
    ):
        if text:
            st.html(f'<div class="card"><h3>{title}</h3><p>{escape(text)}</p></div>')
