"""The tasks whose state is a text: their files, their judges and their drawings."""

import gzip
import json
from random import Random
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import searchlens
from engine.models.sandboxed import is_built_in
from engine.offers import Offer
from engine.tasks import all_tasks
from engine.tasks.code.samples import SAMPLES
from engine.tasks.knowledge_graph.reader import read_graph
from engine.tasks.parsing.arithmetic import calculate
from tests.support import public_data, task
from viz.svg.drawing import to_svg

NAMES = [name for name, kind in all_tasks().items() if Offer.RULES not in kind.offers]
JUDGED = [name for name in NAMES if name not in ("custom", "writing")]
MBPP = {
    "text": "Write a function to double a number.",
    "code": "def double(n):\r\n\treturn n * 2",
    "task_id": 11,
    "test_setup_code": "",
    "test_list": ["assert double(2) == 4", "assert double(3) == 6"],
}
TRIPLES = [["Ayby", "lies on", "Esk, upper"], ["Esk, upper", "flows into", "Grey Sea"]]


def verdict(name, answer, text=None, **settings):
    found = searchlens.judge(name, text, answer=answer, settings=settings)
    return found["feasible"], found["correct"], found["reason"]


@pytest.mark.parametrize("name", JUDGED)
@given(seed=st.integers(0, 10**6))
def test_generated_instances_are_solved_by_a_perfect_model(name, seed):
    text = searchlens.generate(name, 1, seed)[0]
    run = searchlens.run(name, text, method="react", model="sim:1.0").summary()
    assert run["status"] == "solved"
    assert verdict(name, run["solution"], text)[1]
    assert not verdict(name, run["solution"][:-1], text)[1]


@pytest.mark.parametrize("name", NAMES)
@given(seed=st.integers(0, 10**6))
def test_states_read_back_and_draw(name, seed):
    instance, rng = task(name), Random(seed)
    state = instance.initial
    while ideas := instance.ideas(state):
        state = rng.choice(ideas).state
        assert instance.read_state(instance.describe(state)) == state
        assert len(ElementTree.fromstring(to_svg(instance.picture(state)))) > 1


@pytest.mark.parametrize("name", NAMES)
@given(reply=st.text('0179 ()[]{}.,/-+*=:?#→\n\t\x00<&"\\eE', max_size=30))
def test_any_reply_is_read_or_declined_and_stays_text(name, reply):
    instance = task(name)
    for opening in ["", "Answer: ", "calculate[", "follow ", "set_day("]:
        for move in instance.read_plan(opening + reply, instance.initial):
            if made := instance.apply(instance.initial, move.action):
                ElementTree.fromstring(to_svg(instance.picture(made.state)))
                assert instance.ideas(made.state) is not None


@pytest.mark.parametrize("name", JUDGED)
@pytest.mark.parametrize("answer", [[], [None], [{}], [""], [[1]], ["nonsense"], [1e308]])
def test_a_malformed_answer_is_never_correct(name, answer):
    assert not verdict(name, answer)[1]


@pytest.mark.parametrize("name", ["word-problem", "sub-questions", "calculator"])
def test_a_perfect_model_solves_the_published_gsm8k_problems(name):
    path = public_data("gsm8k-60.jsonl")
    for number in range(1, 61):
        run = searchlens.run(
            name, file=path, method="react", model="sim:1.0", settings={"record": number}
        )
        assert run.summary()["status"] == "solved", number


@pytest.mark.parametrize("answer", ["Answer: 1,200", "$1200.00", 1200])
def test_a_number_is_judged_however_it_is_written(answer):
    assert verdict("word-problem", [answer], "How much?\n#### 1,200")[1]
    assert verdict("word-problem", [answer], "How much?\n#### -1200")[:2] == (True, False)


@pytest.mark.parametrize(
    "reply",
    [
        "The final answer is:\n\\[\n\\boxed{18}\n\\]",
        "The answer is:\n18",
        "**Final Answer**\n\n$18.00",
        "First, the answer is found by multiplying 6 by 3.\nAnswer: 18",
        "Answer: 6 pens cost $18",
        "Answer: 18 dollars for 6 pens",
        "The answer is 15.\nWait, 6*3 is 18.\nAnswer: 18",
        "Answer: Let's think step by step.\n6 * 3 = 18\nAnswer: 18\nLet me know if 2 is wrong!",
        "So the answer is 6 × 3 = 18.",
        "6 * 3 = 18\n#### 18",
        "6 pens at $3 come to 18 dollars.",
    ],
)
def test_the_answer_is_found_however_a_reply_words_it(reply):
    assert task("word-problem").read_plan(reply, ())[-1].action == "Answer: 18"


def test_the_last_step_allowed_asks_for_the_answer():
    run = searchlens.run(
        "custom", method="react", settings={"depth": 3, "policy": "naive"}, model="sim:1.0"
    )
    assert ["This is the last step" in prompt for prompt in run.calls().prompt] == [
        False,
        False,
        True,
    ]


