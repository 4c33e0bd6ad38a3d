import contextlib
import json
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from racekit_common.errors import RacekitError
from racekit_common.inputs import watching_inputs
from rig.formats.fbx.binary_writer import Encoded, encode_file, long, node
from rig.formats.files import encode_model, read_model
from tests.rig.formats.builders import BVH, Fbx, Gltf, full_body, image, random_clip, read_bytes, two_bones


def ascii_fbx():
    fbx = Fbx()
    hips = fbx.node("hips")
    model, geometry = fbx.mesh()
    fbx.skin(geometry, {hips: [1, 1, 1]})
    fbx.texture(fbx.add("Material", "skin", to=model), "DiffuseColor", "a.png", image())
    fbx.curve(fbx.layer(fbx.add("AnimationStack", "Walk")), hips, "Lcl Rotation", [0, 1], [0, 90], 0x108)
    return fbx.text().encode()


BODY = full_body()
SAMPLES = {suffix: encode_model(BODY, suffix, [random_clip(BODY.skeleton)]) for suffix in (".glb", ".gltf", ".fbx")}
SAMPLES |= {"ascii": ascii_fbx(), ".bvh": BVH.encode()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("bad")


def reads_soundly_or_is_refused(folder, data):
    with contextlib.suppress(RacekitError):
        model = read_bytes(folder, data)
        body = model.body
        values = [body.skeleton.rest.axes, body.skeleton.origins, body.positions[body.triangles], body.weights]
        values += [part for mesh in body.meshes for part in (mesh.normals, mesh.uvs)]
        assert all(np.isfinite(part).all() for part in values)
        for take in model.takes:
            assert np.isfinite(take.load().poses(body.skeleton).positions).all()


@pytest.mark.parametrize("kind", [".glb", ".gltf", ".fbx", "ascii"])
@given(st.data())
def test_a_truncated_file_is_refused(folder, kind, data):
    whole = SAMPLES[kind]
    last = len(whole) - (180 if kind == ".fbx" else 2)  # The FBX footer holds nothing of the model.
    with pytest.raises(RacekitError):
        read_bytes(folder, whole[: data.draw(st.integers(0, last))])


@pytest.mark.parametrize("kind", SAMPLES)
@settings(max_examples=60)
@given(
    st.randoms(use_true_random=True),
    st.lists(st.sampled_from([b"\0", b"\xff", b"\x7f", b"9", b"-", b"e9", b"}"]), min_size=1, max_size=3),
)
def test_corrupted_bytes(folder, kind, random, patches):
    data = bytearray(SAMPLES[kind])
    for patch in patches:
        at = random.randrange(len(data))
        data[at : at + len(patch)] = patch
    reads_soundly_or_is_refused(folder, bytes(data))


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in ((value, key), *places(value[key]))]


@settings(max_examples=150)
@given(
    st.randoms(use_true_random=True),
    st.sampled_from([None, -1, 0, 3, 10**9, 10**30, 1e300, float("nan"), "x", [], {}, [0]]),
)
def test_any_json_value_may_be_wrong(folder, random, value):
    root = json.loads(SAMPLES[".gltf"])
    owner, key = random.choice(places(root))
    owner[key] = value
    reads_soundly_or_is_refused(folder, json.dumps(root))


def fbx_with_vertices(count, packed):
    vertices = node("Vertices", Encoded(b"d" + struct.pack("<III", count, 1, len(packed)) + packed))
    objects = [node("Model", long(1), "m", "Mesh"), node("Geometry", long(2), "g", "Mesh", children=[vertices])]
    links = [node("C", "OO", long(2), long(1))]
    return encode_file([node("Objects", children=objects), node("Connections", children=links)])


def gltf_with(**parts):
    return json.dumps({"asset": {"version": "2.0"}, **parts})


