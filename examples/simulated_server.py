"""A simulated model for beam_24.py, served like OpenAI's API, so that the tutorial needs no key.

It works the puzzle out, and then errs on purpose: it scores one good step as hopeless.
"""

import json
import re
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations

MISJUDGED = [3, 4, 9]


def steps_from(numbers):
    for i, j in combinations(range(len(numbers)), 2):
        small, large = sorted([numbers[i], numbers[j]])
        rest = [number for k, number in enumerate(numbers) if k not in (i, j)]
        for sign, result in [("+", large + small), ("-", large - small), ("*", large * small)]:
            yield f"{large} {sign} {small} = {result}", sorted([*rest, result])


def can_make_24(numbers):
    return numbers == [24] or any(can_make_24(left) for _, left in steps_from(numbers))


def propose(numbers):
    """Four steps, of which at most one is good."""
    steps = list(dict(steps_from(numbers)).items())
    good = [step for step in steps if can_make_24(step[1])][-1:]
    bad = [step for step in steps if not can_make_24(step[1])][: 4 - len(good)]
    return "\n".join(f"{step} (left: {' '.join(map(str, left))})" for step, left in bad + good)


def score(numbers):
    if numbers == MISJUDGED:
        return 1
    return 10 if can_make_24(numbers) else 2 + sum(numbers) % 4


def reply_to(prompt):
    kind, digits = re.search(r"(Numbers|left): ([\d ]+)", prompt).groups()
    numbers = [int(word) for word in digits.split()]
    return propose(numbers) if kind == "Numbers" else str(score(numbers))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", "content": reply_to(request["messages"][-1]["content"])}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"model": "simulated", "choices": [choice]}).encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8024), Handler)
print(f"A simulated model is at http://127.0.0.1:{server.server_port}/v1", flush=True)
with suppress(KeyboardInterrupt):
    server.serve_forever()
