"""Read FBX materials. FBX keeps a map for each quality, which a `Material` holds as channels of fewer maps."""

import binascii
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Literal

from rig import Material, Texture
from rig.formats.attributes import fraction
from rig.formats.fbx.document import FbxDocument, FbxObject
from rig.formats.folders import stored_path
from rig.formats.images import COLOUR, FoundImage, ImageFinder, embedded, image_name
from rig.formats.looks import GLOW, NORMAL, OCCLUSION, PACKED, Look, Placing
from rig.formats.objects import GENERATOR
from rig.formats.surfaces import with_glow, with_opacity_map, with_packed_map

# What FBX has no place for, racekit keeps in properties of its own.
ALPHA_MODE, ALPHA_CUTOFF, TWO_SIDED = "AlphaMode", "AlphaCutoff", "TwoSided"
PACKED_MAP, OCCLUSION_MAP = "MetallicRoughnessMap", "OcclusionMap"
ALPHA_MODES: tuple[Literal["opaque", "mask", "blend"], ...] = ("opaque", "mask", "blend")

_ROUGHNESS, _GLOSS, _METAL, _OPACITY, _BUMP = "roughness", "gloss", "metalness", "opacity", "bump"
# The slots of FBX, Maya (Arnold, Stingray, shaders) and 3ds Max (physical, PBR, glTF, OpenPBR), as `_key` gives them.
_SLOTS = {
    COLOUR: ("basecolor", "diffusecolor", "color", "diffuse", "albedo", "diffusefactor"),
    NORMAL: ("normal", "normalcamera", "norm", "geometrynormal"),
    _BUMP: ("bump",),
    PACKED: ("metallicroughness",),
    _ROUGHNESS: ("specularroughness", "roughness", "shininessexponent", "shininess"),
    _GLOSS: ("glossiness", "gloss"),
    _METAL: ("basemetalness", "metalness", "metallic"),
    OCCLUSION: ("occlusion", "ao", "ambientocclusion"),
    _OPACITY: ("transparentcolor", "transparencyfactor", "opacity", "cutout", "alpha", "geometryopacity"),
    GLOW: ("emissioncolor", "emitcolor", "emissivecolor", "emission", "emissive", "emissivefactor"),
}
_LIGHTING = ("globaldiffusecube", "globalspecularcube", "brdflut")  # Stingray's own, on every material
_MOST_WRAPPERS = 4  # such as a colour correction round a bitmap


