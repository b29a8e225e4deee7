"""What an agent has in mind while it looks for something."""

from dataclasses import dataclass, field

from engine.probability import Distribution
from engine.record.align_while_search import Candidate, Look


@dataclass
class Agent:
    # Both levels of belief are replaced and never changed in place: recorded steps share them.
    hypotheses: list[str] = field(default_factory=list)
    belief: Distribution = field(default_factory=dict)
    # Empty between searches.
    target: str = ""
    candidates: list[Candidate] = field(default_factory=list)
    # The alignment of each check of this search that had been simulated.
    alignments: list[float] = field(default_factory=list)
    last_find: Look | None = None
    # A place or a type that the user wants checked next.
    forced: str = ""
