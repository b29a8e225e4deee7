import json
import re

import pytest

import searchlens
from engine.tasks.question import maths
from engine.tasks.question.graders import grader_for, mark
from engine.tasks.question.reader import QuestionSettings, read_problem
from tests.support import THOROUGH, public_data, task


def verdict(gold, answer, **fields):
    record = {"question": "What is it?", "answer": gold, **fields}
    return searchlens.judge("question", record, answer=["A step.", f"Answer: {answer}"])["correct"]


@pytest.mark.parametrize(
    ("gold", "answer", "expected"),
    [
        (r"\frac{1}{2}", "0.5", True),
        (r"\frac{1}{2}", "$1/2$", True),
        (r"\frac{1}{3}", "0.33", False),
        (r"\frac{\sqrt{3}}{2}", "sqrt(3)/2", True),
        (r"2\sqrt{2}", "√8", True),
        (r"\frac{\pi}{2}", "π/2", True),
        (r"12\pi", r"12\pi square units", True),
        (r"\left( 3, \frac{\pi}{2} \right)", "(3, pi/2)", True),
        (r"\left( 3, \frac{\pi}{2} \right)", "(pi/2, 3)", False),
        ("(2,5]", "(2, 5)", False),
        ("x^2+2x+1", "(x+1)^2", True),
        ("x^2+2x+1", "(x-1)^2", False),
        ("1,-2", "-2, 1", True),
        ("p - q", "q - p", False),
        ("2m", "2", False),
        ("52_8", "52", None),
        ("52_8", "52_9", False),
        (r"90^\circ", "90 degrees", True),
        (r"\$32,\!348", "32348", True),
        ("025", "25", True),
        (51.0, "$51 for each pack", True),
        ("18", "She makes $18 every day.", True),
        ("18", "-18", False),
        ("18", "18 or 19", False),
        ("18", "I do not know", False),
        ("42", "I cannot determine whether it is 42", False),
        ("73", "I cannot solve problem 73", False),
        ("73", "at least 73", None),
        ("73", "73. Wait, no. Actually it is 74", None),
        ("Cannot be determined", "cannot be determined", True),
        ("no", "No, it cannot be solved", True),
        ("1969-1974", "1969 to 1974", True),
        ("1969-1974", "1970-1975", False),
        ("3-1", "2", False),
        ("3-1", "31", False),
        ("1:05", "0.2", False),
        ("1:05", "105", False),
        (r"\text{east}", "East", True),
        (r"\text{east}", "seat", False),
        (r"\text{(C)}", "C", True),
        ("true", "Yes, it is.", True),
        (False, "yes", False),
        ("no", "No one knows", None),
        ("The Beatles", "beatles!", True),
        ("Beyoncé", "Beyonce", True),
        ("C++", "C", False),
        ("Chief of Protocol", "Ambassador", False),
        (["Paris", "City of Paris"], "the city of Paris", True),
    ],
)
def test_an_answer_is_right_wrong_or_ungraded(gold, answer, expected):
    assert verdict(gold, answer) is expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        *((x, True) for x in ["B", "b", "(B)", "B) 12", "B. 12", "Option B", r"\text{B}", "12"]),
        *((x, False) for x in ["A", "A or B", "C) 15", "99", "The answer is (C)"]),
        ("A dozen or so, I think", None),
    ],
)
def test_a_choice_is_named_by_its_letter_or_its_text(answer, expected):
    assert verdict("B", answer, options=["A)10", "B)12", "C)15"]) is expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (r"5(\(\sqrt{3} + 1\))", True),
        (r"$5\left(\sqrt{3} - 1\right)$", False),
        (r"\frac{11}{2}", False),
        (r"5\sqrt{3 + 1}", None),
    ],
)
def test_a_choice_in_plain_signs_is_named_in_latex(answer, expected):
    assert verdict("A", answer, options=["A)5(√3 + 1)", "B)5(√3 – 1)", "C)11/2"]) is expected


@pytest.mark.parametrize(("one", "other"), [("40_9", "40"), ("(-2,1)", "-2,1")])
def test_keys_that_only_look_alike_are_left_ungraded(one, other):
    assert (verdict(one, other), verdict(other, one)) == (None, None)


def of_reply(reply, gold, **fields):
    asked = task("question", json.dumps({"question": "Which?", "answer": gold, **fields}))
    judged = asked.check([move.action for move in asked.read_plan(reply, ())])
    return judged.correct if judged.graded else None


@pytest.mark.parametrize(
    ("reply", "gold", "expected"),
    [
        ("C) Both A and B", "C", True),
        ("Answer: Both A and B", "C", True),
        ("Answer: A and B", "C", False),
        ("Answer: **B** (not A)", "B", True),
        ('```json\n{"reason": "Not A.", "answer": "B"}\n```', "B", True),
        ("B is correct", "B", True),
        ("A is wrong", "A", None),
        ("**B**\n\nRome is the capital of Italy.", "B", True),
        ("The answer is A. Wait, no. Actually it's B", "A", None),
        ("Answer: A\n\nWait, I misread it. The answer is B.", "B", True),
        ("Answer: B\n\nIf it asked about Italy, the answer is A.", "B", True),
        ("I cannot determine whether it is London.", "B", False),
    ],
)
def test_the_choice_is_found_in_a_whole_reply(reply, gold, expected):
    assert of_reply(reply, gold, choices=["Rome", "London", "Both A and B"]) is expected


