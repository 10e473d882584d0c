"""Samples that occur more than once, told apart from labels that are equal by chance."""

import math
from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np

from cka_core._engine.sides import Indices, Side

# Rows count as copies only if chance would give fewer equal pairs than this, and if they make up
# this share of the repeats of one side. Labels that agree in X often differ in Y, and the reverse.
_MOST_CHANCE_PAIRS, _LEAST_SHARED = 0.01, 0.9
_PROBED_VALUES, _FEWEST_PROBED_ROWS = 2**18, 16


@dataclass(frozen=True)
class EqualRows:
    """Of a side in which some rows are equal."""

    firsts: Indices  # for each row, the first row that equals it
    distinct: int
    chance: float  # that two rows would be equal, if each column were shuffled on its own


def find_equal_rows(side: Side) -> EqualRows | None:
    # Equal rows share their maximum, which rules out most rows at a glance.
    _, kinds, counts = np.unique(side.samples.max(axis=1), return_inverse=True, return_counts=True)
    side, firsts = replace(side, exponent=side.roomiest_exponent), np.arange(side.n)
    seen: dict[bytes, int] = {}
    for span in side.row_blocks():
        rows = span.start + np.flatnonzero(counts[kinds[span]] > 1)
        digests = (sha256(row.data).digest() for row in side.block(rows) + 0.0)  # −0 becomes 0
        firsts[rows] = list(map(seen.setdefault, digests, rows.tolist()))
    distinct = np.flatnonzero(firsts == np.arange(side.n))
    if len(distinct) == side.n:
        return None
    probed = distinct[: max(_FEWEST_PROBED_ROWS, _PROBED_VALUES // side.width)]
    ordered, places = np.sort(side.block(probed), axis=0), np.arange(len(probed))[:, None]
    # In a sorted column, each value equals those above it, back to the last change.
    changes = np.where(ordered != np.roll(ordered, 1, axis=0), places, 0)
    ties = (places - np.maximum.accumulate(changes)).sum(axis=0)
    chance = ((len(probed) + 2 * ties) / len(probed) ** 2).prod()
    return EqualRows(firsts, len(distinct), float(chance))


def repeated_rows(x: EqualRows | None, y: EqualRows | None) -> tuple[int, ...]:
    """The rows that copy one earlier row in both X and Y. None do if chance explains them."""
    if x is None or y is None:
        return ()
    n = len(x.firsts)
    kept = np.unique(x.firsts * np.int64(n) + y.firsts, return_index=True)[1]
    is_chance = math.comb(len(kept), 2) * x.chance * y.chance > _MOST_CHANCE_PAIRS
    if is_chance or n - len(kept) < _LEAST_SHARED * (n - max(x.distinct, y.distinct)):
        return ()
    return tuple(np.delete(np.arange(n), kept).tolist())
