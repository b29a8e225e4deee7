"""A stand-in for a language model that knows the truth and errs on purpose.

A reply is faulty with probability 1 - accuracy; in a whole plan or program, each move or line is.
It depends only on the seed and the request's key. The shares of the kinds of fault are our own
choice, fitted to no published result.
"""

from collections.abc import Callable
from random import Random
from typing import Any

from engine.core.model import Request
from engine.models.simulated import acting, judging  # noqa: F401  (they register their answers)
from engine.models.simulated.mind import ANSWERS, Mind
from engine.record.calls import Reply
from engine.tasks.base import Task

UNREADABLE_SHARE = 0.1
UNREADABLE = ["I cannot tell.", "Hmm, this one needs more thought.", "It depends on what follows."]
# The range of a reply's likelihood, when right and when faulty: they mostly overlap.
LIKELIHOODS = {False: (0.6, 0.95), True: (0.45, 0.9)}


class SimulatedModel:
    remote = False

    def __init__(self, task: Task[Any], accuracy: float, seed: int) -> None:
        self.task, self.accuracy, self.seed = task, accuracy, seed

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        rng = Random(f"{self.seed}/{key}")
        # Half the time a sample repeats the prompt's own bias, so voting cannot wash errors out.
        bias = Random(f"{self.seed}/{key.partition(':')[0]}").random()
        faulty = (bias if rng.random() < 0.5 else rng.random()) >= self.accuracy
        said: str | Reply
        if faulty and rng.random() < UNREADABLE_SHARE:
            said = rng.choice(UNREADABLE)
        else:
            mind = Mind(request.question.task or self.task, self.accuracy, faulty, rng)
            said = ANSWERS[request.question.kind](mind, request.question)
        reply = Reply(said) if isinstance(said, str) else said
        if not request.params.get("logprobs"):
            reply.logprobs = []
        elif reply.likelihood is None:
            reply.likelihood = round(rng.uniform(*LIKELIHOODS[faulty]), 2)
        reply.finish_reason = reply.finish_reason or "stop"
        reply.prompt_tokens, reply.reply_tokens = len(request.prompt) // 4, len(reply.text) // 4 + 1
        return reply


def simulated_model(name: str, task: Task[Any], seed: int) -> SimulatedModel:
    return SimulatedModel(task, float(name.partition(":")[2]), seed)
