"""Lessons, deviations and bookmarks, as the terminal prints them."""

from typing import Any

from engine.core.model import model_caption
from engine.text import count
from searchlens.cli.tables import table

Record = dict[str, Any]


def listed(lessons: list[Record]) -> str:
    return table([[each["name"], each["title"]] for each in lessons], has_header=False)


def opened(lesson: Record) -> str:
    lines = [lesson["title"]]
    lines += [f"  {lesson['dial']['name']}: {lesson['position']}"] if lesson["dial"] else []
    for letter, run in zip("ABCDEF", lesson["summaries"], strict=False):
        about = f"{model_caption(run['model'], run['simulated'])}, {count(run['calls'], 'call')}"
        lines.append(f"  {letter}  {run['id']}  {run['name']}: {run['status']}; {about}")
    lines += [stops(lesson["stops"])] if lesson["stops"] else []
    lines += [f"How often {lesson['effect']}:"] if lesson["frequency"] else []
    for row in lesson["frequency"]:
        interval = f"{row['low']:.0%} to {row['high']:.0%}"
        lines.append(f"  {row['dial']}: {row['shown']} of {row['seeds']} seeds ({interval})")
    return "\n".join(lines)


def stops(found: list[Record]) -> str:
    lines = (
        f"Step {each['step']}: {each['title']}{'. ' if each['title'] else ''}{each['sentence']}"
        for each in found
    )
    return "\n".join(lines) or "No deviation from the textbook was found."


def bookmarks(marks: list[Record]) -> str:
    return (
        "\n".join(f"Step {m['step']}: {m['caption']}" for m in marks) or "The run has no bookmarks."
    )
