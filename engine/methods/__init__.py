"""Search methods as recipes over shared parts. A file lists its methods in `METHODS`."""

from engine.errors import BadInput, unknown
from engine.methods.autohd import EVOLVE
from engine.methods.continuation import CONTINUATION
from engine.methods.method import Method
from engine.methods.searchbench import WATCH
from engine.registry import declared


def all_methods() -> dict[str, Method]:
    return declared(__name__, "METHODS")


def find_method(name: str) -> Method:
    for unlisted in (EVOLVE, WATCH, CONTINUATION):
        if name == unlisted.name:
            return unlisted
    if method := all_methods().get(name.strip().lower()):
        return method
    raise BadInput(
        f"{unknown('method', name, all_methods())} To use your own method, add --plugin FILE."
    )
