"""Anscombe's four sets: equal by every linear statistic, different under an RBF kernel."""

from functools import cache

import numpy as np

from cka_core import cka
from cka_explorer.data import references
from cka_explorer.data.anscombe import ANSCOMBE
from cka_explorer.figures import palette
from cka_explorer.figures.charts import Json, Panel, figure, line
from cka_explorer.figures.prose import prose
from cka_explorer.formatting import fixed, two_decimals
from cka_explorer.scenes.parameters import Settings
from cka_explorer.views.lessons.kernels.bridge import bridge_html
from cka_explorer.views.lessons.kernels.shared import BANDWIDTH, paired_axes, paired_dots
from cka_explorer.views.lessons.lesson import Lesson, Shown

_X_SPAN, _Y_SPAN = (0.0, 21.0), (0.0, 14.0)
_FITTED_SPAN = (3.0, 20.0)  # clear of the marks along the axes
_NEARLY_EQUAL = 0.03


@cache
def statistics(bandwidth: float) -> dict[str, list[float]]:
    """Each row of the table, with a value for each set."""
    sets = [(np.array(x), np.array(y)) for x, y in ANSCOMBE.values()]
    return {
        "Average x": [float(x.mean()) for x, _ in sets],
        "Average y": [float(y.mean()) for _, y in sets],
        "Variance of x": [float(x.var(ddof=1)) for x, _ in sets],
        "Variance of y": [float(y.var(ddof=1)) for _, y in sets],
        "Correlation": [float(np.corrcoef(x, y)[0, 1]) for x, y in sets],
        "Linear CKA": [cka(x, y) for x, y in sets],
        "RBF CKA": [cka(x, y, kernel="rbf", bandwidth=bandwidth) for x, y in sets],
    }


def _set_panel(name: str) -> Panel:
    x, y = ANSCOMBE[name]
    heights = np.polyval(np.polyfit(x, y, deg=1), _FITTED_SPAN)
    fit = line(_FITTED_SPAN, heights, colour=palette.NEUTRAL, width=1.5)
    traces = [fit, *paired_dots(x, y, _X_SPAN, _Y_SPAN)]
    return Panel(f"Set {name}", traces, *paired_axes(_X_SPAN, _Y_SPAN))


@cache
def _pictures() -> dict[str, Json | str]:
    sets = figure(
        *map(_set_panel, ANSCOMBE),
        columns=2,
        height=21,
        alt="Four scatter plots of y against x with the same fitted line: a noisy line, an "
        "arch, a line with one outlier, and a vertical stack with one far point.",
    )
    return {"bridge": bridge_html(*ANSCOMBE["I"]), "picture": sets}


def _table(rows: dict[str, list[float]]) -> str:
    lines = [["Set", *ANSCOMBE], [":-", *("-:" for _ in ANSCOMBE)]]
    for label, values in rows.items():
        decimals = 1 if "Variance" in label else 2
        cells = [label, *(fixed(value, decimals) for value in values)]
        lines.append([f"**{cell}**" for cell in cells] if "CKA" in label else cells)
    return prose("\n".join(f"|{'|'.join(cells)}|" for cells in lines))


def _finding(rows: dict[str, list[float]]) -> str:
    linear = " or ".join(sorted(set(map(two_decimals, rows["Linear CKA"]))))
    low, high = min(rows["RBF CKA"]), max(rows["RBF CKA"])
    if two_decimals(low) == two_decimals(high):
        rbf = f"RBF CKA gives every set **{two_decimals(low)}**."
    else:
        rbf = f"RBF CKA gives them scores from **{two_decimals(low)}** to **{two_decimals(high)}**."
    if high - low < _NEARLY_EQUAL:
        verdict = "So wide a kernel acts almost like the dot product, and is fooled as well."
    else:
        verdict = "At this bandwidth it can see that the sets differ."
    return f"Linear CKA gives every set **{linear}**. {rbf} {verdict}"


def _show(settings: Settings) -> Shown:
    rows = statistics(settings.bandwidth)
    return Shown(finding=_finding(rows), parts={**_pictures(), "comparison": _table(rows)})


LESSON = Lesson(
    name="Correlation",
    question="Can one number tell four different shapes apart?",
    parameters=[BANDWIDTH],
    show=_show,
    sources=[references.ANSCOMBE],
    text="""CKA asks whether samples that are alike in X are also alike in Y. A rule for “alike” is
called a **kernel**. To see how much the rule matters, we start with the smallest networks there
are, of one neuron each.""",
    to_try="Read the table’s last three rows. Then raise the bandwidth to 20, and watch the last.",
    caption="""Four such pairs of neurons. **Correlation** says how closely the dots follow the
straight line. **Linear CKA** takes the dot product as its kernel. **RBF CKA** takes a radial basis
function, which calls two samples alike when they are close, and its **bandwidth** sets how
close.""",
    why="""Francis Anscombe built these sets to have the same correlation. With one neuron on each
side, linear CKA is just the correlation squared, so it cannot tell them apart. A narrow enough RBF
kernel looks at each sample’s neighbours, and those differ between an arch and a line.""",
    remember="""**Linear CKA sees only straight-line trends.** Another kernel can see more, and it
is always worth plotting your data.""",
    details="""The bandwidth is a multiple of the median distance between samples, which
is the middle one when all distances are sorted. In set IV that median is 0 for x, because most
samples share one x. There we count only the distances that are not 0.""",
)
