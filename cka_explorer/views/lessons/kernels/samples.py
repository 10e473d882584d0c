"""The route by columns and the route by rows, side by side."""

from typing import NamedTuple

import numpy as np

from cka_core import cka
from cka_core.outcome import Outcome
from cka_core.validation import Matrix
from cka_explorer.data import references
from cka_explorer.figures.prose import prose
from cka_explorer.formatting import two_decimals
from cka_explorer.scenes.parameters import Range, Settings
from cka_explorer.views.lessons.lesson import Lesson, Shown
from cka_explorer.views.lessons.tables import Block, cell_text, number_table, table_group

MOST_SMALL_SIZE = 6
SMALL_Y_FEATURES = 2
# The finding works out one cell of K from two rows of X, so those are outlined.
_WORKED_CELL = Block(rows=range(1), columns=range(1, 2))


class Route(NamedTuple):
    """One way to the score, which is top / √(left × right)."""

    tables: dict[str, Matrix]
    top: float
    left: float
    right: float

    @property
    def cell_count(self) -> int:
        return sum(table.size for table in self.tables.values())


def whole_number_pair(n: int, p: int) -> tuple[Matrix, Matrix]:
    """X and Y in small whole numbers, each column summing to 0, so that all can be done by hand."""
    random = np.random.RandomState(3)
    values = np.round(np.linspace(-2, 2, n))
    columns = np.column_stack([random.permutation(values) for _ in range(SMALL_Y_FEATURES + p)])
    return columns[:, SMALL_Y_FEATURES:], columns[:, :SMALL_Y_FEATURES]


def by_columns(x: Matrix, y: Matrix) -> Route:
    """For centred X and Y."""
    a, b, c = x.T @ x, y.T @ y, x.T @ y
    return Route({"A": a, "B": b, "C": c}, np.sum(c**2), np.sum(a**2), np.sum(b**2))


def by_rows(x: Matrix, y: Matrix) -> Route:
    """For centred X and Y."""
    k, ell = x @ x.T, y @ y.T
    return Route({"K": k, "L": ell}, np.sum(k * ell), np.sum(k**2), np.sum(ell**2))


def _quotient(name: str, route: Route, formula: str) -> str:
    roots = rf"\sqrt{{{route.left:.0f}}}\,\sqrt{{{route.right:.0f}}}"
    numbers = rf"\dfrac{{{route.top:z.0f}}}{{{roots}}}"
    score = two_decimals(route.top / np.sqrt(route.left * route.right))
    working = prose(rf"$${formula} = {numbers} \approx \mathbf{{{score}}}$$")
    return f'<div><p class="tables-heading">The score by {name}</p>{working}</div>'


def _finding(x: Matrix, columns: Route, rows: Route) -> str:
    first, second = (", ".join(map(cell_text, row)) for row in x[:2])
    cell = cell_text(rows.tables["K"][0, 1])
    return f"""X’s first two rows give ({first}) · ({second}) = {cell}, which is the outlined cell
of K. The tables of rows take {rows.cell_count} such dot products, and the tables of columns take
{columns.cell_count}. Yet both routes put **{cell_text(rows.top)}** above the line, and they agree
below it too."""


def _show(settings: Settings) -> Shown:
    x, y = whole_number_pair(settings.n, settings.p)
    columns, rows = by_columns(x, y), by_rows(x, y)
    worked_rows = Block(rows=range(2), columns=range(settings.p))
    parts = {
        "data": table_group(
            "The data",
            number_table("X", x, side="X", outlined=worked_rows),
            number_table("Y", y, side="Y"),
        ),
        "picture": table_group(
            "Dot products of columns",
            number_table("A", columns.tables["A"], side="X"),
            number_table("B", columns.tables["B"], side="Y"),
            number_table("C", columns.tables["C"]),
        ),
        "comparison": table_group(
            "Dot products of rows",
            number_table("K", rows.tables["K"], side="X", outlined=_WORKED_CELL),
            number_table("L", rows.tables["L"], side="Y"),
        ),
        "working": _quotient("columns", columns, r"\dfrac{\|C\|^2}{\|A\|\,\|B\|}")
        + _quotient("rows", rows, r"\dfrac{\langle K, L\rangle}{\|K\|\,\|L\|}"),
    }
    return Shown(
        label="Linear CKA, by either route",
        score=Outcome(cka(x, y)),
        finding=_finding(x, columns, rows),
        parts=parts,
    )


LESSON = Lesson(
    name="Samples",
    question="Should we compare the columns, or the rows?",
    parameters=[
        Range("n", "Samples, n", default=4, low=3, high=MOST_SMALL_SIZE),
        Range("p", "Features of X, p", default=3, low=1, high=MOST_SMALL_SIZE),
    ],
    show=_show,
    sources=[references.KORNBLITH],
    text="""X and Y are tables with a row for each **sample**, such as an image, and a column for
each **feature**, such as a neuron. We can take dot products of their columns, or of their rows.
Each choice gives a route to a score.""",
    to_try="Add samples, then features. See which tables grow, and compare the two fractions.",
    caption=r"""A and B pair each side’s columns with its own, and C pairs X’s with Y’s. The Gram
matrices K and L pair X’s rows, and Y’s. Read each table as one long list: $\|K\|$ is then its
length, and $\langle K, L\rangle$ is the dot product of two.""",
    why="""Multiply everything out, and both routes add up the very same products of four numbers,
two from X and two from Y. They only add them in a different order.""",
    remember="""**Comparing features and comparing samples give the same score.** The route by
samples needs only a number for how alike each two samples are, and the next parts make use of
that.""",
    details=r"""Every column here already adds up to 0, so centring changes nothing. As matrix
products, $C = X^\top Y$, $K = XX^\top$ and $L = YY^\top$. The *trace*, written tr, is the sum of a
matrix’s diagonal. It lets a factor move from the front of a product to the back, so
$\|C\|^2 = \operatorname{tr}(Y^\top XX^\top Y) = \operatorname{tr}(XX^\top YY^\top)
= \langle K, L\rangle$.""",
)
