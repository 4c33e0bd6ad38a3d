"""Read FBX materials. FBX keeps a map for each quality, which a `Material` holds as channels of fewer maps."""

import binascii
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from racekit_common import RacekitError
from rig import Material, Texture, decode_texture, encode_texture
from rig.formats.attributes import fraction
from rig.formats.fbx.document import FbxDocument, FbxObject
from rig.formats.images import ImageFinder, image_name, stored_path
from rig.formats.objects import GENERATOR

if TYPE_CHECKING:
    from PIL.Image import Image
# What FBX has no place for, racekit keeps in properties of its own.
ALPHA_MODE, ALPHA_CUTOFF, TWO_SIDED = "AlphaMode", "AlphaCutoff", "TwoSided"
PACKED_MAP, OCCLUSION_MAP = "MetallicRoughnessMap", "OcclusionMap"
ALPHA_MODES: tuple[Literal["opaque", "mask", "blend"], ...] = ("opaque", "mask", "blend")

# Slots by the last part of their names, in lower case: FBX's own, then those of Maya's and 3ds Max's PBR materials.
_COLOUR = ("diffusecolor", "basecolor", "base_color_map", "tex_color_map", "base_color", "diffusefactor")
_NORMAL = ("normalmap", "normalcamera", "tex_normal_map", "norm_map")
_BUMP = ("bump", "bump_map")
_ROUGHNESS = ("shininessexponent", "shininess", "specularroughness", "tex_roughness_map", "roughness_map")
_METALLIC = ("metalness", "tex_metallic_map", "metalness_map")
_OCCLUSION = (OCCLUSION_MAP.lower(), "tex_ao_map", "ao_map")
_CUTOUT = ("transparentcolor", "transparencyfactor", "opacity", "cutout_map", "opacity_map")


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


@dataclass(frozen=True)
class FbxMaterial:
    """A material, and the UVs that its colour map asks for."""

    material: Material
    uv_set: str = ""
    uv_scale: tuple[float, ...] = (1.0, 1.0)
    uv_offset: tuple[float, ...] = (0.0, 0.0)


NO_LOOK = FbxMaterial(Material("default"))


class FbxMaterials:
    def __init__(self, document: FbxDocument, finder: ImageFinder) -> None:
        self._document = document
        self._finder = finder
        self._looks: dict[FbxObject, FbxMaterial] = {}

    def __getitem__(self, item: FbxObject) -> FbxMaterial:
        if item not in self._looks:
            self._looks[item] = self._read(item)
        return self._looks[item]

    def _read(self, item: FbxObject) -> FbxMaterial:
        settings = {_slot_name(name): value for name, value in item.properties.items()}
        slots = {_slot_name(name): source for name, source in self._document.slots(item.id).items()}
        ours = self._document.creator == GENERATOR
        # Others use the reflection factor for mirrors, and leave it at a half or 1.
        reflection_is_metal = ours or self._document.made_by_blender
        colour_source = self._source(slots, _COLOUR)
        colour_map = self._texture(colour_source)
        bump = self._texture(self._source(slots, _BUMP))
        shininess = max(float(settings.get("shininess", settings.get("shininessexponent", 4))), 0)
        material = Material(
            name=item.name or "material",
            colour=_colour(settings | ({} if ours or not colour_source else _under_map(colour_map)), exact=ours),
            metallic=fraction(
                settings.get("reflectionfactor", 0) if reflection_is_metal else settings.get("metalness", 0)
            ),
            roughness=fraction(round(1 - shininess**0.5 / 10, 12)),
            colour_map=colour_map,
            normal_map=self._texture(self._source(slots, _NORMAL)) or (bump if bump and _is_normal_map(bump) else None),
            metallic_roughness_map=self._texture(self._source(slots, (PACKED_MAP.lower(),))),
            occlusion_map=self._texture(self._source(slots, _OCCLUSION)),
            alpha_cutoff=fraction(item.properties.get(ALPHA_CUTOFF, 0.5)),
            two_sided=bool(item.properties.get(TWO_SIDED)),
        )
        cut_out = self._source(slots, _CUTOUT)
        if ours:
            material = replace(material, alpha=ALPHA_MODES[item.properties.get(ALPHA_MODE, 0)])
        elif cut_out and (mask := self._texture(cut_out) or colour_map):
            material = with_opacity_map(material, mask)
        elif material.colour[3] < 1:
            material = replace(material, alpha="blend")
        metal = self._source(slots, (*_METALLIC, "reflectionfactor") if reflection_is_metal else _METALLIC)
        material = with_packed_map(material, self._texture(self._source(slots, _ROUGHNESS)), self._texture(metal))
        placing = colour_source.properties if colour_source else {}
        scale, offset = placing.get("Scaling", (1, 1)), placing.get("Translation", (0, 0))
        return FbxMaterial(material, placing.get("UVSet", ""), tuple(scale[:2]), tuple(offset[:2]))

    def _source(self, slots: dict[str, FbxObject], names: tuple[str, ...]) -> FbxObject | None:
        """The texture in the first of these slots that has one. Of layers or a wrapper, the first inside."""
        for source in (slots[name] for name in names if name in slots):
            inner = [*self._document.sources(source.id, "Texture"), *self._document.slots(source.id).values()]
            for item in (source, *inner):
                if item.kind == "Texture" and any(self._paths(item)):
                    return item
        return None

    def _paths(self, texture: FbxObject) -> list[str]:
        owners = (texture, *self._document.sources(texture.id, "Video"))
        return [
            str(one.fields.value(key, "")) for one in owners for key in ("RelativeFilename", "FileName", "Filename")
        ]

    def _texture(self, source: FbxObject | None) -> Texture | None:
        if source is None:
            return None
        paths = [path for path in self._paths(source) if path]
        own = [video for video in self._document.sources(source.id, "Video") if video in self._contents]
        # A file that several textures use is embedded once.
        names = {stored_path(path).name for path in paths}
        shared = [video for video in self._contents if names & {stored_path(p).name for p in self._paths(video)}]
        for video in (*own, *shared):
            return self._finder.embedded(image_name(paths[0]), self._contents[video])
        return self._finder.find(*dict.fromkeys(paths))

    @cached_property
    def _contents(self) -> dict[FbxObject, bytes]:
        found = {}
        for video in self._document.all("Video"):
            parts = video.fields["Content"].values() if "Content" in video.fields else []
            data = b"".join(binascii.a2b_base64(part) if isinstance(part, str) else part for part in parts)
            if data:
                found[video] = data
        return found


def _slot_name(name: str) -> str:
    return name.rpartition("|")[2].lower()


def _under_map(colour_map: Texture | None) -> dict[str, Any]:
    """In FBX a map replaces the colour, which is often left black. Grey stands in for a map that is lost."""
    return {"basecolor": (1, 1, 1) if colour_map else None}


def _colour(settings: dict[str, Any], *, exact: bool) -> tuple[float, float, float, float]:
    """Exporters disagree on opacity, and a body is never meant to be invisible."""
    stored = next((settings[name] for name in ("basecolor", "base_color", "diffusecolor") if name in settings), None)
    red, green, blue = map(fraction, (stored or NO_LOOK.material.colour)[:3])
    opacity = settings.get("opacity", 1)
    return red, green, blue, fraction(opacity) if isinstance(opacity, int | float) and (opacity > 0 or exact) else 1.0


def _is_normal_map(bump: Texture) -> bool:
    """A bump slot may hold heights or normals, and only the name tells."""
    name = bump.name.lower()
    return "norm" in name or "nrm" in name or name.endswith(("_n", "_nm"))
