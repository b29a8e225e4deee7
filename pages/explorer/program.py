"""A recorded program in the app: its command, its output, its roles, and running it again."""

import shlex
from html import escape
from typing import Any

import streamlit as st

from engine.errors import BadInput, SearchLensError
from engine.text import count
from pages.components.model_fields import Servers
from pages.explorer.branch_dialog import call_form
from pages.explorer.step_edit import close_dialog
from pages.server.state import banner, database, keyring, visit
from searchlens.branching import Edits
from searchlens.recording import runs
from searchlens.recording.background import run_again
from searchlens.recording.branching import start_branch
from searchlens.recording.launch import upstreams
from searchlens.recording.roles import correct_roles
from searchlens.running.manager import END_PROGRAM
from storage.leases import is_held
from storage.programs import GroupRow, Program, find_program
from storage.runs import ENDED, RunInfo, update_run

ROLE_WORDS = {
    "lines": "Each line of a reply is a node",
    "replies": "Each reply is a node",
    "values": "Each reply scores a node",
    "ignored": "Not part of the tree",
}
MAX_GROUPS, SHOWN_OUTPUT = 12, 20_000


def _is_running(run: RunInfo) -> bool:
    """Once it has ended, its lease is held only for its rollouts."""
    return run.status not in ENDED and is_held(database(), run.id, 0.05)


def _words(text: str, kind: str = "") -> None:
    st.html(f'<pre class="words {kind}" tabindex="0"><span>{escape(text)}</span></pre>')


def show_command(program: Program) -> None:
    launch = program.launch
    st.html(f'<p class="hint">This runs on your machine, in {escape(launch.folder)}:</p>')
    _words("\n".join(filter(None, [shlex.join(launch.command), launch.check])), "command")
    st.caption("Whatever else the program does, such as writing files, it does again.")


def show_program(run: RunInfo, program: Program) -> None:
    """The side bar."""
    is_running = _is_running(run)
    st.caption("Its output")
    if run.status == "running" or is_running:
        _follow_output(run.id)
    else:
        _show_output(program)
    if is_running:
        st.button(
            "End the program",
            icon=":material/stop_circle:",
            width="stretch",
            help="What was recorded is kept, and it can be run again from there.",
            on_click=_end,
            args=[run],
        )
    with (
        st.popover("Verify…", icon=":material/fact_check:", width="stretch"),
        st.container(width=520),
    ):
        _show_verify(run, program)
    can_correct = run.display.inferred and program.groups
    if can_correct and st.button("Correct the tree…", icon=":material/tune:", width="stretch"):
        _show_roles(run, program, is_running)


def _end(run: RunInfo) -> None:
    update_run(database(), run.id, stop_at=END_PROGRAM)
    is_held(database(), run.id, patience=15)


def _show_output(program: Program) -> None:
    _words(program.output[-SHOWN_OUTPUT:].rstrip() or "(nothing yet)", "output")


@st.fragment(run_every=1)
def _follow_output(run_id: str) -> None:
    if program := find_program(database(), run_id):
        _show_output(program)


def _ignoring(program: Program, key: str) -> Program:
    help = "A regular expression for what changes in every run's requests, such as a time."
    pattern = st.text_input("Ignore in requests", key=key, placeholder="optional", help=help)
    return runs.with_ignored(program, [pattern] if pattern else [])


def _show_verify(run: RunInfo, program: Program) -> None:
    show_command(program)
    try:
        program = _ignoring(program, f"verify/{run.id}")
        if not st.button("Replay it against the recording", type="primary"):
            return
        with st.spinner("Running it, with no server…"):
            departure = runs.verify(database(), run, program, None)
    except SearchLensError as error:
        banner(error)
        return
    if departure:
        banner(f"It differs at step {departure.step}.")
        _words(departure.reason)
    else:
        banner("Identical: it makes the same requests, and ends as it did.", "note")


