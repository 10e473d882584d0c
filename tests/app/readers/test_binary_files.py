import datetime
import gzip
import io
import json
import pickle
import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from safetensors.numpy import save as safetensors_bytes
from scipy import sparse

from cka_core import InputError
from cka_explorer.readers.limits import Limits, TooLargeError
from tests.app.readers.reading import (
    ANIMALS,
    FILES,
    X,
    answered,
    read,
    read_all,
    refusal,
    saved,
    told,
)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def edited(data, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in member for member in members.values())
    return zipped({name: member.replace(old, new) for name, member in members.items()})


@pytest.mark.parametrize("dtype", ["f2", ">f4", "<f8", "g", "i1", ">i8", "u8", "?"])
@pytest.mark.parametrize("order", "CF")
def test_npy_keeps_its_dtype_and_is_not_copied(dtype, order):
    array = np.asarray(np.abs(4 * X), dtype, order=order)
    data = saved(np.save, array)
    layer = read(data, "x.NPY")
    assert_array_equal(layer.values, array, strict=True)
    assert np.shares_memory(layer.values, np.frombuffer(data, np.uint8))


@pytest.mark.parametrize("order", "CF")
def test_later_axes_are_flattened(order):
    array = np.asarray(np.arange(24).reshape(2, 3, 2, 2), order=order)
    layer = read(saved(np.save, array))
    assert layer.values.tolist() == [list(range(12)), list(range(12, 24))]
    assert "(2, 3, 2, 2) were flattened" in told(layer)


def test_a_structured_array_is_a_table():
    records = np.rec.fromarrays([ANIMALS, *X.T], names="animal,a,b,c")
    layer = read(saved(np.save, records))
    assert_array_equal(layer.values, X)
    assert layer.labels == ANIMALS


def test_npz_gives_layers_in_natural_order_without_what_lies_beside_them():
    beside = {"names": ANIMALS, "labels": [0, 1] * 3, "epoch": 3, "loss": [0.5, 0.25]}
    layers = read_all(saved(np.savez_compressed, layer10=X, layer2=X[:, 0], **beside))
    assert [(layer.name, layer.values.shape) for layer in layers] == [
        ("layer2", (6, 1)),
        ("layer10", (6, 3)),
    ]
    assert layers[0].labels == ANIMALS
    assert '"names", "labels", "epoch", "loss"' in told(layers[0])


def test_a_structured_array_may_have_hundreds_of_fields():
    values = np.random.RandomState(0).randn(6, 900).astype(">f4")
    layer = read(saved(np.save, np.rec.fromarrays(values.T)))
    assert_array_equal(layer.values, values)
    assert (layer.dtype, layer.columns[-1]) == ("float32", "f899")


def test_a_models_inputs_are_not_layers():
    ids = np.arange(24).reshape(6, 4)
    arrays = {"input_ids": ids, "attention_mask": ids % 2, "masked_lm": X}
    as_json = json.dumps({name: array.tolist() for name, array in arrays.items()})
    for data in (saved(np.savez, **arrays), safetensors_bytes(arrays), as_json):
        layer = read(data)
        assert layer.name == "masked_lm"
        assert all(word in told(layer) for word in ("not layers", "input_ids", "attention_mask"))


def tensor_file(kind, raw):
    header = json.dumps({"h": {"dtype": kind, "shape": [6, 3], "data_offsets": [0, len(raw)]}})
    return struct.pack("<Q", len(header)) + header.encode() + raw


def test_bfloat16_is_exact_and_its_bits_as_uint16_are_questioned():
    bits = X.astype("<f4").view("<u2")[:, 1::2].copy()
    layer = read(tensor_file("BF16", bits.tobytes()))
    assert_array_equal(layer.values, X)
    assert layer.dtype == "bfloat16"
    for dtype in ("uint16", "int16", ">u2"):
        data = saved(np.save, bits.astype(dtype))
        assert_array_equal(answered(data, "as bfloat16")[0].values, X)
        assert_array_equal(answered(data, "whole numbers")[0].values, bits.astype(dtype))
    for most in (1, 256, 4096, 65536):
        pixels = np.random.RandomState(0).randint(0, most, (30, 9), "u2")
        assert_array_equal(read(saved(np.save, pixels)).values, pixels)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i1", "u8", "?"])
def test_safetensors_keep_their_dtype(dtype):
    array = np.abs(4 * X).astype(dtype)
    assert_array_equal(read(safetensors_bytes({"h": array})).values, array, strict=True)


