"""Write FBX materials, with their textures embedded."""

import re

from rig import Material, Texture
from rig.formats.fbx.binary_writer import Encoded, Objects, node, nodes, setting, settings
from rig.formats.fbx.materials import ALPHA_CUTOFF, ALPHA_MODE, ALPHA_MODES, OCCLUSION_MAP, PACKED_MAP, TWO_SIDED
from rig.formats.objects import image_file

UV_SET = "UVMap"
_IMAGE_SUFFIXES = (".png", ".jpg", ".tga", ".dds", ".bmp", ".psd")  # No TIFF: a working texture is one.


class MaterialWriter:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._materials: dict[Material, Encoded] = {}
        self._textures: dict[Texture, Encoded] = {}
        self._file_names: set[str] = set()

    def add(self, material: Material) -> Encoded:
        if material not in self._materials:
            self._materials[material] = self._material(material)
        return self._materials[material]

    def _material(self, material: Material) -> Encoded:
        *colour, opacity = map(float, material.colour)
        shininess = float(10 * (1 - material.roughness)) ** 2  # Blender's convention, as is reflection for metal
        own_maps = {PACKED_MAP: material.metallic_roughness_map, OCCLUSION_MAP: material.occlusion_map}
        values = settings(
            setting("DiffuseColor", "Color", *colour, flags="A"),
            setting("DiffuseFactor", "Number", 1.0, flags="A"),
            setting("TransparencyFactor", "Number", 1 - opacity, flags="A"),
            setting("SpecularFactor", "Number", 0.25, flags="A"),
            setting("ShininessExponent", "Number", shininess, flags="A"),
            setting("ReflectionFactor", "Number", float(material.metallic), flags="A"),
            setting("Shininess", "double", shininess),
            setting("Opacity", "double", opacity),
            setting(ALPHA_MODE, "int", ALPHA_MODES.index(material.alpha), flags="U"),
            setting(ALPHA_CUTOFF, "double", float(material.alpha_cutoff), flags="U"),
            setting(TWO_SIDED, "bool", int(material.two_sided), flags="U"),
            *(setting(slot, "Color", 1.0, 1.0, 1.0, flags="AU") for slot, texture in own_maps.items() if texture),
        )
        children = [*nodes(Version=102, ShadingModel="phong", MultiLayer=0), values]
        identity = self._objects.add("Material", material.name, "Material", "", children)
        maps = {
            "DiffuseColor": material.colour_map,
            "TransparentColor": None if material.alpha == "opaque" else material.colour_map,
            "NormalMap": material.normal_map,
            **own_maps,
        }
        for slot, texture in maps.items():
            if texture:
                if texture not in self._textures:
                    self._textures[texture] = self._texture(texture)
                self._objects.connect(self._textures[texture], identity, slot)
        return identity

    def _texture(self, texture: Texture) -> Encoded:
        data, suffix = image_file(texture, _IMAGE_SUFFIXES)
        name = self._free_name(texture.name)
        file = name + suffix
        clip = [
            node("Type", "Clip"),
            settings(node("P", "Path", "KString", "XRefUrl", "", file)),
            *nodes(UseMipMap=0, Filename=file, RelativeFilename=file, Content=data),
        ]
        use = [
            *nodes(Type="TextureVideoClip", Version=202, TextureName=f"{name}\0\1Texture"),
            settings(setting("UVSet", "KString", UV_SET), setting("UseMaterial", "bool", 1)),
            *nodes(Media=f"{name}\0\1Video", FileName=file, RelativeFilename=file),
            node("ModelUVTranslation", 0.0, 0.0),
            node("ModelUVScaling", 1.0, 1.0),
            node("Texture_Alpha_Source", "None"),
            node("Cropping", 0, 0, 0, 0),
        ]
        video = self._objects.add("Video", name, "Video", "Clip", clip)
        identity = self._objects.add("Texture", name, "Texture", "", use)
        self._objects.connect(video, identity)
        return identity

    def _free_name(self, name: str) -> str:
        """Importers unpack each image into a file of its name, so that must be legal on Windows, and unique."""
        name = re.sub(r'[\0-\x1f<>:"/\\|?*]', "_", name).strip(" .")[:100] or "texture"
        name = re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", r"\1_", name)
        while name.lower() in self._file_names:
            name += f"_{len(self._file_names)}"
        self._file_names.add(name.lower())
        return name
