"""How a run reaches its models. Keys come from the caller or the environment, and are not kept."""

import math
import os
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec

from engine.core.model import SANDBOX, YOU, Model, Request, by_role, is_real
from engine.core.settings import Settings, about, read_values
from engine.errors import BadInput, ModelFailure
from engine.models.openai.client import OpenAIModel, check_base_url
from engine.models.person import Person
from engine.models.simulated import simulated_model
from engine.record.calls import Reply
from engine.record.spec import Limits, Spec
from engine.tasks.base import Task
from searchlens.autohd.scoring import Scorer
from searchlens.config.keys import OPENAI, ApiKey, address_of, key_for, real_roles
from searchlens.config.sharing import is_shared, refuse_if_shared
from storage.runs import ENDED, RunInfo

PerRole = str | Mapping[str, str] | None
DEFAULTS = Limits()
NOT_SENT = (
    "No key was sent, as none is known for this address: OPENAI_API_KEY goes to one server only. "
    "Outside the app, OPENAI_API_KEY_{} gives this role a key of its own."
)


class LimitSettings(Settings):
    max_steps: Annotated[int, about("Stop after this many steps.", 0, 10**9)] = DEFAULTS.max_steps
    max_calls: Annotated[int, about("Make at most this many calls.", 0, 10**9)] = DEFAULTS.max_calls
    max_tokens: Annotated[int, about("Send no call once this many tokens are used.", 0, 10**12)] = (
        DEFAULTS.max_tokens
    )
    concurrency: Annotated[int, about("How many calls may be sent at the same time.", 1, 256)] = (
        DEFAULTS.concurrency
    )
    timeout: Annotated[float, about("Seconds to wait for a reply.", 0.1, 86_400)] = DEFAULTS.timeout
    retries: Annotated[int, about("How many times to retry after a temporary error.", 0, 20)] = (
        DEFAULTS.retries
    )


def with_limits(limits: Limits, changes: Mapping[str, Any]) -> Limits:
    for name in changes.keys() - set(Limits.__struct_fields__):
        raise BadInput(f"Unknown argument '{name}'. A setting goes in settings={{'{name}': …}}.")
    given = {name: value for name, value in changes.items() if value is not None}
    return msgspec.structs.replace(limits, **read_values(LimitSettings, given))


def with_base_urls(base_urls: Mapping[str, str], changes: PerRole) -> dict[str, str]:
    given = {role: check_base_url(url) for role, url in by_role(changes).items() if url.strip()}
    if given:
        refuse_if_shared("Choosing a server's address")
    return given if "default" in given else {**base_urls, **given}


def last_addresses(runs: Iterable[RunInfo]) -> dict[str, str]:
    """Where a set of runs was last sent. A change of address reaches only those not yet ended."""
    real = [run for run in runs if real_roles(run.spec.models)]
    over = (*ENDED, "budget")
    last = max(real, key=lambda run: (run.status not in over, run.created_at), default=None)
    return last.base_urls if last else {}


def _checked_key(
    api_key: ApiKey, spec: Spec, base_urls: Mapping[str, str], role: str
) -> str | None:
    key = key_for(api_key, spec, base_urls, role)
    if not key and address_of(base_urls, role) == OPENAI:
        if is_shared():
            raise BadInput("A real model needs a key of your own. Type it in the API key field.")
        raise BadInput(
            "An openai: model needs a key or a server. Set OPENAI_API_KEY (in the app, the API "
            "key field), or give the base URL of a local server, such as http://127.0.0.1:8080/v1."
            + _why_no_key(role)
        )
    return key


def _why_no_key(role: str) -> str:
    return f" {NOT_SENT.format(role.upper())}" if os.environ.get("OPENAI_API_KEY") else ""


def check_reachable(spec: Spec, base_urls: Mapping[str, str], api_key: ApiKey) -> None:
    """Refuse, before anything is stored, a new run that has nowhere to send its calls."""
    for role in real_roles(spec.models_at(math.inf)):
        _checked_key(api_key, spec, base_urls, role)


class _RoleModel:
    """A server's model, whose failures say why no key went, and hide a shared server's address."""

    remote = True

    def __init__(self, name: str, role: str, run: RunInfo, api_key: ApiKey) -> None:
        key = _checked_key(api_key, run.spec, run.base_urls, role)
        self._address, self._hint = (
            address_of(run.base_urls, role),
            "" if key else _why_no_key(role),
        )
        self._model = OpenAIModel(name, self._address, key, run.limits)

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        try:
            return self._model.complete(request, key, wait)
        except ModelFailure as error:
            said = str(error)
            if is_shared():
                place = urlsplit(self._address)
                host, path = re.escape(place.hostname or ""), re.escape(place.path)
                pattern = rf"(\w+://)?\b{host}\b(:\d+)?({path})?"
                said = re.sub(pattern, "the host’s server", said, flags=re.IGNORECASE)
                said = said[:1].upper() + said[1:]
            elif "needs an API key" in said:
                said += self._hint
            error.args = (said,)
            raise


def connect(name: str, role: str, run: RunInfo, task: Task[Any], api_key: ApiKey) -> Model:
    if is_real(name):
        return _RoleModel(name.partition(":")[2], role, run, api_key)
    return Person() if name == YOU else free_model(name, task, run.spec.seed)


class SharedModels:
    """The real models of a sweep's runs: one limit on calls in flight, and one pace for all."""

    def __init__(self, concurrency: int) -> None:
        self._places, self._making = threading.Semaphore(concurrency), threading.Lock()
        self._models: dict[tuple[str, ...], Model] = {}

    def connect(self, name: str, role: str, run: RunInfo, task: Task[Any], key: ApiKey) -> Model:
        if is_real(name):
            return self.real(name, role, run, key)
        return connect(name, role, run, task, key)

    def real(self, name: str, role: str, run: RunInfo, key: ApiKey) -> Model:
        # The models of the other roles can decide which key this one gets.
        known = name, role, str(run.base_urls), str(run.spec.models)
        with self._making:
            if known not in self._models:
                model = _RoleModel(name.partition(":")[2], role, run, key)
                self._models[known] = _InTurn(model, self._places)
            return self._models[known]


@dataclass
class _InTurn:
    model: Model
    places: threading.Semaphore
    remote = True

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        with self.places:
            return self.model.complete(request, key, wait)


def free_model(name: str, task: Task[Any], seed: int) -> Model:
    """Of the sandbox's work, only scoring needs a host: it takes all the cores."""
    return Scorer() if name == SANDBOX else simulated_model(name, task, seed)
