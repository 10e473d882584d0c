"""Small matrices that people type or paste, read exactly: 0.1 is one tenth."""

import math
import re
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from cka_core.errors import InputError
from cka_explorer.readers import brackets, consoles, separators
from cka_explorer.readers.cells import (
    find_mark,
    is_missing,
    is_number,
    is_text,
    is_whole,
    plain_number,
    tidy,
)
from cka_explorer.readers.messages import counted, located, quoted
from cka_explorer.readers.model import DecimalMark, TooLargeError

MAX_CHARACTERS = 10_000
MAX_DIGITS = 25
MAX_EXPONENT = 30
"""A number other than 0 lies between 1e-30 and 1e30 in size."""
MAX_DENOMINATOR_DIGITS = 60
"""Of the common denominator of a matrix, which decides what exact arithmetic costs."""
_MARK_REMEDY = "Write decimals with a point, and thousands without any mark."
# A spreadsheet shows -0.5 as "- 1/2".
_MIXED = re.compile(r"([-+]?)([1-9][0-9]{0,8}|(?<=-)) +([0-9]{1,9})/([0-9]{1,9})")


class Reading(NamedTuple):
    """A typed matrix, and how it was understood. The words are plain text."""

    rows: list[list[Fraction]]
    factor: Fraction
    """What stood before or after the matrix. `rows` are already multiplied by it."""
    summary: str
    """Such as "read as 3 × 2, transposed"."""
    doubt: str
    """Another likely reading and how to get it, or nothing."""


def is_mixed(cell: str) -> bool:
    """Whether the cell is a whole number and a proper fraction, such as 1 1/2."""
    parts = _MIXED.fullmatch(tidy(cell))
    return parts is not None and 0 < int(parts[3]) < int(parts[4])


def parse_number(text: str) -> Fraction:
    """One number, such as -0.5, 0,5, 1/3 or 2e-3. Raises only InputError.

    A lone comma is a decimal mark here, unless it could set off thousands, as in 1,234.
    """
    cell = tidy(text)
    return _exact(cell, find_mark(cell.split("/")[:2], _MARK_REMEDY))


def read_matrix(text: str, name: str, *, max_rows: int = 12, max_columns: int = 8) -> Reading:
    """A typed matrix. A flat list of numbers is one column.

    Raises only InputError, whose message starts with `name` and gives the place and the remedy.
    For too many rows, columns or characters it is a TooLargeError.
    """
    size = f"Typed matrices have at most {max_rows} rows and {max_columns} columns."
    with located(name):
        if len(text) > MAX_CHARACTERS:
            raise TooLargeError(f"The text has {len(text):,} characters, which is too long. {size}")
        text = separators.without_wrapping("\n".join(text.splitlines()))
        text, promised = consoles.printed_matrix(text)
        typed = brackets.expression_of(text)
        rows = [[tidy(cell) for cell in row] for row in _rows(typed.matrix)]
        if not any(rows):
            raise InputError("There are no numbers. Type the rows, such as 1 2; 3 4.")
        _check_rows(rows, promised)
        # [1 2 3]' is how MATLAB writes the column that a flat list is here anyway.
        is_flat = len(rows[0]) == 1 and not re.search(r";\s*[^\s\]]|\[\s*\[|\\", typed.matrix)
        transposed = typed.transposed and not is_flat
        height, width = (len(rows[0]), len(rows)) if transposed else (len(rows), len(rows[0]))
        if height > max_rows:
            raise TooLargeError(f"There are {height} rows. {size}")
        if width > max_columns:
            raise TooLargeError(f"There are {width} columns. {size}")
        mark = find_mark((cell for row in rows for cell in row), _MARK_REMEDY)
        factor = parse_number(typed.factor) * parse_number(f"1/{typed.divisor}")
    matrix: list[list[Fraction]] = [[] for _ in rows]
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            with located(f"{name}, row {i + 1}, column {j + 1}"):
                matrix[i].append(_exact(cell, mark, factor))
    denominator = math.lcm(*(value.denominator for row in matrix for value in row))
    if denominator >= 10**MAX_DENOMINATOR_DIGITS:
        raise InputError(
            f"{name}: The common denominator of these fractions has over "
            f"{MAX_DENOMINATOR_DIGITS} digits. Use simpler fractions, or decimals."
        )
    summary = [f"read as {height} × {width}"]
    if transposed:
        matrix = [list(column) for column in zip(*matrix, strict=True)]
        summary.append("transposed")
    if factor != 1:
        summary.append(f"times {factor}")
    if mixed := next((cell for row in rows for cell in row if is_mixed(cell)), None):
        summary.append(f"with {quoted(mixed)} as one number")
    return Reading(matrix, factor, ", ".join(summary), _doubt(typed, rows))


