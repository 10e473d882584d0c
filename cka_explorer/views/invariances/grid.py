"""The grid of verdicts as HTML: a click on a cell chooses it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from cka_explorer.scenes.views import setter
from cka_explorer.views.invariances.cells import COLUMNS, Cell, Sensitivity, row
from cka_explorer.views.invariances.measures import MEASURES
from cka_explorer.views.invariances.pictures import glyph


class Mark(NamedTuple):
    sign: str
    meaning: str  # completes "The measure …"


MARKS = {
    Sensitivity.INVARIANT: Mark("✓", "always ignores it"),
    Sensitivity.CHANGES: Mark("≠", "notices it"),
    Sensitivity.SAME_HERE: Mark("=", "misses it on this data"),
    Sensitivity.UNDEFINED: Mark("∅", "has no score"),
}


def badge(verdict: Sensitivity, subject: str = "") -> str:
    sign, meaning = MARKS[verdict]
    return f'<span><b class="mark" data-verdict="{verdict}">{sign}</b> {subject} {meaning}</span>'


@cache
def _cell_html(measure: str, transform: str, verdict: Sensitivity, is_chosen: bool) -> str:
    sign, meaning = MARKS[verdict]
    # The grid is one stop for the Tab key, at the chosen cell.
    state = (
        'aria-selected="true" tabindex="0"' if is_chosen else 'aria-selected="false" tabindex="-1"'
    )
    return (
        f'<div class="cell" role="gridcell" data-verdict="{verdict}" '
        f"{setter({'measure': measure, 'transform': transform})} {state} "
        f'aria-label="{measure}, {COLUMNS[transform].label}: {meaning}">{sign}</div>'
    )


def _head_html(transforms: Sequence[str]) -> str:
    headers = "".join(
        f'<div class="column" role="columnheader">{glyph(each)}<span>{each.label}</span></div>'
        for each in (COLUMNS[name] for name in transforms)
    )
    corner = '<div class="corner" role="columnheader">Choose a cell to test it</div>'
    return f'<div class="row" role="row">{corner}{headers}</div>'


def _row_html(measure: str, transforms: Sequence[str], chosen: Cell) -> str:
    found = row(chosen.setting, measure)
    html = f'<div role="rowheader"><b>{measure}</b> <small>{MEASURES[measure].gist}</small></div>'
    for transform in transforms:
        is_chosen = (measure, transform) == (chosen.measure.name, chosen.transform.name)
        html += _cell_html(measure, transform, found[transform].verdict, is_chosen)
    return f'<div class="row" role="row">{html}</div>'


def grid_html(measures: Sequence[str], transforms: Sequence[str], chosen: Cell) -> str:
    """A row for each of these measures and a column for each transform, and what the marks mean."""
    rows = "".join(_row_html(measure, transforms, chosen) for measure in measures)
    verdicts = {row(chosen.setting, name)[each].verdict for name in measures for each in transforms}
    legend = "".join(badge(verdict) for verdict in MARKS if verdict in verdicts)
    return (
        f'<div class="grid" role="grid" aria-label="Measures against transformations" '
        f'style="--columns:{len(transforms)}">{_head_html(transforms)}{rows}</div>'
        f'<p class="aside legend">{legend}</p>'
    )