@st.dialog("Correct the tree", width="medium")
def _show_roles(run: RunInfo, program: Program, is_running: bool) -> None:
    def choose(group: GroupRow) -> str:
        st.caption(f"Group {group.number}: {count(group.calls, 'call')}")
        _words(group.template, "template")
        key, names = f"role/{run.id}/{group.number}/{group.role}", list(ROLE_WORDS)
        place, label = names.index(group.role), f"Role of group {group.number}"
        return st.selectbox(
            label, names, place, ROLE_WORDS.__getitem__, key, label_visibility="collapsed"
        )

    with st.container(gap="xsmall"):
        st.caption("Requests are grouped by their template. Say what each group's replies are.")
        shown = program.groups[:MAX_GROUPS]
        chosen = {g.number: role for g in shown if (role := choose(g)) != g.role}
        if is_running:
            st.caption("End the program first, or wait for it.")
        if st.button("Infer the tree again", type="primary", disabled=is_running or not chosen):
            try:
                correct_roles(database(), run, program, chosen)
            except BadInput as error:
                banner(error)
                return
            visit(run.id)
            st.rerun()


def show_stopped(run: RunInfo, program: Program) -> None:
    """The banner of a run that has not ended, and whose program is not running."""
    if run.status in ENDED or _is_running(run):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        said = run.message or "Its program is not running."
        banner(f"{said} What was recorded is kept.", "note" if run.status == "paused" else "error")
        with st.popover("Resume…"), st.container(width=620):
            if program.difference:
                _words(program.difference)
            show_command(program)
            (servers := Servers(run.base_urls, key := f"again/{run.id}")).fields()
            budgets = ("max_calls", "max_tokens") if run.status == "budget" else ()
            limits = {
                name: st.text_input(name.replace("_", " ").capitalize(), getattr(run.limits, name))
                for name in budgets
            }
            try:
                program = _ignoring(program, key)
                if st.button("Run it again", type="primary"):
                    changes = {"limits": runs.with_budgets(run.limits, limits)}
                    _start(run.id, program, base_urls=_addresses(run, servers), **changes)
                    visit(run.id, play=True)
                    st.rerun()
            except SearchLensError as error:
                banner(error)


def _addresses(run: RunInfo, servers: Servers) -> dict[str, str]:
    address = servers.confirm()["default"]
    return run.base_urls if address == run.base_urls["default"] else upstreams(address)


def _start(run_id: str, program: Program, **changes: Any) -> None:
    program.breakpoints = st.session_state.get("breakpoints", [])
    run_again(database(), run_id, program, keyring(), **changes)


@st.dialog("Branch", width="medium", on_dismiss=close_dialog)
def show_program_branch_dialog(run: RunInfo, request: dict[str, Any]) -> None:
    """`request` holds the player's step, node and call."""
    step, kinds = request["step"], ["Prompt or reply", "Model"]
    if not (program := find_program(database(), run.id)):
        return
    kind = st.segmented_control(
        "What to change",
        kinds,
        default=kinds[0],
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )
    try:
        if kind == "Model":
            with st.container(horizontal=True):
                at = st.number_input("Keep steps up to", 0, run.steps, step, width=180)
                model = st.text_input(
                    "Model", run.model, help="The name that its server uses."
                ).strip()
            edits = Edits(model=None if model == run.model else model)
        else:
            at, edits = call_form(run, step, request["node"], request["call"])
        with st.expander("Server and key", expanded=kind == "Model"), st.container(horizontal=True):
            (servers := Servers(run.base_urls, f"branch/{run.id}")).fields()
        help = "Otherwise a repeated request reuses the parent run's reply, for free."
        edits.fresh = st.checkbox("Ask the model again after the branch point", help=help)
        with st.container(gap="xsmall"):
            show_command(program)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", placeholder="optional")
            if not st.button("Run it as a branch", type="primary", icon=":material/call_split:"):
                return
        if not (edits.prompts or edits.replies or edits.model or edits.fresh):
            raise BadInput("Nothing is changed yet. Edit the prompt, the reply or the model first.")
        addresses = _addresses(run, servers)
        branch = start_branch(database(), run, program, at, edits, name, addresses)
        _start(branch.id, program)
    except SearchLensError as error:
        banner(error)
        return
    close_dialog()
    visit(branch.id, branch.fork_step, play=True)
    st.rerun()
