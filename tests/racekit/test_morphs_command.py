"""`racekit morphs` on model files and packages."""

import json
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from morphs.cut import still_keys
from morphs.names import FACE_CHANNELS, HAND_CHANNELS
from racekit import add_face_channels, add_hand_channels, check_channels
from racekit_common.errors import RacekitError
from rig.body import Body
from rig.formats.files import encode_model, read_model
from rig.formats.objects import GENERATOR
from rig.human import HUMAN
from rig.mesh import Morph, joined
from rig.rotations import about, to_matrix
from tests.support.faces import preset_head
from tests.support.packages import sheet, write_package
from tests.support.real_data import BLENDER_PYTHON, DATA, needs_blender, needs_data, rig_file
from tests.support.rigs import NO_BONES, make_rig
from tpactool.meshes import MeshPart, metamesh_item


@cache
def parts():
    """A body in objects whose names tell nothing: the head with the neck, the hands, the rest and a coarser head."""
    body = make_rig("bannerlord")
    mesh = joined(body.meshes)

    def mostly(*bones):
        return mesh.weight_on(HUMAN.indices(bones))[mesh.triangles].mean(axis=1) > 0.5

    head, hands = mostly("head", "neck"), mostly("l_hand", "r_hand", "l_finger0", "r_finger0")
    masks = {"top": head, "paws": hands, "rest": ~head & ~hands, "top.lod1": head}
    return {name: replace(mesh.part(mask), name=name) for name, mask in masks.items()}


def save(path, meshes, skeleton=HUMAN):
    """As another program would save it."""
    path.write_bytes(encode_model(Body(skeleton, tuple(meshes)), path.suffix).replace(GENERATOR.encode(), b"another"))
    return path


def meshes_of(path):
    return {mesh.name: mesh for mesh in read_model(path).body.meshes}


def with_keys(mesh, names):
    """Each key moves the upper half forward by its own amount."""
    upper = (mesh.positions[:, 2] > mesh.positions[:, 2].mean())[:, None]
    return replace(mesh, morphs=tuple(Morph(name, upper * [0, 1e-4 * (n + 10), 0]) for n, name in enumerate(names)))


def offsets(mesh):
    return np.array([key.offsets for key in mesh.morphs])


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_the_head_and_the_hands_get_their_channels_and_the_seams_stay(run, tmp_path, suffix):
    source = save(tmp_path / f"orc{suffix}", parts().values())
    assert run("morphs", "check", source).exit_code == 1
    result = run("morphs", "face", source)
    assert "top: 101 keys" in result.output and "face_width" in result.output and "proportions" in result.output
    report = json.loads(run("morphs", "hands", tmp_path / f"orc_face{suffix}", "--json").output)
    assert [channel["frame"] for channel in report["channels"]] == list(range(2, 26))

    done = tmp_path / f"orc_face_hands{suffix}"
    meshes = meshes_of(done)
    names = {name: tuple(key.name for key in mesh.morphs) for name, mesh in meshes.items()}
    assert names == {"top": FACE_CHANNELS, "paws": HAND_CHANNELS, "rest": (), "top.lod1": ()}
    for mesh in (meshes["top"], meshes["paws"]):
        seam = np.linalg.norm(mesh.positions[:, None] - meshes["rest"].positions, axis=-1).min(axis=1) < 1e-6
        assert seam.any() and not offsets(mesh)[:, seam].any() and np.abs(offsets(mesh)).max() > 0.005
    assert run("morphs", "check", done).exit_code == 0
    for add in (add_face_channels, add_hand_channels):
        assert add(done).output.read_bytes() == done.read_bytes()


def test_shapes_turn_and_scale_with_the_file(tmp_path):
    body, turn = Body(HUMAN, tuple(parts().values())), to_matrix(about(np.array([1.0, 0, 0]), np.pi / 2))
    lying = body.moved(turn, scale=100)
    files = save(tmp_path / "a.glb", body.meshes), save(tmp_path / "b.glb", lying.meshes, lying.skeleton)
    plain, moved = (offsets(meshes_of(add_hand_channels(file).output)["paws"]) for file in files)
    assert np.allclose(moved / 100, plain @ turn.T, atol=1e-3)


