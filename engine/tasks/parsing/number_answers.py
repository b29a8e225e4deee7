"""Finds the number that a reply gives as its answer. What is not one number is kept as written."""

import re

from engine.tasks.parsing.quantities import MONEY, Term, exactly, plain_maths, read_quantity, terms
from engine.tasks.parsing.replies import ANSWER_LABEL, answer_in, boxed_in
from engine.text import clipped

MAX_ANSWER = 200
# The answer follows the last of these: "6 pens cost $18".
TELLS = re.compile(
    r"(?i)=|\b(?:is|are|was|be|costs?|makes?|has|have|equals?|pays?|takes?|gives?|comes? to)\b"
)
# A number after one of these says what the answer is about: "$18 for the 6 pens".
CIRCUMSTANCE = re.compile(
    r"(?i)\b(?:for|in|per|after|over|every|on|from|during|within|among|across|out of|not)"
    r"(?: (?:the|all|his|her|their|those|these|an?|first|last|next|day|week|month|year)){0,2}$"
    r"|\b(?:the|his|her|their|those|these)$"
)
REASON = re.compile(r"(?i)\. | [—–] (?![\d$(])|,? (?:because|since|which)\b")
ASIDE = re.compile(r"(?<=[\w%.]) \([^()]*\)(?=[.,]?$|[.,]? [A-Za-z]{2})")
# "3, 5 or 7" at the end of a sentence is one answer, and none of its numbers is.
LIST = re.compile(r"\d\S{0,40}(?:,| or| and|, or|, and) \$?-?\d\S{0,40}$")
# "12, 9, $18" is the steps' counts, and then the sum that they come to.
COUNTS_BEFORE_MONEY = re.compile(rf"^(?:\d+, ){{2,}}(?=[{MONEY}][\d.,]+$)")
ASSIGNMENTS = re.compile(r"=[^=]*(?:,| or| and) \$?[a-z] ?=")
HEADING = re.compile(r"^####+ *(?:\d{1,3}[.)] )?(?=[A-Za-z]{2})")
# Only at the start of a line does a label end a chain. This one counts in a whole reply.
INNER_LABEL = re.compile(r"(?i)(?<=\W)answer ?:(?=.*\d)")
JSON_ANSWER = re.compile(r'(?i)"(?:final_?)?answer" ?: ?(?:"([^"]+)"|(-?[\d.]+))')
REFUSAL = re.compile(
    r"(?i)\b(?:(?:not enough|insufficient) information|(?:cannot|can't) be (?:determined|answered))"
)
RETRACTION = re.compile(
    r"(?i)\b(?:correction ?:|actually,? no\b|that(?:'s|’s| is| was) (?:wrong|incorrect|not right)"
    r"|my mistake|i made (?:a mistake|an error)|i meant)"
)
CORRECTED = re.compile(r"(?i)(?:^|should be|it(?:'s|’s| is))\W*?(\$?-?[\d.,/]*\d)\W*$")
CONCLUSION = re.compile(r"(?i)(?:therefore|thus|hence|so|in total)\b")


def labelled_answer(line: str) -> str | None:
    """Of "Answer: 6 pens cost $18", 18. "The answer is found by adding 6" gives no answer."""
    line = HEADING.sub("", line)
    if boxed := boxed_in(line):
        return _number_or_text(boxed) if re.search(r"\d", boxed) else clipped(boxed, MAX_ANSWER)
    if not re.search(r"[A-Za-z]", re.sub(r"\\[dt]?frac", "", line)):
        alone = read_quantity(line)
        if alone is not None:
            return exactly(alone)
    answer = answer_in(line) or ""
    in_a_sentence = not (ANSWER_LABEL.match(line) and line[0] in "AaFf#")
    if in_a_sentence and not re.match(r"\W*+(?:\w+ )?\W*(?:\d|(?<=\\)[a-z])", answer):
        return None
    return _number_or_text(answer) if terms(plain_maths(answer)) else None


def closing_answer(lines: list[str]) -> str | None:
    """For a reply with no label: what its last line with a number comes to."""
    if REFUSAL.search(" ".join(lines[-3:])):
        return None
    if field := JSON_ANSWER.search(" ".join(lines[-10:])):
        return _number_or_text(field[1] or field[2])
    for line in reversed(lines):
        if labels := list(INNER_LABEL.finditer(line)):
            return _number_or_text(line[labels[-1].end() :])
        plain = plain_maths(line)
        in_words = answer_in(line) if re.match(r"(?i)(?:final )?answer ?: ?[a-z]", line) else None
        if in_words:
            return clipped(in_words, MAX_ANSWER)
        if found := terms(plain.replace("=", " = ")):
            if ASSIGNMENTS.search(plain):
                return clipped(plain, MAX_ANSWER)
            if LIST.search(plain):
                return clipped(TELLS.split(plain)[-1], MAX_ANSWER)
            last = _chosen(plain) or found[-1]
            return clipped(last.text, MAX_ANSWER) if last.value is None else exactly(last.value)
    return None


def after_second_thoughts(lines: list[str]) -> str | None:
    """What stands if the answer in the first line is taken back: a number, or else the words."""
    text = " ".join(lines)
    taken_back = [m for m in RETRACTION.finditer(text) if labelled_answer(text[: m.start()])]
    if not taken_back:
        return None
    corrected = CORRECTED.search(text[taken_back[-1].end() :][-MAX_ANSWER:])
    return _number_or_text(corrected[1]) if corrected else "taken back, with none in its place"


def goes_on_after(answers: list[str], rest: list[str]) -> bool:
    """Whether the last of a reply's labelled answers was only a step's, given what follows it."""
    if any(map(INNER_LABEL.search, rest)):
        return True
    if len(set(answers)) < 2 or not (rest and CONCLUSION.match(rest[-1])):
        return False
    values = [term.value for term in terms(plain_maths(rest[-1]))]
    return bool(values) and read_quantity(answers[-1]) not in values


def _number_or_text(answer: str) -> str:
    plain = COUNTS_BEFORE_MONEY.sub("", plain_maths(answer))
    value = read_quantity(REASON.split(plain)[0])
    if value is None and (term := _chosen(plain)):
        value = term.value
    return clipped(answer, MAX_ANSWER) if value is None else exactly(value)


def _chosen(plain: str) -> Term | None:
    """The one term that a sentence asserts, or None if there are rivals."""
    shorter = ASIDE.sub("", plain)
    plain = shorter if re.search(r"\d", shorter) else plain
    if ASSIGNMENTS.search(plain) or re.search(r"\d or (?:more|less|fewer)\b", plain):
        return None
    clauses = [terms(clause) for clause in reversed(TELLS.split(plain))]
    for clause in clauses:
        if asserted := [term for term in clause if not _is_circumstance(term)]:
            alike = len({term.text if term.value is None else term.value for term in asserted}) == 1
            bound = re.search(r"(?i)\b(?:not|(?:more|less|fewer|greater) than)$", clause[0].before)
            return asserted[0] if alike and not bound else None
    every = [term for clause in clauses for term in clause]
    return every[0] if len(every) == 1 and not every[0].before.endswith("not") else None


def _is_circumstance(term: Term) -> bool:
    return term.text[0] not in MONEY and bool(CIRCUMSTANCE.search(term.before))
