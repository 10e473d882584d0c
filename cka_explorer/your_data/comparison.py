"""Two sets of layers with paired rows, and the results worked out from them so far."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from cka_core._engine.progress import Progress
from cka_core.alignment import centred_gram
from cka_core.layers import LayerMatrix
from cka_core.validation import Matrix, Samples
from cka_explorer.readers.pairing import Paired
from cka_explorer.report import Report, Scoring, diagnose_layers, mark_layers, score_layers

Pair = tuple[int, int]

# A shuffle costs n², and a picture of K has n² cells, so past these sizes both use a subsample.
MOST_TEST_ROWS = 500
MOST_GRAM_ROWS = 100


def gram_picture(values: Samples, scoring: Scoring) -> Matrix:
    """The centred Gram matrix of the pictured rows, scaled so that its largest entry is 1."""
    rows = values[np.sort(np.random.RandomState(0).permutation(len(values))[:MOST_GRAM_ROWS])]
    if rows.dtype.kind == "f" and rows.itemsize >= 8:  # the only kind whose squares can overflow
        rows = np.ldexp(rows, -np.frexp(np.abs(rows).max())[1])
    gram = centred_gram(rows, scoring.options._replace(debiased=False))
    return gram / (float(np.abs(gram).max()) or 1)


@dataclass(frozen=True)
class Comparison:
    paired: Paired
    titles: tuple[str, str]
    scoring: Scoring
    # Given a key and words for a progress bar, it does the work unless it has the result.
    once: Callable[[Hashable, str, Callable[[Progress], Any]], Any]
    identity: Hashable  # equal only for equal data
    private: bool  # if so, not even a layer's name may go into the link

    def _once(self, doing: str, key: Hashable, work: Callable[[Progress], Any]) -> Any:
        return self.once((self.identity, doing, key), doing, work)

    def matrix(self) -> LayerMatrix:
        work = partial(score_layers, self.paired, self.scoring)
        matrix: LayerMatrix = self._once("Comparing the layers…", self.scoring, work)
        return matrix

    def grid(self, pair: Pair) -> Report:
        """The report without the evidence on the pair, which takes longer."""
        matrix, scoring, marks = self.matrix(), self.scoring, None
        if matrix.values.size > 1:
            work = partial(mark_layers, self.paired, scoring)
            marks = self._once("Checking each layer…", (scoring.kernel, scoring.bandwidth), work)
        return Report(self.paired, scoring, matrix, marks, None, pair)

    def report(self, pair: Pair) -> Report:
        shuffles = 999 if self.private else 199  # a visitor only glances at the example
        test = partial(diagnose_layers, self.paired, pair, self.scoring, shuffles, MOST_TEST_ROWS)
        found = self._once("Testing the chosen pair…", (self.scoring, pair), test)
        return replace(self.grid(pair), diagnosis=found.value)

    def grams(self, pair: Pair) -> list[Matrix]:
        scoring, layers = self.scoring, (self.paired.xs[pair[0]], self.paired.ys[pair[1]])
        grams: list[Matrix] = self._once(
            "Drawing the Gram matrices…",
            (scoring.kernel, scoring.bandwidth, pair),
            lambda _: [gram_picture(layer.values, scoring) for layer in layers],
        )
        return grams
