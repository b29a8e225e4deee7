"""A heuristic's source text: ours, a person's, or the one in a model's reply. None is run here."""

import ast
import hashlib
import re
import textwrap
from functools import cache
from pathlib import Path

from engine.errors import BadInput
from engine.record.autohd import Heuristic
from engine.roles.code_replies import (
    CODE_START,
    FENCED,
    MAX_CODE_CHARACTERS,
    parsed,
    without_closing_words,
)
from engine.text import clipped, tidy

EXAMPLE = "example"
# In place of a prompt's name, for a heuristic that came from another program's log.
LOGGED = "logged"
# A field of such a heuristic's node.
LOGGED_TEST = "test accuracy, by the log"
# The tasks whose example follows a description in the AutoHD paper.
IN_THE_PAPER = ("blocksworld", "game24", "cube")


@cache
def our_source(folder: str, task: str) -> str:
    """The task's file in `examples` or `features`, or the one for all other tasks."""
    files = {path.stem: path for path in (Path(__file__).parent / folder).glob("*.py")}
    return files.get(task, files["other"]).read_text("utf-8").strip()


@cache
def example_for(task: str) -> Heuristic:
    code = our_source("examples", task)
    return Heuristic(EXAMPLE, _docstring(code), code)


def name_for(code: str, node: int | None = None) -> str:
    """The same in every run and database. The part before the dash is enough within one run."""
    digest = hashlib.sha256(code.encode()).hexdigest()[:8]
    return f"own-{digest}" if node is None else f"h{node}-{digest}"


def short_name(id: str) -> str:
    return id.partition("-")[0]


def from_person(text: str, origin: str = "The code") -> Heuristic:
    if len(text) > MAX_CODE_CHARACTERS:
        raise BadInput(f"{origin} is over {MAX_CODE_CHARACTERS:,} characters. Shorten it.")
    # Blank lines at the top stay, so that an error's line is the file's.
    blank_lines = re.split(r"[^\s\ufeff]", text, maxsplit=1)[0].count("\n")
    code = "\n" * blank_lines + textwrap.dedent(tidy(text))
    return Heuristic(name_for(code), _docstring(code), code)


def check_syntax(code: str, origin: str) -> None:
    try:
        ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        cause = getattr(error, "msg", "it is nested too deeply")
        raise BadInput(f"{origin}{line}, is not valid Python: {cause}. Correct it.") from None
    if not re.search(r"\b(?:calc_)?heuristic\b", code):
        raise BadInput(f"{origin} must define heuristic(state, goal), which returns a number.")


def _docstring(code: str) -> str:
    if not (module := parsed(code)):
        return ""
    ours = [s for s in module.body if isinstance(s, ast.FunctionDef) and s.name == "heuristic"]
    return clipped((ours and ast.get_docstring(ours[-1])) or ast.get_docstring(module) or "", 300)


def as_reply(description: str, code: str) -> str:
    return f"{description}\n\n```python\n{code}\n```"


def read_reply(text: str) -> tuple[str, str] | None:
    """The description and the code, which need not be fenced, or work. None if there is no code."""
    blocks = [textwrap.dedent(block) for block in FENCED.findall(text)]
    blocks = [block for block in blocks if CODE_START.search(block) or "heuristic =" in block]
    if not blocks and (start := CODE_START.search(text)):
        blocks = [without_closing_words(textwrap.dedent(text[start.start() :]))]
    if not blocks:
        return None
    # A model may quote the parent first, and may put helpers in a block of their own.
    main = next((block for block in reversed(blocks) if "def heuristic" in block), blocks[-1])
    helpers = [block for block in blocks if "def heuristic" not in block and block is not main]
    code = "\n\n".join(_without_demonstration(block).rstrip() for block in [*helpers, main])
    code = tidy(code)[:MAX_CODE_CHARACTERS]
    before = CODE_START.split(text.partition("```")[0], maxsplit=1)[0]
    words = re.sub(r"(?i)^\W*(?:description|idea)\W*", "", clipped(before, 300)).strip("{}*: ")
    return words or _docstring(code), code


def _without_demonstration(code: str) -> str:
    """Models like to end by trying their function out, which is no part of it."""
    body = module.body if (module := parsed(code)) else []
    used = {n.id for s in body if _defines(s) for n in ast.walk(s) if isinstance(n, ast.Name)}
    needed = [s for s in body if _defines(s) or _assigned(s) & (used - {"state", "goal"})]
    if not needed or needed[-1] is body[-1]:
        return code
    return "\n".join(code.split("\n")[: needed[-1].end_lineno])


def _defines(statement: ast.stmt) -> bool:
    aliases = isinstance(statement, ast.Assign) and "heuristic" in _assigned(statement)
    kinds = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
    return aliases or isinstance(statement, kinds)


def _assigned(statement: ast.stmt) -> set[str]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
