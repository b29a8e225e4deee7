"""What recording a program costs it, against the same calls made directly."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import quantiles

from benchmarks.result import Result

IN_FLIGHT, CALLS, REPLAYED = 64, 2_000, 10_000
SERVER = """
import asyncio, json
from aiohttp import web

async def answer(request):
    asked = await request.json()
    await asyncio.sleep(asked["seconds"])
    state = asked["messages"][0]["content"].split()[-1]
    is_judge = asked["messages"][0]["content"].startswith("Judge")
    steps = "\\n".join(f"step {n} from {state} (left: {state}x{n})" for n in range(4))
    return web.json_response({"choices": [{"message": {"content": "sure" if is_judge else steps}}]})

async def main():
    (app := web.Application()).router.add_post("/v1/chat/completions", answer)
    await (runner := web.AppRunner(app, access_log=None)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.Event().wait()

asyncio.run(main())
"""
# Each worker proposes, and judges the four proposals, with prompts of 1.5 KB.
PROGRAM = """
import asyncio, json, os, random, sys, time, aiohttp
calls, workers, seconds = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
url, added = os.environ["OPENAI_BASE_URL"] + "/chat/completions", []

async def work(client, number):
    draw = random.Random(number)
    await asyncio.sleep(seconds * number / workers)
    for call in range(number, calls, workers):
        turn = call // workers
        state = f"p{number}r{turn // 5}" + (f"x{turn % 5 - 1}" if turn % 5 else "")
        opening = "Judge this state. " if turn % 5 else "Propose the next steps. "
        prompt = opening * 70 + "\\nState: " + state
        delay = seconds * draw.uniform(0.5, 1.5)
        body = {"model": "m", "seconds": delay, "messages": [{"role": "user", "content": prompt}]}
        began = time.perf_counter()
        async with client.post(url, json=body) as response:
            assert (await response.json())["choices"]
        added.append(time.perf_counter() - began - delay)

async def main():
    async with aiohttp.ClientSession() as client:
        await asyncio.gather(*(work(client, number) for number in range(workers)))

asyncio.run(main())
open(sys.argv[4], "w").write(json.dumps(added))
"""
# Its own peak, without its program's.
MEASURED = """
import resource, sys
from searchlens.cli import main
assert not main(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(peak / (1e6 if sys.platform == "darwin" else 1e3))
"""
# A process's peak starts from that of its parent, so a small process starts the command.
STARTER = "import subprocess, sys; subprocess.check_call([sys.executable, *sys.argv[1:]])"


def _searchlens(*words: str) -> tuple[dict[str, str], float, float]:
    """Its JSON, its seconds and its megabytes."""
    began = time.perf_counter()
    command = [sys.executable, "-c", STARTER, "-c", MEASURED, words[0], "--json", *words[1:]]
    told, peak = subprocess.check_output(command, stderr=subprocess.DEVNULL).splitlines()
    return json.loads(told), time.perf_counter() - began, float(peak)


def proxy(folder: Path) -> Iterator[Result]:
    times = folder / "times.json"

    def program(calls: int, seconds: float) -> list[str]:
        return [sys.executable, "-c", PROGRAM, *map(str, [calls, IN_FLIGHT, seconds, times])]

    def directly(calls: int, seconds: float) -> float:
        began = time.perf_counter()
        subprocess.run(program(calls, seconds), env={"OPENAI_BASE_URL": url}, check=True)
        return time.perf_counter() - began

    def slowest() -> float:
        return 1000 * float(quantiles(json.loads(times.read_text()), n=20)[-1])

    with subprocess.Popen([sys.executable, "-c", SERVER], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
            for seconds in (1.0, 0.2):
                directly(CALLS, seconds)
                direct = slowest()
                _searchlens("record", "--base-url", url, "--", *program(CALLS, seconds))
                added = slowest() - direct
                work = f"Added to a recorded call of {seconds:g} s, 64 in flight (95%)"
                yield Result(work, "5 ms", f"{added:.1f} ms", f"direct: {direct:.1f} ms", added < 5)
            direct = directly(REPLAYED, 0)
            run, _, recording = _searchlens(
                "record", "--base-url", url, "--", *program(REPLAYED, 0)
            )
        finally:
            server.kill()
    _, seconds, verifying = _searchlens("verify", run["id"])
    peer = f"direct, to a server that takes no time: {direct:.1f} s"
    yield Result("Verify a program's 10,000 calls", "30 s", f"{seconds:.1f} s", peer, seconds < 30)
    _, seconds, branching = _searchlens("branch", run["id"], "--at", str(REPLAYED - 10))
    yield Result("Branch it near its end", "30 s", f"{seconds:.1f} s", peer, seconds < 30)
    peak, peer = (
        max(recording, verifying, branching),
        f"listing runs: {_searchlens('runs')[2]:.0f} MB",
    )
    yield Result(
        "Memory to record, verify or branch it", "300 MB", f"{peak:.0f} MB", peer, peak < 300
    )
