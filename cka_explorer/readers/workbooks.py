"""Excel workbooks: each visible sheet that holds numbers is a layer."""

import copy
import io
import re
import warnings
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd

from cka_core.errors import InputError
from cka_explorer.readers.layout import NO_NUMBERS, NoNumbersError, Table
from cka_explorer.readers.messages import DAMAGED, listed, located, quoted, reading
from cka_explorer.readers.model import Layer, Limits, ReadOptions
from cka_explorer.readers.separators import joined
from cka_explorer.readers.table import table_layer


def read_workbook(name: str, data: bytes, options: ReadOptions, limits: Limits) -> list[Layer]:
    has_formulas = _check_xml(zipfile.ZipFile(io.BytesIO(data)), limits)
    # openpyxl's warnings are about styles and extensions, which have no bearing on the numbers.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    layers, skipped = [], []
    with reading(), pd.ExcelFile(io.BytesIO(data), "openpyxl") as book:
        limits.check_layers(len(book.sheet_names))
        dropped = tuple(str(title) for title in book.sheet_names if title in options.drop)
        for sheet in book.book.worksheets:
            title, height = str(sheet.title), sheet.max_row or 0
            if title in dropped or sheet.sheet_state != "visible":
                skipped.append(title)
                continue
            frame = pd.read_excel(book, title, header=None, dtype=object, na_filter=False)
            rows = frame.to_numpy().tolist()
            # pandas leaves out empty rows at the end, where a sample may be missing.
            rows += [[""] * frame.shape[1]] * (height > len(rows))
            lines = [None, *(joined(row, options.decimal) for row in rows)]
            try:
                with located(f"Sheet {quoted(title)}"):
                    if has_formulas:
                        _refuse_unsaved_results(data, title, frame)
                    layers.append(table_layer(title, Table(lines), options, limits))
            except NoNumbersError:
                skipped.append(title)
    if not layers:
        raise InputError("No sheet is left. Clear the drop option." if dropped else NO_NUMBERS)
    note = f"Sheets left out, as hidden, dropped or without numbers: {listed(skipped, 5, quoted)}."
    layers = [layer.noting(note, dropped=dropped) if skipped else layer for layer in layers]
    return [replace(layers[0], name=name)] if len(layers) == 1 and not dropped else layers


def _check_xml(archive: zipfile.ZipFile, limits: Limits) -> bool:
    """Bound what pandas will allocate, and tell whether there are formulas."""
    # Parsed XML takes several times the memory of its text.
    limits.check_unpacked(8 * sum(member.file_size for member in archive.infolist()))
    cells, has_formulas = 0, False
    for member in archive.infolist():
        longer = copy.copy(member)
        longer.file_size += 1
        with reading(), archive.open(longer) as stream:
            if len(xml := stream.read(longer.file_size)) != member.file_size:
                raise InputError(DAMAGED)
        # A sheet is filled out to its farthest cell, however few there are.
        rows = re.split(rb"[<:]row\b", xml)
        height = max([len(rows), *map(int, re.findall(rb"[<:]row [^<>]*?\br=.(\d{1,18})", xml))])
        letters = set(re.findall(rb"\br=.([A-Z]{1,3})\d[^<>]*[^/<>]>", xml))
        widths = [sum((c - 64) * 26**i for i, c in enumerate(each[::-1])) for each in letters]
        cells += height * max([*widths, *(row.count(b"c>") for row in rows)]) * (len(rows) > 1)
        limits.check_unpacked(8 * cells)
        has_formulas |= re.search(rb"[<:]f[ >/]", xml) is not None
    return has_formulas


def _refuse_unsaved_results(data: bytes, title: str, results: pd.DataFrame) -> None:
    with pd.ExcelFile(io.BytesIO(data), "openpyxl", engine_kwargs={"data_only": False}) as book:
        formulas = pd.read_excel(book, title, header=None, dtype=object, na_filter=False)
    results = results.reindex(index=formulas.index, columns=formulas.columns, fill_value="")
    for row, column in np.argwhere(results.eq("") & formulas.ne("")):
        raise InputError(
            f"Row {row + 1}, column {column + 1}: The formula has no saved result. "
            "Open the workbook in a spreadsheet program and save it, or paste the values."
        )
