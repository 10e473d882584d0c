"""Plotly figures, as the plain dictionaries that plotly.js and `go.Figure` both take.

A view makes one for every stop of every slider, and `go.Figure` would cost 2 ms each.
"""

import base64
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cka_explorer.figures import palette

Json = dict[str, Any]
Span = tuple[float, float]

_GRID = "rgba(128,128,128,0.14)"
_AXIS = {
    "gridcolor": _GRID,
    "zerolinecolor": "rgba(128,128,128,0.4)",
    "automargin": True,
    # A chart that zooms would take the finger that meant to scroll the page.
    "fixedrange": True,
    "ticklabelstandoff": 4,
    "title": {"standoff": 12},
}
# Nothing in it depends on the theme. The browser adds the page's text and background colours.
TEMPLATE: Json = {
    "layout": {
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "plot_bgcolor": "rgba(0,0,0,0)",
        "dragmode": False,
        "hovermode": "closest",
        "legend": {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 1, "yanchor": "bottom"},
        "annotationdefaults": {"showarrow": False},
    }
}
# Colour and dash of the first, second and third curve of a sweep.
_LOOKS = ((palette.SCORE, "solid"), (palette.OTHER, "dash"), (palette.NEUTRAL, "dot"))
_MOST_NUMBERED = 8
_HOVER = "%{x:.4~g}, %{y:.4~g}<extra>%{fullData.name}</extra>"


def listed(values: ArrayLike | Sequence[float | None], decimals: int = 4) -> list[Any]:
    """Rounded for drawing, with None, a gap, where a value is missing."""
    array = np.asarray(values, dtype=float).round(decimals) + 0.0
    gaps = np.isnan(array)
    found: list[Any] = (np.where(gaps, np.array(None), array) if gaps.any() else array).tolist()
    return found


def plain(text: str) -> str:
    """A reader's text as Plotly's markup: no tag, no formula, and not the theme's placeholder."""
    return escape(text, quote=False).replace("$", "&#36;").replace("tColor", "t&#67;olor")


def of_side(side: str, text: str = "") -> str:
    """A title in the colour of "X" or of "Y"."""
    return f'<span style="color:var(--{side.lower()}-text)">{text or side}</span>'


def _trace(x: Any, y: Any, name: str, **more: Any) -> Json:
    trace = {"type": "scatter", "x": listed(x, 6), "y": listed(y, 6), "name": name}
    return trace | {"showlegend": bool(name), "hovertemplate": _HOVER} | more


def line(x: Any, y: Any, *, name: str = "", colour: str = palette.SCORE, **look: Any) -> Json:
    """`look` may set Plotly's `dash` and `width`."""
    look = {"color": colour, "dash": "solid", "width": 2.5} | look
    return _trace(x, y, name, mode="lines", line=look)


def dots(x: Any, y: Any, name: str = "", colour: str = palette.SCORE, **look: Any) -> Json:
    """`look` may set Plotly's `symbol` and `size`."""
    look = {"color": colour, "symbol": "circle", "size": 6} | look
    return _trace(x, y, name, mode="markers", marker=look)


def label(x: float, y: float, text: str, position: str) -> Json:
    """Words beside a place in a plot. `position` is Plotly's, such as "top right"."""
    trace = {"type": "scatter", "x": [x], "y": [y], "mode": "text", "text": [text]}
    return trace | {"textposition": position, "showlegend": False, "hoverinfo": "skip"}


def side_dots(side: str, points: Any, name: str = "", hollow: bool = False, size: int = 6) -> Json:
    """Points in the colour and the shape of "X" or of "Y"."""
    shape = "circle" if side == "X" else "diamond"
    symbol = f"{shape}-open" if hollow else shape
    return dots(points[:, 0], points[:, 1], name, palette.SIDES[side], symbol=symbol, size=size)


def bars(x: Any, y: Any, name: str = "", colour: str = palette.NEUTRAL, **more: Any) -> Json:
    """`x` holds numbers or names. `more` is passed to Plotly's bar trace."""
    trace = {"type": "bar", "x": list(x), "y": listed(y, 8), "marker": {"color": colour}}
    hover = "%{x}: %{y:.4~g}<extra>%{fullData.name}</extra>"
    return trace | {"name": name, "showlegend": bool(name), "hovertemplate": hover} | more


def colour_scale(colours: Sequence[str]) -> list[tuple[float, str]]:
    """Plotly's form of evenly spaced colours."""
    last = len(colours) - 1
    return [(index / last, colour) for index, colour in enumerate(colours)]


def _binary(array: NDArray[np.float64]) -> Json:
    """Plotly's binary form, a third of the size of the same numbers in JSON."""
    largest = float(np.nan_to_num(abs(array)).max()) or 1.0
    # Four digits of the largest entry are all that a hover shows, and they compress.
    rounded = array.round(3 - math.floor(math.log10(largest))) + 0.0
    data = base64.b64encode(rounded.astype("<f4").tobytes()).decode()
    rows, columns = array.shape
    return {"dtype": "f4", "bdata": data, "shape": f"{rows},{columns}"}


