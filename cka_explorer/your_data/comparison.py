"""Two sets of layers with paired rows, and the results worked out from them so far."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from cka_core._engine.progress import Progress
from cka_core.alignment import centred_gram
from cka_core.diagnosis import Diagnosis
from cka_core.layers import LayerMatrix
from cka_core.validation import Matrix, Samples
from cka_explorer.readers.pairing import Paired
from cka_explorer.report import Marks, Scoring, diagnose_layers, mark_layers, score_layers
from cka_explorer.your_data.work import Results, Worker

Result = TypeVar("Result")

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
    identity: Hashable  # equal only for equal data
    results: Results
    worker: Worker
    private: bool  # if so, not even a layer's name may go into the link

    def _once(self, doing: str, key: Hashable, work: Callable[[Progress], Result]) -> Result:
        return self.worker.once(self.results, (self.identity, doing, key), doing, work)

    def matrix(self, scoring: Scoring) -> LayerMatrix:
        work = partial(score_layers, self.paired, scoring)
        return self._once("Comparing the layers…", scoring, work)

    def marks(self, scoring: Scoring) -> Marks:
        work = partial(mark_layers, self.paired, scoring)
        return self._once("Checking each layer…", (scoring.kernel, scoring.bandwidth), work)

    def diagnosis(self, i: int, j: int, scoring: Scoring) -> Diagnosis | None:
        shuffles = 999 if self.private else 199  # a visitor only glances at the example
        test = partial(diagnose_layers, self.paired, (i, j), scoring, shuffles, MOST_TEST_ROWS)
        return self._once("Testing the chosen pair…", (scoring, i, j), test).value

    def grams(self, i: int, j: int, scoring: Scoring) -> list[Matrix]:
        pair = self.paired.xs[i], self.paired.ys[j]
        return self._once(
            "Drawing the Gram matrices…",
            (scoring.kernel, scoring.bandwidth, i, j),
            lambda _: [gram_picture(layer.values, scoring) for layer in pair],
        )
