import numpy as np
import pytest
from numpy.testing import assert_allclose

from racekit_common.errors import RacekitError
from rig.geometry.surface import face_vectors
from rig.skinning import posed
from tests.rig.formats.builders import TRIANGLE, Gltf, engine, image, shifted, two_bones

HALF = 0.5**0.5


def near(actual, expected):
    assert_allclose(actual, expected, atol=1e-5)


def test_a_skin_comes_out_in_engine_space_without_its_armature(tmp_path):
    body = two_bones().read(tmp_path).body
    assert body.skeleton.names == ("hips", "head")
    near(body.skeleton.rest.positions, [[0, 0, 1], [0, 0, 2]])
    near(body.positions, [[0, 0, 0], [-1, 0, 0], [0, 0, 1]])
    near(body.meshes[0].normals, [[0, 1, 0]] * 3)
    near(body.weights, [[1, 0], [1, 0], [0, 1]])


def test_the_rest_is_the_bind_pose_and_end_nodes_follow_it(tmp_path):
    gltf = two_bones()
    gltf.root["nodes"][1] |= {"rotation": [0, 0, 0.3, 0.954], "translation": [3, 1, 0]}
    gltf.root["nodes"][2] |= {"rotation": [HALF, 0, 0, HALF], "children": [4]}
    gltf.add("nodes", {"name": "crown", "translation": [0, 0.5, 0]})
    body = gltf.read(tmp_path).body
    near(body.skeleton.rest.positions, [[0, 0, 1], [0, 0, 2], [0, 0, 2.5]])
    near(body.positions, engine(TRIANGLE))


@pytest.mark.parametrize("scale", [(100, 100, 100), (-1, 1, 1), (2, -3, 0.5)])
def test_a_scaled_armature_keeps_every_vertex_in_place(tmp_path, scale):
    gltf = two_bones(scale=scale)
    gltf.root["nodes"][2]["children"] = [gltf.add("nodes", {"name": "helmet", "translation": [0, 0, 1]})]
    gltf.mesh(4)
    body = gltf.read(tmp_path).body
    skin, helmet = body.meshes
    near(skin.positions, engine(TRIANGLE * scale))
    near(helmet.positions, engine((TRIANGLE + np.array([0, 2, 1])) * scale))
    assert helmet.parented and not skin.parented and (helmet.bones == 1).all()
    for mesh in body.meshes:
        assert face_vectors(mesh.positions, mesh.triangles)[0] @ mesh.normals[0] > 0
    near(np.linalg.det(body.skeleton.rest.axes), 1)


def test_a_mirrored_rig_moves_as_in_the_file(tmp_path):
    gltf = two_bones(scale=(-2, 2, 2))
    gltf.animate(2, "rotation", [0, 1], [[0, 0, 0, 1], [0, 0, HALF, HALF]])
    model = gltf.read(tmp_path)
    clip = model.takes[0].load()
    near(posed(model.body, clip.poses(model.body.skeleton)[-1]).positions[2], engine([-2, 4, 0]))
    assert clip.scaled_bones == ()


def test_skins_bound_in_other_spaces_and_poses_meet_on_one_skeleton(tmp_path):
    gltf = two_bones()
    centimetres = [shifted(y=100, scale=100), shifted(y=200, scale=100)]
    gltf.skinned_mesh(gltf.add("nodes", {"name": "coat"}), [1, 2], centimetres, positions=100 * TRIANGLE)
    lifted = TRIANGLE + np.array([[0, 0, 0], [0, 0, 0], [5, 0, 0]])
    gltf.skinned_mesh(gltf.add("nodes", {"name": "hood"}), [1, 2], [shifted(y=1), shifted(5, 2)], positions=lifted)
    for mesh in gltf.read(tmp_path).body.meshes:
        near(mesh.positions, engine(TRIANGLE))


