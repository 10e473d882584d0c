"""Sample space: kernel matrices made, multiplied and dropped one square tile at a time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cka_core._engine.progress import Progress, steps
from cka_core._engine.sides import Rows, count_rows, split
from cka_core.formulas import row_effects
from cka_core.validation import Matrix

# A tile is on the diagonal when its two halves are the same object.
Tile = tuple[Rows, Rows]

TILE_ROWS = 1024
STACK_VALUES = 2**24  # the most values in one tile of all the layers together
# A centred matrix this small beside the uncentred one is rounding error.
_NEGLIGIBLE = 1e-13


@dataclass(frozen=True)
class Kernel:
    """A kernel matrix over factor·2^exponent, give or take terms that centring removes."""

    fill: Callable[[Rows, Rows, Matrix], Matrix]  # writes the tile (rows, columns) to the matrix
    exponent: int = 0
    factor: float = 1.0
    noise: float = 0.0  # a norm that rounding alone could give the centred matrix

    def vanishes(self, centred_square: float, uncentred_square: float) -> bool:
        """Whether the U-centred matrix is zero, judging by the two sums of squares."""
        return centred_square <= max(self.noise**2, _NEGLIGIBLE**2 * uncentred_square)


@dataclass
class Sums:
    """Totals over the uncentred matrices of m kernels, without their diagonals when debiased."""

    products: Matrix  # m×m, ⟨K, L⟩
    row_sums: Matrix  # m×n
    traces: Matrix  # m


def cut_rows(n: int, layers: int) -> list[slice]:
    return split(n, min(TILE_ROWS, math.isqrt(STACK_VALUES // layers)))


def upper_tiles(spans: Sequence[Rows]) -> list[Tile]:
    return [(rows, columns) for index, rows in enumerate(spans) for columns in spans[index:]]


def add_up(
    kernels: Sequence[Kernel],
    n: int,
    tiles: Sequence[Tile],
    debiased: bool,
    progress: Progress,
    effects: Matrix | None = None,
) -> Sums:
    """Total the tiles and their mirror images, first taking out any row `effects` (m×n)."""
    m = len(kernels)
    sums = Sums(np.zeros((m, m)), np.zeros((m, n)), np.zeros(m))
    largest = max((count_rows(rows) * count_rows(columns) for rows, columns in tiles), default=0)
    buffer = np.empty(m * largest)
    for (rows, columns), tile_progress in steps(tiles, progress):
        height, width = count_rows(rows), count_rows(columns)
        stack = buffer[: m * height * width].reshape(m, height, width)
        for index, _ in steps(range(m), tile_progress):
            tile = kernels[index].fill(rows, columns, stack[index])
            if effects is not None:
                tile -= effects[index, rows, None] + effects[index, columns]
            if rows is not columns:
                sums.row_sums[index, columns] += tile.sum(axis=0)
            elif debiased:
                np.fill_diagonal(tile, 0)
            else:
                sums.traces[index] += tile.trace()
            sums.row_sums[index, rows] += tile.sum(axis=1)
        sums.products += (1 if rows is columns else 2) * inner_products(stack)
    return sums


def inner_products(stack: Matrix) -> Matrix:
    """⟨K, L⟩ for every two matrices of a stack."""
    if len(stack) <= 2:  # too thin for a matrix product to pay
        return np.asarray(np.vecdot(stack[:, None], stack).sum(axis=-1))
    flat = stack.reshape(len(stack), -1)
    return flat @ flat.T


def centred_matrix(kernel: Kernel, spans: Sequence[slice], debiased: bool, out: Matrix) -> Matrix:
    """Write the whole of HKH or Kᵁ to `out`: exact zeros if Kᵁ is only rounding error."""
    for rows, columns in upper_tiles(spans):
        if len(spans) == 1:
            kernel.fill(rows, columns, out)
        else:
            tile = kernel.fill(rows, columns, np.empty((count_rows(rows), count_rows(columns))))
            out[rows, columns], out[columns, rows] = tile, tile.T
    if not debiased:
        return _remove_effects(out, spans, debiased)
    np.fill_diagonal(out, 0)
    uncentred_square = float(np.vdot(out, out))
    # Kᵁ can be tiny beside K. A second round removes what the first one's rounding left.
    _remove_effects(_remove_effects(out, spans, debiased), spans, debiased)
    if kernel.vanishes(float(np.vdot(out, out)), uncentred_square):
        out.fill(0)
    return out


def _remove_effects(matrix: Matrix, spans: Sequence[slice], debiased: bool) -> Matrix:
    effects = row_effects(matrix.sum(axis=1), debiased)
    for rows in spans:
        matrix[rows] -= effects[rows, None] + effects
    if debiased:
        np.fill_diagonal(matrix, 0)
    return matrix
