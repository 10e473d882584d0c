"""Each tour, walked to its end as a presenter would."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from cka_explorer.data.tours import SHIPPED, read_tour
from cka_explorer.formatting import score_text
from tests.app.opening import view_and_settings
from tests.browser.driving import (
    LAPTOP,
    PATIENCE_MS,
    PHONE,
    control,
    go_to,
    link_of,
    link_values,
    nudge,
    press,
    score,
    settle,
)

PROJECTORS = [{"width": 1024, "height": 768}, {"width": 1280, "height": 720}]
FIGURES = ".panel, .chart, .tables, .part-points, .things, .disagreements, .kind-grams"
# What is wrong with the page as a projector shows it, or nothing.
MISFIT = """(figures) => {
  const main = document.querySelector(".stMain");
  const [down, across] = [main.scrollHeight - innerHeight, main.scrollWidth - innerWidth];
  const heights = [...document.querySelectorAll(figures)].map((one) => one.offsetHeight);
  const tallest = Math.max(0, ...heights);
  if (down > 0) return `${down} px too tall`;
  if (across > 0) return `${across} px too wide`;
  return tallest > 150 ? "" : `the figure is ${tallest} px tall`;
}"""


def stops_of(name):
    """Each stop, with the score of its own link."""
    for stop in read_tour(SHIPPED / f"{name}.toml", lambda _: None).stops:
        view, settings = view_and_settings(f"/{stop.page}?{urlencode(stop.query)}")
        yield stop, score_text(view.scene(settings).score)


def first_stop_on(page, name):
    stops = read_tour(SHIPPED / f"{name}.toml", lambda _: None).stops
    return 1 + [stop.page for stop in stops].index(page)


def walk(page, name, settle=settle, look=lambda: None):
    """With Page Down alone. It calls `look` before each answer, and yields after it."""
    stops = list(stops_of(name))
    for number, (stop, expected) in enumerate(stops, start=1):
        expect(page.locator(".tour").first).to_contain_text(f"{number} of {len(stops)}")
        expect(page.locator(".question").first).to_have_text(stop.question)
        settle(page)
        expect(page.locator(".answer")).to_have_count(0)
        if stop.predict:
            expect(score(page)).to_have_count(0)
            assert expected not in page.locator("body").inner_text()
            assert (
                expected == "undefined"
                or expected not in page.locator("main, .stMain").inner_html()
            )
        look()
        page.keyboard.press("PageDown")
        expect(page.locator(".answer")).to_be_visible()
        has_score = "number" not in dict(stop.query).get("hide", "")
        if has_score and ("mode", "Practice") not in stop.query:
            expect(score(page)).to_have_text(expected)
        settle(page)
        yield
        page.keyboard.press("PageDown")
    expect(page.get_by_role("button", name="Next", exact=True)).to_be_disabled()


@pytest.mark.parametrize("name", ["intro", "basics", "lecture", "networks"])
def test_each_stop_of_a_lecture_fits_a_projector(visit, name):
    page = visit(f"/?tour={name}&projector=true")

    misfits = []

    def look():
        for size in PROJECTORS:
            page.set_viewport_size(size)
            try:
                is_fitting = f"(figures) => !({MISFIT})(figures)"
                page.wait_for_function(is_fitting, arg=FIGURES, timeout=PATIENCE_MS / 10)
            except PlaywrightTimeout:
                if misfit := page.evaluate(MISFIT, FIGURES):
                    misfits.append(f"{link_of(page)} at {size['width']}: {misfit}")

    for _ in walk(page, name, look=look):
        assert link_values(page)["projector"] == "true"
        look()
    assert not misfits, "\n".join(misfits)


@pytest.mark.parametrize(("name", "viewport"), [("intro", PHONE), ("homework", LAPTOP)])
def test_a_tour_hides_each_answer_until_it_is_revealed(visit, name, viewport):
    page = visit(f"/?tour={name}", viewport=viewport)
    for _ in walk(page, name):
        assert page.locator(".stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_the_keys_give_a_tour_unless_a_control_needs_them(visit):
    page = visit("/")
    page.get_by_role("link", name="Five-minute tour").click()
    bar = page.locator(".tour")
    expect(bar).to_contain_text("1 of")
    for key in ["ArrowRight", "ArrowDown"] * 5:
        page.keyboard.press(key)
    expect(bar).to_contain_text("6 of")
    page.keyboard.press("ArrowLeft")
    expect(score(page)).to_have_text("0.91626136")
    page.keyboard.press(".")
    expect(page.locator(".answer")).to_be_visible()
    nudge(page, "noise", 10)
    expect(page.locator(".answer")).to_contain_text("own settings: When the two lists")
    expect(page).to_have_url(re.compile("noise=1"))
    page.keyboard.press("PageUp")
    expect(page.locator(".answer")).to_have_count(0)
    expect(bar).to_contain_text("5 of")
    page.keyboard.press("PageUp")
    expect(bar).to_contain_text("4 of")
    page.go_back()
    expect(score(page)).to_have_text("0.79056942")
    press(page, "Leave the tour")
    expect(page).to_have_url(re.compile(r"/\?noise=1$"))
    expect(page.get_by_role("heading", level=1)).to_be_visible()


def test_a_link_to_a_stop_on_another_page_keeps_its_answer(visit):
    query = f"tour=lecture&stop={first_stop_on('pitfalls', 'lecture')}&reveal=true"
    page = visit(f"/?{query}")
    expect(page).to_have_url(re.compile(rf"pitfalls\?{query}"))
    expect(page.locator(".answer")).to_be_visible()


def test_a_clickers_third_button_reveals_after_a_menu_was_used(visit):
    page = visit(f"/your_data?tour=lecture&stop={first_stop_on('your_data', 'lecture')}")
    menu = control(page, "y_network").get_by_role("combobox")
    menu.click()
    page.get_by_role("option", name="Seed 3").click()
    expect(page).to_have_url(re.compile("y_network=Seed"))
    page.keyboard.press(".")
    expect(page.locator(".answer")).to_be_visible()
    expect(menu).to_have_value("Seed 3")


def test_a_teacher_saves_the_figure_and_finds_a_tour_whole(visit):
    page = visit("/?noise=0.5")
    with page.expect_download() as saved:
        press(page, "Save the figure for slides (SVG)")
    assert ">0.92<" in saved.value.path().read_text(encoding="utf-8")
    go_to(page, "All tours")
    page.locator(".card", has_text="50 minutes").get_by_role("link", name="See it whole").click()
    go_to(page, "Stop 13")
    expect(page).to_have_url(re.compile(r"\?tour=basics&stop=13"))
    expect(page.locator(".tour")).to_contain_text("13 of")
