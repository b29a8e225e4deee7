"""Makes the run that goes on from one node of another: for a rollout, or after an edited step."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import asdict, replace

from engine.analysis.story import Story
from engine.analysis.trail import place_of, text_of, written_up_to
from engine.core.model import YOU, canonical_model, model_of
from engine.core.params import TOKEN_LIMITS, with_params
from engine.core.settings import FOR_MODELS, read_settings
from engine.defaults.current import defaults_now
from engine.errors import BadInput
from engine.methods.continuation import CONTINUATION
from engine.methods.searchbench import NAMES
from engine.offers import Offer
from engine.record.older_runs import traits_of
from engine.record.spec import Prefix, Spec, Trait
from engine.runner.specs import load_task
from engine.tasks import all_tasks
from engine.tasks.question import Question
from engine.text import storable
from searchlens.config.keys import ApiKey
from searchlens.running.connection import PerRole, with_base_urls
from searchlens.running.create import make_spec, read_models, start_run
from searchlens.running.evidence import story_of
from storage.database import Database
from storage.runs import RunInfo

NEEDS_A_MODEL = (
    "This run has no model of its own to continue with. Choose one with --model openai:NAME, with "
    "--base-url for a local server."
)
# Of a recorded request's parameters, those that a continuation keeps.
SAMPLING = {"temperature", "top_p", "max_tokens", "chat_template_kwargs", *TOKEN_LIMITS}


@dataclass
class Asking:
    """Who is to be asked, where that differs from the run's own model."""

    model: PerRole = None
    params: Mapping[str, Any] = field(default_factory=dict)
    base_url: PerRole = None
    api_key: ApiKey = None

    def addresses(self, run: RunInfo) -> dict[str, str]:
        """All of the run's are kept, as they decide which address a key belongs to."""
        own = {role: url for role, url in run.base_urls.items() if role != "anthropic"}
        return with_base_urls(own, self.base_url)


def own_models(run: RunInfo) -> dict[str, str]:
    """Empty where they cannot be asked: a log only names its model."""
    models = run.spec.models_at(math.inf)
    try:
        known = {role: canonical_model(name) for role, name in models.items()}
    except BadInput:
        return {}
    is_reachable = not run.display.origin or run.base_urls
    return known if is_reachable and YOU not in known.values() else {}


def models_for(run: RunInfo, asking: Asking) -> dict[str, str]:
    if "default" not in (models := read_models(asking.model, own_models(run))):
        raise BadInput(NEEDS_A_MODEL)
    return models


def can_go_on(run: RunInfo) -> bool:
    """Whether a model can be asked to finish it from one of its nodes."""
    holds_states = not (run.display.evolution or run.spec.program or run.display.beliefs)
    is_thinking = Trait.THINKING in traits_of(run.display)
    return holds_states and (run.spec.task in all_tasks() or is_thinking)


def is_a_chain(run: RunInfo) -> bool:
    """Whether its steps are parts of one reply, so that no call is a step's own."""
    return (
        Trait.WHOLE_PLANS in traits_of(run.display)
        and can_go_on(run)
        and run.spec.method not in NAMES
    )


def spec_after(run: RunInfo, story: Story, node: int, asking: Asking, text: str = "") -> Spec:
    """With `text`, that takes the place of the node's own words."""
    nodes, is_thinking = written_up_to(story, node)[1:], Trait.THINKING in story.traits
    steps = [text_of(story, id) for id in nodes]
    steps[-1:] = [text] if text else steps[-1:]
    first = next(iter(story.calls.values()), None)
    spec, settings = run.spec, _for_models(run, story)
    if spec.task not in all_tasks():
        asked = json.dumps({"question": first.prompt if first else run.display.caption})
        spec = make_spec(Question.name, asked, "cot", None, 0, {})
    task, prefix = load_task(spec), Prefix(steps, thinking=is_thinking)
    if is_thinking or spec.method == CONTINUATION.name:
        prefix.prompt = first.prompt if first else ""
    if (
        task.observed_by_model
        and not is_thinking
        and any(story.tree[id]["imagined"] for id in nodes)
    ):
        prefix.states = [story.tree[id]["state"] or "" for id in nodes[: len(nodes) - bool(text)]]
    elif Offer.RULES in task.offers and not is_thinking:
        prefix.steps = _in_its_words(task, steps)
    settings = with_params(settings, asking.params)
    defaults = defaults_now(spec.task, CONTINUATION.name)
    own = spec.defaults or defaults
    return replace(
        spec,
        method=CONTINUATION.name,
        settings=asdict(read_settings(CONTINUATION.all_settings, settings)),
        models={"default": model_of(models_for(run, asking), "policy")},
        interventions=[prefix],
        recipe="",
        heuristics={},
        fitted={},
        defaults=replace(defaults, templates=defaults.templates | own.templates, task=own.task),
    )


def _in_its_words(task: Any, steps: list[str]) -> list[str]:
    """A log, or a person, may word a move loosely. What cannot be read stays, and is refused."""
    state, worded = task.initial, list(steps)
    for place, step in enumerate(steps):
        read = [move.action for move in task.read_moves(step, state)[:1]]
        if not (move := next(filter(None, (task.apply(state, x) for x in [step, *read])), None)):
            break
        worded[place], state = move.action, move.state
    return worded


def _for_models(run: RunInfo, story: Story) -> dict[str, Any]:
    own = run.spec.settings_at(math.inf)
    if settings := {name: own[name] for name in FOR_MODELS if name in own}:
        return settings
    calls = story.calls.values() if Trait.THINKING in story.traits else []
    return with_params(
        {}, {k: v for call in calls for k, v in call.params.items() if k in SAMPLING}
    )


def start_edited(
    database: Database,
    run: RunInfo,
    edits: Mapping[Any, str],
    asking: Asking,
    name: str = "",
    limits: Mapping[str, Any] | None = None,
) -> RunInfo:
    """A new run, not yet begun, with the steps up to a node, and that node in other words."""
    if len(edits) != 1:
        raise BadInput("Edit one step at a time, because the model rewrites everything after it.")
    if not can_go_on(run):
        raise BadInput(
            f"The task of run {run.id} is not known, so no model can continue it. Import it again "
            "with --task and --input."
        )
    [(reference, text)], story = edits.items(), story_of(database, run)
    nodes = {str(id): id for id in story.tree if id}
    if (node := nodes.get(str(reference).strip())) is None:
        known = f"Its steps are the nodes 1 to {len(nodes)}" if nodes else "It has no steps"
        raise BadInput(f"The run has no step at node '{str(reference)[:40]}'. {known}.")
    if not (text := storable(text).strip()):
        raise BadInput("The step is empty. To leave it out, continue from the step before it.")
    verb = "continued" if text == text_of(story, node) else "edited"
    name = name or f"{place_of(story, node)} of {run.id[:4]} {verb}"
    spec = spec_after(run, story, node, asking, text)
    return start_run(database, spec, name, asking.addresses(run), asking.api_key, limits)
