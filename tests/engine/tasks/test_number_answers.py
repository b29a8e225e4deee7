"""Answers and answer keys are read whole, or refused."""

import json
import re
from fractions import Fraction

import pytest

import searchlens
from tests.support import public_data, task


def answer_read(reply, question="How many?"):
    return task("word-problem", question).read_plan(reply, ())[-1].action.removeprefix("Answer: ")


def is_right(answer, text, **settings):
    return task("word-problem", text, **settings).check([f"Answer: {answer}"]).correct


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("**Answer:** $1,200.", "1200"),
        ("**Answer**: **-$40**", "-40"),
        ("Answer: 4 spools", "4"),
        ("Answer: 4 spools (3 red and 1 grey)", "4"),
        ("Answer: 7/4", "1.75"),
        ("Answer: 2 1/3 cups", "7/3"),
        ("Answer: 2½", "2.5"),
        ("Answer: .25", "0.25"),
        ("Answer: 0.00003", "0.00003"),
        ("Answer: 2.5 million", "2500000"),
        ("Answer: 35…", "35"),
        ("Answer: 3, 6, $18", "18"),
        ("Answer: It takes 40 minutes to fill the 90 litre tub.", "40"),
        ("Answer: $21 — seven pens at $3", "21"),
        ("Answer: 30 – 9 = 21", "21"),
        ("Answer: 30\n\nCorrection: 21", "21"),
        ("The answer is 30. Actually, no: it's 21.", "21"),
        ("Answer: 30\nHm, that's wrong. It should be 21.", "21"),
        ("Answer: 30\nThat is wrong, since 3 were lost.", "taken back, with none in its place"),
        ("I made a mistake above, so the answer is 21.", "21"),
        ('```json\n{"answer": 21, "confidence": 0.8}\n```', "21"),
        ("2 * 3 = 6\nAnswer: none of them", "none of them"),
        ("Answer: 35%", "35"),
        ("Answer: 12km", "12"),
        ("Answer: 12 m", "12"),
        ("Answer: $15/hour", "15"),
        ("Answer: x = −6", "-6"),
        ("Answer: 21, because she has 7 bags", "21"),
        ("Answer: After 3 weeks, Ida saved 60 coins.", "60"),
        ("Answer: He must pay $64 for the 16 cups.", "64"),
        (r"Answer: \( \frac{3}{8} \)", "0.375"),
        (r"So the answer is $-\dfrac{3}{8}$.", "-0.375"),
        (r"\boxed{\$70{,}000}", "70000"),
        (r"$$\boxed{45 \text{ cm}^2}$$", "45"),
        (r"\boxed{3 \times 10^{4}}", "30000"),
        (r"It has $\boxed{8}$ legs, 2 more than an ant.", "8"),
        ("Step 1: 9 - 2\nAnswer: 7\nStep 2: 7 * 3\nAnswer: 21", "21"),
        ("9 - 2 = 7\nAnswer: 7\nThen 7 * 3 = 21. Answer: 21 pens", "21"),
        ("Answer: 9\nAnswer: 7\n7 * 3 = 21\nTherefore, she earns $21.", "21"),
        ("Answer: 9\nAnswer: 21\nSo 21 pens fill 3 boxes.", "21"),
        ("Answer: 21\nCheck: 21 / 3 = 7", "21"),
        ("#### Step 1: Multiply\n7*3=21", "21"),
        ("So she earns **$21** in 3 days.", "21"),
        ("She earns 7*3 = $<<7*3=21>>21.", "21"),
        ("Each gets 5/4 of a cake.", "1.25"),
    ],
)
def test_a_number_in_a_reply_is_read_whole(reply, number):
    assert answer_read(reply) == number


@pytest.mark.parametrize("frame", ["Answer: {}", r"\boxed{{{}}}", "So we get {}."])
@pytest.mark.parametrize(
    "answer",
    [
        *[r"3\sqrt{5}", "3√5", r"5 \pi", "5 pi", "3^5", "3**5", "5!", "3 + 5i", "5x", "x + 5"],
        *["3:5", "(3, 5)", "3, 5", "3 or 5", "3-5", "3,5", "x > 5", "3_5", "5/0", "3 fifths"],
        *[r"\frac{\pi}{5}", "the square root of 5", r"5.\overline{3}", "x = 3, y = 5"],
    ],
)
def test_no_part_of_a_reply_is_taken_for_the_whole(frame, answer):
    read = answer_read(frame.format(answer))
    for key in (3, 5, 35):
        found = task("word-problem", f"How many?\n#### {key}").check([f"Answer: {read}"])
        assert not found.correct and "cannot be graded" in found.reason, read


def test_a_number_in_a_refusal_is_no_answer():
    plan = task("word-problem").read_plan("There is not enough information. She has 21 pens.", ())
    assert not plan[-1].action.startswith("Answer")


def test_a_dozen_is_a_unit_only_if_the_question_counts_in_dozens():
    assert answer_read("Answer: 4 dozen", "How many dozens of buns are left?") == "4"
    assert answer_read("Answer: 4 dozen", "How many buns are left?") == "48"


def test_a_reply_that_was_cut_short_is_not_taken_at_its_last_number():
    problem = task("word-problem")
    for reply in ["4 * 5 = 20", "4 * 5 = 20\nAnswer: 20\nAnswer: 23"]:
        assert [move.action for move in problem.read_cut_plan(reply, ())] == ["4 * 5 = 20"]


