"""One side of a comparison, read in float64 blocks that are shifted and scaled to be safe."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cka_core._engine.arithmetic import difference, spread_exponent
from cka_core.validation import Matrix, Samples, require_finite

Indices = NDArray[np.intp]
Rows = slice | Indices

BLOCK_VALUES = 2**22  # the most values converted to float64 at a time
# Between 2^−64 and 2^64, fourth powers and their sums are far from float64's limits.
_SAFE_EXPONENT = 64
# Places of the rows that stand for the rest. Golden-ratio steps miss any period in the data.
_PROBES = np.arange(1, 16) * (math.sqrt(5) - 1) / 2 % 1
_EVERYTHING = slice(None)


@dataclass(frozen=True)
class Side:
    """Samples that are not all equal, seen as (samples − origin)/2^exponent, clipped at `limit`."""

    samples: Samples
    origin: Samples
    exponent: int
    spread: int  # no column's range exceeds 2^spread
    limit: float = math.inf

    @property
    def n(self) -> int:
        return len(self.samples)

    @property
    def width(self) -> int:
        return int(self.samples.shape[1])

    @property
    def roomiest_exponent(self) -> int:
        """Puts the largest differences just below overflow, so the smallest keep their digits."""
        return self.spread - 1000

    def block(
        self, rows: Rows = _EVERYTHING, columns: slice = _EVERYTHING, out: Matrix | None = None
    ) -> Matrix:
        out = difference(self.samples[rows, columns], self.origin[columns], self.exponent, out)
        if self.limit < math.inf:
            np.clip(out, -self.limit, self.limit, out=out)
        return out

    def row_blocks(self) -> list[slice]:
        return split(self.n, BLOCK_VALUES // 16 // self.width)

    def gram(self, rows: Rows, columns: Rows, out: Matrix) -> Matrix:
        """Write the dot products of one set of rows with another to `out`."""
        for index, features in enumerate(split(self.width, BLOCK_VALUES // max(out.shape))):
            left = self.block(rows, features)
            right = left if columns is rows else self.block(columns, features)
            if index == 0:
                np.matmul(left, right.T, out=out)
            else:
                out += left @ right.T
        return out

    def squared_lengths(self) -> Matrix:
        blocks = map(self.block, self.row_blocks())
        return np.concatenate([np.einsum("ij,ij->i", block, block) for block in blocks])


def prepare_side(samples: Samples, name: str) -> Side | None:
    """Check that the samples are finite, and choose their origin and scale. None if constant."""
    n = len(samples)
    if n == 0:
        return None
    probes = samples if n <= len(_PROBES) else samples[(_PROBES * n).astype(np.intp)]
    spread: int | None = _SAFE_EXPONENT
    if not _is_plainly_safe(samples, probes):
        require_finite(samples, name)
        spread = spread_exponent(samples)
    if spread is None:
        return None
    # A median occurs in its column, so an offset cancels exactly, and it is never an outlier.
    origin = np.sort(probes, axis=0)[len(probes) // 2]
    return Side(samples, origin, 0 if abs(spread) <= _SAFE_EXPONENT else spread, spread)


def _is_plainly_safe(samples: Samples, probes: Samples) -> bool:
    """Whether one quick pass shows the samples to be finite, varied and of ordinary size."""
    if samples.dtype not in (np.float32, np.float64) or not samples.flags.forc:
        return False
    flat = samples.ravel(order="K")
    return bool(
        float(flat @ flat) < 4.0 ** (_SAFE_EXPONENT - 1)
        and np.abs(probes - probes[0]).max() > 2.0**-_SAFE_EXPONENT
    )


def split(count: int, most: int) -> list[slice]:
    """Cut 0…count into the fewest near-equal slices of at most `most` (but at least 1)."""
    parts = -(-count // max(1, most))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def count_rows(rows: Rows) -> int:
    return int(rows.stop - rows.start) if isinstance(rows, slice) else len(rows)
