"""The full export on a host, where Python runs in the browser."""

import json
import random
import re
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from cka_explorer.scenes.parameters import Range, Text
from cka_explorer.scenes.sitemap import PAGES
from cka_explorer.scenes.views import contents
from cka_explorer.static import pages
from cka_explorer.static.words import WORDS
from cka_explorer.views.catalogue import VIEWS
from tests.app.opening import score_of, visit_at
from tests.browser.driving import (
    centre_of,
    choose,
    control,
    frames_arrive,
    link_values,
    nudge,
    press,
    python_takes_over,
    score,
)
from tests.browser.exports import follow, on_a_host
from tests.core import plain
from tests.core.routes import agrees
from tests.serving import ROOT

WORKED, WITHOUT_NOISE = "0.91626136", "1.00000000"
BEYOND = "representation=Scale&noise=0.33"
X = np.array([[-1, 0], [0, 1], [1, -1]])
TEXTS = {
    "x": ["1 2; 3 5; 0 1", "1/3 0; 0 2; -1 1; 4 4; 2 -3", "1 2; oops", "<b>" + "1 2;" * 500],
    "y": ["1 0; 0 2; 3 3", "1 1; 1 1; 1 1"],
    "matrix": ["2 1; 0 1", "1 2; 2 4", "1"],
    "answer": ["0.2973", "sqrt(2)/2", "9**9**9"],
}


def plain_cka(x, y):
    return f"{plain.linear_cka(np.array(x), np.array(y)):.8f}"


@pytest.fixture
def hosted(browser, full_export):
    with on_a_host(browser, full_export) as found:
        yield found


def open_in_python(page, name, query):
    follow(page, f"{pages.file_name(name)}?{query}")
    python_takes_over(page)


def random_query(view, rng):
    chosen = {}
    for row in view.parameters:
        if isinstance(row, Text):
            chosen[row.key] = rng.choice(TEXTS.get(row.key, [""]))
        elif isinstance(row, Range) and isinstance(row.step, float):
            chosen[row.key] = row.write(round(rng.uniform(row.low, row.high), 3))
        elif isinstance(row, Range):
            chosen[row.key] = row.write(rng.randint(row.low, row.high))
        else:
            chosen[row.key] = row.write(rng.choice(row.values()))
    return urlencode({k: text for k, text in chosen.items() if k == "part" or rng.random() < 0.6})


def compare_with_native_python(page, name, count=12):
    """The score, every sentence, the notices, the controls and the address."""
    rng, scores = random.Random(name), set()
    for query in (random_query(VIEWS[name], rng) for _ in range(count)):
        live = visit_at(f"/{name}?{query}")
        parts, said = contents(live.view.scene(live.scene_settings), live.hidden), live.message()
        open_in_python(page, name, query)
        pairs = page.evaluate(
            """(parts) => Object.entries(parts).map(([name, innerHTML]) => [
              document.querySelector(`.part-${name}`),
              Object.assign(document.createElement("div"), { innerHTML }),
            ].map((element) => element.textContent))""",
            {n: part for n, part in parts.items() if isinstance(part, str)},
        )
        for shown, native in pairs:
            assert shown == native, query
        scores.update(score(page).all_inner_texts())
        notices = page.locator(".part-notices p").all_text_contents()
        if live.view.needs_server and live.view.needs_server.items() <= said["settings"].items():
            assert notices.pop().startswith(WORDS["needsServer"])
        assert notices == said["notices"], query
        controls = page.locator(".control:not([hidden])").evaluate_all(
            "controls => controls.map((control) => control.dataset.key)"
        )
        assert sorted(controls) == sorted(said["controls"]), query
        page.wait_for_url(lambda url, said=said: urlsplit(url).query == said["query"])
    assert len(scores) > 1


@pytest.fixture(scope="module")
def started(browser, full_export):
    """One tab for several tests, because Python takes seconds to start."""
    with on_a_host(browser, full_export) as (host, page):
        host.script_type = "text/plain"  # as Python's own server may say on Windows
        host.flowing.clear()
        page.goto(f"{host.url}/cka/explore?noise=0.5")
        expect(score(page)).to_have_text(WORKED)
        expect(page.locator("#loading progress")).to_be_visible()
        page.get_by_role("radio", name="Constant").click()
        expect(score(page)).to_have_text("undefined")
        page.get_by_role("radio", name="Identity").click()
        expect(score(page)).to_have_text(WORKED)
        nudge(page, "noise", 1)
        expect(score(page)).to_be_hidden()
        host.flowing.set()
        python_takes_over(page)
        yield host, page, score(page).inner_text()


@pytest.fixture
def page(started):
    open_in_python(started[1], "explore", "noise=0.5")
    return started[1]


