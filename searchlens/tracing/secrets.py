"""Keeps API keys out of what is stored."""

import os
import re

from engine.text import storable

# A shorter stand-in key may be an ordinary word.
SHORTEST_KEY = 8
KEY_SHAPE = re.compile(r"\bsk-[\w*-]{8,}")
KEY_VARIABLE = re.compile(r"API_?KEY|(?:^|_)(?:TOKEN|SECRET|SECRET_(?:ACCESS_)?KEY)$")
REMOVED = "[key]"


class Secrets:
    def __init__(self) -> None:
        self._keys: tuple[str, ...] = ()
        for name, value in os.environ.items():
            if KEY_VARIABLE.search(name):
                self.add(value)

    def add(self, key: object) -> None:
        is_key = isinstance(key, str) and len(key := key.strip()) >= SHORTEST_KEY
        if is_key and key not in self._keys:
            self._keys = tuple(sorted([*self._keys, str(key)], key=len, reverse=True))

    def scrub(self, text: str) -> str:
        return storable(KEY_SHAPE.sub(REMOVED, self.without_keys(text)))

    def without_keys(self, text: str) -> str:
        """For text that is used again, where what only looks like a key must stay."""
        for key in self._keys:
            text = text.replace(key, REMOVED)
        return text

    def scrub_bytes(self, data: bytes) -> bytes:
        for key in self._keys:
            data = data.replace(key.encode(errors="replace"), REMOVED.encode())
        return data
