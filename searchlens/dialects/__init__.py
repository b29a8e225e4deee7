"""The model APIs that other programs speak: how to read a call, and how to write an edited one."""

from searchlens.dialects.anthropic import Messages
from searchlens.dialects.base import Dialect, Dialogue
from searchlens.dialects.openai import Chat, Completions, Embeddings, Responses

__all__ = ["Dialect", "Dialogue", "dialect_of"]

# The longer ending comes first.
ENDINGS: dict[str, Dialect] = {
    "/chat/completions": Chat(),
    "/completions": Completions(),
    "/responses": Responses(),
    "/embeddings": Embeddings(),
    "/v1/messages": Messages(),
}


def dialect_of(path: str) -> Dialect | None:
    path = path.rstrip("/")
    return next((dialect for ending, dialect in ENDINGS.items() if path.endswith(ending)), None)
