import re

import numpy as np
import pytest
from playwright.sync_api import expect
from plotly.data import iris

from tests.app.opening import parts_of, score_in
from tests.browser.driving import (
    LAPTOP,
    PHONE,
    centre_of,
    charts_drawn,
    choose,
    frames_arrive,
    go_to,
    hold_slider,
    landscape_arrives,
    link_values,
    nudge,
    pick,
    press,
    score,
    settle,
    slider_value,
)
from tests.core import plain

X = np.array([[-1, 0], [0, 1], [1, -1]])
P = np.array([[1, 0], [-1, 0], [0, 0]])
WIDE_PROJECTOR = {"width": 1280, "height": 720}
SQUARE_PROJECTOR = {"width": 1024, "height": 768}
TOUCH = {"viewport": PHONE, "has_touch": True, "is_mobile": True}


def plain_cka(x, y):
    return f"{plain.linear_cka(np.array(x), np.array(y)):.8f}"


def grip(page, name):
    return page.get_by_role("button", name=re.compile(f"^{name}, at "))


def drag(page, name, dx, dy, *, touch=False):
    """Take hold of a grip, and move it by so many units. Returns the function that lets go."""
    page.locator(".part-picture").scroll_into_view_if_needed()
    # Samples 1 and 3 of the example are two units apart.
    unit = (centre_of(grip(page, "Point 3 of X"))[0] - centre_of(grip(page, "Point 1 of X"))[0]) / 2
    x, y = centre_of(grip(page, name))
    if not touch:
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + dx * unit, y - dy * unit, steps=4)
        return page.mouse.up
    screen = page.context.new_cdp_session(page)

    def send(kind, *points):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points)})

    send("touchStart", {"x": x, "y": y})
    for share in (0.7, 0.9, 1):
        send("touchMove", {"x": x + dx * unit * share, "y": y - dy * unit * share})
    return lambda: send("touchEnd")


def y_places(page):
    return page.locator(".sample.y").evaluate_all(
        "marks => marks.map(mark => mark.style.transform)"
    )


def test_the_worked_example_on_a_cold_server_with_no_outside_request(visit, cold_server):
    page = visit("/?noise=0.5", on=cold_server, charts=True)
    expect(score(page)).to_have_text("0.91626136")
    for piece in ("3.16227766", "10.75", "3.27871926", "√107.5 ≈ 0.91626136"):
        expect(page.locator(".steps")).to_contain_text(piece)
    press(page, "Curve")
    expect(page.locator(".js-plotly-plot .scatterlayer .point")).to_be_visible()
    requested = page.evaluate("performance.getEntriesByType('resource').map((r) => r.name)")
    assert [
        url for url in requested if not url.removeprefix("blob:").startswith(cold_server.url)
    ] == []


def test_the_four_experiments_through_the_controls_with_no_plotly(visit):
    page = visit(charts=False)
    why = page.locator(".part-explanation")
    choose(page, "representation", "Rotate")
    expect(why).to_contain_text("keeps every length and angle")
    expect(score(page)).to_have_text("1.00000000")
    nudge(page, "translation", 8)
    expect(why).to_contain_text("Centring removes the shift")
    expect(score(page)).to_have_text("1.00000000")
    nudge(page, "noise", 10)
    expect(score(page)).to_have_text("0.91626136")
    choose(page, "representation", "Constant")
    expect(score(page)).to_have_text("undefined")
    expect(why).to_contain_text("leaves L all zeros")
    assert link_values(page) == {"representation": "Constant", "translation": "2", "noise": "0.5"}
    pick(page, "Shear")
    expect(page.get_by_role("radio", name="Shear")).to_be_checked()
    expect(score(page)).to_have_text(plain_cka(X, (X + P / 2) @ [[1, 0], [1, 1]]))
    settle(page)
    expect(page.locator(".st-key-controls :focus")).to_have_count(1)
    pick(page, "Shift rows by one")
    expect(page).to_have_url(re.compile("representation=Shuffle.rows"))
    settle(page)


