"""The main figure as one SVG for slides: the points, their Gram matrices and the score."""

import textwrap
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from cka_core.transforms import Numbers
from cka_explorer.data.clouds import CLOUDS, Cloud
from cka_explorer.figures import palette
from cka_explorer.figures.images import signed_png
from cka_explorer.figures.steps import GRAM_LETTERS
from cka_explorer.formatting import real_minus, score_name, score_text
from cka_explorer.scenes.parameters import Settings
from cka_explorer.scenes.views import File
from cka_explorer.views.explore import grams, story
from cka_explorer.views.explore.pair import Pair, pair_of
from cka_explorer.views.explore.plane import Plane, plane_of

_SIZE = 260  # of a panel
_MIDDLE = _SIZE / 2
_PITCH = 340  # from one column to the next
_MARGIN = 20
_HEIGHT = 625
_PANEL_TOPS = {"X": 40, "Y": 350}
_BORDER = f'<rect width="{_SIZE}" height="{_SIZE}" fill="none" stroke="#999"/>'
_CIRCLE = "m-9 0a9 9 0 1 0 0-.1z"
_DIAMOND = "m-12 0l12 12 12-12-12-12z"
_TRIANGLE = "m0-12l12 21h-24z"
_SIDE_MARKS = {"X": _CIRCLE, "Y": _DIAMOND}
_CLASS_MARKS = (_CIRCLE, _DIAMOND, _TRIANGLE)


def _text(words: str, x: float, y: float, *, size: float = 20, fill: str = "black") -> str:
    """Centred on (x, y)."""
    place = f'x="{x:.1f}" y="{y + size / 3:.1f}" font-size="{size:.1f}"'
    return f'<text {place} fill="{fill}">{escape(words)}</text>'


def _title(words: str, side: str) -> str:
    return _text(words, _MIDDLE, -16, fill=palette.SIDES[side])


def _pixel(plane: Plane, point: ArrayLike) -> tuple[float, float]:
    across, up = ((np.asarray(point) - plane.middle) / plane.reach).tolist()
    return round((1 + across) * _MIDDLE, 1), round((1 - up) * _MIDDLE, 1)


def _axes(plane: Plane) -> str:
    x, y = _pixel(plane, [0, 0])
    lines = ""
    if 0 < x < _SIZE:
        lines += f"M{x} 0v{_SIZE}"
    if 0 < y < _SIZE:
        lines += f"M0 {y}h{_SIZE}"
    svg = f'<path d="{lines}" stroke="#ccc"/>'
    for tick in plane.ticks(0):
        x, _ = _pixel(plane, [tick, 0])
        if 9 < x < _SIZE - 9:
            svg += _text(real_minus(f"{tick:g}"), x, _SIZE - 10, size=12)
    return svg


def _arrows(plane: Plane, tips: Numbers) -> str:
    """The columns of the reader's matrix."""
    origin, first, second = ("{} {}".format(*_pixel(plane, tip)) for tip in tips)
    return f'<path d="M{first}L{origin} {second}" fill="none" stroke="black"/>'


def _mark(pixel: tuple[float, float], shape: str, colour: str, scale: float = 1) -> str:
    x, y = pixel
    return f'<path transform="translate({x} {y}) scale({scale})" d="M0 0{shape}" fill="{colour}"/>'


def _numbered_points(pixels: list[tuple[float, float]], side: str) -> str:
    corners = " ".join(f"{x},{y}" for x, y in pixels)
    svg = f'<polygon points="{corners}" fill="none" stroke="{palette.SIDES[side]}"/>'
    for number, pixel in enumerate(pixels, start=1):
        svg += _mark(pixel, _SIDE_MARKS[side], palette.SIDES[side])
        svg += _text(str(number), *pixel, size=14)
    return svg


def _cloud_points(pixels: list[tuple[float, float]], side: str, cloud: Cloud) -> str:
    svg = ""
    for index, pixel in enumerate(pixels):
        shape, colour = _SIDE_MARKS[side], palette.SIDES[side]
        if cloud.classes:
            group = cloud.class_of(index, len(pixels))
            shape, colour = _CLASS_MARKS[group], palette.CLASSES[group]
        svg += _mark(pixel, shape, colour, scale=0.35)
    return svg


