"""Which route an input takes. Time and memory themselves are measured in benchmarks/."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cka_core import cka, independence_test
from cka_core._engine import distances
from cka_core._engine.sides import Side
from cka_core.alignment import cka_stack
from cka_core.outcome import attempt
from cka_core.validation import Options
from tests.core.routes import chance_level, route


@pytest.mark.parametrize("outlier", [0, 1e9])
def test_tall_linear_data_needs_only_a_few_rows_of_its_gram_matrix(outlier):
    n = 20_000
    x, y = np.random.RandomState(0).randn(2, n, 4)
    x[0, 0] += outlier
    with patch.object(Side, "gram", autospec=True, side_effect=Side.gram) as gram:
        cka(x, y)
        cka(x, y, debiased=True)
        chance_level(x, y)
        independence_test(x, y, kernel="linear", permutations=2)
    assert sum(call.args[3].size for call in gram.call_args_list) <= 2 * n


@pytest.mark.parametrize("spread", [0, 1e-9])
def test_clusters_are_not_subtracted_pair_by_pair(spread):
    random = np.random.RandomState(0)
    x = random.randn(3, 64)[np.arange(300) % 3] + spread * random.randn(300, 64)
    with patch.object(distances, "_by_subtraction", wraps=distances._by_subtraction) as subtract:
        assert cka(x, x, kernel="rbf") == pytest.approx(1)
    assert sum(len(call.args[1]) for call in subtract.call_args_list) <= 2 * len(x)


@pytest.mark.parametrize("options", [{}, {"kernel": "rbf"}, {"debiased": True}])
def test_small_inputs_run_the_readable_formulas(options):
    x, y = np.random.RandomState(0).randn(2, 8, 2)
    with patch("cka_core.alignment.pair_products", side_effect=AssertionError):
        assert cka_stack(x, y[None], Options(**options)).tolist() == [cka(x, y, **options)]


ENTRIES = st.sampled_from([0.0, 0.0, 0.1, 0.7, 1.0, -3.0, 1e-200, 1e9, 1e200])


@given(
    st.integers(1, 6).flatmap(lambda n: arrays(float, (5, n, 2), elements=ENTRIES)),
    st.sampled_from(["linear", "rbf"]),
    st.booleans(),
)
def test_a_stack_gives_the_engines_answer_for_each_of_its_pairs(stack, kernel, debiased):
    options = {"kernel": kernel, "debiased": debiased}
    found = cka_stack(stack[0], stack[1:], Options(**options))
    with route("blocked"):
        expected = [attempt(cka, stack[0], y, **options).value for y in stack[1:]]
    np.testing.assert_allclose(found, np.array(expected, dtype=float), atol=1e-9)
