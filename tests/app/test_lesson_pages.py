"""The Kernels and Pitfalls pages, opened by link at the extremes of every control."""

import json
import re
from itertools import product
from urllib.parse import urlencode

import numpy as np
import plotly.graph_objects as go
import pytest

from cka_explorer.data.anscombe import ANSCOMBE
from cka_explorer.data.references import READING_LIST
from cka_explorer.scenes.parameters import Slider
from cka_explorer.views.lessons.kernels import LESSONS as KERNELS
from cka_explorer.views.lessons.kernels.chance import verdict
from cka_explorer.views.lessons.pitfalls import LESSONS as PITFALLS
from tests.app.opening import (
    changes_of,
    message,
    notices,
    open_link,
    parts_of,
    score_of,
    view_and_settings,
    visit_at,
    words,
)
from tests.serving import ROOT

PAGES = {"kernels": KERNELS, "pitfalls": PITFALLS}
LESSONS = [*KERNELS, *PITFALLS]
EVERY_PART = [
    pytest.param(page, lesson, id=lesson.name) for page in PAGES for lesson in PAGES[page]
]
RIGHT_GUESSES = {
    "Few samples": "a",
    "One outlier": "b",
    "Moved subset": "a",
    "Small directions": "c",
    "Narrow bandwidth": "b",
    "Wrong baseline": "c",
}


def extreme_links(page, lesson):
    """Every combination of each choice's options and of each slider's two ends."""
    extremes = {}
    for row in (row for row in lesson.parameters if row.section):
        texts = [row.write(value) for value in row.values()]
        extremes[row.key] = [texts[0], texts[-1]] if isinstance(row, Slider) else texts
    for texts in product(*extremes.values()):
        yield f"/{page}?" + urlencode(
            {"part": lesson.name} | dict(zip(extremes, texts, strict=True))
        )


def contents(content):
    """The HTML and the figures in some parts."""
    if isinstance(content, list):
        return [each for item in content for each in contents(item)]
    return [content]


def markup(link):
    return " ".join(each for each in contents([*parts_of(link).values()]) if isinstance(each, str))


def is_plain(value):
    if type(value) in (dict, list, tuple):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or type(value) in (str, int, float, bool)


def check_figure(figure):
    """Plotly knows every property, and no point is outside its axes."""
    layout = figure["layout"]
    go.Figure(
        json.loads(
            json.dumps({"data": figure["data"], "layout": layout}).replace("currentColor", "black")
        )
    )
    for trace, letter in product(figure["data"], "xy"):
        axis = layout[f"{letter}axis{trace[f'{letter}axis'][1:]}"]
        if trace["type"] == "scatter" and "range" in axis and "type" not in axis:
            low, high = sorted(axis["range"])
            assert all(low - 1e-6 <= v <= high + 1e-6 for v in trace[letter] if v is not None)


def test_directions_is_on_the_main_path_and_a_bare_link_opens_the_same_part_as_ever():
    main = [lesson.name for lesson in KERNELS if not lesson.advanced]
    assert main[0] == "Correlation" and "Directions" in main[: main.index("Summary")]
    assert PITFALLS[0].name == "Few samples"


@pytest.mark.parametrize(("page", "lesson"), EVERY_PART)
def test_every_extreme_shows_its_question_and_a_number(page, lesson):
    for link in extreme_links(page, lesson):
        parts = parts_of(link)
        assert words(parts["claim"]).endswith(lesson.question)
        assert not re.search("\u0303|tilde|<sub><i>F<", markup(link)), "one notation"
        assert not re.search(r"nan\b|inf\b|None|[-−]0\.0+\b|[$\\]|\*\*\D", words(markup(link)))
        for each in contents([*parts.values()]):
            if isinstance(each, dict):
                assert each["alt"] and is_plain(each)
                if each["kind"] == "figure":
                    check_figure(each)
        for address in re.findall(r'href="(\./[^"]*)"', markup(link)):
            view_and_settings(address)
        if lesson.parameters:
            headings = re.findall("<h[23]>(.*?)</h", parts["try"] + parts["finding"])
            assert headings == ["Try this", "What the figure shows", "Why"]
            assert lesson.remember and {"caption", "remedy"} <= set(parts)
        if "score" in parts:
            assert re.fullmatch(r"0\.\d{8}|1\.0{8}|undefined", score_of(link))


