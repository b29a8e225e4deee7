"""The look that Plotly charts share."""

from typing import Any

Figure = dict[str, Any]
BLUE, ORANGE, GREY = "#4f7bea", "#e8710a", "#8892a6"
CLEAR = "rgba(0,0,0,0)"


def figure(traces: list[Figure], x: Figure, y: Figure) -> Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False}
    fixed = {"fixedrange": True, "zeroline": False, "automargin": True}
    layout: Figure = {"margin": {"l": 0, "r": 8, "t": 26, "b": 0}, "legend": legend}
    # With no background of its own, a chart follows a change of theme.
    layout |= {"paper_bgcolor": CLEAR, "plot_bgcolor": CLEAR}
    layout["modebar"] = {"bgcolor": CLEAR, "color": GREY, "activecolor": BLUE}
    axes = {"xaxis": fixed | x, "yaxis": fixed | y, "showlegend": True}
    return {"data": [{"type": "scatter"} | trace for trace in traces], "layout": layout | axes}


def axis_title(text: str) -> Figure:
    return {"title": {"text": text, "standoff": 6, "font": {"size": 12}}}
