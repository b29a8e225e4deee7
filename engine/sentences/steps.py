"""The sentences of the shared procedures."""

from engine.sentences.template import Sentences


class Say(Sentences):
    START = "Start at “{state}”."
    START_ON = "Start with the question “{question:clip 200}”"
    TIE_FIRST = " A tie between {tied:,} candidates was broken by order: the earliest wins."
    TIE_LAST = " A tie between {tied:,} candidates was broken by order: the latest wins."
    TIE_RANDOM = " A tie between {tied:,} candidates was broken at random."
    FLAWED = " {replies:#reply/replies} {flaw}."
    CACHED = " The cache saved {calls:#call}."

    EXPANDED = (
        "Expanded {subject} into {new:#new child/new children}{cheaper:?, and found a cheaper "
        "path to {cheaper:#known node}}{dropped:?; dropped {dropped:join , }}."
    )
    EXPANDED_IN_VAIN = "Expanded {subject}, but no move was proposed."
    NODE = "{node:node}"
    NODES = "{nodes:#node}"
    DROPPED = "{moves} {reason}"
    IN_ROLLOUT = "In the rollout: {said}"
    PROPOSED = (
        "Proposed {moves:#different move} from {node:node}; their resulting states are not known "
        "yet."
    )
    LEADS_NOWHERE = "“{action}” has no valid outcome: {reason}."
    ADDED_TO_TEXT = "{node:node} is added to the text."
    IMAGINED = "The model predicts that “{action}” leads to “{state}”."
    BY_THE_RULES = "By the task's rules, “{action}” leads to “{state}”."
    IN_A_CIRCLE = " That state is already on this path (a cycle), so it is a dead end."
    WEIGHED = (
        "Gave prior probabilities to {moves:#move} from {node:node}{again:?, computed again for "
        "this state and memory}{lead}."
    )
    LEADS = "; {node:node} has the highest, {prior:number}"

    UNVALUED = "No value could be read for {nodes:#node}."
    VALUED_ONE = "Evaluated {node:node}: its value is {value:number}."
    VALUED = (
        "Evaluated {nodes} nodes; the best is {node:node} with a value of "
        "{value:number}{equals:?, tied with {equals:#other}}."
    )
    FORMULA = " Value = {evaluator}."
    F_OF_ONE = "Computed f for {node:node}: {f}."
    F_OF_SEVERAL = (
        "Computed f for {nodes} nodes. The {lowest:?lowest}{lowest:!highest} is {node:node}: {f}."
    )
    F_SUM = (
        "f = g + {weighted:?{weight:number}·}h = {g:number} + "
        "{weighted:?{weight:number}·}{h:number} = {f:number}"
    )
    F_TERM = "f = {term} = {f:number}"
    F_YOURS = "f = {f:number}, set by you"
    F_UNREAD = "whose h could not be read"
    F_MISSING = "which has no f"

    TOOK = "Selected {node:node} from a frontier of {size:#node}: {reason}."
    TOOK_FORCED = "Selected {node:node}, because you forced it."
    TOOK_ONLY = "Selected {node:node}, the only node so far."
    SHALLOWEST = "it is the shallowest, at depth {depth}"
    DEEPEST = "it is the deepest, at depth {depth}"
    PRIORITY = "priority {value:number}"

    KEPT = (
        "Kept {kept} of {nodes} nodes. The last one kept is {last:node} ({last_value:number}), "
        "and the first one pruned is {out:node} ({out_value:number})."
    )
    KEPT_ALL = "Kept {nodes:#node} and pruned none, because the beam width is {width}."
    DREW = (
        "Sampled {kept} of {nodes} nodes, with probability proportional to {odds}; "
        "{lucky:?{lucky}}{lucky:!none} of them beat a node with a better value."
    )
    EXPONENTIAL = "exp(value / {tau:number})"
    POWER = "value^(1 / {tau:number})"
    PICKED = (
        "Kept {kept} of {nodes} nodes: the model picked up to {width} {each:?for each "
        "parent}{each:!in total}."
    )
    UNPICKED = (
        "Kept {kept:#node} without asking the model, because it may pick {width} {each:?for each "
        "parent}{each:!in total}."
    )
    PICK_UNREAD = " Where its choice could not be read, the first nodes in order were kept."
    FORCED_IN = " You forced the search to keep {node:node}."

    WENT_STRAIGHT = "Went straight to {node:node}, because you forced it."
    CHOSE = "Selected {node:node} among the children of {parent:node}: {reason}."
    FORCED_BELOW = "you forced it, or a node below it"
    ONLY_CHILD = "it is the only child"
    HIGHEST = (
        "its {rule} score is the highest: Q {q:number} + exploration {bonus:number} = "
        "{score:number}"
    )
    UNVISITED = (
        "it has not been visited, and unvisited nodes go first{valued:?, best value first "
        "({value:number})}"
    )
    GOES_ON = "The rollout continues with {node:node}, {reason}."
    AS_FORCED = "because you forced it"
    BEST_OF = "the best of {nodes}, with a value of {value:number}"
    AT_RANDOM = "chosen at random from {nodes}"
    PLAYED = (
        "Played {moves:#random move} from {start:node}, ending at {goal:?the "
        "goal}{goal:!{node:node}}."
    )
    ESTIMATED = (
        "There is no outcome to score, so the value of {node:node} is its {evaluator}: "
        "{value:number}."
    )
    REWARDED = "{result}: reward {reward:number}."
    TESTED_BEFORE = "The program has been tested already"
    TESTED = "The program passes {passed} of {tests} public tests{error:? ({error:clip 80})}"
    UNCHECKED = "Nothing can check {node:node}, so its own value is used"
    ATTEMPT_ENDS = "The attempt ending at {node:node} {won:?reaches the goal}{won:!fails}"
    REFLECTED = (
        "{lesson:?Reflected on the failure: “{lesson}”}{lesson:!The model gave no reflection.}"
    )
    BACKED_UP = "Backpropagated {what} through {nodes:#node}."
    ONE_REWARD = (
        "a reward of {reward:number}{discounted:?, discounted by {discount:number} for each move,}"
    )
    NO_REWARD = "a visit, but no reward,"
    BY_MAX = " Each node keeps the best reward that it has seen."
    BY_CHILDREN = " Each node takes the mean of its children's values, weighted by their visits."
    ROLLOUT_STAYS = " The rollout reached the goal, so its nodes stay in the tree."
    ROLLOUT_DROPPED = " The rollout's nodes are discarded."

    BEST_FINISHED = (
        "Of {nodes} finished nodes, {node:node} is the best, with a value of {value:number}."
    )
    MOST_VISITED = (
        "Followed the most-visited child{goal:? that leads to a goal}, from the root down."
    )
    TOOK_ANSWER = "Of {answers:#different answer}, chose “{answer}”: {reason}."
    ONE_ANSWER = "Every remaining attempt answers “{answer}”."
    YOU_FORCED = "you forced it"
    MOST_VOTES = "it has the most votes"
    HIGHEST_SUM = "it has the highest sum of rewards"
    HIGHEST_REWARD = "it has the highest reward"

    ATTEMPTS = (
        "The model {verb} {attempts:#attempt}{length:? of {length}}, with no check of the moves."
    )
    MARKED_WHOLE = " Each score is for a whole attempt."
    CRITICISED = (
        "{critique:?The model criticises its attempt: “{critique}”}{critique:!It finds no fault.}"
    )
    CHECKED = (
        "Checked the plan against the task's rules{fault:?. {fault}}{fault:!: it reaches the goal.}"
    )
    WIDER = "The sampled score was highest for making a new attempt, so the search goes wider."
    DEEPER = (
        "The sampled scores led {depth:#level} down the tree, so the search goes deeper: it "
        "revises the attempt that ends at node {id}."
    )
    NO_CRITIQUE = "The model gave no critique."
    CARRIED_OUT = "Executed the attempt; every move was legal."
    REFUSED_AT = "Executed the attempt until move {depth}, “{action}”, which was rejected."
    POLICY_CHOSE = "From {node:node}, the policy {action:?chose “{action}”}{action:!named no move}."
    REFUSED = "Tried “{action}” in the real environment, which rejected it: {reason}."
    ACTED = "Made the move “{action}” in the real environment{seen:?, and saw “{seen}”}."

    ADVANCED = "Each of {particles:#particle} made one move, which gave {nodes:#new node}."
    GREW_APART = (
        "Each of {subtrees:#subtree} was extended separately, which gave {nodes:#new node}."
    )
    RESAMPLED = (
        "Resampled {particles:#particle} by weight from {nodes:#node}, of which {kept:,} survive. "
        "The effective sample size was {effective:number}."
    )
    OPENED = "Started a nested search from {node:node}: {title}."
    CLOSED = "That search ended {found:?at {node:node}}{found:!with no answer: {reason}}."

    YOU = "You {deeds:join , and }."
    TOO_LATE = " The search had already ended. To change what it does, branch at an earlier step."
    SET_SETTING = "changed {name} from {old} to {new}"
    SET_MODELS = "changed the model to {models}"
    SET_VALUE = (
        "set the value of {node:node} to {value:number}{valued:? (it was {old:number})}{pruned:?; "
        "it stays pruned unless you force it, or branch before it was pruned}"
    )
    SET_PRUNED = "pruned {node:node}{below:? and {below:#node} below it}"
    SET_FORCED = "forced the search to select {node:node} next"

    NO_SOLUTION = "No solution: {reason}."
    MOST_FLAWED = " {flawed:,} of {replies:#reply/replies} {flaw}."
    STOPPED_EARLY = " The search stopped because {reason}."
    UNJUDGED = (
        "Finished at {node:node}. There is no known answer to check it against.{simulated:? A "
        "simulated model needs a known answer to work from, so use a real model.}"
    )
    REJECTED = (
        "The search {claims:?claims a solution}{claims:!offers its best attempt}, but the grader "
        "rejects it. {reason}"
    )
    UNGRADED = "Finished, but the answer could not be graded. {reason}"
    ACCEPTED = "Solved: the grader accepts it. {reason}"
    SOLVED = (
        "Solved in {moves}{priced:?, at a cost of {cost:number}}; the grader accepts the answer."
    )
    OTHER_PROBLEM = (
        " The planner solved the problem as the model wrote it, which differs from the real "
        "problem."
    )
    FIRST_INVENTION = " The first state the model got wrong is node {id}, at move {depth}."


