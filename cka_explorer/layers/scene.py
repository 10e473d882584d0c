"""What Real networks and Your data both show: a heatmap, a chosen cell, and what is inside it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cka_explorer.figures.charts import Json
from cka_explorer.figures.prose import aside, prose
from cka_explorer.formatting import two_decimals
from cka_explorer.scenes.views import Content, Part
from cka_explorer.web import beside

STYLES = beside(__file__, "style.css")
FRAME_STYLES = beside(__file__, "frame.css")
# Those beside the heatmap, and then those below it. Each page adds its own around them.
FIGURE_PARTS = {
    "heatmap": Part("Heatmap", "figure", essential=True, answer=True),
    "score": Part("Score", "score", essential=True, answer=True),
    "baselines": Part("Baselines", "score", answer=True),
    "try": Part("What to try", "task", in_tour=False, within="controls heatmap score"),
}
CELL_PARTS = {
    "disagreement": Part("Where they disagree", "cell", answer=True),
    "points": Part("Step 1: the points", "cell", answer=True),
    "grams": Part("Step 2: the Gram matrices", "cell", answer=True),
    "number": Part("Step 3: one number", "cell", answer=True),
}
CHANCE = "Chance"
TRY_THIS = prose("## Try this\nChoose a cell of the heatmap, and watch the score.")


class Axis(NamedTuple):
    """What a click on the heatmap sets for one side. Both lists have an entry for each layer."""

    key: str
    values: Sequence[str]
    titles: Sequence[str]


def heatmap_part(figure: Json, notes: Sequence[str], axes: Sequence[Axis] = ()) -> Content:
    """Without `axes`, a click sends only the place of its cell, which stays out of the link."""
    pick = figure["pick"] | {
        "sets": [[axis.key, axis.values] for axis in axes],
        "titles": [axis.titles for axis in axes],
    }
    caption = " ".join(
        [
            "Each cell scores a layer of X against a layer of Y, and 1 means the same pattern.",
            *notes,
            "Choose a cell to look inside it.",
        ]
    )
    return [figure | {"pick": pick}, aside(caption)]


def _baseline_row(name: str, value: float, look: str = "") -> str:
    bar = f'<span class="bar"><span style="width:{max(value, 0):.1%}"></span></span>'
    cells = f"<td>{bar}</td><td>{two_decimals(value)}</td>"
    return f'<tr class="{look}"><th scope="row">{name}</th>{cells}</tr>'


def baselines_part(score: float, baselines: Mapping[str, float]) -> str:
    """The score beside what it would be had nothing been learned. The names are our own words."""
    rows = [_baseline_row("These two layers", score, "own")]
    rows += [_baseline_row(name, value) for name, value in baselines.items()]
    caption = '<caption class="unseen">The score beside its baselines</caption>'
    return f'<table class="baselines">{caption}{"".join(rows)}</table>'
