import sys

import pytest

import searchlens
from engine.methods import all_methods
from engine.tasks.blocksworld import EXAMPLE as PDDL
from tests.support import task

MAP = "type octile\nheight 3\nwidth 3\nmap\n...\n.T.\n...\n"
ENDS = {"start": "0,0", "goal": "2,2"}


def digest(name, **given):
    return searchlens.run(name, method="astar", model="exact", max_steps=40, **given).summary()[
        "digest"
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("game24", "4,9,10,13"),
        ("game24", "[4, 9, 10, 13]"),
        ("game24", [13, 10, 9, 4]),
        ("game24", "\ufeff4\t9\xa010;13.0\r\n"),
        ("blocksworld", PDDL.upper()),
        ("blocksworld", "; a comment (\r\n" + PDDL.replace("a b c", "a b c - block")),
        ("blocksworld", PDDL.replace("ontable", "on-table").replace("handempty", "arm-empty")),
        ("grid", task("grid").example.split()),
        ("grid", task("grid").example.replace("\n", "\\n")),
        ("cube", "r u’ f2"),
        ("cube", '["R", "U\'", "F2"]'),
        ("grid", "\n  " + task("grid").example.lower().replace("\n", "  \r\n  ") + "\n\n"),
    ],
)
def test_ordinary_variations_run_as_the_clean_input_does(name, text):
    assert digest(name, input=text) == digest(name)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["game24", "blocksworld", "grid", "cube"])
def test_files_saved_on_windows_read_the_same(name, encoding, tmp_path):
    path = tmp_path / "instance.txt"
    path.write_text(task(name).example + "\n", encoding, newline="\r\n")
    assert digest(name, file=path) == digest(name, input=path) == digest(name)


@pytest.mark.parametrize(
    ("name", "text", "settings", "cause"),
    [
        ("game24", "1 2 3 4 5", {}, "four numbers, but got 5"),
        ("game24", "", {}, "but got 0"),
        ("game24", "1 2 three 4", {}, "'three' is not a whole number"),
        ("grid", "S..\n..\n..G", {}, "length: row 2 has 2 cells"),
        ("grid", "S.x\n..G", {}, "Row 1 of the map holds 'X'"),
        ("grid", "S..\n...", {}, "no goal"),
        ("grid", "S.S\n..G", {}, "2 cells marked S"),
        ("grid", "S" + "." * 2000 + "G", {}, "limit of 1024"),
        ("grid", MAP, {}, "no start"),
        ("grid", MAP, ENDS | {"goal": "1,1"}, "1,1 is a wall"),
        ("grid", MAP, ENDS | {"goal": "3,1"}, "off the map"),
        ("grid", MAP[:-4], ENDS, "says 3 rows of 3, but 2"),
        ("blocksworld", PDDL[:-2], {}, "2 of its brackets never close"),
        ("blocksworld", PDDL.replace(":init", ":innit"), {}, "not expected on line 4"),
        ("blocksworld", PDDL.replace("(on b c)", "(on b z)"), {}, "names block 'z'"),
        ("blocksworld", PDDL.replace("(on b c)", "(near b c)"), {}, "not a Blocksworld fact"),
        ("blocksworld", PDDL.replace("(ontable b)", ""), {}, "block b in 0 places"),
        ("blocksworld", PDDL.replace("(clear b)", ""), {}, r"Add \(clear b\)"),
        ("blocksworld", "(define (domain blocks))", {}, "holds a domain"),
        ("blocksworld", "(" * 5000, {}, "brackets deep"),
        ("cube", "R U3", {}, "'3' is not a cube move"),
        ("game24", None, {"wieght": 2}, "Did you mean 'weight'"),
        ("game24", None, {"weight": "nan"}, "weight must be a number"),
        ("game24", None, {"breadth": "1.5"}, "breadth must be a whole number from 1 to 100"),
        ("game24", None, {"ties": "fist"}, "Did you mean 'first'"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(name, text, settings, cause):
    with pytest.raises(searchlens.BadInput, match=cause):
        searchlens.run(name, text, method="astar", settings=settings)
    assert searchlens.runs() == []
    assert getattr(sys, "tracebacklimit", None) != 0


@pytest.mark.parametrize(
    ("name", "text"),
    [("game24", "1 1 1 1"), ("grid", "S#G"), ("blocksworld", PDDL.replace("(on b c)", "(on b a)"))],
)
@pytest.mark.parametrize("model", ["exact", "sim"])
def test_an_unsolvable_instance_fails(name, text, model):
    for method in [m["name"] for m in searchlens.list_methods() if name in m["tasks"]]:
        if model == "exact" and all_methods()[method].writes:
            continue
        run = searchlens.run(name, text, method=method, model=model)
        assert run.summary()["status"] == "failed", method


@pytest.mark.parametrize(
    ("name", "text", "settings", "answer", "reason"),
    [
        ("game24", None, {}, ["13 - 9 = 5"], "it makes 4"),
        ("game24", None, {}, ["9 + 9 = 18"], "uses 9, which is not left"),
        ("game24", "0 1 2 3", {}, ["1 / 0 = 0"], "divides by zero"),
        ("blocksworld", None, {}, ["(pick-up a)"], "needs (clear a)"),
        ("blocksworld", None, {}, ["(pick-up b)", "(unstack c a)"], "needs (handempty)"),
        ("grid", "S#G", {}, [[0, 0], [1, 0], [2, 0]], "wall"),
        ("grid", "S.G", {}, [[0, 0], [2, 0]], "not to a neighbouring cell"),
        ("grid", "S.\n.G", {}, [[0, 0], [1, 1]], "not to a neighbouring cell"),
        ("grid", "S.G", {}, [[1, 0], [2, 0]], "must begin at the start"),
        ("grid", MAP, ENDS, [[0, 0], [1, 0], [2, 1], [2, 2]], "cuts a corner"),
    ],
)
def test_the_judge_names_the_broken_rule(name, text, settings, answer, reason):
    verdict = searchlens.judge(name, text, answer=answer, settings=settings)
    assert not verdict["feasible"]
    assert reason in verdict["reason"]


def test_the_judge_tells_correct_from_optimal():
    verdict = searchlens.judge("cube", "R", answer=["R", "R2"])
    assert (verdict["correct"], verdict["optimal"], verdict["cost"], verdict["best_cost"]) == (
        True,
        False,
        2,
        1,
    )


def test_the_judge_takes_fractions():
    answer = ["8 / 3 = 8/3", "3 - 8/3 = 1/3", "8 / 1/3 = 24"]
    assert searchlens.judge("game24", "3 3 8 8", answer=answer)["optimal"]


def test_a_scramble_of_all_six_faces_is_solved_with_three():
    run = searchlens.run("cube", "L D' B2 R", method="astar", model="exact").summary()
    assert (run["status"], run["cost"]) == ("solved", 4)


@pytest.mark.parametrize(
    ("word", "encoding"), [("大阪", "shift_jis"), ("上海", "gbk"), ("Malmö", "cp1252")]
)
def test_a_file_in_an_older_encoding_is_refused_and_never_garbled(tmp_path, word, encoding):
    (file := tmp_path / "problem.txt").write_bytes(f"Think.\nWhere is {word}?".encode(encoding))
    with pytest.raises(searchlens.BadInput, match=r"see line 2\). Save it as UTF-8"):
        searchlens.run("custom", file=file, method="io")