def heatmap(scores: ArrayLike, span: Span, **more: Any) -> Json:
    """A heatmap of scores, whose colours run across `span`. `more` is passed to Plotly.

    NaN is left blank. A small heatmap has its numbers written in, each in black or white as Plotly
    finds best, so give the text no colour. A Gram matrix belongs to figures/grams.py.
    """
    array = np.asarray(scores, dtype=float)
    trace: Json = {
        "type": "heatmap",
        "colorscale": colour_scale(palette.SCORES),
        "zmin": span[0],
        "zmax": span[1],
        "showscale": False,
        "hoverongaps": False,
        "x0": 1,
        "y0": 1,
        "hovertemplate": "Row %{y}, column %{x}: %{z:.4~g}<extra></extra>",
    }
    if "colorscale" not in more:
        # By this mark, web/figure.js gives it the dark theme's scale.
        trace["meta"] = "scores"
    if max(array.shape) <= _MOST_NUMBERED:
        trace |= {"z": listed(array, 12), "texttemplate": "%{z:.2~f}", "xgap": 1, "ygap": 1}
    else:
        trace["z"] = _binary(array)
    return trace | more


def axis(title: str = "", span: Span | None = None, **more: Any) -> Json:
    return ({"title": {"text": title}} if title else {}) | ({"range": span} if span else {}) | more


@dataclass(frozen=True)
class Panel:
    """Titles and names are Plotly's markup, so a reader's text must be escaped first."""

    title: str
    traces: Sequence[Json]
    x_axis: Json = field(default_factory=dict)
    y_axis: Json = field(default_factory=dict)
    # Whether a unit is as long on one axis as on the other.
    square: bool = False


def sweep_panel(
    stops: Sequence[float],
    curves: Mapping[str, Any],
    now: tuple[float, float | None],
    x_axis: Json,
    span: Span | None = (-0.05, 1.05),
    y_title: str = "",
) -> Panel:
    """Curves against a control, with a dot on the first where the control stands.

    A single curve's name is the panel's title; several go into the legend.
    """
    title = next(iter(curves)) if len(curves) == 1 else ""
    traces = [
        line(stops, values, name="" if title else name, colour=colour, dash=dash)
        for (name, values), (colour, dash) in zip(curves.items(), _LOOKS, strict=False)
    ]
    # Set ranges keep the axes still, and let the dot move without a redraw.
    ends = [stops[0], stops[-1]]
    low, high = np.log10(ends) if x_axis.get("type") == "log" else ends
    margin = (high - low) / 30
    x_axis = {"range": listed([low - margin, high + margin])} | x_axis
    if span is None:
        top = max(value for trace in traces for value in trace["y"] if value is not None)
        span = -0.08 * top, 1.1 * top
    return Panel(title, [*traces, marker(*now)], x_axis, axis(y_title, span))


def marker(x: float | None, y: float | None, colour: str = palette.SCORE) -> Json:
    look = {"color": colour, "size": 12, "line": {"color": palette.TEXT, "width": 1.5}}
    dot = {"type": "scatter", "x": [x], "y": [y], "mode": "markers", "marker": look}
    return dot | {"name": "", "showlegend": False, "hovertemplate": _HOVER}


def _domain(index: int, count: int, gap: float) -> list[float]:
    """One of `count` equal shares of 0 to 1, less `gap` of a share beside each neighbour."""
    start = index + gap if index > 0 else 0
    end = index + 1 - gap if index + 1 < count else count
    return [start / count, end / count]


def _axes(panel: Panel, suffix: str, cell: tuple[int, int], shape: tuple[int, int]) -> Json:
    """The layout's two axes for the panel in one cell of a grid. `suffix` ends their names."""
    row, column = cell
    rows, columns = shape
    top, bottom = _domain(row, rows, gap=0.16)
    x_axis = panel.x_axis | {"domain": _domain(column, columns, gap=0.06), "anchor": f"y{suffix}"}
    y_axis = panel.y_axis | {"domain": [1 - bottom, 1 - top], "anchor": f"x{suffix}"}
    unlabelled = {"title": {"text": ""}, "showticklabels": False}
    if row + 1 < rows:
        x_axis |= unlabelled
    if column > 0:
        y_axis |= unlabelled
    if panel.square:
        x_axis |= {"constrain": "domain"}
        y_axis |= {"constrain": "domain", "scaleanchor": f"x{suffix}"}
    return {f"xaxis{suffix}": x_axis, f"yaxis{suffix}": y_axis}


def _panel_title(title: str, suffix: str) -> Json:
    return {
        "text": f"<b>{title}</b>",
        "xref": f"x{suffix} domain",
        "yref": f"y{suffix} domain",
        "x": 0.5,
        "y": 1,
        "yanchor": "bottom",
        "yshift": 3,
    }


def figure(*panels: Panel, alt: str, columns: int = 0, height: float = 19, **more: Any) -> Json:
    """Panels in a grid, by default in one row. `alt` says what it shows; `height` is in rem.

    In a grid the bottom row and the left column label the axes. `more` is for web/figure.js, such
    as the `slider` that Play moves.
    """
    columns = columns or len(panels)
    rows = math.ceil(len(panels) / columns)
    data: list[Json] = []
    titles: list[Json] = []
    layout: Json = {"annotations": titles}
    for index, panel in enumerate(panels):
        # Plotly names the axes x, x2, x3 and so on.
        suffix = str(index + 1) if index else ""
        data += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in panel.traces]
        layout |= _axes(panel, suffix, divmod(index, columns), (rows, columns))
        if panel.title:
            titles.append(_panel_title(panel.title, suffix))
    top = 30 if titles else 6
    if titles and any(trace.get("showlegend") for trace in data):
        layout["legend"] = {"yref": "container", "y": 1, "yanchor": "top"}
        top += 20
    layout["margin"] = {"l": 4, "r": 8, "b": 4, "t": top}
    return {"kind": "figure", "data": data, "layout": layout, "alt": alt, "height": height} | more