class FbxMaterials:
    def __init__(self, document: FbxDocument, finder: ImageFinder) -> None:
        self._document = document
        self._finder = finder
        self._looks: dict[FbxObject | None, Look] = {None: Look("default", {}, lambda _: Material("default"), finder)}
        self._ours = document.creator == GENERATOR
        # Others, and Blender before 2.80, use the reflection factor for mirrors, and leave it at a half or 1.
        old_blender = re.search(r"(?<![\d.])2\.[0-7]\d", document.creator)
        self._reflection_is_metal = self._ours or (document.made_by_blender and not old_blender)

    def __getitem__(self, item: FbxObject | None) -> Look:
        if item and item not in self._looks:
            self._looks[item] = self._read(item)
        return self._looks[item]

    def _read(self, item: FbxObject) -> Look:
        name = item.name or "material"
        # A program's own properties come last, and overrule those that it fills in for FBX's sake.
        stored = sorted(item.properties.items(), key=lambda pair: "|" in pair[0])
        settings = {_plain(key): value for key, value in stored if value not in (None, [], ())}
        slots = {
            _key(slot): texture
            for slot, source in sorted(self._document.slots(item.id).items(), key=lambda pair: "|" in pair[0])
            if _is_on(settings, _key(slot)) and (texture := self._file_texture(source))
        }
        if self._reflection_is_metal and "reflectionfactor" in slots:
            slots["metalness"] = slots.pop("reflectionfactor")
        sources = {use: slots[key] for use, keys in _SLOTS.items() for key in keys[::-1] if key in slots}
        if (bump := sources.pop(_BUMP, None)) and _is_normal_map(image_name(self._paths(bump)[0])):
            sources.setdefault(NORMAL, bump)
        used = {self._paths(source)[0] for source in sources.values()}
        lost = [key for key, one in slots.items() if self._paths(one)[0] not in used and key not in _LIGHTING]
        self._finder.unused(name, lost)
        maps = {use: (self._image(source), _placing(source)) for use, source in sources.items()}
        textured = {_key(slot) for slot, one in self._document.slots(item.id).items() if one.kind.endswith("Texture")}
        for use in (COLOUR, NORMAL, _ROUGHNESS, _METAL):
            if use not in maps and any(_is_on(settings, key) for key in textured.intersection(_SLOTS[use])):
                problem = f'The {use} map of the material "{name}" names no file. Bake it to an image.'
                maps[use] = FoundImage(use, problem=problem), Placing()
        return Look(name, maps, partial(self._material, name, settings, set(sources)), self._finder)

    def _material(self, name: str, settings: dict[str, Any], wanted: set[str], maps: Mapping[str, Texture]) -> Material:
        colour = _colour(settings, exact=self._ours)
        if COLOUR in wanted and not self._ours:
            # In FBX a map replaces the colour, which is often left black. Grey stands in for a map that is lost.
            colour = (1.0, 1.0, 1.0, colour[3]) if COLOUR in maps else (*Material.colour[:3], colour[3])
        metal_keys = ("reflectionfactor",) if self._reflection_is_metal else _SLOTS[_METAL]
        inverted = bool(settings.get("roughnessinv")) or settings.get("useglossiness") == 1
        material = Material(
            name=name,
            colour=colour,
            metallic=0.0 if _METAL in wanted else fraction(_number(settings, metal_keys, 0)),
            roughness=_roughness(settings, inverted),
            colour_map=maps.get(COLOUR),
            normal_map=maps.get(NORMAL),
            metallic_roughness_map=maps.get(PACKED),
            occlusion_map=maps.get(OCCLUSION),
            alpha_cutoff=fraction(settings.get(ALPHA_CUTOFF.lower(), 0.5)),
            two_sided=bool(settings.get(TWO_SIDED.lower()) or settings.get("doublesided")),
        )
        if self._ours:
            return replace(material, alpha=ALPHA_MODES[settings.get(ALPHA_MODE.lower(), 0)])
        if GLOW in maps:
            material = with_glow(material, _glow_strength(settings), maps[GLOW])
        elif GLOW not in wanted and COLOUR not in wanted:
            material = with_glow(material, _glow(settings), None)
        if _OPACITY in wanted and (mask := maps.get(_OPACITY) or maps.get(COLOUR)):
            material = with_opacity_map(material, material.colour_map or mask if mask == maps.get(COLOUR) else mask)
        elif material.colour[3] < 1:
            material = replace(material, alpha="blend")
        rough = maps.get(_ROUGHNESS) or maps.get(_GLOSS)
        named_gloss = bool(rough and re.search("gloss|smooth|spec(?!.*rough)", rough.name.lower()))
        return with_packed_map(material, rough, maps.get(_METAL), inverted or named_gloss or _ROUGHNESS not in maps)

    def _file_texture(self, source: FbxObject) -> FbxObject | None:
        """The texture that has a file. Of layers or a wrapper, the first inside."""
        level = [source]
        for _ in range(_MOST_WRAPPERS):
            for item in level:
                if item.kind == "Texture" and self._paths(item):
                    return item
            links = (
                (*self._document.sources(one.id, "Texture"), *self._document.slots(one.id).values()) for one in level
            )
            level = list(dict.fromkeys(inner for linked in links for inner in linked))
        return None

    def _paths(self, texture: FbxObject) -> list[str]:
        owners = (texture, *self._document.sources(texture.id, "Video"))
        keys = ("RelativeFilename", "FileName", "Filename")
        paths = [one.fields.value(key, "") for one in owners for key in keys]
        paths += [path for key, path in texture.properties.items() if _plain(key) == "filename"]  # 3ds Max's OSL maps
        return [path for path in paths if path and isinstance(path, str)]

    def _image(self, source: FbxObject) -> FoundImage:
        paths = self._paths(source)
        own = [video for video in self._document.sources(source.id, "Video") if video in self._contents]
        # A file that several textures use is embedded once.
        names = {stored_path(path).name for path in paths}
        shared = [video for video in self._contents if names & {stored_path(p).name for p in self._paths(video)}]
        for video in (*own, *shared):
            return embedded(image_name(paths[0]), self._contents[video])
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


