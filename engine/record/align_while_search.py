"""What an agent that holds beliefs records."""

from msgspec import Struct


class Belief(Struct, omit_defaults=True):
    """Where an agent thinks that a thing is, when it stands at `node`."""

    target: str
    distribution: dict[str, float]
    node: int
    hypotheses: list[str] = []
    found: bool = False


class Foresight(Struct):
    """One observation simulated for a check: its share of the samples, and the entropy after it."""

    node: int
    things: list[str]
    share: float
    entropy: float


class Candidate(Struct, omit_defaults=True):
    """A type of place that could be checked next."""

    node: int
    type: str
    belief: float
    gain: float | None = None
    foresights: list[Foresight] = []


class Look(Struct, omit_defaults=True):
    """A real check, with what the agent had expected of it."""

    type: str
    place: str
    things: list[str]
    hit: bool
    belief: float
    gain: float | None = None
    alignment: float | None = None
    # It had looked there before.
    revisit: bool = False
