"""The sentences of Align While Search."""

from engine.sentences.template import Sentences


class Looking(Sentences):
    FORMED = (
        "Took over from the base agent, to look for the {target}. The belief is {stated:?the "
        "model's prior}{stated:!an equal probability for every place not yet seen}, with an "
        "entropy of {entropy:number}."
    )
    UNREVISED = "The {variant} variant does not revise its belief."
    REVISED = (
        "Added {added:#hypothesis/hypotheses} and dropped {dropped}. The entropy goes from "
        "{before:number} to {after:number}."
    )
    SIMULATED = (
        "Simulated what {checks:#check} might show, and what the belief would be afterwards."
    )
    BY_LOT = "Gave a random score to each place not yet seen."
    BY_MCTS = "Ran MCTS over orders of checks, in {worlds:#world} sampled from the belief."
    CONVERGED = (
        "Its predictions have converged (alignment {alignment:number}), so only the belief decides."
    )
    BY_BELIEF = "Scored each type of place using only the belief."
    ALL_PRUNED = "You pruned every check, so none is left."
    CHOSE = "Chose “{type}”, {reason}{drawn:?, and picked {place} at random from its {places}}."
    RANKED = "whose score of {score:number} ranks {rank} of {count}"
    PICKED = "Chose to check “{place}”."
    CHOICE = (
        "{chose:?Its choice among the places has}{chose:!With no choice made, it has} an entropy "
        "of {entropy:number} over their types."
    )
    IN_VIEW = "The {target} came into view on the way to {place}."
    CHECKED = (
        "Checked: {seen}.{alignment}{hit:? The {target} is found, and the base agent takes over.}"
    )
    ALIGNED = (
        " The alignment (how well this matches the simulations) is "
        "{alignment:number}{converged:?, so it has converged}."
    )

    SET_CHECK = "forced the agent to check {place} next"
    SET_PLACE = "moved the {thing} to {place} without the agent knowing"
    SET_TOO_LATE = "changed a belief that the agent no longer holds"
    SET_BELIEF = (
        "changed the {what}, which changed the entropy from {before:number} to {after:number}"
    )
