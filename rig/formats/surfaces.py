"""Fold the maps that files have into the few that a `Material` holds."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rig import Material, Texture, decode_texture, encode_texture, to_linear, to_srgb
from rig.arrays import Pixels

if TYPE_CHECKING:
    from PIL.Image import Image

Rgb = tuple[float, ...]

_BLACK = 0.04  # linear: no paint is darker, so a surface that is has its colour from glow or reflection
_METAL_SHINE = 0.25  # linear: only metals reflect more


def with_opacity_map(material: Material, mask: Texture) -> Material:
    """The material cut out by the mask's alpha or, if it has none, by its brightness."""
    # FBX has no flag for it, and a card of hair must show from behind.
    cut_out = replace(material, alpha="mask", two_sided=True)
    if material.colour_map and material.colour_map.data == mask.data:
        return cut_out
    colours, opacity = _decoded(material.colour_map, mask)
    alpha = opacity.getchannel("A")
    colours.putalpha(opacity.convert("L") if alpha.getextrema() == (255, 255) else alpha)
    return replace(
        cut_out, colour_map=encode_texture((material.colour_map or mask).name + "_cut_out", np.asarray(colours))
    )


def with_packed_map(material: Material, roughness: Texture | None, metallic: Texture | None, gloss: bool) -> Material:
    """The material with separate roughness (or gloss) and metal maps joined into one."""
    if not (roughness or metallic):
        return material
    if roughness == metallic:
        return replace(material, metallic_roughness_map=roughness, roughness=1.0, metallic=1.0)
    green, blue = (np.asarray(image.convert("L")) for image in _decoded(roughness, metallic))
    return replace(
        material,
        metallic_roughness_map=_packed(material, 255 - green if roughness and gloss else green, blue),
        roughness=1.0 if roughness else material.roughness,
        metallic=1.0 if metallic else material.metallic,
    )


def with_glow(material: Material, glow: Rgb, glow_map: Texture | None) -> Material:
    """The material with what it emits painted into its colour, wherever that is the brighter."""
    unlit = max(material.colour[:3]) < _BLACK
    if not any(glow) or (material.colour_map and not glow_map and not unlit):  # An even glow would wash a map out.
        return material
    if unlit:
        material = replace(material, metallic=0.0)
    if glow_map in (None, material.colour_map):
        red, green, blue = map(max, material.colour[:3], glow)
        return replace(material, colour=(red, green, blue, material.colour[3]), colour_map=glow_map)
    if not decode_texture(glow_map).convert("RGB").getbbox():  # VRM gives every material a black one.
        return material
    colours, light = _tinted((material.colour_map, glow_map), (material.colour, glow))
    if not (light[..., :3] > colours[..., :3]).any():
        return material
    np.maximum(colours[..., :3], light[..., :3], out=colours[..., :3])
    return _painted(material, colours)


def with_specular(material: Material, specular: Rgb, gloss: float, shine_map: Texture | None) -> Material:
    """A specular-glossiness material, whose metals are black with a bright reflection. The map's alpha is gloss."""
    if not shine_map:
        material = replace(material, metallic=0.0, roughness=1 - gloss)
        if max(material.colour[:3]) < _BLACK and max(specular) > _METAL_SHINE:
            return replace(material, metallic=1.0, colour=(specular[0], specular[1], specular[2], material.colour[3]))
        return material
    colours, shine = _tinted((material.colour_map, shine_map), (material.colour, specular))
    dark, bright = to_srgb(np.array([_BLACK, _METAL_SHINE]))
    metal = (_brightest(colours) < dark) & (_brightest(shine) > bright)
    roughness = np.rint(255 - np.arange(256) * gloss).astype(np.uint8)[shine[..., 3]]
    packed = _packed(material, roughness, metal * np.uint8(255))
    material = replace(material, metallic=1.0, roughness=1.0, metallic_roughness_map=packed)
    if not metal.any():
        return material
    np.copyto(colours[..., :3], shine[..., :3], where=metal[..., None])
    return _painted(material, colours)


def _brightest(pixels: Pixels) -> Pixels:
    return np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])


def _painted(material: Material, colours: Pixels) -> Material:
    texture = encode_texture(f"{material.name}_colour", colours)
    return replace(material, colour=(1.0, 1.0, 1.0, material.colour[3]), colour_map=texture)


def _packed(material: Material, roughness: Pixels, metal: Pixels) -> Texture:
    return encode_texture(
        f"{material.name}_metallic_roughness", np.dstack([np.full_like(metal, 255), roughness, metal])
    )


def _tinted(textures: tuple[Texture | None, ...], tints: tuple[Rgb, ...]) -> Iterator[Pixels]:
    """Each texture times its factors, all at one size."""
    images, levels = _decoded(*textures), np.arange(256, dtype=np.uint8)
    for tint in tints:
        tables = [to_srgb(to_linear(levels) * factor) for factor in tint[:3]]
        yield np.array(images.pop(0).point(np.concatenate([*tables, levels]).tolist()))  # Large ones go at once.


def _decoded(*textures: Texture | None) -> "list[Image]":
    """All at one size, with white for a map that is absent."""
    from PIL import Image

    images = [decode_texture(one) if one else Image.new("RGBA", (1, 1), "white") for one in textures]
    size = max(image.size for image in images)
    return [image if image.size == size else image.resize(size) for image in images]
