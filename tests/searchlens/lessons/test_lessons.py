import pytest
from msgspec.structs import replace

import searchlens
from engine.analysis.deviations import DETECTORS
from searchlens.lessons.files import from_bookmarks
from searchlens.lessons.opening import open_lesson, record_ahead, roles_to_play
from searchlens.lessons.shelf import BUILT_IN, find_lesson, folder_of, shelf, shelve
from searchlens.location import open_database
from searchlens.running.create import start_run
from tests.support import ROOT, steps_of

pytestmark = pytest.mark.usefixtures("in_bulk")
NAMES = [path.stem[3:] for path in sorted(BUILT_IN.glob("*.md"))]
OWN = """\
---
task: grid
input: |
  S.#
  ..G
runs:
  - {name: Exact, method: astar, model: exact}
  - {name: Guessed, method: astar, model: "sim:$dial", max_calls: 50}
dial: {name: Accuracy, values: [100%, 50%]}
effect: costs-more
---
# Mine

## Predict
Which?

- [ ] One
- [x] Other

## Stops
- step 1, node 0: Look
  here.
"""


def over_seeds(name, seeds=12):
    return {row["dial"]: row for row in searchlens.open_lesson(name, seeds=seeds)["frequency"]}


def answer_at(name, position):
    choices = find_lesson(open_database(), name).prediction(position).choices
    [answer] = [text for text, right in choices if right]
    return answer


def figures(row, measure):
    return [run[measure] for run in row["runs"]]


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_shows_its_effect_and_stops_at_its_deviation(name):
    lesson = searchlens.open_lesson(name)
    assert lesson["shows"]
    assert lesson["deviation"] in [stop["kind"] for stop in lesson["stops"]]
    assert lesson["question"] and lesson["takeaway"] and "*" in lesson["evidence"]
    assert sum(right for _, right in find_lesson(open_database(), name).choices) == 1
    one, other = lesson["summaries"][:2]
    assert one["instance"] == other["instance"] and other["model"] != "exact"
    assert lesson["deviation"] in [each["kind"] for each in searchlens.deviations(other["id"])]
    assert searchlens.verify(other["id"])["identical"]


def test_sampling_shrinks_the_tree_and_searches_what_bfs_cannot():
    textbook, sampled, open_space = searchlens.open_lesson("sampled-actions")["summaries"]
    assert sampled["nodes"] < textbook["nodes"] / 5 and "frontier" in sampled["message"]
    assert open_space["status"] == "solved"
    with pytest.raises(searchlens.BadInput, match="legal moves"):
        searchlens.run(open_space["task"], method="bfs")


def test_a_right_evaluator_saves_dfs_work_and_a_wrong_one_loses_the_solution():
    rows = over_seeds("pruned-solution")
    blind, informed = figures(rows["100%"], "expanded")
    assert informed < blind and rows["100%"]["shown"] == 0 < rows["70%"]["shown"]


@pytest.mark.parametrize("name", ["overestimate", "cost-or-value"])
def test_the_twin_returns_a_longer_path_unless_h_is_a_true_cost(name):
    lesson = searchlens.open_lesson(name)
    one, other = lesson["summaries"]
    assert other["status"] == "solved" and other["cost"] > one["cost"]
    assert not searchlens.open_lesson(name, dial=lesson["dial"]["values"][0])["shows"]


def test_only_a_model_that_errs_breaks_the_bellman_equation():
    rows = over_seeds("not-bellman")
    assert rows["100%"]["shown"] == 0 and rows["40%"]["shown"] > 9


def test_a_closed_loop_recovers_from_imagined_states_and_pays_in_calls():
    rows = over_seeds("imagined-transition")
    assert rows["closed"]["shown"] < rows["open"]["shown"]
    assert figures(rows["closed"], "calls")[1] > 2 * figures(rows["open"], "calls")[1]
    assert (
        "grader rejects" in searchlens.open_lesson("imagined-transition")["summaries"][1]["message"]
    )


def test_without_undo_one_wrong_move_is_final():
    assert searchlens.open_lesson("no-way-back", dial="100%")["summaries"][1]["status"] == "solved"
    last_good = searchlens.open_lesson("no-way-back")
    assert [run["status"] for run in last_good["summaries"]] == ["solved", "failed"]


def test_the_coarser_the_scores_the_less_mcts_solves():
    solved = [figures(row, "solved")[1] for row in over_seeds("tied-scores").values()]
    assert solved[0] > 0.7 and solved[-1] == 0 and solved[2] <= solved[0]


def test_the_vote_beats_the_search_at_about_the_same_number_of_calls():
    for row in over_seeds("equal-cost", 40).values():
        (voting, searching), calls = figures(row, "solved"), figures(row, "calls")
        assert voting > searching and calls[0] == pytest.approx(calls[1], rel=0.2)


