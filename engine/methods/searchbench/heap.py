"""Replays the pushes and pops of a model's own A*, as the steps of a search."""

from collections import deque
from typing import Any

from engine.core.model import SANDBOX
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.core.task import Move
from engine.methods.searchbench import failures
from engine.methods.searchbench.attempts import problem_of
from engine.methods.searchbench.reference import reference_work
from engine.methods.searchbench.running import (
    PROGRAM,
    HeapLog,
    ProgramRunner,
    Report,
    read_heap_log,
    request_to_run,
)
from engine.methods.searchbench.verdict import concluded
from engine.record.searchbench import Tested
from engine.record.steps import Outcome, Step
from engine.sentences.searchbench import Trying
from engine.tasks.base import Task
from engine.tasks.searchbench.problem import Broken
from engine.text import clipped, count


class Heap:
    def __init__(self, search: Search, log: HeapLog) -> None:
        self.search, self.log, self._events = search, log, deque(log.events)
        self._pushed: list[Node] = []
        self._first_with: dict[Any, Node] = {}
        self._broken: dict[Node, str] = {}
        self.last_popped: Node | None = None

    def pop(self) -> Steps[Node | None]:
        """None once the record runs out."""
        search, index = self.search, self._events.popleft() if self._events else None
        if not isinstance(index, int) or not 0 <= index < len(self._pushed):
            return None
        node = self.last_popped = self._pushed[index]
        search.round += 1
        says = [Trying.POPS(node=search.name(node), value=node.value)]
        if node.state is not None and self._first_with.setdefault(node.state, node) is not node:
            says.append(Trying.POPPED_BEFORE(id=self._first_with[node.state].id))
        yield search.step("select", [node], says)
        return node

    def push_successors(self, node: Node) -> Steps[None]:
        search, children = self.search, self.take_pushes(node)
        search.update(node, status="expanded")
        says = [Trying.PUSHES(count=len(children), node=search.name(node))]
        for child in filter(self._broken.get, children):
            says.append(Trying.BREAKS(node=search.name(child), rule=self._broken[child]))
        rows = [search.row(child, child.value, child.g, child.h) for child in children]
        yield search.step("expand", [node], says, ["its priority", "true g", "its h"], rows)

    def take_pushes(self, parent: Node) -> list[Node]:
        first = len(self._pushed)
        while self._events and isinstance(push := self._events[0], tuple):
            self._events.popleft()
            priority, action, text = push
            node = self._child(parent, action, text) if self._pushed else parent
            known = priority is not None and node.state is not None and node.parent
            h = priority - node.g if known and priority is not None else None
            self.search.update(node, value=priority, h=h)
            self._pushed.append(node)
        return self._pushed[first:]

    def _child(self, parent: Node, action: Any, text: str) -> Node:
        """Where the entry carries its moves, the judge gives the state that they really reach."""
        search, problem = self.search, problem_of(self.search)
        element, flaw = problem.form.element(action), ""
        name = clipped(text, 30) if element is None else problem.form.action(element)
        if element is not None and parent.state is not None:
            try:
                return search.add(parent, Move(name, *problem.follow(parent.state, element)))
            except Broken as broken:
                flaw = broken.detail
        node = search.add(parent, Move(name, None, 0))
        search.update(node, g=None, imagined=bool(flaw))
        search.caption(node, text)
        self._broken[node] = flaw
        return node


class Logs(list[HeapLog]):
    """What the program did; one, once it has run."""


def run_the_program(search: Search) -> Steps[Heap]:
    settings: Any = search.settings
    asked = request_to_run(search.root.id, search.spec.program, settings.seconds, settings.events)
    [call] = search.caller.ask(SANDBOX, PROGRAM, [asked], ProgramRunner())
    heap = Heap(search, log := read_heap_log(call.reply))
    search.own(Logs).append(log)
    totals = f"{count(log.pushes, 'push', 'pushes')} and {count(log.pops, 'pop')}"
    search.draft.note_call(call.id, totals)
    heap.take_pushes(search.root)
    says = [Trying.HEAP(pushes=log.pushes, pops=log.pops, stopped=log.stopped)]
    if not log.pops:
        says.append(Trying.NO_HEAP())
    elif len(log.events) < log.pushes + log.pops:
        says.append(Trying.IN_PART(events=len(log.events)))
    yield search.step("evaluate", [search.root], says)
    return heap


def finish(search: Search, task: Task[Any], end: Node | None) -> tuple[Outcome, Step]:
    [log], problem = search.own(Logs), problem_of(search)
    whole = len(log.events) == log.pushes + log.pops
    if log.printed:
        result = failures.tested(0, search.spec.program, Report(log.printed), problem.form)
    else:
        failure = failures.KILLED if " out of " in log.stopped or "limit" in log.stopped else None
        result = Tested(0, 0, failure or failures.RUN_TIME_ERROR, f"It stopped, as {log.stopped}")
    outcome, step = concluded(search, end if whole and log.printed else None, result)
    if not whole:
        step.why.says = Trying.ENDS_HERE(pops=log.pops - search.round, said=step.why.says)
    step.why.reference = reference_work(problem)
    return outcome, step
