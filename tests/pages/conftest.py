import os
import shutil
import socket
import subprocess
import sys
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.support import COMMAND, ROOT

expect.set_options(timeout=30_000)
# Not by Playwright's routing, which is slow and turns the browser's cache off.
LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("SEARCHLENS_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=path, args=LOOPBACK_ONLY)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("needs Chromium: put it on PATH, or run `playwright install chromium`")
        yield chromium
        chromium.close()


class App:
    """A server of its own, and a browser tab on it."""

    def __init__(self, page, folder):
        self.page, self.folder, self.process = page, folder, None
        self.position = page.locator(".sl-position")
        self.sentence = page.locator(".sl-sentence")
        self.status = page.locator(".sl-status")
        self.dialog = page.get_by_role("dialog", name="Branch")

    def start(self, *wrapper):
        # CI points this at the command that the wheel installs.
        command = (
            [os.environ["SEARCHLENS_COMMAND"]] if "SEARCHLENS_COMMAND" in os.environ else COMMAND
        )
        words = [*wrapper, *command, "--no-browser", "--port", "0"]
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd=self.folder)
        self.url = self.process.stdout.readline().split()[3]

    def start_with_streamlit(self, script="app.py"):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        words = ["streamlit", "run", script, f"--server.port={port}", "--server.headless=true"]
        self.process = subprocess.Popen(
            [sys.executable, "-m", *words], stdout=subprocess.PIPE, text=True, cwd=ROOT
        )
        self.url = next(line for line in self.process.stdout if "URL:" in line).split()[-1]

    def stop(self):
        self.process.kill()
        self.process.communicate()

    def open(self, link="explorer"):
        self.page.goto(f"{self.url}/{link}")
        expect(self.position).to_contain_text("step")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, text):
        """A Streamlit button, whose name also holds its icon's."""
        self.page.locator("button:visible").filter(
            has=self.page.get_by_text(text, exact=True)
        ).last.click()

    def choose(self, label, option):
        """Typed, as long lists render only what is in view."""
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()

    def fill(self, label, text):
        """The field of this name that is in view. Leaving it sends it."""
        box = self.page.get_by_label(label, exact=True).locator("visible=true").last
        box.fill(text)
        box.blur()

    def settle(self):
        """Waits until the page has answered what it was sent."""
        self.page.wait_for_timeout(200)
        state = "data-test-script-state"
        expect(self.page.get_by_test_id("stApp")).to_have_attribute(state, "notRunning")

    def player(self, expression):
        return self.page.locator(".sl-player").evaluate(f"({{ player }}) => player.{expression}")

    def click_node(self, key):
        expect(self.page.locator(".sl-canvas")).to_have_attribute("aria-busy", "false")
        self.page.locator(".sl-canvas").click(position=self.player(f"tree.locate('{key}')"))

    def link(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).query))


@pytest.fixture
def app(browser, db):
    """Fails the test on a script error, a traceback, or a request to any other host."""
    context = browser.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    page, problems, hosts = context.new_page(), [], set()
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    app = App(page, db.parent)
    app.start()
    yield app
    crashes = page.locator(".banner-crash").count()
    context.close()
    app.stop()
    assert (problems, crashes, hosts - {"127.0.0.1", None}) == ([], 0, set())


@pytest.fixture
def offline(browser):
    context, problems = browser.new_context(offline=True), []
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
    yield page
    context.close()
    assert problems == []
