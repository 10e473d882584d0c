"""The grid's verdicts and explanations, through the functions that the page calls."""

import re

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cka_core.outcome import Outcome
from cka_explorer.formatting import score_text
from cka_explorer.views.invariances.cells import (
    COLUMNS,
    SIDES,
    Cell,
    Sensitivity,
    Setting,
    is_saturated,
    related_pair,
    row,
    scored,
)
from cka_explorer.views.invariances.explanations import explain, other_side_note
from cka_explorer.views.invariances.grid import MARKS
from cka_explorer.views.invariances.measures import MEASURES

# The verdicts of the released measures on these columns. A new measure or transform is held to
# what its own entry claims.
KNOWN_COLUMNS = (
    "Translate",
    "Permute features",
    "Rotate",
    "Scale",
    "Stretch",
    "Stretch upwards",
    "Invertible map",
    "ReLU",
    "Shuffle rows",
    "Random order",
    "Constant",
)
TRANSFORMING_X = {
    "Linear CKA": "✓✓✓✓≠≠≠≠≠≠∅",
    "RBF CKA": "✓✓✓✓≠≠≠≠≠≠∅",
    "Debiased CKA": "✓✓✓✓≠≠≠≠≠≠∅",
    "Linear HSIC": "✓✓✓≠≠≠≠≠≠≠≠",
    "Uncentred alignment": "≠✓✓✓≠≠≠≠≠≠∅",
    "CCA R²": "✓✓✓✓✓✓✓≠≠≠∅",
    "Mean CCA": "✓✓✓✓✓✓✓≠≠≠∅",
    "SVCCA": "✓✓✓✓≠≠≠≠≠≠∅",
    "PWCCA": "✓✓≠✓≠≠≠≠≠≠∅",
    "Regression R²": "✓✓✓✓≠≠≠≠≠≠∅",
    "Procrustes": "✓✓✓✓≠≠≠≠≠≠∅",
    "RSA": "✓✓✓✓≠≠≠≠≠≠∅",
}
TRANSFORMING_Y = TRANSFORMING_X | {"PWCCA": "✓✓✓✓✓✓✓≠≠≠∅", "Regression R²": "✓✓✓✓✓✓✓≠≠≠∅"}


def words(cell):
    return explain(cell)[0]


@pytest.mark.parametrize(("side", "expected"), [("X", TRANSFORMING_X), ("Y", TRANSFORMING_Y)])
def test_the_grid_has_the_known_verdicts(side, expected):
    for name, signs in expected.items():
        cells = row(Setting(side=side), name)
        assert "".join(MARKS[cells[column].verdict].sign for column in KNOWN_COLUMNS) == signs, name


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("name", MEASURES)
def test_the_default_data_is_a_counterexample_wherever_there_is_no_invariance(name, side):
    for transform, cell in row(Setting(side=side), name).items():
        assert cell.verdict is not Sensitivity.SAME_HERE, transform
        is_claimed = cell.measure.ignores(cell.transform.kind, side)
        assert (cell.verdict is Sensitivity.INVARIANT) == is_claimed, transform


def test_a_seed_gives_the_same_data_in_every_release():
    x, y = related_pair(Setting()).values()
    first, second = (side - side.mean(axis=0) for side in (x, y))
    norm = np.linalg.norm
    plain = norm(first.T @ second) ** 2 / (norm(first.T @ first) * norm(second.T @ second))
    assert f"{plain:.8f}" == "0.79521109"
    assert score_text(row(Setting(), "Linear CKA")["Rotate"].before) == "0.79521109"


@pytest.mark.slow
@settings(max_examples=30)
@given(
    st.builds(
        Setting,
        st.integers(0, 9999),
        st.integers(5, 24),
        st.integers(2, 24),
        st.sampled_from(SIDES),
    )
)
@example(Setting(0, 100, 99, "X"))
@example(Setting(0, 100, 75, "X"))
@example(Setting(0, 5, 100))
@example(Setting(0, 100, 2))
def test_every_cell_is_consistent_in_any_setting(setting):
    for name, measure in MEASURES.items():
        for cell in row(setting, name).values():
            if measure.ignores(cell.transform.kind, setting.side):
                assert abs(cell.change) < 1e-10
            why, counterexample = explain(cell)
            assert ("$$" in why) == (cell.verdict is Sensitivity.INVARIANT)
            assert not re.search("[Z@]", why)
            if cell.verdict is Sensitivity.CHANGES:
                assert re.search(r"by about [0.]*[1-9]", words(cell))
                assert score_text(cell.before) != score_text(cell.after)
            if cell.verdict is Sensitivity.SAME_HERE:
                assert counterexample.verdict is Sensitivity.CHANGES


