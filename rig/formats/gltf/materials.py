"""Read glTF materials."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

import numpy as np

from rig import Material, Texture
from rig.arrays import Floats
from rig.formats.attributes import fraction
from rig.formats.gltf.document import GltfDocument, Json, data_of, extension
from rig.formats.images import ImageFinder, image_name

_ALPHA_MODES: dict[str, Literal["mask", "blend"]] = {"MASK": "mask", "BLEND": "blend"}


@dataclass(frozen=True, eq=False)
class GltfMaterial:
    """A material, and the UVs that it asks for. A mesh has one set, so the colour map decides."""

    material: Material
    uv_set: int = 0
    uv_transform: Json | None = None

    def moved_uvs(self, uvs: Floats) -> Floats:
        if not self.uv_transform:
            return uvs
        angle = float(self.uv_transform.get("rotation", 0))
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        return np.asarray((uvs * self.uv_transform.get("scale", 1)) @ turn + self.uv_transform.get("offset", 0))


class GltfMaterials:
    def __init__(self, document: GltfDocument, finder: ImageFinder) -> None:
        self._document = document
        self._finder = finder
        self._looks: dict[int | None, GltfMaterial] = {None: GltfMaterial(Material("default"))}
        self._images: dict[int, Texture | None] = {}

    def __getitem__(self, index: int | None) -> GltfMaterial:
        if index is not None and index not in self._looks:
            self._looks[index] = self._read(self._document.item("materials", index), f"material_{index}")
        return self._looks[index]

    def _read(self, source: Json, blank: str) -> GltfMaterial:
        surface = _metallic_roughness(source)
        red, green, blue, alpha = map(fraction, surface.get("baseColorFactor", (1, 1, 1, 1)))
        material = Material(
            name=str(source.get("name") or blank),
            colour=(red, green, blue, alpha),
            metallic=fraction(surface.get("metallicFactor", 1)),
            roughness=fraction(surface.get("roughnessFactor", 1)),
            colour_map=self._texture(surface.get("baseColorTexture")),
            normal_map=self._texture(source.get("normalTexture")),
            metallic_roughness_map=self._texture(surface.get("metallicRoughnessTexture")),
            occlusion_map=self._texture(source.get("occlusionTexture")),
            alpha=_ALPHA_MODES.get(source.get("alphaMode", ""), "opaque"),
            alpha_cutoff=fraction(source.get("alphaCutoff", 0.5)),
            two_sided=bool(source.get("doubleSided")),
        )
        leading = surface.get("baseColorTexture") or source.get("normalTexture") or {}
        transform = extension(leading, "KHR_texture_transform")
        return GltfMaterial(material, transform.get("texCoord", leading.get("texCoord", 0)), transform)

    def _texture(self, use: Json | None) -> Texture | None:
        if not use or use.get("index", -1) < 0:
            return None
        texture = self._document.item("textures", use["index"])
        sources = (texture, *(texture.get("extensions") or {}).values())
        index = next((source["source"] for source in sources if "source" in source), None)
        if index is None:
            return None
        if index not in self._images:
            self._images[index] = self._image(self._document.item("images", index), f"image_{index}")
        return self._images[index]

    def _image(self, image: Json, blank: str) -> Texture | None:
        data = bytes(self._document.view(image["bufferView"])) if "bufferView" in image else data_of(image["uri"])
        if data is None:
            return self._finder.find(unquote(image["uri"]), image["uri"])
        return self._finder.embedded(image_name(str(image.get("name") or "")) or blank, data)


def _metallic_roughness(material: Json) -> Json:
    """The material's own values, or the nearest to a specular-glossiness or unlit one."""
    if glossy := extension(material, "KHR_materials_pbrSpecularGlossiness"):
        mapped = "specularGlossinessTexture" in glossy  # The factor is then 1, and says nothing by itself.
        return {
            "baseColorFactor": glossy.get("diffuseFactor", (1, 1, 1, 1)),
            "baseColorTexture": glossy.get("diffuseTexture"),
            "metallicFactor": 0,
            "roughnessFactor": 1 - glossy.get("glossinessFactor", 1) * (0.3 if mapped else 1),
        }
    surface: Json = material.get("pbrMetallicRoughness") or {}
    if "KHR_materials_unlit" in (material.get("extensions") or {}):
        return {**surface, "metallicFactor": 0, "roughnessFactor": 0.9, "metallicRoughnessTexture": None}
    return surface
