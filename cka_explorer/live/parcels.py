"""Scenes as the browser gets them. A class asks for the same few, so visitors share the work."""

import gzip
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock
from typing import TypeVar

import orjson

from cka_explorer.scenes import frames
from cka_explorer.scenes.parameters import Settings
from cka_explorer.scenes.views import Content, Scene, View, contents

# Streamlit does not send an element again while it stays the same, so a large part travels alone.
_LARGEST_INLINE = 32_000
# Somebody is waiting for a scene, so it never queues behind what is made ahead of a move.
_SCENES, _AHEAD = Lock(), Lock()
Result = TypeVar("Result")


def shared(most: int, turn: Lock) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """A bounded cache whose misses take turns, so a class that asks at once computes it once."""

    def decorate(compute: Callable[..., Result]) -> Callable[..., Result]:
        slot_for: Callable[..., list[Result]] = lru_cache(most)(lambda *_: [])

        def look_up(*arguments: object) -> Result:
            if not (slot := slot_for(*arguments)):
                with turn:
                    slot[:] = slot or [compute(*arguments)]
            return slot[0]

        return look_up

    return decorate


def as_json(value: object) -> bytes:
    """NaN becomes null, which Plotly draws as a gap."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)


def _zipped(value: object) -> bytes:
    return gzip.compress(as_json(value), compresslevel=1, mtime=0)


@dataclass(frozen=True)
class Shipment:
    inline: orjson.Fragment  # each part, or the mark of its parcel
    parcels: dict[str, bytes]


@shared(256, _SCENES)
def shipment(view: View, settings: Settings) -> Shipment:
    """The whole scene, for settings from `View.for_scene`."""
    return packed(view.scene(settings) if view.frame else Scene(), settings.hidden)


def packed(scene: Scene, hidden: frozenset[str]) -> Shipment:
    inline: dict[str, object] = {}
    parcels = {}
    for name, part in contents(scene, hidden).items():
        inline[name] = orjson.Fragment(text := as_json(part))
        if len(text) > _LARGEST_INLINE:
            inline[name], parcels[name] = _parcel(name, text)
    return Shipment(orjson.Fragment(as_json(inline)), parcels)


# X's heatmap is the same in most scenes.
@lru_cache(maxsize=8)
def _parcel(name: str, text: bytes) -> tuple[Content, bytes]:
    mark = f"{zlib.crc32(text)}-{len(text)}"
    parcel = {"part": name, "mark": mark, "content": orjson.Fragment(text)}
    return {"kind": "parcel", "mark": mark}, _zipped(parcel)


def _give_way() -> None:
    with _SCENES:  # waits for any scene that is being made
        time.sleep(0)  # and lets other visitors' runs have the interpreter


@shared(512, _AHEAD)
def ahead(view: View, settings: Settings, name: str) -> bytes:
    """One of `frames.offered`."""
    return _zipped(frames.parcel(view, settings, name, _give_way))