def _plain(name: str) -> str:
    return name.rpartition("|")[2].lower().replace("_", "")


def _key(slot: str) -> str:
    """`Maya|TEX_color_map`, `3dsMax|main|colorMap` and `ColorTexture` are all "color"."""
    return re.sub("^tex(?!ture)|(map|texture)$", "", _plain(slot))


def _is_on(settings: dict[str, Any], slot: str) -> bool:
    return bool(settings.get(f"{slot}mapon", settings.get(f"use{slot}map", True)))


def _placing(texture: FbxObject) -> Placing:
    """For UVs whose V already runs down the image."""
    values = texture.properties
    (wide, high), (right, up) = values.get("Scaling", (1, 1))[:2], values.get("Translation", (0, 0))[:2]
    return Placing(
        str(values.get("UVSet", "")),
        (wide, 0, 0, high, right, 1 - high - up),
        ("clamp" if values.get("WrapModeU") else "repeat", "clamp" if values.get("WrapModeV") else "repeat"),
    )


def _number(settings: dict[str, Any], keys: tuple[str, ...], default: float) -> float:
    return next((settings[key] for key in keys if isinstance(settings.get(key), int | float)), default)


def _rgb(settings: dict[str, Any], keys: tuple[str, ...]) -> tuple[float, ...] | None:
    return next((tuple(settings[key][:3]) for key in keys if isinstance(settings.get(key), list | tuple)), None)


def _roughness(settings: dict[str, Any], inverted: bool) -> float:
    """A PBR material's own, or else Blender's reading of Phong's shininess."""
    if (stated := _number(settings, ("specularroughness", "roughness"), -1)) >= 0:
        return fraction(1 - stated if inverted else stated)
    if (gloss := _number(settings, _SLOTS[_GLOSS], -1)) >= 0:
        return fraction(1 - gloss)
    shininess = max(_number(settings, ("shininess", "shininessexponent"), 4), 0)
    return fraction(round(1 - shininess**0.5 / 10, 12))


def _glow_strength(settings: dict[str, Any]) -> tuple[float, ...]:
    return (fraction(_number(settings, ("emissionweight", "emission", "emissiveintensity", "emissivefactor"), 1)),) * 3


def _glow(settings: dict[str, Any]) -> tuple[float, ...]:
    """An even glow counts only on black: programs fill it in for materials that have none."""
    colour = _rgb(settings, _SLOTS[GLOW])
    if colour is None or any(_colour(settings, exact=False)[:3]):
        return (0, 0, 0)
    return tuple(fraction(part * _glow_strength(settings)[0]) for part in colour)


def _colour(settings: dict[str, Any], *, exact: bool) -> tuple[float, float, float, float]:
    """Exporters disagree on opacity, and a body is never meant to be invisible."""
    red, green, blue = map(fraction, _rgb(settings, ("basecolor", "diffusecolor")) or Material.colour[:3])
    opacity = settings.get("opacity", 1)
    return red, green, blue, fraction(opacity) if isinstance(opacity, int | float) and (opacity > 0 or exact) else 1.0


def _is_normal_map(name: str) -> bool:
    """A bump slot may hold heights or normals, and only the name tells."""
    name = name.lower()
    return "norm" in name or "nrm" in name or name.endswith(("_n", "_nm"))
