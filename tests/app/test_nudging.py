"""Crowded drawings move apart, and no further than they may."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx

from cka_explorer import load_example
from cka_explorer.layers.nudging import nudged_apart

# On a coarse lattice, so that many points share a place.
CLOUDS = arrays(float, st.tuples(st.integers(1, 40), st.just(2)), elements=st.integers(0, 12))


def to_nearest(points):
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return np.where(np.eye(len(points)), np.inf, distances).min(axis=1)


def test_two_points_give_way_equally_along_their_line():
    nudged = nudged_apart(np.array([[0.0, 0.0], [0.3, 0.4]]), gap=1, most=1)
    assert nudged == approx(np.array([[-0.15, -0.2], [0.45, 0.6]]), abs=1e-6)


def test_points_in_one_place_come_apart():
    assert to_nearest(nudged_apart(np.zeros((7, 2)), gap=1, most=3)).min() > 0.95


@given(CLOUDS)
def test_no_point_goes_far_and_a_lone_one_stays(points):
    moved = np.linalg.norm(nudged_apart(points, gap=1.2, most=0.5) - points, axis=1)
    assert moved.max() <= 0.5 + 1e-9
    assert (moved[to_nearest(points) > 1.2 + 0.5] < 1e-6).all()


def test_a_real_layers_things_no_longer_hide_each_other():
    layer = load_example("ResNet-50")["layer16"]
    directions, lengths, _ = np.linalg.svd(layer - layer.mean(axis=0), full_matrices=False)
    points = (directions * lengths)[:, :2]
    points /= np.ptp(points, axis=0).max()
    assert (to_nearest(points) < 0.025).sum() > 30
    assert to_nearest(nudged_apart(points, gap=0.066, most=0.09)).min() > 0.05
