import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from racekit_common.errors import RacekitError
from rig.body import Body
from rig.formats.euler import euler_angles, euler_keys, euler_matrices
from rig.formats.fbx.document import FbxDocument
from rig.formats.files import WRITE_SUFFIXES, encode_model, read_model, write_model
from rig.mesh import Material, Morph, Texture
from rig.rotations import about, to_matrix, to_quaternion
from rig.skeleton import Skeleton
from tests.rig.formats.builders import full_body, image, random_clip, read_bytes

every_format = pytest.mark.parametrize("suffix", WRITE_SUFFIXES)
BODY = full_body()
CLIPS = [random_clip(BODY.skeleton), random_clip(BODY.skeleton, "pose", 1)]


def near(actual, expected):
    assert_allclose(actual, expected, atol=1e-5)


def corner_values(mesh):
    parts = [mesh.positions, mesh.normals, mesh.uvs, mesh.colours]
    parts += [part for morph in mesh.morphs for part in (morph.offsets, morph.normal_offsets)]
    return np.hstack([part for part in parts if part is not None])[mesh.triangles]


@every_format
def test_a_round_trip_keeps_everything(tmp_path, suffix):
    model = read_bytes(tmp_path, encode_model(BODY, suffix, CLIPS), "model" + suffix)
    body, skeleton = model.body, model.body.skeleton
    assert (skeleton.names, skeleton.parents.tolist()) == (BODY.skeleton.names, BODY.skeleton.parents.tolist())
    near(skeleton.rest.axes, BODY.skeleton.rest.axes)
    near(skeleton.origins, BODY.skeleton.origins)
    near(body.weights[body.triangles], BODY.weights[BODY.triangles])
    for read, written in zip(body.meshes, BODY.meshes, strict=True):
        assert (read.name, read.material, read.parented) == (written.name, written.material, written.parented)
        assert [morph.name for morph in read.morphs] == [morph.name for morph in written.morphs]
        near(corner_values(read), corner_values(written))
    for take, clip in zip(model.takes, CLIPS, strict=True):
        assert take.name == clip.name
        near(to_matrix(take.load().rotations), to_matrix(clip.rotations))
        near(take.load().origins, clip.origins)
    assert model.notes == ()


@every_format
def test_bodies_with_no_mesh_or_no_bones(tmp_path, suffix):
    bones = read_bytes(tmp_path, encode_model(Body(BODY.skeleton, ()), suffix, [replace(CLIPS[0], fps=60)]))
    assert bones.body.skeleton.names == BODY.skeleton.names
    near(bones.takes[0].load().origins, CLIPS[0].origins[::2])
    nothing = Skeleton((), np.empty(0, int), np.empty((0, 4)), np.empty((0, 3)))
    near(
        read_bytes(tmp_path, encode_model(Body(nothing, BODY.meshes[-1:]), suffix)).body.positions, BODY.positions[-6:]
    )


@every_format
def test_the_same_input_gives_the_same_bytes(suffix):
    assert encode_model(BODY, suffix, CLIPS) == encode_model(full_body(), suffix.upper(), CLIPS)


@every_format
def test_parts_of_one_object_come_to_share_their_shape_keys(tmp_path, suffix):
    body = replace(BODY, meshes=(replace(BODY.meshes[0], morphs=(), colours=None), BODY.meshes[1]))
    bare, keyed = read_bytes(tmp_path, encode_model(body, suffix)).body.meshes
    assert [morph.name for morph in bare.morphs] == ["smile", "still", "wart"] and not bare.morphs[0].offsets.any()
    near(keyed.morphs[0].offsets, BODY.meshes[1].morphs[0].offsets)


@every_format
def test_only_our_own_files_are_replaced(tmp_path, suffix):
    path = tmp_path / f"model{suffix}"
    theirs = encode_model(BODY, suffix).replace(b"racekit", b"blender")
    path.write_bytes(theirs)
    with pytest.raises(RacekitError, match="did not write it"):
        write_model(path, BODY)
    assert path.read_bytes() == theirs
    write_model(path, BODY, force=True)
    write_model(path, BODY, CLIPS)
    assert len(read_model(path).takes) == 2


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(RacekitError, match=r"\.obj"):
        write_model(tmp_path / "model.obj", BODY)
    assert not list(tmp_path.iterdir())


