"""The scoreboard, and the side bar's form that fills it."""

from html import escape
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.core.model import canonical_model, model_caption
from engine.errors import SearchLensError
from engine.methods import all_methods
from engine.methods.searchbench import NAMES
from engine.methods.searchbench.failures import ALL_CLASSES
from engine.record.searchbench import Verdict
from engine.record.spec import Spec
from engine.strict_json import dumps
from engine.tasks.searchbench.problem import HARDEST
from engine.text import count, decode
from pages.components.forms import model_picker
from pages.components.links import SEARCHBENCH
from pages.components.markup import model_chip, row, show_markup, table
from pages.components.model_fields import Servers
from pages.searchbench.logs import show_log_scores
from pages.server.reruns import a_click_is_waiting
from pages.server.state import as_text, banner, database, keyring
from searchlens.config.sharing import is_shared
from searchlens.running.connection import last_addresses
from searchlens.running.create import start_run
from searchlens.running.worker import Worker
from searchlens.searchbench import logs, scoreboard
from searchlens.searchbench.dataset import KINDS
from searchlens.searchbench.scoreboard import NOT_COMPARABLE, PAPER, RATES, Scored
from storage.runs import all_runs

Row = dict[str, Any]
SPREAD = "1 to 10"
MAX_LISTED = 200


def show_scoreboard(bar: DeltaGenerator, banners: DeltaGenerator) -> None:
    if not is_shared():
        with st.sidebar:
            _show_form(banners)
    scored, files = scoreboard.scored_runs(database()), logs.by_file(database())
    if not (scored or files):
        how = "" if is_shared() else " Choose a model in the side bar, and press Run all."
        banner(f"No run has ended yet.{how}", "note")
        return
    rows, log_rows = scoreboard.rows(scored), [logs.row(file) for file in files]
    with bar:
        st.space("stretch")
        st.download_button(
            "JSON",
            dumps(rows + log_rows),
            "scoreboard.json",
            icon=":material/download:",
            type="tertiary",
        )
    if files:
        show_log_scores(files, log_rows)
    if files and scored:
        st.html('<h4 class="label">Runs made here</h4>')
    if scored:
        _show_own_scores(scored, rows)


def _show_own_scores(scored: list[Scored], rows: list[Row]) -> None:
    models = {each.run.model: each.run.simulated for each in reversed(scored)}
    st.html(
        f'<div class="scores">{_by_method(models, rows)}</div><p class="hint">'
        f"{escape(NOT_COMPARABLE)}</p>"
    )
    left, right = st.columns([3, 2], gap="medium")
    model = next(iter(models))
    if len(models) > 1:
        model = right.selectbox(
            "By type, for", models, format_func=lambda name: model_caption(name, models[name])
        )
    rows = [each for each in rows if each["model"] == model]
    overall = [each for each in rows if not each["task"]]
    with left:
        show_markup(_by_type(overall, rows), "by_type", lambda x: st.session_state.update(cell=x))
    with right:
        picked = next((r for r in rows if _key(r) == st.session_state.get("cell")), None)
        _show_runs(picked, scored)


def _key(each: Row) -> str:
    return "/".join(str(each[name]) for name in ("method", "variant", "task"))


def _name(each: Row) -> str:
    return f"{each['method']} {each['variant']}".strip()


def _by_method(models: dict[str, bool], rows: list[Row]) -> str:
    def rate(each: Row, name: str) -> str:
        return f'<td class="rate" style="--rate:{each[name]:.0%}"><b>{each[name]:.0%}</b></td>'

    def papers(method: str) -> str:
        return "".join(f'<td class="paper">{PAPER[method].get(name, "–")}</td>' for name in RATES)

    def line(each: Row) -> str:
        name = f'<td title="{escape(_name(each))}">{escape(_name(each))}</td>'
        rates = "".join(rate(each, name) for name in RATES)
        failures = "".join(f"<td>{each['failures'][name] or '·'}</td>" for name in ALL_CLASSES)
        rates += papers(each["method"])
        return f"<tr>{name}<td>{len(each['runs']):,}</td>{rates}{failures}</tr>"

    lines = []
    for model, simulated in models.items():
        lines.append(f'<tr><td colspan="16">{model_chip(model, simulated)}</td></tr>')
        lines += (line(each) for each in rows if each["model"] == model and not each["task"])
    return table(["method", "runs", *RATES, *(f"GPT-4 {x}" for x in RATES), *ALL_CLASSES], lines)


