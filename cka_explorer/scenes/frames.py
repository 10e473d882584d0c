"""What is made ahead, so that the browser can follow the hand with no wait."""

from typing import Any

from cka_explorer.scenes.parameters import Settings, Slider
from cka_explorer.scenes.views import View, contents

LANDSCAPE = "landscape"


def offered(view: View, settings: Settings) -> dict[str, Settings]:
    """What a hand could reach for, each with the settings that its parcel depends on.

    A slider's frames do not depend on where it stands, so moving it finds them in a cache.
    """
    sliders = view.live_sliders(settings, settings.hidden)
    found = {slider.key: settings | {slider.key: slider.default} for slider in sliders}
    return found | ({LANDSCAPE: settings} if view.landscape else {})


def parcel(view: View, settings: Settings, name: str) -> dict[str, Any]:
    """One of `offered`. It is true only while the browser shows the settings that it has `held`."""
    hidden_parts = (view.parts[each] for each in settings.hidden & view.parts.keys())
    assumed = {key for part in hidden_parts for key in part.assumes}
    rows = (row for row in view.parameters if row.counts(settings) and row.key not in assumed)
    held = {row.key: row.write(settings[row.key]) for row in rows}
    label = {"hand": name, "page": view.name, "held": held, "hidden": sorted(settings.hidden)}
    if name == LANDSCAPE:
        return label | {"handles": (view.landscape and view.landscape(settings)) or {}}
    slider = view.table[name]
    assert view.frames and isinstance(slider, Slider)
    scenes = view.frames(view.table.changed(settings, {name: slider.default}), slider)
    # Most parts stay the same from one stop to the next, and then stand in the pool once.
    pool: list[object] = []
    places: dict[str, dict[str, int]] = {}
    before: dict[str, int] = {}
    for value, scene in zip(slider.values(), scenes, strict=True):
        frame = places[slider.write(value)] = {}
        for part, content in contents(scene, settings.hidden, slow=False).items():
            if part not in before or pool[before[part]] != content:
                before[part] = len(pool)
                pool.append(content)
            frame[part] = before[part]
    return label | {"scenes": places, "pool": pool}
