import searchlens
from searchlens.location import open_database
from searchlens.viewing.run_groups import grouped
from searchlens.viewing.run_search import matcher
from storage.listing import listed_runs
from storage.runs import update_run
from storage.sweeps import all_sweeps

SWEEP = 'name = "Pair"\ntasks = ["game24"]\nmethods = ["io", "cot"]\n'


def groups():
    database = open_database()
    found = grouped(listed_runs(database), all_sweeps(database))
    return [(g.kind, g.title, [(run.id, depth) for run, depth in g.members]) for g in found]


def test_branches_follow_their_run_which_moves_up_with_the_newest_of_them():
    root = searchlens.run("game24", method="tot-bfs")
    first = searchlens.branch(root, 2, prune=1)
    other = searchlens.run("game24", method="io")
    second, deeper = searchlens.branch(root, 2, prune=2), searchlens.branch(first, 3, prune=3)
    family = [(root.id, 0), (first.id, 1), (deeper.id, 2), (second.id, 1)]
    assert groups() == [("run", "", family), ("run", "", [(other.id, 0)])]
    first.delete()
    assert groups()[0] == ("run", "", [(deeper.id, 0)])


def test_an_experiment_holds_its_runs_and_their_branches(tmp_path):
    (file := tmp_path / "pair.toml").write_text(SWEEP)
    searchlens.sweep(file)
    branch = searchlens.branch(searchlens.runs()[0], 0)
    [(kind, title, members)] = groups()
    assert (kind, title, len(members)) == ("experiment", "Pair", 3) and (branch.id, 1) in members


def test_only_imported_runs_are_grouped_by_their_file(tmp_path):
    for number in (1, 2):
        (file := tmp_path / "log.csv").write_text(f"id,parent,state\n1,,a\n2,1,b{number}")
        [run] = searchlens.import_file(file)
        run.annotate(f"record {number} of log.csv")
    searchlens.run("game24", method="io", name="week 1 of log.csv")
    assert [(kind, len(members)) for kind, _, members in groups()] == [("run", 1), ("log", 2)]


def test_a_run_whose_worker_has_died_is_listed_as_interrupted():
    run = searchlens.run("game24", method="tot-bfs", pause_at=1)
    update_run(open_database(), run.id, status="running")
    assert [each.status for each in listed_runs(open_database())] == ["interrupted"]


def test_a_search_finds_branches_by_that_word_and_by_their_parents_id():
    root, _ = searchlens.run("game24", method="tot-bfs"), searchlens.run("game24", method="io")
    branch, runs = searchlens.branch(root, 2, prune=1), listed_runs(open_database())
    assert [run.id for run in filter(matcher("branch"), runs)] == [branch.id]
    assert [run.id for run in filter(matcher(root.id), runs)] == [branch.id, root.id]
