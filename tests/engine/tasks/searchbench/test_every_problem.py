"""What holds for all eleven problem types."""

import contextlib
import json
import math
from random import Random
from xml.etree import ElementTree

import pytest

import searchlens
from engine.errors import BadInput
from engine.methods.searchbench import assembly
from engine.sandbox import Sandbox
from engine.tasks.searchbench import TASKS
from engine.tasks.searchbench.problem import FULL_EFFORT, GLANCE
from engine.tasks.searchbench.solving import Effort, a_star
from tests.support import THOROUGH, public_data, task
from viz.svg.drawing import to_svg

pytestmark = pytest.mark.parametrize("kind", TASKS, ids=lambda kind: kind.name)


def instances(kind, how_many, difficulty=0):
    return [kind.of(kind.invent(Random(seed), difficulty)) for seed in range(how_many)]


def records(kind, file):
    lines = public_data(file).read_text().splitlines()
    return [(line, r) for line in lines if (r := json.loads(line))["problem_type"] == kind.name]


def walk(problem, rng, moves):
    """Each state of a random walk, with the elements that led to it."""
    state, elements = problem.initial, list(problem.opening)
    yield state, elements
    for _ in range(moves):
        if options := list(problem.successors(state)):
            element, state, _ = rng.choice(options)
            yield state, (elements := [*elements, element])


def test_a_star_and_the_exact_solver_agree_with_uniform_cost_search(kind):
    for problem in instances(kind, 200):

        def blind(state, problem=problem):
            return math.inf if problem.is_over(state) and not problem.is_goal(state) else 0

        start = problem.initial
        truth = a_star(start, problem.successors, problem.is_goal, blind, Effort(50_000))
        assert 0 < len(truth.elements) <= problem.horizon
        for solve in (problem.reference, problem.exact):
            found = solve(start, Effort(GLANCE))
            check = problem.check([*problem.opening, *found.elements])
            assert check.correct, check.reason
            assert check.cost - problem.opening_cost == found.cost == truth.cost


def test_the_exact_solver_agrees_with_a_star_from_any_state(kind):
    for seed, problem in enumerate(instances(kind, 15)):
        for state, _ in walk(problem, Random(seed), 5):
            exact = problem.exact(state, Effort(FULL_EFFORT))
            assert exact.cost == problem.reference(state, Effort(FULL_EFFORT)).cost


@pytest.mark.parametrize("difficulty", [0, 1, 10])
def test_the_heuristic_is_consistent_and_so_admissible(kind, difficulty):
    for seed, problem in enumerate(instances(kind, 2 if difficulty else 20, difficulty)):
        states = [state for state, _ in walk(problem, Random(seed), 12)]
        states += [] if difficulty else problem.play(problem.optimum().elements).states
        for state in states:
            here = problem.heuristic(state)
            assert here == 0 or not problem.is_goal(state)
            for _, after, cost in problem.successors(state):
                assert here <= cost + problem.heuristic(after) + 1e-9


def test_the_judge_accepts_just_the_moves_that_the_rules_offer(kind):
    for seed, problem in enumerate(instances(kind, 10)):
        path = list(walk(problem, Random(seed), 6))
        known = {each for state, _ in path for each, _, _ in problem.successors(state)}
        for state, elements in path:
            for element in known:
                move = problem.apply(state, problem.form.action(element))
                played = problem.play([*elements, element])
                assert (len(played.states) == len(elements) + 2) == bool(move)
                assert not move or move.state == played.states[-1]


def test_every_difficulty_gives_solvable_instances(kind):
    for difficulty in range(11) if THOROUGH else (1, 4):
        [problem] = instances(kind, 1, difficulty)
        assert problem.check(problem.optimum().elements).correct
        assert ElementTree.fromstring(to_svg(problem.picture(problem.initial))) is not None
        assert problem.sketch(problem.initial).strip()


def test_an_answer_is_read_however_it_is_written(kind):
    problem = task(kind.name)
    best = problem.optimum().elements
    steps = [problem.form.action(element) for element in best]
    for text in [
        repr(best),
        json.dumps(best),
        f"Here you go:\n```python\nanswer = {best!r}\n```\nHope this helps!",
        f"Start:\n{problem.sketch(problem.initial)}\n**Final answer:** `{best!r}`.",
        "The solution is " + ", ".join(map(repr, best)) + ".",
        "\n".join(f"{n}. {step}" for n, step in enumerate(steps, 1)),
        f"First {', then '.join(steps)}. That does it.",
    ]:
        assert problem.read_answer(text) == best, text
    for text in ["", "I cannot solve this in 10 moves.", repr(best)[:-1] + ", ...]"]:
        assert problem.read_answer(text) is None, text


def test_our_program_is_optimal(kind):
    for problem in [task(kind.name), *instances(kind, 3)]:
        with Sandbox(assembly.program(problem)) as sandbox:
            [outcome] = sandbox.call("a_star", [[]])
        assert outcome.error is None
        assert problem.check(outcome.value)[1:3] == (True, problem.optimum().cost)


def test_wrong_arguments_are_refused_or_make_another_instance(kind):
    args = json.loads(json.loads(kind.example)["is_correct_args"])
    rubbish = [None, "", "x", -1, 0, 1.5, 10**12, True, [], {}, [[]], [None], [[None] * 3] * 3]
    refused = 0
    for index, good in enumerate(args):
        inside = [[bad, *good[1:]] for bad in rubbish] if isinstance(good, list) else []
        for bad in rubbish + inside:
            refused += 1
            with contextlib.suppress(BadInput):
                problem = kind.of([*args[:index], bad, *args[index + 1 :]])
                assert problem.question() and problem.picture(problem.initial)
                assert problem.heuristic(problem.initial) <= problem.optimum().cost
                refused -= 1
    assert refused > len(args) * len(rubbish) / 2


def test_every_published_solution_is_correct_at_its_published_cost(kind):
    for line, record in records(kind, "searchbench-half.jsonl"):
        check = task(kind.name, line).check(json.loads(record["opt_solution"]))
        assert check[:3] == (True, True, int(record["opt_solution_cost"])), check.reason


def test_the_true_optimum_is_judged_against_with_the_published_cost_beside_it(kind):
    for line, record in records(kind, "searchbench-sample.jsonl"):
        verdict = searchlens.judge(kind.name, line, answer=json.loads(record["opt_solution"]))
        assert verdict["best_cost"] == record["verified_cost"]
        assert verdict["published_cost"] == int(record["opt_solution_cost"])
        assert verdict["optimal"] is ("cheaper_solution" not in record)
        if cheaper := record.get("cheaper_solution"):
            assert searchlens.judge(kind.name, line, answer=cheaper)["optimal"] is True
