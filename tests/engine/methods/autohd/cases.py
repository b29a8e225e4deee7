import searchlens
from engine.methods.autohd.source import as_reply

SMALL = {"pool": 2, "generations": 1, "offspring": 1, "validation": 3, "test": 3}
MISPLACED = "def heuristic(state, goal):\n    return sum(state[b] != u for b, u in goal.items())"


def returning(expression):
    return f"def heuristic(state, goal):\n    return {expression}"


def evolve(task="blocksworld", settings=None, **options):
    return searchlens.evolve(task, settings=SMALL | (settings or {}), **options)


def evolve_on(server, codes, task="blocksworld", settings=None, **options):
    """The server writes these heuristics, in turn."""
    replies = (as_reply(f"Number {n}.", code) for n, code in enumerate(codes, 1))
    server.answer = lambda prompt, body: next(replies)
    options = {"model": "openai:stand-in", "base_url": server.url, "concurrency": 1} | options
    return evolve(task, settings, **options)


def search(
    tmp_path, code, task="blocksworld", text=None, method="astar", model="exact", **settings
):
    (file := tmp_path / "mine.py").write_text(code, "utf-8")
    settings["heuristic"] = file
    return searchlens.run(task, text, method=f"autohd-{method}", model=model, settings=settings)


def heuristics_of(run, at=None):
    return searchlens.show(run, at)["heuristics"]
