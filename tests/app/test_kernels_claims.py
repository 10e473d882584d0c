"""Each claim of the Kernels page, on the function that the page calls."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.spatial.distance import cdist

from cka_core import cka
from cka_core.measures.subspaces import cca_r_squared
from cka_explorer.data.anscombe import ANSCOMBE
from cka_explorer.views.lessons.kernels import (
    centring,
    chance,
    correlation,
    covariance,
    directions,
    distributions,
    feature_map,
    hsic_forms,
    kernel_trick,
    labels,
    samples,
    scale,
    shared,
)
from tests.app.opening import parts_of, score_of

approx = pytest.approx


def plain_rbf_cka(x, y, bandwidth):
    n = len(x)
    h = np.eye(n) - 1 / n
    grams = []
    for side in (x, y):
        rows = np.reshape(side, (n, -1))
        squares = cdist(rows, rows, "sqeuclidean")
        median = np.median(squares) or np.median(squares[squares > 0])
        grams.append(h @ np.exp(-squares / (2 * bandwidth**2 * median)) @ h)
    return np.trace(grams[0] @ grams[1]) / np.linalg.norm(grams[0]) / np.linalg.norm(grams[1])


def test_anscombes_sets_have_the_published_statistics():
    rows = correlation.statistics(1.0)
    published = [[value] * 4 for value in (9, 7.5, 11, 4.125, 0.816, 0.6665)]
    assert np.array(list(rows.values())[:-1]) == approx(np.array(published), abs=0.003)
    assert rows["Linear CKA"] == approx(np.square(rows["Correlation"]))
    for name, (x, _) in ANSCOMBE.items():
        fit = correlation._set_panel(name).traces[0]
        assert fit["y"] == approx([3 + 0.5 * end for end in fit["x"]], abs=0.005)
        is_tied = np.median(abs(np.subtract.outer(x, x))) == 0
        assert is_tied == (f"In set {name} " in correlation.LESSON.details)


def test_rbf_cka_tells_anscombes_sets_apart_until_it_is_wide():
    scores = correlation.statistics(1.0)["RBF CKA"]
    assert scores == approx([plain_rbf_cka(*pair, 1) for pair in ANSCOMBE.values()])
    assert np.diff(sorted(scores)).min() > 0.1
    assert correlation.statistics(20.0)["RBF CKA"] == approx([0.6665] * 4, abs=0.003)


def rho(q, noise):
    return covariance.terms(q, noise).score


@given(q=st.integers(1, covariance.MOST_Y_FEATURES), noise=st.floats(0, 2))
def test_rho_is_linear_cka(q, noise):
    assert rho(q, noise) == approx(cka(*covariance.mixed_pair(q, noise)))


def test_rho_is_one_for_a_rotation_and_falls_with_noise():
    assert rho(3, 0) == approx(1)
    for q in range(1, covariance.MOST_Y_FEATURES + 1):
        assert (np.diff([rho(q, noise) for noise in shared.NOISE.values()]) < 0).all()


@pytest.mark.parametrize("n", range(3, samples.MOST_SMALL_SIZE + 1))
@pytest.mark.parametrize("p", range(1, samples.MOST_SMALL_SIZE + 1))
def test_both_routes_reach_the_same_whole_numbers(n, p):
    x, y = samples.whole_number_pair(n, p)
    assert not x.sum(axis=0).any() and not y.sum(axis=0).any()
    top, left, right = totals = samples.by_columns(x, y)[1:]
    assert totals == samples.by_rows(x, y)[1:]
    assert all(total.is_integer() for total in totals)
    assert top / np.sqrt(left * right) == approx(cka(x, y))


def test_both_routes_reproduce_the_worked_example():
    for route in (samples.by_columns, samples.by_rows):
        assert route(shared.SMALL_X, scale.WORKED_Y)[1:] == (9.5, 10, 10.75)


def test_the_parabola_scores_zero_linear_and_its_reference_value_under_rbf():
    (linear, _), rbf = kernel_trick.shape_scores("Parabola", 0.0)
    assert linear == approx(0, abs=1e-12)
    assert rbf[1.0][0] == approx(0.32355, abs=5e-6)


@pytest.mark.parametrize("shape", shared.SHAPES)
def test_rbf_sees_every_dependence_and_turns_linear_when_wide(shape):
    (linear, _), rbf = kernel_trick.shape_scores(shape, 0.0)
    score, by_chance = rbf[0.3]
    assert score == approx(plain_rbf_cka(*kernel_trick.shape_on_grid(shape, 0.0), 0.3))
    assert (score > 3 * by_chance) == (shape != "Independent")
    assert rbf[20.0][0] == approx(linear, abs=0.005)
    assert rbf[0.05][1] > 10 * rbf[20.0][1]


@given(n=st.integers(2, 30), seed=st.integers(0, 10**6))
def test_every_way_to_the_sum_is_the_trace_of_khlh(n, seed):
    x, y = np.random.RandomState(seed).randn(2, n, 3) + 1
    k0, l0, h = x @ x.T, np.exp(-cdist(y, y, "sqeuclidean")), np.eye(n) - 1 / n
    assert [form.total for form in hsic_forms.forms(k0, l0)] == approx(
        [np.trace(k0 @ h @ l0 @ h)] * 4
    )


@pytest.mark.parametrize(
    ("translation", "alignment"), [(0, 1), (1, 0.41522740), (2, 0.12559009), (5, 0.02093810)]
)
def test_translation_swings_uncentred_alignment_and_leaves_cka(translation, alignment):
    scores = centring.alignments("Translation", False, translation)
    assert list(scores.values()) == approx([alignment, 1], abs=5e-9)
    k = centring.kernels("Translation", False, translation).k
    assert k == approx(np.array([[1, 0, -1], [0, 1, -1], [-1, -1, 2]]))


def test_a_wide_kernel_aligns_unrelated_data_unless_it_is_centred():
    uncentred, centred = centring.alignments("Bandwidth", False, 20.0).values()
    assert uncentred > 0.999
    assert centred == approx(plain_rbf_cka(*centring.unrelated_pair(), 20))
    assert centred < 0.05


@pytest.mark.parametrize("bandwidth", shared.BANDWIDTHS)
def test_standardising_centres_a_linear_kernel_but_no_rbf_kernel(bandwidth):
    k0, _, k, _ = centring.kernels("Translation", True, 3)
    assert k0 == approx(k)
    k0, _, k, _ = centring.kernels("Bandwidth", True, bandwidth)
    assert k0.mean() > 0.02
    assert k.mean(axis=0) == approx(0, abs=1e-14)


@given(st.floats(0.01, 4))
def test_scaling_y_multiplies_hsic_by_the_square_and_leaves_cka(factor):
    hsic, score = scale.scaled_hsic(factor), scale.scaled_cka(factor)
    assert hsic == approx(2.375 * factor**2)
    assert score.value**2 == approx(361 / 430)


def test_scaling_by_zero_leaves_hsic_zero_and_cka_undefined():
    hsic, score = scale.scaled_hsic(0.0), scale.scaled_cka(0.0)
    assert (hsic, score.undefined.reason) == (0, "constant")


@pytest.mark.parametrize("shape", shared.SHAPES)
def test_with_enough_samples_the_shuffle_test_finds_exactly_the_real_dependences(shape):
    test = chance.shuffle_test(shape, 100, "rbf")
    assert test.statistic == approx(plain_rbf_cka(*chance.shape_at_random(shape, 100), 1))
    assert (test.p_value <= chance.SIGNIFICANCE) == (shape != "Independent")


def test_the_linear_test_misses_the_parabola_and_chance_is_high_with_few_samples():
    assert chance.shuffle_test("Parabola", 100, "linear").p_value > 0.5
    # The mean of r² over all orders is 1/(n − 1).
    assert chance.shuffle_test("Line", 5, "linear").null.mean() == approx(1 / 4, abs=0.03)


@pytest.mark.parametrize("rho", [-0.95, -0.3, 0.0, 0.8, 0.95])
def test_mmd_squared_between_the_two_clouds_is_hsic(rho):
    joint = distributions.gaussian_pair(rho)
    product = distributions.all_pairs(joint)
    assert set(map(tuple, product)) == {(x, y) for x in joint[:, 0] for y in joint[:, 1]}

    def mean_kernel(a, b):
        return np.exp(-cdist(a, b, "sqeuclidean") / 2).mean()

    found = distributions.discrepancy(rho)
    clouds = (joint, joint), (product, product), (joint, product)
    assert list(found) == approx([mean_kernel(*each) for each in clouds])
    assert found.mmd_squared == approx(distributions.pair_hsic(rho), abs=1e-14)


@pytest.mark.parametrize("rho", [0, 0.3, -0.8])
def test_mutual_information_is_the_kl_divergence(rho):
    axis = np.linspace(-9, 9, 181)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1)
    joint = stats.multivariate_normal(cov=[[1, rho], [rho, 1]]).logpdf(grid)
    density = np.exp(joint) * (joint - stats.norm.logpdf(grid).sum(axis=-1))
    divergence = integrate.trapezoid(integrate.trapezoid(density, axis), axis)
    assert distributions.mutual_information(rho) == pytest.approx(divergence, abs=1e-10)


def test_a_samples_hsic_is_small_but_above_zero_when_rho_is_zero():
    assert 0 < distributions.pair_hsic(0.0) < distributions.pair_hsic(0.8) / 4


@pytest.mark.parametrize(
    ("weight", "expected"),
    [
        (0, "0.00000000"),
        (1, "0.26239227"),
        (2, "0.73615543"),
        (5, "0.98935297"),
        (10, "0.99932447"),
    ],
)
def test_the_feature_map_and_its_kernel_give_one_score(weight, expected):
    assert score_of(f"/kernels?part=Feature+map&weight={weight}") == expected
    assert feature_map.through_kernel(weight) == approx(float(expected), abs=5e-9)


@pytest.mark.parametrize(
    ("minority", "perfect", "useless"),
    [(50, 0.70710678, 0), (20, 0.82462113, 0.36), (5, 0.95131488, 0.81)],
)
def test_imbalance_flatters_a_useless_kernel_until_it_is_centred(minority, perfect, useless):
    assert score_of(f"/kernels?part=Labels&minority={minority}") == f"{useless:.8f}"
    assert list(labels.alignments(minority).values())[1:] == approx([perfect, 1], abs=5e-9)
    assert "<strong>undefined" in parts_of(f"/kernels?part=Labels&minority={minority}")["finding"]


@pytest.mark.parametrize(
    ("power", "worked", "stretched"),
    [(1, 0.91626136, 0.90684531), (0.5, 0.94200320, 0.95898793), (0, 1, 1)],
)
def test_the_spectral_score_has_its_reference_values(power, worked, stretched):
    assert score_of(f"/kernels?part=Directions&power={power}") == f"{stretched:.8f}"
    assert directions.spectral_score(shared.SMALL_X, scale.WORKED_Y, power) == approx(
        worked, abs=5e-9
    )


def test_the_spectral_score_runs_from_cka_to_cca():
    x, y = np.random.RandomState(0).randn(2, 12, 3)
    assert directions.spectral_score(x, y, 1) == approx(cka(x, y))
    assert directions.spectral_score(x, y, 0) == approx(cca_r_squared(x, y))
