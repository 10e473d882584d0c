"""Warnings for rows that are not the samples that were meant."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from cka_core import cka, cka_matrix, diagnose, hsic, independence_test
from cka_core._engine.distances import Distances
from cka_core._engine.progress import silent
from cka_core._engine.sides import prepare_side
from cka_core.diagnosis import layer_warnings
from cka_core.validation import Options, as_samples
from tests.core.hard_inputs import hard_inputs
from tests.core.routes import route

CASES = Path(__file__).parents[1] / "cases" / "samples"
EXPECTED = json.loads((CASES / "expected.json").read_text())
LINEAR = Options("linear", False, 1.0)


def saved(name):
    return [np.load(CASES / f"{name}_{side}.npy") for side in "xy"]


def of_kind(kind, warnings):
    return [warning for warning in warnings if warning.kind == kind]


def test_repeated_stimuli_are_counted_and_can_be_removed():
    x, y = saved("repeats")
    found = diagnose(x, y)
    assert found.score == pytest.approx(EXPECTED["repeats"]["cka"], abs=1e-9)
    (warning,) = of_kind("repeated_rows", found.warnings)
    assert "45 of the 60 rows, which leaves 15 different samples" in warning
    assert "read the debiased score" not in " ".join(found.warnings)
    once = diagnose(*(np.delete(side, warning.indices, 0) for side in (x, y)), permutations=999)
    assert once.p_value == pytest.approx(EXPECTED["repeats"]["p_with_one_row_a_stimulus"], abs=0.05)
    assert not of_kind("repeated_rows", once.warnings)


STIMULI = {
    "two columns a side": lambda random: random.randn(2, 20, 2),
    "float16": lambda random: random.randn(2, 20, 8).astype(np.float16),
    "column-major": lambda random: random.randn(8, 20, 2).T,
    "quantised": lambda random: random.randint(-128, 128, (2, 20, 8), np.int8),
    "spikes": lambda random: random.rand(2, 20, 200) < 0.2,
    "beyond float64": lambda random: random.randint(0, 99, (2, 20, 8)) + 2**62,
    "features and labels": lambda random: (random.randn(20, 8), np.arange(20) % 2),
}


@pytest.mark.parametrize("name", STIMULI)
@given(
    st.lists(st.integers(0, 19), max_size=30), st.randoms(), st.sampled_from(["default", "blocked"])
)
def test_every_later_copy_is_named(name, extra, random, way):
    shown = [*range(20), *extra]
    random.shuffle(shown)
    copies = tuple(row for row, stimulus in enumerate(shown) if stimulus in shown[:row])
    x, y = (side[shown] for side in STIMULI[name](np.random.RandomState(0)))
    with route(way):
        (warnings,), _ = layer_warnings([x], [y], LINEAR)
    assert [w.indices for w in of_kind("repeated_rows", warnings)] == ([copies] if extra else [])


def few_values(n, random):
    labels = random.randint(0, 10, n)
    guesses = np.where(random.rand(n) < 0.9, labels, random.randint(0, 10, n))
    answers = np.clip(np.round(3 + random.randn(n, 1) + 0.5 * random.randn(2, n, 6)), 1, 5)
    yield labels, guesses
    yield labels, labels / 3
    yield np.eye(10)[labels], np.eye(10)[guesses]
    yield np.eye(10)[labels], np.eye(10)[labels]
    yield np.eye(2)[labels % 2], np.eye(2)[labels % 2]
    yield np.eye(10)[labels], random.randn(n, 8)
    yield random.rand(2, n, 5) < 0.5
    yield answers
    yield random.poisson(1, (2, n, 3))
    yield random.randn(2, n, 1).round(1)
    yield np.maximum(random.randn(2, n, 3), 0)


@pytest.mark.parametrize("n", [30, 300, 3000])
def test_labels_and_other_data_with_few_values_are_not_repeats(n):
    for seed in range(3):
        for x, y in few_values(n, np.random.RandomState(seed)):
            assert not of_kind("repeated_rows", diagnose(x, y).warnings)


def test_rows_that_repeat_in_other_places_are_not_repeats():
    x, y = saved("repeats")
    y = y[np.random.RandomState(0).permutation(60)]
    assert not of_kind("repeated_rows", diagnose(x, y).warnings)


def test_a_grid_marks_the_layers_whose_pairs_repeat():
    x, y = saved("repeats")
    noisy = x + np.random.RandomState(0).randn(*x.shape)
    of_xs, of_ys = layer_warnings([x, noisy], [noisy, y], LINEAR)
    assert [len(of_kind("repeated_rows", marks)) for marks in of_xs + of_ys] == [1, 0, 0, 1]


@pytest.mark.parametrize("name", hard_inputs(24))
def test_a_zero_median_is_told_when_the_kernel_met_one(name):
    x = hard_inputs(24)[name]
    (warnings,), _ = layer_warnings([x], [x], LINEAR._replace(kernel="rbf"))
    with np.errstate(all="ignore"):
        side = prepare_side(as_samples(x, "X"), "X")
        was_met = side and Distances(side).survey([slice(0, side.n)], silent).zero_median
    assert bool(of_kind("equal_rows", warnings)) == bool(was_met)


def test_gram_matrices_are_warned_of_and_keep_their_score():
    x, y = saved("gram")
    found = diagnose(x, y)
    assert [warning.side for warning in of_kind("symmetric", found.warnings)] == ["X", "Y"]
    assert found.score == pytest.approx(0.362, abs=5e-4)
    of_xs, of_ys = layer_warnings([x, x[:, 1:]], [y], LINEAR)
    assert [len(of_kind("symmetric", marks)) for marks in of_xs + of_ys] == [1, 0, 1]
    # The remedy that docs/api.md gives.
    features = [
        vectors * np.sqrt(values.clip(0)) for values, vectors in map(np.linalg.eigh, (x, y))
    ]
    expected = EXPECTED["gram"]["cka_of_the_features_behind_them"]
    assert cka(*features) == pytest.approx(expected, abs=1e-6)


def test_a_square_matrix_is_warned_of_only_if_it_is_symmetric():
    random = np.random.RandomState(0)
    points, square = random.randn(30, 4), random.randn(30, 30)
    distances = cdist(points, points)
    rounded = distances * (1 + 1e-4 * square)
    for x in (distances, rounded, (9 * distances).astype(np.uint8), np.corrcoef(points) * 1e-200):
        assert of_kind("symmetric", diagnose(x, points).warnings)
    for x in (square, square + 1e9, square + 1e9 * np.eye(30)[0] * np.eye(30), np.triu(distances)):
        assert not of_kind("symmetric", diagnose(x, points).warnings)


def frames():
    return [pd.read_csv(CASES / f"named_{side}.csv", index_col=0) for side in "xy"]


def grid_of(x, y):
    return cka_matrix([x.to_numpy(), x, x], {"last": y})


@pytest.mark.parametrize("function", [cka, hsic, diagnose, independence_test, grid_of])
def test_labels_in_another_order_warn_once_at_the_callers_line(function):
    with pytest.warns(UserWarning, match=r"different order.*y\.loc\[x\.index\]") as caught:
        function(*frames())
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.filterwarnings("error")
def test_labelled_rows_pair_by_position_until_they_are_aligned():
    x, y = frames()
    with pytest.warns(UserWarning, match="paired by position"):
        found = diagnose(x, y)
    assert found.score == pytest.approx(EXPECTED["named"]["cka_by_position"], abs=1e-9)
    assert [warning.kind for warning in found.warnings] == ["row_order"]
    aligned = diagnose(x, y.loc[x.index])
    assert aligned.score == pytest.approx(EXPECTED["named"]["cka_aligned"], abs=1e-9)
    assert aligned.warnings == ()
    for unlabelled in (y.to_numpy(), y.to_numpy().tolist(), y.reset_index(drop=True)):
        assert diagnose(x, unlabelled).warnings == ()


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(6),
        pd.date_range("2020-01-01", periods=6),
        pd.MultiIndex.from_product([["a", "b"], range(3)]),
        pd.Index([1, 2, 3, 4, 5, pd.NA], dtype="Int64"),
        pd.CategoricalIndex(list("aabbcc")),
    ],
)
def test_any_kind_of_index_is_checked(index):
    x = pd.Series(np.arange(6.0), index)
    with pytest.warns(UserWarning, match="To pair" if index.is_unique else "its own label"):
        cka(x, x.iloc[::-1])
