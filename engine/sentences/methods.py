"""The sentences of the methods that have only a few of their own."""

from engine.sentences.template import Sentences


class TreeOfThoughts(Sentences):
    FOLLOWED = (
        "Followed {node:node}: its value, {value:number}, exceeds the threshold of {bar:number}."
    )
    UNVALUED = (
        "Followed {node:node}: its value could not be read, so there is no reason to prune it."
    )
    PRUNED = (
        "Pruned {node:node}: its value, {value:number}, does not exceed the threshold of "
        "{bar:number}."
    )
    DEAD_END = "Backtracked from {node:node}: it is a dead end."
    TOO_DEEP = "Backtracked from {node:node}: it is at the depth limit of {limit}."
    NO_TRIES = "Backtracked from {node:node}: it has no tries left."
    EXHAUSTED = "it used up every try and backtracked to the start"


class Values(Sentences):
    CHAIN_MEAN = " Value = the geometric mean of {evaluator} along the chain."
    INHERITED = "Gave {children:#child/children} the parent's value as priority."
    MEAN_ONWARDS = "each node's mean future reward{goal:? (plus 1 for the goal)}"
    UTILITY = " g is the {rule} of the steps' rewards, and a step's reward is its {evaluator}."
    CHAIN_COST = (
        " A step adds (1−LCS)^{alpha:number} × (1−share)^{rest_alpha:number} to g, and "
        "h = (1−place)^{beta:number} × (1−done)^{rest_beta:number}."
        "{memory:! The task has no solved examples, so LCS and place are 0.}"
    )
    QUALITY = (
        " v = v before + (1 − v before) × (2 × score − 1) / (steps left + 1), at least "
        "0.{impossible:? If the model says that the goal is impossible, v = 0.}"
    )
    TARGET = " The target is {target}."


class Planning(Sentences):
    ROUTE = "The route has {count:#waypoint} before the goal{count:?: {waypoints:join , }}."
    PDDL_TAKEN = "The planner accepts the problem as the model wrote it: {problem}."
    PDDL_REFUSED = (
        "The planner rejects the problem. {error:?{error}}{error:!The reply contains no PDDL.}"
    )
    PDDL_UNREAD = "the planner could not read the model's PDDL"
    CANNOT_ANSWER = "The model cannot answer yet from {paths:#path}{documents:? and the documents}."
    ANSWER_UNREAD = "No answer could be read from {paths:#path}{documents:? and the documents}."
    ANSWERS = "From {paths:#path}{documents:? and the documents}, the model answers “{answer}”."


class Simulation(Sentences):
    BELIEF = "The belief says that “{place}” is most likely; places already seen are ruled out."
    WORLD = "Sampled a world in which {places:join  and }."
    PLACE = "the {thing} is at {place}"
    IN_WORLD = (
        "In the {sampled:?sampled world}{sampled:!simulator}, {node:node} "
        "{legal:?leads to “{state}”}{legal:!is illegal}."
    )
    NO_OUTCOME = "{node:node} has no valid outcome this time: {reason}."
    REUSED = "Reused one of {limit} outcomes of {node:node}: “{state}”."
    COMPLETED = "The model completed the program, which now has {lines:#line}."
    INCOMPLETE = "The model did not complete the program."
    COMMITTED = "Committed to {node:node}, the most visited child; the search continues from there."
    NO_MOVE = "There is no move from {node:node}."
    VERIFIED = (
        "The second model finished {chains:#chain}, and agreed with {agreed}.{agreed:! So no "
        "chain is ruled out.}"
    )


class Continuing(Sentences):
    GIVEN = "Started from {steps:#given step}, which the model is not asked to write."
    WROTE = "The model continued from there, and wrote {steps:#step}."


class Trials(Sentences):
    RESET = "Trial {trial} begins at the start, with {lessons:#lesson} in its prompts."
    LEARNT = (
        "{lesson:?Learned a lesson for {use}: “{lesson}”}{lesson:!The model gave no lesson for "
        "{use}.}"
    )


class Levin(Sentences):
    PRIORITY = (
        " Priority = ln(π / depth), where π is the product of the probabilities of the path's "
        "steps."
    )