def _check_rows(rows: list[list[str]], promised: int | None) -> None:
    for number, row in enumerate(rows, 1):
        if len(row) == len(rows[0]):
            continue
        if words := next((each for each in (rows[0], row) if each and is_text(each[0])), None):
            raise InputError(
                f"{quoted(' '.join(words))} is not a row of numbers. Remove that line."
            )
        raise InputError(
            f"Row {number} has {counted(len(row), 'value')}, but row 1 has "
            f"{len(rows[0])}. Give every row the same number of values."
        )
    if promised not in (None, found := len(rows) * len(rows[0])):
        raise InputError(
            f"The heading promises {promised:,} numbers, but there are {found:,}. "
            "Copy the whole matrix, or remove the heading."
        )


def _doubt(typed: brackets.Expression, rows: list[list[str]]) -> str:
    if typed.left_out:
        return (
            f"{quoted(typed.left_out)} was left out. Beside a matrix, only a plain factor such as "
            "1/3 and a transpose are read."
        )
    text = " ".join(tidy(typed.matrix).split())
    for left, right in pairwise(zip(*rows, strict=True)):
        commas, spaced = ([*map(gap.join, zip(left, right, strict=True))] for gap in ", ")
        if all(is_mixed(pair) and pair in text for pair in spaced):
            return (
                f"{quoted(spaced[0])} was taken as two numbers. If it is one, write it as "
                f"{parse_number(spaced[0])}, and the others likewise."
            )
        is_bare = len(rows[0]) == 2 and text.count(",") == len(rows) and "]," not in text
        could_be_decimals = all(map(is_whole, left)) and all(map(str.isdecimal, right))
        if is_bare and could_be_decimals and all(pair in text for pair in commas):
            return (
                f"{quoted(commas[0])} was taken as two numbers. For one column of decimals, "
                f"write {left[0]}.{right[0]}, and the others likewise."
            )
    return ""


def _rows(text: str) -> list[list[str]]:
    text = re.sub(r"(?<=[0-9]) ?[/⁄] ?", "/", text)
    if (rows := brackets.latex_rows(text)) is not None:
        return rows
    if "[,1]" in text and text.count("[1,]") == 1:
        # R prints [,1] above each column and [1,] before each row.
        text = re.sub(r"\[,[0-9]+\]|\[[0-9]+,\]", "", text)
    if brackets.is_bracketed(text):
        return list(brackets.bracketed_rows(text, deepest=2))
    brackets.refuse_shortened(text)
    # Spaces alone are trimmed from the ends: a tab there stands for an empty cell.
    lines = [line.strip(" ") for line in re.sub(r"\A\s*\w{1,40} *=", "", text).split("\n")]
    lines = [line for line in lines if tidy(line) and not separators.is_comment(line)]
    if _is_matlab_without_brackets(lines):
        return list(brackets.bracketed_rows("[" + "\n".join(lines) + ";]", deepest=1))
    pairs = separators.comma_pairs(lines)
    if separators.cannot_be_integers(pairs):
        return [[pair] for pair in pairs]
    # Without their denominators, long fractions look like any other number.
    simplified = [_MIXED.sub("1", line) if "\t" in line.strip() else line for line in lines]
    separator = separators.find_separator([re.sub(r"/[-+0-9.]+", "", line) for line in simplified])
    if separator == separators.SPACES and ", " in text:
        separator = ","
    if separator != "\t" or all(line.endswith("\t") for line in lines):
        lines = [line.removesuffix(separator) for line in lines]
    table = [x.split(separators.BETWEEN) for x in separators.table_lines(lines, separator) if x]
    joined, apart = (
        [[word for cell in row for word in _words(cell, separator, mixed)] for row in table]
        for mixed in (True, False)
    )
    # In a spreadsheet's cell 1 1/2 is one number, and between commas more often two. The other
    # reading serves if it alone gives the rows one length.
    readings = (apart, joined) if separator == "," else (joined, apart)
    even = (rows for rows in readings if len(set(map(len, rows))) == 1)
    rows = next(even, readings[0]) if any(len(row) > 1 for row in table) else apart
    return [[cell] for cell in rows[0]] if len(rows) == 1 else rows