def test_a_held_slider_is_followed_with_no_wait_for_the_server(visit, relay):
    page = visit("/?representation=Rotate&chart=Curve", on=relay, charts=True)
    frames_arrive(page, "angle")
    relay.delay = 1
    move, seen = hold_slider(page, "angle"), set()
    for share in (0.1, 0.3, 0.45, 0.7, 0.85):
        move(share)
        seen.add(str(y_places(page)))
        assert score(page).inner_text() == "1.00000000"
        assert page.locator(".part-score").get_attribute("aria-busy") == "false"
        assert page.locator(".part-steps").get_attribute("aria-busy") == "true"
    assert len(seen) == 5
    expect(page.locator(".part-sweep .xtitle")).to_have_text("Angle")
    relay.delay = 0.15
    page.mouse.up()
    expect(page).to_have_url(re.compile("angle="))
    settle(page)
    frames_arrive(page, "noise")
    move = hold_slider(page, "noise")
    for share in (0.2, 0.5, 0.95, 0.35):
        move(share)
        noise = slider_value(page, "noise")
        assert noise > 0
        assert score(page).inner_text() == plain_cka(X, X + noise * P)
    page.wait_for_function(f"document.querySelector('.part-sweep .chart').data[1].x[0] === {noise}")


def test_the_slow_parts_catch_up_under_a_resting_slider_and_nothing_is_set(visit, cold_server):
    # A server of its own, because one that other tests keep busy would not take the request.
    page = visit("/?data=Iris&noise=0.5", on=cold_server)
    heatmap = "document.querySelector('.part-gram_y').content.matrices[0].cells"

    def expect_whole(noise):
        parts = parts_of(f"/?data=Iris&noise={noise}")
        expect(score(page)).to_have_text(number := score_in(parts["score"]))
        expect(page.locator(".region > [aria-busy=true]")).to_have_count(0)
        assert page.evaluate(heatmap) == parts["gram_y"]["matrices"][0]["cells"]
        assert number in page.locator(".steps").inner_text()

    move = hold_slider(page, "noise")
    for share, noise in ((0.73, 1.5), (0.5, 1)):
        move(share)
        expect_whole(noise)
        assert link_values(page)["noise"] == "0.5"
    move(0.27)
    page.mouse.up()
    expect_whole(0.5)
    hold_slider(page, "noise")(0.73)
    expect_whole(1.5)
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"noise=1\.5"))
    expect_whole(1.5)


def test_a_second_slider_never_shows_a_frame_made_for_the_first_ones_old_value(visit, relay):
    page = visit("/?representation=Stretch", on=relay)
    frames_arrive(page, "noise")
    relay.delay = 1
    hold_slider(page, "factor")(0.9)
    page.mouse.up()
    factor, before = slider_value(page, "factor"), score(page).inner_text()
    hold_slider(page, "noise")(0.5)
    noise = slider_value(page, "noise")
    assert page.locator(".part-score").get_attribute("aria-busy") == "true"
    assert score(page).inner_text() == before == plain_cka(X, X * [factor, 1])
    # Still held, it picks up as soon as the right frames have come.
    expect(score(page)).to_have_text(plain_cka(X, (X + noise * P) * [factor, 1]))


def test_play_runs_the_slider_through_its_range_and_stop_keeps_the_place(visit):
    page = visit("/?noise=0.5&chart=Curve")
    press(page, "▶ Play")
    page.wait_for_function("document.querySelector('.st-key-cka-score').textContent < '0.75'")
    press(page, "■ Stop")
    expect(page).not_to_have_url(re.compile("noise=0.5&"))
    settle(page)
    noise = float(link_values(page)["noise"])
    assert noise == slider_value(page, "noise") > 1
    expect(page.locator(".steps")).to_contain_text(plain_cka(X, X + noise * P))


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_points_glide_to_a_new_representation_unless_motion_is_unwelcome(visit, motion):
    page = visit("/")
    page.emulate_media(reduced_motion=motion)
    page.evaluate(
        "addEventListener('transitionrun', (e) => (window.glided ||= e.target.matches('.sample')))"
    )
    choose(page, "representation", "Rotate")
    expect(page.locator(".part-explanation")).to_contain_text("A turn")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert bool(page.evaluate("window.glided")) == (motion == "no-preference")


