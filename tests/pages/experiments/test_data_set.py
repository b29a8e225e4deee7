import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
ROWS = "".join(f"<b>What</b> is {n} + {n}?;{2 * n};secret\n" for n in range(1, 5))


def upload(page, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(file)


def test_from_an_uploaded_file_to_a_failed_problems_tree(app, server):
    page, asked = app.page, []

    def answer(prompt, body):
        """Only problem 3 goes wrong, and only with working."""
        n = int(re.search(r"is (\d)", prompt)[1])
        asked.append(prompt)
        return f"I add them.\n\nAnswer: {7 if n == 3 and 'Do not explain' not in prompt else 2 * n}"

    server.answer = answer
    page.goto(f"{app.url}/experiments")
    upload(page, "sums.csv", f"Frage;Answer;Note\n{ROWS}")
    expect(page.locator(".banner")).to_contain_text("No field holds the question")
    app.press("Fields")
    app.choose("Question", "frage")
    expect(page.locator(".previewed tbody tr").first).to_contain_text("<b>What</b> is 1 + 1?")
    expect(page.locator(".banner")).to_contain_text("4 problems: question in frage")
    page.locator(".headline").click()
    app.choose("Methods", "io")
    page.locator(".headline").click()
    models = page.get_by_test_id("stMultiSelect").filter(has_text="Models")
    models.get_by_role("button", name="Clear all").click()
    models.get_by_role("combobox").fill("openai:m")
    page.keyboard.press("Enter")
    page.locator(".headline").click()
    app.settle()
    app.press("Estimate")
    app.fill("Base URL", server.url)
    app.settle()
    app.press("Start")
    expect(page.locator(".headline")).to_contain_text("12 of 12 runs", timeout=60_000)
    assert len(asked) == 28 and not any("secret" in prompt for prompt in asked)
    expect(page.locator(".problems tbody tr")).to_have_count(4)
    app.press("Methods")
    expect(page.locator(".figures").last).to_contain_text("cot − io")

    page.goto(f"{app.url}/experiments?view=problems&a=2&b=0")
    app.choose("Show", "A solved it and B did not")
    expect(page.locator(".problems tbody tr")).to_have_count(1)
    expect(page.locator(".problems .gold")).to_have_text("6")
    page.locator(".problems .answer").first.get_by_text("7").click()
    expect(page.locator(".sl-method")).to_contain_text("Chain of thought")
    expect(app.sentence).to_contain_text("The answer “7” is wrong. The gold answer is “6”.")
