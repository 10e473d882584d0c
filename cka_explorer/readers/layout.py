"""Which lines of a table are samples, and which of its columns are features."""

import re
from bisect import bisect
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import multimode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cka_core.errors import InputError
from cka_explorer.readers.arrays import NO_FEATURE, names_classes, names_rows
from cka_explorer.readers.cells import BOOLEANS, is_missing, is_number, is_text, is_whole, tidy
from cka_explorer.readers.heading import Row, are_row_numbers, counts, find_header
from cka_explorer.readers.messages import listed, quoted
from cka_explorer.readers.model import ReadOptions, TooLargeError
from cka_explorer.readers.separators import BETWEEN

NO_NUMBERS = "No table of numbers was found. Save one row of numbers for each sample."
is_total = re.compile(r"(?i)\s*(?:totals?|grand total|sum):*\s*").fullmatch
_FEATURE_NAME = re.compile(r"[a-zA-Z]|time|[^0-9]*[0-9]+")
_ROW_NUMBER = re.compile(r"(?i)|unnamed.*|index|level_\d")
_MAX_COLUMNS = 1_000_000


class NoNumbersError(InputError):
    """There is no table at all, as on the cover sheet of a workbook."""


@dataclass(frozen=True)
class Table:
    """Lines with BETWEEN between their cells, whichever format held them."""

    lines: Sequence[str | None]
    """Each at the number by which a person would find it, with None where there is none."""
    unit: str = "row"
    spaced: bool = False
    """Whether spaces parted the cells."""
    bare: bool = False
    """Whether the format has no titles or blank rows. A line 0 is then the header."""
    keys: int = 0
    """How many of the first columns are known to be labels."""

    def row(self, number: int) -> Row:
        return Row(number, (self.lines[number] or "").split(BETWEEN))

    def shown(self, row: Row) -> str:
        return f"{self.unit} {row.number} ({quoted(' '.join(' '.join(row.cells[:8]).split()))})"


