"""The published file's records, and checks of the arguments in them."""

import ast
import json
import re
from typing import Annotated, Any

from engine.core.settings import Settings, about
from engine.errors import BadInput, unknown
from engine.registry import built_in
from engine.tasks.parsing.records import NOT_DATA, Record, read_records
from engine.text import clipped, count

ARGS, TYPE, ID, COST = "is_correct_args", "problem_type", "diff_sorted_id", "opt_solution_cost"
MAX_ARGS_CHARACTERS = 20_000


class ProblemSettings(Settings):
    record: Annotated[
        str | None,
        about("Which of a file's instances of this type: its diff_sorted_id. Empty: the first."),
    ] = None


def records_in(text: str) -> list[Record]:
    if not NOT_DATA.sub("", text).lstrip().startswith(("{", "[")):
        raise BadInput(f'A SearchBench instance is a JSON object with "{ARGS}", as published.')
    check_types(records := read_records(text))
    return records


def type_of(record: Record) -> str:
    return str(record.get(TYPE, "")).strip().lower()


def labelled(records: list[Record]) -> dict[str, Record]:
    """One type's records by id. The published file repeats an id; its second is `69.2`."""
    found: dict[str, Record] = {}
    for position, record in enumerate(records, 1):
        label = id = str(record.get(ID, position)).strip()
        repeat = 1
        while label in found:
            label = f"{id}.{(repeat := repeat + 1)}"
        found[label] = record
    return found


def check_types(records: list[Record]) -> None:
    """A misspelt type must not drop its record unseen."""
    known = [task.name for task in built_in(__package__ or "", "TASKS")]
    for position, record in enumerate(records, 1):
        if type_of(record) not in ("", *known):
            raise BadInput(f"Record {position}: {unknown(TYPE, type_of(record), known)}")


def of_type(records: list[Record], name: str) -> dict[str, Record]:
    if not (ours := labelled([record for record in records if type_of(record) in (name, "")])):
        types = clipped(", ".join(dict.fromkeys(map(type_of, records))), 200)
        raise BadInput(f"The input has no {name} instance, only: {types}. Run that task.")
    return ours


def pick(text: str, name: str, wanted: str | None) -> Record:
    """One record of the type `name`, cut down to what a run keeps of it."""
    ours = of_type(records_in(text), name)
    if wanted is not None and wanted not in ours:
        raise BadInput(
            f"There is no {name} record '{wanted[:40]}' among the input's "
            f"{count(len(ours), 'instance')}. Choose from: {clipped(', '.join(ours), 200)}"
        )
    return essentials(ours[wanted or next(iter(ours))])


def essentials(record: Record) -> Record:
    return {key: record[key] for key in (TYPE, ID, ARGS, COST) if key in record}


def as_record(name: str, args: list[Any]) -> str:
    return json.dumps({TYPE: name, ARGS: json.dumps(args)})


def args_of(record: Record, names: tuple[str, ...]) -> list[Any]:
    args = decoded(record.get(ARGS))
    if not isinstance(args, list | tuple) or len(args) != len(names):
        raise BadInput(f'The record needs "{ARGS}": a list of [{", ".join(names)}].')
    return list(args)


def published_cost(record: Record) -> int | None:
    figure = re.fullmatch(r"([0-9]{1,9})(?:\.0)?", str(record.get(COST, "")).strip())
    return int(figure[1]) if figure else None


def decoded(value: Any) -> Any:
    """The published file holds JSON in strings, and in three types a Python literal in that."""
    if not isinstance(value, str):
        return value
    if len(value) > MAX_ARGS_CHARACTERS:
        raise BadInput(f'"{ARGS}" is over {MAX_ARGS_CHARACTERS:,} characters. Use a smaller one.')
    for read in (json.loads, ast.literal_eval):
        try:
            return read(value.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    raise BadInput(f'"{ARGS}" cannot be read at “{clipped(value, 40)}”. Check its brackets.')


def require(holds: object, needs: str) -> None:
    """`needs` says what the arguments must be like."""
    if not holds:
        raise BadInput(f'In "{ARGS}", {needs}. Correct it.')


def whole(value: Any, name: str, low: int, high: int) -> int:
    """A whole number, which may be written as text."""
    figure = re.fullmatch(r"(-?[0-9]{1,9})(?:\.0)?", str(value).strip())
    needs = (
        f"{name} must be a whole number from {low:,} to {high:,}, not {clipped(repr(value), 30)}"
    )
    require(figure and low <= int(figure[1]) <= high, needs)
    return int(float(value))


def listed(value: Any, name: str, fewest: int, most: int) -> list[Any]:
    size = fewest if fewest == most else f"{fewest} to {most}"
    fits = isinstance(value, list | tuple) and fewest <= len(value) <= most
    require(fits, f"{name} must be a list of {size} items")
    return list(value)


def table(value: Any, name: str, fewest: int, most: int) -> list[list[Any]]:
    """Rows of equal length."""
    rows = listed(decoded(value), name, fewest, most)
    rows = [listed(row, f"each row of {name}", fewest, most) for row in rows]
    require(len({len(row) for row in rows}) == 1, f"the rows of {name} must be equally long")
    return rows
