"""The app, in headless Chromium on the same machine."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from random import Random
from statistics import median, quantiles
from subprocess import DEVNULL, PIPE

from playwright import async_api
from playwright.sync_api import Page, sync_playwright

import searchlens
from benchmarks.result import Result
from benchmarks.searching import EIGHT_BLOCKS, LONG_ASTAR, fresh

WINDOW: async_api.ViewportSize = {"width": 1366, "height": 768}
PLAYER = """const { player } = document.querySelector(".sl-player");
const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"""
OPEN = f"""async (id) => {{ {PLAYER}
  const Source = player.opened.source.constructor;
  const began = performance.now();
  await player.open(new Source(id), {{ step: null, node: null, play: false }});
  await drawn();
  return (performance.now() - began) / 1000;
}}"""
JUMP = f"""async (step) => {{ {PLAYER}
  // Jumps in quick succession are drawn with few labels, which would flatter them.
  await new Promise((done) => setTimeout(done, 400));
  const began = performance.now();
  player.goTo(step, null);
  const text = (selector) => document.querySelector(selector).textContent.replaceAll(",", "");
  do await drawn();
  while (!(text(".sl-position").startsWith(`step ${{step}} `) && text(".sl-sentence")));
  return performance.now() - began;
}}"""
PLAY = f"""async (speed) => {{ {PLAYER}
  const {{ playback }} = player.opened;
  playback.seek(Math.max(playback.timeline.head - 5 * speed, 0));
  playback.setSpeed(speed);
  playback.play();
  const began = performance.now();
  let frames = 0;
  for (; playback.playing; frames++) await new Promise(requestAnimationFrame);
  return (1000 * frames) / (performance.now() - began);
}}"""


@contextmanager
def served(db: Path, *flags: str) -> Iterator[str]:
    words = [sys.executable, "-m", "searchlens", "--no-browser", "--port=0", f"--db={db}", *flags]
    with subprocess.Popen(words, stdout=PIPE, text=True) as app:
        try:
            assert app.stdout
            yield app.stdout.readline().split()[3]
        finally:
            app.send_signal(2)


@contextmanager
def tab() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport=WINDOW)


def with_nodes(nodes: int, db: Path) -> searchlens.Run:
    """A run that was stopped by its budget once it had that many."""
    steps = nodes
    run = searchlens.run("blocksworld", EIGHT_BLOCKS, max_steps=steps, db=db, **LONG_ASTAR)
    while (made := run.summary()["nodes"]) < nodes:
        run = searchlens.resume(run, max_steps=(steps := int(1.02 * steps * nodes / made)))
    return run


def long_runs(folder: Path) -> Iterator[Result]:
    db = fresh(folder)
    runs = [with_nodes(nodes, db).summary() for nodes in (500, 5000, 100_000)]
    with served(db) as url, tab() as page:
        opening, jumping, rates = [], [], []
        for run in runs:
            page.goto(f"{url}/explorer?run={run['id']}")
            page.wait_for_selector(".sl-position:has-text('of')")
            page.wait_for_timeout(2000)
            opening.append(median(page.evaluate(OPEN, run["id"]) for _ in range(3)))
            steps = Random(0).sample(range(run["steps"]), 40)
            jumping.append(quantiles([page.evaluate(JUMP, step) for step in steps], n=20)[-1])
            rates.append(page.evaluate(PLAY, 100))
    small, work = f"{runs[0]['nodes']:,} nodes", f"a run of {runs[2]['nodes']:,} nodes"
    yield Result(
        f"Open {work}",
        "1 s",
        f"{opening[2]:.2f} s",
        f"{small}: {opening[0]:.2f} s",
        opening[2] <= 1,
    )
    told, peer = (f"{jumping[which]:.0f} ms" for which in (2, 0))
    yield Result(
        "Jump to any of its steps (95%)", "50 ms", told, f"{small}: {peer}", jumping[2] <= 50
    )
    work = f"Play {runs[1]['nodes']:,} nodes at 100 steps a second: frames a second"
    yield Result(work, "30", f"{rates[1]:.0f}", f"{small}: {rates[0]:.0f}", rates[1] >= 30)


def live_steps(folder: Path) -> Iterator[Result]:
    db, rng, delays, trips = fresh(folder), Random(0), [], []
    with served(db) as url, tab() as page, searchlens.trace("live", db=db) as trace:
        node = trace.node("0")
        page.goto(f"{url}/explorer?run={trace.id}")
        page.wait_for_selector(".sl-position:has-text('of')")
        for step in range(1, 41):
            time.sleep(0.3 * rng.random())
            began, node = time.perf_counter(), trace.node(str(step), node)
            shown = f"document.querySelector('.sl-position').textContent.startsWith('step {step} ')"
            page.wait_for_function(shown)
            delays.append(1000 * (time.perf_counter() - began))
            began = time.perf_counter()
            page.wait_for_function(shown)
            trips.append(1000 * (time.perf_counter() - began))
    ours, peer = quantiles(delays, n=20)[-1], f"asking the browser: {median(trips):.0f} ms"
    work = "A step of another process appears (95%)"
    yield Result(work, "300 ms", f"{ours:.0f} ms", peer, ours <= 300)


@contextmanager
def bare_streamlit(folder: Path, script: str) -> Iterator[str]:
    (folder / "empty.py").write_text(script)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [sys.executable, "-m", "streamlit", "run", "empty.py", f"--server.port={port}"]
    words += [
        "--server.address=127.0.0.1",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
    ]
    with subprocess.Popen(words, stdout=PIPE, stderr=DEVNULL, text=True, cwd=folder) as app:
        try:
            yield next(line for line in app.stdout or [] if "URL:" in line).split()[-1]
        finally:
            app.kill()


def start_up(folder: Path) -> Iterator[Result]:
    def seconds(server: AbstractContextManager[str], link: str, wanted: str) -> float:
        page.goto("about:blank")
        began = time.perf_counter()
        with server as url:
            page.goto(url + link)
            page.wait_for_function("(wanted) => document.querySelector(wanted)", arg=wanted)
            return time.perf_counter() - began

    empty, ours, peers = "import streamlit\nstreamlit.text('ready')", [], []
    with tab() as page:
        for turn in range(5):
            app = served(folder / f"new-{turn}.db")
            ours.append(seconds(app, "/explorer", ".sl-canvas[aria-busy]"))
            peers.append(seconds(bare_streamlit(folder, empty), "", "[data-testid=stText]"))
    ratio = median(ours) / median(peers)
    work = "From the command to the first tree, new database"
    told, peer = f"{median(ours):.1f} s, {ratio:.2f}x", f"{median(peers):.1f} s"
    yield Result(work, "at most 1.5x", told, f"an empty Streamlit app: {peer}", ratio <= 1.5)
