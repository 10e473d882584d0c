"""Choosing a cell of the invariance grid by mouse, keyboard and touch."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from cka_explorer.data.tours import SHIPPED, read_tour
from tests.browser.driving import LAPTOP, PHONE, link_values, nudge, score


def cell(page, measure, transform):
    return page.locator(f'.cell[aria-label^="{measure}, {transform}:"]')


def title(page):
    return page.locator(".part-verdict h2")


def test_a_click_chooses_a_cell_in_place_and_the_address_restores_it(visit):
    page = visit("/invariances")
    expect(page.locator(".part-definitions h3").first).to_be_hidden()
    for part in ("grid", "points", "verdict"):
        expect(page.locator(f".part-{part}")).to_be_in_viewport(ratio=1)
    page.evaluate("window.notReloaded = true")
    cell(page, "Linear HSIC", "Scale").click()
    expect(title(page)).to_have_text("≠ Linear HSIC notices it")
    expect(page).to_have_url(re.compile("transform=Scale"))
    assert page.evaluate("window.notReloaded")
    assert link_values(page) == {"measure": "Linear HSIC", "transform": "Scale"}
    shown = score(page).inner_text()
    page.reload()
    expect(cell(page, "Linear HSIC", "Scale")).to_have_attribute("aria-selected", "true")
    expect(score(page)).to_have_text(shown)

    cell(page, "Linear CKA", "Rotate").click()
    expect(page).to_have_url(re.compile("/invariances$"))


def test_the_keyboard_reaches_and_chooses_a_cell(visit):
    page = visit("/invariances")
    expect(cell(page, "Linear CKA", "Rotate")).to_be_visible()
    page.locator('.cell[tabindex="0"]').focus()
    for key in ["ArrowDown", "End", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(title(page)).to_have_text("∅ RBF CKA has no score")
    expect(score(page)).to_have_text("undefined")
    for key in ["Home", "ArrowUp", "ArrowUp", "Space"]:
        page.keyboard.press(key)
    expect(title(page)).to_have_text("✓ Linear CKA always ignores it")
    expect(cell(page, "Linear CKA", "Translate")).to_be_focused()


def test_a_slider_recomputes_the_verdicts(visit):
    page = visit("/invariances?samples=8")
    shuffled = cell(page, "CCA R²", "Random order")
    expect(shuffled).to_have_attribute("data-verdict", "changes")
    expect(page.locator(".legend")).not_to_contain_text("misses it")
    nudge(page, "features", 1)
    expect(page.locator(".legend")).to_contain_text("misses it on this data")
    expect(shuffled).to_have_attribute("data-verdict", "same here")
    expect(page.get_by_text("is now 1.00")).to_be_visible()


def test_the_figure_is_in_view_beside_a_long_grid(visit):
    page = visit("/invariances?all_measures=true")
    page.locator(".part-grid").evaluate("grid => grid.scrollIntoView()")
    expect(cell(page, "RSA", "ReLU")).to_be_in_viewport(ratio=1)
    cell(page, "RSA", "ReLU").click()
    expect(title(page)).to_have_text("≠ RSA notices it")
    expect(title(page)).to_be_in_viewport(ratio=1)


def test_a_phone_fits_every_cell(visit):
    path = "/invariances?all_measures=true"
    page = visit(path, viewport=PHONE, has_touch=True, is_mobile=True)
    cell(page, "Linear HSIC", "Constant").tap()
    expect(title(page)).to_have_text("≠ Linear HSIC notices it")
    assert page.locator(".cell").evaluate_all(
        """cells => cells.every(cell => {
            const box = cell.getBoundingClientRect();
            return box.width >= 32 && box.right <= 390 && cell.scrollWidth <= cell.clientWidth;
        })"""
    )


def test_on_a_phone_a_tap_and_a_slider_have_what_they_change_in_sight(visit):
    page = visit("/invariances", viewport=PHONE, has_touch=True, is_mobile=True)
    cell(page, "Linear CKA", "Stretch").tap()
    expect(page.locator(".part-verdict")).to_contain_text("Stretch≠ Linear CKA notices it")
    expect(page.locator(".part-verdict")).to_be_in_viewport(ratio=1)
    page.locator(".grid").evaluate("grid => grid.scrollIntoView()")
    for part in ".grid", ".st-key-controls", ".part-verdict":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    tray, verdict = (
        page.locator(it).bounding_box() for it in (".st-key-controls", ".part-verdict")
    )
    assert tray["y"] + tray["height"] <= verdict["y"] + 1


@pytest.mark.parametrize(("scheme", "viewport"), [("light", LAPTOP), ("dark", PHONE)])
def test_the_grid_passes_axe(visit, scheme, viewport):
    page = visit("/invariances?features=40", color_scheme=scheme, viewport=viewport)
    expect(page.locator(".cell").first).to_be_visible()
    results = Axe().run(
        page, context=".part-grid, .part-points, .part-grams, .part-verdict, .part-why"
    )
    assert results.violations_count == 0, results.generate_report()


@pytest.mark.parametrize(("width", "height"), [(1024, 768), (1280, 720)])
def test_the_lectures_stop_keeps_its_answer_and_then_fits_a_projector(visit, width, height):
    stops = read_tour(SHIPPED / "lecture.toml", lambda _: None).stops
    number = next(k for k, stop in enumerate(stops, 1) if stop.page == "invariances")
    link = f"/invariances?tour=lecture&stop={number}&projector=true"
    page = visit(link, viewport={"width": width, "height": height})
    expect(page.locator(".part-points")).to_be_in_viewport(ratio=1)
    assert not re.search(r"1\.00|ignores it|misses it", page.locator(".st-key-view").inner_text())
    page.get_by_role("button", name="Reveal").click()
    for name in ("part-grid", "part-points", "part-grams", "st-key-cka-score", "st-key-controls"):
        expect(page.locator(f".{name}")).to_be_in_viewport(ratio=1)
    assert page.locator(".stMain").evaluate("main => main.scrollHeight") <= height
