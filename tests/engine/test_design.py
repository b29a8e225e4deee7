"""What keeps the core small, and its parts from talking through English."""

import json
import re
from random import Random
from string import Formatter
from types import SimpleNamespace

import pytest

from engine.analysis.deviations import deviations_of
from engine.analysis.story import Story
from engine.methods import all_methods
from engine.record.spec import Limits
from engine.runner.execution import InMemory
from engine.runner.specs import display_of
from engine.sentences.template import TEMPLATES
from searchlens.debugging.diagnosing import diagnose
from searchlens.running.create import make_spec
from searchlens.running.evidence import ground_truth
from tests.support import DATA, ROOT, hurried

PAPERS = (
    r"auto.?hd|search.?bench|align.?while|\baws\b|\brap\b|\blats\b|\btot\b|tree.of.thought|"
    r"think.on.graph|\btog\b|rstar|q.star|tool.?chain|gdp|\bdml\b|pg.td|ts.llm|\breact\b|mcts|"
    r"belief|reflection|waypoint|evolution|llm.a"
)
SENTENCES = DATA / "sentence_facts.json"


def test_the_core_names_no_paper():
    files = list((ROOT / "engine" / "core").glob("*.py"))
    found = {path.name: re.findall(PAPERS, path.read_text("utf-8").lower()) for path in files}
    assert len(files) > 5 and not any(found.values()), found


def facts_of(template):
    fields = [(name, spec) for _, name, spec, _ in Formatter().parse(template) if name]
    return {name for name, _ in fields}.union(*(facts_of(spec) for _, spec in fields))


def test_a_sentence_needs_no_fact_that_stored_runs_lack():
    """List a new sentence in the file, with its facts. Never change or remove an entry."""
    stored = json.loads(SENTENCES.read_text("utf-8"))
    assert stored.keys() == TEMPLATES.keys()
    assert [kind for kind in stored if facts_of(TEMPLATES[kind]) - {*stored[kind]}] == []


def scrambled(text):
    letters = Random(text).choices("bcdfgkqxz ", k=12)
    return "".join(letters) + "z"


def scramble(steps, display):
    """Everything in a record that is there for people to read."""
    for step in steps:
        why = step.why.in_words()
        why.sentence = scrambled(why.sentence)
        why.columns = [*map(scrambled, why.columns)]
        why.readings = [*map(scrambled, why.readings)]
        for row in why.rows:
            row.label = scrambled(row.label)
            row.cells = [scrambled(x) if isinstance(x, str) else x for x in row.cells]
    for name in ("method_title", "task_title", "round_name", "value_name"):
        setattr(display, name, getattr(display, name) and scrambled(getattr(display, name)))
    display.pseudocode = [*map(scrambled, display.pseudocode)]


def findings(spec, in_gibberish):
    run = InMemory(spec, Limits(max_steps=150))
    steps, display = list(run), display_of(spec)
    if in_gibberish:
        scramble(steps, display)
    truth = ground_truth(spec, Story(display, steps, run.calls), simulated=True)
    status, message = run.outcome.status, run.outcome.message
    message = scrambled(message) if in_gibberish else message
    stored = SimpleNamespace(spec=spec, display=display, status=status, message=message)
    found = diagnose(stored, truth)
    return (
        [step.change for step in steps],
        (found.cause, found.lost_at, found.fault_at, found.node, [c.id for c in found.calls]),
        [(each.kind, each.step, each.node) for each in deviations_of(truth)],
    )


@pytest.mark.usefixtures("in_bulk")
@pytest.mark.parametrize("method", all_methods().values(), ids=lambda m: m.name)
def test_scrambling_every_sentence_changes_no_diagnosis_and_no_deviation(method, monkeypatch):
    seeds = [1] if method.writes == "programs" else [1, 2, 3]
    specs = [
        make_spec(method.home, None, method.name, "sim:0.55", seed, hurried(method.name))
        for seed in seeds
    ]
    before = [findings(spec, in_gibberish=False) for spec in specs]
    for kind, template in list(TEMPLATES.items()):
        monkeypatch.setitem(TEMPLATES, kind, scrambled(template))
    after = [findings(spec, in_gibberish=True) for spec in specs]
    assert after == before
