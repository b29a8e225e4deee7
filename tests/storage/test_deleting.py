import pytest
from sqlalchemy import event

import searchlens
from searchlens.location import close_databases, open_database
from storage.deleting import empty_old_trash, empty_trash, restore_runs, trash_runs
from storage.leases import lease
from storage.listing import listed_trash
from tests.storage.test_database import as_format_0006, sql

pytestmark = pytest.mark.usefixtures("in_bulk")


def record(how_many, method="tot-bfs"):
    return [
        searchlens.run("game24", f"{seed % 9 + 1} 4 6 {seed // 9 + 1}", method=method, seed=seed)
        for seed in range(how_many)
    ]


def ids():
    return [run.id for run in searchlens.runs()]


def size_on_disk(db):
    return sum(path.stat().st_size for path in db.parent.glob(f"{db.name}*") if path.is_file())


def test_the_command_deletes_the_runs_named_or_none_of_them(cli):
    one, two, three = (run.id for run in record(3, "io"))
    status, told = cli("delete", one, "nosuch")
    assert status == 2 and "no run 'nosuch'" in told["error"]
    with lease(open_database(), two):
        assert f"Run {two} is running" in cli("delete", one, two)[1]["error"]
    assert ids() == [one, two, three]
    assert cli("delete", one[:6], three, one) == (0, {"deleted": [one, three]})
    assert searchlens.delete(searchlens.runs()) == {"deleted": [two]}
    assert ids() == []


@pytest.mark.parametrize("older", [False, True])
def test_the_file_shrinks_and_what_other_runs_share_stays(db, older):
    *doomed, kept = (run.id for run in record(8))
    before = searchlens.show(kept)["call_log"]
    close_databases()
    if older:
        as_format_0006(db)
    full = size_on_disk(db)
    searchlens.delete(doomed)
    assert size_on_disk(db) < full / 2
    assert searchlens.show(kept)["call_log"] == before
    prompts = "".join(call["prompt"] for call in before)
    assert all(text in prompts for (text,) in sql(db, "SELECT text FROM passages"))


def test_deleting_a_run_takes_no_more_work_among_many_than_among_few():
    def instructions_to_delete(run):
        counted = []

        def watch(connection, *_):
            connection.set_progress_handler(lambda: counted.append(1), 1)

        event.listen(open_database()._engine, "checkout", watch)
        run.delete()
        close_databases()
        return len(counted)

    record(2, "cot")
    among_few = instructions_to_delete(searchlens.run("blocksworld", method="cot"))
    record(60, "cot")
    among_many = instructions_to_delete(searchlens.run("blocksworld", method="cot"))
    assert 0 < among_many < 1.1 * among_few


def test_a_run_comes_back_from_the_trash_as_it_was(db):
    parent = searchlens.run("game24", "2 5 7 9", method="tot-bfs", name="week 3")
    child = searchlens.branch(parent, 2, prune=1)
    child.bookmark(1, "Look here")
    before, database = searchlens.show(child), open_database()
    trash_runs(database, [child.id])
    assert ids() == [parent.id] and [run.id for run in listed_trash(database)] == [child.id]
    parent.delete()
    assert restore_runs(database, [child.id, parent.id]) == 1
    empty_trash(database, [child.id])
    assert searchlens.show(child) == before and searchlens.verify(child)["identical"]


def test_the_trash_keeps_a_run_for_thirty_days(db):
    old, new = (run.id for run in record(2, "io"))
    trash_runs(open_database(), [old, new])
    sql(db, "UPDATE runs SET trashed_at = date('now', '-31 days') WHERE id = ?", old)
    empty_old_trash(open_database())
    assert sql(db, "SELECT id FROM runs") == [(new,)]


def test_a_visitor_has_a_trash_of_their_own():
    [run] = record(1, "io")
    visitor = open_database().for_visitor("ann")
    with pytest.raises(searchlens.BadInput, match="read-only"):
        trash_runs(visitor, [run.id])
    trash_runs(open_database(), [run.id])
    assert listed_trash(visitor) == []
    with pytest.raises(searchlens.BadInput, match="read-only"):
        restore_runs(visitor, [run.id])
