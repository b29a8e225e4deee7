"""The parts of a diagnosis's sentences, and how a test is tied to a sentence."""

import math
import re

NODE = r"(?:[Tt]he start|“[^“”]*” \(node \d+\))"
N, TEXT = f"({NODE})", "“([^“”]*)”"
FIGURE = r"(-?[\d.]+(?:e-?\d+)?|∞|−∞|no value)"
FLAW = (
    "(a dead end|an impossible state|a wrong answer|not on the known solution's path|further from "
    "the goal|too deep to reach the goal within the depth limit)"
)
FATE = (
    "(was pruned|was never selected again|was not the move made|was not the answer given"
    "|was abandoned)"
)
NEAR = rf"{N} (?:was|is) (?:good, and ([\d.]+) from the goal|a true goal)"
CLAIMS = []


class FalseClaim(AssertionError):
    pass


def require(holds, what):
    if not holds:
        raise FalseClaim(what)


def claim(pattern):
    def register(test):
        CLAIMS.append((re.compile(pattern + r"\s*"), test))
        return test

    return register


def node_in(name):
    return int(name.rpartition(" ")[2][:-1]) if name.endswith(")") else 0


def quotes(quoted, text):
    """Whether a quotation, which may be cut at either end, is of this text."""
    whole = " ".join((text or "").split())
    return quoted.strip("…") in whole if "…" in quoted else quoted == whole


def shows(figure, value):
    if figure == "no value" or value is None:
        return figure == "no value" and value is None
    shown = float(figure.replace("∞", "inf").replace("−", "-"))
    return shown == value or math.isclose(shown, value, rel_tol=0.051, abs_tol=1e-9)


def choice_step(run, found):
    return found["lost_at"] - (run.steps[found["lost_at"]]["phase"] == "act")


def move_named(run, node, quoted):
    moves = [m for m in run.world.moves(run.state(node)) if quotes(quoted, m.action)]
    require(moves, f"“{quoted}” is no move")
    return moves[0]


def same_move(run, one, other):
    """A sum with a wrong result is still that sum."""
    if run.spec["task"] == "game24" or not run.world.has_rules:
        return one.partition("=")[0] == other.partition("=")[0]
    return one == other


def is_whole_attempt(run):
    return "whole-plans" in run.display["traits"]


def given(run):
    return next(iter(run.steps[-1].get("focus", [])), None)
