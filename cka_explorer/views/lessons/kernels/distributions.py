"""HSIC as MMD² between the joint sample and the product of its marginals, beside KL."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cka_core.formulas import centre_kernel, squared_distances
from cka_core.outcome import Outcome
from cka_core.validation import Matrix
from cka_explorer.data import references
from cka_explorer.figures.charts import Json, Panel, dots, figure
from cka_explorer.formatting import SCORE_DECIMALS, fixed, two_decimals
from cka_explorer.scenes.parameters import Range, Settings
from cka_explorer.views.lessons.curves import sweep
from cka_explorer.views.lessons.kernels.shared import paired_axes
from cka_explorer.views.lessons.lesson import Lesson, Shown, further

PAIR_SAMPLES = 25
PAIR_SIGMA = 1.0
_RHO = Range("rho", "Correlation of x and y, ρ", default=0.8, low=-0.95, high=0.95, step=0.05)
_SPAN = (-3.4, 3.4)


class Discrepancy(NamedTuple):
    """Average likenesses. Nothing here is centred."""

    within_real: float
    within_grid: float
    between: float

    @property
    def mmd_squared(self) -> float:
        return self.within_real + self.within_grid - 2 * self.between


def gaussian_pair(rho: float) -> Matrix:
    """Rows (x, y) drawn from a standard Gaussian pair with correlation `rho`."""
    x, other = np.random.RandomState(6).randn(2, PAIR_SAMPLES)
    return np.column_stack([x, rho * x + np.sqrt(1 - rho**2) * other])


def all_pairs(joint: Matrix) -> Matrix:
    """Every x with every y: the product of the sample's marginals."""
    x, y = joint.T
    return np.column_stack([np.repeat(x, len(y)), np.tile(y, len(x))])


def _kernel(points: Matrix) -> Matrix:
    """On the plane, this is the product of the kernels on x and on y."""
    return np.exp(-squared_distances(points) / (2 * PAIR_SIGMA**2))


@lru_cache(maxsize=256)
def pair_hsic(rho: float) -> float:
    """⟨K, L⟩ / n², the divisor under which HSIC is MMD² exactly."""
    x, y = np.hsplit(gaussian_pair(rho), 2)
    return float(np.mean(centre_kernel(_kernel(x)) * centre_kernel(_kernel(y))))


def mutual_information(rho: float) -> float:
    return -float(np.log1p(-(rho**2))) / 2


@lru_cache(maxsize=256)
def discrepancy(rho: float) -> Discrepancy:
    real = gaussian_pair(rho)
    kernel = _kernel(np.vstack([real, all_pairs(real)]))
    of_real, of_grid = slice(PAIR_SAMPLES), slice(PAIR_SAMPLES, None)
    return Discrepancy(
        within_real=float(kernel[of_real, of_real].mean()),
        within_grid=float(kernel[of_grid, of_grid].mean()),
        between=float(kernel[of_real, of_grid].mean()),
    )


def _finding(rho: float) -> str:
    found = discrepancy(rho)
    real, grid, between = (fixed(average, 4) for average in found)
    text = f"""The average likeness is {real} within the real pairs, {grid} within the grid, and
{between} between the two. So MMD² is {real} + {grid} − 2 × {between} ≈
**{fixed(found.mmd_squared, 3)}**. Now take CKA’s centred tables K and L, multiply them cell by
cell, and average. That is **HSIC**, the Hilbert–Schmidt Independence Criterion, and it is
**{fixed(pair_hsic(rho), 3)}** too."""
    if rho == 0:
        text += " A small sample’s HSIC stays a little above 0, by chance."
    return text


def _details(rho: float) -> str:
    return further(rf"""The two clouds are samples of the *joint distribution* and of the
*product of the marginals*. Our kernel is RBF, with a fixed width of {PAIR_SIGMA:g}. The match is
exact when HSIC is $\langle K, L\rangle/n^2$. Elsewhere we divide by $(n-1)^2$, which gives the
same CKA.

Mutual information compares the two distributions by their Kullback–Leibler divergence, the average
of $\ln(p/q)$ for their densities $p$ and $q$. So it needs those densities, where MMD needs only
samples. For our bell-shaped data it is
$-\tfrac{{1}}{{2}}\ln(1 - \rho^2)$, or about {two_decimals(mutual_information(rho))} here. That
grows without limit as $\rho$ nears ±1, while HSIC stays finite.""")


def _clouds(rho: float) -> Json:
    real, axes = gaussian_pair(rho), paired_axes(_SPAN, _SPAN)
    return figure(
        Panel("Real pairs", [dots(*real.T)], *axes),
        Panel("Every x with every y", [dots(*all_pairs(real).T, size=2.5)], *axes),
        alt="The paired samples, beside the grid of every x with every y.",
    )


def _curve(name: str, measure: Callable[[float], float], rho: float) -> Panel:
    return sweep(_RHO, rho, lambda at: {name: measure(at)}, x_title="Correlation, ρ", span=None)


def _show(settings: Settings) -> Shown:
    rho = settings.rho
    curves = figure(
        _curve("HSIC of the sample", pair_hsic, rho),
        _curve("Mutual information", mutual_information, rho),
        columns=1,
        alt="HSIC and mutual information against ρ. Both are lowest near 0.",
        slider=_RHO.key,
    )
    return Shown(
        label="MMD² between the two clouds",
        score=Outcome(discrepancy(rho).mmd_squared),
        beside={"HSIC": fixed(pair_hsic(rho), SCORE_DECIMALS)},
        finding=_finding(rho),
        parts={"picture": _clouds(rho), "comparison": curves, "details": _details(rho)},
    )


LESSON = Lesson(
    name="Distributions",
    question="How far is our data from data with no link at all?",
    parameters=[_RHO],
    show=_show,
    sources=[references.GRETTON_HSIC, references.GRETTON_MMD],
    text="""To measure the gap between two clouds, ask a kernel how alike their points are. Add the
average likeness within each cloud, and subtract twice the average between them. The result is the
squared **maximum mean discrepancy**, or MMD².""",
    to_try="Slide the correlation to 0, and watch the first cloud come to resemble the second.",
    caption=f"""The first cloud is {PAIR_SAMPLES} real pairs (x,&nbsp;y). The second is a grid that
pairs every x with every y. It shows how the data would look if x told us nothing about y.""",
    why="""When y depends strongly on x, the real pairs leave much of the grid empty, and the clouds
are far apart. Multiply out the centring in HSIC, and you get the same three averages. The lower
curve, **mutual information**, is another well-known measure of the same gap.""",
    remember="""**HSIC, the numerator of CKA, measures how far the data is from independence.** It
is the MMD² between these two clouds. With few samples, chance alone leaves a small gap.""",
    advanced=True,
)
