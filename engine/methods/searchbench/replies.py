"""Takes a program out of a reply, and puts a new `initialize` into one. Nothing is run here."""

import ast
import re
import textwrap

from engine.roles.code_replies import (
    CODE_START,
    FENCED,
    MAX_CODE_CHARACTERS,
    parsed,
    without_closing_words,
)
from engine.text import tidy

LEFT_OUT = re.compile(
    r"(?im)^[ \t]*\.\.\.[ \t]*(?:#.*)?$|[\[,][ \t]*\.\.\.[ \t]*\](?![ \t]*[:=)\]])"
    r"|^[ \t]*raise NotImplementedError|#[ \t]*(?:todo:? )?(?:your code|implement|fill in)"
    r"|^[ \t]*def .*:\n(?:[ \t]*#.*\n)*[ \t]*pass\b"
)
STATEMENT = re.compile(r"(?m)^(?:[\w, ]+ = |print\()")


def code_in(text: str) -> str:
    """Models split a program into blocks, and may write a function again further down."""
    blocks = [textwrap.dedent(block) for block in FENCED.findall(text)]
    blocks = [block for block in blocks if CODE_START.search(block) or STATEMENT.search(block)]
    if not blocks and (start := CODE_START.search(text)):
        blocks = [without_closing_words(textwrap.dedent(text[start.start() :]))]
    kept: list[str] = []
    for block in blocks:
        again = _functions(block)
        kept = [old for old in kept if not _functions(old) or not _functions(old) <= again]
        kept.append(block.rstrip())
    return tidy("\n\n\n".join(kept))[:MAX_CODE_CHARACTERS]


def _functions(code: str) -> set[str]:
    return set(re.findall(r"(?m)^def (\w+)", code))


def lacks(code: str, *functions: str) -> str | None:
    """The first of these that the code does not define."""
    return next((name for name in functions if name not in _functions(code)), None)


def is_cut_off(text: str) -> bool:
    """Whether a reply that ran into the token limit was still in its code."""
    return text.count("```") % 2 == 1 or "```" not in text


def has_placeholder(code: str) -> int | None:
    found = LEFT_OUT.search(code)
    return code.count("\n", 0, found.end()) + 1 if found else None


def with_initialize(program: str, new: str) -> str:
    """`initialize` is taken from `new`, with what precedes it. `a_star` stays as it was tested."""
    lines = program.split("\n")
    if (module := parsed(new)) and (last := _initializers(new)[-1:]):
        above = (s for s in module.body if s.lineno <= last[0].lineno and not _searches(s))
        parts = (ast.get_source_segment(new, s) or "" for s in above)
        new = "\n".join(part for part in parts if part not in lines or part.startswith("def "))
    for old in _initializers(program)[-1:]:
        lines[old.lineno - 1 : old.end_lineno] = [new]
    return "\n".join(lines)


def _initializers(code: str) -> list[ast.FunctionDef]:
    body = module.body if (module := parsed(code)) else []
    return [s for s in body if isinstance(s, ast.FunctionDef) and s.name == "initialize"]


def _searches(statement: ast.stmt) -> bool:
    names = (getattr(node, "name", getattr(node, "id", "")) for node in ast.walk(statement))
    return "a_star" in names
