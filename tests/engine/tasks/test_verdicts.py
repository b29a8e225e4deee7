"""Graphs, maps and programs are judged by what their files really say."""

import json

import pytest

import searchlens
from tests.support import task


def graph(rows, answer="x"):
    return task("knowledge-graph", rows, question="What of Tarn?", answer=answer)


@pytest.mark.parametrize(
    ("key", "same", "other"),
    [
        ("-12", "−12.", "12"),
        ("F#", "f#", "F"),
        ("C++", "the C++", "C#"),
        ("AB-", "ab-", "AB+"),
        ("2.5", "2.5", "2/5"),
        ("U.A.E.", "UAE", "U.A."),
        ("$1,000", "1000", "€1000"),
        ("Saint-Malo", "saint malo", "Malo"),
        ("किला", "किला", "काला"),
    ],
)
def test_signs_and_symbols_tell_answers_apart(key, same, other):
    problem = graph(f'Tarn,has,"{other}"\nTarn,has,"{key}"', key)
    assert problem.check([f"Answer: {same}"]).correct
    assert not problem.check([f"Answer: {other}"]).correct
    state = problem.extend(problem.extend((), "start at Tarn").state, "follow has").state
    assert problem.read_moves(f"take {key}", state)[0].action == f"take {key}"
    votes = {problem.answer_of([problem.extend((), f"Answer: {x}")]) for x in (key, other)}
    assert len(votes) == 2


@pytest.mark.parametrize("said", ["Its low point is -12", "It is surely not 12"])
def test_a_sentence_is_not_taken_for_an_entity_that_it_does_not_assert(said):
    assert graph("Tarn,low,12").entity_meant(said) == said


def relations(rows):
    problem = graph(rows)
    start = problem.extend((), "start at Tarn").state
    return [
        (move.action.removeprefix("follow "), end.action.removeprefix("take "))
        for move in problem.moves(start)
        for end in problem.moves(move.state)
    ]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("last", ["Fell", '9"'])
def test_a_stray_quote_swallows_no_triple(separator, last):
    rows = f'Tarn,called,"Deep\nTarn,feeds,Beck\nTarn,near,{last}'.replace(",", separator)
    assert relations(rows) == [("called", '"Deep'), ("feeds", "Beck"), ("near", last)]


def test_a_quoted_document_may_span_lines():
    problem = graph('Tarn,document,"Cold.\nDeep, dark, still."\nTarn,feeds,Beck')
    assert problem.documents == {"Tarn": ["Cold. Deep, dark, still."]}


def test_an_edge_list_is_read_by_its_header():
    assert relations("Source,Target,Type,Label\nTarn,Beck,Directed,feeds") == [("feeds", "Beck")]
    with pytest.raises(searchlens.BadInput, match="header with no relation"):
        graph("Source,Target,Weight\nTarn,Beck,1")


LAKE = "type octile\nheight 3\nwidth 3\nmap\nW.W\nW.W\nWWW"


def test_a_route_on_water_stays_on_water():
    run = searchlens.run(
        "grid", LAKE, method="astar", model="exact", settings={"start": "0,0", "goal": "2,0"}
    )
    assert run.summary()["cost"] == 6
    with pytest.raises(searchlens.BadInput, match="goal is on water"):
        task("grid", LAKE, start="1,0", goal="2,0")


def test_a_scenario_file_is_named_as_one():
    with pytest.raises(searchlens.BadInput, match="scenario file"):
        task("grid", "version 1\n" + "0\tlake.map\t3\t3\t0\t0\t2\t0\t6\n" * 2000)


@pytest.mark.parametrize(("seconds", "status"), [(0.1, "failed"), (60, "solved")])
def test_a_slow_program_is_given_the_time_that_is_set(seconds, status):
    code = "def slow():\n    return sum(n % 2 for n in range(20_000_000))"
    text = json.dumps({"text": "Count.", "code": code, "test_list": ["assert slow() > 0"]})
    options = {"method": "io", "model": "sim:1.0", "settings": {"test_seconds": seconds}}
    run = searchlens.run("code", text, **options).summary()
    assert (run["status"], "raise test_seconds" in run["message"]) == (status, seconds < 1)
