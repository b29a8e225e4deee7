"""Formulas are typeset, in the app and in exports, and no text becomes markup."""

import json

import pytest
from playwright.sync_api import expect

import searchlens

pytestmark = pytest.mark.browser
QUESTION = (
    r"Convert the point $(0,3)$ to polar coordinates $(r,\theta)$, where $0 \le \theta < 2\pi$."
)
REPLY = r"""The radius is $r = \sqrt{x^2 + y^2}$, and \(\sin\theta = \frac{y}{r}\), so we get
\[
\begin{aligned} r &= \sqrt{0^2 + 3^2} \\ &= \boxed{3} \end{aligned}
\]

Pens cost $5 and $6. <img src=x onerror=hacked=1> $\text{<img src=x onerror=hacked=1>}$
and $\href{javascript:hacked=1}{x}$, says $\text{ada@lab.example}$.

We check it with a program:
```python
print("$x$", atan2(3, 0))
```

The point is on the positive $y$-axis, so $$\theta = \frac{\pi}{2}.$$

Answer: \left( 3, \frac{\pi}{2} \right)"""


@pytest.fixture
def run(server):
    server.answer = lambda prompt, body: REPLY
    record = {"question": QUESTION, "answer": r"\left( 3, \frac{\pi}{2} \right)"}
    model = {"model": "openai:small", "base_url": server.url}
    return searchlens.run("question", json.dumps(record), method="cot", **model)


def check_last_step(page):
    solution = page.locator(".sl-solution")
    expect(solution.locator(".sl-own-step mfrac")).to_have_text("π2")
    expect(page.locator(".sl-sentence mfrac").first).to_be_visible()
    expect(solution.locator("math[display=block]")).to_have_count(2)
    expect(solution.locator("pre")).to_have_text('print("$x$", atan2(3, 0))')
    expect(solution).to_contain_text("Pens cost $5 and $6. <img src=x onerror=hacked=1>")
    expect(solution.locator("mtext").first).to_contain_text("<img")
    expect(solution.locator("img, a, [href], [onerror]")).to_have_count(0)
    assert page.evaluate("window.hacked") is None


def test_the_explorer_typesets_steps_and_leaves_replies_raw(app, run):
    app.open(f"explorer?run={run.id}&step={run.summary()['steps']}")
    check_last_step(app.page)
    app.page.locator(".sl-solution button").first.click()
    expect(app.page.locator(".sl-own-step msqrt")).to_have_count(2)
    app.page.get_by_role("tab", name="Prompts").click()
    expect(app.page.locator(".sl-reply")).to_contain_text(r"$r = \sqrt{x^2 + y^2}$")


def test_an_anonymous_export_typesets_what_is_left_after_scrubbing(app, run, tmp_path):
    at = run.summary()["steps"]
    app.page.goto(searchlens.export(run, tmp_path / "run.html", at=at, anonymous=True).as_uri())
    check_last_step(app.page)
    expect(app.page.locator(".sl-solution mtext").last).to_have_text("[removed]")


def test_a_pyvis_page_needs_no_network_and_shows_text_as_text(app, run, tmp_path):
    page, network = app.page, run.to_pyvis()
    (file := tmp_path / "tree.html").write_text(network.generate_html(), "utf-8")
    page.goto(file.as_uri())
    expect(page.locator("canvas")).to_be_visible()
    place = page.evaluate("network.fit(), network.canvasToDOM(network.getPosition('2'))")
    page.locator("canvas").hover(position=place)
    expect(page.locator(".vis-tooltip")).to_contain_text("<img src=x onerror=hacked=1>")
    assert page.locator("img").count() == 0