@pytest.mark.parametrize("features", [19, 20, 60])
@pytest.mark.parametrize("name", ["CCA R²", "Mean CCA", "PWCCA", "Regression R²"])
def test_cca_is_one_for_everything_once_the_features_span_the_samples(name, features):
    setting = Setting(samples=20, features=features)
    assert is_saturated(setting)
    *cells, constant = row(setting, name).values()
    assert {score_text(cell.after) for cell in cells} == {"1.00000000"}
    assert constant.verdict is Sensitivity.UNDEFINED
    assert cells[-1].verdict is Sensitivity.SAME_HERE
    assert "any centred list of 20 numbers" in words(cells[-1])


def test_one_feature_fewer_is_not_saturated():
    setting = Setting(samples=20, features=18)
    assert not is_saturated(setting)
    assert row(setting, "CCA R²")["Shuffle rows"].verdict is Sensitivity.CHANGES


def test_saturated_regression_credits_the_predictor_whichever_side_moves():
    cell = row(Setting(samples=10, features=10, side="X"), "Regression R²")["Stretch"]
    assert "columns of Y, you can make any" in words(cell)


@pytest.mark.parametrize(
    ("setting", "measure", "transform", "verdict", "reason"),
    [
        (Setting(5131, 7, 2), "SVCCA", "Invertible map", "same here", "make the same lists"),
        (Setting(525, 100, 2), "SVCCA", "Stretch", "same here", "at most 0.00000001"),
        (Setting(1328, 5, 2), "RSA", "ReLU", "same here", "leave every entry of this Y"),
        (Setting(403, 5, 2), "Linear CKA", "ReLU", "undefined", "all rows of Y are equal"),
        (Setting(136, 5, 2), "Debiased CKA", "ReLU", "undefined", "debiasing leaves only zeros"),
        (Setting(side="X"), "Uncentred alignment", "Constant", "undefined", "X is all zeros"),
        (Setting(0, 100, 2), "SVCCA", "Stretch", "changes", "falls by about 0.000001."),
    ],
)
def test_a_special_case_gets_its_own_reason(setting, measure, transform, verdict, reason):
    cell = row(setting, measure)[transform]
    assert cell.verdict == verdict
    assert reason in words(cell)


def made_up_cell(before, after):
    return Cell(Setting(), MEASURES["RSA"], COLUMNS["Scale"], Outcome(before), Outcome(after))


@pytest.mark.parametrize(
    ("after", "text"),
    [
        (0.50002, "rises by about 0.00002."),
        (0.492, "falls by about 0.008."),
        (-0.25, "about 0.75."),
    ],
)
def test_a_change_never_rounds_to_nothing(after, text):
    assert words(made_up_cell(0.5, after)).endswith(text)


def test_the_scores_overrule_the_theory():
    assert made_up_cell(0.5, 0.5).verdict is Sensitivity.INVARIANT
    assert made_up_cell(0.5, 0.6).verdict is Sensitivity.CHANGES


def test_the_side_is_mentioned_only_where_it_matters():
    cells = row(Setting(side="X"), "Regression R²")
    assert "only in Y" in other_side_note(cells["Stretch"])
    assert other_side_note(cells["Rotate"]) == other_side_note(cells["ReLU"]) == ""


@pytest.mark.parametrize("name", [name for name, each in MEASURES.items() if each.stacked])
@pytest.mark.parametrize("setting", [Setting(), Setting(3, 5, 9, "X"), Setting(1, 90, 2)])
def test_a_row_scored_at_once_is_its_cells_scored_one_by_one(setting, name):
    for cell in row(setting, name).values():
        alone = scored(setting, cell.measure, cell.transform)
        assert cell.verdict is alone.verdict
        assert cell.after.value == pytest.approx(alone.after.value, abs=1e-12)
