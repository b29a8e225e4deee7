"""Why a good node had no good child: whose reply, or which rule of the search."""

import re

from engine.analysis import finding as causes
from engine.analysis.finding import Finding
from engine.analysis.reply_faults import server_fault, unread_mention
from engine.analysis.truth import (
    IMPOSSIBLE,
    GroundTruth,
    Truth,
    UsersWord,
)
from engine.record import Call
from engine.replay import node_label
from engine.roles.parsing import answer_text
from engine.tasks.base import Move
from engine.text import clipped, count


class Blame:
    def __init__(self, truth: Truth) -> None:
        self.truth, self.story, self.tree = truth, truth.story, truth.story.tree

    def name(self, node: int) -> str:
        label = node_label(self.tree[node], self.story.display.label)
        return "the start" if self.tree[node]["parent"] is None else f"“{clipped(label, 60)}”"

    @property
    def writes_whole_plans(self) -> bool:
        return self.story.display.round_name == "attempt"

    def expansion(self, node: int, missed: list[Move]) -> Finding:
        story, step = self.story, self.story.expansions(node)[-1]
        if self.truth.fact(node).to_go == 0:
            written = "".join(f", as {self.name(child)}" for child in story.children(node)[:1])
            said = f"The moves to {self.name(node)} reach the goal, but the answer was written up"
            return Finding(causes.ANSWER, f"{said} wrongly{written}.", step, node)
        good = {move.action: move for move in missed}
        for child in story.children(node):
            if move := good.get(self.truth.means(node, self.tree[child]["action"] or "")):
                return self._as_proposed(move, self.invention(child))
        if self.writes_whole_plans:
            writer = self._writer([*story.children(node), node][0])
            return self._omission(node, step, writer, [*good])
        calls = [c for c in story.calls_about(node, "policy") if c.step in story.expansions(node)]
        for call in calls:
            for action in story.reading(call).split("; "):
                if move := good.get(self.truth.means(node, action)):
                    return self._as_proposed(move, self._dropped(node, call, action, move))
        return self._omission(node, step, calls or story.calls_in(step, "policy")[:1], [*good])

    def stopped_short(self, node: int) -> Finding:
        """An attempt that is right as far as it goes."""
        calls, step = self._writer(node), self.story.born(node)
        said = f"The attempt stops at {self.name(node)}, short of the goal."
        if calls and (fault := server_fault(calls[0])):
            return Finding(causes.SERVER, f"{said} The server {fault}.", step, node, calls)
        return Finding(causes.POLICY, said, step, node, calls)

    def _writer(self, node: int) -> list[Call]:
        """Of the calls that each wrote a whole attempt, the one with this node in it."""
        story = self.story
        calls = story.calls_in(max([story.born(node), *story.expansions(node)[:1]]), "policy")
        way = "; ".join(self.tree[id]["action"] or "" for id in story.path(node)[1:])
        return ([call for call in calls if story.reading(call).startswith(way)] or calls)[:1]

    def _as_proposed(self, move: Move, found: Finding) -> Finding:
        """Where a move states its own result, a false one is no good step: the policy's fault."""
        predicted = any(call.role == "transition" for call in found.calls)
        if found.cause == causes.TRANSITION and self._states_its_result(move) and not predicted:
            found.cause = causes.POLICY
            found.explanation = f"The policy proposed no good step. {found.explanation}"
        return found

    def _states_its_result(self, move: Move) -> bool:
        truth = self.truth
        return isinstance(truth, GroundTruth) and truth.task.write_move(move) != move.action

    def _omission(self, node: int, step: int, calls: list[Call], good: list[str]) -> Finding:
        name, found = self.name(node), Finding(causes.POLICY, "", step, node, calls[::-1])
        found.move = good[0] if good else ""
        if not calls and not self.story.display.origin:
            said = f"Only some of the legal moves from {name} were listed, and none of them good."
            return Finding(causes.SEARCH, said, step, node, setting="breadth")
        for call in calls:
            if fault := self._lost_in(call, node, good):
                found.cause, found.explanation, found.move = fault
                found.calls = [call]
                return found
        children = self.story.children(node)
        gave = (
            f"only “{clipped(self.tree[children[0]]['action'] or '', 60)}”"
            if len(children) == 1
            else count(len(children), "other")
        )
        if not children:
            gave = "only moves that were illegal or repeats"
        if calls and not any(map(self.story.reading, calls)):
            gave = "a reply that names no move"
        found.explanation = f"From {name}, the policy proposed no good move: it gave {gave}."
        if good:
            found.explanation += f" “{clipped(found.move, 80)}” would have done."
        elif children and isinstance(self.truth, UsersWord):
            found.explanation += " That is, none is marked as good. If one is, mark it."
        return found

    def _lost_in(self, call: Call, node: int, good: list[str]) -> tuple[str, str, str] | None:
        """The cause, its explanation and the move, if the model is not to blame for the reply."""
        name, truth = self.name(node), self.truth
        if fault := server_fault(call):
            said = f"Asked for moves from {name}, the server {fault}, and no good move was left."
            return causes.SERVER, said, "".join(good[:1])
        for action in good:
            if line := unread_mention(call, action, lambda line: truth.read(node, line)):
                said = f"The reply says “{clipped(line, 80)}”, a good move from {name}"
                return causes.PARSER, f"{said}, and the parser did not read it.", action
        for line in answer_text(call.reply).splitlines() if self._lists_moves(call, node) else []:
            for action in set(truth.read(node, line)[:1]) & set(good):
                said = f"The reply names “{action}”, a good move from {name}, but after as many"
                return causes.SEARCH, f"{said} as the search takes (breadth).", action
        return None

    def _lists_moves(self, call: Call, node: int) -> bool:
        return call.node == node and not self.writes_whole_plans

    def _dropped(self, node: int, proposal: Call, action: str, outcome: Move) -> Finding:
        """A good move was read, and no child came of it."""
        calls = self._predictions(proposal.step, [node], action)
        meant, true = outcome.action, self._described(outcome.state)
        twin = next((id for id, each in self.tree.items() if each["state"] == true), None)
        is_true = not calls or self.story.reading(calls[-1]) == true
        if (
            is_true
            and action == meant
            and (twin is not None or not self._states_its_result(outcome))
        ):
            if twin is not None and self.truth.fact(twin).mark == IMPOSSIBLE:
                found = self.invention(twin)
                found.explanation += f" The real way to {self.name(twin)} was dropped as a repeat."
                found.lost_at = max(proposal.step, found.lost_at or 0)
                return found
            said = f"“{action}” is a good move from {self.name(node)}, and the search dropped it."
            return Finding(causes.SEARCH, said, proposal.step, node)
        said = (
            f"“{action}” is a good move from {self.name(node)}, but its outcome was given wrongly"
        )
        found = Finding(causes.TRANSITION, f"{said}, and dropped.", proposal.step, node, move=meant)
        return self._unless_unread(found, calls[-1:] or [proposal], true)

    def invention(self, node: int) -> Finding:
        """The first node on the way here whose state is not what its move leads to."""
        story = self.story
        path = story.path(node)
        node = next((id for id in path if self.truth.fact(id).mark == IMPOSSIBLE), node)
        parent, action = self.tree[node]["parent"], self.tree[node]["action"] or ""
        step = story.arrival(node)
        if self.tree[node]["state"] is None:
            step = max([step, *(call.step for call in story.calls_about(node, "transition"))])
        calls = self._predictions(step, [node, parent], action)
        proposals = [c for c in story.calls_about(parent, "policy") if action in story.reading(c)]
        proposals = (
            self._writer(node) if self.writes_whole_plans or not proposals else proposals[:1]
        )
        move = self._true_move(parent, action)
        if move is None and isinstance(self.truth, GroundTruth):
            said = f"“{clipped(action, 60)}” is no legal move from {self.name(parent)}"
            if not calls:
                return Finding(
                    causes.POLICY, f"{said}, and it was believed.", step, node, proposals
                )
            said += ", but the transition gave it an outcome, which was believed."
            return Finding(causes.TRANSITION, said, step, node, calls)
        if move and move[0] != action and (calls or not self.tree[node]["imagined"]):
            said = f"The policy wrote “{clipped(action, 60)}”, where “{move[0]}” is right."
            return Finding(causes.POLICY, said, story.born(node), node, proposals, move=move[0])
        true = move[1] if move else ""
        claimed = f"“{clipped(self.tree[node]['state'], 90)}”" if self.tree[node]["state"] else ""
        said = f"“{action}” from {self.name(parent)} was given {claimed or 'no readable outcome'}"
        said += f"; it really leads to “{clipped(true, 90)}”." if true else "."
        found = Finding(causes.TRANSITION, said, step, node, move=move[0] if move else "")
        return self._unless_unread(found, calls or proposals, true)

    def _predictions(self, step: int, about: list[int], action: str) -> list[Call]:
        """The call that asked where a move leads. Other prompts may name it among past moves."""
        calls = [call for call in self.story.calls_in(step, "transition") if call.node in about]
        asks = re.compile(rf"(?m)^Next [\w ]+: {re.escape(action)}$")
        return ([call for call in calls if asks.search(call.prompt)] or calls)[:1]

    def _true_move(self, node: int, action: str) -> tuple[str, str] | None:
        truth = self.truth
        move = isinstance(truth, GroundTruth) and truth.task.meant(truth.fact(node).state, action)
        return (move.action, self._described(move.state)) if move else None

    def _described(self, state: object) -> str:
        return self.truth.task.describe(state) if isinstance(self.truth, GroundTruth) else ""

    def _unless_unread(self, found: Finding, calls: list[Call], true: str) -> Finding:
        found.calls = calls
        for call in (call for call in calls if call.role == "transition"):
            if fault := server_fault(call):
                found.cause = causes.SERVER
                found.explanation += f" The server {fault}."
            elif not self.story.reading(call) and unread_mention(call, true, lambda line: False):
                found.cause = causes.PARSER
                found.explanation += " The reply holds that state, and the parser did not read it."
        return found
