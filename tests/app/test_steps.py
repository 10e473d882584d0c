import re

import pytest

from cka_core.derivation import derive, exact_matrix
from cka_explorer.figures.steps import (
    ROUTES,
    steps_html,
    steps_of,
)
from tests.app.opening import words

EXAMPLE = derive(
    exact_matrix([[-1, 0], [0, 1], [1, -1]]), exact_matrix([["-0.5", 0], ["-0.5", 1], [1, -1]])
)


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_reaches_the_same_three_numbers_by_the_same_names(route):
    steps = steps_of(EXAMPLE, route, hsic=True)
    lines = [line for step in steps for line in step.lines]
    for name, value in [
        (r"\langle K, L \rangle", "9.5"),
        (r"\lVert K \rVert =", "3.16227766"),
        (r"\lVert L \rVert =", "3.27871926"),
    ]:
        assert [line.split()[-1] for line in lines if line.startswith(name)] == [value]
    assert not re.search("tilde|_F", " ".join(lines))
    for step in steps:
        assert step.remark.endswith(".")
        assert ("HSIC" in " ".join(step.lines)) == ("Hilbert-Schmidt" in step.remark)


def test_the_first_route_needs_only_dot_products():
    steps = steps_of(EXAMPLE, "By dot products", hsic=True)
    assert "H" not in words(steps_html(steps))
    assert not any(r"\top" in line for step in steps for line in step.lines)
    # Released practice links count the steps of the default route.
    assert len(steps) == len(steps_of(EXAMPLE)) == 6
