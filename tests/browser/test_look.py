"""What every page shares: the header, the themes, the measure of text, and large Gram matrices."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from cka_explorer.figures import palette
from cka_explorer.figures.grams import Gram, Icons, gram_figure
from cka_explorer.scenes.sitemap import ALL_PAGES, PAGES
from tests.browser.driving import PHONE, settle

# The letters on the fullest line of any paragraph of prose.
LONGEST_LINE = """() => {
  const lengths = [...document.querySelectorAll(".st-key-view .region p")].map((paragraph) => {
    const lines = paragraph.offsetHeight / parseFloat(getComputedStyle(paragraph).lineHeight);
    return lines > 1.5 ? paragraph.textContent.length / Math.round(lines) : 0;
  });
  return Math.max(0, ...lengths);
}"""
# The pairs of a view's parts and controls that lie over each other, at any depth of scrolling.
OVERLAPS = """(main) => {
  const kinds = ".st-key-view :is(.region > *, .stSlider, .stRadio, .stSelectbox)";
  const things = [...main.querySelectorAll(kinds)].filter((thing) => thing.checkVisibility());
  const found = new Set();
  for (let top = 0; top < main.scrollHeight; top += innerHeight / 4) {
    main.scrollTop = top;
    const boxes = things.map((thing) => thing.getBoundingClientRect());
    boxes.forEach((a, i) => boxes.slice(0, i).forEach((b, j) => {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across < 8 || down < 8 || things[j].contains(things[i])) return;
      found.add(`${things[j].classList[0]} and ${things[i].classList[0]}`);
    }));
  }
  return [...found];
}"""
# As `show` in live/stage.py would send it.
SHOW = """(content) => {
  const parentElement = (window.place ??= document.createElement("div"));
  const top = document.querySelector(".st-key-region-top-all");
  if (!parentElement.isConnected) top.after(parentElement);
  const data = new TextEncoder().encode(JSON.stringify({ content }));
  window.ckaInbox.push({ data, parentElement });
}"""
PIXEL = "(canvas, [i, j]) => [...canvas.getContext('2d').getImageData(j, i, 1, 1).data]"


@pytest.mark.parametrize("entry", ALL_PAGES, ids=lambda entry: entry.name)
def test_prose_keeps_to_a_readable_line(visit, entry):
    page = visit("/" if entry is PAGES[0] else f"/{entry.name}")
    assert page.evaluate(LONGEST_LINE) < 100


@pytest.mark.parametrize("entry", ALL_PAGES, ids=lambda entry: entry.name)
def test_on_a_laptop_no_part_slides_over_another(visit, entry):
    page = visit("/" if entry is PAGES[0] else f"/{entry.name}")
    # This button stands at the end of its step's heading.
    on_purpose = {"part-on_points and part-digits"}
    assert set(page.locator(".stMain").evaluate(OVERLAPS)) <= on_purpose


@pytest.mark.parametrize(
    ("path", "first", "name", "then"),
    [
        ("/kernels", "Part 1 of 12", "Labels", "Part 11 of 12"),
        ("/networks?y_network=MiniLM", "6 findings", "Fine-tuning", "Finding 2 of 6"),
    ],
)
def test_on_a_phone_the_parts_wait_behind_a_line_that_counts_them(visit, path, first, name, then):
    page = visit(path, viewport=PHONE)
    opener, entries = page.locator(".part-contents summary"), page.locator(".part-contents button")
    expect(opener).to_have_text(first)
    # The second time, the chosen part is already on show.
    for _ in range(2):
        expect(entries.first).to_be_hidden()
        opener.click()
        for entry in entries.all():
            expect(entry).to_be_in_viewport(ratio=1)
        entries.get_by_text(name).click()
        expect(opener).to_have_text(then)
    expect(entries.first).to_be_hidden()


def test_a_phones_menu_reaches_every_page_and_closes_again(visit):
    page = visit("/tours", viewport=PHONE)
    opener, links = page.locator(".part-menu summary"), page.locator(".part-menu a")
    expect(links.first).to_be_hidden()
    opener.click()
    expect(links).to_have_text([entry.title for entry in PAGES])
    for link in links.all():
        expect(link).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(links.first).to_be_hidden()
    opener.click()
    links.get_by_text("Pitfalls").click()
    expect(opener).to_contain_text("Pitfalls")
    expect(links.first).to_be_hidden()


def test_streamlits_menu_leaves_with_the_header(visit):
    page = visit("/pitfalls", viewport=PHONE)
    menu = page.get_by_test_id("stMainMenuButton")
    expect(menu).to_be_visible()
    assert page.get_by_role("button", name="Share").bounding_box()["x"] < menu.bounding_box()["x"]
    page.locator(".stMain").evaluate("(main) => main.scrollTo(0, 200)")
    expect(menu).to_be_hidden()


def test_the_colours_follow_a_theme_that_is_not_the_systems(visit):
    page = visit("/tours", fresh=True)
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("h1")).to_have_css("color", "rgb(232, 234, 235)")


def test_the_pointer_a_tap_and_the_keys_give_one_reading_of_a_gram_matrix(visit):
    page = visit("/tours", has_touch=True, fresh=True)
    settle(page)
    x, y = np.random.RandomState(0).uniform(-1, 1, (2, 40))
    x[0] = 0
    grams = np.outer(x, x), np.outer(y, y)
    names = [f"<b>row {index}" for index in range(40)]
    figure = gram_figure(
        [Gram(grams[0], "X", reach=1), Gram(grams[1], "Y", reach=1)],
        alt="Two matrices.",
        groups=["<i>first"] * 20 + ["second"] * 20,
        names=names,
        icons=Icons("sprite", columns=8, rows=5),
    )
    page.evaluate(SHOW, figure)
    plots, reading = page.locator(".gram-plot"), page.locator(".gram-reading")

    def reads(i, j):
        values = f"K ≈ {grams[0][i, j]:z.2f}, L ≈ {grams[1][i, j]:z.2f}".replace("-", "−")
        expect(reading).to_have_text(f"{names[i]} and {names[j]} {values}")

    def middle_of(i, j):
        cell = plots.first.bounding_box()["width"] / 40
        return {"x": (j + 0.5) * cell, "y": (i + 0.5) * cell}

    expect(page.locator(".gram-labels")).to_have_text("<i>firstsecond")
    plots.first.hover(position=middle_of(39, 9))
    reads(39, 9)
    expect(page.locator(".gram-icon").first).to_have_css("background-position", "100% 100%")
    expect(page.locator(".gram-icon").last).to_have_css("background-position", re.compile(" 25%"))
    plots.last.tap(position=middle_of(3, 30))
    reads(3, 30)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Shift+ArrowRight")
    reads(4, 39)

    canvas = page.locator(".gram-plot canvas").first
    assert canvas.evaluate(PIXEL, [0, 5])[3] == 0
    for place, full in (np.argmax, palette.POSITIVE_RGB), (np.argmin, palette.NEGATIVE_RGB):
        cell = divmod(int(place(grams[0])), 40)
        expected = [*full, 255 * abs(grams[0][cell])]
        assert canvas.evaluate(PIXEL, list(cell)) == pytest.approx(expected, abs=2)

    # New numbers keep the focus and the cell.
    grams = -grams[0], grams[1]
    figure["matrices"][0] = gram_figure([Gram(grams[0], "X", reach=1)], alt="")["matrices"][0]
    page.evaluate(SHOW, figure)
    page.keyboard.press("ArrowLeft")
    reads(4, 38)