def test_which_nodes_become_bones(tmp_path):
    gltf = Gltf(
        [
            {"name": "a", "children": [1, 3, 4, 5, 7]},
            {"children": [2]},
            {"name": "a"},
            {"name": "lens", "camera": 0},
            {"name": "nub_notused"},
            {"name": "socket", "children": [6]},
            {"name": "sword"},
            {"name": "tip"},
            {"name": "body"},
        ]
    )
    gltf.mesh(6)
    gltf.skinned_mesh(8, [2, 0, 4], [np.eye(4)] * 3, owners=(0, 1, 2))
    body = gltf.read(tmp_path).body
    assert body.skeleton.names == ("a", "bone", "a.001", "tip")
    assert body.skeleton.parents.tolist() == [-1, 0, 1, 0]
    assert body.weights.argmax(axis=1).tolist() == [0, 0, 0, 2, 0, 0]


def test_meshes_outside_the_scene_are_left_out_and_loose_ones_have_no_weights(tmp_path):
    gltf = two_bones()
    for node in ({"name": "rock"}, {"name": "widget"}, {"extensions": {"KHR_node_visibility": {"visible": False}}}):
        gltf.mesh(gltf.add("nodes", node))
    gltf.add("scenes", {"nodes": [0, 3, 4, 6]})
    assert [(m.name, m.weights.shape[1]) for m in gltf.read(tmp_path).body.meshes] == [("body", 4), ("rock", 0)]


