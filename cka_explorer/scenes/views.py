"""A view: a table of parameters, and a pure function from their settings to a scene."""

import base64
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from html import escape
from typing import Any, NamedTuple

from cka_core.outcome import Outcome
from cka_explorer.formatting import LARGE_DECIMALS, score_text
from cka_explorer.scenes.old_links import migrations_of
from cka_explorer.scenes.parameters import (
    Choice,
    Names,
    Parameter,
    Range,
    Settings,
    Slider,
    Switch,
    Table,
    Text,
)

# HTML; or what a painter of web/stage.js draws, named by its "kind"; or a list of such.
Content = str | dict[str, Any] | list[Any]
# A function stands for a part that is too slow to follow the hand. It catches up when that rests.
Parts = dict[str, Content | Callable[[], Content]]

# Every page takes these. They change what is on show, and never a number.
DISPLAY = (
    Names("hide", "Hidden parts", (), section=None),
    Choice("view", "View", "full", ("full", "compact"), section=None),
    Switch("projector", "Projector", section=None),
    Text("tour", "Tour", "", section=None),
    Range("stop", "Stop", 0, low=0, high=999, section=None, when=lambda s: bool(s.tour)),
    Switch("reveal", "Reveal", section=None, when=lambda s: bool(s.tour)),
)
BANDWIDTH = Range(
    "bandwidth", "Bandwidth", 1.0, low=0.1, high=4.0, step=0.1, when=lambda s: s.kernel == "RBF"
)


@dataclass(frozen=True)
class Part:
    """Something on a page that a link may hide. Its name, once released, stays valid for good."""

    label: str = ""  # in Share's list
    region: str | None = None  # where the stage draws it
    essential: bool = False  # kept in the compact view
    answer: bool = False  # hidden while a tour asks for a prediction
    in_tour: bool = True  # if not, it makes room for a tour's bar
    within: str = ""  # hidden with any of these parameters or earlier parts, with spaces between
    # While it is hidden, parameters that are still at their defaults take these values.
    assumes: Mapping[str, str] = field(default_factory=dict)
    needs_python: bool = False  # so the plain static edition leaves it out


SHELL_PARTS = {
    "menu": Part("Menu of pages"),
    "share": Part("Projector and Share"),
    "title": Part("Title", "head", in_tour=False),
    "next": Part("Where to go next", in_tour=False),
    "controls": Part("All controls", essential=True),
}


@dataclass(frozen=True)
class Controls:
    """The place of one section's controls among a view's slots."""

    section: str
    fold: str = ""  # if given, they wait behind this label


class File(NamedTuple):
    name: str
    content: str | bytes

    def sent(self) -> dict[str, str]:
        """As web/requests.js takes it."""
        content = self.content.encode() if isinstance(self.content, str) else self.content
        return {"name": self.name, "data": base64.b64encode(content).decode()}


# Given the current settings and a button's argument: new values, or a file to save.
Action = Callable[[Settings, str], Mapping[str, Any] | File]
_SLOTS = ("head", "text", Controls("controls"), "lead", Controls("source"), "rest", "foot")


@dataclass(frozen=True)
class Scene:
    score: Outcome[float] | None = None
    parts: Mapping[str, Content | Callable[[], Content]] = field(default_factory=dict)
    # The numbers, besides the score, that a tour's answer may quote.
    facts: Callable[[], Mapping[str, str]] = dict


