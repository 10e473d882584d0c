"""The Gram matrices and the cross-covariance. Each is coloured by its own norm, as CKA sees it."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from cka_core import formulas
from cka_core.transforms import Numbers
from cka_explorer.data.clouds import Cloud
from cka_explorer.figures import charts, palette
from cka_explorer.figures.charts import Json
from cka_explorer.figures.grams import Gram, gram_figure
from cka_explorer.figures.steps import GRAM_LETTERS
from cka_explorer.formatting import real_minus, write_number
from cka_explorer.scenes.views import Content
from cka_explorer.views.explore.pair import Pair

_LONGEST_CELL = 6
_CELL_DIGITS = 3
# Ninths can be compared at a glance, and 43/18 cannot.
_LARGEST_DENOMINATOR = 9
# Floats that are equal in exact arithmetic agree to this many digits.
_TRUSTED_DIGITS = 11
_ROUNDING = 10**-_TRUSTED_DIGITS
_SHORTCUT = (
    "<h2>A shortcut</h2><p>K and L have a row for every point, but this table has just two. Each "
    "cell is the dot product of a centred column of X with a centred column of Y, and the squares "
    "of the cells add up to ⟨K,&nbsp;L⟩ too.</p><p>It is called the cross-covariance matrix. A "
    "statistician would divide it by n&nbsp;−&nbsp;1, for n points. That divisor would stand both "
    "above and below the line in CKA’s formula, so it cancels.</p>"
)


@np.errstate(all="ignore")
def gram(pair: Pair, points: Numbers) -> Numbers:
    """K or L, or a stack of them. Zeros for a constant side."""
    centred, uncentred = formulas.centred_gram(points, *pair.options)
    size = abs(np.nan_to_num(uncentred)).max(axis=(-2, -1), keepdims=True)
    return _tidy(np.nan_to_num(centred), size)


def for_terms(pair: Pair, y: Numbers) -> tuple[Numbers, Numbers]:
    """Two matrices with the overlap and the sizes of K and L. For a cloud, they are smaller."""
    if pair.small or not pair.options.is_plain:
        return gram(pair, pair.x), gram(pair, y)
    # Turning the space of the samples changes no term, and R holds all of both sides.
    both = formulas.centre(np.hstack([pair.x, y]))
    r = np.asarray(np.linalg.qr(both, mode="r"))
    return formulas.linear_gram(r[:, :2]), formulas.linear_gram(r[:, 2:])


def _tidy(values: Numbers, size: Numbers) -> Numbers:
    """With zeros for what is only the rounding error of numbers of that size."""
    return np.where(abs(values) > _ROUNDING * size, values, 0.0)


def _trusted(value: float) -> str:
    return f"{value:.{_TRUSTED_DIGITS}g}"


@lru_cache(maxsize=16384)
def _exact_text(digits: str) -> str | None:
    """Short, exact text for a value's trusted digits, if there is any."""
    value = Fraction(digits)
    simple = value.limit_denominator(_LARGEST_DENOMINATOR)
    if abs(simple - value) <= 10 * _ROUNDING * abs(value):
        value = simple
    text, is_exact = write_number(value, _CELL_DIGITS)
    is_awkward = "/" in text and value.denominator > _LARGEST_DENOMINATOR
    if not is_exact or is_awkward or len(text.lstrip("-")) > _LONGEST_CELL:
        return None
    return text


def _rounded_text(value: float, largest: float) -> str:
    """To three digits of the largest cell, which is all that a cell has room for."""
    decimals = _CELL_DIGITS - 1 - math.floor(math.log10(largest))
    return write_number(round(float(_trusted(value)), decimals), _CELL_DIGITS).text


