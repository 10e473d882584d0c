"""Your data's parameters, and the example that they give. Uploads are never in a link."""

from dataclasses import replace

from cka_core import cka, cka_matrix
from cka_core.outcome import attempt
from cka_explorer.data import digits
from cka_explorer.figures.layers import layer_heatmap
from cka_explorer.readers.model import Layer
from cka_explorer.readers.pairing import Paired, subsample
from cka_explorer.scenes import views
from cka_explorer.scenes.glossary import TERMS
from cka_explorer.scenes.parameters import Choice, Settings, Stops, Switch
from cka_explorer.scenes.views import Content, Part, Scene, View
from cka_explorer.web import beside

EXAMPLE, OWN = "Example", "Your files"
_REACH = "How far the kernel reaches, as a multiple of the median distance between samples."

SOURCE = Choice("source", "Data", EXAMPLE, (EXAMPLE, OWN))
X_NETWORK = Choice("x_network", "Network X", digits.NETWORKS[0], digits.NETWORKS, "menu")
Y_NETWORK = Choice("y_network", "Network Y", digits.NETWORKS[1], digits.NETWORKS, "menu")
IMAGES = Stops("images", "Images (n)", digits.IMAGES, (10, 20, 50, 100, 200, digits.IMAGES))
KERNEL = Choice(
    "kernel", "Kernel", "Linear", ("Linear", "RBF"), help=f"{TERMS['kernels?']} {TERMS['RBF']}"
)
BANDWIDTH = replace(views.BANDWIDTH, help=_REACH)
DEBIASED = Switch("debiased", "Debiased", help=TERMS["debias(?:ed|ing)"])
LAYERS = tuple(
    Choice(f"{side.lower()}_layer", f"Layer of {side}", digits.LAYERS[0], digits.LAYERS, "menu")
    for side in "XY"
)
FULL_SCALE = Switch("full_scale", "Colour the whole scale")

_PARTS = {
    "about": Part("About the example"),
    "heatmap": Part("Heatmap", "heatmap", essential=True, answer=True),
    "score": Part("Score", "score", essential=True, answer=True),
    "evidence": Part("Chance level, interval and p-value", "evidence", answer=True),
    "warnings": Part("Warnings", "warnings", essential=True, answer=True),
    "grams": Part("Gram matrices", "grams", answer=True),
    "downloads": Part("Downloads", answer=True),
    "sanity_check": Part("Sanity check"),
    "credit": Part("Credit"),
    "limits": Part("Limits"),
}


def example_layers(settings: Settings) -> Paired:
    xs, ys = (
        tuple(
            Layer(name, values, source=network) for name, values in digits.network(network).items()
        )
        for network in (settings.x_network, settings.y_network)
    )
    return replace(subsample(Paired(xs, ys), settings.images, seed=0), saved_rows=None)


def chosen_pair(settings: Settings) -> tuple[int, int]:
    return digits.LAYERS.index(settings.x_layer), digits.LAYERS.index(settings.y_layer)


def scene(settings: Settings) -> Scene:
    if settings.source == OWN:
        return Scene()
    paired, (i, j) = example_layers(settings), chosen_pair(settings)
    x, y = paired.xs[i].values, paired.ys[j].values
    kernel, debiased = settings.kernel.lower(), settings.debiased
    options = {"kernel": kernel, "debiased": debiased, "bandwidth": settings.bandwidth}

    def picture() -> Content:  # for a tour that is shown whole
        xs, ys = ({each.name: each.values for each in side} for side in (paired.xs, paired.ys))
        titles = f"X: {settings.x_network}", f"Y: {settings.y_network}"
        return layer_heatmap(cka_matrix(xs, ys, **options), titles, (0, 1))

    return Scene(attempt(cka, x, y, **options), {"picture": picture})


VIEW = View(
    "your_data",
    (SOURCE, X_NETWORK, Y_NETWORK, IMAGES, KERNEL, BANDWIDTH, DEBIASED, *LAYERS, FULL_SCALE),
    _PARTS,
    scene,
    styles=beside(__file__, "page.css"),
    frame=(),
)
