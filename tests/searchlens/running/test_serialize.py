import json

import pytest

import searchlens


@pytest.fixture
def exported(tmp_path):
    run = searchlens.run("game24", method="tot-bfs", model="sim:1.0")
    return searchlens.export(run, tmp_path / "run.json")


def test_a_reformatted_file_imports_the_same(exported):
    digest = searchlens.runs()[0].summary()["digest"]
    # As JavaScript tools write it, with 20 for 20.0.
    data = json.loads(
        exported.read_text(), parse_float=lambda s: int(float(s)) if s.endswith(".0") else float(s)
    )
    exported.write_text(
        json.dumps(data, indent=2, sort_keys=True, ensure_ascii=False), "utf-16", newline="\r\n"
    )
    [copy] = searchlens.import_file(exported)
    assert copy.summary()["digest"] == digest
    assert searchlens.verify(copy)["identical"]


def test_a_run_of_many_blocks_is_exported_whole(tmp_path):
    [blocks] = searchlens.generate("blocksworld", 1, 1, settings={"blocks": 8})
    run = searchlens.run("blocksworld", blocks, method="bfs", model="exact", max_steps=2500)
    [copy] = searchlens.import_file(searchlens.export(run, tmp_path / "run.json"))
    assert copy.summary()["steps"] == 2500
    assert copy.nodes().equals(run.nodes())


def test_an_export_that_is_cut_off_is_refused_with_the_place(exported):
    exported.write_bytes(exported.read_bytes()[:-100])
    with pytest.raises(searchlens.BadInput, match=r"is cut off: .* at line 1, column"):
        searchlens.import_file(exported)


def test_text_that_looks_like_a_number_stays_text(tmp_path):
    run = searchlens.branch(
        searchlens.run("game24", method="tot-bfs"), replies={2: "inf"}, name="nan"
    )
    [copy] = searchlens.import_file(searchlens.export(run, tmp_path / "run.json"))
    assert (copy.calls().reply[1], copy.summary()["name"]) == ("inf", "nan")


def test_a_paused_run_resumes_elsewhere_and_its_address_stays_behind(served, server, tmp_path):
    path = searchlens.export(served(pause_at=2), tmp_path / "run.json")
    assert server.url not in path.read_text()
    [copy] = searchlens.import_file(path, db=tmp_path / "other.db")
    assert (
        searchlens.resume(copy, base_url=server.url).summary()["digest"]
        == served().summary()["digest"]
    )


def without_defaults_or_solution(data):
    """As the first release wrote it: the task has been corrected since, but its judge has not."""
    del data["spec"]["defaults"]
    data["solution"] = []


def patch(data):
    return data["steps"][1]["change"]["patches"][0]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.update(version=2), "Upgrade SearchLens"),
        (lambda data: data.pop("format"), "not a SearchLens run"),
        (lambda data: data.pop("steps"), "missing required field `steps`"),
        (lambda data: data["steps"].pop(), "do not match its digest"),
        (lambda data: data["calls"].pop(), "calls are missing"),
        (lambda data: data.update(solution=[]), "the grader rejects"),
        (without_defaults_or_solution, "the grader rejects"),
        (lambda data: data.update(name="\ud800"), "damaged"),
        (lambda data: data["spec"].update(models={}), "no default model"),
        (lambda data: data["spec"].update(models={"default": "sim:x"}), "accuracy"),
        (lambda data: patch(data).update(parent=1), "impossible parent"),
        (lambda data: patch(data).update(depth="deep"), r"in step 1, .*patches\[0\]\.depth"),
        (lambda data: data.update(steps={}), "damaged"),
        (lambda data: patch(data).update(id=500), "unknown node"),
        (lambda data: patch(data).update(depth=10**30), "too large"),
    ],
)
def test_a_damaged_file_is_refused_and_nothing_is_stored(exported, damage, cause):
    data = json.loads(exported.read_text())
    damage(data)
    exported.write_text(json.dumps(data))
    with pytest.raises(searchlens.BadInput, match=cause):
        searchlens.import_file(exported)
    assert len(searchlens.runs()) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON"),
        (b'{"a":\n[1', "line 2"),
        (b"[" * 10**5, "nested"),
        (b"\0\1", "not a text file"),
    ],
    ids=["empty", "cut off", "deep", "binary"],
)
def test_a_file_that_is_not_a_run_is_refused(tmp_path, content, cause):
    (tmp_path / "x.json").write_bytes(content)
    with pytest.raises(searchlens.BadInput, match=cause):
        searchlens.import_file(tmp_path / "x.json")


def test_verify_notices_an_altered_reply(exported):
    data = json.loads(exported.read_text())
    data["calls"][1]["reply"]["text"] = "likely"
    exported.write_text(json.dumps(data))
    assert searchlens.verify(searchlens.import_file(exported)[0])["first_difference"] == 2
