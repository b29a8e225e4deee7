"""Scoring heuristics, by searching with each on the validation or the test instances."""

from collections.abc import Iterator, Sequence

from engine.core.model import SANDBOX
from engine.core.node import Node
from engine.core.search import Search, Steps
from engine.methods.autohd.breeding import Individuals, heuristic_of
from engine.methods.autohd.relay import Relay, Relayed
from engine.methods.autohd.selection import ranked, scored
from engine.methods.autohd.source import IN_THE_PAPER, example_for, short_name
from engine.methods.autohd.trials import (
    SCORING,
    TEST,
    VALIDATION,
    Report,
    needs_real_model,
    read_report,
    report_of,
    request_to_score,
    searches_for,
    trial_of,
)
from engine.record.autohd import Fault, Heuristic, Score, Trial
from engine.record.spec import Spec
from engine.record.steps import Cell, Row
from engine.sentences.autohd import Evolution
from engine.text import clipped


def validate(search: Search, brood: Sequence[Node]) -> Steps[None]:
    """A heuristic's value is the share of the validation instances that it solves."""
    if not (nodes := [node for node in brood if node.status == "open"]):
        return
    heuristics, draft = [heuristic_of(search, node) for node in nodes], search.draft
    reports = dict(zip(nodes, _reports(search, heuristics, VALIDATION), strict=True))
    for node, report in reports.items():
        each = search.own(Individuals)[node]
        each.accuracy, each.effort = report.accuracy or 0.0, report.expanded
        search.update(node, value=report.accuracy)
        if report.fault:
            draft.why.faults[each.heuristic.id] = report.fault
            search.update(node, status="dead")
    order, instances = ranked(search, nodes), len(search.spec.instances[VALIDATION])
    name, best = search.name(order[0]), reports[order[0]].accuracy or 0
    says = [Evolution.VALIDATED(instances=instances, count=len(nodes), node=name, accuracy=best)]
    if broken := sum(bool(report.fault) for report in reports.values()):
        says.append(Evolution.BROKEN(count=broken, one=broken == 1))
    rows = [search.row(node, *_cells(reports[node])) for node in order]
    draft.change.scores = _scores(heuristics, list(reports.values()), VALIDATION)
    yield search.step("evaluate", order[:1], says, ["accuracy", "expanded"], rows)


def test_on_unseen(search: Search, best: Node) -> Steps[None]:
    """Only now that the choice is made: the best of each generation, and the paper's example."""
    worst_first, draft = ranked(search, scored(search))[::-1], search.draft
    leaders = {heuristic_of(search, node).generation: node for node in worst_first}
    chosen = sorted({*leaders.values(), best}, key=lambda node: node.id)
    heuristics, scores = [heuristic_of(search, node) for node in chosen], []
    if search.task.name in IN_THE_PAPER:
        heuristics.append(example := example_for(search.task.name))
        draft.change.heuristics.append(example)
        scores = _scores([example], _reports(search, [example], VALIDATION), VALIDATION)
    instances = len(search.spec.instances[TEST])
    reports = _reports(search, heuristics, TEST) if instances else []
    rows = []
    for heuristic, report in zip(heuristics, reports, strict=False):
        cells = [heuristic.generation, *_cells(report)]
        rows.append(Row(heuristic.node, short_name(heuristic.id), cells, heuristic.node == best.id))
        if report.fault:
            on_test = Fault(f"On a test instance: {report.fault.error}", report.fault.line)
            draft.why.faults[heuristic.id] = on_test
        if heuristic.node == best.id:
            search.own(Individuals)[best].on_unseen = (
                Evolution.UNSEEN_FAULT(instances=instances, fault=str(report.fault))
                if report.fault
                else Evolution.UNSEEN(instances=instances, accuracy=report.accuracy)
            )
    draft.change.scores = scores + _scores(heuristics, reports, TEST)
    columns = ["generation", "accuracy", "expanded"]
    yield search.step("test", [best], Evolution.TESTED(instances=instances), columns, rows)


def _scores(heuristics: Sequence[Heuristic], reports: Sequence[Report], on: str) -> list[Score]:
    pairs = zip(heuristics, reports, strict=False)
    return [Score(heuristic.id, on, report.trials) for heuristic, report in pairs]


def _cells(report: Report) -> list[Cell]:
    if report.fault:
        return [clipped(str(report.fault), 70), None]
    return [f"{report.accuracy:.0%}", report.expanded]


def _reports(search: Search, heuristics: Sequence[Heuristic], on: str) -> list[Report]:
    plans = [(each, searches_for(search.spec, search.caller.step, each, on)) for each in heuristics]
    if needs_real_model(plans[0][1][0]):
        return [report_of(_relayed(search, *plan)) for plan in plans]
    calls = search.caller.ask(SANDBOX, SCORING, [request_to_score(*plan, on) for plan in plans])
    reports = [read_report(call.reply.text, len(search.spec.instances[on])) for call in calls]
    for call, report in zip(calls, reports, strict=True):
        search.draft.note_call(call.id, str(report.fault or f"{report.accuracy:.0%} solved"))
    return reports


def _relayed(search: Search, heuristic: Heuristic, searches: list[Spec]) -> Iterator[Trial | Fault]:
    """Here the model is what takes time, and its calls must come in a fixed order."""
    for spec in searches:
        relay = Relay(search.caller, heuristic.node, search.own(Relayed))
        result = trial_of(search.draft.unrecorded(spec, relay))
        for call in relay.relayed:
            search.draft.note_call(call, "")
        yield result
