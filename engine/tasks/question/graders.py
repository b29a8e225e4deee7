"""Whether an answer is the gold one: right, wrong, or not known."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from string import ascii_uppercase
from typing import NamedTuple

from engine.tasks.question import maths
from engine.tasks.question.reader import Problem
from engine.text import mentions

YES_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
LETTER = r"(?<![\w'’])\(?([A-Z])\)?(?![\w'’])"
LEADING_LETTER = re.compile(
    r"\(?([A-Z]) ?(?:[):,–(]|[.-](?= |\d)|(?<= )is (?:the )?(?:correct|right|answer))"
)
# Years from and to, a score or a time: no sum to work out.
SPAN = re.compile(r"\d+(?:[-–:]\d+)+")
DECLINES = re.compile(
    r"(?i)\b(?:(?:can ?not|can['’]t|unable to|impossible to) (?:be )?"
    r"(?:determine|solve|answer|tell)"
    r"|(?:not enough|insufficient) information|I(?: do not| don['’]t) know|I(?: am|['’]m) not sure)"
)
RETRACTS = re.compile(r"(?i)[.!,;] +(?:but |no,? )?(?:wait|actually|correction)\b")
BOUND = re.compile(r"(?i)\bat (?:least|most)\b")


class Mark(NamedTuple):
    # None if the answer cannot be graded.
    correct: bool | None
    # Why not, or what was odd about it.
    note: str = ""
    f1: float | None = None


def words(text: str) -> list[str]:
    """Without case, accents, punctuation and articles, as SQuAD and HotpotQA compare answers."""
    plain = unicodedata.normalize("NFKD", maths.unwrapped(text).casefold())
    plain = re.sub(r"(?<=\d)(?: ?[-–—] ?| to )(?=\d)", " to ", plain)
    kept = re.sub(r"(?!(?<!\w)-\d|(?<=\d)[./:]\d|(?<=[\w+])[+#])[^\w\s]", "", plain).split()
    return [word for word in kept if word not in ("a", "an", "the")] or kept or plain.split()


def by_text(answer: str, gold: str, problem: Problem) -> Mark:
    said, wanted = words(answer), words(gold)
    shared = (Counter(said) & Counter(wanted)).total()
    return Mark(said == wanted, f1=round(2 * shared / (len(said) + len(wanted) or 1), 4))


def yes_or_no(text: str) -> str | None:
    """Only where that word stands alone at the start: "No one knows" is no answer."""
    found = re.match(r"(?i)\W*(yes|no|true|false)\s*(?:$|[^\w\s/-]|- )", maths.unwrapped(text))
    return YES_NO[found[1].lower()] if found else None


def by_yes_or_no(answer: str, gold: str, problem: Problem) -> Mark:
    if not yes_or_no(gold):
        return Mark(None, "the gold answer is neither yes nor no")
    said = yes_or_no(answer)
    return Mark(said == yes_or_no(gold)) if said else Mark(None, "it is neither yes nor no")


def _as_typed(text: str) -> str:
    """A model writes in LaTeX what a choice has in plain signs."""
    text = re.sub(r"\\[()\[\],]|\\left|\\right|[$\s]", "", text)
    text = re.sub(r"\\d?frac\{(\w+)\}\{(\w+)\}", r"\1/\2", re.sub(r"(?<=\d)\\d?frac", " ", text))
    text = re.sub(r"\\sqrt\{(\d+|\w)\}", r"√\1", text).replace("\\pi", "π")
    return re.sub("[–−]", "-", text)


def letters_chosen(answer: str, choices: list[str]) -> list[str]:
    """By a letter that leads or is pointed at; else by a choice's whole text."""
    text, known = maths.unwrapped(answer), ascii_uppercase[: len(choices)] or ascii_uppercase
    pairs, lead = list(zip(known, choices, strict=False)), LEADING_LETTER.match(text)
    # "Both A and B" may be a choice of its own.
    for letter, choice in pairs:
        said = text[lead.end() :] if lead and lead[1] == letter else text
        if " " in choice and said.casefold().strip(" .") == choice.casefold().strip(" ."):
            return [letter]
    listed = re.sub(r"(?i)\b(?:options?|choices?|or|and|both|either)\b|[\W_]", " ", text).split()
    letters = [x.upper() for x in listed] if all(len(x) == 1 for x in listed) else []
    if letters and set(letters) <= set(known):
        return sorted(set(letters))
    for form in (_as_typed, words):
        if same := [letter for letter, choice in pairs if form(choice) == form(text)]:
            return same
    if lead and lead[1] in known:
        return [lead[1]]
    pointed = re.findall(rf"(?:[Oo]ption|[Cc]hoice|letter|is) {LETTER}|\(([A-Z])\)", text)
    if named := sorted({a or b for a, b in pointed} & set(known)):
        return named
    if (value := maths.number_in(text)) is not None:
        return [letter for letter, choice in pairs if maths.number_in(choice) == value]
    quoted = [letter for letter, choice in pairs if mentions(text, choice)]
    is_plain = not re.search(r"(?i)\b(?:not|no|never|except)\b|n['’]t|\d", text)
    return quoted if len(quoted) == 1 and is_plain else []