def _words(cell: str, separator: str, mixed: bool = False) -> list[str]:
    """People mix "1, 2" with "3 4", but a spreadsheet's cell may hold 1 234,5."""
    if (separator != "," and is_number(cell)) or (mixed and is_mixed(cell)):
        return [cell]
    return cell.split() or [""]


def _is_matlab_without_brackets(lines: list[str]) -> bool:
    """Whether semicolons end rows, as in 1 2; 3 4, and do not part cells."""
    if not any(";" in line for line in lines):
        return False
    pieces = [piece for line in lines for piece in line.split(";") if piece.strip()]
    return len(lines) in (1, len(pieces)) or not any(
        len(_words(piece, ";")) == 1 and piece.count(",") < 2 for piece in pieces
    )


def _exact(cell: str, mark: DecimalMark, factor: Fraction = Fraction(1)) -> Fraction:
    if not cell:
        raise InputError("The cell is empty. Type a number there, 0 if you mean zero.")
    top, slash, bottom = cell.partition("/")
    if is_mixed(cell) and (parts := _MIXED.fullmatch(cell)):
        top = f"{parts[1]}{int(parts[2] or 0) * int(bottom) + int(parts[3])}"
    numerator = _decimal(top.strip(), cell, mark)
    denominator = _decimal(bottom.strip(), cell, mark) if slash else 1
    if denominator == 0:
        raise InputError(f"{quoted(cell)} divides by zero. Change the denominator.")
    value = factor * numerator / denominator
    if value and not Fraction(1, 10**MAX_EXPONENT) <= abs(value) <= 10**MAX_EXPONENT:
        raise _out_of_range(cell)
    return value


def _decimal(part: str, cell: str, mark: DecimalMark) -> Fraction:
    digits, _, exponent = part.lower().replace("d", "e").partition("e")
    if len(re.sub("[^0-9]", "", digits).lstrip("0")) > MAX_DIGITS:
        raise InputError(f"{quoted(cell)} has over {MAX_DIGITS} digits. Round it.")
    plain = plain_number(part, mark)
    if plain is None:
        if is_missing(cell):
            raise InputError(f"{quoted(cell)} is not a finite number. Type a number there.")
        if plain_number(part, "comma") or plain_number(part, "point"):
            raise InputError(f"{quoted(cell)} has another decimal mark than the rest. Use one.")
        raise InputError(f"{quoted(cell)} is not a number. Type only numbers, like 2, -0.5 or 1/3.")
    if len(exponent.lstrip("+-0")) > 2:
        raise _out_of_range(cell)
    return Fraction(plain)


def _out_of_range(cell: str) -> InputError:
    return InputError(
        f"{quoted(cell)} is too large or too small. "
        f"Use 0, or a size between 1e-{MAX_EXPONENT} and 1e{MAX_EXPONENT}."
    )
