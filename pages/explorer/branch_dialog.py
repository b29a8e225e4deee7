"""The dialog that makes a branch."""

from typing import Any

import streamlit as st

from engine.errors import BadInput
from engine.methods import find_method
from engine.record.spec import CallEdit
from pages.align_while_search.edits import belief_form
from pages.components.forms import model_picker, role_fields, settings_fields
from pages.components.model_fields import Servers
from pages.debugger.asking_again import show_asking_again
from pages.explorer.branch_node import last_useful_step, node_form, warn_if_over
from pages.explorer.step_edit import close_dialog, show_step_form
from pages.server.state import banner, database, keyring, visit
from searchlens.branching import Edits, start_branch
from searchlens.debugging.continuing import is_a_chain
from storage.history import read_calls
from storage.runs import RunInfo


@st.dialog("Branch", width="medium", on_dismiss=close_dialog)
def show_branch_dialog(run: RunInfo, request: dict[str, Any]) -> None:
    """`request` holds the player's step, node and call."""
    step, node, call = request["step"], request["node"], request["call"]
    kinds = ["Belief"] if run.display.beliefs else []
    kinds += ["Node", "Prompt or reply", "Settings", "Model"]
    kinds += ["A step’s text"] if is_a_chain(run) else []
    default = kinds[-1 if run.spec.prefix.thinking else 0] if call is None else "Prompt or reply"
    kind = st.segmented_control(
        "What to change",
        kinds,
        default=default,
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )
    if kind == "A step’s text":
        show_step_form(run, node)
        return
    servers = Servers(run.base_urls, f"branch/{run.id}")
    try:
        if kind == "Prompt or reply":
            at, edits = call_form(run, step, node, call)
        elif kind == "Belief":
            at, edits = belief_form(run, step)
        elif kind == "Node":
            at = _fork_step(run, step, node)
            edits = node_form(run, at, request)
        else:
            at = _fork_step(run, step, None)
            edits = _model_edits(run, at, servers) if kind == "Model" else _setting_edits(run, at)
            warn_if_over(run, at)
        edits.fresh = st.checkbox(
            "Ask the model again after the branch point",
            help="Otherwise a repeated request reuses the parent run's reply, for free. "
            "A simulated model answers the same either way.",
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", placeholder="optional")
            if not st.button("Create branch", type="primary", icon=":material/call_split:"):
                return
        if kind == "Belief" and not edits.beliefs:
            raise BadInput("Nothing is changed yet. Type a new probability first.")
        if kind == "Prompt or reply" and not (edits.prompts or edits.replies or edits.fresh):
            raise BadInput("Nothing is changed yet. Edit the prompt or the reply first.")
        branch = start_branch(database(), run, at, edits, name, servers.confirm(), keyring())
    except BadInput as error:
        banner(error)
        return
    close_dialog()
    for call_id in [*edits.prompts, *edits.replies]:
        node = read_calls(database(), run.id, id=call_id)[0].node
    node = next(map(int, [*edits.values, *edits.prune, *edits.force]), node)
    # Past the fork, the same id may come to mean another node.
    visit(branch.id, branch.fork_step, node if node in range(branch.nodes) else None, play=True)
    st.rerun()


def _fork_step(run: RunInfo, step: int, node: int | None) -> int:
    suggested = min(step, last_useful_step(run, node))
    if node is None and suggested < step:
        suggested = 0
    at = st.number_input("Keep steps up to", 0, run.steps, suggested, width=180)
    if at == suggested != step:
        subject = (
            "the search has ended" if node is None else f"node {node} can no longer be changed"
        )
        st.caption(f"By step {step} {subject}, so the branch starts earlier.")
    _warn_of_lost_changes(run, at)
    return at


def _warn_of_lost_changes(run: RunInfo, fork: int) -> None:
    if later := [
        e.after for e in run.spec.interventions if not isinstance(e, CallEdit) and e.after >= fork
    ]:
        banner(
            f"The branch will not have the change that this run made after step {later[0]}.",
            "note",
        )


def call_form(run: RunInfo, step: int, node: int | None, chosen: int | None) -> tuple[int, Edits]:
    calls = {call.id: call for call in read_calls(database(), run.id, step)}
    if not calls:
        raise BadInput(f"No model has been asked by step {step}, so there is nothing to edit.")
    ids = list(calls)
    chosen = chosen or next((id for id in ids if calls[id].node == node), ids[-1])

    def caption(id: int) -> str:
        return f"call {id}  ·  {calls[id].role}, step {calls[id].step}, node {calls[id].node}"

    call = calls[st.selectbox("Call", ids, ids.index(chosen), caption)]
    prompt = st.text_area("Prompt", call.prompt, height=130)
    reply = st.text_area("Reply", show_asking_again(run, call, prompt), height=110)
    hint = (
        f"The edit takes effect in step {call.step}. Edit only the prompt to have it asked again."
    )
    if call.model.startswith("sim:"):
        hint += (
            " A simulated model does not read the prompt: an edit only changes its random errors."
        )
    st.caption(hint)
    _warn_of_lost_changes(run, call.step - 1)
    return call.step - 1, Edits(
        prompts={call.id: prompt} if _differs(prompt, call.prompt) else {},
        replies={call.id: reply} if _differs(reply, call.reply.text) else {},
    )


def _differs(typed: str, stored: str) -> bool:
    return typed.splitlines() != stored.splitlines()


def _setting_edits(run: RunInfo, at: int) -> Edits:
    kind = find_method(run.spec.method).all_settings
    chosen = settings_fields(kind, run.spec.settings_at(at), f"branch/{run.id}")
    return Edits(settings={f"method.{name}": value for name, value in chosen.items()})


def _model_edits(run: RunInfo, at: int, servers: Servers) -> Edits:
    models, key = run.spec.models_at(at), f"branch/{run.id}"
    model = model_picker(models["default"], servers, key)
    return Edits(model=role_fields(models, model, servers, key))
