"""Tours in the page: finding a stop, checking it against its view, and the bar that asks it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any

from cka_core.errors import InputError
from cka_explorer.data.tours import SHIPPED, TOURS_SETTING, Onward, Query, Stop, Tour, read_tour
from cka_explorer.formatting import score_text
from cka_explorer.scenes.parameters import Notice, Settings, ignored
from cka_explorer.scenes.sitemap import PAGES, link_to
from cka_explorer.scenes.views import View, button, button_row

# That a projected stop can show in large type, and still leave its figure the room it needs.
_MOST_LETTERS = 400


@dataclass(frozen=True)
class Place:
    name: str
    tour: Tour
    number: int  # counted from 1

    @property
    def stop(self) -> Stop:
        return self.tour.stops[self.number - 1]

    @property
    def links(self) -> list[str]:
        """To each stop of the tour."""
        stops = enumerate(self.tour.stops, start=1)
        return [link_to(stop.page, tour=self.name, stop=number) for number, stop in stops]

    def modes(self, *, revealed: bool) -> list[str]:
        """For `View.hidden`."""
        return ["touring", "predicting"] if self.stop.predict and not revealed else ["touring"]


class Tours:
    """The shipped tours, and a lecturer's own, which may replace them. Each is read when asked."""

    def __init__(self, views: tuple[View, ...], folder: Path | None) -> None:
        self._views, self._folder = views, folder

    def paths(self) -> dict[str, Path]:
        own = sorted(self._folder.glob("*.[tT][oO][mM][lL]")) if self._folder else []
        return {path.stem.lower(): path for path in (*sorted(SHIPPED.glob("*.toml")), *own)}

    def load(self, path: Path) -> Tour:
        """Raises InputError, naming the file, the stop and the cause."""
        return _checked(self._views, path, _edited(path))

    def edits(self) -> tuple[tuple[Path, int], ...]:
        return tuple((path, _edited(path)) for path in self.paths().values())

    def why_unknown(self) -> str:
        return "it must be one of " + ", ".join(self.paths())

    def find(self, name: str, number: int) -> tuple[Place | None, list[str]]:
        """The stop that a link names, and a sentence on whatever was wrong."""
        if not name:
            return None, []
        paths = self.paths()
        if name.lower() not in paths:
            return None, [ignored("tour", name, self.why_unknown())]
        try:
            tour = self.load(paths[name.lower()])
        except InputError as error:
            return None, [f"The tour cannot be shown. {error}"]
        notices: list[str] = []
        if number > len(tour.stops):
            notices.append(ignored("stop", str(number), why_past_end(tour)))
            number = 1
        place = Place(name.lower(), tour, number or 1)
        # Whoever tries a new tour sees all its slips at the first stop.
        notices += [remark.text for remark in tour.remarks if place.number in (1, remark.stop)]
        return place, notices


