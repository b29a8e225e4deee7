import sqlite3
import zlib
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from msgspec import msgpack

import searchlens
from searchlens.location import open_database
from storage.database import NEW_DATABASE, Database
from storage.history import append_calls, read_calls
from storage.new_database import from_migrations
from storage.recorder import STEPS_PER_BLOCK
from storage.runs import all_runs
from storage.schema import metadata
from tests.support import plain


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def as_format_0006(path):
    sql(path, "CREATE TABLE steps (run_id, step, change, why, PRIMARY KEY (run_id, step))")
    for run_id, first, _, *packed in sql(path, "SELECT * FROM step_blocks"):
        columns = (msgpack.decode(zlib.decompress(each)) for each in packed)
        for step, pair in enumerate(zip(*columns, strict=True), first):
            sql(path, "INSERT INTO steps VALUES (?, ?, ?, ?)", run_id, step, *pair)
    for index in ("ix_runs_defaults", "ix_lineage_source_id", "ix_runs_rollout_of"):
        sql(path, f"DROP INDEX {index}")
    for table in (
        "passage_uses",
        "defaults",
        "step_blocks",
        "exchanges",
        "programs",
        "investigations",
    ):
        sql(path, f"DROP TABLE {table}")
    sql(path, "DROP VIEW results")
    for column in ("trashed_at", "defaults", "grade", "rollout_of"):
        sql(path, f"ALTER TABLE runs DROP COLUMN {column}")
    sql(path, "UPDATE alembic_version SET version_num = '0006'")
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA auto_vacuum = NONE; VACUUM")


