"""Typed settings: one declaration gives validation, `--set`, the form and the catalogue."""

import json
import math
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from engine.core.params import read_params
from engine.errors import BadInput, unknown
from engine.text import storable


class Settings(msgspec.Struct, kw_only=True):
    """Subclass with fields annotated by `about(...)`."""


S = TypeVar("S", bound=Settings)


def about(description: str, low: float | None = None, high: float | None = None) -> msgspec.Meta:
    return msgspec.Meta(description=description, extra={"low": low, "high": high})


class Field(NamedTuple):
    name: str
    kind: str  # "integer", "number", "choice" or "text"
    default: Any
    description: str
    optional: bool
    low: float | None
    high: float | None
    choices: tuple[str, ...]


KINDS = {inspect.IntType: "integer", inspect.FloatType: "number", inspect.LiteralType: "choice"}


@cache
def fields_of(settings: type[Settings]) -> list[Field]:
    struct = inspect.type_info(settings)
    assert isinstance(struct, inspect.StructType)
    return [_field(field) for field in struct.fields]


def _field(field: inspect.Field) -> Field:
    meta = field.type
    assert isinstance(meta, inspect.Metadata), f"annotate {field.name} with about(...)"
    assert meta.extra is not None and meta.extra_json_schema is not None
    inner = meta.type.types[0] if isinstance(meta.type, inspect.UnionType) else meta.type
    return Field(
        name=field.name,
        kind=KINDS.get(type(inner), "text"),
        default=field.default,
        description=meta.extra_json_schema["description"],
        optional=isinstance(meta.type, inspect.UnionType),
        low=meta.extra["low"],
        high=meta.extra["high"],
        choices=getattr(inner, "values", ()),
    )


def read_values(settings: type[Settings], given: Mapping[str, Any]) -> dict[str, Any]:
    """Check `given`, whose values may be text, and return it with each value in its type."""
    fields = {field.name: field for field in fields_of(settings)}
    for name in given:
        if name not in fields:
            raise unknown("setting", name, fields)
    return {name: _read(fields[name], value) for name, value in given.items()}


def read_settings(settings: type[S], given: Mapping[str, Any]) -> S:
    return settings(**read_values(settings, given))


def _read(field: Field, value: Any) -> Any:
    text = json.dumps(value, default=str) if isinstance(value, dict) else str(value).strip()
    if field.optional and text.lower() in ("", "none", "null", "auto"):
        return None
    if field.kind == "text":
        return storable(text)
    if field.kind == "choice":
        if text.lower() not in field.choices:
            raise unknown(f"value of {field.name}:", text, field.choices)
        return text.lower()
    try:
        figure = float(text)
    except ValueError:
        figure = math.nan
    low = -math.inf if field.low is None else field.low
    high = math.inf if field.high is None else field.high
    whole = field.kind == "integer"
    if not (math.isfinite(figure) and low <= figure <= high) or (whole and figure % 1):
        wanted = "a whole number" if whole else "a number"
        if field.low is not None:
            wanted += f" from {low:,} to {high:,}" if field.high else f" of at least {low:,}"
        raise BadInput(f"{field.name} must be {wanted}, not '{text[:40]}'.")
    return int(figure) if whole else figure


# The settings that shape a request, which a search hands on to those that it starts.
# They are part of what a model is asked, so no name or sentence quotes them.
PROMPTING = ("system_prompt", "request_params")
FOR_MODELS = ("temperature", "max_reply_tokens", *PROMPTING)


class MethodSettings(Settings):
    breadth: Annotated[
        int | None,
        about(
            "How many moves to ask for when a node is expanded. Empty: the method's default.",
            1,
            100,
        ),
    ] = None
    ties: Annotated[
        Literal["first", "last", "random"], about("How to break a tie between equally good nodes.")
    ] = "first"
    temperature: Annotated[float, about("A real model's sampling temperature.", 0, 2)] = 0.7
    max_reply_tokens: Annotated[
        int | None,
        about(
            "The most tokens in a real model's reply, including its thinking. Empty: no limit.", 1
        ),
    ] = None
    system_prompt: Annotated[
        str, about("A system prompt, which is sent to a real model before each prompt.")
    ] = ""
    request_params: Annotated[
        str,
        about(
            'Extra parameters for each request, as JSON: {"top_p": 0.9, '
            '"evaluator.reasoning_effort": "low"}.'
        ),
    ] = ""
    # A simulated reply is drawn from its request, so this keeps a seed's run what it was.
    simulated_reply_tokens: ClassVar[int] = 1000

    def __post_init__(self) -> None:
        read_params(self.request_params)

    def depth_limit_or(self, usual: int) -> int:
        return usual

    def caches_by_state(self) -> bool:
        return False


class DepthSettings(MethodSettings):
    depth: Annotated[
        int | None,
        about("The depth limit: the most moves on one path. Empty: the task's default.", 1, 10_000),
    ] = None
    state_cache: Annotated[
        Literal["off", "on"],
        about(
            "Cache replies: a repeated question about the same state reuses the earlier reply, "
            "with no new call."
        ),
    ] = "off"

    def depth_limit_or(self, usual: int) -> int:
        return self.depth or usual

    def caches_by_state(self) -> bool:
        return self.state_cache == "on"
