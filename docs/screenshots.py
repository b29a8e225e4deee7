"""Takes the manual's pictures again. It needs the dev extra, and Chromium on PATH."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from playwright.sync_api import Page, sync_playwright

import searchlens
from docs.tour import film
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


RIGHT = [
    "The baker makes 4 trays of 12 buns, so 4 * 12 = 48 buns.",
    "In the morning she sells half of them: 48 / 2 = 24.",
    "That leaves 48 - 24 = 24 buns.",
    "In the afternoon she sells a third of the rest: 24 / 3 = 8.",
    "That leaves 24 - 8 = 16 buns.",
    "She gives 2 away, so 16 - 2 = 14 are left.",
]
WRONG = [
    "In the afternoon she sells a third of the buns: 48 / 3 = 16.",
    "That leaves 24 - 16 = 8 buns.",
    "She gives 2 away, so 8 - 2 = 6 are left.",
]
BUNS = {
    "input": "A baker makes 4 trays of 12 buns. She sells half in the morning, and a third of the "
    "rest in the afternoon. Then she gives 2 away. How many are left?",
    "steps": [*RIGHT[:3], *WRONG, "The answer is 6."],
    "target": 14,
}
chance = Random(3)


def finish_the_buns(prompt: str, body: object) -> str:
    """It misreads the question a fifth of the time, and never notices that."""
    given = sum(step in prompt for step in [*RIGHT, *WRONG])
    if WRONG[0] in prompt or (given < 4 and chance.random() < 0.2):
        return "\n\n".join([*[*RIGHT[:3], *WRONG][given:], "Answer: 6"])
    return "\n\n".join([*RIGHT[given:], "Answer: 14"])


def take(page: Page, name: str, once: str) -> None:
    page.wait_for_selector(once, timeout=90_000)
    page.wait_for_selector("[data-test-script-state=running]", state="detached")
    page.mouse.move(700, 5)
    page.wait_for_timeout(2500)
    page.screenshot(path=IMAGES / f"{name}.png")


def take_all(page: Page, url: str, folder: Path) -> None:
    db = folder / "runs.db"
    run = searchlens.run("game24", method="tot-bfs", name="Our method", db=db)
    searchlens.branch(run, 0, settings={"width": 1}, name="A narrow beam")
    run.bookmark(3, "Five of the candidates survive the first cut.", node=1)
    run.bookmark(run.summary()["steps"], "The grader accepts the answer.")
    page.goto(searchlens.export(run, folder / "demo.html", anonymous=True).as_uri())
    take(page, "replay", ".sl-caption")
    for demo, once in [
        ("failure", ".outcome"),
        ("heuristics", ".pedigree"),
        ("searchbench", "[data-pick]"),
        ("beliefs", ".sl-position:has-text('step 9 ')"),
    ]:
        page.goto(f"{url}/?demo={demo}")
        page.wait_for_url("**/*?*run=*", timeout=90_000)
        take(page, demo, once)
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
    (chains := folder / "buns.jsonl").write_text(json.dumps(BUNS))
    [run] = searchlens.import_file(chains, db=db)
    server.answer, asked = finish_the_buns, {"model": "openai:a simulated model"}
    searchlens.why(run, rollouts=24, base_url=server.url, concurrency=1, **asked)
    page.goto(f"{url}/explorer?run={run.id}&view=rollouts")
    take(page, "rollouts", ".onward")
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
                url = app.stdout.readline().split()[3]
                film(page, url, Path(folder, "runs.db"), IMAGES / "tour.gif")
                take_all(page, url, Path(folder))
            finally:
                app.terminate()


if __name__ == "__main__":
    main()
