"""The page's frame: which evolution and which heuristic it shows, and its link."""

from html import escape

import streamlit as st

from engine.errors import BadInput, unknown
from engine.heuristics.lineage import Member
from engine.heuristics.source import IN_THE_PAPER, short_name
from engine.tasks import find_task
from engine.text import clipped
from pages.heuristics.detail import show_heuristic
from pages.heuristics.overview import show_overview
from pages.heuristics.place import go, leave_for, linked, select
from pages.heuristics.setup import show_evolution_form
from pages.markup import chip
from pages.recovery import STUCK, show_recovery
from pages.shared import api_key, as_text, banner, database, live
from searchlens.bench import Bench, bench_of, example_bench
from searchlens.heuristics import evolutions
from storage.runs import ENDED, RunInfo, find_run

POLL_SECONDS = 0.7
MAX_LISTED = 30
INVITATION = (
    "Press Evolve to watch a model write heuristics and breed the best. Meanwhile, here is the "
    "paper's example to edit."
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
            go(run=started)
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
            _follow(run)
        overview, detail = st.columns([9, 11], gap="medium")
        with overview:
            show_overview(bench, member.heuristic.id if member else "")
    else:
        detail = st.container()
    if member:
        with detail:
            show_heuristic(bench, member)


def _current_bench(listed: list[RunInfo]) -> Bench:
    link = linked()
    try:
        if "example" in link:
            if link["example"] not in IN_THE_PAPER:
                raise unknown("example", link["example"], IN_THE_PAPER)
            return example_bench(link["example"])
        if "run" in link:
            return bench_of(database(), find_run(database(), link["run"]))
    except BadInput as error:
        banner(error)
    go(**({"run": listed[0].id} if listed else {"example": IN_THE_PAPER[0]}))
    return bench_of(database(), listed[0]) if listed else example_bench(IN_THE_PAPER[0])


def _current_member(bench: Bench) -> Member | None:
    members, wanted = bench.lineage.members, linked().get("heuristic")
    named = (member for id, member in members.items() if wanted in (id, short_name(id)))
    if member := next(named, None):
        return member
    if wanted and not (bench.run and bench.run.status not in ENDED):
        banner(f"There is no heuristic '{wanted[:40]}' here. Choose one below.")
    member = bench.lineage.best() or next(reversed(members.values()), None)
    if member and not wanted and linked().get("view") == "edit":
        # A better heuristic must not take the editor away from under someone's hands.
        select(member.heuristic.id)
    return member


def _show_choices(bench: Bench, listed: list[RunInfo]) -> None:
    def choice(label: str, icon: str, current: bool, **link: str) -> None:
        st.button(
            as_text(label),
            key=f"bench/{link}",
            icon=f":material/{icon}:",
            type="secondary" if current else "tertiary",
            width="stretch",
            on_click=go,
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
    chips = ""
    working = bool(run and _is_working(run))
    if run:
        model = run.model.removeprefix("openai:")
        if run.simulated:
            model = f"{'PARTLY ' * (not run.model.startswith('sim:'))}SIMULATED · {run.model}"
        chips = chip(model, "warn" * run.simulated) + chip("● running" if working else run.status)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        title = escape(find_task(bench.spec.task).title)
        about = escape(" · ".join(filter(None, [run.name if run else "", how])))
        st.html(f'<div class="headline"><h2>{title}</h2><span>{about}</span>{chips}</div>')
        if run and bench.evolution and run.status not in (*ENDED, *STUCK):
            if working:
                st.button("Pause", icon=":material/pause:", on_click=live().pause, args=(run.id,))
            else:
                st.button("Resume", icon=":material/play_arrow:", on_click=_resume, args=(run.id,))
        if run and st.button("Replay", icon=":material/account_tree:", help="In the Explorer"):
            leave_for(run.id, step=0, play=True)


def _is_working(run: RunInfo) -> bool:
    return live().is_working(run.id) or run.status == "running"


def _resume(run_id: str) -> None:
    live().give_key(run_id, api_key())
    live().advance(run_id)


def _follow(run: RunInfo) -> None:
    """Draws the page again whenever the evolution has moved on."""
    working = _is_working(run)

    @st.fragment(run_every=POLL_SECONDS)
    def poll() -> None:
        try:
            now = find_run(database(), run.id)
        except BadInput:
            st.rerun()
        if (now.steps, now.status, _is_working(now)) != (run.steps, run.status, working):
            st.rerun()

    if run.status not in ENDED:
        poll()
    if run.status in STUCK and not working:
        show_recovery(run, _resume)
    elif run.status == "failed":
        banner(run.message)
