"""AutoHD's sentences."""

from engine.sentences.template import Sentences


class Evolution(Sentences):
    START = (
        "Start with {validation:#validation instance}, which are used to choose a heuristic, and "
        "{test:#test instance}, which stay unseen until the choice is made."
    )
    PROPOSED = "Asked for {count:#heuristic}, given only the problem's description."
    EXPLORED = "Asked for {count:#heuristic} that differ from two parents, or combine them."
    MODIFIED = "Asked for {count:#heuristic} that revise or tune one parent."
    ORPHANED = "Asked for {count:#new heuristic}, because no parent is left."
    VALIDATED = (
        "Searched {instances:#validation instance} with each of {count:#heuristic}."
        "{accuracy:? The best, {node:node}, solves {accuracy:.0%}.}"
    )
    BROKEN = " {count} failed, and {one:?has}{one:!have} no score."
    KEPT_HALF = "Kept the better half: {kept} of {count}."
    KEPT_WORKING = "Kept the {kept} of {count} that work."
    DREW = "Sampled {kept} of the {count} as parents; better ones were more likely to be picked."
    CHOSE = (
        "Chose {node:node} of generation {generation}, {forced:?because you forced "
        "it}{forced:!the best of all generations}."
    )
    TESTED = "Tested the best of each generation on {instances:#unseen instance}."
    UNSEEN = ", and {accuracy:.0%} of {instances:#unseen instance}"
    UNSEEN_FAULT = ", and fails on one of {instances:#unseen instance}: {fault}"
    BEST = (
        "The best heuristic is {id}. It solves {accuracy:.0%} of the validation instances{unseen}."
        "{pinned:? You set its score to {value:number}.}"
    )
    NONE_WORKS = "Of {count:#heuristic}, none is left that works. Select one to see why it failed."

    FAULT = "the heuristic failed. {fault}"
    SOLUTION = "{node:node} is a goal: solution {found} of the {wanted} requested."
    SOLUTIONS = " It found {count:#solution}{judged:?, and the grader accepts {accepted}}."
    BLIND = " It had no heuristic to use. Evolve one, or set heuristic=FILE.py."
