"""The words around the heatmap: the six findings, a prediction, and what any other pair shows."""

from collections.abc import Sequence
from html import escape

import numpy as np

from cka_explorer.data.networks import NETWORKS
from cka_explorer.data.networks.things import THINGS
from cka_explorer.figures.prose import aside, prose
from cka_explorer.formatting import two_decimals
from cka_explorer.scenes.contents import Entry, contents_part
from cka_explorer.scenes.parameters import Settings
from cka_explorer.scenes.sitemap import link_to
from cka_explorer.scenes.views import button, button_row
from cka_explorer.views.networks import scores
from cka_explorer.views.networks.findings import FINDINGS, Finding
from cka_explorer.views.networks.measures import LINEAR, MEASURES
from cka_explorer.views.networks.scores import Depth

ASK, LETTERS = "ask", ("a", "b", "c")
_PLAIN_SCORE = {"measure": LINEAR.name, "remove_main": "false"}

ON_THINGS = aside(
    f"Each network saw {len(THINGS)} things like these, or read their names. CKA asks if two "
    "layers group them alike."
)
ON_BASELINES = aside(
    "The grey bars are baselines. Chance pairs each thing in X with a random thing in Y."
)
LIMITS = prose(
    f"""## What this page cannot show

- **There are only {len(THINGS)} things, and they are drawings.** The networks were trained on
  photographs or on whole texts, so emoji and lone names are unusual inputs. Papers use thousands of
  natural ones. A score from so few is well above 0 by chance, and would change with the things.
- **Each layer is averaged over positions:** over all parts of a picture, or all tokens of a name.
  What a layer knows about *where* something is has been lost. Our “layer” is a whole block, so
  ResNet-50 has 16. Layer 0 of a network that reads is its table of words.
- **We chose the things and their groups.** They are model-labelled, and come from no published
  data set. Eight clear groups are easy for networks to agree on, though none was told of them.
- **Each network was trained once.** The page cannot say how another training run would differ.

To compare networks and inputs of your own, go to [Your data]({link_to("your_data")})."""
)
CREDIT = aside(
    "The drawings are Google’s [Noto Emoji](https://github.com/googlefonts/noto-emoji). The models "
    "are "
    + ", ".join(
        f"[{model}](https://huggingface.co/{model})"
        for model in dict.fromkeys(each.model for each in NETWORKS.values() if each.model)
    )
    + ". All are under the [Apache License 2.0](https://www.apache.org/licenses/LICENSE-2.0). In "
    "Python, `cka_explorer.load_example` gives these layers."
)


def _opening(finding: Finding, *, asks: bool) -> dict[str, str]:
    changes = {"x_network": finding.x.network, "y_network": finding.y.network}
    return changes | {"x_layer": "", "y_layer": "", "guess": ASK if asks else ""} | _PLAIN_SCORE


def contents(current: Finding | None, *, asks: bool) -> str:
    entries = []
    for finding in FINDINGS:
        is_current = finding is current
        changes = _opening(finding, asks=asks and not is_current)
        entries.append(Entry(finding.name, changes, is_current))
    return contents_part("Finding", entries)


def onward(current: Finding | None, *, asks: bool, has_more: bool) -> str:
    """With `has_more`, it also says that the page goes on below the way to the next finding."""
    later = FINDINGS[FINDINGS.index(current) + 1 :] if current else ()
    if not later:
        return ""
    look = 'class="primary" data-show=".part-claim"'
    following = button(f"Next: {later[0].question}", _opening(later[0], asks=asks), look)
    reading_on = '<span class="aside">Or read on, to look inside the chosen cell.</span>'
    return button_row(following, reading_on if has_more else "")


def question(finding: Finding | None, settings: Settings) -> str:
    if finding:
        words = finding.question
    elif settings.x_network == settings.y_network:
        words = f"How alike are the layers of {settings.x_network}?"
    else:
        words = f"How alike are {settings.x_network} and {settings.y_network}?"
    return f'<h2 tabindex="-1">{words}</h2>'


def prediction(finding: Finding) -> str:
    guesses = zip(LETTERS, finding.guesses, strict=True)
    buttons = [button(guess, {"guess": letter}) for letter, guess in guesses]
    skip = button("Skip, and show me", {"guess": ""}, 'class="quiet"')
    words = prose(
        "**Predict first.** A heatmap will score each layer of X, in its rows, against each layer "
        f"of Y.\n\n**{finding.question}** {finding.prediction}"
    )
    return f'<div class="card predict">{words}{button_row(*buttons)}{button_row(skip)}</div>'


def _reply(finding: Finding, letter: str) -> str:
    place = LETTERS.index(letter)
    guess = escape(finding.guesses[place])
    if place == finding.right_guess:
        return f'<p class="expectation">You predicted “{guess}”, and you were right.</p>'
    return f'<p class="expectation">You predicted “{guess}”. Here is what happens.</p>'


def _on_other_settings(settings: Settings) -> str:
    """A finding's numbers are those of the plain score, whatever the heatmap shows just now."""
    if settings.measure == LINEAR.name and not settings.remove_main:
        return ""
    back = button("Show that heatmap", _PLAIN_SCORE, 'class="quiet"')
    return f'<p class="aside">This finding is by linear CKA, with no direction removed. {back}</p>'


def result(finding: Finding, settings: Settings) -> str:
    if settings.guess in LETTERS:
        lead = _reply(finding, settings.guess)
    else:
        lead = f'<p class="expectation">{finding.prediction}</p>'
    words = prose(finding.result.format(**finding.facts()))
    return f'{lead}<div class="result">{words}</div>{_on_other_settings(settings)}'


def why(finding: Finding) -> str:
    words = f"## What lies behind it\n\n{finding.why}"
    return prose(words.format(**finding.facts())) + aside(f"Read more in {finding.source}")


def extremes(settings: Settings) -> str:
    """For a pair of networks that no finding is about."""
    x, y, measure = settings.x_network, settings.y_network, MEASURES[settings.measure]
    grid = scores.grid(x, y, measure, settings.remove_main)
    low, high = two_decimals(grid.min()), two_decimals(grid.max())
    if low == high:
        return prose(f"Every cell rounds to **{high}**.")

    def layers_at(place: np.intp) -> str:
        row, column = divmod(int(place), grid.shape[1])
        down, across = Depth(x, NETWORKS[x].layer_names[row]), NETWORKS[y].layer_names[column]
        return f"{down.title} and {Depth(y, across).title}"

    lowest = f"The lowest score is **{low}**, between {layers_at(grid.argmin())}."
    if x == y:
        return prose(f"Each layer scores 1 with itself, on the diagonal. {lowest}")
    return prose(f"The highest score is **{high}**, between {layers_at(grid.argmax())}. {lowest}")


def about(names: Sequence[str]) -> str:
    """A line on each side's network."""
    lines = [f"<p>{name} is {NETWORKS[name].description}.</p>" for name in dict.fromkeys(names)]
    return f'<div class="about aside">{"".join(lines)}</div>'
