"""Compares the agents that look for things, over many episodes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from random import Random
from typing import Any

from engine.analysis.align_while_search.episodes import (
    Episode,
    alignment_by_check,
    alignment_by_gain,
    episode_of,
    statistics_of,
)
from engine.analysis.statistics import Estimate
from engine.core.model import is_real, models_label
from engine.core.settings import fields_of, read_settings
from engine.errors import BadInput
from engine.methods import find_method
from engine.record.spec import Spec
from engine.runner.execution import InMemory
from engine.runner.specs import check_parts, load_task
from engine.tasks import find_task
from engine.tasks.hiding import HidingTask
from searchlens.registry.processes import on_all_cores
from searchlens.running.connection import PerRole
from searchlens.running.create import make_spec, model_fields, split_settings
from storage.database import Database
from storage.history import changes_through
from storage.runs import ENDED, RunInfo, all_runs

MAX_EPISODES, MAX_STEPS = 2000, 5000
ALIGN, REACT = "align-while-search", "react-belief"
AGENTS: dict[str, tuple[str, dict[str, Any]]] = {
    "random": (ALIGN, {"variant": "random"}),
    "flat-prior": (ALIGN, {"variant": "flat-prior"}),
    "greedy": (ALIGN, {"variant": "greedy"}),
    "mcts": (ALIGN, {"variant": "mcts"}),
    "full": (ALIGN, {}),
    "full, model projection": (ALIGN, {"projection": "model"}),
    "full, second best": (ALIGN, {"rank": 2}),
    "full, worst": (ALIGN, {"rank": 100}),
    "react": (REACT, {}),
}
# From "Align While Search", on ALFWorld: Tables 3 and 5, and Figures 2 and 5. Under "react" are
# the paper's baselines, a fine-tuned model and, for the last two figures, GPT-4o-mini.
PAPER: dict[str, dict[str, float]] = {
    "random": {"success": 0.746, "steps": 19.8},
    "flat-prior": {"success": 0.828, "steps": 14.5},
    "greedy": {"success": 0.824, "steps": 11.7},
    "mcts": {"success": 0.85, "steps": 14.7},
    "full": {"success": 0.874, "steps": 13.8, "drop_per_step": 0.11, "drop": 0.87, "sharpen": 0.84}
    | {"belief_at_hits": 0.45, "belief_at_misses": 0.31, "action_entropy": 3.11, "distinct": 0.5},
    "react": {"drop_per_step": 0.05, "drop": 0.39, "sharpen": 0.59}
    | {"action_entropy": 1.94, "distinct": 0.21},
}
NOT_COMPARABLE = (
    "The paper's figures are from a different world (ALFWorld) and different, real models. They "
    "show what the paper reports; do not expect to match them."
)


def study(
    task: str,
    episodes: int,
    model: PerRole,
    seed: int,
    settings: Mapping[str, Any],
    on_episode: Callable[[], object] = lambda: None,
) -> list[dict[str, Any]]:
    """Every agent meets the same goals in the same worlds. Nothing is recorded."""
    if not 1 <= episodes <= MAX_EPISODES:
        raise BadInput(
            f"The number of episodes must be from 1 to {MAX_EPISODES:,}, not {episodes}."
        )
    kind = find_task(task)
    owners = {"task": kind.settings, "method": find_method(ALIGN).all_settings}
    split = split_settings(settings, **owners, generator=kind.generator_settings)
    if fixed := split["method"].keys() & {"variant", "rank"}:
        raise BadInput(
            f"The study compares all values of {min(fixed)}, so it cannot be set. Remove that "
            "setting."
        )
    rng, shape = Random(int(seed)), read_settings(kind.generator_settings, split["generator"])
    texts = [kind.generate(rng, shape) for _ in range(episodes)]
    specs = []
    for method, own in AGENTS.values():
        known = {field.name for field in fields_of(find_method(method).all_settings)}
        chosen = {f"method.{k}": v for k, v in (split["method"] | own).items() if k in known}
        chosen |= {f"task.{name}": value for name, value in split["task"].items()}
        specs += [make_spec(task, t, method, model, seed + i, chosen) for i, t in enumerate(texts)]
    check_parts(specs[0])
    if any(map(is_real, specs[0].models.values())):
        raise BadInput(
            "A study records nothing, so it calls no real model. Record episodes with `searchlens "
            "run`, and then give --recorded."
        )
    played = []
    for episode in on_all_cores(_play, specs, lambda seconds: None):
        played.append(episode)
        on_episode()
    about = model_fields(specs[0])
    return [
        _row(agent, about, played[index * episodes : (index + 1) * episodes])
        for index, agent in enumerate(AGENTS)
    ]


def _play(spec: Spec) -> Episode:
    search = InMemory(spec)
    changes, task = [step.change for step in islice(search, MAX_STEPS)], search.execution.task
    assert isinstance(task, HidingTask)
    return episode_of(task, changes, search.outcome.status == "solved")


def agent_name(run: RunInfo) -> str:
    settings = run.spec.settings_at(run.steps)
    if run.spec.method != ALIGN:
        return run.spec.method.removesuffix("-belief")
    rank = {1: "", 2: "second best", 100: "worst"}.get(settings["rank"], f"rank {settings['rank']}")
    projection = "model projection" if settings["projection"] == "model" else ""
    return ", ".join(filter(None, [settings["variant"], projection, rank]))


def recorded(database: Database, task: str) -> list[dict[str, Any]]:
    """The stored episodes that ended, by layout, agent and model. Branches are left out."""
    groups: dict[tuple[str, str, str, bool], list[Episode]] = defaultdict(list)
    for run in all_runs(database, method=[ALIGN, REACT], task=[task]):
        spec = run.spec
        if run.status in ENDED and not (run.parent or spec.interventions):
            with suppress(BadInput):
                world = load_task(spec)
                assert isinstance(world, HidingTask)
                changes, _ = changes_through(database, run, run.steps)
                key = _layout(spec), agent_name(run), models_label(spec.models), run.simulated
                groups[key].append(episode_of(world, changes, run.status == "solved"))
    several = len({layout for layout, *_ in groups}) > 1
    return [
        _row(
            agent + (f" ({layout})" if several else ""),
            {"model": model, "simulated": simulated},
            episodes,
        )
        for (layout, agent, model, simulated), episodes in sorted(groups.items())
    ]


def _layout(spec: Spec) -> str:
    layout = str(spec.task_settings.get("layout", ""))
    return "own house" if layout and "\n" in spec.input else layout


def _row(agent: str, about: Mapping[str, Any], episodes: Sequence[Episode]) -> dict[str, Any]:
    def plain(estimate: Estimate | None) -> dict[str, float] | None:
        return estimate._asdict() if estimate else None

    return {
        "agent": agent,
        **about,
        "episodes": len(episodes),
        "statistics": {name: plain(each) for name, each in statistics_of(episodes).items()},
        "alignment_by_check": [plain(each) for each in alignment_by_check(episodes)],
        "alignment_by_gain": [plain(each) for each in alignment_by_gain(episodes)],
        "paper": PAPER.get(agent, {}),
    }
