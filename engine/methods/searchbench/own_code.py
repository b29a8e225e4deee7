"""Recognises the code that the simulated model writes, which may run where nothing can confine it.

It goes by the code alone: a reply can be edited or imported, so its stated author proves nothing.
"""

import ast
import re
from functools import cache

from engine.methods.searchbench import assembly, simulated

DATA = re.compile(r"def initialize\(\):|[\w, ()]+ = initialize\(\)")
LITERALS = (ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set, ast.UnaryOp, ast.USub)
ASSIGNING = (ast.Assign, ast.Return, ast.Name, ast.Load, ast.Store)


def is_own_program(code: str) -> bool:
    """Plain data in `initialize`, and else only lines of our programs, or our slips in them."""
    try:
        module = ast.parse(code)
        for function in module.body:
            if isinstance(function, ast.FunctionDef) and function.name == "initialize":
                function.body = [line for line in function.body if not _is_data(line)]
        lines = [line.strip() for line in ast.unparse(module).splitlines()]
    except SyntaxError:
        # None of it can run.
        return True
    except (ValueError, RecursionError, MemoryError):
        return False
    slips, ours = _vocabulary()
    said = (_words(line) - slips for line in lines if not DATA.fullmatch(line))
    return all(any(words <= line for line in ours) for words in said)


def _is_data(statement: ast.stmt) -> bool:
    """It calls nothing, and reads no attribute."""
    return all(isinstance(node, LITERALS + ASSIGNING) for node in ast.walk(statement))


def _words(line: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d]\w*", line))


@cache
def _vocabulary() -> tuple[frozenset[str], set[frozenset[str]]]:
    """The words that a slip or a habit may bring to any line, and the words of each line."""
    changes = [*simulated.SLIPS, *(change for habit in simulated.HABITS for change in habit)]
    brought = " ".join(new for _, new in changes if not new.startswith("#"))
    sources = [
        *map(assembly.particulars, assembly.names()),
        *(simulated.UNINFORMED.format(order="", take=take) for take in simulated.ORDERS),
        assembly.LOOP,
        assembly.CALL,
        "import collections, copy, heapq\ndef a_star(): pass",
    ]
    lines = (line for source in sources for line in ast.unparse(ast.parse(source)).splitlines())
    return _words(f"{brought} any solve"), set(map(_words, lines))
