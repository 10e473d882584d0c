"""The first screen's words, and its last step: from two Gram matrices to one number."""

import math

import numpy as np

from cka_core import formulas
from cka_core.outcome import Outcome
from cka_core.transforms import Numbers
from cka_explorer.data.clouds import CLOUDS, Cloud
from cka_explorer.figures.markup import to_html
from cka_explorer.figures.prose import prose
from cka_explorer.formatting import fixed
from cka_explorer.scenes.parameters import Settings
from cka_explorer.scenes.sitemap import link_to
from cka_explorer.scenes.views import title
from cka_explorer.views.explore.grips import can_edit
from cka_explorer.views.explore.pair import Pair
from cka_explorer.views.explore.recipe import MATRIX

X, Y = '<b class="of-x">X</b>', '<b class="of-y">Y</b>'
TITLE = title(
    "Centered Kernel Alignment",
    "Do two neural networks respond alike to the same inputs? CKA compares their responses, "
    f"{X} and {Y}, in three steps.",
)
_SOURCE = (
    "CKA came to neural networks with [Kornblith, Norouzi, Lee and Hinton (2019)]"
    "(https://arxiv.org/abs/1905.00414)."
)
_SYMBOLS = {
    "overlap": to_html(r"\langle K, L \rangle"),
    "size-x": to_html(r"\|K\|"),
    "size-y": to_html(r"\|L\|"),
}
# The quarter turn that L can make, from a score of 1 to a score of 0.
_RIGHT_ANGLE = '<path class="quarter" d="M110 0A110 110 0 0 0 0 -110V0"/>'
_SAYS = {
    "overlap": "⟨K, L⟩ multiplies each cell of K by the same cell of L, and adds the products.",
    "size-x": "‖K‖ is the length of K’s list: square each cell, add, and take the root.",
    "size-y": "‖L‖ is the length of L’s list: square each cell, add, and take the root.",
}


def _step(number: int, heading: str, words: str = "") -> str:
    html = f"<h2><span>{number}</span> {heading}</h2>"
    return f"{html}<p>{words}</p>" if words else html


def _on_points(pair: Pair, settings: Settings) -> str:
    cloud = CLOUDS.get(settings.data)
    if cloud is None:
        words = "Each point is an input, such as an image, placed by how two neurons respond to it."
    elif cloud.is_digits:
        words = "Each dot is an image, placed by how two neurons of a network respond to it."
    else:
        words = "Each point is one sample, placed by its two numbers."
    if pair.recipe.given is None:
        words += f" The controls make {Y} from {X}."
    if settings.representation == MATRIX:
        if can_edit(pair, settings, "matrix"):
            words += " <b>Drag the tip of an arrow</b>, and watch the score."
    elif pair.small and can_edit(pair, settings, "y"):
        words += " <b>Drag a point of Y</b>, and watch the score."
    return words


def _on_grams(pair: Pair) -> str:
    if pair.options.debiased:
        return (
            "Each cell compares two different points. The table is centred, so that each row and "
            "column adds up to 0."
        )
    if pair.options.kernel == "rbf":
        return (
            "Each cell compares two points by the RBF kernel, which is larger the nearer they are. "
            "The table is then centred."
        )
    return (
        "Each cell is the dot product of two points, measured from their centre (+). It is large "
        "when they lie the same way."
    )


def headings(pair: Pair, settings: Settings) -> dict[str, str]:
    return {
        "on_points": _step(1, "The points", _on_points(pair, settings)),
        "on_grams": _step(2, "Their Gram matrices", _on_grams(pair)),
        "on_score": _step(3, "One number"),
        "on_lists": "<p>Unroll each table into a list. CKA is the cosine of the angle between the "
        "two lists.</p>",
        "on_closer": "<h2>Look closer</h2>",
        "on_source": "<h2>Use other points</h2>",
        "on_more": "<h2>More ways to score</h2>",
    }


def about(cloud: Cloud | None) -> str:
    tours = f'For a lecture or for homework, see <a href="{link_to("tours")}">All tours</a>.'
    paragraphs = [_SOURCE, tours]
    if cloud:
        paragraphs.insert(0, cloud.description)
    return "<h2>Sources and tours</h2>" + prose("\n\n".join(paragraphs))


def _term(value: float) -> str:
    """To four significant digits or more."""
    # Every route to a term agrees to ten digits, so all of them round it the same way.
    value = float(f"{value:.10g}")
    if not value:
        return "0"
    whole_digits = math.floor(math.log10(abs(value))) + 1
    if -4 < whole_digits < 7:
        return fixed(value, max(0, 4 - whole_digits))
    return f"{value:.3e}"


def terms(k: Numbers, ell: Numbers) -> dict[str, list[str]]:
    """The formula's three numbers, for each pair of two equal stacks of Gram matrices."""
    size_x = np.sqrt(formulas.inner(k, k))
    size_y = np.sqrt(formulas.inner(ell, ell))
    overlap = formulas.inner(k, ell)
    # What is left of an exact 0 by rounding.
    overlap = np.where(abs(overlap) > 1e-12 * size_x * size_y, overlap, 0.0)
    stacks = {"overlap": overlap, "size-x": size_x, "size-y": size_y}
    return {
        name: [_term(value) for value in stack.ravel().tolist()] for name, stack in stacks.items()
    }


def degrees_apart(score: float, decimals: int = 1) -> str:
    cosine = max(-1, min(score, 1))
    return fixed(math.degrees(math.acos(cosine)), decimals) + "°"


def _quotient(overlap: str, size_x: str, size_y: str) -> str:
    return f'<span class="over"><span>{overlap}</span><span>{size_x} · {size_y}</span></span>'


def formula(k: Numbers, ell: Numbers) -> str:
    """In symbols and then in numbers. Pointing at either lights the tables that it is made of."""
    symbols, numbers = [], []
    for name, (text,) in terms(k, ell).items():
        lights = f'data-lights="{name}" data-says="{_SAYS[name]}"'
        symbols.append(f'<span tabindex="0" role="note" {lights}>{_SYMBOLS[name]}</span>')
        numbers.append(f'<span data-term="{name}" {lights}>{text}</span>')
    return f'<div class="maths">CKA = {_quotient(*symbols)} ≈ {_quotient(*numbers)}</div>'


def arrows(score: Outcome[float]) -> str:
    """K's list and L's, in the one plane that holds both. The CSS turns L's by `--angle`."""
    if score.value is None:
        return '<p class="aside">Unless both lists have a direction, there is no angle.</p>'
    angle = degrees_apart(score.value)
    degrees = angle.removesuffix("°")
    arrow = '<path d="M0 0H100"/><path class="head" d="M110 0L96 6V-6Z"/>'
    # Only a debiased score can be negative, which is more than a right angle.
    box = "-125 -132 265 150" if score.value < 0 else "-14 -132 154 150"
    return (
        f'<figure class="arrows" style="--drawn:{degrees}"><svg viewBox="{box}" role="img" '
        'aria-label="Two arrows from one point, with the angle between them"><path class="arc" '
        f'pathLength="180" d="M52 0A52 52 0 0 0 -52 0"/>{_RIGHT_ANGLE}'
        f'<g class="of-x">{arrow}<text x="116" y="16">K</text></g>'
        f'<g class="of-y turned">{arrow}<text x="116" y="-4">L</text></g></svg>'
        f'<p class="aside">They are <b data-term="angle">{angle}</b> apart. An '
        "angle of 0° scores 1, and a right angle scores 0.</p></figure>"
    )
