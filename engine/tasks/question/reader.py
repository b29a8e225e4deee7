"""Finds the question, its context, its choices and its gold answer among a record's fields."""

import ast
import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from string import ascii_uppercase
from typing import Annotated, Any, Literal, NamedTuple

from engine.core.settings import Settings, about
from engine.errors import BadInput
from engine.tasks.parsing.records import Record
from engine.tasks.parsing.replies import boxed_in
from engine.text import clipped, storable

# The usual names, the likeliest first. A dot goes into an object.
USUAL = {
    "question": ["question.stem", "question", "problem", "query", "prompt", "input"],
    "answer": [
        *("answer.aliases", "answers.text", "answer", "correct answer", "correct_answer"),
        *("final_answer", "final answer", "answerkey", "answer_key", "gold", "ground_truth"),
        *("extra_info.answer", "reward_model.ground_truth", "target", "correct", "answers"),
        *("label", "solution"),
    ],
    "choices": ["choices", "options", "question.choices"],
    "context": ["body", "story", "context", "passage"],
    "id": ["id", "_id", "unique_id", "qid", "question_id", "problem_id", "task_id", "record id"],
}
CHOICE_COLUMN = re.compile(r"(?:(?:option|choice)[ _]?[a-j\d]|[a-j])")
WRONG_CHOICE = re.compile(r"(?:incorrect[ _]answer|distractor)[ _]?\d?")
TITLED = ("title", "sentences")
NONE = "-"
# A longer text that marks no answer is a worked solution, and no key.
MAX_KEY = 300
EMPTY_QUESTION = "The question is empty. Write it, or remove the record."
FIELD = "The field with {}. Empty: found by its usual names."


class QuestionSettings(Settings):
    grader: Annotated[
        str, about("auto, math, choice, yes-no, text, none, or the name of a plug-in's grader.")
    ] = "auto"
    question: Annotated[str | None, about(FIELD.format("the question"))] = None
    answer: Annotated[str | None, about(FIELD.format("the gold answer"))] = None
    choices: Annotated[str | None, about(FIELD.format("the choices, or one for each"))] = None
    context: Annotated[str | None, about(FIELD.format("text to show first; - for none"))] = None
    id: Annotated[str | None, about(FIELD.format("the problem's id"))] = None
    answer_is: Annotated[
        Literal["auto", "from-0", "from-1", "text"],
        about("If the gold answer is a number: whether it is the choice's position, or its text."),
    ] = "auto"
    record: Annotated[
        str | None, about("Which problem of a file: its id, or else its number from 1.")
    ] = None


class Problem(NamedTuple):
    id: str
    question: str
    context: str
    choices: list[str]
    # Any of these is right. With choices, it is a letter.
    gold: list[str]
    # Whether the record marks its answer as maths does: in a box, or after ####.
    marked: bool = False


def headings(settings: QuestionSettings) -> list[str]:
    return [*USUAL["question"], (settings.question or "question").lower()]


def _value(record: Record, path: str) -> Any:
    if path in record:
        return record[path]
    value: Any = record
    for name in path.split("."):
        fields = value if isinstance(value, dict) else {}
        value = next((v for key, v in fields.items() if key.lower() == name), None)
    return value


def fields_of(record: Record, settings: QuestionSettings) -> dict[str, list[str]]:
    """For each part of a problem, the fields that hold it."""
    found = {}
    for part, usual in USUAL.items():
        if given := getattr(settings, part):
            found[part] = [] if given == NONE else _mapped(record, part, given.lower())
            continue
        present = [name for name in usual if _value(record, name) not in (None, "", [])]
        if part == "answer":
            # An empty cell is a missing answer, and no reason to take another column.
            present = [n for n in usual if n in present or record.get(n, 0) in (None, "")]
        found[part] = present if part == "context" else present[:1]
    if not (settings.choices or found["choices"]):
        columns = sorted(filter(CHOICE_COLUMN.fullmatch, record))
        lettered = len(columns) > 2 or (len(columns) == 2 and len(columns[0]) > 1)
        wrong = [*filter(WRONG_CHOICE.fullmatch, record)]
        found["choices"] = wrong or (columns if lettered else [])
    if not found["question"]:
        if any(name in record for name in USUAL["question"]):
            raise BadInput(EMPTY_QUESTION)
        raise BadInput(
            f"No field holds the question. Name it, as in question=NAME. {_listed(record)}"
        )
    if shown := {*found["answer"]} & {*found["question"], *found["context"]}:
        raise BadInput(
            f"'{shown.pop()}' holds the gold answer, so it cannot go into the prompt. Choose "
            "another field."
        )
    return found


def _mapped(record: Record, part: str, given: str) -> list[str]:
    names = [given] if given in record else [name.strip() for name in given.split(",")]
    for name in names:
        if name not in record and _value(record, name) is None:
            raise BadInput(f"There is no field '{name[:40]}' for {part}. {_listed(record)}")
    return names


def _listed(record: Record) -> str:
    return f"The fields are: {clipped(', '.join(record), 300)}."


def _text(value: Any, depth: int = 0) -> str:
    """Lists are joined. HotpotQA's context pairs each title with a list of sentences."""
    if isinstance(value, dict) and all(isinstance(value.get(x), list) for x in TITLED):
        value = [list(pair) for pair in zip(*(value[x] for x in TITLED), strict=False)]
    if isinstance(value, dict) and (inner := value.get("text") or value.get("content")):
        value = inner
    if isinstance(value, dict | bytes) or depth > 4:
        raise BadInput("A field holds an object, and not text. Name its part, as in context=a.b.")
    if isinstance(value, list):
        titled = len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], list)
        between = ": " if titled else " " if depth else "\n"
        return between.join(_text(each, depth + 1) for each in value)
    if isinstance(value, float):
        return "" if value != value else f"{Decimal(repr(value)).normalize():f}"
    return "" if value is None else storable(str(value)).strip()