def test_only_a_head_keeps_its_open_neck_still(tmp_path):
    top = meshes_of(add_face_channels(save(tmp_path / "a.fbx", [parts()["top"]])).output)["top"]
    rim = np.linalg.norm(top.positions[:, None] - parts()["rest"].positions, axis=-1).min(axis=1) < 1e-5
    assert offsets(top).any() and rim.any() and not offsets(top)[:, rim].any()


def bare(mesh, name):
    return replace(mesh, name=name, bones=mesh.bones[:, :0], weights=mesh.weights[:, :0], morphs=())


@pytest.mark.parametrize("way", [1, -1])
def test_a_head_with_no_skeleton_is_found_by_name_and_faces_where_its_detail_is(tmp_path, way):
    head = preset_head("orc")
    mesh = joined([replace(mesh, morphs=()) for mesh in head.body.meshes])
    mesh = bare(mesh.part(head.movable[mesh.triangles].any(axis=1)), "OrcHead")
    source = save(tmp_path / "a.glb", [mesh.transformed(np.diag([way, way, 1.0]), np.zeros(3))], NO_BONES)
    keyed = meshes_of(add_face_channels(source).output)["OrcHead"]
    nose = offsets(keyed)[FACE_CHANNELS.index("nose_size")].any(axis=1)
    assert way * (keyed.positions[nose, 1].mean() - keyed.positions[:, 1].mean()) > 0


def test_own_keys_keep_their_data_and_stay_off_the_sliders(tmp_path):
    top = with_keys(parts()["top"], ["Fat", "jawOpen", "Face Width", "Scar"])
    result = add_face_channels(save(tmp_path / "a.fbx", [top]), shape_keys={"cheeks": "Fat"})
    before, after = meshes_of(tmp_path / "a.fbx")["top"].morphs, meshes_of(result.output)["top"].morphs
    frames = [[key.name for key in after].index(key.name) for key in before]
    assert len(after) == 101 and frames == [4, 71, 1, 90] and '"Scar" 90' in " ".join(result.notes)
    assert all(np.array_equal(key.offsets, after[frame].offsets) for key, frame in zip(before, frames, strict=True))


def test_keys_with_no_frame_left_are_named_and_never_lost_from_the_input(tmp_path):
    names = [f"k{n}x" for n in range(60)]
    source = save(tmp_path / "a.glb", [with_keys(parts()["top"], names)])
    result = add_face_channels(source)
    kept, left_out = [key.name for key in meshes_of(result.output)["top"].morphs], result.meshes[0].left_out
    assert len(kept) == 101 and left_out and set(left_out) == set(names) - set(kept)
    assert all(f'"{name}"' in " ".join(result.notes) for name in left_out)
    with pytest.raises(RacekitError, match="would lose"):
        add_face_channels(source, source, force=True)


def test_own_keys_of_hands_follow_the_26(tmp_path):
    result = add_hand_channels(save(tmp_path / "a.fbx", [with_keys(parts()["paws"], ["Claws", "Webs"])]))
    assert [key.name for key in meshes_of(result.output)["paws"].morphs] == [*HAND_CHANNELS, "Claws", "Webs"]
    assert add_hand_channels(result.output).output.read_bytes() == result.output.read_bytes()


def test_a_part_follows_a_face_that_has_its_frames(tmp_path):
    top = with_keys(parts()["top"], [f"shape_{n:02}" for n in range(1, 101)])
    crown = top.part(top.positions[top.triangles, 2].min(axis=1) > top.positions[:, 2].mean())
    meshes = meshes_of(add_face_channels(save(tmp_path / "a.glb", [top, replace(crown, name="b", morphs=())])).output)
    assert [key.name for key in meshes["top"].morphs[:2]] == ["neutral", "shape_01"]
    assert np.allclose(offsets(meshes["b"])[1:], offsets(crown), atol=1e-7)


def test_unchanged_channels_on_a_named_mesh(tmp_path):
    result = add_face_channels(save(tmp_path / "a.fbx", parts().values()), meshes="REST", unchanged=True)
    meshes = meshes_of(result.output)
    assert not result.channels and not meshes["top"].morphs
    assert len(meshes["rest"].morphs) == 101 and not offsets(meshes["rest"]).any()


