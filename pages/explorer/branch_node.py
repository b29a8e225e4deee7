"""The branch dialog's changes to a node, and its warnings that a change comes too late."""

from functools import lru_cache
from typing import Any

import streamlit as st

from engine.record.replay import Tree, in_rollout, node_label
from engine.text import number
from pages.server.state import banner, database
from searchlens.branching import Edits, last_step_in_play
from storage.database import Database
from storage.history import read_tree
from storage.runs import RunInfo, find_run

VALUE, PRUNE, FORCE = "Change its value", "Prune it", "Force it next"
MAX_LISTED = 2000


def last_useful_step(run: RunInfo, node: int | None) -> int:
    """The last step after which a change, to this node or to anything, can alter the search."""
    return _last_useful_step(database(), run.id, run.steps, run.digest, node)


@lru_cache(maxsize=64)
def _last_useful_step(source: Database, run_id: str, steps: int, _: str, node: int | None) -> int:
    return last_step_in_play(source, find_run(source, run_id), steps, node)


def warn_if_over(run: RunInfo, at: int) -> bool:
    if at > (last := last_useful_step(run, None)):
        _too_late(f"The search is already decided by step {at}", last)
    return at > last


def _too_late(cause: str, last: int) -> None:
    banner(f"{cause}, so this change comes too late. Branch at step {last} or earlier.")


def node_form(run: RunInfo, at: int, request: dict[str, Any]) -> Edits:
    tree = read_tree(database(), run.id, at)
    node = _choose_node(run, at, tree, request)
    choices = [VALUE, PRUNE, FORCE] if run.display.value_name else [PRUNE, FORCE]
    choice = st.radio("Change", choices, horizontal=True, label_visibility="collapsed")
    if node not in tree:
        banner(f"Node {node} does not exist yet at step {at}. Choose a later step or another node.")
    elif in_rollout(tree[node]):
        banner(f"Node {node} is part of a rollout. Choose a node of the tree itself.")
    elif not warn_if_over(run, at) and choice != FORCE:
        # Pruning an expanded node still removes what is below it.
        matters = choice == VALUE or tree[node]["status"] == "pruned"
        if matters and at > (last := last_useful_step(run, node)):
            _too_late(f"By step {at} the search has already chosen or pruned node {node}", last)
    if choice == PRUNE:
        st.caption("The node and everything below it leave the search.")
        return Edits(prune=[node])
    if choice == FORCE:
        st.caption("The next selection takes this node, even if it was pruned.")
        return Edits(force=[node])
    better = "Lower" if run.display.lower_is_better else "Higher"
    better = "From 0 to 1; higher" if run.display.evolution else better
    was = tree[node]["value"] if node in tree else None
    # What was typed stays when the step changes. An untouched field follows the step.
    shown, typed = "" if was is None else f"{was:g}", request.setdefault("typed", {})
    key = f"branch/{run.id}/value/{node}/{shown}"
    value = st.text_input("New value", typed.get(node, shown), key=key, width=180) or ""
    if value != shown or node in typed:
        typed[node] = value
    st.caption(f"{better} is better. The node keeps this value for the rest of the branch.")
    return Edits(values={node: value})


def _choose_node(run: RunInfo, at: int, tree: Tree, request: dict[str, Any]) -> int:
    """The choice is kept in `request`, so that it stays when the step changes the list."""
    chosen: int = request.get("chosen", request["node"])
    listed = sorted({chosen, *[id for id in tree if not in_rollout(tree[id])][-MAX_LISTED:]})

    def caption(id: int) -> str:
        if not (node := tree.get(id)):
            return f"node {id}"
        name = node_label(node, run.display.label)
        return f"{name}  ·  node {id}, {node['status']}, {number(node['value'])}"

    key = f"branch/{run.id}/node/{at}"
    request["chosen"] = chosen = st.selectbox(
        "Node", listed, listed.index(chosen), caption, key=key
    )
    return chosen
