"""Three drawings that lead from Explore's two clouds to the two axes of one scatter plot."""

import numpy as np
from numpy.typing import ArrayLike

from cka_core.validation import Matrix

_WIDTH, _HEIGHT = 200, 130
_LEFT, _RIGHT, _TOP, _BOTTOM = 26, 190, 10, 116
# Where X and Y lie while they are apart.
_LEVELS = {"X": 30, "Y": 100}
_CLOUD_DEPTH = 26
_MARKS = {"X": "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "Y": "m0-4l4 4-4 4-4-4z"}
_FOLLOWED = 2  # the sample that is ringed in every drawing


def _spread(values: ArrayLike, start: float, end: float) -> Matrix:
    """The values on a line from `start` to `end`, with a margin at both."""
    shares = (np.asarray(values) - np.min(values)) / np.ptp(values)
    return np.asarray(start + (0.1 + 0.8 * shares) * (end - start))


def _points(side: str, across: ArrayLike, down: ArrayLike) -> str:
    """X's circles, Y's diamonds or, with no side, the dots that pair them."""
    places = np.column_stack(np.broadcast_arrays(across, down))
    path = "".join(f"M{x:.0f} {y:.0f}{_MARKS[side or 'X']}" for x, y in places)
    x, y = places[_FOLLOWED]
    colour = f"of-{side.lower()}" if side else "paired"
    return f'<path class="{colour}" d="{path}"/><circle cx="{x:.0f}" cy="{y:.0f}" r="7"/>'


def _name(side: str, across: float, down: float) -> str:
    return f'<text class="of-{side.lower()}" x="{across}" y="{down + 5}">{side}</text>'


def _step(drawing: str, words: str) -> str:
    svg = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" aria-hidden="true">{drawing}</svg>'
    return f"<li>{svg}<p>{words}</p></li>"


def bridge_html(x: ArrayLike, y: ArrayLike) -> str:
    """`x` and `y` are the neurons that are kept. Each cloud's second neuron is made up."""
    random = np.random.RandomState(1)
    clouds = lines = ""
    for side, values in (("X", x), ("Y", y)):
        level, across = _LEVELS[side], _spread(values, _LEFT, _RIGHT)
        heights = level + random.uniform(-_CLOUD_DEPTH, _CLOUD_DEPTH, len(across))
        clouds += _name(side, 4, level) + _points(side, across, heights)
        lines += f'<path class="rule" d="M{_LEFT} {level}H{_RIGHT}"/>'
        lines += _name(side, 4, level) + _points(side, across, level)

    across, up = _spread(x, _LEFT, _RIGHT), _spread(y, _BOTTOM, _TOP)
    guide = f"M{_LEFT} {up[_FOLLOWED]:.0f}H{across[_FOLLOWED]:.0f}V{_BOTTOM}"
    scatter = (
        f'<path class="rule" d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}"/>'
        f'<path class="rule" stroke-dasharray="3" d="{guide}"/>'
        + _name("X", _RIGHT + 5, _BOTTOM)
        + _name("Y", 4, _TOP + 4)
        + _points("X", across, _BOTTOM)
        + _points("Y", _LEFT, up)
        + _points("", across, up)
    )
    steps = (
        _step(clouds, "On Explore, X and Y are two clouds. A sample is a point in each."),
        _step(lines, "Keep one neuron on each side, and each cloud flattens onto a line."),
        _step(scatter, "Stand Y’s line upright. A sample’s two points now make one dot."),
    )
    return f'<ol class="bridge">{"".join(steps)}</ol>'