class Layout:
    """What each line and each column is for, as far as a table's first and last rows show it.

    `samples` are the first few rows of data, and `numbers` the line numbers of them all. Each
    column's position is in one of `features`, `labels`, `dropped`, `empty` (no name and no values)
    and `blank` (a name, but no values). In a table that is to be transposed, `numbers` are those
    of the features, which `row_names` names, and `label_rows` tell the samples apart.
    """

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.notes: list[str] = []
        self.warnings: list[str] = []
        lines = enumerate(table.lines)
        filled = [n for n, line in lines if line is not None and (table.bare or line.strip())]
        above = self._read_head(filled)
        self.numbers: Sequence[int] = filled[above:]
        self._skip_repeated_header()
        self.gaps = self._skip_units()
        self._sort_columns(() if options.transpose else options.drop)
        self._skip_footer()
        self.gaps += self._find_gaps(below=filled[above - 1] if above else 0)
        self.row_names: list[str] = []
        self.dropped_rows: list[str] = []
        if options.transpose:
            self._sort_rows()
        kinds = ("Row labels, not features", self.labels), ("Left out, as empty", self.blank)
        for kind, columns in (*kinds, ("Empty", self.empty)):
            if columns:
                self.notes.append(f"{kind}: {listed(sorted(columns), 5, self.title)}.")

    @property
    def words(self) -> list[int]:
        """The columns that are read as text."""
        return self.labels + self.blank

    def name(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def title(self, column: int) -> str:
        name = self.names[column]
        if not name or self.names.count(name) > 1:
            return f"column {column + 1}"
        return "column " + (name if re.fullmatch(r"[^\W\d]\w{0,30}", name) else quoted(name))

    def _read_head(self, filled: list[int]) -> int:
        """Find the width, the header and the first samples. Returns how many rows precede those."""
        table, choice = self.table, self.options.header
        widest = max(((table.lines[n] or "").count(BETWEEN) + 1 for n in filled[:200]), default=1)
        if widest > _MAX_COLUMNS:
            raise TooLargeError(f"The table has over {_MAX_COLUMNS:,} columns. Save it as .npy.")
        head = [table.row(n) for n in filled[: min(200, max(6, 100_000 // widest + 1))]]
        if table.bare and head:
            self.width, titles = len(head[0].cells), 0
            self.header = head[0] if choice == "yes" or head[0].number == 0 else None
        elif widths := [len(cells) for _, cells in head if any(map(is_number, cells))]:
            self.width = max(multimode(widths))
            titles, self.header = find_header(head, self.width, choice, table.unit, table.spaced)
        else:
            raise NoNumbersError(NO_NUMBERS)
        self.samples = head[titles + bool(self.header) :]
        if not self.samples:
            remedy = "Set the header option to no." if table.lines[0] is None else "Save it again."
            raise InputError(f"There is a header but no samples. {remedy}")
        given = self.header.cells if self.header else []
        self.names = [name.strip() for name in (given + [""] * self.width)[: self.width]]
        self.label_rows = [cells for _, cells in head[:titles] if len(cells) == self.width]
        if titles:
            self.notes.append(f"Skipped above the table: {listed(head[:titles], 3, table.shown)}.")
        if self.header:
            place = f" on {table.unit} {self.header.number}" if self.header.number else ""
            self.notes.append(f"Header{place}: {listed([*filter(None, self.names)], 5, quoted)}.")
        else:
            self.notes.append(f"No header: {table.shown(self.samples[0])} was read as numbers.")
            if [cell.strip() for cell in self.samples[0].cells] in (["0"], ["0", "1"]):
                self.notes.append("If it numbers the columns, set the header option to yes.")
        return titles + bool(self.header)

    def _skip_repeated_header(self) -> None:
        lines = self.table.lines
        header = self.header and not self.table.bare and lines[self.header.number]
        if not header or not (repeats := {n for n in self.numbers if lines[n] == header}):
            return
        others = [row for row in self.samples if row.number not in repeats]
        told = f"The header comes again on {self.table.unit} {listed(sorted(repeats))}"
        # Where other rows hold whole numbers, so may a sample that looks like 0,1,2.
        wholes = any(is_whole(x) or x.lower() in BOOLEANS for _, row in others for x in row[:50])
        doubtful = wholes or self.width < 2 or self.options.header == "yes"
        if not others or (doubtful and all(map(is_number, header.split(BETWEEN)))):
            self.warnings.append(f"{told}, and was kept as a sample. If it is none, remove it.")
        else:
            self.warnings.append(f"{told}, as when a file is appended to, and was skipped.")
            self.samples, self.numbers = others, sorted({*self.numbers} - repeats)

    def _skip_units(self) -> list[tuple[int, str]]:
        """Dashes under the header are units. They may be a missing sample too, so are a gap."""
        row = self.samples[0]
        dashes = [bool(re.fullmatch(r"\s*-+\s*", tidy(cell))) for cell in row.cells]
        others = (cell for cell, is_dash in zip(row.cells, dashes, strict=True) if not is_dash)
        is_units = any(dashes) and all(map(is_text, filter(str.strip, others)))
        if not (is_units and self.header and self.samples[1:] and not self.table.bare):
            return []
        self.samples, self.numbers = self.samples[1:], self.numbers[1:]
        self.notes.append(f"Skipped, as a row of units: {self.table.shown(row)}.")
        return [(0, f"{self.table.unit} {row.number}")]

    def _sort_rows(self) -> None:
        """Where the samples are in columns, it is rows that are features, labels or dropped."""
        kept, texts, drop = [], [], self.options.drop
        for place, row in enumerate(map(self.table.row, self.numbers), 1):
            cells = row.cells + [""] * (self.width - len(row.cells))
            name = "".join(cells[j].strip() for j in self.labels[:1]) or f"column {place}"
            values = [cells[j] for j in self.features[:200]]
            is_id = self.options.labels != "no" and _is_index(name, values, False, True)
            if name in drop:
                self.dropped_rows.append(name)
            elif is_id or _holds_text(values) or all(map(is_missing, values)):
                texts.append(Row(row.number, cells))
            else:
                kept.append(row.number)
                self.row_names.append(name)
        if not kept:
            raise InputError(NO_FEATURE if self.dropped_rows else NO_NUMBERS)
        if texts:
            self.notes.append(f"Not features: {listed(texts, 3, self.table.shown)}.")
        self.label_rows = [cells for _, cells in texts] + self.label_rows
        self.numbers, self.samples = kept, [self.table.row(n) for n in kept[: len(self.samples)]]
        # A name that a feature has taken must not drop a sample as well.
        self._sort_columns(set(drop) - set(self.dropped_rows))

    def _sort_columns(self, drop: Collection[str]) -> None:
        width, names, choice = self.width, self.names, self.options.labels
        rows = [cells for _, cells in self.samples if len(cells) == width]
        rows = rows or [(cells + [""] * width)[:width] for _, cells in self.samples]
        dropped, empty, blank, texts, indexes, features = (list[int]() for _ in range(6))
        for j, cells in enumerate(zip(*rows, strict=True)):
            first = j == len(empty)
            is_key = j < self.table.keys and choice != "no"
            if self.name(j) in drop:
                dropped.append(j)
            elif not names[j] and not any(map(str.strip, cells)):
                empty.append(j)
            elif names[j] and not self.options.transpose and all(map(is_missing, cells)):
                blank.append(j)
            elif (first and choice == "yes") or _holds_text(cells):
                texts.append(j)
            elif is_key or (
                choice != "no" and self.header and _is_index(names[j], cells, first, not features)
            ):
                indexes.append(j)
            else:
                features.append(j)
        if not features and dropped:
            raise InputError(NO_FEATURE)
        if not features and indexes and names[indexes[-1]] and indexes[-1] >= self.table.keys:
            # A file of nothing but targets or class numbers is meant as one feature.
            features.append(indexes.pop())
        if not features:
            only_labels = "Only labels are left. Set the labels option to no."
            raise NoNumbersError(only_labels if choice == "yes" else NO_NUMBERS)
        # A name tells more about a sample than a row number does, so the best label comes first.
        indexes.sort(key=lambda j: (bool(_ROW_NUMBER.fullmatch(names[j])), not names[j]))
        self.features, self.labels = features, texts + indexes
        self.empty, self.blank, self.dropped = empty, blank, dropped

    def _skip_footer(self) -> None:
        last = self.table.row(self.numbers[-1])
        total = is_total(last.cells[0]) and self.options.labels == "auto"
        short = len(last.cells) < self.width > 2 and 0 not in self.labels
        remark = short and all(map(is_text, filter(str.strip, last.cells)))
        if (total or remark) and len(self.numbers) > 1 and not self.table.bare:
            self.numbers = self.numbers[:-1]
            self.notes.append(f"Skipped below the table: {self.table.shown(last)}.")

    def _find_gaps(self, below: int) -> list[tuple[int, str]]:
        """For each empty row that may be a sample, how many samples precede it, and its place."""
        lines, unit, numbers = self.table.lines, self.table.unit, self.numbers
        rest = [] if self.table.bare else enumerate(lines[below + 1 :], below + 1)
        blank = {n: line for n, line in rest if not line or line.isspace()}
        if inside := [n for n in blank if numbers[0] < n < numbers[-1]]:
            self.notes.append(f"Blank or comment {unit}s were skipped at {unit} {listed(inside)}.")
        # Among several columns of text, a line without a separator cannot be a sample.
        empty = (n for n, x in blank.items() if x is not None and (BETWEEN in x or self.width == 1))
        return [(bisect(numbers, n), f"{unit} {n}") for n in empty]


def _holds_text(cells: Sequence[str]) -> bool:
    """A typo does not make a column text, and one word that is a number does not undo it."""
    numbers = 0
    for cell in cells:
        numbers += is_number(cell)
        if 10 * numbers > len(cells):
            return False
    words = [cell for cell in cells if is_text(cell)]
    if numbers:
        return len(set(words)) >= 9 * numbers
    filled = [cell for cell in cells if cell.strip()]
    return bool(words) and 2 * len(words) >= len(filled)


def _is_index(name: str, cells: Sequence[str], first: bool, leading: bool) -> bool:
    if (first and not name) or re.match(r"Unnamed: 0\b", name):
        return True
    if not leading and (not name or name.startswith("Unnamed: ")):
        return are_row_numbers(cells)
    if names_rows(name) or names_classes(name) or not name:
        return all(is_whole(re.sub(r"[.,]0\s*$", "", cell)) or is_text(cell) for cell in cells)
    # R calls the row names X when it reads its own file and saves it again.
    return name in ("X", "X.1") and leading and not first and counts(cells, 1)


def refuse_unnamed_index(layout: Layout, values: NDArray[Any]) -> None:
    """Raise if the first feature is as likely to be an index."""
    first, *others = layout.features
    rows = [row.cells for row in layout.samples[: len(values)]]
    if not others or len(values) < 3 or not are_row_numbers([row[first] for row in rows]):
        return
    decimals = any(not is_whole(row[j]) for row in rows for j in others[:20])
    column, name = values[:, 0], layout.names[first]
    count = np.arange(len(column)) + column.min()
    from_start = column.min() in (0, 1)
    in_order = from_start and np.array_equal(column, count)
    shuffled = from_start and np.array_equal(np.sort(column), count)
    filtered = len(column) >= 20 and bool(np.all(column[1:] > column[:-1]))
    if decimals:
        likely = in_order or (len(column) >= 5 and shuffled) or (filtered and not name)
    else:
        # Among other whole numbers, a short count is often just a small example.
        likely = in_order and len(column) >= 5 and len(others) > 1
        likely |= (shuffled and len(column) >= 10) or (filtered and not name)
    title = layout.title(first).replace("c", "C", 1)
    named_as_feature = _FEATURE_NAME.fullmatch(name) and not (name == "X" and len(others) > 2)
    if likely and not named_as_feature and not layout.labels:
        raise InputError(
            f"{title} is ambiguous: it may number the rows, or be a feature. "
            "Set the labels option to yes to leave it out, or to no to keep it."
        )
