"""Explore's three steps, for two layers of real networks: points, Gram matrices, one number."""

import math
from typing import NamedTuple

import numpy as np

from cka_core.validation import Matrix
from cka_explorer.figures.grams import Gram, gram_figure
from cka_explorer.figures.prose import prose
from cka_explorer.formatting import two_decimals
from cka_explorer.layers.cell import Inputs, LayerPair, ShownLayer, side_title
from cka_explorer.layers.nudging import nudged_apart
from cka_explorer.scenes.views import Content

_DOMINANT_SHARE = 0.9
# As shares of a plot's width.
_PICTURE_GAP, _LETTER_GAP, _LONGEST_NUDGE = 0.066, 0.048, 0.09


class Projection(NamedTuple):
    points: Matrix  # a row for each input, and a column for each of the two main directions
    shares: list[float]  # of the variance that each of the two holds, or none if there is none


def main_places(gram: Matrix) -> Projection:
    """A centred Gram matrix's two leading eigenvectors, each as long as its spread."""
    variances, directions = np.linalg.eigh(gram)
    variances = variances.clip(min=0)[::-1]
    points = np.zeros((len(gram), 2))
    points[:, : len(gram)] = (directions[:, ::-1] * np.sqrt(variances))[:, :2]
    total = float(variances.sum())
    return Projection(points, (variances[:2] / total).tolist() if total else [])


def _facing(points: Matrix, model: Matrix) -> Matrix:
    """A direction has no sign of its own, so each gets the one that agrees with `model`."""
    return np.asarray(points * np.where((points * model).sum(axis=0) < 0, -1, 1))


def _on_shares(places: Projection) -> str:
    if not places.shares:
        return "All its points are in one place."
    if places.shares[0] > _DOMINANT_SHARE:
        return (
            f"One direction holds {places.shares[0]:.0%} of its variance, so all lie near a line."
        )
    return f"These two directions hold {sum(places.shares):.0%} of its variance."


def _in_unit_square(points: Matrix, least_width: float = 0.0) -> Matrix:
    """On one scale for both directions, so that one which dominates is seen to."""
    low, high = points.min(axis=0), points.max(axis=0)
    width = max(float((high - low).max()), least_width) or 1.0
    return np.asarray(0.5 + (points - (low + high) / 2) / width)


def _gap(inputs: Inputs) -> float:
    """The room that a drawing needs, as a share of the plot's width. Plain dots may overlap."""
    if inputs.icons:
        return _PICTURE_GAP
    return _LETTER_GAP if inputs.groups else 0.0


def _plot(letter: str, side: ShownLayer, places: Projection, inputs: Inputs) -> str:
    shares = _in_unit_square(places.points)
    if gap := _gap(inputs):
        shares = _in_unit_square(nudged_apart(shares, gap, most=_LONGEST_NUDGE), least_width=1)
    drawings = "".join(
        inputs.drawn(row, f"left:{across:.1%};top:{down:.1%}")
        for row, (across, down) in enumerate(shares.tolist())
    )
    alt = f"The {inputs.noun}s, placed by the two main directions of {letter}."
    caption = f"{side_title(letter, side.title)}<small>{_on_shares(places)}</small>"
    return (
        f'<figure class="places {letter.lower()} {side.look}">'
        f"<figcaption>{caption}</figcaption>"
        f'<div class="plane" role="img" aria-label="{alt}"><div>{drawings}</div></div></figure>'
    )


def _heading(number: int, words: str) -> str:
    return f'<h3 class="step"><b>{number}</b> <span>{words}</span></h3>'


def points_part(cell: LayerPair) -> Content:
    noun = cell.inputs.noun
    x_places, y_places = (main_places(side.gram) for side in (cell.x, cell.y))
    # The first rows go to the top left, so that the picture stays put from layer to layer.
    in_order = np.linspace(-1, 1, len(cell.x.gram))[:, None]
    x_places = x_places._replace(points=_facing(x_places.points, in_order))
    y_places = y_places._replace(points=_facing(y_places.points, x_places.points))
    nudged = "Crowded points are nudged apart. " if _gap(cell.inputs) else ""
    words = prose(
        f"A layer answers each {noun} with one number for each neuron, so the {noun} is a "
        "point with very many coordinates. We draw the two directions in which those points "
        f"spread most. {noun.capitalize()}s that a layer treats alike lie close together. "
        f"{nudged}Point at one, or tap near it, to see its name and find it on the other side."
    )
    plots = [
        _plot("X", cell.x, x_places, cell.inputs),
        _plot("Y", cell.y, y_places, cell.inputs),
    ]
    return [prose("## Inside the chosen cell") + _heading(1, "Two sets of points") + words, plots]


def grams_part(cell: LayerPair, note: str = "") -> Content:
    """`note` is HTML."""
    inputs, noun = cell.inputs, cell.inputs.noun
    how = " by their dot product" if cell.kernel == "linear" else " by the kernel"
    words = prose(
        f"Each cell of a Gram matrix compares two {noun}s{how}. It is green when they lie the "
        "same way from the centre, and purple when they lie on opposite sides. Unlike the picture "
        "above, it uses all the coordinates. Each matrix is scaled here to have the norm 1."
    )
    matrices = [
        Gram(side.gram / (float(np.linalg.norm(side.gram)) or 1), letter, f"from {letter}")
        for letter, side in cell.sides.items()
    ]
    figure = gram_figure(
        matrices,
        alt="The centred Gram matrices of X and of Y, side by side.",
        groups=inputs.groups,
        names=[inputs.name(row) for row in range(len(cell.x.gram))] if inputs.names else (),
        icons=inputs.icons,
        noun=noun,
    )
    return [_heading(2, "Two Gram matrices") + words, figure, note]


def number_part(score_name: str, score: float) -> str:
    """`score` is the cosine of the two Gram matrices."""
    angle = math.degrees(math.acos(max(-1.0, min(1.0, score))))
    words = prose(
        "Read each matrix as one long list of numbers, and take the cosine between the two lists. "
        f"It is 1 when they show the same pattern. These two are {angle:.0f}° apart, so their "
        f"{score_name} is:"
    )
    formula = prose(
        r"$$\frac{\langle K, L \rangle}{\|K\| \, \|L\|} \approx " + two_decimals(score) + "$$"
    )
    return f'{_heading(3, "One number")}{words}<div class="cosine">{formula}</div>'
