"""A data set's experiment against a stand-in server: its memory, and the opening of its grid."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

import searchlens
from benchmarks.browsing import served, tab
from benchmarks.result import Result, in_turns
from tests.stand_in import StandIn

METHODS, SEEDS = ["io", "cot", "cot-sc"], 4


def _answer(prompt: str, body: Any) -> str:
    """Right, wrong or in another form, so that math-verify has work to do."""
    a, b = map(int, re.findall(r"\\frac\{1\}\{(\d+)\}", prompt))
    top = a + b + (time.monotonic_ns() % 3 == 0)
    answer = f"\\frac{{\\sqrt{{{top * top}}}}}{{{a * b}}}"
    return f"{'We look for a common denominator. ' * 8}\n\n" * 4 + f"Answer: ${answer}$"


def _evaluate(file: Path, problems: int, url: str) -> tuple[float, float, str]:
    """The peak of the command's processes together in MB, its seconds, and its sweep."""
    words = ["eval", str(file), "--method", *METHODS, f"--seeds={SEEDS}", f"--limit={problems}"]
    words += ["--model=openai:m", f"--base-url={url}", f"--db={file.with_suffix('.db')}", "--json"]
    began, peak = time.perf_counter(), 0
    with file.with_suffix(".out").open("w+") as output:
        command = psutil.Popen(
            [sys.executable, "-m", "searchlens", *words], stdout=output, stderr=subprocess.DEVNULL
        )
        while command.poll() is None:
            try:
                family = [command, *command.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.1)
        output.seek(0)
        told = json.load(output)
    assert told["complete"] and len(told["problems"]) == problems * len(METHODS) * SEEDS
    return peak / 1e6, time.perf_counter() - began, told["sweep"]


def data_set(folder: Path) -> Iterator[Result]:
    db, sums = folder / "sums.db", searchlens.generate("question", 500)
    records = (json.loads(text) | {"id": n} for n, text in enumerate(sums))
    (file := folder / "sums.jsonl").write_text("\n".join(map(json.dumps, records)))
    server = StandIn()
    server.answer = _answer
    (little, _, small), (much, seconds, large) = (_evaluate(file, n, server.url) for n in (5, 500))
    server.stop()
    work, told = "500 problems x 3 methods x 4 seeds", f"{much:.0f} MB, {seconds:.0f} s"
    yield Result(work, "1 GB", told, f"5 problems: {little:.0f} MB", much < 1000)
    with served(db) as url, tab() as page:

        def grid(sweep: str) -> None:
            page.goto(f"{url}/experiments?sweep={sweep}")
            page.wait_for_selector(".problems .answer")

        grid(small)
        ours, peer = in_turns(lambda: grid(large), lambda: grid(small))
    yield Result("Open their grid", "2 s", f"{ours:.2f} s", f"5 problems: {peer:.2f} s", ours <= 2)
