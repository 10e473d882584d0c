"""Small matrices as HTML, with their numbers written in on the signed colour scale."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cka_core.validation import Matrix
from cka_explorer.formatting import real_minus, trimmed

# A block narrower than this share of its table has no room for a number.
_ROOMY = 0.2


class Block(NamedTuple):
    rows: range
    columns: range

    def edges(self, row: int, column: int) -> list[str]:
        """The sides of this cell that lie on the block's outline."""
        if row not in self.rows or column not in self.columns:
            return []
        is_on = {
            "top": row == self.rows[0],
            "bottom": row == self.rows[-1],
            "left": column == self.columns[0],
            "right": column == self.columns[-1],
        }
        return [edge for edge in is_on if is_on[edge]]


_NOTHING = Block(range(0), range(0))


def cell_text(value: float, decimals: int = 0) -> str:
    return real_minus(trimmed(value, decimals))


def _tinted(share: float, *classes: str) -> str:
    """The attributes of a cell whose value is this share of the strongest, from −1 to 1."""
    return f'class="{" ".join(["tinted", *classes])}" style="--share:{share:z.2f}"'


def number_table(
    title: str,
    values: Matrix,
    *,
    side: str = "",
    decimals: int = 0,
    names: Sequence[str] = (),
    outlined: Block = _NOTHING,
) -> str:
    """`side` is "X" or "Y", for the title's colour. `names` is HTML, for both rows and columns."""
    strongest = float(abs(values).max()) or 1.0

    def cell(row: int, column: int) -> str:
        value = values[row, column]
        look = _tinted(value / strongest, *outlined.edges(row, column))
        return f"<td {look}>{cell_text(value, decimals)}</td>"

    height, width = values.shape
    rows = ["".join(cell(row, column) for column in range(width)) for row in range(height)]
    if names:
        head = "<td></td>" + "".join(f'<th scope="col">{name}</th>' for name in names)
        named = zip(names, rows, strict=True)
        rows = [head, *(f'<th scope="row">{name}</th>{row}' for name, row in named)]
    colour = f' class="of-{side.lower()}"' if side else ""
    caption = f"<caption{colour}>{title}</caption>" if title else ""
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    columns = width + 1 if names else width
    return f'<table class="numbers" style="--columns:{columns}">{caption}{body}</table>'


def block_table(title: str, values: Matrix, classes: Mapping[str, int], strongest: float) -> str:
    """A table whose value depends only on the classes of its row and column.

    `values` has a cell for each pair of classes, and `classes` gives their sizes.
    """
    names, total = list(classes), sum(classes.values())
    blocks, readings = [], []
    for (row, column), value in np.ndenumerate(values):
        has_room = min(classes[names[row]], classes[names[column]]) >= _ROOMY * total
        text = cell_text(value) if has_room else ""
        blocks.append(f"<span {_tinted(value / strongest)}>{text}</span>")
        if row <= column:
            readings.append(f"{cell_text(value)} for {names[row]} with {names[column]}")
    sizes = " ".join(f"minmax(0,{size}fr)" for size in classes.values())
    return (
        f'<figure><figcaption>{title}</figcaption><div class="blocks" style="--sizes:{sizes}" '
        f'role="img" aria-label="{", ".join(readings)}">{"".join(blocks)}</div></figure>'
    )


def table_group(heading: str, *tables: str) -> str:
    """Tables side by side, under a heading unless that is empty."""
    above = f'<p class="tables-heading">{heading}</p>' if heading else ""
    return f'{above}<div class="tables">{"".join(tables)}</div>'
