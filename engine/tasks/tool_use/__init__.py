"""Carrying out a request by a chain of API calls."""

import math
import re
from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple

from engine.core.task import Move, Services
from engine.errors import BadInput
from engine.offers import Offer
from engine.tasks.base import Check
from engine.tasks.chain import Chain, ChainTask
from engine.tasks.parsing.records import (
    Record,
    RecordSettings,
    one_record,
    pick_record,
    text_field,
    texts_field,
)
from engine.tasks.parsing.replies import plain_line
from engine.tasks.tool_use.functions import calling
from engine.tasks.tool_use.samples import write_request
from engine.text import clipped

FINISH = "finish()"
CALL = re.compile(r"\b([A-Za-z_]\w*) ?[(\[]([^()\[\]]*)[)\]]")
MAX_TOOLS = 100
# Outside a run, as for the analysis and the simulated model, no function is called.
NOT_CALLED = "(not called)"


class Tool(NamedTuple):
    about: str
    values: list[str]
    after: list[str]
    # Whether a plug-in's function of its name is really called.
    real: bool


class ToolUse(ChainTask):
    name = "tool-use"
    title = "Tool use"
    position = 14
    family = "Tool use"
    offers = frozenset({Offer.MOVES, Offer.UNDO})
    input_help = 'JSON with a "request", its "tools" and, if known, the "expected" calls.'
    example = write_request(Random(1))
    settings = RecordSettings
    move_noun = "call"
    move_format = f"Write a call as name(value). When the request is met, call {FINISH}."
    plan_format = f'Write "Plan:", then every call, one per line, ending with {FINISH}.'
    answer_format = f"Write every call, one per line, ending with {FINISH}."
    observation_parts: ClassVar = {"": "What does that call return? Give only its result."}

    def __init__(self, text: str, settings: RecordSettings) -> None:
        record = pick_record(text, settings.record)
        self.question, self.tools = text_field(record, "request"), _read_tools(record)
        if not self.question:
            raise BadInput('The record has no "request". Add one, in words.')
        self._expected = [c for c in self._calls(texts_field(record, "expected")) if c != FINISH]
        solved = record.get("solved") or []
        self._solved = [
            self._calls(texts_field({"solved": calls}, "solved"), strict=False)
            for calls in (solved if isinstance(solved, list) else [solved])
        ]
        self.has_judge, self.caption = "expected" in record, clipped(self.question, 60)
        self.horizon = len(self.tools) + 1
        self._results: dict[str, str] = {}

    def _calls(self, texts: list[str], strict: bool = True) -> list[str]:
        calls = [self.read_moves(text, ()) for text in texts]
        for text, read in zip(texts, calls, strict=True):
            if strict and not read:
                raise BadInput(f"'{text[:40]}' calls none of the tools. Write it as name(value).")
        return [read[0].action for read in calls if read]

    @classmethod
    def excerpt(cls, text: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        return one_record(text, settings)

    @classmethod
    def generate(cls, rng: Random, settings: Any) -> str:
        return write_request(rng)

    def _ready(self, state: Chain) -> list[str]:
        called = {_name(entry.action) for entry in state}
        return [
            name
            for name, tool in self.tools.items()
            if name not in called and called.issuperset(tool.after)
        ]

    def moves(self, state: Chain) -> list[Move]:
        return [
            move._replace(state=None) if self.awaits(move.action) else move
            for move in self._listed(state)
        ]

    def ideas(self, state: Chain) -> list[Move]:
        """A real tool takes any value, so an expected call need not be among those listed."""
        listed = self._listed(state)
        unlisted = [
            call
            for call in self._expected
            if self.awaits(call) and all(call != move.action for move in listed)
        ]
        return listed + [move for call in unlisted if (move := self.apply(state, call))]

    def _listed(self, state: Chain) -> list[Move]:
        if self.is_goal(state):
            return []
        calls = [
            f"{n}({value})" for n in self._ready(state) for value in self.tools[n].values or [""]
        ]
        return [self.extend(state, call, self._unseen(call)) for call in [*calls, FINISH]]

    def awaits(self, action: str) -> bool:
        return _name(action) in self.tools and self.tools[_name(action)].real

    def _unseen(self, action: str) -> str:
        return NOT_CALLED if self.awaits(action) else ""

    def observe(self, state: Chain, action: str) -> str | None:
        is_legal = action == FINISH or _name(action) in self._ready(state)
        return self._unseen(action) if is_legal else None

    def apply_in_run(self, state: Chain, action: str, services: Services) -> Move | None:
        if not (move := self.apply(state, action)) or not self.awaits(action):
            return move
        # Many branches of a tree make the same call, which may cost money.
        if action not in self._results:
            value = action.partition("(")[2].removesuffix(")")
            tool = calling(name := _name(action), bool(self.tools[name].values))
            result = services.call(tool, *([value] if value else []))
            self._results[action] = str(result).strip() or "(nothing)"
        return self.extend(state, action, self._results[action])

    def is_goal(self, state: Chain) -> bool:
        return bool(state) and state[-1].action == FINISH

    def answer_of(self, moves: Sequence[Move]) -> str:
        return "; ".join(sorted(move.action for move in moves if move.action != FINISH))

    def precedents(self) -> list[list[str]]:
        return [[call for call in calls if call != FINISH] for calls in self._solved]

    def statement(self) -> str:
        lines = [
            f"{name}({'value' if tool.values else ''}): {tool.about}"
            + ("; takes any value" if tool.real and tool.values else "")
            + (f"; only after {', '.join(tool.after)}" if tool.after else "")
            for name, tool in self.tools.items()
        ]
        return "\n".join(
            ["These tools can be called once each.", *lines, f"Request: {self.question}"]
        )

    def read_moves(self, line: str, state: Chain) -> list[Move]:
        names = {name.lower(): name for name in self.tools}
        moves = []
        for name, given in CALL.findall(plain_line(line)):
            if name.lower() == "finish":
                moves.append(Move(FINISH, None))
            elif tool := names.get(name.lower()):
                value = re.sub(r"^\w+ ?[=:] ", "", re.sub(r"^\w+=", "", given)).strip(" \"'")
                spelt = (v for v in self.tools[tool].values if v.lower() == value.lower())
                moves.append(Move(f"{tool}({next(spelt, value)})", None))
        return moves

    def check(self, answer: list[Any]) -> Check:
        made: dict[str, str] = {}
        for position, step in enumerate(answer, 1):
            if not (read := self.read_moves(str(step), ())):
                return Check.broken(f"Call {position} is to none of the tools.")
            call, name = read[0].action, _name(read[0].action)
            if name in made or "finish" in made:
                return Check.broken(f"Call {position}, {call}, repeats a tool or comes too late.")
            for needed in self.tools[name].after if call != FINISH else []:
                if needed not in made:
                    return Check.broken(f"Call {position}, {call}, must come after {needed}.")
            made[name] = call
        wanted = [*self._expected, FINISH]
        faults = [f"{call} was not asked for." for call in made.values() if call not in wanted]
        faults += [f"{call} is missing." for call in wanted if call not in made.values()]
        return Check(True, not faults, len(answer), [*faults, "The calls meet the request."][0])

    def cost_to_go(self, state: Chain) -> float | None:
        if not self.has_judge:
            return None
        made, wanted = {entry.action for entry in state}, {*self._expected, FINISH}
        lost = made - wanted or (FINISH in made and made != wanted)
        return math.inf if lost else len(wanted - made)


def _name(call: str) -> str:
    return call.partition("(")[0]


def _read_tools(record: Record) -> dict[str, Tool]:
    listed = record.get("tools")
    if not (isinstance(listed, list) and 1 <= len(listed) <= MAX_TOOLS):
        raise BadInput(f'"tools" must list 1 to {MAX_TOOLS} tools, each with a "name".')
    tools = {}
    for tool in listed:
        name = text_field(tool, "name") if isinstance(tool, dict) else ""
        if not re.fullmatch(r"[A-Za-z_]\w*", name) or name.lower() == "finish":
            raise BadInput(f"A tool is named '{name[:40]}'. Use one word, other than finish.")
        values = [clipped(re.sub(r"[()\[\]]", "", v), 80) for v in texts_field(tool, "values")]
        about = clipped(text_field(tool, "about", "description"), 400)
        if not isinstance(real := tool.get("real", False), bool):
            raise BadInput(f'"real" must be true or false, without quotes. Correct it in {name}.')
        tools[name] = Tool(about, values, texts_field(tool, "after"), real)
    for name, tool in tools.items():
        for missing in sorted(set(tool.after) - tools.keys()):
            raise BadInput(f"{name} comes after '{missing[:40]}', which is not a tool. Correct it.")
    return tools


TASKS = [ToolUse]
