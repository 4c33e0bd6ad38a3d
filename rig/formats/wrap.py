"""Mirrored and clamped textures as repeating ones, which are all that the game has."""

from dataclasses import dataclass
from math import ceil, log2
from typing import Literal

import numpy as np

from rig import Texture, decode_texture, encode_texture
from rig.arrays import Floats, Ints

Wrap = Literal["repeat", "mirror", "clamp"]

_SLACK = 0.002  # UVs this far over an edge are an artist's rounding, and not worth a larger texture
_MOST_TILES = 16
_LARGEST = 4096  # pixels a side to which a texture may grow


@dataclass(frozen=True)
class Window:
    """What a new texture shows along one axis, counted in widths of the old one."""

    wrap: Wrap = "repeat"
    start: float = 0.0
    tiles: int = 1


def unwrapped(values: Floats, triangles: Ints, wrap: Wrap) -> tuple[Floats, Window]:
    """One UV coordinate (vertices,) for a texture that repeats, and what that texture must show."""
    if wrap == "repeat" or (values.min() >= -_SLACK and values.max() <= 1 + _SLACK):
        return values, Window()
    low, high = values[triangles].min(axis=1), values[triangles].max(axis=1)
    if wrap == "mirror":
        if (np.floor(low + _SLACK) >= np.floor(high - _SLACK)).all():  # No triangle lies across a fold.
            return 1 - np.abs(values % 2 - 1), Window()
        return values / 2, Window(wrap, 0.0, 2)
    # Only triangles that touch the picture need their true UVs: the others are all of the edge's colour.
    touching = (high > 0) & (low < 1)
    reach = max(-low[touching].min(initial=0), high[touching].max(initial=1) - 1)
    margin = 0.25  # keeps clear of the new edge, where the two sides blend
    tiles = min(1 << ceil(log2(1 + 2 * (reach + margin))), _MOST_TILES)
    start = (1 - tiles) / 2
    return (np.clip(values, start + margin, start + tiles - margin) - start) / tiles, Window(wrap, start, tiles)


def spread(texture: Texture, spans: tuple[Window, Window]) -> Texture:
    """The texture over these spans of U and V."""
    image = decode_texture(texture)
    width, height = (min(side, max(side, _LARGEST) // span.tiles) for side, span in zip(image.size, spans, strict=True))
    pixels = np.asarray(image.resize((width, height)))
    for axis, span, side in ((1, spans[0], width), (0, spans[1], height)):
        places = np.floor(np.arange(side * span.tiles) + span.start * side).astype(int)
        mirrored = np.minimum(places, 2 * side - 1 - places)
        pixels = pixels.take(mirrored if span.wrap == "mirror" else places, axis=axis, mode="clip")
    return encode_texture(texture.name, pixels)
