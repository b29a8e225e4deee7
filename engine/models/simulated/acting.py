"""The simulated model as policy and transition. Each function answers one kind of question."""

import re
from string import ascii_uppercase

from engine.core.model import Question
from engine.core.task import Move
from engine.models.simulated.mind import Mind, answers
from engine.record.calls import Reply
from engine.tasks.chain import ANSWER, ChainTask
from engine.text import storable


@answers
def moves(mind: Mind, question: Question) -> str:
    chosen = mind.propose(question.state, question.count, question.tried, mind.faulty)
    return "\n".join(map(mind.task.write_move, chosen)) or "No move is left."


@answers
def confident_moves(mind: Mind, question: Question) -> str:
    """It is surest of the best moves that it lists; if faulty, of any."""
    chosen = mind.propose(question.state, question.count, (), mind.faulty)
    best = mind.best(chosen)
    levels = [("certain", "high") if move in best else ("medium", "low") for move in chosen]
    if mind.faulty:
        mind.rng.shuffle(levels)
    lines = (
        f"{mind.task.write_move(move)} ({mind.rng.choice(words)})"
        for move, words in zip(chosen, levels, strict=True)
    )
    return "\n".join(lines) or "No move is left."


@answers
def reasoned_move(mind: Mind, question: Question) -> str:
    return f"{thought(mind, question)}\nMove: {moves(mind, question)}"


@answers
def thought(mind: Mind, question: Question) -> str:
    return "Thought: (simulated) compare the options, and take the one that gets closest."


@answers
def favourite(mind: Mind, question: Question) -> Reply:
    """The letter of one of `options`, which are actions."""
    letters = ascii_uppercase[: len(question.options)]
    liked = [move.action for move in mind.propose(question.state, 1, (), mind.faulty)]
    known = liked and liked[0] in question.options
    said = letters[question.options.index(liked[0])] if known else mind.rng.choice(letters)
    others = [letter for letter in letters if letter != said]
    return mind.pick(said, mind.rng.sample(others, min(4, len(others))))


@answers
def odds(mind: Mind, question: Question) -> str:
    """Round figures, as models give them."""
    letters = list(favourite(mind, question).logprobs[0])
    return "\n".join(f"{x}: {p}" for x, p in zip(letters, (0.6, 0.2, 0.1, 0.1), strict=False))


@answers
def plan(mind: Mind, question: Question) -> str:
    return _written(mind, mind.plan(question.state))


@answers
def answer(mind: Mind, question: Question) -> str:
    """The same chances of error as a plan: only the working is left out."""
    chosen = mind.plan(question.state)
    only_the_end = chosen and chosen[-1].action.startswith(ANSWER)
    return mind.task.write_plan(chosen[-1:] if only_the_end else chosen)


@answers
def revision(mind: Mind, question: Question) -> str:
    """Keeps the plan `tried` up to the move that the critique, `action`, blames."""
    blamed = re.search(r"\d{1,4}", question.action)
    state, kept = question.state, []
    for action in question.tried[: max(int(blamed[0]) - 1, 0) if blamed else 0]:
        if not (move := mind.task.foresee(state, action)):
            break
        kept.append(move)
        state = move.state
    return _written(mind, kept + mind.plan(state))


def _written(mind: Mind, chosen: list[Move]) -> str:
    return ("Plan:\n" if mind.task.knows_success else "") + mind.task.write_plan(chosen)


@answers
def outcome(mind: Mind, question: Question) -> str:
    return mind.task.describe(_foreseen(mind, question).state)


@answers
def observation(mind: Mind, question: Question) -> str:
    """The part of the observation that the label `options[0]` begins."""
    assert isinstance(mind.task, ChainTask)
    state, label = _foreseen(mind, question).state, question.options[0]
    seen = state[-1].observation if state else ""
    if label:
        seen = re.split("|".join(mind.task.observation_parts), seen.partition(label)[2])[0]
    return str(seen.strip() or "Nothing follows from it.")


def _foreseen(mind: Mind, question: Question) -> Move:
    task, state = mind.task, question.state
    # Like a real model, it plays along with an illegal move.
    move = task.foresee(state, question.action)
    move = move or mind.rng.choice(task.ideas(state) or [Move("", state)])
    return task.slip(state, move, mind.rng) if mind.faulty else move


@answers
def own_prompt(mind: Mind, question: Question) -> str:
    """A plug-in's prompt, which only that plug-in's own stand-in can answer."""
    simulate, prompt = question.options
    if not simulate:
        return "(simulated) A simulated model cannot read this prompt. Use a real model."
    return storable(str(simulate(prompt, mind.rng)))
