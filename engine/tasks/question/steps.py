"""Cuts a reply into steps as the model wrote them, and finds its final answer."""

import re
from itertools import takewhile

from engine.tasks.chain import ANSWER
from engine.tasks.parsing.replies import BOXED, boxed_in

MAX_STEPS, MAX_ANSWER = 100, 1000
# What opens and closes a block of code or of displayed maths.
BLOCKS = [
    (re.compile(opens), re.compile(closes))
    for opens, closes in [
        (r"^\s*```", r"^\s*```"),
        (r"\$\$", r"\$\$"),
        (r"(?<!\\)\\\[", r"\\\]"),
        (r"\\begin\{", r"\\end\{"),
    ]
]
DISPLAY = re.compile(r"\s*(?:```|\$\$|\\\[|\\begin\{)")
NEW_STEP = re.compile(r"(?i)#{1,6} |\**(?:step \d|\d{1,2}[.)] )")
LEADS_IN = re.compile(r"(?i):[* ]*\Z|\A(?:#{1,6} [^\n]*|\*\*[^\n*]*\*\*|\**step \d+\W*)\Z")
LABEL = re.compile(
    r"(?im)(?:^[#*_> -]{0,12}|(?<=[.!] )\**)(?:(?:the )?(?:final|correct) )?answer"
    r"[*_ ]{0,4}(?:[:=]|$)[*_ ]*|^#### *(?=[-$\d][^a-z\n]*$)|<answer>"
)
SAID = re.compile(r"(?i)\b(?:answer|correct (?:option|choice)) is\b[:* ]*")
SECOND_THOUGHTS = re.compile(r"(?i)\b(?:wait|actually|correction|mistake)\b")
IN_JSON = re.compile(r'(?i)"(?:final[_ ])?answer": *(?:"((?:[^"\\]|\\.)*)"|([-\w.]+))[^{}]*\}\W*\Z')
BARE = re.compile(r"\(?[A-Z]\)?|[-$]*\d[\d.,/]*%?|(?i:(?:yes|no|true|false)(?:[,.!].*)?)")
AFTERWORD = re.compile(r"(?i)\W*(?:(?:check|verif\w+|note)\W*:|let me know|(?:I )?hope th)")


def _lines(text: str) -> list[str]:
    """A block counts as one line. Its empty lines get a space, as an empty line ends a step."""
    lines: list[str] = []
    closing = None
    for line in text.splitlines():
        if closing:
            lines[-1] += f"\n{line or ' '}"
            closing = None if closing.search(line) else closing
            continue
        lines.append("" if re.fullmatch(r"[-*_=\s]*", line) else line.rstrip())
        for opens, closes in BLOCKS:
            opened, closed = len(opens.findall(line)), len(closes.findall(line))
            if not closing and (opened % 2 if opens == closes else opened > closed):
                closing = closes
    return lines


def paragraphs(text: str, by_line: bool = False) -> list[str]:
    """A heading or a lead-in stays with what follows it, and a formula with what comes before."""
    found: list[list[str]] = []
    ended = True
    for line in _lines(text):
        if line and (ended or by_line or NEW_STEP.match(line) or LABEL.match(line)):
            goes_on = found and (LEADS_IN.search(found[-1][-1][-200:]) or DISPLAY.match(line))
            found += [] if goes_on else [[]]
        if line:
            found[-1].append(line)
        ended = not line
    return ["\n".join(lines).strip() for lines in found]


def _tidied(answer: str) -> str:
    answer = boxed_in(answer) or answer.partition("</answer>")[0]
    answer = re.sub(r"(?<!\d)\*\*|\*\*(?!\d)|`", "", " ".join(answer[:MAX_ANSWER].split()))
    return answer.rstrip(".* ").strip('"“” ')


def stated_answer(text: str, finished: bool = True) -> str:
    """What the text labels or boxes as its answer, whichever comes last; else nothing."""
    if field := IN_JSON.search(text[-2 * MAX_ANSWER :]):
        return _tidied(field[2] or re.sub(r'\\(["\\])', r"\1", field[1]))
    parts = paragraphs(text)
    boxed = [place for place, part in enumerate(parts) if finished and BOXED.search(part)]
    # A remark after a labelled answer replaces it only if it has second thoughts.
    _, *after_labels = LABEL.split(text)
    is_settled = boxed or (after_labels and not SECOND_THOUGHTS.search(after_labels[-1]))
    for place in reversed(range(boxed[-1] if boxed else 0, len(parts))):
        labels = list(LABEL.finditer(part := parts[place]))
        if finished and place >= len(parts) - 2 and not is_settled:
            labels = labels or list(SAID.finditer(part))
        if labels and (rest := part[labels[-1].end() :].strip()):
            line = _lines(rest)[0]
            first, *more = re.split(r"(?<=\w\w|\d\W)\. (?=[A-Z]\w+ \w+ )", line)
            said = boxed_in(rest) or (line if any(map(SECOND_THOUGHTS.match, more)) else first)
            if not boxed or BOXED.search(rest) or len(said.split()) <= 6:
                return _tidied(said)
    return _tidied(parts[boxed[-1]]) if boxed else ""


def unmarked_answer(text: str) -> str:
    """A first line that is only an answer; else the last sentence, or what that stresses."""
    lines = paragraphs(text, by_line=True)
    if not lines:
        return ""
    numbers_a_step = re.fullmatch(r"\W*[1A][.)]\W*", lines[0])
    if BARE.fullmatch(first := _tidied(lines[0])) and not numbers_a_step:
        return first
    last = [*takewhile(lambda line: not AFTERWORD.match(line), lines)] or lines
    sentence = re.split(r"(?<=\w\w[.!?]) (?=[A-Z])", last[-1])[-1]
    bold = re.findall(r"\*\*([^*:]+)\*\*(?!:)", sentence)
    is_plain = not re.search(r"(?i)\b(?:not?|never|cannot|than|or|least|most)\b|n['’]t", sentence)
    return _tidied(bold[0] if len(bold) == 1 and is_plain else sentence)


def steps_of(text: str) -> list[str]:
    """The reasoning, without the line that only gives the answer."""

    def reasoning(parts: list[str]) -> list[str]:
        kept = (re.sub(rf"(?m)^{ANSWER}", "Answer so far: ", x) for x in parts if not _is_label(x))
        return list(kept)

    steps = reasoning(paragraphs(text))
    if len(steps) == 1:
        steps = reasoning(paragraphs(steps[0], by_line=True))
    together = -(-len(steps) // MAX_STEPS) or 1
    return ["\n".join(steps[at : at + together]) for at in range(0, len(steps), together)]


def _is_label(part: str) -> bool:
    return bool(LABEL.match(part)) and len(part.split()) <= 20


def next_step(text: str) -> str:
    """The first step of a reply that was asked for one; with the answer, if it gives that."""
    parts = paragraphs(text)
    if not parts:
        return ""
    own = parts[: 2 if parts[1:] and _is_label(parts[1]) else 1]
    answer = stated_answer("\n\n".join(own))
    reasoning = "\n".join(steps_of(own[0]))
    return "\n".join(filter(None, [reasoning, answer and ANSWER + answer]))
