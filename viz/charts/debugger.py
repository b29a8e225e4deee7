"""The debugger's charts: scores against the truth, and the causes of many failures."""

from collections import Counter
from html import escape
from typing import Any

from viz.charts.style import BLUE, GREY, Figure, axis_title, figure

# The colour of each cause, and of the text on it. Those of a model are warm.
CAUSE_COLOURS = {
    "policy": ("#bd4f00", "#fff"),
    "transition": ("#e69f00", "#1a1d24"),
    "evaluator": ("#f0e442", "#1a1d24"),
    "answer": ("#cc79a7", "#1a1d24"),
    "tie": ("#56b4e9", "#1a1d24"),
    "search": ("#0072b2", "#fff"),
    "budget": ("#007d5b", "#fff"),
    "parser": ("#6a3d9a", "#fff"),
    "server": ("#b8a1dd", "#1a1d24"),
    "unsolvable": ("#4a5160", "#fff"),
    "unknown": ("#b9bfcb", "#1a1d24"),
}


def calibration_chart(calibration: dict[str, Any], labels: list[str]) -> Figure:
    """A good evaluator's curves rise from left to right."""
    way = -1 if calibration["lower_is_better"] else 1
    bins, labels = calibration["bins"][::way], labels[::way]
    most = max(each["nodes"] for each in bins)
    traces = [
        {
            "name": f"share {kind}",
            "mode": "lines+markers",
            "x": list(range(len(bins))),
            "y": [each[kind] for each in bins],
            "line": {"color": colour, "dash": dash},
            "marker": {"size": [6 + 16 * (each["nodes"] / most) ** 0.5 for each in bins]},
            "hovertemplate": "%{y:.0%}<extra></extra>",
        }
        for kind, colour, dash in (("solvable", GREY, "dot"), ("optimal", BLUE, "solid"))
    ]
    ticks = [f"{label}<br>n = {each['nodes']:,}" for label, each in zip(labels, bins, strict=True)]
    x = axis_title("score, from worst to best") | {"tickvals": traces[0]["x"], "ticktext": ticks}
    return figure(traces, x, {"tickformat": ".0%", "range": [-0.1, 1.1]})


def causes_chart(bars: dict[str, dict[str, int]]) -> str:
    """Stacked bars in HTML, whose parts can be picked."""

    def part(cause: str, text: str, grow: int = 0) -> str:
        fill, ink = CAUSE_COLOURS[cause]
        style = f"background:{fill};color:{ink};flex-grow:{grow}"
        return f'<button data-pick="{cause}" title="{cause}" style="{style}">{text}</button>'

    totals = sum(map(Counter, bars.values()), Counter[str]())
    longest = max(sum(counts.values()) for counts in bars.values())
    legend = "".join(part(c, f"{c} {totals[c]:,}") for c in CAUSE_COLOURS if totals[c])
    rows = "".join(
        f'<span title="{escape(name)}">{escape(name)}</span>'
        f'<div style="width:{sum(counts.values()) / longest:.1%}">'
        f"{''.join(part(c, str(counts[c]), counts[c]) for c in CAUSE_COLOURS if counts[c])}</div>"
        for name, counts in sorted(bars.items(), key=lambda bar: -sum(bar[1].values()))
    )
    return (
        f'<div class="cause-legend" role="group" aria-label="Causes">{legend}</div>'
        f'<div class="cause-bars">{rows}</div>'
    )
