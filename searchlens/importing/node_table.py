"""A plain table with a row for each node, in any order."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import groupby
from typing import Any

from engine.record.calls import Call, Reply
from engine.record.steps import Step
from engine.text import clipped, storable
from searchlens.dialects import Dialogue
from searchlens.dialects.messages import Turn, text_in
from searchlens.importing.calls import CallBook, tokens_in
from searchlens.importing.documents import Document
from searchlens.importing.forest import parents_first
from searchlens.importing.limits import Allowance
from searchlens.importing.log import Log, finished_log
from searchlens.importing.subject import UNKNOWN, Given, Subject
from searchlens.importing.tree_builder import Recording
from searchlens.importing.values import FIELD_READERS, key_of

FIGURES = ("value", "visits", "g", "h", "reward")
OTHER_NAMES = {"nodeid": "id", "parentid": "parent", "pid": "parent"}
OTHER_NAMES |= {"response": "reply", "completion": "reply", "completiontokens": "replytokens"}
CALL_COLUMNS = ("prompt", "reply", "model", "prompttokens", "replytokens")
NO_PARENT = {"null", "none", "nan", "na", "n/a", "#n/a", "nil", "-", "-1", "-1.0", "\\n"}


@lru_cache(maxsize=1000)
def column_of(heading: str) -> str:
    plain = re.sub(r"[\W_]", "", heading.lower())
    return OTHER_NAMES.get(plain, plain)


def is_node_table(value: Any) -> bool:
    """A root's row may leave its parent out."""
    rows = [row for row in value[:1000] if isinstance(row, dict)] if isinstance(value, list) else []
    columns = {column_of(heading) for row in rows for heading in row}
    return "id" in columns and ("parent" in columns or (len(rows) == 1 and "state" in columns))


def read_node_table(document: Document, given: Given, allowance: Allowance) -> list[Log]:
    if not document.value:
        raise document.fault([], "no rows follow the header. Add a row for each node.")
    allowance.expect("nodes", len(document.value))
    subject = Subject(given)
    places: dict[str, int] = {}
    parents: dict[str, str | None] = {}
    fields: dict[str, dict[str, Any]] = {}
    for place, row in enumerate(document.value):
        try:
            key, parent, fields_of_row = _read_row(row)
        except ValueError as error:
            raise document.fault([place], f"{error}. Correct it.") from None
        if key in places:
            earlier = f"the id {clipped(key, 30)} is on line {document.line_of([places[key]])} too."
            raise document.fault([place], f"{earlier} Give each node one row.")
        places[key], parents[key], fields[key] = place, parent, fields_of_row
        document.value[place] = None  # A long table is not held twice.
    for key, parent in parents.items():
        # A column of whole numbers with a gap in it often comes out as 1.0, 2.0.
        found = parent and (parent if parent in places else parent.removesuffix(".0"))
        if parent and found not in places and parent.lower() not in NO_PARENT:
            problem = f"the parent {clipped(parent, 30)} has no row, so the file may be cut off."
            raise document.fault([places[key]], f"{problem} Add its row; a root has no parent.")
        parents[key] = found if found in places else None
    order = parents_first(
        parents,
        lambda cycle, problem: document.fault([max(map(places.__getitem__, cycle))], problem),
    )
    places.clear()
    recording = subject.recording(allowance)
    calls = _grow(recording, order, parents, fields, subject.model)
    if calls and subject.model == UNKNOWN:
        subject.model = calls[0].model
    about = ("a table of nodes", "Table of nodes", ["the order of events"])
    return [finished_log(document.name, subject, recording, *about, calls=calls)]


def _read_row(row: Any) -> tuple[str, str | None, dict[str, Any]]:
    if not isinstance(row, dict):
        raise ValueError("this is not an object with an id and a parent")
    cells = {column_of(heading): cell for heading, cell in row.items()}
    if (key := key_of(cells.get("id"))) is None:
        raise ValueError("this row has no id")
    fields: dict[str, Any] = {}
    if cells.get("prompt") or cells.get("reply"):
        fields["call"] = tuple(text_in(cells.get(name)) for name in CALL_COLUMNS)
    for name in [name for name in FIELD_READERS if name in cells]:
        try:
            fields[name] = FIELD_READERS[name](cells[name])
        except ValueError as error:
            raise ValueError(f"its {name} cannot be read: {error}") from None
    for name in ("state", "action"):
        fields[name] = (fields.get(name) or "").strip() or None
    if not (fields["state"] or fields["action"]):
        fields["state"] = FIELD_READERS["state"](key)
    return key, key_of(cells.get("parent")), fields


def _grow(
    recording: Recording,
    order: list[str],
    parents: dict[str, str | None],
    fields: dict[str, dict[str, Any]],
    model: str,
) -> list[Call]:
    """One expansion for each parent: in the rows' order, or by level if there are cuts to show."""
    families: dict[str | None, list[str]] = defaultdict(list)
    depths: dict[str | None, int] = {None: -1}
    for key in order:
        families[parents[key]].append(key)
        depths[key] = depths[parents[key]] + 1
    if recording.allowance:
        recording.allowance.reach(max(depths.values()))
    pruned = {key for key in parents if fields[key].get("status") == "pruned"}
    asked = {key: own.pop("call") for key, own in fields.items() if "call" in own}
    book, calls = CallBook(), list[Call]()

    def attach(step: Step, family: list[str], parent: int | None) -> None:
        """Siblings with one prompt and one reply came from one call."""
        makers = defaultdict(list)
        for key in filter(asked.__contains__, family):
            makers[asked.pop(key)].append(nodes[key])
        for (prompt, text, name, *tokens), made in makers.items():
            reply = Reply(text)
            reply.prompt_tokens, reply.reply_tokens = map(tokens_in, tokens)
            (dialogue := Dialogue(name or model, [Turn("user", prompt)], [reply])).rewrite(storable)
            node = parent if made[1:] else made[0]
            calls.extend(book.calls(dialogue, recording.last_step, node, "model"))
            step.change.calls = [*step.change.calls, book.total]

    nodes = {key: recording.add(None, **fields[key]) for key in families[None]}
    attach(recording.started(list(nodes.values())), families[None], None)

    def comes_later(key: str) -> bool:
        """Whether a later step gives the node its status."""
        return key in pruned or (key in families and fields[key].get("status") == "expanded")

    def stage(parent: str) -> int:
        return depths[parent] if pruned else 0

    expanded = sorted((parent for parent in families if parent is not None), key=stage)
    for _, level in groupby(expanded, stage):
        born = []
        for parent in level:
            for key in families[parent]:
                status = None if comes_later(key) else fields[key].get("status")
                nodes[key] = recording.add(nodes[parent], **fields.pop(key) | {"status": status})
            recording.round += 1
            step = recording.expanded([nodes[parent]], [nodes[key] for key in families[parent]])
            attach(step, families[parent], nodes[parent])
            recording.pack()
            born += families[parent]
        if not pruned.isdisjoint(born):
            recording.cut([nodes[k] for k in born], [nodes[k] for k in born if k not in pruned])
    return calls
