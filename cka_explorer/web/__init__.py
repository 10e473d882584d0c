"""The browser's share, in plain JavaScript and CSS with no build step."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path

from cka_explorer.figures import palette
from cka_explorer.figures.charts import TEMPLATE, colour_scale
from cka_explorer.formatting import LARGE_DECIMALS
from cka_explorer.scenes.glossary import TERMS

_SHARED_SCRIPTS = (
    "dom",
    "plotly",
    "embed",
    "figure",
    "theme",
    "digits",
    "picture",
    "drag",
    "matrices",
    "grams",
    "inputs",
    "grid",
    "stage",
    "address",
    "requests",
    "waits",
    "memory",
    "share",
    "clicks",
    "page",
    "terms",
)
_SCRIPTS = {
    "live": (*_SHARED_SCRIPTS, "live"),
    "static": (
        *_SHARED_SCRIPTS,
        "links",
        "controls",
        "lookup",
        "python",
        "status",
        "navigation",
        "static",
    ),
}
_SHARED_SHEETS = ("tokens", "base", "shell", "figures", "maths", "controls")
_SHEETS = {
    "live": (*_SHARED_SHEETS, "live", "status", "embed"),
    "static": (*_SHARED_SHEETS, "static", "status", "embed"),
}
# By the name that static.css asks for, the start of the file's name among Streamlit's own.
_FONTS = {
    "source-sans.woff2": "SourceSansVF-Upright",
    "source-sans-italic.woff2": "SourceSansVF-Italic",
}


def beside(module_file: str, name: str) -> str:
    """The text of the file `name` in the folder of a module's `__file__`."""
    return (Path(module_file).parent / name).read_text(encoding="utf-8")


def plotly_script() -> Path:
    return Path(str(files("plotly") / "package_data" / "plotly.min.js"))


def fonts() -> dict[str, Path]:
    """The live app's font files, by the names that they take beside an export's style sheet."""
    folder = Path(str(files("streamlit") / "static" / "static" / "media"))
    return {name: next(folder.glob(f"{start}*.woff2")) for name, start in _FONTS.items()}


@cache
def script(edition: str) -> str:
    """The stage with `live.js` or `static.js`, in one scope: a `file:` page cannot import."""
    constants = {
        "TEMPLATE": TEMPLATE,
        "TERMS": TERMS,
        "SIGNED": {"positive": palette.POSITIVE_RGB, "negative": palette.NEGATIVE_RGB},
        "SCORES_ON_DARK": colour_scale(palette.SCORES_ON_DARK),
        "GROUP_COUNT": len(palette.GROUPS),
        "LARGE_DECIMALS": LARGE_DECIMALS,
    }
    data = "".join(f"const {name} = {json.dumps(value)};\n" for name, value in constants.items())
    sources = "\n".join(beside(__file__, f"{name}.js") for name in _SCRIPTS[edition])
    return f'(() => {{\n"use strict";\n{data}{sources}}})();\n'


def _sheets(*names: str) -> str:
    return "".join(beside(__file__, f"{name}.css") for name in names)


@cache
def styles(edition: str) -> str:
    """All the CSS that the pages of the "live" or the "static" edition share."""
    return palette.CSS + _sheets(*_SHEETS[edition])


def contents_styles() -> str:
    """The CSS for a page's list of parts, and for the question of the part on show."""
    return _sheets("contents")


@cache
def formula_styles(scope: str = ":root") -> str:
    """The CSS for steps and formulas in another's page, with the tokens set on `scope` alone."""
    return _sheets("tokens", "maths").replace(":root", scope)