def _choices_of(problem: Problem) -> list[str]:
    """BIG-Bench Hard lists them in the question."""
    listed = dict(re.findall(r"(?m)^\(([A-Z])\) (.+)$", problem.question))
    in_order = ascii_uppercase.startswith("".join(listed))
    return problem.choices or ([*listed.values()] if in_order else [])


def by_choice(answer: str, gold: str, problem: Problem) -> Mark:
    choices = _choices_of(problem)
    wanted, said = letters_chosen(gold, []), letters_chosen(answer, choices)
    if len(wanted) != 1 or (choices and wanted[0] not in ascii_uppercase[: len(choices)]):
        return Mark(None, "the gold answer is not the letter of a choice")
    same_text = {choices[ord(x) - ord("A")] for x in [*said, *wanted] if choices}
    if said:
        correct = said == wanted or len(same_text) == 1
        return Mark(correct, "it names several choices" if said[1:] and not correct else "")
    right = same_text.pop() if same_text else ""
    if None not in (maths.number_in(answer), maths.number_in(right)):
        return Mark(False, "it is none of the choices")
    return Mark(None, "it names none of the choices")


def by_maths(answer: str, gold: str, problem: Problem) -> Mark:
    if maths.is_words(gold):
        said, wanted = words(answer), words(gold)
        in_a_sentence = said != wanted and mentions(" ".join(said), " ".join(wanted))
        return Mark(None, "it is a sentence") if in_a_sentence else Mark(said == wanted)
    if BOUND.search(answer) and not BOUND.search(f"{gold} {problem.question}"):
        return Mark(None, "it gives a bound, and not a value")
    return Mark(*maths.equivalent(answer, gold))


GRADERS: dict[str, Callable[[str, str, Problem], Mark]] = {
    "math": by_maths,
    "choice": by_choice,
    "yes-no": by_yes_or_no,
    "text": by_text,
}


def grader_for(problem: Problem) -> str:
    """The one that suits the gold answer."""
    if not problem.gold:
        return "none"
    gold = problem.gold[0]
    if problem.choices or re.fullmatch(r"\([A-Z]\)", gold):
        return "choice"
    if gold.lower().rstrip(".") in YES_NO:
        return "yes-no"
    is_formula = re.search(r"[\d=^]|\w ?\+ ?\w| - ", gold) and not re.search(r"[^\W\d]{3}", gold)
    is_formula = None if SPAN.fullmatch(gold) else is_formula
    return "math" if problem.marked or is_formula or "\\" in gold else "text"


def mark(grader: str, answer: str, problem: Problem) -> Mark:
    """The best against any of the gold answers."""
    # "Cannot be determined" may itself be the answer.
    offered = " ".join([*problem.gold, *_choices_of(problem)])
    if DECLINES.search(answer) and not DECLINES.search(offered) and not yes_or_no(answer):
        return Mark(False, "it declines to answer")
    if RETRACTS.search(answer) and not RETRACTS.search(offered):
        return Mark(None, "it takes its answer back")
    marks = [GRADERS[grader](answer, gold, problem) for gold in problem.gold]
    return max(marks, key=lambda each: (each.correct is True, each.correct is None, each.f1 or 0))


def for_voting(answer: str, problem: Problem) -> str:
    """What equal answers share. The search sees it, so it must not depend on the gold answer."""
    if (choices := _choices_of(problem)) and len(letters := letters_chosen(answer, choices)) == 1:
        return letters[0]
    if maths.is_words(answer) or SPAN.fullmatch(answer):
        return yes_or_no(answer) or " ".join(words(answer))
    return yes_or_no(answer) or maths.plain_form(answer)