FRAME = pd.DataFrame(X, columns=list("abc"))
PARQUET = {
    "an index": FRAME.set_axis(ANIMALS),
    "a column of names": FRAME.assign(name=ANIMALS).astype({"a": "float32", "b": "Float64"}),
    "vectors": pd.DataFrame({"name": ANIMALS, "embedding": list(X.astype("f4"))}),
    "vectors and an index": pd.DataFrame(
        {"v": X.tolist(), "words": [["a"], []] * 3}, index=ANIMALS
    ),
}


@pytest.mark.parametrize("kind", PARQUET)
def test_parquet(kind):
    layer = read(PARQUET[kind].to_parquet())
    assert_array_equal(layer.values, X)
    assert layer.labels == ANIMALS


def test_gzip_is_unpacked_within_the_limit():
    layer = read(gzip.compress(FRAME.to_csv().encode()), "run.csv.gz")
    assert_array_equal(layer.values, X)
    assert layer.name == "run"


def test_small_files_that_unpack_to_too_much_are_refused():
    zeros = pd.DataFrame({"a": np.zeros(200_000)})
    far = edited(workbook(a=[[1.5]]), b'"A1"', b'"XFD1"')
    for data in (
        gzip.compress(b"0.000000," * 200_000),
        zeros.to_parquet(),
        edited(far, b'<row r="1"', b'<row r="900000"'),
    ):
        with pytest.raises(TooLargeError):
            read_all(data, limits=Limits(max_unpacked_mb=1))


