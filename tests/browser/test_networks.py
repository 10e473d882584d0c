"""Real networks, used as a reader would."""

import pytest
from playwright.sync_api import expect

from cka_explorer import load_example
from cka_explorer.data.networks.things import THINGS
from cka_explorer.views.networks.findings import FINDINGS
from tests.app.activations import plain_cka
from tests.browser.driving import PHONE, control, link_values, press, score, settle

CHARTS = True


def expect_score(page, x, x_layer, y, y_layer):
    expected = plain_cka(load_example(x)[x_layer], load_example(y)[y_layer])
    expect(score(page)).to_have_text(f"{expected:.8f}")


def middle_of(area, row, column, shape):
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    return (
        box["x"] + box["width"] * (column + 0.5) / shape[1],
        box["y"] + box["height"] * (row + 0.5) / shape[0],
    )


def cell(page, row, column, shape=(16, 12)):
    return middle_of(page.locator(".part-heatmap .nsewdrag"), row, column, shape)


def test_the_first_screen_has_the_things_the_heatmap_and_the_score(visit):
    page = visit("/networks")
    for part in ".things", ".result", ".part-heatmap .nsewdrag", ".score":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.95)


def test_a_cell_is_chosen_by_a_click_or_the_keys_and_a_new_network_starts_afresh(visit):
    page = visit("/networks")
    page.mouse.click(*cell(page, 2, 8))
    expect_score(page, "ResNet-50", "layer3", "DINOv2", "layer9")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowLeft")
    expect_score(page, "ResNet-50", "layer4", "DINOv2", "layer8")
    expect(page.locator(".places").first).to_contain_text("ResNet-50 layer 4")
    settle(page)
    page.reload()
    expect_score(page, "ResNet-50", "layer4", "DINOv2", "layer8")

    control(page, "y_network").get_by_role("combobox").click()
    page.get_by_role("option", name="MiniLM").click()
    expect_score(page, "ResNet-50", "layer16", "MiniLM", "layer6")
    settle(page)
    assert link_values(page) == {"y_network": "MiniLM"}


def test_a_cells_score_and_names_show_before_the_server_has_answered(visit, relay):
    page = visit("/networks", on=relay)
    place = cell(page, 2, 8)
    relay.delay = 2.0
    page.mouse.click(*place)
    expect(page.locator(".chosen")).to_have_text("X ResNet-50 layer 3Y DINOv2 layer 9")
    assert link_values(page) == {}
    expect_score(page, "ResNet-50", "layer3", "DINOv2", "layer9")
    expect(page.locator(".part-disagreement")).to_have_attribute("aria-busy", "true")
    relay.delay = 0.0
    settle(page)
    expect(page.locator(".part-disagreement")).to_contain_text("DINOv2 layer 9")


def test_each_finding_leads_to_the_next_through_a_prediction(visit):
    page = visit("/networks")
    for finding in FINDINGS[1:]:
        press(page, f"Next: {finding.question}")
        expect(page.locator(".predict")).to_be_in_viewport()
        expect(score(page)).to_have_count(0)
        press(page, finding.guesses[0])
        x, y = finding.x, finding.y
        expect_score(page, x.network, x.layer, y.network, y.layer)
        expect(control(page, "y_network").get_by_role("combobox")).to_have_value(y.network)
    expect(page.locator(".part-turning .chart .scatterlayer")).to_have_count(2)


def test_pointing_shows_the_things_behind_a_gram_cell_and_a_point(visit):
    page = visit("/networks?x_network=DINOv2&y_network=MiniLM")
    page.mouse.move(*middle_of(page.locator(".gram-plot").first, 32, 42, (128, 128)))
    reading = page.locator(".gram-reading")
    expect(reading).to_contain_text("apple")
    expect(reading).to_contain_text("tomato")
    expect(reading.locator(".thing")).to_have_count(2)
    page.locator('.places.x [data-name="saxophone"]').dispatch_event("pointerover")
    expect(page.locator(".places.y .lit")).to_have_attribute("data-name", "saxophone")


@pytest.mark.parametrize("query", ["", "x_network=DistilBERT+fine-tuned&y_network=Pixels"])
def test_on_a_phone_the_controls_the_heatmap_and_the_score_share_the_screen(visit, query):
    page = visit(f"/networks?{query}", viewport=PHONE, has_touch=True, is_mobile=True)
    expect(page.locator(".part-heatmap .nsewdrag")).to_be_visible()
    page.locator(".part-score").evaluate("(box) => box.scrollIntoView()")
    controls = [control(page, key) for key in ("x_network", "measure", "remove_main")]
    for part in *controls, page.locator(".part-heatmap .chart"), score(page):
        expect(part).to_be_in_viewport(ratio=0.99)
    assert page.locator(".stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_tap_beside_a_drawing_names_it_in_both_plots(visit):
    page = visit("/networks", viewport=PHONE, has_touch=True, is_mobile=True)
    drawings = page.locator(".places.x [data-input]")
    page.locator(".places.x").evaluate("(plot) => plot.scrollIntoView({block: 'center'})")
    boxes = drawings.evaluate_all("all => all.map((it) => it.getBoundingClientRect().toJSON())")
    row = max(range(len(boxes)), key=lambda index: boxes[index]["bottom"])
    page.touchscreen.tap(boxes[row]["x"] + boxes[row]["width"] / 2, boxes[row]["bottom"] + 5)
    for side in "xy":
        expect(page.locator(f".places.{side} .lit")).to_have_attribute(
            "data-name", THINGS[row].name
        )


def test_on_a_phone_a_gram_matrix_has_the_width_and_a_tapped_cells_things_are_in_sight(visit):
    page = visit("/networks", viewport=PHONE, has_touch=True, is_mobile=True)
    plot = page.locator(".gram-plot").first
    plot.evaluate("(plot) => plot.scrollIntoView({block: 'center'})")
    assert plot.bounding_box()["width"] > 0.85 * PHONE["width"]
    page.touchscreen.tap(*middle_of(plot, 32, 42, (128, 128)))
    reading = page.locator(".gram-reading")
    expect(reading).to_contain_text("apple and tomato")
    expect(reading).to_be_in_viewport(ratio=1)
    for way in "down", "left", "left":
        page.get_by_role("button", name=f"One cell {way}").tap()
    expect(reading).to_contain_text(f"{THINGS[33].name} and {THINGS[40].name}")
