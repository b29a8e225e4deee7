"""The engine and the database, with no browser."""

import shutil
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import searchlens
from benchmarks import peers
from benchmarks.result import Result, in_turns
from engine.record.spec import Limits
from engine.runner.execution import InMemory
from engine.runner.specs import load_task
from searchlens.branching import Edits, start_branch
from searchlens.location import close_databases, open_database
from searchlens.running.create import make_spec
from storage.runs import find_run
from tests.stand_in import StandIn, play_game24

EIGHT_BLOCKS = searchlens.generate("blocksworld", 1, 1, settings={"blocks": 8})[0]
# With a tenth of its heuristic, A* is far from the goal after 100,000 expansions.
LONG_ASTAR: dict[str, Any] = {"method": "astar", "model": "exact", "settings": {"weight": 0.1}}
_files = count()


def fresh(folder: Path) -> Path:
    searchlens.runs(db=(path := folder / f"{next(_files)}.db"))
    return path


def size_of(db: Path) -> int:
    close_databases()
    return db.stat().st_size


def recording(folder: Path) -> Iterator[Result]:
    steps, db, made = 300_000, fresh(folder), []
    spec = make_spec("blocksworld", EIGHT_BLOCKS, "astar", "exact", 0, LONG_ASTAR["settings"])

    def recorded() -> None:
        made.append(
            searchlens.run("blocksworld", EIGHT_BLOCKS, max_steps=steps, db=db, **LONG_ASTAR)
        )

    def unrecorded() -> None:
        deque(InMemory(spec, Limits(max_steps=steps)), maxlen=0)

    ours, peer = in_turns(recorded, unrecorded)
    work = f"Recorded A\\*, {made[0].summary()['expanded']:,} expansions"
    told = f"{ours:.1f} s, {ours / peer:.2f}x"
    yield Result(work, "at most 1.5x", told, f"unrecorded: {peer:.1f} s", ours <= 1.5 * peer)


def blind_search(folder: Path) -> Iterator[Result]:
    expansions, db = 20_000, fresh(folder)
    task = peers.pyperplan_task(EIGHT_BLOCKS, folder)
    own: dict[str, Any] = {"method": "bfs", "model": "exact", "max_steps": 2 * expansions, "db": db}
    ours, peer = in_turns(
        lambda: searchlens.run("blocksworld", EIGHT_BLOCKS, **own),
        lambda: peers.pyperplan_bfs(task, expansions),
    )
    assert searchlens.runs(db=db)[0].summary()["expanded"] == expansions
    told = f"{expansions / ours:,.0f}, {peer / ours:.2f}x"
    work = "Recorded BFS, 8 blocks: expansions a second"
    yield Result(work, "0.4x", told, f"pyperplan: {expansions / peer:,.0f}", peer >= 0.4 * ours)


def mcts(folder: Path) -> Iterator[Result]:
    iterations, depth, db = 2000, 10, fresh(folder)
    settings = {"iterations": iterations, "depth": depth}
    task = load_task(make_spec("blocksworld", EIGHT_BLOCKS, "mcts", "exact", 0, {}))
    own: dict[str, Any] = {"method": "mcts", "model": "exact", "settings": settings, "db": db}
    seconds = in_turns(
        lambda: searchlens.run("blocksworld", EIGHT_BLOCKS, **own),
        lambda: peers.treequest_mcts(task, iterations),
        lambda: peers.reasoners_mcts(task, iterations, depth),
    )
    assert f"{iterations:,} iterations" in searchlens.runs(db=db)[0].summary()["message"]
    ours, treequest, reasoners = (iterations / each for each in seconds)
    ratio, work = ours / max(treequest, reasoners), "Recorded MCTS: iterations a second"
    peer = f"TreeQuest: {treequest:,.0f}; LLM Reasoners: {reasoners:,.0f}"
    yield Result(work, "1.5x the faster", f"{ours:,.0f}, {ratio:.2f}x", peer, ratio >= 1.5)


def concurrency(folder: Path) -> Iterator[Result]:
    def answer(prompt: str, body: Any) -> Any:
        time.sleep(0.2)
        return play_game24(prompt)

    server, db = StandIn(), fresh(folder)
    own: dict[str, Any] = {
        "method": "tot-bfs",
        "model": "openai:m",
        "base_url": server.url,
        "db": db,
    }
    searchlens.run("game24", **own)
    server.answer = answer
    ours, peer = in_turns(
        lambda: searchlens.run("game24", **own),
        lambda: searchlens.run("game24", concurrency=1, **own),
        repeats=1,
    )
    server.stop()
    same = len({run.summary()["digest"] for run in searchlens.runs(db=db)}) == 1
    told = f"{ours:.1f} s, {peer / ours:.1f}x, {'same' if same else 'another'} digest"
    work = "`tot-bfs`, 200 ms for each call"
    yield Result(
        work, "8x, same digest", told, f"one at a time: {peer:.1f} s", same and peer >= 8 * ours
    )


