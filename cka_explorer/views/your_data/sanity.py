"""Kornblith et al.'s sanity check: is a layer most like its counterpart in another network?"""

from functools import cache

import numpy as np

from cka_core.formulas import Stack
from cka_explorer.data import digits
from cka_explorer.figures import charts, palette
from cka_explorer.figures.prose import prose
from cka_explorer.layers.results import caption
from cka_explorer.scenes.sitemap import link_to
from cka_explorer.scenes.views import Content

# Scores this close, relative to their size, are a tie.
_TIE = 1e-9


def count_matches(scores: Stack) -> int:
    """How many rows of a stack of square matrices peak on the diagonal, and nowhere else."""
    own = np.diagonal(scores, axis1=-2, axis2=-1)
    others = np.where(np.eye(scores.shape[-1], dtype=bool), -np.inf, scores).max(axis=-1)
    return int((own - others > _TIE * np.abs(own)).sum())


def _sanity_figure() -> charts.Json:
    scores = digits.measure_scores()
    tried = next(iter(scores.values()))[..., 0].size
    names = sorted(scores, key=lambda name: -count_matches(scores[name]))
    found = [count_matches(scores[name]) for name in names]
    texts = [f"{count} of {tried}" for count in found]
    bars = charts.bars(found, [], colour=palette.SCORE, orientation="h", text=texts) | {
        "y": names,
        "textposition": "outside",
        "cliponaxis": False,
        "hovertemplate": "%{y}: %{text}<extra></extra>",
    }
    ticks = [0, tried / 2, tried]
    across = charts.axis("Counterpart found", (0, 1.35 * tried), tickvals=ticks, showgrid=False)
    panel = charts.Panel(
        "", [bars], across, charts.axis(autorange="reversed", dtick=1, ticklabelstandoff=10)
    )
    alt = "How often each measure finds the counterpart. " + "; ".join(
        f"{name}: {text}" for name, text in zip(names, texts, strict=True)
    )
    return charts.figure(panel, alt=alt, height=3 + 1.5 * len(names))


@cache
def sanity_check() -> Content:
    text = prose(
        "## Which measures find the matching layer?\n\n"
        "Take a layer of one trained network, and ask which layer of another is most like it. "
        "The answer should be its counterpart, at the same depth (Kornblith et al., 2019). The "
        "bars count how often that answer is given by CKA, and by the other measures of likeness "
        f"that [Invariances]({link_to('invariances')}) describes."
    )
    note = caption(
        f"Each layer of the {len(digits.TRAINED)} trained networks was tried against each of the "
        f"others, on all {digits.IMAGES} images, whatever the controls say. A guess would be right "
        f"{1 / len(digits.LAYERS):.0%} of the time. The networks are small and the trials few, so "
        "small gaps among the leaders mean little."
    )
    return [text, _sanity_figure(), note]
