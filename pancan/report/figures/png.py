"""Pixels as PNG, ten times as fast as Pillow, which tries every row filter and has no switch to stop it.

Figures are mostly flat colour, and come out no larger without filters.
"""

import struct

import numpy as np
import pandas as pd
from isal import isal_zlib

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_INDEXED, _RGBA = 3, 6  # the format's colour types
_PALETTE_SIZE, _INCHES_PER_METRE = 256, 39.37


def as_png(rgba: np.ndarray, dpi: float) -> bytes:
    """`rgba` is rows x columns x 4 bytes, with the top row first."""
    dots = round(dpi * _INCHES_PER_METRE)
    return _file(rgba, _RGBA, _chunk(b"pHYs", struct.pack(">IIB", dots, dots, 1)))


def as_palette_png(rgba: np.ndarray) -> bytes | None:
    """Takes a little longer, and halves the size. None where a palette would lose colours."""
    codes, colours = pd.factorize(np.ascontiguousarray(rgba).view(np.uint32).ravel())
    if len(colours) > _PALETTE_SIZE:
        return None
    palette = colours.view(np.uint8).reshape(-1, 4)
    described = _chunk(b"PLTE", palette[:, :3].tobytes()) + _chunk(b"tRNS", palette[:, 3].tobytes())
    return _file(codes.astype(np.uint8).reshape(rgba.shape[:2]), _INDEXED, described)


def _file(pixels: np.ndarray, colour_type: int, described: bytes) -> bytes:
    height, width = pixels.shape[:2]
    header = _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, colour_type, 0, 0, 0))
    deflater = isal_zlib.compressobj(2)
    rows = [deflater.compress(b"\0" + row.tobytes()) for row in pixels]  # the zero says "no filter"
    data = _chunk(b"IDAT", b"".join([*rows, deflater.flush()]))
    return _SIGNATURE + header + described + data + _chunk(b"IEND", b"")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", isal_zlib.crc32(kind + data))
