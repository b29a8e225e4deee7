import json
import os

import pytest

import searchlens
from engine.errors import BadInput
from engine.tasks import find_task
from searchlens.branching import Edits, start_branch
from searchlens.config import sharing
from searchlens.debugging.diagnosing import diagnose
from searchlens.debugging.requests import ask_again, find_call
from searchlens.lessons.opening import open_lesson
from searchlens.lessons.shelf import find_lesson
from searchlens.location import open_database
from searchlens.running.create import make_spec, start_run
from searchlens.running.dry_run import prompts_of
from searchlens.running.evidence import story_of, truth_of
from searchlens.running.manager import LiveRuns
from searchlens.running.serialize import export_json
from searchlens.running.worker import Worker
from searchlens.viewing.bookmarks import set_bookmark
from storage.deleting import delete_runs
from storage.runs import all_runs, find_run
from tests.stand_in import error

pytestmark = pytest.mark.usefixtures("in_bulk")


@pytest.fixture
def visitor(monkeypatch):
    """Calling it turns sharing on, so that a test can make the host's runs first."""
    monkeypatch.setenv(sharing.VARIABLE, "")

    def enter(name="ann"):
        sharing.settle("127.0.0.1", True)
        return open_database().for_visitor(name)

    return enter


def spec(task="game24", method="tot-bfs", model="sim", text=None, **settings):
    return make_spec(task, text, method, model, 0, settings)


def finished(database, run, key=None):
    Worker(database, run.id, key).work()
    return find_run(database, run.id)


@pytest.mark.parametrize(
    ("host", "flag", "shared"),
    [
        ("127.0.0.1", None, False),
        ("0.0.0.0", None, True),
        ("::", False, False),
        ("::1", True, True),
    ],
)
def test_leaving_loopback_turns_it_on_unless_the_host_opts_out(monkeypatch, host, flag, shared):
    monkeypatch.setenv(sharing.VARIABLE, "")
    monkeypatch.setenv("OPENAI_API_KEY_POLICY", "host-key")
    sharing.settle(host, flag)
    assert (sharing.is_shared(), "OPENAI_API_KEY_POLICY" in os.environ) == (shared, not shared)


def test_the_hosts_runs_can_be_read_and_branched_but_not_changed(visitor):
    hosts = searchlens.run("game24", method="tot-bfs", pause_at=3)
    before, ann = hosts.summary(), visitor()
    run = find_run(ann, hosts.id)
    for change in [
        lambda: delete_runs(ann, [run.id]),
        lambda: searchlens.Run(ann, run.id).annotate("mine"),
        lambda: set_bookmark(ann, run, 1, "mine"),
        lambda: Worker(ann, run.id).work(),
        lambda: LiveRuns(ann).advance(run.id),
        lambda: LiveRuns(ann).pause(run.id),
    ]:
        with pytest.raises(BadInput, match="read-only"):
            change()
    assert finished(ann, start_branch(ann, run, 2, Edits(values={1: 5}))).steps > 3
    assert hosts.summary() == before


def test_a_visitors_runs_are_their_own(visitor, cli):
    ann, bob = visitor(), visitor("bob")
    run = start_run(ann, spec())
    assert [len(all_runs(each)) for each in (ann, bob, open_database())] == [1, 0, 0]
    with pytest.raises(BadInput, match="no run"):
        find_run(bob, run.id)
    assert cli("visitors", "--delete")[1] == {"visitors": 1, "runs": 1, "deleted": 1}
    assert not all_runs(ann)


def test_only_the_visitors_key_is_sent_and_only_where_the_host_says(
    visitor, served, server, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "host-key")
    hosts = served(pause_at=1)
    ann = visitor()
    run = find_run(ann, hosts.id)
    with pytest.raises(BadInput, match="key of your own"):
        start_run(ann, spec(model="openai:m"))
    with pytest.raises(BadInput, match="key of your own"):
        ask_again(ann, run, find_call(ann, run, 1), 1)
    with pytest.raises(BadInput, match="key of your own"):
        finished(ann, start_branch(ann, run, 1, Edits()))
    with pytest.raises(BadInput, match="address is turned off"):
        start_run(ann, spec(model="openai:m"), base_url=server.url, api_key="k")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.requests.clear()
    finished(ann, start_branch(ann, run, 1, Edits()), "ann-key")
    assert {request["key"] for request in server.requests} == {"Bearer ann-key"}


