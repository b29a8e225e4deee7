"""Knowledge graphs: reading triples from CSV or TSV, and writing a small invented one."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import NamedTuple
from unicodedata import normalize

from engine.errors import BadInput
from engine.text import count

MAX_TRIPLES = 200_000
MAX_CELL_LINES = 200
# Names for each column, the surest first: Gephi's "Type" is only Directed or Undirected.
HEADERS = [
    ("subject", "head", "source", "from", "start_id", "node1", "entity1", "s"),
    ("relation", "predicate", "property", "relationship", "rel", "edge", "p", "r", "label", "type"),
    ("object", "tail", "target", "to", "end_id", "node2", "entity2", "o"),
]
DOCUMENT_RELATIONS = ("document", "description", "abstract", "text")
SYLLABLES = ["Al", "Bren", "Cor", "Dun", "Esk", "Fal", "Glen", "Har", "Ivel", "Kel", "Lor", "Mar"]
QUESTIONS = [
    ("Which sea does the river of {} flow into?", ["lies on", "flows into"]),
    ("What is the main crop of the region of {}?", ["is in region", "has main crop"]),
    (
        "Which river does the capital of the region of {} lie on?",
        ["is in region", "has capital", "lies on"],
    ),
]


class Graph(NamedTuple):
    question: str
    answer: str
    triples: list[tuple[str, str, str]]
    documents: dict[str, list[str]]


def read_graph(text: str) -> Graph:
    said, lines = {}, text.splitlines()
    if len(lines) > MAX_TRIPLES:
        raise BadInput(f"The graph is over the limit of {MAX_TRIPLES:,} triples. Use a part of it.")
    for index, line in enumerate(lines):
        # A spreadsheet pads these lines with separators, and may quote them.
        if labelled := re.match(r'(?i)\s*"?(question|answer) ?:(.*)', line):
            said[labelled[1].lower()], lines[index] = labelled[2].strip(' \t,;|"'), ""
        elif re.match(r"#\w[^\t,;|]*([\t,;|]).+\1.", line):
            raise BadInput(
                f"Line {index + 1} begins with #, so it is not clear whether it is a triple or a "
                "comment. Quote the name, or put a space after the #."
            )
        elif re.match(r"#|```|sep=.$", line):
            lines[index] = ""
    graph = Graph(said.get("question", ""), said.get("answer", ""), [], {})
    spellings: dict[str, str] = {}

    def entity(name: str) -> str:
        """Its first spelling, so that "Esk" and "ESK." are one."""
        return spellings.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)

    for head, relation, tail in _triples(_rows(lines)):
        if relation.lower() in DOCUMENT_RELATIONS:
            graph.documents.setdefault(entity(head), []).append(tail)
        else:
            graph.triples.append((entity(head), relation, entity(tail)))
    if not graph.triples:
        raise BadInput("The input holds no triples. Write one per line: subject,relation,object.")
    return graph


def _rows(lines: list[str]) -> list[tuple[int, list[str]]]:
    """Those that are not blank, each with its line number."""
    sample = [line for line in lines if line.strip()][:50]
    separator = max("\t,;|", key=lambda x: [sum(s.count(x) >= n for s in sample) for n in (2, 1)])
    rows, position = [], 0
    while position < len(lines):
        cells, length = _row(lines, position, separator)
        rows.append((position + 1, [" ".join(cell.split()) for cell in cells]))
        position += length
    return [(line, cells) for line, cells in rows if any(cells)]


def _row(lines: list[str], start: int, separator: str) -> tuple[list[str], int]:
    """Its cells, and how many lines they take. A quote that does not enclose a cell is text."""
    if '"' in lines[start]:
        # A space between a closing quote and the separator is no fault.
        following = (
            re.sub(rf'" +(?=[{separator}]|$)', '"', lines[index]) + "\n"
            for index in range(start, min(len(lines), start + MAX_CELL_LINES))
        )
        reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error):
            cells = next(reader)
            taken = lines[start + 1 : start + reader.line_num]
            is_document = any(cell.strip().lower() in DOCUMENT_RELATIONS for cell in cells)
            if is_document or all(line.count(separator) < 2 for line in taken):
                return cells, reader.line_num
    return lines[start].split(separator), 1


def _triples(rows: list[tuple[int, list[str]]]) -> Iterator[list[str]]:
    """A header says which columns count; what stands above it is a title."""
    columns, width, header = [0, 1, 2], 3, None
    for index, (line, cells) in enumerate(rows[:10]):
        names = [re.sub(r"^:|[ _]entity$| ", "", cell.lower()) for cell in cells]
        # Only all three, as s and t are common names of nodes.
        names = ["s", "p", "o"] if names == ["h", "r", "t"] else names
        found = [next((names.index(name) for name in h if name in names), -1) for h in HEADERS]
        if -1 not in found:
            columns, width, header, rows = found, len(cells), cells, rows[index + 1 :]
            break
        if index == 0 and found[0] >= 0 and found[2] >= 0 and len(names[found[0]]) > 1:
            raise BadInput(f"Line {line} is a header with no relation. Name a column 'relation'.")
    for line, cells in rows:
        triple = [cells[column] for column in columns if column < len(cells) and cells[column]]
        if len(triple) < 3 or any(cells[width:]):
            raise BadInput(
                f"Line {line} has {count(sum(map(bool, cells)), 'field')}, not {width}. Write "
                "subject, relation and object, and quote a field that holds the separator. "
                "A title or more columns need the header subject,relation,object."
            )
        if cells != header:
            yield triple


def write_graph(rng: Random) -> str:
    """Invented geography, so that no model can answer from memory."""
    stems = rng.sample(SYLLABLES, 12)
    towns = [stem + rng.choice(["ford", "wick", "by"]) for stem in stems[:6]]
    rivers = [f"River {stem}a" for stem in stems[6:9]]
    regions = [f"{stem}shire" for stem in stems[9:]]
    seas = rng.sample(["Amber Sea", "Grey Sea", "Sea of Reeds"], 3)
    crops = rng.sample(["barley", "flax", "hops", "plums"], 3)
    facts = {}
    for i, town in enumerate(towns):
        facts[town, "lies on"], facts[town, "is in region"] = rivers[i % 3], regions[i // 2]
        facts[town, "was founded in"] = str(1100 + 37 * i + rng.randrange(30))
    for i, (river, region) in enumerate(zip(rivers, regions, strict=True)):
        facts[river, "flows into"], facts[region, "has main crop"] = seas[i], crops[i]
        facts[region, "has capital"] = towns[2 * i]
        facts[river, "document"] = f"The {river} is a slow river that ends in the {seas[i]}."
        facts[region, "document"] = f"{region} is a hilly region governed from {towns[2 * i]}."
    question, relations = rng.choice(QUESTIONS)
    answer = topic = rng.choice(towns[1::2])
    for relation in relations:
        answer = facts[answer, relation]
    rows = [f"{head},{relation},{tail}" for (head, relation), tail in facts.items()]
    return "\n".join([f"question: {question.format(topic)}", f"answer: {answer}", *rows])
