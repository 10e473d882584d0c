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
from numpy.typing import ArrayLike

from cka_explorer.figures import palette

Json = dict[str, Any]
Span = tuple[float, float]

_GRID = "rgba(128,128,128,0.2)"
_AXIS = {
    "gridcolor": _GRID,
    "zerolinecolor": "rgba(128,128,128,0.5)",
    "automargin": True,
    # A chart that zooms would take the finger that meant to scroll the page.
    "fixedrange": True,
    "title": {"standoff": 8},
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


def side_dots(side: str, points: Any, name: str = "", hollow: bool = False, size: int = 6) -> Json:
    """Points in the colour and the shape of "X" or of "Y"."""
    symbol = ("circle" if side == "X" else "diamond") + "-open" * hollow
    return dots(points[:, 0], points[:, 1], name, palette.SIDES[side], symbol=symbol, size=size)


def bars(x: Any, y: Any, name: str = "", colour: str = palette.NEUTRAL, **more: Any) -> Json:
    """`x` holds numbers or names. `more` is passed to Plotly's bar trace."""
    trace = {"type": "bar", "x": list(x), "y": listed(y, 8), "marker": {"color": colour}}
    hover = "%{x}: %{y:.4~g}<extra>%{fullData.name}</extra>"
    return trace | {"name": name, "showlegend": bool(name), "hovertemplate": hover} | more


def _tint(rgb: Sequence[int], strength: float) -> str:
    return f"rgba({','.join(map(str, rgb))},{strength})"


def heatmap(values: ArrayLike, span: Span | None = None, **more: Any) -> Json:
    """The one heatmap trace. NaN is left blank, and `more` is passed to Plotly.

    Without a `span`, the largest entry has the strongest colour. A small matrix has its numbers
    written in. Zero is the page's colour, except in a large matrix with both signs.
    """
    array = np.asarray(values, dtype=float)
    strongest = [1, _tint(palette.POSITIVE_RGB, palette.STRONGEST_TINT)]
    is_numbered = max(array.shape) <= _MOST_NUMBERED
    reach = float(np.nan_to_num(abs(array)).max()) or 1.0
    if span:
        scale = [[0, _tint(palette.POSITIVE_RGB, 0.04)], strongest]
    else:
        span = -reach, reach
        scale = [
            [0, _tint(palette.NEGATIVE_RGB, palette.STRONGEST_TINT)],
            [0.5, _tint(palette.NEGATIVE_RGB, 0)],
            [0.5, _tint(palette.POSITIVE_RGB, 0)],
            strongest,
        ]
        if not is_numbered and (array < 0).any():
            scale = [[k / 4, colour] for k, colour in enumerate(palette.SIGNED)]
    trace: Json = {"type": "heatmap", "colorscale": scale, "zmin": span[0], "zmax": span[1]}
    trace |= {"showscale": False, "hoverongaps": False, "x0": 1, "y0": 1}
    trace["hovertemplate"] = "Row %{y}, column %{x}: %{z:.4~g}<extra></extra>"
    if is_numbered:
        numbers = {"texttemplate": "%{z:.2~f}", "textfont": {"color": palette.TEXT}}
        return trace | numbers | {"z": listed(array, 12), "xgap": 1, "ygap": 1} | more
    # Plotly's binary form, a third of the size of the same numbers in JSON.
    # Four digits of the largest entry are all that a hover shows, and they compress.
    array = array.round(3 - math.floor(math.log10(reach))) + 0.0
    data = base64.b64encode(array.astype("<f4").tobytes()).decode()
    z = {"dtype": "f4", "bdata": data, "shape": "{},{}".format(*array.shape)}
    return trace | {"z": z} | more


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


def matrix_panel(title: str, values: ArrayLike, **more: Any) -> Panel:
    frame = {"showticklabels": False, "ticks": "", "showgrid": False, "zeroline": False}
    frame |= {"showline": True, "mirror": True, "linecolor": _GRID}
    down = frame | {"autorange": "reversed"}
    return Panel(title, [heatmap(values, **more)], frame, down, square=True)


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
    low, high = np.log10([stops[0], stops[-1]]) if x_axis.get("type") else (stops[0], stops[-1])
    x_axis = {"range": listed([low - (high - low) / 30, high + (high - low) / 30])} | x_axis
    if span is None:
        top = max(value for trace in traces for value in trace["y"] if value is not None)
        span = -0.08 * top, 1.1 * top
    return Panel(title, [*traces, marker(*now)], x_axis, axis(y_title, span))


def marker(x: float | None, y: float | None, colour: str = palette.SCORE) -> Json:
    look = {"color": colour, "size": 12, "line": {"color": palette.TEXT, "width": 1.5}}
    dot = {"type": "scatter", "x": [x], "y": [y], "mode": "markers", "marker": look}
    return dot | {"name": "", "showlegend": False, "hovertemplate": _HOVER}


def figure(*panels: Panel, alt: str, columns: int = 0, height: float = 19, **more: Any) -> Json:
    """Panels in a grid, by default in one row. `alt` says what it shows; `height` is in rem.

    In a grid the bottom row and the left column label the axes. `more` is for web/figure.js, such
    as the `slider` that Play moves.
    """
    columns = columns or len(panels)
    rows = -(-len(panels) // columns)
    data: list[Json] = []
    layout: Json = {"annotations": []}
    for index, panel in enumerate(panels):
        row, column = divmod(index, columns)
        across = [(column + 0.06 * (column > 0)) / columns, (column + 1) / columns]
        across[1] -= 0.06 * (column + 1 < columns) / columns
        up = [1 - (row + 1 - 0.12 * (row + 1 < rows)) / rows, 1 - (row + 0.12 * (row > 0)) / rows]
        x, y = (f"{letter}{index + 1 if index else ''}" for letter in "xy")
        data += [trace | {"xaxis": x, "yaxis": y} for trace in panel.traces]
        bare = {"title": {"text": ""}, "showticklabels": False}
        x_axis = panel.x_axis | {"domain": across, "anchor": y} | (bare if row + 1 < rows else {})
        y_axis = panel.y_axis | {"domain": up, "anchor": x} | (bare if column else {})
        if panel.square:
            x_axis["constrain"] = y_axis["constrain"] = "domain"
            y_axis["scaleanchor"] = x
        layout |= {f"xaxis{x[1:]}": x_axis, f"yaxis{y[1:]}": y_axis}
        if panel.title:
            place = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0.5, "y": 1}
            layout["annotations"].append(
                place | {"text": f"<b>{panel.title}</b>", "yanchor": "bottom"}
            )
    if layout["annotations"] and any(trace.get("showlegend") for trace in data):
        layout["legend"] = {"yref": "container", "y": 1, "yanchor": "top"}
    top = 6 + 22 * bool(layout["annotations"]) + 20 * ("legend" in layout)
    layout["margin"] = {"l": 4, "r": 8, "b": 4, "t": top}
    return {"kind": "figure", "data": data, "layout": layout, "alt": alt, "height": height} | more
