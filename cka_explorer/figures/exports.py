"""The heatmap as files to keep: a CSV table and an SVG figure."""

import csv
import io
import re
import textwrap
from collections.abc import Sequence
from html import escape

from cka_core.layers import LayerMatrix
from cka_explorer.figures.layers import MARK, MOST_NUMBERED, Marked, marked_labels
from cka_explorer.figures.palette import on_paper
from cka_explorer.formatting import UNDEFINED, fixed, printable, trimmed

# A spreadsheet runs a name that starts with = + - or @, and turns 007 or 1/2 into another value.
_STAYS_TEXT = re.compile(r"(?!(true|false)$)[^\W\d]", re.IGNORECASE)
_FONT = 12
_LETTER = 0.62 * _FONT  # a generous width for one character
_LINE, _LINE_LENGTH, _MOST_WARNINGS = 16, 80, 12
_GREY = "#d5d6dc"


def spreadsheet_text(name: str) -> str:
    """`name`, behind an apostrophe unless it starts like a word."""
    name = printable(name)
    # Where the list separator is a semicolon, the rest of a name starts a cell of its own.
    name = re.sub(r""";(?=[\s"]*[=+\-@])""", ";'", name)
    return name if _STAYS_TEXT.match(name) else f"'{name}"


def scores_csv(matrix: LayerMatrix) -> bytes:
    """Layers of X down, layers of Y across, every digit. The BOM tells Excel that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["X \\ Y", *map(spreadsheet_text, matrix.column_names)])
    for name, row in zip(matrix.row_names, matrix.values.tolist(), strict=True):
        writer.writerow([spreadsheet_text(name), *(UNDEFINED if v is None else v for v in row)])
    return text.getvalue().encode("utf-8-sig")


def _box(x: float, y: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{fill}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", turn: int = 0) -> str:
    place = f'transform="translate({x:g} {y:g}) rotate({turn})" text-anchor="{anchor}"'
    return f'<text {place} y="{_FONT // 3}">{escape(printable(text))}</text>'


def _width(lines: Sequence[str]) -> float:
    """From U+2E80 on, most characters are those of East Asia, and twice as wide."""
    return _LETTER * max(len(line) + sum(c >= "\u2e80" for c in line) for line in lines)


def heatmap_svg(
    matrix: LayerMatrix,
    heading: Sequence[str],
    span: tuple[float, float],
    marked: Marked = ((), ()),
    warnings: Sequence[str] = (),
) -> str:
    """The heatmap with its labels and colour scale, below `heading` and above `warnings`."""
    low, high = span
    rows, columns = marked_labels(matrix, marked, 60)
    shown = [f"{MARK} {warning}" for warning in warnings[:_MOST_WARNINGS]]
    shown += [f"The JSON report has all {len(warnings)} warnings."] * (len(warnings) > len(shown))
    above, below = (
        [line for text in texts for line in textwrap.wrap(text, _LINE_LENGTH)]
        for texts in (heading, shown)
    )
    numbered = max(len(rows), len(columns)) <= MOST_NUMBERED
    size = 60 if numbered else 16
    left, top = 40 + _width(rows), 24 + _LINE * len(above)
    right, bottom = left + size * len(columns), top + size * len(rows)
    foot = bottom + 24 + _width(columns)
    width, height = max(right + 90, 24 + _width(above + below)), foot + 28 + _LINE * len(below)
    svg = _box(0, 0, width, height, "white")
    for start, lines in ((18, above), (foot + 24, below)):
        for k, line in enumerate(lines):
            svg += _text(12, start + _LINE * k, line, "start")
    svg += _text(16, (top + bottom) / 2, "X")
    svg += _text((left + right) / 2, foot, "Y")
    for j, name in enumerate(columns):
        svg += _text(left + size * (j + 0.5), bottom + 6, name, "end", turn=-90)
    for i, (name, row) in enumerate(zip(rows, matrix.values.tolist(), strict=True)):
        y = top + size * i
        svg += _text(left - 6, y + size / 2, name, "end")
        for j, value in enumerate(row):
            x = left + size * j
            fill = _GREY if value is None else on_paper((value - low) / (high - low))
            svg += _box(x, y, size - 1, size - 1, fill)
            if value is None:
                svg += _text(x + size / 2, y + size / 2, UNDEFINED if numbered else "×")
            elif numbered:
                svg += _text(x + size / 2, y + size / 2, fixed(value))

    bands = 20
    band = (bottom - top) / bands
    for k in range(bands):
        svg += _box(right + 14, top + band * k, 12, band + 0.5, on_paper(1 - k / (bands - 1)))
    svg += _text(right + 32, top, trimmed(high), "start")
    svg += _text(right + 32, bottom, trimmed(low), "start")
    look = f'font-family="sans-serif" font-size="{_FONT}" xmlns="http://www.w3.org/2000/svg"'
    sizes = f'viewBox="0 0 {width:g} {height:g}" width="{width:g}" height="{height:g}"'
    return f"<svg {look} {sizes}>{svg}</svg>"
