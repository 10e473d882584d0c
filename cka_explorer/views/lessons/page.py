"""A page of lessons: one at a time, and all of one shape."""

from collections.abc import Sequence
from functools import cache, lru_cache

from cka_explorer.figures.prose import aside, prose
from cka_explorer.scenes.contents import Entry, contents_part
from cka_explorer.scenes.parameters import Settings
from cka_explorer.scenes.views import (
    Controls,
    Part,
    Parts,
    Scene,
    View,
    button,
    headline,
    one_by_one,
)
from cka_explorer.views.lessons.controls import page_parameters
from cka_explorer.views.lessons.lesson import Lesson, Shown, further
from cka_explorer.web import beside, contents_styles

_SLOTS = ("head", "text", "task", Controls("controls"), "lead", "foot")
_PARTS = {
    "contents": Part("List of parts", "head", in_tour=False, within="part"),
    "claim": Part("The question", "text", in_tour=False),
    "text": Part("Explanation", "text", answer=True),
    "bridge": Part("From two clouds to one plot", "text", answer=True, within="text"),
    "predict": Part("Prediction", "task", in_tour=False, within="text", assumes={"guess": "skip"}),
    "try": Part("What to try", "task", in_tour=False, within="text"),
    "score": Part("Score", "lead", essential=True, answer=True),
    "beside": Part("Numbers beside the score", "lead", answer=True, within="score"),
    "data": Part("The data", "lead"),
    "picture": Part("First figure", "lead", essential=True),
    "kernels": Part("", "lead", essential=True, within="picture"),
    "comparison": Part("Second figure", "lead", essential=True, answer=True),
    "working": Part("", "lead", essential=True, answer=True, within="score"),
    "caption": Part("How to read the figure", "lead", within="text picture"),
    "finding": Part("What the figure shows, and why", "foot", answer=True),
    "remedy": Part("What to remember", "foot", within="finding"),
    "summary": Part("", "text", essential=True, answer=True),
    "onward": Part("Way to the next part", "foot", in_tour=False, within="part"),
    "details": Part("Going further", "foot", answer=True),
    "sources": Part("Sources", "foot", answer=True),
}


def _contents(lessons: Sequence[Lesson], current: Lesson) -> str:
    entries = [
        Entry(lesson.name, {"part": lesson.name}, lesson is current, lesson.advanced)
        for lesson in lessons
    ]
    return contents_part("Part", entries)


def _onward(following: Lesson) -> str:
    lead_in = "Next part (advanced)" if following.advanced else "Next part"
    attributes = 'class="primary" data-show=".part-claim"'
    return button(f"{lead_in}: {following.question}", {"part": following.name}, attributes)


def _standing_parts(lessons: Sequence[Lesson], lesson: Lesson) -> Parts:
    """Those that no control changes."""
    parts: Parts = {
        "contents": _contents(lessons, lesson),
        "claim": f'<h2 tabindex="-1">{lesson.question}</h2>',
    }
    if lesson.text:
        parts["text"] = prose(lesson.text)
    if lesson.to_try:
        parts["try"] = prose(f"### Try this\n{lesson.to_try}")
    if lesson.caption:
        parts["caption"] = aside(lesson.caption)
    if lesson.details:
        parts["details"] = further(lesson.details)
    if lesson.sources:
        label = "Source" if len(lesson.sources) == 1 else "Sources"
        parts["sources"] = aside(f"{label}: {' '.join(lesson.sources)}")
    if lesson is not lessons[-1]:
        parts["onward"] = _onward(lessons[lessons.index(lesson) + 1])
    return parts


def _result_parts(lesson: Lesson, shown: Shown) -> Parts:
    parts: Parts = dict(shown.parts)
    if shown.score:
        score = headline(shown.label, shown.score)
        if error := shown.score.undefined:
            score += aside(f"There is no score: {error.explanation}.")
        parts["score"] = score
    if shown.beside:
        pairs = (
            f"<div><dt>{name}</dt><dd>{text}</dd></div>" for name, text in shown.beside.items()
        )
        parts["beside"] = f"<dl>{''.join(pairs)}</dl>"
    if shown.finding:
        finding = prose(f"## What the figure shows\n{shown.finding}")
        parts["finding"] = finding + prose(f"## Why\n{lesson.why}")
        remember = f'<p class="kicker">Remember</p>{prose(lesson.remember)}'
        parts["remedy"] = f'<div class="callout">{remember}</div>'
    return parts


def lesson_page(name: str, heading: str, lessons: Sequence[Lesson]) -> View:
    """The view of the page called `name` in sitemap.py."""
    parameters = page_parameters([(lesson.name, lesson.parameters) for lesson in lessons])
    by_name = {lesson.name: lesson for lesson in lessons}

    @cache
    def standing(part: str) -> Parts:
        return {"title": f"<h1>{heading}</h1>"} | _standing_parts(lessons, by_name[part])

    @lru_cache(maxsize=1024)
    def scene(settings: Settings) -> Scene:
        lesson = by_name[settings.part]
        shown = lesson.show(settings)
        parts = standing(lesson.name) | _result_parts(lesson, shown)
        return Scene(shown.score, parts, lambda: shown.facts)

    return View(
        name,
        parameters,
        _PARTS,
        scene,
        frames=one_by_one(scene),
        styles=contents_styles() + beside(__file__, "style.css") + beside(__file__, "panel.css"),
        figure_styles=beside(__file__, "figures.css"),
        slots=_SLOTS,
    )
