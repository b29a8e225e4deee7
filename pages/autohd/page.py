"""The page's frame: which evolution and which heuristic it shows, and its link."""

from html import escape

import streamlit as st

from engine.analysis.autohd.lineage import Member
from engine.errors import BadInput, unknown
from engine.methods.autohd.source import IN_THE_PAPER, short_name
from engine.tasks import find_task
from engine.text import clipped
from pages.autohd.detail import show_heuristic
from pages.autohd.overview import show_overview
from pages.autohd.setup import show_evolution_form
from pages.components.following import follow, is_working, show_pause_button
from pages.components.links import HEURISTICS
from pages.components.markup import chip, model_chip
from pages.server.state import as_text, banner, database
from searchlens.autohd.editor import Bench, bench_of, example_bench
from searchlens.autohd.heuristics import evolutions
from storage.runs import ENDED, RunInfo, find_run

MAX_LISTED = 30
INVITATION = (
    "Press Evolve to watch a model write heuristics and improve the best ones. "
    "Meanwhile, here is the paper's example to edit."
)


def show_heuristics() -> None:
    with st.container(key="heuristics"):
        _show_page()


def _show_page() -> None:
    header, banners = st.container(), st.container()
    listed = evolutions(database())
    with banners:
        bench = _current_bench(listed)
    with st.sidebar:
        if started := show_evolution_form(bench.spec.task, bench.evolution, banners):
            HEURISTICS.go(run=started)
            st.rerun()
        _show_choices(bench, listed)
    with header:
        _show_header(bench)
    if not listed and not bench.run:
        with banners:
            banner(INVITATION, "note")
    with banners:
        member = _current_member(bench)
    if run := bench.evolution:
        with banners:
            follow(run)
            if run.status == "failed":
                banner(run.message)
        overview, detail = st.columns([9, 11], gap="medium")
        with overview:
            show_overview(bench, member.heuristic.id if member else "")
    else:
        detail = st.container()
    if member:
        with detail:
            show_heuristic(bench, member)


def _current_bench(listed: list[RunInfo]) -> Bench:
    link = HEURISTICS.linked()
    try:
        if "example" in link:
            if link["example"] not in IN_THE_PAPER:
                raise unknown("example", link["example"], IN_THE_PAPER)
            return example_bench(link["example"])
        if "run" in link:
            return bench_of(database(), find_run(database(), link["run"]))
    except BadInput as error:
        banner(error)
    HEURISTICS.go(**({"run": listed[0].id} if listed else {"example": IN_THE_PAPER[0]}))
    return bench_of(database(), listed[0]) if listed else example_bench(IN_THE_PAPER[0])


def _current_member(bench: Bench) -> Member | None:
    members, wanted = bench.lineage.members, HEURISTICS.linked().get("heuristic")
    named = (member for id, member in members.items() if wanted in (id, short_name(id)))
    if member := next(named, None):
        return member
    if wanted and not (bench.run and bench.run.status not in ENDED):
        banner(f"There is no heuristic '{wanted[:40]}' here. Choose one below.")
    member = bench.lineage.best() or next(reversed(members.values()), None)
    if member and not wanted and HEURISTICS.linked().get("view") == "edit":
        # A better heuristic must not take the editor away from under someone's hands.
        st.query_params["heuristic"] = member.heuristic.id
    return member


def _show_choices(bench: Bench, listed: list[RunInfo]) -> None:
    def choice(label: str, icon: str, current: bool, **link: str) -> None:
        st.button(
            as_text(label),
            key=f"bench/{link}",
            icon=f":material/{icon}:",
            type="secondary" if current else "tertiary",
            width="stretch",
            on_click=HEURISTICS.go,
            kwargs=link,
        )

    with st.container(key="family"):
        st.caption("The paper's examples")
        for task in IN_THE_PAPER:
            current = not bench.run and bench.spec.task == task
            choice(find_task(task).title, "code", current, example=task)
        if listed:
            st.caption("Evolutions")
        for run in listed[:MAX_LISTED]:
            label = (
                f"{clipped(run.display.task_title, 14)} · {clipped(f'{run.id[:4]} {run.name}', 15)}"
            )
            icon = "call_split" if run.parent else "genetics"
            choice(label, icon, bool(bench.run and bench.run.id == run.id), run=run.id)


def _show_header(bench: Bench) -> None:
    run, settings = bench.run, bench.spec.settings_at(float("inf"))
    search = "A*" if settings["search"] == "astar" else "greedy"
    how = f"{search} search, at most {settings['budget']} nodes"
    how = f"from {run.display.origin}" if run and run.display.origin else how
    chips = ""
    if run:
        chips = model_chip(run.model, run.simulated)
        chips += chip("● running" if is_working(run) else run.status)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        title = escape(find_task(bench.spec.task).title)
        about = escape(" · ".join(filter(None, [run.name if run else "", how])))
        st.html(f'<div class="headline"><h2>{title}</h2><span>{about}</span>{chips}</div>')
        if bench.evolution:
            show_pause_button(bench.evolution)
        if run and st.button("Replay", icon=":material/account_tree:", help="In the Explorer"):
            HEURISTICS.leave_for(run.id, step=0, play=True)
