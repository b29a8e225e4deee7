"""Sorts requests by the template that they were made from."""

from dataclasses import dataclass
from os.path import commonprefix

# What the replies of a group can be, and the role that its calls then have.
ROLES = {"lines": "policy", "replies": "policy", "values": "evaluator", "ignored": "other"}
# Only the groups used last are compared with a request.
REMEMBERED = 24
# A shared start and end is a template if it is this long, or this much of the shorter prompt.
ENOUGH_CHARACTERS, ENOUGH_SHARE, LEAST_CHARACTERS = 400, 0.4, 6


@dataclass(eq=False)
class Group:
    number: int
    example: str
    # Whether its replies look like verdicts.
    judges: bool
    # What all its prompts begin and end with. Not known until two of them differ.
    head: str | None = None
    tail: str = ""
    role: str = "replies"
    is_corrected: bool = False
    calls: int = 0

    def fits(self, prompt: str) -> bool:
        return self.head is not None and prompt.startswith(self.head) and prompt.endswith(self.tail)

    def shared_with(self, prompt: str) -> tuple[str, str]:
        head = commonprefix([self.example if self.head is None else self.head, prompt])
        ending = self.example[len(head) :] if self.head is None else self.tail
        return head, commonprefix([ending[::-1], prompt[len(head) :][::-1]])[::-1]

    def own_part(self, prompt: str) -> tuple[int, int] | None:
        return None if self.head is None else (len(self.head), len(prompt) - len(self.tail))

    @property
    def template(self) -> str:
        return self.example if self.head is None else f"{self.head}…{self.tail}"


class Groups:
    def __init__(self, corrections: dict[int, str]) -> None:
        self.all: list[Group] = []
        self._recent: dict[Group, None] = {}
        self._corrections = corrections

    def of(self, prompt: str, judges: bool) -> Group:
        group = self._closest(prompt, judges) or self.new(prompt, judges)
        if prompt != group.example and not group.fits(prompt):
            group.head, group.tail = group.shared_with(prompt)
        self._recent.pop(group, None)
        self._recent[group] = None
        if len(self._recent) > REMEMBERED:
            del self._recent[next(iter(self._recent))]
        return group

    def new(self, prompt: str, judges: bool) -> Group:
        self.all.append(group := Group(len(self.all) + 1, prompt, judges))
        if group.number in self._corrections:
            group.role, group.is_corrected = self._corrections[group.number], True
        return group

    def _closest(self, prompt: str, judges: bool) -> Group | None:
        """Two templates can share a long preamble, so the kind of reply tells them apart too."""
        # A judge's reply that cannot be read stays with the judge's.
        fitting = [g for g in self._recent if g.fits(prompt) and (g.judges or not judges)]
        fitting = [g for g in fitting if _is_template(_size(g), g.example, prompt)]
        if fitting:
            return max(fitting, key=lambda group: (_size(group), group.judges == judges))
        cue = prompt.rpartition("\n")[2].strip()
        alike = {
            g: sum(map(len, g.shared_with(prompt)))
            for g in self._recent
            if g.judges == judges or (g.judges and cue and g.tail.endswith(f"\n{cue}"))
        }
        best = max(alike, key=alike.__getitem__, default=None)
        if best and (prompt == best.example or _is_template(alike[best], best.example, prompt)):
            return best
        return None


def _size(group: Group) -> int:
    return len(group.head or "") + len(group.tail)


def _is_template(shared: int, one: str, other: str) -> bool:
    share = ENOUGH_SHARE * min(len(one), len(other))
    return shared >= max(LEAST_CHARACTERS, min(ENOUGH_CHARACTERS, share))
