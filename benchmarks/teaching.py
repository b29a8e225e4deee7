"""A class on one shared server. Its browsers run on the server's own cores."""

import asyncio
import json
import shutil
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import quantiles
from typing import Any
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from playwright import async_api

import searchlens
from benchmarks.browsing import WINDOW, served
from benchmarks.result import Result
from benchmarks.searching import fresh

CLASS_SIZE = 30


async def _student(
    page: async_api.Page, url: str, rng: Random, ready: asyncio.Barrier
) -> list[float]:
    """Opens a lesson with the class, and acts every two to six seconds."""
    seconds = []

    async def timed(act: str, until: str) -> None:
        await asyncio.sleep(rng.uniform(2, 6))
        seconds.append(
            await page.evaluate(
                f"""async () => {{
                const all = (selector) => [...document.querySelectorAll(selector)];
                const press = (key) =>
                  document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key }}));
                const place = () => all(".sl-position")[0].textContent;
                const [began, before] = [performance.now(), place()];
                {act};
                while (!({until})) await new Promise((done) => setTimeout(done, 25));
                await new Promise(requestAnimationFrame);
                if (all(".sl-problem:not([hidden])").length) throw new Error("refused");
                return (performance.now() - began) / 1000;
                }}"""
            )
        )

    await page.goto(url, timeout=300_000)
    await page.wait_for_selector(".sl-choice", timeout=300_000)
    await ready.wait()
    await timed('all(".sl-choice")[0].click()', 'all(".sl-choice[aria-pressed=true]").length')
    await timed('press("PageDown")', "place() !== before")
    await timed('press("End")', 'all(".sl-concluding").length')
    for _ in range(3):
        notch = f'all("[role=radio][aria-checked=false]").at({rng.choice([0, -1])})'
        await timed(f"{notch}.click()", 'all(".sl-lesson")[0].ariaBusy === "false"')
    await timed('press("ArrowLeft")', "place() !== before")
    return seconds


async def _class(url: str, size: int) -> tuple[float, int]:
    errors: list[object] = []
    names, ready = [lesson["name"] for lesson in searchlens.list_lessons()], asyncio.Barrier(size)
    async with async_api.async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages = [await browser.new_page(viewport=WINDOW) for _ in range(size)]
        for page in pages:
            page.on("pageerror", lambda error: errors.append(error))
        links = (f"{url}/lessons?lesson={names[index % len(names)]}" for index in range(size))
        visits = [_student(page, next(links), Random(n), ready) for n, page in enumerate(pages)]
        results = await asyncio.gather(*visits, return_exceptions=True)
    return _tally([*results, *errors])


def _turn_dials(url: str, lesson: dict[str, Any], rng: Random) -> list[float]:
    """The requests of `_student`, with no browser. Its other actions send none."""
    client, seconds = build_opener(ProxyHandler({}), HTTPCookieProcessor()), []
    client.open(f"{url}/lessons").close()

    def ask(path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{url}/searchlens/{path}", data, {"Content-Type": "application/json"})
        with client.open(request) as response:
            return json.load(response)

    for dial in [None, *rng.choices(lesson["dial"]["values"], k=3)]:
        time.sleep(rng.uniform(2, 6))
        began = time.perf_counter()
        for run in ask(f"lessons/{lesson['name']}/open", {"dial": dial})["runs"][:2]:
            ask(f"runs/{run['id']}"), ask(f"runs/{run['id']}/steps")
        seconds.append(time.perf_counter() - began)
        ask(f"lessons/{lesson['name']}/frequency")
    return seconds


def _requests(url: str, size: int) -> tuple[float, int]:
    lessons = cycle(searchlens.list_lessons())
    with ThreadPoolExecutor(size) as pool:
        visits = [pool.submit(_turn_dials, url, next(lessons), Random(n)) for n in range(size)]
    return _tally([visit.exception() or visit.result() for visit in visits])


def _tally(results: Sequence[object]) -> tuple[float, int]:
    """Of each visitor's seconds or error: the 95th percentile, and the number of errors."""
    seconds = [each for result in results if isinstance(result, list) for each in result]
    errors = sum(not isinstance(result, list) for result in results)
    return quantiles(seconds, n=20, method="inclusive")[-1], errors


def _result(work: str, target: int, ours: tuple[float, int], alone: tuple[float, int]) -> Result:
    took, errors, peer = 1000 * ours[0], ours[1], f"one visitor: {1000 * alone[0]:,.0f} ms"
    told, met = f"{took:,.0f} ms, {errors} errors", took <= target and not errors
    return Result(work, f"{target:,} ms, no error", told, peer, met)


def classroom(folder: Path) -> Iterator[Result]:
    browsers = []
    for size in (CLASS_SIZE, 1):
        with served(fresh(folder), "--shared") as url:
            browsers.append(asyncio.run(_class(url, size)))
    yield _result(f"{CLASS_SIZE} browsers in twelve lessons: an action (95%)", 1000, *browsers)


def class_requests(folder: Path) -> Iterator[Result]:
    requests = []
    for size in (CLASS_SIZE, 1):
        with served(fresh(folder), "--shared") as url:
            requests.append([_requests(url, size) for _ in range(2)])
    first, again = zip(*requests, strict=True)
    yield _result("Their requests alone, cold: open a lesson, turn its dial (95%)", 300, *first)
    yield _result("The same requests, once the runs are recorded", 300, *again)
