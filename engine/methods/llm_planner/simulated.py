"""The simulated model as a translator into PDDL."""

from engine.core.model import Question
from engine.models.simulated.mind import Mind, answers
from engine.tasks.blocksworld import Blocksworld
from engine.tasks.strips import Pddl
from engine.tasks.strips.model import Atom
from engine.tasks.strips.writer import domain_as_pddl, problem_as_pddl


@answers
def pddl(mind: Mind, question: Question) -> str:
    """A fault drops a fact, turns a goal upside down, or leaves a bracket open."""
    assert isinstance(mind.task, Blocksworld)
    problem = mind.task.problem
    init, goal = sorted(problem.init), sorted(problem.goal)
    fault = mind.rng.choice(["init", "goal", "upside down", "bracket"]) if mind.faulty else None
    if fault in ("init", "goal") and (facts := init if fault == "init" else goal):
        facts.remove(mind.rng.choice(facts))
    if fault == "upside down" and goal:
        goal[0] = (goal[0][0], *goal[0][:0:-1])
    start, end = (" ".join(f"({' '.join(fact)})" for fact in part) for part in (init, goal))
    return (
        f"(define (problem simulated)\n  (:domain blocksworld)\n"
        f"  (:objects {' '.join(problem.blocks)})\n  (:init {start})\n  (:goal (and {end}))"
    ) + (")" if fault != "bracket" else "")


@answers
def pddl_problem(mind: Mind, question: Question) -> str:
    """A fault drops a fact of the start or of the goal, or leaves a bracket open."""
    assert isinstance(mind.task, Pddl)
    problem = mind.task.problem
    fault = mind.rng.choice(["init", "goal", "bracket"]) if mind.faulty else None
    if fault == "init":
        problem = problem._replace(init=_less_one(mind, problem.init))
    if fault == "goal":
        problem = problem._replace(goal=_less_one(mind, problem.goal))
    return problem_as_pddl(problem).removesuffix(")" if fault == "bracket" else "")


@answers
def pddl_domain(mind: Mind, question: Question) -> str:
    """Half of the faults are in the domain, where an action loses one of its needs."""
    assert isinstance(mind.task, Pddl)
    problem, domain = mind.task.problem, mind.task.problem.domain
    if not (mind.faulty and mind.rng.random() < 0.5):
        return f"{domain_as_pddl(domain)}\n{pddl_problem(mind, question)}"
    action = mind.rng.choice(list(domain.actions.values()))
    changed = {action.name: action._replace(needs=_less_one(mind, action.needs))}
    domain = domain._replace(actions=domain.actions | changed)
    return f"{domain_as_pddl(domain)}\n{problem_as_pddl(problem)}"


def _less_one(mind: Mind, atoms: list[Atom]) -> list[Atom]:
    dropped = mind.rng.choice(atoms) if atoms else None
    return [atom for atom in atoms if atom != dropped]
