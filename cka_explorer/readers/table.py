"""A layer from a table. pandas parses the cells; those that it leaves are read one by one."""

import csv
import io
import re
import warnings
from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice, product
from typing import IO, Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cka_core.errors import InputError
from cka_explorer.readers import cells
from cka_explorer.readers.arrays import layer_of
from cka_explorer.readers.heading import fits
from cka_explorer.readers.layout import Layout, Table, is_total, refuse_unnamed_index
from cka_explorer.readers.messages import FILL_IN, counted, reading
from cka_explorer.readers.model import MEGABYTE, DecimalMark, Layer, Limits, ReadOptions
from cka_explorer.readers.separators import BETWEEN, SPACES, joined

OBJECT_BYTES = 64
"""About what a line, a label or a parsed JSON value costs in memory."""
_BLOCK_CELLS = 2_000_000
_EXACT_INTEGERS = 2**53
_COMMAS = "Commas were read as decimal marks."
_NOT_CLEAN = "The table must be read line by line."
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_PLAINLY: dict[str, Any] = {"header": None, "na_filter": False, "skip_blank_lines": False}
# Earlier versions round correctly only if asked, and overlook extra cells where a block starts.
if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
    _PLAINLY |= {"float_precision": "round_trip", "low_memory": False}


def table_layer(name: str, table: Table, options: ReadOptions, limits: Limits) -> Layer:
    """Read any table, with a look at each line."""
    layout = Layout(table, options)
    limits.check_unpacked(len(layout.numbers) * _row_bytes(layout))
    lines = [_fitted(number, layout) for number in layout.numbers]
    mark = _decimal_mark(lines, layout)
    row = lru_cache(1)(lambda i: lines[i].split(BETWEEN))
    values = _completed(_parse(lines, layout.features, mark), lambda i, j: row(i)[j], mark, layout)
    labels = [[line.split(BETWEEN, j + 1)[j] for line in lines] for j in layout.words]
    return _layer(name, values, labels, layout)


def fields_layer(
    name: str, fields: Mapping[str, NDArray[Any]], keys: int, options: ReadOptions, limits: Limits
) -> Layer:
    """Read a table whose columns are arrays already. The first `keys` are labels."""
    columns = [f.astype(str) if f.dtype.kind in "mM" else f for f in fields.values()]
    if options.transpose:
        limits.check_unpacked(OBJECT_BYTES * sum(map(len, columns)))
        rows = zip(*(column.tolist() for column in columns), strict=True)
        table = Table([joined(fields), *map(joined, rows)], bare=True, keys=keys)
        return table_layer(name, table, replace(options, decimal="point"), limits)
    head = zip(*(column[:200].tolist() for column in columns), strict=True)
    table = Table([joined(fields), *map(joined, head)], bare=True, keys=keys)
    layout = Layout(table, replace(options, decimal="auto"))
    layout.numbers = range(1, len(columns[0]) + 1)
    limits.check_unpacked(len(layout.numbers) * _row_bytes(layout))
    unread = np.broadcast_to(np.nan, len(columns[0]))
    plain = [columns[j] if columns[j].dtype.kind in "biuf" else unread for j in layout.features]
    values = np.array(plain, np.float64).T
    values = _completed(values, lambda i, j: joined([columns[j].item(i)]), "point", layout)
    labels = [[*map(str, columns[j].tolist())] for j in layout.words]
    layer = _layer(name, values, labels, layout)
    dtype = ", ".join(sorted({fields[key].dtype.name for key in layer.columns if key in fields}))
    return replace(layer, dtype=dtype or layer.dtype, options=("labels",))


