from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from racekit_common.errors import RacekitError
from rig.colour import decode_texture, encode_texture, to_linear, to_srgb
from rig.mesh import Material, Texture
from tests.support.packages import sheet, write_package
from tpactool import kinds
from tpactool.bodies import body_items, read_textured
from tpactool.formats.material import MaterialRecord
from tpactool.formats.texture import TextureRecord
from tpactool.index import AssetIndex
from tpactool.materials import material_items, read_material
from tpactool.meshes import MeshPart
from tpactool.pixels import read_image

WHITE = (1.0, 1.0, 1.0, 1.0)


def flat(*colour, size=(8, 8)):
    return encode_texture("flat", np.full((*size, len(colour)), colour, np.uint8))


def built(material):
    """The material's record, and its albedo, normal and specular textures."""
    item, *textures = material_items("m", {"skin": material})
    return MaterialRecord.of(item), *textures


def pixel(texture, max_size=None):
    return np.asarray(read_image(texture, max_size))[0, 0].astype(int)


def test_absent_maps_become_flat_ones_with_the_factors():
    record, albedo, normal, specular = built(Material("a", (*to_linear(np.array([201, 37, 14])), 1), 0.2, 0.6))
    assert [(used.slot, used.texture) for used in record.textures] == [
        (0, albedo.guid),
        (2, normal.guid),
        (4, specular.guid),
    ]
    assert "skinning" in record.vertex_layout
    assert np.abs(pixel(albedo) - [201, 37, 14, 255]).max() <= 1
    assert pixel(normal).tolist() == [128, 128, 255]
    assert np.abs(pixel(specular) - [51, 102, 255, 255]).max() <= 1


def test_maps_are_baked_into_the_games_channels():
    material = Material(
        "a",
        (0.5, 1, 1, 1),
        0.5,
        1.0,
        flat(200, 100, 50),
        flat(90, 200, 220),
        flat(0, 55, 200),
        flat(77, 0, 0, size=(16, 16)),
    )
    _, albedo, normal, specular = built(material)
    assert np.abs(pixel(albedo)[:3] - [to_srgb(to_linear(np.array(200)) / 2), 100, 50]).max() <= 1
    assert pixel(normal)[:2].tolist() == [90, 55]
    assert np.abs(pixel(specular)[:3] - [100, 200, 77]).max() <= 1
    assert [TextureRecord.of(item).format for item in (albedo, normal, specular)] == ["DXT1", "BC5", "DXT1"]


def test_a_picture_keeps_its_way_up_at_powers_of_two_with_every_mip():
    gradient = Image.linear_gradient("L").resize((1000, 60)).convert("RGB")
    albedo = built(Material("a", WHITE, colour_map=encode_texture("a", np.asarray(gradient))))[1]
    record = TextureRecord.of(albedo)
    assert (record.width, record.height, record.mip_count) == (1024, 64, 11)
    assert sum(record.level_sizes()) == albedo.segments[0].size
    assert np.abs(np.asarray(read_image(albedo))[:, 5, 1] - np.linspace(2, 253, 64)).max() < 5
    assert abs(pixel(albedo, max_size=1)[1] - 128) < 4


@pytest.mark.parametrize(
    ("mode", "alpha", "cut"), [("mask", 0, True), ("blend", 9, True), ("mask", 255, False), ("opaque", 0, False)]
)
def test_alpha_is_cut_out_only_where_it_matters(mode, alpha, cut):
    record, albedo, *_ = built(Material("a", WHITE, colour_map=flat(250, 0, 0, alpha), alpha=mode, two_sided=True))
    assert ("alpha_test" in record.shader_flags, record.render_flags) == (cut, ("two_sided",))
    assert np.abs(pixel(albedo, max_size=2) - [250, 0, 0, alpha if cut else 255]).max() <= 1


def test_shared_maps_are_written_once():
    first = Material("a", colour_map=flat(1, 2, 3))
    items = material_items("m", {"a": first, "b": replace(first, name="b", roughness=0.1)})
    assert [item.name for item in items] == ["a", "b", "a_d", "a_n", "a_s", "b_s"]


def test_a_damaged_image_is_named():
    with pytest.raises(RacekitError, match='"scales" is damaged'):
        built(Material("a", colour_map=Texture("scales", b"not a picture")))


def test_all_maps_come_back_with_gltfs_meanings(tmp_path):
    material = Material("a", WHITE, 1.0, 1.0, flat(9, 9, 9), flat(90, 200, 220), flat(77, 55, 200), flat(77, 55, 200))
    items = material_items("m", {"skin": material})
    read = read_material(
        items[0].guid, AssetIndex.of_packages([write_package(tmp_path / "a.tpac", items)]), all_maps=True
    )
    assert decode_texture(read.normal_map).getpixel((0, 0))[:2] == (90, 200)
    assert np.allclose(decode_texture(read.metallic_roughness_map).getpixel((0, 0))[:3], (77, 55, 200), atol=1)
    assert read_material(items[0].guid, AssetIndex([])).colour_map is None


@pytest.mark.parametrize(("side", "tolerance"), [(4, 2), (60, 8)])
def test_plain_and_vertex_colours_share_one_palette_and_one_mesh(tmp_path, side, tolerance):
    plain, painted = sheet(), sheet(side=side, material=Material("paint", WHITE))
    painted = replace(painted, colours=np.random.default_rng(0).random((side**2, 4)))
    items = body_items("m", {"body": [MeshPart(plain), MeshPart(painted)]}, 28, lods=False, prefix="orc")
    assert [item.name for item in items if item.kind == kinds.MATERIAL] == ["orc_palette"]
    (mesh,) = read_textured(items[-1], AssetIndex.of_packages([write_package(tmp_path / "a.tpac", items)]))
    palette = np.asarray(decode_texture(mesh.material.colour_map))
    columns, rows = (mesh.uvs[mesh.triangles] * len(palette)).astype(int).T
    expected = np.concatenate(
        [np.tile(plain.material.colour, (18, 1)), painted.colours[painted.triangles].mean(axis=1)]
    )
    assert np.abs(palette[rows, columns, :3].astype(int) - to_srgb(expected[:, :3])).max() <= tolerance


def test_vertex_colours_under_a_normal_map_are_baked_along_the_uvs():
    mesh = sheet(material=Material("sculpt", WHITE, normal_map=flat(128, 128, 255)))
    mesh = replace(mesh, colours=np.column_stack([mesh.uvs, np.zeros(16), np.ones(16)]), uvs=mesh.uvs / 2 + 1)
    image = np.asarray(
        read_image(next(i for i in body_items("m", {"body": [MeshPart(mesh)]}, 28) if i.name == "m_sculpt_d"))
    )
    assert np.allclose(image[128, 384, :3], to_srgb(np.array([0.75, 0.25, 0])), atol=8)
    assert np.allclose(image[900, 900, :3], [255, 255, 0], atol=8)


def test_materials_of_one_name_get_names_of_their_own():
    parts = [MeshPart(sheet(material=Material("Skin 01", colour_map=flat(level, 0, 0)))) for level in (1, 2)]
    names = [item.name for item in body_items("Orc", {"body": parts}, 28) if item.kind == kinds.MATERIAL]
    assert names == ["orc_skin_01", "orc_skin_01_2"]
