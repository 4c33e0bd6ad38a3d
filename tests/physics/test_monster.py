from dataclasses import replace

import numpy as np
import pytest

from physics.monster import measure_monster
from racekit.inputs.model import read_source
from reframe.human_bones import reframe
from rig.body import Body
from rig.geometry.surface import vertex_normals
from rig.human import HUMAN
from rig.rotations import about, multiply
from rig.skinning import posed
from tests.support.figures import Limb, round_rings
from tests.support.real_data import needs_data, rig_file
from tests.support.rigs import make_rig

MAN = make_rig("bannerlord")
NATIVE = {
    "standing_eye_height": "1.70",
    "crouch_eye_height": "1.10",
    "mounted_eye_height": "0.75",
    "standing_chest_height": "1.31",
    "standing_pelvis_height": "0.91",
    "eye_offset_wrt_head": "0.13, 0.1, 0.0",
    "first_person_camera_offset_wrt_head": "0.136, 0.1, 0.0",
    "arm_length": "0.9",
}


def numbers(text):
    return [float(word) for word in text.split(",")]


def wearing(*tubes, bone="head"):
    """The man with tubes (start, end, first radius, last radius) on one bone."""
    meshes = []
    for start, end, first, last in tubes:
        limb = Limb(np.array([start, end], float), round_rings((0, first), (1, last)), np.array([0.6, 0.5, 0.4]))
        points, triangles, _ = limb.tube()
        ones = np.ones((len(points), 1))
        shape = {"positions": points, "triangles": triangles, "normals": vertex_normals(points, triangles)}
        weights = {"bones": ones.astype(int) * HUMAN.index(bone), "weights": ones}
        meshes.append(replace(MAN.meshes[0], uvs=points[:, :2], **shape, **weights))
    return Body(HUMAN, (*MAN.meshes, *meshes))


def test_a_man_measures_as_native_says():
    measures = measure_monster(MAN)
    attributes = measures.attributes()
    assert int(attributes.pop("weight")) == pytest.approx(80, abs=2)
    assert attributes.keys() == NATIVE.keys()
    for name, text in NATIVE.items():
        assert numbers(attributes[name]) == pytest.approx(numbers(text), abs=0.025), name
    for capsule in measures.capsules().values():
        assert numbers(",".join(capsule.values())) == pytest.approx([0.37, 0, 0, 1.55, 0, 0, 0.8], abs=0.02)


def test_the_bind_pose_does_not_matter():
    turns = np.zeros(28)
    turns[HUMAN.indices(["l_thigh", "r_thigh", "l_calf", "r_calf", "l_foretwist"])] = 0.5, 0.5, -1, -1, -1
    crouched = posed(MAN, HUMAN.pose(multiply(HUMAN.rotations, about(np.array([0.0, 0, 1]), turns))))
    bound, plain = measure_monster(crouched), measure_monster(MAN)
    assert bound.standing_eye_height == pytest.approx(plain.standing_eye_height, abs=0.005)
    assert bound.arm_length == pytest.approx(plain.arm_length)


@pytest.mark.parametrize(
    "tubes",
    [
        [((0, 0.03, 1.77), (0, 0.03, 2.3), 0.11, 0.13)],
        [((0, 0.03, 1.75), (0, 0.03, 1.76), 0.3, 0.3), ((0, 0.03, 1.76), (0, 0, 2.2), 0.12, 0.01)],
        [((side * 0.06, 0.05, 1.76), (side * 0.3, 0.2, 2.2), 0.04, 0.01) for side in (-1, 1)],
        [((0, -0.1, 1.75), (0, -0.16, 1.0), 0.09, 0.07)],
        [((0, 0.08, 1.62), (0, 0.35, 1.6), 0.05, 0.035)],
        [((0, 0.1, 1.6), (0, 0.14, 1.25), 0.05, 0.02)],
    ],
    ids=["top hat", "brimmed hat", "horns", "long hair", "snout", "beard"],
)
def test_what_a_head_wears_does_not_fool_the_eye(tubes):
    dressed, bare = measure_monster(wearing(*tubes)), measure_monster(MAN)
    assert dressed.eye_offset_wrt_head == pytest.approx(bare.eye_offset_wrt_head, abs=0.04)
    assert dressed.capsule_top == pytest.approx(bare.capsule_top, abs=0.1)


def test_a_given_eye_keeps_its_height_and_comes_out_of_the_skull():
    measures = measure_monster(MAN, eye=np.array([0, 0.05, 1.72]))
    assert measures.standing_eye_height == pytest.approx(1.72)
    assert measures.eye_offset_wrt_head[1] > 0.07


def test_breadth_widens_the_capsule_but_wings_do_not():
    broad = measure_monster(Body(HUMAN, (MAN.meshes[0].transformed(np.diag([3.0, 1, 1]), np.zeros(3)),)))
    assert broad.capsule_radius > 0.5
    assert broad.capsule_top > broad.capsule_bottom >= broad.capsule_radius
    wings = [((side * 0.1, -0.1, 1.4), (side * 1.3, -0.4, 1.7), 0.04, 0.03) for side in (-1, 1)]
    assert measure_monster(wearing(*wings, bone="spine2")).capsule_radius < 0.4


def test_a_man_of_the_humans_written_size_has_the_humans_weight():
    assert measure_monster(MAN).weight == pytest.approx(80, abs=2)


@pytest.mark.parametrize("top", [2.0, 1.2], ids=["no head bone", "no head"])
def test_a_lump_on_one_bone_gets_sane_values(top):
    lump = wearing(((0, 0, 0), (0, 0, top), 0.9, 0.3), bone="pelvis").meshes[1:]
    measures = measure_monster(Body(HUMAN, lump))
    assert 1.4 < measures.standing_eye_height < 2
    assert measures.capsule_top > measures.capsule_bottom >= measures.capsule_radius > 0.5


@needs_data
def test_the_skin_alone_finds_a_real_mans_eye_bones():
    source = read_source(rig_file("Male_Adult_01.fbx"), {})
    reframed = reframe(source.model.body, source.humanoid)
    eye = reframed.source.skeleton.rest.positions[list(source.humanoid.eyes)].mean(axis=0)
    found, known = measure_monster(reframed.body), measure_monster(reframed.body, eye)
    assert found.standing_eye_height == pytest.approx(known.standing_eye_height, abs=0.015)