@dataclass(frozen=True, eq=False)
class View:
    name: str  # as in sitemap.py
    parameters: Sequence[Parameter]
    own_parts: Mapping[str, Part]
    # It gets the settings from `for_scene`, and makes no Streamlit call.
    scene: Callable[[Settings], Scene]
    # The scene at each stop of a slider, for a view whose figures follow the hand.
    frames: Callable[[Settings, Slider], Iterable[Scene]] | None = None
    # The score at each place where a point could be dropped.
    landscape: Callable[[Settings], Content | None] | None = None
    # What is wrong with typed text, by key.
    problems: Callable[[Settings], Mapping[str, str]] = lambda _: {}
    # Its own CSS, which lays out the page as a grid with an area for each slot.
    styles: str = ""
    # The CSS that its figures also need where the page of tours shows them.
    figure_styles: str = ""
    # The page's slots in reading order: regions for the scene's parts, and controls.
    slots: Sequence[str | Controls] = _SLOTS
    actions: Mapping[str, Action] = field(default_factory=dict)
    # The parameter that, like a tour, sets the reader's own work aside until it is closed.
    detour: str | None = None
    # The states that the plain export keeps, each as the values that differ from the defaults.
    # Without this, it keeps every combination of the parameters' `static` values.
    static_states: Callable[[], Iterable[Mapping[str, Any]]] | None = None
    # Link text that asks for what only the live app can do. An export then says so.
    needs_server: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # The table's rows also know which options to keep out of their menus.
        rows = tuple(self.table[row.key] for row in self.parameters)
        object.__setattr__(self, "parameters", rows)

    @cached_property
    def table(self) -> Table:
        return Table([*self.parameters, *DISPLAY], migrations_of(self.name))

    @cached_property
    def parts(self) -> dict[str, Part]:
        return SHELL_PARTS | dict(self.own_parts)

    @cached_property
    def hideable(self) -> dict[str, str]:
        """The label of each name in `hide` that still hides something."""
        labels = {}
        for name, part in self.parts.items():
            if part.label or part.region:
                labels[name] = part.label or name.replace("_", " ").capitalize()
        return labels | {row.key: row.label for row in self.parameters if not row.personal}

    @cached_property
    def hides(self) -> dict[str, list[str]]:
        """What goes with each name in `hide`, and with each mode. Every edition reads this."""
        parts = self.parts.items()
        hides = {name: [name] for name in (*self.parts, *self.table)}
        hides["=compact"] = [name for name, part in parts if not part.essential]
        hides["=predicting"] = [name for name, part in parts if part.answer]
        hides["=touring"] = [name for name, part in parts if not part.in_tour]
        hides["controls"] += [row.key for row in self.parameters if row.section]
        for names in hides.values():
            # In order, so that a part goes with one that has just been added.
            for name, part in parts:
                if any(outer in names for outer in part.within.split()):
                    names.append(name)
        return hides

    def hidden(self, settings: Settings, *modes: str) -> frozenset[str]:
        """The parts and controls that are not on show. A mode is "touring" or "predicting"."""
        marked_modes = [f"={mode}" for mode in (settings.view, *modes)]
        return _hidden(self, (*settings.hide, *marked_modes))

    def for_scene(self, settings: Settings, hidden: frozenset[str] = frozenset()) -> Settings:
        """Only what bears on the scene, with `hidden` added, so that equal scenes share a cache."""
        own = {
            row.key: settings[row.key] if row.counts(settings) else row.default
            for row in self.parameters
        }
        for name in hidden & self.parts.keys():
            for key, assumed in self.parts[name].assumes.items():
                if key in own and own[key] == self.table[key].default:
                    own[key] = assumed
        return Settings(**own, hidden=hidden)

    def locked(self, hidden: frozenset[str]) -> list[str]:
        """The parameters whose controls are hidden."""
        return [row.key for row in self.parameters if row.key in hidden or row.section in hidden]

    def controls(self, settings: Settings, hidden: frozenset[str]) -> list[Parameter]:
        """The parameters whose controls are on show."""
        locked = self.locked(hidden)
        offered = [row for row in self.parameters if row.section and row.key not in locked]
        return [row for row in offered if row.when(settings)]

    def live_sliders(self, settings: Settings, hidden: frozenset[str]) -> list[Slider]:
        """Those that have frames."""
        shown = self.controls(settings, hidden) if self.frames else []
        return [row for row in shown if isinstance(row, Slider) and not row.typed]


@lru_cache(maxsize=256)
def _hidden(view: View, causes: tuple[str, ...]) -> frozenset[str]:
    return frozenset(name for cause in causes for name in view.hides.get(cause, ()))


def contents(scene: Scene, hidden: frozenset[str], *, slow: bool = True) -> dict[str, Content]:
    """The parts on show, with or without the slow ones."""
    shown = {}
    for name, part in scene.parts.items():
        if name in hidden:
            continue
        if not callable(part):
            shown[name] = part
        elif slow:
            shown[name] = part()
    return shown


def score_digits(score: Outcome[float]) -> str:
    """The plain score as HTML for the class `score`: large at first, and then quiet."""
    text = score_text(score)
    if score.value is None:
        return text
    cut = text.index(".") + 1 + LARGE_DECIMALS
    return f"{text[:cut]}<span>{text[cut:]}</span>"


def headline(label: str, score: Outcome[float]) -> str:
    """The page's score, alone in the element that the public contract names."""
    digits = score_digits(score)
    return (
        f'<div class="score-label">{escape(label)}</div>'
        f'<div class="score st-key-cka-score" data-term="score" role="status">{digits}</div>'
    )


def title(heading: str, lead: str) -> str:
    """`lead` is HTML."""
    return f"<h1>{escape(heading)}</h1><p>{lead}</p>"


def setter(changes: Mapping[str, str]) -> str:
    """The attribute that makes a click on an element change parameters, given as link text."""
    return f'data-set="{escape(json.dumps(changes))}"'


def button(label: str, changes: Mapping[str, str], attributes: str = "") -> str:
    """A button that always sets the same parameters.

    Args:
        label: plain text.
        changes: the new values, as the text of a link.
        attributes: more HTML for its tag, such as a class.

    >>> button("No noise", {"noise": "0"}, 'class="quiet"')
    '<button data-set="{&quot;noise&quot;: &quot;0&quot;}" class="quiet">No noise</button>'
    """
    return f"<button {setter(changes)} {attributes}>{escape(label)}</button>"


def button_row(*buttons: str) -> str:
    return f'<div class="buttons">{"".join(buttons)}</div>'


def action_button(label: str, action: str, argument: str = "", attributes: str = "") -> str:
    """A button whose effect depends on the settings of the moment.

    Args:
        label: plain text.
        action: a key of the view's `actions`.
        argument: what that action is given besides the settings.
        attributes: more HTML for its tag, such as a class.

    >>> action_button("Add", "add", "X", 'class="quiet"')
    '<button data-act="add" data-argument="X" class="quiet">Add</button>'
    """
    request = f'data-act="{action}" data-argument="{escape(argument)}"'
    return f"<button {request} {attributes}>{escape(label)}</button>"


def one_by_one(scene: Callable[[Settings], Scene]) -> Callable[[Settings, Slider], Iterable[Scene]]:
    """Frames for a view whose scenes are cheap or cached."""

    def frames(settings: Settings, slider: Slider) -> Iterable[Scene]:
        return (scene(settings | {slider.key: value}) for value in slider.values())

    return frames
