"""Read glTF materials."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from math import cos, sin
from typing import Literal
from urllib.parse import unquote

from rig import Material, Texture
from rig.formats.attributes import fraction
from rig.formats.gltf.document import GltfDocument, Json, data_of, extension
from rig.formats.images import COLOUR, FoundImage, ImageFinder, embedded, image_name
from rig.formats.looks import GLOW, NORMAL, OCCLUSION, PACKED, Look, Placing
from rig.formats.surfaces import with_glow, with_specular
from rig.formats.wrap import Wrap

_ALPHA_MODES: dict[str, Literal["mask", "blend"]] = {"MASK": "mask", "BLEND": "blend"}
_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
_GLOSSY, _UNLIT = "KHR_materials_pbrSpecularGlossiness", "KHR_materials_unlit"
_SHINE = "specular-glossiness"


class GltfMaterials:
    def __init__(self, document: GltfDocument, finder: ImageFinder) -> None:
        self._document = document
        self._finder = finder
        self._looks: dict[int | None, Look] = {None: Look("default", {}, lambda _: Material("default"), finder)}
        self._images: dict[int, FoundImage] = {}

    def __getitem__(self, index: int | None) -> Look:
        if index is not None and index not in self._looks:
            self._looks[index] = self._read(self._document.item("materials", index), f"material_{index}")
        return self._looks[index]

    def _read(self, source: Json, blank: str) -> Look:
        name = str(source.get("name") or blank)
        surface = _surface(source)
        uses = {
            COLOUR: surface.get("baseColorTexture"),
            NORMAL: source.get("normalTexture"),
            PACKED: surface.get("metallicRoughnessTexture"),
            OCCLUSION: source.get("occlusionTexture"),
            GLOW: source.get("emissiveTexture") if any(_glow(source)) else None,
            _SHINE: extension(source, _GLOSSY).get("specularGlossinessTexture"),
        }
        maps = {use: found for use, link in uses.items() if link and (found := self._map(link))}
        if GLOW in maps and COLOUR not in maps and not any(surface.get("baseColorFactor", (1,))[:3]):
            maps[COLOUR] = maps[GLOW]  # It is all the colour there is, so it is missed as a colour map is.
        others = (more for kind, more in (source.get("extensions") or {}).items() if kind != _GLOSSY)
        slots = [slot for more in others for slot in more or () if slot.endswith("Texture")]
        self._finder.unused(name, [slot.removesuffix("Texture") for slot in slots])
        return Look(name, maps, partial(_material, name, source), self._finder)

    def _map(self, link: Json) -> tuple[FoundImage, Placing] | None:
        if link.get("index", -1) < 0:
            return None
        texture = self._document.item("textures", link["index"])
        sources = (texture, *(texture.get("extensions") or {}).values())
        images = [self._image(source["source"]) for source in sources if "source" in source]
        if not images:
            return None
        sampler = self._document.item("samplers", texture["sampler"]) if texture.get("sampler", -1) >= 0 else {}
        transform = extension(link, "KHR_texture_transform")
        angle, (wide, high) = float(transform.get("rotation", 0)), transform.get("scale", (1, 1))
        turn = (wide * cos(angle), -wide * sin(angle), high * sin(angle), high * cos(angle))
        placing = Placing(
            int(transform.get("texCoord", link.get("texCoord")) or 0),
            (*turn, *transform.get("offset", (0, 0))),
            (_WRAPS.get(sampler.get("wrapS", 0), "repeat"), _WRAPS.get(sampler.get("wrapT", 0), "repeat")),
        )
        return next((image for image in images if image.texture), images[0]), placing

    def _image(self, index: int) -> FoundImage:
        if index not in self._images:
            image = self._document.item("images", index)
            data = bytes(self._document.view(image["bufferView"])) if "bufferView" in image else data_of(image["uri"])
            name = image_name(str(image.get("name") or "")) or f"image_{index}"
            self._images[index] = (
                self._finder.find(unquote(image["uri"]), image["uri"]) if data is None else embedded(name, data)
            )
        return self._images[index]


def _material(name: str, source: Json, maps: Mapping[str, Texture]) -> Material:
    surface = _surface(source)
    red, green, blue, alpha = map(fraction, surface.get("baseColorFactor", (1, 1, 1, 1)))
    material = Material(
        name=name,
        colour=(red, green, blue, alpha),
        metallic=fraction(surface.get("metallicFactor", 1)),
        roughness=fraction(surface.get("roughnessFactor", 1)),
        colour_map=maps.get(COLOUR),
        normal_map=maps.get(NORMAL),
        metallic_roughness_map=maps.get(PACKED),
        occlusion_map=maps.get(OCCLUSION),
        alpha=_ALPHA_MODES.get(source.get("alphaMode", ""), "opaque"),
        alpha_cutoff=fraction(source.get("alphaCutoff", 0.5)),
        two_sided=bool(source.get("doubleSided")),
    )
    # The factor of a map that is lost is 1, and says nothing by itself.
    if surface.get("metallicRoughnessTexture") and PACKED not in maps:
        material = replace(material, metallic=0.0)
    if glossy := extension(source, _GLOSSY):
        if "specularGlossinessTexture" in glossy and _SHINE not in maps:
            material = replace(material, metallic=0.0, roughness=Material.roughness)
        else:
            specular = tuple(map(fraction, glossy.get("specularFactor", (1, 1, 1))))
            material = with_specular(material, specular, fraction(glossy.get("glossinessFactor", 1)), maps.get(_SHINE))
    if source.get("emissiveTexture") and GLOW not in maps:
        return material
    return with_glow(material, _glow(source), maps.get(GLOW))


def _glow(material: Json) -> tuple[float, ...]:
    strength = extension(material, "KHR_materials_emissive_strength").get("emissiveStrength", 1)
    return tuple(fraction(part * min(strength, 1)) for part in material.get("emissiveFactor") or (0, 0, 0))


def _surface(material: Json) -> Json:
    """The material's metallic-roughness values, or those that a specular-glossiness or unlit one has too."""
    if glossy := extension(material, _GLOSSY):
        return {
            "baseColorFactor": glossy.get("diffuseFactor", (1, 1, 1, 1)),
            "baseColorTexture": glossy.get("diffuseTexture"),
        }
    surface: Json = material.get("pbrMetallicRoughness") or {}
    if _UNLIT in (material.get("extensions") or {}):
        return {**surface, "metallicFactor": 0, "roughnessFactor": 0.9, "metallicRoughnessTexture": None}
    return surface
