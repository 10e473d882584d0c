"""The cross-covariance matrix, its Hilbert–Schmidt norm, and the normalised ρ."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cka_core.outcome import Outcome
from cka_core.validation import Matrix
from cka_explorer.data import references
from cka_explorer.figures.charts import figure
from cka_explorer.formatting import two_decimals
from cka_explorer.scenes.parameters import Range, Settings
from cka_explorer.views.lessons.curves import sweep
from cka_explorer.views.lessons.kernels.shared import NOISE
from cka_explorer.views.lessons.lesson import Lesson, Shown, further
from cka_explorer.views.lessons.tables import Block, number_table, table_group

COVARIANCE_SAMPLES = 100

# Column j mixes X's features into Y's j-th. The first three columns are a rotation.
_MIXING = np.array([[2, 2, 1, 3, 0], [-2, 1, 2, 0, -3], [1, -2, 2, 0, 0]]) / 3
X_FEATURES, MOST_Y_FEATURES = map(int, _MIXING.shape)
_OF_X, _OF_Y = slice(X_FEATURES), slice(X_FEATURES, None)


class Terms(NamedTuple):
    cross_squares: float  # the sum of the squared cells of the cross-covariance matrix
    x_length: float
    y_length: float

    @property
    def score(self) -> float:
        return self.cross_squares / (self.x_length * self.y_length)


def mixed_pair(q: int, noise: float) -> tuple[Matrix, Matrix]:
    """Gaussian X, and a Y whose q features are noisy mixtures of X's."""
    random = np.random.RandomState(0)
    x = random.randn(COVARIANCE_SAMPLES, X_FEATURES)
    y = x @ _MIXING + noise * random.randn(COVARIANCE_SAMPLES, MOST_Y_FEATURES)
    return x, y[:, :q]


@lru_cache(maxsize=256)
def covariances(q: int, noise: float) -> Matrix:
    """Of X's and Y's features together, X's first."""
    return np.cov(np.hstack(mixed_pair(q, noise)), rowvar=False)


def terms(q: int, noise: float) -> Terms:
    joint = covariances(q, noise)
    return Terms(
        cross_squares=float(np.sum(joint[_OF_X, _OF_Y] ** 2)),
        x_length=float(np.linalg.norm(joint[_OF_X, _OF_X])),
        y_length=float(np.linalg.norm(joint[_OF_Y, _OF_Y])),
    )


def _feature_names(side: str, count: int) -> list[str]:
    return [f'<span class="of-{side}">{side}<sub>{k}</sub></span>' for k in range(1, count + 1)]


def _table(q: int, noise: float) -> str:
    table = number_table(
        "",
        covariances(q, noise),
        decimals=2,
        names=_feature_names("x", X_FEATURES) + _feature_names("y", q),
        outlined=Block(rows=range(X_FEATURES), columns=range(X_FEATURES, X_FEATURES + q)),
    )
    return table_group("Covariance of every pair of features", table)


def _finding(found: Terms) -> str:
    total, x, y = map(two_decimals, found)
    return rf"""The squares of the outlined cells add up to **{total}**. The top left block is X
with itself, and read as one list it has the length {x}. Y’s own block, at the bottom right, has the
length {y}. Dividing gives ${total}/({x} \times {y}) \approx
\mathbf{{{two_decimals(found.score)}}}$."""


def _details(q: int, noise: float) -> str:
    singular_values = np.linalg.svdvals(covariances(q, noise)[_OF_X, _OF_Y])
    squares = " + ".join(f"{value:.3f}^2" for value in singular_values)
    return further(rf"""The outlined block is $X_c^\top Y_c/(n-1)$, where $X_c$ and $Y_c$ are the n
centred samples. Its length as a list is called its Frobenius norm, or its Hilbert–Schmidt norm.
Rotating X or Y cannot change that length, because its square is also the sum of the block’s squared
*singular values*, the factors by which it stretches space:
${squares} \approx {two_decimals(terms(q, noise).cross_squares)}$.""")


def _show(settings: Settings) -> Shown:
    q, noise = settings.q, settings.noise
    found = terms(q, noise)
    curve = sweep(NOISE, noise, lambda at: {"Linear CKA": terms(q, at).score})
    return Shown(
        label="Linear CKA, from covariances",
        score=Outcome(found.score),
        finding=_finding(found),
        parts={
            "picture": _table(q, noise),
            "comparison": figure(curve, alt="The score falls as noise grows.", slider=NOISE.key),
            "details": _details(q, noise),
        },
    )


LESSON = Lesson(
    name="Covariance",
    question="What becomes of correlation when each side has several features?",
    parameters=[Range("q", "Features of Y, q", default=2, low=1, high=MOST_Y_FEATURES), NOISE],
    show=_show,
    sources=[references.ROBERT],
    text=f"""Tall people tend to be heavy, so height and weight have a positive **covariance**. It
is the dot product of two centred columns, divided by one less than the number of samples. Here X
has {X_FEATURES} features, and each feature of Y is a mixture of them.""",
    to_try="With no noise, give Y three features, to make it a rotated copy of X. Then add noise.",
    caption="""The outlined block pairs X’s features with Y’s. It is called the **cross-covariance
matrix**.""",
    why="""Squaring stops positive and negative cells from cancelling, and dividing keeps the score
between 0 and 1. Noise makes Y’s own block larger without tying Y to X, so it lowers the score.""",
    remember="""**Linear CKA is a squared correlation for many features at once.** Statisticians
know it as the *RV coefficient*.""",
    advanced=True,
)
