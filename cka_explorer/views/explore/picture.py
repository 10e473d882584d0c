"""The picture of X and Y, as data for web/picture.js to draw."""

from typing import Any

from cka_explorer.data.clouds import CLOUDS, Cloud, digit_layers
from cka_explorer.figures.charts import listed
from cka_explorer.scenes.parameters import Settings
from cka_explorer.views.explore.digits import EXAMPLES
from cka_explorer.views.explore.grips import Grip
from cka_explorer.views.explore.plane import Plane
from cka_explorer.views.explore.recipe import RETRAIN

_CLASS_MARKS = ("●", "■", "▲")
# When one of these changes, the points glide to their new places.
_POSE = ("representation", "matrix", "centred", "line_up")


def _remarks(settings: Settings) -> tuple[str, str]:
    """What follows the names of X and of Y. A phone has room for only a few words."""
    if settings.centred or settings.line_up:
        return "centred", "centred"
    cloud = CLOUDS.get(settings.data)
    if cloud is None:
        return "", "drawn over X"
    if cloud.is_digits and settings.representation == RETRAIN:
        return "one network", "a second network"
    return "", ""


def _captions(settings: Settings) -> list[str]:
    of_x, of_y = _remarks(settings)
    return [f'<b class="of-x">X</b> {of_x}', f'<b class="of-y">Y</b> {of_y}']


def _links(settings: Settings) -> str | None:
    """The look of the lines from each point's place in X to its place in Y, if there are any."""
    if settings.line_up == "Turn":
        return "remains"
    # In a cloud they would hide the shape.
    if settings.data in CLOUDS and not settings.line_up:
        return None
    return "faint"


def _arrows(plane: Plane) -> dict[str, Any] | None:
    if plane.tips is None:
        return None
    origin, *tips = listed(plane.tips)
    return {"origin": origin, "tips": tips}


def _examples(cloud: Cloud | None) -> list[tuple[str, int]]:
    """For each digit, its name and the image that labels its points."""
    return list(zip(cloud.classes, EXAMPLES, strict=True)) if cloud and cloud.is_digits else []


def picture(settings: Settings, plane: Plane, grips: list[Grip]) -> dict[str, Any]:
    cloud = CLOUDS.get(settings.data)
    has_neurons = cloud is None or cloud.is_digits
    return {
        "kind": "picture",
        "x": listed(plane.places["x"], 3),
        "y": listed(plane.places["y"], 3),
        "centroids": {side: listed(centroid) for side, centroid in plane.centroids.items()},
        "axes": {
            "middle": listed(plane.middle),
            "reach": plane.reach,
            "ticks": [plane.ticks(0), plane.ticks(1)],
        },
        "axisNames": ["neuron 1", "neuron 2"] if has_neurons else ["", ""],
        "small": cloud is None,
        "classes": len(cloud.classes) if cloud else 0,  # in equal runs
        "images": digit_layers()["images"] if cloud and cloud.is_digits else None,
        "examples": _examples(cloud),
        "links": _links(settings),
        "arrows": _arrows(plane),
        "captions": _captions(settings),
        "grips": grips,
        "pose": str([settings[key] for key in _POSE]),
    }


def legend(cloud: Cloud) -> str:
    return " ".join(
        f'<span><i class="class-{index}">{_CLASS_MARKS[index]}</i> {name}</span>'
        for index, name in enumerate(cloud.classes)
    )
