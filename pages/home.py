"""The home page: three ways to start, and then a picture and one click for each demo."""

from pathlib import Path

import streamlit as st

from engine.core.model import EXACT
from engine.errors import unknown
from pages.components.cards import card, section
from pages.components.markup import show_markup
from pages.components.published import offer
from pages.server.state import banner, database, diagnose, explore, go_to, visit
from searchlens.config.sharing import is_shared
from searchlens.demos.catalogue import DEMOS, SECTIONS, Demo, run_of
from searchlens.published.catalogue import PUBLISHED

STARTS = (Path(__file__).parent / "static" / "starts.html").read_text("utf-8")
SHARED = "This server is shared. The host's runs are read-only; yours, and your key, are your own."
PRACTICE_DEMO = "tree-of-thoughts"


def show_home() -> None:
    if "run" in st.query_params:
        go_to("Explorer", **st.query_params.to_dict())
    picked = st.session_state.pop("home/picked", None) or st.query_params.get("demo")
    with st.container(key="cards"):
        with st.container():
            if picked:
                _follow(picked)
            elif is_shared():
                banner(SHARED, "note")
        sections = [
            section(title, [_card(demo) for demo in DEMOS.values() if demo.section == name])
            for name, title in SECTIONS.items()
        ]
        logs = [card(x.name, x.title, x.about, label=x.model) for x in PUBLISHED.values()]
        sections.insert(1, section("The papers’ own runs", logs))
        show_markup(STARTS + "".join(sections), "demos", _pick)


def _pick(name: str) -> None:
    st.session_state["home/picked"] = name


def _follow(picked: str) -> None:
    if picked in st.session_state["pages"]:
        go_to(picked)
    elif picked == "practice":
        explore(run_of(database(), DEMOS[PRACTICE_DEMO]).id, 0, practice=True)
    elif picked in PUBLISHED:
        offer(PUBLISHED[picked])
    elif picked in DEMOS:
        _open(DEMOS[picked])
    else:
        banner(unknown("demo", picked, DEMOS))


def _card(demo: Demo) -> str:
    label = "SIMULATED" if demo.model.startswith("sim:") else demo.model.removeprefix("openai:")
    label = "no model" if demo.model == EXACT else label
    return card(demo.name, demo.title, demo.about, demo.picture.read_text("utf-8"), label)


def _open(demo: Demo) -> None:
    with st.spinner(f"Recording {demo.title}…"):
        run = run_of(database(), demo)
    if demo.diagnosed:
        diagnose(run.id)
    if demo.page in ("Explorer", "Beliefs"):
        visit(run.id, 0, play=True)
    go_to(demo.page, run=run.id)