def test_the_score_follows_a_dragged_point_of_x_and_the_link_restores_it(visit):
    page = visit("/?noise=0.5")
    x = np.array([[-1, 0], [1.25, 2], [1, -1]])
    release = drag(page, "Point 2 of X", 1.25, 1)
    expect(score(page)).to_have_text(expected := plain_cka(x, x + P / 2))
    k, ell = (each @ each.T for each in (x - x.mean(axis=0), x + P / 2 - x.mean(axis=0)))
    expect(page.locator("[data-term=overlap]")).to_have_text(f"{(k * ell).sum():.2f}")
    expect(page.locator(".part-gram_y [data-cell]").first).to_have_text(f"{ell[0, 0]:.2f}")
    release()
    expect(grip(page, "Point 2 of X")).to_have_accessible_name("Point 2 of X, at 1.25, 2")
    expect(page.get_by_role("textbox", name="Points of X")).to_have_value("-1 0; 1.25 2; 1 -1")
    expect(page.locator(".steps")).to_contain_text(expected)
    page.reload()
    expect(score(page)).to_have_text(expected)


@pytest.mark.parametrize("touch", [False, True])
def test_dragging_a_point_of_y_makes_it_free_and_needs_no_server(visit, relay, touch):
    page = visit("/?noise=0.5", on=relay, **(TOUCH if touch else {}))
    landscape_arrives(page)
    grip(page, "Point 1 of Y").tap() if touch else grip(page, "Point 1 of Y").click()
    relay.delay = 1
    release = drag(page, "Point 3 of Y", 1, 0, touch=touch)
    expect(score(page)).to_have_text(
        expected := plain_cka(X, [[-0.5, 0], [-0.5, 1], [2, -1]]), timeout=900
    )
    expect(page.locator(".panel canvas:visible")).to_have_count(1)
    assert link_values(page) == {"noise": "0.5"}
    relay.delay = 0
    release()
    expect(page.locator(".steps")).to_contain_text(expected)
    assert link_values(page) == {"representation": "Free", "y": "-0.5 0; -0.5 1; 2 -1"}


@pytest.mark.parametrize("touch", [False, True])
def test_dragging_an_arrow_changes_the_matrix_and_moves_the_mark_on_the_disc(visit, touch):
    page = visit("/?representation=Matrix", charts=not touch, **(TOUCH if touch else {}))
    release = drag(page, "Tip of arrow 2", 1, 0, touch=touch)
    expect(score(page)).to_have_text("0.70000000")
    if not touch:
        page.wait_for_function(
            "document.querySelector('.part-sweep .chart').data?.at(-1).x[0] === -0.333"
        )
    release()
    expect(page.get_by_role("textbox", name="Matrix A")).to_have_value("1 1; 0 1")
    if not touch:
        settle(page)
        charts_drawn(page)
        expect(page.locator(".part-sweep .heatmaplayer image")).to_be_visible()


def test_the_fourth_challenge_is_solved_by_doing_what_its_hint_says(visit):
    page = visit("/")
    go_to(page, "Find a matrix that undoes the noise.")
    task = page.locator(".part-task")
    expect(task).to_contain_text("Drag the tips of the two arrows")
    settle(page)
    expect(task).to_be_in_viewport()
    place = page.locator(".part-picture").bounding_box()
    for name, value in ("Tip of arrow 2", "1 1; 0 1"), ("Tip of arrow 1", "2 1; 0 1"):
        drag(page, name, 1, 0)()
        expect(page.get_by_role("textbox", name="Matrix A")).to_have_value(value)
        settle(page)
    expect(task).to_contain_text("Solved")
    assert page.locator(".part-picture").bounding_box() == place


