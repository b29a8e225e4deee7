"""The Workbench's editor of prompt templates, with each as the model would read it."""

from functools import lru_cache
from html import escape
from zlib import crc32

import msgspec
import streamlit as st

from engine.record.spec import Spec
from pages.workbench.draft import Draft
from searchlens.config.recipes import template_of
from searchlens.running.dry_run import prompts_of


@lru_cache(maxsize=50)
def _rehearsed(spec: bytes) -> dict[str, str]:
    return prompts_of(msgspec.json.decode(spec, type=Spec))


def show_prompt_editor(draft: Draft, spec: Spec | None) -> None:
    """`spec` has none of the draft's own prompts, and is None if the recipe cannot run."""
    edits = draft.recipe.prompts = dict(draft.recipe.prompts)
    previews = _rehearsed(msgspec.json.encode(spec)) if spec else {}
    if not (names := list(dict.fromkeys([*previews, *edits]))):
        st.caption("This recipe sends no prompts." if spec else "Correct the error above.")
        return
    name = st.pills(
        "Prompt",
        names,
        default=names[0],
        required=True,
        format_func=lambda name: (
            name.replace("_", " ") + (" (not sent)" if name not in previews else "")
        ),
        key=f"{draft.key}/prompt/{'/'.join(names)}",
        label_visibility="collapsed",
    )
    usual, words = template_of(name, spec.task if spec else None)
    # Another task may have another text under this name, and then it needs a box of its own.
    box = f"{draft.key}/template/{name}/{crc32(usual.encode())}"
    st.session_state.setdefault(box, edits.get(name, usual))
    text = st.text_area("Template", key=box, height=190, label_visibility="collapsed")
    edits[name] = text
    if text.strip() == usual:
        del edits[name]
    edited = f" **Edited: {', '.join(edits).replace('_', ' ')}.**" if edits else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Placeholders: " + ", ".join(f"\\${word}" for word in words) + f".{edited}")
        reset = st.session_state.__setitem__
        st.button(
            "Reset", type="tertiary", disabled=name not in edits, on_click=reset, args=(box, usual)
        )
    if spec and edits:
        previews = _rehearsed(msgspec.json.encode(msgspec.structs.replace(spec, prompts=edits)))
    if name in previews:
        st.html(
            '<div class="card"><h3>The first prompt that the model gets</h3></div>'
            f'<pre class="preview" tabindex="0">{escape(previews[name])}</pre>'
        )
