from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from cka_core import InputError, UndefinedError, cka, independence_test
from tests.core.routes import ROUTES, chance_level, route

X, Y = np.random.RandomState(0).randn(2, 70, 2)


@pytest.mark.parametrize(("kernel", "width"), [("linear", 1), ("linear", 50), ("rbf", 1)])
def test_the_null_is_the_cka_of_each_seeded_shuffle(kernel, width):
    x, options = np.tile(X, width), {"kernel": kernel, "bandwidth": 0.5}
    result = independence_test(x, Y, permutations=20, seed=7, **options)
    random = np.random.RandomState(7)
    null = np.array([cka(x, Y[random.permutation(len(Y))], **options) for _ in range(20)])
    np.testing.assert_allclose(result.null, null, atol=1e-13)
    assert result.statistic == pytest.approx(cka(x, Y, **options), abs=1e-13)
    assert result.p_value == (1 + (null >= result.statistic).sum()) / 21


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_ties_count_even_when_rounding_splits_them(kernel):
    # Against one-hot rows, every shuffle has the same score.
    assert independence_test(np.eye(9) * 0.1 + 0.7, Y[:9], kernel=kernel).p_value == 1


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_false_positive_rate_is_the_level(kernel):
    random, trials = np.random.RandomState(1), 400
    p_values = [
        independence_test(*random.randn(2, 15, 2), kernel=kernel, permutations=39, seed=i).p_value
        for i in range(trials)
    ]
    for level in (0.05, 0.5):
        assert stats.binomtest(sum(p <= level for p in p_values), trials, level).pvalue > 0.01


def test_only_rbf_finds_a_circle():
    angle = np.random.RandomState(0).uniform(0, 2 * np.pi, 150)
    x, y = np.cos(angle), np.sin(angle)
    assert independence_test(x, y, permutations=199, bandwidth=0.5).p_value == 1 / 200
    assert independence_test(x, y, permutations=199, kernel="linear").p_value > 0.05


def test_the_test_is_undefined_where_cka_is():
    for x, y, side in [(X * 0, Y, "X"), (X, Y * 0, "Y"), (X * 0, Y * 0, "X and Y")]:
        with pytest.raises(UndefinedError, match="constant") as caught:
            independence_test(x, y)
        assert caught.value.side == side
    with pytest.raises(UndefinedError, match="too_few_samples"):
        independence_test([1], [2])


@pytest.mark.parametrize(
    "options",
    [{"permutations": value} for value in (0, 9.5, True, 10**12)]
    + [{"seed": value} for value in (-1, None, 2**32)],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        independence_test(X, Y, **options)


@pytest.mark.parametrize("debiased", [False, True])
@pytest.mark.parametrize(("kernel", "width"), [("linear", 1), ("linear", 4), ("rbf", 1)])
def test_the_chance_level_is_the_mean_over_all_shuffles(kernel, width, debiased):
    x, y = np.tile(X[:5], width) + 3, Y[:5]
    options = {"kernel": kernel, "debiased": debiased}
    mean = np.mean([cka(x, y[list(order)], **options) for order in permutations(range(5))])
    assert chance_level(x, y, **options) == pytest.approx(mean, abs=1e-13)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("name", ROUTES)
def test_the_chance_level_is_the_same_on_every_route(name, kernel):
    x, y = np.tile(X[:20], 12), Y[:20]
    expected = chance_level(X[:20], y, kernel=kernel)
    with route(name):
        assert chance_level(x * 1e200, y + 1e3, kernel=kernel) == pytest.approx(expected)
        with pytest.raises(UndefinedError, match="constant"):
            chance_level(x, y * 0, kernel=kernel, debiased=True)


def test_the_result_names_its_kernel():
    x = np.arange(9)
    assert repr(independence_test(x, x, bandwidth=2)).startswith("RBF (bandwidth 2) CKA 1.0000")
    assert repr(independence_test(x, x, kernel="linear")).startswith("Linear CKA 1.0000")