def test_a_custom_problem_skips_manners_and_keeps_a_whole_answer():
    reply = (
        "Sure! I'd be happy to help.\n\n**Step 1:** Pick the colours.\n"
        "Answer:\nRoses are red,\nViolets are blue\n\nLet me know if you'd like more!"
    )
    assert [move.action for move in task("custom").read_plan(reply, ())] == [
        "Pick the colours.",
        "Answer: Roses are red, / Violets are blue",
    ]


def test_an_error_is_carried_forward_by_the_simulated_model():
    problem = task("word-problem")
    slipped = problem.extend((), "7 * 24 = 170").state
    assert problem.ideas(slipped)[0].action == "170 - 27 = 143"


@pytest.mark.parametrize(
    "text", ["2 ** 9", "__import__('os')", "1/0", "(" * 150, "1 2", "()", "1//2"]
)
def test_the_calculator_does_arithmetic_only(text):
    assert calculate(text) is None
    assert calculate("$1,000 × (2 − 0.5)") == 1500


@pytest.mark.parametrize(("name", "text"), [("custom", None), ("word-problem", "How many legs?")])
def test_a_run_with_no_known_answer_is_finished_and_not_solved(name, text):
    run = searchlens.run(name, text, method="tot-bfs").summary()
    assert (run["status"], run["cost"]) == ("finished", None)
    assert "simulated model needs a known answer" in run["message"]
    with pytest.raises(searchlens.BadInput, match="no known answer"):
        verdict(name, run["solution"], text)


@pytest.mark.parametrize("record", ["2", "spread"])
def test_a_run_keeps_only_its_record_of_a_compressed_file(tmp_path, record):
    path = tmp_path / "problems.jsonl.gz"
    path.write_bytes(gzip.compress("\r\n\r\n".join(SAMPLES).encode()))
    run = searchlens.run(
        "code", file=path, method="io", model="sim:1.0", settings={"record": record}
    )
    assert [run.summary()[key] for key in ("instance", "status")] == ["spread", "solved"]
    assert "digit_sum" not in searchlens.export(run, tmp_path / "run.json").read_text()


@pytest.mark.parametrize("text", [json.dumps(MBPP), json.dumps([MBPP, MBPP], indent=2)])
def test_mbpp_shows_its_first_test_and_hides_the_rest(text):
    run = searchlens.run("code", text, method="lats", model="sim:1.0")
    assert run.summary()["solution"] == ["def double(n):", "    return n * 2"]
    assert ["double(3)" in prompt for prompt in run.calls().prompt].count(True) == 1
    assert verdict("code", ["def double(n): return 4"], text)[:2] == (True, False)


@pytest.mark.parametrize(
    "reply",
    [
        "Sure:\n```python\ndef spread(numbers):\n    if not numbers:\n        return 0\n"
        "    return max(numbers) - min(numbers)\n```\nDone.",
        "```\nif not numbers:\n    return 0\nreturn max(numbers) - min(numbers)\n```",
        "if not numbers:\n        return 0\n    return max(numbers) - min(numbers)",
    ],
)
def test_a_program_is_read_whole_flush_left_or_trimmed(reply):
    code = task("code", SAMPLES[1])
    assert code.check(code.solution(code.read_plan(reply, code.initial))).correct


def test_bad_code_costs_only_its_own_result(tmp_path):
    target = tmp_path / "touched"
    assert "forbid" in verdict("code", [f"    open({str(target)!r}, 'w')"])[2]
    assert not target.exists()
    assert verdict("code", ["    return ("])[0] is False


def test_only_the_samples_count_as_built_in_where_code_cannot_be_confined():
    run = searchlens.run("code", method="pg-td", model="sim:0.5")
    assert all(map(is_built_in, run.calls().query("role == 'sandbox'").prompt))
    reaching_out = ["import os", "open('a')", "eval(text)", "text.__class__", "ｅｖａｌ(text)"]
    assert not any(map(is_built_in, reaching_out))


def test_verify_and_import_run_no_code(tmp_path, monkeypatch):
    run = searchlens.run("code", method="pg-td", model="sim:1.0")
    monkeypatch.setattr("subprocess.Popen", None)
    [copy] = searchlens.import_file(searchlens.export(run, tmp_path / "run.json"))
    assert searchlens.verify(copy)["identical"]
    assert copy.summary()["status"] == "solved"


@pytest.mark.parametrize("separator", [",", "\t", ";", "|"])
@pytest.mark.parametrize("header", [[], [["Subject", "Predicate", "Object"]]])
def test_triples_load_with_any_separator(separator, header):
    rows = [separator.join(f'"{cell}"' for cell in row) for row in header + TRIPLES]
    settings = {"question": "Where does ayby's river end?", "answer": "the grey sea|Gray Sea"}
    run = searchlens.run(
        "knowledge-graph", "\n".join(rows), method="tog", model="sim:1.0", settings=settings
    )
    assert run.summary()["solution"][2] == "take Esk, upper"
    assert run.summary()["status"] == "solved"


def test_a_header_names_the_columns_and_spellings_of_an_entity_are_one():
    text = "My graph\nid,object,subject,relation\n1,Esk,Ayby,lies on\n2,Grey Sea,ESK.,flows into"
    graph = task("knowledge-graph", text, question="Where is Ayby?", answer="Grey Sea")
    assert graph.hunch(()) == 6


