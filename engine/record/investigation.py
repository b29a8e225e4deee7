"""What has been bought to find the step that lost a run: rollouts, and judges' opinions."""

from msgspec import Struct

from engine.record.calls import Call


class Sample(Struct, omit_defaults=True):
    """One finished rollout."""

    run: str
    # Where it began: after this step of the run, or at this node.
    point: int
    # None if its end could not be graded.
    right: bool | None
    answer: str = ""
    calls: int = 0
    tokens: int = 0
    # Whether the steps before it were quoted in the prompt, as the server takes no prefilled reply.
    quoted: bool = False
    # Whether it has no answer because its reply was cut off, withheld or empty.
    cut_off: bool = False


class Survey(Struct, omit_defaults=True):
    """The rollouts of one model."""

    model: str
    simulated: bool
    # The most rollouts from one point.
    most: int
    # Whether the points are steps of the run, or nodes along its answer.
    by_step: bool
    points: list[int]
    # The request's own parameters, as JSON.
    params: str = ""
    samples: list[Sample] = []
    # From the nodes among which the search chose, where the chance fell.
    siblings: list[Sample] = []
    finished: bool = False
    # Why it stopped short, if that is known.
    stopped: str = ""


class Opinion(Struct):
    """A judge's reply, and the node that it names."""

    call: Call
    node: int | None
    # Why it names none.
    reason: str = ""
    # The corrected key that it was shown, if any.
    gold: str | None = None


class Investigation(Struct, omit_defaults=True):
    # Of the run, which may be resumed after it has been investigated.
    digest: str
    # The user's correction of the gold answer.
    gold: str | None = None
    survey: Survey | None = None
    # The one that was asked for last comes last.
    opinions: list[Opinion] = []
