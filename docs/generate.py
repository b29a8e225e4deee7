"""Writes the reference pages that the code can supply: `python -m docs.generate`."""

import argparse
import inspect
import re
import textwrap
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import searchlens
from searchlens import kit
from searchlens.cli.arguments import build_parser

REFERENCE = Path(__file__).parent / "reference"
NOTICE = "<!-- Generated from the code by `python -m docs.generate`. Do not edit. -->"
# These are registered only when their extra is installed, and the pages must not depend on that.
OPTIONAL_TASKS = ("babyai", "alfworld")

Entry = dict[str, Any]
Blocks = Iterator[str]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def codes(names: Iterable[Any]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def escaped(text: str) -> str:
    """Plain text from the code, kept from being read as Markdown or HTML."""
    return re.sub(r"(`[^`]*`)|([*<])", lambda found: found[1] or f"\\{found[2]}", text)


def grouped(entries: Iterable[Entry], key: str) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry[key]].append(entry)
    return groups


def signature(name: str, function: Callable[..., Any]) -> str:
    """The call with its defaults. Type annotations would triple its length."""
    given = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    call = re.sub(r"<class '(\w+)'>", r"\1", f"{name}{inspect.Signature(given)}")
    return f"```python\n{textwrap.fill(call, 96, subsequent_indent='    ')}\n```"


def public_api() -> dict[str, Any]:
    """Each public function and class, and after a class its own methods."""
    found = {}
    for name in sorted(searchlens.__all__, key=lambda name: (name[0].isupper(), name)):
        found[name] = value = getattr(searchlens, name)
        members = vars(value).items() if inspect.isclass(value) else ()
        found |= {
            f"{name}.{key}": member
            for key, member in members
            if inspect.isfunction(member) and not key.startswith("_")
        }
    return found


def python_page() -> Blocks:
    yield "# Python API"
    yield inspect.cleandoc(searchlens.__doc__).partition("\n\n")[2]
    yield "Results have [the fields of the JSON output](json.md), with real infinities and NaNs."
    for name, value in public_api().items():
        yield f"{'###' if '.' in name else '##'} `{name}`"
        if not inspect.isclass(value):
            yield signature(name, value)
        yield escaped(inspect.cleandoc(value.__doc__ or ""))


def kit_page() -> Blocks:
    yield "# The plug-in kit: `searchlens.kit`"
    yield "[Write a plug-in](../how-to/plug-ins.md) has examples."
    for paragraph in inspect.cleandoc(kit.__doc__).split("\n\n"):
        name, _, description = paragraph.partition("\n")
        if name not in kit.__all__:
            yield paragraph
            continue
        yield f"### `{name}`"
        if inspect.isfunction(value := getattr(kit, name)):
            is_step = "Generator" in str(inspect.signature(value).return_annotation)
            yield signature(f"yield from {name}" if is_step else name, value)
        yield textwrap.dedent(description)


def settings_table(settings: Iterable[Entry]) -> str:
    def row(setting: Entry) -> list[str]:
        default = "" if setting["default"] in (None, "") else f"`{setting['default']}`"
        choices = f" One of {codes(setting['choices'])}." if setting["choices"] else ""
        return [f"`{setting['name']}`", default, escaped(setting["description"]) + choices]

    return table(["Setting", "Default", "Meaning"], map(row, settings))


def tasks() -> list[Entry]:
    return [task for task in searchlens.list_tasks() if task["name"] not in OPTIONAL_TASKS]


def tasks_page() -> Blocks:
    yield "# Tasks"
    yield (
        "A task is a kind of problem. `searchlens list tasks --json` gives an example of each, and "
        "[Task inputs](inputs.md) has the formats and limits. Change a setting with "
        f"`--set KEY=VALUE`. The tasks {codes(OPTIONAL_TASKS)} "
        "[need an extra](environments.md#babyai-and-alfworld)."
    )
    for family, members in grouped(tasks(), "family").items():
        yield f"## {family}"
        for task in members:
            yield f"### `{task['name']}`: {escaped(task['title'])}"
            yield escaped(task["summary"])
            if task["settings"]:
                yield settings_table(task["settings"])
            if task["generator_settings"]:
                yield "To generate problems:"
                yield settings_table(task["generator_settings"])


def runs_on(method: Entry) -> str:
    can, cannot = (
        [name for name in method[key] if name not in OPTIONAL_TASKS] for key in ("tasks", "cannot")
    )
    if not cannot:
        return "every task"
    return f"every task except {codes(cannot)}" if len(cannot) < len(can) else codes(can)


