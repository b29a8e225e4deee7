"""The tables. A change here needs a migration; docs/reference/storage.md lists them."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()


def _run_id() -> Column[str]:
    return Column("run_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


def _required(kind: type[Text | Integer | Boolean], *names: str) -> list[Column[object]]:
    return [Column(name, kind, nullable=False) for name in names]


runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    *_required(Text, "name", "notes", "created_at", "task", "method", "model"),
    *_required(Text, "spec", "display", "limits", "base_urls", "status", "message", "digest"),
    *_required(Integer, "steps", "nodes", "expanded", "calls", "tokens", "unparsed"),
    *_required(Boolean, "simulated", "fresh", "deleted"),
    Column("parent", Text, ForeignKey("runs.id"), index=True),
    Column("fork_step", Integer),
    Column("solution", JSON(none_as_null=True)),
    Column("cost", Float),
    Column("stop_at", Integer),
    Column("owner", Text, nullable=False, server_default=""),
    Column("bookmarks", Text, nullable=False, server_default="[]"),
    # The hash of the part of its spec that is in `defaults`.
    Column("defaults", Text, index=True),
    # When a deleted run went to the trash; null once it can no longer be restored.
    Column("trashed_at", Text),
    Column("grade", Text, nullable=False, server_default="null"),
    # A rollout is in no list, and is deleted with the run that it was made for.
    Column("rollout_of", Text, index=True),
)

defaults = Table(
    "defaults",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("text", Text, nullable=False),
)

# A run's history is a stretch of each ancestor's steps, then its own.
lineage = Table(
    "lineage",
    metadata,
    _run_id(),
    Column("source_id", Text, ForeignKey("runs.id"), primary_key=True, index=True),
    Column("last_step", Integer, nullable=False),
)

# Each blob is a zlib-compressed MessagePack list, of one packed value for each step.
step_blocks = Table(
    "step_blocks",
    metadata,
    _run_id(),
    Column("first", Integer, nullable=False),
    Column("last", Integer, primary_key=True),
    Column("changes", LargeBinary, nullable=False),
    Column("whys", LargeBinary, nullable=False),
)

passages = Table(
    "passages",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("text", Text, nullable=False),
)

# So that deleting a run need not read every other run's prompts.
passage_uses = Table(
    "passage_uses",
    metadata,
    _run_id(),
    Column("hash", Text, primary_key=True, index=True),
    sqlite_with_rowid=False,
)

journal = Table(
    "journal",
    metadata,
    _run_id(),
    Column("id", Integer, primary_key=True),
    Column("node", Integer),
    *_required(Integer, "step", "prompt_tokens", "reply_tokens", "retries"),
    *_required(Text, "role", "model", "key", "slot", "source", "reply"),
    # The prompt: a JSON list of its passages' hashes.
    Column("passages", Text, nullable=False),
    Column("params", JSON, nullable=False),
    Column("finish_reason", Text),
    Column("reasoning", Text),
    Column("logprobs", JSON, nullable=False),
    Column("seconds", Float, nullable=False),
    Column("notes", JSON, nullable=False),
    Column("likelihood", Float),
)

sweeps = Table(
    "sweeps",
    metadata,
    Column("id", Text, primary_key=True),
    *_required(Text, "name", "created_at", "text", "folder", "cells"),
)

# Derived from the steps whenever a run stops, for people who query with SQL.
nodes = Table(
    "nodes",
    metadata,
    _run_id(),
    Column("id", Integer, primary_key=True),
    Column("parent", Integer),
    Column("action", Text),
    Column("state", Text),
    Column("depth", Integer, nullable=False),
    Column("status", Text, nullable=False),
    Column("value", Float),
    Column("visits", Integer, nullable=False),
    Column("g", Float),
    Column("h", Float),
    Column("reward", Float),
    Column("unparsed", Boolean, nullable=False),
    Column("imagined", Boolean, nullable=False),
)

# Derived likewise.
beliefs = Table(
    "beliefs",
    metadata,
    _run_id(),
    Column("step", Integer, primary_key=True),
    Column("location", Text, primary_key=True),
    Column("target", Text, nullable=False),
    Column("p", Float, nullable=False),
    Column("entropy", Float, nullable=False),
)

# Each column but the id is JSON.
programs = Table(
    "programs",
    metadata,
    _run_id(),
    *_required(Text, "launch", "ignored", "corrections", "breakpoints", "groups"),
    *_required(Text, "output", "difference"),
)

# `data` is JSON.
investigations = Table("investigations", metadata, _run_id(), *_required(Text, "data"))

# `data` is zlib-compressed MessagePack.
exchanges = Table(
    "exchanges",
    metadata,
    _run_id(),
    Column("id", Integer, primary_key=True),
    Column("step", Integer),
    Column("source", Text, nullable=False),
    Column("data", LargeBinary, nullable=False),
)
