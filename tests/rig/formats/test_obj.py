import numpy as np
import pytest

from racekit_common import RacekitError
from rig.colour import encode_texture
from rig.formats import limits
from rig.formats.files import read_model, read_with_axes, write_model
from tests.support.rigs import make_rig

POINTS = "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 0 2 0\n"
QUAD = POINTS + "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nusemtl hide\nf 1/1/1 2/2/1 3/3/1 4/4/1\n"
PNG = encode_texture("", np.zeros((2, 2, 3), np.uint8)).data


def read(folder, text):
    (folder / "a.obj").write_bytes(text.encode())
    return read_model(folder / "a.obj")


@pytest.mark.parametrize(
    "text",
    [
        QUAD,
        "\ufeff" + QUAD.replace("\n", "\r\n").replace(" ", " \t"),
        POINTS + "f -4 -3 \\\n -2 -1 # a quad",
        POINTS + "vn 0 0 1\nf 1//1 2//1 3//1\nf 1 3 4\nl 1 2\n",
        POINTS.replace("2", "2,0") + "f 1/ 2/ 3/ 4/",
    ],
)
def test_a_quad_however_it_is_written(tmp_path, text):
    (mesh,) = read(tmp_path, text).body.meshes
    assert len(mesh.triangles) == 2
    assert {*map(tuple, mesh.positions)} == {(0, 0, 0), (-1, 0, 0), (-1, 0, 2), (0, 0, 2)}
    assert np.allclose(mesh.normals, [0, 1, 0])


def test_materials_and_maps(tmp_path):
    (tmp_path / "My Hide.MTL").write_text(
        "newmtl hide\nKd 0 0 0\nmap_Kd -s 1 1 1 C:\\art\\my skin.png\nnewmtl red\nKd 1 0 0"
    )
    (tmp_path / "my skin.png").write_bytes(PNG)
    hide, red = read(tmp_path, f"mtllib my hide.mtl\no ogre\n{QUAD}usemtl red\nf 1 2 3").body.meshes
    assert (hide.name, hide.material.colour_map.data, hide.material.colour) == ("ogre", PNG, (1, 1, 1, 1))
    assert np.allclose(hide.uvs[:, 1], 1 - hide.positions[:, 2] / 2)
    assert red.material.colour == (1, 0, 0, 1)


def test_files_outside_the_models_folder_are_not_used(tmp_path):
    (home := tmp_path / "model").mkdir()
    (tmp_path / "private.png").write_bytes(PNG)
    (tmp_path / "far.mtl").write_text("newmtl hide\nKd 1 0 0")
    assert "far.mtl" in read(home, f"mtllib ../far.mtl\n{QUAD}").notes[0]
    (home / "near.mtl").write_text("newmtl hide\nmap_Kd ../private.png")
    model = read(home, f"mtllib near.mtl\n{QUAD}")
    assert model.body.meshes[0].material.colour_map is None and "outside" in model.notes[0]


@pytest.mark.parametrize("text", [POINTS.replace("\n", " 1 0 0\n"), POINTS + "#MRGB " + "ffff0000" * 4 + "\n"])
def test_vertex_colours(tmp_path, text):
    assert np.allclose(read(tmp_path, text + "f 1 2 3").body.meshes[0].colours, [1, 0, 0, 1])


@pytest.mark.parametrize("tail", ["f 1 2 9", "f 1 2 x", "v 1 2\nf 1 2 3", "v nan 0 0\nf 1 2 5", "f -9 1 2"])
def test_damage_is_named(tmp_path, tail):
    with pytest.raises(RacekitError, match="damaged"):
        read(tmp_path, POINTS + tail)


def test_only_a_bare_mesh_may_pass_the_usual_limit(tmp_path, monkeypatch):
    write_model(tmp_path / "rigged.glb", make_rig())
    for module in ("limits", "files"):
        monkeypatch.setattr(f"rig.formats.{module}.TRIANGLES", limits.Limit(1, "triangles", ""))
    with pytest.raises(RacekitError, match="more than 1 triangles"):
        read(tmp_path, QUAD)
    assert len(read_with_axes(tmp_path / "a.obj")[0].body.triangles) == 2
    with pytest.raises(RacekitError, match="more than 1 triangles"):
        read_with_axes(tmp_path / "rigged.glb")
