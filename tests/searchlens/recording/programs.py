"""Small programs to record. They use only the standard library, so that they start quickly."""

import json
import os
import subprocess
import sys
import time
from textwrap import dedent

import searchlens
from tests.stand_in import Raw

CLIENT = """
import json, os, sys, time, urllib.error, urllib.request

def post(path, body, base="OPENAI_BASE_URL", timeout=60):
    key = os.environ.get("OPENAI_API_KEY", "none")
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    request = urllib.request.Request(os.environ[base] + path, json.dumps(body).encode(), headers)
    return urllib.request.urlopen(request, timeout=timeout)

def ask_all(prompt, timeout=60, **more):
    body = {"model": "m", "messages": [{"role": "user", "content": prompt}], **more}
    choices = json.load(post("/chat/completions", body, timeout=timeout))["choices"]
    return [choice["message"]["content"] for choice in choices]

def ask(prompt, **more):
    return ask_all(prompt, **more)[0]
"""
# A greedy search for 24, from 1.
GREEDY = """
state = "1"
for _ in range(3):
    lines = ask(f"List the next steps from this number.\\nNumber: {state}").splitlines()
    scores = [float(ask(f"Rate this step from 0 to 30.\\nStep: {line}\\nScore:")) for line in lines]
    state = lines[scores.index(max(scores))].split()[-1]
print("Reached", state)
"""


def greedy_model(prompt, body):
    if "Rate" in prompt:
        return prompt.splitlines()[1].split()[-1]
    n = int(prompt.split()[-1])
    return f"{n} + 2 = {n + 2}\n{n} * 2 = {n * 2}"


def program(folder, source, name="program.py"):
    (path := folder / name).write_text(CLIENT + dedent(source))
    return [sys.executable, "-S", str(path)]


def stream(*events, ending=b"data: [DONE]\n\n", between=lambda: None):
    def chunks():
        yield b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            yield f"{name}data: {json.dumps(event)}\n\n".encode()
            between()
        yield ending

    return Raw(chunks())


def in_background(*words):
    command = [sys.executable, "-m", "searchlens", *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def the_run(**wanted):
    """Waits for the only run to be like this."""
    return until(lambda: [r for r in searchlens.runs() if wanted.items() <= r.summary().items()])[0]


def is_alive(pid):
    try:
        os.kill(pid, 0)
        # Where nothing reaps orphans, a dead one stays listed.
        listed = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True)
        return not listed.stdout.strip().startswith(b"Z")
    except ProcessLookupError:
        return False
