"""Takes the manual's pictures again. It needs the dev extra, and Chromium on PATH."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import searchlens
from tests.stand_in import StandIn

IMAGES = Path(__file__).parent / "images"
BEAM = """
import openai

def ask(prompt):
    messages = [{"role": "user", "content": prompt}]
    reply = openai.chat.completions.create(model="a simulated model", messages=messages)
    return reply.choices[0].message.content

def worth(state):
    verdict = ask(f"Can these make 24? Say sure, likely or impossible.\\nNow: {state}")
    return ["impossible", "likely", "sure"].index(verdict)

beam = ["1 2 3 4"]
for _ in range(3):
    replies = [ask(f"List the ways to combine two numbers.\\nNow: {state}") for state in beam]
    states = [line.split("left: ")[1][:-1] for reply in replies for line in reply.splitlines()]
    beam = sorted(dict.fromkeys(states), key=worth)[-2:]
    print("Kept:", " | ".join(beam))
"""


def take(page: Page, name: str, once: str) -> None:
    page.wait_for_selector(once, timeout=90_000)
    page.wait_for_selector("[data-test-script-state=running]", state="detached")
    page.mouse.move(700, 5)
    page.wait_for_timeout(2500)
    page.screenshot(path=IMAGES / f"{name}.png")


def take_all(page: Page, url: str, folder: Path) -> None:
    db = folder / "runs.db"
    run = searchlens.run("game24", method="tot-bfs", name="Our method", db=db)
    page.goto(f"{url}/explorer?run={run.id}&step=6")
    take(page, "explorer", ".sl-flag")
    searchlens.branch(run, 0, settings={"width": 1}, name="A narrow beam")
    run.bookmark(3, "Five of the candidates survive the first cut.", node=1)
    run.bookmark(run.summary()["steps"], "The judge accepts the answer.")
    page.goto(searchlens.export(run, folder / "demo.html", anonymous=True).as_uri())
    take(page, "replay", ".sl-caption")
    for demo, name, once in [
        ("failure", "debugger", ".outcome"),
        ("heuristics", "heuristics", ".pedigree"),
        ("searchbench", "searchbench", "[data-pick]"),
        ("beliefs", "beliefs", ".sl-position:has-text('step 9 ')"),
    ]:
        page.goto(f"{url}/?demo={demo}")
        page.wait_for_url(f"**/{name}?*", timeout=90_000)
        take(page, name, once)
    searchlens.sweep(IMAGES.parent.parent / "examples" / "sweep.toml", db=db)
    page.goto(f"{url}/experiments")
    page.locator(".grid button").last.click()
    take(page, "experiments", ".listed")
    sums = map(json.loads, searchlens.generate("question", 20, 1))
    searchlens.evaluate(sums, ["cot", "cot-sc", "best-of-n"], seeds=3, name="Sums", db=db)
    page.goto(f"{url}/experiments")
    take(page, "problems", ".problems .answer")
    (program := folder / "beam.py").write_text(BEAM)
    command, server = ["env", "OPENAI_API_KEY=none", sys.executable, program], StandIn()
    run = searchlens.record(command, base_url=server.url, expect="24", name="My search", db=db)
    page.goto(f"{url}/explorer?run={run.id}")
    page.get_by_role("tab", name="Timeline").click()
    take(page, "recording", ".sl-inferred")
    page.goto(f"{url}/lessons?lesson=overestimate&present")
    page.wait_for_selector(".sl-choice")
    page.keyboard.press("PageDown")
    take(page, "lesson", ".sl-stop")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        words = ["-m", "searchlens", "--no-browser", "--port=0", f"--db={folder}/runs.db"]
        with subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True) as app:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                take_all(page, app.stdout.readline().split()[3], Path(folder))
            finally:
                app.terminate()


if __name__ == "__main__":
    main()
