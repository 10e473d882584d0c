"""CKA, HSIC, and the centred Gram matrix that they are made of."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cka_core import formulas
from cka_core._engine.arithmetic import rescale
from cka_core._engine.products import make_kernel, pair_products
from cka_core._engine.sides import prepare_side
from cka_core._engine.tiles import centred_matrix, cut_rows
from cka_core.errors import Reason, UndefinedError
from cka_core.formulas import Stack
from cka_core.validation import Matrix, Options, Samples, as_paired_samples, check_options

# Up to about this many values, a call of the engine costs more than the arithmetic.
SMALL_VALUES = 4096
# The formulas keep their digits for entries from 2^−60 to 2^60, bandwidths within these bounds,
# and a debiased Gram matrix that keeps this share of its squared norm.
_ORDINARY_EXPONENT = 60
_ORDINARY_BANDWIDTHS = (0.01, 10)
_LEAST_SHARE_KEPT = 1e-6


def cka(
    x: ArrayLike,
    y: ArrayLike,
    *,
    kernel: str = "linear",
    debiased: bool = False,
    bandwidth: float = 1.0,
) -> float:
    """Centered Kernel Alignment of X (n×p) and Y (n×q), whose rows are the same n samples.

    `kernel` is "linear" or "rbf". For "rbf", each side's σ is `bandwidth` times its median
    distance. The score lies in [0, 1], or in [−1, 1] when `debiased`.

    Raises `UndefinedError` if there is no score, and `InputError` for malformed input.

    >>> round(cka([[-1, 0], [0, 1], [1, -1]], [[-0.5, 0], [-0.5, 1], [1, -1]]), 8)
    0.91626136
    """
    options = check_options(kernel, debiased, bandwidth)
    first, second = as_paired_samples(x, y)
    if _is_small(first, second, options) and _is_ordinary(np.concatenate((first, second), 1)):
        score = float(_by_formula(first, second, options))
        if not math.isnan(score):
            return min(1.0, max(-1.0 if debiased else 0.0, score))
    return pair_products(first, second, options).cka(0, 1)


def cka_stack(xs: Stack, ys: Stack, options: Options = Options()) -> Stack:
    """`cka` of each pair from two stacks of small float matrices, or NaN where it is undefined.

    The stacks broadcast against each other, so either may be a single matrix.

    >>> x = np.array([[-1.0, 0], [0, 1], [1, -1]])
    >>> cka_stack(x, np.stack([2 * x, 0 * x])).tolist()
    [1.0, nan]
    """
    shape = np.broadcast_shapes(xs.shape[:-2], ys.shape[:-2])
    if xs.shape[-2] < options.fewest_samples:
        return np.full(shape, np.nan)
    bounded = np.clip(_by_formula(xs, ys, options), -1.0 if options.debiased else 0.0, 1.0)
    scores = np.where(_is_ordinary(xs) & _is_ordinary(ys), bounded, np.nan)
    x_varies, y_varies = ((s != s[..., :1, :]).any(axis=(-2, -1)) for s in (xs, ys))
    xs, ys = (np.broadcast_to(stack, shape + stack.shape[-2:]) for stack in (xs, ys))
    for place in map(tuple, np.argwhere(np.isnan(scores) & x_varies & y_varies)):
        products = pair_products(xs[place], ys[place], options)
        if not products.undefined(0, 1):
            scores[place] = products.cka(0, 1)
    return scores


def _is_small(x: Stack, y: Stack, options: Options) -> bool:
    n, width = len(x), x.shape[1] + y.shape[1]
    if n < options.fewest_samples or not x.dtype == y.dtype == np.float64:
        return False
    if options.is_plain:
        return bool(max(n, width) * width <= SMALL_VALUES)
    return bool(n * n * width <= 16 * SMALL_VALUES)


def _is_ordinary(x: Stack) -> Stack:
    return np.asarray(abs(np.frexp(x)[1]).max(axis=(-2, -1)) <= _ORDINARY_EXPONENT)


@np.errstate(all="ignore")
def _by_formula(x: Stack, y: Stack, options: Options) -> Stack:
    """For ordinary entries: the scores, or NaN where the formulas have none or lose digits."""
    if options.is_plain:
        return formulas.linear_cka(x, y)
    return formulas.alignment(_centred_gram(x, options), _centred_gram(y, options))


def _centred_gram(x: Stack, options: Options) -> Stack:
    (low, high), (kernel, debiased, bandwidth) = _ORDINARY_BANDWIDTHS, options
    bandwidth = bandwidth if low <= bandwidth <= high else np.nan
    centred, gram = formulas.centred_gram(x, kernel, debiased, bandwidth)
    if not debiased:
        return centred
    kept = formulas.inner(centred, centred) / formulas.inner(gram, gram)
    return np.where(kept[..., None, None] > _LEAST_SHARE_KEPT, centred, np.nan)


def hsic(
    x: ArrayLike,
    y: ArrayLike,
    *,
    kernel: str = "linear",
    debiased: bool = False,
    bandwidth: float = 1.0,
) -> float:
    """The Hilbert–Schmidt independence criterion, with the same arguments as `cka`.

    The divisor is (n − 1)², or n(n − 3) when `debiased`. A constant side gives 0.

    >>> hsic([[-1, 0], [0, 1], [1, -1]], [[-0.5, 0], [-0.5, 1], [1, -1]])
    2.375
    """
    options = check_options(kernel, debiased, bandwidth)
    return pair_products(*as_paired_samples(x, y), options).hsic(0, 1)


def kernel_alignment(k: Matrix, ell: Matrix) -> float:
    """⟨K, L⟩/(‖K‖‖L‖) for two kernel matrices of ordinary size, with no centring."""
    UndefinedError.check(Reason.CONSTANT, not k.any(), not ell.any())
    return float(formulas.alignment(k, ell))


@np.errstate(all="ignore")
def centred_gram(samples: Samples, options: Options) -> Matrix:
    """K, or Kᵁ when debiased, at its true scale and for any input. Zeros for a constant side."""
    side, n = prepare_side(samples, "X"), len(samples)
    spans, matrix = cut_rows(n, 1), np.zeros((n, n))
    if made := side and make_kernel(side, options, spans, 1):
        scaled, _ = made
        rescale(centred_matrix(scaled, spans, options.debiased, matrix), scaled.exponent)
        matrix *= scaled.factor
    return matrix + 0.0  # no −0 on display
