from fractions import Fraction

import numpy as np
import pytest

from cka_core.derivation import derive, exact_matrix
from cka_core.transforms import rotate
from cka_core.validation import Options

X = exact_matrix([[-1, 0], [0, 1], [1, -1]])
Y = exact_matrix([["-0.5", 0], ["-0.5", 1], [1, -1]])


def test_every_step():
    steps = derive(X, Y)
    assert steps.x.gram.tolist() == [[1, 0, -1], [0, 1, -1], [-1, -1, 2]]
    assert steps.y.gram.tolist() == [[0.25, 0.25, -0.5], [0.25, 1.25, -1.5], [-0.5, -1.5, 2]]
    assert steps.cross.tolist() == [[1.5, -1], [-1.5, 2]]
    assert (steps.x.squared_norm, steps.y.squared_norm, steps.inner) == (10, 10.75, 9.5)
    assert steps.products.sum() == 9.5
    assert (steps.squared_score, steps.hsic) == (Fraction(361, 430), 2.375)


def test_rbf_steps_lead_to_the_score():
    steps = derive(X, Y, Options("rbf"))
    assert steps.score.value == pytest.approx(0.99008321, abs=5e-9)
    assert steps.inner / steps.squared_denominator**0.5 == pytest.approx(steps.score.value)


def test_rounding_error_is_shown_as_zero():
    turned = derive(X, rotate(X, 30)).y
    assert turned.means.tolist() == [0, 0]
    assert turned.gram[0, 1] == 0
    assert not np.signbit(turned.gram[0, 1])


@pytest.mark.parametrize(
    ("x", "debiased", "reason"),
    [
        ([[1, 2]], False, "too_few_samples"),
        ([[1], [2], [4]], True, "too_few_samples"),
        ([["0.1"]] * 4, False, "constant"),
        (np.eye(4, dtype=int).tolist(), True, "zero_self_hsic"),
    ],
)
def test_undefined_in_fractions_as_in_floats(x, debiased, reason):
    x, y = exact_matrix(x), exact_matrix([[i * i] for i in range(len(x))])
    options = Options(debiased=debiased)
    exact, rounded = (derive(a, y, options).score.undefined for a in (x, x.astype(float)))
    assert exact.reason == rounded.reason == reason
    assert exact.side == rounded.side
