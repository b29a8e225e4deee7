"""The player and its side bar: set up a search, watch it, and branch it."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.core.model import YOU
from engine.errors import BadInput, SearchLensError
from engine.methods.autohd.trials import EVOLUTION
from engine.methods.continuation import CONTINUATION
from engine.methods.searchbench import NAMES
from engine.record.searchbench import LOG_ORIGIN
from pages.autohd.setup import show_evolution_form
from pages.components.export_dialog import show_export_dialog
from pages.components.recovery import STUCK, show_recovery
from pages.explorer.branch_dialog import show_branch_dialog
from pages.explorer.family import show_family
from pages.explorer.imported import show_log
from pages.explorer.program import show_program, show_program_branch_dialog, show_stopped
from pages.explorer.setup import show_setup
from pages.explorer.step_edit import show_step_dialog
from pages.explorer.your_turn import show_your_turn
from pages.searchbench.own_search import show_heap_summary
from pages.server.state import banner, database, diagnose, go_to, live, script, visit
from searchlens.autohd.heuristics import SEARCHES
from searchlens.debugging.thinking import INFERRED, open_thinking
from searchlens.recording.runs import program_of
from searchlens.running.answering import turn_of
from searchlens.running.create import make_spec, start_run
from searchlens.running.worker import Worker
from storage.runs import ENDED, RunInfo, find_run, newest_runs

SideBar = Callable[[RunInfo, DeltaGenerator], dict[str, Any]]
# The example stops after its first cut, so that the first screen already shows a tree.
EXAMPLE_STEPS = 3
# Where the session keeps what the player asked for, while that dialog is open.
DIALOGS = ("branching", "exporting")
KEPT_IN_LINK = ("view", "with", "present")
GIVEN = "The first steps of this run were given. The model wrote the rest."


def show_run(
    first_run: Callable[[], RunInfo],
    suits: Callable[[RunInfo], bool] = lambda run: True,
    side_bar: SideBar | None = None,
) -> None:
    """The player. `side_bar` draws what goes beside and above it, and gives it more data."""
    page = st.container(key="explorer")
    banners = page.container(key="banners")
    with banners:
        _open_thinking()
        run, start = current_run(first_run, suits)
    if st.session_state.pop("diagnose_pressed", None):
        diagnose(run.id)
    is_own, working = run.owner == database().owner, live().is_working(run.id)
    program = program_of(database(), run)
    with st.sidebar:
        if is_own and turn_of(run) and not working:
            show_your_turn(run)
        # The form would give the answer away, as an input may hold its worked solution.
        folded = is_own and YOU in run.spec.models.values() and run.status not in ENDED
        with st.expander("Another run") if folded else nullcontext():
            start = start | (side_bar or show_side_bar)(run, banners)
        if not is_own and run.status not in ENDED:
            st.caption("This run is the host's, and read-only. To continue it, branch it.")
        if program or not run.display.fixed:
            show_family(run)
    status = "" if working else turn_of(run) if run.status in ("paused", "running") else run.status
    if status in STUCK and is_own and not run.display.origin:
        with banners:
            show_recovery(run)
    if program:
        with banners:
            show_stopped(run, program)
    with page:
        _show_player(start | {"status": status})
    for dialog in DIALOGS:
        if st.session_state.get(dialog, {}).get("run") != run.id:
            st.session_state.pop(dialog, None)
    if request := st.session_state.get("branching"):
        own = show_step_dialog if run.display.origin else show_branch_dialog
        (show_program_branch_dialog if program else own)(run, request)
    elif request := st.session_state.get("exporting"):
        show_export_dialog(run, int(request["step"]))


def _open_thinking() -> None:
    if request := st.session_state.pop("thinking", None):
        try:
            run = find_run(database(), request["run"])
            visit(open_thinking(database(), run, request["call"]).id)
        except SearchLensError as error:
            banner(error)


def show_side_bar(run: RunInfo, banners: DeltaGenerator, page: str = "setup") -> dict[str, Any]:
    """The form for a new run, and the ways to this one's other pages."""
    started = None
    if run.display.origin:
        show_log(run)
    if program := program_of(database(), run):
        show_program(run, program)
    if is_a_continuation := run.spec.method == CONTINUATION.name:
        said = f"{GIVEN} {INFERRED}" if run.display.inferred else GIVEN
        st.html(f'<p class="hint origin">{said}</p>')
    if run.rollout_of and st.button("Back to the rollouts", icon=":material/troubleshoot:"):
        visit(run.rollout_of)
        go_to("Explorer", run=run.rollout_of, view="rollouts")
    is_result = run.display.origin == LOG_ORIGIN
    if is_result and st.button("Open in SearchBench", icon=":material/extension:", width="stretch"):
        go_to("SearchBench", run=run.id, view="tries")
    has_calls = run.display.origin and (program or "prompts" not in run.display.lacks)
    if has_calls or is_a_continuation or run.rollout_of:
        if st.button("Set up a built-in search", type="tertiary", icon=":material/add:"):
            visit(example_run().id)
            st.rerun()
        return {}
    if run.spec.program:
        show_heap_summary(run)
    elif run.display.evolution:
        started = show_evolution_form(run.spec.task, run, banners)
    else:
        started = show_setup(run, banners, page)
    if started:
        visit(started, play=True)
        st.rerun()
    others = [
        ("SearchBench", "extension", run.spec.method in NAMES, {"view": "tries"}),
        ("Heuristics", "code", run.spec.method in (EVOLUTION, *SEARCHES), {"view": "code"}),
        ("Beliefs", "psychology", run.display.beliefs and page == "setup", {}),
    ]
    for title, icon, applies, link in others:
        if applies and st.button(f"Open in {title}", icon=f":material/{icon}:", width="stretch"):
            go_to(title, run=run.id, **link)
    return {}


