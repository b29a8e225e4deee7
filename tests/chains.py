"""A chain with one wrong step, and a stand-in model that succeeds unless it is shown that step."""

import json
import threading
from random import Random

import searchlens

SLIP = "the baker keeps the change"


def chain(length=6, wrong=4, **fields):
    steps = [f"Note {n}: {SLIP if n == wrong else 'all is well'}." for n in range(1, length)]
    record = {"input": "How many buns are left?", "steps": [*steps, "So the answer is 7"]}
    return record | {"target": "12", "answer": "7"} | fields


def imported(tmp_path, *records):
    path = tmp_path / "chains.jsonl"
    path.write_text("\n".join(map(json.dumps, records or [chain()])))
    runs = searchlens.import_file(path)
    return runs if records[1:] else runs[0]


def seen_by(body):
    return "\n".join(message["content"] for message in body["messages"])


def solver(before=1.0, after=0.0):
    rng, lock = Random(0), threading.Lock()

    def answer(prompt, body):
        with lock:
            is_right = rng.random() < (after if SLIP in seen_by(body) else before)
        return f"Then we count them.\n\nAnswer: {12 if is_right else 7}"

    return answer


def asked_of(server):
    return {"model": "openai:stand-in", "base_url": server.url}
