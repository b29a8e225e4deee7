"""Files that earlier releases wrote. They are never made again; a new format adds a folder."""

import gzip
import json
import re
import shutil

import pytest

import searchlens
from engine.defaults.corrections import corrections_of
from engine.methods import find_method
from engine.tasks import find_task
from searchlens.location import open_database
from searchlens.sweeps.file import read_sweep
from searchlens.sweeps.plan import limits_of
from searchlens.sweeps.results import rows_of, summaries
from storage.database import Database
from storage.runs import all_runs
from storage.sweeps import all_sweeps
from tests.releases.record import MAX_STEPS, branched
from tests.support import DATA, plain

RELEASES = sorted((DATA / "releases").iterdir())
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda p: p.name)
PAUSED = {release: json.loads((release / "paused.json").read_text("utf-8")) for release in RELEASES}
# The paused runs that a corrected rule stops. No other may stop.
STOPPED = {"beam-llm", "lats", "rest-mcts", "rstar"}
# Those that re-execute, but whose later steps follow a corrected rule.
GO_ON_DIFFERENTLY: set[str] = set()


def unzipped(path):
    return gzip.decompress(path.read_bytes())


def within(now, then):
    """Of today's value, the fields that the release had. Later ones may add more."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: within(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(within, now, then))
    return now


@each_release
def test_its_database_opens_whole(release, db, tmp_path):
    db.write_bytes(unzipped(release / "runs.db.gz"))
    shown = json.loads(unzipped(release / "shown.json.gz"))
    assert within([plain(searchlens.show(run)) for run in searchlens.runs()], shown) == shown
    page = searchlens.export(searchlens.runs(), tmp_path / "all.html")
    assert page.stat().st_size > 500_000
    [sweep] = all_sweeps(open_database())
    assert rows_of(summaries(open_database(), sweep, limits_of(read_sweep(sweep.text, "")), {}))


@each_release
def test_its_runs_verify_and_branch(release, db):
    db.write_bytes(unzipped(release / "runs.db.gz"))
    own = [run for run in searchlens.runs() if run.summary()["method"] != "imported"]
    assert len(own) > 10
    for run in own:
        then = run.summary()
        assert searchlens.verify(run)["identical"], then["name"]
        twin = searchlens.branch(run, then["steps"] // 2, pause_at=then["steps"]).summary()
        assert (twin["digest"], twin["new_calls"]) == (then["digest"], 0)


@each_release
def test_its_sweep_is_not_run_again(release, db, tmp_path):
    db.write_bytes(unzipped(release / "runs.db.gz"))
    [sweep], before = all_sweeps(open_database()), len(searchlens.runs())
    (file := tmp_path / "sweep.toml").write_text(sweep.text, "utf-8")
    searchlens.sweep(file)
    assert len(searchlens.runs()) == before


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """Each release's paused runs, migrated once."""
    files = {release: tmp_path_factory.mktemp("release") / "runs.db" for release in RELEASES}
    for release, file in files.items():
        file.write_bytes(unzipped(release / "paused.db.gz"))
        Database(file).close()
    return files


@pytest.mark.parametrize(
    ("release", "name"),
    [pytest.param(r, name, id=f"{r.name} {name}") for r in RELEASES for name in PAUSED[r]],
)
def test_a_paused_run_verifies_resumes_and_branches_as_it_would_have(release, name, migrated, db):
    shutil.copy(migrated[release], db)
    then = PAUSED[release][name]
    run = searchlens.open_run(then["id"])
    shown, verdict = plain(searchlens.show(run)), searchlens.verify(run)
    if name in STOPPED:
        corrected = corrections_of(shown["task"], shown["method"])
        assert corrected and not verdict["identical"] and corrected[-1] in verdict["reason"]
        with pytest.raises(searchlens.SearchLensError, match="corrected after the run"):
            searchlens.resume(run)
        assert plain(searchlens.show(run)["tree"]) == shown["tree"]
        earlier = searchlens.branch(run, verdict["first_difference"] - 1, max_steps=MAX_STEPS)
        assert searchlens.verify(earlier)["identical"]
        return
    assert verdict["identical"], verdict["reason"]
    digests = [branched(run).summary()["digest"], searchlens.resume(run).summary()["digest"]]
    assert searchlens.verify(run)["identical"]
    if name not in GO_ON_DIFFERENTLY:
        assert digests == [then["branched"], then["resumed"]]


@each_release
def test_a_setting_that_it_lacked_has_a_value_for_its_runs(release, migrated, db):
    """Without one, changing the setting's default would change those runs."""
    shutil.copy(migrated[release], db)
    for run in all_runs(open_database()):
        method, task = find_method(run.spec.method).all_settings, find_task(run.spec.task).settings
        assert {*method.__struct_fields__} <= run.spec.settings.keys()
        # `record` picks a record out of a file, and a run keeps only that record.
        assert {*task.__struct_fields__} - {"record"} <= run.spec.task_settings.keys()


@each_release
def test_its_export_imports_whole(release):
    [then] = [
        run for run in json.loads(unzipped(release / "shown.json.gz")) if run["name"] == "exported"
    ]
    now = plain(searchlens.show(searchlens.import_file(release / "run.json")[0]))
    kept = {
        key: then[key] for key in ("digest", "status", "notes", "bookmarks", "tree", "call_log")
    }
    assert within(now, kept) == kept
    assert searchlens.verify(now["id"])["identical"]


def test_runs_whose_input_was_misread_still_open_and_say_why_they_do_not_verify(db, tmp_path):
    db.write_bytes(unzipped(RELEASES[0] / "misread.db.gz"))
    stored = searchlens.runs()
    imported = [searchlens.import_file(f)[0] for f in RELEASES[0].glob("misread-*.json")]
    assert len(stored) == len(imported) == 3
    for run in [*stored, *imported]:
        assert run.summary()["status"] == "solved" and len(searchlens.show(run)["tree"]) > 1
        assert ("does not confirm" in run.summary()["message"]) == (run in imported)
        assert searchlens.export(run, tmp_path / "run.html").exists() and searchlens.stats(run)
        assert re.search("now refused|corrected after", searchlens.verify(run)["reason"])


@each_release
def test_its_public_names_remain(release, cli):
    then = json.loads((release / "names.json").read_text("utf-8"))
    now = {
        what: [x["name"] for x in cli("list", what)[1]]
        for what in ("tasks", "methods", "parts", "lessons")
    }
    for kind, names in (now | {"python": searchlens.__all__}).items():
        assert set(then[kind]) <= set(names), kind