def test_drags_and_keys_in_quick_succession_all_count(visit, relay):
    page = visit("/", on=relay)
    relay.delay = 0.2
    drag(page, "Point 1 of Y", 1, 1)()
    drag(page, "Point 3 of Y", -1, 1.75)()
    expect(page).to_have_url(re.compile(r"y=0\+1%3B\+0\+1%3B\+0\+0.75$"))
    settle(page)
    for key in ("ArrowLeft", "ArrowUp", "ArrowRight"):
        grip(page, "Point 3 of Y").press(key)
    expect(page).to_have_url(re.compile(r"y=0\+1%3B\+0\+1%3B\+0\+1$"))
    expect(score(page)).to_have_text("undefined")
    settle(page)
    grip(page, "Point 3 of Y").press("Delete")
    expect(page.get_by_role("textbox", name="Points of X")).to_have_value("-1 0; 0 1")
    expect(grip(page, "Point 2 of Y")).to_be_focused()


def test_iris_scores_as_the_plain_formula_does_and_its_heatmaps_light_samples(visit):
    x = iris()[["petal_length", "sepal_width"]].to_numpy()
    page = visit("/?data=Iris&representation=Stretch&factor=0.25&translation=-3", has_touch=True)
    expect(score(page)).to_have_text(plain_cka(x, x * [0.25, 1] - 3))
    reading = page.locator(".part-reading .reading")
    page.mouse.move(*np.add(centre_of(page.locator(".part-gram_x canvas")), (30, -30)))
    expect(page.locator(".sample.lit")).to_have_count(4)
    expect(page.locator(".gram-cursor:visible")).to_have_count(2)
    before = reading.inner_text()
    page.touchscreen.tap(*np.add(centre_of(page.locator(".part-gram_y canvas")), (-50, 40)))
    expect(reading).not_to_have_text(before)
    said = reading.inner_text().replace("−", "-")
    i, j, k = re.search(r"Points (\d+) and (\d+): K\s≈\s(\S+),", said).groups()
    centred = x - x.mean(axis=0)
    assert float(k) == pytest.approx(centred[int(i) - 1] @ centred[int(j) - 1], abs=0.011)
    expect(page.locator(".sample.lit")).to_have_count(4)


def test_the_digits_are_offered_at_the_points_and_pointing_at_one_enlarges_it(visit):
    page = visit("/")
    press(page, "Try handwritten digits")
    expect(page.locator(".sample")).to_have_count(120)
    expect(page.locator(".digit-label")).to_have_count(6)
    settle(page)
    page.wait_for_function("document.getAnimations().length === 0")
    page.mouse.move(*centre_of(page.locator(".sample").first))
    expect(page.get_by_role("img", name="The image of sample 1", exact=True)).to_have_count(2)
    expect(page.locator(".sample.lit .digit")).to_have_count(2)
    press(page, "Back to a few points")
    expect(page).to_have_url(re.compile("/$"))


def test_pointing_at_a_cell_spells_it_out_and_lights_its_twin_and_its_samples(visit):
    page = visit("/?noise=0.5")
    page.locator(".part-gram_y [data-cell]").nth(5).hover()
    expect(page.locator(".part-reading")).to_contain_text("= (−0.5)(1) + (1)(−1) = −1.5")
    expect(page.locator(".cells td.lit")).to_have_text(["−1", "−1.5"])
    expect(page.locator(".sample.y.lit")).to_have_text(["2", "3"])
    assert page.locator(".vector").first.get_attribute("d").count("M") == 2
    page.locator(".cells").first.press("ArrowRight")
    expect(page.locator(".sample.x.lit")).to_have_text(["1", "2"])


