import io

import numpy as np
import pytest
from PIL import Image

from rig.colour import decode_texture, encode_texture, to_linear, to_srgb
from tests.rig.formats.builders import Fbx, Gltf, image

STRIPES = np.array([[(255, 0, 0)] * 32 + [(0, 0, 255)] * 32] * 4, np.uint8)
RED, BLUE = (255, 0, 0), (0, 0, 255)


def read(folder, material, *images, us=(0.1, 0.9, 0.1), sampler=(), second_uvs=None):
    gltf = Gltf([{}])
    gltf.add("samplers", dict(sampler))
    for data in images:
        gltf.add("textures", {"source": gltf.add("images", {"bufferView": gltf.view(data)}), "sampler": 0})
    uvs = [(u, 0.5) for u in us]
    sets = {"TEXCOORD_0": gltf.accessor(uvs), "TEXCOORD_1": gltf.accessor(second_uvs or uvs)}
    gltf.mesh(0, attributes=sets, material=gltf.add("materials", material))
    model = gltf.read(folder)
    return model.body.meshes[0], model.notes


def shown(mesh, share=0.0):
    """The colour that a sampler which repeats gives, this far from the first vertex to the second."""
    pixels = np.asarray(decode_texture(mesh.material.colour_map))
    u, v = (mesh.uvs[0] + share * (mesh.uvs[1] - mesh.uvs[0])) % 1
    pixel = pixels[int(v * len(pixels)), int(u * pixels.shape[1]), :3]
    return tuple(to_srgb(to_linear(pixel) * mesh.material.colour[:3]).tolist())


def stripes():
    return encode_texture("stripes", STRIPES).data


PAINTED = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
SAMPLERS = {10497: lambda u: u % 1, 33648: lambda u: 1 - abs(u % 2 - 1), 33071: lambda u: u}


@pytest.mark.parametrize("mode", SAMPLERS)
@pytest.mark.parametrize("ends", [(0.1, 0.9), (1.1, 1.9), (-0.9, 2.3), (40.1, 40.9), (-0.2, 1.1)])
def test_each_wrap_mode_looks_the_same_on_a_sampler_that_repeats(tmp_path, mode, ends):
    mesh, _ = read(tmp_path, PAINTED, stripes(), us=(*ends, ends[0]), sampler={"wrapS": mode})
    for share in (0, 0.13, 0.37, 0.61, 0.83, 1):
        assert shown(mesh, share) == (RED if SAMPLERS[mode](ends[0] + share * np.ptp(ends)) < 0.5 else BLUE)


def test_a_glow_is_painted_into_the_colour(tmp_path):
    glowing = {"emissiveTexture": {"index": 0}, "emissiveFactor": [1, 1, 1]}
    mesh, _ = read(tmp_path, glowing | {"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}}, stripes())
    assert (shown(mesh), shown(mesh, 1), mesh.material.metallic) == (RED, BLUE, 0)
    green = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 1}}}
    assert shown(read(tmp_path, glowing | green, stripes(), image((9, 99, 9)))[0]) == (255, 99, 9)
    off = glowing | green | {"emissiveFactor": [0, 0, 0]}
    assert shown(read(tmp_path, off, stripes(), image((9, 99, 9)))[0]) == (9, 99, 9)


