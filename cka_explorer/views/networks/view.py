"""Real networks: its parameters, and the scene that they give."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from itertools import product
from typing import Any

import numpy as np

from cka_core.layers import LayerMatrix
from cka_core.outcome import Outcome
from cka_explorer.data.networks import NETWORKS
from cka_explorer.figures.layers import colour_range, layer_heatmap
from cka_explorer.figures.prose import aside
from cka_explorer.formatting import two_decimals
from cka_explorer.layers import scene as shared
from cka_explorer.layers import steps
from cka_explorer.layers.cell import LayerPair, ShownLayer, chosen_layers
from cka_explorer.layers.disagreement import disagreement_part, disagreements
from cka_explorer.scenes.parameters import Choice, Settings, Switch
from cka_explorer.scenes.views import Content, Controls, Part, Parts, Scene, View, headline
from cka_explorer.views.networks import scores, story, things, turning
from cka_explorer.views.networks.baselines import baselines
from cka_explorer.views.networks.findings import FINDINGS, Finding, finding_for
from cka_explorer.views.networks.measures import (
    DEBIASED,
    LINEAR,
    MEASURES,
    GridMeasure,
    centred_grams,
)
from cka_explorer.views.networks.ranking import ranking
from cka_explorer.views.networks.scores import Depth, layer_number
from cka_explorer.web import beside, contents_styles

_LAYER_NAMES = dict.fromkeys(name for each in NETWORKS.values() for name in each.layer_names)
# Empty stands for the cell at which the pair opens.
_ALL_LAYERS = ("", *_LAYER_NAMES)


def _network_menu(side: str, default: str) -> Choice:
    return Choice(
        f"{side.lower()}_network",
        f"Network {side}",
        default,
        tuple(NETWORKS),
        style="menu",
        section="pair",
        resets=("x_layer", "y_layer", "guess"),
        quick=True,
    )


def _layer_choice(side: str) -> Choice:
    """It has no control but the heatmap."""
    key = f"{side.lower()}_layer"
    return Choice(key, f"Layer of {side}", "", _ALL_LAYERS, section=None, resets=("guess",))


_PARAMETERS = (
    _network_menu("X", FINDINGS[0].x.network),
    _network_menu("Y", FINDINGS[0].y.network),
    _layer_choice("X"),
    _layer_choice("Y"),
    Choice(
        "measure",
        "Measure",
        LINEAR.name,
        tuple(MEASURES),
        style="menu",
        resets=("guess",),
        quick=True,
    ),
    Switch("remove_main", "Remove the main direction", resets=("guess",), quick=True),
    Choice("guess", "Guess", "", ("", story.ASK, *story.LETTERS), section=None, personal=True),
)
_PARTS = {
    "things": Part("The 128 things", "things"),
    "contents": Part("List of findings", "head", in_tour=False, within="pair"),
    "claim": Part("The question", "claim", in_tour=False),
    "result": Part("The answer", "claim", in_tour=False),
    "pair": Part("Choice of networks", essential=True, within="controls"),
    "about": Part("About the two networks", "about", within="pair"),
    "predict": Part("Prediction", "figure", in_tour=False),
    **shared.FIGURE_PARTS,
    "measure_note": Part("About the measure", "score", in_tour=False),
    "text": Part("Explanation", "text", in_tour=False),
    "turning": Part("Two kinds of turning", "text", answer=True),
    "onward": Part("Way to the next finding", "text", in_tour=False, within="contents"),
    **shared.CELL_PARTS,
    "limits": Part("What the page cannot show", "foot", in_tour=False),
    "credit": Part("Credit", "foot", in_tour=False),
}
_SLOTS = (
    "head",
    "claim",
    "things",
    "task",
    Controls("pair"),
    Controls("controls"),
    "about",
    "figure",
    "score",
    "text",
    "cell",
    "foot",
)


def _problems(settings: Settings) -> dict[str, str]:
    found = {}
    for side in "xy":
        network = NETWORKS[settings[f"{side}_network"]]
        if settings[f"{side}_layer"] not in ("", *network.layer_names):
            found[f"{side}_layer"] = f"{network.name} has {', '.join(network.layer_names)}"
    return found


def _chosen(settings: Settings) -> tuple[Depth, Depth]:
    """Where the link names no layer that the network has: a finding's own, or else the last."""
    finding = finding_for(settings.x_network, settings.y_network)

    def depth(network: str, layer: str, opening: Depth | None) -> Depth:
        if layer not in NETWORKS[network].layer_names:
            layer = (opening or Depth.last(network)).layer
        return Depth(network, layer, settings.remove_main)

    x = depth(settings.x_network, settings.x_layer, finding.x if finding else None)
    y = depth(settings.y_network, settings.y_layer, finding.y if finding else None)
    return x, y


def _heatmap(x: Depth, y: Depth, measure: GridMeasure) -> Content:
    down, across = (NETWORKS[depth.network].layer_names for depth in (x, y))
    values = np.ma.MaskedArray(scores.grid(x.network, y.network, measure, x.without_main))
    ticks = [tuple(map(layer_number, names)) for names in (down, across)]
    matrix = LayerMatrix(values, ticks[0], ticks[1], undefined={})
    figure = layer_heatmap(
        matrix,
        (_axis_title("X", x), _axis_title("Y", y)),
        colour_range(matrix),
        name=measure.name,
        chosen=(x.place, y.place),
        along_diagonal=True,
    )
    notes = []
    if min(values.shape) > 1:
        notes.append("The diagonal pairs layers that lie equally deep in their networks.")
    return shared.heatmap_part(figure, notes, [_axis("x_layer", x), _axis("y_layer", y)])


