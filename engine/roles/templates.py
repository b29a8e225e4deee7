"""The prompt templates: ours, and the check of a user's replacement."""

from functools import cache
from pathlib import Path
from string import Template

from engine.errors import BadInput, unknown

MAX_TEMPLATE_CHARACTERS = 50_000
# Any template may use these.
SHARED_WORDS = ("rules", "situation", "now", "noun", "last")


@cache
def built_in(style: str = "") -> dict[str, str]:
    """A task's `prompt_style` names a folder of templates that take the place of the usual ones."""
    folder = Path(__file__).parent / "prompts"
    usual = sorted([*folder.glob("*.txt"), *folder.glob("*/*.txt")], key=lambda path: path.name)
    paths = [*usual, *sorted((folder / "styles" / style).glob("*.txt"))]
    return {path.stem: path.read_text("utf-8").strip() for path in paths}


def placeholders(name: str) -> list[str]:
    return list(dict.fromkeys([*Template(built_in()[name]).get_identifiers(), *SHARED_WORDS]))


def check_template(name: str, text: str) -> None:
    if name not in built_in():
        raise unknown("prompt", name, built_in())
    if not 0 < len(text.strip()) <= MAX_TEMPLATE_CHARACTERS:
        raise BadInput(f"The prompt '{name}' needs 1 to {MAX_TEMPLATE_CHARACTERS:,} characters.")
    for word in Template(text).get_identifiers():
        if word not in placeholders(name):
            known = ", ".join(f"${word}" for word in placeholders(name))
            raise BadInput(
                f"The prompt '{name}' has no ${word[:40]}. It can use {known}; write $$ for a $."
            )
