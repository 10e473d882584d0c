"""Whether the best cell of a row is really ahead of the runner-up."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from cka_core import difference
from cka_explorer.data.networks import NETWORKS
from cka_explorer.figures.prose import aside, prose
from cka_explorer.formatting import fixed, real_minus
from cka_explorer.views.networks import scores
from cka_explorer.views.networks.measures import GridMeasure
from cka_explorer.views.networks.scores import Depth, layer_number


def _verdict(low: float, high: float) -> str:
    if low > 0:
        return "All of that is above 0, so the best cell really is ahead."
    if high < 0:
        return "All of that is below 0, so the runner-up is really ahead."
    return "That includes 0, so these things cannot tell us which is really ahead."


@lru_cache(maxsize=2048)
def ranking(x: Depth, y_network: str, cka: GridMeasure) -> str:
    """HTML for the row of `x`. It is empty where the row has one cell, or holds `x` itself."""
    layer_names = NETWORKS[y_network].layer_names
    if len(layer_names) == 1 or y_network == x.network:
        return ""
    row = scores.grid(x.network, y_network, cka, x.without_main)[x.place]
    first, second = np.argsort(-row)[:2]
    best, next_best = (replace(x, network=y_network, layer=layer_names[k]) for k in (first, second))
    found = difference(x.values, best.values, next_best.values, kernel=cka.kernel)
    assert found.interval, "128 distinct things are enough for an interval"
    low, high = found.interval
    lead, least, most = (real_minus(fixed(value)) for value in (found.value, low, high))
    words = prose(
        "### Is the best match really ahead?\n\n"
        f"In the chosen cell’s row, the highest {cka.prose_name} is with layer "
        f"{layer_number(best.layer)} of {y_network}: {fixed(row[first])}. "
        f"The runner-up is layer {layer_number(next_best.layer)}, with {fixed(row[second])}. "
        "But part of each score is chance. Once both are debiased to take that out, the best minus "
        f"the runner-up is {lead}. On other things of this kind it could be from {least} to "
        f"{most}. {_verdict(low, high)}"
    )
    return words + aside(
        "This is a 95% interval. It treats the things as an independent random sample, and does "
        "not allow for our having picked the two cells after looking."
    )
