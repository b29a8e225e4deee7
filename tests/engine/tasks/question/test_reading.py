import io
import json

import pandas
import pytest

import searchlens
from engine.tasks.parsing.data_sets import read_data_set
from engine.tasks.question import shown_to_the_model
from engine.tasks.question.data_set import data_set
from tests.support import public_data, scripted, task

SECRET = "never to be shown"
MMLU = {"question": "2 + 2?", "subject": SECRET, "choices": ["3", "4", "5", "1"], "answer": 1}
GPQA = {
    "Pre-Revision Question": SECRET,
    "Question": "Which is a gas?",
    "Correct Answer": "Neon",
    **{f"Incorrect Answer {n}": x for n, x in enumerate(["Iron", "Salt", "Wood"], 1)},
    "Explanation": SECRET,
    "Record ID": "rec1",
}


def problems(data, name="set", **settings):
    data = data.encode() if isinstance(data, str) else data
    headings = ["question", "problem", settings.get("question")]
    return data_set(read_data_set(data, name, headings), settings, None).problems


@pytest.mark.parametrize(
    ("record", "shown", "gold"),
    [
        ({"Problem": "Find n.", "Answer": 33, "Solution": SECRET, "ID": "2024-I-1"}, "Find", "33"),
        ({"question": "How many?", "answer": f"{SECRET}\n#### 1,200"}, "How many?", "1,200"),
        ({"problem": "Find x.", "solution": rf"{SECRET}: $\boxed{{\frac12}}$"}, "x.", r"\frac12"),
        ({"Body": "Dan has 4.", "Question": "And?", "Answer": 1.0, "Equation": SECRET}, "Dan", "1"),
        ({"question": "Is it?", "answer": False, "facts": [SECRET], "qid": "a"}, "Is it?", "no"),
        (MMLU, "A) 3\nB) 4", "B"),
        (
            {"question": "?", "options": ["A)x", "B)y"], "correct": "B", "rationale": SECRET},
            "B) y",
            "B",
        ),
        (
            {
                "question": "?",
                "choices": {"text": ["x", "y"], "label": ["1", "2"]},
                "answerKey": "2",
            },
            "B) y",
            "B",
        ),
        ({"question": "?", "A": "x", "B": "y", "C": "z", "answer": "z"}, "C) z", "C"),
        (
            {
                "question": "?",
                "answer": "Oz",
                "context": [["T", ["One.", "Two."]]],
                "supporting_facts": [[SECRET, 0]],
            },
            "T: One. Two.",
            "Oz",
        ),
        (
            {"question": "?", "answer": "Oz", "context": {"title": ["T"], "sentences": [["One."]]}},
            "T: One.",
            "Oz",
        ),
    ],
)
@pytest.mark.parametrize("form", ["jsonl", "json", "parquet"])
def test_published_records_show_the_question_and_nothing_else(record, shown, gold, form):
    if form == "parquet":
        flat = {
            k: json.dumps(v) if k in ("context", "supporting_facts") else v
            for k, v in record.items()
        }
        pandas.DataFrame([flat]).to_parquet(buffer := io.BytesIO())
        data = buffer.getvalue()
    else:
        data = json.dumps([record], indent=1) if form == "json" else json.dumps(record)
    [problem] = problems(data)
    assert problem.gold == [gold]
    assert shown in shown_to_the_model(problem) and SECRET not in shown_to_the_model(problem)


def test_gpqas_right_choice_is_not_always_first_and_its_place_gives_nothing_away():
    records = [GPQA | {"Question": f"Which is a gas? ({n})"} for n in range(40)]
    found = problems(pandas.DataFrame(records).to_csv(index=False))
    assert {problem.gold[0] for problem in found} == set("ABCD")
    assert all(p.choices["ABCD".index(p.gold[0])] == "Neon" for p in found)
    swapped = GPQA | {"Correct Answer": "Iron", "Incorrect Answer 1": "Neon"}
    assert problems(json.dumps(swapped))[0].choices == problems(json.dumps(GPQA))[0].choices
    assert len({problem.id for problem in found}) == 40


@pytest.mark.parametrize(
    ("keys", "letters"), [([0, 3, 1], "ADB"), ([1, 4, 2], "ADB"), ([10, 40, 20], "ADB")]
)
def test_numbers_as_keys_are_read_as_the_whole_file_shows(keys, letters):
    rows = "".join(f"Which?,10,20,30,40,{key}\n" for key in keys)
    assert "".join(p.gold[0] for p in problems(f"question,A,B,C,D,answer\n{rows}")) == letters


@pytest.mark.parametrize(
    "text",
    [
        'question,answer\n"One, two?",3\n"Line\nbreak",x y\n',
        '\ufeffQuestion;ANSWER\r\nOne, two?;3\r\n;\r\n"Line\nbreak";x y\r\n',
        'My set, 2024\n\nquestion\tanswer\nOne, two?\t3\n"Line\nbreak"\tx y\n\n',
        'Title,,\n,question,answer\n0,"One, two?",3\n1,"Line\nbreak",x y\n',
    ],
)
def test_a_table_as_people_save_it(text):
    found = [(p.id, p.question, p.gold) for p in problems(text)]
    assert found == [("1", "One, two?", ["3"]), ("2", "Line\nbreak", ["x y"])]