def test_replacing_keys_brings_dead_channels_to_life(tmp_path):
    source = save(tmp_path / "a.fbx", [still_keys(parts()["top"], [f"Key {n}" for n in range(101)])])
    assert add_face_channels(source).output.read_bytes() == source.read_bytes()
    result = add_face_channels(source, tmp_path / "b.fbx", replace_keys=True)
    assert len(result.meshes[0].left_out) == 101 and check_channels(result.output).meshes[0].moving > 20


@pytest.mark.parametrize(
    ("meshes", "words", "message"),
    [
        (lambda: [parts()["rest"]], ["face"], "has no head"),
        (lambda: [parts()["top"]], ["hands"], "has no hands"),
        (lambda: [replace(parts()["top"], name="IronHelm")], ["face"], "has no head"),
        (lambda: [parts()["rest"]], ["face", "--mesh", "rest"], "not shaped like a head"),
        (lambda: [parts()["top"]], ["face", "--mesh", "tpo"], 'no mesh "tpo"'),
        (lambda: [parts()["top"]], ["face", "-o", "a.glb"], "not converted"),
        (lambda: [parts()["top"]], ["face", "-o", "a.fbx"], "is an input"),
        (lambda: [parts()["top"]], ["face", "--key", "smile=Grin"], 'no shape key "Grin"'),
        (lambda: [still_keys(parts()["top"], map(str, range(102)))], ["face"], "102 shape keys"),
        (lambda: [still_keys(parts()["paws"], FACE_CHANNELS)], ["hands"], "both kinds"),
        (lambda: [still_keys(parts()["top"], HAND_CHANNELS)], ["face"], "both kinds"),
        (lambda: [bare(parts()["paws"], "Hands")], ["hands"], "wrists and grips are unknown"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(run, tmp_path, monkeypatch, meshes, words, message):
    monkeypatch.chdir(tmp_path)
    source = save(tmp_path / "a.fbx", meshes())
    result = run("morphs", *words, source)
    assert result.exit_code == 2 and message in result.output and list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_only_its_own_output_is_replaced(tmp_path, suffix):
    source, theirs = (save(tmp_path / f"{name}{suffix}", [parts()[name]]) for name in ("top", "rest"))
    add_face_channels(source, unchanged=True)
    assert check_channels(add_face_channels(source).output).meshes[0].moving
    with pytest.raises(RacekitError, match="did not write it"):
        add_face_channels(source, theirs)


def test_check_counts_the_frames_of_a_package(run, tmp_path):
    def item(name, count, *tags):
        return metamesh_item("Orc", name, [MeshPart(with_keys(sheet(), map(str, range(count))), tags=tags)], 28)

    good = [item("orc_head", 101), item("orc_hands", 0), item("orc_head_armor", 0)]
    report = check_channels(write_package(tmp_path / "good.tpac", good))
    found = [(m.role, m.keys, m.moving, [fault.severity for fault in m.faults]) for m in report.meshes]
    assert report.passed and sorted(found) == [("face", 101, 101, []), ("hands", 0, 0, ["warning"])]
    write_package(tmp_path / "bad.tpac", [item("orc", 0, "face_base_mesh"), item("elf", 102)])
    result = run("morphs", "check", tmp_path)
    assert result.exit_code == 1 and "no channels of 101" in result.output and "102 channels" in result.output


@needs_data
def test_a_real_face_takes_its_jaw_from_the_bone(tmp_path):
    result = add_face_channels(rig_file("Male_Adult_01.fbx"), tmp_path / "a.fbx")
    jaw = next(channel for channel in result.channels if channel.name == "jaw_drop")
    assert jaw.source == "jaw bone" and 10 < jaw.millimetres < 50


@needs_blender
def test_blender_reads_the_keys_in_order_at_0_and_at_their_size(tmp_path):
    result, dump = add_hand_channels(rig_file("Male_Adult_01.fbx"), tmp_path / "a.fbx"), tmp_path / "a.npz"
    script = DATA.parent / "blender" / "blender_dump.py"
    subprocess.run([BLENDER_PYTHON, script, result.output, dump], check=True, capture_output=True)
    seen = np.load(dump)
    assert tuple(seen["mesh0_key_names"]) == HAND_CHANNELS and not seen["mesh0_key_values"].any()
    assert np.allclose(1000 * seen["mesh0_key_max_offsets"][2:], [c.millimetres for c in result.channels], atol=0.02)
