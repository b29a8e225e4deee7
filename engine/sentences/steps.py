"""The sentences of the shared procedures."""

from engine.sentences.template import Sentences


class Say(Sentences):
    START = "Start at “{state}”."
    START_ON = "Start on “{question:clip 200}”"
    TIE_FIRST = " A tie between {tied:,} was decided by order: the earliest wins."
    TIE_LAST = " A tie between {tied:,} was decided by order: the latest wins."
    TIE_RANDOM = " A tie between {tied:,} was broken at random."
    FLAWED = " {replies:#reply/replies} {flaw}."
    CACHED = " The cache saved {calls:#call}."

    EXPANDED = (
        "Expanded {subject} into {new:#new child/new children}"
        "{cheaper:?, and found a cheaper way to {cheaper:#known node}}"
        "{dropped:?; dropped {dropped:join , }}."
    )
    EXPANDED_IN_VAIN = "Expanded {subject}, but no move was proposed."
    NODE = "{node:node}"
    NODES = "{nodes:#node}"
    DROPPED = "{moves} {reason}"
    IN_ROLLOUT = "In the rollout: {said}"
    PROPOSED = (
        "Proposed {moves:#different move} from {node:node}; what they lead to is not known yet."
    )
    LEADS_NOWHERE = "“{action}” leads nowhere: {reason}."
    ADDED_TO_TEXT = "{node:node} is added to the text."
    IMAGINED = "The model imagines that “{action}” leads to “{state}”."
    BY_THE_RULES = "By the rules, “{action}” leads to “{state}”."
    IN_A_CIRCLE = " That is back on its own path, so it is a dead end."
    WEIGHED = (
        "Weighed {moves:#move} from {node:node}{again:?, anew in this state and memory}{lead}."
    )
    LEADS = "; {node:node} leads at {prior:number}"

    UNVALUED = "No value could be read for {nodes:#node}."
    VALUED_ONE = "Valued {node:node} at {value:number}."
    VALUED = (
        "Valued {nodes} nodes; the best is {node:node} at {value:number}"
        "{equals:?, level with {equals:#other}}."
    )
    FORMULA = " Value = {evaluator}."
    F_OF_ONE = "Computed f: for {node:node}, {f}."
    F_OF_SEVERAL = (
        "Computed f: of {nodes} nodes the {lowest:?lowest}{lowest:!highest} is {node:node}, {f}."
    )
    F_SUM = (
        "f = g + {weighted:?{weight:number}·}h = {g:number} + "
        "{weighted:?{weight:number}·}{h:number} = {f:number}"
    )
    F_TERM = "f = {term} = {f:number}"
    F_YOURS = "f = {f:number}, set by you"
    F_UNREAD = "with no readable h"
    F_MISSING = "with no f"

    TOOK = "Took {node:node} from a frontier of {size:#node}: {reason}."
    TOOK_FORCED = "Took {node:node}, as you forced."
    TOOK_ONLY = "Took {node:node}, the only node so far."
    SHALLOWEST = "shallowest, at depth {depth}"
    DEEPEST = "deepest, at depth {depth}"
    PRIORITY = "priority {value:number}"

    KEPT = (
        "Kept {kept} of {nodes}: the last place went to {last:node} ({last_value:number}), "
        "ahead of {out:node} ({out_value:number})."
    )
    KEPT_ALL = "Kept {nodes:#node} and dropped none: the beam holds {width}."
    DREW = (
        "Drew {kept} of {nodes} with odds {odds}; {lucky:?{lucky}}{lucky:!none} of them "
        "passed a better node."
    )
    EXPONENTIAL = "exp(value / {tau:number})"
    POWER = "value^(1 / {tau:number})"
    PICKED = (
        "Kept {kept} of {nodes}: the model picked up to {width} {each:?for each "
        "parent}{each:!in all}."
    )
    UNPICKED = (
        "Kept {kept:#node} with no call: the model may pick {width} {each:?for each "
        "parent}{each:!in all}."
    )
    PICK_UNREAD = " Where its pick was unreadable, the first in order stay."
    FORCED_IN = " You forced {node:node} in."

    WENT_STRAIGHT = "Went straight to {node:node}, as you forced."
    CHOSE = "Chose {node:node} below {parent:node}: {reason}."
    FORCED_BELOW = "you forced it, or a node below it"
    ONLY_CHILD = "it is the only child"
    HIGHEST = "its {rule} is highest, Q {q:number} + exploration {bonus:number} = {score:number}"
    UNVISITED = "it is unvisited, and those go first{valued:?, best value first ({value:number})}"
    GOES_ON = "The rollout goes on with {node:node}, {reason}."
    AS_FORCED = "as you forced"
    BEST_OF = "the best of {nodes} at {value:number}"
    AT_RANDOM = "drawn at random from {nodes}"
    PLAYED = (
        "Played {moves:#random move} from {start:node}, ending at {goal:?the "
        "goal}{goal:!{node:node}}."
    )
    ESTIMATED = "With no outcome to go by, {node:node} is worth its {evaluator}: {value:number}."
    REWARDED = "{result}: reward {reward:number}."
    TESTED_BEFORE = "The program has been tested already"
    TESTED = "The program passes {passed} of {tests} public tests{error:? ({error:clip 80})}"
    UNCHECKED = "Nothing can check {node:node}, so its own value stands"
    ATTEMPT_ENDS = "The attempt ending at {node:node} {won:?reaches the goal}{won:!fails}"
    REFLECTED = "{lesson:?Reflected on the failure: “{lesson}”}{lesson:!No reflection came back.}"
    BACKED_UP = "Backed up {what} through {nodes:#node}."
    ONE_REWARD = "a reward of {reward:number}{discounted:?, times {discount:number} for each move,}"
    NO_REWARD = "a visit, but no reward,"
    BY_MAX = " Each keeps the best that it has seen."
    BY_CHILDREN = " Each takes the mean of its children's values, weighted by their visits."
    ROLLOUT_STAYS = " The rollout reached the goal, so it stays."
    ROLLOUT_DROPPED = " The rollout is dropped."

    BEST_FINISHED = "Of {nodes} finished, {node:node} is best: {value:number}."
    MOST_VISITED = (
        "Followed the most-visited child{goal:? that leads to a goal}, from the root down."
    )
    TOOK_ANSWER = "Of {answers:#different answer}, took “{answer}”: {reason}."
    ONE_ANSWER = "Every attempt still in the running answers “{answer}”."
    YOU_FORCED = "you forced it"
    MOST_VOTES = "it has the most votes"
    HIGHEST_SUM = "it has the highest sum of rewards"
    HIGHEST_REWARD = "it has the highest reward"

    ATTEMPTS = "The model {verb} {attempts:#attempt}{length:? of {length}}, unchecked."
    MARKED_WHOLE = " Each mark is for a whole attempt."
    CRITICISED = (
        "{critique:?The model criticises its attempt: “{critique}”}{critique:!It finds no fault.}"
    )
    CHECKED = "Checked the plan by the rules{fault:?. {fault}}{fault:!: it reaches the goal.}"
    WIDER = "The draw for a new attempt was the higher, so the search goes wider."
    DEEPER = (
        "The draws led {depth:#level} down, so the search revises the attempt that ends at "
        "node {id}."
    )
    NO_CRITIQUE = "No critique came back."
    CARRIED_OUT = "Carried the attempt out; every move was legal."
    REFUSED_AT = "Carried the attempt out, until move {depth}, “{action}”, was refused."
    POLICY_CHOSE = "From {node:node}, the policy {action:?chose “{action}”}{action:!named no move}."
    REFUSED = "Tried “{action}” for real, and it was refused: {reason}."
    ACTED = "Made the move “{action}” for real{seen:?, and saw “{seen}”}."

    ADVANCED = "Each of {particles:#particle} made one move, which gave {nodes:#new node}."
    GREW_APART = "Each of {subtrees:#subtree} took steps of its own, which gave {nodes:#new node}."
    RESAMPLED = (
        "Drew {particles:#particle} by weight, from {nodes:#node}, of which {kept:,} stay. "
        "The effective sample size was {effective:number}."
    )
    OPENED = "Began a search of its own from {node:node}: {title}."
    CLOSED = "That search ended {found:?at {node:node}}{found:!with no answer: {reason}}."

    YOU = "You {deeds:join , and }."
    TOO_LATE = " The search had ended; branch earlier to change its course."
    SET_SETTING = "changed {name} from {old} to {new}"
    SET_MODELS = "changed the model to {models}"
    SET_VALUE = (
        "fixed the value of {node:node} at {value:number}{valued:? (it was {old:number})}"
        "{pruned:?; it stays pruned unless you force it, or branch before the cut}"
    )
    SET_PRUNED = "pruned {node:node}{below:? and {below:#node} below it}"
    SET_FORCED = "forced the search to take {node:node} next"

    NO_SOLUTION = "No solution: {reason}."
    MOST_FLAWED = " {flawed:,} of {replies:#reply/replies} {flaw}."
    STOPPED_EARLY = " The search stopped because {reason}."
    UNJUDGED = (
        "Finished at {node:node}. There is no known answer to judge it against."
        "{simulated:? Without one, a simulated model has nothing to go on: use a real model.}"
    )
    REJECTED = (
        "The search {claims:?claims a solution}{claims:!offers its best attempt}, but the judge "
        "rejects it. {reason}"
    )
    UNGRADED = "Finished, with no verdict. {reason}"
    ACCEPTED = "Solved: the judge accepts it. {reason}"
    SOLVED = (
        "Solved in {moves}{priced:?, at a cost of {cost:number}}; the judge accepts the answer."
    )
    OTHER_PROBLEM = " The planner solved the problem as the model wrote it, which is another one."
    FIRST_INVENTION = " The first state the model got wrong is node {id}, at move {depth}."


