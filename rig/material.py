"""Metallic-roughness materials, with glTF's meanings."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Texture:
    name: str
    data: bytes  # an image file that Pillow reads; decoded only when needed


@dataclass(frozen=True)
class Material:
    """Each factor multiplies its map."""

    name: str
    colour: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)  # linear RGBA
    metallic: float = 0.0
    roughness: float = 0.8
    colour_map: Texture | None = None
    normal_map: Texture | None = None  # green points up the image
    metallic_roughness_map: Texture | None = None  # green is roughness, blue is metalness
    occlusion_map: Texture | None = None  # red
    alpha: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    two_sided: bool = False
