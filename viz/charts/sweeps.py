"""Success against cost, with the Pareto front."""

from html import escape
from typing import Any

from viz.charts.style import GREY, Figure, axis_title, figure

COLOURS = ["#4f7bea", "#e8710a", "#009e73", "#cc79a7", "#c9a100", "#56b4e9", "#d1495b", "#8c6d4f"]
SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross"]


def success_against(cost: str, rows: list[dict[str, Any]], labels: list[str]) -> Figure:
    """A point's `customdata` is its place in `rows`."""
    front = sorted((r[cost]["value"], r["solved"]["value"]) for r in rows if cost in r["pareto"])
    line = {"shape": "hv", "color": GREY, "dash": "dot"}
    x, y = zip(*front, strict=True)
    traces: list[Figure] = [
        {"name": "Pareto front", "x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip"}
    ]
    for number, method in enumerate(dict.fromkeys(r["method"] for r in rows if r["solved"])):
        places = [
            place for place, row in enumerate(rows) if row["method"] == method and row["solved"]
        ]
        shares, colour = [rows[place]["solved"] for place in places], COLOURS[number % len(COLOURS)]
        whiskers = {
            "array": [share["high"] - share["value"] for share in shares],
            "arrayminus": [share["value"] - share["low"] for share in shares],
        }
        trace = {
            "name": escape(method),
            "x": [rows[place][cost]["value"] for place in places],
            "y": [share["value"] for share in shares],
            "customdata": places,
            "text": [escape(labels[place]) for place in places],
            "hovertemplate": f"%{{text}}<br>%{{y:.0%}} solved, %{{x:,.0f}} {cost}<extra></extra>",
            "mode": "markers",
            "marker": {"size": 13, "color": colour, "symbol": SYMBOLS[number % len(SYMBOLS)]},
            "unselected": {"marker": {"opacity": 0.6}},
            "error_y": whiskers | {"color": colour, "thickness": 1, "width": 0},
        }
        traces.append(trace)
    costs = [row[cost]["value"] for row in rows]
    scale = "log" if min(costs) > 0 and max(costs) > 20 * min(costs) else "linear"
    across = axis_title(f"mean {cost} for a run") | {"type": scale}
    if scale == "log":
        ticks = [digit * 10**power for power in range(10) for digit in (1, 2, 5)]
        across |= {"tickvals": ticks, "ticktext": [f"{tick:,}" for tick in ticks]}
    return figure(
        traces, across, axis_title("solved") | {"tickformat": ".0%", "range": [-0.04, 1.06]}
    )