class Because(Sentences):
    """Why a search ended. Each completes "No solution: …"."""

    UNSAID = "the method returned no node"
    EMPTY_FRONTIER = "the frontier is empty: every state it could reach has been expanded"
    NODE_BUDGET = "it has taken its budget of {limit:#node}"
    EMPTY_LEVEL = "no candidate of level {level} is a goal, or can be taken further"
    DEPTH_LIMIT = "the depth limit of {limit} was reached"
    MOVE_LIMIT = "it made {limit:#move}, which is the depth limit"
    THRESHOLD = "a value of {value:number} reached the threshold of {limit:number}"
    ITERATIONS = "none of its {limit:#iteration} reached a goal"
    TREE_USED_UP = (
        "after {iterations:#iteration} no node is left to try{narrow:?: each expansion gave at "
        "most one child, which leaves UCT little to choose between (raise breadth or temperature)}"
    )
    DEAD_END = "it came to a dead end"
    REFUSALS = "{limit} moves in a row were refused or unreadable"
    NO_ANSWER = "no attempt came to an answer"
    NO_ATTEMPT = "no reply held an attempt"
    START_PRUNED = "you pruned its start"
    ATTEMPTS_PRUNED = "you pruned every attempt"
    PRUNED = "you pruned {node:node}"


class Flaw(Sentences):
    """What was wrong with a reply. Each completes "Two replies …"."""

    UNPARSED = "could not be parsed"
    EMPTY = "came back empty"
    ONLY_REASONING = "held only reasoning"
    REFUSAL = "met a refusal or a content filter"
    TOKEN_LIMIT = "ran into the token limit before the answer (raise max_reply_tokens)"
    CUT_OFF = "lost a last line to the token limit (raise max_reply_tokens)"
    NO_TOKEN = "held no token to use (a model that thinks first cannot be asked for just one)"
    CLIPPED = "came from a prompt that the server probably clipped"
    REPEATED = "repeated an earlier step, and went unused"
    TOO_LONG = "had over 1,000 steps (SearchLens's limit for one reply) and went unused"
    UNKNOWN_PLACES = "named places that are not here, which were ignored"
    NO_LOGPROBS = "had no log-probabilities, so the belief read from it is certain"
