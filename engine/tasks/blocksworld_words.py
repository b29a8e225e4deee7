"""Blocksworld moves as replies word them."""

import re
from itertools import pairwise

# Emphasis and quotes, which may stand anywhere in a move. A bullet's star is kept.
MARKUP = re.compile(r"\*\*|(?<=\S)\*|\*(?=\S)|[`\"“”]")
LINK = r",? ?(?:(?:from (?:on |the )?top of|on(?:to)? (?:the )?top of|off of|from|onto|on|off) )?"
# Before a line's second move, these show that it is only talked about.
TALK = re.compile(r"(?:\b(?:can|could|cannot|will|must|to|you|we|before|after)|n't)(?: now)? $")


def _plain(line: str) -> str:
    return MARKUP.sub("", line).lower()


def mentioned_moves(line: str, blocks: list[str]) -> list[tuple[str, int]]:
    """Each move that a line names, and where it starts in the line without its markup."""
    names = "|".join(map(re.escape, blocks))

    def block(group: str, pronoun: str = "") -> str:
        return rf"(?:the )?(?:block[ _])?(?P<{group}>{names}{pronoun})(?:[ _]block)?(?![\w-])"

    pattern = (
        rf"\b(?:(?P<hand>pick|put)(?:[-_ ]?(?:up|down)[ (]+{block('one')}"
        rf"| {block('split', '|it')} (?:up|down|on(?:to)? the table)\b)"
        rf"|(?P<verb>unstack|stack)[ (]+{block('top', '|it')}{LINK}{block('bottom')})"
    )
    moves, moved = [], None
    for found in re.finditer(pattern, _plain(line)):
        name = found["one"] or found["split"] or found["top"]
        # "It" is the block that the line last moved.
        if moved := name if name in blocks else moved:
            verb = found["verb"] or {"pick": "pick-up", "put": "put-down"}[found["hand"]]
            words = filter(None, [verb, moved, found["bottom"]])
            moves.append((f"({' '.join(words)})", found.start()))
    return moves


def without_explanation(line: str, blocks: list[str]) -> str:
    """A step of a plan, up to where it says its move again or talks about another."""
    plain, moves = _plain(line), mentioned_moves(line, blocks)
    if len(moves) < 2:
        return line
    is_in_words = plain[: moves[0][1]][-1:] != "("
    # In "first we unstack a from b, then we put a down", such words are how every move is said.
    is_an_order = not TALK.search(plain[: moves[0][1]])
    for (previous, _), (action, start) in pairwise(moves):
        talk = TALK.search(plain[:start]) and not re.search(r"\b(?:then|next)\b", plain[:start])
        if is_in_words and (action == previous or (is_an_order and talk)):
            return plain[:start]
    return line