def test_a_visitor_reads_neither_the_hosts_address_nor_its_errors(
    visitor, served, server, monkeypatch
):
    server.answer = lambda prompt, body: error(400, "zedlab has no quota")
    with pytest.raises(searchlens.ModelFailure) as failure:
        served()
    ann = visitor()
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    run = find_run(ann, failure.value.run.id)
    explained = diagnose(run, truth_of(run, story_of(ann, run))).explanation
    shown = f"{all_runs(ann)} {export_json(ann, run)} {explained}"
    assert "zedlab" not in shown and "127.0.0.1" not in shown
    with pytest.raises(searchlens.ModelFailure, match=r"^The host’s server rejected"):
        finished(ann, own := start_run(ann, spec(model="openai:m")))
    assert "127.0.0.1" not in find_run(ann, own.id).message


def test_visitors_share_a_lessons_runs_and_add_none_to_the_hosts(visitor, monkeypatch):
    hosts = searchlens.open_lesson("overestimate")["runs"]
    ann, bob = visitor(), visitor("bob")
    monkeypatch.setattr(sharing, "STORED", (0, 0))
    lesson = find_lesson(ann, "overestimate")
    assert [run.id for run in open_lesson(ann, lesson).runs] == hosts
    new = open_lesson(ann, lesson, seed=lesson.head.seed + 1).runs
    assert open_lesson(bob, lesson, seed=lesson.head.seed + 1).runs == new
    assert find_run(bob, new[-1].id).status == "solved" and new[-1].id not in hosts
    assert {run.id for run in searchlens.runs()} == set(hosts)
    with pytest.raises(BadInput, match="read-only"):
        delete_runs(ann, [new[-1].id])


def test_visitors_run_no_code_of_their_own_and_open_no_file(visitor, tmp_path):
    programs = searchlens.run("traffic", method="sb-code", model="sim:1.0")
    (path := tmp_path / "h.py").write_text("def heuristic(state, goal):\n    return 0\n")
    ann = visitor()
    run = find_run(ann, programs.id)
    own_tests = json.dumps(json.loads(find_task("code").example) | {"task_id": "mine"})
    for attempt, said in [
        (
            lambda: start_run(ann, spec(method="autohd-astar", heuristic=str(path))),
            "cannot open files",
        ),
        (lambda: start_branch(ann, run, None, Edits(programs={1: "print([])"})), "cannot run code"),
        (lambda: start_branch(ann, run, None, Edits(replies={1: "x"})), "cannot run code"),
        (lambda: start_branch(ann, run, 0, Edits(model="you")), "cannot run code"),
        (lambda: ask_again(ann, run, find_call(ann, run, 1), 1, "x"), "cannot run code"),
        (
            lambda: start_run(ann, spec("traffic", "sb-code", "openai:m"), api_key="k"),
            "cannot run code",
        ),
        (lambda: start_run(ann, spec("code", "cot", text=own_tests)), "cannot run code"),
        (lambda: prompts_of(spec("code", "cot", text=own_tests)), "cannot run code"),
    ]:
        with pytest.raises(BadInput, match=said):
            attempt()
    assert prompts_of(spec("code", "cot"))
    assert finished(ann, start_run(ann, spec("code", "cot", "sim:1.0"))).status == "solved"


def test_a_visitors_runs_are_limited_in_size_and_number(visitor, monkeypatch):
    ann = visitor()
    run = start_run(ann, spec("cube", "dfs", "exact"), limits={"max_steps": 10**9})
    monkeypatch.setattr(sharing, "MAX_NODES", 200)
    assert run.limits == sharing.MOST and "nodes" in finished(ann, run).message
    with pytest.raises(BadInput, match="50,000 characters"):
        start_run(
            ann,
            spec(
                "grid", "bfs", text="S" + "." * 999 + ("\n" + "." * 1000) * 60 + "\nG" + "." * 999
            ),
        )
    waiting = start_run(ann, spec())
    with sharing.turn_of(ann), sharing.turn_of(ann):
        assert "2 runs in progress" in finished(ann, waiting).message
        bob = visitor("bob")
        assert finished(bob, start_run(bob, spec())).steps > 0
    assert finished(ann, waiting).steps > 0
    monkeypatch.setattr(sharing, "STORED", (2, 10))
    with pytest.raises(BadInput, match="may keep 2 runs"):
        start_run(ann, spec())
