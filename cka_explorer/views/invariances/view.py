"""Invariances, from its settings to its scene."""

from dataclasses import asdict
from functools import cache
from html import escape

from cka_explorer.data.references import KORNBLITH
from cka_explorer.figures.prose import aside, prose
from cka_explorer.formatting import score_text
from cka_explorer.scenes.parameters import Choice, Range, Settings, Switch
from cka_explorer.scenes.sitemap import link_to
from cka_explorer.scenes.views import (
    Controls,
    Part,
    Parts,
    Scene,
    View,
    button,
    headline,
    one_by_one,
    score_digits,
    title,
)
from cka_explorer.views.invariances import cells, explanations, pictures
from cka_explorer.views.invariances.cells import COLUMNS, Cell, Setting
from cka_explorer.views.invariances.grid import badge, grid_html
from cka_explorer.views.invariances.measures import FEATURED, MEASURES, NOTATION, Measure
from cka_explorer.web import beside

_USUAL = Setting()
# With more entries than this in a matrix, frames would cost the server too much.
_LARGEST_FRAME = 2000

_PARAMETERS = (
    Range(
        "samples",
        "Samples",
        default=_USUAL.samples,
        low=cells.FEWEST_SAMPLES,
        high=cells.LARGEST_SIZE,
        static=(_USUAL.samples,),
    ),
    Range(
        "features",
        "Features",
        default=_USUAL.features,
        low=cells.FEWEST_FEATURES,
        high=cells.LARGEST_SIZE,
        # As many features as samples show the price of CCA's invariance.
        static=(_USUAL.features, _USUAL.samples),
    ),
    Switch("all_measures", f"Show all {len(MEASURES)} measures", section="rows"),
    Choice(
        "side", "Cloud to change", _USUAL.side, cells.SIDES, section="source", static=(_USUAL.side,)
    ),
    Range(
        "seed",
        "Seed of the clouds",
        default=_USUAL.seed,
        low=0,
        high=cells.LARGEST_SEED,
        typed=True,
        section="source",
        static=(_USUAL.seed,),
    ),
    Choice("measure", "Measure", "Linear CKA", tuple(MEASURES), style="menu", section="source"),
    Choice(
        "transform",
        "Transformation",
        "Rotate",
        tuple(COLUMNS),
        style="menu",
        section="source",
        labels={name: transform.label for name, transform in COLUMNS.items()},
    ),
)
_SLOTS = (
    "head",
    "grid",
    Controls("rows"),
    Controls("controls"),
    "verdict",
    "cell",
    Controls("source", fold="More settings"),
    "why",
    "foot",
)
_PARTS = {
    "source": Part(essential=True),
    "grid": Part("Grid", "grid", essential=True, answer=True),
    "rows": Part(essential=True, within="grid"),
    "verdict": Part("", "verdict", essential=True, answer=True),
    "change": Part("", "cell", essential=True),
    "points": Part("The points, before and after", "cell", essential=True),
    "grams": Part("The Gram matrices, before and after", "cell", essential=True, answer=True),
    "why": Part("Why the cell has its verdict", "why", answer=True),
    "formula": Part("The chosen measure’s formula", "why"),
    "saturation": Part("The price of CCA’s invariance", "why", answer=True),
    "definitions": Part("All the measures’ formulas", "foot"),
}
_TITLE = title(
    "What each measure ignores",
    "Each measure scores how alike two clouds of points are. A change to one cloud that can never "
    "move the score is called an <i>invariance</i>. CKA ignores translating, rotating and "
    "scaling, but it notices a stretch.",
)


def _verdict(cell: Cell) -> str:
    before = (
        '<div class="score-label">Before</div>'
        f'<div class="score earlier">{score_digits(cell.before)}</div>'
    )
    return (
        f'<p class="kicker">Chosen cell: {cell.transform.label}</p>'
        f"<h2>{badge(cell.verdict, cell.measure.name)}</h2>"
        f'<div class="scores"><div>{before}</div>'
        f"<div>{headline('After', cell.after)}</div></div>"
    )


def _why(cell: Cell) -> str:
    why, counterexample = explanations.explain(cell)
    html = prose(f"## Why\n\n{why}\n\n{explanations.other_side_note(cell)}")
    if counterexample:
        changes = {key: str(value) for key, value in asdict(counterexample.setting).items()}
        html += f"<p>{button('Show that data', changes)}</p>"
    if link := explanations.explore_link(cell):
        address = escape(link_to("explore", **link))
        html += (
            f'<p><a href="{address}">Make this change on Explore</a>, where Y starts as a copy of '
            "X and the score starts at 1.</p>"
        )
    return html


def _saturation(setting: Setting) -> str:
    if cells.is_saturated(setting):
        return f'<div class="callout">{prose(explanations.saturation_note(setting))}</div>'
    wide = {"features": str(setting.samples), "measure": "CCA R²", "transform": "Random order"}
    show = button("Use as many features as samples", wide, 'data-show=".part-grid"')
    return f'<div class="callout"><p>CCA ignores more than CKA. Is that better?</p>{show}</div>'


def _definition(heading: str, measure: Measure) -> str:
    return prose(f"{heading}\n{measure.description}\n\n$${measure.formula}$$")


@cache
def _definitions() -> str:
    definitions = (_definition(f"### {name}", measure) for name, measure in MEASURES.items())
    each = "".join(f"<div>{definition}</div>" for definition in definitions)
    catalogue = (
        f"<details><summary>How all {len(MEASURES)} measures are defined</summary>"
        f'{prose(NOTATION)}<div class="columns">{each}</div></details>'
    )
    return catalogue + aside(f"The clouds are made up. The grid extends Table 1 of {KORNBLITH}")


def scene(settings: Settings) -> Scene:
    setting = Setting(
        seed=settings.seed, samples=settings.samples, features=settings.features, side=settings.side
    )
    cell = cells.scored(setting, MEASURES[settings.measure], COLUMNS[settings.transform])
    measures = list(MEASURES if settings.all_measures else FEATURED)
    if settings.measure not in measures:
        measures.append(settings.measure)
    transforms = VIEW.table["transform"].offered(settings.transform)
    # Only the chosen cell's scores follow a slider. The slow parts catch up when it rests.
    parts: Parts = {
        "title": _TITLE,
        "grid": lambda: grid_html(measures, transforms, cell),
        "change": prose(explanations.what_is_done(cell.transform, setting.side)),
        "verdict": _verdict(cell),
        "points": lambda: pictures.points_html(cell),
        "grams": lambda: pictures.grams_figure(cell),
        "why": lambda: _why(cell),
        "formula": _definition(f"## How {cell.measure.name} is defined", cell.measure),
        "saturation": lambda: _saturation(setting),
        "definitions": _definitions,
    }
    facts = {"before": score_text(cell.before, 2), "after": score_text(cell.after, 2)}
    return Scene(cell.after, parts, lambda: facts)


def _frame(settings: Settings) -> Scene:
    return scene(settings) if settings.samples * settings.features <= _LARGEST_FRAME else Scene()


VIEW: View = View(
    "invariances",
    _PARAMETERS,
    _PARTS,
    scene,
    frames=one_by_one(_frame),
    styles=beside(__file__, "style.css"),
    figure_styles=beside(__file__, "figures.css"),
    slots=_SLOTS,
)
