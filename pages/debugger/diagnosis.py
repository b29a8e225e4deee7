"""The card above the player: where the run was lost, by whom, and the test of that claim."""

from html import escape
from typing import Any

import streamlit as st

from engine.analysis.diagnosis.finding import Finding
from engine.analysis.ground_truth import Truth
from engine.errors import BadInput, SearchLensError
from pages.components.following import is_working
from pages.components.markup import exchange
from pages.debugger.claim import claim_html
from pages.debugger.inquiry import estimate_of, usual_inquiry
from pages.debugger.picking import ask_price
from pages.server.state import banner, database, keyring, visit
from searchlens.config.sharing import is_shared
from searchlens.debugging import background, proof, repair
from searchlens.debugging.continuing import own_models
from searchlens.debugging.investigating import cost_words
from searchlens.debugging.repair import Repair
from searchlens.debugging.report import MARKED, TRUTH, Report, report_on
from searchlens.debugging.rollouts.making import obstacle
from searchlens.recording.runs import program_of
from searchlens.running.evidence import story_of, truth_of
from searchlens.running.worker import Worker
from storage.investigations import read_investigation
from storage.runs import RunInfo, find_run

REPEATS = 5
TEST_BY_HAND = "To test this, press Edit… on the call in the Prompts tab, and give a better reply."
Diagnosed = tuple[Report, Repair | None]


def show_diagnosis(run: RunInfo) -> dict[str, str]:
    """Returns what the user has said of the run, for the player's overlay."""
    state = st.session_state
    good, solution = (
        list(dict.fromkeys(state.get(f"good/{run.id}", []))),
        state.get(f"known/{run.id}", ""),
    )
    if is_working(run):
        return {"good": " ".join(good), "solution": solution}
    try:
        report, planned = _diagnosed(run, good, solution)
    except BadInput as error:
        banner(error)
        good, solution = [], ""
        report, planned = _diagnosed(run, good, solution)
    truth, found = report.truth, report.finding
    if pressed := state.get("to_diagnose") == run.id:
        del state["to_diagnose"]
        state["to_test"] = planned and run.id
    is_unplaced = state["start"]["step"] is None and not state["start"]["play"]
    if pressed or (report.evidence and is_unplaced):
        visit(run.id, found.lost_at, found.node)
        st.rerun()
    with st.container(key="diagnosis"):
        st.html(claim_html(report, with_remarks=report.evidence is None))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            _show_links(run, found)
            if planned:
                _show_test(run, truth, planned)
            elif report.evidence in (TRUTH, MARKED):
                how = TEST_BY_HAND if program_of(database(), run) else "No branch can test this."
                st.html(f'<p class="hint">{how}</p>', width="stretch")
            elif run.status in ("failed", "budget", "finished") and not is_shared():
                _show_rollouts_button(run, report)
            _show_word(run, good, solution)
        if planned and (result := state.get(_proof_key(run, planned))):
            st.html(_outcome(planned, result))
    return {"good": " ".join(good), "solution": solution}


def _diagnosed(run: RunInfo, good: list[str], solution: str) -> Diagnosed:
    record = read_investigation(database(), run)
    key = run.id, run.digest, run.status, good, solution, record
    if (kept := st.session_state.get("diagnosed")) and kept[0] == key:
        result: Diagnosed = kept[1]
        return result
    with st.spinner("Diagnosing…"):
        truth = truth_of(run, story_of(database(), run), good, solution or None)
        found = (report := report_on(run, truth, record)).finding
        try:
            planned = repair.plan_repair(database(), run, truth, found)
        except SearchLensError as error:
            found.explanation, planned = f"{found.explanation} {error}", None
    st.session_state["diagnosed"] = key, (report, planned)
    return report, planned


def _show_rollouts_button(run: RunInfo, report: Report) -> None:
    """With the run's own model they start at once, as their cost stands beside the button."""
    story, icon = report.truth.story, ":material/troubleshoot:"
    refusal = obstacle(database(), run, story, report.record.gold)
    is_direct = not (refusal or report.rollouts or run.display.origin) and own_models(run)
    if not is_direct or background.is_going(run.id):
        if not st.button(
            "See the rollouts" if report.rollouts else "Rollouts or a judge…", icon=icon
        ):
            return
    else:
        inquiry = usual_inquiry(run)
        figures = estimate_of(inquiry, (run.id,))
        pressed = st.button(
            "Run rollouts", icon=icon, type="secondary" if report.evidence else "primary"
        )
        st.html(f'<p class="hint cost">{escape(cost_words(figures))}</p>', width="stretch")
        if not pressed:
            return
        background.start(run.id, inquiry, figures["calls"])
    st.query_params.from_dict({"run": run.id, "view": "rollouts"})
    st.rerun()


