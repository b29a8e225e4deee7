"""The field's terms, each with what it means."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FILE = Path(__file__).parent.parent / "glossary.toml"


@cache
def glossary() -> list[dict[str, Any]]:
    terms = tomllib.loads(FILE.read_text("utf-8"))
    return [{"name": name, "also": []} | entry for name, entry in terms.items()]