def cell_texts(values: Numbers) -> tuple[list[list[str]], bool]:
    """The text of each cell, and whether they are all exact."""
    flat = values.ravel().tolist()
    exact = [_exact_text(_trusted(value)) for value in flat]
    texts = [text for text in exact if text is not None]
    is_exact = len(texts) == len(flat)
    if not is_exact:
        # One rounded cell makes them all decimals, so that they can be compared.
        largest = float(_trusted(abs(values).max()))
        texts = [_rounded_text(value, largest) for value in flat]
    signed = [real_minus(text) for text in texts]
    return np.reshape(signed, values.shape).tolist(), is_exact


def strongest(values: Numbers) -> Numbers:
    """The value that gets the full colour. The largest entry of a matrix of norm 1 is about 2/n."""
    norm = np.sqrt(formulas.inner(values, values))
    return np.asarray(2 * norm / values.shape[-1])


def tints(values: Numbers) -> Numbers:
    """Each cell as a share of the full colour."""
    return values / (strongest(values) or 1)


def _table(
    values: Numbers, *, side: str, title: str, says: str, factors: Sequence[Numbers] = ()
) -> Json:
    """A small matrix, for web/matrices.js.

    `says` names a cell, with @ for its row and its column. If there are two `factors`, a cell is
    the dot product of a row of the first with a row of the second.
    """
    cells, is_exact = cell_texts(values)
    written = [cell_texts(_tidy(factor, abs(factor).max())) for factor in factors]
    are_factors_exact = all(is_factor_exact for _, is_factor_exact in written)
    return {
        "kind": "matrix",
        "side": side,
        "title": title,
        "cells": cells,
        "tints": charts.listed(tints(values), 3),
        "says": says,
        "rounded": not is_exact,
        "equals": "=" if is_exact and are_factors_exact else "≈",
        "factors": [texts for texts, _ in written],
    }


def _heatmap(values: Numbers, side: str, cloud: Cloud) -> Json:
    size = len(values)
    alt = f"Heatmap of {GRAM_LETTERS[side]}, with a row and a column for each of {size} points."
    groups = []
    if cloud.classes:
        groups = [cloud.classes[cloud.class_of(row, size)] for row in range(size)]
    drawn = Gram(values, side, f"from {side}", reach=float(strongest(values)))
    return gram_figure([drawn], alt=alt, groups=groups, noun="point", footer=False)


def gram_part(pair: Pair, side: str, points: Numbers) -> Json:
    """K for the side "X", or L for "Y"."""
    letter = GRAM_LETTERS[side]
    values = gram(pair, points)
    if pair.cloud:
        return _heatmap(values, side, pair.cloud)
    title = f'<b class="of-{side.lower()}"><i>{letter}</i></b> from {side}'
    if not pair.options.is_plain:
        says = f"The likeness of points @ and @ of {side}"
        return _table(values, side=side.lower(), title=title, says=says)
    says = f"From the centre of {side}, point @ · point @"
    centred = formulas.centre(points)
    return _table(values, side=side.lower(), title=title, says=says, factors=[centred, centred])


def _reading(hint: str) -> str:
    """The line in which web/matrices.js spells out the cell that is pointed at."""
    return f'<p class="reading aside" aria-live="polite" data-hint="{hint}">{hint}</p>'


def cross_section(pair: Pair, shape_of_y: Numbers) -> list[Content]:
    x_columns = formulas.centre(pair.x).T
    y_columns = formulas.centre(shape_of_y).T
    cross = _tidy(x_columns @ y_columns.T, abs(x_columns).max() * abs(y_columns).max())
    table = _table(
        cross,
        side="",
        title="Columns of X down, columns of Y across",
        says="Centred column @ of X · column @ of Y",
        factors=[x_columns, y_columns] if pair.small else [],
    )
    return [_SHORTCUT, table, _reading("Point at a cell to see what it is made of.")]


def reading_part(pair: Pair) -> str:
    if not pair.options.has_grams(len(pair.x)):
        return '<p class="aside">A debiased Gram matrix needs at least 4 points.</p>'
    return palette.signed_key() + _reading("Point at a cell to see its two points.")
