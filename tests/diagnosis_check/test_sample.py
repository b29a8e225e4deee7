"""A seeded sample of the check, and proof that the check can fail."""

import ast
import json
from itertools import islice
from pathlib import Path

import pytest

import searchlens
from tests.diagnosis_check.brute_force import Recorded
from tests.diagnosis_check.claims import check_claims
from tests.diagnosis_check.repairs import check_repair
from tests.diagnosis_check.sample import case, checked_runs
from tests.diagnosis_check.sentences import FalseClaim


# Stretches with no blind search of the cube, which takes a minute.
@pytest.mark.parametrize("first_seed", [0, 300, 3000, 4000])
def test_no_diagnosis_of_a_sample_of_failed_runs_makes_a_false_claim(first_seed, tmp_path):
    results = list(islice(checked_runs(tmp_path, first_seed), 10))
    assert [(each.command, each.error) for each in results if each.error] == []
    assert sum(bool(each.tested) for each in results) >= 8


@pytest.mark.parametrize("seed", [4947, 6417, 6890, 8969, 14214])
def test_a_run_whose_diagnosis_was_once_false(seed, tmp_path):
    result = next(checked_runs(tmp_path, seed))
    assert result.command.endswith(str(seed)) and result.tested and not result.error


def test_a_false_move_on_one_path_is_no_cause_while_good_nodes_are_still_made():
    task, text, options = case(14062)
    found = searchlens.why(searchlens.run(task, text, **options), fix=False)
    assert (found["cause"], found["evidence"]) == (None, None)
    assert found["remarks"][0].startswith("Move 1 breaks the rules")


def test_the_check_shares_no_code_with_the_analysis():
    for file in Path(__file__).parent.glob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
        modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        assert not [m for m in modules if m.startswith(("engine.analysis", "searchlens.debugging"))]
        used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        assert not used & {"cost_to_go", "distance_by_ideas", "hunch"}


def recorded(id, folder):
    return Recorded(json.loads(searchlens.export(id, folder / "run.json").read_text("utf-8")))


@pytest.mark.parametrize(
    ("true", "false", "complaint"),
    [
        ("“R'” would", "“F2” would", "no shortest route"),
        ("“U” (node 9)", "the start", "another cause or node"),
        ("7 others", "6 others", "it gave"),
        ("Only longer paths were left.", "It was bad luck.", "no test for"),
    ],
)
def test_the_check_catches_a_falsified_sentence(true, false, complaint, tmp_path):
    run = searchlens.run("cube", method="tot-bfs", model="sim:0.7", seed=14, settings={"width": 2})
    failed, found = recorded(run.id, tmp_path), searchlens.why(run, fix=False)
    assert check_claims(failed, found) and true in found["explanation"]
    with pytest.raises(FalseClaim, match=complaint):
        check_claims(failed, found | {"explanation": found["explanation"].replace(true, false)})


def test_the_check_catches_a_wrong_step_and_a_repair_that_changes_nothing(tmp_path):
    run = searchlens.run("blocksworld", method="rap", seed=6)
    failed, found = recorded(run.id, tmp_path), searchlens.why(run, fix=True)
    with pytest.raises(FalseClaim, match="in play after step 2"):
        check_claims(failed, found | {"lost_at": 2, "fault_at": 2})
    with pytest.raises(FalseClaim, match="same reply"):
        check_repair(failed, found, check_claims(failed, found), failed)
