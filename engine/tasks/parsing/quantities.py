"""Numbers as people and models write them. Each is read whole and exactly, or not at all."""

import re
from fractions import Fraction
from typing import NamedTuple

from engine.tasks.parsing.arithmetic import UNSIGNED

SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
MONEY = "$€£¥₹"
UNITS = r"[kcm]m|[km]?g|m[lL]?|L|lbs?|oz|ft|mph|hrs?|h|min|s|[ap]m"
# Words that change the number beside them, so that they are never taken for its unit.
OPERATIONS = (
    r"pi|sqrt|root|squared|cubed|factorial|power|log|ln|sin|cos|tan|plus|minus|negative|half"
    r"|halves|(?:third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|hundredth)s|trillion"
)
_ARGUMENT = rf"(?:\{{ ?(-?(?:{UNSIGNED})) ?\}}|(\d))"
FRACTION = re.compile(rf"\\[dt]?frac ?{_ARGUMENT} ?{_ARGUMENT}")
# LaTeX and typography that do not change a value, each with its plain form.
PLAIN_FORMS = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"<<[^<>]*>>|</?answer>", ""),
        (r"[−–](?=[$\d\\])|−", "-"),
        (r"\{,\}|,\\!|(?<=\d)(?:\\,|[\u2009\u202f])(?=\d{3}\b)", ","),
        (r"\\([$%])", r"\1"),
        (r"\^ ?\{?\\circ\}?|°[CF]?", " degrees"),
        (r"\\(?:text|mbox|mathrm)\{([^{}]*)\}(?:\^\{?[23]\}?)?", r" \1 "),
        (r"\\(?:text|math)bf\{([^{}]*)\}", r"\1"),
        (r"\\[()\[\],;! ]|\\(?:left|right|displaystyle|q?quad)\b|(?<=[^\s(-])\$|\$\$", " "),
        (r"(?<=\d) ?(?:\\times|[×x*]) ?10\^\{?(-?\d{1,2})\}?(?!\d)", r"e\1"),
        # After a decimal, an ellipsis stands for more digits, so there it stays.
        (r"(?<![\d.])(\d+)…", r"\1"),
        (r"\\approx|≈|=>", "="),
        (r"\b(?:square|cube) root of\b", "root"),
        (r"(?<=\d) and (?=(?:an? |one )(?:half|third|quarter)\b)", " plus "),
        (r"\b([kcm]?m|ft|in)(?:\^[23]|[²³])", r"\1"),
        (rf"([{MONEY}]) (?=[-\d])|\bRs\. ?", r"\1"),
        (r"(?<=\d) / (?=\d)", "/"),
    ]
]
VULGAR = str.maketrans({"½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4"})
NUMBER = re.compile(
    rf"[{MONEY}]*(?P<sign>[-+]?)[{MONEY}]?(?:(?P<whole>\d{{1,30}}) (?=\d+/\d))?"
    rf"(?P<top>{UNSIGNED})(?:[eE](?P<power>[-+]?\d{{1,2}})|/(?P<bottom>{UNSIGNED}))?"
    rf"(?:[%¢{MONEY}]|st|nd|rd|th|{UNITS}|-[a-z]{{3,}}[-a-z]*)?(?:/[a-z]{{2,}})?"
    rf"(?: (?P<scale>{'|'.join(SCALES)})s?)?"
)
# A word that belongs to a formula.
MATHS = re.compile(
    rf"(?i)[\d\\^√π∞±<>≤≥≠×÷+]|^[-*/]$|^(?:{OPERATIONS}|(?:{'|'.join(SCALES)})s?|[b-df-hj-z])\W?$"
)


class Term(NamedTuple):
    """A number or a whole formula in a sentence."""

    text: str
    before: str
    after: str

    @property
    def value(self) -> Fraction | None:
        return _value(self.text)


def plain_maths(text: str) -> str:
    def slashed(found: re.Match[str]) -> str:
        space = " " if found.string[: found.start()][-1:].isdigit() else ""
        following = " " if found.string[found.end() :][:1].isdigit() else ""
        return f"{space}{found[1] or found[2]}/{found[3] or found[4]}{following}"

    text = FRACTION.sub(slashed, " ".join(text.translate(VULGAR).split()))
    for pattern, plain in PLAIN_FORMS:
        text = pattern.sub(plain, text)
    return " ".join(text.split())


def terms(plain: str) -> list[Term]:
    """The numbers and formulas of a text that `plain_maths` gave."""
    words, found, start = plain.split(), [], 0
    for end, word in enumerate(words, 1):
        if not MATHS.search(word):
            start = end
        elif end == len(words) or word[-1] in ".,;:" or not MATHS.search(words[end]):
            text = " ".join(words[start:end])
            if re.search(r"[\dπ∞]|\\pi|\\infty", text):
                before, after = words[max(0, start - 3) : start], words[end : end + 3]
                found.append(Term(_trimmed(text, bool(before)), " ".join(before), " ".join(after)))
            start = end
    return found


def _trimmed(text: str, follows_a_word: bool) -> str:
    """Without the sentence's own marks. The "!" of "5!" may be a factorial, so it stays."""
    text = text.rstrip(".,;:?\"'”*_ -").lstrip("\"'“*_~")
    text = text.removeprefix("- ") if follows_a_word else text
    if text.startswith("(") != text.endswith(")") or re.fullmatch(r"\([^(), ]*\)", text):
        bare = text.removeprefix("(").removesuffix(")")
        text = text if "(" in bare or ")" in bare else bare
    return re.sub(r" (?:[mgshlL])$", "", text)


def _value(text: str) -> Fraction | None:
    if not (found := NUMBER.fullmatch(text)):
        return None
    top, bottom = (Fraction((found[part] or "1").replace(",", "")) for part in ("top", "bottom"))
    if not bottom or re.match(r"0\d*,", found["top"]):
        return None
    value = int(found["whole"] or 0) + top / bottom * Fraction(10) ** int(found["power"] or 0)
    return value * SCALES.get(found["scale"], 1) * (-1 if found["sign"] == "-" else 1)


def read_quantity(text: str) -> Fraction | None:
    """The value of a text that is one number, with at most a unit: "$1,200", "3/2 pears"."""
    plain = re.sub(r"^\$?[A-Za-z] ?= ?", "", plain_maths(text))
    found = terms(plain)
    if len(found) != 1 or found[0].before:
        return None
    unit = re.fullmatch(r"(?:[%a-z/]+ ?){0,3}\.?", found[0].after)
    hedged = re.search(rf"\b(?:or|and|to|{OPERATIONS}|[ie])\b", found[0].after)
    return found[0].value if unit and not hedged and len(plain.split()) <= 5 else None


def exactly(value: Fraction) -> str:
    """As a decimal if that ends, else as a fraction."""
    places = _places(value)
    if places is None:
        return str(value)
    digits = str(int(abs(value) * 10**places)).zfill(places + 1)
    text = f"{digits[:-places]}.{digits[-places:]}" if places else digits
    return f"-{text}" if value < 0 else text


def _places(value: Fraction) -> int | None:
    return next((n for n in range(31) if 10**n % value.denominator == 0), None)


def same_number(one: Fraction, other: Fraction) -> bool:
    """Equal; or one is a fraction with no decimal form, and the other is it to four digits."""
    for fraction, decimal in ((one, other), (other, one)):
        if _places(fraction) is None and (places := _places(decimal)) is not None:
            places = max(places, 4)
            return abs(decimal) * 10**places >= 1000 and round(fraction, places) == decimal
    return one == other
