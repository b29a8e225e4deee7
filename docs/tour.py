"""Films the README's animation: pause a search, branch it, and diagnose it."""

from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect

import searchlens

WIDTH = 1024
CAPTION = """(text) => {
  const caption = (window.caption ??= document.body.appendChild(document.createElement("div")));
  caption.textContent = text;
  caption.style = `position: fixed; top: 6px; right: 10px; z-index: 9999999; padding: 6px 18px;
    border-radius: 20px; background: #1c2230; color: #fff; font: 600 20px "Source Sans"`;
}"""


def film(page: Page, url: str, db: Path, file: Path) -> None:
    frames: list[tuple[Image.Image, float]] = []

    def frame(caption: str, seconds: float) -> None:
        page.evaluate(CAPTION, caption)
        page.wait_for_timeout(1500)
        picture = Image.open(BytesIO(page.screenshot())).convert("RGB")
        picture.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
        frames.append((picture, seconds))

    run = searchlens.run(
        "game24", method="tot-bfs", model="sim:0.7", seed=3, settings={"width": 2}, db=db
    )
    page.goto(f"{url}/explorer?run={run.id}&step=0")
    page.wait_for_selector(".sl-flag")
    for _ in range(run.summary()["steps"]):
        page.keyboard.press("ArrowRight")
        frame("Watch a search. This one fails", 0.5)
    page.goto(f"{url}/explorer?run={run.id}&step=2&node=2")
    page.wait_for_selector(".sl-drawing")
    frame("1. Pause at any step, and look at a node", 2.2)

    page.keyboard.press("b")
    page.get_by_label("New value").fill("25")
    page.get_by_label("New value").press("Enter")
    frame("2. Branch: give the node another value", 2.2)
    page.get_by_role("button", name="Create branch").click()
    expect(page.locator(".sl-status")).to_contain_text("solved", timeout=60_000)
    page.keyboard.press("End")
    frame("2. The branch solves the puzzle", 2.2)

    page.goto(f"{url}/explorer?run={run.id}")
    page.locator(".sl-diagnose").click()
    page.wait_for_selector(".outcome", timeout=60_000)
    frame("3. Diagnose: find the step that lost it", 4.5)

    # The usual method would drop the nodes' colours, which cover few pixels.
    first, *rest = (picture.quantize(method=Image.Quantize.MAXCOVERAGE) for picture, _ in frames)
    durations = [1000 * seconds for _, seconds in frames]
    first.save(file, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)
