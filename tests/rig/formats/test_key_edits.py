"""Editing a file's shape keys leaves all else in it as it was."""

import json
import struct

import numpy as np
import pytest

from rig.formats.fbx.document import FbxDocument
from rig.formats.files import encode_model, read_model, read_scene, with_key_lists
from rig.formats.gltf.document import GltfDocument, data_of
from rig.formats.objects import NewKey
from tests.rig.formats.builders import TRIANGLE, Fbx, Gltf, full_body, image, random_clip
from tests.support.real_data import needs_data, rig_file

STILL = NewKey("still", np.empty(0, int), np.empty((0, 3)))
LIFT = NewKey('li"ft ü', np.array([1]), np.array([[0.25, 0.5, 1.0]]))


def edited(path, keys, folder=None):
    """The edited copy, and its first shape."""
    out = (folder or path.parent) / f"out{path.suffix}"
    geometry = next(shape.geometry for shape in read_scene(path).shapes if shape.meshes)
    out.write_bytes(with_key_lists(path, {geometry: keys}, out.parent))
    return out, next(shape for shape in read_scene(out).shapes if shape.geometry == geometry)


def tree(record):
    values = [np.asarray(value).tobytes() if isinstance(value, np.ndarray) else value for value in record.values()]
    return record.name, values, [tree(child) for child in record.children()]


def assert_only_keys_added(before, after):
    old, new = FbxDocument(before.read_bytes()), FbxDocument(after.read_bytes())
    for name in old.top.keys() - {"Definitions", "Objects", "Connections"}:
        assert tree(old.top[name]) == tree(new.top[name])
    for name in ("Objects", "Connections"):
        rows = tree(old.top[name])[2]
        assert tree(new.top[name])[2][: len(rows)] == rows
    counts = {row.values()[0]: row.fields().value("Count") for row in new.top.rows("Definitions")[2:]}
    assert all(counts[kind] == len(new.all(kind)) for kind in ("Deformer", "Geometry"))


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".gltf"])
def test_keys_are_added_ordered_and_removed(tmp_path, suffix):
    body, path = full_body(), tmp_path / f"in{suffix}"
    path.write_bytes(encode_model(body, suffix, [random_clip(body.skeleton)]))
    old = read_scene(path).shapes[0]
    out, new = edited(path, [STILL, 2, LIFT, 0])
    for before, after, points in zip(old.meshes, new.meshes, new.points, strict=True):
        assert [key.name for key in after.morphs] == ["still", "wart", LIFT.name, "smile"]
        assert not after.morphs[0].offsets.any()
        assert np.array_equal(after.morphs[2].offsets, (points == 1)[:, None] * LIFT.offsets)
        assert np.array_equal(after.morphs[1].offsets, before.morphs[2].offsets)
        assert np.array_equal(after.morphs[3].normal_offsets, before.morphs[0].normal_offsets)
    assert new.morph_values == (0,) * 4
    assert np.array_equal(*(read_model(file).takes[0].load().rotations for file in (path, out)))
    assert with_key_lists(out, {new.geometry: range(4)}, tmp_path) == out.read_bytes()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_ascii_fbx_keeps_its_text(tmp_path, encoding):
    fbx, path = Fbx(creator="Müller"), tmp_path / "in.fbx"
    _, geometry = fbx.mesh(GeometricScaling=(2, 4, 8))
    blend = fbx.add("Deformer", "", "BlendShape", geometry)
    own = fbx.add("Deformer", "own", "BlendShapeChannel", blend, None, {"DeformPercent": 40}, "DeformPercent: 40\n")
    fbx.add("Geometry", "own", "Shape", own, Indexes=[2], Vertices=[1, 0, 0])
    path.write_bytes(fbx.text().replace("\n", "\r\n").encode(encoding))
    out, shape = edited(path, [NewKey("lift", LIFT.points, LIFT.offsets), 0])
    assert [key.offsets.sum(axis=0).tolist() for key in shape.meshes[0].morphs] == [[0.25, 0.5, 1], [2, 0, 0]]
    text = out.read_bytes().decode(encoding)
    assert '"Müller"' in text and "\n" not in text.replace("\r\n", "")
    assert shape.morph_values == (0, 0) and "DeformPercent: 40" not in text


@needs_data
@pytest.mark.parametrize("name", ["Male_Adult_01.fbx", "maya_pivots_7500_binary.fbx", "maya_cube_7400_ascii.fbx"])
def test_real_fbx_records_stay(tmp_path, name):
    out, shape = edited(rig_file(name), [STILL, LIFT], tmp_path)
    assert_only_keys_added(rig_file(name), out)
    assert len(shape.meshes[0].morphs) == 2
    if "ascii" not in name:
        assert len(out.read_bytes()) % 16 == 0 and out.read_bytes()[-140:] == rig_file(name).read_bytes()[-140:]


def keyed_gltf(folder):
    gltf = Gltf([{"name": "head", "weights": [1, 0.5]}])
    gltf.mesh(0, targets=[{"POSITION": gltf.accessor(TRIANGLE * n)} for n in (1, 2)])
    gltf.animate(0, "weights", [0, 1], [0.25, 0.5, 0.75, 1])
    binds = [{"mesh": 0, "index": 0}, {"mesh": 0, "index": 1}]
    gltf.root["extensions"] = {"VRM": {"blendShapeMaster": {"blendShapeGroups": [{"binds": binds}]}}}
    gltf.root |= {"buffers": [{"uri": "in.bin", "byteLength": len(gltf.data)}], "images": [{"uri": "a%20b.png"}]}
    (folder / "in.bin").write_bytes(gltf.data)
    (folder / "in.gltf").write_text(json.dumps(gltf.root))
    return folder / "in.gltf"


def test_clips_and_expressions_follow_their_keys(tmp_path):
    out, shape = edited(keyed_gltf(tmp_path), [STILL, STILL, 1])
    document = GltfDocument(out.read_bytes(), out)
    weights = document.floats(document.root["animations"][0]["samplers"][0]["output"])
    assert weights.ravel().tolist() == [0, 0, 0.5, 0, 0, 1] and shape.morph_values == (0, 0, 0)
    groups = document.root["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"]
    assert groups == [{"binds": [{"mesh": 0, "index": 2}]}]
    assert document.root["buffers"][0]["uri"] == "in.bin"


def test_a_gltf_in_another_folder_still_has_its_data_and_images(tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "a b.png").write_bytes(image())
    out, shape = edited(keyed_gltf(tmp_path), [0, 1, LIFT], tmp_path / "far")
    assert np.array_equal(shape.meshes[0].positions, TRIANGLE)
    assert data_of(json.loads(out.read_bytes())["images"][0]["uri"]) == image()


def test_a_glb_keeps_its_data_in_place(tmp_path):
    path = tmp_path / "in.glb"
    path.write_bytes(encode_model(full_body(), ".glb"))
    out, _ = edited(path, [0, 1, 2, LIFT])
    old, new = (GltfDocument(file.read_bytes(), file) for file in (path, out))
    assert bytes(new.buffer(0)).startswith(bytes(old.buffer(0)))
    assert struct.unpack_from("<I", out.read_bytes(), 8)[0] == out.stat().st_size
    assert all(new.root[kind] == old.root[kind] for kind in ("nodes", "skins", "materials", "images"))