def test_normalised_interleaved_and_sparse_accessors(tmp_path):
    gltf = Gltf([{}])
    view = gltf.view(np.array([[0, 65535, 9, 9], [65535, 0, 9, 9], [0, 0, 9, 9]], "u2").tobytes(), byteStride=8)
    uvs = {"bufferView": view, "componentType": 5123, "count": 3, "type": "VEC2", "normalized": True}
    indices, values = gltf.view(bytes([2])), gltf.view(np.array([0, 3, 0], "f4").tobytes())
    sparse = {"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}}
    target = gltf.add("accessors", {"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse})
    colours = gltf.accessor([[255, 0, 51]] * 3, "u1", normalized=True)
    gltf.mesh(
        0, attributes={"TEXCOORD_0": gltf.add("accessors", uvs), "COLOR_0": colours}, targets=[{"POSITION": target}]
    )
    gltf.root["meshes"][0] |= {"extras": {"targetNames": ["grow"]}, "weights": [1]}
    model = gltf.read(tmp_path)
    (mesh,) = model.body.meshes
    near(mesh.uvs, [[0, 1], [1, 0], [0, 0]])
    near(mesh.colours[0], [1, 0, 0.2, 1])
    near(mesh.morphs[0].offsets, [[0, 0, 0], [0, 0, 0], [0, 0, 3]])
    assert mesh.morphs[0].name == "grow" and "read as 0" in model.notes[0]


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_face_one_way(tmp_path, mode, order):
    gltf = Gltf([{}])
    gltf.mesh(0, [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], mode=mode, indices=gltf.accessor(order, "u1"))
    body = gltf.read(tmp_path).body
    near(face_vectors(body.positions, body.triangles), [[0, 0.5, 0]] * 2)


def test_texture_transform_and_specular_glossiness(tmp_path):
    gltf = Gltf([{}])
    gltf.add("textures", {"source": gltf.add("images", {"name": "hide.png", "bufferView": gltf.view(image())})})
    placing = {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.25], "texCoord": 1}
    use = {"index": 0, "extensions": {"KHR_texture_transform": placing}}
    glossy = {"diffuseTexture": use, "glossinessFactor": 0.25}
    gltf.add("materials", {"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}})
    gltf.mesh(0, attributes={"TEXCOORD_1": gltf.accessor(TRIANGLE[:, :2])}, material=0)
    (mesh,) = gltf.read(tmp_path).body.meshes
    near(mesh.uvs, [[0, 1], [0, 0.5], [0.25, 1]])
    material = mesh.material
    assert (material.colour_map.name, material.colour_map.data) == ("hide", image())
    assert (material.metallic, material.roughness) == (0, 0.75)


def test_an_unlit_material_is_not_metal(tmp_path):
    gltf = Gltf([{}])
    gltf.mesh(0, material=gltf.add("materials", {"extensions": {"KHR_materials_unlit": {}}}))
    assert gltf.read(tmp_path).body.meshes[0].material.metallic == 0


@pytest.mark.parametrize(
    "extensions",
    [
        {"VRM": {"humanoid": {"humanBones": [{"bone": "neck", "node": 2}, {"bone": "jaw", "node": -1}]}}},
        {"VRMC_vrm": {"humanoid": {"humanBones": {"neck": {"node": 2}}}}},
    ],
)
def test_vrm_roles(tmp_path, extensions):
    gltf = two_bones()
    gltf.root["extensions"] = extensions
    assert gltf.read(tmp_path).declared_roles == {"neck": "head"}


@pytest.mark.parametrize(
    ("interpolation", "values", "expected"),
    [
        ("STEP", [0, 4], 0),
        ("LINEAR", [0, 4], 1),
        ("CUBICSPLINE", [9, 0, 2, 0, 4, 9], 4 * 0.15625 + 2 * 2 * 0.140625),
    ],
)
def test_interpolation_of_the_armature_is_folded_into_the_root(tmp_path, interpolation, values, expected):
    gltf = two_bones()
    gltf.animate(0, "translation", [1, 3], [[0, 0, value] for value in values], interpolation)
    clip = gltf.read(tmp_path).takes[0].load()
    assert len(clip) == 61
    near(clip.origins[[0, 15, 60], 0], [[0, 0, 1], [0, expected, 1], [0, 4, 1]])


def test_scale_keys_are_reported_and_a_bone_scaled_to_nothing_stays_a_rotation(tmp_path):
    gltf = two_bones()
    gltf.animate(1, "scale", [0, 1], [[1, 1, 1], [0, 0, 0]])
    clip = gltf.read(tmp_path).takes[0].load()
    assert clip.scaled_bones == ("hips",)
    near(np.linalg.norm(clip.rotations, axis=-1), 1)


def test_a_bad_clip_fails_alone_and_names_are_tidied_where_unique(tmp_path):
    gltf = two_bones()
    for name, value in (("Armature|Walk", 0), ("A|Run", np.nan), ("B|Run", 0)):
        gltf.animate(1, "translation", [0], [[value, 0, 0]], name=name)
    gltf.add("animations", {"channels": [], "samplers": []})
    gltf.animate(1, "translation", [0, 1e6], np.zeros((2, 3)))
    walk, bad, _, empty, endless = takes = gltf.read(tmp_path).takes
    assert [take.name for take in takes] == ["Walk", "A|Run", "B|Run", "model", "move"]
    assert len(walk.load()) == 1
    for take, cause in ((bad, "NaN"), (empty, "no keys"), (endless, "frames")):
        with pytest.raises(RacekitError, match=cause):
            take.load()


def test_a_file_of_clips_with_no_skin_has_its_skeleton(tmp_path):
    gltf = Gltf([{"name": "Armature", "children": [1]}, {"name": "hips", "children": [2]}, {"name": "end"}])
    gltf.animate(1, "translation", [0], [[0, 1, 0]])
    assert gltf.read(tmp_path).body.skeleton.names == ("hips", "end")


def test_a_node_with_a_matrix_keeps_its_scale_under_keys(tmp_path):
    gltf = two_bones(matrix=shifted(scale=2).T.ravel().tolist())
    gltf.animate(0, "translation", [0], [[0, 1, 0]])
    model = gltf.read(tmp_path)
    near(model.takes[0].load().poses(model.body.skeleton).positions[0], [[0, 0, 3], [0, 0, 5]])


def test_a_joint_with_no_skin_and_a_blank_bind_matrix_follows_its_parent(tmp_path):
    gltf = two_bones()
    gltf.root["nodes"][2]["children"] = [gltf.add("nodes", {"name": "crown", "translation": [0, 0.5, 0]})]
    gltf.skinned_mesh(3, [1, 2, 4], [shifted(y=1), shifted(y=2), np.eye(4)])
    near(gltf.read(tmp_path).body.skeleton.position("crown"), [0, 0, 2.5])
