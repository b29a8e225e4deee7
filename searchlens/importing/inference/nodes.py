"""The nodes that replies became, and which of them a quote means."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from searchlens.importing.inference.groups import Group
from searchlens.importing.inference.quotes import Quotes, lines_of, wholes_of
from searchlens.importing.inference.verdicts import Verdict
from searchlens.importing.tree_builder import Recording
from searchlens.importing.values import text_of

GIVEN, SHARED = "verdicts", "verdicts of equal text"
# Of the nodes that have a piece, and of a node's ancestors.
MAX_CANDIDATES, MAX_ANCESTORS = 100, 20


@dataclass
class Made:
    group: Group
    lines: list[str]
    # How the last of its lines may be quoted.
    wholes: list[str]
    round: int
    root: int


class Nodes:
    def __init__(self, recording: Recording) -> None:
        self.recording, self.quotes = recording, Quotes()
        # A round is some expansions, and the valuing that follows.
        self.round, self.root = 0, 0
        self.made: dict[int, Made] = {}
        self.verdicts: dict[int, list[Verdict]] = defaultdict(list)
        # Programs cache: they do not ask about a text again.
        self._cached: dict[str, list[Verdict]] = {}

    def add(self, parent: int, text: str, group: Group) -> int:
        node = self.recording.add(parent)
        root = self.made[parent].root if parent in self.made else parent
        self.made[node] = Made(group, [], [], self.round, root)
        self._write(node, text)
        return node

    def _write(self, node: int, text: str) -> None:
        made, shown = self.made[node], text_of(text.strip()) or "(an empty reply)"
        self.recording.update(node, action=shown, state=shown)
        made.lines = [text] if made.group.role == "lines" else lines_of(text)
        made.wholes = wholes_of(made.lines[-1]) if made.lines else []
        pieces = [piece for line in made.lines for piece in self.quotes.add(node, line)]
        known = next((self._cached[piece] for piece in pieces if piece in self._cached), None)
        if known and len(made.lines) == 1:
            self._show(node, known, SHARED)

    def split(self, group: Group) -> None:
        """Its replies have turned out to be lists, so each of their lines becomes a node."""
        group.role = "lines"
        for node, made in list(self.made.items()):
            known = self.recording.nodes[node]
            is_used = known["status"] != "open" or node in self.verdicts
            if made.group is group and len(lines := made.lines) > 1 and not is_used:
                for line in lines:
                    self.quotes.forget(node, line)
                self._write(node, lines[0])
                for line in lines[1:]:
                    self.made[self.add(known["parent"], line, group)].round = made.round

    def meant(self, pieces: list[str]) -> tuple[list[int], bool]:
        """The nodes that the last quote fits best, and whether more than their text is quoted."""
        quoted = set(pieces)
        latest = islice(reversed(self.quotes.holders[pieces[0]]), MAX_CANDIDATES)
        fit = {node: self._context(node, quoted) for node in latest}
        best = max(fit.values())
        return sorted(node for node in fit if fit[node] == best), best > 0

    def _context(self, node: int, quoted: set[str]) -> int:
        """How much of the way to the node is quoted too."""
        if len(quoted) == 1:
            return 0
        found = len(self.quoted_lines(node, quoted)) - 1
        for _ in range(MAX_ANCESTORS):
            node = self.recording.nodes[node]["parent"]
            if node not in self.made or quoted.isdisjoint(self.made[node].wholes):
                break
            found += 1
        return found

    def quoted_lines(self, node: int, quoted: set[str]) -> set[str]:
        return {line for piece in quoted if (line := self.quotes.holders[piece].get(node))}

    def to_expand(self, nodes: list[int]) -> int:
        """The first of the newest round's that is not yet expanded, nor still to be valued."""

        def rank(node: int) -> tuple[bool, ...] | tuple[int, ...]:
            made, is_open = self.made[node], self.recording.nodes[node]["status"] == "open"
            return made.root == self.root, is_open, made.round < self.round, made.round

        return max(nodes, key=rank)

    def value(self, nodes: list[int], verdicts: list[Verdict], piece: str | None) -> list[int]:
        """The node that was asked about comes first. With `piece`, equal text shares its value."""

        def rank(node: int) -> tuple[int, ...]:
            return (
                self.made[node].root == self.root,
                self.made[node].round,
                node not in self.verdicts,
            )

        asked = max(nodes, key=rank)
        self.verdicts[asked] += verdicts
        self._show(asked, self.verdicts[asked], GIVEN)
        if not (piece and verdicts):
            return [asked]
        self._cached[piece] = self.verdicts[asked]
        newest = self.made[asked].round
        others = [n for n in nodes if n not in self.verdicts and self.made[n].round == newest]
        for node in others:
            self._show(node, self.verdicts[asked], SHARED)
        return [asked, *others]

    def _show(self, node: int, verdicts: list[Verdict], name: str) -> None:
        if verdicts:
            given = ", ".join(verdict.text for verdict in verdicts[-50:])
            value = fmean(verdict.value for verdict in verdicts)
            self.recording.update(node, value=value, fields={name: given})