HUGE_MESH = {
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"count": 2_000_000_000, "type": "VEC3", "componentType": 5126}],
}
REFUSALS = {
    "empty": b"",
    "Git LFS": b"version https://git-lfs.github.com/spec/v1",
    "archive": b"PK\3\4",
    "not that of a .fbx": b"<!DOCTYPE html>",
    "not glTF": b"{}",
    "glTF 1": '{"asset": {"version": "1.0"}}',
    "own ancestor": gltf_with(nodes=[{"children": [1]}, {"children": [0]}]),
    "750,000 vertices": gltf_with(**HUGE_MESH),
    "20,000 nodes": gltf_with(nodes=[{}] * 20_001),
    "damaged": '{"a":' + "[" * 100_000,
    "version 6100": SAMPLES[".fbx"][:23] + struct.pack("<I", 6100),
    "export it again as FBX": SAMPLES["ascii"].replace(b"7400", b"6100"),
    "nested": b"FBXHeaderExtension: " + b"{" * 100,
    "shorter than it claims": fbx_with_vertices(2**32 - 1, zlib.compress(bytes(24))),
    "unpacked data": fbx_with_vertices(200_000_000, bytes(2_000_000)),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause_and_takes_little_memory(tmp_path, cause):
    tracemalloc.start()
    try:
        with pytest.raises(RacekitError, match=rf"(?s)model\.fbx.*{cause}"):
            read_bytes(tmp_path, REFUSALS[cause])
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["absent.glb", "."])
def test_a_path_that_is_no_file(tmp_path, name):
    with pytest.raises(RacekitError, match=tmp_path.name):
        read_model(tmp_path / name)


def textured(folder, uri):
    gltf = Gltf([{}])
    gltf.add("textures", {"source": gltf.add("images", {"uri": uri})})
    gltf.mesh(0, material=gltf.add("materials", {"normalTexture": {"index": 0}}))
    model = gltf.read(folder)
    return model.body.meshes[0].material.normal_map, model.notes


@pytest.mark.parametrize(
    ("stored", "actual"),
    [
        ("my%20maps/a.png", "model/my maps/a.png"),
        (r"C:\Users\them\Hide.PNG", "model/textures/body/hide.png"),
        ("/home/them/hide.psd", "Textures/hide.tga"),
        ("https://example.invalid/hide.png", "model/hide.png"),
    ],
)
def test_a_texture_is_found_by_name(tmp_path, stored, actual):
    for one in (tmp_path / "model", (tmp_path / actual).parent):
        one.mkdir(parents=True, exist_ok=True)
    (tmp_path / actual).write_bytes(data := image(kind=actual[-3:]))
    with watching_inputs() as inputs:
        assert textured(tmp_path / "model", stored)[0].data == data
    assert {str(tmp_path / actual), str(tmp_path / "model" / "model.gltf")} <= set(inputs)


def test_a_share_or_a_file_that_is_no_image_is_not_taken(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "secret.png").write_text("a password, and no image at all")
    (tmp_path / "far.png").write_bytes(image())
    for stored in ("secret.png", f"/{(tmp_path / 'far.png').as_posix()}", "a\0b", "x" * 5000):
        texture, notes = textured(tmp_path / "model", stored)
        assert texture is None and ("does not read" if stored == "secret.png" else "not found") in notes[0]


def test_a_buffer_must_lie_with_the_model(tmp_path):
    gltf, folder = two_bones(), tmp_path / "model"
    folder.mkdir()
    (tmp_path / "data.bin").write_bytes(gltf.data)
    for uri in ("../data.bin", str(tmp_path / "data.bin")):
        gltf.root["buffers"] = [{"uri": uri}]
        with pytest.raises(RacekitError, match="not in its folder"):
            gltf.read(folder)
    (tmp_path / "data.bin").rename(folder / "DATA.bin")
    assert len(gltf.read(folder).body.positions) == 3


def test_too_many_shape_keys_are_refused_before_they_are_read(tmp_path):
    gltf = Gltf([{}])
    primitive = gltf.mesh(0, np.ones((1029, 3)))
    primitive["targets"] = [primitive["attributes"]] * 20_000
    with pytest.raises(RacekitError, match="12,000,000 shape key points"):
        gltf.read(tmp_path)


def test_shape_keys_can_be_applied_and_left_out(tmp_path):
    gltf = two_bones()
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(np.ones((3, 3)))}]
    gltf.root["meshes"][0]["weights"] = [0.5]
    plain = gltf.read(tmp_path).body.positions
    (mesh,) = read_model(tmp_path / "model.gltf", apply_shape_keys=True, keep_shape_keys=False).body.meshes
    assert not mesh.morphs and mesh.positions - plain == pytest.approx(np.tile([-0.5, 0.5, 0.5], (3, 1)))
