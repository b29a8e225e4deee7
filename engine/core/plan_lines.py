"""Finds the lines of a reply that are its plan, among explanations, drafts and summaries.

It goes by the reply's layout and words alone. Whether a plan works plays no part.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

NUMBERED = re.compile(r"(?i)[\s#>*]{0,20}(?:(?:step|move|action) ?(\d{1,4})\b|(\d{1,4})[.)][ *])")
BULLET = re.compile(r"\s*[-*•] ")
# What the line above a list says of it.
CONTINUES = re.compile(r"(?i)\b(?:phase|stage|part|then|next|finally|lastly|remaining)\b")
REPLACES = re.compile(
    r"(?i)\b(?:in short|summar\w+|recap|revised|corrected|instead|start (?:over|again)|try again"
    r"|(?:final|full|complete|whole) (?:plan|answer|sequence|solution|list))\b"
)
COMMENTS = re.compile(
    r"(?i)\W*(?:plan )?(?:explanation|notes?|why|verif\w+|check\w*|reason\w*|rationale)\b"
)
REMARK = re.compile(r"(?i)\W*(?:this|these|by following|after (?:this|these)|note)\b")
# A line with no list mark and more words than this is prose.
MAX_BARE_WORDS = 10


class Line(NamedTuple):
    place: int
    text: str
    actions: list[str]

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def number(self) -> int | None:
        found = NUMBERED.match(self.text)
        return int(found[1] or found[2]) if found else None


@dataclass
class Block:
    """A list of moves, and the text just above it."""

    heading: str
    kind: str
    lines: list[Line] = field(default_factory=list)


def plan_lines(text: str, read: Callable[[str], list[str]]) -> list[str]:
    """`read` gives the actions that a line names. A line that names none is never in the way."""
    texts = text.splitlines()
    lines = [Line(index, each, read(each)) for index, each in enumerate(texts) if each.strip()]
    blocks = _blocks(lines)
    has_list = any(block.kind in ("numbered", "bullets") for block in blocks)
    plan: list[Line] = []
    start = 0
    for block in blocks:
        opening = block.lines[0].text
        if block.kind == "prose" and has_list and not CONTINUES.match(opening.lstrip("* ")):
            continue
        if plan and (REMARK.match(opening) or COMMENTS.match(block.heading)):
            continue
        if plan and _replaces(block, plan):
            plan, start = [], block.lines[0].place
        plan += block.lines
    kept = {line.place for line in plan}
    return [x.text for x in lines if x.place in kept or (not x.actions and x.place >= start)]


def _replaces(block: Block, plan: list[Line]) -> bool:
    if REPLACES.search(block.heading):
        return True
    if not block.heading or CONTINUES.search(block.heading) or block.kind == "prose":
        return False
    earlier, later = (
        [a for line in part[:2] for a in line.actions] for part in (plan, block.lines)
    )
    # Unmarked lines may be one plan with remarks between its moves, which may repeat.
    announced = block.kind != "bare" or block.heading.rstrip("* ").endswith(":")
    return announced and len(later) > 1 and later[:2] == earlier[:2]


def _blocks(lines: list[Line]) -> list[Block]:
    blocks: list[Block] = []
    heading, position = "", 0
    while position < len(lines):
        line = lines[position]
        if line.number is not None:
            steps, position = _numbered_list(lines, position)
            if steps:
                blocks.append(Block(heading, "numbered", steps))
            heading = "" if steps else heading
            continue
        end = _end_of_details(lines, position) if BULLET.match(line.text) else position + 1
        if steps := _steps_of(lines[position:end]):
            kind = "bare" if len(line.text.split()) <= MAX_BARE_WORDS else "prose"
            kind = "bullets" if BULLET.match(line.text) else kind
            kind = "prose" if kind == "bare" and REMARK.match(line.text) else kind
            if heading or not blocks or blocks[-1].kind != kind or kind == "prose":
                blocks.append(Block(heading, kind))
            blocks[-1].lines += steps
            heading = line.text if kind == "prose" and line.text.endswith(":") else ""
        elif re.search(r"\w", line.text) and not line.text.lstrip().startswith("```"):
            heading = heading if BULLET.match(line.text) else line.text
        position = end
    return blocks


def _numbered_list(lines: list[Line], start: int) -> tuple[list[Line], int]:
    """The lines that hold its moves, and where it ends."""
    heads = [start]
    for position in range(start + 1, len(lines)):
        line, last = lines[position], lines[heads[-1]]
        if line.number is not None and line.indent <= last.indent + 1:
            if line.number <= (last.number or 0):
                break
            heads.append(position)
    end = _end_of_details(lines, heads[-1])
    # Under a title such as "Step 4", the move is on the next line.
    if not any(line.actions for line in lines[heads[-1] : end]) and len(heads) > 1:
        end = min(len(lines), max(end, heads[-1] + heads[-1] - heads[-2]))
    items = [lines[a:b] for a, b in zip(heads, [*heads[1:], end], strict=True)]
    return [line for item in items for line in _steps_of(item)], end


def _end_of_details(lines: list[Line], head: int) -> int:
    """Details are indented under their item, or are bullets right below a numbered one."""
    end = head + 1
    while end < len(lines):
        line, adjacent = lines[end], lines[end].place == lines[end - 1].place + 1
        bullet = adjacent and lines[head].number is not None and BULLET.match(line.text)
        if line.indent <= lines[head].indent + 1 and not bullet:
            break
        end += 1
    return end


def _steps_of(item: list[Line]) -> list[Line]:
    """An item's own line, unless its details are what spell the moves out."""
    head, details = item[0], [line for line in item[1:] if line.actions]
    brief = [line for line in details if len(line.text.split()) <= MAX_BARE_WORDS + 4]
    if not head.actions:
        return brief or details[:1]
    spelled = [action for line in brief for action in line.actions]
    is_title = head.text.rstrip("* ").endswith(":") and len(set(spelled)) > 1
    return brief if is_title and spelled[-1] == head.actions[-1] else [head]
