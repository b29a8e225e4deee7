"""The branch dialog's form for changing a belief, a hypothesis, the next check or the world."""

import streamlit as st

from engine.errors import BadInput
from engine.record.steps import beliefs_in
from engine.text import count
from pages.server.state import database
from searchlens.align_while_search.belief_edits import BeliefChanges, world_at
from searchlens.branching import Edits
from storage.history import changes_through
from storage.runs import RunInfo

CHOICES = ["Edit the belief", "Edit the hypotheses", "Force a check", "Move the object"]


def belief_form(run: RunInfo, step: int) -> tuple[int, Edits]:
    """The fork, and the change. The fork is a step that formed a belief, before it is acted on."""
    changes, _ = changes_through(database(), run, run.steps)
    if not (held := {h.step: h for h in beliefs_in(changes) if not h.belief.found}):
        raise BadInput("The agent has not formed a belief yet. Step forward first.")
    steps = list(held)

    def caption(at: int) -> str:
        checks = count(held[at].checks, "check")
        return f"Step {at}: looking for the {held[at].belief.target}, with {checks} made"

    latest = max(sum(at <= step for at in steps) - 1, 0)
    at = st.selectbox("Branch after", steps, latest, caption)
    belief, (task, state) = held[at].belief, world_at(run.spec, changes[: at + 1])
    choices = CHOICES if "variant" in run.spec.settings else CHOICES[2:]
    choice = st.radio("Change", choices, horizontal=True, label_visibility="collapsed")
    unseen, wanted = task.unseen(state), BeliefChanges()
    if choice == "Edit the belief":
        to_search = task.unseen_by_type(state)
        left = {kind: p for kind, p in belief.distribution.items() if to_search[kind]}
        columns, given = st.columns(4), dict[str, str]()
        for index, (kind, p) in enumerate(left.items()):
            shown = f"{100 * p:.0f}"
            typed = columns[index % 4].text_input(
                f"{kind}, %", shown, key=f"belief/{run.id}/{at}/{kind}"
            )
            given |= {kind: f"{typed.strip().rstrip('%')}%"} if typed != shown else {}
        st.caption(
            "The places that you do not edit share the remaining probability, in the same "
            "proportions."
        )
        wanted.belief = given
    elif choice == "Edit the hypotheses":
        text = st.text_area("Hypotheses, one per line", "\n".join(belief.hypotheses), height=140)
        st.caption(
            "The belief is computed again from them. "
            "Each should name a type of place, such as a fridge."
        )
        wanted.hypotheses = text.splitlines()
    elif choice == "Force a check":
        wanted.check = st.selectbox("Place", unseen) or ""
    else:
        place = st.selectbox(f"Put the {belief.target} in", unseen) or ""
        st.caption("The agent is not told. The exact posterior still assumes a typical house.")
        wanted.move = {belief.target: place}
    return at, Edits(beliefs=wanted)
