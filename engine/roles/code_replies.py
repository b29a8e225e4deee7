"""Finds Python code in a reply. None of it is run here."""

import ast
import re

MAX_CODE_CHARACTERS = 50_000
FENCED = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)
CODE_START = re.compile(r"^[ \t]*(?:def \w+ ?\(|import \w|from [\w.]+ import )", re.MULTILINE)


def parsed(code: str) -> ast.Module | None:
    try:
        return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def without_closing_words(text: str) -> str:
    prose = re.search(r"^(?:[A-Z][a-z]+,? [a-z`]|```)", text, re.MULTILINE)
    return text[: prose.start()] if prose else text
