"""The chance of success along a run, the evaluator against it, and where many runs were lost."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from typing import Any

from viz.charts.style import BLUE, GREY, ORANGE, Figure, axis_title, figure

Row = dict[str, Any]
SHARES = {"tickformat": ".0%", "range": [-0.07, 1.07]}


def _measured(rows: Sequence[Row], colour: str) -> Figure:
    whiskers = {
        "array": [row["high"] - row["rate"] for row in rows],
        "arrayminus": [row["rate"] - row["low"] for row in rows],
    }
    return {
        "y": [row["rate"] for row in rows],
        "text": [f"{row['successes']} of {row['rollouts']}" for row in rows],
        "hovertemplate": "%{text} succeed<extra></extra>",
        "marker": {"size": 10, "color": colour},
        "error_y": whiskers | {"color": colour, "thickness": 1.2, "width": 3},
    }


def success_chart(
    rows: Sequence[Row], last: int, noun: str, drop: tuple[int, int] | None
) -> Figure:
    """`drop` is the points just before and just after the step that is blamed."""
    rows = [row for row in rows if row["rollouts"]]
    sampled: Figure = {"name": "rollouts that succeed, with 95% intervals", "mode": "lines+markers"}
    sampled |= {"x": [row["step"] for row in rows], "line": {"color": BLUE, "dash": "dot"}}
    end: Figure = {
        "name": "the run’s own end",
        "mode": "markers",
        "x": [last],
        "y": [0],
        "hoverinfo": "skip",
    }
    end["marker"] = {"size": 10, "color": GREY, "symbol": "x"}
    x = axis_title(f"finished again after {noun}") | {"range": [-0.04 * last, 1.04 * last]}
    x |= {"dtick": -(-last // 15), "tick0": 0}
    chart = figure([sampled | _measured(rows, BLUE), end], x, SHARES)
    if drop:
        band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "x0": drop[0], "x1": drop[1]}
        look = {"fillcolor": ORANGE, "opacity": 0.16, "line": {"width": 0}, "layer": "below"}
        chart["layout"]["shapes"] = [band | look]
    return chart


def evaluator_chart(rows: Sequence[Row], lower_is_better: bool) -> Figure:
    """A good evaluator's points rise from left to right. Rows have a `label`, and may be `kept`."""
    traces = []
    for name, is_kept, colour in (("thrown away", False, GREY), ("kept", True, ORANGE)):
        own = [row for row in rows if row["kept"] == is_kept]
        trace: Figure = _measured(own, colour) | {"name": name, "mode": "markers"}
        trace["x"] = [row["value"] for row in own]
        trace["text"] = [
            f"{escape(r['label'])}: {n}" for r, n in zip(own, trace["text"], strict=True)
        ]
        trace["error_y"] |= {"thickness": 0.6, "width": 0}
        trace["marker"] |= {"symbol": "diamond" if is_kept else "circle", "opacity": 0.85}
        traces.append(trace)
    x = axis_title("the evaluator’s score") | ({"autorange": "reversed"} if lower_is_better else {})
    return figure(traces, x, SHARES | axis_title("measured success"))


def depths_chart(depths: dict[str, list[int]]) -> Figure:
    """For each kind of evidence, the depths at which it found runs lost. Opinions are hatched."""
    traces: list[Figure] = []
    for (name, own), colour in zip(depths.items(), (BLUE, "#009e73", ORANGE, GREY), strict=False):
        if counts := Counter(own):
            look = {"color": colour, "pattern": {"shape": "/" if colour == GREY else ""}}
            bars = {"x": list(counts), "y": list(counts.values()), "marker": look, "width": 0.7}
            traces.append(
                {"type": "bar", "name": name, "hovertemplate": "%{y}<extra></extra>", **bars}
            )
    every = Counter(depth for own in depths.values() for depth in own)
    x = axis_title("the move or reasoning step at fault") | {"dtick": max(every) // 15 + 1}
    x["range"] = [min(*every, 1) - 0.6, max(*every, 4) + 0.6]
    chart = figure(traces, x, axis_title("runs") | {"dtick": max(every.values()) // 5 + 1})
    chart["layout"]["barmode"] = "stack"
    return chart
