"""JSON: nested lists, named layers, and the tables that pandas' to_json writes."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cka_core.errors import InputError
from cka_explorer.readers.arrays import array_layers, is_model_input, named_layers, names_rows
from cka_explorer.readers.axes import is_mask
from cka_explorer.readers.cells import is_text
from cka_explorer.readers.layout import Table
from cka_explorer.readers.messages import listed, located, quoted
from cka_explorer.readers.model import Layer, Limits, ReadOptions
from cka_explorer.readers.separators import joined
from cka_explorer.readers.table import table_layer

_DEEPEST = 8
# An object or a list of text, which no printed array opens with.
JSON_START = re.compile(r"""[\s\[]*+\{\s*+["'}]|(?:\s*+\[)++\s*+"[^"\n]*+"\s*+[,\]]""")
_NO_MATRIX = "The JSON holds no matrix. Save a list of rows, such as [[1, 2], [3, 4]]."


def parse_json(text: str) -> Any:
    """The document, or a list of them for JSON Lines; None if this may be a printed array."""
    # Calling back into Python lets other visitors' threads run while a large file is decoded.
    hooks: Any = {"parse_float": lambda text: float(text), "parse_int": lambda text: int(text)}
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, **hooks)
    space = re.compile(r"\s*")
    documents, position = [], 0
    try:
        while (gap := space.match(text, position)) and gap.end() < len(text):
            document, position = decoder.raw_decode(text, gap.end())
            documents.append(document)
    except json.JSONDecodeError as error:
        if not JSON_START.match(text):
            return None
        raise InputError(
            f"The JSON is broken at line {error.lineno}, column {error.colno} ({error.msg}). "
            "Correct it there, or save the file again with json.dump."
        ) from None
    except RecursionError:
        raise InputError(f"It is nested too deeply. {_NO_MATRIX}") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("A number has thousands of digits. Rescale the data.") from None
    return documents[0] if len(documents) == 1 else documents


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        key = mode(key for key, _ in pairs)
        raise InputError(f"The key {quoted(key)} occurs twice. Give each its own name.")
    return members


def vector_layers(fields: Mapping[str, Any], options: ReadOptions, limits: Limits) -> list[Layer]:
    """A layer for each column of a table whose cells are vectors. The others may be labels."""
    arrays, decimals = {}, list[str]()
    # A name tells more about a sample than a row number does, so it comes first.
    for key in sorted(fields, key=lambda key: key in ("column 1", "index", "Unnamed: 0")):
        cells = list(fields[key])
        is_vector = isinstance(cells[0], list | np.ndarray)
        is_words = is_vector and any(isinstance(x, str) and is_text(x) for x in cells[0][:1])
        if key in options.drop or is_words or (is_vector and _is_unused(key, options)):
            arrays[key] = np.array(0)
        elif is_vector:
            arrays[key] = JsonReader(options, limits).array(key, cells)
        elif isinstance(cells[0], float) or re.fullmatch(r"-?\d+\.\d+", str(cells[0])):
            are_ids = all(str(cell).endswith(".0") for cell in cells)
            arrays[key] = np.array([*map(str, cells)], dtype=object) if are_ids else np.array(0)
            decimals += [] if are_ids and names_rows(key) else [key]
        else:
            arrays[key] = np.array([str(cell) for cell in cells], dtype=object)
    layers = named_layers(arrays, options, limits)
    warning = (
        f"The lists were read, and not the numbers beside them: {listed(decimals, 5, quoted)}. "
        "To compare those instead, leave the lists out with the drop option."
    )
    return [replace(x, warnings=(*x.warnings, warning)) for x in layers] if decimals else layers


@dataclass
class JsonReader:
    options: ReadOptions
    limits: Limits

    def layers(self, name: str, node: Any, depth: int = 0) -> list[Layer]:
        if not node or not isinstance(node, list | dict) or depth > _DEEPEST:
            raise InputError(_NO_MATRIX)
        if isinstance(node, list):
            if all(isinstance(item, dict) for item in node):
                return self._records(name, node)
            return self._nested_lists(name, node)
        if isinstance(node.get("schema"), dict) and isinstance(node.get("data"), list):
            index, data = node["schema"].get("primaryKey"), node["data"]
            if data and isinstance(index, list) and all(isinstance(item, dict) for item in data):
                return self._records(name, data, sum(key in index for key in data[0]))
            return self.layers(name, data, depth + 1)
        if isinstance(node.get("columns"), list) and isinstance(node.get("data"), list):
            return [self._split(name, node)]
        for kind in (dict, list):
            if all(isinstance(item, kind) and _is_flat(item) for item in node.values()):
                return [replace(self._keyed(name, node), may_be_turned=not self.options.transpose)]
        if all(isinstance(item, int | float | None) for item in node.values()):
            return [self._table(name, [["", name], *node.items()], "Each key is a sample.")]
        return self._named(name, node, depth)

    def _table(self, name: str, rows: list[Any], note: str, keys: int = 0) -> Layer:
        """The first row is the header."""
        table = Table([joined(row, self.options.decimal) for row in rows], bare=True, keys=keys)
        return table_layer(name, table, self.options, self.limits).noting(note)

    def _nested_lists(self, name: str, node: list[Any]) -> list[Layer]:
        array = _numeric(node)
        if array is not None and self.options.header != "yes" and self.options.labels != "yes":
            return array_layers(name, array, self.options, self.limits)
        rows = (row if isinstance(row, list) else [row] for row in node)
        lines = [None, *(joined(row, self.options.decimal) for row in rows)]
        table = Table(lines, bare=not _has_text(node[0]))
        return [table_layer(name, table, self.options, self.limits)]

    def _records(self, name: str, records: list[dict[str, Any]], index: int = 0) -> list[Layer]:
        fields = _fields(dict(enumerate(records, 1)), "record ")
        first = [item for key, item in records[0].items() if key not in self.options.drop]
        if _is_flat(first):
            rows = zip(*fields.values(), strict=True)
            return [self._table(name, [fields, *rows], "Each record is a sample.", index)]
        if not (lists := [item for item in first if isinstance(item, list)]):
            raise InputError(f"Its records hold other records. {_NO_MATRIX}")
        if not all(_is_flat(item[:1]) for item in lists):
            raise InputError(
                "This is ambiguous: each record may be a sample or a layer. "
                'Save one matrix under the name of each layer, as in {"layer1": [[1, 2], [3, 4]]}.'
            )
        return vector_layers(fields, self.options, self.limits)

    def _split(self, name: str, node: dict[str, Any]) -> Layer:
        header, rows, index = node["columns"], node["data"], node.get("index")
        if not all(isinstance(row, list) for row in rows):
            raise InputError(f'"data" is not a list of rows. {_NO_MATRIX}')
        if isinstance(index, list):
            if len(index) != len(rows):
                raise InputError('"index" and "data" differ in length. Save the file again.')
            labels = (" / ".join(map(str, x)) if isinstance(x, list) else x for x in index)
            header, rows = ["", *header], ([x, *row] for x, row in zip(labels, rows, strict=True))
        return self._table(name, [header, *rows], 'Each list in "data" is a sample.')

    def _keyed(self, name: str, node: dict[str, Any]) -> Layer:
        """pandas puts columns outside by default, and rows outside with orient="index"."""
        note = "Each outer key was read as a {}. If it is a {}, use the transpose option."
        if isinstance(next(iter(node.values())), list):
            rows = _fields({key: dict(enumerate(x, 1)) for key, x in node.items()}).values()
            return self._table(name, [node, *rows], note.format("feature", "sample"))
        header, table, roles = list(node), _fields(node), ("feature", "sample")
        if all(map(str.isdecimal, node)) and not all(map(str.isdecimal, table)):
            header, roles = list(table), roles[::-1]
            table = {key: [item[inner] for inner in header] for key, item in node.items()}
        labelled = ([label, *row] for label, row in table.items())
        return self._table(name, [["", *header], *labelled], note.format(*roles))

    def _named(self, name: str, node: dict[str, Any], depth: int) -> list[Layer]:
        """Matrices by name, perhaps in groups, beside settings and labels."""
        arrays = {}
        tables: list[Layer] = []
        for key, item in _members(node, depth):
            self.limits.check_layers(len(tables))
            if key in arrays:
                raise InputError(f"Two layers are called {quoted(key)}. Give each its own name.")
            unread = key in self.options.drop or _is_unused(key, self.options)
            if unread or not isinstance(item, list) or not item:
                arrays[key] = np.array(0)
            elif isinstance(item[0], dict) or _has_text(item[0]):
                with located(quoted(key)):
                    tables.extend(self.layers(key, item, depth + 1))
            else:
                arrays[key] = self.array(key, item)
        if tables and all(array.ndim < 2 for array in arrays.values()):
            arrays = dict.fromkeys(arrays, np.array(0))
        return named_layers(arrays, self.options, self.limits, tables=tables)

    def array(self, key: str, items: list[Any]) -> NDArray[Any]:
        if isinstance(items[0], np.ndarray):
            if items[0].dtype.kind in "biuf" and len(set(map(np.shape, items))) == 1:
                return np.stack(items)
            items = [item.tolist() if isinstance(item, np.ndarray) else item for item in items]
        if all(isinstance(item, str) for item in items):
            return np.array(items, dtype=object)
        if (array := _numeric(items)) is not None:
            return array
        # The table reader finds the place of what is wrong.
        plain = JsonReader(ReadOptions("no", "no", self.options.decimal), self.limits)
        with located(quoted(key)):
            return plain._nested_lists(key, items)[0].values


def _is_unused(key: str, options: ReadOptions) -> bool:
    """A model's inputs are often ragged, so they are read only where a mask may be needed."""
    return bool(is_model_input(key)) and not (is_mask(key) and len(options.axes) > 2)


def _fields(items: dict[Any, dict[Any, Any]], kind: str = "") -> dict[Any, list[Any]]:
    """The values under each inner key, which all the items must have."""
    first = next(iter(items))
    for name, item in items.items():
        if odd := sorted(item.keys() ^ items[first].keys()):
            both = " and ".join(f"{kind}{x}" if kind else quoted(x) for x in (first, name))
            entry = quoted(odd[0]) if isinstance(odd[0], str) else f"value number {odd[0]}"
            raise InputError(f"Only one of {both} has {entry}. Give all the same keys and length.")
    return {key: [item[key] for item in items.values()] for key in items[first]}


def _members(node: dict[str, Any], depth: int, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, item in node.items():
        if isinstance(item, dict) and depth < _DEEPEST:
            yield from _members(item, depth + 1, f"{prefix}{key[:200]}/")
        else:
            yield prefix + key, item


def _numeric(node: list[Any]) -> NDArray[Any] | None:
    """The lists as an array, if they are a block of numbers that NumPy holds exactly."""
    # With a dtype, NumPy cannot be led to allocate a vast array of fixed-width text.
    with suppress(ValueError, OverflowError):
        objects = np.array(node, dtype=object)
        kinds = set(map(type, objects.flat)) if objects.ndim <= _DEEPEST else {list}
        if kinds <= {int, float, bool}:
            return objects.astype(np.float64 if float in kinds else np.int64)
    return None


def _is_flat(items: Any) -> bool:
    values = items.values() if isinstance(items, dict) else items
    return not any(isinstance(item, list | dict) for item in values)


def _has_text(row: Any) -> bool:
    return isinstance(row, list) and any(isinstance(item, str) for item in row)
