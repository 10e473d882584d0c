"""The HTML of each part of the page."""

from collections.abc import Sequence
from html import escape
from typing import Literal

import numpy as np

from cka_core.derivation import Derivation, exact_matrix
from cka_core.errors import InputError
from cka_explorer.figures.prose import prose
from cka_explorer.figures.steps import (
    BY_DOT_PRODUCTS,
    BY_FEATURES,
    BY_SAMPLES,
    FORMULA,
    LARGEST_SHOWN_DENOMINATOR,
    Step,
    maths,
    steps_html,
)
from cka_explorer.formatting import SCORE_DECIMALS, write_number
from cka_explorer.readers.limits import TooLargeError
from cka_explorer.readers.typed import TypedMatrix
from cka_explorer.scenes.parameters import Settings
from cka_explorer.scenes.points import read_points, write_points
from cka_explorer.scenes.sitemap import link_to
from cka_explorer.scenes.views import Content, action_button, button, button_row, headline
from cka_explorer.views.by_hand import handouts, matrices, sheets
from cka_explorer.views.by_hand.answers import read_typed_matrix
from cka_explorer.views.by_hand.checking import Match, check
from cka_explorer.views.by_hand.documents import FORMATS, fit_to_paper
from cka_explorer.views.by_hand.feedback import feedback
from cka_explorer.views.by_hand.matrices import MAX_COLUMNS, MAX_ROWS
from cka_explorer.views.by_hand.practice import Problem
from cka_explorer.views.by_hand.slips import Quantity, right_values

_HINTS = {
    "Text": "Type one point on each line, or paste from NumPy, R, MATLAB, LaTeX or a spreadsheet. "
    "A change counts when you leave the box.",
    "Grid": "Each row is one point. A paste fills in from its cell, and a paste into the first "
    "cell replaces the whole matrix.",
}
_LIMITS = f"Fractions such as 1/3 stay exact. A matrix can be up to {MAX_ROWS} × {MAX_COLUMNS}."
_REFUSED = (
    f"Nothing was pasted: from that cell, the text makes no matrix of up to {MAX_ROWS} rows and "
    f"{MAX_COLUMNS} columns. Paste less, or paste it into the first cell to see why."
)
_METHOD = (
    f"<details><summary>Remind me how</summary><p>{sheets.METHOD.remark}</p>{maths(FORMULA)}"
    "</details>"
)
_ROUTES = {
    BY_DOT_PRODUCTS: "This one needs only dot products.",
    BY_FEATURES: "This one is shorter when there are few columns (features).",
    BY_SAMPLES: "This one compares the rows (samples), in the notation that papers use.",
}
NOTHING_TO_CHECK = '<p class="aside">An answer can be checked once both matrices can be read.</p>'
_BEFORE_A_VERDICT = (
    '<p class="aside awaiting">The verdict appears here. If an answer is wrong, the checker looks '
    "for a slip that would give it, such as forgetting to centre.</p>"
)
_BOXES = {"right": "callout", "doubt": "notice", "wrong": "problem", "error": "problem"}


def message(kind: Literal["right", "doubt", "wrong", "error"], html: str) -> str:
    role = ' role="alert"' if kind == "error" else ""
    return f'<div class="{_BOXES[kind]} message {kind}"{role}>{html}</div>'


def given(derivation: Derivation) -> str:
    return f'<div class="given" tabindex=0>{maths(handouts.given_line(derivation))}</div>'


def _grid(settings: Settings, key: str) -> Content:
    """For web/grid.js, or nothing if that side has no grid."""
    if settings.entry != "Grid" or key in settings.hidden:
        return ""
    cells = matrices.cells_of(settings[key])
    if not cells:
        return ""
    return {"kind": "grid", "key": key, "cells": cells, "most": [MAX_ROWS, MAX_COLUMNS]}


def grids(settings: Settings) -> list[Content]:
    """X and Y always keep their places in the list."""
    return [_grid(settings, "x"), _grid(settings, "y")]


def _read_side(settings: Settings, key: str) -> TypedMatrix:
    """Raises InputError, which for a grid names the cell."""
    text, name = settings[key], key.upper()
    cells = matrices.cells_of(text) if settings.entry == "Grid" else None
    matrices.check_cells(cells or [], name)
    typed = matrices.reading_of(text, name)
    # Text that a grid wrote has one meaning.
    return typed._replace(doubt="") if cells and text == matrices.text_of(cells) else typed


def readings(settings: Settings) -> str:
    """How each side was read, and whatever stands in the way of a score."""
    summaries, errors = [], []
    doubts = [_REFUSED] if settings.refused else []
    for key in "xy":
        try:
            typed = _read_side(settings, key)
        except InputError as error:
            errors.append(error)
            continue
        if key not in settings.hidden:
            summary = f"{key.upper()} is {typed.summary}."
            summaries.append(summary)
            if typed.doubt:
                doubts.append(f"{summary} {typed.doubt}")
    if not errors:
        try:
            matrices.derivation_of(settings.x, settings.y)
        except InputError as error:
            errors.append(error)
    html = f'<p class="aside">{escape(" ".join(summaries))}</p>'
    html += "".join(message("doubt", escape(doubt)) for doubt in doubts)
    for problem in errors:
        onward = ""
        if isinstance(problem, TooLargeError):
            onward = f' <a href="{link_to("your_data")}">Compare larger matrices on Your data</a>.'
        html += message("error", escape(str(problem)) + onward)
    return html


