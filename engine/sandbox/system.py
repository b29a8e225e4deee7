"""Finds what can confine code on this system, and refuses to go on without it."""

import os
import platform
import sys
from functools import cache

from engine.errors import BadInput
from engine.sandbox import landlock, macos, seccomp
from engine.sandbox.launch import Isolation
from engine.sandbox.outcome import Bounds
from engine.sandbox.process import Process


class Unconfined(BadInput):
    """This system cannot confine code, and nobody has agreed to run it anyway."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Model-written code was not run, because this system cannot confine it ({reason}). "
            "Use Linux 5.13 or later with Landlock enabled, or macOS. To let the code run with "
            "full access to your files and network, set SEARCHLENS_UNCONFINED=1."
        )


def _offered() -> Isolation:
    system, machine = platform.system(), platform.machine()
    if system == "Darwin":
        return Isolation("the macOS sandbox", wrapper=macos.wrapper())
    if system == "Linux" and machine in seccomp.MACHINES and sys.maxsize > 2**32:
        rules = landlock.ruleset(), seccomp.allow_list(machine)
        return Isolation("Landlock and seccomp", linux=rules)
    raise OSError(f"there is no sandbox for this Python on {system} {machine}")


@cache
def _probe() -> Isolation | str:
    """Isolation in which a child really started, or the reason that there is none."""
    try:
        isolation = _offered()
        Process(isolation, Bounds()).close()
    except OSError as failure:
        return failure.strerror or str(failure)
    return isolation


def confinement() -> str | None:
    """What confines code here, or None if nothing can."""
    found = _probe()
    return found.name if isinstance(found, Isolation) else None


def select_sandbox(trusted: bool) -> Isolation:
    """Trust and consent only matter where there is no sandbox; they never weaken one."""
    found = _probe()
    if isinstance(found, Isolation):
        return found
    if trusted or os.environ.get("SEARCHLENS_UNCONFINED") == "1":
        return Isolation(None)
    raise Unconfined(found)
