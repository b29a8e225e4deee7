"""The debugger's results as text for people."""

from collections import Counter
from typing import Any

from engine.core.model import model_caption
from engine.text import clipped, count, number
from searchlens.cli.output import MAX_LINES
from searchlens.cli.tables import table
from searchlens.debugging.comparing import changed_lines
from searchlens.debugging.proof import outcome_words, repeat_words
from searchlens.debugging.repair import estimate_words
from searchlens.debugging.report import EVIDENCE, MARKED, TRUTH

Record = dict[str, Any]


def why(result: Record) -> str:
    lines = [result["explanation"], *result["remarks"]]
    if evidence := result["evidence"]:
        where = [f"{name} {result[name]}" for name in ("node", "call") if result[name]]
        ids, cause = f" ({', '.join(where)})" if where else "", result["cause"]
        lines.insert(0, f"{result['title']}{f': {cause}' if cause else ''}{ids}.")
        lines.append(f"Evidence: {EVIDENCE[evidence]}.")
    lines += _rollouts(result) if result["success_by_step"] else []
    if result["fix_run"]:
        lines.append(f"\nRun {result['fix_run']}: {outcome_words(result['fix'], result)}")
    if result["repeats"]:
        lines.append(repeat_words(result["repeats"]))
    if result["estimate"]:
        lines.append(f"\n{estimate_words(result['estimate'])} Add --yes to go ahead.")
    elif result["advice"]:
        lines.append(f"\n{result['advice']}")
    elif evidence in (TRUTH, MARKED) and not result["fix"]:
        lines.append("\nNo automatic fix is available to test this diagnosis.")
    return "\n".join(lines)


def _rollouts(result: Record) -> list[str]:
    def cells(each: Record) -> list[object]:
        interval = f"{each['low']:.0%} to {each['high']:.0%}" if each["rollouts"] else ""
        answers = ", ".join(f"{clipped(text, 20)} ({n})" for text, n in each["answers"].items())
        return [each["step"], f"{each['successes']} of {each['rollouts']}", interval, answers]

    own, head = result["rollouts"], ["succeed", "95% interval", "answers (times)"]
    head.insert(0, "after step" if result["success_by_step"][0]["node"] is None else "steps given")
    lines = ["", table([head, *map(cells, result["success_by_step"])]), ""]
    model = model_caption(own["model"], own["simulated"])
    made = f"{count(own['made'], 'rollout')} by {model}, in {count(own['calls'], 'call')}"
    lines.append(f"{made}. New calls now: {result['new_calls']:,}.")
    if own["succeeding_run"]:
        lines.append(
            f"Run {own['succeeding_run']} continues from just before the step, and succeeds."
        )
    return lines


def causes(groups: list[Record]) -> str:
    if not groups:
        return "There are no failed runs."
    seen = [name for name in groups[0]["causes"] if any(g["causes"][name] for g in groups)]
    rows = [
        [g["task"], g["method"], model_caption(g["model"], g["simulated"])]
        + [g["causes"][name] or "" for name in seen]
        for g in groups
    ]
    named = sum((Counter(group["evidence"]) for group in groups), Counter[str]())
    basis = ", ".join(f"{named[name]:,} by {EVIDENCE[name]}" for name in EVIDENCE if named[name])
    said = f"\n\nThe faulty step was found: {basis}." if basis else ""
    return table([["task", "method", "model", *seen], *rows]) + said


def comparison(result: Record) -> str:
    parts = ["The two runs take the same steps."]
    if result["first_difference"] is not None:
        parts = [f"The runs first differ at step {result['first_difference']}."]
    for run, step, said in zip(
        result["runs"], result["first_effect"] or [], result["sentences"] or [], strict=False
    ):
        parts.append(f"  {run} has ended." if said is None else f"  {run}, step {step}: {said}")
    if settings := result["settings"]:
        rows = [[name, *(clipped(str(x), 40) for x in pair)] for name, pair in settings.items()]
        parts += ["", table([["", *result["runs"]], *rows])]
    texts = {f"The prompt {name}": pair for name, pair in result["prompts"].items()}
    if call := result["first_call"]:
        texts |= {f"Call {call['id']}'s prompt": call["prompts"], "Its reply": call["replies"]}
    for title, pair in texts.items():
        if lines := changed_lines(*pair):
            parts += ["", f"{title}:", *(f"  {clipped(line, 120)}" for line in lines[:20])]
    return "\n".join(parts)


def matches(found: list[Record]) -> str:
    rows = [[m["step"], m["in"], m["node"] or "", m["call"] or "", m["excerpt"]] for m in found]
    more = (
        f"\n{len(rows) - MAX_LINES:,} more matches; add --json to get them all."
        if len(rows) > MAX_LINES
        else ""
    )
    return (
        table([["step", "in", "node", "call", ""], *rows[:MAX_LINES]]) + more
        if rows
        else "No match."
    )


def replies(asked: list[Record]) -> str:
    return "\n\n".join(
        f"{n}. {model_caption(each['model'], each['simulated'])}, read as: "
        f"{each['read_as'] or 'unparsed'}\n{each['reply']}"
        for n, each in enumerate(asked, 1)
    )


def usage_rows(roles: list[Record]) -> list[list[str]]:
    def shown(each: Record, name: str, form: str = ",") -> str:
        if name in each["not_recorded"]:
            return "unknown"
        return "no price" if each[name] is None else format(each[name], form)

    def cells(each: Record) -> list[str]:
        counts = (shown(each, n) for n in ("calls", "reused", "prompt_tokens", "reply_tokens"))
        seconds, cost = shown(each, "seconds", ".1f"), shown(each, "cost", ".4f")
        model = model_caption(each["model"], each["model"].startswith("sim:"))
        return [each["role"], model, *counts, seconds, cost]

    head = ["role", "model", "calls", "reused", "prompt tokens", "reply tokens", "seconds", "cost"]
    return [head, *map(cells, roles)]


def span(each: Record) -> str:
    return " to ".join(dict.fromkeys(number(each[end]) for end in ("low", "high")))


def auc_words(calibration: Record) -> str:
    if calibration["auc"] is None:
        return ""
    nodes = count(sum(each["nodes"] for each in calibration["bins"]), "scored node")
    return (
        f"Over {nodes}, an optimal node is ranked above a non-optimal one "
        f"{calibration['auc']:.0%} of the time. Random scores would give 50%."
    )


def statistics(result: Record) -> str:
    parts = [
        table(usage_rows(result["roles"])) if result["roles"] else "The run made no model calls."
    ]
    if bins := result["calibration"]["bins"]:
        rows = [[span(b), b["nodes"], f"{b['solvable']:.0%}", f"{b['optimal']:.0%}"] for b in bins]
        parts.append(table([["score", "nodes", "solvable", "optimal"], *rows]))
    return "\n\n".join(filter(None, [*parts, auc_words(result["calibration"])]))