@pytest.mark.parametrize(
    ("link", "sentence"),
    [
        ("/kernels", "In set IV that median is 0"),
        ("/kernels?bandwidth=20", "RBF CKA gives every set 0.67. So wide"),
        ("/kernels?part=Centring&translation=0", "Both sides are centred already"),
        ("/kernels?part=Centring&vary=Bandwidth&standardise=true", "does not centre the kernel"),
        ("/kernels?part=Scale&factor=1", "With Y at its own size, HSIC is 2.38."),
        ("/kernels?part=Scale&factor=0", "HSIC is 0, and CKA is 0/0"),
        ("/kernels?part=Chance&shape=Line", "that is 1 in 1000"),
        ("/kernels?part=Chance&kernel=Linear", "the test has missed it"),
        ("/kernels?part=Chance&shape=Independent", "could be chance, and it is"),
        ("/kernels?part=Distributions&rho=0.6", "about 0.22 here"),
        ("/kernels?part=Samples", "(2, −2, 1) · (1, −1, −2) = 2, which is the outlined cell"),
        ("/kernels?part=Directions", "75% and 25% of the weight"),
        ("/pitfalls?part=Small+directions&spread=3", "weights (100, 9) and Y’s (100, 0)"),
        ("/pitfalls?part=One+outlier&offset=0", "With no outlier"),
        ("/pitfalls?part=Narrow+bandwidth&bandwidth=100", "almost the linear score"),
    ],
)
def test_the_sentence_follows_the_state(link, sentence):
    assert sentence in words(markup(link))


def test_dependence_found_in_independent_data_is_called_a_false_alarm():
    assert "false alarm, as about one such test in 20" in verdict(
        significant=True, independent=True
    )


def test_the_four_forms_of_hsic_show_one_value_and_two_costs():
    page = words(markup("/kernels?part=Kernel+trick&shape=Sine&noise=0.3&bandwidth=0.5"))
    values, costs = zip(*re.findall(r"(0\.\d{8}) n\d = ([\d,]+)", page), strict=True)
    assert len(set(values)) == 1
    assert costs == ("1,030,301", "10,201", "10,201", "10,201")


def test_hsic_is_written_with_the_same_digits_as_mmd_squared():
    link = "/kernels?part=Distributions&rho=-0.45"
    assert words(parts_of(link)["finding"]).count(f"{float(score_of(link)):.3f}") == 2
    assert f"<dd>{score_of(link)}</dd>" in parts_of(link)["beside"]


@pytest.mark.parametrize("lesson", PITFALLS, ids=lambda lesson: lesson.name)
def test_exactly_one_guess_is_right_and_the_curve_waits_for_one(lesson):
    link = "/pitfalls?" + urlencode({"part": lesson.name})
    assert not re.search("Yes:|No:", markup(link))
    assert "veil" in parts_of(link)["comparison"] and score_of(link)
    assert not {"beside", "finding", "remedy"} & set(parts_of(link))
    assert "Moving the slider counts as Skip" in markup(link)
    replies = {each: re.findall("Yes:|No:", markup(f"{link}&guess={each}")) for each in "abc"}
    assert sorted(replies.values()) == [["No:"], ["No:"], ["Yes:"]]
    if lesson.name in RIGHT_GUESSES:
        assert replies[RIGHT_GUESSES[lesson.name]] == ["Yes:"]
    dial = lesson.parameters[0]
    assert f">{dial.default:g}</button>" not in parts_of(link)["predict"], "its score is on show"
    for more in (
        "guess=a",
        "guess=skip",
        "hide=predict",
        f"{dial.key}={dial.default}",
        "view=compact",
    ):
        assert parts_of(f"{link}&{more}")["comparison"]["kind"] == "figure"


@pytest.mark.parametrize("page", PAGES)
def test_the_button_leads_through_every_part(page):
    parts = parts_of(f"/{page}")
    for lesson in PAGES[page][1:]:
        label = f"Next part{' (advanced)' * lesson.advanced}: {lesson.question}"
        parts = parts_of(f"/{page}?" + urlencode(changes_of(parts["onward"], label)))
        assert words(parts["claim"]).endswith(lesson.question)
        under_advanced = parts["contents"].partition(">Advanced<")[2]
        assert ("aria-current" in under_advanced) == lesson.advanced
    assert "onward" not in parts


@pytest.mark.parametrize(
    ("link", "part"),
    [
        ("/kernels?bandwidth=20", "Kernel trick"),
        ("/kernels?part=Kernel+trick&shape=Line&noise=2", "Chance"),
        ("/kernels?part=Kernel+trick&shape=Line&noise=2", "Covariance"),
        ("/pitfalls?features=2&guess=a", "One outlier"),
    ],
)
def test_each_part_opens_at_its_own_defaults(link, part):
    visit = visit_at(link)
    visit.take({"set": changes_of(parts_of(link)["contents"], part)})
    assert visit.settings == visit.view.table.defaults | {"part": part}


