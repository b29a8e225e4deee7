"""Finds the formulas and the blocks of code in a paragraph. All else in it stays text."""

import re
from functools import lru_cache
from html import escape

from viz.html.mathml import Piece, to_mathml

# As in player/core/typesetting.js.
MAX_PARAGRAPH = 10_000
# A sentence quotes steps and cuts them short, so no formula reaches past a quote or a cut.
INSIDE = r"(?:\\[^“”…]|[^\\$“”…]){1,2000}?"
NO_DELIMITER = r"(?:\\[^(\[“”…\n]|[^\\$`“”…\n]){1,300}"
MARKED = re.compile(
    rf"""
    \n?^[ ]*```[^\n`]*\n(?P<code>.*?)(?:\n[ ]*```[ ]*$\n?|\Z)
    | (?P<literal>`[^`\n]+`)
    | (?:\n[ ]*)?\$\$(?P<block>{INSIDE})\$\$(?:[ ]*\n)?
    | (?:\n[ ]*)?\\\[(?P<block_in_brackets>{INSIDE})\\\](?:[ ]*\n)?
    | (?P<block_environment>\\begin\{{(?P<name>align\*?|equation\*?)\}}{INSIDE}\\end\{{(?P=name)\}})
    | \\\((?P<inline>{INSIDE})\\\)
    # Unlike two prices, a formula has a space inside both its dollars or inside neither.
    | (?<!\\)\$(?P<in_dollars>(?!\s){INSIDE}(?<!\s))\$(?!\d)
    | (?<![\d\\])\$[ ](?P<spaced>{INSIDE})[ ]\$(?![ ]?\d)
    | (?P<cut>(?:\\[(\[]|\$\$|(?<!\\)\$(?![ ]?\d[\d.,]*[ ]?[a-z…]))(?:{INSIDE})?\\?…)(?=”|\Z)
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
# A final answer has no delimiters. It follows its label, is quoted, or fills a table's cell.
BARE = re.compile(rf"(?:(?<=Answer: )|(?<=“)|\A)(?!Answer: )({NO_DELIMITER})(?=”|$)", re.MULTILINE)
COMMAND = re.compile(r"\\(?:text\w*|mbox|mathrm|begin|end)\{[^{}]*\}|\\[A-Za-z]+")


def typeset(paragraph: str) -> list[Piece]:
    if len(paragraph) > MAX_PARAGRAPH:
        return [paragraph]
    pieces: list[Piece] = []
    end = 0
    for found in MARKED.finditer(paragraph):
        pieces += [*_with_bare_answers(paragraph[end : found.start()], end == 0), _piece(found)]
        end = found.end()
    pieces += _with_bare_answers(paragraph[end:], end == 0)
    return [piece for piece in pieces if piece]


def _piece(found: re.Match[str]) -> Piece:
    kind = found.lastgroup or ""
    if kind == "code":
        return ["pre", {}, found[kind]]
    if kind == "cut":
        return "…"
    if kind == "literal":
        return found[kind]
    return to_mathml(found[kind], block=kind.startswith("block")) or found[0]


def _with_bare_answers(text: str, is_first: bool) -> list[Piece]:
    parts = BARE.split(text)
    return [
        (index % 2 and (is_first or parts[index - 1]) and _bare_formula(part))
        or part.replace("\\$", "$")
        for index, part in enumerate(parts)
    ]


def _bare_formula(text: str) -> Piece | None:
    is_latex = re.search(r"\\[A-Za-z!%]|\^", text)
    has_words = re.search(r"[A-Za-z]{4}|[A-Za-z]{2} [A-Za-z]", COMMAND.sub("0", text))
    # LaTeX would read a percent sign as the start of a comment.
    return to_mathml(re.sub(r"(?<!\\)%", r"\\%", text)) if is_latex and not has_words else None


@lru_cache(maxsize=4096)
def as_html(line: str) -> str:
    """For a page's own tables. All text is escaped, and the elements are the allowed ones."""
    return "".join(map(_html, typeset(line)))


def _html(piece: Piece) -> str:
    if isinstance(piece, str):
        return escape(piece)
    tag, attributes, *children = piece
    named = "".join(f' {k}="{escape(v)}"' for k, v in attributes.items() if k != "display")
    return f"<{tag}{named}>{''.join(map(_html, children))}</{tag}>"
