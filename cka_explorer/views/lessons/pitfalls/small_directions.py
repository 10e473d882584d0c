"""Drop the feature that carries the label, and CKA hardly notices."""

from functools import cache

import numpy as np

from cka_core import cka
from cka_core.measures.shapes import procrustes_similarity
from cka_core.validation import Matrix
from cka_explorer.data import references
from cka_explorer.figures.charts import Panel, axis, figure, of_side, side_dots
from cka_explorer.formatting import two_decimals
from cka_explorer.scenes.parameters import Stops
from cka_explorer.scenes.sitemap import link_to
from cka_explorer.scenes.views import Content
from cka_explorer.views.lessons.lesson import Lesson
from cka_explorer.views.lessons.pitfalls.pitfall import Pitfall, Scores, nearest_setting
from cka_explorer.views.lessons.pitfalls.shared import probe_accuracy

SPREADS = (0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0)
CORNER_LABELS = np.array([1, -1, 1, -1])
LARGE_SPREAD = 10
_SPAN = (-1.3 * LARGE_SPREAD, 1.3 * LARGE_SPREAD)
_IN_THE_WILD = link_to("networks", x_network="DistilGPT2", y_network="DistilGPT2")


def corners(spread: float) -> Matrix:
    """The four rows (±10, ±spread). The sign of the second feature is the label."""
    across = np.repeat([-LARGE_SPREAD, LARGE_SPREAD], 2)
    return np.column_stack([across, spread * CORNER_LABELS])


@cache
def small_directions(spread: float) -> Scores:
    x = corners(spread)
    y = x[:, :1]
    return {
        "CKA": cka(x, y),
        "Procrustes": procrustes_similarity(x, y),
        "Probe accuracy on Y": probe_accuracy(y, CORNER_LABELS),
    }


def _panel(side: str, title: str, points: Matrix) -> Panel:
    # Larger hollow marks stay visible round the filled ones that Y puts on top of them.
    lower = side_dots(side, points[CORNER_LABELS < 0], hollow=True, size=19)
    upper = side_dots(side, points[CORNER_LABELS > 0], size=10)
    across, up = axis("Feature 1", _SPAN), axis("Feature 2", _SPAN)
    return Panel(of_side(side, title), [lower, upper], across, up)


def _picture(spread: float) -> Content:
    x = corners(spread)
    return figure(
        _panel("X", "X", x),
        _panel("Y", "Y: feature 1 only", x * (1, 0)),
        alt="Four points in two classes, one above the other. In Y the classes coincide.",
    )


def _finding(spread: float) -> str:
    x, scores = corners(spread), small_directions(spread)
    on_x, on_y = probe_accuracy(x, CORNER_LABELS), scores["Probe accuracy on Y"]
    large, small = LARGE_SPREAD**2, f"{spread**2:g}"
    return f"""CKA rounds to **{two_decimals(scores["CKA"])}**. Yet a **probe**, which fits a
straight cut between the classes, falls from {on_x:.0%} right on X to **{on_y:.0%}** on Y, which is
no better than guessing. Had Y kept only feature 2, and so the classes, CKA would be
{two_decimals(cka(x, x[:, 1:]))}.

[CKA weighs each direction by its variance]({link_to("kernels", part="Directions")}), which is its
spread squared. So the score is the cosine between X’s weights ({large},&nbsp;{small}) and Y’s
({large},&nbsp;0)."""


_PITFALL = Pitfall(
    slider=Stops("spread", "Spread of feature 2, s", 1.0, SPREADS),
    scores=small_directions,
    score_label="Linear CKA, after losing feature 2",
    picture=_picture,
    finding=_finding,
    prediction=nearest_setting(
        "Which spread brings the score down to about {target}?",
        small_directions,
        target=0.9,
        settings={"b": 3.0, "a": 5.0, "c": 7.0},
    ),
)
LESSON = Lesson(
    name="Small directions",
    question="How large must a lost feature be before CKA notices?",
    parameters=_PITFALL.parameters,
    show=_PITFALL.show,
    sources=[references.DING],
    text=f"""X is four points, which lie {LARGE_SPREAD} to the left or right of the centre, and a
distance $s$ above or below it. The upper two are one class, and the lower two are another. Y keeps
only feature 1, so it can no longer tell the classes apart.""",
    to_try=f"Raise the spread step by step to {LARGE_SPREAD}, and watch when the score gives way.",
    caption="One class is filled and the other is hollow. In Y they land on top of each other.",
    why=f"""A direction a tenth as wide gets only a hundredth of the weight, however much it
matters. Another measure, **Procrustes** similarity, does not square the spreads, so it falls
sooner.

**In the wild.** Five layers of DistilGPT2 look almost identical, because a single neuron holds most
of their variance and drowns out the rest. [See them on Real networks]({_IN_THE_WILD}).""",
    remember="""**A high score only says that the widest directions agree.** If a detail matters to
you, check it with a probe.""",
)
