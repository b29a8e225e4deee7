"""A plan is found among a reply's explanations, drafts and summaries."""

import json
import re

import pytest

from tests.support import public_data, task

PROBLEM = """(define (problem p) (:domain blocksworld) (:objects oak elm)
 (:init (handempty) (ontable elm) (on oak elm) (clear oak)) (:goal (and (on elm oak))))"""
PLAN = ["(unstack oak elm)", "(put-down oak)", "(pick-up elm)", "(stack elm oak)"]
WORDS = ["Unstack oak from elm", "Put down oak", "Pick up elm", "Stack elm on oak"]


def listed(form, steps=WORDS):
    return "\n".join(form.format(n=n, step=step) for n, step in enumerate(steps, 1))


def actions(name, text, reply):
    instance = task(name, text)
    return [move.action for move in instance.read_plan(reply, instance.initial)]


NUMBERED = listed("{n}. {step}.")


@pytest.mark.parametrize(
    "reply",
    [
        f"{NUMBERED}\n\nOnce more:\n{listed('- {step}')}",
        f"{NUMBERED}\n\nIn PDDL:\n```\n{listed('{step}', PLAN)}\n```",
        f"{listed('{step}')}\nIn short:\n{listed('{step}')}",
        f"1. Pick up elm\n\nThat is not allowed. Revised:\n{NUMBERED}",
        f"To stack elm on oak, the hand has to make these four moves:\n{NUMBERED}",
        f"{NUMBERED}\n\nExplanation:\n- We unstack oak from elm to free it.",
        f"{listed('{step}', PLAN)}\nThis will stack elm on oak.",
        f"Phase 1:\n{listed('{n}. {step}', WORDS[:2])}\n"
        f"Phase 2:\n{listed('{n}. {step}', WORDS[2:])}",
        f"{listed('{n}. {step}', WORDS[:3])}\n\nFinally, stack elm on oak.",
        listed("{n}. **{step}**: the hand is able to {step}."),
        listed("{n}. {step}, so that we can stack elm on oak."),
        listed("{n}. {step}\n   - Action: `{step}`\n   - Later we stack elm on oak."),
        listed("### Step {n}\n{step}"),
        "1. Free elm:\n   - Unstack oak from elm\n   - Put oak down\n"
        "2. Stack elm on oak:\n   - Pick up elm\n   - Stack elm on oak",
        "**Unstack** the *oak* block from the **elm** block. **Put** oak on the table.\n"
        "`pickup(elm)`\nstack(elm_block, oak_block)",
        "- Unstack oak from elm, and put it down.\n- Pick up elm and stack it on oak.",
        "First we unstack oak from elm, we put down oak, we pick up elm and we stack elm on oak.",
    ],
)
def test_a_plan_is_read_once_however_it_is_laid_out(reply):
    assert actions("blocksworld", PROBLEM, reply) == PLAN


def test_a_wrong_plan_is_not_mended_by_reading_it():
    twice = [PLAN[0], *PLAN]
    for reply in [" ".join(twice), listed("{n}. {step}", twice)]:
        assert actions("blocksworld", PROBLEM, reply) == twice
    reply = f"{NUMBERED}\n\nFinal answer:\n{listed('{n}. {step}', WORDS[1:])}"
    assert actions("blocksworld", PROBLEM, reply) == PLAN[1:]


def test_other_puzzles_skip_a_summary_and_keep_moves_that_repeat():
    route = listed("{n}. {step}", ["east", "east"])
    assert actions("grid", "S...G", f"{route}\nSummary:\n{route}") == ["east"] * 2
    assert actions("grid", "S...G", f"{route}\nThen:\n{route}") == ["east"] * 4
    assert actions("grid", "S...G", "east\neast\nHalfway.\neast\neast") == ["east"] * 4


def o1_replies():
    lines = public_data("planbench-o1-replies.jsonl").read_text("utf-8").splitlines()
    return [(r["pddl"], r["reply"], r["correct"]) for r in map(json.loads, lines)]


def published(name):
    return json.loads(public_data(f"published/{name}").read_text("utf-8"))["instances"]


def gpt4_replies():
    return [
        (r["query"].rpartition("[QUERY PROBLEM]")[2], r["llm_raw_response"], r["correct"])
        for r in published("planbench-gpt4-pddl.json")[::4]
    ]


def r1_replies():
    def facts(text):
        found = [
            f"(on {a} {b})" for a, b in re.findall(r"(\w+) block is on top of the (\w+)", text)
        ]
        found += [f"(ontable {a})" for a in re.findall(r"(\w+) block is on the table", text)]
        return " ".join(found + [f"(clear {a})" for a in re.findall(r"(\w+) block is clear", text)])

    for record in published("planbench-r1.json"):
        init, goal = record["query"].rpartition("[STATEMENT]")[2].split("My goal is")
        blocks = " ".join(sorted(set(re.findall(r"the (\w+) block", init))))
        problem = (
            f"(define (problem p) (:domain d) (:objects {blocks})"
            f" (:init (handempty) {facts(init)}) (:goal (and {facts(goal)})))"
        )
        # This plan is right; PlanBench lost its first move in translating it.
        right = record["llm_correct"] or record["instance_id"] == 93
        yield problem, record["llm_raw_response"], right


@pytest.mark.parametrize("replies", [o1_replies, gpt4_replies, r1_replies])
def test_published_replies_get_planbenchs_verdicts(replies):
    verdicts = [
        (right, task("blocksworld", problem).check(actions("blocksworld", problem, reply)).correct)
        for problem, reply, right in replies()
    ]
    accepted = [ours for right, ours in verdicts if right]
    assert sum(accepted) >= 0.95 * len(accepted) > 0
    assert not any(ours for right, ours in verdicts if not right)


@pytest.mark.parametrize(
    ("step", "read"),
    [
        ("Put down block oak on block elm.", ["(stack oak elm)"]),
        ("Put oak down on top of elm", ["(stack oak elm)"]),
        ("Place oak on elm", ["(stack oak elm)"]),
        ("Place oak on the table", ["(put-down oak)"]),
        ("Pick up oak from elm", ["(unstack oak elm)"]),
        ("Pick up oak from the table", ["(pick-up oak)"]),
        ("Do not stack oak on elm", []),
        ("Move oak to the table.", ["(move oak)"]),
    ],
)
def test_a_steps_last_words_are_not_dropped(step, read):
    assert actions("blocksworld", PROBLEM, f"1. {step}") == read


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("**Answer:** (7 - 3) × (8 - 2) = 24", True),
        ("7 - 3 = 4\n8 - 2 = 6\nSo (7 - 3) * (8 - 2) = 24.", True),
        ("(7 - 3) * (8 + 2) = 24", False),
        ("(3 - 7) * (8 - 2) = 24", False),
        ("(8 - 2) * (8 / 2) = 24", False),
    ],
)
def test_a_game_of_24_answer_may_be_one_expression(reply, right):
    assert task("game24", "2 3 7 8").check(actions("game24", "2 3 7 8", reply)).correct == right
