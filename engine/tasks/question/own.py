"""Graders that users bring."""

from collections.abc import Callable
from typing import Any, NamedTuple

from engine.errors import BadInput, unknown
from engine.registry import PLUGGED_IN

BUILT_IN = ("auto", "math", "choice", "yes-no", "text", "none")


class Grader(NamedTuple):
    name: str
    # It takes the answer, the gold answer and the question, and gives True, False or None.
    function: Callable[[str, str | None, str], Any]


def find_grader(name: str) -> Grader:
    own: dict[str, Grader] = {grader.name: grader for grader in PLUGGED_IN["GRADERS"]}
    if name not in own:
        known = [*BUILT_IN, *own]
        raise BadInput(f"{unknown('grader', name, known)} To use your own, add --plugin FILE.")
    return own[name]


def calling(name: str) -> Callable[..., Any]:
    """Looked up only when it is called, so that a run verifies without its plug-in."""

    def grader(*arguments: Any) -> Any:
        return find_grader(name).function(*arguments)

    return grader
