"""The model interface, and model names such as `sim:0.9` and `openai:NAME`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from engine.errors import BadInput, unknown
from engine.record.calls import Reply
from engine.text import read_share, storable

ROLES = ("policy", "transition", "evaluator")
EXACT = "exact"
# A person gives the replies.
YOU = "you"
# Not a model, but its replies are journalled like one's.
SANDBOX = "sandbox"
# Nor is a plug-in's own function.
FUNCTION = "function"
SERVICES = (SANDBOX, FUNCTION)
# The kind of a question that a plug-in words itself.
OWN_PROMPT = "own_prompt"
DEFAULT_ACCURACY = 0.85


@dataclass(frozen=True)
class Question:
    """What a prompt asks, as data. Only the simulated model reads it."""

    kind: str
    state: Any
    cost_so_far: float = 0.0
    action: str = ""
    count: int = 1
    tried: tuple[str, ...] = ()
    options: tuple[Any, ...] = ()
    # The state from which `cost_so_far` counts, if not the task's first.
    origin: Any = None
    # The task that it is about, if that is not the run's own.
    task: Any = None


@dataclass(frozen=True)
class Request:
    node: int | None
    prompt: str
    # The API's parameters, and three of our own: "raw" asks for the prompt to be continued as plain
    # text, "score" for the likelihood of a given continuation, and "prefill" begins the reply.
    params: dict[str, Any]
    question: Question


class Model(Protocol):
    # A remote model's calls go out concurrently, and each reply is committed before it is used.
    remote: bool

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        """Answer one request. `wait(seconds)` sleeps, and raises if the run is paused."""
        ...


def canonical_model(name: str) -> str:
    kind, _, argument = (part.strip() for part in storable(name).partition(":"))
    match kind.lower():
        case "exact" if not argument:
            return EXACT
        case "you" if not argument:
            return YOU
        case "sim":
            return f"sim:{_accuracy(argument) if argument else DEFAULT_ACCURACY}"
        case "openai" if argument:
            return f"openai:{argument}"
        case "openai":
            raise BadInput(
                "A real model needs its name, as in openai:NAME. In the app, type it under Model "
                "name, or list the server's models."
            )
    raise BadInput(
        f"Unknown model '{name[:60]}'. Use exact, you, sim, sim:ACCURACY (such as sim:0.9) or "
        "openai:NAME, where NAME is one of the models that the server lists."
    )


def _accuracy(text: str) -> float:
    if (accuracy := read_share(text)) is None:
        raise BadInput(
            f"A simulated model's accuracy must be from 0 to 1, such as sim:0.9, not '{text[:20]}'."
        )
    return accuracy


def is_real(model: str) -> bool:
    return model.startswith("openai:")


def by_role(given: str | Mapping[str, str] | None) -> dict[str, str]:
    """One value for all roles, or a value for each role named."""
    values = {"default": given} if isinstance(given, str) else dict(given or {})
    for role in values:
        if role not in ("default", *ROLES):
            raise unknown("role", role, ROLES)
    return values


def model_of(models: Mapping[str, str], role: str) -> str:
    return models.get(role, models["default"])


def model_caption(label: str, simulated: bool) -> str:
    """A run is partly simulated if such a model only wrote its heuristic, or was replaced."""
    return label + (" (simulated)" if "sim:" in label else " (partly simulated)") * simulated


def models_label(models: Mapping[str, str]) -> str:
    named = [f"{role}={models[role]}" for role in ROLES if role in models]
    return ", ".join([models["default"], *named])
