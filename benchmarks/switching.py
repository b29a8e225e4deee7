"""Real clicks in the app: from page to page, into dialogs, and on a long list of runs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Locator, Page

import searchlens
from benchmarks.browsing import bare_streamlit, served, tab
from benchmarks.result import Result
from benchmarks.searching import fresh
from searchlens.location import close_databases

ROUNDS, MANY_RUNS, FEW_RUNS = 5, 20_000, 20
TREE = ".sl-body:not([hidden]) .sl-position:not(:empty)"
# Each page's menu, and something that it draws late.
PAGES = {
    "Home": ("", ".pick-card"),
    "Lessons": ("", ".pick-card"),
    "Runs": ("", ".runs tbody tr"),
    "Experiments": ("", ".st-key-experiments"),
    "Catalogue": ("Methods", "[data-testid=stMain] button"),
    "Workbench": ("Methods", ".st-key-parts input"),
    "Heuristics": ("Papers", ".st-key-heuristics"),
    "Beliefs": ("Papers", f".sl-believing {TREE}"),
    "SearchBench": ("Papers", ".st-key-searchbench"),
    "Explorer": ("", f".sl-player:not(.sl-believing) {TREE}"),
}
VIEWS = {
    "Diagnose": f".sl-debugging {TREE}",
    "Rollouts": ".st-key-debugger",
    "Costs": ".st-key-debugger",
    "Compare": ".st-key-debugger",
    "Set up": f".sl-player:not(.sl-debugging) {TREE}",
}
DIALOGS = {"Branch": "[role=dialog] button[kind=primary]", "Export": "[role=dialog] [kind=primary]"}
TWO_PAGES = """import streamlit as st
def one(): st.text("ready")
def two(): st.text("ready")
st.navigation([st.Page(one, title="One"), st.Page(two, title="Two")], position="top").run()
"""
WATCH = """(wanted) => {
  const app = document.querySelector("[data-testid=stApp]");
  const waiting = "[data-stale=true], [data-testid=stSkeleton], [data-testid=stSpinner]";
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  let hasRun = false;
  const observer = new MutationObserver(() => (hasRun = true));
  observer.observe(app, { attributeFilter: ["data-test-script-state"] });
  const isShown = () =>
    hasRun &&
    app.dataset.testScriptState === "notRunning" &&
    document.querySelector(wanted) &&
    !document.querySelector(waiting);
  window.took = new Promise((done, fail) => {
    const clicked = async ({ timeStamp }) => {
      setTimeout(() => fail(new Error(`No ${wanted} was drawn.`)), 60_000);
      while (!isShown()) await drawn();
      await drawn();
      observer.disconnect();
      if (document.querySelector(".banner-crash")) fail(new Error("The page failed."));
      done(performance.now() - timeStamp);
    };
    addEventListener("pointerup", clicked, { capture: true, once: true });
  });
}"""


def _click(page: Page, target: Locator, wanted: str) -> float:
    """Milliseconds until the script has ended, nothing is left to load, and `wanted` is drawn."""
    page.wait_for_timeout(500)
    page.evaluate(WATCH, wanted)
    target.click()
    return float(page.evaluate("window.took"))


def _go_to(page: Page, title: str) -> float:
    menu, wanted = PAGES[title]
    if menu:
        page.get_by_test_id("stTopNavSection").filter(has_text=menu, visible=True).click()
    link = page.locator("[data-testid^=stTopNav][data-testid$=Link]")
    return _click(page, link.filter(has_text=title, visible=True), wanted)


def _tour(page: Page) -> dict[str, float]:
    took = {title: _go_to(page, title) for title in PAGES}
    for view, wanted in VIEWS.items():
        button = page.locator(".st-key-explorer-views button", has_text=view)
        took[view] = _click(page, button, wanted)
    for dialog, wanted in DIALOGS.items():
        button = page.locator(".sl-player").get_by_role("button", name=dialog).first
        took[dialog] = _click(page, button, wanted)
        page.keyboard.press("Escape")
        page.wait_for_selector("[role=dialog]", state="detached")
    return took


def _with_a_failed_run(db: Path) -> str:
    """A run with something to diagnose, and a branch to compare it with."""
    for seed in range(100):
        run = searchlens.run("game24", method="tot-bfs", model="sim:0.5", seed=seed, db=db)
        if run.summary()["status"] == "failed":
            break
    return searchlens.branch(run, at=1).id


def switching(folder: Path) -> Iterator[Result]:
    link = f"explorer?run={_with_a_failed_run(db := fresh(folder))}"
    with tab() as page:
        with served(db) as url:
            page.goto(f"{url}/{link}")
            page.wait_for_selector(TREE)
            first, *later = (_tour(page) for _ in range(1 + ROUNDS))
        with bare_streamlit(folder, TWO_PAGES) as url:
            page.goto(url)
            links = page.get_by_test_id("stTopNavLink").filter(visible=True)
            bare = [_click(page, links.nth(n % 2), "[data-testid=stText]") for n in range(1, 21)]
    peer = f"two empty Streamlit pages: {quantiles(bare, n=20, method='inclusive')[-1]:.0f} ms"
    for work, tours in (
        ("A page switch, or opening a dialog (95%)", later),
        ("The same, on the first visit since the server started", [first]),
    ):
        times = [took for tour in tours for took in tour.values()]
        ours = quantiles(times, n=20, method="inclusive")[-1]
        slowest = max(first, key=lambda name: median(tour[name] for tour in tours))
        told = f"{ours:.0f} ms; median {median(times):.0f} ms; slowest: {slowest}"
        yield Result(work, "500 ms", told, peer, ours <= 500)


def _with_runs(db: Path, number: int) -> None:
    """A few are recorded, and their rows copied: a list reads no steps. None is in a group."""
    for seed in range(FEW_RUNS):
        task, method = [("game24", "tot-bfs"), ("blocksworld", "astar")][seed % 2]
        searchlens.run(task, method=method, seed=seed, db=db)
    close_databases()
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("CREATE TEMP TABLE copies AS SELECT * FROM runs")
        for _ in range(number // FEW_RUNS - 1):
            earlier = "strftime('%Y-%m-%dT%H:%M:%f+00:00', created_at, '-1 minute')"
            new_id = "printf('%08x', rowid + (SELECT count(*) FROM runs))"
            connection.execute(f"UPDATE copies SET id = {new_id}, created_at = {earlier}")
            connection.execute("INSERT INTO runs SELECT * FROM copies")


def many_runs(folder: Path) -> Iterator[Result]:
    def measure(page: Page, number: int) -> tuple[float, float, dict[str, float]]:
        _with_runs(db := fresh(folder), number)
        with served(db) as url:
            page.goto(f"{url}/explorer")
            page.wait_for_selector(TREE)
            tours = [{title: _go_to(page, title) for title in PAGES} for _ in range(3)]
            others = {title: median(tour[title] for tour in tours) for title in PAGES}
            _go_to(page, "Runs")
            heading = page.locator(".runs th button", has_text="Steps")
            sorting = median(_click(page, heading, PAGES["Runs"][1]) for _ in range(3))
        return others.pop("Runs") / 1000, sorting / 1000, others

    with tab() as page:
        many, few = measure(page, MANY_RUNS), measure(page, FEW_RUNS)
    slowest = max(many[2], key=many[2].__getitem__)
    for work, ours, peer in (
        (f"Open the Runs page, with {MANY_RUNS:,} runs", many[0], few[0]),
        ("Sort them", many[1], few[1]),
        (f"The slowest other page: {slowest}", many[2][slowest] / 1000, few[2][slowest] / 1000),
    ):
        yield Result(work, "1 s", f"{ours:.2f} s", f"{FEW_RUNS} runs: {peer:.2f} s", ours <= 1)
