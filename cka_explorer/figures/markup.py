r"""The little LaTeX that the steps and the lessons use, as light HTML. web/maths.css styles it.

Streamlit's own KaTeX takes several times as long as all the rest of a change to Explore.

It sets letters, digits, `^`, `_` and `{…}`, the signs in the tables below, and these:

    \frac \dfrac \tfrac \sqrt \overline \bar \hat \tilde \left … \right
    \text \mathrm \operatorname \mathbf \mathbb \allowbreak
    \begin{bmatrix} … \end{bmatrix}, and \left[\begin{array}{rr} … \end{array}\right]

Anything else raises `CannotTypeset`, which names it. X and K come out blue, and Y and L orange.
"""

import re
import unicodedata
from collections import deque
from functools import lru_cache
from html import escape

# A run of digits is one token, except after ^ or _, where LaTeX takes a single character.
_TOKEN = re.compile(
    r"\\(?:text|begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\\\(?:\[\w+\])?|\\.|(?<![_^])[\d.]+|\S"
)
_THIN_SPACE = "\u2009"
_NO_BREAK_SPACE = "\u00a0"

_RELATIONS = {
    "=": "=",
    "<": "&lt;",
    ">": "&gt;",
    r"\approx": "≈",
    r"\ne": "≠",
    r"\neq": "≠",
    r"\le": "≤",
    r"\leq": "≤",
    r"\ge": "≥",
    r"\geq": "≥",
    r"\ll": "≪",
    r"\gg": "≫",
    r"\equiv": "≡",
    r"\sim": "∼",
    r"\propto": "∝",
    r"\in": "∈",
    r"\mid": "∣",
    r"\perp": "⊥",
    r"\to": "→",
    r"\mapsto": "↦",
    r"\Rightarrow": "⇒",
}
_OPERATORS = {
    "+": "+",
    "-": "−",
    r"\pm": "±",
    r"\times": "×",
    r"\div": "÷",
    r"\circ": "∘",
    r"\cdot": "·",
    r"\odot": "⊙",
    r"\otimes": "⊗",
}
_SPACES = {
    r"\,": _THIN_SPACE,
    "\\ ": _THIN_SPACE,
    r"\;": "\u2005",
    r"\!": "",
    r"\quad": "\u2003",
    r"\qquad": "\u2003\u2003",
}
# Set close, its strokes would merge with those of a K or an L.
_NORM = '<span class="norm">‖</span>'
_BRACKETS = {
    "(": "(",
    ")": ")",
    "[": "[",
    "]": "]",
    "|": "|",
    r"\{": "{",
    r"\}": "}",
    r"\|": _NORM,
    r"\lvert": "|",
    r"\rvert": "|",
    r"\lVert": _NORM,
    r"\rVert": _NORM,
    r"\langle": "⟨",
    r"\rangle": "⟩",
}
_SIGNS = {
    r"\top": "T",
    r"\sum": "Σ",
    r"\prod": "Π",
    r"\int": "∫",
    r"\partial": "∂",
    r"\nabla": "∇",
    r"\infty": "∞",
    r"\ell": "ℓ",
    r"\dots": "…",
    r"\ldots": "…",
    r"\cdots": "⋯",
    r"\vdots": "⋮",
    r"\ddots": "⋱",
    r"\%": "%",
    ",": f",{_THIN_SPACE}",
    "'": "′",
    "*": "∗",
}
_FUNCTIONS = ("exp", "ln", "log", "sin", "cos", "tan", "tanh", "arccos", "min", "max", "det", "lim")
# The marks that Unicode puts over the letter before them.
_ACCENTS = {r"\bar": "\u0304", r"\hat": "\u0302", r"\tilde": "\u0303"}
_DOUBLE_STRUCK = {"E": "𝔼", "N": "ℕ", "P": "ℙ", "R": "ℝ", "Z": "ℤ"}
_SIDE_OF_LETTER = {"X": "x", "K": "x", "Y": "y", "L": "y"}
# After one of these, a minus is the sign of what follows and takes no space.
_BEFORE_A_SIGN = {*_RELATIONS, *_OPERATORS, *_SPACES, r"\allowbreak", "(", "[", ","}


