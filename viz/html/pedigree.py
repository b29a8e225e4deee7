"""The family tree of an evolution's heuristics, as HTML: a column for each generation."""

from collections import defaultdict
from html import escape

from engine.analysis.autohd.lineage import Lineage, Member
from engine.methods.autohd.source import short_name
from engine.methods.autohd.trials import VALIDATION

ROW, HEAD, NARROWEST_COLUMN = 20, 22, 84
# Half the width of a heuristic's button, as a share of its column's.
REACH = 0.36


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def pedigree(lineage: Lineage, selected: str) -> str:
    """Each heuristic is a button with its id in `data-pick`, the best of a generation on top."""
    columns: dict[int, list[Member]] = defaultdict(list)
    for member in lineage.ranked():
        columns[member.heuristic.generation or 0].append(member)
    order = sorted(columns)
    tallest = max(map(len, columns.values()))
    places = {
        member.heuristic.id: (x + 0.5, HEAD + ROW * (y + 0.5 + (tallest - len(columns[g])) / 2))
        for x, g in enumerate(order)
        for y, member in enumerate(columns[g])
    }
    line, height = _ancestry(lineage, selected), HEAD + ROW * tallest
    paths = {False: "", True: ""}
    for id, (x, y) in places.items():
        for parent in set(lineage.members[id].heuristic.parents) & places.keys():
            start, top = places[parent]
            bend = f"C{start + 0.5} {top} {x - 0.5} {y} {x - REACH} {y}"
            paths[id in line] += f"M{start + REACH} {top}{bend}"
    heads = "".join(
        f'<b style="left:{(x + 0.5) / len(order):.2%}">generation {g}</b>'
        for x, g in enumerate(order)
    )
    buttons = "".join(
        _button(
            lineage.members[id], id == selected, f"left:{x / len(order):.2%};top:{y / height:.2%}"
        )
        for id, (x, y) in places.items()
    )
    size = f"--rows:{height}px;min-width:{NARROWEST_COLUMN * len(order)}px"
    return (
        f'<div class="pedigree-frame"><div class="pedigree" role="group" aria-label="Family tree" '
        f'style="{size};--button:{2 * REACH / len(order):.2%}">'
        f'<svg viewBox="0 0 {len(order)} {height}" preserveAspectRatio="none">'
        f'<path d="{paths[False]}"/><path class="lit" d="{paths[True]}"/></svg>'
        f"{heads}{buttons}</div></div>"
    )


def _ancestry(lineage: Lineage, id: str) -> set[str]:
    line = [id]
    for each in line:
        parents = lineage.members[each].heuristic.parents if each in lineage.members else []
        line += [parent for parent in parents if parent not in line]
    return set(line)


def _button(member: Member, selected: bool, place: str) -> str:
    heuristic, accuracy = member.heuristic, member.accuracy(VALIDATION)
    broken = member.status == "dead"
    score = "✗" if broken else "…" if accuracy is None else percent(accuracy)
    about = str(member.fault) if broken else heuristic.description
    name = short_name(heuristic.id)
    return (
        f'<button data-pick="{escape(heuristic.id)}" class="is-{escape(member.status)}" '
        f'aria-pressed="{str(selected).lower()}" title="{escape(about)}" '
        f'style="{place};--score:{accuracy or 0:.0%}">{escape(name)} <em>{score}</em></button>'
    )
