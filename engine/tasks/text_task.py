"""A problem in words whose answers one's own function grades, for plug-ins to build on."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

from engine.core.task import Services
from engine.errors import BadInput
from engine.tasks.base import Check
from engine.tasks.chain import ANSWER, Chain
from engine.tasks.thoughts import ThoughtTask
from engine.text import clipped


class TextTask(ThoughtTask):
    """Give `name`, `title`, `example` and `grade`. The input is `self.question`."""

    position = 1000
    family = "Your own"
    input_help = "A problem, written like the example."
    has_judge = judge_runs_code = True

    @classmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        return cls.example

    @abstractmethod
    def grade(self, answer: str) -> bool:
        """Whether what follows "Answer: " is right."""

    def check(self, answer: list[Any]) -> Check:
        return self._check(answer, self.grade)

    def check_in_run(self, answer: list[Any], services: Services) -> Check:
        return self._check(answer, partial(services.call, self.grade))

    def _check(self, steps: list[Any], grade: Callable[[str], Any]) -> Check:
        if not (steps and str(steps[-1]).startswith(ANSWER)):
            return Check(True, False, len(steps), f'Its last step does not start with "{ANSWER}".')
        if (right := grade(given := str(steps[-1]).removeprefix(ANSWER))) not in (True, False):
            name = type(self).__name__
            raise BadInput(
                f"{name}.grade gave {str(right)[:40]}. It must return True or False, and an edited "
                "reply must be true or false."
            )
        reason = f"The answer “{clipped(given, 80)}” is graded {'right' if right else 'wrong'}."
        return Check(True, bool(right), len(steps), reason)

    # Grading may cost money, so only the judge does it, and nothing is known of other nodes.

    def cost_to_go(self, state: Chain) -> None:
        return None

    def distance_by_ideas(self, state: Chain) -> None:
        return None
