"""What a plug-in imports to declare a task, a method or an evaluator.

A node has `state`, `action`, `parent`, `children`, `depth`, `value` and `visits` to read, and
`actions()`, the moves that lead to it. A `search` has `root` and `task`.

## Tasks

Puzzle
    The base class of a task with rules. Give it `name`, `title`, `example`, `__init__` (which sets
    `initial`), `statement()`, `moves(state)` and `is_goal(state)`. States must be hashable. Ground
    truth comes from exploring up to 20,000 states; beyond that, the optimal cost is unknown. You
    may also override:
    - `describe(state)`: one line, different for each state. The default is `str(state)`.
    - `heuristic(state)`: an estimate of the remaining cost that is never too high. The default is
      0.
    - `is_over(state)`: whether the game is lost here. The default is False.
    - `picture(state)`: a `Picture` of the state. The default shows its description.
    - `generate(rng, settings)`: a class method that makes an input. The default gives the example.
    - `as_data(state)`, `goal_as_data()`, `data_format`: what a heuristic's code is given, and a
      sentence that explains it. The defaults are the description and the statement.
    - `horizon`, `input_help`, `settings`: the depth limit (20), a line of help, a `Settings` class.

TextTask
    The base class of a task with no list of moves. Give it `name`, `title`, `example` and
    `grade(answer)`, which returns True or False. The input is `self.question`. A node whose action
    starts with `Answer: ` is an answer. `grade` is called once, on the final answer, and is
    recorded. The simulated model cannot read such a problem.

Move
    One legal move: `Move(action, state, cost=1)`, where `state` is the state that it leads to.

Picture
    A drawing of a state: `Picture(width, height, shapes)`, with a list of `Box` and `Caption`.

Box
    A filled rectangle in a picture: `Box(x, y, width, height, fill, text="")`.

Caption
    Text centred on a point of a picture: `Caption(x, y, text)`.

BadInput
    Raise this when an input is wrong. The user sees its message, with no traceback.

## Settings

Settings
    The base class of a task's settings. Each field becomes a `--set` key and a form field.

MethodSettings
    The base class of a method's settings. It has those that methods share, and `depth`.

about
    Describes a setting and its range: `width: Annotated[int, about("Nodes kept.", 1, 100)] = 5`.

## Methods and parts

Method
    Declares a method. Give it `name`, `title`, `summary`, `algorithm`, `settings`, `policy` and
    `evaluator`. The algorithm is a generator that takes `search` and `settings`, and returns the
    answer's node or None. The method is offered for every task, unless you give `tasks=("jugs",)`
    or `needs`. Its parts see none of your settings, unless `part_settings` names `samples`,
    `discount`, `weight` or `selection`.

Offer
    What a method can require of a task. `needs=frozenset({Offer.RULES})` asks for a task with
    rules.

BatchPolicy
    A policy that asks for `breadth` moves in one call: `BatchPolicy(breadth)`.

SampledPolicy
    A policy that samples `breadth` moves, one in each call: `SampledPolicy(breadth)`.

Score
    An evaluator that asks the model for a score out of ten: `Score()`.

Verdict
    An evaluator that asks whether the goal is sure, likely or impossible: `Verdict()`.

Evaluator
    The base class of your own evaluator. Give it `name`, `about` and `evaluate(search, nodes)`,
    which returns a number from 0 to 1, or None, for each node. Reach a model or a service only
    through `ask` or `call`.

RewardFunction
    Makes an evaluator of `function(question, steps)`: `RewardFunction(function)`. The function
    returns a number from 0 to 1, a list with one for each step, or None. Each use is recorded.

## Ready-made steps

expand
    Ask the policy for moves from each node, and return the new children. A move that returns to its
    own path, or repeats another child, is dropped.

evaluate
    Ask the evaluator for each node's value.

keep_best
    Return the `width` nodes with the best values, and prune the others.

next_level
    Return whether a beam search should go on to another level.

first_goal
    Return a goal among the nodes, or None. An answer that nothing can check counts if it has the
    best value.

next_iteration
    Count one iteration of MCTS, and return whether it should run.

select_leaf
    Go down from the root by UCT, and return the leaf that is reached.

estimate
    Return a node's reward: 1 at a goal, the lowest score at a dead end, or else the evaluator's
    score.

back_up
    Backpropagate a reward from the node `end` up to the root.

best_answer
    Return the node with the best value among those that end the task.

most_visited
    Return the answer reached by following the most-visited children that lead to a goal.

advance
    Move each particle once, by the policy, and return the new list. A particle is a node, and a
    node may be in the list several times.

resample
    Draw a new list of particles by weight, and prune the nodes that get none.

nested
    Search on from `node`, or on another `input`, with another method, and return its answer or
    None. Its steps appear in a tree of their own. Searches can be nested up to 8 deep.

## Writing your own steps

ask
    Send a prompt to a role's model, and return `read(reply)`. If that is None or raises ValueError,
    you get None and the reply counts as unparsed. A list of prompts is sent together, and gives a
    list. `params` are request parameters, such as `temperature`. The simulated model reads no
    prompt: it replies with `simulate(prompt, random)`.

call
    Call your own function, such as a tool, and record the result. The arguments and the result are
    stored as JSON, so keep keys out of them. A branch can edit the result like a reply.

add_node
    Add a child to a node, and return it. With several parents, the first is its parent and the
    others are drawn as its sources. Without `state`, the task supplies it, and an illegal move
    returns None.

set_value
    Give a node a value. A value that the user set in a branch stays.

prune
    Drop nodes from the search. A node that the user forced in a branch stays.

step
    Record all that was done since the last step, with a sentence that explains it. The run can
    pause here.

random
    Return the run's seeded `random.Random`. Use no other source of randomness.

end
    End the run with a reason, and with `node` as its answer: `return end(search, "No time left")`.
"""

from engine.core.parts import Evaluator
from engine.core.picture import Box, Caption, Picture
from engine.core.settings import DepthSettings as MethodSettings
from engine.core.settings import Settings, about
from engine.core.task import Move
from engine.errors import BadInput
from engine.methods.method import Method
from engine.methods.nested import nested
from engine.offers import Offer
from engine.procedures.answers import best_answer, most_visited
from engine.procedures.backup import back_up
from engine.procedures.evaluate import evaluate
from engine.procedures.expand import expand
from engine.procedures.mcts import next_iteration, select_leaf
from engine.procedures.plug_in import add_node, ask, call, end, prune, random, set_value, step
from engine.procedures.population import advance, resample
from engine.procedures.prune import keep_best
from engine.procedures.rollout import estimate
from engine.procedures.select import first_goal, next_level
from engine.roles.evaluators.prompted import Score, Verdict
from engine.roles.evaluators.reward_models import RewardFunction
from engine.roles.policies.moves import BatchPolicy, SampledPolicy
from engine.tasks.puzzle import Puzzle
from engine.tasks.text_task import TextTask

__all__ = [
    "BadInput",
    "BatchPolicy",
    "Box",
    "Caption",
    "Evaluator",
    "Method",
    "MethodSettings",
    "Move",
    "Offer",
    "Picture",
    "Puzzle",
    "RewardFunction",
    "SampledPolicy",
    "Score",
    "Settings",
    "TextTask",
    "Verdict",
    "about",
    "add_node",
    "advance",
    "ask",
    "back_up",
    "best_answer",
    "call",
    "end",
    "estimate",
    "evaluate",
    "expand",
    "first_goal",
    "keep_best",
    "most_visited",
    "nested",
    "next_iteration",
    "next_level",
    "prune",
    "random",
    "resample",
    "select_leaf",
    "set_value",
    "step",
]
