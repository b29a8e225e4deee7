"""Request parameters that the user gives, for all roles or one. They are sent as they are."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from engine.core.model import ROLES
from engine.errors import BadInput

MAX_CHARACTERS, MAX_DEPTH = 20_000, 8
SECRET = re.compile(r"(?i)(?:^|[._-])(?:api.?key|authorization|password|secret|access.?token)$")
REFUSED = {
    "model": "Name the model with --model.",
    **dict.fromkeys(["messages", "prompt", "input"], "Edit a prompt in a recipe, or set system."),
    **dict.fromkeys(["raw", "score", "reward", "prefill"], "SearchLens uses that name itself."),
    "stream": "SearchLens does not stream replies.",
    "n": "Each sample is a separate request. Set the method's attempts, breadth or samples "
    "instead.",
}
TOKEN_LIMITS = {"max_completion_tokens", "max_output_tokens"}


@lru_cache(maxsize=64)
def read_params(text: str) -> dict[str, Any]:
    """A JSON object. A key may start with a role and a dot; further dots go into objects."""
    try:
        params = json.loads(text[:MAX_CHARACTERS] or "{}")
        json.dumps(params, allow_nan=False)
    except (ValueError, RecursionError):
        params = None
    if not isinstance(params, dict):
        raise BadInput(
            f"request_params must be a JSON object of up to {MAX_CHARACTERS:,} characters, such as "
            '{"top_p": 0.9, "evaluator.reasoning_effort": "low"}.'
        )
    for key, value in params.items():
        path = _path(key)[1]
        if not all(path) or len(path) > MAX_DEPTH:
            raise BadInput(f"'{key[:40]}' is not a valid parameter name. Write it like top_p.")
        if any(map(SECRET.search, [key, *re.findall(r'"([^"]{1,40})":', json.dumps(value))])):
            raise BadInput(
                "Parameters are stored with the run, so they must not contain an API key. Put the "
                "key in OPENAI_API_KEY."
            )
        if path[0] in REFUSED and (path[0], value) not in [("n", 1), ("stream", False)]:
            raise BadInput(f"The parameter {path[0]} cannot be set. {REFUSED[path[0]]}")
        if path == ["api"] and value not in ("chat", "responses"):
            raise BadInput(f"The parameter api must be chat or responses, not {str(value)[:40]}.")
    return params


def _path(key: str) -> tuple[str, list[str]]:
    role, *rest = path = key.strip().split(".")
    return (role, rest) if role in ROLES and rest else ("", path)


def params_for(role: str, text: str, shared: bool = True) -> dict[str, Any]:
    """The role's own, over those for all roles if `shared`."""
    found: dict[str, Any] = {}
    for wanted in ["", role] if shared else [role]:
        for key, value in read_params(text).items():
            owner, path = _path(key)
            if owner == wanted:
                found = _with(found, path, value)
    return found


def _with(fields: Any, path: list[str], value: Any) -> dict[str, Any]:
    known = fields if isinstance(fields, dict) else {}
    return {**known, path[0]: _with(known.get(path[0]), path[1:], value) if path[1:] else value}


def with_params(
    settings: Mapping[str, Any] | None, params: Mapping[str, Any] | None, earlier: str = ""
) -> dict[str, Any]:
    """The settings, with `params` added to their `request_params`, or else to `earlier`."""
    settings = dict(settings or {})
    if not params:
        return settings
    try:
        given = settings.get("request_params", earlier)
        known = given if isinstance(given, Mapping) else read_params(given)
        return settings | {"request_params": json.dumps({**known, **params}, sort_keys=True)}
    except (TypeError, ValueError, RecursionError):
        raise BadInput("params must be a dict whose values can be written as JSON.") from None
