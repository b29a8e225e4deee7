"""What a program is started with: its command, its servers' addresses and its keys."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.errors import BadInput, unknown
from engine.models.openai.client import check_base_url
from engine.text import clipped, storable
from searchlens.config.keys import OPENAI, ApiKey, Keyring
from searchlens.running.connection import PerRole
from searchlens.tracing.secrets import REMOVED
from searchlens.tracing.under_record import VARIABLE
from storage.programs import Launch

# In a command, for a program that takes its server as an argument.
PLACEHOLDER = "{base_url}"
KEPT_VARIABLES = ("PATH", "PYTHONPATH", "VIRTUAL_ENV", "NODE_PATH", "PYTHONHASHSEED")
# Clients refuse to start without a key, even if every reply is on record.
NO_KEY = "no-key-was-given-for-this-server"


class Server(NamedTuple):
    # Where the proxy stands in for it.
    path: str
    usual: str
    address_variables: tuple[str, ...]
    key_variable: str

    def in_environment(self) -> str:
        named = filter(None, map(os.environ.get, self.address_variables))
        return check_base_url(next(named, self.usual))


SERVERS = {
    "default": Server("v1", OPENAI, ("OPENAI_BASE_URL", "OPENAI_API_BASE"), "OPENAI_API_KEY"),
    "anthropic": Server(
        "anthropic",
        "https://api.anthropic.com",
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
        "ANTHROPIC_API_KEY",
    ),
}


def upstreams(base_url: PerRole, known: Mapping[str, str] | None = None) -> dict[str, str]:
    """One address serves both APIs, unless another is given for `anthropic`."""
    named = {"default": base_url} if isinstance(base_url, str) else dict(base_url or {})
    for name in named.keys() - SERVERS.keys():
        raise unknown("server of a recorded program", name, SERVERS)
    given = {name: check_base_url(url) for name, url in named.items() if url.strip()}
    if "default" in given:
        given.setdefault("anthropic", given["default"].removesuffix("/v1"))
    if not (known or given):
        _refuse_own_address()
    return dict(known or {name: s.in_environment() for name, s in SERVERS.items()}) | given


def _refuse_own_address() -> None:
    """Our address would replace the one in .env, and its key would go to another server."""
    settings = Path(".env").read_text(errors="replace") if Path(".env").is_file() else ""
    for server in SERVERS.values():
        found = re.search(rf"(?m)^(?:export +)?({'|'.join(server.address_variables)}) *=", settings)
        if found and not any(map(os.environ.get, server.address_variables)):
            raise BadInput(f"The file .env sets {found[1]}. Give that address with --base-url.")


def new_launch(command: Sequence[str], expect: str | None, check: str | None) -> Launch:
    if isinstance(command, str) or not command:
        raise BadInput(
            "Give the command after two dashes, as in `searchlens record -- python run.py`; in "
            "Python, as a list of its words."
        )
    words = [os.fspath(word) for word in command]
    if not (found := shutil.which(words[0])):
        raise BadInput(
            f"There is no program '{clipped(words[0], 60)}' to run. Name its interpreter first, as "
            "in `python run.py`, and put no quotes around the whole command."
        )
    if expect is not None and check is not None:
        raise BadInput("Give --expect or --check, not both.")
    if any(text is not None and not text.strip() for text in (expect, check)):
        raise BadInput("--expect or --check is empty. Give a text or a command, or leave it out.")
    if any(storable(text) != text for text in [*words, expect or "", check or ""]):
        raise BadInput("The command contains bytes that are not text. Put them in a file instead.")
    variables = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    homes = {
        server.key_variable: server.in_environment()
        for server in SERVERS.values()
        if os.environ.get(server.key_variable)
    }
    command = [str(Path(found).absolute()), *words[1:]]
    return Launch(command, str(Path.cwd()), variables, homes, expect, check)


def keys_for_rerun(launch: Launch, base_urls: Mapping[str, str], given: ApiKey) -> dict[str, str]:
    """By variable. Today's key goes only if it is for the server that the run uses."""
    keys = {}
    for name, server in SERVERS.items():
        address, home = base_urls[name], launch.key_homes.get(server.key_variable)
        own, beside = os.environ.get(server.key_variable), server.in_environment()
        if isinstance(given, Keyring):
            # The app was not started for this run, so its keys stay with their own servers.
            key = given.typed_for(address) or (own if beside == address else None)
            key = key or (given.typed_for(f"{address}/v1") if name == "anthropic" else None)
        else:
            key = given.get(name) if isinstance(given, Mapping) else given
            key = key if name == "default" or isinstance(given, Mapping) else None
            key = key or (own if beside in (address, home, server.usual) else None)
        if key or own or home:
            keys[server.key_variable] = key or NO_KEY
    return keys


def environment(launch: Launch, keys: Mapping[str, str], address: str = "") -> dict[str, str]:
    """With `address`, one whose calls go through the proxy there."""
    others = {name: value for name, value in os.environ.items() if name not in KEPT_VARIABLES}
    steady = {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", "PWD": launch.folder}
    variables = others | steady | launch.variables | dict(keys)
    if not address:
        return variables
    for server in SERVERS.values():
        variables |= dict.fromkeys(server.address_variables, f"{address}/{server.path}")
    direct = ",".join(filter(None, [others.get("no_proxy") or others.get("NO_PROXY"), "127.0.0.1"]))
    return variables | {VARIABLE: address, "NO_PROXY": direct, "no_proxy": direct}


def words_of(launch: Launch, variables: Mapping[str, str]) -> list[str]:
    key, address = variables.get("OPENAI_API_KEY", NO_KEY), variables["OPENAI_BASE_URL"]
    return [word.replace(PLACEHOLDER, address).replace(REMOVED, key) for word in launch.command]
