"""FBX keeps a map for each quality. A `Material` holds them as channels of fewer maps."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from racekit_common import RacekitError
from rig import Material, Texture, decode_texture, encode_texture

if TYPE_CHECKING:
    from PIL.Image import Image


def with_opacity_map(material: Material, mask: Texture) -> Material:
    """The material cut out by the mask's alpha or, if it has none, by its brightness."""
    # FBX has no flag for it, and a card of hair must show from behind.
    cut_out = replace(material, alpha="mask", two_sided=True)
    if material.colour_map and material.colour_map.data == mask.data:
        return cut_out
    images = _decoded(material.colour_map, mask)
    if images is None:
        return material
    colours, opacity = images
    alpha = opacity.getchannel("A")
    colours.putalpha(opacity.convert("L") if alpha.getextrema() == (255, 255) else alpha)
    return replace(
        cut_out, colour_map=encode_texture((material.colour_map or mask).name + "_cut_out", np.asarray(colours))
    )


def with_packed_map(material: Material, roughness: Texture | None, metallic: Texture | None) -> Material:
    """The material with separate roughness (or gloss) and metal maps joined into one."""
    if roughness and roughness == metallic:
        return replace(material, metallic_roughness_map=roughness, roughness=1.0, metallic=1.0)
    images = _decoded(roughness, metallic) if roughness or metallic else None
    if images is None:
        return material
    green, blue = (np.asarray(image.convert("L")) for image in images)
    if roughness and any(word in roughness.name.lower() for word in ("gloss", "smooth", "spec")):
        green = 255 - green
    return replace(
        material,
        metallic_roughness_map=encode_texture(
            f"{material.name}_metallic_roughness", np.dstack([np.full_like(green, 255), green, blue])
        ),
        roughness=1.0 if roughness else material.roughness,
        metallic=1.0 if metallic else material.metallic,
    )


def _decoded(*textures: Texture | None) -> "list[Image] | None":
    """All at one size, with white for a map that is absent. None if any can't be decoded."""
    from PIL import Image

    try:
        images = [decode_texture(one) if one else Image.new("RGBA", (1, 1), "white") for one in textures]
    except RacekitError:
        return None
    size = max(image.size for image in images)
    return [image.resize(size) for image in images]
