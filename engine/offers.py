"""What a task can give a method."""

from enum import Enum


class Offer(Enum):
    """What a task can give a method. Each value completes the sentence "It needs …"."""

    MOVES = "a list of the legal moves"
    RULES = "rules that give every move's outcome and recognise the goal"
    UNDO = "moves that can be undone"
    WORLDS = "worlds that it can sample and play in"
    MAP = "a map with coordinates"
    PDDL = "a PDDL domain"
    THOUGHTS = "free-form reasoning steps that end in an answer"
    GRAPH = "a knowledge graph"
    TESTS = "a program to write, and tests to run it on"
    HIDING = "places in which to look for a hidden object"
    PARTNER = "a conversation partner"
    SEARCHBENCH = "a problem of one of SearchBench's types"


PUZZLE = frozenset({Offer.MOVES, Offer.RULES, Offer.UNDO, Offer.WORLDS})
