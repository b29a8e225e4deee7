"""A lesson as one Markdown file: its runs in YAML at the top, then its words under headings."""

import re
import textwrap
from pathlib import Path

import msgspec

from engine.analysis.deviations import DETECTORS
from engine.errors import BadInput, unknown
from engine.record.spec import Bookmark
from engine.runner.specs import check_parts
from engine.strict_json import dumps
from engine.text import clipped, tidy
from searchlens.importing.yaml_document import read_yaml
from searchlens.lessons.lesson import Head, Lesson, Prediction
from storage.runs import RunInfo

MAX_BYTES, MAX_POSITIONS = 200_000, 12
SECTIONS = ("predict", "takeaway", "real model", "evidence", "stops")
FRONT = re.compile(r"\A\s*---+\n(.*?)\n(?:---+|\.\.\.)(?:\n|\Z)(.*)", re.DOTALL)
PREDICT = re.compile(r"(?i)predict(?: at (.+))?")
CHOICE = re.compile(r"(?m)^ *[-*+] +\[([ xX]?)\] +(.+)$")
STOP = re.compile(r"(?i) *(?:[-*+]|\d+[.)]) +step (\d{1,9})(?:, node (\d{1,9}))? ?: *(.+)")


def name_of(path: Path) -> str:
    """A number in front only orders the files."""
    return slug(re.sub(r"^\d+[-_ .]+(?=.)", "", path.stem))


def slug(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.casefold()))[:60].rstrip("-") or "lesson"


def read_lesson(text: str, path: Path) -> Lesson:
    try:
        lesson = _read(tidy(text), path)
        _check(lesson)
    except BadInput as error:
        problem = str(error).removesuffix(" Nothing was imported.")
        named = problem.startswith(path.name)
        raise BadInput(problem if named else f"In {path.name}: {problem}") from None
    return lesson


def _read(text: str, path: Path) -> Lesson:
    if not (parts := FRONT.match(text)):
        raise BadInput("A lesson starts with its runs, in YAML between two lines of ---.")
    # The blank line keeps the lines' numbers, and YAML forbids the tabs that editors indent with.
    front = "\n" + textwrap.dedent(parts[1].expandtabs(2))
    try:
        head = msgspec.convert((read_yaml(front, path.name).value or [{}])[0], Head, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(
            f"{clipped(str(error), 200)}. The manual's Lessons lists the keys."
        ) from None
    opening, *rest = re.split(r"(?m)^ {0,3}## ++(.*[^ #:\n])[ #:]*$", parts[2])
    sections, predictions = dict[str, str](), dict[str, Prediction]()
    for heading, body in zip(rest[::2], rest[1::2], strict=True):
        if predict := PREDICT.fullmatch(heading):
            positions = map(str.strip, (predict[1] or "").split("|"))
            predictions |= dict.fromkeys(positions, _prediction(body))
        elif heading.casefold() in SECTIONS:
            sections[heading.casefold()] = body.strip()
        else:
            raise unknown("heading", heading.casefold(), SECTIONS)
    title = re.search(r"(?m)^ {0,3}# ++(.*[^ #\n])[ #]*$", opening)
    return Lesson(
        name=name_of(path),
        path=path,
        head=head,
        title=clipped(title[1] if title else path.stem, 120),
        opening=opening.replace(title[0] if title else "", "", 1).strip(),
        predictions=predictions,
        takeaway=sections.get("takeaway", ""),
        real=sections.get("real model", ""),
        evidence=sections.get("evidence", ""),
        stops=_stops(sections.get("stops", "")),
    )


def _prediction(text: str) -> Prediction:
    choices = [(choice, mark.lower() == "x") for mark, choice in CHOICE.findall(text)]
    return Prediction(CHOICE.sub("", text).strip(), choices)


def _stops(text: str) -> list[Bookmark]:
    stops: list[Bookmark] = []
    for line in filter(str.strip, text.splitlines()):
        if stop := STOP.fullmatch(line):
            stops.append(Bookmark(int(stop[1]), stop[3], int(stop[2]) if stop[2] else None))
        elif stops and line.startswith(" "):
            stops[-1].caption += f" {line.strip()}"
        else:
            raise BadInput(f"'{clipped(line, 40)}' is no stop. Write - step 5: its caption.")
    return stops


def _check(lesson: Lesson) -> None:
    head = lesson.head
    for number, named in enumerate(head.runs, 1):
        if sum(map(bool, (named.method, named.run, named.file))) != 1:
            raise BadInput(f"Run {number} needs one of method, run and file.")
        if named.method and not (named.task or head.task):
            raise BadInput(f"Run {number} has no task. Add a line such as task: game24.")
    if head.deviation and head.deviation not in DETECTORS:
        raise unknown("deviation", head.deviation, DETECTORS)
    if head.effect and (len(head.runs) < 2 or (head.effect == "deviates" and not head.deviation)):
        raise BadInput("An effect compares two runs, and deviates needs a deviation. Add them.")
    if not 0 < len(lesson.positions) <= MAX_POSITIONS:
        raise BadInput(f"A dial has 1 to {MAX_POSITIONS} values.")
    for position in [None, *lesson.predictions]:
        lesson.position(position)
    for position in lesson.positions:
        for planned in lesson.plan(position, head.seed):
            if planned.spec:
                check_parts(planned.spec)


def from_bookmarks(
    run: RunInfo, beside: RunInfo | None, title: str, question: str, takeaway: str
) -> str:
    """The text of a lesson whose stops are the run's bookmarks."""
    if not run.bookmarks:
        raise BadInput(f"Run {run.id} has no bookmarks. Press M at the steps to stop at.")
    lines = ["---", f"task: {dumps(run.spec.task)}", f"seed: {abs(run.spec.seed) % 10**9}"]
    if len(run.spec.input) < 5000:
        lines.append(f"input: {dumps(run.spec.input)}")
    lines.append("runs:")
    for each in filter(None, [beside, run]):
        lines += [
            f'  - run: "{each.id}"',
            f"    name: {dumps(each.name or each.display.method_title)}",
        ]
    lines += ["---", f"# {' '.join(title.split()) or run.display.method_title}"]
    stops = [
        f"- step {mark.step}{'' if mark.node is None else f', node {mark.node}'}: {mark.caption}"
        for mark in run.bookmarks
    ]
    sections = {"Predict": question, "Stops": "\n".join(stops), "Takeaway": takeaway}
    for heading, body in sections.items():
        if body.strip():
            lines += ["", f"## {heading}", re.sub(r"(?m)^ *#", r"\\#", body.strip())]
    return "\n".join(lines) + "\n"
