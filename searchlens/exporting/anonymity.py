"""For blind review: takes out of an export what could say who made it."""

import getpass
import re
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import msgspec

from engine.record.spec import ChangeModels, ChangeSettings
from engine.tasks import all_tasks
from storage.database import Database
from storage.history import read_calls
from storage.runs import RunInfo

REMOVED = "[removed]"
# Addresses, e-mail, and paths under a home folder.
TRACES = (
    r"\b[a-z][a-z0-9+]{1,9}://[^\s\"'<>)]+",
    r"\b[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+",
    r"(?:\b[a-z]:)?[/\\](?:home|users|root)[/\\][^\s\"'<>]*",
)
FIELD = re.compile(r"[a-z_]+")
# Accounts and hosts of these names say nothing, and the words are common in a search's own text.
COMMON = {"root", "user", "admin", "test", "node", "home", "localhost", "127.0.0.1", "runner"}


def _own_names(runs: Sequence[RunInfo]) -> set[str]:
    names = {socket.gethostname()}
    names |= {urlsplit(url).hostname or "" for run in runs for url in run.base_urls.values()}
    with suppress(OSError, KeyError):
        names.add(getpass.getuser())
    with suppress(OSError, subprocess.SubprocessError):
        asked = ["git", "config", "user.name"]
        names.add(subprocess.run(asked, capture_output=True, text=True, timeout=5).stdout.strip())
    return {name for name in names if len(name) > 3 and name.casefold() not in COMMON}


def _without_owner(model: str) -> str:
    """Of `openai:our-lab/model` or of a checkpoint's path, the last part."""
    name = model.removeprefix("openai:")
    return (
        "a fine-tuned model"
        if name.startswith("ft:")
        else re.split(r"[/\\]", name.rstrip("/\\"))[-1]
    )


def _models(database: Database, run: RunInfo) -> set[str]:
    """All that had a part in it, however briefly. A traced program names its own in its calls."""
    changes = (edit.models for edit in run.spec.interventions if isinstance(edit, ChangeModels))
    return {
        *(name for models in (run.spec.models, *changes) for name in models.values()),
        *(heuristic.author for heuristic in run.spec.heuristics.values()),
        *(call.model for call in read_calls(database, run.id)),
    }


class Anonymiser:
    def __init__(self, database: Database, runs: Sequence[RunInfo]) -> None:
        self._aliases = {run.id: f"run-{number}" for number, run in enumerate(runs, 1)}
        models = {name.removeprefix("openai:") for run in runs for name in _models(database, run)}
        self._aliases |= {m: plain for m in models if (plain := _without_owner(m)) != m}
        words = sorted({*self._aliases, *_own_names(runs)}, key=len, reverse=True)
        named = [rf"(?<!\w){re.escape(word)}(?!\w)" for word in words]
        self._pattern = re.compile("|".join([*TRACES[:2], *named, *TRACES[2:]]), re.IGNORECASE)

    def run(self, run: RunInfo) -> RunInfo:
        """Without what its author typed about it, or a server said."""
        display, spec = run.display, run.spec
        hidden = {"method_title": display.method_title.replace(spec.recipe or "\0", "A variant", 1)}
        if display.origin:
            # Another program's run is named after its file, or by its author.
            hidden = {"origin": "another program", "method_title": "A search"}
            hidden |= {} if spec.task in all_tasks() else {"caption": "imported"}
        return msgspec.structs.replace(
            run,
            name=self._branch_name(run) if run.parent else "",
            notes="",
            created_at="",
            display=msgspec.structs.replace(display, **hidden),
            spec=msgspec.structs.replace(spec, recipe=""),
        )

    def _branch_name(self, run: RunInfo) -> str:
        edits = [
            e
            for e in run.spec.interventions
            if isinstance(e, ChangeSettings) and e.after == run.fork_step
        ]
        changed = [f"{name} = {value}" for edit in edits for name, value in edit.settings.items()]
        if any(
            isinstance(e, ChangeModels) and e.after == run.fork_step for e in run.spec.interventions
        ):
            changed.append("another model")
        return ", ".join(changed) or f"branch {self._aliases[run.id].removeprefix('run-')}"

    def scrub(self, value: Any) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        if isinstance(value, str):
            return self._pattern.sub(lambda found: self._aliases.get(found[0], REMOVED), value)
        if isinstance(value, dict):
            # The names of fields stay, even if the author's account is called `value`.
            keys = (
                key if FIELD.fullmatch(str(key)) and key not in self._aliases else self.scrub(key)
                for key in value
            )
            return dict(zip(keys, map(self.scrub, value.values()), strict=True))
        if isinstance(value, Iterator):
            return map(self.scrub, value)
        if isinstance(value, list | tuple):
            return [self.scrub(item) for item in value]
        return self.scrub(msgspec.to_builtins(value))
