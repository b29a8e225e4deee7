"""The simulated model as a writer of heuristics.

It adds up features of the state with weights, and breeds by changing those at random. It never
sees a score or the truth, so only evolution's selection can make a generation better than the last.
"""

import re
import zlib
from functools import cache
from random import Random
from typing import NamedTuple

from engine.core.model import Question
from engine.methods.autohd.source import as_reply, example_for, our_source
from engine.models.simulated.mind import Mind, answers

WEIGHTS = (0.5, 1, 1, 2, 3)
NUDGES = (0.25, 0.5, 1.5, 2, 4)
MAX_TERMS = 4
GAP = "\n\n\n"
HEAD = "def heuristic(state, goal):\n    total = 0\n"
TAIL = "    return total"
TERM = re.compile(r"    total \+= (\d+(?:\.\d+)?) \* (\w+)\(state, goal\)\n")
SUM = re.compile(rf"{re.escape(HEAD)}(?:{TERM.pattern})+{TAIL}(?={GAP})")
# What a slip replaces, and with what. Each is a mistake that real models make.
SLIPS = [
    ("def heuristic(state, goal):", "def heuristic(state, goal)"),
    ("def heuristic(state, goal):", "def heuristic(state):"),
    ("    total = 0\n", "    total = 0\n    total += penalty(state)\n"),
    (TAIL, "    return total / len(goal - state)"),
    (TAIL, '    return f"{total:.1f}"'),
    (TAIL, '    return total * float("inf") * 0'),
    (TAIL, "    total = round(total, 2)"),
    (TAIL, f'    print("h =", total)\n{TAIL}'),
    (TAIL, f'    total *= float(open("weights.txt").read())\n{TAIL}'),
    (TAIL, f"    steps = total\n    while steps >= 0:\n        total += steps\n{TAIL}"),
    (TAIL, f"    table = [total] * 10**10\n{TAIL}"),
]


class Feature(NamedTuple):
    about: str
    code: str


class Design(NamedTuple):
    weights: dict[str, float]
    # Code that it did not write, such as an edited parent, which it can use but not see into.
    inherited: tuple[str, ...] = ()


@cache
def features_of(task: str) -> dict[str, Feature]:
    functions = our_source("features", task).split(GAP)[1:]
    heads = (re.match(r'def (\w+)\(.*\n    """(.*)"""\n', code) for code in functions)
    return {
        head[1]: Feature(head[2], f"def {head[1]}(state, goal):\n{head.string[head.end() :]}")
        for head in heads
        if head
    }


@answers
def heuristic(mind: Mind, question: Question) -> str:
    features, rng = features_of(mind.task.name), mind.rng
    parents = [_design_of(code, features) for code in question.options]
    weights = _bred(question.action, [parent.weights for parent in parents], list(features), rng)
    inherited = [code for parent in parents for code in parent.inherited]
    functions = [code for code in inherited if any(f"def {name}(" in code for name in weights)]
    functions += [features[name].code for name in weights if name in features]
    terms = (f"    total += {weight:g} * {name}(state, goal)\n" for name, weight in weights.items())
    main = HEAD + "".join(terms) + TAIL
    if mind.faulty:
        main = main.replace(*rng.choice(SLIPS))
    parts = (
        (features[name].about if name in features else "the edited heuristic") + f" (×{weight:g})"
        for name, weight in weights.items()
    )
    code = GAP.join([main, *dict.fromkeys(functions)])
    return as_reply(f"Adds up {', and '.join(parts)}.", code)


def _bred(
    prompt: str, parents: list[dict[str, float]], features: list[str], rng: Random
) -> dict[str, float]:
    known = {name: weight for parent in parents for name, weight in parent.items()}
    unused = [name for name in features if name not in known] or features
    if prompt in ("propose", "differ"):
        return {name: rng.choice(WEIGHTS) for name in _some(unused, rng.randint(1, 2), rng)}
    if prompt == "combine":
        kept = {name: known[name] for name in _some(list(known), MAX_TERMS - 1, rng)}
        return kept | ({rng.choice(unused): rng.choice(WEIGHTS)} if rng.random() < 0.5 else {})
    chosen = rng.choice(list(known))
    if prompt == "tune":
        return known | {chosen: min(max(round(known[chosen] * rng.choice(NUDGES), 2), 0.05), 100)}
    change = rng.choice(["add", "swap", "drop"])
    if change == "swap" or len(known) >= (MAX_TERMS if change == "add" else 2):
        del known[chosen]
    return known if change == "drop" and parents[0] != known else known | {rng.choice(unused): 1}


def _some(names: list[str], how_many: int, rng: Random) -> list[str]:
    return rng.sample(names, min(how_many, len(names)))


def _design_of(code: str, features: dict[str, Feature]) -> Design:
    """Its own work reads back as weights; anything else counts as one more feature."""
    if ours := SUM.match(code):
        weights = {name: float(weight) for weight, name in TERM.findall(ours[0])}
        rest = code[ours.end() :]
        for name in weights.keys() & features.keys():
            rest = rest.replace(GAP + features[name].code, "", 1)
        if all((name in features) != (f"def {name}(" in rest) for name in weights):
            return Design(weights, (rest.strip(),) if rest.strip() else ())
    mark = f"{zlib.crc32(code.encode()):08x}"[:4]
    # Its functions get names of their own, or they would clash with the features'.
    names = "|".join(["heuristic", *features])
    renamed = re.sub(rf"\b({names})(?=\(| = lambda)", rf"\1_{mark}", code)
    return Design({f"heuristic_{mark}": 1}, (renamed,))


def is_own_heuristic(code: str, task: str) -> bool:
    """Our example, or a weighted sum of our features of the task with at most one slip."""
    if code == example_for(task).code:
        return True
    main, *functions = code.split(GAP)
    features = features_of(task)
    total = re.compile(rf"{re.escape(HEAD)}(?:{TERM.pattern})+{TAIL}")
    mended = [main, *(main.replace(slip, right, 1) for right, slip in SLIPS)]
    return (
        any(total.fullmatch(text) for text in mended)
        and all(name in features for _, name in TERM.findall(main))
        and {f.strip() for f in functions} <= {f.code.strip() for f in features.values()}
    )
