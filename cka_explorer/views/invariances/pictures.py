"""Small drawings of what a transform does: to a house, to the points and to their Gram matrix."""

from functools import cache
from typing import NamedTuple

import numpy as np

from cka_core import formulas
from cka_core.transforms import Transform, TransformKind
from cka_core.validation import Matrix
from cka_explorer.figures.grams import Gram, gram_figure
from cka_explorer.formatting import trimmed
from cka_explorer.scenes.views import Content
from cka_explorer.views.invariances.cells import Cell, related_pair
from cka_explorer.views.invariances.summaries import GRAM_OF, UNCENTRED_GRAM

_HOUSE = np.array([[-1, -1], [1, -1], [1, 0.4], [0, 1.4], [-1, 0.4]])
_MARKERS = {"X": "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "Y": "m0-4l4 4-4 4-4-4z"}
# How far a point may lie from the middle of its plot, across and up.
_ROOM = np.array([91, 66])


class Drawn(NamedTuple):
    side: str
    when: str
    points: Matrix


def _places(points: Matrix) -> list[str]:
    """As SVG writes them, where y runs downwards."""
    return [f"{x:.0f} {-y:.0f}" for x, y in points.tolist()]


@cache
def glyph(transform: Transform) -> str:
    """A house before, in grey, and after."""
    houses = np.stack([_HOUSE, transform(_HOUSE)])
    middle = (houses.max(axis=(0, 1)) + houses.min(axis=(0, 1))) / 2
    houses = (houses - middle) * 45 / abs(houses - middle).max()
    paths = "".join(f'<path d="M{" ".join(_places(house))}z"/>' for house in houses)
    return f'<svg class="glyph" width="40" viewBox="-48 -48 96 96" aria-hidden="true">{paths}</svg>'


def _clouds(cell: Cell) -> list[Drawn]:
    """The side left alone, then the other before and after. Rows run from X's left to its right."""
    pair, side = related_pair(cell.setting), cell.setting.side
    other = "X" if side == "Y" else "Y"
    order = np.argsort(pair["X"][:, 0])
    return [
        Drawn(other, "stays", pair[other][order]),
        Drawn(side, "before", pair[side][order]),
        Drawn(side, "after", cell.transform(pair[side])[order]),
    ]


def _plot(cloud: Drawn, zoom: float) -> str:
    hollow, filled = (
        "".join(f"M{place}{_MARKERS[cloud.side]}" for place in _places(half))
        for half in np.array_split(zoom * cloud.points[:, :2], 2)
    )
    colour = f"of-{cloud.side.lower()}"
    return (
        f'<figure><figcaption><i class="{colour}">{cloud.side}</i> {cloud.when}</figcaption>'
        f'<svg class="{colour}" viewBox="-100 -75 200 150" aria-hidden="true">'
        f'<path d="M-100 0H100M0-75V75"/><path fill="none" d="{hollow}"/><path d="{filled}"/>'
        "</svg></figure>"
    )


def points_html(cell: Cell) -> str:
    """The first two features, on one scale."""
    clouds, features = _clouds(cell), cell.setting.features
    reach = abs(np.vstack([cloud.points[:, :2] for cloud in clouds])).max(axis=0)
    zoom = float((_ROOM / reach).min())
    caption = "The solid marks are the same samples in every plot."
    if features > 2:
        caption += f" You see 2 of the {features} features."
        if cell.transform.kind is TransformKind.PERMUTATION:
            caption += " Another has come into view, but the whole cloud keeps its shape."
    plots = "".join(_plot(cloud, zoom) for cloud in clouds)
    return f'<div class="trio">{plots}</div><p class="aside">{caption}</p>'


def gram_change(before: Matrix, after: Matrix) -> str:
    """Completes "L …"."""
    if not after.any():
        return "is all zeros"
    factor = abs(after).max() / abs(before).max()
    if not np.allclose(after, factor * before):
        return "has changed"
    return "is the same" if np.isclose(factor, 1) else f"grew {trimmed(factor, 2)} times"


def grams_figure(cell: Cell) -> Content:
    """Each has its own colour scale, so a multiple of a matrix looks the same."""
    is_uncentred = cell.measure.summary is UNCENTRED_GRAM
    clouds = _clouds(cell)
    fixed, before, after = (
        formulas.linear_gram(cloud.points if is_uncentred else formulas.centre(cloud.points))
        for cloud in clouds
    )

    def gram(values: Matrix, side: str, caption: str) -> Gram:
        symbol = f"{GRAM_OF[side]}₀" if is_uncentred else GRAM_OF[side]
        return Gram(values, side, caption, symbol=symbol)

    side, change = cell.setting.side, gram_change(before, after)
    return gram_figure(
        [
            gram(fixed, clouds[0].side, f"from {clouds[0].side}"),
            gram(before, side, f"from {side}"),
            gram(after, side, change),
        ],
        alt=f"The Gram matrices of the three clouds above. After the change, {side}’s {change}.",
    )
