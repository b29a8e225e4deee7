"""What a page shows is in its link, so that it can be shared and reloaded."""

from typing import NamedTuple, NoReturn

import streamlit as st

from pages.server.state import explore


class Place(NamedTuple):
    page: str
    fields: tuple[str, ...]

    def linked(self) -> dict[str, str]:
        """Coming from another page there is no link, and the last one seen holds."""
        link = {name: st.query_params[name] for name in self.fields if name in st.query_params}
        if not link and (link := st.session_state.get(f"{self.page}/link", {})):
            st.query_params.from_dict(link)
        st.session_state[f"{self.page}/link"] = link
        return link

    def go(self, **link: str) -> None:
        """To another run, in the same view unless one is named."""
        view = {name: value for name, value in self.linked().items() if name == "view"}
        st.query_params.from_dict(view | link)

    def forget(self) -> None:
        """For when what the link names has gone."""
        st.session_state.pop(f"{self.page}/link", None)
        st.query_params.clear()

    def leave_for(self, run_id: str, step: int | None = None, play: bool = False) -> NoReturn:
        self.linked()
        explore(run_id, step, play)

    def choose(self, field: str, options: dict[str, str], usual: str) -> str:
        """A row of buttons, whose choice is kept in the link."""
        key, linked = f"{self.page}/{field}", st.query_params.get(field)
        st.session_state[key] = linked if linked in options else usual
        chosen = st.segmented_control(
            field.capitalize(),
            list(options),
            required=True,
            format_func=options.__getitem__,
            key=key,
            on_change=lambda: st.query_params.update({field: st.session_state[key]}),
            label_visibility="collapsed",
        )
        return chosen or usual

    def select(self, field: str, options: dict[str, str], usual: str, width: int) -> str:
        """The same, as a list that drops down."""
        key, linked = f"{self.page}/{field}", st.query_params.get(field)
        st.session_state[key] = linked if linked in options else usual
        return st.selectbox(
            field.capitalize(),
            list(options),
            format_func=options.__getitem__,
            key=key,
            on_change=lambda: st.query_params.update({field: st.session_state[key]}),
            label_visibility="collapsed",
            width=width,
        )


HEURISTICS = Place("heuristics", ("run", "example", "heuristic", "view"))
EXPERIMENTS = Place("experiments", ("sweep", "view", "task", "show", "a", "b", "from"))
SEARCHBENCH = Place("searchbench", ("run", "try", "view", "show"))


def choose_view(page: str, views: dict[str, str], kept: tuple[str, ...] = ()) -> str:
    """The link names the view, unless it is the first. Changing it clears all but `kept`."""
    key, first = f"{page}/view", next(iter(views))

    def switch() -> None:
        link = {name: st.query_params[name] for name in kept if name in st.query_params}
        view = st.session_state[key]
        st.query_params.from_dict(link if view == first else link | {"view": view})

    linked = st.query_params.get("view", "")
    st.session_state[key] = view = linked if linked in views else first
    st.segmented_control(
        "View",
        list(views),
        required=True,
        format_func=views.__getitem__,
        key=key,
        on_change=switch,
        label_visibility="collapsed",
        width="stretch",
    )
    return view
