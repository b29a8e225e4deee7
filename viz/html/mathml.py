"""One LaTeX formula as a tree of allowed MathML elements, which the player builds node by node."""

import re
from typing import Any
from xml.etree.ElementTree import Element

# Text, or an element: [tag, attributes, *children].
Piece = str | list[Any]

MAX_CHARACTERS, MAX_DEPTH = 2000, 40
TOKENS = {"mi", "mn", "mo", "mtext", "mspace"}
GROUPS = {"math", "mrow", "mstyle", "mpadded", "mphantom", "menclose", "msqrt"}
GROUPS |= {"mtable", "mtr", "mtd"}
ARITY = dict.fromkeys(["mfrac", "mroot", "msub", "msup", "munder", "mover"], 2)
ARITY |= {"msubsup": 3, "munderover": 3}
# No link, style or colour, and no length that could cover the page.
BOOLEAN, LENGTH = "true|false", r"0|-?\d(\.\d+)?(em|ex|pt|px)"
ATTRIBUTES = {
    **dict.fromkeys(["accent", "displaystyle", "fence", "movablelimits", "stretchy"], BOOLEAN),
    **dict.fromkeys(["linethickness", "lspace", "rspace", "minsize", "maxsize", "width"], LENGTH),
    "columnalign": "left|right",
    "display": "block",
    "form": "prefix|infix|postfix",
    "mathvariant": "normal",
    "notation": "box|updiagonalstrike",
    "scriptlevel": "[012]",
}
# A few macros that call each other can expand without a practical limit.
DEFINITION = re.compile(r"\\(?:[egx]?def(?![a-z])|(?:re)?new[ce]|Declare)")
# The converter aligns only `align*` without numbering its lines.
ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align|eqnarray\*?)\}")
REFERENCE = re.compile(r"&#x([0-9A-Fa-f]{1,5});")


def to_mathml(latex: str, block: bool = False) -> Piece | None:
    """None if it cannot be shown faithfully."""
    from latex2mathml.converter import convert_to_element

    if len(latex) > MAX_CHARACTERS or DEFINITION.search(latex):
        return None
    try:
        latex = ALIGNED.sub(r"\1{align*}", latex)
        return _allowed(convert_to_element(latex, display="block" if block else "inline"), 0)
    # The converter's errors share no base class.
    except Exception:
        return None


def _allowed(element: Element, depth: int) -> Piece:
    tag = element.tag
    if depth > MAX_DEPTH or not (tag in TOKENS | GROUPS or ARITY.get(tag) == len(element)):
        raise ValueError(f"Cannot show <{tag}>")
    attributes = {
        name: value
        for name, value in element.attrib.items()
        if name in ATTRIBUTES and re.fullmatch(ATTRIBUTES[name], value)
    }
    if tag not in TOKENS:
        return [tag, attributes, *(_allowed(child, depth + 1) for child in element)]
    text = REFERENCE.sub(lambda found: chr(int(found[1], 16)), element.text or "")
    # It raises if a reference named half of a surrogate pair.
    text.encode()
    if tag != "mtext" and re.match(r"\\[A-Za-z]", text):
        raise ValueError(f"Unknown command {text}")
    # Browsers neither break a formula's lines, nor put space around "sin".
    if element.get("linebreak"):
        attributes["width"] = "1em"
    if tag == "mi" and len(text) > 1:
        return ["mo", {"lspace": "0.1em", "rspace": "0.17em"}, text]
    return [tag, attributes, text]
