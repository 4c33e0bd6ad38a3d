from dataclasses import replace

import numpy as np

from morphs.atlas import with_one_material
from racekit.preview.render import Camera, render
from rig.arrays import FORWARD
from rig.colour import decode_texture, encode_texture
from rig.mesh import Material, Mesh

CHECKS = np.array([[[255, 0, 0, 255], [0, 255, 0, 0]], [[0, 0, 255, 255], [255, 255, 255, 255]]], dtype=np.uint8)
TEXTURE = encode_texture("checks", CHECKS.repeat(16, axis=0).repeat(16, axis=1))
CORNERS = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])


def square(place, material, uvs=CORNERS):
    positions = np.column_stack([CORNERS[:, 0] + place, np.zeros(4), CORNERS[:, 1]])
    unbound = np.zeros((4, 0), dtype=int), np.zeros((4, 0))
    return Mesh(
        "square", positions, np.tile(FORWARD, (4, 1)), uvs, np.array([[0, 2, 1], [0, 3, 2]]), *unbound, material
    )


def test_the_merged_mesh_looks_like_the_meshes_with_tiled_tinted_cut_out_and_plain_materials():
    textured = Material("textured", (1, 1, 1, 1), colour_map=TEXTURE)
    meshes = [
        square(0, textured, CORNERS * 2 - 3.25),
        square(1, replace(textured, colour=(0.2, 0.5, 1, 1))),
        square(2, replace(textured, alpha="mask")),
        square(3, Material("plain", (0.9, 0.4, 0, 1), metallic=1, roughness=0.2)),
    ]
    merged = with_one_material(meshes, "face")
    camera = Camera.framing(merged.positions, "front", 100, 0)
    before, after = (np.asarray(render(each, camera)).astype(int) for each in (meshes, [merged]))
    assert merged.material.name == "face" and merged.material.alpha == "mask"
    assert (np.abs(before - after).max(axis=2) > 3).mean() < 0.06  # only along the checks' edges
    surface = decode_texture(merged.material.metallic_roughness_map)
    assert surface.getpixel(tuple(merged.uvs[-4:].mean(axis=0) * surface.size))[:3] == (255, 51, 255)


def test_one_material_is_only_renamed():
    mesh = square(0, Material("skin", colour_map=TEXTURE))
    merged = with_one_material([mesh, mesh], "face")
    assert merged.material == replace(mesh.material, name="face") and np.array_equal(merged.uvs[:4], mesh.uvs)
