"""The game's three maps, each baked from a material's textures and factors. Equal ones compare equal."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from PIL import Image

from rig import Material, Texture, decode_texture, to_linear, to_srgb
from rig.arrays import Floats
from tpactool.formats.material import ALBEDO_SLOT, NORMAL_SLOT, SPECULAR_SLOT

_LEVELS = np.arange(256, dtype=np.uint8)
_WHITE = (255, 255, 255, 255)


@dataclass(frozen=True)
class AlbedoMap:
    SLOT: ClassVar = ALBEDO_SLOT
    SUFFIX: ClassVar = "d"

    texture: Texture | None
    colour: tuple[float, float, float, float]
    keeps_alpha: bool

    def baked(self) -> tuple[Image.Image, str]:
        image = _image(self.texture, _WHITE)
        if self.colour != (1, 1, 1, 1):
            tables = [to_srgb(to_linear(_LEVELS) * factor) for factor in self.colour[:3]]
            image = image.point([*np.concatenate(tables).tolist(), *_table(_LEVELS / 255 * self.colour[3])])
        see_through = self.keeps_alpha and image.getchannel("A").getextrema() != (255, 255)
        return image, "DXT5" if see_through else "DXT1"


@dataclass(frozen=True)
class NormalMap:
    SLOT: ClassVar = NORMAL_SLOT
    SUFFIX: ClassVar = "n"

    texture: Texture | None

    def baked(self) -> tuple[Image.Image, str]:
        return green_flipped(_image(self.texture, (128, 127, 255, 255))), "BC5"


@dataclass(frozen=True)
class SpecularMap:
    """A mesh without one is reported to turn black in shade."""

    SLOT: ClassVar = SPECULAR_SLOT
    SUFFIX: ClassVar = "s"

    metallic_roughness: Texture | None
    occlusion: Texture | None
    metallic: float
    roughness: float

    def baked(self) -> tuple[Image.Image, str]:
        surface = _image(self.metallic_roughness, _WHITE)
        shade = (
            surface if self.occlusion and self.occlusion == self.metallic_roughness else _image(self.occlusion, _WHITE)
        )
        size = max(surface.width, shade.width), max(surface.height, shade.height)
        bands = (
            surface.getchannel("B").point(_table(_LEVELS / 255 * self.metallic)),
            surface.getchannel("G").point(_table(1 - _LEVELS / 255 * self.roughness)),
            shade.getchannel("R"),
            Image.new("L", size, 255),
        )
        del surface, shade  # Each may be as large as the result.
        return Image.merge("RGBA", [band.resize(size, Image.Resampling.BILINEAR) for band in bands]), "DXT1"


GameMap = AlbedoMap | NormalMap | SpecularMap


def maps_of(material: Material) -> tuple[AlbedoMap, NormalMap, SpecularMap]:
    return (
        AlbedoMap(material.colour_map, material.colour, material.alpha != "opaque"),
        NormalMap(material.normal_map),
        SpecularMap(material.metallic_roughness_map, material.occlusion_map, material.metallic, material.roughness),
    )


def green_flipped(image: Image.Image) -> Image.Image:
    """Between glTF's normal maps, whose green points up the image, and the game's, whose green points down."""
    levels = list(range(256))
    return image.point([*levels, *reversed(levels), *levels * (len(image.getbands()) - 2)])


def _image(texture: Texture | None, flat: tuple[int, int, int, int]) -> Image.Image:
    return decode_texture(texture) if texture else Image.new("RGBA", (4, 4), flat)


def _table(values: Floats) -> list[int]:
    return list(np.rint(255 * np.clip(values, 0, 1)).astype(int).tolist())
