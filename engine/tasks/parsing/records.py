"""Picks one record from a data set saved as JSON Lines, a JSON list or a single object."""

import json
import re
from string import ascii_uppercase
from typing import Annotated, Any

from engine.core.settings import Settings, about
from engine.errors import BadInput
from engine.text import count, storable

Record = dict[str, Any]
# Code fences and comment lines.
NOT_DATA = re.compile(r"^(?:```|//|# ).*", re.MULTILINE)
STORY_FIELDS = ("body", "story", "context", "passage")
CHOICE_FIELDS = ("options", "choices")
# The first line of a spreadsheet of questions.
TABLE_HEADER = re.compile(
    r"(?i)\s*(?=.*\b(?:question|problem)\b)(?=.*\b(?:answer|solution)\b)"
    r'"?[\w ]{0,30}"?(?:[,;\t]"?[\w ]{0,30}"?)+\n'
)
# A few lines of title, and then the first record of a data set.
TITLED_RECORDS = re.compile(
    r'(?i)(?:.*\n){1,5}[ \[]*\{(?s:(?=.*"(?:question|problem)" ?:).*"(?:answer|solution)" ?:)'
)


class RecordSettings(Settings):
    record: Annotated[
        str | None, about("Which problem of a file: its task_id, or else its number from 1.")
    ] = None


def looks_like_json(text: str) -> bool:
    return bool(re.match(r'\s*(?:\[\s*)?\{\s*["\']', NOT_DATA.sub("", text)))


def read_records(text: str) -> list[Record]:
    text = NOT_DATA.sub("", text)
    # Not strict, as a Unicode line separator inside a text has become a line break by now.
    decoder, values, position = json.JSONDecoder(strict=False), [], 0
    while start := re.compile(r"[^\s,]").search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise BadInput(
                f"Line {error.lineno} is not valid JSON ({error.msg.removesuffix(' at')}). "
                "Correct it, or check that the file is not cut off."
            ) from None
        except (RecursionError, ValueError):
            raise BadInput("The JSON nests too deep, or has a huge number. Simplify it.") from None
        values += value if isinstance(value, list) else [value]
    if not values or not all(isinstance(value, dict) for value in values):
        raise BadInput("The input holds no problems. Give one JSON object for each.")
    return [{key.strip().lower(): field for key, field in value.items()} for value in values]


def pick_record(text: str, wanted: str | None, ids: tuple[str, ...] = ("task_id",)) -> Record:
    records = read_records(text)
    if wanted is None:
        return records[0]
    for record in records:
        if any(str(record.get(name, "")).lower() == wanted.lower() for name in ids):
            return record
    if re.fullmatch(r"[0-9]{1,9}", wanted) and 1 <= int(wanted) <= len(records):
        return records[int(wanted) - 1]
    raise BadInput(
        f"There is no record '{wanted[:40]}': the input has {count(len(records), 'problem')}. "
        f"Set record to a number from 1 to {len(records)}, or to a problem's {ids[-1]}."
    )


def one_record(text: str, settings: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Just the chosen record, so that a run does not store a whole data set."""
    if not looks_like_json(text) or (settings["record"] is None and len(read_records(text)) == 1):
        return text, settings
    return json.dumps(pick_record(text, settings["record"])), settings | {"record": None}


def text_field(record: Record, *names: str) -> str:
    """The first of these fields that holds text or a number; else nothing."""
    values = (record.get(name) for name in names)
    return storable(next((str(v) for v in values if isinstance(v, str | int | float)), ""))


def texts_field(record: Record, name: str) -> list[str]:
    values = record.get(name) or []
    if not (isinstance(values, list) and all(isinstance(v, str | int | float) for v in values)):
        raise BadInput(f'"{name}" must be a list of texts, in square brackets.')
    return [storable(str(value)) for value in values]


def question_of(record: Record) -> str:
    """The question after its story. No other field is shown, as it may give the answer away."""
    if not (question := text_field(record, "question", "problem")):
        raise BadInput('The record has no "question". Give the problem in a field of that name.')
    for name in STORY_FIELDS:
        if isinstance(record.get(name), list | dict) and record[name]:
            raise BadInput(f'The record\'s "{name}" is not one text. Join its parts into one.')
    story = [text_field(record, name).strip() for name in STORY_FIELDS]
    return "\n".join([*(part for part in story if part and part not in question), question])


def choices_of(record: Record) -> list[str]:
    """Those of a multiple-choice question, as they are shown; else none."""
    if any(name.startswith(("incorrect answer", "distractor")) for name in record):
        raise BadInput(
            'The record lists its wrong choices in a separate field. List them all in "choices".'
        )
    lettered = [text_field(record, letter) for letter in "abcde" if letter in record]
    name = next((name for name in CHOICE_FIELDS if record.get(name)), None)
    choices = texts_field(record, name) if name else lettered if len(lettered) > 2 else []
    if all(re.match(r"\(?[A-Za-z] ?[).:]", choice) for choice in choices):
        return choices
    if len(choices) > len(ascii_uppercase):
        raise BadInput(f"The record has over {len(ascii_uppercase)} choices. Give fewer.")
    return [f"{letter}) {text}" for letter, text in zip(ascii_uppercase, choices, strict=False)]


def refuse_data_set(text: str) -> None:
    """As one question, a data set would show the model every answer."""
    if TABLE_HEADER.match(text[:1000]):
        raise BadInput(
            "The input is a table of questions and answers. Save it as JSON Lines, with the fields "
            "question and answer."
        )
    ends_as_json = text.rstrip("`\n ").endswith(("}", "]"))
    if ends_as_json and TITLED_RECORDS.match(text[:5000]) and not looks_like_json(text):
        raise BadInput(
            "The input is a data set in JSON, with other text above it. Delete that text, or begin "
            "each of its lines with '# '."
        )
