"""Why a good node had no good child: whose reply, or which rule of the search."""

from engine.analysis.diagnosis import finding as causes
from engine.analysis.diagnosis.finding import Finding
from engine.analysis.diagnosis.naming import name_of, sentence, where_they_differ
from engine.analysis.diagnosis.reply_faults import is_blank_in_log, server_fault, unread_mention
from engine.analysis.ground_truth import IMPOSSIBLE, GroundTruth, Truth
from engine.core.task import Move
from engine.record.calls import Call
from engine.record.spec import UNTRIED
from engine.roles.parsing import answer_text
from engine.tasks.chain import ANSWER
from engine.text import clipped, count, number


class Blame:
    def __init__(self, truth: Truth) -> None:
        self.truth, self.story, self.tree = truth, truth.story, truth.story.tree

    def name(self, node: int) -> str:
        return name_of(self.story, node)

    def how_near(self, node: int, verb: str = "was") -> str:
        to_go = self.truth.fact(node).to_go
        if self.truth.is_goal(node):
            return f"{self.name(node)} {verb} a true goal"
        near = f", and {number(to_go)} from the goal" if self.truth.knows_distances else ""
        return f"{self.name(node)} {verb} good{near}"

    def would_do(self, node: int, good: list[Move]) -> str:
        hidden = (
            " The model could not see where the object was."
            if self.truth.is_hidden_at(node)
            else ""
        )
        return (
            f"“{clipped(good[0].action, 80)}” would have been a good move.{hidden}" if good else ""
        )

    def your_pruning(self, node: int, step: int) -> Finding:
        said = f"You pruned {self.name(node)}, which was on a path to the goal."
        return Finding(causes.SEARCH, said, step, node, force=node)

    def depth_limit(self, node: int, step: int) -> Finding:
        said = f"The depth limit stopped the search, while {self.how_near(node)}."
        return Finding(causes.SEARCH, said, step, node, setting="depth")

    def expansion(self, node: int, missed: list[Move]) -> Finding:
        story, steps = self.story, self.story.expansions(node)
        if self.truth.is_goal(node):
            written = "".join(f", as {self.name(child)}" for child in story.children(node)[:1])
            said = f"The moves to {self.name(node)} reach the goal, but the answer was written"
            return Finding(causes.ANSWER, f"{said} wrongly{written}.", max(steps, default=0), node)
        good = {move.action: move for move in missed}
        for child in self.story.tree_children(node):
            if move := good.get(self.truth.means(node, self.tree[child]["action"] or "")):
                return self._as_proposed(move, self.invention(child))
        calls = [call for call in story.calls_about(node, "policy") if call.step in steps]
        for call in calls:
            for action in story.moves_offered(call):
                if move := good.get(self.truth.means(node, action)):
                    return self._as_proposed(move, self._dropped(node, call, action, move))
        if not steps:
            said = f"The cause is unknown: {self.name(node)} was good, and was never expanded."
            return Finding(None, said, node=node)
        if not calls and (latest := self.story.tree_children(node)[-1:]):
            # It is in the middle of a plan that one reply wrote.
            calls = story.calls_in(story.born(latest[0]), "policy")[:1]
        if not calls and not story.display.origin:
            return self._not_listed(node, steps[-1], missed)
        return self._omission(node, steps[-1], calls, missed, self.story.tree_children(node))

    def _not_listed(self, node: int, step: int, missed: list[Move]) -> Finding:
        """The moves came from the rules, and no model was asked for them."""
        story, name = self.story, self.name(node)
        asked = [n for n in range(story.born(node), step) if node in story.steps[n].change.focus]
        calls = [call for n in asked[-1:] for call in story.calls_in(n, "evaluator")]
        if calls and missed and missed[0].action.startswith(ANSWER):
            said = f"The path to {name} contains the answer, but the model did not give it."
            return Finding(causes.ANSWER, said, step, node, calls)
        said = f"Only some of the legal moves from {name} were listed, and none of them was good."
        said += f" {self.would_do(node, missed)}" if missed else ""
        return Finding(causes.SEARCH, said, step, node, setting="breadth")

    def wrong_step(self, node: int, end: int) -> Finding:
        """The first step of the attempt that ends at `end` from which it cannot come right."""
        if self.truth.fact(node).mark == IMPOSSIBLE:
            found = self.invention(node)
            found.calls = self.writer(end) if found.cause == causes.POLICY else found.calls
            return found
        parent = self.tree[node]["parent"]
        good = self.truth.best_moves(parent)
        return self._omission(parent, self.story.born(node), self.writer(end), good, [node])

    def no_attempt(self) -> Finding:
        calls = self.story.calls_about(0, "policy")
        step = calls[-1].step if calls else 0
        return self._omission(0, step, calls, self.truth.best_moves(0), [])

    def stopped_short(self, node: int) -> Finding:
        """An attempt that could still come right."""
        calls, step = self.writer(node), self.story.born(node)
        said = f"The attempt stops at {self.name(node)}, before it reaches the goal."
        if calls and (fault := server_fault(calls[0], self.story)):
            return Finding(causes.SERVER, f"{said} The server {fault}.", step, node, calls)
        return Finding(causes.POLICY, said, step, node, calls)

    def false_claim(self, claim: int) -> Finding:
        is_attempt = self.story.writes_whole_plans
        found = self.wrong_step(claim, claim) if is_attempt else self.invention(claim)
        found.explanation += " The search ended on a path that exists only because of this error."
        return found

    def writer(self, node: int) -> list[Call]:
        """Of the calls that each wrote a whole attempt, the one with this node in it."""
        story = self.story
        calls = story.calls_in(story.born(node), "policy")
        way = [self.tree[id]["action"] for id in story.path(node)[1:]]
        whole = [call for call in calls if story.moves_read(call) == way]
        longer = [call for call in calls if story.moves_read(call)[: len(way)] == way]
        return (whole or longer or calls)[:1]

    def _as_proposed(self, move: Move, found: Finding) -> Finding:
        """Where a move states its own result, a false one is no good step: the policy's fault."""
        predicted = any(call.role == "transition" for call in found.calls)
        if found.cause == causes.TRANSITION and self._states_its_result(move) and not predicted:
            found.cause = causes.POLICY
            found.explanation += " The policy's own reply stated that outcome."
        return found

    def _states_its_result(self, move: Move) -> bool:
        truth = self.truth
        return isinstance(truth, GroundTruth) and truth.task.write_move(move) != move.action

    def _omission(
        self, node: int, step: int, calls: list[Call], good: list[Move], children: list[int]
    ) -> Finding:
        name, found = self.name(node), Finding(causes.POLICY, "", step, node, calls[::-1])
        actions = [move.action for move in good]
        found.move = "".join(actions[:1])
        for call in calls:
            if fault := self._lost_in(call, node, actions):
                found.cause, found.explanation, found.move = fault
                found.calls = [call]
                return found
        if children and not self.truth.knows_distances:
            return self.unmatched(node)
        if not children and not calls:
            said = f"The cause is unknown: the log does not show what was proposed from {name}."
            return Finding(None, said, node=node)
        if not children and all(is_blank_in_log(call, self.story) for call in calls):
            said = f"The cause is unknown: the log's reply for {name} is empty"
            return Finding(None, f"{said}, and the log does not say why.", node=node)
        if UNTRIED in self.story.display.lacks:
            said = (
                f"The cause is unknown: no move tried from {name} was good, and the log does not "
                "record"
            )
            return Finding(None, f"{said} {UNTRIED}.", node=node)
        given = list({self.tree[id]["action"] or self.tree[id]["state"] or "" for id in children})
        gave = f"only “{clipped(given[0], 60)}”" if len(given) == 1 else count(len(given), "other")
        gave = f"the search was left with {gave}"
        if not children:
            gave = "it gave only moves that were illegal or duplicates"
        readings = [self.story.reading(call) for call in calls]
        if calls and not children and all(read.unread or read.moves == [] for read in readings):
            gave = "its reply contains no move"
        found.explanation = f"From {name}, the policy proposed no good move: {gave}."
        found.explanation += f" {self.would_do(node, good)}" if good else ""
        return found

    def unmatched(self, node: int) -> Finding:
        """A step in other words may be just as right, and only the user can say."""
        wanted = "".join(move.action for move in self.truth.best_moves(node)[:1])
        which = f"has the text “{clipped(wanted, 80)}”" if wanted else "is marked as good"
        said = (
            f"The cause is unknown. {sentence(self.name(node))} is good, and none of the steps "
            f"after it {which}. One of them may still be right: if so, mark it as good."
        )
        return Finding(None, said, node=node)

    def _lost_in(self, call: Call, node: int, good: list[str]) -> tuple[str, str, str] | None:
        """The cause, its explanation and the move, if the model is not to blame for the reply."""
        name, truth = self.name(node), self.truth
        if fault := server_fault(call, self.story):
            said = (
                f"When asked for moves from {name}, the server {fault}, and no good move was left."
            )
            return causes.SERVER, said, "".join(good[:1])
        for action in good:
            if line := unread_mention(call, action, lambda line: truth.read(node, line)):
                said = f"The reply says “{clipped(line, 80)}”, a good move from {name}"
                return causes.PARSER, f"{said}, and the parser did not read it.", action
        for line in answer_text(call.reply).splitlines() if self._lists_moves(call, node) else []:
            for action in set(truth.read(node, line)[:1]) & set(good):
                said = (
                    f"The reply names “{action}”, a good move from {name}, but it comes after as "
                    "many moves"
                )
                return causes.SEARCH, f"{said} as the search uses (the setting `breadth`).", action
        return None

    def _lists_moves(self, call: Call, node: int) -> bool:
        return call.node == node and not self.story.is_plan(call)

    def _dropped(self, node: int, proposal: Call, action: str, outcome: Move) -> Finding:
        """A good move was read, and no child came of it."""
        for child in self.story.tree_children(node) if not self.truth.has_rules else []:
            if action in (self.tree[child]["state"] or "").splitlines()[:-1]:
                said = f"“{action}” is a good move from {self.name(node)}, but the same reply"
                said += f" then continued wrongly, to {self.name(child)}."
                return Finding(causes.POLICY, said, proposal.step, node, [proposal])
        calls = self._predictions(proposal.step, [node], action)[:1]
        meant, true = outcome.action, self._described(outcome.state)
        twin = next((id for id, each in self.tree.items() if each["state"] == true), None)
        is_true = not calls or self.story.reading(calls[-1]).state == true
        if (
            is_true
            and action == meant
            and (twin is not None or not self._states_its_result(outcome))
        ):
            if twin is not None and self.truth.fact(twin).mark == IMPOSSIBLE:
                found = self.invention(twin)
                found.explanation += (
                    f" The real path to that state, from {self.name(node)}, was dropped as a "
                    "duplicate."
                )
                found.lost_at = max(proposal.step, found.lost_at or 0)
                return found
            said = f"“{action}” is a good move from {self.name(node)}, and the search dropped it"
            said += "." if twin is None else f" as a duplicate of {self.name(twin)}."
            return Finding(causes.SEARCH, said, proposal.step, node)
        said = (
            f"“{action}” is a good move from {self.name(node)}, but its outcome was predicted "
            "wrongly"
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
        calls = self._sources(node, self._predictions(step, [node, parent], action))
        proposals = [
            c for c in story.calls_about(parent, "policy") if action in story.moves_offered(c)
        ]
        proposals = (
            self.writer(node) if self.story.writes_whole_plans or not proposals else proposals[:1]
        )
        move = self._true_move(parent, action)
        if move is None and isinstance(self.truth, GroundTruth):
            said = f"“{clipped(action, 60)}” is not a legal move from {self.name(parent)}"
            if not calls:
                return Finding(causes.POLICY, f"{said}.", story.born(node), node, proposals)
            said += ", but the transition gave it an outcome, which the search accepted."
            return Finding(causes.TRANSITION, said, step, node, calls)
        if move and move[0] != action and (calls or not self.tree[node]["imagined"]):
            said = f"The policy wrote “{clipped(action, 60)}”, where “{move[0]}” is right."
            return Finding(causes.POLICY, said, story.born(node), node, proposals, move=move[0])
        true = move[1] if move else ""
        claimed, real = where_they_differ(self.tree[node]["state"] or "", true)
        given = f"“{claimed}”" if claimed else "no readable outcome"
        said = f"“{clipped(action, 80)}” from {self.name(parent)} was given {given}"
        said += f"; it really leads to “{real}”." if true else "."
        found = Finding(causes.TRANSITION, said, step, node, move=move[0] if move else "")
        return self._unless_unread(found, calls or proposals, true)

    def _predictions(self, step: int, about: list[int], action: str) -> list[Call]:
        """The calls that asked where a move leads."""
        calls = [call for call in self.story.calls_in(step, "transition") if call.node in about]
        return [call for call in calls if self.story.reading(call).after == action] or calls[:1]

    def _sources(self, node: int, predictions: list[Call]) -> list[Call]:
        """Several subtrees or particles may ask one question, and get different outcomes."""
        state = self.tree[node]["state"] or ""
        added = state.removeprefix(self.tree[self.tree[node]["parent"]]["state"] or "")

        def gave_it(call: Call) -> bool:
            read = self.story.reading(call)
            return f" {read.seen}\n" in f"{added}\n" if read.seen else read.state == state

        samples = [call for call in predictions if call.prompt == predictions[0].prompt]
        return [call for call in samples if gave_it(call)] or samples[:1]

    def _true_move(self, node: int, action: str) -> tuple[str, str] | None:
        truth = self.truth
        move = isinstance(truth, GroundTruth) and truth.task.meant(truth.fact(node).state, action)
        return (move.action, self._described(move.state)) if move else None

    def _described(self, state: object) -> str:
        return self.truth.task.describe(state) if isinstance(self.truth, GroundTruth) else ""

    def _unless_unread(self, found: Finding, calls: list[Call], true: str) -> Finding:
        found.calls = calls
        for call in (call for call in calls if call.role == "transition"):
            if fault := server_fault(call, self.story):
                found.cause = causes.SERVER
                found.explanation += f" The server {fault}."
            elif self.story.reading(call).unread and unread_mention(call, true, lambda line: False):
                found.cause = causes.PARSER
                found.explanation += (
                    " The reply contains that state, and the parser did not read it."
                )
        return found