def test_the_lines_of_refinement_and_tree_search_cross():
    lesson, winners = find_lesson(open_database(), "evaluator-accuracy"), []
    for position, row in over_seeds(lesson.name, lesson.head.seeds).items():
        refining, searching = figures(row, "solved")
        winners.append("Refinement" if refining > searching else "Tree search")
        assert answer_at(lesson.name, position) == winners[-1] and refining != searching
        assert f"right {position} of the time" in lesson.prediction(position).question
    assert (winners[0], winners[-1]) == ("Refinement", "Tree search")


@pytest.mark.parametrize(
    ("name", "position", "answer"),
    [
        ("pruned-solution", "100%", "no longer explores dead ends"),
        ("overestimate", "100%", "shortest one"),
        ("cost-or-value", "a cost", "straight one"),
        ("cost-or-value", "a mark, converted", "straight one"),
        ("not-bellman", "100%", "5"),
        ("no-way-back", "100%", "both always do"),
        ("repeated-calls", "on", "Once or twice"),
    ],
)
def test_where_the_dial_removes_the_effect_the_answer_says_so(name, position, answer):
    assert answer in answer_at(name, position)
    assert not any(searchlens.open_lesson(name, dial=position, seed=n)["shows"] for n in range(4))


@pytest.mark.parametrize("name", NAMES)
def test_a_person_who_takes_the_models_place_is_asked(name):
    database, asked = open_database(), []
    lesson = find_lesson(database, name)
    for position in lesson.positions:
        assert answer_at(name, position)
        for run in open_lesson(database, lesson, position).runs[:2]:
            if models := roles_to_play(database, run):
                played = start_run(database, replace(run.spec, models=models))
                asked.append("questions" in searchlens.resume(played.id).summary())
    assert asked and all(asked)


def test_the_cache_saves_calls_and_says_so():
    off, on = (
        searchlens.open_lesson("repeated-calls", dial=d)["summaries"][1] for d in ("off", "on")
    )
    assert on["calls"] < off["calls"] / 2 and off["calls"] > 24
    sentences = [step.why.sentence for step in steps_of(searchlens.open_run(on["id"]))]
    assert any("The cache saved" in sentence for sentence in sentences)
    assert searchlens.verify(on["id"])["identical"]


def test_a_sampled_policy_never_beats_the_list():
    for row in over_seeds("needless-policy").values():
        assert figures(row, "calls")[0] == 0 < figures(row, "calls")[1]
        assert figures(row, "cost")[1] >= figures(row, "cost")[0]


def test_runs_are_listed_once_opened_and_made_only_once(cli):
    assert [each["runs"] for each in cli("list", "lessons")[1]] == [[]] * 12
    opened = cli("lesson", "overestimate")[1]["runs"]
    assert cli("lesson", "overestimate")[1]["runs"] == opened == [r.id for r in searchlens.runs()]
    assert {each["name"]: each["runs"] for each in cli("list", "lessons")[1]}[
        "overestimate"
    ] == opened
    searchlens.branch(opened[1], at=1)
    searchlens.open_run(opened[1]).delete()
    assert cli("lesson", "overestimate")[1]["summaries"][1]["status"] == "solved"


@pytest.mark.parametrize("method", ["astar", "tot-bfs", "tot-dfs", "rap", "lats", "react"])
def test_a_model_that_never_errs_is_accused_of_no_error(method):
    run = searchlens.run("blocksworld", method=method, model="sim:1.0")
    harmless = {"informed", "needless-policy", "repeated-call", "tied-scores"}
    assert {each["kind"] for each in searchlens.deviations(run)} <= harmless
    assert not searchlens.deviations(searchlens.run("blocksworld", method="astar", model="exact"))


