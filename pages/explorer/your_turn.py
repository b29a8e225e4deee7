"""In place of the set-up form: the questions of a run whose model is you."""

import re
from html import escape

import streamlit as st

from engine.errors import BadInput
from engine.text import clipped
from pages.server.state import as_text, banner, database
from searchlens.running.answering import Asked, answer, questions, turn_of
from storage.runs import RunInfo

MAX_AT_ONCE = 12


def show_your_turn(run: RunInfo) -> None:
    waiting = questions(database(), run)
    with st.container(key="your-turn"), st.form(f"turn/{run.id}/{turn_of(run)}", border=False):
        more = f" ({MAX_AT_ONCE} of {len(waiting)})" if len(waiting) > MAX_AT_ONCE else ""
        question = escape(waiting[0].question) if waiting else ""
        st.html(f'<h4 class="label">You are the model{more}</h4><b>{question}</b>')
        replies = {asked.calls[0].id: _reply_to(run, asked) for asked in waiting[:MAX_AT_ONCE]}
        sent = st.form_submit_button("Reply", type="primary", width="stretch")
        for asked in waiting[:1]:
            with st.expander("What a model would be sent", expanded=not asked.is_short):
                st.html(f'<pre class="words" tabindex="0">{escape(asked.calls[0].prompt)}</pre>')
    if not sent:
        return
    try:
        if not (given := {call: text for call, text in replies.items() if text.strip()}):
            raise BadInput("Give a reply first.")
        answer(database(), run, given)
    except BadInput as error:
        banner(error)
        return
    st.session_state["resumes"] = st.session_state.get("resumes", 0) + 1
    st.rerun()


def _reply_to(run: RunInfo, asked: Asked) -> str:
    label = clipped(asked.subject or "Your reply", 160)
    # Screen readers would speak the escapes, so a plain label gets none.
    label = (
        label if re.fullmatch(r"[^\W_]?[\w ,()→]*", label) and "_" not in label else as_text(label)
    )
    key = f"reply/{run.id}/{asked.calls[0].id}"
    if not asked.choices:
        return (st.text_input if asked.is_short else st.text_area)(label, key=key) or ""
    if asked.most > 1:
        hint = f"up to {asked.most}"
        chosen = st.multiselect(
            label, asked.choices, key=key, max_selections=asked.most, placeholder=hint
        )
        return "\n".join(chosen)
    if len(asked.choices) > 6:
        return st.selectbox(label, asked.choices, None, key=key) or ""
    return st.pills(label, asked.choices, format_func=as_text, key=key) or ""
