"""The Lessons page: the list, and one lesson, which the browser then runs by itself."""

from html import escape

import msgspec
import streamlit as st

from engine.errors import BadInput, unknown
from engine.text import decode
from pages.components.cards import card, section
from pages.components.markup import show_markup
from pages.server.state import banner, database, explore, script
from searchlens.config.sharing import is_shared
from searchlens.lessons.files import MAX_BYTES
from searchlens.lessons.lesson import Lesson
from searchlens.lessons.opening import roles_to_play
from searchlens.lessons.outline import course_outline
from searchlens.lessons.page_data import lesson_data
from searchlens.lessons.shelf import folder_of, shelf, shelve
from searchlens.running.create import start_run
from storage.runs import find_run

HEADING = (
    '<h1 class="welcome">How LLM search departs from the textbook</h1><p class="hint">Each lesson '
    "stands alone. This is a suggested order, with times that allow for a vote and a discussion. "
    "To put them on a course page: <code>searchlens course -o course/</code></p>"
)


def show_lessons() -> None:
    _leave_if_asked()
    lessons, problems = shelf(database())
    names, wanted = [lesson.name for lesson in lessons], st.query_params.get("lesson")
    if wanted in names:
        _show_lesson(lessons, names.index(wanted))
        return
    with st.container(key="cards"):
        with st.container():
            for problem in problems if not is_shared() else []:
                banner(problem)
            if wanted and not problems:
                banner(unknown("lesson", wanted, names))
        _show_list(lessons)


def _go(name: str) -> None:
    st.query_params.from_dict({"lesson": name} if name else {})


def _show_list(lessons: list[Lesson]) -> None:
    sections = (
        section(heading, [card(x.lesson.name, x.title, x.about, x.picture, x.time) for x in cards])
        for heading, cards in course_outline(database(), lessons).items()
    )
    show_markup(HEADING + "".join(sections), "lessons", _go)
    if is_shared():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Add a lesson", icon=":material/upload_file:"):
            upload = st.file_uploader("A Markdown file", max_upload_size=1)
        where = f"Or save Markdown files in <code>{escape(str(folder_of(database())))}</code>."
        st.html(f'<p class="hint">{where}</p>')
    if upload:
        text = decode(upload.getvalue(), upload.name, MAX_BYTES)
        _go(shelve(database(), text, upload.name.rpartition(".")[0]).name)
        st.rerun()


def _show_lesson(lessons: list[Lesson], index: int) -> None:
    state = st.session_state

    def turn_to() -> None:
        if wanted := state["lesson"].get("lesson"):
            _go(str(wanted["name"]))

    def leave(how: str) -> None:
        state["lessons/leaving"] = state["lesson"].get(how) and (how, state["lesson"][how])

    view = st.components.v2.component(
        "searchlens_lesson", js=script("lesson"), isolate_styles=False
    )
    view(
        key="lesson",
        data=lesson_data(lessons, index),
        on_lesson_change=turn_to,
        on_explore_change=lambda: leave("explore"),
        on_practice_change=lambda: leave("practice"),
        on_play_change=lambda: leave("play"),
    )


def _leave_if_asked() -> None:
    if not (leaving := st.session_state.pop("lessons/leaving", None)):
        return
    how, place = leaving
    run = find_run(database(), str(place["id"]))
    if how != "play":
        explore(run.id, place["step"], practice=how == "practice")
    if not (models := roles_to_play(database(), run)):
        raise BadInput("This run has no simulated model for you to replace.")
    spec = msgspec.structs.replace(run.spec, models=models, interventions=[])
    explore(start_run(database(), spec, "you are the model").id, play=True)
