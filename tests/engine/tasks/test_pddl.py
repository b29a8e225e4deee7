"""The task `pddl`: its files, its judge, its limits, and LLM+P on it."""

import re
from itertools import pairwise

import pytest

import searchlens
from engine.errors import BadInput
from engine.tasks.strips.samples import COURIER, EXAMPLE
from engine.tasks.strips.writer import domain_as_pddl, problem_as_pddl
from tests.support import public_data, scripted, task

PROBLEM = EXAMPLE.removesuffix(COURIER)
PLAN = ["(load lamp depot)", "(drive depot mill)", "(unload lamp mill)", "(load vase mill)"]
# What published domains do: no :requirements, a type listed twice, "object" as a type, and
# actions with parts left out.
WORKSHOP = """
(define (domain workshop)
  (:types object tool part - object  saw - tool  part - stock)
  (:constants bench - object)
  (:predicates (on ?x - object ?y - object) (held ?x - (either tool part)) (cut ?p - part) (lit))
  (:action light :effect (lit))
  (:action grab :parameters (?x - (either tool part) ?y - object)
    :precondition (and (lit) (on ?x ?y) (not (= ?x ?y)) (not (held ?x)))
    :effect (and (held ?x) (not (on ?x ?y))))
  (:action cut :parameters (?s - saw ?p - part)
    :precondition (and (held ?s) (on ?p bench)) :effect (cut ?p))
  (:action dim :parameters () :precondition () :effect (not (lit))))
(define (problem p) (:domain workshop)
  (:objects jigsaw - saw file - tool plank - part)
  (:init (on jigsaw bench) (on plank bench) (on file file))
  (:goal (and (cut plank) (not (lit)))))"""


def exact(text=None, **options):
    return searchlens.run("pddl", text, method="astar", model="exact", **options).summary()


def pyperplan_cost(domain, problem):
    planner = pytest.importorskip("pyperplan.planner")
    search = planner.SEARCHES["bfs"]
    return len(planner.search_plan(str(domain), str(problem), search, None))


@pytest.mark.parametrize("name", ["logistics", "mystery"])
@pytest.mark.parametrize("number", [2, 4, 6])
def test_astar_and_the_truth_match_pyperplan_on_published_problems(name, number):
    domain = public_data(f"pddl/{name}/domain.pddl")
    problem = domain.with_name(f"instance-{number}.pddl")
    run, best = exact(file=problem, settings={"domain": domain}), pyperplan_cost(domain, problem)
    found = searchlens.judge(
        "pddl", file=problem, settings={"domain": domain}, answer=run["solution"]
    )
    assert run["cost"] == found["best_cost"] == best


@pytest.mark.parametrize("kind", ["courier", "doors"])
def test_astar_matches_pyperplan_on_generated_problems(kind, tmp_path):
    for text in searchlens.generate("pddl", 2, settings={"kind": kind}):
        problem, mark, domain = text.partition("(define (domain")
        (tmp_path / "p").write_text(problem)
        (tmp_path / "d").write_text(mark + domain)
        assert exact(text)["cost"] == pyperplan_cost(tmp_path / "d", tmp_path / "p")


def test_types_constants_equality_and_negation():
    assert exact(WORKSHOP)["cost"] == 4
    made = task("pddl", WORKSHOP)
    lit = made.apply(made.initial, "(light)").state
    grabs = [move.action for move in made.moves(lit) if "grab" in move.action]
    assert grabs == ["(grab jigsaw bench)", "(grab plank bench)"]
    rewritten = domain_as_pddl(made.problem.domain) + problem_as_pddl(made.problem)
    assert task("pddl", rewritten).problem == made.problem


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        (["(light)", "(grab file file)"], "needs (not (= file file))"),
        (["(cut file plank)"], "has file where the type must be saw"),
        (["(cut jigsaw)"], "must have 2 arguments"),
        (["(cut jigsaw beam)"], "beam, which is no object"),
        (["(glue plank)"], "no action of the domain"),
        (["(light)", "(grab jigsaw bench)", "(cut jigsaw plank)"], "ends without (not (lit))"),
    ],
)
def test_the_judge_names_the_fault(plan, reason):
    found = searchlens.judge("pddl", WORKSHOP, answer=plan)
    assert not found["correct"] and reason in found["reason"]


@pytest.mark.parametrize("goal", ["(road depot farm)", "(not (road depot mill))"])
def test_a_goal_against_a_fixed_fact_is_never_reached(goal):
    assert exact(EXAMPLE.replace("(in-van vase)", goal))["status"] == "failed"


def test_a_run_carries_its_domain_however_the_file_was_saved(tmp_path):
    saved = f"Courier domain\n\n; (forall is only a comment\n{COURIER.upper()}\n"
    (domain := tmp_path / "domain.pddl").write_text(saved, "utf-16", newline="\r\n")
    run = exact(PROBLEM, settings={"domain": domain}, pause_at=2)
    domain.unlink()
    assert searchlens.resume(run["id"]).summary()["digest"] == exact()["digest"]


