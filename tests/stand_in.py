"""A loopback server that speaks the chat completions API, and misbehaves on request."""

import json
import math
import re
import threading
import time
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations


def completion(text, finish_reason="stop", **choice):
    message = {"role": "assistant", "content": text}
    return {
        "choices": [{"message": message, "finish_reason": finish_reason, **choice}],
        "usage": {"prompt_tokens": 50, "completion_tokens": 10},
    }


def with_odds(text, odds):
    """A one-token completion, with the probabilities of its first token's alternatives."""
    top = [{"token": token, "logprob": math.log(p)} for token, p in odds.items()]
    return completion(text, logprobs={"content": [top[0] | {"top_logprobs": top}]})


def error(status, message, **headers):
    return status, {"error": {"message": message}}, headers


@dataclass
class Raw:
    """A response as bytes, headers and all. The connection closes after the last chunk."""

    chunks: Iterable[bytes]


def head(length, status=200):
    return f"HTTP/1.0 {status} X\r\nContent-Length: {length}\r\n\r\n".encode()


def now(prompt):
    return re.search(r"^Now: (.*)", prompt, re.MULTILINE)[1]


def verdict_on(state):
    return ["sure", "likely", "impossible"][zlib.crc32(state.encode()) % 3]


def play_game24(prompt):
    """Adds or multiplies pairs, and gives verdicts that depend only on the state."""
    if "sure, likely or impossible" in prompt:
        return verdict_on(now(prompt))
    numbers, lines = [int(n) for n in now(prompt).split()], []
    for i, j in combinations(range(len(numbers)), 2):
        a, b, rest = numbers[i], numbers[j], [n for k, n in enumerate(numbers) if k not in (i, j)]
        for symbol, result in (("+", a + b), ("*", a * b)):
            lines.append(
                f"{a} {symbol} {b} = {result} (left: {' '.join(map(str, [*rest, result]))})"
            )
    return "\n".join(lines)


class StandIn(ThreadingHTTPServer):
    """Set `answer(prompt, body)` to return text, a completion, `error(...)` or `Raw`."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = lambda prompt, body: play_game24(prompt)
        self.requests = []
        self.answered = self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients that time out or are killed hang up; that is the point of those tests."""

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(
                body | {"key": self.headers["Authorization"], "at": time.monotonic()}
            )
            server.last_path, server.last_headers = self.path, self.headers
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        messages = body.get("messages") or body.get("input")
        prompt = body.get("prompt") or (messages if isinstance(messages, str) else None)
        answer = server.answer(prompt or messages[-1].get("content"), body)
        with server.lock:
            server.in_flight -= 1
            server.answered += 1
        if isinstance(answer, Raw):
            for chunk in answer.chunks:
                self.wfile.write(chunk)
            return
        answer = completion(answer) if isinstance(answer, str) else answer
        status, payload, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        self.send_response(status)
        for name, value in {"Content_Type": "application/json", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass
