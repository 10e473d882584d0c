"""The permutation test: shuffled scores, the observed one, and the p-value."""

from functools import cache

import numpy as np

from cka_core import independence_test
from cka_core.independence import IndependenceResult
from cka_core.intervals import P_VALUE_CAVEAT
from cka_core.outcome import Outcome
from cka_core.validation import Matrix
from cka_explorer.data import references
from cka_explorer.figures.charts import Json, Panel, axis, bars, figure, line
from cka_explorer.formatting import fixed, score_name, two_decimals
from cka_explorer.scenes.parameters import Choice, Settings, Stops
from cka_explorer.scenes.sitemap import link_to
from cka_explorer.views.lessons.kernels.shared import (
    INDEPENDENT,
    SHAPE,
    SHAPES,
    paired_axes,
    paired_dots,
)
from cka_explorer.views.lessons.lesson import Lesson, Shown

SAMPLE_COUNTS = (5, 10, 15, 20, 30, 50, 100)
SHUFFLES = 999
SIGNIFICANCE = 0.05
DRAW_NOISE = 0.2
_BINS = 30
_SPAN = (-1.7, 1.7)


def shape_at_random(shape: str, samples: int) -> tuple[Matrix, Matrix]:
    """Independent draws from a noisy shape, as the permutation test assumes.

    A larger sample begins with the smaller one.
    """
    random = np.random.RandomState(5)
    x, y = SHAPES[shape](*random.uniform(-1, 1, (2, max(SAMPLE_COUNTS))))
    y = y + DRAW_NOISE * random.randn(len(y))
    return x[:samples], y[:samples]


@cache
def shuffle_test(shape: str, samples: int, kernel: str) -> IndependenceResult:
    x, y = shape_at_random(shape, samples)
    return independence_test(x, y, kernel=kernel, permutations=SHUFFLES)


def _points(shape: str, samples: int) -> Json:
    x, y = shape_at_random(shape, samples)
    traces = paired_dots(x, y, _SPAN, _SPAN)
    panel = Panel(f"{shape}, with a little noise", traces, *paired_axes(_SPAN, _SPAN), square=True)
    return figure(panel, alt=f"A scatter plot of {samples} samples of the shape {shape}.")


def _histogram(test: IndependenceResult) -> Json:
    highest = 1.05 * max(test.statistic, float(test.null.max()))
    counts, edges = np.histogram(test.null, _BINS, (0, highest))
    heights = (0, 1.15 * float(counts.max()))
    middles = ((edges[:-1] + edges[1:]) / 2).round(4).tolist()
    traces = [
        bars(middles, counts, "Shuffled", width=highest / _BINS),
        line([test.statistic, test.statistic], heights, name="Real pairing"),
    ]
    panel = Panel("", traces, axis("CKA", (0, highest)), axis("Number of shuffles", heights))
    alt = "A histogram of the shuffled scores, with a line at the score of the real pairing."
    return figure(panel, alt=alt)


def verdict(significant: bool, independent: bool) -> str:
    if significant and independent:
        return f"""That looks like more than chance, yet x and y were drawn independently. It is a
false alarm, as about one such test in {1 / SIGNIFICANCE:.0f} will be."""
    if significant:
        return "That is small, so the score is **more than chance**."
    if independent:
        return "So the score **could be chance**, and it is: x and y were drawn independently."
    return "So the score **could be chance**. Yet y does depend on x, and the test has missed it."


def _finding(test: IndependenceResult, shape: str) -> str:
    as_high = round(test.p_value * (1 + SHUFFLES)) - 1
    conclusion = verdict(test.p_value <= SIGNIFICANCE, independent=shape == INDEPENDENT)
    return f"""The real pairing scores **{two_decimals(test.statistic)}**, and the shuffles average
{two_decimals(float(test.null.mean()))}. It is matched or beaten by {as_high or "none"} of them.
Counting the real pairing too, that is {1 + as_high} in {1 + SHUFFLES}, a share called the
**p-value**: **{fixed(test.p_value)}**. {conclusion}"""


def _show(settings: Settings) -> Shown:
    shape, samples, kernel = settings.shape, settings.samples, settings.kernel.lower()
    test = shuffle_test(shape, samples, kernel)
    chance, p_value = two_decimals(float(test.null.mean())), fixed(test.p_value)
    return Shown(
        label=f"{score_name(kernel)} of the real pairing",
        score=Outcome(test.statistic),
        beside={"Average shuffle": chance, "p-value": p_value},
        finding=_finding(test, shape),
        parts={"picture": _points(shape, samples), "comparison": _histogram(test)},
        facts={"p_value": p_value, "chance": chance},
    )


LESSON = Lesson(
    name="Chance",
    question="How can we tell whether a score is more than luck?",
    parameters=[
        SHAPE,
        Choice("kernel", "Kernel", "RBF", ("RBF", "Linear")),
        Stops("samples", "Samples, n", 30, SAMPLE_COUNTS),
    ],
    show=_show,
    sources=[references.GRETTON_TEST],
    text=f"""Each sample pairs an x with a y. Now **shuffle** the y values like a pack of cards, and
deal them out again. The numbers are the same, but any link between x and y is gone. We do that
{SHUFFLES} times, and score each shuffle.""",
    to_try="Lower the samples to 5, and watch the bars. Then see which shapes each kernel finds.",
    caption="""The bars count the shuffles’ scores. The linear kernel looks for a straight-line
trend, and RBF (radial basis function) for samples that are close in both x and y.""",
    why=f"""A few random points often fall into a pattern by accident, so shuffles score above 0.
By custom, a score counts as more than chance when its p-value is {SIGNIFICANCE} or less. A larger
p-value does not prove that x and y are unrelated.

{P_VALUE_CAVEAT} To see an untrained network pass, go to the pitfall called
[Wrong baseline]({link_to("pitfalls", part="Wrong baseline")}).""",
    remember="""**A score means little until you know what chance gives.** Shuffle only Y’s rows,
and compare.""",
)
