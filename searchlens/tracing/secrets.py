"""Keeps API keys out of what is stored."""

import os
import re

from engine.text import storable

# A shorter stand-in key may be an ordinary word.
SHORTEST_KEY = 8
KEY_SHAPE = re.compile(r"\bsk-[\w*-]{8,}")


class Secrets:
    def __init__(self) -> None:
        self._keys: tuple[str, ...] = ()
        self.add(os.environ.get("OPENAI_API_KEY"))

    def add(self, key: object) -> None:
        if isinstance(key, str) and len(key := key.strip()) >= SHORTEST_KEY:
            self._keys = tuple({*self._keys, key})

    def scrub(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        return storable(KEY_SHAPE.sub("[key]", text))
