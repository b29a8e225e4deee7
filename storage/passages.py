"""Prompts are stored by paragraph, so that the rules and examples that many share are kept once."""

import hashlib
import json
import re
from collections.abc import Iterable

from sqlalchemy import Connection, delete, exists, func, insert, select

from storage.schema import passage_uses, passages

# The rest of a longer prompt is one passage, as each costs a hash in every call's row.
MAX_PASSAGES = 100
PARAGRAPH_START = re.compile(r"(?<=\n\n)(?=[^\n])")


def store_passages(
    connection: Connection, run_id: str, prompts: Iterable[str]
) -> dict[str, list[str]]:
    """For each prompt, the hashes of the passages that it is joined from."""
    parts = {text: PARAGRAPH_START.split(text, MAX_PASSAGES - 1) for text in dict.fromkeys(prompts)}
    texts = dict.fromkeys(text for each in parts.values() for text in each)
    hashes = {text: hashlib.sha256(text.encode()).hexdigest()[:32] for text in texts}
    rows = [{"hash": digest, "text": text} for text, digest in hashes.items()]
    connection.execute(insert(passages).prefix_with("OR IGNORE"), rows)
    uses = [{"run_id": run_id, "hash": digest} for digest in hashes.values()]
    connection.execute(insert(passage_uses).prefix_with("OR IGNORE"), uses)
    return {prompt: [hashes[text] for text in each] for prompt, each in parts.items()}


def read_passages(connection: Connection, hashes: set[str]) -> dict[str, str]:
    wanted = select(func.json_each(json.dumps([*hashes])).table_valued("value"))
    rows = connection.execute(select(passages).where(passages.c.hash.in_(wanted)))
    return {row.hash: row.text for row in rows}


def release_passages(connection: Connection, run_id: str) -> None:
    """Removes those that only this run uses."""
    own = select(passage_uses.c.hash).where(passage_uses.c.run_id == run_id)
    shared = exists().where(passage_uses.c.hash == passages.c.hash, passage_uses.c.run_id != run_id)
    connection.execute(delete(passages).where(passages.c.hash.in_(own), ~shared))
