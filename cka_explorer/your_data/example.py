"""The digits example. It is the same for everyone, so its results are shared between visitors."""

from dataclasses import replace

import numpy as np
import streamlit as st

from cka_core.formulas import Stack
from cka_explorer.data import digits
from cka_explorer.figures import charts, palette
from cka_explorer.hosting.jobs import Gate
from cka_explorer.live import controls, stage
from cka_explorer.live import session as sessions
from cka_explorer.scenes.sitemap import link_to
from cka_explorer.your_data import view
from cka_explorer.your_data.comparison import Comparison
from cka_explorer.your_data.layout import Layout, caption, choose_settings
from cka_explorer.your_data.results import show_comparison
from cka_explorer.your_data.work import Results, Worker

# A gate of its own, so that nobody's upload keeps the example waiting.
_GATE = Gate(1)
_RESULTS = Results(512)
# Scores this close, relative to their size, are a tie.
_TIE = 1e-9


def show_example(layout: Layout) -> None:
    with layout.controls:
        with st.container(horizontal=True):
            x = controls.show(view.X_NETWORK)
            y = controls.show(view.Y_NETWORK)
        images = controls.show(view.IMAGES)
        settings = choose_settings()
    settings = replace(settings, subsample=images if images < digits.IMAGES else None)
    paired = view.example_layers(sessions.settings())
    titles, worker = (f"X: {x}", f"Y: {y}"), Worker(_GATE, layout.status)
    comparison = Comparison(paired, titles, (x, y, images), _RESULTS, worker, private=False)
    with layout.controls, controls.section("about"):
        caption(
            "about",
            f"Each network has {len(digits.LAYERS)} inner layers of "
            f"{paired.xs[0].values.shape[1]} neurons. Seed 1, 2 and 3 learned to read handwritten "
            "digits, each from its own random start. None was trained on these images.",
        )
    grams, check = layout.below.columns(2, gap="large")
    if controls.shows("sanity_check"):
        with check, controls.section("sanity_check"):
            _show_sanity_check()
    show_comparison(comparison, settings, top=layout.top, below=grams)
    with grams, controls.section("credit"):
        st.caption(f"The images are in order of digit, from 0 to 9. {digits.CREDIT}")


def count_matches(scores: Stack) -> int:
    """How many rows of a stack of square matrices peak on the diagonal, and nowhere else."""
    own = np.diagonal(scores, axis1=-2, axis2=-1)
    others = np.where(np.eye(scores.shape[-1], dtype=bool), -np.inf, scores).max(axis=-1)
    return int((own - others > _TIE * np.abs(own)).sum())


def _sanity_figure() -> charts.Json:
    scores = digits.measure_scores()
    tried = next(iter(scores.values()))[..., 0].size
    names = sorted(scores, key=lambda name: -count_matches(scores[name]))
    found = [count_matches(scores[name]) for name in names]
    texts = [f"{count} of {tried}" for count in found]
    bars = charts.bars(found, [], colour=palette.SCORE, orientation="h", text=texts) | {
        "y": names,
        "textposition": "outside",
        "cliponaxis": False,
        "hovertemplate": "%{y}: %{text}<extra></extra>",
    }
    across = charts.axis("Counterpart found", (0, 1.35 * tried), tickvals=[0, tried / 2, tried])
    panel = charts.Panel(
        "", [bars], across, charts.axis(autorange="reversed", dtick=1, ticklabelstandoff=4)
    )
    alt = "How often each measure finds the counterpart. " + "; ".join(
        f"{name}: {text}" for name, text in zip(names, texts, strict=True)
    )
    return charts.figure(panel, alt=alt, height=3 + 1.5 * len(names))


def _show_sanity_check() -> None:
    """Kornblith et al.'s: is a layer most like its counterpart in another network?"""
    st.header("Which measures find the matching layer?", anchor=False)
    st.markdown(
        "Take a layer of one trained network, and ask which layer of another is most like it. "
        "The answer should be its counterpart, at the same depth (Kornblith et al., 2019). The "
        "bars count how often that answer is given by CKA, and by the other measures of likeness "
        f"that [Invariances]({link_to('invariances')}) describes."
    )
    stage.show("sanity-bars", _sanity_figure())
    st.caption(
        f"Each layer of the {len(digits.TRAINED)} trained networks was tried against each of the "
        f"others, on all {digits.IMAGES} images, whatever the controls say. A guess would be right "
        f"{1 / len(digits.LAYERS):.0%} of the time. The networks are small and the trials few, so "
        "do not read much into small gaps."
    )
