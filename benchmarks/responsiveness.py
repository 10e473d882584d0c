"""How quickly the pages follow the hand, in Chromium: `python -m benchmarks.responsiveness`."""

import argparse
import itertools
import statistics
import time
from functools import partial
from pathlib import Path

import numpy as np

from tests.browser.driving import LAPTOP, centre_of
from tests.relay import relay_to
from tests.serving import ROOT, chromium, serve

# It is served from the repository, so it runs with the same config.toml.
YARDSTICK = Path(__file__).with_name("one_slider.py")
# Link, and the label of the slider to move there.
PAGES = [
    ("/", "Noise"),
    ("/?data=Iris", "Noise"),
    ("/kernels?part=Kernel+trick", "Bandwidth"),
    ("/kernels?part=Distributions", "Correlation"),
    ("/pitfalls?guess=skip", "Features"),
    ("/pitfalls?part=Moved+subset&guess=skip", "Shift"),
    ("/invariances", "Samples"),
]
# Link, and the point to drag there, or none to hold the Noise slider.
HELD = [
    ("/?noise=1", ""),
    ("/?data=Iris&noise=1", ""),
    ("/kernels?part=Kernel+trick&noise=0.5", ""),
    ("/", "Point 2 of Y"),
]
HOLD_SECONDS, DELAY_SECONDS = 5, 0.15

# Each clock stops after the frame that follows a change: a timer set in an animation frame fires
# once that frame is painted. `score` is the score's first change, and `end` the page's last.
WATCH = """() => {
  const watch = (window.watch = {scores: 0});
  const text = () => document.querySelector(".st-key-cka-score").textContent;
  const painted = (then) => requestAnimationFrame(() => setTimeout(then));
  let shown = text(), counted = shown;
  for (const type of ["keydown", "pointerup"]) {
    addEventListener(type, ({timeStamp}) => {
      Object.assign(watch, {start: timeStamp, score: 0, end: 0});
      // Where the frame was the whole scene, nothing changes on release.
      painted(() => (watch.end = performance.now()));
    }, true);
  }
  new MutationObserver(() => {
    if (text() !== shown) painted(() => (watch.score ||= performance.now()));
    shown = text();
    requestAnimationFrame(() => ((watch.scores += text() !== counted), (counted = text())));
    painted(() => (watch.end = performance.now()));
  }).observe(document.querySelector(".stMain"), {
    subtree: true, childList: true, characterData: true, attributeFilter: ["aria-busy"],
  });
}"""
QUIET = """() => watch.end && performance.now() - watch.end > 400
  && document.querySelector('[data-test-script-state="notRunning"]')"""


def open_page(browser, url, label):
    page = browser.new_context(viewport=LAPTOP).new_page()
    page.goto(url)
    page.locator(".st-key-cka-score").wait_for(timeout=120_000)
    page.wait_for_timeout(4000)
    page.evaluate(WATCH)
    return page, page.locator(".stSlider", has_text=label)


def elapsed(page, clock):
    # Ask the page nothing while it is being timed.
    time.sleep(0.5)
    page.wait_for_function(QUIET, polling=100)
    return page.evaluate(f"watch.{clock} - watch.start")


def key_ms(page, slider, turn):
    """From an arrow key to the new score."""
    page.bring_to_front()
    thumb = slider.get_by_role("slider")
    thumb.focus()
    at_end = thumb.evaluate("(input) => [input.min, input.max].indexOf(input.value)")
    time.sleep(0.2)
    page.keyboard.press(("ArrowRight", "ArrowLeft")[turn % 2 if at_end < 0 else at_end])
    return elapsed(page, "score")


def release_ms(page, slider, turn, *, seconds, is_drag):
    """From letting go of the slider, `seconds` after it came to a new place, to all painted."""
    page.bring_to_front()
    box, (x, y) = slider.bounding_box(), centre_of(slider.get_by_role("slider").locator("../.."))
    # Steps of 0.37 of the track keep landing on new values, far from the last one.
    target = box["x"] + box["width"] * (0.05 + 0.9 * ((0.4 + turn * 0.37) % 1))
    page.mouse.move(x if is_drag else target, y)
    page.mouse.down()
    if is_drag:
        page.mouse.move(target, y, steps=8)
    time.sleep(seconds)
    page.mouse.up()
    return elapsed(page, "end")


MEASURES = {
    "Key to score": key_ms,
    "Press": partial(release_ms, seconds=0.4, is_drag=False),
    "Click": partial(release_ms, seconds=0.08, is_drag=False),
    "Drag and pause": partial(release_ms, seconds=0.25, is_drag=True),
    "Flick": partial(release_ms, seconds=0, is_drag=True),
}


def compare(browser, yardstick_url, url, label, changes):
    pages = [open_page(browser, yardstick_url, "Noise"), open_page(browser, url, label)]
    cells, numbers = [], itertools.count()
    for measure in MEASURES.values():
        numbered = itertools.islice(numbers, changes + 2)
        turns = [[measure(*page, turn) for page in pages] for turn in numbered]
        floor, ours = (statistics.median(times) for times in zip(*turns[2:], strict=True))
        cells.append(f"{ours:.0f} ms against {floor:.0f}: {ours / floor:.1f}×")
    for page, _ in pages:
        assert page.get_by_test_id("stException").count() == 0
        page.context.close()
    return cells


def held_rate(browser, relay, link, grip):
    """Different scores painted a second, while the slider or a point is kept moving."""
    relay.delay = 0
    page, slider = open_page(browser, relay.url + link, "Noise")
    relay.delay = DELAY_SECONDS
    x, y = centre_of(
        page.get_by_role("button", name=grip) if grip else slider.get_by_role("slider")
    )
    page.mouse.move(x, y)
    page.mouse.down()
    start = time.monotonic()
    while (seconds := time.monotonic() - start) < HOLD_SECONDS:
        page.mouse.move(
            x + 70 * np.sin(9 * seconds), y + 35 * (1 - np.cos(9 * seconds)) * bool(grip)
        )
    painted = page.evaluate("watch.scores")
    page.context.close()
    return painted / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--changes", type=int, default=12, help="timed changes for each figure")
    parser.add_argument("--pages", type=int, default=len(PAGES), help="only the first so many")
    options = parser.parse_args()
    with serve(YARDSTICK) as base, serve(ROOT / "app.py") as app, chromium() as browser:
        print(f"| Link | {' | '.join(MEASURES)} |\n|---{'|---' * len(MEASURES)}|")
        for link, label in PAGES[: options.pages]:
            cells = compare(browser, base.url, app.url + link, label, options.changes)
            print(f"| `{link}` | {' | '.join(cells)} |", flush=True)
        print(f"\nScores a second, with {1000 * DELAY_SECONDS:.0f} ms of delay each way:")
        with relay_to(app) as relay:
            for link, grip in HELD:
                print(f"`{link}`, {grip or 'Noise'}: {held_rate(browser, relay, link, grip):.0f}")


if __name__ == "__main__":
    main()
