"""A material. The defaults are an opaque, skinned one as the Kit saves it."""

from dataclasses import dataclass
from typing import Annotated

import construct as c

from tpactool.formats.record import (
    F32,
    I32,
    ONES,
    ZEROS,
    Flags,
    Names,
    Record,
    Reference,
    Text,
    Vec4,
    layout_of,
    list_of,
    since,
    versions,
)
from tpactool.guids import NO_GUID, Guid, parse_guid

PBR_METALLIC = parse_guid("328d3572-5e9e-4183-b49e-f451a19213d0")

ALBEDO_SLOT = 0
NORMAL_SLOT = 2
SPECULAR_SLOT = 4  # red is metalness, green is gloss, blue is occlusion


@dataclass(frozen=True)
class TextureSlot:
    slot: I32
    texture: Reference


@dataclass(frozen=True, kw_only=True)
class MaterialRecord(Record):
    version: Annotated[int, versions(0)] = 0
    source: Reference = NO_GUID
    body_version: Annotated[int, versions(0, 1, 2)] = 2
    render_flags: Flags = ()
    vertex_layout: Flags = ("bumpmap", "skinning")
    blend_mode: Text = "no_alpha_blend"
    shader: Reference = PBR_METALLIC
    textures: Annotated[tuple[TextureSlot, ...], list_of(layout_of(TextureSlot))] = ()
    alpha_threshold: F32 = 0.0
    shader_flags: Names = ("use_specular", "do_not_use_vertex_color_as_occlusion")
    area_map_scale: F32 = 1.0
    area_map_amount: F32 = 0.65
    detail_normal_scale: F32 = 1.0
    normal_strength: F32 = 1.0
    argument: Vec4 = ZEROS
    second_argument: Vec4 = ZEROS
    colour: Vec4 = ONES
    second_colour: Vec4 = ONES
    render_order: I32 = 0
    mip_bias: F32 = 0.0
    specular_factor: F32 = 1.0
    gloss_factor: F32 = 1.0
    parallax_amount: F32 = 0.0
    parallax_offset: Annotated[float, since(1, c.Float32l, "body_version")] = 0.5
    occlusion_factor: F32 = 1.0
    exposure: Annotated[float, since(2, c.Float32l, "body_version")] = 1.0

    def texture(self, slot: int) -> Guid:
        return next((used.texture for used in self.textures if used.slot == slot), NO_GUID)
