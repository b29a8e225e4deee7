"""Programs for Traffic's example, and runs in which a stand-in server writes them."""

import searchlens
from engine.methods.searchbench import assembly
from tests.support import scripted, task

GOOD = assembly.program(task("traffic"))
BEST_COST = 13


def fenced(code):
    return f"Here it is.\n\n```python\n{code}\n```\n\nIt should work."


def changed(*pairs):
    code = GOOD
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in code
        code = code.replace(old, new)
    return code


def replying(server, method, *replies, text=None, **settings):
    waiting = list(replies)
    return scripted(server, "traffic", text, method, lambda prompt: waiting.pop(0), **settings)


def verdict_of(run):
    return run.summary()["verdict"]


def tries_of(run):
    return searchlens.show(run)["tries"]
