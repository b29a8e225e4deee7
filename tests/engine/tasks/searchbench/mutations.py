"""Checks that a grader rejects a changed solution for each one of its rules."""


def assert_each_rule_is_enforced(problem, solution, mutations):
    """`mutations` has, for each rule and goal, `solution` changed so as to fail it first."""
    assert problem.check(solution).correct
    assert mutations.keys() == problem.rules.keys() | problem.goals.keys()
    for rule, mutated in mutations.items():
        played = problem.play(mutated)
        assert played.rule == rule, played.check.reason
        assert (played.check.feasible, played.check.correct) == (rule in problem.goals, False)
        assert (problem.rules | problem.goals)[rule] in played.check.reason