@pytest.mark.parametrize(
    ("fields", "right", "wrong"),
    [
        ({"answer": r"\frac{3}{7}"}, "3/7", "7"),
        ({"answer": r"\frac{3}{7}"}, "0.4286", "0.43"),
        ({"answer": r"2\frac14"}, "2.25", "14"),
        ({"answer": 0.00002}, "0.00002", "0"),
        ({"answer": "25 dollars"}, "25", "26"),
        ({"solution": r"It has $\boxed{8}$ legs, 2 more than an ant."}, "8", "2"),
        ({"solution": "She has 3 + 4 = 7 pens."}, "7", "4"),
    ],
)
def test_a_key_is_read_whole(fields, right, wrong):
    text = json.dumps({"question": "How many?", **fields})
    assert is_right(right, text) and not is_right(wrong, text)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"answer": r"3\sqrt{5}"}, "is not one whole number"),
        ({"answer": "March 1950"}, "is not one whole number"),
        ({"solution": r"$\boxed{3}$ and $\boxed{5}$"}, "is not one whole number"),
        ({"answer": [3, 5]}, "not one number"),
        ({"answer": "1\n#### 1\n#### 2"}, "several"),
        ({"choices": ["red", "blue"], "answer": 1}, "multiple-choice"),
        ({"context": [["a"]], "answer": 1}, "not one text"),
    ],
)
def test_a_key_that_is_not_one_number_is_refused(fields, cause):
    with pytest.raises(searchlens.BadInput, match=cause):
        task("word-problem", json.dumps({"question": "Which?", **fields}))


@pytest.mark.parametrize("name", ["word-problem", "custom"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"Body": "Ida has 80 pens.", "Question": "And 3 fewer?", "Answer": 77}),
        "Ida has 80 pens.\nAnd 3 fewer?\n80-3=<<80-3=77>>77\n#### 77",
    ],
)
def test_the_prompt_holds_the_story_and_never_the_key(name, text):
    [prompt] = searchlens.run(name, text, method="cot", model="sim:1.0").calls().prompt
    assert "Ida has 80 pens.\nAnd 3 fewer?" in prompt and "77" not in prompt


@pytest.mark.parametrize("name", ["word-problem", "custom"])
@pytest.mark.parametrize(
    "text", ["question,answer\nHow many?,77", '{"q": "How many?", "a": 77}', '{"answer": 77, "q']
)
def test_a_data_set_that_cannot_be_read_is_not_sent_as_a_question(name, text):
    with pytest.raises(searchlens.BadInput):
        task(name, text)


def test_a_custom_problem_shows_its_choices_and_keeps_a_boxed_answer_whole():
    record = {"question": "Which is a bird?", "choices": ["wren", "newt"], "answer": 0}
    problem = task("custom", json.dumps(record))
    assert problem.question == "Which is a bird?\nA) wren\nB) newt"
    [move] = problem.read_plan(r"\boxed{\{\frac{3}{4}\}}", ())
    assert move.action == r"Answer: \{\frac{3}{4}\}"


def published_value(key):
    """The few forms of number that the published keys use; None for any other key."""
    key = re.sub(r"\\\$|,\\!|\^\\circ|\\text\{ degrees\}| seated|(?<=^\d),(?=\d{3})", "", str(key))
    if re.fullmatch(r"-?\d*\.?\d+", key):
        return Fraction(key)
    if parts := re.fullmatch(r"(-?)(\d*) ?\\d?frac(\{\d+\}|\d)(\{\d+\}|\d)", key):
        whole, top, bottom = (int(part.strip("{}") or 0) for part in parts.groups()[1:])
        return (whole + Fraction(top, bottom)) * (-1 if parts[1] else 1)
    return None


@pytest.mark.parametrize(
    ("file", "shown", "key"),
    [
        ("math500-half.json", ["problem"], lambda record: record["extra_info"]["answer"]),
        ("svamp-40.json", ["Body", "Question"], lambda record: record["Answer"]),
        ("hotpotqa-40.json", ["question"], lambda record: record["answer"]),
        ("strategyqa-40.json", ["problem"], lambda record: record["solution"]),
        ("aqua-40.jsonl", ["question", "options"], lambda record: record["correct"]),
    ],
)
def test_every_published_key_is_read_rightly_or_refused(file, shown, key):
    text = public_data(f"questions/{file}").read_text("utf-8")
    records = map(json.loads, text.splitlines()) if file.endswith("l") else json.loads(text)
    for record in records:
        one, value = json.dumps(record), published_value(key(record))
        parts = [record[name] for name in shown]
        words = " ".join(" ".join(p) if isinstance(p, list) else p for p in parts).split()
        assert task("custom", one).question.split() == words
        if value is None:
            with pytest.raises(searchlens.BadInput, match=r"grades only numbers"):
                task("word-problem", one)
            continue
        assert task("word-problem", one).question.split() == words
        assert is_right(value, one) and is_right(answer_read(rf"\boxed{{{key(record)}}}"), one)
        assert not is_right(value + Fraction(1, 10**6), one), key(record)


def run_on(server, reply):
    server.answer = lambda prompt, body: reply
    options = {"method": "cot", "model": "openai:m", "base_url": server.url}
    return searchlens.run("word-problem", "How many?\n#### 9", **options).summary()


@pytest.mark.parametrize("separator", ["\n", " "])
def test_a_long_reply_is_read_to_its_end(server, separator):
    steps = [f"Then {n} + 1 = {n + 1}." for n in range(250)]
    assert run_on(server, separator.join([*steps, "The answer is 9."]))["status"] == "solved"


def test_a_reply_past_the_limit_of_steps_names_the_limit(server):
    assert "over 1,000 steps" in run_on(server, "1 + 1 = 2\n" * 1000 + "Answer: 9")["message"]
