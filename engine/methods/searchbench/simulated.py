"""The simulated model on SearchBench: it answers in words, or writes a program that is really run.

A program starts as our own commented A*. Each part of it is then drawn right or wrong, so faults
add up as they do in a real model's code. Nothing tells the faults how they will show.
"""

import ast
import copy
import math
import re
from collections.abc import Callable
from random import Random
from typing import Any

from engine.core.model import Question
from engine.methods.searchbench import assembly
from engine.methods.searchbench.examples import worked_out
from engine.models.simulated.mind import Mind, answers
from engine.record.calls import Reply
from engine.tasks.searchbench.problem import Problem

GUARD = re.compile(r"(?m)(?:^ +#.*\n)+^ +if .*:\n +continue\n")
SEEN_TEST = "if new_state not in cheapest or g + cost < cheapest[new_state]:"
PUSH = "heapq.heappush(queue, (f, g + cost, path + [action], new_state))"
# Ways to be right and slow.
HABITS = [
    [
        ("cheapest = {initial: 0}", "visited = []"),
        ("# The cheapest way found to each state,", "# The states that have been expanded,"),
        ("    for action,", "    visited.append(state)\n    for action,"),
        (
            f"{SEEN_TEST}\n            cheapest[new_state] = g + cost",
            "if new_state not in visited:",
        ),
    ],
    [("path + [action]", "copy.deepcopy(path) + [action]")],
    [(PUSH, f"{PUSH}\n            queue.sort()")],
]
# Mistakes of coding, as what each replaces and with what.
SLIPS = [
    ("while queue:", "while queue"),
    ("successors(state):\n            if", "successors(state:\n            if"),
    ("import heapq\n", ""),
    ("if is_goal(state):", "if is_goal(current):"),
    ("return path", "return g"),
    ("return path", 'return " -> ".join(map(str, path))'),
    ("+ [action]", "+ [(action, cost)]"),
    ("\n    return None", "\n        return None"),
    ("heapq.heappop(queue)", "queue[0]"),
]
UNINFORMED = """
# {order}, and skip the states seen before.
queue, seen = collections.deque([(opening, initial)]), {{initial}}
while queue:
    path, state = queue.{take}()
    if is_goal(state):
        return path
    for action, new_state, cost in successors(state):
        if new_state not in seen:
            seen.add(new_state)
            queue.append((path + [action], new_state))
return None
""".strip()
ORDERS = {"popleft": "Try the shortest answers first", "pop": "Follow one line of moves to its end"}


@answers
def sb_text(mind: Mind, question: Question) -> str:
    answer = _slipped(mind, question.state)
    if answer is None:
        return "(Simulated.) I can find no way to the goal."
    moves = ", then ".join(map(question.state.form.action, answer))
    written = [f"Answer: {answer!r}", f"```python\n{answer!r}\n```", f"My answer is: {moves}."]
    return f"(Simulated.) I compared the moves at each step.\n{mind.rng.choice(written)}"


@answers
def sb_cot(mind: Mind, question: Question) -> str:
    """The same chances of error: only the working is added."""
    answer = _slipped(mind, question.state)
    return sb_text(mind, question) if answer is None else worked_out(question.state, answer)


def _slipped(mind: Mind, problem: Problem[Any]) -> list[Any] | None:
    """At each move it may take another, or skip one, and go on as if it had not."""
    if not (best := problem.optimum()) or math.isinf(best.cost):
        return None
    answer = []
    for element, state in zip(best.elements, problem.play(best.elements).states, strict=False):
        others = [other for other, _, _ in problem.successors(state) if other != element]
        if not mind.errs():
            answer.append(element)
        elif others and mind.rng.random() < 0.7:
            answer.append(mind.rng.choice(others))
    return answer


