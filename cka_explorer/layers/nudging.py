"""Moving the drawings of a scatter plot a little apart, so that none hides another."""

import numpy as np

from cka_core.validation import Matrix

_ROUNDS = 24
# Points in one place leave along a sunflower's spiral, whose turns never repeat.
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def nudged_apart(points: Matrix, gap: float, most: float) -> Matrix:
    """Points of the plane, pushed until they are about `gap` apart. None moves more than `most`.

    So a crowd stays a crowd, and a point that no other comes near stays where it is.
    """
    homes = points[:, 0] + 1j * points[:, 1]
    # Only these pairs can come to touch.
    first, second = np.nonzero(np.triu(abs(homes[:, None] - homes) < gap + 2 * most, k=1))
    moves = 1e-9 * gap * np.exp(1j * _GOLDEN_ANGLE * np.arange(len(homes)))
    for _ in range(_ROUNDS):
        places = homes + moves
        between = places[first] - places[second]
        touching = np.flatnonzero(abs(between) < gap)
        pushes = (gap * np.sign(between[touching]) - between[touching]) / 2
        np.add.at(moves, first[touching], pushes)
        np.subtract.at(moves, second[touching], pushes)
        moves *= most / np.maximum(abs(moves), most)
    return np.asarray(points + np.column_stack([moves.real, moves.imag]))
