from dataclasses import replace

import numpy as np
import pytest

from physics.biped import BIPED
from physics.transfer import Donor, transfer_physics
from racekit_common.errors import RacekitError
from reframe.human_bones import reframe
from rig.body import Body
from rig.human import HUMAN, TRUNK
from rig.humanoid.bone_map import find_humanoid
from rig.rotations import degrees_between
from rig.skeleton import Pose, Skeleton
from tests.support.capsules import along_y_and_rolled, world_capsules, world_joint_frames
from tests.support.rigs import make_rig


def ends(physics, skeleton, kind):
    return np.array([capsule[:2] for capsule in world_capsules(physics, skeleton.rest, kind).values()])


def assert_same_in_the_world(physics, skeleton, other_physics, other, but=()):
    for kind in ("hit", "ragdoll"):
        assert np.abs(ends(physics, skeleton, kind) - ends(other_physics, other, kind)).max() < 1e-6
    frames = world_joint_frames(physics, skeleton), world_joint_frames(other_physics, other)
    assert degrees_between(*frames)[[joint.child not in but for joint in physics.joints]].max() < 1e-4


def test_onto_the_donors_own_skeleton_nothing_changes():
    assert_same_in_the_world(transfer_physics(BIPED, HUMAN), HUMAN, BIPED.physics, HUMAN)


@pytest.mark.parametrize("posture", ["keep", "aim"])
def test_a_rig_along_y_and_rolled_gets_what_the_reframed_rig_gets(posture):
    troll = make_rig("bannerlord", height=3.6, legs=0.8, arms=1.3, hunch=35, crouch=20, arms_down=20)
    joints = troll.skeleton.rest.positions.copy()
    joints[0] += (0, -0.05, 0.08)  # The re-frame moves this pelvis to between the hips.
    rolled = along_y_and_rolled(Skeleton.from_pose(HUMAN.names, HUMAN.parents, Pose(troll.skeleton.rest.axes, joints)))
    body = Body(rolled, troll.meshes)
    reframed = reframe(body, find_humanoid(body), posture).body.skeleton

    physics = transfer_physics(BIPED, reframed)
    assert_same_in_the_world(transfer_physics(BIPED, rolled), rolled, physics, reframed, but=TRUNK)
    # However it hunches, each bone rests where the donor's does in its joint's cone.
    turns = (np.array([joint.rotation for joint in each.joints]) for each in (physics, BIPED.physics))
    assert degrees_between(*turns)[[joint.child in TRUNK for joint in physics.joints]].max() < 0.1
    with pytest.raises(AssertionError):
        assert_same_in_the_world(BIPED.physics, rolled, BIPED.physics, reframed)


def test_the_donors_axes_do_not_matter_either():
    rolled = along_y_and_rolled(HUMAN)
    donor = Donor(rolled, transfer_physics(BIPED, rolled), "a rolled human")
    assert_same_in_the_world(transfer_physics(donor, HUMAN), HUMAN, BIPED.physics, HUMAN)


def test_capsules_follow_and_stretch_with_a_long_raised_arm():
    skeleton = make_rig("bannerlord", arms=1.5, arms_down=0).skeleton
    physics = transfer_physics(BIPED, skeleton)
    start, end, radius = world_capsules(physics, skeleton.rest)[HUMAN.index("r_foretwist")]
    forearm = skeleton.position("r_hand") - skeleton.position("r_foretwist")
    assert np.allclose(end - start, forearm * 0.24 / 0.2676, atol=1e-3)
    assert radius == pytest.approx(0.055, rel=0.02)
    assert [(b.mass, b.body_part) for b in physics.bones] == [(b.mass, b.body_part) for b in BIPED.physics.bones]
    assert [(j.twist, j.swing) for j in physics.joints] == [(j.twist, j.swing) for j in BIPED.physics.joints]


def test_numbered_names_are_kept_and_extra_bones_stay_empty():
    skeleton = make_rig("bannerlord", extras=("tail",)).skeleton
    names = [f"Bip01_{name}_{HUMAN.index(name)}" if name in HUMAN.names else name for name in skeleton.names]
    physics = transfer_physics(BIPED, replace(skeleton, names=tuple(names)))
    assert [body.bone for body in physics.bones] == names
    assert len(physics.joints) == 34
    assert all({joint.child, joint.parent} <= set(names) for joint in physics.joints)
    assert not any(body.hit or body.ragdoll for body in physics.bones if not body.bone.startswith("Bip01"))


def test_a_tiny_skeleton_gets_no_radius_that_breaks_the_solver():
    physics = transfer_physics(BIPED, replace(HUMAN, origins=HUMAN.origins / 50))
    assert min(body.ragdoll.radius for body in physics.bones if body.ragdoll) > 0.005


def test_a_bone_of_no_length_stays_finite():
    origins = HUMAN.origins.copy()
    origins[HUMAN.index("head")] = 0
    skeleton = replace(HUMAN, origins=origins)
    assert np.isfinite(ends(transfer_physics(BIPED, skeleton), skeleton, "hit")).all()


def test_other_bone_names_are_refused():
    with pytest.raises(RacekitError, match="lacks these bones of the human: pelvis"):
        transfer_physics(BIPED, make_rig("mixamo").skeleton)
