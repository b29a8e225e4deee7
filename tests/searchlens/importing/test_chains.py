import json

import pytest

import searchlens
from tests.chains import chain, imported

pytestmark = pytest.mark.usefixtures("in_bulk")


def test_each_chain_is_a_run_whose_step_k_is_at_depth_k(tmp_path):
    unanswered = chain(target=7)
    del unanswered["answer"]
    records = [chain(mistake_index=3), unanswered, chain(target=None)]
    lost, right, unjudged = imported(tmp_path, *records)
    assert [(n["depth"], n["action"]) for n in searchlens.show(lost)["tree"][1:]] == [
        *enumerate(chain()["steps"], 1)
    ]
    assert [n["id"] for n in searchlens.show(lost)["tree"] if n["fields"]] == ["4"]
    assert [run.summary()["correct"] for run in (lost, right, unjudged)] == [False, True, None]
    assert (lost.summary()["gold"], lost.summary()["predicted"]) == ("12", "7")
    again = searchlens.import_file(searchlens.export(lost, tmp_path / "chain.json"))[0]
    assert again.summary()["digest"] == lost.summary()["digest"]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([chain()], indent=2),
        json.dumps({key.title(): value for key, value in chain().items()}),
        json.dumps(chain(steps="\n\n".join(chain()["steps"]))),
        f"\ufeff\r\n{json.dumps(chain())}\r\n\r\n",
    ],
)
def test_it_is_read_as_people_save_it(tmp_path, text):
    (path := tmp_path / "saved.txt").write_text(text, "utf-8")
    assert (
        searchlens.import_file(path)[0].summary()["digest"]
        == imported(tmp_path).summary()["digest"]
    )


def test_a_title_above_the_chains_is_named(tmp_path):
    (path := tmp_path / "titled.jsonl").write_text(f"My chains\n{json.dumps(chain())}")
    with pytest.raises(searchlens.BadInput, match="line 1: this is not JSON, and JSON follows"):
        searchlens.import_file(path)


@pytest.mark.parametrize(
    "fields, said",
    [
        ({"steps": []}, "one or more texts"),
        ({"steps": [{"text": "a"}]}, "one or more texts"),
        ({"steps": ["a b"] * 1001}, "1,000 steps"),
        ({"input": " "}, 'no "input"'),
        ({"target": {"a": 1}}, '"target" is not one text'),
    ],
)
def test_a_bad_chain_is_named_by_its_line_and_nothing_is_stored(tmp_path, fields, said):
    with pytest.raises(searchlens.BadInput, match=f"line 2: .*{said}"):
        imported(tmp_path, chain(), chain(**fields))
    assert searchlens.runs() == []
