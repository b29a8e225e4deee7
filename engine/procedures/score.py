"""Scoring heuristics, by searching with each on the validation or the test instances."""

from collections.abc import Iterator, Sequence

from engine.heuristics.relay import Relay
from engine.heuristics.source import IN_THE_PAPER, example_for, short_name
from engine.heuristics.trials import (
    TEST,
    VALIDATION,
    Report,
    needs_real_model,
    read_report,
    report_of,
    request_to_score,
    searches_for,
)
from engine.models.base import SANDBOX, SCORING
from engine.node import Node
from engine.procedures.breed import heuristic_of
from engine.procedures.survive import ranked, scored
from engine.record import Fault, Heuristic, Row, Score, Trial
from engine.search import Search, Steps
from engine.spec import Spec
from engine.text import clipped, count


def validate(search: Search, brood: Sequence[Node]) -> Steps[None]:
    """A heuristic's value is the share of the validation instances that it solves."""
    if not (nodes := [node for node in brood if node.status == "open"]):
        return
    heuristics = [heuristic_of(node) for node in nodes]
    reports = dict(zip(nodes, _reports(search, heuristics, VALIDATION), strict=True))
    for node, report in reports.items():
        node.accuracy, node.effort = report.accuracy or 0.0, report.expanded
        search.update(node, value=report.accuracy)
        if report.fault:
            search.note_fault(heuristic_of(node), report.fault)
            search.update(node, status="dead")
    order = ranked(search, nodes)
    instances = count(len(search.spec.instances[VALIDATION]), "validation instance")
    sentence = f"Searched {instances} with each of {count(len(nodes), 'heuristic')}."
    if best := reports[order[0]].accuracy:
        sentence += f" The best, {search.name(order[0])}, solves {best:.0%}."
    if broken := sum(bool(report.fault) for report in reports.values()):
        sentence += f" {broken} failed, and {'has' if broken == 1 else 'have'} no score."
    rows = [search.row(node, *_cells(reports[node])) for node in order]
    step = search.step("evaluate", order[:1], sentence, ["accuracy", "expanded"], rows)
    step.change.scores = _scores(heuristics, list(reports.values()), VALIDATION)
    yield step


def test_on_unseen(search: Search, best: Node) -> Steps[None]:
    """Only now that the choice is made: the best of each generation, and the paper's example."""
    leaders = {heuristic_of(node).generation: node for node in ranked(search, scored(search))[::-1]}
    chosen = sorted({*leaders.values(), best}, key=lambda node: node.id)
    heuristics, scores = [heuristic_of(node) for node in chosen], []
    if search.task.name in IN_THE_PAPER:
        heuristics.append(example := example_for(search.task.name))
        search.note_heuristic(example)
        scores = _scores([example], _reports(search, [example], VALIDATION), VALIDATION)
    instances = search.spec.instances[TEST]
    reports = _reports(search, heuristics, TEST) if instances else []
    rows = []
    for heuristic, report in zip(heuristics, reports, strict=False):
        cells = [heuristic.generation, *_cells(report)]
        rows.append(Row(heuristic.node, short_name(heuristic.id), cells, heuristic.node == best.id))
        if report.fault:
            on_test = Fault(f"On a test instance: {report.fault.error}", report.fault.line)
            search.note_fault(heuristic, on_test)
        if heuristic.node == best.id:
            search.ending = (
                f"fails on one of {count(len(instances), 'unseen instance')}: {report.fault}"
                if report.fault
                else f"{report.accuracy:.0%} of {count(len(instances), 'unseen instance')}"
            )
    sentence = f"Tested the best of each generation on {count(len(instances), 'unseen instance')}."
    step = search.step("test", [best], sentence, ["generation", "accuracy", "expanded"], rows)
    step.change.scores = scores + _scores(heuristics, reports, TEST)
    yield step


def _scores(heuristics: Sequence[Heuristic], reports: Sequence[Report], on: str) -> list[Score]:
    pairs = zip(heuristics, reports, strict=False)
    return [Score(heuristic.id, on, report.trials) for heuristic, report in pairs]


def _cells(report: Report) -> list[int | float | str | None]:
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
        search.note_call(call.id, str(report.fault or f"{report.accuracy:.0%} solved"), None)
    return reports


def _relayed(search: Search, heuristic: Heuristic, searches: list[Spec]) -> Iterator[Trial | Fault]:
    """Here the model is what takes time, and its calls must come in a fixed order."""
    for spec in searches:
        relay = Relay(spec, search.caller, heuristic.node, search.relayed)
        result = search.try_out(spec, relay)
        for call in relay.relayed:
            search.note_call(call, "", None)
        yield result
