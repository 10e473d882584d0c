"""The list of a page's parts, for a page that shows one question at a time.

Its view needs `web.contents_styles()`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cka_explorer.scenes.views import button


class Entry(NamedTuple):
    name: str
    changes: Mapping[str, str]  # that open it, as the text of a link
    is_current: bool
    is_advanced: bool = False


def _list_of(entries: Sequence[Entry]) -> str:
    items = ""
    for entry in entries:
        attributes = 'aria-current="step"' if entry.is_current else ""
        items += f"<li>{button(entry.name, entry.changes, attributes)}</li>"
    return f"<ol>{items}</ol>"


def contents_part(noun: str, entries: Sequence[Entry]) -> str:
    """On a narrow screen the list waits behind a line such as "Part 2 of 12"."""
    place = next((number for number, entry in enumerate(entries, 1) if entry.is_current), None)
    opener = f"{noun} {place} of {len(entries)}" if place else f"{len(entries)} {noun.lower()}s"
    lists = _list_of([entry for entry in entries if not entry.is_advanced])
    if advanced := [entry for entry in entries if entry.is_advanced]:
        lists += f'<div><p class="kicker">Advanced</p>{_list_of(advanced)}</div>'
    return f'<details><summary>{opener}</summary></details><nav aria-label="{noun}s">{lists}</nav>'
