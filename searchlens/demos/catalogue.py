"""The demos: what each runs or replays, and the page that shows it."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.core.model import canonical_model
from engine.methods.autohd.trials import EVOLUTION
from searchlens.autohd.evolving import evolution_spec
from searchlens.demos.rollouts import restore_rollouts
from searchlens.location import open_database
from searchlens.running import planned
from searchlens.running.create import make_spec
from storage.database import Database
from storage.runs import RunInfo

HERE = Path(__file__).parent
SECTIONS = {
    "real": "Recordings of a real model",
    "frameworks": "Families of frameworks",
    "tools": "Beyond the tree",
}


@dataclass(frozen=True)
class Demo:
    name: str
    section: str
    title: str
    about: str
    task: str = ""
    method: str | None = None
    model: str = canonical_model("sim")
    input: str | None = None
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    page: str = "Explorer"
    diagnosed: bool = False

    @property
    def picture(self) -> Path:
        return HERE / "pictures" / f"{self.name}.svg"


DEMOS = {
    name: Demo(name, **fields)
    for name, fields in tomllib.loads((HERE / "demos.toml").read_text("utf-8")).items()
}


def run_of(database: Database, demo: Demo) -> RunInfo:
    """Recorded at the first click. It is the host's, so that all visitors share it."""
    database = open_database(database.path)
    if demo.method is None:
        run = planned.imported(database, HERE / "recordings" / f"{demo.name}.json")
        if (rollouts := HERE / "recordings" / f"{demo.name}.rollouts.json.gz").exists():
            restore_rollouts(database, run, rollouts)
        return run
    if demo.method == EVOLUTION:
        spec = evolution_spec(demo.task, None, demo.model, demo.seed, demo.settings)
    else:
        spec = make_spec(demo.task, demo.input, demo.method, demo.model, demo.seed, demo.settings)
    return planned.recorded(database, spec, "demo", {})
