"""Checks of what an agent did: an illegal move, a tool's error, a repeated action."""

import re
from collections.abc import Iterator

from engine.analysis.checks.flag import ILLEGAL, REPEAT, TOOL_ERROR, Flag
from engine.analysis.ground_truth import IMPOSSIBLE, GroundTruth, Truth
from engine.analysis.story import Story
from engine.analysis.trail import place_of, text_of
from engine.tasks.chain import ARROW
from engine.text import clipped

# A step that holds an action and what came of it.
RESULT = re.compile(r"(?im)(?:^|(?<=[)\].]) )(?:observation|result|output|tool)(?: \d+)?: *")
ERROR = re.compile(
    r"(?m)\A\W{0,3}(?i:error|exception|fatal|failed)\b *[:(\[-].*"
    r"|\A(?i:invalid (?:action|argument|input|tool)|(?:tool|command) not found)\b.*"
    r"|^(?:\w+\.)*[A-Z]\w*(?:Error|Exception): .*"
    r'|\A\s*\{\s*"error"\s*:\s*(?:"[^"]+"|\{|true).*'
)
TOOL = re.compile(r"[\w.-]+(?=[(\[])")
# Without a result to compare, a step may rightly come twice, and a short one oftener: "heads".
LOOP, LOOP_WORDS = 3, 5


def illegal_move(truth: Truth, steps: list[int]) -> Iterator[Flag]:
    """Only the first, as nothing after it happened."""
    if not (isinstance(truth, GroundTruth) and truth.has_rules):
        return
    for node in [node for node in steps if truth.fact(node).mark == IMPOSSIBLE][:1]:
        text, before = text_of(truth.story, node), truth.fact(truth.story.tree[node]["parent"])
        is_move = before.state is not None and truth.task.meant(before.state, text)
        what = (
            "does not lead to the state that was recorded for it"
            if is_move
            else "is not a legal move"
        )
        yield Flag(
            ILLEGAL, node, text, 0, len(text), f"breaks the rules: “{clipped(text, 80)}” {what}"
        )


def _action_and_result(story: Story, node: int) -> tuple[str, str]:
    action, state = text_of(story, node), story.tree[node]["state"] or ""
    if f"{action}\n{ARROW}" in state:
        return action, state.rpartition(f"{action}\n{ARROW}")[2]
    if action not in state and story.display.origin:
        return action, state
    own, *results = RESULT.split(action)
    return own.strip(), "\n".join(results).strip()


def tool_errors(story: Story, steps: list[int]) -> Iterator[Flag]:
    """An error lasts unless the same tool works later."""
    pairs = [_action_and_result(story, node) for node in steps]
    errors = [ERROR.search(result) for _, result in pairs]
    tools = ["".join(TOOL.findall(action)[:1]) for action, _ in pairs]
    worked = {tools[at]: at for at, (_, result) in enumerate(pairs) if result and not errors[at]}
    for at, ((action, result), error) in enumerate(zip(pairs, errors, strict=True)):
        if error:
            text = f"{action}\n{ARROW}{result}" if action else result
            start, lasts = len(text) - len(result) + error.start(), worked.get(tools[at], -1) < at
            reason = f"got an error from its tool: “{clipped(error[0], 160)}”"
            yield Flag(TOOL_ERROR, steps[at], text, start, start + len(error[0]), reason, lasts)


def repeats(story: Story, steps: list[int]) -> Iterator[Flag]:
    """A repeat lasts if the run does nothing new after it, but to answer."""
    pairs = [_action_and_result(story, node) for node in steps]
    first: dict[tuple[str, str], int] = {}
    for at, pair in enumerate(pairs):
        first.setdefault(pair, at)
    newest = max((at for at in first.values() if at < len(pairs) - 1), default=0)
    for at, (action, result) in enumerate(pairs):
        is_loop = pairs[at - 1 : at + LOOP - 1] == [(action, result)] * LOOP
        is_loop &= len(action.split()) >= LOOP_WORDS or bool(TOOL.search(action))
        if action and first[action, result] < at and (result or is_loop):
            earlier = place_of(story, steps[first[action, result]])
            same = ", with the same result" if result else ", and so does the next"
            reason = f"repeats {earlier}{same}: “{clipped(action, 80)}”"
            yield Flag(REPEAT, steps[at], action, 0, len(action), reason, at > newest)
