"""The colour scales, the packing of large Gram matrices, and the headline."""

import base64
import json
import re
import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cka_core.outcome import Outcome
from cka_explorer import web
from cka_explorer.figures import palette
from cka_explorer.figures.grams import Gram, gram_figure
from cka_explorer.scenes.glossary import TERMS
from cka_explorer.scenes.views import headline
from tests.app.opening import words
from tests.serving import ROOT

# Linear RGB as it is seen without one kind of cone: Machado, Oliveira and Fernandes (2009).
DICHROMATS = {
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def themes():
    light, dark = re.findall(r":root[^{]*\{(.*?)\}", web.beside(web.__file__, "tokens.css"), re.S)[
        :2
    ]
    light, dark = (dict(re.findall(r"--([\w-]+): (#\w+);", block)) for block in (light, dark))
    return {"light": light, "dark": light | dark}


THEMES = themes()


def rgb(colour):
    digits = colour[1:] if len(colour) == 7 else "".join(2 * digit for digit in colour[1:])
    return np.array(list(bytes.fromhex(digits)), float)


def linear(channels):
    shares = np.asarray(channels) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def contrast(first, second):
    darker, lighter = sorted(TO_XYZ[1] @ linear(each) + 0.05 for each in (first, second))
    return lighter / darker


def lab(channels, seen):
    x, y, z = np.cbrt(TO_XYZ @ (seen @ linear(channels)).clip(0, 1) / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def tinted(page, full, strength):
    return page + (np.array(full) - page) * strength


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("dichromat", DICHROMATS)
def test_the_two_signs_differ_for_a_colour_blind_reader(theme, dichromat):
    page, seen = rgb(THEMES[theme]["page"]), np.array(DICHROMATS[dichromat])
    above = lab(tinted(page, palette.POSITIVE_RGB, 0.5), seen)
    below = lab(tinted(page, palette.NEGATIVE_RGB, 0.5), seen)
    # About 2 is the least difference that can be seen.
    assert np.linalg.norm(above - below) > 15


@pytest.mark.parametrize("theme", THEMES)
def test_marks_and_text_stand_out_in_either_theme(theme):
    colours = {name: rgb(colour) for name, colour in THEMES[theme].items()}
    page = colours["page"]
    for mark in (palette.X, palette.Y, *palette.CLASSES, *palette.GROUPS):
        assert contrast(rgb(mark), page) >= 3, mark
    for text in ("ink", "quiet", "link", "x-text", "y-text"):
        for ground in ("page", "wash", "accent-wash", "caution-wash", "error-wash"):
            assert contrast(colours[text], colours[ground]) >= 4.5, (text, ground)
    assert contrast(colours["on-accent"], colours["accent"]) >= 4.5
    for full in (palette.POSITIVE_RGB, palette.NEGATIVE_RGB):
        assert contrast(colours["ink"], tinted(page, full, palette.STRONGEST_TINT)) >= 4.5


@pytest.mark.parametrize("theme", THEMES)
def test_streamlits_widgets_have_the_pages_colours(theme):
    config = tomllib.loads((ROOT / ".streamlit/config.toml").read_text(encoding="utf-8"))
    tokens = {
        "backgroundColor": "page",
        "secondaryBackgroundColor": "wash",
        "textColor": "ink",
        "borderColor": "line-strong",
        "primaryColor": "accent",
        "linkColor": "link",
    }
    for option, token in tokens.items():
        assert (rgb(config["theme"][theme][option]) == rgb(THEMES[theme][token])).all(), option


def test_a_higher_score_is_darker_on_paper_and_its_number_can_be_read():
    scores = np.linspace(0, 1, 101)
    colours = [rgb(palette.score_colour(score)) for score in scores]
    assert (np.diff([TO_XYZ[1] @ linear(colour) for colour in colours]) < 0).all()
    for score, colour in zip(scores, colours, strict=True):
        assert contrast(rgb(palette.text_on_score(score)), colour) >= 4.5, score


def test_a_higher_score_is_brighter_on_a_dark_page():
    colours = [THEMES["dark"]["page"], *palette.SCORES_ON_DARK]
    assert (np.diff([TO_XYZ[1] @ linear(rgb(colour)) for colour in colours]) > 0).all()


def unpacked(packed, size):
    kind = {1: "i1", 2: "<i2"}[packed["cellBytes"]]
    lower = np.zeros((size, size))
    lower[np.tril_indices(size)] = np.frombuffer(base64.b64decode(packed["cells"]), kind)
    return (lower + np.tril(lower, -1).T) * 10.0 ** packed["exponent"]


@given(
    size=st.integers(1, 30),
    scale=st.integers(-40, 40),
    outlier=st.sampled_from([1, 30, 1e4]),
    reach=st.sampled_from([None, 1e-9, 1, 7.7]),
)
def test_each_packed_cell_is_the_true_value_rounded(size, scale, outlier, reach):
    points = np.random.RandomState(size).randn(size, 3) * 10.0**scale
    points[0] *= outlier
    values = points @ points.T
    gram = Gram(values, "X", reach=reach and reach * 10.0 ** (2 * scale))
    (packed,) = gram_figure([gram], alt="")["matrices"]
    step = 10.0 ** packed["exponent"]
    assert abs(unpacked(packed, size) - values).max() <= 0.5001 * step
    assert packed["reach"] >= 10


def test_a_matrix_of_zeros_is_drawn_blank():
    figure = gram_figure([Gram(np.zeros((5, 5)), "Y")], alt="")
    json.dumps(figure, allow_nan=False)
    assert not unpacked(figure["matrices"][0], 5).any()


def test_a_kernel_from_0_to_1_takes_a_byte_for_each_pair_and_half_a_key():
    x = np.linspace(-1, 1, 101)
    figure = gram_figure([Gram(np.exp(-((x - x[:, None]) ** 2)), "X", reach=1)], alt="")
    assert len(base64.b64decode(figure["matrices"][0]["cells"])) == 101 * 102 / 2
    assert words(figure["key"]) == "0 1"


def test_neighbours_with_one_label_are_a_group_unless_there_are_too_many_runs():
    def groups(labels):
        return gram_figure([Gram(np.eye(len(labels)), "X")], alt="", groups=labels)["groups"]

    assert groups(list("aabbba")) == [("a", 2), ("b", 3), ("a", 1)]
    assert groups(list("ab" * 20)) == []
    with pytest.raises(ValueError, match="each of the 3 rows"):
        gram_figure([Gram(np.eye(3), "X")], alt="", names=["one"])


@pytest.mark.parametrize(
    ("value", "large", "quiet"), [(0.91626136, "0.9162", "6136"), (-0.5, "-0.5000", "0000")]
)
def test_the_headline_sets_its_last_decimals_apart(value, large, quiet):
    assert f">{large}<span>{quiet}</span></div>" in headline("CKA", Outcome(value))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("cross-covariance", "centred column"),
        ("kernel matrices", "pair of samples"),
        ("fine-tuned", "training"),
        ("convolutional networks", "patches"),
    ],
)
def test_a_term_gets_its_own_meaning_and_not_that_of_a_shorter_one(text, meaning):
    first = next(pattern for pattern in TERMS if re.match(rf"(?:{pattern})\b", text))
    assert re.fullmatch(first, text) and meaning in TERMS[first]
