"""Makes one step of each request: it expands a node, values some, or is no part of the tree."""

import re
from collections import Counter
from dataclasses import replace

from engine.record.calls import Call
from engine.record.steps import Reading, Step
from engine.text import clipped, count, number
from searchlens.dialects import Dialogue
from searchlens.importing.calls import CallBook
from searchlens.importing.inference.conversations import Conversations, Link
from searchlens.importing.inference.groups import ROLES, Group, Groups
from searchlens.importing.inference.nodes import Nodes
from searchlens.importing.inference.quotes import lines_of
from searchlens.importing.inference.verdicts import Verdict, verdict_in, vote_in
from searchlens.importing.tree_builder import Recording
from searchlens.importing.values import text_of

PROBLEM = re.compile(r"(?im)^\W{0,4}(?:problem|question|task|input|puzzle|goal)\W{0,2}: *\S.*")
# A step, the node that its calls were about, their role, and what each reply was read as.
Taken = tuple[Step, int | None, str, list[str]]


class Inference:
    def __init__(
        self,
        recording: Recording,
        corrections: dict[int, str] | None = None,
        problem: str = "",
        merges: bool = False,
    ) -> None:
        """With a `problem` there is one root. With `merges`, equal conversations share nodes."""
        self.recording, self.groups = recording, Groups(corrections or {})
        self._nodes, self._conversations = Nodes(recording), Conversations()
        self._has_problem, self._merges = bool(problem), merges
        # The pieces that a prompt quoted when it was first seen; later replies cannot add to them.
        self._quoted: dict[int, list[str]] = {}
        self._roots: dict[tuple[Group, int], int] = {}
        self._first_roots: dict[Group, int] = {}
        self._named: set[Group] = set()
        self._embeddings: Group | None = None
        self._book = CallBook()
        self._was_valuing = self.has_guessed = False
        # The nodes that the last request made.
        self.newest: list[int] = []
        recording.add(None, state=text_of(problem) or "start")
        recording.step("start", [0], "The start, before any call.")

    def take(self, dialogue: Dialogue, may_quote: bool = True) -> tuple[Step, list[Call]]:
        """Without `may_quote`, it goes on with a conversation, or else starts from the root."""
        meant = replace(dialogue, turns=dialogue.own_turns) if dialogue.own_turns else dialogue
        return self._with_calls(dialogue, *self._place(meant, may_quote))

    def beside(self, dialogue: Dialogue, node: int | None, role: str) -> tuple[Step, list[Call]]:
        """For a program that declares its own nodes."""
        about = "" if node is None else f", at {self.recording.name(node)}"
        step = self.recording.step("observe", [node or 0], f"The program asked the model{about}.")
        return self._with_calls(dialogue, step, node, role, [])

    def close(self) -> None:
        """What the search passed over, on its way to deeper nodes, was dropped."""
        nodes, made = self.recording.nodes, self._nodes.made
        deepest: Counter[int] = Counter()
        for node in made:
            deepest[made[node].root] = max(deepest[made[node].root], nodes[node]["depth"])
        for node in made:
            if nodes[node]["status"] == "open" and nodes[node]["depth"] < deepest[made[node].root]:
                self.recording.update(node, status="pruned")

    def _place(self, dialogue: Dialogue, may_quote: bool) -> Taken:
        prompt, texts = dialogue.prompt, [reply.text for reply in dialogue.replies]
        self.newest = []
        if not dialogue.is_text:
            self._embeddings = self._embeddings or self.groups.new("embeddings", False)
            self._embeddings.role = "ignored"
            self._embeddings.calls += 1
            return self._aside()
        link, said, history = self._conversations.continued(dialogue)
        verdicts = [] if link else [*map(verdict_in, texts)]
        votes = [] if link else [*map(vote_in, texts)]
        group = link.group if link else self.groups.of(prompt, any(verdicts) or any(votes))
        group.calls += len(texts)
        if group.role == "ignored":
            self._conversations.note(dialogue, history, texts[0], Link(None, group))
            return self._aside()
        if link and link.node is not None:
            self.answered(parent := link.node, said)
        elif not (pieces := self._pieces(prompt, group) if may_quote else []):
            if group.role == "values":
                return self._aside("It evaluates something that was not found in the tree.")
            parent = self._root(prompt, group)
        elif group.role == "values" if group.is_corrected else group.judges:
            group.role, self._was_valuing, self.has_guessed = "values", True, True
            return self._voted(pieces, votes) or self._valued(pieces, verdicts)
        else:
            parent = self._to_expand(pieces)
        return self._expanded(parent, dialogue, history, group)

    def _aside(self, sentence: str = "This call is not part of the tree.") -> Taken:
        return self.recording.step("observe", [], sentence), None, "other", []

    def answered(self, node: int, said: str) -> None:
        """In a conversation, a reply leads to what the tool or the user answers."""
        known, text = self.recording.nodes[node], text_of(said)
        if text and known["state"] == known["action"]:
            self.recording.update(node, state=text)
        elif text and text != known["state"] and known["action"]:
            self.recording.update(node, fields={"another time, the answer was": text})

    def _pieces(self, prompt: str, group: Group) -> list[str]:
        quotes = self._nodes.quotes
        known = self._quoted.get(key := hash(prompt))
        if known is None or not all(map(quotes.holders.get, known)):
            self._quoted[key] = quotes.in_prompt(prompt, group.own_part(prompt))
        self._name_first_root(group)
        return self._quoted[key]

    def _root(self, prompt: str, group: Group) -> int:
        """A known template around other words, which quote nothing, is another problem."""
        if self._has_problem:
            return 0
        if (key := (group, hash(prompt))) not in self._roots:
            name = _gist(prompt, group.own_part(prompt))
            if group in self._first_roots:
                self._nodes.root = self.recording.add(None, state=name)
            elif not self._roots:
                self.recording.update(0, state=name)
                self._first_roots[group] = 0
            self._roots[key] = self._nodes.root
        return self._roots[key]

    def _name_first_root(self, group: Group) -> None:
        """Which part of the first prompt is the problem shows only once a second one differs."""
        if group in self._first_roots and group.head is not None and group not in self._named:
            self._named.add(group)
            self.recording.update(0, state=_gist(group.example, group.own_part(group.example)))

    def _meant(self, pieces: list[str]) -> tuple[list[int], bool]:
        """A line that is quoted alone, and is not a reply's conclusion, is an item of a list."""
        self.has_guessed = True
        nodes, has_context = self._nodes.meant(pieces)
        made = self._nodes.made[nodes[-1]]
        lines = self._nodes.quoted_lines(nodes[-1], set(pieces))
        is_item = len(lines) == 1 and lines != {made.lines[-1]}
        if is_item and made.group.role == "replies" and not made.group.is_corrected:
            self._nodes.split(made.group)
            pieces = [piece for piece in pieces if self._nodes.quotes.holders[piece]] or pieces
            return self._nodes.meant(pieces)
        return nodes, has_context

    def _to_expand(self, pieces: list[str]) -> int:
        nodes, _ = self._meant(pieces)
        self._nodes.round += self._was_valuing
        self._was_valuing = False
        return self._nodes.to_expand(nodes)

    def _expanded(self, parent: int, dialogue: Dialogue, history: int, group: Group) -> Taken:
        self._nodes.round += self._was_valuing
        self._was_valuing, readings = False, []
        self._nodes.root = self._nodes.made[parent].root if parent in self._nodes.made else parent
        for reply in dialogue.replies:
            same = self._merges and self._conversations.same_reply(history, reply.text)
            if same and same.node is not None:
                children = [same.node]
            else:
                parts = lines_of(reply.text) if group.role == "lines" else [reply.text]
                children = [self._nodes.add(parent, part, group) for part in parts]
            for child in children if self._merges else []:
                self.recording.update(child, visits=self.recording.nodes[child]["visits"] + 1)
            link = Link(children[0] if len(children) == 1 else parent, group)
            self._conversations.note(dialogue, history, reply.text, link)
            self.newest += children
            readings.append(count(len(children), "node") if len(children) != 1 else "")
        self.recording.round += 1
        return self.recording.expanded([parent], self.newest), parent, ROLES["lines"], readings

    def _valued(self, pieces: list[str], verdicts: list[Verdict | None]) -> Taken:
        nodes, has_context = self._meant(pieces)
        given = [verdict for verdict in verdicts if verdict]
        asked, *others = self._nodes.value(nodes, given, None if has_context else pieces[0])
        said = ", ".join(verdict.text for verdict in given) or "no verdict that can be read"
        sentence = f"{self.recording.name(asked)} was given {clipped(said, 200)}."
        if any(verdict.is_word for verdict in given):
            sentence += f" From 0 to 1, that is {number(self.recording.nodes[asked]['value'])}."
        if others:
            sentence += f" So {'were' if others[1:] else 'was'} {len(others)} more of equal text."
        step = self.recording.step("evaluate", [asked, *others], sentence)
        step.why.parsed = [Reading(value=v.value) if v else Reading(unread=True) for v in verdicts]
        return step, asked, ROLES["values"], [v.text if v else "" for v in verdicts]

    def _voted(self, pieces: list[str], votes: list[int | None]) -> Taken | None:
        if not any(votes):
            return None
        holders, nodes = self._nodes.quotes.holders, self.recording.nodes
        newest = max(self._nodes.made[max(holders[piece])].round for piece in pieces)
        quoted = dict.fromkeys(max(holders[piece]) for piece in reversed(pieces))
        rivals = [node for node in quoted if self._nodes.made[node].round == newest]
        if len(rivals) < 2 or max(vote or 0 for vote in votes) > len(rivals):
            return None
        for place, node in enumerate(rivals, 1):
            total = (nodes[node]["value"] or 0.0) + votes.count(place)
            self.recording.update(node, value=total, fields={"votes": number(total)})
        readings = [f"a vote for choice {vote}" if vote else "" for vote in votes]
        return self.recording.valued(rivals), nodes[rivals[0]]["parent"], ROLES["values"], readings

    def _with_calls(
        self, dialogue: Dialogue, step: Step, node: int | None, role: str, readings: list[str]
    ) -> tuple[Step, list[Call]]:
        calls = self._book.calls(dialogue, self.recording.last_step, node, role)
        step.change.calls, step.why.readings = [call.id for call in calls], readings
        if readings and role == ROLES["values"]:
            step.change.unparsed = [
                c.id for c, read in zip(calls, readings, strict=True) if not read
            ]
        return step, calls


def _gist(prompt: str, own: tuple[int, int] | None) -> str:
    """The lines that are not its template; or else the problem that it names, or its last line."""
    if own and own[0] < own[1]:
        lines = prompt[prompt.rfind("\n", 0, own[0]) + 1 : (prompt + "\n").index("\n", own[1])]
        return text_of(lines.strip()) or "start"
    said = PROBLEM.findall(prompt) or [x for x in lines_of(prompt[-2000:]) if not x.endswith(":")]
    return text_of(said[-1] if said else prompt.strip()) or "start"