def test_every_deviation_is_in_the_manual():
    manual = (ROOT / "docs/reference/diagnosis.md").read_text("utf-8")
    assert [name for name in [*DETECTORS, *NAMES] if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("save", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-16")])
def test_a_teachers_file_is_a_lesson(tmp_path, save):
    (path := tmp_path / "mine.md").write_bytes(save(OWN))
    lesson = searchlens.open_lesson(path, dial="50%", seeds=2)
    assert [run["model"] for run in lesson["summaries"]] == ["exact", "sim:0.5"]
    assert (lesson["title"], lesson["question"], len(lesson["frequency"])) == ("Mine", "Which?", 2)
    assert ("bookmark", "Look here.") in [(s["kind"], s["sentence"]) for s in lesson["stops"]]


def test_a_lesson_can_name_an_exported_run(tmp_path):
    run = searchlens.run("game24", method="cot", db=tmp_path / "other.db")
    searchlens.export(run, tmp_path / "mine.json")
    (path := tmp_path / "mine.md").write_text("---\nruns:\n- file: mine.json\n---\n# T\n")
    for _ in range(2):
        assert searchlens.open_lesson(path)["summaries"][0]["digest"] == run.summary()["digest"]
    assert len(searchlens.runs()) == 1


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("---\ntask", "task", "between two lines of ---"),
        ("effect:", "efect:", "unknown field `efect`"),
        ("method: astar, model: exact", "method: astra", "Did you mean 'astar'"),
        ("$dial", "$dail", "no value to $dail"),
        ("S.#", "S.?", "In mine.md"),
        ("[100%, 50%]", "[100%, 50%", "mine.md, line"),
        ("## Predict", "## Predict at 55%", "Did you mean '50%'"),
        ("## Stops", "## Stop", "Did you mean 'stops'"),
        ("step 1, node 0", "first", "is no stop"),
        ("task: grid\n", "", "has no task"),
        ("runs:", "runs: !!python/object/apply:os.getcwd", "runs no code"),
    ],
)
def test_a_faulty_lesson_is_explained(tmp_path, cli, old, new, said):
    (path := tmp_path / "mine.md").write_text(OWN.replace(old, new))
    status, result = cli("lesson", path)
    assert status == 2 and said in result["error"] and not searchlens.runs()


def test_a_faulty_file_does_not_hide_the_others_and_none_is_overwritten():
    first, second = (shelve(open_database(), OWN, "Mine") for _ in range(2))
    assert (first.name, second.name) == ("mine", "mine-2")
    first.path.write_text("no lesson")
    lessons, problems = shelf(open_database())
    assert len(lessons) == 13 and "mine.md" in problems[0]


@pytest.mark.parametrize(
    "titles",
    [("3.2 Pruning", "4.2 Pruning", "3.2 Pruning"), ("7", "7", "7"), ("long title " * 9,) * 3],
)
def test_lessons_with_like_titles_are_all_kept(titles):
    database = open_database()
    saved = [shelve(database, OWN.replace("Mine", f"No. {n}"), t) for n, t in enumerate(titles)]
    assert [find_lesson(database, each.name).title for each in saved] == ["No. 0", "No. 1", "No. 2"]


def test_files_that_differ_only_in_their_number_are_both_listed():
    (folder := folder_of(open_database())).mkdir()
    for number in (1, 2):
        (folder / f"{number} Pruning.md").write_text(OWN.replace("Mine", f"Week {number}"))
    listed = [(each["name"], each["title"]) for each in searchlens.list_lessons()[12:]]
    assert listed == [("pruning", "Week 1"), ("2-pruning", "Week 2")]
    assert searchlens.open_lesson("2-pruning")["title"] == "Week 2"


@pytest.mark.parametrize("made", ["in the app", "by hand"])
def test_a_lesson_outlives_its_runs(db, made, monkeypatch):
    parent = searchlens.run("game24", "2 5 7 9", method="tot-bfs")
    child = searchlens.branch(parent, 2, prune=1)
    child.bookmark(3, "The cut")
    text = from_bookmarks(child._info(), parent._info(), "Cuts", "", "")
    digests, folder = [run.summary()["digest"] for run in (parent, child)], db.with_name("mine")
    folder.mkdir()
    monkeypatch.setenv("SEARCHLENS_LESSONS", str(folder))
    if made == "by hand":
        (folder / "cuts.md").write_text(text.replace(parent.id, parent.id[:5].upper()))
    else:
        shelve(open_database(), text, "Cuts")
        monkeypatch.delenv("SEARCHLENS_LESSONS")
    for _ in range(2):
        searchlens.delete(searchlens.runs())
        lesson = searchlens.open_lesson(folder / "cuts.md")
        assert [run["digest"] for run in lesson["summaries"]] == digests
        assert "The cut" in [stop["sentence"] for stop in lesson["stops"]]


def test_a_lesson_is_analysed_once_for_all_visitors(monkeypatch):
    host = open_database()
    lesson = find_lesson(host, "overestimate")
    first = open_lesson(host.for_visitor("ann"), lesson)
    monkeypatch.delattr("searchlens.lessons.opening.story_of")
    assert open_lesson(host.for_visitor("ben"), lesson) == first


def test_a_shared_server_records_each_position_ahead_but_asks_no_real_model(
    monkeypatch, tmp_path, server
):
    host = open_database()
    monkeypatch.setattr("searchlens.lessons.shelf.BUILT_IN", tmp_path / "none")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    shelve(host, OWN.replace('"sim:$dial"', "openai:paid"), "Paid")
    lesson = shelve(host, OWN, "Free")
    record_ahead(host)
    monkeypatch.delattr("searchlens.running.planned.start_run")
    for position in lesson.positions:
        assert len(open_lesson(host.for_visitor("ann"), lesson, position).runs) == 2
    assert (server.requests, searchlens.runs()) == ([], [])
