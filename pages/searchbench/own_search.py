"""A model's own A*: its work beside the reference's, why they differ, and the way to its steps."""

from functools import lru_cache
from html import escape

import msgspec
import streamlit as st

from engine.analysis.searchbench.slowness import Slowness
from engine.core.model import EXACT
from engine.errors import BadInput
from engine.methods.searchbench import WatchSettings
from engine.record.replay import Tree, fold
from engine.record.spec import Spec
from engine.runner.execution import InMemory
from engine.text import count
from pages.components.forms import SHARED_SETTINGS, settings_fields
from pages.components.links import SEARCHBENCH
from pages.components.markup import show_markup, table
from pages.server.state import banner, database, go_to
from searchlens.cli.searchbench_output import work_rows
from searchlens.config.sharing import is_shared
from searchlens.running.create import make_spec, start_run
from searchlens.searchbench.profiling import (
    heap_spec,
    record_heap,
    recorded_heap,
    seconds_allowed,
    slowness_of,
)
from searchlens.searchbench.tries import tries_of
from storage.history import read_tree
from storage.runs import ENDED, RunInfo, find_run
from viz.html.code import with_shares
from viz.svg.sketch import sketch

MAX_NODES = 1500
RUN_IT = "run_logged_program"
PAPER = "In the paper, GPT-4’s code is 900 times slower than the authors’ A*, and its A* 213 times."


def show_own_search(run: RunInfo) -> None:
    programs = {str(n): each for n, each in tries_of(database(), run).items() if each.attempt.code}
    if run.status not in ENDED:
        raise BadInput("Its program is followed here once the run has ended.")
    if not programs:
        raise BadInput("This run holds no program. Run one of the three methods that write code.")
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    names = {node: each.name.capitalize() for node, each in programs.items()}
    with bar:
        last = list(names)[-1]
        chosen = programs[SEARCHBENCH.choose("try", names, last) if len(names) > 1 else last]
        st.space("stretch")
        with st.popover("Limits", icon=":material/tune:"), st.container(width=520):
            usual = {"seconds": seconds_allowed(run)}
            limits = settings_fields(WatchSettings, usual, f"heap/{run.id}", SHARED_SETTINGS)
    spec = heap_spec(run, chosen, limits)
    if run.display.origin and not _is_asked_for(spec):
        return
    with st.spinner(f"Running it in the sandbox, for up to {spec.settings['seconds']:g} s…"):
        heap = record_heap(database(), run, chosen, spec)
        found = _slowness(heap.id)
    if st.session_state.get(RUN_IT):
        # Without the button, and with the verdict that it may have brought.
        st.rerun()
    with bar:
        if st.button(
            "The reference solver's search",
            icon=":material/account_tree:",
            help="A* in the Explorer",
        ):
            reference = _reference(spec.task, spec.input)
            SEARCHBENCH.leave_for(start_run(database(), reference, "reference").id, play=True)
        idle = not found.program.expanded
        if st.button(
            "Step through it", type="primary", icon=":material/play_arrow:", disabled=idle
        ):
            SEARCHBENCH.leave_for(heap.id, step=1, play=True)
    left, right = st.columns(2, gap="medium")
    small = (
        '<p class="hint">This is on stage 1’s small instance.</p>' if chosen.attempt.input else ""
    )
    left.html(f'{_work(found)}{small}<h4 class="label">Why</h4>{_findings(found)}')
    if shares := {hot.line: hot.share for hot in found.hot_lines}:
        left.html(f'<h4 class="label">Where its time goes</h4>{with_shares(spec.program, shares)}')
    left.html(f'<p class="hint">{PAPER}</p>')
    if not idle:
        own = read_tree(database(), heap.id, heap.steps)
        trees = {"Its search": own, "Reference solver": _reference_tree(spec.task, spec.input)}
        events = count(spec.settings["events"], "push and pop", "pushes and pops")
        tiles = "".join(
            f'<section class="tile own-tree"><b>{title}</b>{sketch(tree, "A tree")}</section>'
            for title, tree in trees.items()
        )
        about = f"Up to the first {events}. Depth runs to the right; dots were expanded."
        with right:
            show_markup(f'{tiles}<p class="hint">{about}</p>', "own_tree")


def _is_asked_for(spec: Spec) -> bool:
    """A program from a file runs only at a press of this button."""
    if (heap := recorded_heap(database(), spec)) and heap.status in ENDED:
        return True
    if is_shared():
        raise BadInput("A shared server runs no imported program. Install SearchLens to run it.")
    banner(
        "This program came from a file, and has not been run here with these limits. Run it to "
        "step through its search, and to see why it is slow.",
        "note",
    )
    label = "Run it in the sandbox"
    return st.button(label, key=RUN_IT, type="primary", icon=":material/play_arrow:")


@lru_cache(maxsize=8)
def _reference_tree(task: str, text: str) -> Tree:
    tree: Tree = {}
    for step in InMemory(_reference(task, text)):
        if len(fold([step.change], tree)) > MAX_NODES:
            break
    return tree


def _reference(task: str, text: str) -> Spec:
    """Among equals it takes the newest node, which is mostly the deepest, as the timed one does."""
    return make_spec(task, text, "astar", EXACT, 0, {"ties": "last"})


def show_heap_summary(heap: RunInfo) -> None:
    """For the side bar, while the player steps through the heap."""
    if heap.status in ENDED:
        found = _slowness(heap.id)
        st.html(f'<div class="heap-summary">{_work(found, turned=True)}{_findings(found)}</div>')
    if st.button("Back to SearchBench", icon=":material/extension:", width="stretch"):
        go_to("SearchBench")


@lru_cache(maxsize=32)
def _slowness(heap_id: str) -> Slowness:
    return slowness_of(database(), find_run(database(), heap_id))


def _work(found: Slowness, turned: bool = False) -> str:
    rows = work_rows(msgspec.to_builtins(found))
    if turned:
        rows = [["", "Its", "Reference"], *map(list, list(zip(*rows, strict=True))[1:])]
        rows[1][0] = "nodes"
    lines = [f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows[1:]]
    return f'<div class="work">{table(rows[0], lines)}</div>'


def _findings(found: Slowness) -> str:
    return f'<ul class="findings">{"".join(f"<li>{escape(x)}</li>" for x in found.findings)}</ul>'
