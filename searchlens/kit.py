"""What a plug-in imports to declare a task or a method. docs/plugins.md describes these names."""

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