def with_texture(*textures):
    return replace(
        BODY, meshes=tuple(replace(BODY.meshes[0], material=Material("m", colour_map=one)) for one in textures)
    )


def test_gltf_gets_png_in_place_of_other_images():
    root = json.loads(encode_model(with_texture(Texture("hide", image(kind="TGA"))), ".gltf"))
    assert root["images"][0]["mimeType"] == "image/png"
    with pytest.raises(RacekitError, match="hide"):
        encode_model(with_texture(Texture("hide", image(kind="TGA")[:19])), ".glb")


def test_embedded_images_get_safe_and_distinct_file_names():
    body = with_texture(Texture("../a", image()), Texture("../A", image("blue")), Texture("nul", image()))
    videos = FbxDocument(encode_model(body, ".fbx")).all("Video")
    assert [video.fields.value("RelativeFilename") for video in videos] == ["_a.png", "_A_1.png", "nul_.png"]


def control_point_count(mesh):
    geometry = FbxDocument(encode_model(replace(BODY, meshes=(mesh,)), ".fbx")).all("Geometry")[0]
    return len(geometry.fields.floats("Vertices")) // 3


def test_fbx_welds_seams_but_not_points_that_part_or_the_back_of_a_face():
    square = BODY.meshes[1].with_vertices(np.array([0, 1, 2, 2, 1, 3]), np.arange(6).reshape(2, 3))
    square = replace(square, uvs=np.arange(12.0).reshape(6, 2))
    assert control_point_count(square) == 4
    assert control_point_count(replace(square, morphs=(Morph("gape", np.eye(6)[:, 3:4] * np.ones(3)),))) == 5
    assert control_point_count(replace(square, bones=np.repeat([[0, 1], [2, 3]], 3, axis=0))) == 6
    assert control_point_count(square.with_vertices(np.array([0, 1, 2, 2, 1, 0]), square.triangles)) == 6


def test_fbx_has_the_sdks_layout():
    data = encode_model(BODY, ".fbx", CLIPS, armature="troll")
    document = FbxDocument(data)
    order = "FBXHeaderExtension FileId CreationTime Creator GlobalSettings Documents References Definitions Objects"
    assert list(document.top) == [*order.split(), "Connections", "Takes"]
    assert [model.name for model in document.all("Model")][:7] == ["troll", *BODY.skeleton.names]
    assert document.top.of("Definitions").value("Count") == len(document.items) + 1

    def mix(a, key):
        return bytes(np.bitwise_xor.accumulate(np.frombuffer(a, "u1") ^ np.frombuffer(key, "u1")) ^ 64)

    year, month, day, hour, minute, second, rest = (
        document.top.value("CreationTime").replace("-", " ").replace(":", " ").split()
    )
    stamp = (second + month + hour + day + rest[:2] + year + minute).encode()
    file_id = mix(bytes.fromhex("58aba9f06ca2d83f4d4749a3b4b2e73d"), stamp)
    assert document.top.value("FileId") == file_id
    assert mix(mix(file_id, bytes.fromhex("e24f7b5fcde4c86ddbd8fbd74058c678")), stamp) in data[-176:]
    assert len(data) % 16 == 0


@pytest.mark.parametrize("pitch", [-90, -89.9999, 0, 35, 90])
def test_euler_angles_hold_at_gimbal_lock(pitch):
    matrix = euler_matrices(np.array([20.0, pitch, -130]))
    assert_allclose(euler_matrices(euler_angles(to_quaternion(matrix))), matrix, atol=1e-12)


@pytest.mark.parametrize("axis", np.eye(3))
def test_euler_keys_run_on_through_whole_turns(axis):
    degrees = np.arange(1, 800, 7.0)
    near(euler_keys(about(axis, np.radians(degrees))), degrees[:, None] * axis)
