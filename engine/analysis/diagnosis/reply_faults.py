"""Whether a bad reply was the server's doing or the parser's, and not the model's."""

import re
from collections.abc import Callable

from engine.analysis.story import Story
from engine.models.openai.completions import REFUSED, prompt_was_clipped
from engine.record.calls import Call
from engine.roles.parsing import answer_text
from engine.text import words_of

APPROVAL = re.compile(
    r"(?i)\b(?:sure|likely|yes|correct|success\w*|certain\w*|positive|on track|possible|solvable|"
    r"reachable|promising|definitely)\b"
)
FORMULA = re.compile(r"[\d)] ?[-+*/×÷−] ?[\d(]")
DENIAL = re.compile(r"(?i)\b(?:not?|never|cannot|unable|whether|if)\b|n['’]t\b")


def is_blank_in_log(call: Call, story: Story) -> bool:
    """Another program's log may have dropped a reply's text, so nobody is known to be at fault."""
    return bool(story.display.origin) and not (call.reply.text.strip() or call.reply.reasoning)


def server_fault(call: Call, story: Story | None = None) -> str:
    """A clause that completes "The server …"; empty if the reply arrived whole."""
    reply = call.reply
    # A traced call that was streamed is recorded with a note, and without its reply.
    if call.source == "edited" or (reply.notes and not reply.finish_reason and not reply.text):
        return ""
    if reply.finish_reason == "length" and call.params.get("max_tokens") != 1:
        return "cut the reply off at the token limit"
    if reply.finish_reason == "content_filter":
        return "blocked the reply with a content filter"
    if any(note.startswith(REFUSED) for note in reply.notes):
        return "sent a refusal"
    if story and is_blank_in_log(call, story):
        return ""
    if not answer_text(reply) and "score" not in call.params:
        return "sent only reasoning" if reply.reasoning or reply.text.strip() else "sent no text"
    if prompt_was_clipped(call.prompt, reply.prompt_tokens):
        return (
            f"counted {reply.prompt_tokens:,} tokens in a prompt of {len(call.prompt):,} "
            "characters, so it truncated the prompt"
        )
    return ""


def unread_mention(call: Call, wanted: str, reads: Callable[[str], object]) -> str:
    """A line that gave the parser nothing, and has the words of `wanted` in their order."""
    words = [re.escape(word) for word in words_of(wanted)]
    pattern = re.compile(r"(?:^| )" + r" (?:\S+ ){0,3}?".join(words) + r"(?: |$)")
    lines = answer_text(call.reply).splitlines() if words else []
    # In a formula the signs matter, and the parser has had its turn at those.
    prose = (line for line in lines if not FORMULA.search(line))
    found = (line for line in prose if pattern.search(" ".join(words_of(line))))
    return next((line for line in found if not reads(line) and not DENIAL.search(line)), "")


def unread_approval(call: Call) -> str:
    """The last line of an unparsed judgement, if it speaks well of the node."""
    last = "".join(answer_text(call.reply).splitlines()[-1:])
    return last if APPROVAL.search(last) and not DENIAL.search(last) else ""
