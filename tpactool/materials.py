"""Material and texture items to and from `Material`s."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from PIL import Image, ImageOps

from rig import Material, Texture, texture_pixels, working_texture
from tpactool import kinds
from tpactool.formats.material import ALBEDO_SLOT, NORMAL_SLOT, SPECULAR_SLOT, MaterialRecord, TextureSlot
from tpactool.formats.texture import TextureRecord, pixel_hash
from tpactool.guids import Guid, stable_guid
from tpactool.index import AssetIndex
from tpactool.items import Item, Segment, data_hash
from tpactool.maps import GameMap, green_flipped, maps_of
from tpactool.pixels import compress, power_of_two, read_image

_BLEND_CUTOFF = 0.33  # Blended skin has no known form that the game sorts, so it is cut out, and generously.
_SMALL = 256
_MOST_THREADS = 4
_PIXELS_AT_ONCE = 4 * 4096**2  # A pixel takes some 10 bytes while its map is baked.


def material_items(module: str, materials: Mapping[str, Material]) -> list[Item]:
    """A material under each name, and their textures. A map that several share is written once."""
    names: dict[GameMap, str] = {}
    for name, material in materials.items():
        for game_map in maps_of(material):
            names.setdefault(game_map, f"{name}_{game_map.SUFFIX}")
    sources = (field for game_map in names for field in vars(game_map).values() if isinstance(field, Texture))
    largest = max(map(texture_pixels, sources), default=1)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS, _PIXELS_AT_ONCE // largest)) as pool:
        baked = pool.map(lambda game_map: _texture_item(module, names[game_map], *game_map.baked()), names)
        textures = dict(zip(names, baked, strict=True))
    return [
        *(_material_item(module, name, material, textures) for name, material in materials.items()),
        *textures.values(),
    ]


def _texture_item(module: str, name: str, image: Image.Image, pixel_format: str) -> Item:
    guid = stable_guid(module, kinds.TEXTURE, name)
    image = power_of_two(image)
    levels = compress(image, pixel_format)
    pixels = b"".join(levels)
    record = TextureRecord(
        source_path=f"$BASE/Modules/{module}/AssetSources/{name}.dds",
        source_hash=data_hash(pixels),
        width=image.width,
        height=image.height,
        mip_count=len(levels),
        format=pixel_format,
        content_flags=("has_alpha",) if pixel_format == "DXT5" else (),
        # A lower texture quality drops the top levels, and would blur a palette's colours together.
        usage_flags=("dont_degrade",) if max(image.size) <= _SMALL else (),
        pixel_hash=pixel_hash(pixels),
    )
    return Item(kinds.TEXTURE, guid, name, record.build(), (Segment.of(guid, kinds.PIXELS, pixels),))


def _material_item(module: str, name: str, material: Material, textures: Mapping[GameMap, Item]) -> Item:
    maps = maps_of(material)
    record = MaterialRecord(
        render_flags=("two_sided",) if material.two_sided else (),
        textures=tuple(TextureSlot(game_map.SLOT, textures[game_map].guid) for game_map in maps),
    )
    flags = (*record.shader_flags, "disable_vertex_color_alpha")
    if "has_alpha" in TextureRecord.of(textures[maps[0]]).content_flags:
        cutoff = material.alpha_cutoff if material.alpha == "mask" else _BLEND_CUTOFF
        record, flags = replace(record, alpha_threshold=cutoff), (*flags, "alpha_test")
    return Item(
        kinds.MATERIAL, stable_guid(module, kinds.MATERIAL, name), name, replace(record, shader_flags=flags).build()
    )


def read_material(guid: Guid, index: AssetIndex, max_size: int | None = None, all_maps: bool = False) -> Material:
    """The material with its colour map, or with all its maps. What the index lacks is left plain grey."""
    item = index.load_guid(kinds.MATERIAL, guid)
    if item is None:
        return Material("missing")
    record = MaterialRecord.of(item)
    material = Material(
        item.name,
        alpha="mask" if "alpha_test" in record.shader_flags else "opaque",
        alpha_cutoff=record.alpha_threshold,
        two_sided="two_sided" in record.render_flags,
    )

    def converted(slot: int) -> Texture | None:
        texture = index.load_guid(kinds.TEXTURE, record.texture(slot)) if all_maps or slot == ALBEDO_SLOT else None
        if not (texture and texture.segment(kinds.PIXELS)):
            return None
        image = read_image(texture, max_size)
        if slot == NORMAL_SLOT:
            image = green_flipped(image.convert("RGB"))
        elif slot == SPECULAR_SLOT:
            metal, gloss, shade = image.convert("RGB").split()
            image = Image.merge("RGB", (shade, ImageOps.invert(gloss), metal))
        return working_texture(texture.name, np.asarray(image))

    with ThreadPoolExecutor() as pool:
        albedo, bumps, both = pool.map(converted, (ALBEDO_SLOT, NORMAL_SLOT, SPECULAR_SLOT))
    if albedo:
        red, green, blue, alpha = record.colour
        material = replace(material, colour=(red, green, blue, alpha), colour_map=albedo)
    if both:
        material = replace(material, metallic=1.0, roughness=1.0, metallic_roughness_map=both, occlusion_map=both)
    return replace(material, normal_map=bumps)
