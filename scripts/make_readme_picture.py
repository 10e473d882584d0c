"""Make the README's looping picture: python -m scripts.make_readme_picture

It serves the app, and films a pointer that turns Y and then drags one of its points. It needs the
test dependencies and Chromium.
"""

import io
import math

from PIL import Image
from playwright.sync_api import Page

from tests.browser.driving import LAPTOP, centre_of, control, frames_arrive, settle
from tests.serving import ROOT, chromium, serve

PICTURE = ROOT / "docs" / "explore.gif"
START = "/?representation=Rotate&angle=0&hide=title,presets,digits"
FILMED = ".st-key-controls, .part-picture, .part-gram_y, .part-sweep, .part-explanation"
MARGIN = 16
SHOT_MS = 70
COLOURS = 255
# A screenshot leaves the pointer out, so the page draws one.
POINTER = """() => {
  const pointer = document.body.appendChild(document.createElement("div"));
  pointer.style.cssText = "position: fixed; z-index: 9999999; pointer-events: none";
  pointer.innerHTML = `<svg width="22" height="26" style="display: block">
    <path d="M1 1v20l5-5 4 9 3-1-4-9h7z" fill="#222" stroke="white" stroke-width="1.5"/></svg>`;
  addEventListener("pointermove", ({ x, y }) => {
    Object.assign(pointer.style, { left: `${x}px`, top: `${y}px` });
  }, true);
}"""
PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"

Place = tuple[float, float]


class Film:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.shots: list[Image.Image] = []
        self.durations: list[int] = []
        self.pointer: Place = (0, 0)
        boxes = [box for each in page.locator(FILMED).all() if (box := each.bounding_box())]
        self.crop = (
            round(min(box["x"] for box in boxes)) - MARGIN,
            round(min(box["y"] for box in boxes)) - MARGIN // 2,
            round(max(box["x"] + box["width"] for box in boxes)) + MARGIN,
            round(max(box["y"] + box["height"] for box in boxes)) + 2 * MARGIN,
        )

    def shoot(self, duration: int = SHOT_MS) -> None:
        self.page.evaluate(PAINTED)
        shot = Image.open(io.BytesIO(self.page.screenshot()))
        self.shots.append(shot.convert("RGB").crop(self.crop))
        self.durations.append(duration)

    def jump(self, to: Place) -> None:
        self.page.mouse.move(*to)
        self.pointer = to

    def glide(self, to: Place, *, shots: int) -> None:
        (x, y), (to_x, to_y) = self.pointer, to
        for shot in range(1, shots + 1):
            eased = (1 - math.cos(math.pi * shot / shots)) / 2
            self.jump((x + eased * (to_x - x), y + eased * (to_y - y)))
            self.shoot()

    def let_go(self, *, pause: int) -> None:
        self.page.mouse.up()
        self.page.wait_for_timeout(1000)
        settle(self.page)
        self.shoot(pause)

    def save(self) -> None:
        # One palette for all, so that a shot holds only what differs from the one before it.
        width, height = self.shots[0].size
        some = self.shots[::-4]
        strip = Image.new("RGB", (width, height * len(some)))
        for index, shot in enumerate(some):
            strip.paste(shot, (0, index * height))
        palette = strip.quantize(COLOURS, Image.Quantize.MEDIANCUT)
        first, *rest = (
            shot.quantize(palette=palette, dither=Image.Dither.NONE) for shot in self.shots
        )
        first.save(PICTURE, save_all=True, append_images=rest, duration=self.durations, loop=0)


def turn_y(film: Film) -> None:
    frames_arrive(film.page, "angle")
    slider = control(film.page, "angle")
    box = slider.bounding_box()
    assert box
    x, y = centre_of(slider.get_by_role("slider").locator("xpath=../.."))
    film.jump((x, y))
    film.shoot(900)
    film.page.mouse.down()
    film.glide((x + box["width"] * 0.23, y), shots=30)
    film.let_go(pause=1500)


def drag_a_point(film: Film) -> None:
    grip = film.page.get_by_role("button", name="Point 2 of Y")
    x, y = centre_of(grip)
    film.glide((x, y), shots=8)
    film.page.locator("html[data-ahead~=landscape]").wait_for(state="attached")
    film.page.mouse.down()
    film.shoot(400)
    film.glide((x - 92, y - 62), shots=20)
    film.let_go(pause=2600)


def main() -> None:
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport=LAPTOP, color_scheme="light")
        page.goto(server.url + START)
        settle(page)
        page.evaluate(POINTER)
        film = Film(page)
        turn_y(film)
        drag_a_point(film)
    film.save()
    print(f"{PICTURE}: {len(film.shots)} shots, {PICTURE.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