def branching(folder: Path) -> Iterator[Result]:
    db, made = fresh(folder), []
    run = searchlens.run("blocksworld", EIGHT_BLOCKS, pause_at=12_000, db=db, **LONG_ASTAR)
    whole = size_of(db)
    ours, peer = in_turns(
        lambda: made.append(searchlens.branch(run, 10_000, values={5: 0}, pause_at=10_002)),
        lambda: searchlens.run("blocksworld", EIGHT_BLOCKS, pause_at=10_002, db=db, **LONG_ASTAR),
    )
    sizes = [size_of(db)]
    for _ in range(20):
        database = open_database(db)
        start_branch(database, find_run(database, run.id), 10_000, Edits(values={5: 0}))
    sizes.append(size_of(db))
    searchlens.resume(searchlens.runs(db=db)[-1], pause_at=10_002)
    made_kb, paused_kb = (sizes[1] - sizes[0]) / 20_000, (size_of(db) - sizes[1]) / 1000
    calls, work = made[0].summary()["new_calls"], "Branch A\\* at step 10,000"
    told, rival = f"{ours:.2f} s, {calls} calls", f"a new run to there: {peer:.2f} s"
    yield Result(f"{work}, step and pause", "1 s, no call", told, rival, ours <= 1 and not calls)
    told = f"{made_kb:.1f} KB when made, {paused_kb:,.0f} KB more once paused"
    rival = f"its parent: {whole / 1000:,.0f} KB"
    yield Result("What it copies", "10 KB", told, rival, made_kb + paused_kb < 10)


def stepping(folder: Path) -> Iterator[Result]:
    def stepper(at: int) -> Callable[[], object]:
        run = searchlens.run("blocksworld", EIGHT_BLOCKS, pause_at=at, db=db, **LONG_ASTAR)
        stops = count(at + 1)
        return lambda: searchlens.resume(run, pause_at=next(stops))

    db = fresh(folder)
    ours, peer = in_turns(stepper(20_000), stepper(100), repeats=21)
    told, rival = f"{1000 * ours:.0f} ms", f"at step 100: {1000 * peer:.0f} ms"
    yield Result("One step of a paused run, at step 20,000", "30 ms", told, rival, ours <= 0.03)


def scaling(folder: Path) -> Iterator[Result]:
    figures = []
    for steps in (10_000, 115_000):
        empty = size_of(db := fresh(folder))
        run = partial(
            searchlens.run, "blocksworld", EIGHT_BLOCKS, max_steps=steps, db=db, **LONG_ASTAR
        )
        [seconds] = in_turns(run)
        figures.append(
            (searchlens.runs(db=db)[0].summary()["nodes"], seconds, (size_of(db) - empty) // 3)
        )
    nodes, seconds, size = (large / small for small, large in zip(*figures, strict=True))
    told = f"{10 * seconds / nodes:.1f}x the time, {10 * size / nodes:.1f}x the bytes"
    peer = "{:,} nodes: {:.2f} s, {:,} bytes".format(*figures[0])
    yield Result(
        "Ten times the nodes", "at most 12x", told, peer, max(seconds, size) <= 1.2 * nodes
    )
    large, small = (size / nodes for nodes, _, size in reversed(figures))
    work, peer = f"Bytes a node, of {figures[1][0]:,}", f"{figures[0][0]:,} nodes: {small:.0f}"
    yield Result(work, "400", f"{large:.0f}", peer, large <= 400)


def prompts(folder: Path) -> Iterator[Result]:
    run = searchlens.run("game24", method="tot-bfs", db=(db := fresh(folder)))
    sent = [call["prompt"] for call in searchlens.show(run)["call_log"]]
    with open_database(db).reading() as connection:
        stored = connection.exec_driver_sql("SELECT text FROM passages").scalars().all()
    once = len(stored) == len(set(stored)) and sum(map(len, stored)) < sum(map(len, set(sent)))
    told, peer = (f"{sum(map(len, texts)) / 1000:.0f} KB" for texts in (stored, sent))
    yield Result(f"The text of {len(sent)} prompts", "stored once", told, f"as sent: {peer}", once)


def help_text(folder: Path) -> Iterator[Result]:
    def python(*words: str) -> None:
        subprocess.run([sys.executable, *words], check=True, capture_output=True)

    ours, peer = in_turns(
        lambda: python("-m", "searchlens", "--help"), lambda: python("-c", ""), repeats=9
    )
    yield Result(
        "`searchlens --help`", "0.3 s", f"{ours:.2f} s", f"Python alone: {peer:.2f} s", ours <= 0.3
    )


def deleting(folder: Path) -> Iterator[Result]:
    def measure(runs: int, at_once: bool) -> tuple[float, float]:
        """The seconds that it takes, and the share of the file that is left."""
        shutil.copy(filled[runs], db := folder / f"{next(_files)}.db")
        full, stored, began = size_of(db), searchlens.runs(db=db), time.perf_counter()
        for some in [stored] if at_once else stored:
            searchlens.delete(some)
        return time.perf_counter() - began, size_of(db) / full

    filled = {runs: fresh(folder) for runs in (200, 2000)}
    for runs, db in filled.items():
        for seed, text in enumerate(searchlens.generate("game24", runs)):
            searchlens.run("game24", text, method="react", seed=seed, db=db)
    close_databases()
    for how, at_once in (("at once", True), ("one by one", False)):
        (few, _), (many, left) = (measure(runs, at_once) for runs in filled)
        told = f"{many:.1f} s, {many / few:.1f}x; {left:.0%} of the file is left"
        peer = f"200 runs: {few:.2f} s"
        yield Result(f"Delete 2,000 runs {how}", "at most 12x", told, peer, many <= 12 * few)