class Because(Sentences):
    """Why a search ended. Each completes "No solution: …"."""

    UNSAID = "the method returned no node"
    EMPTY_FRONTIER = "the frontier is empty: every state it could reach has been expanded"
    NODE_BUDGET = "it reached its limit of {limit:#node}"
    EMPTY_LEVEL = "no candidate at level {level} is a goal or can be expanded"
    DEPTH_LIMIT = "the depth limit of {limit} was reached"
    MOVE_LIMIT = "it made {limit:#move}, which is the depth limit"
    THRESHOLD = "a value of {value:number} reached the threshold of {limit:number}"
    ITERATIONS = "none of its {limit:#iteration} reached a goal"
    TREE_USED_UP = (
        "after {iterations:#iteration} no node is left to try{narrow:?: each expansion gave at "
        "most one child, so UCT has little to choose from (increase breadth or temperature)}"
    )
    DEAD_END = "it reached a dead end"
    REFUSALS = "{limit} moves in a row were rejected or unreadable"
    NO_ANSWER = "no attempt reached an answer"
    NO_ATTEMPT = "no reply contained an attempt"
    START_PRUNED = "you pruned its start node"
    ATTEMPTS_PRUNED = "you pruned every attempt"
    PRUNED = "you pruned {node:node}"


class Flaw(Sentences):
    """What was wrong with a reply. Each completes "Two replies …"."""

    UNPARSED = "could not be parsed"
    EMPTY = "came back empty"
    ONLY_REASONING = "contained only reasoning, and no answer"
    REFUSAL = "came back refused or blocked by a content filter"
    TOKEN_LIMIT = "reached the token limit before the answer (increase max_reply_tokens)"
    CUT_OFF = "lost the last line because of the token limit (increase max_reply_tokens)"
    NO_TOKEN = (
        "contained no usable token (a reasoning model thinks first, so it cannot be asked for "
        "just one token)"
    )
    CLIPPED = "came from a prompt that the server probably truncated"
    REPEATED = "repeated an earlier step, and had to be ignored"
    TOO_LONG = "had over 1,000 steps (SearchLens's limit for one reply) and had to be ignored"
    UNKNOWN_PLACES = "named places that do not exist here, which were ignored"
    NO_LOGPROBS = "had no log-probabilities, so the answer was given a probability of 1"
