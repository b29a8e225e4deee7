"""Success against cost, with the Pareto front; and what more tries buy."""

from html import escape
from typing import Any

from viz.charts.style import GREY, Figure, axis_title, figure

COLOURS = ["#4f7bea", "#e8710a", "#009e73", "#cc79a7", "#c9a100", "#56b4e9", "#d1495b", "#8c6d4f"]
SHARES = {"tickformat": ".0%", "range": [-0.04, 1.06]}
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
    across = _cost_axis(f"mean {cost} per run", [row[cost]["value"] for row in rows])
    return figure(traces, across, axis_title("solved") | SHARES)


def tries_against_tokens(methods: list[dict[str, Any]]) -> Figure:
    """pass@k and majority@k, for each k that the seeds allow."""
    traces: list[Figure] = []
    for number, method in enumerate(each for each in methods if each["curve"]):
        curve, colour = method["curve"], COLOURS[number % len(COLOURS)]
        for name, dash in {"majority": "solid", "pass": "dot"}.items():
            symbol = SYMBOLS[number % len(SYMBOLS)] + ("-open" if name == "pass" else "")
            said = f"{escape(method['label'])}<br>{name}@%{{customdata}}: %{{y:.1%}}"
            trace = {
                "name": escape(method["label"]),
                "showlegend": name == "majority",
                "x": [point["tokens"] for point in curve],
                "y": [point[f"{name}_at_k"] for point in curve],
                "customdata": [point["k"] for point in curve],
                "hovertemplate": f"{said}, %{{x:,.0f}} tokens<extra></extra>",
                "mode": "lines+markers",
                "line": {"color": colour, "dash": dash},
                "marker": {"size": 9, "symbol": symbol},
            }
            traces.append(trace)
    across = _cost_axis("tokens per problem", [x for trace in traces for x in trace["x"]])
    return figure(traces, across, axis_title("majority@k (solid), pass@k (dotted)") | SHARES)


def _cost_axis(title: str, costs: list[float]) -> Figure:
    if not (min(costs) > 0 and max(costs) > 20 * min(costs)):
        return axis_title(title) | {"type": "linear"}
    ticks = [digit * 10**power for power in range(10) for digit in (1, 2, 5)]
    named = {"tickvals": ticks, "ticktext": [f"{tick:,}" for tick in ticks]}
    return axis_title(title) | {"type": "log"} | named