def test_it_paints_before_python_and_keeps_what_was_done_meanwhile(started):
    assert started[2] == plain_cka(X, [[-0.45, 0], [-0.55, 1], [1, -1]])


@pytest.mark.parametrize("name", [entry.name for entry in PAGES])
def test_random_states_read_as_in_native_python(page, name):
    compare_with_native_python(page, name, 25 if name == "explore" else 12)


def test_one_python_serves_every_page_and_the_way_back(page):
    (worker,) = page.workers
    open_in_python(page, "by_hand", "")
    control(page, "x").locator("textarea").fill("1 2\n3 5\n0 1")
    control(page, "y").locator("textarea").fill("1\n2\n5")
    control(page, "y").locator("textarea").blur()
    typed = plain_cka([[1, 2], [3, 5], [0, 1]], [[1], [2], [5]])
    expect(score(page)).to_have_text(typed)
    follow(page, "tours.html")
    page.get_by_role("link", name="See it whole").first.wait_for()
    page.go_back()
    expect(score(page)).to_have_text(typed)
    page.go_back()
    expect(score(page)).to_have_text(WORKED)
    expect(page.locator(".grip").first).to_be_visible()
    assert page.workers == [worker]


def test_the_hard_numbers_hold_in_its_numpy(page):
    cases = json.loads((ROOT / "tests/cases/hard_numbers.json").read_text())
    cases = [case for case in cases if case["expected"] != "input_error"]
    code = f"""
import json, numpy as np
from cka_core import cka
from cka_core.outcome import attempt
def score(case):
    x, y = (np.array(s["data"], s["dtype"]).reshape(s["shape"]) for s in (case["x"], case["y"]))
    found = attempt(cka, x, y, **case["options"])
    return found.undefined.reason.value if found.undefined else found.value
json.dumps([score(case) for case in json.loads({json.dumps(cases)!r})])"""
    found = json.loads(page.workers[-1].evaluate("code => python.runPython(code)", code))
    for case, value in zip(cases, found, strict=True):
        assert agrees(value, case["expected"]), case["name"]


def test_a_value_between_steps_a_held_slider_and_undo(page):
    open_in_python(page, "explore", "noise=0.33")
    slider = page.get_by_role("slider", name="Noise")
    expect(slider).to_have_attribute("aria-valuetext", "0.33")
    frames_arrive(page, "noise")
    x, y = centre_of(slider)
    page.mouse.move(x - 30, y)
    page.mouse.down()
    page.mouse.move(x + slider.bounding_box()["width"], y, steps=5)
    expect(score(page)).to_have_text(score_of("/?noise=2"))
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"noise=2$"))
    press(page, "Undo")
    expect(score(page)).to_have_text(plain_cka(X, [[-0.67, 0], [-0.33, 1], [1, -1]]))


def test_typing_dragging_and_sharing(page):
    box = control(page, "x").locator("input")
    if not box.is_visible():
        page.locator("details", has=box).locator("summary").click()
    box.fill("1 2; oops")
    box.press("Enter")
    expect(control(page, "x").locator(".problem")).to_contain_text("oops")
    expect(box).to_have_value("1 2; oops")
    open_in_python(page, "explore", "representation=Free")
    grips = [page.get_by_role("button", name=f"Point {k} of Y") for k in (1, 2)]
    grips[0].scroll_into_view_if_needed()
    page.mouse.move(*centre_of(grips[0]))
    page.mouse.down()
    page.mouse.move(*centre_of(grips[1]), steps=4)
    page.mouse.up()
    expect(page).to_have_url(re.compile("y=0"))
    expect(score(page)).to_have_text(plain_cka(X, [[0, 1], [0, 1], [1, -1]]))
    press(page, "Share")
    expect(page.get_by_alt_text("QR code")).to_be_visible()
    expect(page.locator(".st-key-share-link pre")).to_have_text(page.url)
    press(page, "Close")


def test_a_lecturers_tour_and_axe(page):
    open_in_python(page, "explore", "tour=mine&reveal=true")
    expect(page.locator(".answer")).to_contain_text(score_of("/?noise=0.35"))
    open_in_python(page, "explore", "representation=Matrix")
    assert Axe().run(page).response["violations"] == []


def test_by_hand_checks_an_answer_and_saves_files(page):
    open_in_python(page, "by_hand", "y=1;2;5")
    control(page, "x").locator("textarea").fill("1 2\n3 5\n0 1")
    expected = plain_cka([[1, 2], [3, 5], [0, 1]], [[1], [2], [5]])
    with page.expect_download() as download:
        press(page, "LaTeX")
    assert expected in Path(download.value.path()).read_text()
    page.get_by_label("Your answer").fill(expected)
    press(page, "Check")
    expect(page.locator(".feedback")).to_contain_text("Right")
    choose(page, "mode", "Practice")
    problem = page.get_by_role("spinbutton", name="Problem", exact=True)
    problem.fill("17")
    press(page, "Next problem")
    expect(problem).to_have_value("18")