def clean_layer(
    name: str, text: str, stream: IO[str], separator: str, layout: Layout, limits: Limits
) -> Layer:
    """Read a text by one call, given the layout of its head. Raises if any line needs a look."""
    first, texts = layout.numbers[0], layout.words + layout.dropped
    mark = _decimal_mark([_fitted(number, layout) for number in layout.numbers[:5]], layout)
    stream.seek(0)
    start = sum(len(stream.readline()) for _ in range(first - 1))
    skips = layout.empty or first + len(layout.numbers) < len(layout.table.lines)
    # Told of decimal commas, pandas may still take 1.234 for a decimal.
    skips = skips or layout.options.transpose
    if skips or (mark == "comma" and text.find(".", start) >= 0):
        raise InputError(_NOT_CLEAN)
    # pandas keeps about 32 bytes for a cell while it parses.
    most_rows = limits.max_unpacked_mb * MEGABYTE // (32 * layout.width + _row_bytes(layout))
    with reading():
        frame = _read_csv(
            stream,
            sep=r"\s+" if separator == SPACES else separator,
            decimal="," if mark == "comma" else ".",
            skipinitialspace='"' in text,  # It is slow, and only a quotation needs it.
            converters=dict.fromkeys(texts, str),
            nrows=most_rows,
        )
    # A short row is padded with empty cells.
    if len(frame) == most_rows or frame.shape[1] != layout.width or frame.iloc[:, -1].eq("").any():
        raise InputError(_NOT_CLEAN)
    words = [frame.pop(j).tolist() for j in texts]  # type: ignore[arg-type]
    values = _numbers(frame)
    header = np.array([cells.plain_number(layout.names[j], mark) for j in layout.features], float)
    if not _is_exact(values) or not all(map(_are_plain, words)) or (values == header).all(1).any():
        raise InputError(_NOT_CLEAN)
    layout.notes += [_COMMAS] if mark == "comma" else []
    return _layer(name, values, words[: len(layout.words)], layout)


def _are_plain(labels: list[str]) -> bool:
    """Whether none of the labels spans lines, starts a comment or marks a total."""
    commented = re.search("\n *(?:#|//|```)", "\n".join(["", *labels]))
    return "".join(labels).isprintable() and not commented and not is_total(labels[-1])


def _layer(name: str, values: NDArray[Any], words: list[list[str]], layout: Layout) -> Layer:
    options, features = layout.options, layout.features
    if len(options.axes) == 2 and options.axes != ("sample", "feature"):
        raise InputError("This is a table. In place of the axes option, use the transpose option.")
    # Only the first rows showed these columns to be blank, and a feature may start with a gap.
    for j, column in zip(layout.blank, words[len(layout.labels) :], strict=True):
        if any(map(cells.is_number, set(column))):
            raise _bad_cell("", 0, j, f"The value is missing. {FILL_IN}", layout)
    if options.labels == "auto":
        refuse_unnamed_index(layout, values)
    labels, names, gaps = words[: len(layout.labels)], [*map(layout.name, features)], layout.gaps
    if options.transpose:
        rows = [*layout.label_rows, layout.names]
        labels = [found for row in rows if any(found := [row[j] for j in features])]
        names = layout.row_names
        gaps = [(bisect(features, j), layout.title(j)) for j in layout.empty]
    labels = [[*map(str.strip, column)] for column in labels]
    dropped = [*map(layout.name, layout.dropped), *layout.dropped_rows]
    layer = layer_of(name, values, options, layout.notes, names, dropped)
    settable = ("header",) if layout.table.lines[0] is None else ()
    return replace(
        layer.labelled(labels),
        gaps=tuple(gaps),
        warnings=(*layout.warnings, *layer.warnings),
        options=(*settable, "labels", "decimal"),
    )


def _row_bytes(layout: Layout) -> int:
    return 8 * len(layout.features) + OBJECT_BYTES * len(layout.words)


def _fitted(number: int, layout: Layout) -> str:
    """The line at the table's width, if only empty cells make it differ."""
    line, width, empty = layout.table.lines[number] or "", layout.width, layout.empty
    if not empty and line.count(BETWEEN) == width - 1:
        return line
    row = line.split(BETWEEN)
    padded = (row + [""] * width)[:width]
    needed = next(j for j in range(width, 0, -1) if j - 1 not in empty)
    if fits(row, needed) and not any(padded[j].strip() for j in empty):
        return BETWEEN.join(padded)
    found, expected = sum(1 for cell in row if cell.strip()), width - len(empty)
    raise InputError(
        f"{layout.table.unit.capitalize()} {number} has {counted(found, 'value')} where {expected} "
        f"{'was' if expected == 1 else 'were'} expected. Give every row the same number of "
        "values; if the file was cut short, copy it again."
    )


