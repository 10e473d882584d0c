"""A linear probe: can a straight cut through a representation tell two classes apart?"""

import numpy as np
from numpy.typing import ArrayLike

from cka_core.errors import InputError
from cka_core.formulas import centre
from cka_core.validation import as_pair


def probe_accuracy(x: ArrayLike, labels: ArrayLike) -> float:
    """The share of rows that a least-squares fit to `labels`, each −1 or 1, gets right.

    It is scored on the rows it was fitted to, so 1 proves that they are linearly separable.

    >>> probe_accuracy([0, 1, 5, 6], [-1, -1, 1, 1])
    1.0
    """
    matrix, targets = as_pair(x, labels)
    if targets.shape[1] != 1 or not np.isin(targets, (-1, 1)).all():
        raise InputError("A probe needs one label a row, each −1 or 1. Recode the two classes.")
    centred = centre(matrix)
    weights = np.linalg.lstsq(centred, targets, rcond=None)[0]
    fitted = centred @ weights + targets.mean()
    return float(np.mean((fitted > 0) == (targets > 0)))
