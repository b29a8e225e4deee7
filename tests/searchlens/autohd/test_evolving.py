"""Evolution as a recorded run."""

import json
import subprocess
import sys

import pytest

import searchlens
from engine.methods.autohd.source import as_reply
from engine.methods.autohd.trials import TEST, VALIDATION
from engine.record.autohd import Trial
from engine.tasks import all_tasks
from searchlens.autohd.editor import bench_of
from searchlens.autohd.evolving import evolution_spec, open_search
from searchlens.cli import main
from searchlens.location import open_database
from searchlens.searchbench.dataset import KINDS
from storage.runs import find_run
from tests.engine.methods.autohd.cases import SMALL, evolve, evolve_on, heuristics_of, returning
from tests.engine.methods.test_pairings import TRUTH
from tests.stand_in import play_game24
from tests.support import COMMAND, ROOT, plain, steps_of, tree_of, wait_until

pytestmark = pytest.mark.usefixtures("in_bulk")

NEAR, FAR = "abs(state[0] - goal[0])", "-abs(state[0] - goal[0])"
# Heading for the goal solves each within six expansions; blind search solves only the first two.
CORRIDORS = ["." * 9 + "S" + "." * n + "G" for n in (0, 1, 4, 5, 2, 3)]
ON_CORRIDORS = {"budget": 6, "validation": 4, "test": 2}


def on_corridors(server, expressions, **settings):
    codes = map(returning, expressions)
    return evolve_on(server, codes, "grid", ON_CORRIDORS | settings, instances=CORRIDORS)


def digest(run):
    return run.summary()["digest"]


def info(run):
    return find_run(open_database(), run.id)


def opened(run, heuristic, on=VALIDATION):
    """Each recorded trial, and the same search opened as a run."""
    bench = bench_of(open_database(), info(run))
    member = bench.lineage.members[heuristic]
    runs = [
        open_search(open_database(), s, "", info(run), None) for s in bench.searches(member, on)
    ]
    again = [Trial(each.status == "solved", each.expanded, each.cost) for each in runs]
    return member.reports[on].trials, again, runs


@pytest.mark.parametrize("task", ["blocksworld", "game24", "cube"])
def test_the_command_reports_the_best_beside_the_first_generation_and_the_example(cli, task):
    status, summary = cli("evolve", task, *(f"--set={k}={v}" for k, v in SMALL.items()))
    assert (status, summary["status"], summary["simulated"]) == (0, "finished", True)
    results, bred = summary["results"], cli("show", summary["id"])[1]["heuristics"]
    assert [each["generation"] for each in bred] == [0, 0, 1, 1, 1, 1]
    assert results["best"]["validation"] == max(each["score"] or 0 for each in bred)
    assert (results["first_generation"]["generation"], results["example"]["id"]) == (0, "example")
    assert all(0 <= result["test"] <= 1 for result in results.values())
    for name in (results["best"]["id"], summary["id"]):
        words = ["run", task, "--method=autohd-greedy", "--model=exact", f"--set=heuristic={name}"]
        search = cli(*words)[1]
        assert search["settings"]["heuristic"] == results["best"]["id"] and search["simulated"]


def test_scores_selection_and_the_best_of_all_generations_by_hand(server):
    first = [NEAR, FAR]
    second = ["0", FAR, "None", f"{NEAR} * (state[0] < 13) + 9 * (state[0] >= 13)"]
    run = on_corridors(server, [*first, *second, *["0"] * 4], generations=2)
    bred, tree = heuristics_of(run), tree_of(run)
    assert [each["score"] for each in bred[:6]] == [1, 0.25, 0.5, 0.25, None, 0.5]
    assert [tree[str(n)]["status"] for n in range(3, 7)] == [
        "expanded",
        "pruned",
        "dead",
        "expanded",
    ]
    assert {parent for each in bred[6:] for parent in each["parents"]} <= {
        bred[2]["id"],
        bred[5]["id"],
    }
    assert [len(each["parents"]) for each in bred[2:6]] == [2, 2, 1, 1]
    results = run.summary()["results"]
    assert (results["best"]["id"], results["best"]["test"]) == (bred[0]["id"], 1)
    assert (results["last_generation"]["validation"], results["example"]) == (0.5, None)
    prompts = [request["messages"][0]["content"] for request in server.requests]
    assert len({prompt.split("```")[-2].split("\n\n")[1] for prompt in prompts[2:6]}) == 4
    assert f"Number 1. (It solved 100%.)\n\n```python\n{returning(NEAR)}" in prompts[2]


def test_of_equal_accuracy_the_fewer_nodes_win(server):
    run = on_corridors(server, [f"{NEAR} * (state[0] != 8)", NEAR], generations=0, budget=20)
    assert [each["score"] for each in heuristics_of(run)] == [1, 1]
    assert run.summary()["results"]["best"]["id"].startswith("h2-")


