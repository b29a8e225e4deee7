"""Compares names and short answers. Case and punctuation do not count; signs and symbols do."""

import re
from unicodedata import category, normalize

# A number with its sign and its point, or a mark that is part of a name: C#, AB-.
MEANINGFUL = re.compile(r"((?<!\w)-?\.?\d+(?:[./]\d+)*|(?<=\w)#|(?<=\w)-(?!\S)|%)")
UNIT_SIGNS = set("$€£¥₹%°")


def name_words(text: str) -> list[str]:
    plain = normalize("NFKC", text).casefold().replace("−", "-")
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)", "", plain)
    # The points between initials: D.C. is DC.
    plain = re.sub(r"(?<=\b[^\W\d])\.(?=[^\W\d]\b)", "", plain)
    words: list[str] = []
    for index, part in enumerate(MEANINGFUL.split(plain)):
        words += [part] if index % 2 else "".join(map(_spaced, part)).split()
    return words


def _spaced(character: str) -> str:
    kind = category(character)[0]
    return (
        " " if kind == "P" or character == "`" else f" {character} " if kind == "S" else character
    )


def same_name(one: str, other: str) -> bool:
    """Without "the", and without a unit's sign that only one of them has."""
    both = [name_words(one), name_words(other)]
    ignored = {"the"} if all(UNIT_SIGNS.intersection(w) for w in both) else {"the", *UNIT_SIGNS}
    first, second = ([word for word in words if word not in ignored] or words for words in both)
    return first == second


def holds_name(words: list[str], name: str) -> bool:
    """Whether the `name_words` of a text spell the name."""
    wanted = " ".join(name_words(name))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words)} "