def test_a_term_lights_its_table_and_a_word_gives_its_meaning_once(visit):
    page = visit("/?noise=0.5")
    page.locator("[data-lights=size-y][tabindex]").focus()
    expect(page.locator(".part-reading")).to_contain_text("the length of L’s list")
    expect(page.locator(".cells.y")).to_have_css("outline-style", "solid")
    expect(page.locator(".cells.x")).to_have_css("outline-style", "none")
    term = page.locator("dfn", has_text="Gram matri")
    for reach in (term.hover, term.focus):
        reach()
        expect(page.get_by_role("tooltip")).to_contain_text("a cell for each pair of points")
        page.keyboard.press("Escape")
        expect(page.get_by_role("tooltip")).to_be_hidden()
    nudge(page, "noise", 2)
    settle(page)
    meanings = page.locator("dfn").evaluate_all("all => all.map((dfn) => dfn.dataset.meaning)")
    assert len(meanings) == len(set(meanings)) > 6
    expect(page.locator(".part-title dfn")).to_have_text("CKA")


# Whatever can be pressed, chosen, slid or typed in. Each option of a choice counts as one.
CONTROLS_IN_SIGHT = """() => [...document.querySelectorAll(
  ".st-key-view :is(button, a, input, select, textarea, summary):not(.grip)"
)].filter((control) => {
  const { top, width } = (control.closest("label") ?? control).getBoundingClientRect();
  return width > 0 && top < innerHeight;
}).map((control) => control.closest("label")?.innerText || control.ariaLabel || control.innerText)
"""
# Whether it is on the screen, and nothing that stays in place has covered its top or its bottom.
IS_IN_SIGHT = """(element) => {
  const { x, top, bottom, width } = element.getBoundingClientRect();
  const at = (y) => document.elementFromPoint(x + width / 2, y);
  return [top + 3, bottom - 3].every((y) => element.contains(at(y)));
}"""
# The size in pixels, on the screen, of the smallest digit that is drawn at all.
SMALLEST_DIGIT = """(elements) => Math.min(...elements
  .filter((element) => /\\d/.test(element.textContent) && element.getBoundingClientRect().width)
  .map((element) => parseFloat(getComputedStyle(element).fontSize) *
    (element.getScreenCTM?.().a ?? 1))
  .filter(Boolean))"""
EIGHT_POINTS = "x=" + ";".join(f"{k}/3+{k * k % 5}" for k in range(8))


@pytest.mark.parametrize("link", ["/", "/?representation=Rotate", "/?projector=true"])
def test_the_first_screen_has_at_most_fourteen_controls_and_the_main_ones_lead(visit, link):
    page = visit(link)
    names = [name.strip() for name in page.evaluate(CONTROLS_IN_SIGHT)]
    assert len(names) <= 14, names
    start = names.index("Identity")
    assert names[start : start + 5] == ["Identity", "Rotate", "Scale", "Stretch", "Constant"]
    tray = page.locator(".st-key-controls")
    for name in ("Translation", "Noise"):
        expect(tray.get_by_role("slider", name=name)).to_be_visible()
    assert tray.bounding_box()["y"] < page.locator(".part-on_points").bounding_box()["y"]


def test_the_story_is_visible_in_order_without_scrolling(visit):
    story = (".part-picture", ".part-gram_y", ".part-formula")
    for link, viewports in [
        ("/?representation=Rotate&noise=0.5", [LAPTOP, WIDE_PROJECTOR]),
        ("/?data=Handwriting&representation=Retrain", [LAPTOP]),
        ("/?representation=Rotate&noise=0.5&projector=true", [WIDE_PROJECTOR, SQUARE_PROJECTOR]),
    ]:
        page = visit(link)
        for viewport in viewports:
            page.set_viewport_size(viewport)
            for part in (*story, ".st-key-explore-noise", ".arrows", ".part-explanation"):
                expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
            lefts = [page.locator(part).bounding_box()["x"] for part in story]
            assert lefts == sorted(set(lefts))


