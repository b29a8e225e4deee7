"""Python source, and the difference between two sources, as highlighted HTML."""

from difflib import SequenceMatcher
from html import escape

from pygments.token import Comment, Keyword, Name, Number, Operator, String

KINDS = [
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (Comment, "comment"),
    (String, "string"),
    (Number, "number"),
    (Name.Function, "name"),
]
CONTEXT_LINES = 2


def _lines(code: str) -> list[str]:
    from pygments.lexers import PythonLexer

    lines = [""]
    for _, token, text in PythonLexer().get_tokens_unprocessed(code):
        kind = next((name for parent, name in KINDS if token in parent), None)
        for index, part in enumerate(map(escape, text.split("\n"))):
            if index:
                lines.append("")
            lines[-1] += f'<span class="code-{kind}">{part}</span>' if kind and part else part
    return lines


def _line(mark: object, html: str, kind: str = "", after: str = "") -> str:
    return f'<div class="code-line {kind}"><i>{mark}</i><span>{html or " "}</span>{after}</div>'


def highlighted(code: str, failed_at: int | None = None, only_near: bool = False) -> str:
    rows = (
        _line(number, html, "code-failed" if number == failed_at else "")
        for number, html in enumerate(_lines(code), 1)
        if not only_near or abs(number - (failed_at or 0)) <= 1
    )
    return _figure("Python code", "".join(rows))


def with_shares(code: str, shares: dict[int, float]) -> str:
    """Only the lines near those that have a share, each marked with it."""
    rows, last = [], 0
    for number, html in enumerate(_lines(code), 1):
        if any(abs(number - line) <= 1 for line in shares):
            if 0 < last < number - 1:
                rows.append(_line("⋮", ""))
            mark = f'<b class="share">{shares[number]:.0%}</b>' if number in shares else ""
            rows.append(_line(number, html, "code-failed" if mark else "", mark))
            last = number
    return _figure("Slowest lines", "".join(rows))


def difference(old: str, new: str, python: bool = True) -> str:
    before, after = (_lines(text) if python else escape(text).split("\n") for text in (old, new))
    matcher = SequenceMatcher(None, old.split("\n"), new.split("\n"), autojunk=False)
    hunks = []
    for group in matcher.get_grouped_opcodes(CONTEXT_LINES):
        rows = []
        for change, old_start, old_end, start, end in group:
            if change == "equal":
                rows += [_line("", html) for html in after[start:end]]
            else:
                rows += [_line("−", html, "code-removed") for html in before[old_start:old_end]]
                rows += [_line("+", html, "code-added") for html in after[start:end]]
        hunks.append("".join(rows))
    body = _line("⋮", "").join(hunks) or _line("", "The code is the same.")
    return _figure("Changes", body)


def _figure(title: str, lines: str) -> str:
    return f'<div class="code" tabindex="0" role="figure" aria-label="{title}">{lines}</div>'
