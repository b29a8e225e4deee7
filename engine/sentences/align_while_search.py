"""The sentences of Align While Search."""

from engine.sentences.template import Sentences


class Looking(Sentences):
    FORMED = (
        "Took over from the base agent, to look for the {target}. The belief is "
        "{stated:?the model's prior}{stated:!the same chance in every place not yet seen}, with an "
        "entropy of {entropy:number}."
    )
    UNREVISED = "The {variant} variant revises nothing."
    REVISED = (
        "Added {added:#hypothesis/hypotheses} and dropped {dropped}. The entropy goes from "
        "{before:number} to {after:number}."
    )
    SIMULATED = "Simulated what {checks:#check} might show, and the belief after."
    BY_LOT = "Drew a lot for each place not yet seen."
    BY_MCTS = "Ran MCTS over orders of checks, in {worlds:#world} drawn from the belief."
    CONVERGED = "Its predictions have converged, at {alignment:number}, so belief alone decides."
    BY_BELIEF = "Scored each type of place by belief alone."
    ALL_PRUNED = "You pruned every check, so none is left."
    CHOSE = "Chose “{type}”, {reason}{drawn:?, and drew {place} from its {places}}."
    RANKED = "whose score, {score:number}, is number {rank} of {count}"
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
        " Its overlap with the simulations, the alignment, is {alignment:number}"
        "{converged:?: it has converged}."
    )

    SET_CHECK = "forced the next check to be of {place}"
    SET_PLACE = "moved the {thing} to {place}, which the agent does not know"
    SET_TOO_LATE = "changed a belief that the agent no longer holds"
    SET_BELIEF = "changed the {what}, and so the entropy from {before:number} to {after:number}"
