"""How numbers and readers' text are written, on every page and in the command line."""

import re
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from cka_core.cautions import shorten as shorten
from cka_core.outcome import Outcome

SCORE_DECIMALS = 8
# Of the headline. They are cut, so they should outnumber the decimals of the rounded scores nearby.
LARGE_DECIMALS = 4
UNDEFINED = "undefined"
_MOST_WHOLE_DIGITS = 16
# An exact value may take this many digits more than a rounded one. More are hard to read.
_DIGITS_FOR_EXACTNESS = 6


class Written(NamedTuple):
    text: str
    exact: bool = True


def fixed(value: float, decimals: int = 3) -> str:
    """A fixed number of decimals, and never "-0.000"."""
    return f"{value:z.{decimals}f}"


def real_minus(number: str) -> str:
    """As a page shows it. Files and the command line keep the hyphen, which programs can read."""
    return number.replace("-", "−")


def two_decimals(value: float) -> str:
    """A score as prose gives it."""
    return real_minus(fixed(value, 2))


def trimmed(value: float, decimals: int = 4) -> str:
    """At most `decimals` decimals, without trailing zeros: 0.5, 2, 0.3333."""
    text = fixed(value, decimals)
    return text.rstrip("0").rstrip(".") if "." in text else text


def write_number(value: Fraction | float, digits: int) -> Written:
    """A fraction as "0.25" or "1/3" if that is short; anything else to `digits` significant."""
    if isinstance(value, Fraction):
        top, bottom = value.numerator, value.denominator
        if bottom == 1 and abs(top) < 10**_MOST_WHOLE_DIGITS:
            return Written(str(top), exact=True)
        most = digits + _DIGITS_FOR_EXACTNESS
        decimal = Context(most).divide(top, bottom)
        if bottom > 1 and decimal == value and 10**most % bottom == 0:
            return Written(f"{decimal:f}", exact=True)
        if 1 < bottom < 10 ** (most // 2) and abs(top) * bottom < 10**most:
            return Written(f"{top}/{bottom}", exact=True)
        # Decimal, because an exact value may lie beyond the range of a float.
        rounded = Context(digits).divide(top, bottom)
    else:
        rounded = Decimal(f"{value:z.{digits}g}")
    style = "f" if -5 <= rounded.adjusted() < 9 else "e"
    return Written(f"{rounded.normalize():{style}}", exact=value == 0)


def score_text(outcome: Outcome[float], decimals: int = SCORE_DECIMALS) -> str:
    return UNDEFINED if outcome.value is None else fixed(outcome.value, decimals)


def score_name(kernel: str, debiased: bool = False, bandwidth: float | None = None) -> str:
    """Such as "Linear CKA" or "Debiased RBF CKA at bandwidth 0.5"."""
    if kernel == "linear":
        return "Debiased linear CKA" if debiased else "Linear CKA"
    if kernel == "precomputed":
        return "Debiased precomputed-kernel CKA" if debiased else "Precomputed-kernel CKA"
    name = "Debiased RBF CKA" if debiased else "RBF CKA"
    return name if bandwidth is None else f"{name} at bandwidth {bandwidth:g}"


def printable(text: str) -> str:
    """With spaces for what a terminal would obey, or XML could not hold."""
    return "".join(character if character.isprintable() else " " for character in text)


def plain_markdown(text: str) -> str:
    """Markdown that shows `text` as it stands, on one line."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    # Streamlit finds addresses, emoji codes and arrows after unescaping. A word joiner is
    # invisible and breaks those patterns.
    return re.sub(r"(\\[:@]|(?i:www)(?=\\\.)|\\-(?=\\[->])|\\[<>](?=\\[-=]))", "\\1\u2060", escaped)
