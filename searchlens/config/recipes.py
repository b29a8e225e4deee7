"""Recipes: a method with some parts, settings or prompts changed, kept as TOML."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from engine.core.settings import fields_of, read_values
from engine.errors import BadInput, unknown
from engine.methods import find_method
from engine.methods.autohd.trials import EVOLUTION
from engine.roles.parts import swapped_evaluator
from engine.roles.templates import built_in, check_template, placeholders
from engine.tasks import find_task
from engine.text import clipped, read_file, storable, tidy

MAX_RECIPE_BYTES = 1_000_000
HEADER = "# A SearchLens recipe. Run it with: searchlens run TASK --method FILE.toml\n"


class Recipe(msgspec.Struct):
    based_on: str
    name: str = ""
    settings: dict[str, Any] = {}
    prompts: dict[str, str] = {}


def make_recipe(
    based_on: str, name: str, settings: Mapping[str, Any], prompts: Mapping[str, str]
) -> Recipe:
    """Checked, and holding only what differs from the method that it is based on."""
    method = find_method(recipe_of(find_method(based_on).name).based_on)
    usual = {field.name: field.default for field in fields_of(method.all_settings)}
    given = {key.strip().lower().replace("-", "_"): value for key, value in settings.items()}
    values = read_values(method.all_settings, given)
    if "evaluator" in values and method.evaluator:
        values["evaluator"] = swapped_evaluator(method.evaluator, values["evaluator"]).name
    texts = {key: tidy(text).strip() for key, text in prompts.items()}
    for key, text in texts.items():
        check_template(key, text)
    return Recipe(
        method.name,
        clipped(storable(name), 60),
        {key: value for key, value in values.items() if value != usual[key]},
        {key: text for key, text in texts.items() if text != built_in()[key]},
    )


def template_of(name: str, task: str | None = None) -> tuple[str, list[str]]:
    """Our text of a prompt, and the placeholders that a replacement can use."""
    return built_in(find_task(task).prompt_style if task else "")[name], placeholders(name)


def recipe_of(method: str | os.PathLike[str] | Recipe) -> Recipe:
    """A method's name, or the path of a recipe's file."""
    if isinstance(method, Recipe):
        return method
    if isinstance(method, str) and not method.strip().lower().endswith(".toml"):
        if method == EVOLUTION:
            raise BadInput("An evolution has many instances. Start it with `searchlens evolve`.")
        return Recipe(find_method(method).name)
    path = Path(os.fspath(method).strip())
    return read_recipe(read_file(path, MAX_RECIPE_BYTES), path.name)


def read_recipe(text: str, file_name: str) -> Recipe:
    try:
        fields = tomllib.loads(tidy(text))
        for key in fields:
            if key not in Recipe.__struct_fields__:
                raise unknown("key", key, Recipe.__struct_fields__)
        given = msgspec.convert(fields, Recipe)
        name = given.name or Path(file_name).stem
        return make_recipe(given.based_on, name, given.settings, given.prompts)
    except BadInput as error:
        raise BadInput(f"In {file_name}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{file_name} is not a recipe: {clipped(str(error), 150)}. It needs a line such as "
            'based_on = "lats", and may have [settings] and [prompts] tables.'
        ) from None


def write_recipe(recipe: Recipe) -> str:
    settings = {key: "auto" if value is None else value for key, value in recipe.settings.items()}
    fields = {"name": recipe.name, "based_on": recipe.based_on, "settings": settings}
    fields["prompts"] = recipe.prompts
    return HEADER + tomli_w.dumps({k: v for k, v in fields.items() if v}, multiline_strings=True)
