"""The dialog that makes a branch."""

import streamlit as st

from engine.errors import BadInput
from engine.methods import find_method
from engine.replay import in_rollout, node_label
from engine.spec import CallEdit
from engine.text import number
from pages.beliefs.edits import belief_form
from pages.debugger.asking_again import show_asking_again
from pages.forms import model_picker, role_fields, settings_fields
from pages.servers import Servers
from pages.shared import banner, database, keyring, visit
from searchlens.branching import Edits, last_step_in_play, start_branch
from storage.history import read_calls, read_tree
from storage.runs import RunInfo

NODE_EDITS = ["Change its value", "Prune it", "Force it next"]
MAX_LISTED = 2000


def _close() -> None:
    st.session_state.pop("branching", None)
    st.session_state.pop("picked_reply", None)


@st.dialog("Branch", width="medium", on_dismiss=_close)
def show_branch_dialog(run: RunInfo, step: int, node: int | None, call: int | None) -> None:
    kinds = ["Belief"] * run.display.beliefs + ["Node", "Prompt or reply", "Settings", "Model"]
    default = kinds[0] if call is None else "Prompt or reply"
    kind = st.segmented_control(
        "What to change",
        kinds,
        default=default,
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )
    servers = Servers(run.base_urls, f"branch/{run.id}")
    try:
        at: int | None = None
        if kind == "Prompt or reply":
            edits = _call_edits(run, step, node, call)
        elif kind == "Belief":
            at, edits = belief_form(run, step)
        else:
            at = _fork_step(run, kind, step, node)
            if kind == "Model":
                edits = _model_edits(run, at, servers)
            else:
                edits = (_node_edits if kind == "Node" else _setting_edits)(run, at, node)
        edits.fresh = st.checkbox(
            "Ask the model anew after the fork",
            help="Otherwise a request that an ancestor made gets the same reply, at no cost. "
            "A simulated model answers the same either way.",
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", placeholder="optional")
            if not st.button("Create branch", type="primary", icon=":material/call_split:"):
                return
        if kind == "Belief" and not edits.beliefs:
            raise BadInput("Nothing is changed yet. Type a new probability first.")
        branch = start_branch(database(), run, at, edits, name, servers.confirm(), keyring())
    except BadInput as error:
        banner(error)
        return
    _close()
    for call_id in [*edits.prompts, *edits.replies]:
        node = read_calls(database(), run.id, id=call_id)[0].node
    node = next(map(int, [*edits.values, *edits.prune, *edits.force]), node)
    # Past the fork, the same id may come to mean another node.
    visit(branch.id, branch.fork_step, node if node in range(branch.nodes) else None, play=True)
    st.rerun()


def _fork_step(run: RunInfo, kind: str, step: int, selected: int | None) -> int:
    node = selected if kind == "Node" else None
    suggested = last_step_in_play(database(), run, step, node)
    if kind != "Node" and suggested < step:
        suggested = 0
    at = st.number_input("The same through step", 0, run.steps, suggested, width=180)
    if at == suggested != step:
        subject = "the search has ended" if node is None else "a change to this node comes too late"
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


def _node_edits(run: RunInfo, at: int, selected: int | None) -> Edits:
    tree = read_tree(database(), run.id, at)
    real = [id for id, node in tree.items() if not in_rollout(node)]
    listed = [id for id in real[:-MAX_LISTED] if id == selected] + real[-MAX_LISTED:]

    def caption(id: int) -> str:
        node = tree[id]
        name = node_label(node, run.display.label)
        return f"{name}  ·  node {id}, {node['status']}, {number(node['value'])}"

    index = listed.index(selected) if selected in listed else len(listed) - 1
    node = st.selectbox("Node", listed, index, caption)
    assert node is not None
    choices = NODE_EDITS if run.display.value_name else NODE_EDITS[1:]
    choice = st.radio("Change", choices, horizontal=True, label_visibility="collapsed")
    if choice == "Prune it":
        st.caption("The node and everything below it leave the search.")
        return Edits(prune=[node])
    if choice == "Force it next":
        st.caption("The next selection takes this node, even if it was pruned.")
        return Edits(force=[node])
    better = "Lower" if run.display.lower_is_better else "Higher"
    better = "From 0 to 1; higher" if run.display.evolution else better
    was = tree[node]["value"]
    value = st.text_input("New value", "" if was is None else f"{was:g}", width=180)
    st.caption(f"{better} is better. The node keeps this value for the rest of the branch.")
    return Edits(values={node: value})


def _call_edits(run: RunInfo, step: int, node: int | None, chosen: int | None) -> Edits:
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
        hint += " A simulated model does not read the prompt: an edit only redraws its errors."
    st.caption(hint)
    _warn_of_lost_changes(run, call.step - 1)
    return Edits(
        prompts={call.id: prompt} if _differs(prompt, call.prompt) else {},
        replies={call.id: reply}
        if _differs(reply, call.reply.text) or prompt == call.prompt
        else {},
    )


def _differs(typed: str, stored: str) -> bool:
    return typed.splitlines() != stored.splitlines()


def _setting_edits(run: RunInfo, at: int, _: int | None) -> Edits:
    kind = find_method(run.spec.method).all_settings
    chosen = settings_fields(kind, run.spec.settings_at(at), f"branch/{run.id}")
    return Edits(settings={f"method.{name}": value for name, value in chosen.items()})


def _model_edits(run: RunInfo, at: int, servers: Servers) -> Edits:
    models, key = run.spec.models_at(at), f"branch/{run.id}"
    model = model_picker(models["default"], servers, key)
    return Edits(model=role_fields(models, model, servers, key))