class CannotTypeset(ValueError):
    """A formula is malformed, or is outside the subset."""


def _greek(name: str) -> str | None:
    """The letter of a name such as "theta" or "Sigma". Only small letters are italic."""
    spelling = name.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    try:
        letter = unicodedata.lookup(f"GREEK {case} LETTER {spelling}")
    except KeyError:
        return None
    return letter if case == "CAPITAL" else f"<i>{letter}</i>"


def _upright(html: str) -> str:
    return re.sub(r"</?i\b[^>]*>", "", html)


def _ends_a_sequence(token: str) -> bool:
    return token in ("}", "&", r"\right") or token.startswith(("\\\\", r"\end{"))


class _Typesetter:
    """Reads tokens from the left, and gives their HTML."""

    def __init__(self, latex: str) -> None:
        self._latex = latex
        self._tokens = deque(_TOKEN.findall(latex))

    def whole(self, gap: str) -> str:
        html = self._sequence(gap)
        if self._tokens:
            raise self._fault(f"{self._tokens[0]} closes nothing")
        return html

    def _fault(self, reason: str) -> CannotTypeset:
        return CannotTypeset(f"Cannot typeset ${self._latex}$: {reason}.")

    def _peek(self) -> str:
        return self._tokens[0] if self._tokens else ""

    def _expect(self, token: str) -> None:
        if self._peek() != token:
            raise self._fault(f"{token} is missing")
        self._tokens.popleft()

    def _sequence(self, gap: str = " ") -> str:
        """Up to the end of a group, a cell or a row. `gap` goes where a line may break."""
        pieces: list[str] = []
        previous = ""
        while self._tokens and not _ends_a_sequence(self._peek()):
            token = self._tokens.popleft()
            if token in _RELATIONS:
                pieces.append(f"{gap}{_RELATIONS[token]}{_NO_BREAK_SPACE}")
            elif token in _OPERATORS and previous and previous not in _BEFORE_A_SIGN:
                pieces.append(f"{gap}{_OPERATORS[token]}{_NO_BREAK_SPACE}")
            elif token == r"\allowbreak":
                pieces.append(gap)
            elif {token, previous} == {"^", "_"}:
                pieces.append(f'<span class="scripts">{pieces.pop()}{self._piece(token)}</span>')
            else:
                pieces.append(self._piece(token))
            previous = token
        return "".join(pieces)

    def _argument(self, command: str) -> str:
        if not self._tokens or _ends_a_sequence(self._peek()):
            raise self._fault(f"{command} lacks an argument")
        return self._piece(self._tokens.popleft())

    def _piece(self, token: str) -> str:
        """One token, with its arguments."""
        match token:
            case "{":
                group = self._sequence()
                self._expect("}")
                return group
            case "^":
                power = self._argument(token)
                return "°" if power == "∘" else f"<sup>{power}</sup>"
            case "_":
                return f"<sub>{self._argument(token)}</sub>"
            case r"\dfrac" | r"\tfrac" | r"\frac":
                top = self._argument(token)
                bottom = self._argument(token)
                stack = f"<span>{top}</span><span>{bottom}</span>"
                return f'<span class="{token[1:]} over">{stack}</span>'
            case r"\sqrt" if self._peek() == "[":
                raise self._fault(r"\sqrt takes no index here")
            case r"\sqrt":
                return f'<span class="root">√<span>{self._argument(token)}</span></span>'
            case r"\overline":
                return f'<span class="overline">{self._argument(token)}</span>'
            case r"\bar" | r"\hat" | r"\tilde":
                return self._accented(token)
            case r"\mathbf":
                return f"<b>{self._argument(token)}</b>"
            case r"\mathrm":
                return _upright(self._argument(token))
            case r"\operatorname":
                return self._function(_upright(self._argument(token)))
            case r"\mathbb":
                letter = _upright(self._argument(token))
                if letter not in _DOUBLE_STRUCK:
                    raise self._fault(rf"\mathbb takes one of {', '.join(_DOUBLE_STRUCK)}")
                return _DOUBLE_STRUCK[letter]
            case r"\left":
                return self._bracketed()
            case r"\begin{bmatrix}":
                return self._matrix(r"\end{bmatrix}")
        return self._symbol(token)

    def _symbol(self, token: str) -> str:
        for table in (_RELATIONS, _OPERATORS, _SPACES, _BRACKETS, _SIGNS):
            if token in table:
                return table[token]
        if token in _SIDE_OF_LETTER:
            return f'<i class="of-{_SIDE_OF_LETTER[token]}">{token}</i>'
        if not token.startswith("\\"):
            return f"<i>{token}</i>" if token.isalpha() else escape(token)
        if token.startswith(r"\text{"):
            return escape(token.removeprefix(r"\text{").removesuffix("}"))
        name = token[1:]
        if name in _FUNCTIONS:
            return self._function(name)
        if name.isalpha() and (letter := _greek(name)):
            return letter
        raise self._fault(f"{token} is not among the commands in figures/markup.py")

    def _function(self, name: str) -> str:
        is_followed_closely = self._peek() in ("(", "^", "_", r"\left")
        return name if is_followed_closely else name + _THIN_SPACE

    def _accented(self, accent: str) -> str:
        found = re.fullmatch(r"(<i\b[^>]*>)?(\w)(</i>)?", self._argument(accent))
        if not found:
            raise self._fault(f"{accent} takes one letter")
        opening, letter, closing = found.groups("")
        return opening + letter + _ACCENTS[accent] + closing

    def _bracket(self, command: str) -> str:
        token = self._peek()
        if token != "." and token not in _BRACKETS:
            raise self._fault(f"{command} must be followed by a bracket")
        return _BRACKETS.get(self._tokens.popleft(), "")

    def _bracketed(self) -> str:
        r"""What follows `\left`."""
        opening = self._bracket(r"\left")
        if opening == "[" and self._peek() == r"\begin{array}":
            self._tokens.popleft()
            self._argument(r"\begin{array}")  # its columns are all set to the right
            matrix = self._matrix(r"\end{array}")
            self._expect(r"\right")
            self._expect("]")
            return matrix
        content = self._sequence()
        self._expect(r"\right")
        closing = self._bracket(r"\right")
        if 'frac over"' in content:
            opening = f'<span class="tall">{opening}</span>'
            closing = f'<span class="tall">{closing}</span>'
        return opening + content + closing

    def _matrix(self, end: str) -> str:
        rows = [self._row()]
        while self._peek().startswith("\\\\"):
            self._tokens.popleft()
            if self._peek() != end:
                rows.append(self._row())
        self._expect(end)
        if len({len(row) for row in rows}) > 1:
            raise self._fault("the rows of its matrix differ in length")
        body = "".join(f'<span role="row">{"".join(row)}</span>' for row in rows)
        table = f'role="table" aria-label="Matrix" style="--columns:{len(rows[0])}"'
        return f'<span class="array" {table}>{body}</span>'

    def _row(self) -> list[str]:
        cells = [self._sequence()]
        while self._peek() == "&":
            self._tokens.popleft()
            cells.append(self._sequence())
        return [f'<span role="cell">{cell}</span>' for cell in cells]


@lru_cache(maxsize=1024)
def to_html(latex: str) -> str:
    r"""A formula as HTML. `latex` must be the project's own, never a reader's text.

    >>> to_html(r"\sin(\theta)^2")
    'sin(<i>θ</i>)<sup>2</sup>'
    """
    terms = _Typesetter(latex).whole(gap="\n").split("\n")
    # A browser would also break on either side of a fraction or a matrix.
    return " ".join(
        f'<span class="term">{term}</span>' if "<span" in term else term for term in terms
    )