NPY = saved(np.save, X)
REFUSED = {
    "cut short": NPY[:-8],
    "promises more": NPY.replace(b"(6, 3), }" + b" " * 12, b"(6000000000000, 3), }"),
    "follow the array": NPY + NPY,
    "index [1, 0] is nan": saved(np.save, np.where(X == 0.75, np.nan, X)),
    "complex": saved(np.save, X + 1j),
    "not numbers": saved(np.save, X.astype(str)),
    "shape (0, 3)": saved(np.save, X[:0]),
    "pickled": saved(np.save, {"a": X}),
    '"b": The array holds pickled': saved(np.savez, a=X, b=[{}]),
    "is a pickle": pickle.dumps(X),
    "never loaded": zipped({"archive/data.pkl": b""}),
    "sparse": saved(sparse.save_npz, sparse.csr_matrix(X)),
    "damaged": saved(np.savez, a=X)[:-30],
    "no workbook or arrays": zipped({"x.csv": b"1,2"}),
    "old or password-protected": b"\xd0\xcf\x11\xe0\xa1\xb1",
    "file is damaged": saved(np.savez, a=X, b=np.frombuffer(b"\xff" * 24, "<U1")),
    "not text": bytes(range(256)),
    "empty": b"",
    'holds "F8_E4M3"': tensor_file("F8_E4M3", bytes(18)),
    "Row 2, column a": FRAME.replace(0.75, np.nan).to_parquet(),
    "Row 2 has 1 value": pd.DataFrame({"v": [[1.5, 2.0], [1.0]]}).to_parquet(),
    "Matrix Market": b"%%MatrixMarket matrix array real general\n2 1\n1.5\n2.5\n",
    "Strict Open XML": edited(
        workbook(a=X.tolist()),
        b"schemas.openxmlformats.org/spreadsheetml/2006",
        b"purl.oclc.org/ooxml/spreadsheetml",
    ),
    "the reason given is": edited(workbook(a=X.tolist()), b'sheetId="1"', b'sheetId="one"'),
    "Save or copy it again": FRAME.to_parquet()[:-20],
    "or cut short": gzip.compress(NPY)[:-9],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause(cause):
    assert cause in refusal(REFUSED[cause], "upload")


@pytest.mark.parametrize(
    "bad", [X * np.inf, X + 1j, np.array([{}])], ids=["inf", "complex", "dict"]
)
def test_one_bad_layer_can_be_left_out(bad):
    (layer,) = answered(saved(np.savez, good=X, bad=bad), '"bad"')
    assert layer.name == "good"


def test_limits_are_checked_from_the_listing():
    bomb = saved(np.savez_compressed, a=np.zeros((2000, 100)))
    with pytest.raises(TooLargeError, match="limit of 1 MB"):
        read_all(bomb, limits=Limits(max_unpacked_mb=1))
    with pytest.raises(TooLargeError, match="40 layers"):
        read_all(saved(np.savez, *[X] * 40), limits=Limits(max_layers=2), keys="layers")
    with pytest.raises(TooLargeError):
        read_all("[" + "[]," * 20_000 + "[]]", limits=Limits(max_unpacked_mb=1))


@pytest.mark.parametrize(
    "data", [saved(np.savez_compressed, a=X), workbook(a=[[1.5]])], ids=["npz", "xlsx"]
)
def test_a_member_may_not_be_larger_than_listed(data):
    size = data.index(b"PK\x01\x02") + 24
    assert "damaged" in refusal(data[:size] + struct.pack("<I", 10) + data[size + 4 :])


@pytest.mark.parametrize("columns", [None, list("abc")])
@pytest.mark.parametrize("placing", [{}, {"index": False}, {"startrow": 2, "startcol": 1}])
def test_workbooks_that_pandas_writes(columns, placing):
    data = saved(pd.DataFrame(X, columns=columns).to_excel, **placing)
    layer = read(data, "Run.XLSX")
    assert_array_equal(layer.values, X)
    assert layer.name == "Run"


def test_each_visible_sheet_of_numbers_is_a_layer():
    data = workbook(cover=[["Notes"]], fc10=X.tolist(), fc2=(2 * X).tolist(), hidden=[[1]], new=[])
    layers = read_all(data)
    assert [layer.name for layer in layers] == ["fc2", "fc10"]
    assert '"cover", "hidden", "new"' in told(layers[0])


def test_a_formula_gives_its_saved_result():
    data = workbook(a=[[0.5, 1.5], [2.5, "=A2*2"]])
    assert "Row 2, column 2: The formula has no saved result" in refusal(data)
    computed = edited(data, b"</f><v />", b"</f><v>5</v>")
    assert read(computed).values.tolist() == [[0.5, 1.5], [2.5, 5]]


def test_a_formula_may_have_empty_text_as_its_result():
    data = workbook(a=[["u", "v", "note"], [0.5, 1.5, '=""'], [2.5, 4.5, "odd"]])
    computed = edited(data, b'<c r="C2">', b'<c r="C2" t="str">')
    assert read(computed).values.tolist() == [[0.5, 1.5], [2.5, 4.5]]


def test_merged_cells_label_each_of_their_rows():
    index = pd.MultiIndex.from_product([["cat", "dog"], list("uvw")], names=["animal", "view"])
    layer = read(saved(FRAME.set_axis(index).to_excel))
    assert_array_equal(layer.values, X)
    assert layer.labels[:2] == ("cat / u", "cat / v")


def test_version_3_headers_are_utf8():
    with pytest.warns(UserWarning, match="3.0"):
        data = saved(np.save, np.rec.fromarrays(X.T, names=["山", "é", "c"]))
    assert read(data).columns == ("山", "é", "c")


def test_a_date_is_a_label_or_a_fault_but_never_a_number():
    days = [datetime.date(2024, 1, day) for day in (1, 2)]
    assert read(workbook(a=[[days[0], 0.5], [days[1], 2.5]])).values.tolist() == [[0.5], [2.5]]
    data = workbook(a=[["u", "v"], [1.5, 2], [days[0], 3], [2.5, 4]])
    assert 'Sheet "a": Row 3, column u: "2024-01-01' in refusal(data)


def test_a_wrong_recorded_size_loses_no_rows():
    assert_array_equal(read(edited(workbook(a=X.tolist()), b"A1:C6", b"A1:B2")).values, X)


INTACT = {path.name: path.read_bytes() for path in sorted(FILES.iterdir())} | {
    "x.npz": zipped({"a.npy": NPY, "names.npy": saved(np.save, ANIMALS)}),
    "records.npy": saved(np.save, np.rec.fromarrays([ANIMALS, *X.T])),
    "x.parquet": PARQUET["vectors"].join(FRAME).to_parquet(),
    "x.safetensors": safetensors_bytes({"a": X}),
    "lists.csv": (FILES.parent / "pairs" / "embedding_lists.csv").read_bytes(),
    "words.txt": (FILES.parent / "pairs" / "word2vec.txt").read_bytes(),
    "x.xlsx": workbook(a=X.tolist()),
    "split.json": pd.DataFrame(X).to_json(orient="split").encode(),
    "table.json": pd.DataFrame(X).to_json(orient="table").encode(),
}
EDITS = st.tuples(
    st.floats(0, 1),
    st.sampled_from([0, 1, 5, 10_000]),
    st.binary(max_size=5) | st.sampled_from([c.encode() for c in '[]{},;"\n\t-.0']),
)


@pytest.mark.parametrize("name", INTACT)
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_damaged_bytes_give_layers_or_an_input_error(name, edits):
    data = INTACT[name]
    for place, removed, inserted in edits:
        start = int(place * len(data))
        data = data[:start] + inserted + data[start + removed :]
    try:
        layers = read_all(data, name)
    except InputError as error:
        assert str(error).startswith(name)
    else:
        assert all(layer.values.ndim == 2 and np.isfinite(layer.values).all() for layer in layers)