def test_the_invited_drag_lowers_the_score_and_moves_nothing_else(visit):
    page = visit("/")
    invited = page.locator(".grip[data-invitation='Drag me']")
    expect(invited).to_have_accessible_name("Point 2 of Y, at 0, 1")
    places = [page.locator(part).bounding_box() for part in (".part-picture", ".part-gram_y")]
    drag(page, "Point 2 of Y", 1, 0.5)()
    expect(score(page)).to_have_text(plain_cka(X, [[-1, 0], [1, 1.5], [1, -1]]))
    expect(page.get_by_role("textbox", name="Points of Y")).to_be_visible()
    expect(invited).to_have_count(0)
    assert [
        page.locator(part).bounding_box() for part in (".part-picture", ".part-gram_y")
    ] == places


def test_on_a_phone_the_points_and_the_score_stay_in_sight_of_what_moves_them(visit):
    page = visit("/?representation=Rotate&noise=0.5", **TOUCH)
    numbers = page.locator("[class^=part-on_] h2 > span:visible")
    expect(numbers).to_have_text(["1", "2", "3"])

    def expect_in_sight(*parts):
        for part in (".part-picture", ".part-score", *parts):
            assert page.locator(part).first.evaluate(IS_IN_SIGHT), part

    expect_in_sight(".st-key-controls")
    cell = ".part-gram_y tr:last-child [data-cell]"
    for part in (cell, ".part-tools button", ".st-key-explore-x", ".st-key-explore-kernel"):
        page.locator(part).first.evaluate("it => it.scrollIntoView({ block: 'center' })")
        expect_in_sight(part)
        if part == cell:
            page.locator(cell).first.tap()
            expect(page.locator(".sample.y.lit")).to_have_text(["1", "3"])
            expect_in_sight(".part-reading")
            tops = [number.bounding_box()["y"] for number in numbers.all()]
            assert tops == sorted(tops)


@pytest.mark.parametrize("query", ["noise=0.5", f"noise=0.3&{EIGHT_POINTS}", "data=Handwriting"])
def test_no_digit_on_a_phone_is_too_small_to_read_or_too_wide_for_its_cell(visit, query):
    page = visit(f"/?{query}", **TOUCH)
    cells = page.locator(".cells td, .list td, .part-inputs li > span")
    assert cells.evaluate_all("all => all.every((it) => it.scrollWidth <= it.clientWidth + 1)")
    for digits in (cells, page.locator(".panel text")):
        assert digits.evaluate_all(SMALLEST_DIGIT) >= 12.5


def test_a_browser_downloads_plotly_once(visit, server):
    page = visit("/?chart=Curve", charts=True, fresh=True)
    downloaded = """performance.getEntriesByType("resource")
      .filter(({name}) => name.endsWith("plotly.min.js")).map((entry) => entry.transferSize > 0)"""
    expect(page.locator(".main-svg").first).to_be_visible()
    assert page.evaluate(downloaded) == [True]
    page.goto(f"{server.url}/kernels")
    expect(page.locator(".main-svg").first).to_be_visible()
    assert set(page.evaluate(downloaded)) == {False}


def test_a_replica_that_cannot_serve_plotly_yet_leaves_no_chart_blank(visit):
    page = visit(charts=True, fresh=True)
    page.route("**/plotly.min.js", lambda route: route.fulfill(status=404))
    press(page, "Curve")
    expect(page.locator(".scatterlayer .point")).to_be_visible()


def test_a_phone_shows_the_whole_legend_above_level_panels(visit):
    page = visit("/?data=Iris&centred=true", viewport=PHONE)
    legend = page.locator(".part-inputs")
    expect(legend).to_contain_text("virginica")
    assert legend.evaluate("it => it.scrollWidth <= it.clientWidth")
    assert len({panel.bounding_box()["y"] for panel in page.locator(".panel").all()}) == 1