def test_a_control_that_the_link_hides_keeps_its_value_from_part_to_part():
    visit = visit_at("/kernels?part=Kernel+trick&bandwidth=0.3&noise=1&hide=bandwidth")
    visit.take({"set": {"part": "Correlation"}})
    assert (visit.settings.bandwidth, visit.settings.noise) == (0.3, 0)


def test_an_unknown_part_shows_the_first_and_says_so():
    app = open_link("/pitfalls?part=Sixth")
    assert PITFALLS[0].question in message(app)["parts"]["claim"]
    assert "one of Few samples, One outlier" in notices(app)[0]


@pytest.mark.parametrize("page", PAGES)
def test_hiding_the_part_hides_every_way_to_another(page):
    assert not {"contents", "onward"} & set(parts_of(f"/{page}?hide=part"))


@pytest.mark.parametrize(("page", "lesson"), EVERY_PART)
def test_while_a_tour_asks_only_the_first_figure_is_on_show(page, lesson):
    view, _ = view_and_settings(f"/{page}")
    settings = view.table.read([("part", lesson.name), ("tour", "lecture")])[0]
    # The static edition makes its scenes without knowing what will be hidden.
    parts = view.scene(view.for_scene(settings)).parts
    shown = set(parts) - view.hidden(settings, "touring", "predicting")
    assert shown <= {"data", "picture", "kernels"}
    assert "picture" in shown or not lesson.parameters


@pytest.mark.parametrize(
    ("term", "meaning"),
    [("RBF", "radial basis function"), ("HSIC", "Hilbert–Schmidt Independence Criterion")],
)
def test_a_part_that_sets_up_its_question_with_an_acronym_spells_it_out(term, meaning):
    texts = [" ".join(f"{each.text} {each.to_try} {each.caption}".split()) for each in LESSONS]
    using = [text for text in texts if term in text]
    assert using
    for text in using:
        assert meaning in text


def numbers_in(markup):
    """Each small table of some HTML."""
    return [
        np.array(
            [
                [float(cell.replace("−", "-")) for cell in re.findall("tinted[^>]*>([^<]*)", row)]
                for row in table.split("<tr>")
                if "tinted" in row
            ]
        )
        for table in re.findall('<table class="numbers".*?</table>', markup)
    ]


def test_the_tables_of_samples_are_the_products_of_the_data_on_show():
    parts = parts_of("/kernels?part=Samples&n=5&p=4")
    x, y = numbers_in(parts["data"])
    assert (x.shape, y.shape) == ((5, 4), (5, 2))
    shown = numbers_in(parts["picture"] + parts["comparison"])
    expected = [x.T @ x, y.T @ y, x.T @ y, x @ x.T, y @ y.T]
    assert [table.tolist() for table in shown] == [table.tolist() for table in expected]


def test_the_outlined_covariances_are_those_that_the_finding_adds_up():
    parts = parts_of("/kernels?part=Covariance&q=4&noise=1")
    (table,) = numbers_in(parts["picture"])
    total = float(re.search(r"add up to ([\d.]+)\.", words(parts["finding"]))[1])
    assert np.sum(table[:3, 3:] ** 2) == pytest.approx(total, abs=0.05)
    assert parts["picture"].count(" top") == 4 and parts["picture"].count(" left") == 3


def test_the_bridge_ends_on_the_first_scatter_plot():
    last_drawing = parts_of("/kernels")["bridge"].split("<svg")[-1]
    path = re.search('class="paired" d="([^"]*)', last_drawing)[1]
    across, down = np.array(re.findall(r"M(\d+) (\d+)m", path), float).T
    x, y = ANSCOMBE["I"]
    assert np.corrcoef(across, x)[0, 1] > 0.999 and np.corrcoef(down, y)[0, 1] < -0.999


def test_directions_draws_y_twice_as_wide_as_x():
    traces = parts_of("/kernels?part=Directions")["picture"]["data"]
    x, y = (trace for trace in traces if trace["mode"] == "markers")
    assert (x["x"], y["x"], y["y"]) == ([-1, 0, 1], [-2, 0, 2], x["y"])


def test_the_reading_list_links_every_source():
    links = set(re.findall('href="(https://[^"]+)"', markup("/kernels?part=Summary")))
    cited = " ".join(source for each in (*KERNELS, *PITFALLS) for source in each.sources)
    assert len(links) == len(READING_LIST) and links >= set(
        re.findall(r"\((https://[^)]+)\)", cited)
    )


def test_the_manual_names_every_part_and_control():
    manual = (ROOT / "docs/lessons.md").read_text(encoding="utf-8")
    for lesson in LESSONS:
        for name in (lesson.name, *(row.key for row in lesson.parameters)):
            assert f"`{name}`" in manual