def test_mmlus_own_files_have_no_header():
    assert [p.gold for p in problems("Which?,w,x,y,z,C\nAnd?,w,x,y,z,A\n")] == [["C"], ["A"]]


def test_unusual_fields_are_named():
    text = "frage,opa,opb,richtig,nr\nWas?,ja,nein,nein,q7\n"
    with pytest.raises(searchlens.BadInput, match=r"question=NAME\. The fields are: frage, opa"):
        problems(text)
    [found] = problems(text, question="Frage", choices="opa,opb", answer="richtig", id="nr")
    assert (found.id, found.choices, found.gold) == ("q7", ["ja", "nein"], ["B"])


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        ("question,answer\nOne, two?,3\nx,y\nz,w\n", {}, "Line 2 has 3 cells"),
        ('question,answer\n"cut off,3\n', {}, "Check its quotes"),
        ("question,answer\n", {}, "no problems"),
        ('{"question": "a", "answer": 1}\n{"question": ', {}, "Line 2 is not valid JSON"),
        ('{"question": "a"}\n{"other": "b"}', {}, "Record 2: No field holds the question"),
        (json.dumps(MMLU | {"answer": "E"}), {}, "not one of the choices"),
        (json.dumps(MMLU), {"context": "answer"}, "holds the gold answer"),
        (json.dumps(MMLU), {"answer": "key"}, "no field 'key'"),
        (b"PAR1 and then nothing", {}, "damaged Parquet"),
        (b"PK\x03\x04", {}, "Save its table as CSV"),
    ],
)
def test_a_faulty_file_is_explained(data, settings, message):
    with pytest.raises(searchlens.BadInput, match=message):
        problems(data, **settings)


@pytest.mark.parametrize(
    "name",
    [
        "aqua-40.jsonl",
        "hotpotqa-40.json",
        "math500-half.json",
        "strategyqa-40.json",
        "svamp-40.json",
    ],
)
def test_every_public_record_has_a_gold_answer_and_one_can_be_picked(name):
    found = problems((path := public_data(f"questions/{name}")).read_bytes())
    assert all(problem.gold for problem in found)
    run = searchlens.run(
        "question", file=path, method="cot", model="sim:1.0", settings={"record": found[7].id}
    )
    told = run.summary()
    assert (told["problem_id"], told["gold"], told["correct"]) == (
        found[7].id,
        *found[7].gold,
        True,
    )


REPLY = """Let's work it out.

### Step 1: the sum

We add them:

\\[
\\frac{1}{2} + \\frac{1}{3}

= \\frac{5}{6}
\\]

---

Check it in code:
```python
a = 1 / 2

print(a + 1 / 3)
```

**Final Answer:**

$$\\boxed{\\dfrac{5}{6}}$$"""


def test_steps_are_paragraphs_with_their_formulas_and_code(server):
    run = scripted(server, "question", r"1/2 + 1/3? #### \frac56", "cot", lambda _: REPLY)
    first, formula, code, answer = run.summary()["solution"]
    assert (first, answer) == ("Let's work it out.", r"Answer: \dfrac{5}{6}")
    assert formula.startswith("### Step 1") and formula.endswith("\\]")
    assert code.endswith("print(a + 1 / 3)\n```") and run.summary()["status"] == "solved"
    assert server.requests[0]["messages"][0]["content"].startswith("1/2 + 1/3?\n\nSolve")
    question = task("question")
    state = question.read_plan(REPLY, ())[-1].state
    assert question.read_state(question.describe(state)) == state


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("It is 4.\nAnswer: 4", "4"),
        ("Answer: 3\n\nWait, that is wrong.\n\n**Answer**: 4.", "4"),
        ("Answer: B\n\nExplanation: A is too small.\n\nI hope this helps!", "B"),
        (r"So $x = \boxed{4}$." + "\n\nThe answer is therefore as shown.", "4"),
        ("Thus the answer is St. Louis. It lies on the river.", "St. Louis"),
        ("#### Step 1\nAdd.\n#### 4", "4"),
        ("<answer>4</answer>", "4"),
        ("4", "4"),
    ],
)
def test_the_final_answer_is_found(reply, answer):
    assert task("question").read_plan(reply, ())[-1].action == f"Answer: {answer}"


def test_a_reply_that_was_cut_off_has_no_answer():
    moves = task("question").read_cut_plan("First we get 12.\n\nThen the answer is 4 times", ())
    assert len(moves) == 2 and not moves[-1].action.startswith("Answer")


def test_the_prompt_does_not_depend_on_the_gold_answer(server):
    for gold in ("yes", "12", r"\pi", "Paris", ""):
        scripted(server, "question", {"question": "What?", "answer": gold}, "cot", lambda _: "12")
    assert len({str(request["messages"]) for request in server.requests}) == 1
    assert [run.summary()["correct"] for run in searchlens.runs()] == [
        None,
        True,
        False,
        False,
        None,
    ]
    assert searchlens.runs()[0].summary()["status"] == "finished"
