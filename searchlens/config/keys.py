"""Which address a role's calls go to, and which key goes with them. No key is ever stored."""

import math
import os
from collections.abc import Mapping
from urllib.parse import urlsplit

from engine.core.model import ROLES, by_role, is_real, model_of
from engine.models.openai.client import check_base_url
from engine.record.spec import Spec
from searchlens.config.sharing import is_shared

OPENAI = "https://api.openai.com/v1"


class Keyring:
    """The keys typed in the app, each for the address that was beside it."""

    def __init__(self) -> None:
        self._keys: dict[str, str] = {}

    def add(self, address: str, key: str) -> None:
        if key.strip():
            self._keys[address] = key.strip()

    def typed_for(self, address: str) -> str | None:
        return self._keys.get(address)

    def key_for(self, address: str, role: str = "default") -> str | None:
        """The app reaches any number of servers, so the environment's keys stay with its own."""
        if address in self._keys or is_shared():
            return self._keys.get(address)
        if address != default_address():
            return _azure_key(address)
        return _role_variable(role) or os.environ.get("OPENAI_API_KEY")


# One key, a key for each role named, or the app's.
ApiKey = str | Mapping[str, str] | Keyring | None


def default_address() -> str:
    return check_base_url(os.environ.get("OPENAI_BASE_URL") or OPENAI)


def address_of(base_urls: Mapping[str, str], role: str) -> str:
    own = None if is_shared() else base_urls.get(role) or base_urls.get("default")
    return check_base_url(own) if own else default_address()


def real_roles(models: Mapping[str, str]) -> list[str]:
    return [role for role in ROLES if is_real(model_of(models, role))]


def spelled_out(base_urls: Mapping[str, str], spec: Spec) -> dict[str, str]:
    """With today's default address, so that a later OPENAI_BASE_URL cannot move the run."""
    unplaced = set(real_roles(spec.models_at(math.inf))) - set(base_urls)
    return ({"default": default_address()} if unplaced and not is_shared() else {}) | {**base_urls}


def key_for(api_key: ApiKey, spec: Spec, base_urls: Mapping[str, str], role: str) -> str | None:
    """A key that names no role goes to one address: the only one, or else the default one."""
    address = address_of(base_urls, role)
    if isinstance(api_key, Keyring):
        return api_key.key_for(address, role)
    given = by_role(api_key)
    roles = [role, *base_urls, *real_roles(spec.models), *real_roles(spec.models_at(math.inf))]
    used = {address_of(base_urls, each) for each in roles}
    is_main = len(used) == 1 or address == address_of(base_urls, "default")
    general = given.get("default") if is_main else None
    if is_shared():
        return given.get(role) or general
    # Beside OPENAI_BASE_URL, OPENAI_API_KEY is that server's.
    is_its_server = address == default_address() if os.environ.get("OPENAI_BASE_URL") else is_main
    variable = os.environ.get("OPENAI_API_KEY") if is_its_server else None
    return given.get(role) or _role_variable(role) or general or _azure_key(address) or variable


def _azure_key(address: str) -> str | None:
    """It goes to the resource that AZURE_OPENAI_ENDPOINT names, and nowhere else."""
    own = os.environ.get("AZURE_OPENAI_ENDPOINT")
    is_its_server = own and urlsplit(check_base_url(own))[:2] == urlsplit(address)[:2]
    return os.environ.get("AZURE_OPENAI_API_KEY") if is_its_server else None


def _role_variable(role: str) -> str | None:
    return os.environ.get(f"OPENAI_API_KEY_{role.upper()}") if role in ROLES else None