def test_test_instances_never_steer_and_never_repeat_a_validation_one():
    texts = searchlens.generate("game24", 9, 5)
    one, other = (evolve("game24", instances=texts[:3] + rest) for rest in (texts[3:6], texts[6:]))
    chosen = next(n for n, step in enumerate(steps_of(one)) if step.change.phase == "test") - 1
    before = [searchlens.show(run, chosen) for run in (one, other)]
    assert before[0]["digest"] == before[1]["digest"] and digest(one) != digest(other)
    assert [call["prompt"] for call in before[0]["call_log"]] == [
        call["prompt"] for call in before[1]["call_log"]
    ]
    assert "goal" in [node["status"] for node in before[0]["tree"]]
    spec = evolution_spec("cube", ["R", "U", "r", "U R R'", "F"], "sim", 0, {"validation": 2})
    assert spec.instances == {VALIDATION: ["R", "U"], TEST: ["F"]}


def test_evolution_never_sees_the_truth_even_with_the_simulated_model(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    for name in TRUTH:
        monkeypatch.setattr(all_tasks()["blocksworld"], name, None, raising=False)
    assert evolve().summary()["status"] == "finished"


def test_one_core_and_all_cores_record_the_same_run(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    pooled = evolve(seed=3)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    assert digest(evolve(seed=3)) == digest(pooled) != digest(evolve(seed=4))


def test_it_pauses_resumes_verifies_and_exports_and_replay_runs_no_code(tmp_path, monkeypatch):
    whole, paused = evolve(), evolve(pause_at=3)
    assert heuristics_of(paused) == heuristics_of(whole, 3)
    assert digest(searchlens.resume(paused)) == digest(whole)
    monkeypatch.setattr("searchlens.autohd.scoring.score", None)
    twin = searchlens.branch(whole, 1)
    assert (digest(twin), twin.summary()["new_calls"]) == (digest(whole), 0)
    [copy] = searchlens.import_file(
        searchlens.export(whole, tmp_path / "a.json"), db=tmp_path / "b"
    )
    assert plain(heuristics_of(copy)) == plain(heuristics_of(whole))
    assert searchlens.verify(copy)["identical"]


def test_after_a_kill_no_worker_lingers_and_it_resumes_to_the_same_end():
    words = [*COMMAND, "evolve", "cube", *(f"--set={k}={v}" for k, v in SMALL.items())]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        [run] = wait_until(lambda: [r for r in searchlens.runs() if r.summary()["steps"] >= 2])
        process.kill()
        # The workers hold the pipe open for as long as they live.
        process.communicate(timeout=20)
    assert digest(searchlens.resume(run)) == digest(evolve("cube"))


def test_a_branch_evolves_on_from_an_edited_heuristic(cli, tmp_path):
    run = evolve("grid", ON_CORRIDORS | {"generations": 2}, instances=CORRIDORS, model="sim:1.0")
    before = heuristics_of(run)
    (file := tmp_path / "edit.py").write_text(code := returning(f"7 * {NEAR}"))
    _, branch = cli("branch", run.id, "--heuristic", f"h3={file}")
    after = heuristics_of(branch["id"])
    assert (branch["name"], branch["status"], after[:2]) == ("h3 edited", "finished", before[:2])
    assert (after[2]["code"], after[2]["score"], after[2]["author"]) == (code, 1, None)
    assert [each["code"] for each in after[3:6]] == [each["code"] for each in before[3:6]]
    assert any(after[2]["id"] in each["parents"] for each in after[6:])
    assert heuristics_of(run) == before and searchlens.verify(branch["id"])["identical"]
    assert "h1 to h10" in cli("branch", run.id, "--heuristic", f"h11={file}")[1]["error"]


def test_any_change_at_any_step_is_survived():
    run = evolve(settings={"validation": 1, "test": 1})
    changes = [{"prune": 0}, {"prune": 1}, {"force": 2}, {"force": 0}, {"values": {1: 0}}]
    changes += [{"settings": {"generations": 0}}, {"values": {0: 1, 2: 1}}]
    for at in range(1, run.summary()["steps"] + 1):
        for change in changes:
            shown = searchlens.show(searchlens.branch(run, at, **change))
            assert shown["status"] in ("finished", "failed"), (at, change)
    for call in searchlens.show(run)["call_log"][:4]:
        edited = searchlens.branch(run, replies={call["id"]: "≈ {"})
        assert heuristics_of(edited)[int(call["node"]) - 1]["error"]


def test_pruning_forcing_and_valuing_steer_the_choice(server):
    run = on_corridors(server, [NEAR, FAR], generations=0)
    for change in [{"prune": 1}, {"force": 2}, {"values": {1: 0.1}}]:
        assert searchlens.branch(run, 2, **change).summary()["results"]["best"]["id"][:2] == "h2"


def test_a_score_that_you_set_is_not_reported_as_measured(server):
    run = on_corridors(server, [FAR, "0"], generations=0)
    message = searchlens.branch(run, 2, values={1: 0.9}).summary()["message"]
    assert "solves 25% of the validation" in message and "You set its score to 0.9" in message
    with pytest.raises(searchlens.BadInput, match="from 0 to 1"):
        searchlens.branch(run, 2, values={1: 90})
    with pytest.raises(searchlens.BadInput, match="could not be compared"):
        searchlens.branch(run, 2, settings={"budget": 50})
    assert heuristics_of(searchlens.branch(run, 1, settings={"budget": 50}))[0]["score"] == 1


@pytest.mark.parametrize("models", [[], ["--model=policy=sim:0.9"]])
def test_the_command_that_it_suggests_searches_as_the_heuristic_was_scored(models, capsys, cli):
    main(["evolve", "cube", *models, *(f"--set={k}={v}" for k, v in SMALL.items())])
    search = cli(*capsys.readouterr().out.split("Search with it: searchlens")[1].split())[1]
    assert {call["role"] for call in searchlens.show(search["id"])["call_log"]} == (
        {"policy"} if models else set()
    )


@pytest.mark.parametrize("model", ["sim", {"policy": "sim:0.8", "transition": "sim:0.7"}])
def test_each_search_opens_as_a_run_that_went_the_same_way(model):
    run = evolve(model=model, settings={"search": "astar"})
    best = run.summary()["results"]["best"]["id"]
    for on in (VALIDATION, TEST):
        recorded, again, runs = opened(run, best, on)
        assert recorded == again
        assert all((each.calls > 0) == (model != "sim") for each in runs)
    assert [each.id for each in opened(run, best, TEST)[2]] == [each.id for each in runs]


def test_a_real_model_can_give_the_moves_and_each_request_is_paid_for_once(server):
    codes = iter([returning("len(state)"), returning("len(state) + 0 * goal")])

    def answer(prompt, body):
        return as_reply("", next(codes)) if "heuristic" in prompt else play_game24(prompt)

    server.answer = answer
    run = evolve(
        "game24",
        {"generations": 0, "validation": 2, "test": 1, "budget": 4},
        instances=["1 2 3 4", "6 6 6 6", "2 2 2 3"],
        model={"evaluator": "openai:writer", "policy": "openai:mover"},
        base_url=server.url,
    )
    sent = [(request["model"], request["messages"][0]["content"]) for request in server.requests]
    moves = [prompt for model, prompt in sent if model == "mover"]
    assert len(set(moves)) == len(moves) == len(sent) - 2 > 3
    recorded, again, runs = opened(run, heuristics_of(run)[1]["id"])
    assert recorded == again and any(trial.solved for trial in again)
    assert searchlens.verify(run)["identical"] and searchlens.verify(runs[0].id)["identical"]
    assert len(server.requests) == len(sent) == run.summary()["calls"]


# BabyAI's moves cannot be taken back, so no heuristic can be tried on it.
@pytest.mark.parametrize(
    "task",
    sorted(
        set(all_tasks())
        - {"blocksworld", "game24", "cube", "custom", "writing", "babyai", *list(KINDS)[1:]}
    ),
)
def test_it_runs_on_any_task_with_a_judge(task):
    settings = {"generations": 0, "validation": 1, "test": 1, "budget": 4}
    run = evolve(task, settings, model="sim:1.0")
    assert [each["error"] for each in heuristics_of(run)] == [None, None]
    assert run.summary()["results"]["best"]["test"] in (0, 1)


def test_it_runs_on_a_plug_in_and_from_a_script_with_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        f"import searchlens\nsearchlens.load_plugin({str(ROOT / 'examples' / 'jugs.py')!r})\n"
        f"run = searchlens.evolve('jugs', ['3 5 4', '4 9 6', '2 7 1'], settings={SMALL})\n"
        "print(run.summary()['results']['best']['test'])"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert done.stdout == "1.0\n", done.stderr


@pytest.mark.parametrize("task", ["game24", "blocksworld"])
def test_a_file_of_instances_is_what_generate_prints(cli, task, tmp_path):
    texts = searchlens.generate(task, 3)
    printed = subprocess.run([*COMMAND, "generate", task, "--count=3"], capture_output=True).stdout
    for data in (printed, json.dumps(texts).encode()):
        (file := tmp_path / "instances").write_bytes(data)
        summary = cli("evolve", task, "--file", file, "--set", "validation=2", "--pause-at", 0)[1]
        instances = find_run(open_database(), summary["id"]).spec.instances
        assert instances == {VALIDATION: texts[:2], TEST: texts[2:]}


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["evolve", "cube", "--model=exact"], "cannot write heuristics"),
        (["evolve", "custom"], "no known answer"),
        (["evolve", "cube", "--set=pool=0"], "from 1 to 50"),
        (["evolve", "cube", "--set=generation=2"], "Did you mean 'generations'"),
        (["evolve", "cube", f"--file={ROOT / 'README.md'}"], "Instance 1: "),
        (["run", "cube", "--method=autohd-evolve"], "searchlens evolve"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_stored(cli, words, complaint):
    status, said = cli(*words)
    assert status == 2 and complaint in said["error"]
    assert searchlens.runs() == []


def test_where_moves_cannot_be_undone_the_model_imagines_their_outcomes():
    settings = {"undo": "no", "transition": "imagined", "pool": 2, "generations": 0}
    run = searchlens.evolve("household", settings=settings | {"validation": 1, "test": 0})
    assert run.summary()["results"]["best"]["validation"] is not None
