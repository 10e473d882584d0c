"""A matrix as an image inside an SVG, for when it has too many cells to write numbers in."""

import base64
import struct
import zlib

import numpy as np

from cka_core.validation import Matrix
from cka_explorer.figures.palette import SIGNED

_STOPS = np.linspace(-1, 1, len(SIGNED))
_CHANNELS = np.array([list(bytes.fromhex(colour[1:])) for colour in SIGNED]).T


def signed_png(shares: Matrix) -> str:
    """A data address with a pixel for each cell. −1 is the palest, and 1 the darkest."""
    pixels = np.dstack([np.interp(shares, _STOPS, each) for each in _CHANNELS]).round()
    rows = np.insert(pixels.astype(np.uint8).reshape(len(shares), -1), 0, 0, axis=1)
    head = struct.pack(">IIBBBBB", *shares.shape[::-1], 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + head, b"IDAT" + zlib.compress(rows.tobytes(), 1), b"IEND")
    body = b"".join(struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + body).decode()