def _edited(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


def why_past_end(tour: Tour) -> str:
    return f"this tour has {len(tour.stops)} stops. The first is shown instead"


def hosted_tours(views: tuple[View, ...]) -> Tours:
    folder = os.environ.get(TOURS_SETTING, "").strip()
    views = tuple(view for view in views if view.name in (entry.name for entry in PAGES))
    return Tours(views, Path(folder) if folder else None)


@lru_cache(maxsize=64)
def _checked(views: tuple[View, ...], path: Path, _when: int) -> Tour:
    by_name = {view.name: view for view in views}
    return read_tour(path, lambda stop: _check(by_name, stop) if views else None)


def _check(views: Mapping[str, View], stop: Stop) -> list[str]:
    """Raises InputError if the stop cannot be shown as its author meant. Returns lesser slips."""
    pages = ", ".join(views)
    if stop.page not in views:
        raise InputError(f"its link must lead to one of {pages}")
    view = views[stop.page]
    if faults := _faults(view, stop.query):
        raise InputError(faults[0])
    if view.table.read(stop.query)[0].tour:
        raise InputError("its link must not name a tour")
    answer(view, stop)
    slips = stop.unfilled(_facts(view, stop))
    for link in stop.onward:
        if link.site:
            continue
        if link.page not in views:
            raise InputError(
                f"its onward link “{link.label}” must begin with https:// or lead to one of {pages}"
            )
        faults = _faults(views[link.page], link.query)
        slips += [f"its onward link “{link.label}” has a fault. {fault}" for fault in faults]
    return slips


def _faults(view: View, query: Query) -> list[str]:
    """What is wrong with a link, with no word of what a page would show instead."""
    settings, notices = view.table.read(query)
    notices += view.problems(view.for_scene(settings)).values()
    faults = [each.cause if isinstance(each, Notice) else each for each in notices]
    faults += [
        f"The link hides {name}, which that page does not have"
        for name in settings.hide
        if name not in view.parts and name not in view.table
    ]
    return [fault.rstrip(".") for fault in faults]


@lru_cache(maxsize=256)
def _facts(view: View, stop: Stop) -> dict[str, str]:
    """The numbers of the scene that the stop's link shows."""
    settings, _ = view.table.read(stop.query)
    scene = view.scene(view.for_scene(settings))
    facts = dict(scene.facts())
    if not scene.score:
        return facts
    return {"score": score_text(scene.score), **facts, "rounded": score_text(scene.score, 2)}


def answer(view: View, stop: Stop) -> str:
    """The stop's answer as HTML."""
    bold = {name: f"<b>{escape(text)}</b>" for name, text in _facts(view, stop).items()}
    return stop.fill_in(bold, escape)


def _onward_html(link: Onward) -> str:
    label = escape(link.label)
    if link.site:
        return f'<a href="{escape(link.site)}" target="_blank" rel="noopener">{label} ↗</a>'
    return f'<a href="{escape(link_to(link.page, **dict(link.query)))}">{label} →</a>'


def _answer_html(place: Place, view: View, *, changed: bool) -> str:
    text = answer(view, place.stop)
    if changed:
        again = link_to(view.name, tour=place.name, stop=place.number, reveal="true")
        text = f'With <a href="{escape(again)}">this stop’s own settings</a>: {text}'
    pieces = [text, *map(_onward_html, place.stop.onward)]
    return f'<p class="answer">{" ".join(pieces)}</p>'


def _buttons(place: Place, *, revealed: bool) -> str:
    # Not `disabled`, which would drop the focus.
    off, primary = 'aria-disabled="true"', 'class="primary"'
    back = off if place.number == 1 else ""
    forward = primary if revealed else ""
    if place.number == len(place.tour.stops):
        forward = off
    return button_row(
        f'<button data-step="-1" {back}>Previous</button>',
        button("Reveal", {"reveal": "true"}, off if revealed else primary),
        f'<button data-step="1" {forward}>Next</button>',
        '<button data-leave aria-label="Leave the tour" title="Leave the tour">✕</button>',
    )


def bar(place: Place | None, view: View, now: Settings, *, changed: bool) -> dict[str, Any] | None:
    """What web/stage.js needs to show a stop of this view, and to reach the others.

    `changed` says that the reader has moved the controls away from the stop's own settings.
    """
    if place is None:
        return None
    words = f'<p class="question">{escape(place.stop.question)}</p>'
    if now.reveal:
        words += _answer_html(place, view, changed=changed)
    progress = f"{place.number} of {len(place.tour.stops)}"
    is_wordy = len(place.stop.question) + len(place.stop.answer) > _MOST_LETTERS
    look = "tour wordy" if is_wordy else "tour"
    html = (
        f'<section class="{look}" aria-label="Tour: {escape(place.tour.title)}">'
        f'<div aria-live="polite">{words}</div>'
        f"<div>{_buttons(place, revealed=now.reveal)}"
        f'<p class="aside">{progress}<span>. The → key reveals, then moves on.</span></p>'
        "</div></section>"
    )
    return {"links": place.links, "html": html}
