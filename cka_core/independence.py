"""Is it more than chance? The permutation test."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cka_core._engine.shuffles import shuffle_scorer
from cka_core._engine.sides import prepare_side
from cka_core.errors import Reason, UndefinedError
from cka_core.validation import Matrix, Options, as_paired_samples, as_whole, check_options

MOST_PERMUTATIONS = 10_000_000
# A shuffle this close to the observed score is a tie that rounding has split.
TIE_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class IndependenceResult:
    """The observed CKA, its p-value, and the CKA of each shuffle."""

    statistic: float
    p_value: float
    null: Matrix
    kernel: str = "rbf"
    bandwidth: float = 1.0

    def __repr__(self) -> str:
        title = Options(self.kernel, False, self.bandwidth).title
        return (
            f"{title} {self.statistic:.4f}, p-value {self.p_value:.3g}\n"
            f"  {len(self.null):,} shuffles scored {self.null.mean():.4f} on average, "
            f"and {self.null.max():.4f} at most"
        )


@np.errstate(all="ignore")
def independence_test(
    x: ArrayLike,
    y: ArrayLike,
    *,
    kernel: str = "rbf",
    permutations: int = 999,
    seed: int = 0,
    bandwidth: float = 1.0,
) -> IndependenceResult:
    """Test whether X and Y are independent, by scoring X against Y with its rows shuffled.

    The p-value is (1 + the shuffles whose CKA is at least the observed)/(1 + `permutations`).
    The same `seed` always gives the same shuffles. Raises as `cka` does.

    >>> x = np.linspace(-1, 1, 101)
    >>> independence_test(x, x**2, permutations=99).p_value
    0.01
    """
    options = check_options(kernel, False, bandwidth)
    permutations = as_whole(permutations, "permutations", 1, MOST_PERMUTATIONS)
    random = np.random.RandomState(as_whole(seed, "seed", 0, 2**32 - 1))
    x, y = as_paired_samples(x, y)
    first, second, n = prepare_side(x, "X"), prepare_side(y, "Y"), len(x)
    UndefinedError.check(Reason.TOO_FEW_SAMPLES, n < 2, n < 2)
    UndefinedError.check(Reason.CONSTANT, not first, not second)
    assert first and second
    score = shuffle_scorer(first, second, options)
    statistic = min(1.0, max(0.0, score(np.arange(n))))
    shuffled = (score(random.permutation(n)) for _ in range(permutations))
    null = np.fromiter(shuffled, np.float64, permutations).clip(0, 1)
    at_least = int(np.count_nonzero(null >= statistic - TIE_TOLERANCE))
    p_value = (1 + at_least) / (1 + permutations)
    return IndependenceResult(statistic, p_value, null, options.kernel, options.bandwidth)