def current_run(
    first_run: Callable[[], RunInfo], suits: Callable[[RunInfo], bool]
) -> tuple[RunInfo, dict[str, Any]]:
    """The run that a button or the page link names; else the last one seen, or the newest."""
    if destination := st.session_state.pop("destination", None):
        st.session_state["start"] = destination
    elif (linked := st.query_params.get("run")) and linked != st.session_state.get("start", {}).get(
        "run"
    ):
        visit(linked, _linked_number("step"), _linked_number("node"))
        return current_run(first_run, suits)
    start = st.session_state.get("start", {"step": None, "node": None, "play": False})
    try:
        run = find_run(database(), start["run"]) if "run" in start else first_run()
    except BadInput as error:
        run, start = first_run(), {"step": None, "node": None, "play": False}
        if st.query_params.get("run"):
            banner(f"{error} This is the newest run instead.")
    if not suits(run):
        if destination or st.query_params.get("run") == run.id:
            banner(f"Run {run.id} holds no beliefs, so this is the newest run that does.", "note")
        run, start = first_run(), {"step": None, "node": None, "play": False}
    st.session_state["start"] = start = start | {"run": run.id}
    if destination or st.query_params.get("run") != run.id:
        place = {key: str(start[key]) for key in ("run", "step", "node") if start[key] is not None}
        place |= {key: st.query_params[key] for key in KEPT_IN_LINK if key in st.query_params}
        if place != st.query_params.to_dict():
            st.query_params.from_dict(place)
    return run, start


def _linked_number(name: str) -> int | None:
    text = st.query_params.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 12 else None


def newest_run() -> RunInfo:
    return next(iter(newest_runs(database(), 1)), None) or example_run()


def example_run() -> RunInfo:
    run = start_run(database(), make_spec("game24", None, "tot-bfs", "sim", 0, {}))
    Worker(database(), run.id).work(stop_at=EXAMPLE_STEPS)
    return find_run(database(), run.id)


def _show_player(data: dict[str, Any]) -> None:
    def open_dialog(dialog: str, event: str) -> None:
        if request := st.session_state["player"].get(event):
            st.session_state[dialog] = dict(request)

    def on_good() -> None:
        if node := st.session_state["player"].get("good"):
            st.session_state.setdefault(f"good/{data['run']}", []).append(node)

    counters = {name: st.session_state.get(name, 0) for name in ("visit", "resumes")}
    player = st.components.v2.component(
        "searchlens_player", js=script("player"), isolate_styles=False
    )
    player(
        key="player",
        data=data | counters,
        on_branch_change=lambda: open_dialog("branching", "branch"),
        on_diagnose_change=lambda: st.session_state.update(diagnose_pressed=True),
        on_good_change=on_good,
        on_thinking_change=lambda: open_dialog("thinking", "thinking"),
        on_share_change=lambda: open_dialog("exporting", "share"),
        on_status_change=lambda: None,
    )