def test_no_file_is_read_on_a_shared_server_or_for_a_stored_run(tmp_path, monkeypatch):
    (domain := tmp_path / "domain.pddl").write_text(COURIER)
    with pytest.raises(BadInput, match="There is no"):
        task("pddl", PROBLEM, domain=domain)
    monkeypatch.setenv("SEARCHLENS_SHARED", "1")
    with pytest.raises(BadInput, match="cannot read files"):
        exact(PROBLEM, settings={"domain": domain})
    assert exact()["status"] == "solved"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (COURIER, "", "Add --set domain=FILE"),
        (PROBLEM, "", "holds no (define (problem"),
        (COURIER, COURIER * 2, "2 domains"),
        ("(and (van-at ?to)", "(and (when (road ?to ?to) (van-at ?to))", "conditional effects"),
        ("(and (van-at ?from)", "(or (van-at ?from)", "disjunctions"),
        ("(in-van vase)", "(forall (?p - parcel) (in-van ?p))", "problem uses quantifiers"),
        ("(:predicates", "(:functions (total-cost)) (:predicates", "action costs"),
        ("(:action drive", "(:durative-action drive", "durative actions"),
        ("(road ?from ?to)", "(not (and (van-at ?to) (road ?to ?to)))", "not STRIPS"),
        ("(at vase mill)", "(at vase)", "at takes 2 arguments"),
        ("(at vase mill)", "(near vase mill)", "no predicate near"),
        ("(at vase mill)", "(at vase moon)", "moon is not declared"),
        ("(and (van-at ?to)", "(and (van-at home)", "Add it to :constants"),
        ("(and (van-at ?to)", "(and (van-at ?too)", "Add it to :parameters"),
        ("vase - parcel", "vase - crate", "type crate"),
        ("(:types parcel place)", "(:types parcel - place place - parcel)", "own ancestor"),
        (":effect (and (in-van", ":efect (and (in-van", "on line 16"),
        ("(not (van-at ?from))))", "(not (van-at ?from)))))", "is not expected"),
        ("(in-van vase))))", "(in-van vase)))", "never close"),
    ],
)
def test_bad_input_names_its_cause(old, new, cause):
    with pytest.raises(BadInput, match=re.escape(cause)):
        task("pddl", EXAMPLE.replace(old, new))


def many(objects, parameters):
    names, variables = [f"o{i}" for i in range(objects)], "?a ?b ?c"[: 3 * parameters]
    return (
        f"(define (domain d) (:predicates (done ?a)) (:action do :parameters ({variables}) "
        f":effect (done ?a))) (define (problem p) (:domain d) (:objects {' '.join(names)}) (:init) "
        "(:goal (done o1)))"
    )


def test_a_large_problem_is_refused_or_has_no_ground_truth():
    with pytest.raises(BadInput, match="over 5,000 ground actions"):
        task("pddl", many(100, 3))
    found = searchlens.judge("pddl", many(100, 1), answer=["(do o1)"])
    assert (found["correct"], found["optimal"], found["best_cost"]) == (True, None, None)


@pytest.mark.parametrize(
    ("reply", "plan"),
    [
        ("1. **(LOAD lamp depot)**\n2. drive(depot, mill): now (van-at mill)", PLAN[:2]),
        ("Load the lamp first.\nload lamp depot\n- `drive depot mill`", PLAN[:2]),
        ("We cannot (drive depot farm).\nPlan:\n" + " ".join(PLAN), PLAN),
        ("(load lamp depot)\n(fly depot mill)", [PLAN[0], "(fly depot mill)"]),
    ],
)
def test_a_plan_is_read_as_it_is_written(reply, plan):
    made = task("pddl")
    assert [move.action for move in made.read_plan(reply, made.initial)] == plan


def test_a_state_is_read_whole_and_without_what_it_denies():
    made = task("pddl")
    said = "(in-van lamp) (not (at lamp depot)) (road depot mill) van-at(depot)"
    assert made.read_state(said) == {"(in-van lamp)", "(van-at depot)"}
    assert made.read_state("(van-at depot)") is None
    assert made.read_state(made.describe(one := frozenset(["(van-at depot)"]))) == one


def test_the_heuristic_is_the_hardest_goals_cost_without_deletes():
    made = task("pddl")
    states = [made.initial]
    for action in PLAN:
        states.append(made.apply(states[-1], action).state)
    assert [made.heuristic(state) for state in states] == [2, 2, 1, 1, 0]
    assert all(made.cost_to_go(a) == made.cost_to_go(b) + 1 for a, b in pairwise(states))


def translated(server, reply, **settings):
    return scripted(server, "pddl", EXAMPLE, "llm-p", lambda _: reply, **settings)


def test_llm_p_plans_in_what_the_model_wrote_and_is_judged_on_what_was_posed(server):
    right = translated(server, f"Here:\n```pddl\n{PROBLEM}```", description="Fetch the vase.")
    prompt = server.requests[0]["messages"][0]["content"]
    assert right.summary()["cost"] == 4
    assert "(:action load" in prompt and "Fetch the vase." in prompt and "lamp" not in prompt
    wrong = translated(server, PROBLEM.replace("(van-at depot)", "(van-at mill)"))
    assert "needs (van-at mill)" in wrong.summary()["message"]


def test_llm_p_can_write_the_domain_too(server):
    renamed = COURIER.replace("?p", "?thing") + PROBLEM
    assert translated(server, renamed, translate="both").summary()["cost"] == 4
    assert "(:action load" not in server.requests[0]["messages"][0]["content"]
    lax = translated(server, renamed.replace("(van-at ?x) (at", "(at"), translate="both")
    assert lax.summary()["status"] == "failed"
    assert "does not describe the problem" in str(searchlens.why(lax, fix=False))
    assert translated(server, PROBLEM, translate="both").summary()["status"] == "failed"
    with pytest.raises(BadInput, match="use the task pddl"):
        searchlens.run("blocksworld", method="llm-p", settings={"translate": "both"})


def test_a_fact_whose_arguments_have_the_wrong_types_is_refused():
    with pytest.raises(searchlens.BadInput, match=r"In \(at depot lamp\), depot has the type"):
        task("pddl", EXAMPLE.replace("(at lamp depot)", "(at depot lamp)"))
