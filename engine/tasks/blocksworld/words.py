"""Blocksworld moves as replies word them."""

import re
from itertools import pairwise

# Emphasis and quotes, which may stand anywhere in a move. A bullet's star is kept.
MARKUP = re.compile(r"\*\*|(?<=\S)\*|\*(?=\S)|[`\"“”]")
LINK = r",? ?(?:(?:from (?:on |the )?top of|on(?:to)? (?:the )?top of|off of|from|onto|on|off) )?"
PLACE = r" (?:from(?: on)?|on(?:to)?|off(?: of)?)(?: (?:the )?top of)? "
# By whether the hand lifts, and whether a second block is named.
VERBS = {
    (True, False): "pick-up",
    (True, True): "unstack",
    (False, False): "put-down",
    (False, True): "stack",
}
NEGATION = re.compile(r"(?:\bnot|n['’]t|\bnever) $")
# Before a line's second move, these show that it is only talked about.
TALK = re.compile(r"(?:\b(?:can|could|cannot|will|must|to|you|we|before|after)|n't)(?: now)? $")


def _plain(line: str) -> str:
    return MARKUP.sub("", line).lower()


def mentioned_moves(line: str, blocks: list[str]) -> list[tuple[str, int]]:
    """Each move that a line names, and where it starts in the line without its markup."""
    names = "|".join(map(re.escape, blocks))

    def block(group: str, pronoun: str = "") -> str:
        return rf"(?:the )?(?:block[ _])?(?P<{group}>{names}{pronoun})(?:[ _]block)?(?![\w-])"

    # With a second block, "put down a on b" is a stack and "pick up a from b" an unstack.
    pattern = (
        rf"\b(?:(?P<hand>pick|put|place)(?:[-_ ]?(?:up|down)[ (]+{block('one')}"
        rf"| {block('split', '|it')}"
        rf"(?: (?:up|down|on(?:to)? the table)\b|(?={PLACE}{block('to')})))"
        rf"(?:{PLACE}{block('other')}(?! (?:table|surface|spot|empty|free|clear|flat)))?"
        rf"|(?P<verb>unstack|stack)[ (]+{block('top', '|it')}{LINK}{block('bottom')})"
    )
    moves, moved, plain = [], None, _plain(line)
    for found in re.finditer(pattern, plain):
        name, other = found["one"] or found["split"] or found["top"], found["other"]
        # "It" is the block that the line last moved.
        moved = name if name in blocks else moved
        if moved and not NEGATION.search(plain[max(found.start() - 12, 0) : found.start()]):
            verb = found["verb"] or VERBS[found["hand"] == "pick", bool(other)]
            words = filter(None, [verb, moved, found["bottom"] or other])
            moves.append((f"({' '.join(words)})", found.start()))
    return moves or [(vague[0], vague.start()) for vague in re.finditer(r"\(move \S+\)", plain)]


def with_vague_steps_kept(text: str, blocks: list[str]) -> str:
    """In a list of moves, "Move a to b" is no move, and to skip it would mend the plan."""
    names = "|".join(map(re.escape, blocks))
    step = rf"(?im)^(\d+[.)] )move (?:the )?(?:block )?({names})\b[^:\n]*(?=\n+\d+[.)] |\s*\Z)"

    def marked(found: re.Match[str]) -> str:
        return found[0] if mentioned_moves(found[0], blocks) else f"{found[1]}(move {found[2]})"

    return re.sub(step, marked, text)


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
