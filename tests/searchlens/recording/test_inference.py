"""The inferred tree, on a published log, and what a diagnosis may say of one."""

import json
from pathlib import Path

import pytest

import searchlens
from searchlens.cli import main
from tests.real_programs.tree_log import LoggedModel, score
from tests.searchlens.recording.programs import GREEDY, greedy_model

LOG = Path(__file__).parents[4] / "shared/data/tot-gpt4-game24.json"
# A beam of five, in words of our own.
BEAM = """
WORTH, known = {"sure": 20, "likely": 1, "impossible": 0.001}, {}

def left(puzzle, chain):
    return chain.strip().split("\\n")[-1].split("left: ")[-1].split(")")[0] or puzzle

def worth(puzzle, chain):
    if "left: " in (line := chain.strip().split("\\n")[-1]):
        prompt = f"Can these numbers still make 24? End with one word.\\n{left(puzzle, chain)}\\n"
    else:
        answer = line.lower().replace("answer: ", "")
        prompt = f"Check the sum below, by digits.\\nInput: {puzzle}\\nAnswer: {answer}\\nJudge:"
    if prompt not in known:
        known[prompt] = sum(WORTH.get(x.split()[-1], 0) for x in sorted(ask_all(prompt, n=3)))
    return known[prompt]

for puzzle in PUZZLES:
    beam = [""]
    for _ in range(4):
        made = []
        for chain in beam:
            prompt = f"Combine two of the numbers, in every way.\\nNumbers: {left(puzzle, chain)}"
            if left(puzzle, chain) == "24":
                prompt = f"Write these steps as one expression.\\n{puzzle}\\n{chain}"
            made += [f"{chain}{line}\\n" for line in ask(prompt, n=1).split("\\n")]
        beam = sorted(dict.fromkeys(made), key=lambda x: -round(worth(puzzle, x), 3))[:5]
"""


@pytest.mark.skipif(not LOG.exists(), reason="needs the published log")
def test_the_nodes_of_a_published_search_get_their_parents_and_verdicts(record, server):
    log = json.loads(LOG.read_text())[:6]
    server.answer = LoggedModel(log)
    run = record(f"PUZZLES = {[x['steps'][0]['x'] for x in log]}\n{BEAM}")
    total, _, right = score(log, searchlens.show(run))
    assert total > 400 and right >= 0.95 * total


GOOD, BAD = "13 - 9 = 4 (left: 4 4 10)", "13 * 10 = 130 (left: 4 9 130)"
ONE_CHOICE = f"""
for line in ask("List steps for 4 9 10 13.").splitlines():
    ask_all(f"Can this step lead to 24?\\n{{line}}", n=2)
ask("Go on from here, please.\\n{BAD}")
"""


@pytest.mark.parametrize(
    ("verdicts", "cause"),
    [
        (["impossible", "likely"], "evaluator"),
        (["likely", "likely"], "tie"),
        # Their mean is the other's, but the program may add them up in any way.
        (["impossible", "sure"], None),
    ],
)
def test_a_ranking_is_blamed_only_where_any_rule_would_give_it(record, server, verdicts, cause):
    def answer(prompt, body):
        if "n" not in body:
            return f"{BAD}\n{GOOD}" if "List" in prompt else "130 + 9 = 139 (left: 4 139)"
        words = verdicts if GOOD in prompt else ["likely"] * 2
        return {"choices": [{"message": {"content": word}} for word in words]}

    server.answer = answer
    found = searchlens.why(record(ONE_CHOICE, task="game24", input="4 9 10 13"))
    assert (found["cause"], found["node"]) == (cause, "2")
    assert found["explanation"].endswith("inferred from the program's calls.")


TWO_LEVELS = """
beam = ["4 9 10 13"]
for _ in range(3):
    made = [line for state in beam for line in ask(f"List the next steps.\\n{state}").splitlines()]
    beam = sorted(made, key=lambda line: -int(ask(f"Score this step, please.\\n{line}")))[:2]
"""


def test_a_beam_that_expands_before_it_scores_is_lost_at_the_next_choice(record, server, capsys):
    misjudged, rival = "10 - 4 = 6 (left: 4 6)", "9 + 4 = 13 (left: 13 130)"
    other = "130 + 4 = 134 (left: 9 134)"
    proposals = {
        "4 9 10 13": f"{GOOD}\n{BAD}",
        GOOD: misjudged,
        BAD: f"{rival}\n{other}",
        rival: "130 + 13 = 143 (left: 143)",
        other: "134 + 9 = 143 (left: 143)",
    }

    def answer(prompt, body):
        line = prompt.splitlines()[-1]
        return proposals[line] if "List" in prompt else {GOOD: "9", misjudged: "1"}.get(line, "5")

    server.answer = answer
    found = searchlens.why(run := record(TWO_LEVELS, task="game24", input="4 9 10 13"))
    assert (found["cause"], found["node"], found["call"]) == ("evaluator", "3", "6")
    assert (found["fault_at"], found["lost_at"]) == (6, 9)
    assert main(["why", run.id]) == 0
    assert capsys.readouterr().out.endswith(f"`searchlens branch {run.id} --reply 6=TEXT`.\n")


def test_solved_runs_and_their_branches_can_be_exported_and_imported(record, server, tmp_path):
    server.answer = greedy_model
    run = record(GREEDY, expect="12")
    for each in (run, searchlens.branch(run, 2, model="other")):
        [again] = searchlens.import_file(searchlens.export(each, tmp_path / "run.json"))
        assert again.summary()["status"] == "solved" and again.summary()["inferred"]
        assert again.summary()["digest"] == each.summary()["digest"]
        assert searchlens.show(again)["tree"][1]["fields"] == {"verdicts": "3"}
    assert Path(searchlens.export(run, tmp_path / "blind.html", anonymous=True)).exists()


def test_an_edited_prompt_keeps_its_place_in_the_tree(record, server):
    run = record()
    server.answer = lambda prompt, body: (
        "1" if prompt == "Be harsh." else greedy_model(prompt, body)
    )
    shown = searchlens.show(searchlens.branch(run, prompts={2: "Be harsh."}))
    assert [shown["call_log"][1][name] for name in ("role", "prompt")] == ["evaluator", "Be harsh."]
    assert [node["value"] for node in shown["tree"][1:3]] == [1, 2] and shown["nodes"] == 7


def test_the_root_is_the_problem_that_the_first_prompt_names(record, server):
    server.answer = lambda prompt, body: "7" if "Rate" in prompt else "1. Add.\n2. Halve."
    source = """
        for line in ask("Problem: reach 24.\\nPropose two steps.").splitlines():
            ask(f"Rate this step from 0 to 9.\\n{line}")
    """
    assert list(record(source).nodes().state) == ["Problem: reach 24.", "1. Add.", "2. Halve."]
