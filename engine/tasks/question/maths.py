"""Whether two answers are the same in maths. Numbers are compared here, the rest by math-verify."""

import atexit
import json
import re
import subprocess
import sys
import threading
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from engine.errors import SearchLensError
from engine.tasks.parsing.number_answers import labelled_answer
from engine.tasks.parsing.quantities import exactly, read_quantity, same_number

SECONDS = 10
INLINE = re.compile(r"(?<!\\)\$+(.+?)(?<!\\)\$+|\\[(\[](.+?)\\[)\]]")
TEXT = re.compile(r"\\(?:text|textbf|mathrm|mathbf|mbox)\s*\{([^{}]*)\}")
WORD = re.compile(r"(?<![\\\w{])(?!sqrt|sin|cos|tan|cot|sec|csc|log|exp|inf)[^\W\d]{3,}")
UNIT = re.compile(r"(?<=\S)\s*\\(?:text|mbox|mathrm)\{[A-Za-z ./]+\}(?:\^\{?\d\}?)?$")
# math-verify drops the base of 52_8.
IN_A_BASE = re.compile(r"(\d[\dA-F]*)(?:_\{?(\d+)\}?)?")
# How people type what LaTeX writes otherwise.
TYPED = [
    (re.compile(pattern), latex)
    for pattern, latex in [
        (r"(?<!\\)(?:sqrt|√) ?\(([^()]*)\)|√ ?(\d+|[a-z])", r"\\sqrt{\1\2}"),
        (r"π|(?<![\\a-z])pi\b", r"\\pi "),
        (r"∞|(?<![\\a-z])inf(?:inity)?\b", r"\\infty "),
        (r"(?<![\\a-z])(sin|cos|tan|cot|sec|csc|log|ln)\b", r"\\\1"),
        (r"\*\*", "^"),
        (r"\^\(([^()]*)\)|\^(-\d+|\d{2,})", r"^{\1\2}"),
        (r"[−–]", "-"),
        (r"[×·]", r"\\cdot "),
        (r"²", "^2"),
        (r"³", "^3"),
        (r"°", r"^\\circ"),
        (r"±", r"\\pm "),
        (r"∪", r"\\cup "),
        (r"≤|<=", r"\\le "),
        (r"≥|>=", r"\\ge "),
        (r"\\[dt]frac", r"\\frac"),
        (r"\\(?:left|right|displaystyle)(?![a-z])|(?<!\\)\\[,;! ]", ""),
    ]
]


def unwrapped(text: str) -> str:
    """Without the marks that say it is maths, or text within maths."""
    return TEXT.sub(r"\1", INLINE.sub(r"\1\2", text)).strip()


def is_words(text: str) -> bool:
    """Such as \\text{east}, which as a formula would equal s·e·a·t."""
    plain = unwrapped(text)
    is_text = WORD.search(plain) or TEXT.fullmatch(text.strip("$ "))
    return bool(is_text) and not re.search(r"[\d\\^=+]", plain)


def number_in(text: str) -> Fraction | None:
    """The value of one number, with at most a unit. In 2m, the m may be a variable."""
    return None if re.search(r"\d[a-zA-Z](?![a-zA-Z\d])", text) else read_quantity(text[:1000])


def _latex(text: str) -> str:
    text = INLINE.sub(r"\1\2", text)
    for pattern, latex in TYPED:
        text = pattern.sub(latex, text)
    return text.strip()


def plain_form(text: str) -> str:
    value = number_in(text)
    if value is not None:
        return exactly(value)
    return re.sub(r"\{(\w)\}", r"\1", "".join(TEXT.sub(r"\1", _latex(text)).split()))


def _out_of_its_sentence(answer: str) -> str | None:
    """The one number or formula that a sentence asserts."""
    outside = WORD.findall(TEXT.sub("", INLINE.sub(" ", answer)))
    if not {word.lower() for word in outside} - {"and"} or number_in(answer) is not None:
        return answer
    formulas = {a or b for a, b in INLINE.findall(answer) if re.search(r"[\d\\]", a or b)}
    rest = INLINE.sub(" ", answer)
    if len(formulas) == 1 and not re.search(r"(?i)\d|\b(?:not|than|or)\b", rest):
        return str(formulas.pop())
    unit = re.fullmatch(r"(.*?[\d}π]|.*\\pi) [a-z ]+", answer) if len(outside) <= 2 else None
    if unit and not WORD.search(unit[1]) and number_in(unit[1]) is None:
        return unit[1]
    said = labelled_answer(f"Answer: {answer}")
    return said if said and number_in(said) is not None else None


@lru_cache(maxsize=4096)
def equivalent(answer: str, gold: str) -> tuple[bool | None, str]:
    """The verdict; or None, and why there is none."""
    if plain_form(answer) == plain_form(gold):
        return True, ""
    if (said := _out_of_its_sentence(answer)) is None:
        return None, "it is not one number or formula"
    one, other = number_in(said), number_in(gold)
    if one is not None and other is not None:
        as_share = ("%" in said) - ("%" in gold)
        return same_number(one, other) or one == other * Fraction(100) ** as_share, ""
    shorter, longer = sorted(map(plain_form, (said, gold)), key=len)
    if "," in shorter and longer == f"({shorter})":
        return None, "one is a list, and the other a point or an interval"
    first, second = IN_A_BASE.fullmatch(shorter), IN_A_BASE.fullmatch(longer)
    if first and second:
        if first[1] == second[1] and bool(first[2]) != bool(second[2]):
            return None, "only one of them names its base"
        return first.groups() == second.groups(), ""
    return _checker.compare(*(UNIT.sub("", _latex(text)) for text in (said, gold)))


class _Checker:
    """A process of its own, as a formula such as 9^9^9^9 cannot be interrupted in ours."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._turn = threading.Lock()
        atexit.register(self.close)

    def compare(self, answer: str, gold: str) -> tuple[bool | None, str]:
        with self._turn:
            process = self._process = self._process or self._start()
            assert process.stdin and process.stdout
            (timer := threading.Timer(SECONDS, process.kill)).start()
            line = ""
            try:
                print(json.dumps([answer, gold]), file=process.stdin, flush=True)
                line = process.stdout.readline()
            finally:
                timer.cancel()
                if not line or process.poll() is not None:
                    self.close()
        if not line:
            return None, f"comparing it took over {SECONDS} seconds, or too much memory"
        verdict, why = json.loads(line)
        return verdict, why

    def _start(self) -> "subprocess.Popen[str]":
        script = Path(__file__).with_name("verifier.py")
        process = subprocess.Popen(
            [sys.executable, "-P", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            # Ctrl-C is for the run, and must not leave an answer ungraded.
            start_new_session=True,
        )
        if not (process.stdout and process.stdout.readline()):
            process.communicate()
            raise SearchLensError("math-verify does not start. Run: pip install math-verify")
        return process

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()


_checker = _Checker()
