from collections import Counter

import numpy as np
import pytest

from physics.biped import BIPED
from rig.arrays import FORWARD
from rig.human import HUMAN, SIDES
from rig.rotations import to_matrix
from tests.support.capsules import judge, world_capsules, world_joint_frames
from tests.support.rigs import make_rig

BODIES = {body.bone: body for body in BIPED.physics.bones}
JOINTS = {(joint.kind, joint.child): joint for joint in BIPED.physics.joints}


def test_it_has_the_humans_counts():
    assert tuple(BODIES) == HUMAN.names
    assert Counter(joint.kind for joint in BIPED.physics.joints) == {"d6": 15, "ik": 19}
    assert sum(body.ragdoll is not None for body in BODIES.values()) == 16
    assert sum(body.mass for body in BODIES.values()) == pytest.approx(80)
    assert len({body.bone_type for body in BODIES.values()}) == 28
    assert [name for name, body in BODIES.items() if body.lower_body] == list(HUMAN.names[:9])


def test_every_hit_capsule_but_the_roots_has_an_ik_joint():
    assert {name for name, body in BODIES.items() if body.hit} == {"pelvis"} | {c for k, c in JOINTS if k == "ik"}
    assert not BODIES["l_toe0"].hit


def test_the_ragdoll_is_one_tree_of_weighted_capsules():
    for name, body in BODIES.items():
        assert (body.mass > 0) == (body.ragdoll is not None)
        if body.ragdoll and name != "pelvis":
            above = [HUMAN.names[up] for up in HUMAN.ancestors(HUMAN.index(name))]
            assert JOINTS["d6", name].parent == next(up for up in above if BODIES[up].ragdoll)


@pytest.mark.parametrize("side", SIDES)
def test_knees_bend_back_and_elbows_forward(side):
    cones = dict(zip(JOINTS, to_matrix(world_joint_frames(BIPED.physics, HUMAN))[:, :, 0] @ FORWARD, strict=True))
    assert cones["d6", f"{side}_calf"] < -0.7
    assert cones["d6", f"{side}_foretwist"] > 0.7


def test_its_sides_mirror_each_other():
    capsules = world_capsules(BIPED.physics, HUMAN.rest)
    for left in (name for name, body in BODIES.items() if body.hit and name.startswith("l_")):
        right = "r" + left[1:]
        ends, mirrored = (np.array(capsules[HUMAN.index(name)][:2]) for name in (left, right))
        assert np.allclose(ends * (-1, 1, 1), mirrored, atol=0.003)
        assert BODIES[right].body_part == BODIES[left].body_part.replace("left", "right")


def test_it_covers_a_man_without_a_fit():
    assert judge(make_rig("bannerlord"), BIPED.physics, 5000)[0] > 0.9
