"""The Heuristics page's charts, as Plotly figures. None holds text that a model wrote."""

import math
from collections import Counter

from engine.analysis.autohd.heuristic_quality import TOLERANCE, Quality
from engine.analysis.autohd.lineage import Lineage
from engine.methods.autohd.trials import TEST, VALIDATION
from viz.charts.style import BLUE, GREY, ORANGE, Figure, axis_title, figure


def accuracy_by_generation(lineage: Lineage) -> Figure:
    """Each generation's best, as in the paper's Fig. 4, over all its other heuristics."""
    leaders = lineage.leaders()
    scored = [m for m in lineage.bred() if m.accuracy(VALIDATION) is not None]
    others = {
        "name": "others",
        "mode": "markers",
        "x": [member.heuristic.generation for member in scored],
        "y": [member.accuracy(VALIDATION) for member in scored],
        "marker": {"color": GREY, "size": 5, "opacity": 0.45},
        "hoverinfo": "skip",
        "legendrank": 2000,
    }
    curves = [
        {
            "name": name,
            "mode": "lines+markers",
            "x": list(leaders),
            "y": [member.accuracy(on) for member in leaders.values()],
            "line": {"color": colour, "dash": dash},
            "marker": {"symbol": symbol, "size": 8},
        }
        for on, name, colour, dash, symbol in [
            (VALIDATION, "best, on validation", BLUE, "solid", "circle"),
            (TEST, "on unseen instances", ORANGE, "dash", "diamond-open"),
        ]
        if on == VALIDATION or not any(member.is_logged for member in scored)
    ]
    x = axis_title("generation") | {"dtick": max(1, len(leaders) // 8), "showgrid": False}
    x["range"] = [-0.3, max([1, *leaders]) + 0.3]
    y = axis_title("accuracy") | {"range": [-0.06, 1.08], "tickformat": ".0%", "dtick": 0.25}
    return figure([others, *curves], x, y)


def against_the_truth(quality: Quality) -> Figure:
    """Infinity gets a place of its own, one step beyond the largest number."""
    known = [(p.truth, p.h) for p in quality.points if p.truth is not None]
    truths, hs = (
        [pair[axis] for pair in known if math.isfinite(pair[axis])] or [0.0] for axis in (0, 1)
    )
    top, ceiling, floor = max(truths), max(1.0, *hs), min(0.0, *hs)
    beyond_x, beyond_y = top + max(1, top / 8), ceiling + (ceiling - floor) / 8
    traces: list[Figure] = [
        {"name": "h = true cost", "mode": "lines", "x": [0, top], "y": [0, top]}
        | {"line": {"color": GREY, "dash": "dot"}, "hoverinfo": "skip"}
    ]
    for over, name, colour, symbol in [
        (False, "not too high", BLUE, "circle"),
        (True, "too high", ORANGE, "diamond"),
    ]:
        tally = Counter((x, round(h, 6)) for x, h in known if (h > x + TOLERANCE) == over)
        sizes = [min(5 + 2 * math.sqrt(n), 22) for n in tally.values()]
        traces.append(
            {
                "name": name,
                "mode": "markers",
                "x": [min(x, beyond_x) for x, _ in tally],
                "y": [max(min(h, beyond_y), floor) for _, h in tally],
                "text": [f"true cost {x:g}, h {h:g}: {n}×" for (x, h), n in tally.items()],
                "hoverinfo": "text",
                "marker": {"color": colour, "symbol": symbol, "opacity": 0.6, "size": sizes},
            }
        )
    ticks = list(range(0, math.floor(top) + 1, max(1, math.ceil(top / 8))))
    dead_ends = any(math.isinf(x) for x, _ in known)
    labels = {
        "tickvals": [*ticks, beyond_x],
        "ticktext": [*map(str, ticks), "dead end" if dead_ends else ""],
    }
    infinite = any(h == math.inf for _, h in known)
    y = axis_title("h (the top row is ∞)" if infinite else "h")
    return figure(traces, axis_title("true cost to the goal") | labels, y)