def _axis(key: str, depth: Depth) -> shared.Axis:
    layers = NETWORKS[depth.network].layer_names
    return shared.Axis(key, layers, [Depth(depth.network, layer).title for layer in layers])


def _axis_title(side: str, depth: Depth) -> str:
    if depth.network == scores.PIXELS:
        return f"{side}: raw pixels"
    return f"{side}: layer of {depth.network}"


@lru_cache(maxsize=512)
def _side(depth: Depth, kernel: str) -> ShownLayer:
    look = "turned" if depth.network == turning.TURNED else ""
    return ShownLayer(depth.title, centred_grams(depth.values, kernel), look)


def _cell(x: Depth, y: Depth, cka: GridMeasure) -> LayerPair:
    return LayerPair(_side(x, cka.kernel), _side(y, cka.kernel), things.INPUTS, cka.kernel)


def _cka_behind(measure: GridMeasure) -> GridMeasure:
    """The score that the steps take apart. Only a plain CKA is the cosine of two Gram matrices."""
    return measure if measure.kernel == "rbf" else LINEAR


def _number(x: Depth, y: Depth, cka: GridMeasure) -> str:
    score = scores.grid(x.network, y.network, cka, x.without_main)[x.place, y.place]
    cosine = steps.number_part(cka.prose_name, score)
    return cosine + ranking(x, y.network, cka)


def _measure_note(measure: GridMeasure, *, without_main: bool) -> str:
    notes = [measure.note] if measure.note else []
    if without_main:
        notes.append("Each layer has lost the one direction in which its responses vary most.")
    return aside(" ".join(notes)) if notes else ""


def _baselines(x: Depth, y: Depth, measure: GridMeasure, score: float) -> str:
    return shared.baselines_part(score, baselines(x, y, measure)) + story.ON_BASELINES


def _results(x: Depth, y: Depth, measure: GridMeasure, score: float) -> Parts:
    """The heatmap, and all that follows from its chosen cell."""
    cka = _cka_behind(measure)
    cell = _cell(x, y, cka)
    label = f"{measure.name}, without the main directions" if x.without_main else measure.name
    return {
        "try": shared.TRY_THIS,
        "heatmap": _heatmap(x, y, measure),
        "score": headline(label, Outcome(score)) + chosen_layers(x.title, y.title),
        "baselines": partial(_baselines, x, y, measure, score),
        "measure_note": _measure_note(measure, without_main=x.without_main),
        "disagreement": partial(disagreement_part, cell, cka.prose_name),
        "points": partial(steps.points_part, cell),
        "grams": partial(steps.grams_part, cell),
        "number": partial(_number, x, y, cka),
    }


def _facts(x: Depth, y: Depth, measure: GridMeasure, finding: Finding | None) -> dict[str, str]:
    """What a tour's answer may quote."""
    facts = {
        "chance": two_decimals(scores.chance(x, y, measure)),
        "debiased": two_decimals(scores.score(x, y, DEBIASED)),
    }
    cell, names = _cell(x, y, _cka_behind(measure)), things.INPUTS.names
    for side, pairs in zip("xy", disagreements(cell.x.gram, cell.y.gram, count=1), strict=True):
        for pair in pairs:
            facts[f"{side}_pair"] = f"{names[pair.first]} and {names[pair.second]}"
    return {**(finding.facts() if finding else {}), **facts}


def scene(settings: Settings) -> Scene:
    finding = finding_for(settings.x_network, settings.y_network)
    asks = "predict" not in settings.hidden
    parts: Parts = {
        "title": "<h1>Real networks</h1>",
        "things": things.ALL_THINGS + story.ON_THINGS,
        "contents": story.contents(finding, asks=asks),
        "claim": story.question(finding, settings),
        "about": story.about([settings.x_network, settings.y_network]),
        "credit": story.CREDIT,
    }
    if finding and asks and settings.guess == story.ASK:
        return Scene(None, parts | {"predict": story.prediction(finding)})

    (x, y), measure = _chosen(settings), MEASURES[settings.measure]
    score = float(scores.grid(x.network, y.network, measure, x.without_main)[x.place, y.place])
    parts |= _results(x, y, measure, score)
    has_more = not settings.hidden >= shared.CELL_PARTS.keys()
    parts |= {"onward": story.onward(finding, asks=asks, has_more=has_more), "limits": story.LIMITS}
    if finding:
        parts |= {"result": story.result(finding, settings), "text": story.why(finding)}
    else:
        parts["result"] = story.extremes(settings)
    if {x.network, y.network} == {turning.UPRIGHT, turning.TURNED}:
        parts["turning"] = turning.turning_part
    shown = {name: part for name, part in parts.items() if part}
    return Scene(Outcome(score), shown, partial(_facts, x, y, measure, finding))


def _static_states() -> Iterator[Mapping[str, Any]]:
    """The plain export keeps each finding, with its prediction and all its cells."""
    for finding in FINDINGS:
        pair = {"x_network": finding.x.network, "y_network": finding.y.network}
        for guess in "", story.ASK, *story.LETTERS:
            yield pair | {"guess": guess}
        yield pair | {"remove_main": True}
        down, across = (NETWORKS[depth.network].layer_names for depth in (finding.x, finding.y))
        for x_layer, y_layer in product(down, across):
            yield pair | {"x_layer": x_layer, "y_layer": y_layer}


VIEW = View(
    "networks",
    _PARAMETERS,
    _PARTS,
    scene,
    problems=_problems,
    styles=contents_styles() + shared.FRAME_STYLES + beside(__file__, "style.css"),
    figure_styles=shared.STYLES + beside(__file__, "figures.css") + things.pictures_css(),
    slots=_SLOTS,
    static_states=_static_states,
)
