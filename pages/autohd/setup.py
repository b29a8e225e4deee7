"""The side bar's form for a new evolution. It starts out as the one on screen."""

import msgspec
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.core.model import canonical_model
from engine.core.settings import fields_of
from engine.errors import BadInput
from engine.methods import find_method
from engine.methods.autohd.trials import EVOLUTION
from engine.record.spec import Limits
from engine.tasks import all_tasks
from pages.components.forms import model_picker, role_fields, settings_fields
from pages.components.model_fields import Servers
from pages.components.problem_form import choose
from pages.server.state import banner, database, keyring, live
from searchlens.autohd.evolving import HARDER, InstanceSettings, evolution_spec
from searchlens.config.sharing import is_shared
from searchlens.running.connection import LimitSettings
from searchlens.running.create import start_run
from storage.runs import RunInfo

ROLES_HINT = (
    "The evaluator's model writes the heuristics. In the searches that score them the task gives "
    "moves and outcomes, unless you name a policy or a transition model."
)


def show_evolution_form(
    task_name: str, shown: RunInfo | None, banners: DeltaGenerator
) -> str | None:
    """The id of the evolution that it has just started, if it has."""
    key, spec = f"evolve/{shown.id if shown else task_name}", shown.spec if shown else None
    tasks = {name: task for name, task in all_tasks().items() if name != "custom"}
    task = choose("Task", tasks, task_name, key)
    models = spec.models if spec else {"default": canonical_model("sim")}
    servers = Servers(shown.base_urls if shown else {}, key)
    kinds = ["sim"] if is_shared() else ["sim", "openai"]
    model = model_picker(models["default"], servers, key, kinds)
    buttons = st.container(horizontal=True, gap="xsmall")
    with buttons.popover("Settings", icon=":material/tune:"), st.container(width=640):
        tabs = st.tabs(["Evolution", "Instances and seed", "Model by role", "Budgets"])
    same = spec if spec and spec.task == task.name else None
    with tabs[0]:
        # Left out, these two follow from the task and from the models by role.
        kind, derived = find_method(EVOLUTION).all_settings, ("policy", "transition")
        settings = {"method": settings_fields(kind, spec.settings if spec else {}, key, derived)}
    with tabs[1]:
        sizes = {on: len(texts) for on, texts in same.instances.items()} if same else {}
        of_task = f"{key}/{task.name}"
        settings["instances"] = settings_fields(InstanceSettings, sizes, of_task)
        if fields_of(shape := task.generator_settings):
            settings["generator"] = settings_fields(shape, HARDER.get(task.name, {}), of_task)
        seed = st.number_input("Seed", value=spec.seed if spec else 0, key=f"{key}/seed", width=150)
    with tabs[2]:
        st.caption(ROLES_HINT)
        roles = role_fields(models, model, servers, key)
    with tabs[3]:
        usual = msgspec.structs.asdict(shown.limits if shown else Limits())
        limits = settings_fields(LimitSettings, usual, key)
    if not buttons.button("Evolve", type="primary", icon=":material/play_arrow:", width="stretch"):
        return None
    given = {f"{owner}.{k}": v for owner, chosen in settings.items() for k, v in chosen.items()}
    try:
        new = evolution_spec(task.name, None, roles, seed, given)
        run = start_run(
            database(), new, base_url=servers.confirm(), api_key=keyring(), limits=limits
        )
    except BadInput as error:
        with banners:
            banner(error)
        return None
    live().advance(run.id)
    return run.id