def test_specular_glossiness_keeps_its_gloss_and_its_metals(tmp_path):
    diffuse = encode_texture("diffuse", STRIPES * np.array([1, 0, 0], np.uint8)).data
    shine = encode_texture("shine", np.full((2, 2, 4), (250, 200, 90, 200), np.uint8)).data
    glossy = {"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}}
    mesh, _ = read(tmp_path, {"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}, diffuse, shine)
    assert shown(mesh) == RED and shown(mesh, 1) == pytest.approx((250, 200, 90), abs=2)
    surface = decode_texture(mesh.material.metallic_roughness_map)
    assert (surface.getpixel((0, 0))[1:3], surface.getpixel((63, 0))[1:3]) == ((55, 0), (55, 255))


def test_a_map_on_other_uvs_is_left_out_with_a_note(tmp_path):
    material = PAINTED | {"occlusionTexture": {"index": 0, "texCoord": 1}}
    mesh, notes = read(tmp_path, material, stripes())
    assert mesh.material.occlusion_map and not notes
    mesh, notes = read(tmp_path, material, stripes(), second_uvs=[(0, 0), (1, 0), (0, 1)])
    assert not mesh.material.occlusion_map and "loses its occlusion map" in notes[0]


@pytest.mark.parametrize(("data", "cause"), [(b"\xabKTX 20\xbb" + bytes(40), "is KTX"), (b"text", "does not read")])
def test_an_unread_image_is_named(tmp_path, data, cause):
    mesh, notes = read(tmp_path, PAINTED, data)
    assert mesh.material.colour_map is None and cause in notes[0]


def test_a_damaged_map_does_not_stop_the_reading(tmp_path):
    material = PAINTED | {"emissiveTexture": {"index": 1}, "emissiveFactor": [1, 1, 1]}
    mesh, notes = read(tmp_path, material, stripes(), stripes()[:50])
    assert shown(mesh) == RED and "damaged" in notes[0]


def test_webp_is_read(tmp_path):
    Image.fromarray(STRIPES).save(data := io.BytesIO(), "WEBP", lossless=True)
    assert shown(read(tmp_path, PAINTED, data.getvalue())[0], 1) == BLUE


def fbx_material(folder, properties=(), slots=(), creator="FBX SDK"):
    fbx = Fbx(creator)
    material = fbx.add("Material", "skin", to=fbx.mesh()[0], properties=properties)
    for number, (slot, colour) in enumerate(dict(slots).items()):
        if "Parameters" in slot:  # 3ds Max wraps a bitmap in a map with no file.
            material_slot = fbx.add("Texture", "wrapper", to=material, slot=slot), "3dsMax|parameters|sourceMap"
        else:
            material_slot = material, slot
        fbx.texture(*material_slot, f"{number}.png", image(colour))
    model = fbx.read(folder)
    return model.body.meshes[0].material, model.notes


@pytest.mark.parametrize(
    ("owner", "names"),
    [
        ("Maya", "DiffuseTexture RoughnessTexture MetallicTexture"),
        ("Maya", "baseColor specularRoughness metalness"),
        ("Maya", "TEX_color_map TEX_roughness_map TEX_metallic_map"),
        ("3dsMax|main", "baseColorMap roughnessMap metalnessMap"),
        ("3dsMax|Parameters", "base_color_map roughness_map metalness_map"),
        ("3dsMax|Parameters", "base_color_map specular_roughness_map base_metalness_map"),
    ],
)
def test_each_programs_slots_are_read(tmp_path, owner, names):
    slots = dict(zip((f"{owner}|{name}" for name in names.split()), ("red", (70,) * 3, (9,) * 3), strict=True))
    material, notes = fbx_material(tmp_path, {"DiffuseColor": (0, 0, 0)}, slots)
    assert (material.colour, material.colour_map.data, notes) == ((1, 1, 1, 1), image("red"), ())
    assert decode_texture(material.metallic_roughness_map).getpixel((0, 0))[1:3] == (70, 9)


@pytest.mark.parametrize(
    ("properties", "creator", "roughness", "metallic"),
    [
        ({"Maya|specularRoughness": 0.3, "Maya|metalness": 0.6, "Maya|diffuseRoughness": 1}, "SDK", 0.3, 0.6),
        ({"3dsMax|P|specular_roughness": 0.3, "3dsMax|P|base_metalness": 0.6, "Shininess": 400}, "SDK", 0.3, 0.6),
        ({"3dsMax|P|roughness": 0.3, "3dsMax|P|roughness_inv": 1}, "SDK", 0.7, 0),
        ({"ReflectionFactor": 1, "Shininess": 25}, "Blender (stable FBX IO) - 2.79 (sub 0) - 3.7.13", 0.5, 0),
        ({"ReflectionFactor": 1, "Shininess": 25}, "Blender (stable FBX IO) - 4.2.11 LTS - 5.12.4", 0.5, 1),
    ],
)
def test_each_programs_values_are_read(tmp_path, properties, creator, roughness, metallic):
    material, _ = fbx_material(tmp_path, properties, creator=creator)
    assert (material.roughness, material.metallic) == pytest.approx((roughness, metallic))


def test_a_slot_that_is_off_is_not_read_and_an_unknown_one_is_named(tmp_path):
    slots = {"Maya|TEX_color_map": "red", "Maya|TEX_brdf_lut": "red", "Maya|sheen": "blue"}
    material, (note,) = fbx_material(tmp_path, {"Maya|use_color_map": 0, "Maya|base_color": (0, 1, 0)}, slots)
    assert (material.colour, material.colour_map) == ((0, 1, 0, 1), None)
    assert "sheen" in note and "brdf" not in note


def test_an_osl_bitmap_is_read_and_a_map_with_no_file_is_named(tmp_path):
    (tmp_path / "hide.png").write_bytes(image())
    fbx = Fbx()
    material = fbx.add("Material", "skin", to=fbx.mesh()[0])
    osl = {"3dsMax|OSLBitmap3|Filename": "D:/art/hide.png"}
    fbx.add("Texture", "bitmap", to=material, slot="3dsMax|Parameters|base_color_map", properties=osl)
    fbx.add("Texture", "noise", to=material, slot="3dsMax|Parameters|roughness_map")
    model = fbx.read(tmp_path)
    assert model.body.meshes[0].material.colour_map.data == image()
    assert "roughness map" in model.notes[0] and "names no file" in model.notes[0]