@answers
def sb_code(mind: Mind, question: Question) -> Reply:
    """With no examples to follow it uses no heuristic, and may not search by cost at all."""
    body = assembly.particulars(question.state.name)
    body = re.sub(r"(?s)\n\n(?:#[^\n]*\n)*def heuristic\(.*", "", _misread(mind, body))
    loop = (
        _with_habits(mind).replace(" + heuristic(new_state)", "").replace("heuristic(initial)", "0")
    )
    loop = loop.replace(" plus the estimate of what remains", "")
    if mind.errs():
        take = mind.rng.choice(list(ORDERS))
        loop = UNINFORMED.format(order=ORDERS[take], take=take)
    return _reply(mind, _program(mind, question.state, body, loop).replace("a_star", "solve"))


@answers
def sb_astar(mind: Mind, question: Question) -> Reply:
    body = _misread(mind, assembly.particulars(question.state.name))
    if mind.errs():
        body = _returning(body, "heuristic", mind.rng.choice([_inflated, lambda _: "0"]))
    return _reply(mind, _program(mind, question.state, body, _with_habits(mind)))


@answers
def sb_stage_one(mind: Mind, question: Question) -> Reply:
    return sb_astar(mind, question)


@answers
def sb_stage_two(mind: Mind, question: Question) -> str:
    data = _miscopied(question.state.data, mind.rng) if mind.faulty else question.state.data
    return f"(Simulated.)\n\n```python\n{assembly.initialize(data)}\n```"


def _misread(mind: Mind, body: str) -> str:
    """Errors of reasoning: in the rules, in the goal, and in recording the path."""
    if mind.errs() and (guards := GUARD.findall(body)):
        body = body.replace(mind.rng.choice(guards), "", 1)
    if mind.errs():
        body = _returning(body, "is_goal", _loosened)
    if mind.errs():
        body = re.sub(r"(?m)(?:^#.*\n)*^opening = \[.+\]$", "opening = []", body)
    return body


def _returning(body: str, function: str, change: Callable[[str], str]) -> str:
    last_line = rf"(?m)(^def {function}\(.*\n(?: .*\n)*?    return )(.*)$"
    return re.sub(last_line, lambda found: found[1] + change(found[2]), body)


def _inflated(estimate: str) -> str:
    return f"10 * ({estimate})"


def _loosened(test: str) -> str:
    tree = ast.parse(test, mode="eval").body
    if isinstance(tree, ast.BoolOp):
        return ast.unparse(tree.values[0])
    return test.replace("all(", "any(", 1) if "all(" in test else test.replace(" == ", " >= ", 1)


def _with_habits(mind: Mind) -> str:
    loop = assembly.LOOP
    for habit in HABITS:
        for old, new in habit if mind.errs() else []:
            loop = loop.replace(old, new)
    return loop


def _miscopied(data: dict[str, Any], rng: Random) -> dict[str, Any]:
    """Two neighbours of one list change places."""
    copied = copy.deepcopy(data)
    lists = [value for value in copied.values() if isinstance(value, list)]
    lists += [row for value in lists for row in value if isinstance(row, list)]
    if places := [(x, i) for x in lists for i in range(len(x) - 1) if x[i] != x[i + 1]]:
        row, index = rng.choice(places)
        row[index : index + 2] = row[index + 1], row[index]
    return copied


def _program(mind: Mind, problem: Problem[Any], body: str, loop: str) -> str:
    data = _miscopied(problem.data, mind.rng) if mind.errs() else problem.data
    imports = "\n".join(f"import {m}" for m in ("collections", "copy", "heapq") if f"{m}." in loop)
    parts = [imports, assembly.initialize(data), assembly.a_star(data, body, loop), assembly.CALL]
    return "\n\n\n".join(parts)


def _reply(mind: Mind, code: str) -> Reply:
    slips = [(old, new) for old, new in SLIPS if old in code]
    slip = mind.rng.randrange(len(slips) + 1) if mind.faulty else None
    if slip == len(slips):
        cut = code[: mind.rng.randrange(len(code) // 2, len(code) - 50)]
        return Reply(f"(Simulated.)\n\n```python\n{cut}", finish_reason="length")
    if slip is not None:
        code = slips[slip][1].join(code.rsplit(slips[slip][0], 1))
    return Reply(f"(Simulated.)\n\n```python\n{code}\n```")
