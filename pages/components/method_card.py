"""A method's recipe and pseudocode, as the Catalogue and the Workbench show them."""

import re
from html import escape

import streamlit as st

from engine.methods.method import Method
from engine.record.spec import Trait

KEYWORDS = re.compile(r"\b(function|while|for|in|if|elif|else|break|return|not|or|and)\b")


def show_parts(method: Method) -> None:
    settings, evaluator = method.all_settings(), method.evaluator
    parts = {
        "Policy": (method.policy.name, method.policy.about),
        "Transition": (method.transition.name, method.transition.about),
        "Evaluator": (evaluator.name, evaluator.about) if evaluator else ("", ""),
        "Selection": (getattr(settings, "selection", ""), ""),
        "Back-up": (getattr(settings, "backup", ""), ""),
        "Loop": (method.loop, ""),
    }
    if Trait.WHOLE_PLANS in method.traits or not (method.branches or method.swappable):
        parts = {name: parts[name] for name in ("Evaluator", "Loop")}
        parts = {"Policy": ("whole attempts", "One call writes every move."), **parts}
    cells = "".join(
        f'<div title="{escape(part[1])}"><dt>{role}</dt><dd>{escape(part[0])}</dd></div>'
        for role, part in parts.items()
        if part[0]
    )
    st.html(f'<dl class="parts">{cells}</dl>')


def show_pseudocode(lines: list[str]) -> None:
    """The comments at the end define the symbols. They are wrapped, so are joined again."""
    code, _, comments = escape("\n".join(lines), quote=False).partition("\n\n# ")
    definitions = (line.partition(": ") for line in comments.replace("\n#  ", "").split("\n# "))
    symbols = "".join(f"<dt>{name}</dt><dd>{text}</dd>" for name, _, text in definitions if text)
    marked = KEYWORDS.sub(r"<b>\1</b>", code)
    st.html(
        f'<pre class="pseudocode" tabindex="0" aria-label="Pseudocode">{marked}</pre>'
        + (f'<dl class="symbols">{symbols}</dl>' if symbols else "")
    )