def _unpacked(value: Any) -> Any:
    """A table's cell holds a list as its text."""
    if isinstance(value, str) and value[:1] in "[{" and len(value) < 20_000:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(value)
    return value


def _choices(values: list[Any]) -> dict[str, str]:
    """By the record's own labels."""
    value = _unpacked(values[0]) if len(values) == 1 else [v for v in values if _text(v)]
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        value = dict(
            zip(map(str, value.get("label") or ascii_uppercase), value["text"], strict=False)
        )
    if isinstance(value, list) and all(isinstance(v, dict) and "label" in v for v in value):
        value = {str(each["label"]): each for each in value}
    if not (isinstance(value, list | dict) and 2 <= len(value) <= len(ascii_uppercase)):
        raise BadInput('The choices must be a list of 2 to 26 texts, such as ["red", "blue"].')
    if isinstance(value, dict):
        return {str(label).upper(): _text(text) for label, text in value.items()}
    pairs = list(zip(ascii_uppercase, map(_text, value), strict=False))
    marks = [re.match(rf"(?i)\(?{letter} ?[).:] *", text) for letter, text in pairs]
    cuts = [mark.end() if mark and all(marks) else 0 for mark in marks]
    return {letter: text[cut:] for (letter, text), cut in zip(pairs, cuts, strict=True)}


def _place(key: Any, choices: dict[str, str], answer_is: str) -> int | None:
    """Of the choice that a key names."""
    text, labels, texts = _text(key), list(choices), [x.casefold() for x in choices.values()]
    is_number = isinstance(key, int | float) and not isinstance(key, bool)
    if answer_is.startswith("from") and re.fullmatch(r"[0-9]{1,2}", text):
        return place if 0 <= (place := int(text) - int(answer_is[-1])) < len(labels) else None
    if answer_is != "text" and (label := text.strip("().").upper()) in labels:
        return labels.index(label)
    if answer_is == "auto" and is_number and text in map(str, range(len(labels))):
        return int(text)
    lettered = [f"{label}{x}".casefold() for label in labels for x in choices.values()]
    if (bare := re.sub(r"^\(?(\w)[).:] *", r"\1", text).casefold()) in lettered:
        place, its_text = divmod(lettered.index(bare), len(labels))
        return place if place == its_text else None
    return texts.index(text.casefold()) if text.casefold() in texts else None


def way_of_counting(records: Sequence[Record], settings: QuestionSettings) -> str:
    """What numbers mean as the gold answers to choices, judged by all the records together."""
    cases = []
    for record in records:
        with suppress(BadInput):
            fields = fields_of(record, settings)
            [key] = [_value(record, name) for name in fields["answer"][:1]] or [None]
            if type(key) in (int, float) and fields["choices"] and not _kept_apart(fields):
                choices = _choices([_value(record, name) for name in fields["choices"]])
                cases += [] if _text(key) in choices else [(key, choices)]
    ways = ["text", "from-0", "from-1"]
    fitting = [way for way in ways if all(_place(*case, way) is not None for case in cases)]
    if not (cases and fitting):
        return "auto"
    # MMLU counts from 0. Among a few of its records, another way may fit by chance.
    return (
        "from-0"
        if "from-0" in fitting and ("text" not in fitting or len(cases) < 5)
        else fitting[0]
    )


def _kept_apart(fields: dict[str, list[str]]) -> bool:
    """GPQA lists the right choice first, apart from the wrong ones."""
    return bool(fields["choices"] and WRONG_CHOICE.fullmatch(fields["choices"][0]))


def _key(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = _text(value)
    if "####" in text:
        return text.rpartition("####")[2].strip()
    return boxed_in(text) or (text if len(text) <= MAX_KEY else "")


def read_problem(record: Record, settings: QuestionSettings) -> Problem:
    fields = fields_of(record, settings)
    values = {part: [_value(record, name) for name in names] for part, names in fields.items()}
    question, id = _text(values["question"]), clipped(_text(values["id"]), 80)
    parts = (_text(_unpacked(value)) for value in values["context"])
    context = "\n".join(part for part in parts if part and part not in question)
    key = values["answer"][0] if values["answer"] else None
    if not question:
        raise BadInput(EMPTY_QUESTION)
    if not any(each not in (None, "", []) for each in values["choices"]):
        gold = [*dict.fromkeys(filter(None, map(_key, key if isinstance(key, list) else [key])))]
        marked = re.search(r"####|\\boxed", f"{key} {record.get('solution')}")
        return Problem(id, question, context, [], gold, bool(marked))
    if _kept_apart(fields):
        # In an order that does not depend on which is right.
        texts = [text for text in map(_text, [key, *values["choices"]]) if text]
        texts.sort(key=lambda text: hashlib.sha256(f"{question}/{text}".encode()).digest())
        choices, answer_is = dict(zip(ascii_uppercase, texts, strict=False)), "text"
    else:
        choices, answer_is = _choices(values["choices"]), settings.answer_is
    if not _text(key):
        return Problem(id, question, context, [*choices.values()], [])
    if (place := _place(key, choices, answer_is)) is None:
        raise BadInput(
            f"The gold answer, '{clipped(_text(key), 60)}', is not one of the choices. Give its "
            "letter or its text; or, if it is the choice's number, set answer_is to from-0 or "
            "from-1."
        )
    return Problem(id, question, context, [*choices.values()], [ascii_uppercase[place]])