def _decimal_mark(lines: Sequence[str], layout: Layout) -> DecimalMark:
    if layout.options.decimal != "auto":
        return layout.options.decimal
    rows = (line.split(BETWEEN) for line in lines) if any("," in line for line in lines) else ()
    marked = (row[j] for row in rows for j in layout.features if "," in row[j] or "." in row[j])
    voters = list(islice(marked, 20_000))
    if not any("," in cell for cell in voters):
        return "point"
    return cells.find_mark(map(cells.tidy, voters))


def _parse(lines: Sequence[str], features: list[int], mark: DecimalMark) -> NDArray[np.float64]:
    """The features, with NaN where a cell needs a closer look."""
    values = np.full((len(lines), len(features)), np.nan)
    step = max(1, _BLOCK_CELLS // len(features))
    style: dict[str, Any] = {"sep": BETWEEN, "lineterminator": "\n", "quoting": csv.QUOTE_NONE}
    for start in range(0, len(lines), step):
        data = "\n".join([*lines[start : start + step], ""]).encode(errors="replace")
        stream = io.BytesIO(data.translate(_SWAP_MARKS) if mark == "comma" else data)
        with suppress(ValueError, OverflowError):
            values[start : start + step] = _numbers(_read_csv(stream, usecols=features, **style))
    return values


def _read_csv(stream: IO[Any], **style: Any) -> pd.DataFrame:
    # A column of mixed types is given a closer look anyway.
    warnings.filterwarnings("ignore", category=pd.errors.DtypeWarning, module=__name__)
    return cast(pd.DataFrame, pd.read_csv(stream, engine="c", **style, **_PLAINLY))


def _numbers(frame: pd.DataFrame) -> NDArray[np.float64]:
    """NaN stands for each column in which pandas found anything but numbers."""
    odd = [j for j, dtype in frame.dtypes.items() if dtype.kind not in "iuf"]
    frame = frame.drop(columns=odd).reindex(columns=frame.columns) if odd else frame
    return frame.to_numpy(float)


def _is_exact(values: NDArray[np.float64]) -> bool:
    """Whether the values are finite, and too small for an integer to have been rounded."""
    return bool(max(values.max(), -values.min()) < _EXACT_INTEGERS)


def _completed(
    values: NDArray[np.float64], cell: Callable[[int, int], str], mark: DecimalMark, layout: Layout
) -> NDArray[Any]:
    """`values` with the other spellings read, and as integers if float64 would round them."""
    notes, features = {_COMMAS} if mark == "comma" else set(), layout.features
    unread = ~np.isfinite(values)
    for i in np.flatnonzero(unread.any(axis=1)).tolist():
        for k in np.flatnonzero(unread[i]).tolist():
            try:
                values[i, k] = cells.number(text := cell(i, features[k]), mark, notes)
            except InputError as error:
                raise _bad_cell(text, i, features[k], str(error), layout) from None
    layout.notes += sorted(notes)
    if _is_exact(values):
        return values
    rows = range(len(values))
    if all(cells.is_whole(cell(i, j)) for i, j in product(rows, features)):
        integers = [[int(cells.tidy(cell(i, j))) for j in features] for i in rows]
        for kind in (np.int64, np.uint64):
            with suppress(OverflowError):
                return np.array(integers, kind)
    layout.notes.append("Numbers of 16 digits or more were rounded to float64.")
    return values


def _bad_cell(text: str, i: int, j: int, problem: str, layout: Layout) -> InputError:
    unit, options = layout.table.unit, layout.options
    if cells.is_text(text) and i == 0 and not layout.header:
        problem += f" If that {unit} names the columns, set the header option to yes."
    if cells.is_text(text) and j <= len(layout.empty) and options.labels == "auto":
        problem += " If that column labels the rows, set the labels option to yes."
    if cells.is_missing(text):
        problem += " Or leave its feature out with the drop option."
    if cells.is_number(text) and options.decimal != "auto":
        problem += " Or change the decimal option."
    return InputError(f"{unit.capitalize()} {layout.numbers[i]}, {layout.title(j)}: {problem}")