def snapshot(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def test_the_migrations_build_the_schema():
    with open_database().reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_new_database_is_what_the_migrations_make():
    assert NEW_DATABASE.read_text("utf-8") == from_migrations(), "Run storage.new_database."


@pytest.mark.parametrize("kind", ["text", "sqlite", "folder"])
def test_a_file_that_is_not_ours_is_refused_untouched(db, kind):
    if kind == "text":
        db.write_text("my thesis\n" * 100)
    elif kind == "sqlite":
        sql(db, "CREATE TABLE runs (miles)")
    else:
        db.mkdir()
    before = snapshot(db.parent)
    with pytest.raises(searchlens.BadInput, match="not a SearchLens database"):
        searchlens.runs()
    assert snapshot(db.parent) == before


def test_a_file_from_a_newer_release_is_refused_untouched(db):
    Database(db).close()
    sql(db, "UPDATE alembic_version SET version_num = '9999'")
    before = snapshot(db.parent)
    with pytest.raises(searchlens.BadInput, match="newer SearchLens"):
        searchlens.runs()
    assert snapshot(db.parent) == before


def test_an_empty_file_or_a_new_folder_becomes_a_database(db):
    db.touch()
    assert searchlens.runs() == searchlens.runs(db=db.parent / "new 100% #1?" / "runs.db") == []


def test_plain_sql_sees_a_branchs_nodes_and_calls(db):
    branch = searchlens.branch(searchlens.run("game24", method="tot-bfs"), 2, values={1: "inf"})
    shown = searchlens.show(branch)
    nodes = sql(db, "SELECT state, value FROM nodes WHERE run_id = ? ORDER BY id", branch.id)
    assert nodes == [(node["state"], node["value"]) for node in shown["tree"]]
    calls = sql(db, "SELECT prompt, reply FROM calls WHERE run_id = ? ORDER BY id", branch.id)
    assert calls == [(call["prompt"], call["reply"]) for call in shown["call_log"]]


def test_a_branch_copies_no_step_and_what_prompts_share_is_stored_once(db):
    run = searchlens.run("game24", method="tot-bfs")
    branch = searchlens.branch(run, 4)
    assert sql(db, "SELECT min(first) FROM step_blocks WHERE run_id = ?", branch.id) == [(5,)]
    question = "Can the goal be reached"
    assert sum(question in prompt for prompt in set(run.calls().prompt)) > 20
    assert sql(db, "SELECT count(*) FROM passages WHERE instr(text, ?)", question) == [(1,)]


@pytest.mark.parametrize(
    "prompt",
    ["b\n\na\n\nb\n\n\n\nc\n\nb\n\n", "".join(f"{n} é\n\n" for n in range(300)) + "?"],
    ids=["repeats", "long"],
)
def test_a_prompt_is_joined_again_exactly(db, prompt):
    run = searchlens.run("game24", method="cot", model="you")
    [call] = read_calls(open_database(), searchlens.run("game24", method="io").id)
    call.prompt, call.step = prompt, 0
    with open_database().writing() as connection:
        append_calls(connection, run.id, [call])
    assert read_calls(open_database(), run.id) == [call]
    assert sql(db, "SELECT prompt FROM calls WHERE run_id = ?", run.id) == [(prompt,)]


def test_a_large_branch_has_rows_of_nodes_only_when_it_is_not_paused(db, monkeypatch):
    run = searchlens.run("grid", method="astar", model="exact")
    branch = searchlens.branch(run, 4, pause_at=5)
    query = "SELECT count(*) FROM nodes WHERE run_id = ?"
    small = branch.summary()["nodes"]
    assert sql(db, query, branch.id) == [(small,)]
    monkeypatch.setattr("searchlens.running.worker.MAX_COPIED_NODES", small)
    searchlens.resume(branch, pause_at=20)
    assert sql(db, query, branch.id) == [(0,)]
    searchlens.resume(branch)
    assert sql(db, query, branch.id) == [(run.summary()["nodes"],)]


def test_branches_outlive_a_deleted_run_and_the_last_takes_it_along(db):
    run = searchlens.run("game24", method="tot-bfs")
    child = searchlens.branch(run, 2, values={1: 50})
    grandchild = searchlens.branch(child, 5, prune=2, pause_at=6)
    before = searchlens.show(grandchild)
    run.delete()
    child.delete()
    assert [left.id for left in searchlens.runs()] == [grandchild.id]
    assert searchlens.show(grandchild) == before
    assert searchlens.verify(searchlens.resume(grandchild))["identical"]
    with pytest.raises(searchlens.BadInput, match="no run"):
        run.summary()
    grandchild.delete()
    assert [sql(db, f"SELECT count(*) FROM {table}") for table in metadata.tables] == [
        [(0,)]
    ] * len(metadata.tables)
    assert {path.name for path in open_database().locks.iterdir()} <= {"migration"}


def test_a_file_in_the_first_format_is_migrated_with_its_runs(db):
    run = searchlens.run("game24", method="tot-bfs", db=db.with_name("old.db"))
    shown = searchlens.show(run)
    sql(db.with_name("old.db"), "VACUUM INTO ?", str(db))
    as_format_0006(db)
    sql(db, "CREATE TABLE prompts AS SELECT 'h' || id AS hash, prompt AS text FROM calls")
    sql(db, "DROP VIEW calls")
    sql(db, "CREATE VIEW calls AS SELECT text FROM prompts")
    sql(db, "UPDATE journal SET passages = 'h' || id")
    sql(db, "ALTER TABLE journal RENAME COLUMN passages TO prompt_hash")
    sql(db, "ALTER TABLE journal DROP COLUMN likelihood")
    for table in ("beliefs", "sweeps", "passages"):
        sql(db, f"DROP TABLE {table}")
    for column in ("owner", "bookmarks"):
        sql(db, f"ALTER TABLE runs DROP COLUMN {column}")
    sql(db, "UPDATE alembic_version SET version_num = '0001'")
    assert searchlens.show(run.id)["call_log"] == shown["call_log"]
    assert searchlens.verify(run.id)["identical"]


def test_long_runs_and_their_branches_keep_every_step_through_the_migration(db):
    old = db.with_name("old.db")
    run = searchlens.run("game24", "1 1 1 2", method="mcts", model="exact", db=old, seed=1)
    branches = [searchlens.branch(run, at, values={1: 0.9}) for at in (100, 255, 256)]
    shown = [plain(searchlens.show(each)) for each in (run, *branches)]
    assert run.summary()["steps"] > STEPS_PER_BLOCK
    sql(old, "VACUUM INTO ?", str(db))
    as_format_0006(db)
    assert [plain(searchlens.show(each.id)) for each in (run, *branches)] == shown
    assert all(searchlens.verify(each.id)["identical"] for each in (run, *branches))


def test_runs_are_chosen_by_a_column_or_by_a_field_of_their_spec_or_display():
    easy, hard = (searchlens.run("game24", text, method="io") for text in ("1 1 4 6", "3 3 8 8"))
    house = searchlens.run("household", method="align-while-search", pause_at=1)

    def ids(**among):
        return [run.id for run in all_runs(open_database(), **among)]

    assert ids(task=["game24"]) == [easy.id, hard.id]
    assert ids(task={"game24"}, input=["3 3 8 8"]) == [hard.id]
    assert ids(beliefs=[True]) == [house.id]
    assert ids(method=[]) == []
