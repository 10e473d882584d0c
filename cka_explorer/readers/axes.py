"""What each axis of an array is. One rule covers stacked layers, batches, tokens and pooling."""

import math
import re
from collections.abc import Mapping
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cka_core.errors import InputError
from cka_explorer.readers.messages import listed, quoted
from cka_explorer.readers.model import Limits

Arrays = Mapping[str, NDArray[Any]]
# The values as layers × samples × features, with notes and warnings.
Arranged = tuple[NDArray[Any], list[str], list[str]]

is_mask = re.compile(r"(?i)(?:.*[./_])?(?:attention|attn|padding)_masks?|masks?").fullmatch
_WORDS = ("layer", "sample", "mean", "feature")
_MOST_AXES = 8
_MOST_STACKED_LAYERS = 50
_LIKELY = {
    "layer,sample,feature": "stacked layers",
    "sample,mean,feature": "the mean over tokens",
    "mean,sample,feature": "that mean if tokens come first",
    "sample,sample,feature": "stacked batches",
    "layer,sample,mean,feature": "stacked layers and the mean over tokens",
    "sample,sample,mean,feature": "stacked batches and that mean",
    "layer,sample,feature,feature,feature": "stacked layers",
    "sample,sample,feature,feature,feature": "stacked batches",
}


def parse_axes(text: str) -> tuple[str, ...]:
    """The words of "layer,sample,feature". "auto" has none."""
    words = tuple(word.removesuffix("s") for word in text.lower().replace(",", " ").split())
    if words == ("auto",):
        return ()
    if not {"sample"} <= set(words) <= set(_WORDS) or len(words) > _MOST_AXES:
        raise InputError(
            f"{quoted(text)} does not describe an array. Give one of sample, feature, layer and "
            "mean for each axis, with sample at least once, as in layer,sample,feature."
        )
    return words


def likely_axes(count: int) -> dict[str, str]:
    """Values of the option for an array with `count` axes, and what each is for."""
    found = {words: use for words, use in _LIKELY.items() if words.count(",") + 1 == count}
    return found | {"sample" + ",feature" * (count - 1): "the present reading"}


def arrange(array: NDArray[Any], axes: tuple[str, ...], masks: Arrays, limits: Limits) -> Arranged:
    """Axes with the same word are merged. If `axes` does not fit, the first holds the samples."""
    if len(axes) != array.ndim:
        return _flatten(array, axes, masks)
    notes = [f"The axes of shape {array.shape} were read as {','.join(axes)}."]
    warnings: list[str] = []
    places = {word: [k for k, each in enumerate(axes) if each == word] for word in _WORDS}
    limits.check_layers(math.prod(array.shape[k] for k in places["layer"]))
    limits.check_unpacked(array.nbytes)
    real = _real_tokens(array, places, masks, notes, warnings)
    if means := tuple(places["mean"]):
        if not real.any(axis=means).all():
            raise InputError("The mask leaves a sample no tokens. Remove it from both sides.")
        wide = np.result_type(array, np.float64)
        with np.errstate(all="ignore"):
            array = array.mean(axis=means, dtype=wide, keepdims=True, where=real)
    layers, rows = (math.prod(array.shape[k] for k in places[word]) for word in _WORDS[:2])
    order = [k for word in _WORDS for k in places[word]]
    values = array.transpose(order).reshape(layers, rows, -1)
    if not means and not real.all():
        values = values[:, real.transpose(order).ravel()]
    return values, notes, warnings


def _real_tokens(
    array: NDArray[Any],
    places: dict[str, list[int]],
    masks: Arrays,
    notes: list[str],
    warnings: list[str],
) -> NDArray[np.bool_]:
    """Where the array is no padding, with a size of 1 along its layers and features."""
    # A mask has its samples first as a rule, and tokens are the last axis before the features.
    tokens = places["sample"] + places["mean"][::-1]
    shape = [size if k in tokens else 1 for k, size in enumerate(array.shape)]
    fits = [
        (name, over)
        for name, mask in masks.items()
        for over in permutations(tokens, mask.ndim)
        if mask.ndim > 1 and mask.shape == tuple(array.shape[k] for k in over)
    ]
    if not fits:
        if masks and len(tokens) > 1:
            warnings.append(f"The mask does not fit shape {array.shape}, so padding was counted.")
        return np.broadcast_to(True, shape)
    name, over = fits[0]
    mask = masks[name]
    if any(not np.array_equal(mask, masks[other]) for other, _ in fits):
        shown = listed([*dict(fits)], 5, quoted)
        raise InputError(f"Several masks fit: {shown}. Keep one, with the drop option.")
    # Libraries disagree on whether a padding mask marks the padding or the rest.
    if "padding" in name.lower() or not (np.isin(mask, (0, 1)).all() and mask.any()):
        raise InputError(
            f"It is unclear which tokens {quoted(name)} keeps. Save it as attention_mask, with 1 "
            "for a real token and 0 for padding, or leave it out with the drop option."
        )
    notes.append(f"Padding was left out, where {quoted(name)} is 0.")
    if (name, tuple(sorted(over))) in fits[1:]:
        warnings.append(f"{quoted(name)} fits both ways round, and was read with samples first.")
    spread = [size if k in over else 1 for k, size in enumerate(shape)]
    return np.broadcast_to(mask.transpose(np.argsort(over)).reshape(spread) == 1, shape)


def _flatten(array: NDArray[Any], axes: tuple[str, ...], masks: Arrays) -> Arranged:
    values, notes, warnings = array.reshape(1, len(array), -1), [], []
    if array.ndim == 1:
        notes.append("A flat list of numbers was read as one column.")
    elif array.ndim > 2:
        notes.append(f"The axes after the first of shape {array.shape} were flattened.")
    if array.ndim > 2 and (axes or _is_doubtful(array.shape, bool(masks))):
        unfit = f" The {len(axes)} words that were given do not fit it." if axes else ""
        padded = ", padding included" if masks else ""
        ways = [f"{words} for {use}" for words, use in likely_axes(array.ndim).items()]
        warnings.append(
            f"An array of shape {array.shape} was read as {len(array):,} samples with "
            f"{values.shape[2]:,} features each{padded}.{unfit} To say what each axis is, use the "
            f"axes option {'; or '.join(ways)}."
        )
    return values, notes, warnings


def _is_doubtful(shape: tuple[int, ...], is_masked: bool) -> bool:
    """Not so a matrix with spare axes, nor images or maps, with their channels first or last."""
    if math.prod(shape[1:]) == max(shape[1:]):
        return False
    is_square = shape[1] == shape[2]
    if len(shape) == 4:
        is_map = is_square or max(shape[2:]) <= 3 * min(shape[2:])
        return is_masked or not (is_map or shape[0] > _MOST_STACKED_LAYERS)
    return is_masked or not (len(shape) == 3 and is_square and shape[0] > _MOST_STACKED_LAYERS)