def _points(plane: Plane, side: str, cloud: Cloud | None) -> str:
    svg = _axes(plane)
    if plane.tips is not None and side == "Y":
        svg += _arrows(plane, plane.tips)
    pixels = [_pixel(plane, place) for place in plane.places[side.lower()]]
    svg += _cloud_points(pixels, side, cloud) if cloud else _numbered_points(pixels, side)
    x, y = _pixel(plane, plane.centroids[side.lower()])
    svg += f'<path d="M{x} {y}m-5 0h10m-5-5v10" stroke="black" stroke-width="2"/>'
    return svg + _title(f"The points of {side}", side)


def _numbered_cells(cells: list[list[str]], tints: Numbers) -> str:
    step = _SIZE / len(cells)
    longest = max(len(cell) for row in cells for cell in row)
    size = min(26, 1.5 * step / longest, step / 2)
    svg = ""
    for i, j in np.ndindex(tints.shape):
        box = f"M{j * step:g} {i * step:g}h{step:g}v{step:g}h-{step:g}z"
        svg += f'<path d="{box}" fill="{palette.on_paper(tints.item(i, j))}" stroke="#ccc"/>'
        svg += _text(cells[i][j], (j + 0.5) * step, (i + 0.5) * step, size=size)
    return svg


def _gram(pair: Pair, side: str) -> str:
    title = _title(f"{GRAM_LETTERS[side]}, the Gram matrix of {side}", side)
    if not pair.options.has_grams(len(pair.x)):
        return title + _text("Debiasing needs 4 points.", _MIDDLE, _MIDDLE)
    values = grams.gram(pair, pair.x if side == "X" else pair.shape_of_y())
    tints = np.clip(grams.tints(values), -1, 1)
    if pair.small:
        cells, _ = grams.cell_texts(values)
        return title + _numbered_cells(cells, tints)
    key = _text(palette.SIGNED_KEY, _MIDDLE, _SIZE + 9, size=12)
    return f'{title}{key}<image width="{_SIZE}" height="{_SIZE}" xlink:href="{signed_png(tints)}"/>'


def _score(pair: Pair) -> str:
    score = pair.derivation.score
    lines = [*textwrap.wrap(score_name(*pair.options), 26), "= ⟨K, L⟩ / (‖K‖·‖L‖)"]
    if score.undefined:
        lines += ["", *textwrap.wrap(f"There is no score: {score.undefined.explanation}.", 26)]
    else:
        terms = story.terms(*grams.for_terms(pair, pair.shape_of_y()))
        (overlap,), (size_x,), (size_y,) = terms.values()
        lines += textwrap.wrap(f"≈ {overlap} / ({size_x} · {size_y})", 28)
    svg = _text(score_text(score, 2), _MIDDLE, 265, size=56, fill=palette.SCORE)
    for index, line in enumerate(lines):
        svg += _text(line, _MIDDLE, 320 + 28 * index)
    return svg


def _arrow_into_column(height: float) -> str:
    return _text("→", -40, height, size=40)


def _columns(settings: Settings) -> list[str]:
    """One for each step that the page is showing."""
    pair = pair_of(settings)
    # Lining up resizes Y, and L would no longer be made of the points that are drawn.
    plane = plane_of(pair, settings | {"line_up": ""})

    def panel(side: str, svg: str) -> str:
        return f'<g transform="translate(0 {_PANEL_TOPS[side]})">{svg}{_BORDER}</g>'

    cloud = CLOUDS.get(settings.data)
    columns = ["".join(panel(side, _points(plane, side, cloud)) for side in _PANEL_TOPS)]
    if "gram_x" not in settings.hidden:
        arrows = "".join(_arrow_into_column(top + _MIDDLE) for top in _PANEL_TOPS.values())
        columns.append(arrows + "".join(panel(side, _gram(pair, side)) for side in _PANEL_TOPS))
    if "score" not in settings.hidden:
        columns.append(_arrow_into_column(325) + _score(pair))
    return columns


def save(settings: Settings, _: str = "") -> File:
    columns = _columns(settings)
    width = _PITCH * (len(columns) - 1) + _SIZE + 2 * _MARGIN
    body = "".join(
        f'<g transform="translate({_MARGIN + index * _PITCH})">{column}</g>'
        for index, column in enumerate(columns)
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{_HEIGHT}" role="img" '
        'xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'viewBox="0 0 {width} {_HEIGHT}" font-family="sans-serif" text-anchor="middle">'
        "<title>X and Y, as CKA compares them</title>"
        f'<path d="M0 0h{width}v{_HEIGHT}H0z" fill="white"/>{body}</svg>'
    )
    return File("cka.svg", svg)
