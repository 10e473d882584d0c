"""Layers from arrays that are already in memory, whichever format held them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cka_core.errors import InputError
from cka_explorer.readers.axes import Arrays, arrange, is_mask
from cka_explorer.readers.messages import FILL_IN, counted, encodable, listed, located, quoted
from cka_explorer.readers.model import Layer, Limits, ReadOptions

NO_FEATURE = "No feature is left. Clear the drop option."
_ROW_NAMES = re.compile(
    r"unnamed: ?\d+(?:\.\d+)?|level_\d|\.\.\.1|#|no\.|nr\.?|ids?|idx|index|indices|names?"
    r"|(?:row|sample)(?:[ ._]?(?:id|names?|number|index|no))?|.*[ ._-](?:ids?|idx)",
    re.IGNORECASE,
)
_CLASS_NAMES = re.compile(r"(?:.*[ ._])?labels?|class(?:es)?|targets?|category", re.IGNORECASE)
is_model_input = re.compile(
    r"(?i)(?:.*[./_])?(?:(?:input|token|token_type|position|segment|word)_ids|offset_mapping"
    r"|(?:attention|attn|padding|special_tokens)_masks?)|masks?"
).fullmatch
_MOST_NAMED = 10_000
_SHORTEST_RUN, _SHORTEST_KEY = 4, 10


def names_rows(name: str) -> bool:
    """Whether a column or an array of this name tells rows apart, as "id" does."""
    name = name.strip()[:200]
    return bool(_ROW_NAMES.fullmatch(name) or re.fullmatch(r"\w*[a-z](?:Id|ID)", name))


def names_classes(name: str) -> bool:
    return _CLASS_NAMES.fullmatch(name.strip()[:200]) is not None


def layer_of(
    name: str,
    values: NDArray[Any],
    options: ReadOptions,
    notes: Sequence[str] = (),
    names: Sequence[str] = (),
    dropped: Sequence[str] = (),
) -> Layer:
    """A layer from a checked matrix as it was saved. `names` are those of its features."""
    if options.transpose:
        values = values.T
        notes = (*notes, "Transposed: each column of the file is a sample.")
    if not names and (values.shape[1] <= _MOST_NAMED or options.drop):
        names = [f"column {j + 1}" for j in range(values.shape[1])]
    if unwanted := [name for name in names if name in options.drop]:
        kept = [j for j, name in enumerate(names) if name not in options.drop]
        if not kept:
            raise InputError(NO_FEATURE)
        values, names, dropped = values[:, kept], [names[j] for j in kept], [*dropped, *unwanted]
    if dropped:
        notes = (*notes, f"Left out, as asked: {listed(dropped, 5, quoted)}.")
    shape = f"{counted(values.shape[0], 'sample')} × {counted(values.shape[1], 'feature')}."
    warnings = () if options.labels == "no" else _doubt_whole_columns(values, names)
    layer = Layer(name, values, columns=tuple(names), dtype=values.dtype.name, warnings=warnings)
    return layer.noting(shape, *notes, dropped=dropped)


def _is_run(column: NDArray[Any]) -> bool:
    """Whether it holds consecutive whole numbers once each, from any start and in any order."""
    is_long = column.dtype.kind in "iuf" and len(column) >= _SHORTEST_RUN
    return bool(is_long and _are_whole(column) and (np.diff(np.sort(column)) == 1).all())


def _are_whole(values: NDArray[Any]) -> Any:
    """For each column."""
    return (np.isfinite(values) & (values == np.trunc(values))).all(axis=0)


def _doubt_whole_columns(values: NDArray[Any], names: Sequence[str]) -> tuple[str, ...]:
    """Among decimals any column of whole numbers stands out, and elsewhere one that may be ids."""
    rows, width = values.shape
    whole, block = np.arange(width), values
    if values.dtype.kind == "f":
        whole = whole[_are_whole(values[:50])]
        whole = whole[_are_whole(values[:, whole])]
        block = values[:, whole]
    # Halves cannot overflow. A constant column, such as a dead unit, does not change the score.
    spread = block.max(axis=0).astype(float) / 2 - block.min(axis=0) / 2
    # In half precision every large number is whole.
    if len(whole) < width and values.dtype.itemsize >= 4:
        odd = whole[spread > 0].tolist()
    else:
        odd = [j for j in whole[spread == (rows - 1) / 2] if width > 1 and _is_run(values[:, j])]
        # Ids with gaps are all different too, and spread much further than any feature.
        if len(whole) == width > 1 and rows >= _SHORTEST_KEY and not odd:
            widest = np.flatnonzero(spread / 2 > np.sort(spread)[-2])
            odd = [j for j in widest if len(np.unique(values[:, j])) == rows]
    if not odd:
        return ()
    shown = listed(odd, 5, lambda j: quoted(names[j] if names else f"column {j + 1}"))
    return (
        f"Whole numbers that may be ids or classes were counted as features: {shown}. They can "
        "decide the score. Leave them out with the drop option or, to match the rows by them, "
        'save them under the name "id".',
    )


def array_layers(
    name: str,
    array: NDArray[Any],
    options: ReadOptions,
    limits: Limits,
    dtype: str = "",
    masks: Arrays | None = None,
) -> list[Layer]:
    """Check an array of any shape. It is one layer, unless the axes option says otherwise."""
    if array.dtype.kind == "c":
        raise InputError("The numbers are complex. Save real ones, such as x.real or abs(x).")
    if array.dtype.kind not in "biuf":
        raise InputError(
            f"The array holds {quoted(str(array.dtype))}, which are not numbers that NumPy knows. "
            "Convert it with x.astype('float32'), or x.float() in PyTorch, and save it again."
        )
    if array.ndim == 0 or array.size == 0:
        raise InputError(
            f"The array has shape {array.shape}. Save a matrix with one row for each sample."
        )
    stack, notes, warnings = arrange(array, options.axes, masks or {}, limits)
    dtype = dtype or array.dtype.name
    notes.insert(0, f"The numbers are {dtype}.")
    if dtype in ("uint16", "int16") and _look_like_bfloat16(array):
        warnings.append(
            f"The {dtype} numbers look like the bits of bfloat16, and as whole numbers those give "
            "a wrong score. If that is what they are, save x.float() instead."
        )
    names = [name] if len(stack) == 1 else [f"{name}.{k}" for k in range(len(stack))]
    dropped = [each for each in names if len(names) > 1 and each in options.drop]
    layers = []
    for each, values in zip(names, stack, strict=True):
        if each not in dropped:
            layer = layer_of(each, values, options, notes, dropped=dropped)
            if not np.isfinite([layer.values.min(), layer.values.max()]).all():
                raise _not_finite(array)
            doubts = (*warnings, *(() if dtype == "bfloat16" else layer.warnings))
            layers.append(replace(layer, dtype=dtype, warnings=doubts, saved_axes=array.ndim))
    if not layers:
        raise InputError("No layer is left. Clear the drop option.")
    return layers


def _not_finite(array: NDArray[Any]) -> InputError:
    index = np.unravel_index(np.isfinite(array).argmin(), array.shape)
    if np.isfinite(array[index]):
        return InputError("The numbers are too large to average. Rescale the data.")
    return InputError(
        f"The value at index {list(map(int, index))} is {array[index]}. {FILL_IN} "
        "Or leave out its column or layer with the drop option."
    )


def _look_like_bfloat16(array: NDArray[Any]) -> bool:
    """Whether, taken as such, nearly all that are not 0 have a size from 2⁻³¹ to 2¹⁹."""
    sizes = array.flat[:: array.size // 10_000 + 1].astype(np.uint16) & 0x7FFF
    return bool(((sizes >= 0x3000) & (sizes < 0x4900)).sum() > 0.95 * np.count_nonzero(sizes))


def named_layers(
    arrays: Mapping[str, NDArray[Any]],
    options: ReadOptions,
    limits: Limits,
    dtypes: Mapping[str, str] | None = None,
    tables: Sequence[Layer] = (),
) -> list[Layer]:
    """`tables`, and a layer for each array that is not a label, a setting or a model's input."""
    dropped = [name for name in arrays if name in options.drop]
    arrays = {name: array for name, array in arrays.items() if name not in dropped}
    heights = {len(a) for name, a in arrays.items() if a.ndim > 1 and not is_model_input(name)}
    is_turned = options.transpose or any(0 < a.ndim == len(options.axes) for a in arrays.values())

    def is_aside(name: str, array: NDArray[Any]) -> bool:
        if array.ndim != 1:
            return array.ndim == 0 or bool(heights and is_model_input(name))
        if array.dtype.kind in "USOM":
            return True
        is_label = names_rows(name) or names_classes(name) or is_model_input(name) or name == "y"
        is_label = is_label or _is_run(array)
        return bool(heights and (is_label or is_turned or len(array) not in heights))

    aside = {name: array for name, array in arrays.items() if is_aside(name, array)}
    if len(aside) == len(arrays) and not tables:
        remedy = "Clear the drop option." if dropped else "Save one row for each sample."
        raise InputError(f"It holds no matrix of numbers. {remedy}")
    limits.check_layers(len(arrays) - len(aside))
    left = (("not layers", list(aside)), ("asked", dropped))
    masks = {name: array for name, array in aside.items() if is_mask(name)}
    notes = [f"Left out, as {why}: {listed(names, 5, quoted)}." for why, names in left if names]
    labelling = cache(partial(_row_labels, aside))
    layers = [table.noting(*notes, dropped=dropped) for table in tables]
    for name in (name for name in arrays if name not in aside):
        with located(quoted(name)):
            dtype = (dtypes or {}).get(name, "")
            read = array_layers(name, arrays[name], options, limits, dtype, masks)
        found = labelling(len(read[0].values))
        told = [f"{quoted(key)} labels the rows." for key in found][:1]
        layers += [
            x.noting(*notes, *told, dropped=dropped).labelled([*found.values()]) for x in read
        ]
        limits.check_layers(len(layers))
    return layers


def _row_labels(aside: Mapping[str, NDArray[Any]], rows: int) -> dict[str, list[str]]:
    found = {}
    for name, array in aside.items():
        other = re.search(r"(?i)col(?!umn \d)|feat|unit|layer|shape", name) or is_model_input(name)
        fits = array.shape == (rows,) and not other
        fits = fits and (array.dtype.kind != "f" or names_rows(name) or _are_whole(array))
        if fits and len(set(items := array.tolist())) == rows:
            texts = (x.decode(errors="replace") if isinstance(x, bytes) else x for x in items)
            found[name] = list(map(encodable, texts))
    return found