def typing(settings: Settings) -> str:
    """What stands below the reader's own matrices."""
    example = {key: text for key, text in matrices.EXAMPLE.items() if key not in settings.hidden}
    hints = f"<p>{_HINTS[settings.entry]} {_LIMITS}</p>"
    html = button("Worked example", example)
    html += f"<details><summary>What can I type?</summary>{hints}</details>"
    return html + _METHOD if settings.secret else html


def task(problem: Problem, derivation: Derivation, *, has_python: bool) -> str:
    """Without Python there is no row of buttons, so the reminder stands here."""
    html = f'<p class="task">{sheets.TASKS[problem.level]}</p>{given(derivation)}'
    return html if has_python else html + _METHOD


def practising(settings: Settings) -> str:
    """What stands below a practice problem."""
    if "problem" in settings.hidden:
        return _METHOD
    return action_button("Next problem", "next") + _METHOD


def steps_heading(settings: Settings) -> str:
    html = "<h2>Every step</h2>"
    if "route" not in settings.hidden:
        html += f"<p>There are three routes to the same score. {_ROUTES[settings.route]}</p>"
    return html


def working(steps: Sequence[Step]) -> str:
    lines = (line for step in steps for line in step.lines)
    return f"<div{fit_to_paper(lines)}>{steps_html(steps)}</div>"


def no_score(reason: str) -> str:
    return f'<div class="score" aria-hidden="true">?</div><p>{reason}</p>'


def score(derivation: Derivation, insight: str) -> str:
    squared = derivation.squared_score
    if undefined := derivation.score.undefined:
        note = f"There is no score, because {undefined.explanation}."
    elif squared and squared.denominator > LARGEST_SHOWN_DENOMINATOR:
        note = f"Its square, CKA², is about {write_number(squared, SCORE_DECIMALS).text}. {insight}"
    else:
        note = f"Its square, CKA², is exactly {squared}. {insight}"
    return f"{headline('Linear CKA', derivation.score)}<p>{note}</p>"


def _judgement(derivation: Derivation, quantity: Quantity, text: str, secret: bool) -> str:
    try:
        verdict = check(derivation, quantity, text)
    except InputError as error:
        return message("error", escape(str(error)))
    html = prose(feedback(verdict, secret=secret)).replace("≈ ", "≈&nbsp;")
    if verdict.typed_shape and not verdict.match.is_right:
        html += escape(read_typed_matrix(text).doubt)
    if other := verdict.right_for:
        return message("doubt", html + button(f"Check it as “{other.label}”", {"step": other}))
    if verdict.match.is_right:
        return message("right", html)
    return message("wrong" if verdict.match is Match.WRONG else "doubt", html)


def verdict(derivation: Derivation, settings: Settings, *, secret: bool) -> str:
    quantity, text = Quantity(settings.step), settings.answer
    hint = "Type a decimal, a fraction, a formula such as 3/sqrt(20), or “undefined”."
    if isinstance(right_values(derivation)[quantity], np.ndarray):
        hint = "Type the numbers with a semicolon after each row, such as 1 -2; 0.5 1/3."
    judged = _judgement(derivation, quantity, text, secret) if text.strip() else ""
    # Leaving the box is what sends the answer, so the button only has to take the focus.
    check_button = f'<button class="primary">Check</button><span class="aside">{hint}</span>'
    feedback = f'<div class="feedback" aria-live="polite">{judged}</div>'
    return button_row(check_button) + feedback + ("" if judged else _BEFORE_A_VERDICT)


def reveal_buttons(revealed: int, total: int) -> str:
    """The first is one button throughout, so that it keeps the keyboard's focus."""
    if revealed >= total:
        return button_row(button("Hide the steps", {"revealed": "0"}))
    label = f"Reveal step {revealed + 1} of {total}"
    following = button(label, {"revealed": str(revealed + 1)})
    return button_row(following, button("Reveal all", {"revealed": str(total)}))


def link_to_explore(derivation: Derivation) -> str:
    """If the picture there can hold both matrices. A column of zeros changes no score."""
    link = {"representation": "Free"}
    for half in (derivation.x, derivation.y):
        points = half.data
        if points.shape[1] == 1:
            points = np.hstack([points, exact_matrix([[0]] * len(points))])
        text = write_points(points)
        link[half.name.lower()] = text
        try:
            if not np.array_equal(read_points(text, half.name), points):
                return ""
        except InputError:
            return ""
    address = escape(link_to("explore", **link))
    return f'<a class="button" href="{address}">Drag these points in Explore</a>'


def downloads() -> str:
    forms = (action_button(form, "save", form) for form in (*FORMATS, "NumPy script"))
    return "<h2>Save the working</h2><p>Each file holds all three routes.</p>" + button_row(*forms)


def sheet_heading(settings: Settings) -> str:
    return (
        "<h2>A sheet for a class</h2>"
        f"<p>The sheet gives the formula, problems from number {settings.problem} on, and four "
        f"questions that ask why. The key works each problem {settings.route.lower()}. Choose Web "
        "page for a file that prints from your browser.</p>"
        '<p class="aside">A student who has a problem’s number can look it up here. For a '
        "different sheet for each student, run the command <code>cka-explorer sheets</code>.</p>"
    )


def sheet_buttons(settings: Settings) -> str:
    def group(words: str, *labels: str) -> str:
        buttons = (action_button(label, "sheet", label) for label in labels)
        return f"<div><p>{words}</p>{button_row(*buttons)}</div>"

    mixed = group("Mix the three levels, easiest first:", "Mixed sheet", "Mixed key")
    return mixed + group(f"Or keep to the level “{settings.level}”:", "Sheet", "Key")