def _by_type(overall: list[Row], rows: list[Row]) -> str:
    cells = {_key(each): each for each in rows}

    def cell(column: Row, task: str) -> str:
        if not (each := cells.get(key := _key(column | {"task": task}))):
            return "<td>·</td>"
        figures = " · ".join(f"{100 * each[name]:.0f}" for name in RATES)
        current = str(key == st.session_state.get("cell")).lower()
        return (
            f'<td style="--rate:{each["correct"]:.0%}"><button data-pick="{escape(key)}" '
            f'aria-pressed="{current}" title="{count(len(each["runs"]), "run")}">'
            f"{figures}</button></td>"
        )

    lines = [
        f"<tr><td>{escape(kind.title)}</td>{''.join(cell(each, task) for each in overall)}</tr>"
        for task, kind in KINDS.items()
        if any(each["task"] == task for each in rows)
    ]
    heading = '<h4 class="label">By type: % feasible · correct · optimal</h4>'
    return f'{heading}<div class="by-type">{table(["", *map(_name, overall)], lines)}</div>'


def _show_runs(picked: Row | None, scored: list[Scored]) -> None:
    if not picked:
        st.html('<p class="hint tile waiting">Pick a cell to list its runs.</p>')
        return
    lines = [
        row(run.id, f"{run.id[:4]} · {run.display.caption}", _outcome(verdict))
        for run, verdict in scored
        if run.id in picked["runs"][:MAX_LISTED]
    ]
    title = f"{KINDS[picked['task']].title}, {_name(picked)}"
    show_markup(
        f'<h4 class="label">{escape(title)}</h4>'
        f'<div class="listed">{table(["Open", "outcome"], lines)}</div>',
        "listed",
        lambda run_id: SEARCHBENCH.go(run=run_id, view="tries"),
    )


def _outcome(verdict: Verdict) -> str:
    if verdict.correct:
        return "optimal" if verdict.optimal else "correct"
    return verdict.failure or "misses the goal"


def _show_form(banners: DeltaGenerator) -> None:
    titles = {name: all_methods()[name].title.partition(", ")[2] for name in NAMES}
    methods = st.multiselect(
        "Methods", NAMES, format_func=titles.__getitem__, placeholder="all five"
    )
    tasks = st.multiselect("Types", KINDS, None, lambda t: KINDS[t].title, placeholder="all eleven")
    earlier = (run for run in all_runs(database(), method=NAMES) if not run.parent)
    # Only for a field that is not yet on screen: what the user has typed there must stay.
    servers = Servers(last_addresses(earlier), "scores", follows_known=False)
    model = model_picker(canonical_model("sim"), servers, "scores", kinds=("sim", "openai"))
    left, right = st.columns(2)
    how_many = left.number_input("Of each type", 1, scoreboard.MAX_COUNT, 2)
    with st.popover("From a file", icon=":material/upload_file:", type="tertiary"):
        upload = st.file_uploader("Records as published, of any types", max_upload_size=10)
    level = right.selectbox(
        "Difficulty", [*map(str, range(HARDEST + 1)), SPREAD], disabled=bool(upload)
    )
    runs = (len(methods) or len(NAMES)) * (len(tasks) or len(KINDS)) * how_many
    st.caption(as_text(f"Up to {count(runs, 'run')}. Those already recorded are not made again."))
    if not st.button("Run all", type="primary", icon=":material/play_arrow:", width="stretch"):
        return
    with banners:
        try:
            text = decode(upload.getvalue(), upload.name) if upload else None
            settings = {} if upload or level == SPREAD else {"difficulty": level}
            specs = scoreboard.plan(methods, tasks, how_many, text, model, 0, settings)
            _run_all(specs, servers.confirm())
        except SearchLensError as error:
            banner(error)


def _run_all(specs: list[Spec], base_urls: dict[str, str]) -> None:
    """Any click stops it after the run in hand, so that the page can answer."""
    waiting, shown = scoreboard.still_to_run(database(), specs), st.empty()
    with shown.container(horizontal=True, vertical_alignment="center"):
        progress = st.progress(0.0)
        st.button("Stop", icon=":material/stop:")
    try:
        for done, each in enumerate(waiting):
            progress.progress(done / len(waiting), f"Run {done + 1:,} of {len(waiting):,}")
            if isinstance(each, Spec):
                each = start_run(database(), each, base_url=base_urls, api_key=keyring())
            Worker(database(), each.id, keyring()).work(stop_at=None, base_urls=base_urls)
            if a_click_is_waiting():
                break
    finally:
        shown.empty()