def goes_on_as_the_lookup(page, why):
    expect(page.locator("#no-python")).to_contain_text(why)
    expect(page.get_by_role("alert")).to_contain_text("Python, which is not running here")
    expect(score(page)).to_have_text(WITHOUT_NOISE)
    assert link_values(page)["noise"] == "0.33", "so that a second try can show it"


def test_without_webassembly_it_goes_on_as_the_lookup_and_says_why(hosted):
    host, page = hosted
    page.add_init_script("delete window.WebAssembly")
    page.goto(f"{host.url}/cka/?{BEYOND}")
    goes_on_as_the_lookup(page, "needs WebAssembly")
    nudge(page, "noise", 2)
    expect(score(page)).to_have_text(score_of("/?representation=Scale&noise=0.5"))


def test_a_worker_that_hangs_is_restarted_from_the_cache(hosted):
    host, page = hosted
    page.clock.install()
    page.goto(f"{host.url}/cka/?noise=0.5")
    python_takes_over(page)
    nudge(page, "noise", 5)
    python_takes_over(page)
    page.workers[-1].evaluate("onmessage = () => {}")
    nudge(page, "noise", 5)
    with page.expect_worker():
        page.clock.fast_forward(16_000)
    python_takes_over(page)
    expect(score(page)).to_have_text("0.79056942")
    assert host.count(".wasm") == 1


def test_by_hands_checker_keeps_its_place_while_python_loads(hosted):
    host, page = hosted
    host.flowing.clear()
    page.goto(f"{host.url}/cka/by_hand.html")
    answer = page.get_by_label("Your answer")
    expect(page.locator("#loading")).to_be_visible()
    expect(answer).to_be_in_viewport(ratio=1)
    waiting = answer.bounding_box()
    host.flowing.set()
    python_takes_over(page)
    assert [answer.bounding_box()[key] for key in ("x", "width")] == [
        waiting["x"],
        waiting["width"],
    ]


def test_a_slow_start_is_waited_for_and_a_failed_one_can_be_tried_again(hosted):
    host, page = hosted
    host.flowing.clear()
    page.clock.install()
    page.goto(f"{host.url}/cka/?{BEYOND}")
    expect(page.locator("#loading")).to_be_visible()
    page.clock.fast_forward(600_000)
    expect(page.locator("#slow")).to_contain_text("taking a while")
    expect(page.locator("#no-python")).to_be_hidden()
    press(page, "Go on without Python")
    goes_on_as_the_lookup(page, "Python is not running")

    host.cut = ".wasm"
    host.flowing.set()
    press(page, "Try again")
    goes_on_as_the_lookup(page, "could not be downloaded")

    host.cut = ""
    press(page, "Try again")
    python_takes_over(page)
    expect(score(page)).to_have_text(score_of(f"/?{BEYOND}"))
    expect(page.locator("#no-python")).to_be_hidden()


def test_python_waits_for_a_lessons_charts_and_fetches_only_the_data_in_use(hosted):
    host, page = hosted
    host.held = "plotly"
    host.flowing.clear()
    with page.expect_request("**/plotly.js"):
        page.goto(f"{host.url}/cka/pitfalls.html?hide=predict", wait_until="commit")
    expect(score(page)).to_be_visible()
    nudge(page, "features", -1)
    expect(page).to_have_url(re.compile("features="))
    assert page.workers == []
    host.flowing.set()
    python_takes_over(page)
    assert host.count(".npz") == 0

    host.cut = "dinov2_untrained"
    follow(page, "pitfalls.html?part=Wrong+baseline&hide=predict")
    expect(page.locator("#no-python")).to_contain_text("could not be downloaded")
    host.cut = ""
    press(page, "Try again")
    python_takes_over(page)
    expect(score(page)).to_have_text(score_of("/pitfalls?part=Wrong+baseline&hide=predict"))
    fetched = {name for path in host.asked for name in re.findall(r"(\w+)\.(?:npz|webp)", path)}
    assert fetched == {"dinov2", "dinov2_untrained"}


def test_the_runtime_is_small_and_has_its_licences(full_export):
    folder = full_export / "cka-assets" / "python"
    at_start = json.loads((folder / "files.json").read_text())["start"]
    assert sum(file["size"] for file in at_start) < 12e6
    licences = (folder / "LICENSES.txt").read_text()
    for owner in "Mozilla Public", "PYTHON SOFTWARE", "NumPy Developers", "segno-", "mdurl-":
        assert owner in licences
    assert (ROOT / "LICENSE").read_text() in licences