@pytest.mark.parametrize(
    ("reply", "gold", "expected"),
    [
        ("No, they are not.\n\nOne is French, and one is Dutch.", "no", True),
        ("The total is **73**.\n\nCheck: 73 - 3 = 70.", "73", True),
        ("She has **16** eggs.\n\nSo she makes 18 dollars.", "18", True),
        ("She has 18 eggs.\n\nSo she makes 17 dollars.", "18", False),
        ("The argument is **invalid**.", "invalid", True),
        ("It is not **valid**.", "valid", False),
        ("1.\nAdd them.\n\nThat makes 5.", "5", True),
    ],
)
def test_a_reply_that_marks_no_answer(reply, gold, expected):
    assert of_reply(reply, gold) is expected


def test_choices_listed_in_the_question_are_named_by_their_text():
    question = "Which is oldest?\nOptions:\n(A) The red car\n(B) The bus"
    assert of_reply("Answer: the bus", "(B)", question=question) is True
    assert of_reply("Answer: the red car", "(B)", question=question) is False


def test_an_empty_question_is_named_as_such():
    with pytest.raises(searchlens.BadInput, match="question is empty"):
        verdict("1", "1", question="")


def test_text_has_an_f1():
    record = {"question": "Where?", "answer": "Greenwich Village, New York City"}
    judged = searchlens.judge("question", record, answer=["Answer: New York City"])
    assert (judged["correct"], judged["f1"]) == (False, 0.75)


def test_an_endless_formula_is_ungraded_and_the_next_is_graded(monkeypatch):
    assert verdict("x+1", "1+x") is True
    with monkeypatch.context() as hurried:
        hurried.setattr(maths, "SECONDS", 0.5)
        record = {"question": "?", "answer": r"\sqrt{2}"}
        judged = searchlens.judge("question", record, answer=["9^{9^{9^{9}}}"])
    assert judged["correct"] is None and "took over" in judged["reason"]
    assert verdict("x+2", "2+x") is True


def test_an_answer_is_never_run(tmp_path):
    for code in (f"open('{tmp_path}/ran','w')", f"1+len(open('{tmp_path}/ran','w').name)"):
        assert not verdict("x+1", code) and not verdict("x+1", rf"\text{{{code}}}+1")
    assert not (tmp_path / "ran").exists()


def equivalents(key):
    """As a model would write it otherwise."""
    yield from (key, f"${key}$", rf"\boxed{{{key}}}", rf"The answer is $\boxed{{{key}}}$.")
    yield key.replace(r"\frac", r"\dfrac").replace(r"\left", "").replace(r"\right", "")
    if fraction := re.fullmatch(r"(-?)\\d?frac\{(\d+)\}\{(\d+)\}", key):
        sign, top, bottom = fraction.groups()
        yield from (f"{sign}{top}/{bottom}", rf"{sign}\frac{{{2 * int(top)}}}{{{2 * int(bottom)}}}")
    if re.fullmatch(r"-?\d+", key):
        yield from (f"{key}.0", f"x = {key}", f"{int(key):,}", rf"\frac{{{2 * int(key)}}}{{2}}")
    if root := re.fullmatch(r"(\d+) ?\\sqrt\{(\d+)\}", key):
        yield from (rf"\sqrt{{{int(root[1]) ** 2 * int(root[2])}}}", f"{root[1]}*sqrt({root[2]})")
    if r"\pi" in key:
        yield key.replace(r"\pi", "π")


@pytest.fixture
def math500():
    records = json.loads(public_data("questions/math500-half.json").read_text("utf-8"))
    return {record["extra_info"]["answer"]: record for record in records}


def test_math500s_keys_accept_themselves_and_their_equivalents(math500):
    refused = [
        (key, answer)
        for key, record in math500.items()
        for answer in [*equivalents(key), record["solution"]]
        if not searchlens.judge("question", record, answer=[answer])["correct"]
    ]
    assert refused == []


def value_of(key):
    """Of a key that is one plain number, by a reading that shares nothing with the graders'."""
    bare = re.sub(r"\^\{?\\circ\}?|\\(text|mbox)\{[^}]*\}(\^\d)?|\\[$!%]|,\\!|^x ?= ?|\s", "", key)
    fraction = re.fullmatch(r"(-?)\\d?frac(?:\{(\d+)\}|(\d))(?:\{(\d+)\}|(\d))", bare)
    if fraction:
        sign, a, b, c, d = fraction.groups()
        return float(sign + (a or b)) / int(c or d)
    return float(bare) if re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", bare) else None


def test_no_key_of_math500_accepts_a_different_one(math500):
    accepted = set()
    for place, (key, record) in enumerate(math500.items()):
        problem = read_problem(record, QuestionSettings())
        for other in list(math500) if THOROUGH else list(math500)[place % 12 :: 12]:
            same = key == other or (value_of(key) is not None and value_of(key) == value_of(other))
            if not same and mark(grader_for(problem), other, problem).correct:
                accepted.add((key, other))
    assert accepted == set()
