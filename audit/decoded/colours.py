"""The colour that a body is painted."""

from contextlib import suppress

import numpy as np

from racekit_common import RacekitError
from rig import decode_texture
from rig.human import HUMAN
from tpactool import AssetIndex, read_body

_PIXELS = 32
_MUCH = 0.25  # Of its vertices. The rest may be cloth and leather.
_CLEARLY = 1.05  # A grey texture, made to be tinted, has channels within a few percent.


def is_green_or_blue(index: AssetIndex, metamesh: str) -> bool | None:
    """Human skin of any tone has more red than either. None if its textures can't be read."""
    colours = []
    with suppress(RacekitError):
        for mesh in read_body(index, HUMAN, [metamesh], _PIXELS).meshes:
            if mesh.material.colour_map:
                image = np.asarray(decode_texture(mesh.material.colour_map).convert("RGB"))
                columns, rows = (mesh.uvs % 1 * image.shape[1::-1]).astype(int).T
                colours.append(image[rows % len(image), columns % image.shape[1]])
    if not colours:
        return None
    red, green, blue = np.concatenate(colours).T
    return bool(np.mean(np.maximum(green, blue) > _CLEARLY * red) > _MUCH)