def methods_page() -> Blocks:
    methods = searchlens.list_methods()
    # A setting that several methods have with the same meaning is explained once.
    uses = grouped((s | {"key": meaning(s)} for m in methods for s in m["settings"]), "key")
    commonest_first = sorted(uses.values(), key=len, reverse=True)
    shared = {
        name: versions[0]
        for name, versions in grouped((u[0] for u in commonest_first if len(u) > 4), "name").items()
    }
    universal = [
        name for name, setting in shared.items() if uses[setting["key"]][len(methods) - 1 :]
    ]
    yield "# Methods"
    yield (
        "A method is a search algorithm with its [parts](parts.md). The prompts are our own, and "
        "the app's Catalogue shows each method's pseudocode. [How methods behave]"
        "(search-rules.md) has the rules that they share."
    )
    yield "## Shared settings"
    yield "Every method has these. Change one with `--set KEY=VALUE`."
    yield settings_table(shared[name] for name in universal)
    yield "Many have these, with the defaults that each method lists below."
    yield settings_table(s | {"default": None} for n, s in shared.items() if n not in universal)
    for family, members in grouped(methods, "family").items():
        yield f"## {escaped(family)}"
        for method in members:
            settings = [each for each in method["settings"] if each["name"] not in universal]
            common = [s for s in settings if shared.get(s["name"], {}).get("key") == meaning(s)]
            defaults = (
                s["name"] if s["default"] is None else f"{s['name']}={s['default']}" for s in common
            )
            facts = {
                "Source": escaped(method["citation"]),
                "Differences from the source": escaped(method["differs"]),
                "Runs on": runs_on(method),
                "Shared settings": codes(defaults),
            }
            yield f"### `{method['name']}`: {escaped(method['title'])}"
            yield escaped(method["summary"])
            yield "\n".join(f"- **{label}:** {text}" for label, text in facts.items() if text)
            if own := [each for each in settings if each not in common]:
                yield settings_table(own)


def meaning(setting: Entry) -> str:
    return f"{setting['name']} {setting['description']} {setting['choices']}"


def parts_page() -> Blocks:
    yield "# Parts"
    yield (
        "A policy proposes moves, a transition says what a move leads to, and an evaluator scores "
        "nodes. Each is a setting: see [Swap parts and edit prompts](../how-to/recipes.md)."
    )
    for role, parts in grouped(searchlens.list_parts(), "role").items():
        yield f"## `{role}`"
        yield table(["Name", "What it does"], ([f"`{p['name']}`", p["summary"]] for p in parts))


def glossary_page() -> Blocks:
    terms = tomllib.loads((Path(searchlens.__file__).parent / "glossary.toml").read_text("utf-8"))
    yield "# Glossary"
    rows = ([escaped(term), escaped(terms[term]["means"])] for term in sorted(terms, key=str.lower))
    yield table(["Term", "Meaning"], rows)


def arguments_of(parser: argparse.ArgumentParser) -> list[tuple[str, str]]:
    def spelled(action: argparse.Action) -> str:
        choices = "|".join(map(str, action.choices or ()))
        value = "" if action.nargs == 0 else action.metavar or choices or action.dest.upper()
        return f"`{' '.join([', '.join(action.option_strings), str(value)]).strip()}`"

    skipped = (argparse._HelpAction, argparse._SubParsersAction)
    return [
        (spelled(action), escaped(action.help or ""))
        for action in parser._actions
        if not isinstance(action, skipped) and action.help != argparse.SUPPRESS
    ]


def commands_page() -> Blocks:
    parser = build_parser()
    groups = parser.command_groups
    arguments = {name: arguments_of(x) for group in groups.values() for name, x in group.items()}
    shared = [row for row in arguments["run"] if all(row in rows for rows in arguments.values())]
    yield "# Commands"
    yield "[JSON output](json.md) has what they print, and their exit statuses."
    yield "## `searchlens`"
    yield "With no command, it opens the app."
    yield table(["Argument", "Meaning"], (r for r in arguments_of(parser) if r not in shared))
    yield "Every command takes these:"
    yield table(["Argument", "Meaning"], shared)
    for heading, group in groups.items():
        yield f"## {heading}"
        for name, command in group.items():
            yield f"### `searchlens {name}`"
            description = escaped(command.description or "")
            yield f"{description[:1].upper()}{description[1:].rstrip('.')}."
            if own := [row for row in arguments[name] if row not in shared]:
                yield table(["Argument", "Meaning"], own)


PAGES = {
    "commands.md": commands_page,
    "glossary.md": glossary_page,
    "kit.md": kit_page,
    "methods.md": methods_page,
    "parts.md": parts_page,
    "python.md": python_page,
    "tasks.md": tasks_page,
}


def text_of(name: str) -> str:
    return "\n\n".join([NOTICE, *filter(None, PAGES[name]())]) + "\n"


if __name__ == "__main__":
    for name in PAGES:
        (REFERENCE / name).write_text(text_of(name), "utf-8", newline="\n")
