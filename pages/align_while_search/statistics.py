"""The paper's statistics over many episodes: of a new study, or of the recorded runs."""

import math
from collections.abc import Container
from html import escape
from typing import Any

import streamlit as st

from engine.core.model import EXACT, canonical_model, model_caption
from engine.errors import BadInput
from engine.methods import find_method
from engine.offers import Offer
from engine.strict_json import dumps
from engine.tasks import all_tasks
from pages.components.forms import model_picker, settings_fields
from pages.components.markup import chip, show_chart, table
from pages.components.model_fields import Servers
from pages.components.problem_form import choose
from pages.server.state import banner, database
from searchlens.align_while_search.statistic_names import ALIGNMENTS, TABLES, figure, interval
from searchlens.align_while_search.study import (
    AGENTS,
    ALIGN,
    MAX_EPISODES,
    NOT_COMPARABLE,
    recorded,
    study,
)
from searchlens.config.sharing import is_shared

VISITORS_EPISODES = 10
Row = dict[str, Any]
COLOURS = ["#4f7bea", "#e8710a", "#009e73", "#cc79a7"]
AXES = {
    "alignment_by_check": ("check of the search", "alignment"),
    "alignment_by_gain": ("fifth of information gain, low to high", "change in alignment"),
}
INVITATION = (
    "Press Compare: Align While Search, its ablations and ReAct each play the same episodes. "
    "Episodes that you have recorded, a real model's too, are under Recorded runs."
)


def show_statistics() -> None:
    page = st.container(key="statistics")
    with st.sidebar:
        tasks = {name: task for name, task in all_tasks().items() if Offer.HIDING in task.offers}
        task = choose("Task", tasks, "household", "study")
        stored = st.toggle(
            "Recorded runs", help="All stored episodes that have ended, except branches"
        )
        wanted = None if stored else _study_form(task)
    with page:
        if wanted:
            _run_study(task.name, **wanted)
        rows = recorded(database(), task.name) if stored else st.session_state.get("study")
        if rows:
            _show(rows)
        else:
            banner("No episode of this task has ended yet." if stored else INVITATION, "note")


def _study_form(task: Any) -> dict[str, Any] | None:
    model = model_picker(
        canonical_model("sim"), Servers({}, "study"), "study", kinds=("sim", EXACT)
    )
    most = VISITORS_EPISODES if is_shared() else MAX_EPISODES
    episodes = st.number_input("Episodes for each agent", 1, most, min(most, 50), 10)
    buttons = st.container(horizontal=True, gap="xsmall")
    with buttons.popover("Settings", icon=":material/tune:"), st.container(width=640):
        compared = (
            "variant",
            "rank",
            "policy",
            "breadth",
            "ties",
            "temperature",
            *("max_reply_tokens", "system_prompt", "request_params"),
        )
        chosen = {
            "task": settings_fields(task.settings, {"layout": "rooms"}, f"study/{task.name}"),
            "method": settings_fields(find_method(ALIGN).all_settings, {}, "study", compared),
        }
        seed = st.number_input("First seed", value=0, width=150)
    if not buttons.button("Compare", type="primary", icon=":material/play_arrow:", width="stretch"):
        return None
    settings = {f"{owner}.{k}": v for owner, values in chosen.items() for k, v in values.items()}
    return {"episodes": episodes, "model": model, "seed": seed, "settings": settings}


def _run_study(task: str, episodes: int, model: str, seed: int, settings: dict[str, Any]) -> None:
    total, bar = episodes * len(AGENTS), st.progress(0.0, "Starting…")
    played = iter(range(1, total + 1))

    def advance() -> None:
        if (done := next(played)) % 5 == 0:
            bar.progress(done / total, f"{done:,} of {total:,} episodes")

    try:
        st.session_state["study"] = study(task, episodes, model, seed, settings, advance)
    except BadInput as error:
        banner(error)
    bar.empty()


def _show(rows: list[Row]) -> None:
    models = dict.fromkeys(
        (model_caption(r["model"], r["simulated"]), r["simulated"]) for r in rows
    )
    chips = "".join(chip(name, "warn" if simulated else "") for name, simulated in models)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(
            f'<div class="headline"><h2>Many episodes</h2>{chips}</div><p class="hint">Each figure '
            f"has its 95% confidence interval. {escape(NOT_COMPARABLE)}</p>"
        )
        st.download_button("JSON", dumps(rows), "agents.json", icon=":material/download:")
    for title, names in TABLES.items():
        body = [
            f"<tr><td>{escape(_name(row, len(models) > 1))}</td><td>{_episodes(row, names):,}</td>"
            + "".join(_cell(row, name) for name in names)
            + "</tr>"
            for row in rows
        ]
        st.html(
            f'<h4 class="label">{title}</h4>{table(["agent", "episodes", *names.values()], body)}'
        )
    for column, (key, title) in zip(st.columns(2), ALIGNMENTS.items(), strict=True):
        if any(any(row[key]) for row in rows):
            with column:
                st.html(f'<h4 class="label">{title}</h4>')
                show_chart(_chart(rows, key), key)


def _episodes(row: Row, statistics: Container[str]) -> int:
    share: float = row["statistics"]["success"]["value"] if "sharpen" in statistics else 1
    return round(share * int(row["episodes"]))


def _name(row: Row, with_model: bool) -> str:
    model = model_caption(row["model"], row["simulated"])
    return f"{row['agent']} · {model}" if with_model else str(row["agent"])


def _cell(row: Row, name: str) -> str:
    estimate = row["statistics"][name]
    paper = f"paper {figure(name, row['paper'][name])}" if name in row["paper"] else ""
    ours = (
        f"<b>{figure(name, estimate['value'])}</b> {interval(name, estimate)}" if estimate else "–"
    )
    return f'<td>{ours} <span class="paper">{paper}</span></td>'


def _spreads(estimates: dict[int, Row], end: str) -> list[float]:
    return [0 if math.isnan(e[end]) else abs(e[end] - e["value"]) for e in estimates.values()]


def _chart(rows: list[Row], key: str) -> dict[str, Any]:
    traces = []
    for index, row in enumerate(row for row in rows if any(row[key])):
        known = {x: each for x, each in enumerate(row[key], 1) if each}
        traces.append(
            {
                "type": "scatter",
                "name": escape(row["agent"]),
                "x": [x + 0.05 * index for x in known],
                "y": [each["value"] for each in known.values()],
                "error_y": {
                    "array": _spreads(known, "high"),
                    "arrayminus": _spreads(known, "low"),
                    "width": 0,
                },
                "line": {"color": COLOURS[index % len(COLOURS)]},
            }
        )
    x, y = ({"title": {"text": text}, "fixedrange": True} for text in AXES[key])
    legend = {"orientation": "h", "y": 1, "yanchor": "bottom"}
    layout = {"xaxis": x | {"dtick": 1}, "yaxis": y, "legend": legend, "showlegend": True}
    return {"data": traces, "layout": layout | {"margin": {"l": 0, "r": 8, "t": 26, "b": 0}}}
