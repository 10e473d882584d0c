import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from cka_core import UndefinedError
from cka_core.alignment import centred_gram
from cka_core.derivation import derive
from cka_core.formulas import centre_kernel, squared_distances, u_centre
from cka_core.validation import Options
from tests.core.hard_inputs import hard_inputs
from tests.core.oracle import centred
from tests.core.routes import ROUTES, route

INPUTS = hard_inputs(15)
WHOLE = np.array([[0, 0], [1, 2], [3, 1], [2, 5], [7, 3]])
EXACT_GRAM = (WHOLE @ WHOLE.T).astype(object) * Fraction(1, 3)


def test_centring_a_kernel_of_fractions_is_exactly_hkh():
    h = np.eye(5, dtype=int).astype(object) - Fraction(1, 5)
    assert (centre_kernel(EXACT_GRAM) == h @ EXACT_GRAM @ h).all()


def test_u_centring_fractions_is_exact():
    result = u_centre(EXACT_GRAM)
    whole, _ = centred(WHOLE, debiased=True)
    assert (result == whole * Fraction(1, 3 * 4 * 3)).all()
    assert all(type(value) is Fraction for value in result.flat)
    with pytest.raises(UndefinedError, match="too_few_samples"):
        _ = derive(EXACT_GRAM[:3], EXACT_GRAM[:3], Options(debiased=True)).x.gram


def test_squared_distances_are_exact_for_whole_numbers():
    assert np.array_equal(squared_distances(WHOLE + 2**62), cdist(WHOLE, WHOLE, "sqeuclidean"))


@given(arrays(float, st.tuples(st.integers(2, 15), st.integers(1, 3)), elements=st.integers(-3, 3)))
def test_sigma_follows_the_median_rule(x):
    squares = cdist(x, x, "sqeuclidean")
    zero_median = np.median(squares) == 0 and squares.any()
    median = np.median(squares[squares > 0] if zero_median else squares)
    half = derive(x * 0.1 + 0.7, x, Options("rbf", False, 2.0)).x
    assert (half.sigma or 0) == pytest.approx(0.2 * math.sqrt(median))
    assert half.has_zero_median == zero_median
    assert half.kernel_matrix == pytest.approx(np.exp(-squares / (8 * median or 1)))


@pytest.mark.parametrize(("bandwidth", "expected"), [(1e-200, np.eye(5)), (1e200, np.ones((5, 5)))])
def test_the_kernel_matrix_is_shown_at_any_bandwidth(bandwidth, expected):
    half = derive(WHOLE * 1.0, WHOLE, Options("rbf", False, bandwidth)).x
    assert (half.kernel_matrix == expected).all()


@pytest.mark.parametrize("debiased", [False, True])
@pytest.mark.parametrize(("kernel", "bandwidth"), [("linear", 1), ("rbf", 0.1), ("rbf", 1e40)])
@pytest.mark.parametrize("kind", ["ordinary", "int64 limits", "mostly one row", "outlier 1e+09"])
def test_the_displayed_matrix_has_its_true_scale(kind, kernel, bandwidth, debiased):
    options = {"kernel": kernel, "debiased": debiased, "bandwidth": bandwidth}
    whole, scale = centred(INPUTS[kind], **options)
    expected = (whole * scale).astype(float)
    for name in ROUTES:
        with route(name):
            found = centred_gram(INPUTS[kind], Options(**options))
        np.testing.assert_allclose(found, expected, atol=1e-11 * np.abs(expected).max())


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_side_with_no_score_displays_as_zeros(kernel):
    assert not centred_gram(INPUTS["constant"], Options(kernel)).any()
    assert not centred_gram(INPUTS["one-hot"], Options(kernel, True)).any()
