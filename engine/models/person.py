"""The model `you`: the run pauses at each request, until a person's reply is in the journal."""

from collections.abc import Callable

from engine.core.caller import Stopped
from engine.core.model import Request
from engine.record.calls import Reply

YOUR_TURN = "It is waiting for your reply."


class Person:
    remote = False

    def complete(self, request: Request, key: str, wait: Callable[[float], None]) -> Reply:
        raise Stopped("paused", YOUR_TURN)
