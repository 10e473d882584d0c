"""One bad entry, in a copy and in two unrelated matrices."""

from functools import cache

from cka_core import cka
from cka_core.validation import Matrix
from cka_explorer.data import references
from cka_explorer.figures import palette
from cka_explorer.figures.charts import Panel, axis, dots, figure, label, of_side
from cka_explorer.formatting import two_decimals
from cka_explorer.scenes.parameters import Stops
from cka_explorer.scenes.sitemap import link_to
from cka_explorer.scenes.views import Content
from cka_explorer.views.lessons.lesson import Lesson
from cka_explorer.views.lessons.pitfalls.pitfall import Pitfall, Scores, nearest_setting
from cka_explorer.views.lessons.pitfalls.shared import DISTANCES, unrelated_pair

# From here on the other samples shrink to a spot, and leave room for a word on what it is.
_FAR_ENOUGH_TO_NAME = 30


def _with_outlier(x: Matrix, offset: float) -> Matrix:
    spoiled = x.copy()
    spoiled[0, 0] += offset
    return spoiled


def outlier_pairs(offset: float) -> dict[str, tuple[Matrix, Matrix]]:
    """A copy with the outlier on one side, and unrelated data with it on both."""
    x, y = unrelated_pair()
    return {
        "Copy": (x, _with_outlier(x, offset)),
        "Unrelated": (_with_outlier(x, offset), _with_outlier(y, offset)),
    }


@cache
def one_outlier(offset: float) -> Scores:
    return {name: cka(x, y) for name, (x, y) in outlier_pairs(offset).items()}


def outlier_left_out(offset: float) -> Scores:
    return {name: cka(x[1:], y[1:]) for name, (x, y) in outlier_pairs(offset).items()}


def _picture(offset: int) -> Content:
    span = (-4 - offset / 10, 4 + offset * 1.1)
    across = axis(of_side("X", "Feature 1 of X"), span)
    up = axis(of_side("Y", "Feature 1 of Y"), span)
    panels = []
    for name, (x, y) in outlier_pairs(offset).items():
        others = dots(x[1:, 0], y[1:, 0], colour=palette.NEUTRAL, size=5)
        hit = x[:1, 0], y[:1, 0]
        traces = [others, dots(*hit, size=7), dots(*hit, symbol="circle-open", size=17)]
        if offset >= _FAR_ENOUGH_TO_NAME:
            beyond = 2 + offset / 20
            traces.append(label(beyond, beyond, f"{len(x) - 1} others", "top right"))
        panels.append(Panel(name, traces, across, up))
    alt = "The first feature of Y against that of X, for the copy and for the unrelated pair."
    return figure(*panels, alt=f"{alt} A ring marks the altered sample.")


def _finding(offset: int) -> str:
    copy, unrelated = map(two_decimals, one_outlier(offset).values())
    scores = f"the copy scores **{copy}** and the unrelated pair scores **{unrelated}**."
    if offset == 0:
        return f"With no outlier, {scores} Slide to move the ringed sample."
    copy, unrelated = map(two_decimals, outlier_left_out(offset).values())
    return f"""With {offset} added, {scores} If we leave out the ringed sample, they score {copy}
and {unrelated}."""


_PITFALL = Pitfall(
    slider=Stops("offset", "Added to one entry", 100, DISTANCES),
    scores=one_outlier,
    score_label="Linear CKA with the copy",
    picture=_picture,
    finding=_finding,
    prediction=nearest_setting(
        "Adding how much brings the copy’s score to about {target}?",
        one_outlier,
        target=0.5,
        settings={"a": 5, "b": 20, "c": 80},
    ),
)
LESSON = Lesson(
    name="One outlier",
    question="How far must one sample stray to spoil a perfect score?",
    parameters=_PITFALL.parameters,
    show=_PITFALL.show,
    sources=[references.DAVARI],
    text="""X has 100 samples of 10 features, mostly between −2 and 2. Y is a **copy**, but a faulty
sensor can add to just one of its numbers, and so make that sample an **outlier**. In a second test
X and Y are **unrelated**, but the same fault hits both.""",
    to_try="Slide down to 0 to repair the fault. Then let it grow again, and follow both curves.",
    caption="""Each dot is one sample, placed by its first feature in X and in Y. The ring marks the
sample that the fault hits.""",
    why=f"""A sample 10 times as far out has a dot product with itself that is 100 times as large.
That one cell can outweigh the rest of the Gram matrix, because
[CKA weighs each direction by its variance]({link_to("kernels", part="Directions")}). The score then
mostly reports whether X and Y share the outlier.""",
    remember="""**One outlier can destroy a score, or fake one.** Look for samples that lie far from
the rest, and score again without them. If the answer changes, report both.""",
)