def _show_links(run: RunInfo, found: Finding) -> None:
    # A budget's end may have no node, and a run that is not lost has no step.
    if found.lost_at is not None or found.node is not None:
        label = "Go there" if found.lost_at is not None else f"Show node {found.node}"
        place = (run.id, found.lost_at, found.node)
        st.button(label, icon=":material/my_location:", on_click=visit, args=place)
    if found.calls:
        call = found.calls[0]
        with st.popover(f"Call {call.id}", icon=":material/forum:"), st.container(width=680):
            st.html(exchange(call))
            where = (run.id, call.step, call.node, False, {"call": str(call.id), "in": "reply"})
            st.button("Show it in the player", type="tertiary", on_click=visit, args=where)


def _show_test(run: RunInfo, truth: Truth, planned: Repair) -> None:
    state, key = st.session_state, _proof_key(run, planned)

    def work(branch: RunInfo) -> None:
        Worker(database(), branch.id, keyring()).work(stop_at=None)

    pressed = state.pop("to_test", None) == run.id and not repair.calls_a_real_model(run)
    if deleted := key in state and not _is_still_there(state[key]):
        del state[key]
    try:
        if key not in state and (pressed or _agreed(run, truth, planned, "Test the repair", 1)):
            with st.spinner("Running the repaired branch…"):
                proved = proof.prove(database(), run, planned, work, keyring())
                state[key] = proved | {"branch": _identity(find_run(database(), proved["fix_run"]))}
            st.rerun()
        if not (result := state.get(key)):
            said = "The repaired run has been deleted. " if deleted else ""
            said += f"The test: a branch with {planned.what}."
            st.html(f'<p class="hint">{escape(said)}</p>', width="stretch")
            return
        # Not by a callback, which would open it before the check above.
        if st.button("Open the repaired run", type="primary", icon=":material/call_split:"):
            visit(result["fix_run"])
            st.rerun()
        if "repeats" not in result and _agreed(run, truth, planned, "Repeat", 2 * REPEATS):
            with st.spinner("Repeating…"):
                result["repeats"] = proof.repeat(database(), run, planned, REPEATS, work, keyring())
            st.rerun()
    except SearchLensError as error:
        banner(error)
    st.space("stretch")


def _identity(branch: RunInfo) -> tuple[str | None, str, str]:
    return branch.parent, branch.created_at, branch.digest


def _is_still_there(result: dict[str, Any]) -> bool:
    """Whether its id still names the very branch that tested the repair."""
    try:
        return bool(_identity(find_run(database(), result["fix_run"])) == result["branch"])
    except BadInput:
        return False


def _proof_key(run: RunInfo, planned: Repair) -> str:
    return f"proof/{run.id}/{planned.what}"


def _agreed(run: RunInfo, truth: Truth, planned: Repair, label: str, branches: int) -> bool:
    """A real model is called only after its cost has been shown."""
    about = (
        f"{REPEATS} times with new replies, with and without the repair" if branches > 1 else None
    )
    icon = ":material/repeat:" if branches > 1 else ":material/science:"
    if not repair.calls_a_real_model(run):
        return st.button(label, icon=icon, help=about)
    with st.popover(f"{label}…", icon=icon, help=about), st.container(width=420):
        figures = repair.estimate(run, truth, planned, branches, ask_price())
        st.html(f'<p class="description">{repair.estimate_words(figures)}</p>')
        return st.button("Go ahead", type="primary")


def _outcome(planned: Repair, result: dict[str, Any]) -> str:
    words = proof.outcome_words(planned.what, result)
    if "repeats" in result:
        words += f" {proof.repeat_words(result['repeats'])}"
    sign = "✓" if result["fix_status"] == "solved" else "→"
    return f'<p class="outcome">{sign} {escape(words)}</p>'


def _show_word(run: RunInfo, good: list[str], solution: str) -> None:
    state = st.session_state

    def forget() -> None:
        state.pop(f"good/{run.id}", None)
        state[f"known/{run.id}"] = state[f"typed/{run.id}"] = ""

    def tell() -> None:
        state[f"known/{run.id}"] = state[f"typed/{run.id}"].strip()

    state.setdefault(f"typed/{run.id}", solution)
    label, icon = "What you know", ":material/lightbulb:"
    with st.popover(label, icon=icon, type="tertiary"), st.container(width=420):
        marked = f" Marked so far: {', '.join(good)}." if good else ""
        st.caption(f"Select a node and press **Mark as good**, or give a solution.{marked}")
        st.text_area("A known solution, one step per line", key=f"typed/{run.id}")
        with st.container(horizontal=True):
            st.button("Use it", type="primary", on_click=tell)
            st.button("Forget all", type="tertiary", on_click=forget)
