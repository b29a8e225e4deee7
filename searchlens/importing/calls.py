"""Numbers another program's calls, as the journal wants them."""

import hashlib
from collections import Counter

from engine.record.calls import Call
from searchlens.dialects import Dialogue
from searchlens.importing.subject import UNKNOWN


def tokens_in(count: object) -> int:
    """0 for what is no count."""
    text = str(count).removesuffix(".0")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 13 else 0


class CallBook:
    def __init__(self) -> None:
        self.total = 0
        self._requests: Counter[str] = Counter()

    def calls(self, dialogue: Dialogue, step: int, node: int | None, role: str) -> list[Call]:
        """One for each reply."""
        prompt, made = dialogue.prompt, []
        digest = hashlib.sha256(f"{dialogue.params}{prompt}".encode()).hexdigest()[:16]
        for reply in dialogue.replies:
            key = f"{digest}/{self._requests[digest]}"
            self._requests[digest] += 1
            self.total += 1
            request = (role, dialogue.model or UNKNOWN, prompt, dialogue.params, key, key)
            made.append(Call(self.total, step, node, *request, "model", reply))
        return made
