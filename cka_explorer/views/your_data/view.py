"""Your data's parameters and its scene. Only the live app can read files: see live/uploads."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from cka_explorer.data import digits
from cka_explorer.figures.prose import aside
from cka_explorer.formatting import two_decimals
from cka_explorer.layers import scene as shared
from cka_explorer.layers.results import DOWNLOADS, Results
from cka_explorer.scenes import views
from cka_explorer.scenes.glossary import TERMS
from cka_explorer.scenes.parameters import Choice, Settings, Stops, Switch
from cka_explorer.scenes.views import Controls, File, Part, Parts, Scene, View
from cka_explorer.views.your_data import example
from cka_explorer.views.your_data.sanity import sanity_check
from cka_explorer.web import beside

EXAMPLE, OWN = "Example", "Your files"
_TITLE = views.title(
    "Your data",
    "Show two networks the same inputs, and CKA scores how alike each pair of their layers "
    "responds. Try the example, or bring files of your own.",
)
_KERNEL_HELP = (
    f"{TERMS['kernels?']} {TERMS['RBF']} Choose Precomputed if your files hold Gram matrices."
)
_BANDWIDTH_HELP = "The kernel’s reach, as a multiple of the median distance between samples."
# The example's settings outlast a look at the reader's own files.
_OF_THE_EXAMPLE: dict[str, Any] = {"when": lambda now: now.source == EXAMPLE, "kept": True}


def _network_menu(side: str, default: str) -> Choice:
    key, label = f"{side.lower()}_network", f"Network {side}"
    return Choice(
        key, label, default, digits.NETWORKS, style="menu", section="pair", **_OF_THE_EXAMPLE
    )


def _layer_choice(side: str) -> Choice:
    """It has no control but the heatmap."""
    key, label = f"{side.lower()}_layer", f"Layer of {side}"
    return Choice(key, label, digits.LAYERS[0], digits.LAYERS, section=None, **_OF_THE_EXAMPLE)


_PARAMETERS = (
    Choice("source", "Data", EXAMPLE, (EXAMPLE, OWN), section="data"),
    _network_menu("X", digits.NETWORKS[0]),
    _network_menu("Y", digits.NETWORKS[1]),
    Stops(
        "images",
        "Images (n)",
        digits.IMAGES,
        stops=(10, 20, 50, 100, 200, digits.IMAGES),
        section="pair",
        quick=True,
        **_OF_THE_EXAMPLE,
    ),
    Choice("kernel", "Kernel", "Linear", ("Linear", "RBF", "Precomputed"), help=_KERNEL_HELP),
    replace(views.BANDWIDTH, help=_BANDWIDTH_HELP),
    Switch("debiased", "Debiased", help=TERMS["debias(?:ed|ing)"]),
    _layer_choice("X"),
    _layer_choice("Y"),
    Switch("full_scale", "Colour from 0 to 1", default=True),
)
_PARTS = {
    "about": Part("About the example", "about"),
    **shared.FIGURE_PARTS,
    "baselines": replace(shared.FIGURE_PARTS["baselines"], within="evidence"),
    "untrained": Part("", "score", answer=True, in_tour=False, within="evidence"),
    "warnings": Part("Warnings", "score", essential=True, answer=True),
    "downloads": Part("Downloads", "text", answer=True, in_tour=False, needs_python=True),
    "evidence": Part("Chance level, interval and p-value", "text", answer=True),
    # A stored link that hides the Gram matrices must not gain the other steps in their place.
    **{name: replace(part, within="grams") for name, part in shared.CELL_PARTS.items()},
    "grams": replace(shared.CELL_PARTS["grams"], label="Inside the chosen cell"),
    "sanity_check": Part("Sanity check", "foot"),
    "credit": Part("Credit", "foot"),
    "limits": Part("Limits"),
}
_SLOTS = (
    "head",
    Controls("data"),
    "about",
    "task",
    Controls("pair"),
    Controls("controls"),
    "figure",
    "score",
    "text",
    "cell",
    "foot",
)
_DOWNLOADS = views.button_row(
    *(views.action_button(label, "save", form) for form, label in DOWNLOADS.items())
)


def _facts(results: Results) -> dict[str, str]:
    """What a tour's answer may quote."""
    found = results.comparison.report(results.chosen).diagnosis
    if found is None or found.debiased is None:
        return {}
    return {"chance": two_decimals(found.chance), "debiased": two_decimals(found.debiased)}


def scene(settings: Settings) -> Scene:
    if settings.source == OWN:
        return Scene(None, {"title": _TITLE})
    results = example.results(settings)
    parts: Parts = {
        "title": _TITLE,
        "about": example.about(settings),
        "try": shared.TRY_THIS,
        **results.parts(),
        "untrained": example.untrained_note(settings),
        "downloads": _DOWNLOADS,
        "sanity_check": sanity_check,
        "credit": aside(f"In the figures, the groups 0 to 9 are the digits shown. {digits.CREDIT}"),
    }
    return Scene(results.score, parts, partial(_facts, results))


def _save(settings: Settings, form: str) -> File:
    return example.results(settings).saved(form)


def _static_states() -> Iterator[Mapping[str, Any]]:
    """The plain export keeps the heatmaps that the tours show, with all their cells."""
    yield {"source": OWN}
    heatmaps: list[dict[str, Any]] = [
        {},
        {"y_network": digits.UNTRAINED},
        {"x_network": "Seed 2", "y_network": digits.UNTRAINED},
    ]
    sizes = 20, digits.IMAGES
    for heatmap, images, x_layer, y_layer in product(heatmaps, sizes, digits.LAYERS, digits.LAYERS):
        yield heatmap | {"images": images, "x_layer": x_layer, "y_layer": y_layer}


VIEW = View(
    "your_data",
    _PARAMETERS,
    _PARTS,
    scene,
    styles=shared.FRAME_STYLES + beside(__file__, "style.css"),
    figure_styles=shared.STYLES,
    slots=_SLOTS,
    actions={"save": _save},
    static_states=_static_states,
    needs_server={"source": OWN},
)
