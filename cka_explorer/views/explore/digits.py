"""The images of the handwritten digits, as small pictures."""

from cka_core.transforms import Numbers
from cka_explorer.data.clouds import CLOUDS, HANDWRITING, digit_layers
from cka_explorer.formatting import fixed, real_minus
from cka_explorer.scenes.parameters import Settings
from cka_explorer.scenes.views import button, setter
from cka_explorer.views.explore.pair import Pair
from cka_explorer.views.explore.recipe import RETRAIN
from cka_explorer.views.explore.table import SMALL

_SIDE = 8  # of an image, in pixels
_DARKEST = 16
EXAMPLES = (11, 31, 58)  # one image of each digit that can be read at the size of a letter


def _image(index: int) -> str:
    images = digit_layers()["images"]
    squares = []
    for place, level in enumerate(images[index]):
        row, column = divmod(place, _SIDE)
        if ink := int(level, _DARKEST + 1) / _DARKEST:
            squares.append(f'<path d="M{column} {row}h1v1h-1z" opacity="{ink:.2f}"/>')
    cloud = CLOUDS[HANDWRITING]
    digit = cloud.classes[cloud.class_of(index, len(images))]
    label = f'role="img" aria-label="A handwritten {digit}"'
    return f'<svg viewBox="0 0 {_SIDE} {_SIDE}" {label}>{"".join(squares)}</svg>'


def offer(settings: Settings) -> str:
    """The button that brings in two real networks, or the one that leads back from them."""
    cloud = CLOUDS.get(settings.data)
    if cloud and cloud.is_digits:
        changes = {"data": SMALL}
        if settings.representation == RETRAIN:
            changes["representation"] = "Identity"
        return button("Back to a few points", changes, "data-spare")
    images = f'<span aria-hidden="true">{"".join(map(_image, EXAMPLES))}</span>'
    sets = setter({"data": HANDWRITING, "representation": RETRAIN})
    words = '<span>Try <span class="if-room">handwritten</span> digits</span>'
    return f"<button {sets} data-spare>{images}{words}</button>"


def _place(side: str, point: Numbers) -> str:
    numbers = real_minus(", ".join(fixed(float(value), 1) for value in point))
    return f'<span class="of-{side.lower()}"><b>{side}</b> {numbers}</span>'


def inputs(pair: Pair) -> str:
    """An image of each digit, beside the two numbers that place its point in X and in Y."""
    items = []
    for group, index in enumerate(EXAMPLES):
        places = _place("X", pair.x[index]) + _place("Y", pair.y[index])
        items.append(f'<li class="class-{group}">{_image(index)}{places}</li>')
    return f"<ul>{''.join(items)}</ul>"