@pytest.mark.parametrize(
    "header", ["h,r,t", "Head Entity,Relation,Tail Entity", "entity 1,rel,entity 2"]
)
def test_a_header_is_no_triple_even_if_it_is_repeated(header):
    text = f'# a, b, c\n{header}\nAyby,on,Esk\n{header}\n"#1 Hit",about,Esk'
    assert read_graph(text).triples == [("Ayby", "on", "Esk"), ("#1 Hit", "about", "Esk")]


def test_a_title_may_stand_above_a_data_set_as_a_comment():
    assert task("custom", '# Mine\n[\n{"question": "a", "answer": "b"}]').question == "a"


def test_a_unicode_line_separator_in_a_record_is_a_line_break():
    text = '{"question": "One.\u2028Two?", "answer": 2}'
    assert searchlens.judge("word-problem", text, answer=["Answer: 2"])["correct"]


def test_an_answer_in_a_sentence_is_the_one_entity_that_it_adds():
    graph = task("knowledge-graph", "Ayby,on,Esk\nEsk,into,Grey Sea", question="Where is Ayby?")
    read = [
        graph.read_moves(f"Answer: {said}", ())[0].action
        for said in ["Ayby is by the grey sea", "The Esk or the Grey Sea"]
    ]
    assert read == ["Answer: Grey Sea", "Answer: The Esk or the Grey Sea"]


def test_a_fenced_or_commented_data_set_is_still_one():
    text = '```json\n// two\n{"question": "a"}\n{"question": "b"}\n```'
    assert task("word-problem", text, record=2).question == "b"


def test_public_tests_come_from_a_docstrings_examples_in_any_style():
    prompt = 'def f(x):\n    """\n    >>> f(1)\n    2\n    f((2)) => [3]\n    f(x) = x + 1\n    """'
    code = task("code", json.dumps({"prompt": prompt, "entry_point": "f"}))
    assert code.public_tests == ["assert f(1) == 2", "assert f((2)) == [3]"]


def test_tool_calls_may_come_in_any_order_that_the_api_allows():
    expected = json.loads(all_tasks()["tool-use"].example)["expected"]
    swapped = [expected[1], expected[0], *expected[2:], "finish()"]
    assert verdict("tool-use", swapped)[1]
    assert "must come after" in verdict("tool-use", expected[::-1])[2]
    assert "is missing" in verdict("tool-use", [*expected[:-1], "finish()"])[2]
    assert "not asked for" in verdict("tool-use", [*expected, "add_bicycle()", "finish()"])[2]


def test_the_partner_agrees_only_once_convinced_and_leaves_when_tried():
    assert verdict("dialogue", ["inquiry", "small request", "credibility appeal", "ask to donate"])[
        1
    ]
    assert "leaves" in verdict("dialogue", ["ask to donate"] * 3)[2]
    assert verdict("dialogue", ["ask to donate"] * 4)[0] is False


@pytest.mark.parametrize(
    ("name", "text", "settings", "message"),
    [
        ("word-problem", '{"question": "a"}\n{"question": ', {}, "Line 2 is not valid JSON"),
        ("word-problem", '{"question": "a"}', {"record": 2}, "has 1 problem"),
        ("word-problem", '{"text": "a"}', {}, 'no "question"'),
        ("word-problem", "Why?\n#### because", {}, "holds no number"),
        ("word-problem", '{"a":' + "[" * 100_000, {}, "nests too deep"),
        ("word-problem", 'Mine\n\n{"question": "a", "answer": 1}', {}, "other text above it"),
        ("custom", 'Mine\n[\n{\n"question": "a",\n"answer": "b"}]', {}, "other text above it"),
        ("custom", " ", {}, "is empty"),
        ("code", '{"prompt": "def f():"}', {}, "neither HumanEval"),
        ("code", "f = 1", {}, "not valid JSON"),
        ("knowledge-graph", "a,b,c\n#1 Hit,by,a", {}, "Line 2 begins with #"),
        ("knowledge-graph", "a,b\nc,d", {}, "Line 1 has 2 fields"),
        ("knowledge-graph", "My graph\na,b,c", {}, "A title or more columns need the header"),
        ("knowledge-graph", "a,b,c", {}, "no question"),
        ("knowledge-graph", "question: What is z?\na,b,c", {}, "names no entity"),
        ("knowledge-graph", "question: What is a?\na,b,c\na,b", {}, "Line 3 has 2 fields"),
        (
            "tool-use",
            '{"request": "x", "tools": [{"name": "a", "after": ["b"]}]}',
            {},
            "not a tool",
        ),
        (
            "tool-use",
            '{"request": "x", "tools": [{"name": "a"}], "expected": ["b()"]}',
            {},
            "none of",
        ),
        ("dialogue", "cause: x\ndoubts: trst", {}, "Did you mean 'trust'"),
        ("dialogue", "cause: x\npatience: 0", {}, "from 1 to 9"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_cause(name, text, settings, message):
    with pytest.raises(searchlens.BadInput, match=message):
        searchlens.run(name, text, method="cot", settings=settings)
