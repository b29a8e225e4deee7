"""In the branch dialog: ask one prompt again, several times, and pick a reply."""

from html import escape

import streamlit as st

from engine.core.model import SERVICES, is_real, model_caption
from engine.errors import SearchLensError
from engine.record.calls import Call
from engine.text import clipped, count
from pages.components.model_fields import Servers
from pages.server.state import banner, database, keyring
from searchlens.config.keys import address_of
from searchlens.debugging.requests import MAX_TIMES, ask_again
from storage.runs import RunInfo


def show_asking_again(run: RunInfo, call: Call, prompt: str) -> str:
    """The reply that was picked; at first, the call's own."""
    state, key = st.session_state, f"asked/{run.id}/{call.id}"
    if call.model in SERVICES:
        return call.reply.text
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = (
            "The name that its server uses" if run.display.origin else "`sim:0.7` or `openai:NAME`"
        )
        model = st.text_input(
            "Send this prompt again, to", call.model, help=hint, key=f"{key}/model"
        )
        times = st.number_input("Times", 1, MAX_TIMES, 3, width=120)
        asking = st.button("Ask", icon=":material/refresh:")
    servers = Servers({"default": address_of(run.base_urls, call.role)}, key)
    if run.display.origin:
        tokens = times * (len(prompt) // 4 + call.reply.reply_tokens)
        st.caption(f"That is {count(times, 'call')} to its server: about {tokens:,} tokens.")
    elif is_real("".join(model.lower().split())):
        with st.container(horizontal=True):
            servers.fields()
        tokens = times * (len(prompt) // 4 + call.reply.reply_tokens)
        st.caption(f"That is {count(times, 'call')} to a real model: about {tokens:,} tokens.")
    if asking:
        try:
            with st.spinner("Asking…"):
                where, earlier = servers.confirm(), len(state.get(key, []))
                new = ask_again(
                    database(), run, call, times, prompt, model, where, keyring(), earlier
                )
            state[key] = [*state.get(key, []), *new]
        except SearchLensError as error:
            banner(error)
    for index, asked in enumerate(state.get(key, [])):
        with st.container(horizontal=True, vertical_alignment="center"):
            reading = clipped(asked["read_as"] or "unparsed", 200)
            about = f"{model_caption(asked['model'], asked['simulated'])}. Read as: {reading}"
            st.html(
                f'<div class="asked"><pre class="words" tabindex="0">{escape(asked["reply"])}</pre>'
                f'<p class="hint">{escape(about)}</p></div>',
                width="stretch",
            )
            if st.button("Use", key=f"{key}/{index}"):
                state["picked_reply"] = key, asked["reply"]
    picked_for, reply = state.get("picked_reply", ("", ""))
    return str(reply) if picked_for == key else call.reply.text
