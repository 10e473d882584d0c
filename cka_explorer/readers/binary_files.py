"""NumPy's files, safetensors and Parquet, whose sizes are checked before anything is allocated."""

import io
import json
import math
import re
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import safetensors
from numpy.lib import format as npy_format
from numpy.typing import NDArray
from pyarrow import parquet

from cka_core.errors import InputError
from cka_explorer.readers.arrays import array_layers, named_layers
from cka_explorer.readers.json_files import vector_layers
from cka_explorer.readers.messages import DAMAGED, located, quoted, reading
from cka_explorer.readers.model import MEGABYTE, Layer, Limits, ReadOptions
from cka_explorer.readers.table import fields_layer

# Labels and settings may lie beside the layers without counting as layers.
_SPARE_MEMBERS = 16
_TENSOR_TYPES = {f"{k}{8 * n}": f"<{k.lower()}{n}" for k in "FIU" for n in (1, 2, 4, 8)}
_TENSOR_TYPES |= {"BOOL": "?", "BF16": "<u2"}


def read_npy(name: str, data: bytes, options: ReadOptions, limits: Limits) -> list[Layer]:
    array = _array(data)
    if array.dtype.names is None:
        return array_layers(name, array, options, limits)
    fields = {field: array[field] for field in array.dtype.names}
    if any(each.ndim != 1 or each.dtype.kind not in "biufUSM" for each in fields.values()):
        raise InputError("This structured array is no plain table. Save one field, as x['field'].")
    return [fields_layer(name, fields, 0, options, limits)]


def read_npz(archive: zipfile.ZipFile, options: ReadOptions, limits: Limits) -> list[Layer]:
    members = [m for m in archive.infolist() if re.fullmatch(r"(?!__MACOSX/).*\.npy", m.filename)]
    names = [member.filename.removesuffix(".npy") for member in members]
    if {"format", "shape", "data"} <= set(names):
        raise InputError("This is a SciPy sparse matrix. Save x.toarray() with np.save.")
    if len(members) > limits.max_layers + _SPARE_MEMBERS:
        limits.check_layers(len(members))
    if len(set(names)) < len(names):
        raise InputError("Two arrays have the same name. Save each under its own.")
    arrays, records = {}, []
    for name, member in zip(names, members, strict=True):
        with located(quoted(name)):
            with reading(), archive.open(member) as stream:
                # Asking for the listed size keeps a member that lies about it from inflating.
                data = stream.read(member.file_size)
            array = np.array(0) if name in options.drop else _array(data)
            if array.dtype.names is None:
                arrays[name] = array
            else:
                records += read_npy(name, data, options, limits)
    layers = named_layers(arrays, options, limits, tables=records)
    # The layers of a stack are called name.0, name.1 and so on.
    saved = {x: x.name if x.name in names else x.name.rpartition(".")[0] for x in layers}
    return sorted(layers, key=lambda layer: names.index(saved[layer]))


def read_safetensors(data: bytes, options: ReadOptions, limits: Limits) -> list[Layer]:
    limits.check_unpacked(2 * len(data))
    arrays, dtypes = {}, {}
    with reading():
        for name, tensor in sorted(safetensors.deserialize(data)):  # type: ignore[no-untyped-call]
            if (kind := tensor["dtype"]) not in _TENSOR_TYPES:
                raise InputError(f"{quoted(name)} holds {kind}. Save x.float() instead.")
            array = np.frombuffer(tensor["data"], _TENSOR_TYPES[kind]).reshape(tensor["shape"])
            if kind == "BF16":
                # bfloat16 is the upper half of a float32.
                array, dtypes[name] = (array.astype("<u4") << 16).view("<f4"), "bfloat16"
            arrays[name] = array
    return named_layers(arrays, options, limits, dtypes)


def read_parquet(name: str, data: bytes, options: ReadOptions, limits: Limits) -> list[Layer]:
    with reading():
        listing = parquet.read_metadata(io.BytesIO(data))
        groups = [listing.row_group(i) for i in range(listing.num_row_groups)]
        values = sum(each.column(j).num_values for each in groups for j in range(each.num_columns))
        limits.check_unpacked(8 * values + sum(each.total_byte_size for each in groups))
        # As categories, a long text that is stored once is not copied into every row.
        texts = [column.path for column in listing.schema if column.physical_type == "BYTE_ARRAY"]
        frame = pd.read_parquet(io.BytesIO(data), read_dictionary=texts)
        numbered = frame.index.names == [None] and frame.index.equals(pd.RangeIndex(len(frame)))
        # A table that was saved without its index gets the default one too, which says nothing.
        stored = json.loads((listing.metadata or {}).get(b"pandas", "{}")).get("index_columns")
        keys = 0 if numbered else frame.index.nlevels
        frame = frame.reset_index(drop=numbered, allow_duplicates=True)
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
        fields = {str(title): column.to_numpy() for title, column in frame.items()}
    if len(fields) < frame.shape[1] or frame.empty:
        raise InputError("The table is empty, or two columns have one name. Save it again.")
    if any(isinstance(x[0], np.ndarray) for key, x in fields.items() if key not in options.drop):
        layers = vector_layers(fields, options, limits)
    else:
        layers = [fields_layer(name, fields, keys, options, limits)]
    if not (numbered and stored) or options.transpose or options.labels == "no":
        return layers
    count = tuple(map(str, range(len(frame))))
    return [
        replace(x, other_labels=(*x.other_labels, count)) if x.labels else x.labelled([count])
        for x in layers
    ]


def _array(data: bytes) -> NDArray[Any]:
    """A view of the array in `data`."""
    stream = io.BytesIO(data)
    with reading():
        old = npy_format.read_magic(stream) == (1, 0)
        read = npy_format.read_array_header_1_0 if old else npy_format.read_array_header_2_0
        shape, fortran, dtype = read(stream, max_header_size=MEGABYTE // 2)
    if dtype.hasobject:
        raise InputError(
            "The array holds pickled Python objects, which are never loaded because they can run "
            "code. Save numbers with np.save, or a dictionary of layers with np.savez(file, **d)."
        )
    wanted, present = math.prod(shape) * dtype.itemsize, len(data) - stream.tell()
    if wanted > present or min(shape, default=0) < 0:
        raise InputError(f"The header promises more than the {present:,} bytes after it. {DAMAGED}")
    if wanted < present:
        raise InputError(
            f"{present - wanted:,} bytes follow the array, as when np.save writes to one file "
            "twice. Save one array, or several with np.savez."
        )
    with reading():
        flat = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
        for field in [flat[name] for name in dtype.names] if dtype.names else [flat]:
            if field.dtype.kind == "U":
                # NumPy does not check that stored text is Unicode; decoding does.
                native = field.astype(field.dtype.newbyteorder("<"))
                native.tobytes().decode("utf-32-le")
        return flat.reshape(shape, order="F" if fortran else "C")
