"""Finds the prompts that a recipe sends, by running it unrecorded with a simulated model."""

from collections import deque
from contextlib import suppress

import msgspec

from engine.record.spec import Limits, Spec
from engine.roles.consult import FirstPrompts
from engine.runner.execution import InMemory
from engine.sandbox import Unconfined
from searchlens.config.sharing import check_code

# Some prompts follow only a failure, and others only a success.
ACCURACIES = (0.9, 0.6, 0.3, 0.0)
MAX_STEPS = 150
# For model-written code, which may never end.
SECONDS = 0.3


def prompts_of(spec: Spec) -> dict[str, str]:
    """Each template that comes up, with the first prompt made from it."""
    found: dict[str, str] = {}
    hurried = {name: SECONDS if name == "seconds" else x for name, x in spec.settings.items()}
    spec = msgspec.structs.replace(spec, models={"default": "sim"}, settings=hurried)
    check_code(spec)
    for accuracy in ACCURACIES:
        spec.models = {"default": f"sim:{accuracy}"}
        search = InMemory(spec, Limits(max_steps=MAX_STEPS, max_calls=400), calls_functions=False)
        with suppress(Unconfined):
            deque(search, maxlen=0)
        found = search.execution.search.own(FirstPrompts) | found
    return found