class Outline(Sentences):
    WROTE = (
        "In one reply the model described {tried:#move}, and {moves:?ended with a plan of "
        "{moves}}{moves:!gave no plan}. Nothing has checked them."
    )


class PlanTree(Sentences):
    VOTED = "Among the children of {parent:node}, {node:node} has {votes} of {cast:#readable vote}."
    UNVOTED = "Continued with {node:node}: {reason}."
    MADE = "Made the move “{action}” in the real environment."
    STRUCK = (
        "Removed {node:node}: {refused:?the environment rejected it}{refused:!its plan ends there}."
    )
    BACKED = " Its parent has no other move, so the agent backtracks to {node:node}."
    NONE_LEFT = " No plan is left."
    CORRECTIONS = "it had used its {limit:#correction}"


class Network(Sentences):
    TRAINED = (
        "The network practised on {puzzles:#other puzzle}, using only the task's rules, and was "
        "trained on the {states:#state} that it expanded."
    )
    UNTRAINED = "The network is not trained, so its values are meaningless."
    VALUED = (
        "The network gives {node:node} a value of {value:number}, and each move a prior "
        "probability."
    )
    AGAIN = "The search begins again from {node:node}."


class Consensus(Sentences):
    SAMPLED = (
        "Asked {samples:#time} for a right answer, and as many times for a wrong one. The "
        "requests for a right answer gave {answers:#candidate}."
    )
    PLAYED = (
        "After {rounds:#round}, the generator favours “{offered:clip 60}” and the discriminator "
        "“{believed:clip 60}”."
    )


class Ideas(Sentences):
    OBSERVED = (
        "Asked for observations on {nodes:#node}. Each set of at most two became a child: "
        "{sets} in all."
    )
    IDEAS = "Wrote {ideas:#idea}, one from each set of observations."
    SECOND_IDEAS = "The model was told that each idea is wrong, and wrote {ideas:#new one}."
    NO_PROGRAM = "no reply contained a program"


class Programs(Sentences):
    WROTE = "The model wrote {programs:#new program}."
    BRED = (
        "The model wrote {programs:#new program}, each from {parents:#earlier one} and "
        "{several:?their scores}{several:!its score}."
    )
    SEED = "Started from your own program."
    SCORED = " The score is {own:?your score()}{own:!the share of public tests passed}."
    FAILED = " {programs:#program} failed. The first error was: {error:clip 100}."
    BEST = "The best is {node:node}, which scores {score:number}."
    YOURS = " Your own program scores {score:number}."
    NONE_RAN = "none of its programs could be scored"


class Merging(Sentences):
    SPLIT = "Split the list into {parts:#part}."
    SORTED = "Asked {tries:#time} to sort {node:node}, and got {lists:#different list}."
    MERGED = "Asked {tries:#time} to merge two sorted parts, and got {lists:#different list}."
    IMPROVED = "Asked {tries:#time} to correct the whole list, and got {lists:#new list}."
    ERRORS = " An error is a number lost or added, or two neighbours out of order."
    NO_LIST = "no reply contained a list"


class Workflows(Sentences):
    FIRST = "The first workflow makes one attempt at each problem."
    DREW = "Sampled {node:node} as the parent; its probability was {chance:number}."
    CHANGED = "The model changed it: “{change:clip 200}”"
    UNCHANGED = "The reply contained no new workflow."
    VALIDATED = "{node:node} solved {solved} of {problems:#validation problem}."
    BEST = "{node:node} is the best, so it is now run on the real problem."
    ANSWERED = "Used that workflow's answer."


class WorldModel(Sentences):
    PLAYED = (
        "Made and recorded {moves:#random move} in the real environment, which rejected "
        "{refused:,} of them."
    )
    CHOSE = "Chose to {edit} from {node:node}."
    FIXING = "{node:node} crashed, so the model is asked to fix it."
    WROTE = "{wrote:?The model wrote {node:node}.}{wrote:!The reply contained no program.}"
    TESTED = "{node:node} predicts {right} of {moves:#recorded move}."
    CRASHED = "{node:node} crashed: {error:clip 100}."
    PLANNED = "A breadth-first search in {node:node} found a plan of {moves:#move}."
    UNPLANNED = "A breadth-first search in {node:node} found no plan{error:?: {error:clip 100}}."
    NO_PLAN = "its best program gave no plan"
