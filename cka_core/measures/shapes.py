"""Measures that compare two point clouds as shapes: Procrustes similarity and RSA."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cka_core.errors import Reason, UndefinedError
from cka_core.formulas import Stack, centre, inner, squared_distances
from cka_core.validation import Matrix, as_pair

# Distances that differ by less than this share of their size differ only by rounding.
_EQUAL_DISTANCES = 1e-13


class EqualDistancesError(UndefinedError):
    """The list of distances is constant, though the rows are not."""

    @property
    def explanation(self) -> str:
        return f"all distances between rows of {self.side} are equal, so their correlation is 0/0"


def varying_pair(x: ArrayLike, y: ArrayLike) -> tuple[Matrix, Matrix]:
    """X and Y as matrices, each with at least two different rows."""
    pair = as_pair(x, y)
    UndefinedError.check(Reason.TOO_FEW_SAMPLES, *(len(m) < 2 for m in pair))
    UndefinedError.check(Reason.CONSTANT, *((m == m[0]).all() for m in pair))
    return pair


@dataclass(frozen=True)
class Formula:
    """A measure written for stacks of matrices that are not constant. A call checks one pair."""

    stacked: Callable[[Stack, Stack], Stack]

    def __call__(self, x: ArrayLike, y: ArrayLike) -> float:
        return min(1.0, float(self.stacked(*varying_pair(x, y))))


def near_unit_size(x: Stack) -> Stack:
    """`x` times the power of two that brings its largest entry near 1, so squares stay finite."""
    return np.asarray(np.ldexp(x, -np.frexp(abs(x).max(axis=(-2, -1), keepdims=True))[1]))


def unit_centred(x: Stack) -> Stack:
    """X_c/‖X_c‖_F, for a matrix that is not constant."""
    centred = centre(near_unit_size(x - x[..., :1, :]))
    return np.asarray(centred / np.sqrt(inner(centred, centred))[..., None, None])


@Formula
def procrustes_similarity(x: Stack, y: Stack) -> Stack:
    """‖X_cᵀY_c‖_* / (‖X_c‖_F ‖Y_c‖_F): the cosine between X_c and Y_c, turned to fit it best."""
    return np.asarray(np.linalg.svdvals(unit_centred(x).mT @ unit_centred(y)).sum(axis=-1))


def rsa(x: ArrayLike, y: ArrayLike) -> float:
    """Pearson's correlation between the Euclidean distances within X and those within Y."""
    pair = varying_pair(x, y)
    above_diagonal = np.triu_indices(len(pair[0]), 1)
    lists = [np.sqrt(squared_distances(unit_centred(m))[above_diagonal]) for m in pair]
    flat = [np.ptp(distances) <= _EQUAL_DISTANCES * distances.max() for distances in lists]
    EqualDistancesError.check(Reason.CONSTANT, *flat)
    return float(np.corrcoef(lists)[0, 1])
