"""A file of questions as the inputs of runs, and what was found in it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from engine.core.settings import read_settings
from engine.errors import BadInput
from engine.tasks.parsing.records import Record
from engine.tasks.question.graders import grader_for
from engine.tasks.question.reader import (
    Problem,
    QuestionSettings,
    fields_of,
    read_problem,
    way_of_counting,
)
from engine.text import count


class DataSet(NamedTuple):
    problems: list[Problem]
    # Each problem's record as JSON, less the fields that are not used.
    inputs: list[str]
    # The task's settings, with what only the whole file can tell.
    settings: dict[str, Any]
    fields: dict[str, list[str]]
    # How many records the file has.
    size: int

    def found(self) -> dict[str, Any]:
        grader = self.settings["grader"]
        graders = (
            grader_for(p) if grader == "auto" or not p.gold else grader for p in self.problems
        )
        return {
            "records": self.size,
            "problems": len(self.problems),
            "fields": self.fields,
            "graders": dict(Counter(graders).most_common()),
            "answer_is": self.settings["answer_is"],
        }


def found_words(found: Mapping[str, Any]) -> str:
    part = f" of {found['records']:,}" if found["problems"] < found["records"] else ""
    fields = "; ".join(f"{k} in {', '.join(v)}" for k, v in found["fields"].items() if v)
    graders = dict(found["graders"])
    missing = graders.pop("none", 0)
    said = [f"{count(found['problems'], 'problem')}{part}: {fields}."]
    if graders:
        said.append(f"Graded as {', '.join(f'{name} ({n:,})' for name, n in graders.items())}.")
    if missing:
        said.append(f"Not graded: {missing:,}. If there is a gold answer, name it: answer=FIELD.")
    if found["answer_is"].startswith("from"):
        said.append(f"The gold answer counts the choices from {found['answer_is'][-1]}.")
    return " ".join(said)


def data_set(records: Sequence[Record], given: Mapping[str, Any], limit: int | None) -> DataSet:
    """The first `limit` problems, or the one that the setting `record` names."""
    settings = read_settings(QuestionSettings, given)
    if settings.answer_is == "auto":
        settings = msgspec.structs.replace(settings, answer_is=way_of_counting(records, settings))
    numbers = range(1, len(records) + 1)[:limit]
    problems, inputs, seen = [], [], Counter[str]()
    used: dict[str, list[str]] = {}
    for number in [_pick(records, settings)] if settings.record else numbers:
        record = records[number - 1]
        try:
            problem, fields = read_problem(record, settings), fields_of(record, settings)
        except BadInput as error:
            raise BadInput(f"Record {number:,}: {error}" if records[1:] else str(error)) from None
        used = {part: [*dict.fromkeys([*used.get(part, []), *v])] for part, v in fields.items()}
        # Results are filed by id, so each problem needs one of its own.
        id = problem.id or str(number)
        seen[id] += 1
        problems.append(problem._replace(id=id if seen[id] == 1 else f"{id} ({number})"))
        wanted = {name.partition(".")[0] for names in fields.values() for name in names}
        wanted |= {name for names in fields.values() for name in names} | {"solution"}
        kept = {name: value for name, value in record.items() if name in wanted}
        inputs.append(json.dumps(kept | {"id": problems[-1].id}, default=str))
    resolved = msgspec.structs.asdict(settings) | {"record": None, "id": None}
    return DataSet(problems, inputs, resolved, used, len(records))


def _pick(records: Sequence[Record], settings: QuestionSettings) -> int:
    wanted = str(settings.record).lower()
    for number, record in enumerate(records, 1):
        if any(
            str(record.get(name)).lower() == wanted for name in fields_of(record, settings)["id"]
        ):
            return number
    if wanted.isascii() and wanted.isdigit() and 1 <= int(wanted[:10]) <= len(records):
        return int(wanted)
    raise BadInput(
        f"There is no record '{wanted[:40]}'. Set record to an id, or to a number from 1 to "
        f"{len(records):,}."
    )
