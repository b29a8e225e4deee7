"""What a diagnosis says, with the evidence that it rests on."""

from html import escape

from engine.analysis.checks.flag import Flag
from engine.analysis.ground_truth import UsersWord
from pages.components.markup import chip
from searchlens.debugging.report import EVIDENCE, JUDGE, MARKED, ROLLOUTS, Report

# Of a step's text, on each side of the words at fault.
CONTEXT = 110


def claim_html(report: Report, with_remarks: bool = True) -> str:
    found, evidence, head = report.finding, report.evidence, ""
    if evidence:
        head = f"<b>{escape(report.title)}</b>"
        head += chip(found.cause, "warn") if found.cause else ""
        basis = "an opinion, not a proof" if evidence == JUDGE else f"by {EVIDENCE[evidence]}"
        head += chip(basis, "opinion" if evidence == JUDGE else "basis")
    elif isinstance(report.truth, UsersWord) and report.truth.is_told:
        head = chip(f"by {EVIDENCE[MARKED]}", "basis")
    if evidence == ROLLOUTS and report.rollouts and report.rollouts.survey.simulated:
        head += chip("SIMULATED", "warn")
    flags = [flag for flag in report.flags if flag.node == found.node] or report.flags
    parts = [f'<p class="claim" role="status">{head}{escape(found.explanation)}</p>']
    parts += [_marked(flag) for flag in flags[:1] if not report.truth.has_rules]
    parts += [f'<p class="hint">{escape(said)}</p>' for said in report.remarks if with_remarks]
    return "".join(parts)


def _marked(flag: Flag) -> str:
    before, after = flag.text[: flag.start], flag.text[flag.end :]
    before = f"…{before[-CONTEXT:]}" if len(before) > CONTEXT else before
    after = f"{after[:CONTEXT]}…" if len(after) > CONTEXT else after
    words = f"{escape(before)}<mark>{escape(flag.words[: 4 * CONTEXT])}</mark>{escape(after)}"
    return f'<blockquote class="flagged">{words}</blockquote>'
