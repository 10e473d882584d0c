"""A trained network against its untrained twin: far above chance, with nothing learned.

This is the one lesson that needs data/networks, which it reads only when it is shown.
"""

from functools import cache

from cka_core import cka, formulas, independence_test
from cka_core.independence import IndependenceResult
from cka_core.intervals import P_VALUE_CAVEAT
from cka_core.validation import Matrix
from cka_explorer.data import networks, references
from cka_explorer.data.networks.things import GROUP_SIZE, THINGS
from cka_explorer.figures.grams import Gram, gram_figure
from cka_explorer.formatting import fixed, two_decimals
from cka_explorer.scenes.parameters import Stops
from cka_explorer.scenes.sitemap import link_to
from cka_explorer.scenes.views import Content
from cka_explorer.views.lessons.lesson import Lesson
from cka_explorer.views.lessons.pitfalls.pitfall import Pitfall, Prediction, Scores

TRAINED, UNTRAINED, PIXELS = "DINOv2", "DINOv2 untrained", "Pixels"
DEPTHS = tuple(range(1, len(networks.NETWORKS[TRAINED].layer_names) + 1))
SHUFFLES = 999
_IN_THE_WILD = link_to("networks", x_network=TRAINED, y_network=UNTRAINED)
# The depth that each answer names. The last is the right one: even that layer beats chance.
_GUESSED_DEPTHS = {"a": DEPTHS[0], "b": DEPTHS[-1] // 2, "c": DEPTHS[-1]}
# With all the drawings, a cell would be too small to see.
_SHOWN_OF_A_GROUP = 3
_SHOWN = [row for row in range(len(THINGS)) if row % GROUP_SIZE < _SHOWN_OF_A_GROUP]


def _layer(network: str, depth: int) -> Matrix:
    return list(networks.layers(network).values())[depth - 1]


@cache
def shuffle_test(depth: int) -> IndependenceResult:
    trained, untrained = _layer(TRAINED, depth), _layer(UNTRAINED, depth)
    return independence_test(trained, untrained, kernel="linear", permutations=SHUFFLES)


@cache
def with_pixels(network: str, depth: int) -> float:
    return cka(_layer(network, depth), _layer(PIXELS, 1))


def baselines(depth: int) -> Scores:
    """What one layer of the trained network scores against three things that learned nothing."""
    test = shuffle_test(depth)
    return {
        "Untrained twin": test.statistic,
        "Raw pixels": with_pixels(TRAINED, depth),
        "Shuffled twin": float(test.null.mean()),
    }


@cache
def _picture(depth: int) -> Content:
    k, ell = (
        formulas.linear_gram(formulas.centre(_layer(network, depth))[_SHOWN])
        for network in (TRAINED, UNTRAINED)
    )
    return gram_figure(
        [Gram(k, "X", "from X, trained"), Gram(ell, "Y", "from Y, untrained")],
        alt=f"The Gram matrices of layer {depth}, after training and before it.",
        groups=[THINGS[row].group for row in _SHOWN],
        names=[THINGS[row].name for row in _SHOWN],
        noun="drawing",
    )


def _beside(depth: int) -> dict[str, str]:
    _, pixels, chance = map(two_decimals, baselines(depth).values())
    p_value = fixed(shuffle_test(depth).p_value)
    return {"Chance: shuffled twin": chance, "p-value": p_value, "With the raw pixels": pixels}


def _finding(depth: int) -> str:
    twin, pixels, chance = map(two_decimals, baselines(depth).values())
    test = shuffle_test(depth)
    return f"""At layer {depth}, the trained network and its untrained twin score **{twin}**. With
the twin’s rows shuffled they average **{chance}**, and the best of {SHUFFLES} shuffles reaches
{two_decimals(float(test.null.max()))}, so the p-value is **{fixed(test.p_value)}**. Yet the twin
has learned nothing. The raw pixels, with no network at all, score **{pixels}** against the same
trained layer, and {two_decimals(with_pixels(UNTRAINED, depth))} against the twin’s.

{P_VALUE_CAVEAT}"""


def _reply(letter: str) -> str:
    depth = _GUESSED_DEPTHS[letter]
    twin, _, chance = map(two_decimals, baselines(depth).values())
    scores = f"layer {depth} scores {twin}, where chance gives {chance}"
    if letter == "c":
        return f"**Yes:** even {scores}."
    return f"**No:** {scores}. Every layer beats chance."


_PITFALL = Pitfall(
    slider=Stops("layer", "Layer", DEPTHS[0], DEPTHS),
    scores=baselines,
    score_label="Linear CKA with the untrained twin",
    picture=_picture,
    beside=_beside,
    finding=_finding,
    prediction=Prediction(
        "When does the score sink to chance?",
        {
            "a": f"Layer {_GUESSED_DEPTHS['a']}",
            "b": f"Layer {_GUESSED_DEPTHS['b']}",
            "c": "Never",
        },
        _reply,
    ),
)
LESSON = Lesson(
    name="Wrong baseline",
    question="Does beating chance show that two networks learned the same thing?",
    parameters=_PITFALL.parameters,
    show=_PITFALL.show,
    sources=[references.CUI],
    text=f"""X is a layer of {TRAINED}, a real network that was trained on photographs. Y is the
same layer of its **untrained twin**, which has the same design and random weights. Both were shown
{len(THINGS)} drawings. The usual check shuffles Y’s rows, to see what **chance** would score.""",
    to_try="Go deeper, layer by layer. Watch X’s table change while Y’s hardly does.",
    caption=f"""The Gram matrices K and L show {_SHOWN_OF_A_GROUP} drawings of each group, and the
scores use all {len(THINGS)}. Every curve scores the trained layer against something that has
learned nothing.""",
    why=f"""Drawings that start out alike, such as two round red ones, tend to stay alike on their
way through any network, even a random one. So both sides inherit the structure of their inputs.
Shuffling destroys that too, which makes chance far too easy to beat.

**In the wild.** [Real networks]({_IN_THE_WILD}) scores every layer of {TRAINED} against every
layer of its twin.""",
    remember="""**Beating chance does not show that training made the likeness.** Report your score
beside those of an untrained network and of the raw inputs, and ask how far it rises above them.""",
)
